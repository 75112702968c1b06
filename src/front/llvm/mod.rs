//! Reads LLVM's text IR, from version 14 on, into control-flow graphs.
//!
//! An instruction that is not read becomes a fault that names it. So it stands in the way only of a proof or a run that
//! reaches it. Each flag and attribute that is read becomes the condition under which a value is not poison, or a
//! requirement.

mod arithmetic;
mod calls;
mod constants;
mod dominance;
mod function;
mod memory;
mod tokens;

use logos::Logos;
use rustc_hash::FxHashMap;

use crate::base::semantics::FunctionId;
use crate::ir::cfg;
use tokens::{Cursor, NamedTypes, Token};

/// Why a file is not IR.
#[derive(Debug)]
pub struct Malformed {
    pub line: u32,
    pub message: &'static str,
}

/// An instruction, a label, or an item outside the functions.
struct Line<'a> {
    number: u32,
    text: &'a str,
    tokens: Vec<Token<'a>>,
}

struct Definition<'a> {
    head: &'a Line<'a>,
    body: &'a [Line<'a>],
}

/// What the functions refer to. A name leads to the tokens after its `=`.
#[derive(Default)]
struct Module<'a> {
    definitions: Vec<Definition<'a>>,
    functions: FxHashMap<&'a str, FunctionId>,
    globals: FxHashMap<&'a str, &'a [Token<'a>]>,
    /// Metadata, and groups of attributes.
    references: FxHashMap<&'a str, &'a [Token<'a>]>,
    types: NamedTypes<'a>,
}

pub fn read(text: &str) -> Result<cfg::Program, Malformed> {
    let lines = lines(text.strip_prefix('\u{feff}').unwrap_or(text))?;
    let module = Module::of(&lines)?;
    Ok(module.definitions.iter().map(|definition| function::translate(&module, definition)).collect())
}

fn lines(text: &str) -> Result<Vec<Line<'_>>, Malformed> {
    let (mut lines, mut in_switch) = (Vec::<Line>::new(), false);
    for (text, number) in text.split('\n').flat_map(|line| line.trim_end_matches('\r').split('\r')).zip(1..) {
        let tokens: Result<Vec<Token>, ()> = Token::lexer(text).collect();
        let tokens = tokens.map_err(|()| Malformed { line: number, message: "this is not the text of LLVM's IR" })?;
        let (opens, closes) = (tokens.first() == Some(&Token::Word("switch")), tokens.contains(&Token::Mark(']')));
        match lines.last_mut() {
            Some(switch) if in_switch => switch.tokens.extend(tokens),
            _ if tokens.is_empty() => {}
            _ => lines.push(Line { number, text: text.trim(), tokens }),
        }
        in_switch = (in_switch || opens) && !closes;
    }
    Ok(lines)
}

impl<'a> Module<'a> {
    fn of(mut lines: &'a [Line<'a>]) -> Result<Module<'a>, Malformed> {
        use Token::*;
        let mut module = Module::default();
        while let Some(line) = lines.split_off_first() {
            let malformed = |message| Malformed { line: line.number, message };
            match line.tokens[..] {
                [Word("define"), .., Mark('{')] => {
                    let end =
                        lines.iter().position(|line| matches!(line.tokens[..], [Mark('}')] | [Word("define"), ..]));
                    let end = end.filter(|&end| lines[end].tokens.len() == 1);
                    let end = end.ok_or(malformed("this function has no closing `}`"))?;
                    let name = line.name().ok_or(malformed("this function has no name"))?;
                    if module.functions.insert(name, FunctionId(module.definitions.len() as u32)).is_some() {
                        return Err(malformed("this function is defined twice"));
                    }
                    module.definitions.push(Definition { head: line, body: &lines[..end] });
                    lines = &lines[end + 1..];
                }
                [Word("target"), Word("datalayout"), Mark('='), Text(layout)] => {
                    let is_foreign = |part: &str| part == "E" || part.starts_with("p:") && !part.starts_with("p:64");
                    if layout.trim_matches('"').split('-').any(is_foreign) {
                        return Err(malformed("only IR for a little-endian target with 64-bit pointers is read"));
                    }
                }
                [Global(name), Mark('='), ref rest @ ..] => _ = module.globals.insert(name, rest),
                [Local(name), Mark('='), Word("type"), ref rest @ ..] => _ = module.types.insert(name, rest),
                [Reference(name), Mark('='), ref rest @ ..]
                | [Word("attributes"), Reference(name), Mark('='), ref rest @ ..] => {
                    module.references.insert(name, rest);
                }
                [Word("declare" | "target" | "source_filename" | "module" | "uselistorder"), ..]
                | [Word(_), Mark('='), Word("comdat"), ..]
                | [Mark('^'), ..] => {}
                _ => {
                    return Err(malformed(
                        "expected a function, a global, a type, attributes or metadata of LLVM's IR",
                    ));
                }
            }
        }
        Ok(module)
    }

    fn cursor(&'a self, rest: &'a [Token<'a>]) -> Cursor<'a> {
        Cursor { rest, types: &self.types }
    }
}

impl<'a> Line<'a> {
    /// Of the function that it defines or calls.
    fn name(&self) -> Option<&'a str> {
        self.tokens.iter().find_map(|token| if let Token::Global(name) = token { Some(*name) } else { None })
    }

    /// Without its metadata, and not too long for a message.
    fn quoted(&self) -> String {
        const LONGEST: usize = 160;
        let text = self.text.split(", !").next().unwrap_or_default();
        let cut = text.char_indices().nth(LONGEST).map_or(text.len(), |(at, _)| at);
        format!("`{}{}`", text[..cut].replace(char::is_control, " "), if cut < text.len() { "…" } else { "" })
    }
}
