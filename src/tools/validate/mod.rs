//! Translation validation: proves the functions of two programs equal, or finds an input on which they differ.
//!
//! A short `search` comes first, as it is cheap. Then each pair goes to `equivalence` for a proof, and a pair without
//! one gets a longer search. A proof may take a call to equal the same call on the other side; it counts only once all
//! the functions that it relies on have proofs that count, which lets recursive functions rely on themselves.
//! Where that prover fails, a `simulation` is tried, which is also what proves a program's LLVM IR.

mod llvm;
#[cfg(test)]
mod llvm_tests;
mod report;
mod search;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::analysis::equivalence::simulation::{self, Claim, Stuck, Subject};
use crate::analysis::equivalence::{self, Attempt, Side};
use crate::base::semantics::FunctionId;
use crate::config::options::{Level, Options};
use crate::config::target::Target;
use crate::ir::tree::{self, Param};
use crate::ir::{cfg, linear};
pub use llvm::{compare_with_ir, optimize};
use report::Against;
pub use report::Report;
use search::{Counterexample, Search};

/// How much is tried for each function.
#[derive(Clone, Copy)]
pub struct Effort {
    pub work: u64,
    pub first_tries: usize,
    pub later_tries: usize,
}

impl Effort {
    pub const FULL: Effort = Effort { work: 20_000_000, first_tries: 40, later_tries: 4000 };
}

pub enum Equality {
    Equal,
    Different(Box<Counterexample>),
    Unknown(Stuck),
}

struct Pair {
    name: Arc<str>,
    ids: [FunctionId; 2],
}

fn take_the_same(a: &tree::Function, b: &tree::Function) -> bool {
    let types = |function: &tree::Function| -> Vec<_> {
        let of = |param: &Param| match *param {
            Param::Scalar(variable) => (function.locals.variables[variable].ty, 0),
            Param::Array(array) => (function.locals.arrays[array].element, function.locals.arrays[array].rank),
        };
        function.params.iter().map(of).collect()
    };
    a.results == b.results && types(a) == types(b)
}

fn graphs(program: &tree::Program) -> cfg::Program {
    let code = linear::from_tree(program, &Options::new(Level::O0, Target::host()));
    let graph = |(id, function): (FunctionId, &tree::Function)| {
        let body = code.functions[id].as_ref().expect("each function is translated");
        cfg::from_linear(body, &code.tables, simulation::arrays_of(function).len())
    };
    program.functions.iter().map(graph).collect()
}

/// A verdict for each function name that both programs have, in the order of the first.
pub fn compare(programs: [&tree::Program; 2], effort: Effort) -> Report<'_> {
    let sides = programs.map(Side::new);
    let namesakes: BTreeMap<_, _> = programs[1].functions.iter().map(|(id, function)| (&function.name, id)).collect();
    let pairs =
        programs[0].functions.iter().filter(|(_, function)| !function.is_specialized).filter_map(|(id, function)| {
            Some(Pair { name: function.name.clone(), ids: [id, *namesakes.get(&function.name)?] })
        });
    let pairs: Vec<Pair> = pairs.collect();
    let first_look = |pair: &Pair| {
        if !take_the_same(&programs[0].functions[pair.ids[0]], &programs[1].functions[pair.ids[1]]) {
            return Equality::Unknown(Stuck::because("the types of the parameters or of the result differ"));
        }
        Search::new(sides.each_ref(), pair.ids)
            .run(effort.first_tries, &[])
            .map_or(Equality::Equal, |found| Equality::Different(found.into()))
    };
    let mut verdicts: Vec<Equality> = pairs.iter().map(first_look).collect();

    let hopeful = pairs.iter().zip(&verdicts).filter(|(_, verdict)| matches!(verdict, Equality::Equal));
    let mut trusted: BTreeSet<&str> = hopeful.map(|(pair, _)| &*pair.name).collect();
    let mut waiting: Vec<usize> =
        (0..pairs.len()).rev().filter(|&number| trusted.contains(&*pairs[number].name)).collect();
    let mut proofs: BTreeMap<usize, BTreeSet<String>> = BTreeMap::new();
    let mut graphs = None;
    while let Some(number) = waiting.pop() {
        let pair = &pairs[number];
        match equivalence::prove(&sides, pair.ids, &trusted, effort.work) {
            Attempt::Proved(relied_on) => _ = proofs.insert(number, relied_on),
            Attempt::Failed(suspects) => {
                let graphs = graphs.get_or_insert_with(|| programs.map(self::graphs));
                let subjects = [0, 1].map(|side| {
                    let function = pair.ids[side];
                    Subject { program: &graphs[side], function, signature: &programs[side].functions[function] }
                });
                let Err(stuck) = simulation::prove(subjects, Claim::Equals, &mut { effort.work }) else { continue };
                trusted.remove(&*pair.name);
                waiting
                    .extend(proofs.extract_if(.., |_, relied_on| relied_on.contains(&*pair.name)).map(|proof| proof.0));
                let found = Search::new(sides.each_ref(), pair.ids).run(effort.later_tries, &suspects);
                verdicts[number] = found.map_or(Equality::Unknown(stuck), |found| Equality::Different(found.into()));
            }
        }
    }
    let functions = pairs.iter().map(|pair| &programs[0].functions[pair.ids[0]]);
    Report {
        verdicts: functions.zip(verdicts).collect(),
        against: Against::Program(programs[1]),
        files: &programs[0].files,
    }
}
