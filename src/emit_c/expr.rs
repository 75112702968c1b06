//! Expressions and calls, with the language's left-to-right order made explicit where it could show.

use super::code::{self, Code, Level, Timing, latest, listed};
use super::function::Writer;
use crate::check::tree::{Argument, ArrayId, Call, Element, Expr, ExprKind, Param, SizeRule, VarId};
use crate::semantics::{Input, Scalar};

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
            ExprKind::Op(op, operands, _) => {
                let operands = self.values(operands);
                self.in_order(operands, |writer, operands| code::operate(*op, operands, &mut writer.needs.support))
            }
            ExprKind::If(parts) => code::choose(parts.each_ref().map(|part| self.value(part))),
            ExprKind::Call(call) => self.call(call),
            ExprKind::Input(input, _) => self.input(*input),
        }
    }

    pub fn values(&mut self, exprs: &[Expr]) -> Vec<Code> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    pub fn variable(&mut self, id: VarId) -> Code {
        let variable = &self.variables[id];
        self.read.insert(variable.name.clone());
        let timing = if variable.changes { Timing::Varies } else { Timing::Fixed };
        Code {
            range: variable.range,
            ..Code::new(variable.name.clone(), self.function.locals.variables[id].ty, timing)
        }
    }

    /// C computes operands in any order, but the sides of a comma from left to right.
    fn in_order(&mut self, mut operands: Vec<Code>, combine: impl FnOnce(&mut Self, &[Code]) -> Code) -> Code {
        if !order_matters(&operands) {
            return combine(self, &operands);
        }
        let mut first = String::new();
        for operand in operands.iter_mut().filter(|operand| operand.timing >= Timing::Loads) {
            let name = self.temporary(operand.ty);
            first += &format!("{name} = {}, ", operand.text);
            *operand = Code { range: operand.range, ..Code::new(name, operand.ty, Timing::Varies) };
        }
        let combined = combine(self, &operands);
        Code { text: format!("({first}{})", combined.text), level: Level::Atom, timing: Timing::Acts, ..combined }
    }

    fn load(&mut self, element: &Element) -> Code {
        self.read_array(element.array);
        let indices = self.values(&element.indices);
        self.in_order(indices, |writer, indices| writer.element(element.array, indices))
    }

    pub fn element(&self, array: ArrayId, indices: &[Code]) -> Code {
        let subscripts: String = indices.iter().map(|index| format!("[{}]", index.text)).collect();
        let text = format!("{}{subscripts}", self.arrays[array].name);
        Code::new(text, self.function.locals.arrays[array].element, latest(indices).max(Timing::Loads))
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

    pub fn call(&mut self, call: &Call) -> Code {
        let callee = &self.program.functions[call.function];
        self.needs.functions.push(call.function);
        let (mut sizes, mut scalars, mut arrays) = (Vec::new(), Vec::new(), Vec::new());
        let mut rules = callee.sizes.iter();
        let mut timing = if self.program.effectful.contains(&call.function) { Timing::Acts } else { Timing::Varies };
        for pair in call.arguments.iter().zip(&callee.params) {
            match pair {
                (Argument::Scalar(value), _) => scalars.push(self.value(value)),
                (&Argument::Array(array), &Param::Array(param)) => {
                    let param = &callee.locals.arrays[param];
                    let bound = rules.by_ref().take(param.rank).filter(|size| matches!(size.rule, SizeRule::Binds(_)));
                    sizes.extend(bound.map(|size| self.size(array, size.dimension)));
                    arrays.push(Code::new(self.read_array(array), param.element, Timing::Fixed));
                    timing = timing.max(if param.mutable { Timing::Acts } else { Timing::Loads });
                }
                (Argument::Array(_), Param::Scalar(_)) => unreachable!("the checker matches arguments with parameters"),
            }
        }
        self.in_order(scalars, |_, scalars| {
            let text = format!("fn_{}({})", callee.name, listed(&[&sizes, scalars, &arrays].concat()));
            // A call without a result is only ever a statement, which ignores the type.
            Code::new(text, callee.result.unwrap_or(Scalar::Bool), timing.max(latest(scalars)))
        })
    }

    /// Where their order matters, computes the values one after another, as statements.
    pub fn pin_in_order(&mut self, codes: Vec<Code>, name: &str) -> Vec<Code> {
        if order_matters(&codes) { codes.into_iter().map(|code| self.pin(code, name)).collect() } else { codes }
    }
}
