use super::{best_picture, page};
use crate::base::style::Colour;
use crate::config::flags::parse_options;
use crate::front::source::Source;

fn page_of(name: &str, text: &str, flags: &str) -> String {
    let source = Source::new(name, text);
    page(&source, &source.check(Colour(false)).expect("it compiles"), &parse_options(flags).expect("known flags"))
        .expect("a page")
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
    for part in ["<b>fusion (lines 4, 5):</b>", &format!("<pre>{loops}</pre>"), "<svg", "Assembly</h2><pre>"] {
        assert!(html.contains(part), "no {part} in {html}");
    }
    assert!(["<script", " src=", "href=\"http", "@import"].iter().all(|part| !html.contains(part)));
    assert!(page_of("fused.loop", &text, "-O2") == html, "the page differs from run to run");
    assert!(page_of("fused.loop", &text, "-O0").contains("Equality saturation is off"));
}

#[test]
fn a_users_text_stays_text() {
    let html = page_of("<b id=\"x\">&.loop", "// </span><script>\nfn main() { println(\"</pre><img>&amp;\"); }", "-O2");
    assert!(["<script", "<img", "<b id"].iter().all(|part| !html.contains(part)), "{html}");
    assert!(html.contains("&lt;b id=&quot;x&quot;&gt;&amp;.loop") && html.contains("&lt;/pre&gt;&lt;img&gt;&amp;amp;"));
}
