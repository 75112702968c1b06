//! Store sinking: where both arms of a test on data end by storing to one cell, one store of a choice follows the branch.
//! Saturation and the lifter then see a select, a `min` or a `max`.
//!
//! ```text
//! if x > y { t[i] = x; } else { t[i] = y; }    =>    t[i] = if x > y { x } else { y };
//! ```

use super::builder::{Builder, Plan};
use super::site::Site;
use crate::ir::peg::rebuild::Rewrite;
use crate::ir::peg::{Block, Place, Stmt};

/// The cell to which a statement stores last, whichever way it goes.
fn last_store(stmt: &Stmt) -> Option<&Place> {
    match stmt {
        Stmt::Store { place, .. } => Some(place),
        Stmt::If(branch) if !branch.guard => {
            let place = last_store(branch.then.last()?)?;
            (last_store(branch.otherwise.last()?)? == place).then_some(place)
        }
        _ => None,
    }
}

pub fn merge<'a>(site: &mut Site<'_, 'a>) -> Option<Plan<'a>> {
    let repeat = site.range().filter(|_| site.is_innermost()).map(|_| site.repeat)?;
    let timeline = site.survey.timeline;
    let is_wanted = |stmt: &Stmt| match (stmt, last_store(stmt)) {
        (Stmt::If(branch), Some(place)) => {
            let is_counted = |&value: &_| timeline.ready(value) <= site.start();
            !is_counted(&branch.condition) && place.at.values().iter().all(is_counted)
        }
        _ => false,
    };
    let wanted: Vec<bool> = repeat.body.iter().map(is_wanted).collect();
    wanted.contains(&true).then_some(())?;
    Plan::new("The arms of a branch store to one element, and now share the store.", move |builder, out| {
        builder.same_loop(repeat, out, |builder, out| {
            for (stmt, &is_wanted) in repeat.body.iter().zip(&wanted) {
                out.extend(builder.block(std::slice::from_ref(stmt)));
                if is_wanted {
                    sink(builder, out);
                }
            }
            builder.next_state(repeat)
        });
    })
}

/// Makes a store the last statement of a block for whose end `last_store` has found one.
fn sink(builder: &mut Builder, block: &mut Block) {
    let Some(Stmt::If(branch)) = block.last_mut() else { return };
    let [then, otherwise] = [&mut branch.then, &mut branch.otherwise].map(|arm| {
        sink(builder, arm);
        arm.pop()
    });
    let (Some(Stmt::Store { place, value }), Some(Stmt::Store { value: other, .. })) = (then, otherwise) else {
        unreachable!("both arms end in a store");
    };
    let value = builder.graph().phi(branch.condition, value, other);
    block.push(Stmt::Store { place, value });
}
