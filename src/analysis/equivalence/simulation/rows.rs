//! What is not linear about arrays of several dimensions: their rows follow one another, and no row's offset wraps.

use super::signature::GREATEST_SIZE;
use crate::base::semantics::{Op, Scalar};
use crate::logic::{INDEX, Prover, Term};

/// Facts that hold under `guard` about the products that may be offsets of rows, and that `goal` may speak of.
pub fn facts(prover: &mut Prover, shapes: &[Vec<Term>], products: &[[Term; 2]], guard: Term, goal: Term) -> Vec<Term> {
    let (mut facts, mut done) = (Vec::new(), Vec::new());
    for (sizes, dimension) in shapes.iter().flat_map(|sizes| (1..sizes.len()).map(move |at| (sizes, at))) {
        let terms = &mut prover.terms;
        let stride = sizes[dimension + 1..].iter().fold(sizes[dimension], |stride, &size| terms.multiply(stride, size));
        let mut rows = Vec::new();
        for (row, factor) in products.iter().flat_map(|&[a, b]| [(a, b), (b, a)]) {
            // The factor may be in bytes.
            if terms.sort(row) == INDEX
                && terms.mentions_all_of(goal, row)
                && (0..4).any(|bits| terms.divided(factor, bits) == Some(stride))
            {
                // With bounds on each part of the offset, the solver has no wraps to think of.
                rows.extend(terms.summands(row).into_iter().chain([row]));
            }
        }
        for row in rows {
            let question = [row, sizes[dimension - 1], stride];
            if !done.contains(&question) {
                done.push(question);
                facts.extend(about_row(prover, guard, question));
            }
        }
    }
    facts
}

fn about_row(prover: &mut Prover, guard: Term, [row, rows, stride]: [Term; 3]) -> Option<Term> {
    let terms = &mut prover.terms;
    let (start, total) = (terms.multiply(row, stride), terms.multiply(rows, stride));
    let mut premises = [rows, stride, total].map(|size| terms.between(size, Scalar::I64, 0, GREATEST_SIZE)).to_vec();
    premises.extend([terms.fits(Op::Mul, Scalar::I64, rows, stride), terms.at_most(row, rows, false)]);
    let (is_row, last) = (terms.less(row, rows, false), terms.subtract(total, stride));
    let mut follows = |condition: Term| {
        let guarded = prover.terms.implies(guard, condition);
        prover.follows(guarded)
    };
    let greatest = premises.into_iter().all(&mut follows).then(|| if follows(is_row) { last } else { total })?;
    let terms = &mut prover.terms;
    let conclusions = [
        terms.fits(Op::Mul, Scalar::I64, row, stride),
        terms.fits(Op::Mul, Scalar::U64, row, stride),
        terms.between(start, Scalar::I64, 0, GREATEST_SIZE),
        terms.at_most(start, greatest, true),
    ];
    Some(terms.and(&conclusions))
}
