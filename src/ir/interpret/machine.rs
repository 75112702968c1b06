//! The walk over statements and expressions. It checks every access, also one that is said to need no check.

use std::rc::Rc;

use smallvec::SmallVec;

use super::input::Reader;
use super::{
    Access, CallOutcome, Iteration, Location, OUT_OF_MEMORY, Observer, STACK_BYTES, STACK_OVERFLOW, Stop, Trapped,
    Value, extent, format, narrow, offset, operate,
};
use crate::base::index::Id;
use crate::base::semantics::{Constant, Format, FunctionId, Input, Notation, Op, Position, Scalar, Stream, TableId};
use crate::ir::tree::{
    Argument, ArrayId, Call, Element, Expr, ExprKind, For, Locals, Param, Piece, Program, SizeRule, Stmt, VarId, View,
};

/// The cells that may be alive at once.
const MAX_CELLS: usize = 1 << 28;
/// What calls may use of the stack. The rest is for the deepest body that the parser lets through.
const CALL_STACK_BYTES: usize = STACK_BYTES - (128 << 20);

/// Boxed, because every step returns one.
type Step<T> = Result<T, Box<Stop>>;

impl From<Trapped> for Box<Stop> {
    fn from(trap: Trapped) -> Box<Stop> {
        Box::new(Stop::Trap(trap))
    }
}

type Results = SmallVec<[Constant; 1]>;

enum Flow {
    Next,
    Break,
    Continue,
    Return(Results),
}

struct Allocation {
    number: u64,
    element: Scalar,
    sizes: Rc<[i64]>,
    bits: Vec<u64>,
}

impl Allocation {
    fn get(&self, offset: usize) -> Constant {
        Constant::from_bits(self.element, self.bits[offset])
    }
}

/// What the name of an array stands for: all of an allocation, or a part.
#[derive(Clone, Default)]
struct Window {
    /// In `Machine::memory`.
    allocation: usize,
    start: usize,
    sizes: Rc<[i64]>,
}

struct Frame<'p> {
    number: u64,
    locals: &'p Locals,
    variables: Vec<Constant>,
    arrays: Vec<Window>,
}

enum Passed {
    Scalar(Constant),
    Array(Window),
}

pub struct Machine<'p, 'o> {
    program: &'p Program,
    /// The tables, and then a stack of the arrays that are alive.
    memory: Vec<Allocation>,
    live_cells: usize,
    peak_cells: usize,
    /// Numbers calls and allocations.
    serial: u64,
    /// The indices that are computed and not yet used.
    indices: Vec<Constant>,
    loops: Vec<Iteration<'p>>,
    reader: Reader<'p>,
    /// What was printed to each `Stream`.
    printed: [Vec<u8>; 2],
    fuel: u64,
    stack_start: usize,
    observer: Option<Observer<'o>>,
}

#[inline(never)]
fn stack_address() -> usize {
    let marker = 0_u8;
    std::ptr::from_ref(std::hint::black_box(&marker)).addr()
}

fn same_size(expected: i64, found: i64, position: Position) -> Step<()> {
    if expected == found {
        return Ok(());
    }
    Err(Trapped::at(position, format!("size mismatch: expected {expected}, found {found}")).into())
}

impl<'p, 'o> Machine<'p, 'o> {
    pub fn new(program: &'p Program, input: &'p [u8], fuel: u64, observer: Option<Observer<'o>>) -> Self {
        let mut machine = Machine {
            program,
            memory: Vec::new(),
            live_cells: 0,
            peak_cells: 0,
            serial: 0,
            indices: Vec::new(),
            loops: Vec::new(),
            reader: Reader::new(input),
            printed: Default::default(),
            fuel,
            stack_start: stack_address(),
            observer,
        };
        for table in program.tables.values() {
            machine.allocate_filled(table.element, &table.sizes, &table.cells);
        }
        machine
    }

    pub fn call_from_outside(mut self, function: FunctionId, arguments: &[Value]) -> CallOutcome {
        let callee = &self.program.functions[function];
        assert_eq!(arguments.len(), callee.params.len(), "`{}` takes another number of arguments", callee.name);
        let pass = |(argument, param): (&Value, &Param)| match (argument, *param) {
            (Value::Scalar(value), Param::Scalar(_)) => Passed::Scalar(*value),
            (Value::Array { sizes, cells }, Param::Array(array)) => {
                Passed::Array(self.allocate_filled(callee.locals.arrays[array].element, sizes, cells))
            }
            _ => panic!("`{}` takes another kind of argument", callee.name),
        };
        let passed: Vec<Passed> = arguments.iter().zip(&callee.params).map(pass).collect();
        let result = self.enter(function, &passed, callee.position).map(Results::into_vec).map_err(|stop| *stop);
        let read_back = |passed: &Passed| match *passed {
            Passed::Scalar(value) => Value::Scalar(value),
            Passed::Array(Window { allocation, .. }) => {
                let array = &self.memory[allocation];
                Value::Array {
                    sizes: array.sizes.to_vec(),
                    cells: (0..array.bits.len()).map(|at| array.get(at)).collect(),
                }
            }
        };
        let arguments = passed.iter().map(read_back).collect();
        let [output, errors] = self.printed;
        CallOutcome { result, arguments, output, errors, peak_cells: self.peak_cells }
    }

    pub fn evaluate_from_outside(
        &mut self,
        locals: &'p Locals,
        values: &[Constant],
        expr: &'p Expr,
        fuel: u64,
    ) -> (Result<Constant, Stop>, u64) {
        self.fuel = fuel.saturating_sub(values.len() as u64);
        let mut frame = Frame { variables: values.to_vec(), ..self.frame(locals) };
        let result = self.value(expr, &mut frame).map_err(|stop| *stop);
        self.release(self.program.tables.len());
        self.indices.clear();
        self.loops.clear();
        (result, fuel - self.fuel)
    }

    #[inline(always)]
    fn spend(&mut self, fuel: u64) -> Step<()> {
        if self.fuel < fuel {
            self.fuel = 0;
            return Err(Box::new(Stop::OutOfFuel));
        }
        self.fuel -= fuel;
        Ok(())
    }

    fn allocate(&mut self, element: Scalar, sizes: Vec<i64>, bits: Vec<u64>) -> Window {
        self.serial += 1;
        self.live_cells += bits.len();
        self.peak_cells = self.peak_cells.max(self.live_cells);
        self.memory.push(Allocation { number: self.serial, element, sizes: sizes.into(), bits });
        self.whole(self.memory.len() - 1)
    }

    fn whole(&self, allocation: usize) -> Window {
        Window { allocation, start: 0, sizes: self.memory[allocation].sizes.clone() }
    }

    fn allocate_filled(&mut self, element: Scalar, sizes: &[i64], cells: &[Constant]) -> Window {
        self.allocate(element, sizes.to_vec(), cells.iter().map(|cell| cell.bits()).collect())
    }

    /// Frees all but the first `kept` arrays.
    fn release(&mut self, kept: usize) {
        self.live_cells -= self.memory.drain(kept..).map(|array| array.bits.len()).sum::<usize>();
    }

    fn frame(&mut self, locals: &'p Locals) -> Frame<'p> {
        self.serial += 1;
        let window = |table: Option<TableId>| table.map(|table| self.whole(table.index())).unwrap_or_default();
        Frame {
            number: self.serial,
            locals,
            variables: vec![Constant::from(false); locals.variables.len()],
            arrays: locals.arrays.values().map(|array| window(array.table)).collect(),
        }
    }

    fn call(&mut self, call: &'p Call, frame: &mut Frame<'p>) -> Step<Results> {
        let mut passed = Vec::with_capacity(call.arguments.len());
        for argument in &call.arguments {
            passed.push(match argument {
                Argument::Scalar(value) => Passed::Scalar(self.value(value, frame)?),
                Argument::Array(view) => Passed::Array(self.window(view, frame)?),
            });
        }
        self.enter(call.function, &passed, call.position).map_err(|mut stop| {
            if let Stop::Trap(trap) = &mut *stop {
                trap.in_call = true;
            }
            stop
        })
    }

    fn enter(&mut self, id: FunctionId, arguments: &[Passed], position: Position) -> Step<Results> {
        if self.stack_start.abs_diff(stack_address()) > CALL_STACK_BYTES {
            return Err(Trapped { position: None, message: STACK_OVERFLOW.into(), in_call: false }.into());
        }
        let function = &self.program.functions[id];
        self.spend((function.locals.variables.len() + function.locals.arrays.len()) as u64 / 8)?;
        let mut frame = self.frame(&function.locals);
        for pair in function.params.iter().zip(arguments) {
            match pair {
                (Param::Scalar(variable), Passed::Scalar(value)) => frame.variables[variable.index()] = *value,
                (Param::Array(array), Passed::Array(window)) => frame.arrays[array.index()] = window.clone(),
                _ => unreachable!("the checker matches arguments with parameters"),
            }
        }
        for size in &function.sizes {
            if let SizeRule::Binds(variable) = size.rule {
                let found = frame.arrays[size.array.index()].sizes[size.dimension];
                frame.variables[variable.index()] = found.wrapping_sub(size.excess).into();
            }
        }
        for size in &function.sizes {
            if let SizeRule::Equals(expected) = &size.rule {
                let found = frame.arrays[size.array.index()].sizes[size.dimension];
                same_size(self.integer(expected, &mut frame)?, found, position)?;
            }
        }
        Ok(if let Flow::Return(result) = self.block(&function.body, &mut frame)? { result } else { Results::new() })
    }

    fn window(&mut self, view: &'p View, frame: &mut Frame<'p>) -> Step<Window> {
        let whole = frame.arrays[view.array.index()].clone();
        if view.is_whole() {
            return Ok(whole);
        }
        let operands = view.operands().map(|operand| self.value(operand, frame)).collect::<Step<Vec<_>>>()?;
        let (offset, sizes) = narrow(&whole.sizes, view, &operands)?;
        Ok(Window { allocation: whole.allocation, start: whole.start.wrapping_add(offset), sizes: sizes.into() })
    }

    fn block(&mut self, body: &'p [Stmt], frame: &mut Frame<'p>) -> Step<Flow> {
        let outer_arrays = self.memory.len();
        let mut flow = Flow::Next;
        for statement in body {
            flow = self.statement(statement, frame)?;
            if !matches!(flow, Flow::Next) {
                break;
            }
        }
        if self.memory.len() > outer_arrays {
            self.release(outer_arrays);
        }
        Ok(flow)
    }

    fn statement(&mut self, statement: &'p Stmt, frame: &mut Frame<'p>) -> Step<Flow> {
        self.spend(1)?;
        let done = match statement {
            Stmt::Assign(variable, value, _) => self.assign(*variable, value, frame),
            Stmt::Declare { array, sizes, cells, position } => {
                self.declare(*array, sizes, cells.as_deref().unwrap_or_default(), *position, frame)
            }
            Stmt::Store { element, update, value } => self.store(element, *update, value, frame),
            Stmt::Swap([first, second]) => {
                frame.arrays.swap(first.index(), second.index());
                Ok(())
            }
            Stmt::SameSize { expected, found, position } => {
                same_size(self.integer(expected, frame)?, self.integer(found, frame)?, *position)
            }
            Stmt::Require { condition, message, position } => match self.value(condition, frame)?.is_true() {
                true => Ok(()),
                false => Err(Trapped::at(*position, *message).into()),
            },
            Stmt::Call(call) => self.call(call, frame).map(drop),
            Stmt::Unpack(variables, call) => self.unpack(variables, call, frame),
            Stmt::Input(input, position) => self.read(*input, *position).map(drop),
            Stmt::Assert { condition, why, position } => self.assert(condition, why.as_deref(), *position, frame),
            Stmt::Print(pieces, _) => self.print(pieces, frame),
            Stmt::For(header) => return self.for_loop(header, frame),
            Stmt::While { condition, body, .. } => return self.while_loop(condition, body, frame),
            Stmt::If { condition, then, otherwise, .. } => {
                let taken = if self.value(condition, frame)?.is_true() { then } else { otherwise };
                return self.block(taken, frame);
            }
            Stmt::Block(body) => return self.block(body, frame),
            Stmt::Break(_) => return Ok(Flow::Break),
            Stmt::Continue(_) => return Ok(Flow::Continue),
            Stmt::Return(values, _) => {
                return values.iter().map(|value| self.value(value, frame)).collect::<Step<_>>().map(Flow::Return);
            }
        };
        done.map(|()| Flow::Next)
    }

    fn assign(&mut self, variable: VarId, value: &'p Expr, frame: &mut Frame<'p>) -> Step<()> {
        frame.variables[variable.index()] = self.value(value, frame)?;
        self.observe_variable(variable, true, frame);
        Ok(())
    }

    fn unpack(&mut self, variables: &[VarId], call: &'p Call, frame: &mut Frame<'p>) -> Step<()> {
        for (&variable, result) in variables.iter().zip(self.call(call, frame)?) {
            frame.variables[variable.index()] = result;
            self.observe_variable(variable, true, frame);
        }
        Ok(())
    }

    fn declare(
        &mut self,
        array: ArrayId,
        sizes: &'p [Expr],
        cells: &'p [Expr],
        position: Position,
        frame: &mut Frame<'p>,
    ) -> Step<()> {
        let sizes = sizes.iter().map(|size| self.integer(size, frame)).collect::<Step<Vec<i64>>>()?;
        if let Some(size) = sizes.iter().find(|&&size| size < 0) {
            return Err(Trapped::at(position, format!("array size {size} is negative")).into());
        }
        let count = sizes.iter().fold(1_usize, |count, &size| count.saturating_mul(size as usize));
        if count > MAX_CELLS.saturating_sub(self.live_cells) {
            return Err(Trapped::at(position, OUT_OF_MEMORY).into());
        }
        self.spend(count as u64)?;
        frame.arrays[array.index()] = self.allocate(frame.locals.arrays[array].element, sizes, vec![0; count]);
        let at = frame.arrays[array.index()].allocation;
        for (offset, cell) in cells.iter().enumerate() {
            self.memory[at].bits[offset] = self.value(cell, frame)?.bits();
            self.observe_cell(array, offset, true, frame);
        }
        Ok(())
    }

    fn store(
        &mut self,
        element: &'p Element,
        update: Option<(Op, Position)>,
        value: &'p Expr,
        frame: &mut Frame<'p>,
    ) -> Step<()> {
        let offset = self.locate(element, frame)?;
        let value = match update {
            None => self.value(value, frame)?,
            Some((op, position)) => {
                operate(op, &[self.load(element.array, offset, frame), self.value(value, frame)?], position)?
            }
        };
        self.memory[frame.arrays[element.array.index()].allocation].bits[offset] = value.bits();
        self.observe_cell(element.array, offset, true, frame);
        Ok(())
    }

    fn assert(
        &mut self,
        condition: &'p Expr,
        why: Option<&str>,
        position: Position,
        frame: &mut Frame<'p>,
    ) -> Step<()> {
        match (self.value(condition, frame)?.is_true(), why) {
            (true, _) => Ok(()),
            (false, None) => Err(Trapped::at(position, "assertion failed").into()),
            (false, Some(why)) => Err(Trapped::at(position, format!("assertion failed: {why}")).into()),
        }
    }

    fn print(&mut self, pieces: &'p [Piece], frame: &mut Frame<'p>) -> Step<()> {
        let mut values = Vec::new();
        for piece in pieces {
            match piece {
                Piece::Scalar(value, _) => values.push(Passed::Scalar(self.value(value, frame)?)),
                Piece::Array(view, _) => values.push(Passed::Array(self.window(view, frame)?)),
                Piece::Text(_) | Piece::Stream(_) => {}
            }
        }
        let (mut values, mut stream) = (values.into_iter(), Stream::Output);
        for piece in pieces {
            let is_value = matches!(piece, Piece::Scalar(..) | Piece::Array(..));
            match (piece, is_value.then(|| values.next()).flatten()) {
                (Piece::Text(text), _) => self.printed[stream as usize].extend_from_slice(text.as_bytes()),
                (Piece::Stream(next), _) => stream = *next,
                (Piece::Scalar(_, how), Some(Passed::Scalar(value))) => self.write(stream, value, *how)?,
                (Piece::Array(view, how), Some(Passed::Array(window))) => {
                    self.print_array(stream, view.array, &window, *how, frame)?
                }
                _ => unreachable!("each value was computed above"),
            }
        }
        Ok(())
    }

    fn write(&mut self, stream: Stream, value: Constant, how: Format) -> Step<()> {
        format::write(&mut self.printed[stream as usize], value, how);
        self.spend(1 + u64::from(how.width) / 8)
    }

    fn print_array(&mut self, to: Stream, array: ArrayId, part: &Window, how: Format, frame: &Frame<'p>) -> Step<()> {
        let count = part.sizes.iter().fold(1_usize, |count, &size| count.wrapping_mul(size as usize));
        let row = part.sizes[part.sizes.len() - 1] as usize;
        for offset in 0..count {
            match offset {
                0 => {}
                _ if offset % row == 0 => self.printed[to as usize].push(b'\n'),
                _ if how.notation != Notation::Char => self.printed[to as usize].push(b' '),
                _ => {}
            }
            let value = self.load(array, part.start + offset, frame);
            self.write(to, value, how)?;
        }
        Ok(())
    }

    fn for_loop(&mut self, header: &'p For, frame: &mut Frame<'p>) -> Step<Flow> {
        let start = i128::from(self.integer(&header.start, frame)?);
        let last = i128::from(self.integer(&header.end, frame)?) - i128::from(!header.inclusive);
        let step = i128::from(header.step.as_ref().map_or(Ok(1), |step| self.integer(step, frame))?);
        if step <= 0 {
            return Err(Trapped::at(header.position, format!("step {step} is not positive")).into());
        }
        let trips = if last < start { 0 } else { (last - start) / step + 1 };
        let level = self.loops.len();
        let counter = &frame.locals.variables[header.counter].name;
        self.loops.push(Iteration { position: header.position, counter, value: 0 });
        let mut flow = Flow::Next;
        for trip in 0..trips {
            self.spend(1)?;
            let value = (start + step * if header.reverse { trips - 1 - trip } else { trip }) as i64;
            self.loops[level].value = value;
            frame.variables[header.counter.index()] = value.into();
            if let Some(exit) = self.iterate(&header.body, frame)? {
                flow = exit;
                break;
            }
        }
        self.loops.pop();
        Ok(flow)
    }

    fn while_loop(&mut self, condition: &'p Expr, body: &'p [Stmt], frame: &mut Frame<'p>) -> Step<Flow> {
        while self.value(condition, frame)?.is_true() {
            if let Some(exit) = self.iterate(body, frame)? {
                return Ok(exit);
            }
        }
        Ok(Flow::Next)
    }

    /// Runs a loop's body once. Where that ends the loop, gives how control goes on after it.
    fn iterate(&mut self, body: &'p [Stmt], frame: &mut Frame<'p>) -> Step<Option<Flow>> {
        Ok(match self.block(body, frame)? {
            Flow::Next | Flow::Continue => None,
            Flow::Break => Some(Flow::Next),
            returned @ Flow::Return(_) => Some(returned),
        })
    }

    fn value(&mut self, expr: &'p Expr, frame: &mut Frame<'p>) -> Step<Constant> {
        self.spend(1)?;
        match &expr.kind {
            ExprKind::Constant(value) => Ok(*value),
            ExprKind::Variable(variable) => {
                self.observe_variable(*variable, false, frame);
                Ok(frame.variables[variable.index()])
            }
            ExprKind::Element(element) => {
                self.locate(element, frame).map(|offset| self.load(element.array, offset, frame))
            }
            ExprKind::Length(view, dimension) => Ok(self.window(view, frame)?.sizes[*dimension].into()),
            ExprKind::Op(op, operands, position) => self.operation(*op, operands, *position, frame),
            ExprKind::If(parts) => {
                let taken = if self.value(&parts[0], frame)?.is_true() { &parts[1] } else { &parts[2] };
                self.value(taken, frame)
            }
            ExprKind::Call(call) => self.call(call, frame).map(|results| results[0]),
            ExprKind::Input(input, position) => self.read(*input, *position),
            ExprKind::Index(parts, position) => {
                let (index, length) = (self.value(&parts[0], frame)?, self.integer(&parts[1], frame)?);
                Ok((offset(&[length], &[index], *position)? as i64).into())
            }
            ExprKind::Extent(parts, position) => {
                let [start, end, length] = &**parts;
                let bounds = [self.integer(start, frame)?, self.integer(end, frame)?, self.integer(length, frame)?];
                Ok(extent(bounds, *position)?.into())
            }
            ExprKind::Let(before, value) => self.block(before, frame).and_then(|_| self.value(value, frame)),
        }
    }

    fn integer(&mut self, expr: &'p Expr, frame: &mut Frame<'p>) -> Step<i64> {
        Ok(self.value(expr, frame)?.bits() as i64)
    }

    fn operation(&mut self, op: Op, operands: &'p [Expr], position: Position, frame: &mut Frame<'p>) -> Step<Constant> {
        Ok(match operands {
            [a] => operate(op, &[self.value(a, frame)?], position),
            [a, b] => operate(op, &[self.value(a, frame)?, self.value(b, frame)?], position),
            [a, b, c] => operate(op, &[self.value(a, frame)?, self.value(b, frame)?, self.value(c, frame)?], position),
            _ => unreachable!("an operator has one to three operands"),
        }?)
    }

    fn locate(&mut self, element: &'p Element, frame: &mut Frame<'p>) -> Step<usize> {
        let first = self.indices.len();
        for index in &element.indices {
            let index = self.value(index, frame)?;
            self.indices.push(index);
        }
        let window = &frame.arrays[element.array.index()];
        let offset = offset(&window.sizes, &self.indices[first..], element.position);
        self.indices.truncate(first);
        Ok(window.start + offset?)
    }

    fn load(&mut self, array: ArrayId, offset: usize, frame: &Frame<'p>) -> Constant {
        self.observe_cell(array, offset, false, frame);
        self.memory[frame.arrays[array.index()].allocation].get(offset)
    }

    fn read(&mut self, input: Input, position: Position) -> Step<Constant> {
        self.reader.read(input).map_err(|message| Trapped::at(position, message).into())
    }

    #[inline(always)]
    fn observe_variable(&mut self, variable: VarId, write: bool, frame: &Frame<'p>) {
        if let Some(observer) = &mut self.observer {
            let (name, location) =
                (&frame.locals.variables[variable].name, Location::Variable { call: frame.number, variable });
            observer(&Access { name, location, write, loops: &self.loops });
        }
    }

    #[inline(always)]
    fn observe_cell(&mut self, array: ArrayId, offset: usize, write: bool, frame: &Frame<'p>) {
        if let Some(observer) = &mut self.observer {
            let location =
                Location::Cell { allocation: self.memory[frame.arrays[array.index()].allocation].number, offset };
            let name = &frame.locals.arrays[array].name;
            observer(&Access { name, location, write, loops: &self.loops });
        }
    }
}
