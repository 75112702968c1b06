//! Turns the place where the parser stopped into a message, with a hint where a habit from C, Python or Rust shows.

use super::token::{Token, scalar_named};
use super::{Lexeme, starts_line};
use crate::base::diagnostic::{Diagnostic, Span, excerpt};
use crate::base::semantics::Op;

const FOR_FORM: &str = "a loop is written `for i in 0..n { … }`";
const FUNCTION_FORM: &str = "a function is written `fn name(x: i64, a: [n]f64) -> i64 { … }`";
const ARRAY_FORM: &str = "an array is declared as `var a: [n, m]f64;`";
const USE_FORM: &str = "another file is brought in with `use \"file.loop\";`";
const NO_STRUCTS: &str =
    "there are no structs; use a variable or an array for each field, and give several results with `return (a, b);`";
const TYPES_OF_CALL: &str = "a call finds its types in the arguments; to name them, write `f::<f32>(…)`";
const COMMENT_FORM: &str = "a comment starts with `//`";

/// The parser's view when it stopped at `tokens[at]`, which is past the end where the item was cut short.
struct Stop<'a> {
    text: &'a str,
    tokens: &'a [Lexeme],
    at: usize,
    /// Terminals as the grammar names them.
    expected: Vec<&'a str>,
}

pub fn explain(text: &str, tokens: &[Lexeme], at: usize, expected: &[String]) -> Diagnostic {
    let stop = Stop { text, tokens, at, expected: expected.iter().map(|name| name.trim_matches('"')).collect() };
    let Some(&(token, span)) = tokens.get(at) else { return stop.cut_short() };
    if let Some(error) = stop.malformed_number() {
        return error;
    }
    if token == Token::Invalid {
        return stop.invalid(span);
    }
    // A zero byte cuts a word short, so it is the cause.
    if let Some((_, zero)) = stop.near(1).filter(|(_, next)| next.of(text) == "\0") {
        return stop.invalid(zero);
    }
    if matches!(token, Token::Compare(_)) && stop.expects("&&") {
        let names_type = stop.word(-2) == "<" && stop.word(0) == ">" && stop.word(1) == "(" && stop.touches_next(-3);
        let hint = if names_type { TYPES_OF_CALL } else { "join them with `&&`: `a < b && b < c`" };
        return Diagnostic::new(span, "comparisons do not chain").with_hint(hint);
    }
    let hint = stop.habit();
    if hint.is_none() && stop.expects(";") && (token == Token::CloseBrace || starts_line(text, tokens, at)) {
        return stop.missing_semicolon();
    }
    let message = format!("expected {}, found `{}`", stop.wanted(), excerpt(span.of(text)));
    Diagnostic::new(span, message).with_optional_hint(hint)
}

impl Stop<'_> {
    fn near(&self, offset: isize) -> Option<Lexeme> {
        self.tokens.get(self.at.checked_add_signed(offset)?).copied()
    }

    fn word(&self, offset: isize) -> &str {
        self.near(offset).map_or("", |(_, span)| span.of(self.text))
    }

    fn is(&self, offset: isize, token: Token) -> bool {
        self.near(offset).is_some_and(|(found, _)| found == token)
    }

    /// Whether nothing stands between this token and the one after it.
    fn touches_next(&self, offset: isize) -> bool {
        self.near(offset).zip(self.near(offset + 1)).is_some_and(|(first, second)| first.1.end == second.1.start)
    }

    fn expects(&self, terminal: &str) -> bool {
        self.expected.contains(&terminal)
    }

    fn expects_item(&self) -> bool {
        self.expected.is_empty() || self.expects("const")
    }

    /// The first word of the statement or item that the parser was in.
    fn first_word(&self) -> &str {
        let ends = |(token, _): &Lexeme| matches!(token, Token::Semicolon | Token::OpenBrace | Token::CloseBrace);
        self.tokens[self.tokens[..self.at].iter().rposition(ends).map_or(0, |at| at + 1)].1.of(self.text)
    }

    fn wanted(&self) -> String {
        let summary = match () {
            _ if self.expects_item() => "`fn`, `const`, `axiom` or `use`",
            _ if self.expects("while") => "a statement",
            _ if self.expects("number") => "an expression",
            _ if self.expects("type") => "a type",
            _ if self.expects("name") => "a name",
            _ if self.expects("+=") => "an assignment or a call",
            _ => {
                let continues = ["||", "&&", "==", "|", "^", "&", "<<", "+", "-", "*", "as", "(", "[", "::<"];
                let is_optional = |name: &&str| continues.contains(name) || name.starts_with("..") && self.expects("]");
                let listed =
                    self.expected.iter().filter(|name| !(self.expects("as") && is_optional(name) || **name == "<"));
                return listed.map(|name| format!("`{name}`")).collect::<Vec<_>>().join(" or ");
            }
        };
        summary.to_string()
    }

    fn after_previous(&self) -> Span {
        let end = self.tokens[self.at - 1].1.end;
        Span { start: end, end }
    }

    fn missing_semicolon(&self) -> Diagnostic {
        Diagnostic::new(self.after_previous(), "expected `;`").with_hint("end the statement with `;`")
    }

    fn cut_short(&self) -> Diagnostic {
        let mut open = Vec::new();
        for &(token, span) in self.tokens {
            if token.opens() {
                open.push(span);
            } else if token.closes() {
                open.pop();
            }
        }
        match open.pop() {
            Some(span) => Diagnostic::new(span, format!("this `{}` is never closed", span.of(self.text))),
            None if self.expects(";") => self.missing_semicolon(),
            None => Diagnostic::new(self.after_previous(), format!("expected {} after this", self.wanted())),
        }
    }

    /// `1.`, `.5`, `1.0f`, `0b12` and the like reach the parser as two tokens that touch.
    fn malformed_number(&self) -> Option<Diagnostic> {
        let (token, span) = self.near(0)?;
        let after_number = self.is(-1, Token::Number) && self.touches_next(-1);
        let dot = self.word(0) == ".";
        let needs_digits = "a float needs a digit on both sides of its dot";
        if dot && after_number && !self.word(-1).contains('.') {
            let hint = format!("write `{}.0`", excerpt(self.word(-1)));
            Some(Diagnostic::new(self.near(-1)?.1.to(span), needs_digits).with_hint(hint))
        } else if dot && !after_number && self.is(1, Token::Number) && self.touches_next(0) && self.expects("number") {
            let hint = format!("write `0.{}`", excerpt(self.word(1)));
            Some(Diagnostic::new(span.to(self.near(1)?.1), needs_digits).with_hint(hint))
        } else if after_number && matches!(token, Token::Name | Token::Number) {
            let whole = self.near(-1)?.1.to(span);
            let error = Diagnostic::new(whole, format!("`{}` is not a number", excerpt(whole.of(self.text))));
            Some(error.with_hint("numbers look like `42`, `0xFF`, `0b101`, `0o17`, `2e-3`, `255u8` or `0.5f32`"))
        } else {
            None
        }
    }

    fn invalid(&self, span: Span) -> Diagnostic {
        let rest = &self.text[span.start as usize..];
        if rest.starts_with("/*") {
            return Diagnostic::new(span, "this comment is never closed").with_hint("end it with `*/`");
        }
        let character = rest.chars().next().expect("a token is not empty");
        let hint = match character {
            '"' => return Diagnostic::new(span, "this string is not closed on its line"),
            '\'' => return Diagnostic::new(span, "this character is not closed on its line"),
            '“' | '”' | '„' | '«' | '»' => Some("this is a curly quote; a string takes the straight `\"`"),
            '‘' | '’' | '‚' | '´' => Some("this is a curly quote; a character takes the straight `'`"),
            '−' | '–' | '—' | '‐' | '‑' => Some("this is a typographic dash; write `-`"),
            '×' | '·' => Some("write `*`"),
            '…' => Some("a range is written `a..b`"),
            '≤' | '≥' | '≠' => Some("write `<=`, `>=` or `!=`"),
            '\u{200B}'..='\u{200F}' | '\u{2060}' | '\u{FEFF}' | '\u{AD}' => Some("it is invisible; delete it"),
            '#' if self.word(1) == "include" => Some(USE_FORM),
            '#' if self.word(1) == "define" => Some("there is no preprocessor; a constant is written `const N = 10;`"),
            '#' => Some(COMMENT_FORM),
            '?' => Some("a choice is written `if c { a } else { b }`"),
            '~' => Some("`!` flips the bits of an integer"),
            '.' if self.is(-1, Token::Until) => Some("a range is written `a..b`, or `a..=b` to include `b`"),
            '.' => return Diagnostic::new(span, "there are no fields or methods").with_hint(self.instead_of_member()),
            '\u{1B}' => Some("this starts a terminal's colour code; was the text copied from a terminal?"),
            '\0' => Some("UTF-16 and binary files hold zero bytes; save the source as UTF-8"),
            _ if character.is_control() => Some("this is a control character; is the file binary?"),
            _ if character.is_alphabetic() => Some("a name holds only ASCII letters, digits and `_`"),
            _ => None,
        };
        let shown = match character.escape_debug().len() {
            _ if character.is_ascii_graphic() => format!("`{character}`"),
            1 => format!("`{character}` (U+{:04X})", u32::from(character)),
            _ => format!("U+{:04X}", u32::from(character)),
        };
        Diagnostic::new(span, format!("unexpected character {shown}")).with_optional_hint(hint.map(String::from))
    }

    /// What to write for `owner.member`, where the parser stopped at the dot.
    fn instead_of_member(&self) -> String {
        let is_named = self.is(-1, Token::Name);
        let (owner, member) = (if is_named { excerpt(self.word(-1)) } else { "x".into() }, excerpt(self.word(1)));
        let has_arguments = self.word(3) != ")";
        match &*member {
            _ if self.is(1, Token::Number) => "name the values where they arise: `let (a, b) = f(x);`".into(),
            "zeros" | "zeros_like" | "empty" | "empty_like" => {
                "an array of zeros is declared as `var a: [n, m]f64;`".into()
            }
            "ones" | "ones_like" | "full" => "a filled array is declared as `var a: [n, m]f64 = 1;`".into(),
            "pi" => "write `PI`".into(),
            "sum" | "mean" | "dot" | "iter" | "map" | "argmax" | "argmin" => {
                "go over the elements in a loop: `for i in 0..len(a) { sum += a[i]; }`".into()
            }
            _ if matches!(&*owner, "np" | "numpy" | "math") => format!("write `{member}(…)` without `{owner}.`"),
            "len" | "length" | "size" | "shape" => {
                format!("write `len({owner})`, or `len({owner}, 1)` for the second size")
            }
            "T" | "transpose" => format!("write `transpose({owner})`"),
            "ravel" | "flatten" => format!("write `reshape({owner}, n * m)`"),
            "fill" => format!("assign the whole array: `{owner} = 0;`"),
            "copy" | "clone" => format!("declare the copy with its type: `var b: [n]f64 = {owner};`"),
            "astype" => "convert each element: `a[i] as f32`".into(),
            "powi" | "powf" => format!("write `pow({owner}, …)`"),
            _ if self.word(2) == "(" => {
                format!("call a function: `{member}({owner}{})`", if has_arguments { ", …" } else { "" })
            }
            _ if is_named && self.is(1, Token::Name) => {
                format!("use a variable or an array for each field, such as `{owner}_{member}`")
            }
            _ => "call a function, such as `len(a)` or `sqrt(x)`".into(),
        }
    }

    /// Hints about type parameters, tuples and structs.
    fn compound_habit(&self) -> Option<&'static str> {
        let (previous, found, first) = (self.word(-1), self.word(0), self.first_word());
        let is_declaration = matches!(first, "let" | "var");
        let is_type = scalar_named(found).is_some();
        Some(match (previous, found) {
            (_, "struct" | "class" | "typedef") if self.expects_item() => NO_STRUCTS,
            (_, "enum") if self.expects_item() => "there are no enums; name the cases with `const`",
            (_, "impl" | "trait") if self.expects_item() => {
                "there are no methods; write a function that takes the values"
            }
            (_, "template") if self.expects_item() => "a generic function is written `fn sum<T>(x: [n]T) -> T { … }`",
            _ if matches!(first, "struct" | "class") => NO_STRUCTS,
            (_, "{") if self.is(-1, Token::Name) && self.word(2) == ":" && self.expects(";") => NO_STRUCTS,
            (":" | "]", "(") if self.expects("type") => {
                "only results come in tuples; use a parameter, a variable or an array for each value"
            }
            ("=", "[") if self.expects("number") => {
                "a list stands only in a declaration: `let list: [3]i64 = [1, 2, 3];`"
            }
            (")", "[") if self.expects("as") => "name the view before you index it: `let t = transpose(a);`",
            ("->", "[") => "a function gives an array by writing to a parameter: `out: mut [n]f64`",
            (_, ",") if self.word(-2) == "->" => "several results stand in parentheses: `-> (f64, f64)`",
            (_, ",") if first == "return" && self.expects(";") => {
                "several results stand in parentheses: `return (a, b);`"
            }
            (_, ",") if is_declaration && self.word(-2) == first => {
                "several names stand in parentheses: `let (a, b) = f(x);`"
            }
            (")", ":") if is_declaration => "the names take their types from the values; leave the types out",
            (_, ",") if self.expects("+=") => "several places stand in parentheses: `(a, b) = (b, a);`",
            (":", _)
                if self.expects("type")
                    && !self.expects("name")
                    && self.is(0, Token::Name)
                    && first != "axiom"
                    && first != "trusted" =>
            {
                "a type parameter needs no bound; to limit it, list the types: `T: f32 | f64`"
            }
            ("<", _) if is_type && self.expects("number") => TYPES_OF_CALL,
            (_, "<") if self.expects("+=") => TYPES_OF_CALL,
            (_, "<") if self.word(-2) == ":" && self.is(-1, Token::Name) => ARRAY_FORM,
            (_, "step") if self.expects("]") => {
                "a slice has no step; take a column of another shape: `let m = reshape(x, n / 2, 2);`, `m[.., 0]`"
            }
            _ => return None,
        })
    }

    fn habit(&self) -> Option<String> {
        let (previous, found, next) = (self.word(-1), self.word(0), self.word(1));
        let first = self.first_word();
        if let Some(ty) = foreign_type(found).filter(|_| self.expects("type")) {
            return Some(format!("write `{ty}`"));
        }
        if let Some(hint) = self.compound_habit() {
            return Some(hint.to_string());
        }
        let first_type = foreign_type(first).or(scalar_named(first).map(|scalar| scalar.name()));
        if let Some(ty) = first_type.filter(|_| !self.expects_item()) {
            return Some(format!("a variable is declared as `var x: {ty} = …;`"));
        }
        let is_type = scalar_named(found).is_some();
        let is_word = found.starts_with(|c: char| c.is_ascii_alphabetic());
        let hint = match (previous, found) {
            (_, "let" | "var") if self.expects_item() => "outside a function, a value is a `const`",
            (_, "import" | "use" | "from" | "include" | "mod") if self.expects_item() => USE_FORM,
            (_, "use") if self.expects("while") => "`use` stands outside functions",
            (_, "}") if self.expects_item() => "this `}` closes nothing",
            ("}", ";") if self.expects("while") => "no `;` follows a closing `}`",
            (_, "def" | "func" | "function" | "void" | "static" | "pub") if self.expects_item() => FUNCTION_FORM,
            _ if self.expects_item() && first_type.is_some() => FUNCTION_FORM,
            _ if self.expects_item() => "statements belong in a function, such as `fn main() { … }`",
            ("let", "mut") => "a variable that changes is declared with `var`",
            (_, "mut") if self.expects("name") => "`mut` stands before the type: `a: mut [n]f64`",
            (_, "const" | "fn") if self.expects("while") => "functions and constants stand outside functions",
            (_, "!") if next == "(" && self.expects("(") => "there are no macros; leave out the `!`",
            (_, "&") if self.expects("type") => "an array parameter is written `a: [n]f64`, or `a: mut [n]f64`",
            (_, "&") if self.expects("number") => "arrays are passed by reference as they are; leave out the `&`",
            (_, ":") if next == ":" => "there are no modules; constants look like `PI` or `i64::MAX`",
            (_, "..") if first == "for" => "a range takes no brackets or methods: `for i in rev 0..n step 2 { … }`",
            ("for", "(") => FOR_FORM,
            (_, "{" | ":" | "=" | ",") if first == "for" && (self.expects("..") || self.expects("in")) => FOR_FORM,
            (_, "+") if next == "+" || previous == "+" => "there is no `++`; write `i += 1;`",
            (_, "-") if next == "-" => "there is no `--`; write `i -= 1;`",
            ("-", _) if self.word(-2) == "-" && self.touches_next(-2) => "there is no `--`; write `i -= 1;`",
            ("*", "*") => "a power is written `pow(x, y)`, or `x * x`",
            ("]", "[") if self.expects("type") => ARRAY_FORM,
            ("]", "[") => "an element is written `a[i, j]`",
            (_, "[") if matches!(first, "let" | "var") && self.expects(";") => ARRAY_FORM,
            (_, "[") if first == "fn" => FUNCTION_FORM,
            ("[", _) if is_type => ARRAY_FORM,
            _ if is_type && self.expects("number") => "a conversion is written `x as f64`",
            (_, "and") => "write `&&`",
            (_, "or") => "write `||`",
            ("not", _) => "write `!` for `not`",
            ("elif" | "elsif", _) => "write `else if`",
            ("loop" | "do", "{") => "an endless loop is written `while true { … }`",
            ("==" | "!=", "=") => "equality is written `==` and `!=`",
            (_, "=") if self.expects("{") && self.expects("as") => "a comparison is written `==`",
            (_, ":") if self.expects("]") && self.expects("..") => {
                "a slice is written `x[lo..hi]`, and a column `a[.., j]`"
            }
            (_, ":") if self.expects("->") => "a result type follows `->`, and a body stands in braces",
            (_, ":") if self.expects("{") => "a body stands in braces, with no `:` before it",
            ("=", "{") => "the elements of an array stand in square brackets: `[1, 2, 3]`",
            _ if self.expects("else") && !self.expects("while") => "an `if` that gives a value needs an `else`",
            _ if self.expects("name") && !self.expects("while") && !self.expects("number") && is_word => {
                return Some(format!("`{found}` is a keyword, so it cannot be a name"));
            }
            _ if first == "fn" && self.expects(":") => FUNCTION_FORM,
            _ if first == "const" && foreign_type(previous).is_some() => "a constant is written `const N: i64 = 10;`",
            _ if self.expects("+=") && self.is(0, Token::Compare(Op::Eq)) => "an assignment is written `=`",
            _ if self.expects("+=") && found == ":" => "a declaration starts with `let` or `var`",
            _ if self.expects("+=") && found == "}" => "a function gives its result with `return …;`",
            _ if self.expects("{") && !self.expects("while") && is_word => "a body always stands in braces",
            _ => return None,
        };
        Some(hint.to_string())
    }
}

/// What a type of another language is called here.
pub fn foreign_type(name: &str) -> Option<&'static str> {
    Some(match name {
        "int" | "long" | "size_t" | "usize" | "isize" | "int64_t" => "i64",
        "int32_t" => "i32",
        "unsigned" | "uint32_t" => "u32",
        "uint64_t" => "u64",
        "short" => "i16",
        "char" | "byte" | "uint8_t" => "u8",
        "float" => "f32",
        "double" | "float64" => "f64",
        "float32" => "f32",
        "int64" => "i64",
        "int32" => "i32",
        "uint8" => "u8",
        "boolean" => "bool",
        _ => return None,
    })
}
