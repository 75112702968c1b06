use crate::ir::peg::testing::Case;

#[test]
fn ranges_at_the_ends_of_i64_visit_each_value_once() {
    let (low, high) = (i64::MIN, i64::MAX);
    let runs = [
        [0, 10, 3],
        [5, 5, 1],
        [7, 2, 2],
        [high - 7, high, 3],
        [high - 6, high, 3],
        [low, low + 5, 2],
        [low, high, high],
        [low, high, 1 << 62],
        [-1, high, high],
    ];
    let runs = runs.map(|[from, to, by]| format!("{from} {to} {by}"));
    for range in ["a..b step s", "a..=b step s", "rev a..b step s", "rev a..=b step s"] {
        let case =
            Case::new(&format!("fn main(a: i64, b: i64, s: i64) {{ for i in {range} {{ print(\"{{}} \", i); }} }}"));
        let written = case.run(&runs.each_ref().map(String::as_str));
        assert_eq!(written[0], if range.starts_with("rev") { "9 6 3 0" } else { "0 3 6 9" });
    }
}
