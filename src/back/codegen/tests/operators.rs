//! Every operator, type and lane count against `Op::apply`, on all pairs of edge values and on every target.

use std::sync::LazyLock;

use super::{back_ends, run};
use crate::back::codegen::wide;
use crate::base::semantics::{Constant, FunctionId, Math, Notation, Op, Scalar, Table, TableId, Type};
use crate::config::options::Options;
use crate::config::target::{Arch, Cpu};
use crate::ir::linear::{self, Address, Block, BlockId, End, Function, Inst, Jump, Program, Reg};

test_on_each_arch![
    arithmetic,
    bits_and_comparisons,
    casts,
    mathematics,
    shifts_by_one_count,
    constant_operands,
    neighbouring_columns,
    lanes_that_lie_close,
    masks_meet_every_width,
    lanes_move
];

const EDGES: usize = 16;
const ROWS: usize = EDGES * EDGES;
const EVERY_LANE_COUNT: [u8; 7] = [1, 2, 4, 8, 16, 32, 64];

fn edges(ty: Scalar) -> [Constant; EDGES] {
    if ty.is_float() {
        let (infinity, two_31, two_63) = (f64::INFINITY, 2f64.powi(31), 2f64.powi(63));
        let small = [0.0, -0.0, 0.5, -1.5, 2.5, 200.7, -40000.3, 1e-40];
        let large = [two_31, 1.5 * two_31, -two_31 - 512.0, two_63, -1e30, infinity, -infinity, f64::NAN];
        return std::array::from_fn(|k| Constant::float(ty, [small, large].concat()[k]));
    }
    let (top, bits) = (1i128 << (ty.bits() - 1), i128::from(ty.bits()));
    // The last rounds the wrong way where it goes to `f32` through `f64`.
    let mixed = [0x0123_4567_89AB_CDEF, 0xF0E1_D2C3_B4A5_9687, 0x80, 0x1000_0010_0000_0001];
    let plain = [0, 1, -1, 2, 7, -3, 100, bits - 1, bits, top, top - 1, top + 1];
    std::array::from_fn(|k| Constant::integer(ty, [&plain[..], &mixed].concat()[k]))
}

/// Three columns for each type. The first two hold every pair.
static COLUMNS: LazyLock<Vec<Vec<Constant>>> = LazyLock::new(|| {
    let column = |(ty, k): (Scalar, usize)| {
        let edges = edges(ty);
        (0..ROWS).map(|row| edges[[row, row / EDGES + row, row / 5][k] % EDGES]).collect()
    };
    Scalar::ALL.into_iter().flat_map(|ty| (0..3).map(move |k| (ty, k))).map(column).collect()
});

#[derive(Clone, Debug)]
enum Term {
    Column(Scalar, usize),
    /// The first lane's row of a column, in every lane.
    Splat(Scalar, usize),
    Constant(Constant),
    Op(Op, Vec<Term>),
    Select(Box<[Term; 3]>),
    Reverse(Box<Term>),
    /// Whether any lane is true, in every lane.
    Any(Box<Term>),
    /// Each lane is taken out, and packed in the place before it.
    Rotate(Box<Term>),
    /// Each lane is loaded by itself, from the second column, with this stride and this offset.
    Gather(Scalar, isize, usize),
    /// Goes through a block parameter.
    Joined(Box<Term>),
    /// Goes through a variable, a block parameter and a call.
    Carried(Box<Term>),
}

fn column_table(ty: Scalar, k: usize) -> usize {
    3 * ty as usize + k
}

fn gathered_row(lane: usize, stride: isize) -> usize {
    (lane as isize * stride - isize::from(stride < 0)).rem_euclid(ROWS as isize - 16) as usize
}

impl Term {
    fn on_columns(op: Op, ty: Scalar) -> Term {
        Term::Op(op, (0..op.arity()).map(|k| Term::Column(ty, k)).collect())
    }

    fn value(&self, row: usize, lanes: usize) -> Constant {
        let first = row - row % lanes;
        match self {
            Term::Column(ty, k) => COLUMNS[column_table(*ty, *k)][row],
            Term::Splat(ty, k) => COLUMNS[column_table(*ty, *k)][first],
            Term::Gather(ty, stride, shift) => {
                COLUMNS[column_table(*ty, 1)][gathered_row(row % lanes, *stride) + shift]
            }
            Term::Constant(value) => *value,
            Term::Op(op, terms) => op.apply(&terms.iter().map(|term| term.value(row, lanes)).collect::<Vec<_>>()),
            Term::Select(terms) => terms[if terms[0].value(row, lanes).is_true() { 1 } else { 2 }].value(row, lanes),
            Term::Any(term) => (first..first + lanes).any(|row| term.value(row, lanes).is_true()).into(),
            Term::Reverse(term) => term.value(row ^ (lanes - 1), lanes),
            Term::Rotate(term) => term.value(first + (row + 1) % lanes, lanes),
            Term::Joined(term) | Term::Carried(term) => term.value(row, lanes),
        }
    }
}

struct Builder<'a> {
    program: &'a mut Program,
    function: Function,
    second_columns: Vec<Reg>,
}

impl Builder<'_> {
    fn new(program: &mut Program) -> Builder<'_> {
        Builder {
            program,
            function: Function { name: "case".into(), ..Function::default() },
            second_columns: Vec::new(),
        }
    }

    fn block(&mut self, params: &[Type]) -> (BlockId, Vec<Reg>) {
        let params: Vec<_> = params.iter().map(|&ty| self.function.regs.push(ty)).collect();
        let block = self.function.blocks.push(Block { params: params.clone(), ..Block::default() });
        self.function.order.push(block);
        (block, params)
    }

    fn last(&mut self) -> &mut Block {
        &mut self.function.blocks[*self.function.order.last().unwrap()]
    }

    fn next_jump(&self, arguments: Vec<Reg>) -> Jump {
        Jump { to: BlockId(self.function.blocks.len() as u32), arguments }
    }

    fn define(&mut self, ty: impl Into<Type>, inst: impl FnOnce(Reg) -> Inst) -> Reg {
        let result = self.function.regs.push(ty.into());
        self.last().insts.push(inst(result));
        result
    }

    fn word(&mut self, value: usize) -> Reg {
        self.define(Scalar::I64, |result| Inst::Const(result, (value as i64).into()))
    }

    fn op(&mut self, op: Op, operands: &[Reg]) -> Reg {
        let ty = self.function.regs[operands[0]];
        self.define(ty.with_element(op.result(ty.element)), |result| Inst::Op(result, op, operands.into()))
    }

    fn finish(mut self, results: Vec<Reg>) -> FunctionId {
        self.function.results = results.iter().map(|&reg| self.function.regs[reg]).collect();
        self.last().end = End::Return(results);
        self.program.functions.push(Some(self.function))
    }

    fn term(&mut self, term: &Term, row: Reg, lanes: u8) -> Reg {
        let (operands, of) = (|| term_operands(term).iter(), |element| Type { element, lanes });
        let regs: Vec<_> = operands().map(|operand| self.term(operand, row, lanes)).collect();
        let ty = regs.last().map(|&reg| self.function.regs[reg]);
        match *term {
            Term::Column(element, k) => {
                let table = TableId(column_table(element, k) as u32);
                let base = self.define(Scalar::I64, |result| Inst::TableAddress(result, table));
                self.define(of(element), |result| Inst::Load(result, cell(base, row, element)))
            }
            Term::Splat(element, k) => {
                let lane = self.term(&Term::Column(element, k), row, 1);
                if lanes == 1 { lane } else { self.define(of(element), |result| Inst::Splat(result, lane)) }
            }
            Term::Gather(element, stride, shift) => {
                let load = |lane: u8| {
                    let offset = (gathered_row(lane.into(), stride) + shift) as i32 * element.bytes() as i32;
                    let address = Address { base: self.second_columns[element as usize], index: None, offset };
                    self.define(element, |result| Inst::Load(result, address))
                };
                let loaded = (0..lanes).map(load).collect();
                self.define(of(element), |result| Inst::Pack(result, loaded))
            }
            Term::Constant(value) => self.define(of(value.ty()), |result| Inst::Const(result, value)),
            Term::Op(op, _) => self.op(op, &regs),
            Term::Select(_) => self.define(ty.unwrap(), |result| Inst::Select(result, [regs[0], regs[1], regs[2]])),
            Term::Reverse(_) | Term::Rotate(_) | Term::Any(_) if lanes == 1 => regs[0],
            Term::Any(_) => {
                let any = self.define(Scalar::Bool, |result| Inst::Any(result, regs[0]));
                self.define(ty.unwrap(), |result| Inst::Splat(result, any))
            }
            Term::Reverse(_) => self.define(ty.unwrap(), |result| Inst::Reverse(result, regs[0])),
            Term::Rotate(_) => {
                let lane = |k| self.define(ty.unwrap().element, |result| Inst::Lane(result, regs[0], k % lanes));
                let taken = (1..=lanes).map(lane).collect();
                self.define(ty.unwrap(), |result| Inst::Pack(result, taken))
            }
            Term::Joined(_) => self.joined(regs[0], ty.unwrap()),
            Term::Carried(_) => self.carried(regs[0], ty.unwrap()),
        }
    }

    fn joined(&mut self, value: Reg, ty: Type) -> Reg {
        self.last().end = End::Jump(self.next_jump(vec![value]));
        self.block(&[ty]).1[0]
    }

    fn carried(&mut self, value: Reg, ty: Type) -> Reg {
        let mut identity = Builder::new(self.program);
        let params = identity.block(&[ty]).1;
        let function = identity.finish(params);
        let (value, variable) = (self.joined(value, ty), self.function.variables.push(ty));
        self.last().insts.push(Inst::WriteVariable(variable, value));
        let value = self.define(ty, |result| Inst::ReadVariable(result, variable));
        self.define(ty, |result| Inst::Call { function, arguments: vec![value], results: vec![result] })
    }
}

fn term_operands(term: &Term) -> &[Term] {
    match term {
        Term::Op(_, terms) => terms,
        Term::Select(terms) => &terms[..],
        Term::Reverse(term) | Term::Any(term) | Term::Rotate(term) | Term::Joined(term) | Term::Carried(term) => {
            std::slice::from_ref(term)
        }
        Term::Column(..) | Term::Splat(..) | Term::Gather(..) | Term::Constant(_) => &[],
    }
}

fn cell(base: Reg, row: Reg, element: Scalar) -> Address {
    Address { base, index: Some((row, element.bytes().ilog2() as u8)), offset: 0 }
}

/// Prints the bytes of all rows. It stores from the last to the first, so that a store which is too wide shows.
fn case_function(program: &mut Program, term: &Term, lanes: u8) -> FunctionId {
    let mut builder = Builder::new(program);
    builder.block(&[]);
    let slot = builder.function.stack_slots.push(8 * ROWS as u32);
    let cells = builder.define(Scalar::I64, |result| Inst::StackAddress(result, slot));
    let tables = Scalar::ALL.map(|ty| TableId(column_table(ty, 1) as u32));
    builder.second_columns = tables.map(|table| builder.define(Scalar::I64, |to| Inst::TableAddress(to, table))).into();
    let [zero, step, rows] = [0, lanes.into(), ROWS].map(|value| builder.word(value));
    builder.last().end = End::Jump(builder.next_jump(vec![rows]));
    let (head, left) = builder.block(&[Scalar::I64.into()]);
    let row = builder.op(Op::Sub, &[left[0], step]);
    // With a vector in it, even a scalar loop is one for `wide`.
    builder.term(&Term::Constant(0i64.into()), row, 2);
    let value = builder.term(term, row, lanes);
    let element = builder.function.regs[value].element;
    builder.last().insts.push(Inst::Store(cell(cells, row, element), value));
    let condition = builder.op(Op::Lt, &[zero, row]);
    let (then, otherwise) = (Jump { to: head, arguments: vec![row] }, builder.next_jump(Vec::new()));
    builder.last().end = End::Branch { condition, then, otherwise };
    builder.block(&[]);
    let sizes = vec![builder.word(ROWS * element.bytes() as usize)];
    builder.last().insts.push(Inst::PrintArray {
        address: cells,
        element: Scalar::U8,
        sizes,
        format: Notation::Char.into(),
    });
    builder.finish(Vec::new())
}

fn program_of(cases: &[(&Term, u8)]) -> Program {
    let table = |cells: &Vec<Constant>| Table {
        name: "column".into(),
        element: cells[0].ty(),
        sizes: vec![ROWS as i64],
        cells: cells[..].into(),
    };
    let mut program = Program { tables: COLUMNS.iter().map(table).collect(), ..Program::default() };
    let call = |&(term, lanes): &(&Term, u8)| Inst::Call {
        function: case_function(&mut program, term, lanes),
        arguments: Vec::new(),
        results: Vec::new(),
    };
    let calls = cases.iter().map(call).collect();
    let mut main = Builder::new(&mut program);
    main.block(&[]);
    main.last().insts = calls;
    program.main = Some(main.finish(Vec::new()));
    linear::verify(&program).unwrap();
    program
}

/// The payload of a NaN is unspecified.
fn is_nan(value: Constant) -> bool {
    value.ty().is_float() && value.to_float().is_nan()
}

fn check(arch: Arch, terms: &[Term], lane_counts: &[u8]) {
    let cases: Vec<_> = terms.iter().flat_map(|term| lane_counts.iter().map(move |&lanes| (term, lanes))).collect();
    let program = program_of(&cases);
    let rows = |&(term, lanes): &(&Term, u8)| {
        let values: Vec<_> = (0..ROWS).map(|row| term.value(row, lanes.into())).collect();
        let mut bytes = Vec::new();
        values.iter().for_each(|v| bytes.extend_from_slice(&v.bits().to_le_bytes()[..v.ty().bytes() as usize]));
        (values, bytes)
    };
    let expected: Vec<_> = cases.iter().map(rows).collect();
    let mut faults = Vec::new();
    let is_leaf = |&&(term, _): &&(&Term, u8)| !matches!(term, Term::Carried(_));
    for options in back_ends(arch) {
        let target = (options.target, options.machine().vector_bits);
        let expanded = crate::back::codegen::math::expand(&program, &options);
        let calls = crate::back::codegen::calls::Calls::new(&expanded, expanded.main.as_slice());
        let loops = expanded
            .functions
            .values()
            .flatten()
            .flat_map(|function| wide::leaves(function, &expanded, &calls, &options));
        assert_eq!(loops.count(), if options.machine().is_wide() { cases.iter().filter(is_leaf).count() } else { 0 });
        // Cranelift's verifier is slow, and sees the same shapes from one x86-64 level to the next.
        let check_stages = options.target.cpu == Cpu::Baseline;
        let done = run(&program, &Options { check_stages, ..options }, &[], b"");
        assert_eq!((done.status, done.errors.as_str()), (0, ""), "{target:?}");
        let mut output = &done.output[..];
        for ((term, lanes), (values, bytes)) in cases.iter().zip(&expected) {
            let found = output.split_off(..bytes.len()).unwrap();
            if found == bytes {
                continue;
            }
            let read = |cell: &[u8]| cell.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
            let found = found.chunks(bytes.len() / ROWS).map(read);
            let wrong = values.iter().zip(found).enumerate().find(|&(_, (&value, bits))| {
                bits != value.bits() && !(is_nan(value) && is_nan(Constant::from_bits(value.ty(), bits)))
            });
            if let Some((row, (value, bits))) = wrong {
                faults.push(format!("{target:?}, {lanes} lanes, {term:?}, row {row}: {value} became {bits:#x}"));
            }
        }
    }
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults[..faults.len().min(40)].join("\n"));
}

/// Each operator with each type that it takes.
fn typed(ops: impl IntoIterator<Item = Op>) -> impl Iterator<Item = (Op, Scalar)> {
    ops.into_iter().flat_map(|op| Scalar::ALL.into_iter().filter(move |&ty| op.accepts(ty)).map(move |ty| (op, ty)))
}

fn check_on_columns(arch: Arch, ops: impl IntoIterator<Item = Op>) {
    check(arch, &typed(ops).map(|(op, ty)| Term::on_columns(op, ty)).collect::<Vec<_>>(), &EVERY_LANE_COUNT);
}

fn arithmetic(arch: Arch) {
    use Op::*;
    check_on_columns(
        arch,
        [Add, Sub, Mul, MulHigh, Div, Rem, Neg, Min, Max, Abs, Sqrt, Floor, Ceil, Trunc, Round, Fma],
    );
}

fn bits_and_comparisons(arch: Arch) {
    use Op::*;
    check_on_columns(arch, [Not, And, Or, Xor, Shl, Shr, Rotl, Rotr, Popcount, Clz, Ctz, Eq, Ne, Lt, Le, Gt, Ge]);
}

fn casts(arch: Arch) {
    check_on_columns(arch, Scalar::ALL.into_iter().flat_map(|to| [Op::Cast(to), Op::Bitcast(to)]));
}

/// Between them these have every kind of step, and `tests/programs/mathematics` has all functions.
fn mathematics(arch: Arch) {
    let terms = typed([Math::Sin, Math::Erf, Math::Remainder].map(Op::Math)).map(|(op, ty)| Term::on_columns(op, ty));
    check(arch, &terms.collect::<Vec<_>>(), &[1, 2, 4, 32]);
}

fn shifts_by_one_count(arch: Arch) {
    let mut terms = Vec::new();
    for (op, ty) in typed([Op::Shl, Op::Shr, Op::Rotl, Op::Rotr]) {
        let constants = [0, 3, -1].map(|count| Term::Constant(Constant::integer(ty, count)));
        let splats = [Term::Splat(ty, 1), Term::Op(Op::Cast(ty), vec![Term::Splat(Scalar::I16, 2)])];
        terms.extend(constants.into_iter().chain(splats).map(|count| Term::Op(op, vec![Term::Column(ty, 0), count])));
    }
    check(arch, &terms, &[1, 2, 32]);
}

fn constant_operands(arch: Arch) {
    use Op::*;
    let mut terms = Vec::new();
    for (op, ty) in typed([Sub, Mul, Div, Rem, And, Min, Max, Eq, Lt]) {
        for (turn, k) in [0, 1, 2, 4, 9, 12, 15].into_iter().enumerate() {
            let mut operands = vec![Term::Column(ty, 0), Term::Constant(edges(ty)[k])];
            if turn % 2 == 1 && !matches!(op, Div | Rem) {
                operands.reverse();
            }
            terms.push(Term::Op(op, operands));
        }
    }
    check(arch, &terms, &[1, 2]);
}

fn neighbouring_columns(arch: Arch) {
    let mut terms = Vec::new();
    for ty in [Scalar::U16, Scalar::U32, Scalar::U64] {
        let scaled_sum = |sum, &shift: &usize| {
            let scaled = Term::Op(Op::Mul, vec![sum, Term::Constant(Constant::integer(ty, 3))]);
            Term::Op(Op::Add, vec![scaled, Term::Gather(ty, 37, shift)])
        };
        let shifts: [&[usize]; 3] = [&[0, 2, 3], &[7, 6, 5, 4, 3, 2, 1, 0], &[1, 2, 3, 4, 5, 6, 8]];
        terms.extend(shifts.map(|shifts| shifts.iter().fold(Term::Gather(ty, 37, 1), scaled_sum)));
    }
    check(arch, &terms, &[2, 4, 8, 16, 32]);
}

fn lanes_that_lie_close(arch: Arch) {
    let types = [Scalar::U8, Scalar::I16, Scalar::F32, Scalar::U64];
    let terms = types.map(|ty| [2, 3, 4, -2, -3].map(|stride| Term::Gather(ty, stride, 5)));
    check(arch, terms.as_flattened(), &[2, 4, 8, 16, 32]);
}

fn masks() -> Vec<Term> {
    let compared = [Scalar::U8, Scalar::I16, Scalar::F32, Scalar::F64].map(|ty| Term::on_columns(Op::Lt, ty));
    let others = [Term::Column(Scalar::Bool, 2), Term::Splat(Scalar::Bool, 2), Term::Constant(true.into())];
    compared.into_iter().chain(others).collect()
}

fn masks_meet_every_width(arch: Arch) {
    let mut terms = Vec::new();
    for (k, mask) in masks().into_iter().enumerate() {
        for ty in [Scalar::I8, Scalar::U16, Scalar::F32, Scalar::I64, Scalar::F64, Scalar::Bool] {
            terms.push(Term::Select([mask.clone(), Term::Column(ty, 0), Term::Column(ty, 1)].into()));
        }
        terms.extend([Scalar::U8, Scalar::I32, Scalar::U64].map(|to| Term::Op(Op::Cast(to), vec![mask.clone()])));
        terms.push(Term::Op(Op::Not, vec![mask.clone()]));
        let ops = [Op::And, Op::Or, Op::Xor, Op::Eq, Op::Ne].into_iter().cycle().skip(k);
        terms.extend(ops.zip(masks()).map(|(op, other)| Term::Op(op, vec![mask.clone(), other])));
        terms.push(Term::Select([mask, masks().remove((k + 1) % 4), masks().remove(3)].into()));
    }
    check(arch, &terms, &EVERY_LANE_COUNT);
}

fn lanes_move(arch: Arch) {
    let columns = Scalar::ALL.into_iter().filter(|ty| !ty.is_signed()).map(|ty| Term::Column(ty, 0));
    let moves = [Term::Reverse, Term::Rotate, Term::Joined, Term::Carried];
    let mut terms: Vec<_> = columns.chain(masks()).flat_map(|term| moves.map(|way| way(term.clone().into()))).collect();
    terms.extend(Scalar::ALL.map(|ty| Term::Splat(ty, 1)));
    let both_ways = masks().into_iter().flat_map(|mask| [Term::Op(Op::Not, vec![mask.clone()]), mask]);
    terms.extend(both_ways.map(|mask| Term::Any(mask.into())));
    check(arch, &terms, &EVERY_LANE_COUNT);
}
