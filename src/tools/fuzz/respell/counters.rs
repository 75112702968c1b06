//! Other ways to count through one range, in the same order.

use super::survey::{Survey, integer, is_variable, reads, same};
use super::writer::Writer;
use crate::base::semantics::{Op, Scalar};
use crate::ir::tree::{Expr, ExprKind, For, VarId};

/// The texts of a range with small bounds and no step.
pub struct Range {
    pub counter: String,
    pub first: String,
    /// One past the last.
    pub end: String,
    /// Never negative.
    pub count: String,
    /// Whether it is as `0..n`, with an end that is never negative.
    pub is_plain: bool,
}

impl Range {
    /// The counter's value after so many iterations.
    pub fn after(&self, trips: &str) -> String {
        if self.first == "0" { trips.to_owned() } else { format!("({} + {trips})", self.first) }
    }
}

impl<'t> Writer<'t> {
    pub fn range(&mut self, repeat: &For) -> Option<Range> {
        if repeat.step.is_some() || !self.is_small(&repeat.start) || !self.is_small(&repeat.end) {
            return None;
        }
        let (first, end) = (self.expr(&repeat.start), self.expr(&repeat.end));
        let end = if repeat.inclusive { format!("({end} + 1)") } else { end };
        let is_plain = first == "0" && self.is_never_negative(&repeat.end);
        let count = if is_plain { end.clone() } else { format!("max({end} - {first}, 0)") };
        Some(Range { counter: self.variable(repeat.counter), first, end, count, is_plain })
    }

    pub fn forward_range(&mut self, repeat: &For) -> Option<Range> {
        if repeat.reverse { None } else { self.range(repeat) }
    }

    /// A loop over a variable of this type. `goes_on` is the operator that compares it with the end, counting up.
    fn counted(&mut self, repeat: &'t For, range: &Range, ty: Scalar, goes_on: &str) -> String {
        let cast = |text: &str, to| if ty == Scalar::I64 { text.to_owned() } else { format!("({text} as {to})") };
        let (at, first, end) = (self.fresh("at"), cast(&range.first, ty), cast(&range.end, ty));
        let bind = format!("let {} = {};\n", range.counter, cast(&at, Scalar::I64));
        let (start, test, top, latch) = match (repeat.reverse, self.dice.chance(70)) {
            (false, true) => (first, format!("{at} {goes_on} {end}"), bind, format!("{at} += 1;\n")),
            (false, false) => (first, format!("{at} {goes_on} {end}"), format!("{bind}{at} += 1;\n"), String::new()),
            (true, true) if ty.is_signed() && goes_on == "<" => {
                (format!("{end} - 1"), format!("{at} >= {first}"), bind, format!("{at} -= 1;\n"))
            }
            (true, _) => (end, format!("{first} {goes_on} {at}"), format!("{at} -= 1;\n{bind}"), String::new()),
        };
        let header = match self.dice.chance(85) {
            true => format!("while {test} {{\n"),
            false => format!("while true {{\nif !({test}) {{\nbreak;\n}}\n"),
        };
        format!("var {at} = {start};\n{header}{top}{}}}\n", self.iteration(repeat, &latch))
    }

    pub fn as_while(&mut self, repeat: &'t For) -> Option<String> {
        if let Some(range) = self.range(repeat) {
            return Some(self.counted(repeat, &range, Scalar::I64, "<"));
        }
        // One that adds 1 below its end cannot wrap, however large that is.
        let step = repeat.step.as_ref().map_or(Some(1), integer).filter(|step| (1..100).contains(step))?;
        let never_wraps = step == 1 && !repeat.inclusive || self.is_small(&repeat.end);
        if repeat.reverse || !never_wraps || !self.is_stable(&repeat.end, &[]) {
            return None;
        }
        let (at, counter, test) =
            (self.fresh("at"), self.variable(repeat.counter), if repeat.inclusive { "<=" } else { "<" });
        let (first, end) = (self.expr(&repeat.start), self.expr(&repeat.end));
        let body = self.iteration(repeat, &format!("{at} += {step};\n"));
        Some(format!("var {at} = {first};\nwhile {at} {test} {end} {{\nlet {counter} = {at};\n{body}}}\n"))
    }

    pub fn with_narrow_counter(&mut self, repeat: &'t For) -> Option<String> {
        let range = self.range(repeat)?;
        let wide_enough = if range.is_plain && self.dice.chance(35) { Scalar::U32 } else { Scalar::I32 };
        let ty = self.or_slip(wide_enough, self.dice.pick(&[Scalar::U8, Scalar::I8]));
        let test = if range.is_plain && self.dice.chance(25) { "!=" } else { "<" };
        Some(self.counted(repeat, &range, ty, test))
    }

    pub fn until_equal(&mut self, repeat: &'t For) -> Option<String> {
        let range = self.range(repeat)?;
        if range.is_plain {
            return Some(self.counted(repeat, &range, Scalar::I64, "!="));
        }
        let Range { first, end, .. } = &range;
        Some(match self.dice.chance(50) {
            true => format!("if {first} <= {end} {{\n{}}}\n", self.counted(repeat, &range, Scalar::I64, "!=")),
            false => self.counted(repeat, &Range { end: format!("max({end}, {first})"), ..range }, Scalar::I64, "!="),
        })
    }

    /// Counts the iterations that are left, or in a reversed loop those that are done.
    pub fn in_other_direction(&mut self, repeat: &'t For) -> Option<String> {
        let Range { counter, first, end, count, .. } = self.range(repeat)?;
        let (left, one) = (self.fresh("left"), self.or_slip(" - 1", ""));
        let mirrored = format!("let {counter} = {end}{one} - {left};\n");
        let (header, latch) = match (repeat.reverse, self.dice.chance(50)) {
            (true, _) => (format!("for {left} in 0..{count} {{\n{mirrored}"), String::new()),
            (false, true) => (format!("for {left} in rev 0..{count} {{\n{mirrored}"), String::new()),
            (false, false) => (
                format!("var {left} = {end} - {first};\nwhile {left} > 0 {{\nlet {counter} = {end} - {left};\n"),
                format!("{left} -= 1;\n"),
            ),
        };
        Some(format!("{header}{}}}\n", self.iteration(repeat, &latch)))
    }

    /// The end is a cell that each iteration loads. After a slip the loop changes it.
    pub fn with_loaded_bound(&mut self, repeat: &'t For) -> Option<String> {
        let Range { counter, first, end, .. } = self.forward_range(repeat)?;
        let (limit, at) = (self.fresh("limit"), self.fresh("at"));
        let change = self.or_slip(String::new(), format!("{limit}[0] -= {at} & 1;\n"));
        let body = self.iteration(repeat, &format!("{at} += 1;\n{change}"));
        Some(format!(
            "var {limit}: [1]i64;\n{limit}[0] = {end};\nvar {at} = {first};
            while {at} < {limit}[0] {{\nlet {counter} = {at};\n{body}}}\n"
        ))
    }

    /// Parts of subscripts that are linear in the counter, and its remainders, become variables that each iteration steps.
    pub fn with_running_indices(&mut self, repeat: &'t For) -> Option<String> {
        let range = self.range(repeat)?;
        let (start, sign) = if repeat.reverse { (format!("({} - 1)", range.end), '-') } else { (range.first, '+') };
        let (survey, counter) = (Survey::of(&repeat.body), repeat.counter);
        let mut parts: Vec<&Expr> = Vec::new();
        for index in survey.accesses().flat_map(|element| &element.indices) {
            let runs = |part: &&Expr| reads(part, counter) && self.slope(part, counter).is_some();
            let part = Survey::of_expr(index).exprs.into_iter().find(runs);
            parts.extend(part.filter(|part| parts.len() < 4 && !parts.iter().any(|known| same(known, part))));
        }
        let (mut before, mut latch, mut names) = (String::new(), String::new(), Vec::new());
        for part in parts {
            let (at, slope) = (self.fresh("index"), self.slope(part, counter)?);
            before += &format!("var {at} = {};\n", self.at_counter(counter, &start, |this| this.expr(part)));
            let step = format!("{at} {sign}= {slope};\n");
            latch += &self.or_slip(step.clone(), format!("if {} != 3 {{\n{step}}}\n", range.counter));
            names.push((part.clone(), at));
        }
        let remainder = survey.exprs.iter().find_map(|&expr| match &expr.kind {
            ExprKind::Op(Op::Rem, operands, _) if is_variable(&operands[0], counter) => {
                Some((expr, integer(&operands[1]).filter(|&period| period > 1)?))
            }
            _ => None,
        });
        if let Some((expr, period)) = remainder.filter(|_| !repeat.reverse && self.is_never_negative(&repeat.start)) {
            let phase = self.fresh("phase");
            before += &format!("var {phase} = {start} % {period};\n");
            latch += &match period {
                2 => format!("{phase} = 1 - {phase};\n"),
                _ => format!("{phase} += 1;\nif {phase} == {period} {{\n{phase} = 0;\n}}\n"),
            };
            names.push((expr.clone(), phase));
        }
        if names.is_empty() {
            return None;
        }
        let header = self.header(repeat);
        self.stand_ins.extend(names);
        Some(format!("{before}{header}{}}}\n", self.iteration(repeat, &latch)))
    }

    /// Writes with this value in the counter's place.
    pub fn at_counter(&mut self, counter: VarId, value: &str, write: impl FnOnce(&mut Self) -> String) -> String {
        self.scoped(|this| {
            this.stand_ins.push((Expr { ty: Scalar::I64, kind: ExprKind::Variable(counter) }, value.to_owned()));
            write(this)
        })
    }

    /// How much an `i64` grows with the counter, where that is the same throughout the loop.
    fn slope(&mut self, expr: &Expr, counter: VarId) -> Option<String> {
        match &expr.kind {
            _ if expr.ty != Scalar::I64 || !self.is_stable(expr, &[counter]) => None,
            _ if !reads(expr, counter) => Some("0".to_owned()),
            ExprKind::Variable(_) => Some("1".to_owned()),
            ExprKind::Op(Op::Cast(_), operands, _) => self.slope(&operands[0], counter),
            ExprKind::Op(op @ (Op::Add | Op::Sub), operands, _) => {
                let (left, right) = (self.slope(&operands[0], counter)?, self.slope(&operands[1], counter)?);
                Some(if right == "0" { left } else { format!("({left} {} {right})", op.name()) })
            }
            ExprKind::Op(Op::Mul, operands, _) => {
                let fixed = operands.iter().position(|operand| !reads(operand, counter))?;
                let (slope, factor) = (self.slope(&operands[1 - fixed], counter)?, self.expr(&operands[fixed]));
                Some(if slope == "1" { factor } else { format!("({slope} * {factor})") })
            }
            _ => None,
        }
    }

    pub fn assert_on_counter(&mut self, repeat: &For) -> Option<String> {
        let Range { counter, first, end, .. } = self.range(repeat)?;
        let truths = [
            format!("{counter} < {end}"),
            format!("{counter} >= {first} && {counter} != {end}"),
            // No affine reasoning proves this one.
            format!("({counter} * {counter}) & 3 != 2"),
        ];
        let wrong = self.dice.pick(&[format!("{counter} != {end} - 1"), format!("{counter} < 11")]);
        Some(format!("assert({});\n", self.or_slip(self.dice.pick(&truths), wrong)))
    }
}
