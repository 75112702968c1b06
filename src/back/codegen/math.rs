//! Writes out the formula of each mathematical function, after all decisions about the code around it are made.
//!
//! A scalar is computed in one narrow vector, where a float's bits and a choice need no trip to the integer registers.
//! What rare arguments need stands in cold blocks, behind a test on any lane:
//!
//! ```text
//! y = exp x            k = …; p = …; if any |k| > 1021 then cold else join(p * 2^k)
//!                      cold: jump join(select |k| > 1021, …, p * 2^k)
//!                      join(y):
//! ```

use std::borrow::Cow;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::base::index::{Id, IdVec};
use crate::base::semantics::{Formula, FunctionId, Math, Op, Scalar, Step, StepId, Table, TableId, Type};
use crate::config::effort;
use crate::config::machine::NARROW_BITS;
use crate::config::options::{Level, Options};
use crate::ir::linear::{self, Address, Block, BlockId, End, Function, Inst, Jump, Program, Reg};

/// The registers of the steps that are computed.
type Known = IdVec<StepId, Option<Reg>>;

/// The same program without `Op::Math`.
pub fn expand<'a>(program: &'a Program, options: &Options) -> Cow<'a, Program> {
    let uses_math = |function: &Function| function.insts().any(|inst| matches!(inst, Inst::Op(_, Op::Math(_), _)));
    if !program.functions.values().flatten().any(uses_math) {
        return Cow::Borrowed(program);
    }
    let (mut program, mut routines) = (program.clone(), FxHashMap::default());
    for id in program.functions.ids() {
        if let Some(function) = program.functions[id].take_if(|function| uses_math(function)) {
            let writer = Writer::new(function, &mut program, &mut routines);
            program.functions[id] = Some(writer.rewrite(options.level >= Level::O1));
        }
    }
    if options.check_stages {
        linear::verify(&program).unwrap_or_else(|fault| panic!("a formula left a malformed program: {fault}"));
    }
    Cow::Owned(program)
}

/// One formula, applied to some operands.
struct Site {
    formula: Rc<Formula>,
    operands: SmallVec<[Reg; 3]>,
    lanes: u8,
    /// Whether all lanes hold one scalar.
    is_uniform: bool,
    known: Known,
}

struct Writer<'a> {
    function: Function,
    program: &'a mut Program,
    /// The functions that the scalar uses share which are not written out in place.
    routines: &'a mut FxHashMap<(Math, Scalar), FunctionId>,
    current: BlockId,
    line: Option<u32>,
    /// For each table's row in the current site: the table's address, and the row's index in each lane.
    rows: FxHashMap<Reg, (Reg, Vec<Reg>)>,
}

/// The blocks that stand between a loop's header and its last jump back.
fn blocks_in_loops(function: &Function) -> IdVec<BlockId, bool> {
    let mut ranks: IdVec<BlockId, usize> = function.blocks.ids().map(|_| 0).collect();
    function.order.iter().enumerate().for_each(|(rank, &id)| ranks[id] = rank);
    let (mut in_loop, mut earliest): (IdVec<BlockId, bool>, _) = (ranks.ids().map(|_| false).collect(), usize::MAX);
    for &id in function.order.iter().rev() {
        earliest = function.blocks[id].end.jumps().iter().map(|jump| ranks[jump.to]).fold(earliest, usize::min);
        in_loop[id] = earliest <= ranks[id];
    }
    in_loop
}

/// The block that each is entered from, where there is only one.
fn sole_predecessors(function: &Function) -> IdVec<BlockId, Option<BlockId>> {
    let mut all: IdVec<BlockId, Vec<BlockId>> = function.blocks.ids().map(|_| Vec::new()).collect();
    for &id in &function.order {
        function.blocks[id].end.jumps().iter().for_each(|jump| all[jump.to].push(id));
    }
    all.values().map(|from| if let [only] = from[..] { Some(only) } else { None }).collect()
}

impl<'a> Writer<'a> {
    fn new(
        function: Function,
        program: &'a mut Program,
        routines: &'a mut FxHashMap<(Math, Scalar), FunctionId>,
    ) -> Self {
        Writer { function, program, routines, current: BlockId::new(0), line: None, rows: FxHashMap::default() }
    }

    fn rewrite(mut self, optimizes: bool) -> Function {
        let (in_loop, predecessors) = (blocks_in_loops(&self.function), sole_predecessors(&self.function));
        let mut budgets = if optimizes { [effort::INLINED_MATH, effort::INLINED_MATH_IN_LOOPS] } else { [0, 0] };
        // The sine or cosine of an angle takes up the steps of the other, where that has surely been computed.
        let mut angles: FxHashMap<Reg, (BlockId, Site)> = FxHashMap::default();
        for id in std::mem::take(&mut self.function.order) {
            let block = &mut self.function.blocks[id];
            let (insts, end) = (std::mem::take(&mut block.insts), std::mem::take(&mut block.end));
            let mut lines = std::mem::take(&mut block.lines).into_iter().peekable();
            self.line = None;
            self.start(id);
            for (index, inst) in insts.into_iter().enumerate() {
                self.enter_line(lines.next_if(|&(start, _)| start <= index));
                let Inst::Op(result, Op::Math(math), operands) = inst else {
                    self.push(inst);
                    continue;
                };
                let ty = self.function.regs[result];
                let (formula, step) = math.formula(ty.element);
                let is_angle = matches!(math, Math::Sin | Math::Cos);
                let follows = |earlier| std::iter::successors(Some(id), |&at| predecessors[at]).any(|at| at == earlier);
                let begun = if is_angle { angles.remove(&operands[0]).filter(|(at, _)| follows(*at)) } else { None };
                let budget = &mut budgets[usize::from(in_loop[id])];
                if !ty.is_vector() && begun.is_none() {
                    if *budget == 0 {
                        let function = self.routine(math, ty.element);
                        self.push(Inst::Call { function, arguments: operands.to_vec(), results: vec![result] });
                        continue;
                    }
                    *budget -= 1;
                }
                let mut site = begun.map_or_else(|| Site::new(formula, operands, ty), |(_, site)| site);
                self.define(&mut site, step, result);
                if is_angle {
                    angles.insert(site.operands[0], (id, site));
                }
            }
            self.enter_line(lines.next());
            self.end(end);
        }
        self.function
    }

    fn routine(&mut self, math: Math, element: Scalar) -> FunctionId {
        if let Some(&id) = self.routines.get(&(math, element)) {
            return id;
        }
        let (ty, position) = (Type::from(element), self.function.position);
        let name = format!("math.{}.{element}", if math == Math::Remainder { "remainder" } else { math.name() });
        let function = Function { name: name.into(), position, results: vec![ty], ..Function::default() };
        let mut writer = Writer::new(function, self.program, self.routines);
        let (entry, params) = writer.new_block(false, &vec![ty; math.arity()]);
        let ((formula, step), result) = (math.formula(element), writer.function.regs.push(ty));
        writer.start(entry);
        writer.define(&mut Site::new(formula, params.into(), ty), step, result);
        writer.end(End::Return(vec![result]));
        let function = writer.function;
        let id = self.program.functions.push(Some(function));
        *self.routines.entry((math, element)).or_insert(id)
    }

    fn enter_line(&mut self, entry: Option<(usize, u32)>) {
        if let Some((_, line)) = entry {
            self.line = Some(line);
            self.function.blocks[self.current].enter_line(line);
        }
    }

    fn new_block(&mut self, cold: bool, params: &[Type]) -> (BlockId, Vec<Reg>) {
        let params: Vec<_> = params.iter().map(|&ty| self.function.regs.push(ty)).collect();
        (self.function.blocks.push(Block { params: params.clone(), cold, ..Block::default() }), params)
    }

    fn start(&mut self, id: BlockId) {
        self.current = id;
        self.function.order.push(id);
        self.enter_line(self.line.map(|line| (0, line)));
    }

    fn push(&mut self, inst: Inst) {
        self.function.blocks[self.current].insts.push(inst);
    }

    fn end(&mut self, end: End) {
        self.function.blocks[self.current].end = end;
    }

    fn make(&mut self, ty: impl Into<Type>, inst: impl FnOnce(Reg) -> Inst) -> Reg {
        let reg = self.function.regs.push(ty.into());
        self.push(inst(reg));
        reg
    }

    fn define(&mut self, site: &mut Site, step: StepId, result: Reg) {
        self.rows.clear();
        let (value, ty) = (self.compute(site, &[step])[0], self.function.regs[result]);
        if site.is_uniform {
            return self.push(Inst::Lane(result, value, 0));
        }
        // The way there and back gives the value its name, and takes no instruction.
        let integer = Scalar::integer(ty.element.bits(), false);
        let bits = self.make(ty.with_element(integer), |reg| Inst::Op(reg, Op::Bitcast(integer), [value][..].into()));
        self.push(Inst::Op(result, Op::Bitcast(ty.element), [bits][..].into()));
    }

    fn compute(&mut self, site: &mut Site, wanted: &[StepId]) -> Vec<Reg> {
        let formula = Rc::clone(&site.formula);
        let steps = formula.usual_steps(wanted, |step| site.known[step].is_some());
        let rare_condition = |step: &StepId| {
            if let Step::Rarely([condition, ..]) = formula.steps[*step].0 { Some(condition) } else { None }
        };
        for run in steps.chunk_by(|a, b| rare_condition(a).is_some() && rare_condition(a) == rare_condition(b)) {
            match formula.steps[run[0]].0 {
                Step::Constant(_) => {}
                Step::Rarely([condition, ..]) => self.rarely(site, condition, run),
                _ => site.known[run[0]] = Some(self.step(site, run[0])),
            }
        }
        wanted.iter().map(|&step| self.read(site, step)).collect()
    }

    /// A constant is made anew for each use, so that it holds no register in between.
    fn read(&mut self, site: &Site, step: StepId) -> Reg {
        match site.formula.steps[step].0 {
            Step::Constant(constant) => self.make(site.ty(step), |reg| Inst::Const(reg, constant)),
            _ => site.known[step].expect("operands are computed first"),
        }
    }

    fn step(&mut self, site: &mut Site, id: StepId) -> Reg {
        let (formula, ty) = (Rc::clone(&site.formula), site.ty(id));
        let step = &formula.steps[id].0;
        let operands: SmallVec<[Reg; 3]> = step.usual_operands().iter().map(|&step| self.read(site, step)).collect();
        match *step {
            Step::Argument(index) if site.is_uniform => self.make(ty, |reg| Inst::Splat(reg, site.operands[index])),
            Step::Argument(index) => site.operands[index],
            Step::Op(op, _) => self.make(ty, |reg| Inst::Op(reg, op, operands)),
            Step::Select(_) => self.make(ty, |reg| Inst::Select(reg, [operands[0], operands[1], operands[2]])),
            Step::Cell { table, column, .. } => self.cell(site, &formula.tables[table], operands[0], column),
            Step::State(_) => operands[0],
            Step::Repeat { state, condition, next } => self.repeat(site, [state, condition, next], operands[0]),
            Step::Constant(_) | Step::Rarely(_) => unreachable!("`compute` takes care of {step:?}"),
        }
    }

    /// Loads each lane by itself. The wide back end joins the loads of neighbouring columns.
    fn cell(&mut self, site: &Site, table: &Table, row: Reg, column: usize) -> Reg {
        if !self.rows.contains_key(&row) {
            let (id, element) = (self.table(table), self.function.regs[row].element);
            let base = self.make(Scalar::I64, |reg| Inst::TableAddress(reg, id));
            let index = |lane| {
                let bits = self.make(element, |reg| Inst::Lane(reg, row, lane));
                self.make(Scalar::I64, |reg| Inst::Op(reg, Op::Cast(Scalar::I64), [bits][..].into()))
            };
            let indices = (0..if site.is_uniform { 1 } else { site.lanes }).map(index).collect();
            self.rows.insert(row, (base, indices));
        }
        let ((base, indices), bytes) = (self.rows[&row].clone(), table.element.bytes());
        let address =
            |index| Address { base, index: Some((index, bytes.ilog2() as u8)), offset: column as i32 * bytes as i32 };
        let load = |index| self.make(table.element, |reg| Inst::Load(reg, address(index)));
        let lanes: Vec<_> = indices.into_iter().map(load).collect();
        let ty = Type { element: table.element, lanes: site.lanes };
        self.make(ty, |reg| if site.is_uniform { Inst::Splat(reg, lanes[0]) } else { Inst::Pack(reg, lanes) })
    }

    fn table(&mut self, table: &Table) -> TableId {
        let tables = &mut self.program.tables;
        tables.ids().rfind(|&id| tables[id].name == table.name).unwrap_or_else(|| tables.push(table.clone()))
    }

    fn branch_on_any(&mut self, mask: Reg, then: BlockId, otherwise: Jump) {
        let condition = self.make(Scalar::Bool, |reg| Inst::Any(reg, mask));
        self.end(End::Branch { condition, then: Jump { to: then, arguments: Vec::new() }, otherwise });
        self.start(then);
    }

    /// `steps` are choices with one condition.
    fn rarely(&mut self, site: &mut Site, condition: StepId, steps: &[StepId]) {
        let arms = |step: &StepId| match site.formula.steps[*step].0 {
            Step::Rarely([_, rare, usual]) => (rare, usual),
            _ => unreachable!("a run holds one kind of step"),
        };
        let (rare, usual): (Vec<_>, Vec<_>) = steps.iter().map(arms).unzip();
        let (mask, usual) = (self.read(site, condition), self.compute(site, &usual));
        let types: Vec<_> = steps.iter().map(|&step| site.ty(step)).collect();
        let (cold, _) = self.new_block(true, &[]);
        let (join, results) = self.new_block(self.function.blocks[self.current].cold, &types);
        self.branch_on_any(mask, cold, Jump { to: join, arguments: usual.clone() });

        let before = site.known.clone();
        let rare = self.compute(site, &rare);
        let choose = |k: usize| self.make(types[k], |reg| Inst::Select(reg, [mask, rare[k], usual[k]]));
        let arguments = (0..steps.len()).map(choose).collect();
        self.end(End::Jump(Jump { to: join, arguments }));
        site.known = before;

        self.start(join);
        steps.iter().zip(results).for_each(|(&step, result)| site.known[step] = Some(result));
    }

    /// Goes on until no lane is left, while the lanes that are done stay as they are.
    fn repeat(&mut self, site: &mut Site, [state, condition, next]: [StepId; 3], first: Reg) -> Reg {
        let (ty, cold, before) = (site.ty(state), self.function.blocks[self.current].cold, site.known.clone());
        let ((header, current), (body, _), (exit, _)) =
            (self.new_block(cold, &[ty]), self.new_block(cold, &[]), self.new_block(cold, &[]));
        self.end(End::Jump(Jump { to: header, arguments: vec![first] }));
        self.start(header);
        site.known[state] = Some(current[0]);
        let mask = self.compute(site, &[condition])[0];
        self.branch_on_any(mask, body, Jump { to: exit, arguments: Vec::new() });
        let next = self.compute(site, &[next])[0];
        let next = self.make(ty, |reg| Inst::Select(reg, [mask, next, current[0]]));
        self.end(End::Jump(Jump { to: header, arguments: vec![next] }));
        site.known = before;
        self.start(exit);
        current[0]
    }
}

impl Site {
    fn new(formula: Rc<Formula>, operands: SmallVec<[Reg; 3]>, ty: Type) -> Site {
        let usual = formula.usual_steps(&formula.results, |_| false);
        let widest = usual.into_iter().map(|step| formula.steps[step].1.bits()).fold(0, u32::max);
        let lanes = if ty.is_vector() { ty.lanes } else { (NARROW_BITS / widest) as u8 };
        let known = formula.steps.ids().map(|_| None).collect();
        Site { formula, operands, lanes, is_uniform: !ty.is_vector(), known }
    }

    fn ty(&self, step: StepId) -> Type {
        Type { element: self.formula.steps[step].1, lanes: self.lanes }
    }
}
