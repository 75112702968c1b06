//! Induction variable widening, as in LLVM's `indvars`: arithmetic on a counter in a narrow type is done in `i64` where
//! it cannot wrap, so that subscripts and conditions are affine.
//!
//! ```text
//! for i in 0..n { a[(i as i32 + 1) as i64] }    =>    if n < 2^31 { for i in 0..n { a[i + 1] } } else { as written }
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use super::algebra::{atom, decrement};
use super::builder::{Builder, Plan};
use super::site::Site;
use crate::analysis::interval::Interval;
use crate::base::semantics::{Op, Scalar};
use crate::ir::peg::{Graph, Node, Stmt, Value};

/// A larger factor belongs to a hash, which is meant to wrap.
const LARGEST_FACTOR: u64 = 1 << 16;

fn is_narrow(graph: &Graph, value: Value) -> bool {
    graph.ty(value).element.is_integer() && graph.ty(value).element.bits() < 64
}

/// Sees to it that a narrow value equals its polynomial, and notes the operators below it that can be widened too.
fn require_exact(site: &mut Site, value: Value, is_certain: bool, opened: &mut FxHashSet<Value>) -> Option<()> {
    let (graph, polynomial) = (site.graph, site.read(value));
    let (ty, varies) = (graph.ty(value).element, |atom: &&Value| graph.level(**atom).is_some());
    for part in polynomial.atoms().filter(|part| is_narrow(graph, *part) && varies(&part)) {
        let operands = match graph.node(part) {
            Node::Op(Op::Min | Op::Max | Op::Div | Op::Rem, operands) => &operands[..],
            Node::Phi([_, arms @ ..]) => arms,
            _ => continue,
        };
        let is_certain = is_certain && !matches!(graph.node(part), Node::Phi(_));
        // Only the least number over -1 tells a narrow quotient from a wide one.
        let is_division = matches!(graph.node(part), Node::Op(Op::Div, _));
        let is_open = !opened.contains(&part)
            && site.attempt(true, |site| {
                operands.iter().try_for_each(|&operand| require_exact(site, operand, is_certain, opened))?;
                if is_division { site.require(&site.read(operands[1])) } else { Some(()) }
            });
        opened.extend(is_open.then_some(part));
    }
    if polynomial == atom(value) {
        return Some(());
    }
    let is_index = |(factors, value): &(smallvec::SmallVec<[Value; 4]>, i64)| {
        factors.iter().filter(varies).count() <= 1 && (factors.is_empty() || value.unsigned_abs() < LARGEST_FACTOR)
    };
    let may_guard = ty.bits() == 32 && polynomial.terms.iter().all(is_index);
    let (lo, hi) = ty.limits();
    let fits = site.attempt(may_guard, |site| {
        site.require_widths(&polynomial)?;
        site.require_within(&polynomial, Interval::new(i128::MIN, hi))
    });
    // Under a condition, an unsigned difference may well be negative where it is not used.
    let has_no_difference = polynomial.terms.iter().all(|term| term.1 > 0);
    let may_guard = may_guard && (is_certain || ty.is_signed() || has_no_difference);
    (fits && site.attempt(may_guard, |site| site.require_within(&polynomial, Interval::new(lo, i128::MAX))))
        .then_some(())
}

pub fn widen<'a>(site: &mut Site<'_, 'a>) -> Option<Plan<'a>> {
    let (graph, repeat, counter) = (site.graph, site.repeat, site.range().and(site.counter())?);
    let is_counted = |value: Value| site.survey.timeline.ready(value) <= site.start();
    let is_candidate = |&value: &Value| match graph.node(value) {
        Node::Op(op, operands) if is_narrow(graph, operands[0]) && is_counted(value) => {
            let is_wanted = op.is_comparison() || *op == Op::Cast(Scalar::I64) && site.is_addressing(value);
            let sources = || site.sources([value]);
            is_wanted && sources().contains(&counter) && site.thetas().iter().all(|theta| !sources().contains(theta))
        }
        _ => false,
    };
    let candidates: Vec<Value> = site.values().iter().copied().filter(is_candidate).collect();
    candidates.first()?;
    let mut is_certain = true;
    site.walk(|stmt| is_certain &= !matches!(stmt, Stmt::If(_)));
    let (mut widened, mut opened) = (Vec::new(), FxHashSet::default());
    for value in candidates {
        let (operands, mut more) = (graph.node(value).operands(), opened.clone());
        let is_exact = site.attempt(true, |site| {
            operands.iter().try_for_each(|&operand| require_exact(site, operand, is_certain, &mut more))?;
            // Something must come of it, or the next round would find it again.
            operands.iter().any(|&operand| site.read(operand) != atom(operand) || more.contains(&operand)).then_some(())
        });
        if is_exact {
            widened.push(value);
            opened = more;
        }
    }
    widened.first()?;
    // `Reader` gives up on a large polynomial, and then the value is an atom here too.
    let sources = site.sources(widened.iter().copied());
    let atoms: FxHashSet<Value> = graph
        .reachable(sources)
        .iter()
        .filter(|&(value, &is_used)| is_used && is_narrow(graph, value) && site.read(value) == atom(value))
        .map(|(value, _)| value)
        .filter(|value| !opened.contains(value))
        .collect();
    Plan::new("Arithmetic on the counter in a narrow type cannot wrap, and is done in `i64`.", move |builder, out| {
        builder.same_loop(repeat, out, |builder, out| {
            let mut made = FxHashMap::default();
            for &value in &widened {
                let Node::Op(op, operands) = graph.node(value) else { continue };
                let operands: Vec<Value> =
                    operands.iter().map(|&part| wide(builder, part, &atoms, &mut made)).collect();
                let new = builder.graph().op(*op, &operands);
                builder.bind(value, new);
            }
            builder.body(repeat, out)
        });
    })
}

/// The value's polynomial in `i64`. It keeps the arrangement of the source, in which a row and a width can be told apart.
fn wide(builder: &mut Builder, value: Value, atoms: &FxHashSet<Value>, made: &mut FxHashMap<Value, Value>) -> Value {
    if let Some(&known) = made.get(&value) {
        return known;
    }
    let graph = builder.old();
    let bits = |value: Value| graph.ty(value).element.bits();
    let extended = |builder: &mut Builder, old: Value| {
        let new = builder.value(old);
        builder.cast(new, Scalar::I64)
    };
    let new = match graph.node(value) {
        _ if atoms.contains(&value) || !is_narrow(graph, value) => extended(builder, value),
        Node::Op(Op::Cast(_), from) if bits(from[0]) < bits(value) => extended(builder, from[0]),
        Node::Op(Op::Shl, operands) if let Some(count) = graph.as_constant(operands[1]) => {
            let shifted = wide(builder, operands[0], atoms, made);
            builder.with_number(Op::Mul, shifted, 1 << (count.bits() % u64::from(bits(value))))
        }
        Node::Op(Op::Add, operands) if let Some(less) = decrement(graph, operands[1]) => {
            let more = wide(builder, operands[0], atoms, made);
            builder.with_number(Op::Add, more, less)
        }
        Node::Op(op, operands) => {
            let operands: Vec<Value> = operands.iter().map(|&operand| wide(builder, operand, atoms, made)).collect();
            if let Op::Cast(_) = op { operands[0] } else { builder.graph().op(*op, &operands) }
        }
        &Node::Phi([condition, then, otherwise]) => {
            let [then, otherwise] = [then, otherwise].map(|arm| wide(builder, arm, atoms, made));
            let condition = builder.value(condition);
            builder.graph().phi(condition, then, otherwise)
        }
        _ => extended(builder, value),
    };
    made.insert(value, new);
    new
}
