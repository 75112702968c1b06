//! Runs a loop whose number of iterations depends on data for several iterations of the loop around it, one in each lane.
//!
//! An escape-time or a digit loop is a chain of dependent operations, which leaves the processor idle. Where it touches
//! no memory, the outer loop is cut into groups, and each group takes three steps:
//!
//! 1. A scalar loop writes what each lane starts from into small buffers. Lanes past the end repeat the last one.
//! 2. The inner loop runs in vectors until every lane has left it. A lane that has left keeps its values.
//! 3. The outer body runs as it was written, and reads the inner loop's results from buffers.
//!
//! Only pure work moves ahead, but it may be long, and the source may trap or print before it gets there. So unless the
//! outer loop can do neither, step 2 gives up after a fixed number of iterations, and step 3 then runs the inner loop too.
//!
//! It is outer-loop vectorization with divergent control flow (Karrenberg and Hack, 2011).
//!
//! ```text
//! for i { z = x[i];                    for group { z = x[group];
//!         while z > 1 { z = f(z); }        while any(z > 1) { z = if z > 1 { f(z) } else { z }; }
//!         y[i] = z; }                      for i in group { y[i] = z[lane of i]; } }
//! ```

mod generate;
mod plan;
#[cfg(test)]
mod tests;

use crate::config::options::{Options, Pass};
use crate::config::remark::{Remark, Verdict};
use crate::ir::peg::{Program, Role, rebuild};

pub fn run(program: &mut Program, options: &Options, remarks: &mut Vec<Remark>) {
    if !options.runs(Pass::Simd) {
        return;
    }
    for function in program.functions.values_mut().filter(|function| function.role != Role::Unused) {
        let mut evals = None;
        let plan = |outer| {
            let inner = plan::candidate(function, outer)?;
            let evals = evals.get_or_insert_with(|| rebuild::loop_values(function));
            let plan = plan::plan(function, outer, inner, evals.get(&inner.id)?, options);
            let [line, around] = [inner, outer].map(|repeat| function.graph.loops[repeat.id].source.position.line);
            let (verdict, message) = match &plan {
                Ok(plan) => {
                    let lanes = plan.lanes;
                    (
                        Verdict::Applied,
                        format!("the loop runs in vectors, for {lanes} iterations of the outer one at once"),
                    )
                }
                Err((verdict, why)) => (
                    verdict.clone(),
                    format!("the loop does not run for several iterations of the outer one at once: {why}"),
                ),
            };
            remarks.push(Remark::new(Pass::Simd, vec![line, around], verdict, message));
            plan.ok()
        };
        let apply = |rebuild: &mut _, outer, plan, out: &mut _| generate::apply(rebuild, outer, &plan, options, out);
        if let Some(new) = rebuild::rewrite(function, 1..=1, plan, apply) {
            *function = new;
        }
    }
}
