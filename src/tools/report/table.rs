//! One row for each innermost loop of the source, from the generated loops that run its statements.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::blocker::Blocker;
use super::generated::Generated;
use super::hazards::Hazard;
use super::outline::{Outline, WrittenLoop};
use crate::base::semantics::{FileMap, Position, Scalar};
use crate::config::options::{Level, Options, Pass};
use crate::config::remark::{Remark, Verdict};

#[derive(Clone)]
pub struct Row {
    pub written: WrittenLoop,
    pub function: String,
    pub lanes: u8,
    /// The most lanes for each type of element. A loop that is inlined or generic may have several.
    pub vectors: BTreeMap<Scalar, u8>,
    /// The line and the counter of the loop whose iterations take the lanes, where that is another.
    pub across: Option<(u32, String)>,
    /// Beside vectors, that is.
    pub has_scalar_version: bool,
    pub tiles: Vec<i64>,
    pub on_threads: bool,
    pub checks: BTreeSet<Position>,
    /// The other innermost loops that run in the same loop.
    pub fused_with: Vec<u32>,
    /// Its own loop is gone, and its statements stand in the loop of this line.
    pub runs_in: Option<u32>,
    /// The lines that the line table gives to its generated loops, each with the most lanes there.
    pub code: BTreeMap<u32, u8>,
    /// The line of the generated loop that the blocker is about.
    pub blocked_line: Option<u32>,
    /// A scalar loop always has one.
    pub blocker: Option<Blocker>,
    /// The flags that were tried and change it.
    pub flags: Vec<&'static str>,
}

impl Row {
    pub fn line(&self) -> u32 {
        self.written.position().line
    }

    pub fn is_slow(&self) -> bool {
        self.blocker.as_ref().is_some_and(|blocker| !blocker.is_harmless())
    }

    pub fn is_costly(&self) -> bool {
        self.is_slow() && self.written.is_hot()
    }

    pub fn cause(&self) -> Option<&'static str> {
        self.blocker.as_ref().map(|blocker| blocker.cause)
    }

    pub fn advice(&self) -> Option<&str> {
        self.blocker.as_ref()?.advice.as_deref()
    }
}

pub struct Tabulator<'a> {
    pub outline: &'a Outline,
    pub files: &'a FileMap,
    pub remarks: &'a [Remark],
    pub options: &'a Options,
}

impl Tabulator<'_> {
    pub fn rows(&self, generated: &[Generated]) -> Vec<Row> {
        let mut copies: FxHashMap<Position, [Vec<&Generated>; 2]> = FxHashMap::default();
        for found in generated {
            found.source.bodies.iter().for_each(|&body| copies.entry(body).or_default()[0].push(found));
            copies.entry(found.source.position).or_default()[1].push(found);
        }
        let row = |written: &WrittenLoop| {
            // A loop that only calls a function has no statements of its own, once that is inlined.
            let [holding, named] = copies.remove(&written.position()).unwrap_or_default();
            let all = if holding.is_empty() { named } else { holding };
            let has_usual = all.iter().any(|copy| !copy.is_fallback);
            self.row(written, &all.into_iter().filter(|copy| !has_usual || !copy.is_fallback).collect::<Vec<_>>())
        };
        // A used file may hold much that this program does not need.
        let is_listed = |it: &&WrittenLoop| it.heat.is_some() || self.files.locate(it.position().line).0.is_none();
        self.outline.loops.iter().filter(|it| it.is_innermost).filter(is_listed).map(row).collect()
    }

    fn row(&self, written: &WrittenLoop, copies: &[&Generated]) -> Row {
        let position = written.position();
        let mut row = Row {
            written: written.clone(),
            function: self.outline.function_around(position).map_or("", |(_, name)| name).into(),
            lanes: 1,
            vectors: BTreeMap::new(),
            across: None,
            has_scalar_version: false,
            tiles: Vec::new(),
            on_threads: copies.iter().any(|copy| copy.on_threads),
            checks: copies.iter().flat_map(|copy| self.checks(written, copy)).collect(),
            fused_with: Vec::new(),
            runs_in: None,
            code: BTreeMap::new(),
            blocked_line: None,
            blocker: None,
            flags: Vec::new(),
        };
        let has_main_vectors = copies.iter().any(|copy| !copy.is_minor && copy.lanes() > 1);
        for copy in copies {
            let most = row.code.entry(copy.source.position.line).or_default();
            *most = copy.lanes().max(*most);
            if let Some(element) = copy.element.filter(|_| !copy.is_minor || !has_main_vectors) {
                let most = row.vectors.entry(element).or_default();
                *most = copy.lanes().max(*most);
            }
        }
        let rank = |copy: &&&Generated| {
            let (is_main, is_innermost) = (!copy.is_minor, copy.inner.is_empty());
            (copy.lanes() > 1, is_main, copy.lanes(), is_innermost, copy.source.tiles.len(), copy.instructions)
        };
        let Some(main) = copies.iter().max_by_key(rank) else {
            return Row { blocker: Some(self.fate(written)), ..row };
        };
        row.lanes = row.vectors.values().copied().fold(1, u8::max);
        row.has_scalar_version = row.lanes > 1 && copies.iter().any(|copy| copy.is_scalar_version());
        row.tiles = main.source.tiles.to_vec();
        let across = main.across.as_ref().filter(|across| row.lanes > 1 && across.position != position);
        row.across = across.and_then(|across| self.other_loop(written, main, across.position));
        let others = main.source.bodies.iter().filter(|&&body| body != position);
        let others = others.filter_map(|&body| self.outline.number_of(body)).map(|at| &self.outline.loops[at]);
        row.fused_with = others.filter(|other| other.is_innermost).map(|other| other.position().line).collect();
        row.fused_with.sort_unstable();
        row.fused_with.dedup();
        row.runs_in = self.other_loop(written, main, main.source.position).map(|(line, _)| line);
        let blocked = self.blocked(written, main, copies);
        row.blocked_line = blocked.as_ref().map(|(copy, _)| copy.source.position.line);
        Row { blocker: blocked.map(|(_, blocker)| blocker), ..row }
    }

    /// The loop at `position`, unless that is `written` or one that was fused with it.
    fn other_loop(&self, written: &WrittenLoop, copy: &Generated, position: Position) -> Option<(u32, String)> {
        let other = &self.outline.loops[self.outline.number_of(position)?];
        let is_same = position == written.position() || other.is_innermost && copy.source.bodies.contains(&position);
        (!is_same).then(|| (position.line, other.name.clone()))
    }

    /// Those in its own text, and those of inlined functions that are none of a fused loop's.
    fn checks(&self, written: &WrittenLoop, copy: &Generated) -> Vec<Position> {
        let function = |position| self.outline.function_around(position);
        let is_inlined = |check| copy.source.bodies.iter().all(|&body| function(body) != function(check));
        copy.checks.iter().copied().filter(|&check| written.extent.contains(&check) || is_inlined(check)).collect()
    }

    fn blocked<'g>(
        &self,
        written: &WrittenLoop,
        main: &'g Generated,
        copies: &[&'g Generated],
    ) -> Option<(&'g Generated, Blocker)> {
        if main.lanes() == 1 {
            // The copy that runs lane after lane, inside a vector loop, was never judged by itself.
            let judged = [main].into_iter().chain(copies.iter().copied()).find(|copy| copy.source.refusal.is_some());
            let judged = judged.filter(|judged| main.inner.is_empty() && judged.inner.is_empty()).unwrap_or(main);
            return Some((judged, self.why_scalar(written, judged)));
        }
        Blocker::of_vectors(main).map(|blocker| (main, blocker)).or_else(|| {
            let rival = copies.iter().find(|copy| copy.is_scalar_version())?;
            let blocker = self.why_scalar(written, rival);
            Some((
                rival,
                Blocker { text: format!("it also has a scalar version, because {}", blocker.text), ..blocker },
            ))
        })
    }

    fn why_scalar(&self, written: &WrittenLoop, copy: &Generated) -> Blocker {
        let mut inner: Vec<u32> = copy.inner.iter().map(|position| position.line).collect();
        inner.sort_unstable();
        inner.dedup();
        if !inner.is_empty() {
            let lines: Vec<String> = inner.iter().map(|&line| self.files.name_line(line)).collect();
            let text = match &lines[..] {
                [line] => format!("it runs the loop of line {line}"),
                _ => format!("it runs the loops of lines {}", lines.join(", ")),
            };
            return Blocker::new("outer", text);
        }
        if !self.options.runs(Pass::Simd) {
            let flag = if self.options.level < Level::O2 { "below `-O2`" } else { "by `--disable simd`" };
            return Blocker::new("disabled", format!("vectors are turned off {flag}"));
        }
        let trips = written.trips.filter(|_| copy.source.position == written.position());
        let mut blocker = Blocker::of_scalar(copy, trips);
        if let Some(Hazard::Call(name, position)) = copy.hazards.first() {
            self.explain_call(&mut blocker, name, position.line);
        }
        blocker
    }

    /// Adds the inliner's reason.
    fn explain_call(&self, blocker: &mut Blocker, name: &str, line: u32) {
        let start = format!("`{name}` is not inlined: ");
        let about = self.remarks.iter().filter(|remark| remark.pass == Pass::Inline && remark.lines == [line]);
        let mut reasons = about.filter_map(|remark| Some((remark.message.strip_prefix(&start)?, &remark.verdict)));
        let Some((why, verdict)) = reasons.next() else { return };
        blocker.text += &format!(" ({why})");
        blocker.advice = Some(match verdict {
            Verdict::Unsupported => format!("write `{name}` with a loop in place of its recursion"),
            _ if why.contains("recursive") => return,
            _ => format!("move the loop into `{name}`, or split `{name}` into smaller functions"),
        });
    }

    /// Why no generated loop runs it.
    fn fate(&self, written: &WrittenLoop) -> Blocker {
        let is_unrolled = |remark: &Remark| {
            remark.pass == Pass::Unroll
                && remark.verdict == Verdict::Applied
                && remark.lines == [written.position().line]
        };
        match written.heat {
            None => Blocker::new("unused", "it never runs, so it has no code"),
            _ if self.remarks.iter().any(is_unrolled) => Blocker::new("removed", "its iterations are written out"),
            _ => Blocker::new("removed", "no loop is left: its results are unused, or are found without one"),
        }
    }
}
