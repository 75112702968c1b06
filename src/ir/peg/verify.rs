//! Checks everything that a pass may assume of a PEG. Nodes that nothing uses may be stale, and are not looked at.

use rustc_hash::FxHashMap;

use super::{
    ArrayId, At, Call, Function, Loop, LoopId, LoopLevel, Node, Piece, Place, Program, Role, Stmt, Storage, Value, walk,
};
use crate::base::index::{Id, IdVec};
use crate::base::semantics::{Op, Scalar, Type};

type Checked = Result<(), String>;

macro_rules! require {
    ($holds:expr, $($message:tt)*) => {
        if $holds {} else { return Err(format!($($message)*)); }
    };
}

pub fn verify(program: &Program) -> Checked {
    program.functions.values().filter(|function| function.role != Role::Unused).try_for_each(|function| {
        Verifier::new(program, function).run().map_err(|fault| format!("in the PEG of {}: {fault}", function.name))
    })
}

/// The moments of a loop, counted in statements.
struct Span {
    start: u32,
    test: u32,
    end: u32,
    exit: Value,
    has_range: bool,
}

struct Verifier<'a> {
    program: &'a Program,
    function: &'a Function,
    now: u32,
    level: LoopLevel,
    defined: FxHashMap<Value, u32>,
    allocated: FxHashMap<ArrayId, u32>,
    exists: IdVec<ArrayId, bool>,
    loops: FxHashMap<LoopId, Span>,
    /// Each value that must exist, with the moment and the loop at which it must.
    uses: Vec<(Value, u32, LoopLevel)>,
}

impl<'a> Verifier<'a> {
    fn new(program: &'a Program, function: &'a Function) -> Self {
        let exists = function.arrays.values().map(|array| !matches!(array.storage, Storage::Local(_))).collect();
        let (defined, allocated, loops, uses) = Default::default();
        Verifier { program, function, now: 0, level: None, defined, allocated, exists, loops, uses }
    }

    fn run(mut self) -> Checked {
        let function = self.function;
        for (id, _) in function.array_params() {
            self.sizes(id)?;
        }
        let is_param = function.arrays.values().map(|array| matches!(array.storage, Storage::Param { .. }));
        require!(is_param.rev().is_sorted(), "an array parameter stands after another kind of array");
        self.block(&function.body)?;
        self.now += 1;
        function.results.iter().for_each(|&result| self.read(result));

        let live = function.graph.reachable(self.uses.iter().map(|&(value, ..)| value));
        let mut ready: IdVec<Value, u32> = IdVec::default();
        for value in function.graph.values() {
            let moment = if live[value] { self.node(value, &ready) } else { Ok(0) };
            ready.push(moment.map_err(|fault| format!("{value} = {:?}: {fault}", function.graph.node(value)))?);
        }
        for &(value, moment, level) in &self.uses {
            let node = function.graph.node(value);
            require!(ready[value] < moment, "{value} = {node:?} is used before all that it depends on exists");
            require!(function.graph.is_within(level, function.graph.level(value)), "{value} is used outside its loop");
        }
        Ok(())
    }

    fn read(&mut self, value: Value) {
        self.uses.push((value, self.now, self.level));
    }

    fn expect(&self, value: Value, ty: impl Into<Type>) -> Checked {
        let (found, ty) = (self.function.graph.ty(value), ty.into());
        require!(found == ty, "{value} is {found} where {ty} is needed");
        Ok(())
    }

    fn block(&mut self, block: &[Stmt]) -> Checked {
        let mut open = Vec::new();
        for stmt in block {
            self.now += 1;
            if !matches!(stmt, Stmt::Loop(_)) {
                stmt.for_each_operand(|operand| self.read(operand));
            }
            self.stmt(stmt, &mut open)?;
            for &result in stmt.results() {
                let graph = &self.function.graph;
                require!(matches!(graph.node(result), Node::Effect(_)), "the result {result} is not an effect");
                require!(graph.level(result) == self.level, "the result {result} has the level of another loop");
                require!(self.defined.insert(result, self.now).is_none(), "{result} is defined twice");
            }
        }
        require!(open.is_empty(), "{} is not freed in the block that allocates it", open[0]);
        Ok(())
    }

    fn stmt(&mut self, stmt: &Stmt, open: &mut Vec<ArrayId>) -> Checked {
        match stmt {
            Stmt::Load { result, place } => self.access(place, *result, false),
            Stmt::Store { place, value } => self.access(place, *value, true),
            Stmt::MaskedLoad { result: value, place, mask, .. } | Stmt::MaskedStore { place, value, mask } => {
                self.expect(*mask, self.function.graph.ty(*value).with_element(Scalar::Bool))?;
                self.access(place, *value, matches!(stmt, Stmt::MaskedStore { .. }))
            }
            Stmt::Check { holds, trap, .. } => {
                let mut verdict = self.expect(*holds, Scalar::Bool);
                trap.map(|&value| verdict = verdict.clone().and(self.expect(value, Scalar::I64)));
                verdict
            }
            &Stmt::Allocate { array, .. } => {
                let storage = self.function.arrays[array].storage;
                require!(storage == Storage::Local(self.level), "{array} is allocated in a loop that is not its own");
                require!(self.allocated.insert(array, self.now).is_none(), "{array} is allocated twice");
                self.exists[array] = true;
                open.push(array);
                self.sizes(array)
            }
            &Stmt::Free(array) => {
                require!(open.pop() == Some(array), "{array} is not the last array that its block allocated");
                self.exists[array] = false;
                Ok(())
            }
            &Stmt::Swap(arrays) => {
                let [first, second] = arrays.map(|array| &self.function.arrays[array]);
                let alike = (first.element, first.sizes.len()) == (second.element, second.sizes.len());
                let local = [first, second].iter().all(|array| matches!(array.storage, Storage::Local(_)));
                require!(alike && local, "{} and {} cannot be swapped", arrays[0], arrays[1]);
                arrays.into_iter().try_for_each(|array| self.array(array, true))
            }
            Stmt::Call(call) => self.call(call),
            Stmt::Print(pieces) => pieces.iter().try_for_each(|piece| match *piece {
                Piece::Text(_) | Piece::Stream(_) => Ok(()),
                Piece::Scalar(value, _) => self.expect(value, self.function.graph.ty(value).element),
                Piece::Array(array, _, ref part) => {
                    part.iter().try_for_each(|part| self.at(array, &part.origin))?;
                    self.array(array, false)
                }
            }),
            Stmt::Input { result, input, .. } => self.expect(*result, input.result()),
            Stmt::If(branch) => {
                self.expect(branch.condition, Scalar::Bool)?;
                self.block(&branch.then)?;
                self.block(&branch.otherwise)
            }
            Stmt::Loop(repeat) => self.repeat(repeat),
            Stmt::Probe(_) => Ok(()),
        }
    }

    fn sizes(&mut self, array: ArrayId) -> Checked {
        self.function.arrays[array].sizes.iter().try_for_each(|&size| {
            self.uses.push((size, self.now.max(1), self.level));
            self.expect(size, Scalar::I64)
        })
    }

    fn array(&self, array: ArrayId, is_written: bool) -> Checked {
        require!(self.exists[array], "{array} is used where it does not exist");
        let is_mutable =
            matches!(self.function.arrays[array].storage, Storage::Local(_) | Storage::Param { mutable: true });
        require!(is_mutable || !is_written, "{array} is written but not mutable");
        Ok(())
    }

    fn access(&self, place: &Place, value: Value, is_store: bool) -> Checked {
        self.array(place.array, is_store)?;
        self.at(place.array, &place.at)?;
        self.expect(value, self.function.graph.ty(value).with_element(self.function.arrays[place.array].element))
    }

    fn at(&self, array: ArrayId, at: &At) -> Checked {
        if let At::Cell(indices) = at {
            require!(
                indices.len() == self.function.arrays[array].sizes.len(),
                "{array} gets {} indices",
                indices.len()
            );
        }
        at.values().iter().try_for_each(|&index| self.expect(index, Scalar::I64))
    }

    fn call(&self, call: &Call) -> Checked {
        let callee = &self.program.functions[call.function];
        require!(callee.role != Role::Unused, "{} is called but marked as unused", callee.name);
        let counts = (callee.params.len(), callee.array_params().count(), callee.results.len());
        let fits = counts == (call.scalars.len(), call.arrays.len(), call.results.len());
        require!(fits, "a call of {} does not fit its signature", callee.name);
        call.scalars.iter().zip(&callee.params).try_for_each(|(&value, &ty)| self.expect(value, ty))?;
        for (&array, (_, param)) in call.arrays.iter().zip(callee.array_params()) {
            self.array(array, param.storage == Storage::Param { mutable: true })?;
            require!(self.function.arrays[array].element == param.element, "{array} is passed as another type");
        }
        require!(call.origins.is_sorted_by(|a, b| a.0 < b.0), "the origins of a call are out of order");
        call.origins.iter().try_for_each(|(number, at)| self.at(call.arrays[*number], at))?;
        call.results.iter().zip(&callee.results).try_for_each(|(&ours, &its)| self.expect(ours, callee.graph.ty(its)))
    }

    fn repeat(&mut self, repeat: &Loop) -> Checked {
        let Loop { id, exit, .. } = *repeat;
        require!(self.function.graph.loops[id].parent == self.level, "{id} does not stand in its parent");
        for value in repeat.range.iter().flat_map(|range| [range.start, range.end, range.step]) {
            self.expect(value, Scalar::I64)?;
            self.read(value);
        }
        if let Some(work) = repeat.parallel {
            self.expect(work, Scalar::I64)?;
            self.read(work);
            self.parallel(repeat)?;
        }
        let (start, outer) = (self.now, self.level.replace(id));
        self.block(&repeat.head)?;
        self.now += 1;
        let test = self.now;
        self.expect(exit, Scalar::Bool)?;
        self.read(exit);
        self.block(&repeat.body)?;
        self.now += 1;
        self.level = outer;
        let span = Span { start, test, end: self.now, exit, has_range: repeat.range.is_some() };
        require!(self.loops.insert(id, span).is_none(), "{id} stands twice");
        Ok(())
    }

    fn parallel(&self, repeat: &Loop) -> Checked {
        let graph = &self.function.graph;
        let is_counted = repeat.range.is_some_and(|range| !range.reverse && graph.as_i64(range.step).is_some());
        let runs_to_its_end = repeat.head.is_empty() && *graph.node(repeat.exit) == Node::Finished(repeat.id);
        require!(is_counted && runs_to_its_end, "{} is parallel, but no plain counted loop", repeat.id);
        let mut is_quiet = true;
        walk(&repeat.body, &mut |stmt| match stmt {
            Stmt::Check { .. } | Stmt::Call(_) | Stmt::Print(_) | Stmt::Input { .. } => is_quiet = false,
            Stmt::Loop(inner) => is_quiet &= inner.parallel.is_none(),
            _ => {}
        });
        require!(is_quiet, "{} is parallel, but holds a statement that must keep its order", repeat.id);
        Ok(())
    }

    /// Checks one node, and returns the moment after which it can be computed.
    fn node(&mut self, value: Value, ready: &IdVec<Value, u32>) -> Result<u32, String> {
        let graph = &self.function.graph;
        let node = graph.node(value);
        let older = if let Node::Theta(..) = node { &node.operands()[..1] } else { node.operands() };
        require!(older.iter().all(|operand| operand.index() < value.index()), "it has a younger operand");
        self.types(value)?;
        let span = |id: LoopId| self.loops.get(&id).ok_or_else(|| format!("{id} is not in the skeleton"));
        let missing = || "no statement defines it".to_string();
        Ok(match *node {
            Node::Effect(_) => *self.defined.get(&value).ok_or_else(missing)?,
            Node::Base(array) => match self.function.arrays[array].storage {
                Storage::Local(level) => {
                    require!(graph.level(value) == level, "its level is not that of its array");
                    *self.allocated.get(&array).ok_or_else(missing)?
                }
                _ => 0,
            },
            Node::Counter(id) | Node::Finished(id) => {
                require!(span(id)?.has_range, "its loop has no range");
                span(id)?.start
            }
            Node::Theta(id, [init, next]) => {
                let Span { start, end, .. } = *span(id)?;
                self.uses.extend([(init, start, graph.loops[id].parent), (next, end, Some(id))]);
                start
            }
            Node::Eval(id, [inside, pass]) => {
                let Span { test, end, exit, .. } = *span(id)?;
                require!(*graph.node(pass) == Node::Pass(id, exit), "its pass is not that of the loop's exit");
                self.uses.push((inside, test, Some(id)));
                end
            }
            Node::Pass(..) => u32::MAX,
            _ => {
                let nested = older.iter().all(|&operand| graph.is_within(graph.level(value), graph.level(operand)));
                require!(nested, "its operands vary in loops that are not nested");
                older.iter().map(|&operand| ready[operand]).max().unwrap_or(0)
            }
        })
    }

    fn types(&self, value: Value) -> Checked {
        let graph = &self.function.graph;
        let ty = graph.ty(value);
        require!(ty.lanes.is_power_of_two(), "it has {} lanes", ty.lanes);
        let all = |operands: &[Value], ty: Type| operands.iter().try_for_each(|&operand| self.expect(operand, ty));
        match graph.node(value) {
            Node::Param(index) => {
                require!(self.function.params.get(*index as usize) == Some(&ty), "the function has no such parameter");
                Ok(())
            }
            Node::Op(op, operands) => {
                let first = graph.ty(operands[0]);
                require!(operands.len() == op.arity(), "it has the wrong number of operands");
                require!(op.accepts(first.element) && !matches!(op, Op::Gt | Op::Ge), "it cannot take {first}");
                all(operands, first)
            }
            Node::Phi([condition, arms @ ..]) => {
                self.expect(*condition, Scalar::Bool).or(self.expect(*condition, ty.with_element(Scalar::Bool)))?;
                all(arms, ty)
            }
            Node::Theta(_, operands) => all(operands, ty),
            node @ (Node::Splat(..) | Node::Pack(_)) => all(node.operands(), ty.element.into()),
            &Node::Any(mask) => self.expect(mask, graph.ty(mask).with_element(Scalar::Bool)),
            Node::Vector(op, operands) => {
                let types: Vec<Type> = operands.iter().map(|&operand| graph.ty(operand)).collect();
                require!(op.accepts(&types), "it cannot take {}", types[0]);
                Ok(())
            }
            Node::Lane(lane, vector) => {
                require!(*lane < graph.ty(*vector).lanes, "its operand has no such lane");
                Ok(())
            }
            _ => Ok(()),
        }
    }
}
