//! Axioms: their types, and the search for a counterexample.
//!
//! The interpreter computes both sides on small values, on the edges of each type, on the axiom's own constants and
//! their neighbours, and then on seeded random values. Passing is evidence and no proof. A try that runs out of fuel,
//! stack or memory says nothing, and neither does one whose `where` is false or traps.

use fastrand::Rng;

use super::expr::common_type;
use super::scope::{Context, Role, Scope};
use super::{Checked, Checker, all};
use crate::base::diagnostic::excerpt;
use crate::base::semantics::{Constant, Op, Scalar};
use crate::front::syntax::ast;
use crate::ir::interpret::{self, Evaluator, Stop};
use crate::ir::tree::{Argument, Axiom, Expr, ExprKind};

const EDGE_TRIES: usize = 1_500;
const RANDOM_TRIES: usize = 1_500;
const FUEL_PER_TRY: u64 = 20_000;
/// For the edges, and again for the random values.
const FUEL_PER_ROUND: u64 = 500_000;
const SHOWN_VALUES: usize = 16;

impl<'a> Checker<'a> {
    pub(super) fn axioms(&mut self, sources: &[(usize, &ast::Axiom<'a>)]) {
        for &(file, source) in sources {
            self.file = file;
            let axiom = self.axiom(source);
            self.program.axioms.extend(axiom.ok());
            self.called_by_axioms.append(&mut self.scope.callees);
        }
        // The interpreter needs a whole program.
        if sources.is_empty() || !self.errors.is_empty() {
            return;
        }
        let program = &self.program;
        let faults: Vec<_> = interpret::with_evaluator(program, |evaluator| {
            program.axioms.iter().map(|axiom| counterexample(evaluator, axiom)).collect()
        });
        for (&(file, source), fault) in sources.iter().zip(faults) {
            if let Some(fault) = fault {
                self.file = file;
                let message = format!("the axiom `{}` is false{fault}", excerpt(source.name.text));
                self.error_with_hint(
                    source.left.span.to(source.right.span),
                    message,
                    "correct it, or narrow it with `where`",
                );
            }
        }
    }

    fn axiom(&mut self, source: &ast::Axiom<'a>) -> Checked<Axiom> {
        self.scope = Scope::new(Context::Axiom);
        self.require_distinct(source.params.iter().map(|&(name, _)| name));
        for (name, ty) in &source.params {
            self.scope.declare_variable(name.text, *ty, Role::Parameter);
        }
        let sides = all([&source.left, &source.right].into_iter().map(|side| self.infer(side))).and_then(|sides| {
            let ty = common_type(&sides);
            all(sides.into_iter().map(|side| self.settle(side, ty)))
        });
        let condition = source.condition.as_ref().map(|condition| self.expect(condition, Scalar::Bool)).transpose()?;
        let [left, right] = sides?.try_into().expect("an axiom has two sides");
        Ok(Axiom {
            name: source.name.text.into(),
            position: self.position(source.name.span),
            locals: std::mem::take(&mut self.scope.locals),
            left,
            right,
            both_ways: source.both_ways,
            condition,
        })
    }
}

/// Gives the end of the sentence "the axiom is false".
fn counterexample<'p>(evaluator: &mut Evaluator<'p, '_>, axiom: &'p Axiom) -> Option<String> {
    let mut named = Vec::new();
    [&axiom.left, &axiom.right].into_iter().chain(&axiom.condition).for_each(|expr| constants_in(expr, &mut named));
    let edges = Scalar::ALL.map(|ty| edges(ty, &named));
    let pools: Vec<&[Constant]> =
        axiom.locals.variables.values().map(|variable| &edges[variable.ty as usize][..]).collect();
    let mut rng = Rng::with_seed(0);
    let random = (0..RANDOM_TRIES).map(|_| random_values(&pools, &mut rng));
    first_failure(evaluator, axiom, combinations(&pools).take(EDGE_TRIES))
        .or_else(|| first_failure(evaluator, axiom, random))
}

fn first_failure<'p>(
    evaluator: &mut Evaluator<'p, '_>,
    axiom: &'p Axiom,
    tries: impl Iterator<Item = Vec<Constant>>,
) -> Option<String> {
    let mut spent = 0;
    for values in tries {
        let mut compute = |expr| {
            let (result, used) = evaluator.evaluate(&axiom.locals, &values, expr, FUEL_PER_TRY);
            spent += used;
            result
        };
        if axiom.condition.as_ref().is_none_or(|condition| compute(condition).is_ok_and(Constant::is_true))
            && let Some(difference) = difference(compute(&axiom.left), compute(&axiom.right))
        {
            let shown = axiom.locals.variables.values().zip(&values).take(SHOWN_VALUES);
            let shown: Vec<_> = shown
                .map(|(variable, value)| format!("{} = {}", excerpt(&variable.name), interpret::plain(*value)))
                .collect();
            let values = if shown.is_empty() { String::new() } else { format!(" for {}", shown.join(", ")) };
            return Some(format!("{values}: {difference}"));
        }
        if spent > FUEL_PER_ROUND {
            break;
        }
    }
    None
}

fn difference(left: Result<Constant, Stop>, right: Result<Constant, Stop>) -> Option<String> {
    let is_nan = |value: Constant| value.ty().is_float() && value.to_float().is_nan();
    match (&left, &right) {
        (Ok(left), Ok(right)) if left == right || is_nan(*left) && is_nan(*right) => return None,
        // `x % y => x - x / y * y` holds at `y = 0` too. A call, though, is vouched never to trap.
        (Err(Stop::Trap(left)), Err(Stop::Trap(right)))
            if left.message == right.message && !left.in_call && !right.in_call =>
        {
            return None;
        }
        _ => {}
    }
    let describe = |side: Result<Constant, Stop>| match side {
        Ok(value) => Some(format!("is {}", interpret::plain(value))),
        Err(Stop::Trap(trap)) if !trap.is_exhaustion() => Some(format!("traps ({})", excerpt(&trap.message))),
        Err(_) => None,
    };
    Some(format!("the left side {}, and the right side {}", describe(left)?, describe(right)?))
}

fn constants_in(expr: &Expr, found: &mut Vec<Constant>) {
    match &expr.kind {
        ExprKind::Constant(value) => found.push(*value),
        ExprKind::Variable(_) | ExprKind::Input(..) => {}
        ExprKind::Element(element) => element.indices.iter().for_each(|index| constants_in(index, found)),
        ExprKind::Length(view, _) => view.operands().for_each(|operand| constants_in(operand, found)),
        ExprKind::Op(_, operands, _) => operands.iter().for_each(|operand| constants_in(operand, found)),
        ExprKind::If(parts) => parts.iter().for_each(|part| constants_in(part, found)),
        ExprKind::Call(call) => {
            for argument in &call.arguments {
                if let Argument::Scalar(value) = argument {
                    constants_in(value, found);
                }
            }
        }
    }
}

/// The values of a type at which equations tend to break, simplest first.
fn edges(ty: Scalar, named: &[Constant]) -> Vec<Constant> {
    if ty == Scalar::Bool {
        return vec![false.into(), true.into()];
    }
    let convert = |value: Constant| Op::Cast(ty).apply(&[value]);
    let mut values = [0_i64, 1, -1, 2, -2, 3].map(|small| convert(small.into())).to_vec();
    if ty.is_float() {
        values.extend(
            [-0.0, f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 0.1, 0.5, -2.5, 1e30].map(|x| convert(x.into())),
        );
        let greatest = convert(f64::INFINITY.into()).bits() - 1;
        let sign = 1 << (ty.bits() - 1);
        values.extend([1, greatest, sign | 1, sign | greatest].map(|bits| Constant::from_bits(ty, bits)));
    } else {
        let ((least, greatest), width) = (ty.limits(), i128::from(ty.bits()));
        let half = 1 << (width / 2);
        let edges = [
            least,
            greatest,
            least + 1,
            greatest - 1,
            greatest / 2,
            greatest / 2 + 1,
            width - 1,
            width,
            half - 1,
            half,
        ];
        values.extend(edges.map(|value| Constant::integer(ty, value)));
    }
    for value in named.iter().filter(|value| value.ty() != Scalar::Bool) {
        values.extend([0, 1, -1].map(|step| Constant::from_bits(ty, convert(*value).bits().wrapping_add_signed(step))));
    }
    let mut seen = rustc_hash::FxHashSet::default();
    values.retain(|value| seen.insert(*value));
    values
}

/// Every choice of one value from each pool; the first pool changes fastest.
fn combinations(pools: &[&[Constant]]) -> impl Iterator<Item = Vec<Constant>> {
    let count = pools.iter().fold(1_usize, |count, pool| count.saturating_mul(pool.len()));
    (0..count).map(|mut number| {
        let pick = |pool: &&[Constant]| {
            let value = pool[number % pool.len()];
            number /= pool.len();
            value
        };
        pools.iter().map(pick).collect()
    })
}

fn random_values(pools: &[&[Constant]], rng: &mut Rng) -> Vec<Constant> {
    let mut values: Vec<Constant> = Vec::new();
    for pool in pools {
        let ty = pool[0].ty();
        values.push(match rng.u8(..6) {
            0 | 1 => pool[rng.usize(..pool.len())],
            // A `where` often asks for two values to be equal.
            2 if let Some(&last) = values.last().filter(|last| last.ty() == ty) => last,
            2 | 3 if ty.is_float() => Constant::float(ty, (rng.f64() - 0.5) * 200.0),
            2 => Constant::integer(ty, rng.i128(-100..=100)),
            3 => Constant::integer(ty, (rng.i64(..) >> rng.u32(..64)).into()),
            _ => Constant::from_bits(ty, rng.u64(..)),
        });
    }
    values
}
