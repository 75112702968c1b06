//! Other ways to write one operator, and checks on data that hold.

use super::survey::{Survey, integer, is_variable, same_start};
use super::writer::Writer;
use crate::base::semantics::{Op, Scalar};
use crate::ir::tree::{Element, Expr, ExprKind, Stmt};

/// Whether writing it twice changes nothing, and keeps the text short.
fn can_repeat(expr: &Expr) -> bool {
    let survey = Survey::of_expr(expr);
    !survey.acts && survey.exprs.len() < 30
}

impl Writer<'_> {
    /// The operator under which `min` or `max` takes its left operand. A test of floats misses NaN and -0.0.
    fn prefers_left(&mut self, op: Op, operands: &[Expr]) -> Option<&'static str> {
        if !matches!(op, Op::Min | Op::Max) || !operands.iter().all(can_repeat) {
            return None;
        }
        self.dares(operands[0].ty.is_integer())?;
        Some(self.dice.pick(if op == Op::Min { &["<", "<="] } else { &[">", ">="] }))
    }

    pub fn as_test(&mut self, op: Op, operands: &[Expr]) -> Option<String> {
        if op == Op::Abs && operands[0].ty.is_signed() && operands[0].ty.is_integer() && can_repeat(&operands[0]) {
            let value = self.expr(&operands[0]);
            return Some(format!("(if {value} < 0 {{ -{value} }} else {{ {value} }})"));
        }
        let test = self.prefers_left(op, operands)?;
        let (a, b) = (self.expr(&operands[0]), self.expr(&operands[1]));
        let compared = self.or_slip(b.clone(), format!("{b} + 2"));
        Some(format!("(if {a} {test} {compared} {{ {a} }} else {{ {b} }})"))
    }

    /// `x = max(x, v)` as `if x < v { x = v; }`.
    pub fn as_conditional_update(&mut self, stmt: &Stmt) -> Option<String> {
        let (Stmt::Assign(_, value, _) | Stmt::Store { value, update: None, .. }) = stmt else { return None };
        let ExprKind::Op(op, operands, _) = &value.kind else { return None };
        let updates = match (stmt, &operands[0].kind) {
            (Stmt::Assign(variable, ..), _) => is_variable(&operands[0], *variable),
            (Stmt::Store { element, .. }, ExprKind::Element(read)) => same_start(element, read, read.indices.len()),
            _ => false,
        };
        let keeps = if updates { self.prefers_left(*op, operands) } else { None }?;
        let test = if keeps.starts_with('<') { keeps.replace('<', ">") } else { keeps.replace('>', "<") };
        let (place, other) = (self.expr(&operands[0]), self.expr(&operands[1]));
        Some(format!("if {place} {test} {other} {{\n{place} = {other};\n}}\n"))
    }

    pub fn as_shifts(&mut self, op: Op, operands: &[Expr]) -> Option<String> {
        let (value, constant) = match (op, operands) {
            (Op::Mul, [constant, value]) if integer(constant).is_some() => (value, integer(constant)?),
            (Op::Mul | Op::Div | Op::Rem, [value, constant]) => (value, integer(constant)?),
            _ => return None,
        };
        // A bare literal would take the type of its place.
        if !(2..1 << 20).contains(&constant) || !can_repeat(value) || integer(value).is_some() {
            return None;
        }
        let (low, high, bits) = (constant.trailing_zeros(), constant.ilog2(), constant.count_ones());
        if op != Op::Mul {
            (bits == 1).then_some(())?;
            // These round a negative number the other way.
            self.dares(!value.ty.is_signed() || self.is_never_negative(value))?;
            let x = self.expr(value);
            return Some(if op == Op::Div { format!("({x} >> {low})") } else { format!("({x} & {})", constant - 1) });
        }
        let is_run = bits == high - low + 1 && high + 1 < value.ty.bits();
        let x = if bits <= 2 || is_run { self.expr(value) } else { return None };
        let shifted = |count| if count == 0 { x.clone() } else { format!("({x} << {count})") };
        Some(match bits {
            1 if constant == 2 && self.dice.chance(50) => format!("({x} + {x})"),
            1 => shifted(low),
            2 => format!("({} {} {})", shifted(high), self.or_slip('+', '|'), shifted(low)),
            _ => format!("({} - {})", shifted(high + 1), shifted(low)),
        })
    }

    /// To follow a store to the cell. The compiler can hardly know that it holds.
    pub fn assert_on_cell(&mut self, element: &Element) -> Option<String> {
        let ty = self.function.locals.arrays[element.array].element;
        if ty == Scalar::Bool || !element.indices.iter().all(|index| self.is_stable(index, &[])) {
            return None;
        }
        let cell = self.element(element);
        let truth =
            if ty.is_float() { format!("!({cell} * {cell} < 0)") } else { format!("({cell} * {cell}) & 3 != 2") };
        Some(format!("assert({});\n", self.or_slip(truth, format!("{cell} < 120"))))
    }
}
