//! Runs a function's PEG on terms. Both arms of a branch are run and then joined, and a loop's body is run once.
//!
//! Values go on being computed after a trap. They then mean nothing, since `running` is false and the history is frozen.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::Side;
use crate::base::semantics::{Constant, FunctionId, Op, Scalar};
use crate::ir::peg::{self, ArrayId, At, Call, Function, If, Loop, LoopId, Node, Piece, Range, Stmt, Storage, Value};
use crate::ir::tree::{self, Param, SizeRule};
use crate::logic::{BOOL, INDEX, Output, Prover, Sort, State, Substitution, System, Term, Terms, Var};

pub const GREATEST_RANK: usize = 8;

/// All that a run can change.
#[derive(Clone)]
pub struct World {
    /// It has neither trapped nor entered a loop that never ends.
    pub running: Term,
    /// Its input, its output and its calls so far, in order.
    pub history: Term,
    /// For each array that exists, its cell at `Executor::cell`.
    pub arrays: Vec<Term>,
}

pub struct Executor<'a> {
    pub prover: &'a mut Prover,
    pub side: &'a Side,
    pub cell: &'a [Var],
    pub world: World,
    /// The functions that may be taken to equal their namesakes, and those of them that were.
    pub trusted: &'a BTreeSet<&'a str>,
    pub relied_on: &'a mut BTreeSet<String>,
    /// Looks into a trusted function too, unless it is being run already.
    pub inlines: bool,
    pub stack: Vec<FunctionId>,
}

/// An array of the world, or a row or slice of one.
#[derive(Clone)]
pub struct View {
    slot: usize,
    /// For each dimension of the whole array, where the view starts, unless at 0.
    origin: Vec<Option<Term>>,
}

impl View {
    pub fn whole(slot: usize, rank: usize) -> View {
        View { slot, origin: vec![None; rank] }
    }

    /// The indices in the whole array of the cell that has these in the view.
    fn cell(&self, terms: &mut Terms, indices: &[Term]) -> Vec<Term> {
        let zero = terms.integer(Scalar::I64, 0);
        let own = std::iter::repeat_n(&zero, self.origin.len() - indices.len()).chain(indices);
        own.zip(&self.origin).map(|(&index, start)| start.map_or(index, |start| terms.add(start, index))).collect()
    }
}

/// One call of a function.
pub struct Frame<'a> {
    function: &'a Function,
    values: FxHashMap<Value, Term>,
    views: FxHashMap<ArrayId, View>,
    thetas: FxHashMap<LoopId, Vec<Value>>,
    finished: FxHashMap<LoopId, System>,
}

impl<'a> Executor<'a> {
    pub fn frame(&mut self, id: FunctionId, scalars: &[Term], views: impl IntoIterator<Item = View>) -> Frame<'a> {
        let function = &self.side.peg.functions[id];
        let (mut values, mut thetas) = (FxHashMap::default(), FxHashMap::<_, Vec<_>>::default());
        self.prover.terms.spend(function.graph.len() as u64);
        for value in function.graph.values() {
            match *function.graph.node(value) {
                Node::Param(number) => _ = values.insert(value, scalars[number as usize]),
                Node::Theta(id, _) => thetas.entry(id).or_default().push(value),
                _ => {}
            }
        }
        let mut views: FxHashMap<_, _> = function.arrays.ids().zip(views).collect();
        for (array, declared) in function.arrays.iter() {
            if let Storage::Table(table) = declared.storage {
                let (table, terms) = (&self.side.peg.tables[table], &mut self.prover.terms);
                let (start, indices) = (terms.integer(Scalar::I64, 0), terms.indices(self.cell));
                let rows = table.sizes.iter().zip(indices);
                let offset =
                    rows.fold(start, |offset, (&size, index)| terms.combination(0, &[(size, offset), (1, index)]));
                views.insert(array, View::whole(self.world.arrays.len(), table.sizes.len()));
                self.world.arrays.push(terms.table(&table.cells, table.element, offset));
            }
        }
        Frame { function, values, views, thetas, finished: FxHashMap::default() }
    }

    /// Runs a function of scalars that has a result.
    pub fn result_of(&mut self, id: FunctionId, scalars: &[Term]) -> Option<Term> {
        let mut frame = self.frame(id, scalars, []);
        let function = frame.function;
        self.block(&mut frame, &function.body)?;
        Some(self.value(&mut frame, function.results[0]))
    }

    fn value(&mut self, frame: &mut Frame, value: Value) -> Term {
        if let Some(&term) = frame.values.get(&value) {
            return term;
        }
        let graph = &frame.function.graph;
        let term = match *graph.node(value) {
            Node::Const(constant) => self.prover.terms.constant(constant),
            Node::Op(op, ref operands) => {
                let terms = self.values(frame, operands);
                self.prover.terms.apply(op, graph.ty(operands[0]).element, &terms)
            }
            Node::Phi(operands) => {
                let terms = self.values(frame, &operands);
                self.prover.terms.choice(terms[0], terms[1], terms[2])
            }
            Node::Eval(id, [inner, _]) => {
                let inner = self.value(frame, inner);
                self.at_end(&frame.finished[&id], inner)
            }
            ref node => unreachable!("{node:?} is bound by its statement, or is made by the optimizer"),
        };
        frame.values.insert(value, term);
        term
    }

    fn values(&mut self, frame: &mut Frame, values: &[Value]) -> Vec<Term> {
        values.iter().map(|&value| self.value(frame, value)).collect()
    }

    fn at_end(&mut self, system: &System, term: Term) -> Term {
        let mut end = self.prover.terms.at_end(system, |terms, var| terms.mentions(term, var));
        self.prover.terms.substitute(term, &mut end)
    }

    /// `None` where the work ran out, or a recursive function has no equal to stand for it.
    pub fn block(&mut self, frame: &mut Frame, block: &[Stmt]) -> Option<()> {
        let arrays = self.world.arrays.len();
        block.iter().try_for_each(|stmt| self.stmt(frame, stmt))?;
        self.world.arrays.truncate(arrays);
        Some(())
    }

    fn stmt(&mut self, frame: &mut Frame, stmt: &Stmt) -> Option<()> {
        match stmt {
            Stmt::Load { result, place } => {
                let indices = self.values(frame, place.at.values());
                frame.values.insert(*result, self.read(&frame.views[&place.array], &indices));
            }
            Stmt::Store { place, value } => {
                let (indices, value) = (self.values(frame, place.at.values()), self.value(frame, *value));
                let (view, terms) = (&frame.views[&place.array], &mut self.prover.terms);
                let pairs = terms.indices(self.cell).into_iter().zip(view.cell(terms, &indices));
                let hits: Vec<Term> = pairs.map(|(a, b)| terms.equals(a, b)).collect();
                self.write(view, &hits, value);
            }
            Stmt::Swap([a, b]) => self.world.arrays.swap(frame.views[a].slot, frame.views[b].slot),
            Stmt::Check { holds, .. } => {
                let holds = self.value(frame, *holds);
                self.require(holds);
            }
            Stmt::Allocate { array, .. } => {
                let declared = &frame.function.arrays[*array];
                frame.views.insert(*array, View::whole(self.world.arrays.len(), declared.sizes.len()));
                self.world.arrays.push(self.prover.terms.constant(Constant::zero(declared.element)));
            }
            Stmt::Free(_) | Stmt::Probe(_) => {}
            Stmt::MaskedLoad { .. } | Stmt::MaskedStore { .. } => unreachable!("only code without vectors is compared"),
            Stmt::Call(call) => {
                let results = self.call(frame, call, self.inlines)?;
                frame.values.extend(call.results.iter().copied().zip(results));
            }
            Stmt::Print(pieces) => {
                let history =
                    pieces.iter().fold(self.world.history, |history, piece| self.print(frame, history, piece));
                self.record(history);
            }
            Stmt::Input { result, input, .. } => {
                let history = self.prover.terms.symbol(&format!("read {input:?}"), Sort::Opaque, &[self.world.history]);
                frame.values.insert(*result, self.outcome(history, input.result()));
                self.may_stop(history);
            }
            Stmt::If(branch) => self.branch(frame, branch)?,
            Stmt::Loop(repeat) => self.repeat(frame, repeat)?,
        }
        (!self.prover.terms.is_exhausted()).then_some(())
    }

    fn require(&mut self, condition: Term) {
        self.world.running = self.prover.terms.and(&[self.world.running, condition]);
    }

    fn record(&mut self, history: Term) {
        self.world.history = self.prover.terms.choice(self.world.running, history, self.world.history);
    }

    fn outcome(&mut self, history: Term, ty: Scalar) -> Term {
        self.prover.terms.symbol("result", ty.into(), &[history])
    }

    /// Records an event after which the run may not go on.
    fn may_stop(&mut self, history: Term) {
        self.record(history);
        let returns = self.prover.terms.symbol("returns", BOOL, &[history]);
        self.require(returns);
    }

    fn read(&mut self, view: &View, indices: &[Term]) -> Term {
        let mut at = Substitution::of(self.cell, &view.cell(&mut self.prover.terms, indices));
        self.prover.terms.substitute(self.world.arrays[view.slot], &mut at)
    }

    /// Changes the cells for which all of `conditions` hold.
    fn write(&mut self, view: &View, conditions: &[Term], value: Term) {
        let (hit, cell) = (self.prover.terms.and(conditions), &mut self.world.arrays[view.slot]);
        *cell = self.prover.terms.choice(hit, value, *cell);
    }

    fn view(&mut self, frame: &mut Frame, array: ArrayId, origin: Option<&At>) -> View {
        let view = frame.views[&array].clone();
        let Some(origin) = origin.map(|origin| self.values(frame, origin.values())) else { return view };
        View { origin: view.cell(&mut self.prover.terms, &origin).into_iter().map(Some).collect(), ..view }
    }

    fn contents(&mut self, view: &View, sizes: &[Term]) -> Term {
        let vars = &self.cell[..sizes.len()];
        let indices = self.prover.terms.indices(vars);
        let cell = self.read(view, &indices);
        self.prover.terms.array(sizes, vars, cell)
    }

    fn print(&mut self, frame: &mut Frame, history: Term, piece: &Piece) -> Term {
        let function = frame.function;
        let (ty, format, printed) = match *piece {
            Piece::Text(ref text) => return self.prover.terms.text(history, text),
            Piece::Stream(stream) => return self.prover.terms.symbol(&format!("{stream:?}"), Sort::Opaque, &[history]),
            Piece::Scalar(value, format) => (function.graph.ty(value).element, format, self.value(frame, value)),
            Piece::Array(array, format, ref part) => {
                let view = self.view(frame, array, part.as_ref().map(|part| &part.origin));
                let sizes = self.values(frame, part.as_ref().map_or(&function.arrays[array].sizes, |part| &part.sizes));
                (function.arrays[array].element, format, self.contents(&view, &sizes))
            }
        };
        self.prover.terms.symbol(&format!("print {ty} {format:?}"), Sort::Opaque, &[history, printed])
    }

    pub fn call(&mut self, frame: &mut Frame, call: &Call, inlines: bool) -> Option<Vec<Term>> {
        let (scalars, name) = (self.values(frame, &call.scalars), &*self.side.peg.functions[call.function].name);
        let views: Vec<View> =
            call.arrays.iter().enumerate().map(|(n, &array)| self.view(frame, array, call.origin(n))).collect();
        let arrays = self.world.arrays.len();
        let mut inside = self.frame(call.function, &scalars, views);
        let (callee, is_trusted) = (inside.function, self.trusted.contains(name));
        let results = if !self.stack.contains(&call.function) && (inlines || !is_trusted) {
            self.stack.push(call.function);
            self.block(&mut inside, &callee.body)?;
            self.stack.pop();
            self.values(&mut inside, &callee.results)
        } else {
            is_trusted.then(|| self.relied_on.insert(name.to_owned()))?;
            self.call_unseen(&mut inside, &self.side.tree.functions[call.function], &scalars)
        };
        self.world.arrays.truncate(arrays);
        Some(results)
    }

    /// All that is known of such a call is that its effects follow from its arguments and the history.
    fn call_unseen(&mut self, inside: &mut Frame, callee: &tree::Function, scalars: &[Term]) -> Vec<Term> {
        // The sizes are in the arrays already.
        let bound = callee.sizes.iter().filter(|size| matches!(size.rule, SizeRule::Binds(_))).count();
        let declared = callee.params.iter().filter(|param| matches!(param, Param::Scalar(_))).count();
        let mut operands = [&[self.world.history], &scalars[bound..bound + declared]].concat();
        let params: Vec<_> =
            inside.function.array_params().map(|(id, array)| (id, array, self.values(inside, &array.sizes))).collect();
        operands.extend(params.iter().map(|(id, _, sizes)| self.contents(&inside.views[id], sizes)));
        let history = self.prover.terms.symbol(&format!("call {}", callee.name), Sort::Opaque, &operands);
        for (id, array, sizes) in params.iter().filter(|param| param.1.storage == Storage::Param { mutable: true }) {
            let (view, terms) = (&inside.views[id], &mut self.prover.terms);
            let starts = terms.indices(self.cell).into_iter().zip(view.cell(terms, &[]));
            let offsets: Vec<Term> = starts.map(|(index, start)| terms.subtract(index, start)).collect();
            let (fixed, own) = offsets.split_at(offsets.len() - sizes.len());
            let mut within: Vec<Term> = fixed.iter().map(|&offset| terms.is_zero(offset)).collect();
            within.extend(own.iter().zip(sizes).map(|(&offset, &size)| terms.less(offset, size, false)));
            let cell = terms.symbol(&format!("array {id}"), array.element.into(), &[&[history], own].concat());
            self.write(view, &within, cell);
        }
        self.may_stop(history);
        let result =
            |(k, &ty): (usize, &Scalar)| self.prover.terms.symbol(&format!("result {k}"), ty.into(), &[history]);
        callee.results.iter().enumerate().map(result).collect()
    }

    fn written_by(&self, call: &Call) -> impl Iterator<Item = ArrayId> {
        let params = self.side.peg.functions[call.function].array_params().zip(&call.arrays);
        params.filter(|((_, param), _)| param.storage == Storage::Param { mutable: true }).map(|pair| *pair.1)
    }

    fn branch(&mut self, frame: &mut Frame, branch: &If) -> Option<()> {
        let (condition, before) = (self.value(frame, branch.condition), self.world.clone());
        self.block(frame, &branch.then)?;
        let then = std::mem::replace(&mut self.world, before);
        self.block(frame, &branch.otherwise)?;
        let World { running, history, arrays } = &mut self.world;
        for (otherwise, then) in [running, history]
            .into_iter()
            .chain(arrays)
            .zip([then.running, then.history].into_iter().chain(then.arrays))
        {
            *otherwise = self.prover.terms.choice(condition, then, *otherwise);
        }
        Some(())
    }

    /// Adds a state to a loop, and gives its value at the start of an iteration.
    fn carry(&mut self, system: &mut System, rank: usize, first: Term) -> Term {
        let state = State { var: self.prover.terms.fresh(), rank, first, next: first };
        system.states.push(state);
        self.prover.terms.current(system, &state)
    }

    fn repeat(&mut self, frame: &mut Frame, repeat: &Loop) -> Option<()> {
        let (function, thetas) = (frame.function, frame.thetas.remove(&repeat.id).unwrap_or_default());
        let (iteration, exit) = (self.prover.terms.fresh(), self.prover.terms.constant(false));
        let mut system = System { iteration, indices: self.cell.to_vec(), count: None, exit, states: Vec::new() };
        let written = self.written_in(frame, repeat);
        self.world.running = self.carry(&mut system, 0, self.world.running);
        self.world.history = self.carry(&mut system, 0, self.world.history);
        for &(slot, rank) in &written {
            self.world.arrays[slot] = self.carry(&mut system, rank, self.world.arrays[slot]);
        }
        for &theta in &thetas {
            let first = self.value(frame, function.graph.node(theta).operands()[0]);
            frame.values.insert(theta, self.carry(&mut system, 0, first));
        }
        if let Some(range) = repeat.range {
            let nodes = [Node::Counter(repeat.id), Node::Finished(repeat.id)].map(|node| function.graph.find(&node));
            let terms = self.range(frame, &mut system, range);
            frame.values.extend(nodes.into_iter().zip(terms).filter_map(|(node, term)| Some((node?, term))));
        }

        let at_start = self.world.clone();
        self.block(frame, &repeat.head)?;
        system.exit = self.value(frame, repeat.exit);
        let after_head = self.world.clone();
        self.block(frame, &repeat.body)?;
        let mut nexts = vec![self.world.running, self.world.history];
        nexts.extend(written.iter().map(|&(slot, _)| self.world.arrays[slot]));
        nexts.extend(thetas.iter().map(|&theta| self.value(frame, function.graph.node(theta).operands()[1])));
        system.states.iter_mut().zip(nexts).for_each(|(state, next)| state.next = next);

        self.world.running = self.at_end(&system, after_head.running);
        self.world.history = self.at_end(&system, after_head.history);
        for &(slot, _) in &written {
            self.world.arrays[slot] = self.at_end(&system, after_head.arrays[slot]);
        }
        if !repeat.finite {
            let (running, history) = (self.at_end(&system, at_start.running), self.at_end(&system, at_start.history));
            let terms = &mut self.prover.terms;
            let (ends, hung) =
                (terms.output(&system, Output::Ends, &[]), terms.symbol("hang", Sort::Opaque, &[history]));
            let endless = terms.choice(running, hung, history);
            self.world.history = terms.choice(ends, self.world.history, endless);
            self.require(ends);
        }
        frame.finished.insert(repeat.id, system);
        Some(())
    }

    /// The slots and ranks of the arrays from outside a loop that it may write.
    fn written_in(&self, frame: &Frame, repeat: &Loop) -> BTreeSet<(usize, usize)> {
        let mut arrays = Vec::new();
        for block in [&repeat.head, &repeat.body] {
            peg::walk(block, &mut |stmt| match stmt {
                Stmt::Store { place, .. } => arrays.push(place.array),
                Stmt::Call(call) => arrays.extend(self.written_by(call)),
                Stmt::Swap(both) => arrays.extend(both),
                _ => {}
            });
        }
        let outside = |array: ArrayId| frame.views.get(&array).map(|view| (view.slot, view.origin.len()));
        arrays.into_iter().filter_map(outside).collect()
    }

    /// Gives the loop its count, and returns its counter and whether it is finished.
    fn range(&mut self, frame: &mut Frame, system: &mut System, range: Range) -> [Term; 2] {
        let [start, end, step] = [range.start, range.end, range.step].map(|value| self.value(frame, value));
        let terms = &mut self.prover.terms;
        let starts = terms.apply(if range.inclusive { Op::Le } else { Op::Lt }, Scalar::I64, &[start, end]);
        let span = terms.combination(-i64::from(!range.inclusive), &[(1, end), (-1, start)]);
        let (last, iteration) =
            (terms.apply(Op::Div, Scalar::U64, &[span, step]), terms.variable(system.iteration, INDEX, &[]));
        let place = if range.reverse { terms.subtract(last, iteration) } else { iteration };
        let way = terms.multiply(place, step);
        let (counter, count, zero) = (terms.add(start, way), terms.offset(last, 1), terms.integer(Scalar::I64, 0));
        let count = terms.choice(starts, count, zero);
        let (is_short, is_empty) = (terms.less(zero, count, false), terms.not(starts));
        let fits = terms.implies(starts, is_short);
        if !range.inclusive || self.prover.follows(fits) {
            system.count = Some(count);
            return [counter, self.prover.terms.at_most(count, iteration, false)];
        }
        // All 2^64 values may be visited, which no count can say.
        let finished = self.carry(system, 0, is_empty);
        let was_last = self.prover.terms.equals(iteration, last);
        system.states.last_mut().into_iter().for_each(|state| state.next = was_last);
        [counter, finished]
    }
}
