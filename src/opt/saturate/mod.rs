//! Equality saturation: gathers many programs that equal the input in one e-graph, and takes the cheapest.
//!
//! A function is cut into `fragments`, a loop nest each. A fragment's values go into an E-PEG (`epeg`), with the bounds that
//! the skeleton proves (`ranges`). Equal `cycles` are merged, the polynomial `normal` form adds regrouped sums and new
//! counters, and the `axioms` run until nothing is new or the budget is spent. Then `extract` chooses by the target's
//! costs, and the choice replaces the input if it is cheaper. Statements are never moved, added or removed, apart from
//! loops that are left with nothing to do.
//!
//! The method is that of Tate, Stepp, Tatlock and Lerner (2009), on the e-graphs of egg (Willsey and others, 2021).
//!
//! ```text
//! for i { use(i * 5); }      j = 0; for i { use(j); j += 5; }
//! ```

pub mod affine;
mod axioms;
mod cycles;
mod epeg;
mod extract;
mod fragments;
mod layout;
mod normal;
mod picture;
mod rebuild;
mod remarks;
#[cfg(test)]
mod tests;
pub mod user;
mod verify;

use egg::Id;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::ranges::Ranges;
use crate::config::audit::Audit;
use crate::config::effort;
use crate::config::options::{Extractor, Level, Options, Pass};
use crate::config::remark::Remark;
use crate::ir::peg::Value;
use crate::ir::peg::{Function, LoopId, Program};
pub use axioms::helpers::inverse;
use axioms::{BUILT_IN, Index};
use epeg::{Epeg, Kind, Topic};
use extract::{Setting, ilp};
use fragments::Root;
use fragments::{Fragment, Fragments, Importer, Usage};
use layout::Layout;
pub use picture::{Class, Node, Picture, pictures};
use rebuild::Changes;
use remarks::Record;

pub fn run(program: &mut Program, options: &Options, remarks: &mut Vec<Remark>, audit: &mut Audit) {
    if options.runs(Pass::Eqsat) {
        let input = audit.is_active().then(|| program.clone());
        run_within(program, options, remarks, |input_size| Budget::new(options.level, input_size));
        audit.prove(|tally| input.map_or(Ok(()), |input| verify::verify(&input, program, options, tally)));
    }
}

fn run_within(program: &mut Program, options: &Options, remarks: &mut Vec<Remark>, budget: impl Fn(usize) -> Budget) {
    let mut saturator = Saturator::new(options, &budget);
    for function in program.used_functions() {
        let changes = saturator.function(function);
        if !changes.programs.is_empty() {
            *function = rebuild::rebuild(function, &changes);
        }
    }
    saturator.record.finish(remarks);
}

/// Saturates a function again, and gives its e-graphs and the loops that were found to end.
fn replay(function: &Function, options: &Options) -> (Vec<Saturated>, FxHashSet<LoopId>) {
    let budget = |input_size| Budget::new(options.level, input_size);
    let mut saturator = Saturator { kept: Some(Vec::new()), ..Saturator::new(options, &budget) };
    let finite = saturator.function(function).finite;
    (saturator.kept.unwrap_or_default(), finite)
}

/// A fragment after saturation.
struct Saturated {
    imported: Imported,
    roots: Vec<Root>,
    cold: bool,
    nest: Option<LoopId>,
    limits: Option<ilp::Limits>,
    /// Extraction found something cheaper than the input.
    is_replaced: bool,
}

/// How far an e-graph may grow.
#[derive(Clone, Copy)]
struct Budget {
    nodes: usize,
    rounds: usize,
}

impl Budget {
    fn new(level: Level, input_size: usize) -> Budget {
        Budget { nodes: effort::e_graph_nodes(level, input_size), rounds: effort::saturation_rounds(level) }
    }
}

/// Applies axioms until nothing is new, and says whether the budget was enough for that.
fn saturate(epeg: &mut Epeg, axioms: &Index, budget: Budget) -> bool {
    for _ in 0..budget.rounds {
        let news = cycles::drop_constant_cycles(epeg) | axioms::apply(epeg, axioms, budget.nodes);
        if !news || epeg.size() >= budget.nodes {
            return epeg.size() < budget.nodes;
        }
    }
    false
}

struct Saturator<'a> {
    options: &'a Options,
    /// For a fragment of this many nodes.
    budget: &'a dyn Fn(usize) -> Budget,
    axioms: Index<'a>,
    /// A fallback only loses its divisions by constants.
    cold_axioms: Index<'a>,
    record: Record,
    /// The fragments so far, where they are to be looked at.
    kept: Option<Vec<Saturated>>,
}

/// A fragment in its e-graph.
struct Imported {
    epeg: Epeg,
    roots: Vec<(Id, Usage)>,
    branches: Vec<Id>,
    exits: Vec<(LoopId, Id)>,
    /// The class of each value, and how many nodes the values make and what they cost.
    values: FxHashMap<Value, Id>,
    input_size: usize,
    input_cost: Option<i64>,
}

impl Imported {
    fn new(mut importer: Importer, layout: &Layout, fragment: &Fragment) -> Imported {
        let mut epeg = Epeg::new(layout.spans.clone());
        let mut import = |value| importer.import(&mut epeg, value);
        let roots = fragment.roots.iter().map(|&(value, usage)| (import(value), usage)).collect();
        let branches = fragment.branches.iter().map(|&condition| import(condition)).collect();
        let exits = fragment.loops.iter().map(|&(id, exit)| (id, import(exit))).collect();
        epeg.tidy();
        Imported { input_size: epeg.size(), epeg, roots, branches, exits, values: importer.classes, input_cost: None }
    }

    /// Merges equal cycles and adds the normal forms. Gives the loops that were found to end.
    fn normalize(&mut self, budget: Budget) -> Vec<LoopId> {
        cycles::drop_constant_cycles(&mut self.epeg);
        cycles::merge_equal_cycles(&mut self.epeg);
        normal::run(&mut self.epeg, &self.roots, &self.exits, budget.nodes)
    }
}

impl<'a> Saturator<'a> {
    fn new(options: &'a Options, budget: &'a dyn Fn(usize) -> Budget) -> Saturator<'a> {
        Saturator {
            options,
            budget,
            axioms: Index::new(axioms::for_speed()),
            cold_axioms: Index::new(BUILT_IN.iter().filter(|axiom| axiom.reason.topic == Topic::Division)),
            record: Record::default(),
            kept: None,
        }
    }

    fn function(&mut self, function: &Function) -> Changes {
        let layout = Layout::new(function);
        let ranges = Ranges::of(function);
        let mut fragments = Fragments::new(function, &layout, effort::saturated_together(self.options));
        for fragment in fragments.fragments.values_mut().filter(|fragment| !fragment.cold) {
            let largest = if fragment.nest.is_some() { effort::SATURATED_NEST } else { effort::SATURATED_REST };
            if fragment.size > largest * effort::generosity(self.options.level) {
                (fragment.cold, fragment.divides) = (true, fragment.divides && fragment.nest.is_some());
                self.record.fell_short(fragment.line(function, None), "the code here is too large to be saturated");
            }
        }
        let mut changes = Changes::default();
        for (id, fragment) in fragments.fragments.iter().filter(|(_, fragment)| !fragment.roots.is_empty()) {
            if !fragment.cold || fragment.divides {
                let importer = Importer::new(&function.graph, &layout, &ranges, &fragments, id);
                let (mut imported, programs) = (Imported::new(importer, &layout, fragment), changes.programs.len());
                self.fragment(function, fragment, &mut imported, &mut changes);
                let (limits, is_replaced) = (self.limits(fragment), changes.programs.len() > programs);
                if let Some(kept) = &mut self.kept {
                    kept.push(Saturated {
                        imported,
                        roots: fragment.roots.clone(),
                        cold: fragment.cold,
                        nest: fragment.nest,
                        limits,
                        is_replaced,
                    });
                }
            }
        }
        changes
    }

    fn fragment(&mut self, function: &Function, fragment: &Fragment, imported: &mut Imported, changes: &mut Changes) {
        let line = |level| fragment.line(function, level);
        let (costs, input_size) = (self.options.machine(), imported.epeg.size());
        let (roots, branches) = (imported.roots.clone(), imported.branches.clone());
        let setting = Setting { costs, roots: &roots, branches: &branches, input_size };
        let input_cost = extract::input_cost(&imported.epeg, &setting);
        imported.input_cost = input_cost;
        // Bounds alone can make a value constant on its way in.
        let folded = imported.epeg.graph.nodes().iter().enumerate().any(|(index, term)| {
            !matches!(term.kind, Kind::Const(..)) && imported.epeg.facts(index.into()).constant.is_some()
        });

        let budget = (self.budget)(input_size);
        if !fragment.cold {
            changes.finite.extend(imported.normalize(budget));
        }
        let epeg = &mut imported.epeg;
        if !saturate(epeg, if fragment.cold { &self.cold_axioms } else { &self.axioms }, budget) {
            self.record
                .fell_short(line(None), "saturation reached its budget, so the best program until then was taken");
        }
        if epeg.steps.is_empty() && !folded {
            return;
        }
        let Some(extraction) = extract::extract(epeg, &setting, self.limits(fragment)) else { return };
        if extraction.beyond_limits && self.options.extractor == Some(Extractor::Ilp) {
            self.record.fell_short(line(None), "the integer program would be too large, so extraction was greedy");
        }
        if input_cost.is_some_and(|input_cost| input_cost + i64::from(folded) <= extraction.cost) {
            return;
        }
        if !fragment.cold {
            remarks::used_steps(epeg, &extraction).for_each(|step| self.record.used(line(step.level), &step.reason));
        }
        let program = changes.programs.len();
        changes.roots.extend(fragment.roots.iter().zip(extraction.roots).map(|(&root, node)| (root, (program, node))));
        let named = imported.values.iter().filter(|&(value, _)| function.graph.names.contains_key(value));
        let mut named: Vec<_> = named.map(|(&value, &class)| ((program, imported.epeg.find(class)), value)).collect();
        named.sort_unstable();
        changes.named.extend(named);
        changes.programs.push(extraction.nodes);
    }

    /// How large an integer program may be, where one is wanted.
    fn limits(&self, fragment: &Fragment) -> Option<ilp::Limits> {
        let Options { level, extractor, .. } = *self.options;
        let size = effort::integer_program(level, extractor, fragment.nest.is_some()).filter(|_| !fragment.cold);
        size.map(|(variables, branches)| ilp::Limits { variables, branches })
    }
}
