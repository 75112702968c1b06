//! Brings every spelling of a loop to its most affine form, before checks are removed and loops are modelled.
//!
//! Saturation picks the forms of values (`saturate::affine`). Then rounds of restructuring read those as polynomials, which
//! hides how sums, products, shifts and casts are arranged. In a round each loop is offered to the `RULES` in turn. A rule
//! that needs a value not to wrap asks for a `guard`, which stands before the outermost loop in which it is invariant.
//! `docs/saturation.md` lists the rules.

mod algebra;
mod borders;
mod builder;
mod chosen;
mod counting;
mod division;
mod guard;
mod induction;
mod loads;
mod occasional;
mod period;
mod recurrences;
mod rows;
mod separable;
mod short;
mod site;
mod stores;
mod tables;
mod widen;

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use self::builder::{Builder, Plan};
use self::site::{Site, Survey, When};
use self::tables::Tables;
use crate::analysis::timeline::Timeline;
use crate::config::effort;
use crate::config::options::{Level, Options, Pass};
use crate::config::remark::{Remark, Verdict};
use crate::ir::peg::rebuild::{Rewrite, is_plain};
use crate::ir::peg::{Function, Program};
use crate::opt::saturate::affine::{Saturator, Subject};

type Rule = for<'s, 'a> fn(&mut Site<'s, 'a>) -> Option<Plan<'a>>;

/// Each with the pass that turns it off, and under which it makes its remark.
const RULES: &[(Pass, Rule)] = &[
    (Pass::Memory, loads::hoist_head),
    (Pass::Eqsat, counting::count),
    (Pass::Eqsat, induction::close),
    (Pass::Eqsat, widen::widen),
    (Pass::Unroll, short::write_out),
    (Pass::Memory, loads::hoist),
    (Pass::Memory, chosen::carry),
    (Pass::Eqsat, rows::rebase),
    (Pass::Eqsat, rows::count_rows),
    (Pass::Eqsat, induction::close_lagging),
    (Pass::Distribution, occasional::set_apart),
    (Pass::Distribution, borders::peel),
    (Pass::Eqsat, period::count_steps),
    (Pass::Unroll, period::write_out),
    (Pass::Distribution, division::split),
    (Pass::Eqsat, induction::close_clock),
    (Pass::Eqsat, recurrences::unmask),
    (Pass::Eqsat, recurrences::drop_powers),
    (Pass::Eqsat, recurrences::collect_terms),
    (Pass::Memory, stores::merge),
];

/// These wait until data has its narrowest type.
const LAST_RULES: &[(Pass, Rule)] = &[(Pass::Distribution, separable::share_columns)];

/// The line, the pass and the message of each remark. The copies of one loop share theirs.
type Applied = BTreeSet<(u32, Pass, String)>;

pub fn run(program: &mut Program, options: &Options, remarks: &mut Vec<Remark>) {
    if options.level < Level::O2 {
        return;
    }
    let (mut saturator, mut applied, constants) = (Saturator::new(options), Applied::new(), program.tables.clone());
    for function in program.used_functions().filter(|function| function.graph.loops.ids().next().is_some()) {
        let largest = effort::CANONICAL_GROWTH + effort::CANONICAL_GROWTH_FACTOR * function.graph.len();
        let mut rounds = 0..effort::CANONICAL_ROUNDS;
        // Says whether any loop has changed.
        let mut restructure = |function: &mut Function, rules: &[(Pass, Rule)]| {
            let mut changed = false;
            while function.graph.len() <= largest
                && !rounds.is_empty()
                && let Some(new) = round(function, rules, &Tables::new(function, &constants), options, &mut applied)
            {
                (*function, changed) = (new.cleaned(), true);
                rounds.next();
            }
            changed
        };
        for saturation in 0..effort::CANONICAL_SATURATIONS {
            let is_respelled = options.runs(Pass::Eqsat) && saturate(function, options, &mut saturator);
            if saturation > 0 && !is_respelled || !restructure(function, RULES) {
                break;
            }
        }
        if separable::may_apply(function) {
            restructure(function, LAST_RULES);
        }
    }
    saturator.finish(remarks);
    remarks.extend(applied.into_iter().map(|(line, pass, text)| Remark::new(pass, vec![line], Verdict::Applied, text)));
}

/// Says whether any value has changed.
fn saturate(function: &mut Function, options: &Options, saturator: &mut Saturator) -> bool {
    let (timeline, mut found) = (Timeline::new(function), Vec::new());
    Survey::new(function, &timeline, options).visit(When::Inside, &mut |site| {
        found.extend(saturator.extract(&Subject {
            id: site.repeat.id,
            start: site.start(),
            values: site.values(),
            may_run_in_vectors: is_plain(function, site.repeat)
                && site.is_innermost()
                && !site.is_border()
                && options.runs(Pass::Simd),
            facts: site.facts,
            timeline: &timeline,
            solver: &site.survey.solver,
        }));
    });
    let replacements: FxHashMap<_, _> = found.iter().flat_map(|forms| forms.add_to(&mut function.graph)).collect();
    let changed = !replacements.is_empty();
    if changed {
        *function = function.replacing(replacements);
    }
    changed
}

/// One round, unless no rule applies.
fn round(
    function: &Function,
    rules: &[(Pass, Rule)],
    tables: &Tables,
    options: &Options,
    applied: &mut Applied,
) -> Option<Function> {
    let timeline = Timeline::new(function);
    let (mut plans, mut needs, mut reads_tables) = (FxHashMap::default(), guard::Needs::default(), false);
    let mut survey = Survey::new(function, &timeline, options);
    survey.tables = Some(tables);
    survey.visit(When::Before, &mut |site| {
        reads_tables |= site.reads_known_entry();
        for &(pass, rule) in rules.iter().filter(|rule| options.runs(rule.0)) {
            site.needs.clear();
            let Some(plan) = rule(site) else { continue };
            // The guard may stand further out once a loop around this one has been rewritten.
            if site
                .needs
                .iter()
                .any(|(_, need)| need.atoms().any(|atom| site.is_theta_of(atom, |id| plans.contains_key(&id))))
            {
                return;
            }
            site.needs.drain(..).for_each(|(before, need)| needs.entry(before).or_default().push(need));
            applied.insert((site.source().position.line, pass, plan.remark.clone()));
            plans.insert(site.repeat.id, plan);
            return;
        }
    });
    if plans.is_empty() && !reads_tables {
        return None;
    }
    let mut builder = Builder::new(function, &timeline, tables, plans, needs);
    let body = builder.block(&function.body);
    Some(builder.rebuild.finish(body))
}
