//! One state of an open file, and the answers about it.

use std::sync::{Arc, OnceLock};

use serde_json::{Value, json};

use super::text::{Shift, Text, path_of, uri_of};
use crate::base::diagnostic::{Diagnostic, Span};
use crate::config::options::Options;
use crate::front::check::{Index, Mention};
use crate::front::format::format;
use crate::front::source::Source;
use crate::front::syntax::{self, Token};
use crate::ir::tree;
use crate::tools::report::Report;

/// A longer text gets no verdicts, which would take the optimizer many seconds after each change.
const MOST_OPTIMIZED_BYTES: usize = 256 << 10;

pub struct Analysis {
    uri: String,
    pub text: Text,
    source: Source,
    /// `None` where there are errors.
    tree: Option<tree::Program>,
    diagnostics: Vec<Diagnostic>,
    index: Index,
    verdicts: OnceLock<Vec<Verdict>>,
}

struct Verdict {
    /// The offsets of the loop's keyword, and of the end of its opening brace.
    keyword: usize,
    brace: usize,
    label: String,
    /// In Markdown.
    details: String,
}

/// While a text has errors, what it does not tell comes from its last state without any.
#[derive(Clone)]
pub struct Document {
    pub now: Arc<Analysis>,
    valid: Option<Arc<Analysis>>,
}

impl Analysis {
    /// The files that it uses are read from the disk.
    fn new(uri: &str, text: String) -> Analysis {
        let name = path_of(uri).map_or("untitled.loop".into(), |path| path.display().to_string());
        let source = Source::new(name, text.as_bytes());
        let (outcome, index) = source.analyze_with_index();
        let (diagnostics, tree) =
            outcome.map_or_else(|errors| (errors, None), |tree| (tree.warnings.clone(), Some(tree)));
        Analysis { uri: uri.into(), text: Text::new(text), source, tree, diagnostics, index, verdicts: OnceLock::new() }
    }

    fn location(&self, file: usize, span: Span) -> Value {
        let (path, bytes) = self.source.file(file);
        match file {
            0 => json!({ "uri": self.uri, "range": self.text.range(span) }),
            _ => json!({ "uri": uri_of(path), "range": Text::new(String::from_utf8_lossy(bytes).into()).range(span) }),
        }
    }

    /// A fault in a used file stands at the first `use`, and leads there.
    pub fn diagnostics(&self) -> Value {
        let first_use = || syntax::uses(self.text.string.as_bytes()).first().map(|(span, _)| *span);
        let convert = |Diagnostic { is_warning, file, span, message, hint }: &Diagnostic| {
            let help = hint.as_ref().map_or(String::new(), |hint| format!("\nhelp: {hint}"));
            let own = if *file == 0 { *span } else { first_use() };
            let mut object = json!({
                "range": self.text.range(own.unwrap_or_default()),
                "severity": if *is_warning { 2 } else { 1 },
                "source": "loopc",
                "message": format!("{message}{help}"),
            });
            if *file > 0 {
                let name = self.source.file(*file).0.file_name().unwrap_or_default().display();
                object["message"] = format!("in {name}: {message}{help}").into();
                object["relatedInformation"] =
                    json!([{ "location": self.location(*file, span.unwrap_or_default()), "message": message }]);
            }
            object
        };
        self.diagnostics.iter().map(convert).collect()
    }

    /// Runs the optimizer, once.
    fn verdicts(&self, options: &Options) -> &[Verdict] {
        let Some(tree) = self.tree.as_ref().filter(|_| self.text.string.len() <= MOST_OPTIMIZED_BYTES) else {
            return &[];
        };
        self.verdicts.get_or_init(|| {
            let report = Report::new(&self.source, tree, options).0;
            let rows = report.rows.iter().filter(|row| report.files.locate(row.line()).0.is_none());
            let verdicts = rows.filter_map(|row| {
                let details = report.details(row).into_iter().map(|(name, text)| format!("\n\n{name} {text}"));
                Some(Verdict {
                    keyword: self.text.offset_of(row.written.position())?,
                    brace: self.text.offset_of(row.written.brace)? + 1,
                    label: row.verdict(),
                    details: format!("**{}**{}", row.verdict(), details.collect::<String>()),
                })
            });
            verdicts.collect()
        })
    }
}

fn markdown(text: &str) -> Value {
    json!({ "kind": "markdown", "value": text })
}

impl Document {
    pub fn new(uri: &str, text: String, earlier: Option<&Document>) -> Document {
        let now = Arc::new(Analysis::new(uri, text));
        let valid = if now.tree.is_some() { Some(now.clone()) } else { earlier.and_then(|it| it.valid.clone()) };
        Document { now, valid }
    }

    /// The name at an offset, with its span in the present text, and the state that knows it.
    fn mention(&self, offset: usize) -> Option<(&Mention, Span, &Analysis)> {
        if let Some(mention) = self.now.index.at(offset as u32) {
            return Some((mention, mention.span, &self.now));
        }
        let (old, new) = (self.valid.as_ref()?, &self.now.text.string);
        let mention = old.index.at(Shift::new(new, &old.text.string).offset(offset)? as u32)?;
        let span = Shift::new(&old.text.string, new).span(mention.span)?;
        // The edit may have made a longer name of it.
        let is_letter = |at: usize| new.as_bytes().get(at).is_some_and(|c| c.is_ascii_alphanumeric() || *c == b'_');
        let is_same = new.get(span.start as usize..span.end as usize) == Some(mention.span.of(&old.text.string));
        (is_same && !is_letter((span.start as usize).wrapping_sub(1)) && !is_letter(span.end as usize))
            .then_some((mention, span, old))
    }

    pub fn hover(&self, offset: usize) -> Option<Value> {
        let (mention, span, _) = self.mention(offset)?;
        // No run of backquotes in a comment may end the block.
        let description = mention.description();
        let fence = "`".repeat(description.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
        Some(
            json!({ "contents": markdown(&format!("{fence}loop\n{description}\n{fence}")), "range": self.now.text.range(span) }),
        )
    }

    pub fn definition(&self, offset: usize) -> Option<Value> {
        let (&Mention { definition: (file, span), .. }, _, state) = self.mention(offset)?;
        match file {
            0 => Some(self.now.location(0, Shift::new(&state.text.string, &self.now.text.string).span(span)?)),
            _ => Some(state.location(file, span)),
        }
    }

    /// A text with a syntax error stays as it is.
    pub fn formatting(&self) -> Option<Value> {
        let text = &self.now.text;
        let formatted = format(text.string.as_bytes()).ok()?;
        let edit = json!({ "range": text.range((0..text.string.len()).into()), "newText": formatted });
        Some((formatted != text.string).then_some(edit).into_iter().collect())
    }

    /// The keyword of a loop that holds the offset.
    pub fn loop_at(&self, offset: usize) -> Option<Span> {
        let tokens = syntax::tokens(&self.now.text.string);
        let holds = |&(token, span): &(Token, Span)| {
            matches!(token, Token::For | Token::While) && (span.start..span.end).contains(&(offset as u32))
        };
        tokens.into_iter().find(holds).map(|(_, span)| span)
    }

    /// Each with the present offsets of its keyword and its brace.
    fn verdicts(&self, options: &Options) -> Vec<(&Verdict, [usize; 2])> {
        let Some(valid) = &self.valid else { return Vec::new() };
        let shift = Shift::new(&valid.text.string, &self.now.text.string);
        let moved =
            |span: std::ops::Range<usize>| shift.span(span.into()).map(|it| [it.start as usize, it.end as usize]);
        valid.verdicts(options).iter().filter_map(|it| Some((it, moved(it.keyword..it.brace)?))).collect()
    }

    pub fn hover_on_loop(&self, keyword: Span, options: &Options) -> Option<Value> {
        let (verdict, _) = self.verdicts(options).into_iter().find(|(_, [at, _])| *at == keyword.start as usize)?;
        Some(json!({ "contents": markdown(&verdict.details), "range": self.now.text.range(keyword) }))
    }

    pub fn hints(&self, [start, end]: [usize; 2], options: &Options) -> Value {
        let inside = self.verdicts(options).into_iter().filter(|(_, [_, brace])| (start..=end).contains(brace));
        let hints = inside.map(|(verdict, [_, brace])| {
            let position = self.now.text.position(brace);
            json!({ "position": position, "label": verdict.label, "tooltip": markdown(&verdict.details), "paddingLeft": true })
        });
        hints.collect()
    }
}
