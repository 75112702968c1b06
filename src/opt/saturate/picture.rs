//! What there is to see in a function's e-graphs: the input, the choice, and the nearest of the other nodes.

use std::collections::BTreeSet;
use std::sync::Arc;

use egg::Id;
use rustc_hash::{FxHashMap, FxHashSet};

use super::epeg::{Epeg, Kind, Term};
use super::extract::{self, Setting};
use super::fragments::Usage;
use super::{Saturated, replay};
use crate::base::semantics::Op;
use crate::config::options::Options;
use crate::ir::peg::{self, Function, LoopLevel, Stmt, Value};

/// An e-graph whose input and choice have more nodes than this is shown a loop at a time.
const LARGEST_WHOLE: usize = 48;
const MOST_OTHER_NODES: usize = 10;
const MOST_NODES_IN_A_CLASS: usize = 4;

pub struct Picture {
    /// Of the loop that is shown. None for the code outside loops.
    pub line: Option<u32>,
    pub classes: Vec<Class>,
    /// How many nodes and classes the whole e-graph has.
    pub size: [usize; 2],
    /// Of the whole input and of the whole choice, where that was taken.
    pub costs: Option<[i64; 2]>,
}

pub struct Class {
    /// The variable that it is, or what the skeleton needs it for.
    pub caption: String,
    pub nodes: Vec<Node>,
}

#[derive(Clone)]
pub struct Node {
    /// Constant operands stand in it, and a dot stands for each of the others.
    pub label: String,
    /// Each with whether it is a θ's next value.
    pub operands: Vec<(usize, bool)>,
    pub is_input: bool,
    pub is_chosen: bool,
    pub cost: Option<i64>,
    /// The axioms that added it.
    pub axioms: Vec<Arc<str>>,
}

pub fn pictures(function: &Function, options: &Options) -> Vec<Picture> {
    let fragments = replay(function, options).0;
    fragments
        .iter()
        .filter(|fragment| !fragment.cold)
        .flat_map(|fragment| Painter::new(function, fragment, options).pictures())
        .collect()
}

struct Painter<'a> {
    function: &'a Function,
    fragment: &'a Saturated,
    epeg: &'a Epeg,
    input: FxHashSet<Term>,
    chosen: FxHashSet<Term>,
    node_costs: FxHashMap<Term, i64>,
    costs: Option<[i64; 2]>,
    captions: FxHashMap<Id, String>,
    axioms: FxHashMap<Term, Vec<Arc<str>>>,
}

impl<'a> Painter<'a> {
    fn new(function: &'a Function, fragment: &'a Saturated, options: &Options) -> Painter<'a> {
        let (imported, epeg) = (&fragment.imported, &fragment.imported.epeg);
        let (roots, branches, input_size) = (&imported.roots, &imported.branches, imported.input_size);
        let setting = Setting { costs: options.machine(), roots, branches, input_size };
        let input: FxHashSet<Term> = epeg.graph.nodes()[..input_size].iter().map(|term| epeg.canonical(term)).collect();
        let extraction = fragment.is_replaced.then(|| extract::extract(epeg, &setting, fragment.limits)).flatten();
        let mut axioms: FxHashMap<Term, Vec<Arc<str>>> = FxHashMap::default();
        for step in &epeg.steps {
            let (made, class) = (epeg.canonical(epeg.graph.id_to_node(step.result)), epeg.find(step.result));
            let is_made =
                |term: &&Term| **term == made || matches!((made.kind, term.kind), (Kind::Open(_), Kind::Theta(_)));
            for term in epeg.terms(class).iter().filter(is_made).filter(|term| !input.contains(term)) {
                let names = axioms.entry(term.clone()).or_default();
                names.extend((!names.contains(&step.reason.name)).then(|| step.reason.name.clone()));
            }
        }
        let mut names: Vec<_> = imported
            .values
            .iter()
            .filter_map(|(value, &class)| Some((function.graph.names.get(value)?, class)))
            .collect();
        names.sort();
        let mut captions: FxHashMap<Id, String> = FxHashMap::default();
        captions.extend(
            roots.iter().map(|&(class, usage)| {
                (epeg.find(class), if usage == Usage::Value { "" } else { "address" }.to_owned())
            }),
        );
        captions.extend(branches.iter().map(|&class| (epeg.find(class), "branch".to_owned())));
        captions.extend(imported.exits.iter().map(|&(_, class)| (epeg.find(class), "exit".to_owned())));
        captions.extend(names.into_iter().map(|(name, class)| (epeg.find(class), name.to_string())));
        Painter {
            function,
            fragment,
            epeg,
            node_costs: extract::node_costs(epeg, &setting),
            costs: imported.input_cost.zip(extraction.as_ref()).map(|(before, after)| [before, after.cost]),
            chosen: extraction.map_or_else(|| input.clone(), |extraction| extraction.terms),
            input,
            captions,
            axioms,
        }
    }

    fn is_constant(&self, class: Id) -> bool {
        self.epeg.facts(class).constant.is_some()
    }

    fn pictures(&self) -> Vec<Picture> {
        let is_needed = |(class, term): &(Id, &Term)| {
            (self.input.contains(term) || self.chosen.contains(term)) && !self.is_constant(*class)
        };
        let mut needed: Vec<(Id, &Term)> = self.epeg.all_terms().filter(is_needed).collect();
        needed.sort();
        if needed.iter().all(|(_, term)| term.operands.is_empty()) {
            return Vec::new();
        }
        if needed.len() <= LARGEST_WHOLE {
            return vec![self.picture(self.fragment.nest, needed)];
        }
        let levels: BTreeSet<LoopLevel> =
            needed.iter().filter(|node| !node.1.operands.is_empty()).map(|node| self.epeg.level(node.0)).collect();
        let of_level =
            |level: LoopLevel| needed.iter().copied().filter(|node| self.epeg.level(node.0) == level).collect();
        levels.into_iter().map(|level| self.picture(level.or(self.fragment.nest), of_level(level))).collect()
    }

    /// Adds the other nodes of the classes in which the choice is not the input, where they need few classes more.
    fn add_others(&self, shown: &mut Vec<(Id, &'a Term)>) {
        let most = shown.len() + MOST_OTHER_NODES;
        let is_changed = |(_, term): &&(Id, &Term)| self.input.contains(term) != self.chosen.contains(term);
        let (changed, unchanged): (Vec<&(Id, &Term)>, Vec<_>) = shown.iter().partition(is_changed);
        let classes: Vec<Id> =
            if changed.is_empty() { unchanged } else { changed }.into_iter().map(|node| node.0).collect();
        for class in classes {
            for term in self.epeg.terms(class) {
                let is_there = |operand: &Id| self.is_constant(*operand) || shown.iter().any(|node| node.0 == *operand);
                let support = |&operand: &Id| {
                    Some((operand, self.epeg.terms(operand).iter().find(|inner| inner.operands.iter().all(is_there))?))
                };
                let missing: Option<Vec<_>> =
                    term.operands.iter().filter(|operand| !is_there(operand)).map(support).collect();
                let has_room =
                    shown.len() < most && shown.iter().filter(|node| node.0 == class).count() < MOST_NODES_IN_A_CLASS;
                if let Some(mut missing) = missing.filter(|_| has_room && !shown.contains(&(class, term))) {
                    missing.dedup();
                    shown.extend(missing.into_iter().chain([(class, term)]));
                }
            }
        }
    }

    fn picture(&self, level: LoopLevel, mut shown: Vec<(Id, &'a Term)>) -> Picture {
        self.add_others(&mut shown);
        let operands =
            shown.iter().flat_map(|node| &node.1.operands).copied().filter(|&operand| !self.is_constant(operand));
        let ids: Vec<Id> =
            shown.iter().map(|node| node.0).chain(operands).collect::<BTreeSet<Id>>().into_iter().collect();
        let class = |&id: &Id| {
            let mut nodes: Vec<Node> =
                shown.iter().filter(|node| node.0 == id).map(|node| self.node(node.1, &ids)).collect();
            nodes.sort_by_key(|node| (!node.is_input, node.is_chosen));
            if nodes.is_empty() {
                nodes.push(self.stand_in(id, &shown));
            }
            let caption = self.captions.get(&id).filter(|caption| nodes.iter().all(|node| node.label != **caption));
            Class { caption: caption.cloned().unwrap_or_default(), nodes }
        };
        Picture {
            line: level.map(|id| self.function.graph.loops[id].source.position.line),
            classes: ids.iter().map(class).collect(),
            size: [self.epeg.all_terms().count(), self.epeg.graph.number_of_classes()],
            costs: self.costs,
        }
    }

    /// Stands for a class of another loop.
    fn stand_in(&self, class: Id, shown: &[(Id, &Term)]) -> Node {
        let is_used_by = |terms: &FxHashSet<Term>| {
            shown.iter().any(|node| terms.contains(node.1) && node.1.operands.contains(&class))
        };
        let leaf = self.epeg.terms(class).iter().find(|term| term.operands.is_empty());
        let label = leaf
            .map(|leaf| self.label(leaf))
            .or_else(|| self.captions.get(&class).cloned())
            .unwrap_or_else(|| "…".into());
        let (is_input, is_chosen) = (is_used_by(&self.input), is_used_by(&self.chosen));
        Node { label, operands: Vec::new(), is_input, is_chosen, cost: None, axioms: Vec::new() }
    }

    fn node(&self, term: &Term, ids: &[Id]) -> Node {
        let operands = term.operands.iter().enumerate().filter_map(|(place, operand)| {
            Some((ids.binary_search(operand).ok()?, place == 1 && matches!(term.kind, Kind::Theta(_))))
        });
        Node {
            label: self.label(term),
            operands: operands.collect(),
            is_input: self.input.contains(term),
            is_chosen: self.chosen.contains(term),
            cost: self.node_costs.get(term).copied().filter(|_| !term.operands.is_empty()),
            axioms: self.axioms.get(term).cloned().unwrap_or_default(),
        }
    }

    fn label(&self, term: &Term) -> String {
        let operand =
            |&class: &Id| self.epeg.facts(class).constant.map_or("•".into(), |constant| constant.to_string());
        let operands: Vec<String> = term.operands.iter().map(operand).collect();
        let name = match term.kind {
            Kind::Leaf(value, _) => return self.leaf(value),
            Kind::Op(Op::Cast(to)) => return format!("{} as {to}", operands[0]),
            Kind::Op(op) if operands.len() == 2 && !op.name().starts_with(char::is_alphabetic) => {
                return operands.join(&format!(" {} ", op.name()));
            }
            Kind::Op(op) => op.name().to_owned(),
            Kind::Phi => "φ".into(),
            Kind::Theta(_) => "θ".into(),
            Kind::Vector(op) => op.to_string(),
            Kind::Lane(lane) => format!("lane {lane}"),
            other => {
                format!("{other:?}").chars().take_while(char::is_ascii_alphabetic).collect::<String>().to_lowercase()
            }
        };
        format!("{name}({})", operands.join(", "))
    }

    fn leaf(&self, value: Value) -> String {
        let function = self.function;
        let mut label = function.graph.names.get(&value).map_or_else(|| value.to_string(), ToString::to_string);
        match *function.graph.node(value) {
            peg::Node::Base(array) => label = format!("&{}", function.arrays[array].name),
            peg::Node::Effect(_) => peg::walk(&function.body, &mut |stmt| match stmt {
                Stmt::Load { result, place } if *result == value => {
                    label = format!("{}[…]", function.arrays[place.array].name)
                }
                _ => {}
            }),
            _ => {}
        }
        label
    }
}
