//! `loopc lsp` with a real client, and the grammar for editors.

use libtest_mimic::Trial;
use serde_json::Value;

use crate::cli::{Folder, assert_fails, printed};
use crate::tools::{Tool, outcome};

pub fn trials() -> Vec<Trial> {
    let plain = trials![the_server_ends_with_its_input, the_grammar_has_every_keyword];
    Tool::Neovim.needed_by(trials![neovim_gets_each_kind_of_answer]).into_iter().chain(plain).collect()
}

const MAIN: &str = "use \"two wörds.loop\";
export fn f(x: mut [n]f32) {
  var total:f32=0;
    twice(x);
    for i in 0..n { x[i] += 1; }
    for i in 0..n { total = total * total + x[n - 1 - i]; }
    /* 😀 é */ println(totl);
}
";

fn neovim_gets_each_kind_of_answer() {
    let folder = Folder::new().with("main.loop", MAIN).with("session.lua", include_str!("../editor/neovim.lua"));
    let folder = folder.with("two wörds.loop", "\nfn twice<T>(x: mut [n]T) { for i in 0..n { x[i] *= 2; } }");
    let session = folder.shell("HOME=$PWD nvim --headless --clean -n main.loop -c 'luafile session.lua'");
    let expected = "\
diagnostic 7 totl unknown name `totl`
hover var total: f32
definition two wörds.loop 2
hint 5 8 lanes
hint 6 scalar: dependence
formatted     var total: f32 = 0;
status 0
";
    assert_eq!(String::from_utf8_lossy(&session.output), expected, "{}", session.errors);
}

fn the_server_ends_with_its_input() {
    let (folder, framed) = (Folder::new(), |body: &str| format!("Content-Length: {}\r\n\r\n{body}", body.len()));
    let start = framed(r#"{"id":1,"method":"initialize","params":{}}"#) + &framed(r#"{"method":"initialized"}"#);
    let end = framed(r#"{"id":2,"method":"shutdown"}"#) + &framed(r#"{"method":"exit"}"#);
    assert!(printed(outcome(&mut folder.command("lsp --stdio"), &format!("{start}{end}"))).contains(r#""id":2"#));
    assert_eq!(outcome(&mut folder.command("lsp"), &start).status, 1);
    assert_fails(&outcome(&mut folder.command("lsp"), "hello\n"), 1, "did not begin");
}

fn the_grammar_has_every_keyword() {
    let grammar: Value = serde_json::from_str(include_str!("../../editors/vscode/loop.tmLanguage.json")).unwrap();
    let patterns = grammar["patterns"].as_array().unwrap().iter().filter_map(|pattern| pattern["match"].as_str());
    let words: Vec<&str> = patterns.flat_map(|pattern| pattern.split(['(', '|', ')'])).collect();
    let tokens = include_str!("../../src/front/syntax/token.rs").split("#[token(\"").skip(1);
    let keywords =
        tokens.filter_map(|rest| rest.split('"').next()).filter(|word| word.starts_with(char::is_alphabetic));
    let (known, missing): (Vec<&str>, Vec<&str>) = keywords.partition(|keyword| words.contains(keyword));
    assert!(known.len() >= 20 && missing.is_empty(), "{missing:?}");
}
