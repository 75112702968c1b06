//! Complete unrolling of a short inner loop that hides what the loop around it does: it takes its offsets from a table,
//! clamps or tests them, or sums narrow data in a wide type. Other short loops are left to the planner.
//!
//! ```text
//! for d in 0..2 { sum += a[i + OFFSET[d]]; }    =>    sum += a[i - 1]; sum += a[i + 1];
//! ```

use super::algebra::number;
use super::builder::Plan;
use super::site::Site;
use crate::analysis::affine::all_of;
use crate::analysis::interval::Interval;
use crate::base::semantics::Op;
use crate::config::effort;
use crate::ir::peg::rebuild::push_if;
use crate::ir::peg::{Block, If, Node, Range, Stmt, Value};

/// A loop that reads no table is a window, and a longer one is better run in vectors itself.
const WIDEST_WINDOW: i64 = 9;

/// A few values in a row, of which a range may be cut short by clamps.
pub struct Window {
    start: Value,
    span: i64,
    /// The other operands of the `max` at its start and of the `min` at its end.
    limits: [Option<Value>; 2],
}

pub fn window(site: &Site, range: Range) -> Option<Window> {
    let step = site.graph.as_i64(range.step).filter(|step| (1..1 << 20).contains(step))?;
    let readings = |bound: Value, clamp: Op| match site.graph.node(bound) {
        Node::Op(op, sides) if *op == clamp && step == 1 => {
            vec![(bound, None), (sides[0], Some(sides[1])), (sides[1], Some(sides[0]))]
        }
        _ => vec![(bound, None)],
    };
    let ends = readings(range.end, Op::Min);
    let mut pairs =
        readings(range.start, Op::Max).into_iter().flat_map(|start| ends.iter().map(move |&end| (start, end)));
    pairs.find_map(|((start, least), (end, most))| {
        let span = site.read(end).minus(&site.read(start))?.plus(&number(range.inclusive.into()))?.as_constant()?;
        // A range that is cut only at its end is a tile.
        let is_short = (1..=step * effort::SHORT_LOOP_TRIPS).contains(&span) && (least.is_some() || most.is_none());
        is_short.then_some(Window { start, span, limits: [least, most] })
    })
}

pub fn write_out<'a>(site: &mut Site<'_, 'a>) -> Option<Plan<'a>> {
    let (graph, repeat, range) =
        (site.graph, site.repeat, site.range().filter(|_| site.is_innermost() && site.repeat.few_trips.is_none())?);
    let (counter, step, Window { start, span, limits }) =
        (site.counter()?, graph.as_i64(range.step)?, window(site, range)?);
    let trips = (span + step - 1) / step;
    if graph.loops[repeat.id].parent.is_none() || site.accesses() * trips as usize > effort::SHORT_LOOP_ACCESSES {
        return None;
    }
    let (mut offsets, mut is_quiet, mut tests) = (false, true, Vec::new());
    site.walk(|stmt| match stmt {
        Stmt::Load { result, place } if site.is_table(place.array) && site.is_addressing(*result) => {
            offsets |= place.at.values().iter().all(|&index| site.read(index).atoms().all(|atom| atom == counter));
        }
        Stmt::If(branch) => tests.push(branch.condition),
        Stmt::Call(_) | Stmt::Print(_) | Stmt::Input { .. } | Stmt::Allocate { .. } => is_quiet = false,
        _ => {}
    });
    let is_counted = |value: Value| !site.is_invariant(value) && site.survey.timeline.ready(value) <= site.start();
    let hides = |&value: &Value| match graph.node(value) {
        Node::Op(Op::Min | Op::Max | Op::Rem | Op::Abs, _) | Node::Phi(_) => {
            is_counted(value) && site.is_addressing(value)
        }
        Node::Op(Op::Cast(to), narrow) => {
            let is_summed = |&theta: &Value| graph.ty(theta).element == *to && to.is_integer();
            let is_data = matches!(graph.node(narrow[0]), Node::Effect(_));
            is_data && graph.ty(narrow[0]).element.bits() * 2 < to.bits() && site.thetas().iter().any(is_summed)
        }
        _ => false,
    };
    let is_window = trips <= WIDEST_WINDOW
        && (limits[0].is_some() || site.values().iter().any(hides) || tests.into_iter().any(is_counted));
    (is_quiet && (offsets || is_window)).then_some(())?;
    // The end is then the start and the span, and not what they wrap to.
    let room = Interval::new(i64::MIN.into(), (i64::MAX - span).into());
    site.require_within(&site.read(start), room)?;
    Plan::new(format!("Wrote out the loop's {trips} iterations."), move |builder, out| {
        let (start, mut state) = (builder.value(start), builder.first_state(repeat));
        for trip in 0..trips {
            let counter =
                builder.with_number(Op::Add, start, step * if range.reverse { trips - 1 - trip } else { trip });
            let [least, most] = limits.map(|limit| limit.map(|limit| builder.value(limit)));
            let below = if range.inclusive { Op::Le } else { Op::Lt };
            let tests = [
                least.map(|least| builder.op(Op::Le, least, counter)),
                most.map(|most| builder.op(below, counter, most)),
            ];
            let (condition, mut then) =
                (all_of(builder.graph(), &Vec::from_iter(tests.into_iter().flatten())), Block::new());
            let next = builder.iteration(repeat, counter, &state, &mut then);
            state.iter_mut().zip(next).for_each(|(own, next)| *own = builder.graph().phi(condition, next, *own));
            push_if(&builder.rebuild.to, If { condition, then, otherwise: Block::new(), guard: false }, out);
        }
        builder.leave(repeat, &state);
    })
}
