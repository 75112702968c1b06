//! Matches the points of a plan with the instances of the source, one to one, by the source's time.

use rustc_hash::FxHashSet;

use super::Case;
use super::question::Question;
use crate::analysis::affine::{Affine, Var};
use crate::config::audit::{Cause, Unproved};
use crate::opt::polyhedral::model::{Access, Kind, Statement, Subscript, Term};
use crate::presburger::{Budget, IntegerRelation, PresburgerSet, Space};

/// An access of the source, as the plan makes it.
pub struct Actor {
    /// The site whose domain and time it has.
    pub site: usize,
    /// The site at which it happens: a packing copy reads in the place of the statement that uses the copy.
    pub position: usize,
    /// In the variables of the plan.
    pub access: Access,
    /// What the plan has in its place.
    pub planned: Access,
    pub writes: bool,
    /// The loop whose every iteration has a buffer of its own, where the plan has given it that.
    pub strip: Option<Var>,
}

impl Case<'_> {
    pub(super) fn is_packed(&self, access: &Access) -> bool {
        matches!(self.evidence.region.model.buffers[access.buffer].kind, Kind::Packed { .. })
    }

    pub(super) fn is_window(&self, access: &Access) -> bool {
        matches!(self.evidence.region.model.buffers[access.buffer].kind, Kind::Window(_))
    }

    /// Whether the plan has added the statement, to fill or to move storage of its own.
    fn is_copy(&self, statement: &Statement) -> bool {
        statement.time.is_empty() && (self.is_packed(&statement.write) || self.is_window(&statement.write))
    }

    /// The statement of the source, in the variables of a statement that the plan has for it.
    fn source_of(&self, planned: &Statement) -> Option<Statement> {
        let mut source =
            self.evidence.source.get(planned.number).filter(|source| source.time.len() == planned.time.len())?.clone();
        let moments: Vec<(Affine, &Affine)> = source.time.iter().cloned().zip(&planned.time).collect();
        let value = |var: Var| {
            moments.iter().find(|moment| moment.0 == var.into()).map_or(var.into(), |moment| moment.1.clone())
        };
        let Statement { write, reads, forms, domain, time, .. } = &mut source;
        let subscripts = reads.iter_mut().chain([write]).flat_map(|access| &mut access.subscripts);
        let indices =
            subscripts.filter_map(|subscript| if let Subscript::Affine(form) = subscript { Some(form) } else { None });
        indices.chain(forms).chain(domain).chain(time).for_each(|form| *form = form.map(value));
        (source.time == planned.time).then_some(source)
    }

    /// The loop in a subscript that the plan has put before those of the source.
    fn strip(&self, site: usize, planned: &Access, original: &Access) -> Option<Var> {
        let (site, added) = (&self.sites[site], planned.subscripts.first()?.affine()?);
        let is_longer = planned.subscripts.len() == original.subscripts.len() + 1;
        let var = site.loops.iter().map(|nest| nest.var).find(|&var| *added == var.into())?;
        let is_timeless = site.statement.time.iter().all(|moment| !moment.has(var));
        (is_longer && is_timeless && self.is_temporary(planned) && self.is_temporary(original)).then_some(var)
    }

    fn is_temporary(&self, access: &Access) -> bool {
        let region = self.evidence.region;
        region.model.is_private(access) && region.outputs.iter().all(|output| output.1 != access.buffer)
    }

    fn implies(&self, known: &[Affine], goals: &[Affine]) -> bool {
        let mut question = Question::new(self);
        let formulas = [question.inside(known, 0, true), question.inside(goals, 0, false)];
        question.refutes(&formulas)
    }
}

pub(super) fn prove(case: &Case) -> Result<Vec<Actor>, Unproved> {
    let mut actors = Vec::new();
    let mut parts: Vec<Vec<usize>> = vec![Vec::new(); case.evidence.source.len()];
    for (site, planned) in case.sites.iter().map(|site| site.statement).enumerate().filter(|site| !case.is_copy(site.1))
    {
        let source = case.source_of(planned).filter(|source| case.implies(&planned.domain, &source.domain));
        case.require(source.is_some(), planned, "the plan runs {} only where the source does")?;
        let Some(source) = &source else { continue };
        let mut comparison = Comparison { case, site, source, seen: FxHashSet::default(), actors: &mut actors };
        let same = planned.check == source.check
            && comparison.access(site, &planned.write, &source.write, true)
            && comparison.term(site, planned.value, source.value);
        case.require(same, planned, "{} computes what it does in the source")?;
        parts[planned.number].push(site);
        let strip = case.strip(site, &planned.write, &source.write);
        for &other in &parts[planned.number] {
            case.require(never_twice(case, [other, site], strip), planned, "the plan runs no instance of {} twice")?;
        }
    }
    for (source, parts) in case.evidence.source.iter().zip(parts) {
        let is_done =
            parts.is_empty() && is_unseen(case, source, &actors) || covers(case, source, &parts) == Some(true);
        case.require(is_done, source, "the plan leaves out no instance of {}")?;
    }
    Ok(actors)
}

/// Whether nothing that the plan keeps can tell that the statement ran.
fn is_unseen(case: &Case, source: &Statement, actors: &[Actor]) -> bool {
    source.check.is_none()
        && case.is_temporary(&source.write)
        && actors.iter().all(|actor| actor.access.buffer != source.write.buffer)
}

/// What fills a strip's own buffer may run once in each strip.
fn never_twice(case: &Case, sites: [usize; 2], strip: Option<Var>) -> bool {
    let ([a, b], mut question) = (sites.map(|site| &case.sites[site]), Question::new(case));
    let (times, counters) = (
        question.pairs(a.statement.time.iter().zip(&b.statement.time), [0, 1]),
        question.counters(a, a.loops.len(), [0, 1]),
    );
    let mut formulas = vec![
        question.inside(&a.statement.domain, 0, true),
        question.inside(&b.statement.domain, 1, true),
        question.equal(&times, true),
    ];
    formulas.extend(strip.map(|strip| question.agree(&[strip], [0, 1])));
    formulas.extend((sites[0] == sites[1]).then(|| question.equal(&counters, false)));
    question.refutes(&formulas)
}

/// Whether the times of the parts take in those of the source. `None` where a form has overflowed.
fn covers(case: &Case, source: &Statement, parts: &[usize]) -> Option<bool> {
    let statements = || parts.iter().map(|&site| case.sites[site].statement).chain([source]);
    let context = &case.evidence.region.model.context;
    let forms = statements().flat_map(|statement| statement.domain.iter().chain(&statement.time));
    let vars = forms.chain(context).flat_map(Affine::vars);
    let mut vars: Vec<Var> = vars.collect();
    vars.sort_unstable();
    vars.dedup();
    let symbols = vars.partition_point(|&var| case.evidence.region.model.is_symbol(var));
    let space = Space::set(symbols, source.time.len());
    let times = |statement: &Statement| {
        let mut set = IntegerRelation::universe(space);
        let columns: Vec<usize> =
            (0..vars.len()).map(|at| if at < symbols { 1 + at } else { set.add_existential() }).collect();
        let entries = |form: &Affine| {
            let terms = form
                .terms()
                .iter()
                .map(|(var, factor)| (columns[vars.partition_point(|other| other < var)], i128::from(*factor)));
            (!form.overflowed()).then(|| terms.chain([(0, form.constant().into())]).collect::<Vec<_>>().into_iter())
        };
        for constraint in statement.domain.iter().chain(context) {
            set.add_sparse(entries(constraint)?, false);
        }
        for (dimension, moment) in statement.time.iter().enumerate() {
            set.add_sparse(entries(moment)?.chain([(1 + symbols + dimension, -1)]), true);
        }
        Some(PresburgerSet::from(set))
    };
    let mut planned = statements().take(parts.len());
    let planned = planned.try_fold(PresburgerSet::empty(space), |all, part| all.union(&times(part)?).ok())?;
    let (all, budget) = (times(source)?, &mut Budget::default());
    let left_out = match all.is_subset(&planned, budget) {
        Ok(true) => return Some(true),
        _ => all.subtract(&planned, budget).and_then(|rest| rest.sample(budget)),
    };
    case.doubt.set(match left_out {
        Ok(Some(point)) => {
            let model = &case.evidence.region.model;
            let counter = |moment: &Affine| moment.vars().next().filter(|&var| *moment == var.into());
            let named = vars[..symbols].iter().copied().map(Some).chain(source.time.iter().map(counter));
            let values =
                named.zip(point).filter_map(|(var, value)| Some((model.name(var?).to_string(), value.to_i128()?)));
            Cause::counterexample(values)
        }
        _ => Cause::OutOfWork,
    });
    Some(false)
}

/// Walks the expression of a planned statement beside that of the source.
struct Comparison<'c, 'a> {
    case: &'a Case<'c>,
    site: usize,
    source: &'a Statement,
    seen: FxHashSet<(usize, usize, usize)>,
    actors: &'a mut Vec<Actor>,
}

impl Comparison<'_, '_> {
    /// `position` is the site whose term or access is compared.
    fn term(&mut self, position: usize, planned: usize, original: usize) -> bool {
        let (statement, source) = (self.case.sites[position].statement, self.source);
        let ((mine, ty), (theirs, original_ty)) = (&statement.terms[planned], &source.terms[original]);
        let operands = |this: &mut Self| {
            mine.operands(&[]).into_iter().zip(theirs.operands(&[])).all(|(a, b)| this.term(position, a, b))
        };
        match (mine, theirs) {
            _ if ty != original_ty => false,
            _ if !self.seen.insert((position, planned, original)) => true,
            (Term::Read(read), _) if self.case.is_packed(&statement.reads[*read]) => {
                self.copy_for(&statement.reads[*read]).is_some_and(|copy| {
                    self.actors.push(Actor {
                        site: self.site,
                        position: copy,
                        access: statement.reads[*read].clone(),
                        planned: statement.reads[*read].clone(),
                        writes: false,
                        strip: None,
                    });
                    self.term(copy, self.case.sites[copy].statement.value, original)
                })
            }
            (Term::Read(a), Term::Read(b)) => self.access(position, &statement.reads[*a], &source.reads[*b], false),
            (Term::Form(a), Term::Form(b)) => statement.forms[*a] == source.forms[*b],
            (Term::Op(a, _), Term::Op(b, _)) => a == b && operands(self),
            (Term::Select(_), Term::Select(_)) => operands(self),
            _ => mine == theirs,
        }
    }

    fn access(&mut self, position: usize, planned: &Access, original: &Access, writes: bool) -> bool {
        let strip = self.case.strip(position, planned, original);
        self.actors.push(Actor {
            site: self.site,
            position,
            strip,
            access: original.clone(),
            planned: planned.clone(),
            writes,
        });
        if self.case.is_window(planned) {
            return self.case.evidence.region.model.is_private(original) && planned.forms().count() == 1;
        }
        // A copy of a nest may have scalars of its own.
        let is_twin = self.case.is_temporary(planned) && self.case.is_temporary(original);
        let subscripts = &planned.subscripts[usize::from(strip.is_some())..];
        (planned.buffer == original.buffer || is_twin)
            && (planned.width, subscripts.len()) == (original.width, original.subscripts.len())
            && subscripts.iter().zip(&original.subscripts).all(|pair| match pair {
                (Subscript::Computed(a), Subscript::Computed(b)) => self.term(position, *a, *b),
                (a, b) => a == b,
            })
    }

    /// The copy that fills the cell where the loop variables have the values that they have at the reader.
    fn copy_for(&self, cell: &Access) -> Option<usize> {
        let reader = &self.case.sites[self.site];
        self.case.sites[..self.site].iter().rposition(|copy| {
            copy.statement.write == *cell
                && copy.loops.iter().all(|own| reader.loops.iter().any(|nest| nest.var == own.var))
                && self.case.implies(&reader.statement.domain, &copy.statement.domain)
        })
    }
}
