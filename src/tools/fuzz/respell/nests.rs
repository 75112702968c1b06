//! Loops that are cut up, unrolled or joined by hand.

use super::Kinship;
use super::counters::Range;
use super::survey::{Survey, is_variable, same_start};
use super::writer::Writer;
use crate::ir::tree::{Element, For, Stmt};

/// The inner loop of a perfect pair.
pub fn only_loop_in(repeat: &For) -> Option<&For> {
    if let [Stmt::For(inner)] = &repeat.body[..] { Some(inner) } else { None }
}

impl<'t> Writer<'t> {
    /// The lines that open a loop over tiles and a loop within one, and the number of blocks that they open together.
    fn tile_headers(&mut self, range: &Range) -> (String, String, usize) {
        let Range { counter, first, end, count, .. } = range;
        let (tile, size) = (self.fresh("tile"), self.dice.pick(&[2, 3, 4, 8, 16, 32]));
        let reach = self.or_slip(size, size + self.dice.pick(&[-1, 1]));
        let by_steps = format!("for {tile} in {first}..{end} step {size} {{\n");
        match self.dice.below(4) {
            0 => {
                let (place, start) = (self.fresh("place"), tile);
                let inner = format!("for {place} in 0..{reach} {{\nlet {counter} = {start} + {place};\n");
                (by_steps, format!("{inner}if {counter} < {end} {{\n"), 3)
            }
            1 => {
                let start = range.after(&format!("{tile} * {size}"));
                let outer = format!("for {tile} in 0..({count} + {}) / {size} {{\n", size - 1);
                (outer, format!("for {counter} in {start}..min({start} + {reach}, {end}) {{\n"), 2)
            }
            _ => (by_steps, format!("for {counter} in {tile}..min({tile} + {reach}, {end}) {{\n"), 2),
        }
    }

    pub fn strip_mined(&mut self, repeat: &'t For) -> Option<String> {
        let range = self.forward_range(repeat)?;
        // A `break` would end only its strip.
        self.dares(!Survey::of(&repeat.body).breaks)?;
        let (outer, inner, blocks) = self.tile_headers(&range);
        Some(outer + &inner + &self.iteration(repeat, "") + &"}\n".repeat(blocks))
    }

    /// A perfect pair of loops whose bounds do not depend on each other.
    fn rectangle(&mut self, outer: &'t For) -> Option<(Range, &'t For, Range)> {
        let inner = only_loop_in(outer)?;
        Some((self.forward_range(outer)?, inner, self.forward_range(inner)?))
    }

    pub fn tiled(&mut self, outer: &'t For) -> Option<String> {
        let (rows, inner, columns) = self.rectangle(outer)?;
        let survey = Survey::of(&inner.body);
        // Two iterations that meet in a cell then share a row or a column, and tiles keep the order within each.
        let stays_in_line = |store: &&Element| {
            let is_counter = |index| is_variable(index, outer.counter) || is_variable(index, inner.counter);
            store.indices.iter().any(is_counter)
                && survey.accesses_of(store.array).all(|other| same_start(store, other, store.indices.len()))
        };
        let carries = survey.assigned.iter().any(|variable| self.in_scope.contains(variable));
        let jumps = survey.breaks || survey.returns;
        let is_opaque = survey.acts || !survey.used_whole.is_empty();
        self.dares(survey.stores.iter().all(stays_in_line) && !carries && !jumps && !is_opaque)?;
        self.loosen(Kinship::EqualWithoutTraps);
        let (rows, columns) = (self.tile_headers(&rows), self.tile_headers(&columns));
        self.enter(outer);
        let body = self.iteration(inner, "");
        Some([rows.0, columns.0, rows.1, columns.1, body, "}\n".repeat(rows.2 + columns.2)].concat())
    }

    pub fn flattened(&mut self, outer: &'t For) -> Option<String> {
        let (rows, inner, columns) = self.rectangle(outer)?;
        self.dares(!Survey::of(&inner.body).breaks)?;
        let (cell, width) = (self.fresh("cell"), &columns.count);
        let header = format!("for {cell} in 0..{} * {width} {{\n", rows.count);
        let (mut before, mut latch) = (String::new(), String::new());
        let (row, column) = match self.dice.below(4) {
            0 => {
                let (row, column, Range { first, end, .. }) = (self.fresh("row"), self.fresh("column"), &columns);
                before = format!("var {row} = {};\nvar {column} = {first};\n", rows.first);
                let again = self.or_slip(first.clone(), format!("{first} + 1"));
                latch = format!("{column} += 1;\nif {column} == {end} {{\n{column} = {again};\n{row} += 1;\n}}\n");
                (row, column)
            }
            1 => (
                rows.after(&format!("{cell} / {width}")),
                columns.after(&format!("{cell} - {cell} / {width} * {width}")),
            ),
            _ => {
                let period = self.or_slip(width, &rows.count);
                (rows.after(&format!("{cell} / {width}")), columns.after(&format!("{cell} % {period}")))
            }
        };
        self.enter(outer);
        let counters = format!("let {} = {row};\nlet {} = {column};\n", rows.counter, columns.counter);
        Some(format!("{before}{header}{counters}{}}}\n", self.iteration(inner, &latch)))
    }

    /// Several copies of the body in each iteration, and a loop for the tail.
    pub fn unrolled(&mut self, repeat: &'t For) -> Option<String> {
        let (range, survey) = (self.forward_range(repeat)?, Survey::of(&repeat.body));
        if self.is_unrolling || survey.breaks || survey.continues || survey.has_loop && self.dice.chance(80) {
            return None;
        }
        let Range { counter, first, end, count, .. } = &range;
        let (at, factor) = (self.fresh("at"), self.dice.pick(&[2, 2, 3, 4, 4]));
        let mut offsets: Vec<i64> = (0..factor).collect();
        match self.or_slip(0, self.dice.between(1, 2)) {
            1 => offsets.swap(0, 1),
            2 => offsets[1] = 0,
            _ => {}
        }
        self.is_unrolling = true;
        let copy = |offset| format!("{{\nlet {counter} = {at} + {offset};\n{}}}\n", self.iteration(repeat, ""));
        let (copies, tail) = (offsets.into_iter().map(copy).collect::<String>(), self.iteration(repeat, ""));
        self.is_unrolling = false;
        let skipped = self.or_slip("", " + 1");
        Some(match self.dice.below(3) {
            0 => {
                let stop = range.after(&format!("{count} / {factor} * {factor}"));
                format!(
                    "for {at} in {first}..{stop} step {factor} {{\n{copies}}}
                    for {counter} in {stop}{skipped}..{end} {{\n{tail}}}\n"
                )
            }
            1 => format!(
                "var {at} = {first};\nwhile {at} + {factor} <= {end} {{\n{copies}{at} += {factor};\n}}
                for {counter} in {at}{skipped}..{end} {{\n{tail}}}\n"
            ),
            _ => format!(
                "var {at} = {first};\nwhile {at} < {end} - {} {{\n{copies}{at} += {factor};\n}}
                while {at}{skipped} < {end} {{\nlet {counter} = {at};\n{tail}{at} += 1;\n}}\n",
                factor - 1
            ),
        })
    }
}
