use std::thread;

use lsp_server::{Connection, Message, Notification, Request};
use serde_json::{Value, json};

use super::document::Document;
use super::text::{Text, path_of};
use crate::config::flags::parse_options;
use crate::driver::pipeline::with_large_stack;

const URI: &str = "file:///nowhere/a%20b.loop";
const PROGRAM: &str = "const SIDE = 4 * 2;

// The inner product.
fn dot<T>(x: [n]T, y: [n]T) -> T {
    var sum: T;
    for i in 0..n { sum += x[i] * y[i]; }
    return sum;
}

fn ends(x: [n]f32) -> (f32, i64) { return (x[0], n); }

export fn f(a: mut [h, w + 1]f32, k: [SIDE]i64) -> f32 {
    let column = a[1.., 0];
    let (low, count) = ends(a[0]);
    /* é😀 */ let low = low as f64 + dot(k, k) as f64;
    for j in 0..w { a[0, j] += 1; }
    return dot(column, column) + (low * count as f64) as f32;
}
";

/// The offset of the `|` in a piece of the text.
fn offset(text: &str, marked: &str) -> usize {
    text.find(&marked.replace('|', "")).unwrap_or_else(|| panic!("no {marked}")) + marked.find('|').unwrap()
}

fn hover(document: &Document, marked: &str) -> String {
    let hover = document.hover(offset(&document.now.text.string, marked)).unwrap_or_else(|| panic!("none at {marked}"));
    hover["contents"]["value"].as_str().unwrap().trim_matches('`').trim_start_matches("loop").trim().to_owned()
}

fn definition(document: &Document, marked: &str) -> usize {
    let text = &document.now.text;
    text.offset(&document.definition(offset(&text.string, marked)).unwrap()["range"]["start"]).unwrap()
}

#[test]
fn hover_gives_types_and_sizes() {
    let document = Document::new(URI, PROGRAM.into(), None);
    for (place, expected) in [
        ("|a[0, j]", "a: mut [h, w + 1]f32"),
        ("dot(|k, k)", "k: [8]i64"),
        ("dot(|column", "column: mut [h - 1]f32"),
        ("* |count", "let count: i64"),
        ("let low = |low", "let low: f32"),
        ("(|low * count", "let low: f64"),
        ("[|SIDE]", "const SIDE: i64 = 8"),
        ("+ |dot(k", "// The inner product.\nfn dot<T>(x: [n]T, y: [n]T) -> T"),
        ("return |sum", "var sum: i64 // where T = i64\nvar sum: f32 // where T = f32"),
        ("x[|i]", "i: i64"),
        ("y: [|n]", "n: i64"),
        ("sum: |T", "<T> // a type parameter"),
    ] {
        assert_eq!(hover(&document, place), expected, "{place}");
    }
}

#[test]
fn a_name_leads_to_its_own_declaration() {
    let document = Document::new(URI, PROGRAM.into(), None);
    for (from, to) in [
        ("let low = |low", "let (|low"),
        ("(|low * count", "*/ let |low"),
        ("0..|w", "[h, |w + 1]"),
        ("y: [|n]", "(x: [|n]T"),
        ("= |ends", "fn |ends"),
        ("-> |T", "dot<|T>"),
        ("[|SIDE]", "const |SIDE"),
    ] {
        assert_eq!(definition(&document, from), offset(PROGRAM, to), "{from}");
    }
}

#[test]
fn a_half_typed_function_keeps_its_names_and_hints() {
    let (whole, options) =
        (Document::new(URI, PROGRAM.into(), None), parse_options("--target x86_64 --cpu x86-64-v4").unwrap());
    let text = PROGRAM.replace("    for j", "    let 😀 = (\n    for j");
    let broken = Document::new(URI, text.clone(), Some(&whole));
    assert_eq!(broken.now.diagnostics()[0]["range"]["start"], json!({ "line": 15, "character": 8 }));
    assert_eq!(broken.now.diagnostics()[0]["range"]["end"], json!({ "line": 15, "character": 10 }));
    assert_eq!(hover(&broken, "* |count"), "let count: i64");
    assert_eq!(definition(&broken, "a[0, |j]"), offset(&text, "for |j"));
    let hints = with_large_stack(|| broken.hints([0, usize::MAX], &options));
    assert_eq!(hints[1]["position"], json!({ "line": 16, "character": 19 }), "{hints:#}");
    assert!(hints[1]["label"].as_str().unwrap().starts_with("16 lanes"), "{hints:#}");
}

#[test]
fn cut_texts_and_dropped_characters_are_answered() {
    let (mut earlier, mut errors) = (Document::new(URI, PROGRAM.into(), None), 0);
    let cuts = PROGRAM.char_indices().step_by(2).map(|(at, c)| (&PROGRAM[..at], &PROGRAM[at + c.len_utf8()..]));
    for (before, text) in
        cuts.flat_map(|(before, after)| [(before, before.to_owned()), (before, [before, after].concat())])
    {
        let document = Document::new(URI, text, Some(&earlier));
        errors += usize::from(document.now.diagnostics()[0]["severity"] == 1);
        for at in [0, before.len() / 2, before.len().saturating_sub(1), before.len()] {
            assert!(document.definition(at).is_none() || document.hover(at).is_some());
        }
        document.formatting();
        earlier = document;
    }
    assert!(errors > PROGRAM.len() / 2, "{errors}");
}

#[test]
fn columns_are_utf16_units_after_any_end_of_line() {
    let text = Text::new("\u{feff}a\r\né😀x\ry\n".into());
    let place = |line: u32, character: u32| json!({ "line": line, "character": character });
    for (offset, line, character) in [(3, 0, 1), (6, 1, 0), (8, 1, 1), (12, 1, 3), (14, 2, 0), (16, 3, 0)] {
        assert_eq!(
            (text.position(offset), text.offset(&place(line, character))),
            (place(line, character), Some(offset))
        );
    }
    assert_eq!([(1, 2), (0, 99), (99, 0)].map(|(line, at)| text.offset(&place(line, at)).unwrap()), [8, 4, 16]);
    assert_eq!(path_of(URI), Some("/nowhere/a b.loop".into()));
}

#[test]
fn the_server_answers_each_request_once_and_ends_in_order() {
    let (server, client) = Connection::memory();
    let serving = thread::spawn(move || with_large_stack(|| super::serve(&server, &parse_options("").unwrap())));
    let (mut ids, about) = (0.., json!({ "uri": URI }));
    let mut ask = |method: &str, params: Value| {
        client.sender.send(Request::new(ids.next().unwrap().into(), method.into(), params).into()).unwrap();
        let mut responses =
            client.receiver.iter().filter_map(|it| if let Message::Response(it) = it { Some(it) } else { None });
        responses.next().unwrap().response_result.map_err(|error| error.code)
    };
    let tell =
        |method: &str, params: Value| client.sender.send(Notification::new(method.into(), params).into()).unwrap();
    assert_eq!(ask("initialize", json!({})).unwrap()["capabilities"]["inlayHintProvider"], true);
    tell("initialized", json!({}));
    assert_eq!(ask("textDocument/hover", json!({ "textDocument": about })), Ok(Value::Null));
    assert_eq!(ask("textDocument/rename", json!(7)), Err(-32601));
    tell(
        "textDocument/didOpen",
        json!({ "textDocument": { "uri": URI, "version": 1, "text": "fn main( ){ /*😀*/ }" } }),
    );
    let after_comment = json!({ "line": 0, "character": 19 });
    let change = json!({ "range": { "start": after_comment, "end": after_comment }, "text": "println(1); " });
    tell("textDocument/didChange", json!({ "textDocument": about, "contentChanges": [change] }));
    let edits = ask("textDocument/formatting", json!({ "textDocument": about })).unwrap();
    assert_eq!(edits[0]["newText"], "fn main() { /*😀*/ println(1); }\n");
    assert_eq!(ask("textDocument/inlayHint", json!({ "textDocument": about })), Ok(json!([])));
    assert_eq!(ask("shutdown", Value::Null), Ok(Value::Null));
    tell("exit", Value::Null);
    assert_eq!(serving.join().unwrap(), Ok(true));
}
