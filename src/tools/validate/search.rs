//! Looks for an input on which two functions differ. The interpreter runs every try, so a find is a fact.

use fastrand::Rng;

use super::{Side, llvm};
use crate::base::semantics::{Constant, FunctionId, Op, Scalar};
use crate::ir::cfg;
use crate::ir::interpret::{self, CallOutcome, Stop, Value};
use crate::ir::peg::{Function as Peg, Stmt, walk};
use crate::ir::tree::{Expr, ExprKind, Function, Param, SignatureSize, SizeRule, VarId};

const FUEL_PER_RUN: u64 = 300_000;
/// The search ends early after this many runs that used all their fuel.
const MOST_LONG_RUNS: u32 = 24;
const MOST_CELLS: i64 = 1 << 14;
const MOST_CONSTANTS: usize = 256;
/// Enough for a loop that is unrolled eight times to repeat, with any remainder.
const UNROLLED_TRIPS: i64 = 32;
const MOST_SHRINKS: usize = 200;

#[derive(Clone)]
pub struct Input {
    pub arguments: Vec<Value>,
    pub standard_input: String,
}

pub struct Counterexample {
    pub input: Input,
    pub outcomes: [CallOutcome; 2],
}

pub struct Search<'a> {
    sides: [&'a Side; 2],
    ids: [FunctionId; 2],
    /// Runs in the place of the second side.
    ir: Option<(&'a cfg::Program, FunctionId)>,
    rng: Rng,
    /// Those of the two functions and of all that they call.
    constants: Vec<Constant>,
    reads_input: bool,
    long_runs: u32,
    /// From 0 to 3: how far values stray from small ones.
    boldness: u32,
}

impl<'a> Search<'a> {
    pub fn new(sides: [&'a Side; 2], ids: [FunctionId; 2]) -> Search<'a> {
        let mut search = Search {
            sides,
            ids,
            ir: None,
            rng: Rng::with_seed(1),
            constants: Vec::new(),
            reads_input: false,
            long_runs: 0,
            boldness: 0,
        };
        for (side, id) in sides.iter().zip(ids) {
            let mut reached: Vec<FunctionId> = vec![id];
            for next in 0..MOST_CONSTANTS {
                let Some(&id) = reached.get(next) else { break };
                search.survey(&side.peg.functions[id], &mut reached);
            }
        }
        search
    }

    pub fn against_ir(side: &'a Side, id: FunctionId, ir: &'a cfg::Program, twin: FunctionId) -> Search<'a> {
        let mut search = Search { ir: Some((ir, twin)), ..Search::new([side; 2], [id; 2]) };
        for &operand in ir[twin].insts().flat_map(|inst| &inst.operands) {
            if let cfg::Operand::Const(constant) = operand {
                search.note(constant);
            }
        }
        search
    }

    fn note(&mut self, constant: Constant) {
        if self.constants.len() < MOST_CONSTANTS && !self.constants.contains(&constant) {
            self.constants.push(constant);
        }
    }

    fn survey(&mut self, function: &Peg, reached: &mut Vec<FunctionId>) {
        for constant in function.graph.values().filter_map(|value| function.graph.as_constant(value)) {
            self.note(constant);
        }
        walk(&function.body, &mut |stmt| match stmt {
            Stmt::Call(call) if !reached.contains(&call.function) => reached.push(call.function),
            Stmt::Input { .. } => self.reads_input = true,
            _ => {}
        });
    }

    /// Every other try takes its scalars from one of `suspects`, while they last.
    pub fn run(&mut self, tries: usize, suspects: &[Vec<(usize, Constant)>]) -> Option<Counterexample> {
        let is_closed = self.function(0).params.is_empty() && !self.reads_input;
        for number in 0..if is_closed { 1 } else { tries } {
            self.boldness = if number < 8 { 0 } else { self.rng.u32(..4) };
            let given = suspects.get(number / 2).filter(|_| number % 2 == 0).map_or(&[][..], Vec::as_slice);
            let fuel = if is_closed { FUEL_PER_RUN * u64::from(MOST_LONG_RUNS) } else { FUEL_PER_RUN };
            if let Some(found) = self.input(given).and_then(|input| self.replay(input, fuel)) {
                return Some(self.shrunk(found));
            }
            if self.long_runs >= MOST_LONG_RUNS {
                break;
            }
        }
        None
    }

    fn function(&self, side: usize) -> &'a Function {
        &self.sides[side].tree.functions[self.ids[side]]
    }

    fn replay(&mut self, input: Input, fuel: u64) -> Option<Counterexample> {
        let mut run = |side: usize| {
            let (tree, text) = (&self.sides[side].tree, input.standard_input.as_bytes());
            let outcome = match self.ir.filter(|_| side == 1) {
                Some((ir, twin)) => llvm::call(ir, twin, &tree.functions[self.ids[side]], &input.arguments, 4 * fuel),
                None => interpret::call(tree, self.ids[side], &input.arguments, text, fuel, None),
            };
            let is_cut_short = match &outcome.result {
                Err(Stop::Trap(trap)) => trap.is_exhaustion(),
                result => result.is_err(),
            };
            self.long_runs += u32::from(is_cut_short);
            // IR may do anything where its source traps.
            let is_excused = self.ir.is_some() && side == 0 && outcome.result.is_err();
            (!is_cut_short && !is_excused).then_some(outcome)
        };
        let outcomes = [run(0)?, run(1)?];
        differ(&outcomes).then_some(Counterexample { input, outcomes })
    }

    /// Makes each number 0 or 1 where the difference outlasts that.
    fn shrunk(&mut self, mut found: Counterexample) -> Counterexample {
        for place in 0..numbers(&mut found.input).count().min(MOST_SHRINKS) {
            for simple in [0, 1] {
                let mut input = found.input.clone();
                let Some(number) = numbers(&mut input).nth(place) else { break };
                let simple = of_type(number.ty(), simple);
                if std::mem::replace(number, simple) == simple || self.long_runs >= MOST_LONG_RUNS {
                    break;
                }
                if let Some(smaller) = self.replay(input, FUEL_PER_RUN) {
                    found = smaller;
                    break;
                }
            }
        }
        found
    }

    /// Arguments that suit one side's signature.
    fn input(&mut self, given: &[(usize, Constant)]) -> Option<Input> {
        let side = self.rng.usize(..2);
        let (function, mut known) = (self.function(side), Vec::new());
        for (number, param) in function.params.iter().enumerate() {
            if let Param::Scalar(variable) = *param {
                let fresh = self.scalar(function.locals.variables[variable].ty, &known);
                known.push((variable, given.iter().find(|value| value.0 == number).map_or(fresh, |value| value.1)));
            }
        }
        for size in &function.sizes {
            if let SizeRule::Binds(variable) = size.rule {
                known.push((variable, (self.size() - size.excess).into()));
            }
        }
        let mut arguments = Vec::new();
        for param in &function.params {
            arguments.push(match *param {
                Param::Scalar(variable) => Value::Scalar(evaluate_variable(variable, &known)?),
                Param::Array(array) => {
                    let size = |size: &SignatureSize| match &size.rule {
                        SizeRule::Binds(variable) => evaluate_variable(*variable, &known)
                            .map(|bound| Op::Add.apply(&[bound, size.excess.into()])),
                        SizeRule::Equals(expr) => evaluate(expr, &known),
                    };
                    let rules = function.sizes.iter().filter(|size| size.array == array);
                    let sizes: Vec<i64> =
                        rules.map(|it| size(it).map_or_else(|| self.size(), |size| size.bits() as i64)).collect();
                    let fits = |size: i64| (0..=MOST_CELLS).contains(&size).then_some(size);
                    let cells = sizes.iter().try_fold(1, |cells, &size| fits(cells * fits(size)?))?;
                    let element = function.locals.arrays[array].element;
                    Value::Array { sizes, cells: (0..cells).map(|_| self.scalar(element, &known)).collect() }
                }
            });
        }
        let words = if self.reads_input { self.rng.usize(..12) } else { 0 };
        let words: Vec<String> = (0..words).map(|_| self.scalar(Scalar::I64, &[]).to_string()).collect();
        Some(Input { arguments, standard_input: words.join(" ") })
    }

    fn size(&mut self) -> i64 {
        match self.rng.u32(..16) {
            0 if self.boldness > 0 => self.near_a_constant().clamp(0, 1100) as i64,
            1 | 2 if self.boldness > 0 => self.rng.i64(0..20),
            3..7 if self.boldness > 0 && self.ir.is_some() => self.rng.i64(0..UNROLLED_TRIPS),
            _ => self.rng.i64(0..=3 + i64::from(self.boldness)),
        }
    }

    /// A constant of the programs, or the sum or difference of two, or a neighbour of these.
    fn near_a_constant(&mut self) -> i128 {
        let mut pick =
            || self.rng.choice(&self.constants).filter(|it| it.ty().is_integer()).map_or(0, |it| it.to_integer());
        let (a, b) = (pick(), pick());
        [a, a, a, -a, a + b, a - b][self.rng.usize(..6)] + [0, 0, 1, -1][self.rng.usize(..4)]
    }

    fn scalar(&mut self, ty: Scalar, earlier: &[(VarId, Constant)]) -> Constant {
        let kind = if self.rng.u32(..4) < self.boldness { self.rng.u32(1..7) } else { 0 };
        let alike = self.rng.choice(earlier).map(|value| value.1).filter(|value| value.ty() == ty);
        match (kind, alike) {
            _ if ty == Scalar::Bool => self.rng.bool().into(),
            (1, Some(alike)) => alike,
            (2, _) => Constant::from_bits(ty, self.rng.u64(..)),
            _ if ty.is_float() => Constant::float(ty, self.float(kind)),
            (3, _) => Constant::integer(
                ty,
                [ty.limits().0, ty.limits().1][self.rng.usize(..2)] + self.rng.i128(-1..=1) * self.rng.i128(0..3),
            ),
            (4, _) => Constant::integer(ty, (1 << self.rng.u32(..ty.bits())) + self.rng.i128(-1..=1)),
            (5 | 6, _) => Constant::integer(ty, self.near_a_constant()),
            _ if self.boldness == 1 && self.ir.is_some() => {
                Constant::integer(ty, self.rng.i64(0..UNROLLED_TRIPS).into())
            }
            _ => Constant::integer(ty, self.rng.i128(if ty.is_signed() { -2..8 } else { 0..8 })),
        }
    }

    fn float(&mut self, kind: u32) -> f64 {
        const EDGES: [f64; 10] =
            [0.0, 0.0, 1.0, 0.5, f64::INFINITY, f64::NAN, f64::MAX, f32::MAX as f64, 5e-324, 1e-45];
        let constant = self.rng.choice(&self.constants).filter(|it| it.ty().is_float()).map(|it| it.to_float());
        let sign = if self.rng.bool() { 1.0 } else { -1.0 };
        match (kind, constant) {
            (3 | 4, _) => sign * EDGES[self.rng.usize(..EDGES.len())],
            (5, Some(constant)) => constant,
            (6, _) => sign * self.rng.f64() * 10f64.powi(self.rng.i32(-20..20)),
            _ => f64::from(self.rng.i32(-30..100)) / 10.0,
        }
    }
}

fn of_type(ty: Scalar, value: i32) -> Constant {
    if ty.is_float() { Constant::float(ty, value.into()) } else { Constant::integer(ty, value.into()) }
}

fn numbers(input: &mut Input) -> impl Iterator<Item = &mut Constant> {
    input.arguments.iter_mut().flat_map(|argument| match argument {
        Value::Scalar(value) => std::slice::from_mut(value),
        Value::Array { cells, .. } => cells,
    })
}

fn evaluate_variable(variable: VarId, known: &[(VarId, Constant)]) -> Option<Constant> {
    known.iter().find(|value| value.0 == variable).map(|value| value.1)
}

/// A size of a signature, unless it reads a table.
fn evaluate(expr: &Expr, known: &[(VarId, Constant)]) -> Option<Constant> {
    match &expr.kind {
        ExprKind::Constant(constant) => Some(*constant),
        ExprKind::Variable(variable) => evaluate_variable(*variable, known),
        ExprKind::Op(op, operands, _) => {
            Some(op.apply(&operands.iter().map(|operand| evaluate(operand, known)).collect::<Option<Vec<_>>>()?))
        }
        ExprKind::If(parts) => evaluate(&parts[if evaluate(&parts[0], known)?.is_true() { 1 } else { 2 }], known),
        _ => None,
    }
}

/// All NaNs are one value.
fn same_number(a: &Constant, b: &Constant) -> bool {
    a == b || a.ty().is_float() && a.to_float().is_nan() && b.to_float().is_nan()
}

pub fn same_value(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Array { cells: a, .. }, Value::Array { cells: b, .. }) => {
            a.iter().zip(b).all(|(a, b)| same_number(a, b))
        }
        _ => true,
    }
}

fn differ([a, b]: &[CallOutcome; 2]) -> bool {
    a.output != b.output
        || a.errors != b.errors
        || match (&a.result, &b.result) {
            (Ok(x), Ok(y)) => {
                x.iter().zip(y).any(|(x, y)| !same_number(x, y))
                    || a.arguments.iter().zip(&b.arguments).any(|(x, y)| !same_value(x, y))
            }
            (x, y) => x.is_ok() != y.is_ok(),
        }
}
