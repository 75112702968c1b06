//! Expressions and calls, with the language's left-to-right order made explicit where it could show.

use super::code::{self, Code, Precedence, Timing, latest, listed, quoted};
use super::function::{self, SIZES, Writer};
use crate::base::semantics::{Input, Op, Scalar};
use crate::ir::tree::{Argument, ArrayId, Call, Element, Expr, ExprKind, Param, SizeRule, Stmt, VarId, View};

/// A longer value gets a variable, so that writing it twice cannot make the text explode.
const LONGEST_STAND_IN: usize = 60;

/// Whether the order of computing these could change anything.
pub fn order_matters(codes: &[Code]) -> bool {
    latest(codes) == Timing::Acts && codes.iter().filter(|code| code.timing >= Timing::Loads).count() > 1
}

impl Writer<'_> {
    pub fn value(&mut self, expr: &Expr) -> Code {
        match &expr.kind {
            ExprKind::Constant(value) => Code::literal(*value),
            ExprKind::Variable(variable) => self.variable(*variable),
            ExprKind::Element(element) => self.load(element),
            ExprKind::Length(view, dimension) => self.length(view, *dimension),
            ExprKind::Op(op, operands, _) => {
                let operands = self.values(operands);
                self.in_order(operands, |writer, operands| code::operate(*op, operands, &mut writer.needs.support))
            }
            ExprKind::If(parts) => code::choose(parts.each_ref().map(|part| self.value(part))),
            ExprKind::Call(call) => self.call(call, &[]),
            ExprKind::Input(input, _) => self.input(*input),
            ExprKind::Index(parts, _) => self.index(&parts[0]),
            ExprKind::Extent(parts, _) => {
                let [start, end] = [&parts[0], &parts[1]].map(|bound| self.index(bound));
                if start.text == "0" { end } else { code::operate(Op::Sub, &[end, start], &mut self.needs.support) }
            }
            ExprKind::Let(before, value) => self.after(before, value),
        }
    }

    /// An index or a bound that has passed its check.
    fn index(&mut self, index: &Expr) -> Code {
        let mut code = self.value(index);
        if code.ty != Scalar::I64 {
            code = code::operate(Op::Cast(Scalar::I64), &[code], &mut self.needs.support);
        }
        Code { range: (code.range.0.clamp(SIZES.0, SIZES.1), code.range.1.clamp(SIZES.0, SIZES.1)), ..code }
    }

    /// The statements of a `Let` go before a comma, but for those whose value can stand in for their variable.
    fn after(&mut self, before: &[Stmt], value: &Expr) -> Code {
        let (mut first, mut assigned) = (String::new(), Vec::new());
        for statement in before {
            let &Stmt::Assign(id, ref held, _) = statement else {
                let (is_broken, failure) = self.failure(statement);
                first += &format!("({is_broken}) ? {failure} : (void)0, ");
                continue;
            };
            let held = self.value(held);
            self.variables[id].range = held.range;
            assigned.push(id);
            if held.timing < Timing::Loads && held.text.len() <= LONGEST_STAND_IN {
                self.variables[id].stand_in = Some(held);
            } else {
                self.declare_at_top(id);
                first += &format!("{} = {}, ", self.variables[id].name, held.text);
            }
        }
        let value = self.value(value);
        let mut timing = if first.is_empty() { value.timing } else { Timing::Acts };
        // C warns of a name that nothing uses.
        for id in assigned {
            if !self.read.contains(&self.variables[id].name) {
                let unused = self.variable(id);
                timing = timing.max(unused.timing);
                first += &format!("(void){}, ", unused.at(Precedence::Atom));
            }
        }
        if first.is_empty() {
            return value;
        }
        Code { range: value.range, ..Code::new(format!("({first}{})", value.clone().widened().text), value.ty, timing) }
    }

    /// The condition under which a `SameSize` or a `Require` fails, and the call that then ends the program.
    pub fn failure(&mut self, check: &Stmt) -> (String, String) {
        let (is_broken, message) = match check {
            Stmt::SameSize { expected, found, .. } => {
                let [expected, found] = [expected, found].map(|size| self.value(size).at(Precedence::Sum));
                (format!("{expected} != {found}"), "size mismatch")
            }
            Stmt::Require { condition, message, .. } => {
                (format!("!{}", self.value(condition).at(Precedence::Atom)), *message)
            }
            _ => unreachable!("no other statement is a check"),
        };
        self.needs.support.need("fail");
        (is_broken, format!("fail(70, {}, \"\")", quoted(message)))
    }

    pub fn values(&mut self, exprs: &[Expr]) -> Vec<Code> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    pub fn variable(&mut self, id: VarId) -> Code {
        let variable = &self.variables[id];
        self.read.insert(variable.name.clone());
        if let Some(code) = &variable.stand_in {
            return code.clone();
        }
        let timing = if variable.changes { Timing::Varies } else { Timing::Fixed };
        let text = if variable.is_foreign_bool { format!("(bool){}", variable.name) } else { variable.name.clone() };
        Code { range: variable.range, ..Code::new(text, self.function.locals.variables[id].ty, timing) }
    }

    /// C computes operands in any order, but the sides of a comma from left to right.
    fn in_order(&mut self, operands: Vec<Code>, combine: impl FnOnce(&mut Self, &[Code]) -> Code) -> Code {
        if order_matters(&operands) { self.in_temporaries(operands, combine) } else { combine(self, &operands) }
    }

    /// As `in_order`, where `combine` may use an operand twice or not at all.
    fn each_once(&mut self, operands: Vec<Code>, combine: impl FnOnce(&mut Self, &[Code]) -> Code) -> Code {
        if latest(&operands) == Timing::Acts {
            self.in_temporaries(operands, combine)
        } else {
            combine(self, &operands)
        }
    }

    fn in_temporaries(&mut self, mut operands: Vec<Code>, combine: impl FnOnce(&mut Self, &[Code]) -> Code) -> Code {
        let mut first = String::new();
        for operand in operands.iter_mut().filter(|operand| operand.timing >= Timing::Loads) {
            let name = self.temporary(operand.ty);
            first += &format!("{name} = {}, ", operand.text);
            *operand = Code { range: operand.range, ..Code::new(name, operand.ty, Timing::Varies) };
        }
        let combined = combine(self, &operands);
        Code { text: format!("({first}{})", combined.text), level: Precedence::Atom, timing: Timing::Acts, ..combined }
    }

    fn load(&mut self, element: &Element) -> Code {
        self.read_array(element.array);
        let indices = self.values(&element.indices);
        self.in_order(indices, |writer, indices| writer.stored_at(writer.element(element.array, indices)))
    }

    /// The value in a cell. C takes a `bool` to be 0 or 1, so one from another language is read as a byte.
    pub fn stored_at(&self, cell: Code) -> Code {
        if cell.ty != Scalar::Bool || !self.needs.has_foreign_bools || !self.function.takes_bool_array() {
            return cell;
        }
        Code { text: format!("(bool)*(const uint8_t *)&{}", cell.text), ..cell }
    }

    pub fn element(&self, array: ArrayId, indices: &[Code]) -> Code {
        let subscripts: String = indices.iter().map(|index| format!("[{}]", index.text)).collect();
        let text = format!("{}{subscripts}", self.arrays[array].name);
        Code::new(text, self.function.locals.arrays[array].element, latest(indices).max(Timing::Loads))
    }

    pub fn view_operands(&mut self, view: &View) -> Vec<Code> {
        view.operands().map(|operand| self.value(operand)).collect()
    }

    pub fn view_size(&mut self, view: &View, operands: &[Code], dimension: usize) -> Code {
        let (start, end) = match &operands[view.indices.len()..] {
            [start, end] if dimension == 0 => (start.clone(), end.clone()),
            [start] if dimension == 0 => (start.clone(), self.size(view.array, view.indices.len())),
            _ => return self.size(view.array, view.indices.len() + dimension),
        };
        if start.range == (0, 0) { end } else { code::operate(Op::Sub, &[end, start], &mut self.needs.support) }
    }

    /// Points to the first of a view's rows.
    pub fn pointer_to(&mut self, view: &View, operands: &[Code]) -> Code {
        self.read_array(view.array);
        let (indices, bounds) = operands.split_at(view.indices.len());
        let row = self.element(view.array, indices);
        let Some(start) = bounds.first().filter(|start| start.range != (0, 0)) else { return row };
        Code { text: format!("{} + {}", row.text, start.at(Precedence::Product)), level: Precedence::Sum, ..row }
    }

    fn length(&mut self, view: &View, dimension: usize) -> Code {
        let operands = self.view_operands(view);
        self.each_once(operands, |writer, operands| {
            let size = writer.view_size(view, operands, dimension);
            // C warns of a name that nothing uses.
            let others = operands.iter().filter(|operand| operand.constant.is_none());
            let unused: String = others.map(|operand| format!("(void){}, ", operand.at(Precedence::Atom))).collect();
            let timing = size.timing.max(latest(operands));
            if unused.is_empty() {
                size
            } else {
                Code::new(format!("({unused}{})", size.clone().widened().text), size.ty, timing)
            }
        })
    }

    pub fn read_array(&mut self, array: ArrayId) -> String {
        self.needs.tables.extend(self.function.locals.arrays[array].table);
        self.read.insert(self.arrays[array].name.clone());
        self.arrays[array].name.clone()
    }

    pub fn input(&mut self, input: Input) -> Code {
        let name = match input {
            Input::Integer => "read_i64",
            Input::Float => "read_f64",
            Input::Byte => "read_byte",
            Input::Eof => "eof",
        };
        self.needs.support.need(name);
        Code::new(format!("{name}()"), input.result(), Timing::Acts)
    }

    /// `places` are the addresses for several results.
    pub fn call(&mut self, call: &Call, places: &[Code]) -> Code {
        self.needs.functions.push(call.function);
        let mut operands = Vec::new();
        for argument in &call.arguments {
            match argument {
                Argument::Scalar(value) => operands.push(self.value(value)),
                Argument::Array(view) => operands.extend(self.view_operands(view)),
            }
        }
        let has_slice =
            call.arguments.iter().any(|argument| matches!(argument, Argument::Array(view) if view.slice.is_some()));
        let combine = |writer: &mut Self, operands: &[Code]| writer.call_with(call, operands, places);
        if has_slice { self.each_once(operands, combine) } else { self.in_order(operands, combine) }
    }

    /// `operands` are the scalar arguments and the operands of the views, in the order of the source.
    fn call_with(&mut self, call: &Call, mut operands: &[Code], places: &[Code]) -> Code {
        let callee = &self.program.functions[call.function];
        let (mut sizes, mut scalars, mut arrays) = (Vec::new(), Vec::new(), Vec::new());
        let mut rules = callee.sizes.iter();
        let mut timing = if self.program.effectful.contains(&call.function) { Timing::Acts } else { Timing::Varies };
        timing = timing.max(latest(operands));
        for pair in call.arguments.iter().zip(&callee.params) {
            match pair {
                (Argument::Scalar(_), _) => scalars.extend(operands.split_off_first().cloned()),
                (Argument::Array(view), &Param::Array(param)) => {
                    let own = operands.split_off(..view.operands().count()).expect("each operand has its code");
                    let param = &callee.locals.arrays[param];
                    let bound = rules.by_ref().take(param.rank).filter(|size| matches!(size.rule, SizeRule::Binds(_)));
                    for size in bound {
                        let found = self.view_size(view, own, size.dimension);
                        sizes.push(self.plus(found, -size.excess));
                    }
                    arrays.push(self.pointer_to(view, own));
                    timing = timing.max(if param.mutable { Timing::Acts } else { Timing::Loads });
                }
                (Argument::Array(_), Param::Scalar(_)) => unreachable!("the checker matches arguments with parameters"),
            }
        }
        let arguments = listed(&[sizes, scalars, arrays, places.to_vec()].concat());
        let text = format!("{}({arguments})", function::name(self.program, call.function));
        // A call without a result is only ever a statement, which ignores the type.
        Code::new(text, callee.results.first().copied().unwrap_or(Scalar::Bool), timing)
    }

    /// Where their order matters, computes the values one after another, as statements.
    pub fn pin_in_order(&mut self, codes: Vec<Code>, name: &str) -> Vec<Code> {
        if order_matters(&codes) { codes.into_iter().map(|code| self.pin(code, name)).collect() } else { codes }
    }
}
