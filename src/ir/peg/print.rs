//! The text of `--emit peg`: each function's skeleton, with every value defined just before its first use and a θ's
//! `next` at the end of its loop.

use std::fmt::{self, Write};

use rustc_hash::FxHashMap;

use super::{ArrayId, At, Function, Loop, LoopId, Node, Piece, Place, Program, Role, Stmt, Storage, Value};
use crate::base::index::IdVec;
use crate::base::semantics::{Op, Scalar, Trap};

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let used = self.functions.values().filter(|function| function.role != Role::Unused);
        let texts: Vec<String> = used.map(|function| Printer::new(self, function).function()).collect();
        f.write_str(&texts.join("\n"))
    }
}

/// Deeper blocks are not indented further, so that the text grows no faster than the program.
const DEEPEST_INDENT: usize = 24;

struct Printer<'a> {
    program: &'a Program,
    function: &'a Function,
    text: String,
    depth: usize,
    shown: IdVec<Value, bool>,
    /// The θs and evals that are in use, by loop.
    of_loop: FxHashMap<LoopId, Vec<Value>>,
}

impl<'a> Printer<'a> {
    fn new(program: &'a Program, function: &'a Function) -> Self {
        let live = function.live_values();
        let mut of_loop: FxHashMap<LoopId, Vec<Value>> = FxHashMap::default();
        for value in function.graph.values().filter(|&value| live[value]) {
            if let Node::Theta(id, _) | Node::Eval(id, _) = function.graph.node(value) {
                of_loop.entry(*id).or_default().push(value);
            }
        }
        let shown = function.graph.values().map(|_| false).collect();
        Printer { program, function, text: String::new(), depth: 0, shown, of_loop }
    }

    fn function(mut self) -> String {
        let function = self.function;
        let params = function.params.iter().enumerate().map(|(index, ty)| {
            let used = function.graph.find(&Node::Param(index as u32));
            format!("{}: {ty}", used.map_or("_".into(), |value| self.name(value)))
        });
        let mut params: Vec<String> = params.collect();
        for (id, array) in function.array_params() {
            let mutable = if array.storage == (Storage::Param { mutable: true }) { "mut " } else { "" };
            params.push(format!("{}: {mutable}{}", self.array(id), self.array_type(id)));
        }
        self.line(format!("fn {}({}) {{", function.name, params.join(", ")));
        self.depth += 1;
        function.array_params().flat_map(|(_, array)| &array.sizes).for_each(|&size| self.define(size));
        function.body.iter().for_each(|stmt| self.stmt(stmt));
        if !function.results.is_empty() {
            function.results.iter().for_each(|&result| self.define(result));
            self.line(format!("return {}", self.list(&function.results)));
        }
        self.text + "}\n"
    }

    fn line(&mut self, line: impl fmt::Display) {
        _ = writeln!(self.text, "{:1$}{line}", "", 2 * self.depth.min(DEEPEST_INDENT));
    }

    fn name(&self, value: Value) -> String {
        let graph = &self.function.graph;
        match (graph.node(value), graph.names.get(&value)) {
            (Node::Const(constant), _) => match constant.ty() {
                Scalar::I64 | Scalar::F64 | Scalar::Bool => constant.to_string(),
                ty => format!("{constant}{ty}"),
            },
            (Node::Base(array), _) => format!("&{}", self.array(*array)),
            (Node::Counter(id), _) => {
                format!("{}.{id}", graph.loops[*id].source.counter.as_deref().unwrap_or("counter"))
            }
            (Node::Finished(id), _) => format!("finished.{id}"),
            (Node::Pass(id, exit), _) => format!("pass.{id}({})", self.name(*exit)),
            (_, Some(name)) => format!("{name}.{}", value.0),
            (_, None) => value.to_string(),
        }
    }

    fn list(&self, values: &[Value]) -> String {
        values.iter().map(|&value| self.name(value)).collect::<Vec<_>>().join(", ")
    }

    fn array(&self, array: ArrayId) -> String {
        format!("{}.{array}", self.function.arrays[array].name)
    }

    fn array_type(&self, array: ArrayId) -> String {
        let array = &self.function.arrays[array];
        format!("[{}]{}", self.list(&array.sizes), array.element)
    }

    fn place(&self, place: &Place) -> String {
        match &place.at {
            At::Cell(indices) => format!("{}[{}]", self.array(place.array), self.list(indices)),
            At::Address(address) => format!("{} at {}", self.array(place.array), self.name(*address)),
        }
    }

    fn part(&self, array: ArrayId, origin: Option<&At>) -> String {
        origin.map_or_else(|| self.array(array), |at| format!("from {}", self.place(&Place { array, at: at.clone() })))
    }

    fn assign(&mut self, value: Value, meaning: String) {
        self.line(format!("{}: {} = {meaning}", self.name(value), self.function.graph.ty(value)));
    }

    /// Shows a pure value and its operands, unless they have been shown. A loop shows its own θs and evals.
    fn define(&mut self, value: Value) {
        let node = self.function.graph.node(value);
        if matches!(node, Node::Theta(..) | Node::Eval(..)) || std::mem::replace(&mut self.shown[value], true) {
            return;
        }
        node.operands().iter().for_each(|&operand| self.define(operand));
        let operands = self.list(node.operands());
        let meaning = match node {
            Node::Op(Op::Cast(to), _) => format!("{operands} as {to}"),
            Node::Op(op, pair) if pair.len() == 2 && !op.name().starts_with(char::is_alphabetic) => {
                format!("{} {} {}", self.name(pair[0]), op.name(), self.name(pair[1]))
            }
            Node::Op(Op::Not, _) => format!("!{operands}"),
            Node::Op(op, _) => format!("{}({operands})", op.name()),
            Node::Phi(_) => format!("φ({operands})"),
            Node::Splat(..) => format!("splat({operands})"),
            Node::Pack(_) => format!("pack({operands})"),
            Node::Lane(lane, _) => format!("lane({operands}, {lane})"),
            Node::Any(_) => format!("any({operands})"),
            Node::Vector(op, _) => format!("{op}({operands})"),
            Node::Reverse(_) => format!("reverse({operands})"),
            _ => return,
        };
        self.assign(value, meaning);
    }

    fn block(&mut self, block: &[Stmt]) {
        self.depth += 1;
        block.iter().for_each(|stmt| self.stmt(stmt));
        self.depth -= 1;
    }

    fn stmt(&mut self, stmt: &Stmt) {
        if !matches!(stmt, Stmt::Loop(_)) {
            self.function.for_each_use(stmt, |value| self.define(value));
        }
        match stmt {
            Stmt::Load { result, place } => self.assign(*result, format!("load {}", self.place(place))),
            Stmt::Store { place, value } => self.line(format!("store {}, {}", self.place(place), self.name(*value))),
            Stmt::MaskedLoad { result, place, mask, offsets } => {
                let offsets = offsets.map(|offsets| format!(" + {}", self.name(offsets))).unwrap_or_default();
                self.assign(*result, format!("load {}{offsets} where {}", self.place(place), self.name(*mask)));
            }
            Stmt::MaskedStore { place, value, mask } => {
                self.line(format!("store {}, {} where {}", self.place(place), self.name(*value), self.name(*mask)));
            }
            Stmt::Check { holds, trap, position } => {
                self.line(format!("check {} else {} (line {})", self.name(*holds), self.trap(trap), position.line));
            }
            &Stmt::Allocate { array, zeroed, .. } => {
                let zeroed = if zeroed { ", zeroed" } else { "" };
                self.line(format!("allocate {}: {}{zeroed}", self.array(array), self.array_type(array)));
            }
            Stmt::Free(array) => self.line(format!("free {}", self.array(*array))),
            &Stmt::Swap([first, second]) => self.line(format!("swap {}, {}", self.array(first), self.array(second))),
            Stmt::Call(call) => {
                let scalars = call.scalars.iter().map(|&value| self.name(value));
                let arrays = call.arrays.iter().enumerate().map(|(k, &array)| self.part(array, call.origin(k)));
                let arguments: Vec<String> = scalars.chain(arrays).collect();
                let results = if call.results.is_empty() { String::new() } else { self.list(&call.results) + " = " };
                let callee = &self.program.functions[call.function].name;
                self.line(format!("{results}call {callee}({})", arguments.join(", ")));
            }
            Stmt::Print(pieces) => {
                let pieces = pieces.iter().map(|piece| match piece {
                    Piece::Text(text) => format!("{text:?}"),
                    Piece::Scalar(value, _) => self.name(*value),
                    Piece::Array(array, _, part) => self.part(*array, part.as_ref().map(|part| &part.origin)),
                    Piece::Stream(stream) => format!("to {stream:?}").to_lowercase(),
                });
                self.line(format!("print {}", pieces.collect::<Vec<_>>().join(", ")));
            }
            Stmt::Input { result, input, .. } => self.assign(*result, format!("input {input:?}").to_lowercase()),
            Stmt::If(branch) => {
                self.line(format!("{} {} {{", if branch.guard { "guard" } else { "if" }, self.name(branch.condition)));
                self.block(&branch.then);
                if !branch.otherwise.is_empty() {
                    self.line("} else {");
                    self.block(&branch.otherwise);
                }
                self.line("}");
            }
            Stmt::Loop(repeat) => self.repeat(repeat),
            Stmt::Probe(probe) => self.line(format!("probe {probe:?}")),
        }
    }

    fn trap(&self, trap: &Trap<Value>) -> String {
        match trap.map(|&value| self.name(value)) {
            Trap::Index { index, length, .. } => format!("index {index} of {length}"),
            Trap::Slice { start, end, length } => format!("slice {start}..{end} of {length}"),
            Trap::DivisionByZero => "division by zero".into(),
            Trap::SizeMismatch { expected, found } => format!("size {found} for {expected}"),
            Trap::StackOverflow => "stack overflow".into(),
            Trap::OutOfMemory => "out of memory".into(),
            Trap::NegativeSize(size) => format!("negative size {size}"),
            Trap::Step(step) => format!("step {step}"),
            Trap::Rule(message) => format!("{message:?}"),
            Trap::Assertion(_) => "assertion".into(),
        }
    }

    fn repeat(&mut self, repeat: &Loop) {
        let (id, graph) = (repeat.id, &self.function.graph);
        let members = self.of_loop.remove(&id).unwrap_or_default();
        let (thetas, evals): (Vec<Value>, Vec<Value>) =
            members.into_iter().partition(|&value| matches!(graph.node(value), Node::Theta(..)));
        let operand = |value: Value, index: usize| graph.node(value).operands()[index];

        thetas.iter().for_each(|&theta| self.define(operand(theta, 0)));
        let range = repeat.range.map_or(String::new(), |range| {
            [range.start, range.end, range.step].into_iter().for_each(|value| self.define(value));
            let [start, end, step] = [range.start, range.end, range.step].map(|value| self.name(value));
            let (order, dots) = (if range.reverse { "rev " } else { "" }, if range.inclusive { "..=" } else { ".." });
            format!(" in {order}{start} {dots} {end} step {step}")
        });
        let work = repeat.parallel.map_or(String::new(), |work| {
            self.define(work);
            format!(", parallel with work {}", self.name(work))
        });
        self.line(format!("loop {id}{range}{work} (line {}) {{", graph.loops[id].source.position.line));
        self.depth += 1;
        for &theta in &thetas {
            self.assign(theta, format!("θ.{id}({})", self.list(graph.node(theta).operands())));
        }
        repeat.head.iter().for_each(|stmt| self.stmt(stmt));
        evals.iter().for_each(|&eval| self.define(operand(eval, 0)));
        self.define(repeat.exit);
        self.line(format!("exit if {}", self.name(repeat.exit)));
        repeat.body.iter().for_each(|stmt| self.stmt(stmt));
        thetas.iter().for_each(|&theta| self.define(operand(theta, 1)));
        self.depth -= 1;
        self.line("}");
        for eval in evals {
            self.assign(eval, format!("eval.{id}({})", self.list(graph.node(eval).operands())));
        }
    }
}
