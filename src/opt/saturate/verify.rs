//! Proves that the function which saturation gave equals its input, without the extractors and without `rebuild`.
//!
//! The input is saturated again, in fresh e-graphs. Each of its values and each class then collects the values of the
//! output that it equals, from the leaves up. A θ of the output is taken on trust at first, where its first value fits;
//! whichever then has a next value that does not fit is struck out, and all is done again. What remains is an induction.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::epeg::Kind;
use super::{Saturated, replay};
use crate::config::audit::{Cause, Proof, Tally, Unproved};
use crate::config::effort;
use crate::config::options::Options;
use crate::ir::peg::{ArrayId, Function, Graph, Loop, LoopId, Node, Program, Role, Stmt, Storage, Value, walk};

pub fn verify(input: &Program, output: &Program, options: &Options, tally: &mut Tally) -> Proof {
    let mut pairs = input.functions.values().zip(output.functions.values()).filter(|pair| pair.0.role != Role::Unused);
    pairs.try_for_each(|(input, output)| {
        let (fragments, finite) = replay(input, options);
        let (loops, arrays, leaves, wanted) = Default::default();
        let mut walk = Walk { input, output, finite, copies: copies(input, output), loops, arrays, leaves, wanted };
        let line = input.position.line;
        walk.function()
            .ok_or_else(|| Unproved::new(line, "saturation keeps the statements of this function", Cause::Undecided))?;
        let mut closure = Closure::new(&walk, &fragments);
        let equals = closure.solve();
        let cause = if closure.is_cut_short { Cause::OutOfWork } else { Cause::Undecided };
        tally.values += walk.wanted.len();
        match walk.wanted.iter().find(|(old, new, _)| !equals[old.0 as usize].contains(new)) {
            Some(&(.., line)) => {
                Err(Unproved::new(line, "a value that extraction chose here equals the one that it replaces", cause))
            }
            None => Ok(()),
        }
    })
}

/// A guess at the number that each loop has in the output, if it was not dropped. Copies of one loop of the source look
/// alike, but a function that is written anew numbers its loops in order.
fn copies(input: &Function, output: &Function) -> FxHashMap<LoopId, LoopId> {
    let [old, new] = [input, output].map(|function| {
        let mut loops = Vec::new();
        walk(&function.body, &mut |stmt| {
            loops.extend(if let Stmt::Loop(repeat) = stmt { Some(repeat.id) } else { None })
        });
        loops
    });
    if old.len() == new.len() {
        old.into_iter().zip(new).collect()
    } else {
        old.into_iter().zip((0..).map(LoopId)).collect()
    }
}

/// Goes through the two skeletons in step.
struct Walk<'a> {
    input: &'a Function,
    output: &'a Function,
    finite: FxHashSet<LoopId>,
    copies: FxHashMap<LoopId, LoopId>,
    /// The loops that have been paired.
    loops: FxHashMap<LoopId, LoopId>,
    arrays: FxHashMap<ArrayId, ArrayId>,
    /// The results of the statements.
    leaves: FxHashMap<Value, Value>,
    /// The values that must be equal, with a line to blame.
    wanted: Vec<(Value, Value, u32)>,
}

impl Walk<'_> {
    fn function(&mut self) -> Option<()> {
        let (input, output) = (self.input, self.output);
        self.arrays.extend(input.array_params().map(|(id, _)| (id, id)));
        self.wanted
            .extend(input.results.iter().zip(&output.results).map(|(&old, &new)| (old, new, input.position.line)));
        self.block(&input.body, &output.body, input.position.line)
    }

    fn is_idle(&self, stmt: &Stmt) -> bool {
        matches!(stmt, Stmt::Loop(repeat) if self.ends(repeat))
            && stmt.blocks().flatten().all(|inner| self.is_idle(inner))
    }

    fn ends(&self, repeat: &Loop) -> bool {
        repeat.finite || self.finite.contains(&repeat.id)
    }

    fn block(&mut self, old: &[Stmt], new: &[Stmt], line: u32) -> Option<()> {
        let mut rest = new.iter().peekable();
        for stmt in old {
            let is_kept = matches!((stmt, rest.peek()), (Stmt::Loop(old), Some(Stmt::Loop(new))) if self.copies[&old.id] == new.id);
            if is_kept || !self.is_idle(stmt) {
                self.stmt(stmt, rest.next()?, line)?;
            }
        }
        rest.next().is_none().then_some(())
    }

    fn stmt(&mut self, old: &Stmt, new: &Stmt, mut line: u32) -> Option<()> {
        let mut operands = [old, new].map(|stmt| {
            let mut operands = Vec::new();
            stmt.for_each_operand(|operand| operands.push(operand));
            operands
        });
        let agree = match (old, new) {
            (Stmt::Loop(old), Stmt::Loop(new)) => {
                line = self.input.graph.loops[old.id].source.position.line;
                self.loops.insert(old.id, new.id);
                self.ends(old) || !new.finite
            }
            (Stmt::Allocate { array: old, .. }, Stmt::Allocate { array: new, .. }) => {
                operands = [self.input.arrays[*old].sizes.clone(), self.output.arrays[*new].sizes.clone()];
                self.arrays.insert(*old, *new).is_none()
            }
            _ => std::mem::discriminant(old) == std::mem::discriminant(new),
        };
        let [old_operands, new_operands] = operands;
        (agree && old_operands.len() == new_operands.len()).then_some(())?;
        self.wanted.extend(old_operands.into_iter().zip(new_operands).map(|(old, new)| (old, new, line)));
        self.leaves.extend(old.results().iter().copied().zip(new.results().iter().copied()));
        old.blocks().zip(new.blocks()).try_for_each(|(old, new)| self.block(old, new, line))
    }
}

/// One way to compute a value of the input or a class. The operands are such things too, by number.
enum Way {
    Is(Value),
    OneOf(Vec<Value>),
    As(usize),
    /// A node of the output, once its operands are filled in.
    Node(Node, SmallVec<[usize; 3]>),
    Eval(LoopId, [usize; 2]),
    Theta(LoopId, [usize; 2]),
}

struct Closure {
    /// The output's graph, which also gets the nodes that are only tried. Those have numbers from `size` on.
    graph: Graph,
    size: usize,
    ways: Vec<(usize, Way)>,
    things: usize,
    /// The θs of the output, by loop and first value.
    thetas: FxHashMap<(LoopId, Value), Vec<Value>>,
    packs: Vec<Value>,
    /// Some combinations of operands were not tried.
    is_cut_short: bool,
}

type Equals = SmallVec<[Value; 2]>;

impl Closure {
    fn new(walk: &Walk, fragments: &[Saturated]) -> Closure {
        let (input, graph) = (&walk.input.graph, walk.output.graph.clone());
        let mut thetas: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for value in graph.values() {
            if let Node::Theta(id, [first, _]) = *graph.node(value) {
                thetas.entry((id, first)).or_default().push(value);
            }
        }
        let packs = graph.values().filter(|&value| matches!(graph.node(value), Node::Pack(_))).collect();
        let mut closure = Closure {
            size: graph.len(),
            graph,
            ways: Vec::new(),
            things: input.len(),
            thetas,
            packs,
            is_cut_short: false,
        };
        closure
            .ways
            .extend(input.values().filter_map(|value| Some((value.0 as usize, Closure::of_value(walk, value)?))));
        fragments.iter().for_each(|fragment| closure.add_fragment(walk, fragment));
        closure
    }

    fn of_value(walk: &Walk, value: Value) -> Option<Way> {
        let (input, output) = (&walk.input.graph, &walk.output.graph);
        let node = input.node(value);
        let operands: SmallVec<[usize; 3]> = node.operands().iter().map(|operand| operand.0 as usize).collect();
        Some(match *node {
            Node::Effect(_) => Way::Is(*walk.leaves.get(&value)?),
            Node::Param(_) => Way::Is(output.find(node)?),
            Node::Base(array) if let storage @ Storage::Table(_) = walk.input.arrays[array].storage => {
                // A table that was inlined twice is two arrays with one address.
                let alike = walk.output.arrays.iter().filter(|(_, new)| new.storage == storage);
                Way::OneOf(alike.filter_map(|(new, _)| output.find(&Node::Base(new))).collect())
            }
            Node::Base(array) => Way::Is(output.find(&Node::Base(*walk.arrays.get(&array)?))?),
            Node::Theta(id, _) => Way::Theta(*walk.loops.get(&id)?, [operands[0], operands[1]]),
            Node::Eval(id, _) => Way::Eval(*walk.loops.get(&id)?, [operands[0], operands[1]]),
            // As in the e-graph, an exit stands for its `Pass`.
            Node::Pass(..) => Way::As(operands[0]),
            _ => Way::Node(node.clone(), operands),
        })
    }

    fn add_fragment(&mut self, walk: &Walk, fragment: &Saturated) {
        let (epeg, first) = (&fragment.imported.epeg, self.things);
        let thing = |class| first + usize::from(epeg.find(class));
        for (class, term) in epeg.all_terms() {
            let (operands, any) =
                (term.operands.iter().map(|&operand| thing(operand)).collect::<SmallVec<[_; 3]>>(), Value(0));
            let blanks = || operands.iter().map(|_| any).collect();
            let node = match term.kind {
                Kind::Const(constant, 1) => Node::Const(constant),
                Kind::Const(constant, lanes) => Node::Splat(lanes, self.graph.constant(constant)),
                Kind::Op(op) => Node::Op(op, blanks()),
                Kind::Phi => Node::Phi([any; 3]),
                Kind::Splat(lanes) => Node::Splat(lanes, any),
                Kind::Pack => Node::Pack(blanks()),
                Kind::Lane(lane) => Node::Lane(lane, any),
                Kind::Reverse => Node::Reverse(any),
                Kind::Vector(op) => Node::Vector(op, blanks()),
                Kind::Any => Node::Any(any),
                kind => {
                    let way = match kind {
                        Kind::Leaf(value, _) => Some(Way::As(value.0 as usize)),
                        Kind::Theta(id) => walk.loops.get(&id).map(|&id| Way::Theta(id, [operands[0], operands[1]])),
                        Kind::Eval(id) => walk.loops.get(&id).map(|&id| Way::Eval(id, [operands[0], operands[1]])),
                        _ => None,
                    };
                    self.ways.extend(way.map(|way| (thing(class), way)));
                    continue;
                }
            };
            self.ways.push((thing(class), Way::Node(node, operands)));
        }
        let roots = fragment.roots.iter().zip(&fragment.imported.roots);
        self.ways.extend(roots.map(|(root, &(class, _))| (root.0.0 as usize, Way::As(thing(class)))));
        self.things += epeg.size();
    }

    /// For each thing, the values of the output that equal it.
    fn solve(&mut self) -> Vec<Equals> {
        let mut users = vec![Vec::new(); self.things];
        for (number, (_, way)) in self.ways.iter().enumerate() {
            way.operands().iter().for_each(|&operand| users[operand].push(number));
        }
        let mut struck: FxHashSet<(usize, Value)> = FxHashSet::default();
        loop {
            let (mut equals, mut trusted) = (vec![Equals::new(); self.things], FxHashSet::default());
            let mut waiting: Vec<usize> = (0..self.ways.len()).rev().collect();
            while let Some(number) = waiting.pop() {
                let (thing, is_theta) = (self.ways[number].0, matches!(self.ways[number].1, Way::Theta(..)));
                for value in
                    self.results(number, &equals).into_iter().filter(|&value| !struck.contains(&(number, value)))
                {
                    trusted.extend(is_theta.then_some((number, value)));
                    if !equals[thing].contains(&value) {
                        equals[thing].push(value);
                        waiting.extend(&users[thing]);
                    }
                }
            }
            trusted.retain(|&(number, theta)| {
                !equals[self.ways[number].1.operands()[1]].contains(&self.graph.node(theta).operands()[1])
            });
            if trusted.is_empty() {
                return equals;
            }
            struck.extend(trusted);
        }
    }

    fn results(&mut self, number: usize, equals: &[Equals]) -> Vec<Value> {
        let way = &self.ways[number].1;
        let combinations =
            way.operands().iter().fold(1, |all: usize, &operand| all.saturating_mul(equals[operand].len()));
        self.is_cut_short |=
            combinations > effort::EXTRACTION_PROOF_CHOICES && !matches!(way, Way::Node(Node::Pack(_), _));
        let extend = |choices: Vec<Equals>, &operand: &usize| {
            let longer = |choice: &Equals| {
                equals[operand].iter().map(|&value| choice.iter().copied().chain([value]).collect()).collect::<Vec<_>>()
            };
            choices.iter().flat_map(longer).take(effort::EXTRACTION_PROOF_CHOICES).collect()
        };
        let choices = || way.operands().iter().fold(vec![Equals::new()], extend).into_iter();
        let mut results: Vec<Value> = match way {
            Way::Is(value) => vec![*value],
            Way::OneOf(values) => values.clone(),
            Way::As(other) => equals[*other].to_vec(),
            // There are too many combinations of lanes to try them all.
            Way::Node(Node::Pack(_), lanes) => {
                let fits = |&pack: &Value| {
                    let own = self.graph.node(pack).operands();
                    own.len() == lanes.len() && own.iter().zip(lanes).all(|(own, &lane)| equals[lane].contains(own))
                };
                self.packs.iter().copied().filter(fits).collect()
            }
            Way::Theta(id, [first, _]) => {
                equals[*first].iter().filter_map(|&first| self.thetas.get(&(*id, first))).flatten().copied().collect()
            }
            Way::Eval(id, _) => choices().map(|operands| self.graph.eval(*id, operands[0], operands[1])).collect(),
            Way::Node(node, _) => {
                let filled = |operands: Equals| {
                    let mut node = node.clone();
                    node.operands_mut().iter_mut().zip(operands).for_each(|(blank, operand)| *blank = operand);
                    node
                };
                choices().map(filled).map(|node| self.graph.add(node)).collect()
            }
        };
        results.retain(|value| (value.0 as usize) < self.size);
        results
    }
}

impl Way {
    fn operands(&self) -> &[usize] {
        match self {
            Way::Is(_) | Way::OneOf(_) => &[],
            Way::As(other) => std::slice::from_ref(other),
            Way::Node(_, operands) => operands,
            Way::Eval(_, operands) | Way::Theta(_, operands) => operands,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::semantics::Op;
    use crate::ir::peg::testing::{Case, Stage};

    const SOURCE: &str = "fn f(n: i64) -> i64 { var h = 0; for i in 0..n { h = rotl(h, 1) ^ i * 77; } return h / 7; }";

    fn verdict(plant: impl Fn(&mut Function)) -> Proof {
        let case = Case::new(SOURCE);
        let input = case.after(Stage::Lower).0;
        let mut output = input.clone();
        crate::opt::saturate::run(
            &mut output,
            &case.options,
            &mut Vec::new(),
            &mut crate::config::audit::Audit::new(false),
        );
        output.functions.values_mut().for_each(plant);
        verify(&input, &output, &case.options, &mut Tally::default())
    }

    #[test]
    fn finds_a_wrong_extraction() {
        assert_eq!(verdict(|_| {}), Ok(()));
        let other_step = verdict(|function| {
            let (graph, step) = (&mut function.graph, Node::Const(77i64.into()));
            let steps = |&theta: &Value| matches!(*graph.node(theta), Node::Theta(_, [_, next]) if graph.node(next).operands().iter().any(|&by| *graph.node(by) == step));
            let theta = graph.values().find(steps).expect("the product became a counter");
            let wrong = graph.constant(76i64);
            let next = graph.op(Op::Add, &[theta, wrong]);
            graph.close_theta(theta, next);
        });
        assert!(other_step.is_err_and(|unproved| unproved.claim.contains("extraction")));
        let unrounded =
            verdict(|function| function.results[0] = function.graph.node(function.results[0]).operands()[0]);
        assert!(unrounded.is_err_and(|unproved| unproved.claim.contains("extraction")));
        assert!(verdict(|function| function.body.clear()).is_err());
    }
}
