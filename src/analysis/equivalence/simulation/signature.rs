//! The unknown arguments that a signature allows.

use rustc_hash::FxHashMap;

use super::Claim;
use crate::base::semantics::{Op, Scalar};
use crate::ir::cfg;
use crate::ir::tree::{Expr, ExprKind, Function, Param, SizeRule, VarId};
use crate::logic::{Prover, Sort, Term, Terms, Var};

/// The C that loopc writes relies on no size, and no product of sizes, being greater.
pub const GREATEST_SIZE: i128 = 1 << 48;

pub struct Arguments {
    /// The bound sizes, and then the scalars.
    pub scalars: Vec<Term>,
    /// The variable for each array's cells, and its sizes.
    pub arrays: Vec<(Var, Vec<Term>)>,
    pub facts: Vec<Term>,
    pub names: FxHashMap<Var, String>,
}

fn scalars_of(function: &Function) -> impl Iterator<Item = VarId> {
    let bound =
        function.sizes.iter().filter_map(|size| if let SizeRule::Binds(var) = size.rule { Some(var) } else { None });
    bound.chain(
        function.params.iter().filter_map(|param| if let Param::Scalar(var) = *param { Some(var) } else { None }),
    )
}

pub fn arrays_of(function: &Function) -> Vec<cfg::Array> {
    let arrays =
        function.params.iter().filter_map(|param| if let Param::Array(array) = *param { Some(array) } else { None });
    let arrays = arrays.map(|array| &function.locals.arrays[array]);
    arrays.map(|array| cfg::Array { element: array.element, is_mutable: array.mutable }).collect()
}

/// Whether a graph takes the bound sizes, the scalars and the arrays of a signature, and gives its result.
/// A `bool` may come as a byte.
pub fn takes(graph: &cfg::Function, signature: &Function) -> bool {
    let holds = |given: Scalar, declared: Scalar| {
        Sort::from(given) == declared.into() || declared == Scalar::Bool && given == Scalar::I8
    };
    let declared: Vec<Scalar> = scalars_of(signature).map(|var| signature.locals.variables[var].ty).collect();
    let is_right = |(at, param): (usize, &cfg::Param)| match (*param, declared.get(at)) {
        (cfg::Param::Scalar(var), Some(&declared)) => holds(graph.variables[var].ty, declared),
        (param, declared) => matches!(param, cfg::Param::Pointer { .. }) && declared.is_none(),
    };
    graph.params.len() == declared.len() + arrays_of(signature).len()
        && graph.params.iter().enumerate().all(is_right)
        && graph.results.iter().map(|&ty| Sort::from(ty)).eq(signature.results.iter().map(|&ty| ty.into()))
}

/// Holds of sizes that memory has room for.
pub fn exists(terms: &mut Terms, sizes: &[Term], claim: Claim) -> Term {
    if claim == Claim::Equals {
        return terms.array_exists(sizes);
    }
    let (mut parts, mut cells) = (Vec::new(), terms.integer(Scalar::I64, 1));
    for &size in sizes.iter().rev() {
        parts.extend([
            terms.between(size, Scalar::I64, 0, GREATEST_SIZE),
            terms.fits(Op::Mul, Scalar::I64, size, cells),
        ]);
        cells = terms.multiply(size, cells);
        parts.push(terms.between(cells, Scalar::I64, 0, GREATEST_SIZE));
    }
    terms.and(&parts)
}

impl Arguments {
    /// `None` where the signatures do not plainly ask for the same sizes.
    pub fn new(prover: &mut Prover, signatures: [&Function; 2], claim: Claim) -> Option<Arguments> {
        let (terms, mut names) = (&mut prover.terms, FxHashMap::default());
        let mut named = |terms: &mut Terms, name: &str| {
            let var = terms.fresh();
            names.insert(var, name.to_owned());
            var
        };
        let locals = &signatures[0].locals;
        let scalars = scalars_of(signatures[0]).map(|var| {
            let unknown = named(terms, &locals.variables[var].name);
            terms.variable(unknown, locals.variables[var].ty.into(), &[])
        });
        let scalars: Vec<Term> = scalars.collect();
        let [sizes, others] = signatures.map(|signature| {
            let known: FxHashMap<VarId, Term> = scalars_of(signature).zip(scalars.iter().copied()).collect();
            let sizes = signature.sizes.iter().map(|size| match &size.rule {
                SizeRule::Binds(var) => Some((true, terms.offset(*known.get(var)?, size.excess))),
                SizeRule::Equals(size) => Some((false, evaluate(terms, size, &known)?)),
            });
            sizes.collect::<Option<Vec<_>>>()
        });
        let mut sizes = sizes.filter(|sizes| Some(sizes) == others.as_ref())?.into_iter().map(|(_, size)| size);
        let mut arrays = Vec::new();
        for param in &signatures[0].params {
            if let Param::Array(array) = *param {
                let array = &locals.arrays[array];
                arrays.push((named(terms, &array.name), sizes.by_ref().take(array.rank).collect::<Vec<_>>()));
            }
        }
        let facts = arrays.iter().map(|(_, sizes)| exists(terms, sizes, claim)).collect();
        Some(Arguments { scalars, arrays, facts, names })
    }
}

/// A size that cannot trap and reads no table.
fn evaluate(terms: &mut Terms, expr: &Expr, known: &FxHashMap<VarId, Term>) -> Option<Term> {
    let mut all = |exprs: &[Expr]| exprs.iter().map(|expr| evaluate(terms, expr, known)).collect::<Option<Vec<Term>>>();
    match &expr.kind {
        ExprKind::Constant(constant) => Some(terms.constant(*constant)),
        ExprKind::Variable(var) => known.get(var).copied(),
        ExprKind::Op(op, operands, _) => {
            let values = all(operands)?;
            let may_trap =
                matches!(op, Op::Div | Op::Rem) && terms.as_integer(values[1]).is_none_or(|divisor| divisor == 0);
            (!may_trap).then(|| terms.apply(*op, operands[0].ty, &values))
        }
        ExprKind::If(parts) => all(&parts[..]).map(|parts| terms.choice(parts[0], parts[1], parts[2])),
        _ => None,
    }
}
