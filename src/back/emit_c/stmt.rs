//! Statements: declarations, stores, loops, and the freeing of arrays on every way out of a block.

use super::braced;
use super::code::{self, Code, Precedence, Timing, latest, quoted, within};
use super::function::{OpenBlock, SIZES, Writer};
use super::support::c_type;
use crate::base::semantics::{Op, Scalar};
use crate::ir::tree::{ArrayId, Call, Element, Expr, ExprKind, For, Stmt, VarId};

/// An array of constant sizes with at most this many cells lives on the stack.
const STACK_CELLS: i64 = 512;

impl Writer<'_> {
    pub fn statements(&mut self, body: &[Stmt], block: OpenBlock) {
        self.blocks.push(block);
        body.iter().for_each(|statement| self.statement(statement));
        if !matches!(body.last(), Some(Stmt::Return(..) | Stmt::Break(_) | Stmt::Continue(_))) {
            self.free_from(self.blocks.len() - 1);
        }
        for (variable, range) in self.blocks.pop().into_iter().flat_map(|block| block.wider_ranges).rev() {
            self.variables[variable].range = range;
        }
    }

    fn nested(&mut self, opening: String, body: &[Stmt], is_loop_body: bool) {
        self.line(opening);
        self.depth += 1;
        self.statements(body, OpenBlock { is_loop_body, ..OpenBlock::default() });
        self.depth -= 1;
    }

    fn free_from(&mut self, outermost: usize) {
        let arrays: Vec<ArrayId> = self.blocks[outermost..].iter().flat_map(|block| block.allocated.clone()).collect();
        arrays.into_iter().rev().for_each(|array| self.line(format!("free({});", self.arrays[array].name)));
    }

    fn statement(&mut self, statement: &Stmt) {
        let text = match statement {
            Stmt::Assign(variable, value, _) => return self.assign(*variable, value),
            Stmt::Declare { array, sizes, cells, .. } => return self.declare(*array, sizes, cells.as_deref()),
            Stmt::For(header) => return self.for_loop(header),
            Stmt::Print(pieces, _) => return self.print(pieces),
            Stmt::Store { element, update, value } => self.store(element, update.map(|(op, _)| op), value),
            Stmt::Swap(arrays) => {
                let ([first, second], held) = (arrays.map(|array| self.read_array(array)), self.names.fresh("held"));
                self.line(format!("void *{held} = {first};"));
                self.line(format!("{first} = {second};"));
                format!("{second} = {held};")
            }
            Stmt::SameSize { .. } | Stmt::Require { .. } => {
                let (is_broken, failure) = self.failure(statement);
                format!("if ({is_broken}) {failure};")
            }
            Stmt::Call(call) => self.call(call, &[]).text + ";",
            Stmt::Unpack(variables, call) => self.unpack(variables, call),
            Stmt::Input(input, _) => self.input(*input).text + ";",
            Stmt::Return(values, _) if values.len() > 1 => self.returning_several(values),
            Stmt::Return(values, _) => self.returning(values.first()),
            Stmt::While { condition, body, .. } => {
                let opening = format!("while ({}) {{", self.value(condition).text);
                self.nested(opening, body, true);
                "}".into()
            }
            Stmt::If { condition, then, otherwise, .. } => {
                self.branches("", condition, then, otherwise);
                "}".into()
            }
            Stmt::Block(body) => {
                self.nested("{".into(), body, false);
                "}".into()
            }
            Stmt::Break(_) | Stmt::Continue(_) => {
                self.free_from(self.blocks.iter().rposition(|block| block.is_loop_body).expect("a loop is open"));
                if matches!(statement, Stmt::Break(_)) { "break;" } else { "continue;" }.into()
            }
            Stmt::Assert { condition, why, .. } => {
                self.needs.support.need("fail");
                let why = quoted(&why.as_ref().map_or(String::new(), |why| format!(": {why}")));
                format!("if (!{}) fail(70, \"assertion failed\", {why});", self.value(condition).at(Precedence::Atom))
            }
        };
        self.line(text);
    }

    fn branches(&mut self, before: &str, condition: &Expr, then: &[Stmt], otherwise: &[Stmt]) {
        let opening = format!("{before}if ({}) {{", self.value(condition).text);
        self.nested(opening, then, false);
        match otherwise {
            [] => {}
            [Stmt::If { condition, then, otherwise, .. }] => self.branches("} else ", condition, then, otherwise),
            _ => self.nested("} else {".into(), otherwise, false),
        }
    }

    fn returning(&mut self, value: Option<&Expr>) -> String {
        let frees = self.blocks.iter().any(|block| !block.allocated.is_empty());
        let value = value.map(|value| self.value(value));
        let value = value
            .map(|value| if frees && value.timing >= Timing::Loads { self.define(value, "result") } else { value });
        self.free_from(0);
        value.map_or("return;".into(), |value| format!("return {};", value.text))
    }

    fn returning_several(&mut self, values: &[Expr]) -> String {
        // A caller from C may give a place within an array that a later value reads.
        let values = self.values(values);
        let pin = |value: Code| if value.timing >= Timing::Loads { self.define(value, "result") } else { value };
        let values: Vec<Code> = values.into_iter().map(pin).collect();
        for (place, value) in self.result_places.clone().into_iter().zip(values) {
            self.line(format!("*{place} = {};", value.text));
            self.read.insert(place);
        }
        self.returning(None)
    }

    fn unpack(&mut self, variables: &[VarId], call: &Call) -> String {
        let mut places = Vec::new();
        for &id in variables {
            let (ty, name) = (self.function.locals.variables[id].ty, self.variables[id].name.clone());
            self.line(format!("{} {name};", c_type(ty)));
            places.push(Code::new(format!("&{name}"), ty, Timing::Fixed));
        }
        self.call(call, &places).text + ";"
    }

    fn assign(&mut self, id: VarId, value: &Expr) {
        let name = self.variables[id].name.clone();
        if let ExprKind::Op(op, operands, _) = &value.kind
            && let [Expr { kind: ExprKind::Variable(old), .. }, operand] = &operands[..]
            && *old == id
        {
            let operand = self.value(operand);
            let text = self.update(Code::new(name, value.ty, Timing::Varies), *op, operand);
            return self.line(text);
        }
        let value = self.value(value);
        let variable = &mut self.variables[id];
        if std::mem::replace(&mut variable.declared, true) {
            return self.line(format!("{name} = {};", value.text));
        }
        let qualifier = if variable.changes { "" } else { "const " };
        if !variable.changes {
            variable.range = value.range;
        }
        self.line(format!("{qualifier}{} {name} = {};", c_type(value.ty), value.text));
        self.allow_unread(name);
    }

    /// `place op= operand`, in that short form where C's operator is the right one.
    fn update(&mut self, place: Code, op: Op, operand: Code) -> String {
        let operands = [place, operand];
        let (combined, [place, operand]) = (code::operate(op, &operands, &mut self.needs.support), &operands);
        if matches!(combined.level, Precedence::Product | Precedence::Sum | Precedence::Bits)
            && !matches!(op, Op::Shl | Op::Shr)
        {
            format!("{} {}= {};", place.text, op.name(), operand.text)
        } else {
            format!("{} = {};", place.text, combined.text)
        }
    }

    fn store(&mut self, element: &Element, update: Option<Op>, value: &Expr) -> String {
        let (mut indices, value) = (self.values(&element.indices), self.value(value));
        let acts = latest(&indices).max(value.timing) == Timing::Acts;
        if acts {
            indices = indices.into_iter().map(|index| self.pin(index, "index")).collect();
        }
        if self.arrays[element.array].is_parameter {
            self.read_array(element.array); // A store reads the pointer.
        }
        let place = self.element(element.array, &indices);
        let old = self.stored_at(place.clone());
        match update {
            None => format!("{} = {};", place.text, value.text),
            Some(op) if value.timing == Timing::Acts || old.text != place.text => {
                self.read_array(element.array);
                let operands = [self.define(old, "old"), value];
                format!("{} = {};", place.text, code::operate(op, &operands, &mut self.needs.support).text)
            }
            Some(op) => self.update(place, op, value),
        }
    }

    fn declare(&mut self, array: ArrayId, sizes: &[Expr], cells: Option<&[Expr]>) {
        let name = self.arrays[array].name.clone();
        for size in sizes {
            let code = self.value(size);
            let code = self.pin(code, &format!("{name}_size"));
            self.arrays[array].sizes.push(code);
        }
        let constant = |size: &Code| size.constant.map(|size| size.to_integer() as i64);
        let shape: Option<Vec<i64>> = self.arrays[array].sizes.iter().map(constant).collect();
        let is_small = |shape: &Vec<i64>| {
            shape.iter().all(|&size| size > 0)
                && shape.iter().fold(1, |count, &size| size.saturating_mul(count)) <= STACK_CELLS
        };
        match shape.filter(|shape| is_small(shape) || cells.is_some_and(|cells| !cells.is_empty())) {
            Some(shape) if self.function.locals.arrays[array].swapped => self.declare_swapped(array, &shape, cells),
            Some(shape) => self.declare_on_stack(array, &shape, cells),
            None => {
                self.needs.support.need("allocate");
                let (pointer, rows) = (self.pointer(array), self.size(array, 0).text);
                self.line(format!("{pointer} = allocate({rows}, sizeof *{name});"));
                self.innermost_block().allocated.push(array);
                sizes.iter().for_each(|size| self.learn_size(size));
            }
        }
    }

    fn declare_on_stack(&mut self, array: ArrayId, shape: &[i64], cells: Option<&[Expr]>) {
        let contents = cells.map_or("{0}".to_string(), |cells| {
            let cells = self.values(cells);
            let cells: Vec<String> = self.pin_in_order(cells, "cell").into_iter().map(|cell| cell.text).collect();
            braced(&cells, shape, self.depth)
        });
        let (element, name) = (c_type(self.function.locals.arrays[array].element), self.arrays[array].name.clone());
        let shape: String = shape.iter().map(|size| format!("[{size}]")).collect();
        self.line(format!("{element} {name}{shape} = {contents};"));
        self.allow_unread(name);
    }

    /// Its partner may be on the heap, and frees whichever memory it ends with. So this one is there too.
    fn declare_swapped(&mut self, array: ArrayId, shape: &[i64], cells: Option<&[Expr]>) {
        let (name, pointer) = (self.arrays[array].name.clone(), self.pointer(array));
        let initial = self.names.fresh(&format!("{name}_initial"));
        self.arrays[array].name.clone_from(&initial);
        self.declare_on_stack(array, shape, cells);
        self.arrays[array].name = name;
        self.needs.support.need("allocate");
        self.read.insert(initial.clone());
        self.line(format!("{pointer} = memcpy(allocate(1, sizeof {initial}), {initial}, sizeof {initial});"));
        self.innermost_block().allocated.push(array);
    }

    /// A value that has sized an array is small, for the rest of the block.
    fn learn_size(&mut self, size: &Expr) {
        if let ExprKind::Variable(id) = size.kind
            && !self.variables[id].changes
        {
            let wider = self.variables[id].range;
            self.variables[id].range = (wider.0.clamp(SIZES.0, SIZES.1), wider.1.clamp(SIZES.0, SIZES.1));
            self.innermost_block().wider_ranges.push((id, wider));
        }
    }

    fn innermost_block(&mut self) -> &mut OpenBlock {
        self.blocks.last_mut().expect("a statement stands in a block")
    }

    fn for_loop(&mut self, header: &For) {
        let counter = self.variables[header.counter].name.clone();
        let one = Code::literal(1_i64.into());
        let (start, end) = (self.value(&header.start), self.value(&header.end));
        let step = header.step.as_ref().map_or_else(|| one.clone(), |step| self.value(step));
        let (first, last, stride) = (start.range.0, end.range.1 - i128::from(!header.inclusive), step.range.1.max(1));
        self.variables[header.counter].range = (first, last.max(first));
        // C's loop steps once past the last value, which must not overflow.
        let beyond = match (header.reverse, step.range) {
            (false, _) => Some((first, last + stride)),
            (true, (1, 1)) => Some((first.min(end.range.0) - 1, last)),
            (true, _) => None,
        };
        let is_plain = beyond.and_then(|beyond| within(beyond, Scalar::I64)).is_some();
        let start_is_used_once =
            is_plain && !header.reverse && end.timing.max(step.timing) < Timing::Acts && start.timing < Timing::Acts;
        let start = if start_is_used_once { start } else { self.pin(start, &format!("{counter}_start")) };
        let (end, step) = (self.pin(end, &format!("{counter}_end")), self.pin(step, &format!("{counter}_step")));
        let below = format!("{} {}", if header.inclusive { "<=" } else { "<" }, end.at(Precedence::Sum));
        let last = |writer: &mut Self| match header.inclusive {
            true => end.text.clone(),
            false => code::operate(Op::Sub, &[end.clone(), one], &mut writer.needs.support).text,
        };
        let opening = if is_plain && header.reverse {
            format!(
                "for (int64_t {counter} = {}; {counter} >= {}; {counter}--) {{",
                last(self),
                start.at(Precedence::Sum)
            )
        } else if is_plain {
            let advance = if step.text == "1" { "++".to_string() } else { format!(" += {}", step.text) };
            format!("for (int64_t {counter} = {}; {counter} {below}; {counter}{advance}) {{", start.text)
        } else {
            let last = last(self);
            self.counted_loop(header, &start, &last, &step, &below);
            return;
        };
        self.nested(opening, &header.body, true);
        self.line("}");
    }

    /// Counts trips instead of values. A count of 2^64 would wrap, but no run gets that far.
    fn counted_loop(&mut self, header: &For, start: &Code, last: &str, step: &Code, below: &str) {
        self.needs.support.need("last_trip");
        let counter = self.variables[header.counter].name.clone();
        let [trip, final_trip] = ["trip", "last"].map(|suffix| self.names.fresh(&format!("{counter}_{suffix}")));
        self.line(format!("if ({} {below}) {{", start.at(Precedence::Sum)));
        self.depth += 1;
        self.line(format!("const uint64_t {final_trip} = last_trip({}, {last}, {});", start.text, step.text));
        self.line(format!("for (uint64_t {trip} = 0; {trip} <= {final_trip}; {trip}++) {{"));
        self.depth += 1;
        let turns = if header.reverse { format!("({final_trip} - {trip})") } else { trip };
        let distance = if step.text == "1" { turns } else { format!("{turns} * {}", step.at(Precedence::Atom)) };
        self.line(format!("const int64_t {counter} = (int64_t)({} + {distance});", start.at(Precedence::Sum)));
        self.allow_unread(counter);
        self.statements(&header.body, OpenBlock { is_loop_body: true, ..OpenBlock::default() });
        for _ in 0..2 {
            self.depth -= 1;
            self.line("}");
        }
    }
}
