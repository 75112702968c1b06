//! One instance of a statement, or one for each lane. Terms are computed on demand, in the form that is asked for.

use rustc_hash::FxHashMap;

use super::Generator;
use crate::analysis::affine::Var;
use crate::base::semantics::Op;
use crate::ir::peg::{If, Node, Stmt, Value};
use crate::opt::polyhedral::lanes::{Way, ways};
use crate::opt::polyhedral::model::{Access, Check, Fold, LaneOrder, Statement, Subscript, Term};
use crate::opt::vectors::{by_power_of_two, lanewise};

struct Instance<'i, 'g, 'a> {
    out: &'i mut Generator<'g, 'a>,
    statement: &'i Statement,
    /// The vector loop. Outside one, every term is uniform.
    var: Var,
    lanes: u8,
    ways: Vec<Way>,
    varying: Vec<bool>,
    scalars: FxHashMap<(usize, u8), Value>,
    vectors: FxHashMap<usize, Value>,
}

impl<'g, 'a> Generator<'g, 'a> {
    fn instance<'i>(&'i mut self, statement: &'i Statement, order: LaneOrder) -> Instance<'i, 'g, 'a> {
        let (var, lanes) = self.vector.unwrap_or((Var(u32::MAX), 1));
        let ways = match lanes {
            1 => vec![Way::Uniform; statement.terms.len()],
            _ => ways(statement, order, var, self.options, |access| self.is_at_hand(access)),
        };
        let varying = ways.iter().map(|&way| way != Way::Uniform).collect();
        Instance {
            out: self,
            statement,
            var,
            lanes,
            ways,
            varying,
            scalars: FxHashMap::default(),
            vectors: FxHashMap::default(),
        }
    }

    pub(super) fn statement(&mut self, statement: &Statement) {
        self.mark(statement);
        let order = match statement.order {
            _ if self.vector.is_none() => LaneOrder::InTurn,
            LaneOrder::Folded(_) if !self.is_at_hand(&statement.write) => LaneOrder::InTurn,
            order => order,
        };
        let mut instance = self.instance(statement, order);
        if let Some(check) = &statement.check {
            return instance.check(check);
        }
        match order {
            LaneOrder::InTurn => instance.in_turn(),
            LaneOrder::Folded(Fold::Horner { factor, addend }) => instance.horner(factor, addend),
            LaneOrder::Together | LaneOrder::Folded(Fold::By(_)) => instance.together(),
        }
    }

    /// The value of a term that is the same in every iteration.
    pub(super) fn invariant(&mut self, statement: &Statement, term: usize) -> Value {
        self.instance(statement, LaneOrder::InTurn).lane(term, 0)
    }
}

impl Instance<'_, '_, '_> {
    fn add(&mut self, node: Node) -> Value {
        self.out.graph().add(node)
    }

    /// All lanes are tested at once, and only a failure goes through them in turn.
    fn check(&mut self, check: &Check) {
        let (root, mut checks) = (self.statement.value, Vec::new());
        let failure = self.varying[root].then(|| {
            let holds = self.vector(root);
            let fails = self.out.graph().op(Op::Not, &[holds]);
            self.add(Node::Any(fails))
        });
        for lane in 0..if failure.is_some() { self.lanes } else { 1 } {
            let (holds, trap) = (self.lane(root, lane), check.trap.map(|&term| self.lane(term, lane)));
            checks.push(Stmt::Check { holds, trap, position: check.position });
        }
        match failure {
            Some(failure) => {
                let condition = self.out.graph().op(Op::Not, &[failure]);
                self.out.block.push(Stmt::If(If { condition, then: Vec::new(), otherwise: checks, guard: true }));
            }
            None => self.out.block.extend(checks),
        }
    }

    fn in_turn(&mut self) {
        let write = &self.statement.write;
        let in_cell = self.out.is_cell(write);
        if in_cell && write.has(self.var) {
            let lanes = (0..self.lanes).map(|lane| self.lane(self.statement.value, lane)).collect();
            let vector = self.add(Node::Pack(lanes));
            self.out.cells.insert(write.clone(), vector);
            return;
        }
        for lane in 0..self.lanes {
            let (value, computed) = (self.lane(self.statement.value, lane), self.computed(write, lane));
            match in_cell {
                true => _ = self.out.cells.insert(write.clone(), value),
                false => self.out.store(&write.shifted(self.var, lane.into()), value, &computed),
            }
        }
    }

    fn together(&mut self) {
        let (write, root) = (&self.statement.write, self.statement.value);
        let stride = write.stride_given(self.var, &self.varying);
        if self.out.is_cell(write) {
            let value = self.vector(root);
            self.out.cells.insert(write.clone(), value);
        } else if matches!(stride, Some(1 | -1)) {
            let (value, computed) = (self.vector(root), self.computed(write, 0));
            self.out.store_lanes(write, stride, value, &computed);
        } else {
            let lanes: Vec<_> =
                (0..self.lanes).map(|lane| (lane, self.lane(root, lane), self.computed(write, lane))).collect();
            for (lane, value, computed) in lanes {
                self.out.store(&write.shifted(self.var, lane.into()), value, &computed);
            }
        }
    }

    /// The last subscript of a partial result says how many iterations one trip of the loop takes.
    fn horner(&mut self, factor: usize, addend: usize) {
        let write = &self.statement.write;
        let group = write.forms().next_back().map_or(1, |form| form.constant());
        let (factor, addend, partial) = (self.lane(factor, 0), self.vector(addend), self.out.cell(write));
        let addend = self.out.reversed_if(self.statement.folds_backwards(self.var), addend);
        let value = self.out.horner_step(partial, factor, group as u32, addend);
        self.out.cells.insert(write.clone(), value);
    }

    fn computed(&mut self, access: &Access, lane: u8) -> Vec<Value> {
        let term = |subscript: &Subscript| if let Subscript::Computed(term) = subscript { Some(*term) } else { None };
        access.subscripts.iter().filter_map(term).map(|term| self.lane(term, lane)).collect()
    }

    fn lane(&mut self, term: usize, lane: u8) -> Value {
        let lane = if self.varying[term] { lane } else { 0 };
        if let Some(&value) = self.scalars.get(&(term, lane)) {
            return value;
        }
        let statement = self.statement;
        let value = match &statement.terms[term].0 {
            _ if self.ways[term] == Way::Vector => {
                let vector = self.vector(term);
                self.add(Node::Lane(lane, vector))
            }
            Term::Constant(constant) => self.out.graph().constant(*constant),
            Term::Symbol(symbol) => self.out.walk.value(*symbol),
            Term::Form(form) => {
                let form = &statement.forms[*form];
                self.out.form(&(form.clone() + form.coefficient(self.var) * i64::from(lane)))
            }
            Term::Read(read) if self.out.is_cell(&statement.reads[*read]) => {
                let cell = self.out.cell(&statement.reads[*read]);
                if self.out.graph().ty(cell).is_vector() { self.add(Node::Lane(lane, cell)) } else { cell }
            }
            Term::Read(read) => {
                let computed = self.computed(&statement.reads[*read], lane);
                self.out.load(&statement.reads[*read].shifted(self.var, lane.into()), 1, &computed)
            }
            Term::Op(op, operands) => {
                let operands = operands.iter().map(|&operand| self.lane(operand, lane)).collect();
                self.add(Node::Op(*op, operands))
            }
            Term::Select(operands) => {
                let operands = operands.map(|operand| self.lane(operand, lane));
                self.add(Node::Phi(operands))
            }
        };
        self.scalars.insert((term, lane), value);
        value
    }

    fn vector(&mut self, term: usize) -> Value {
        if let Some(&value) = self.vectors.get(&term) {
            return value;
        }
        let statement = self.statement;
        let value = match &statement.terms[term].0 {
            _ if self.ways[term] == Way::Lanes => {
                let lanes = (0..self.lanes).map(|lane| self.lane(term, lane)).collect();
                self.add(Node::Pack(lanes))
            }
            Term::Form(form) if self.varying[term] => {
                let step = statement.forms[*form].coefficient(self.var);
                let steps = (0..self.lanes).map(|lane| self.out.graph().constant(step * i64::from(lane))).collect();
                let (first, steps) = (self.lane(term, 0), self.add(Node::Pack(steps)));
                let first = self.add(Node::Splat(self.lanes, first));
                self.out.op(Op::Add, first, steps)
            }
            Term::Read(read) if self.varying[term] => {
                let read = &statement.reads[*read];
                if self.out.is_cell(read) {
                    self.out.cell(read)
                } else {
                    let computed = self.computed(read, 0);
                    self.out.load_lanes(read, read.stride_given(self.var, &self.varying), &computed)
                }
            }
            Term::Op(op, operands) if self.varying[term] => self.vector_op(*op, operands),
            Term::Select([choice, then, otherwise]) if self.varying[term] => {
                let operands = [self.vector(*choice), self.vector(*then), self.vector(*otherwise)];
                lanewise(self.out.graph(), Node::Phi(operands))
            }
            _ => {
                let scalar = self.lane(term, 0);
                self.add(Node::Splat(self.lanes, scalar))
            }
        };
        self.vectors.insert(term, value);
        value
    }

    fn vector_op(&mut self, op: Op, operands: &[usize]) -> Value {
        let first = self.vector(operands[0]);
        if let Term::Constant(divisor) = self.statement.terms[operands[operands.len() - 1]].0
            && let Some(shifted) = by_power_of_two(self.out.graph(), op, first, divisor)
        {
            return shifted;
        }
        let operands = operands.iter().map(|&operand| self.vector(operand)).collect();
        lanewise(self.out.graph(), Node::Op(op, operands))
    }
}
