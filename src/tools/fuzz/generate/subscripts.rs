//! Templates of subscripts that are just in or just out of bounds, for the proofs and guards that remove checks.

use super::dice::Dice;
use super::draft::Draft;
use crate::tools::fuzz::text::mentions;

/// In these `A` and `B` are smaller subscripts, `K` is a small number and `N` the array's size.
const FORMS: &[&str] = &[
    "(A + K)",
    "(A - K)",
    "(A + B)",
    "(A - B)",
    "(N - 1 - A)",
    "(N - A)",
    "(A * K)",
    "(A * B)",
    "(A * m + B)",
    "(A / K)",
    "(A >> 1)",
    "(A << 1)",
    "(A % K)",
    "(A % N)",
    "(A / (B + 1))",
    "(A & K)",
    "(A & (N - 1))",
    "(A | K)",
    "(A ^ B)",
    "abs(A)",
    "abs(A - B)",
    "min(A, N - 1)",
    "min(A, N)",
    "min(A, B)",
    "max(A, 0)",
    "max(min(A, N - 1), 0)",
    "(if A < N { A } else { A - N })",
    "(if A > B { A } else { K })",
    "(A as u8 as i64)",
    "(A as i8 as i64)",
    "((A as u8 - 1) as i64)",
    "((A as i32 * 3) as i64)",
    "((A as u64 >> 61) as i64)",
    "((A as u64 % N as u64) as i64)",
    "popcount(A)",
    "ctz(A)",
];

fn subscript(dice: &Dice, atoms: &[&str], size: &str, depth: usize) -> String {
    if depth == 0 {
        return dice.pick(atoms).to_owned();
    }
    let [a, b] = [depth - 1, 0].map(|depth| subscript(dice, atoms, size, depth));
    let number = dice.pick(&["1", "1", "2", "2", "3", "4", "7", "8"]);
    dice.pick(FORMS).replace('K', number).replace('N', size).replace('A', &a).replace('B', &b)
}

/// One access under a test, in a loop with a second counter `c` that steps on its own.
pub fn near_the_bounds(draft: &mut Draft) {
    let size = draft.dice.pick(&["n", "n", "n", "m", "(n + 3)", "(2 * n)", "8", "64", "256"]);
    let (array, total) = (draft.apart(&[size], &[]), draft.total(draft.element).text);
    let data = format!("({}[k & 3] as i64)", draft.shared(draft.dice.integer_type(), &["4"]));
    let is_nested = draft.dice.chance(30);
    draft.reach_depth(1 + usize::from(is_nested));
    let dice = &draft.dice;
    let atoms = ["k", "k", "k", "k", "c", "c", "d", "x", &data, if is_nested { "i" } else { "k" }];
    let any = |most: usize| subscript(dice, &atoms, size, dice.below(most + 1));
    let (at, other) = (any(3), any(1));
    let test = match dice.below(8) {
        0..3 => "true".to_owned(),
        3 | 4 => format!("at `>=¦>=¦>` `0¦0¦-1¦1` `&&~||` at `<¦<¦<=¦!=` {size}"),
        5 => format!("at as `u64¦u64¦u8 as u64¦u32 as u64` `<¦<=` {size} as u64"),
        6 => format!("!(at `<¦<=` 0 || {other} `>=¦>` {size})"),
        _ => format!("{other} {} {}", dice.comparison(), any(1)),
    };
    let from = |atoms: &[&str]| subscript(dice, atoms, size, dice.weighted(&[(3, 0), (1, 1)]));
    let outer = if is_nested { "i" } else { "0" };
    let (first, end) = (from(&["0", "0", "1", "d", outer]), from(&[size, size, "n", "m", "9"]));
    // `d` may be huge.
    let (first, end) = match dice.chance(75) && !mentions(&first, "d") {
        true => (first, end),
        false => (format!("max({first}, -3)"), format!("min({end}, 300)")),
    };
    let (opening, step) = match dice.below(6) {
        0 => (format!("var k = {first};\nwhile k `<¦<=` {end} {{"), "k += `1¦1¦2`;"),
        1 => (format!("var k = {end}`¦ - 1`;\nwhile k `>¦>=` {first} {{"), "k -= `1¦1¦2`;"),
        _ => (format!("for k in `¦¦rev `{first}`..¦..¦..=`{end}`¦¦¦ step 2¦ step s` {{"), ""),
    };
    let counting = format!("`c += 1;¦c += 2;¦c -= 1;¦c += d;¦if {data} > 0 {{\nc += 1;\n}}¦if k > 1 {{\nc -= 1;\n}}`");
    let access = format!("`{total} += {array}[at];¦{array}[at] += 1;¦{array}[at] = {total};`");
    let mut body = [counting, format!("let at = {at};\nif {test} {{\n{access}\n}}")];
    dice.shuffle(&mut body);
    let around = if is_nested { "for i in 0..min(n, 5) {" } else { "{" };
    let start = format!("var c = `0¦0¦1¦d¦{size} - 1`;");
    let opened = if dice.chance(70) { format!("{around}\n{start}") } else { format!("{start} {around}") };
    draft.write(format!(
        "{opened}\n{opening}\n{}\n{step}\n}}\n`¦{total} += c as {};`\n}}",
        body.join("\n"),
        draft.element
    ));
}

/// Rounds over ragged rows with subscripts from data. A slip changes what the checks see from one round to the next.
pub fn indirect_rounds(draft: &mut Draft) {
    let values = draft.apart(&["n"], &[]);
    let (out, total) = (draft.apart(&["n"], &[&values]), draft.total(draft.element).text);
    let (starts, columns, spare, shift) =
        (draft.name("starts"), draft.name("columns"), draft.name("spare"), draft.name("shift"));
    draft.reach_depth(2);
    let disturbance = format!(
        "`¦¦¦¦¦{columns}[n] += n;¦{starts}[n] += n;¦{shift} += 1;¦swap({columns}, {spare});¦if r == 2 {{\nbreak;\n}}`"
    );
    let access = format!("sum += {values}[{columns}[k]`¦¦¦ + {shift}¦ + {shift}¦ + r / 2`];");
    let tested = format!("if `k % 3 != 0¦i + r > n / 2¦{out}[i] > 0¦{shift} > 0` {{\n{access}\n}}");
    let step = if draft.dice.chance(70) { access } else { tested };
    draft.write(format!(
        "{{
        var {starts}: [n + 1]i64;
        var {columns}: [2 * n + 1]i64;
        var {spare}: [2 * n + 1]i64;
        var {shift} = 0;
        for i in 0..n {{
        {starts}[i + 1] = {starts}[i] + (i * 5 + 1) % `3~4`;
        }}
        for k in 0..=2 * n {{
        {columns}[k] = (k * 7 + 2) % max(1, `n¦n¦n - 1¦n - 1¦n - 2¦n / 2¦n / 2¦n + 1`);
        {spare}[k] = k / `3¦2`;
        }}
        for r in `0¦1`..t + 2 {{
        for i in 0..`n¦n¦n¦min(n, 4 * r)` {{
        var sum = {total};
        for k in {starts}[i]..{starts}[i + 1] {{
        {step}
        `¦¦¦¦if sum > 9 {{\nbreak;\n}}`
        }}
        `{out}[i] = sum;¦{out}[i] = sum;¦{total} = sum;`
        }}
        {disturbance}
        }}
        }}"
    ));
}
