//! Runs two functions on the same unknown arguments, and proves that they leave the same world.

use std::collections::BTreeSet;

use super::execute::{Executor, GREATEST_RANK, View, World};
use super::{Side, Suspect, Unknown, suspects};
use crate::base::semantics::{FunctionId, Scalar};
use crate::ir::peg::Stmt;
use crate::ir::tree::{self, Argument, Expr, ExprKind, Param, SignatureSize, SizeRule, Variable};
use crate::logic::{INDEX, Prover, Sort, Term, Var};

pub enum Attempt {
    /// It holds if these functions equal their namesakes.
    Proved(BTreeSet<String>),
    Failed(Vec<Suspect>),
}

/// A function that takes arrays of any sizes and passes them on to `callee`, so that its PEG has the size checks.
pub fn caller(callee: &tree::Function, id: FunctionId) -> tree::Function {
    let mut caller = tree::Function { body: Vec::new(), ..callee.clone() };
    for SignatureSize { rule, excess, .. } in &mut caller.sizes {
        *excess = 0;
        *rule = SizeRule::Binds(caller.locals.variables.push(Variable { name: "size".into(), ty: Scalar::I64 }));
    }
    let arguments = callee.params.iter().map(|param| match *param {
        Param::Scalar(var) => {
            Argument::Scalar(Expr { ty: callee.locals.variables[var].ty, kind: ExprKind::Variable(var) })
        }
        Param::Array(array) => Argument::Array(tree::View::whole(array, callee.position)),
    });
    caller.body =
        vec![tree::Stmt::Call(tree::Call { function: id, arguments: arguments.collect(), position: callee.position })];
    tree::Function { results: Vec::new(), ..caller }
}

struct Arguments {
    cell: Vec<Var>,
    /// The sizes of each array.
    sizes: Vec<Vec<Term>>,
    scalars: Vec<Unknown>,
    world: World,
}

impl Arguments {
    fn new(prover: &mut Prover, function: &tree::Function) -> Arguments {
        let cell: Vec<Var> = (0..GREATEST_RANK).map(|_| prover.terms.fresh()).collect();
        let (running, history) = (prover.terms.constant(true), prover.terms.unknown(Sort::Opaque));
        let mut all = Arguments {
            cell,
            sizes: Vec::new(),
            scalars: Vec::new(),
            world: World { running, history, arrays: Vec::new() },
        };
        for (number, param) in function.params.iter().enumerate() {
            match *param {
                Param::Scalar(variable) => {
                    let ty = function.locals.variables[variable].ty;
                    all.scalars.push((number, ty, prover.terms.unknown(ty.into())));
                }
                Param::Array(array) => {
                    let (array, var) = (&function.locals.arrays[array], prover.terms.fresh());
                    let sizes: Vec<Term> = (0..array.rank).map(|_| prover.terms.unknown(INDEX)).collect();
                    let indices = prover.terms.indices(&all.cell[..array.rank]);
                    all.world.arrays.push(prover.terms.variable(var, array.element.into(), &indices));
                    prover.assume_array_exists(&sizes);
                    all.sizes.push(sizes);
                }
            }
        }
        all
    }
}

/// How one side's run ends.
struct End {
    /// The arguments have the sizes that the signature asks for.
    admitted: Term,
    world: World,
    results: Vec<Term>,
}

pub fn prove(sides: &[Side; 2], ids: [FunctionId; 2], trusted: &BTreeSet<&str>, work: u64) -> Attempt {
    let mut failure = Attempt::Failed(Vec::new());
    for inlines in [false, true] {
        let (prover, mut relied_on) = (&mut Prover::new(work), BTreeSet::new());
        let arguments = Arguments::new(prover, &sides[0].tree.functions[ids[0]]);
        let ends = [0, 1].map(|side| {
            let (cell, world, relied_on) = (&arguments.cell, arguments.world.clone(), &mut relied_on);
            let executor =
                Executor { prover, side: &sides[side], cell, world, trusted, relied_on, inlines, stack: Vec::new() };
            run(executor, sides[side].caller_of(ids[side]), &arguments)
        });
        if let [Some(a), Some(b)] = ends
            && agree(prover, &arguments, &a, &b)
        {
            return Attempt::Proved(relied_on);
        }
        failure = Attempt::Failed(suspects(prover, &arguments.scalars));
        if relied_on.is_empty() {
            break;
        }
    }
    failure
}

fn run(mut executor: Executor, caller: FunctionId, arguments: &Arguments) -> Option<End> {
    let scalars: Vec<Term> =
        arguments.sizes.concat().into_iter().chain(arguments.scalars.iter().map(|scalar| scalar.2)).collect();
    let mut frame = executor.frame(
        caller,
        &scalars,
        arguments.sizes.iter().enumerate().map(|(slot, sizes)| View::whole(slot, sizes.len())),
    );
    let Some((Stmt::Call(call), checks)) = executor.side.peg.functions[caller].body.split_last() else {
        unreachable!("a caller ends in its call")
    };
    executor.block(&mut frame, checks)?;
    let admitted = std::mem::replace(&mut executor.world.running, arguments.world.running);
    let results = executor.call(&mut frame, call, true)?;
    Some(End { admitted, world: executor.world, results })
}

fn agree(prover: &mut Prover, arguments: &Arguments, a: &End, b: &End) -> bool {
    if !prover.equal(a.admitted, b.admitted) {
        return false;
    }
    // One at a time, so that each equation is solved in terms of those before.
    for fact in prover.terms.conjuncts(a.admitted) {
        let fact = prover.simplify(fact);
        prover.assume(fact);
    }
    let arrays = arguments.sizes.iter().enumerate().map(|(slot, sizes)| {
        [a, b].map(|end| prover.terms.array(sizes, &arguments.cell[..sizes.len()], end.world.arrays[slot]))
    });
    let mut pairs: Vec<[Term; 2]> = arrays.collect();
    pairs.extend(a.results.iter().zip(&b.results).map(|(&a, &b)| [a, b]));
    prover.equal(a.world.running, b.world.running)
        && prover.equal(a.world.history, b.world.history)
        && pairs.into_iter().all(|[x, y]| prover.equal_where(a.world.running, x, y))
}
