use super::{best_picture, page};
use crate::base::style::Colour;
use crate::config::flags::parse_options;
use crate::front::source::Source;
use crate::tools::report::{Report, View};

fn page_of(name: &str, text: &str, flags: &str) -> String {
    let source = Source::new(name, text);
    let (tree, options) =
        (source.check(Colour(false)).expect("it compiles"), parse_options(flags).expect("known flags"));
    page(&Report::new(&source, &tree, &options).0, &View::default(), &tree, &options).expect("a page")
}

#[test]
fn the_picture_of_times_five_shows_the_product_and_what_equals_it() {
    let source = Source::new("times_five.loop", include_str!("../../../examples/times_five.loop"));
    let (tree, options) = (
        source.check(Colour(false)).expect("it compiles"),
        parse_options("--target x86_64 --cpu baseline").expect("known flags"),
    );
    let picture = best_picture(&tree, &options).expect("there is a loop");
    for part in [">• * 5<", ">• &lt;&lt; 2<", ">i<", r#"<rect class="input chosen""#, "mul-one-more"] {
        assert!(picture.contains(part), "no {part} in {picture}");
    }
    assert_eq!(best_picture(&tree, &options), Some(picture));
}

#[test]
fn a_page_has_each_part_and_needs_nothing_else() {
    let loops = "for i in 0..n { a[i] = i * 5; }\nfor i in 0..n { b[i] = a[i]; }\n";
    let text = format!("fn main(n: i64) {{\nvar a: [n]i64;\nvar b: [n]i64;\n{loops}println(b);\n}}");
    let html = page_of("fused.loop", &text, "-O2");
    let parts = [
        "<table>",
        r#"<span class="keyword">for</span>"#,
        "<b>fusion (lines 4, 5):</b>",
        "The nest at",
        "<svg",
        "The assembly",
    ];
    assert!(parts.map(|part| html.find(part).unwrap_or_else(|| panic!("no {part} in {html}"))).is_sorted());
    assert!(!html.contains("<details open"));
    assert!(["<script", " src=", "href=\"http", "@import"].iter().all(|part| !html.contains(part)));
    assert!(page_of("fused.loop", &text, "-O2") == html, "the page differs from run to run");
    assert!(page_of("fused.loop", &text, "-O0").contains("Equality saturation is off"));
}

#[test]
fn a_costly_refusal_stands_out_and_a_harmless_one_is_folded() {
    let pair = "for i in 0..n { a[i] += 1; }\nfor i in 0..n { b[i] += a[n - 1 - i]; }\n";
    let text = format!("export fn f(a: mut [n]i64, b: mut [n]i64) {{\n{pair}println(a);\nfor _ in 0..n {{\n{pair}}}}}");
    let html = page_of("twice.loop", &text, "-O2");
    assert!(html.contains(r#"<div class="remark harmless"><b>fusion (lines 2, 3), illegal"#), "{html}");
    assert!(html.contains(r#"</details><div class="remark costly"><b>fusion (lines 6, 7), illegal"#), "{html}");
}

#[test]
fn a_users_text_stays_text() {
    let html = page_of("<b id=\"x\">&.loop", "// </span><script>\nfn main() { println(\"</pre><img>&amp;\"); }", "-O2");
    assert!(["<script", "<img", "<b id"].iter().all(|part| !html.contains(part)), "{html}");
    assert!(html.contains("&lt;b id=&quot;x&quot;&gt;&amp;.loop") && html.contains("&lt;/pre&gt;&lt;img&gt;&amp;amp;"));
}
