//! A plain interpreter of the checked tree: the meaning that all compiled code is tested against.
//!
//! It does no input or output of its own, and knows nothing of the optimizer. Operators mean what `Op::apply` says.
//! Fuel bounds its work: one unit for each statement, loop iteration and expression node, and for each cell that is
//! allocated or printed. It runs on a thread of its own, so a program's recursion ends in the trap `stack overflow`
//! whatever stack the caller has.

mod arguments;
mod format;
mod input;
mod machine;
#[cfg(test)]
mod tests;

use crate::base::semantics::{Constant, FileMap, FunctionId, Op, Position};
use crate::ir::tree::{Expr, Locals, Program, VarId, View};
pub use arguments::{assign as assign_arguments, parse as parse_arguments};
pub use format::plain;
use machine::Machine;

const STACK_BYTES: usize = 512 << 20;
const USAGE_STATUS: i32 = 2;
const TRAP_STATUS: i32 = 70;
const OUT_OF_MEMORY: &str = "out of memory";
const STACK_OVERFLOW: &str = "stack overflow";

#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    pub output: Vec<u8>,
    /// What the program itself printed to standard error.
    pub errors: Vec<u8>,
    pub end: End,
    /// The most cells that arrays and tables held at once.
    pub peak_cells: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum End {
    /// `main` returned, and this is the low byte of its result.
    Exit(u8),
    /// The arguments do not suit `main`, for this cause.
    Usage(String),
    Trap(Trapped),
    OutOfFuel,
}

impl Outcome {
    /// The status that the compiled program exits with. None where the fuel ran out.
    pub fn status(&self) -> Option<i32> {
        match self.end {
            End::Exit(status) => Some(status.into()),
            End::Usage(_) => Some(USAGE_STATUS),
            End::Trap(_) => Some(TRAP_STATUS),
            End::OutOfFuel => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Trapped {
    /// A stack overflow has none.
    pub position: Option<Position>,
    pub message: String,
    /// Whether it came out of a call in the function or expression that the run began with.
    pub in_call: bool,
}

impl Trapped {
    fn at(position: Position, message: impl Into<String>) -> Trapped {
        Trapped { position: Some(position), message: message.into(), in_call: false }
    }

    /// Whether stack or memory ran out, which compiled code may do elsewhere or not at all.
    pub fn is_exhaustion(&self) -> bool {
        [OUT_OF_MEMORY, STACK_OVERFLOW].contains(&self.message.as_str())
    }

    /// The line that the compiled program writes to standard error.
    pub fn render(&self, file_name: &str, files: &FileMap) -> String {
        match self.position {
            Some(Position { line, column }) => {
                let (file, line) = files.locate(line);
                format!("{}:{line}:{column}: error: {}\n", file.unwrap_or(file_name), self.message)
            }
            None => format!("{file_name}: error: {}\n", self.message),
        }
    }
}

/// Why a computation gave no result.
#[derive(Clone, Debug, PartialEq)]
pub enum Stop {
    Trap(Trapped),
    OutOfFuel,
}

impl From<Trapped> for Stop {
    fn from(trap: Trapped) -> Stop {
        Stop::Trap(trap)
    }
}

/// An argument of `call`.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Scalar(Constant),
    /// The cells are in row-major order.
    Array {
        sizes: Vec<i64>,
        cells: Vec<Constant>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct CallOutcome {
    pub result: Result<Vec<Constant>, Stop>,
    /// The arguments as the call left them.
    pub arguments: Vec<Value>,
    pub peak_cells: usize,
    pub output: Vec<u8>,
    pub errors: Vec<u8>,
}

/// One read or write, as an observer sees it.
#[cfg_attr(not(test), expect(dead_code, reason = "the tests replay witnesses with it"))]
pub struct Access<'a> {
    /// The name of the array or variable in the function that touches it.
    pub name: &'a str,
    pub location: Location,
    pub write: bool,
    /// The `for` loops that are running, outermost first, those of the callers too.
    pub loops: &'a [Iteration<'a>],
}

/// Two accesses touch the same memory exactly where their locations are equal, whatever names they use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    /// `call` numbers the calls of the run.
    Variable { call: u64, variable: VarId },
    /// `allocation` numbers the arrays of the run, and `offset` is row-major.
    Cell { allocation: u64, offset: usize },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Iteration<'a> {
    /// Of the `for` keyword.
    pub position: Position,
    pub counter: &'a str,
    pub value: i64,
}

pub type Observer<'o> = &'o mut (dyn FnMut(&Access) + Send);

/// Runs `main` with these command-line arguments and this standard input.
pub fn run(program: &Program, arguments: &[String], input: &[u8], fuel: u64) -> Outcome {
    run_observed(program, arguments, input, fuel, None)
}

pub fn run_observed(
    program: &Program,
    arguments: &[String],
    input: &[u8],
    fuel: u64,
    observer: Option<Observer>,
) -> Outcome {
    let main = program.main.ok_or_else(|| "the program has no `main`".to_string());
    let (main, values) = match main.and_then(|main| Ok((main, arguments::parse(&program.main_params, arguments)?))) {
        Ok(start) => start,
        Err(cause) => return Outcome { output: Vec::new(), errors: Vec::new(), end: End::Usage(cause), peak_cells: 0 },
    };
    let values: Vec<Value> = values.into_iter().map(Value::Scalar).collect();
    let CallOutcome { result, output, errors, peak_cells, .. } = call(program, main, &values, input, fuel, observer);
    let end = match result {
        Ok(result) => End::Exit(result.first().map_or(0, |status| status.bits() as u8)),
        Err(Stop::Trap(trap)) => End::Trap(trap),
        Err(Stop::OutOfFuel) => End::OutOfFuel,
    };
    Outcome { output, errors, end, peak_cells }
}

/// Calls one function. The arguments must have its parameters' types and ranks; a wrong size traps at its name.
pub fn call(
    program: &Program,
    function: FunctionId,
    arguments: &[Value],
    input: &[u8],
    fuel: u64,
    observer: Option<Observer>,
) -> CallOutcome {
    on_own_stack(|| Machine::new(program, input, fuel, observer).call_from_outside(function, arguments))
}

/// Computes many expressions over one program, and pays for the thread and the tables once.
pub struct Evaluator<'p, 'o>(Machine<'p, 'o>);

pub fn with_evaluator<'p, T: Send>(program: &'p Program, work: impl FnOnce(&mut Evaluator<'p, '_>) -> T + Send) -> T {
    on_own_stack(|| work(&mut Evaluator(Machine::new(program, &[], 0, None))))
}

impl<'p> Evaluator<'p, '_> {
    /// `values` are those of the variables of `locals`, whose arrays are all tables. Also gives the fuel used.
    pub fn evaluate(
        &mut self,
        locals: &'p Locals,
        values: &[Constant],
        expr: &'p Expr,
        fuel: u64,
    ) -> (Result<Constant, Stop>, u64) {
        self.0.evaluate_from_outside(locals, values, expr, fuel)
    }
}

fn on_own_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        thread.expect("the interpreter's thread starts").join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// An operator as the language has it: `Op::apply`, and the trap of a division by zero.
pub fn operate(op: Op, operands: &[Constant], position: Position) -> Result<Constant, Trapped> {
    if matches!(op, Op::Div | Op::Rem) && operands[1].bits() == 0 && operands[1].ty().is_integer() {
        return Err(Trapped::at(position, "division by zero"));
    }
    Ok(op.apply(operands))
}

/// Checks each index in order, and gives the row-major offset.
pub fn offset(sizes: &[i64], indices: &[Constant], position: Position) -> Result<usize, Trapped> {
    let mut offset = 0_usize;
    for (&size, index) in sizes.iter().zip(indices) {
        let index = index.to_integer();
        if index < 0 || index >= size.into() {
            return Err(Trapped::at(position, format!("index {index} is out of bounds for length {size}")));
        }
        // This wraps only in an array with a later size of 0, where a later index traps.
        offset = offset.wrapping_mul(size as usize).wrapping_add(index as usize);
    }
    Ok(offset)
}

/// Checks a slice, and gives its length.
fn extent([start, end, length]: [i64; 3], position: Position) -> Result<i64, Trapped> {
    if start < 0 || end < start || length < end {
        return Err(Trapped::at(position, format!("slice {start}..{end} is out of bounds for length {length}")));
    }
    Ok(end - start)
}

/// Checks a view of an array that has these sizes, given its `View::operands`. Gives its offset and its own sizes.
pub fn narrow(sizes: &[i64], view: &View, operands: &[Constant]) -> Result<(usize, Vec<i64>), Trapped> {
    let (indices, bounds) = operands.split_at(view.indices.len());
    let mut own = sizes[indices.len()..].to_vec();
    let (row, length) = (offset(sizes, indices, view.position)?, own[0]);
    let [start, end] = [(0, 0), (1, length)].map(|(k, open)| bounds.get(k).map_or(open, |bound| bound.bits() as i64));
    own[0] = extent([start, end, length], view.position)?;
    let first = row.wrapping_mul(length as usize).wrapping_add(start as usize);
    Ok((own[1..].iter().fold(first, |offset, &size| offset.wrapping_mul(size as usize)), own))
}
