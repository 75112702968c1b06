//! Holds a program against LLVM IR that was made from its C.

use std::path::Path;
use std::process::Command;

use super::report::Against;
use super::search::Search;
use super::{Effort, Equality, Report, graphs};
use crate::analysis::equivalence::Side;
use crate::analysis::equivalence::simulation::{self, Claim, Stuck, Subject};
use crate::back::{emit_c, link};
use crate::base::semantics::{Constant, FunctionId, Scalar};
use crate::ir::cfg::{self, Builder, End, Fault, Halt, Kind, Object, Operand, Param, Storage};
use crate::ir::interpret::{CallOutcome, Stop, Trapped, Value};
use crate::ir::tree::{self, SizeRule};

/// The last keeps `a * b + c` as two roundings, as the language has it.
const FLAGS: [&str; 7] = ["-O2", "-S", "-emit-llvm", "-w", "-fno-vectorize", "-fno-slp-vectorize", "-ffp-contract=off"];

/// The IR that a clang makes of a program's C.
pub fn optimize(program: &tree::Program, clang: &Path, folder: &Path) -> Result<String, String> {
    let mut library = program.clone();
    if !program.functions.values().any(|function| function.exported) {
        // Without a `main`, every function is public.
        (library.main, library.main_params, library.main_sizes) = Default::default();
    }
    let (name, c_file) = (clang.display(), folder.join("program.c"));
    std::fs::write(&c_file, emit_c::emit(&library))
        .map_err(|error| format!("`{}` cannot be written: {error}", c_file.display()))?;
    let mut command = Command::new(clang);
    command.args(FLAGS).arg(c_file).args(["-o", "-"]).env("TMPDIR", folder);
    let done = link::run(&mut command).map_err(|error| format!("`{name}` cannot be run: {error}"))?;
    if !done.status.success() {
        let errors = String::from_utf8_lossy(&done.stderr);
        return Err(format!("`{name}` failed ({}); `--against` needs a clang\n{}", done.status, errors.trim_end()));
    }
    Ok(String::from_utf8_lossy(&done.stdout).into_owned())
}

/// A verdict for each exported function. Where there is none, for each function but `main` that the IR defines.
pub fn compare_with_ir<'a>(program: &'a tree::Program, ir: &cfg::Program, effort: Effort) -> Report<'a> {
    let (side, graphs) = (Side::new(program), graphs(program));
    let has_exports = program.functions.values().any(|function| function.exported);
    let verdict = |id: FunctionId, function: &tree::Function| {
        let name = format!("fn_{}", function.symbol());
        let twin = ir.iter().find(|(_, twin)| *twin.name == name).map(|(twin, _)| twin);
        if !(function.exported
            || !has_exports && twin.is_some() && !function.is_specialized && program.main != Some(id))
        {
            return None;
        }
        let Some(twin) = twin else {
            return Some(Equality::Unknown(Stuck::because(format!("the IR does not define `{name}`"))));
        };
        let returning = with_results_returned(ir, twin, &function.results);
        let (ir, twin) = returning.as_ref().map_or((ir, twin), |(ir, twin)| (ir, *twin));
        if !simulation::takes(&ir[twin], function) {
            let mut stuck = Stuck::because(match &ir[twin].blocks[cfg::ENTRY].end {
                End::Fault(Fault::Unread(what)) => format!("the proof does not read {what}"),
                _ => "the types of the parameters or of the result differ".into(),
            });
            stuck.lines = [function.position.line, ir[twin].line].map(Some);
            return Some(Equality::Unknown(stuck));
        }
        let search = |tries: usize| {
            Search::against_ir(&side, id, ir, twin).run(tries, &[]).map(|found| Equality::Different(found.into()))
        };
        search(effort.first_tries).or_else(|| {
            let subjects =
                [(&graphs, id), (ir, twin)].map(|(program, id)| Subject { program, function: id, signature: function });
            Some(match simulation::prove(subjects, Claim::Refines, &mut { effort.work }) {
                Ok(()) => Equality::Equal,
                Err(stuck) => search(effort.later_tries).unwrap_or(Equality::Unknown(stuck)),
            })
        })
    };
    let verdicts = program.functions.iter().filter_map(|(id, function)| Some((function, verdict(id, function)?)));
    Report { verdicts: verdicts.collect(), files: &program.files, against: Against::Ir }
}

/// C gives several results through its last pointers. This adds a caller that returns them.
fn with_results_returned(ir: &cfg::Program, id: FunctionId, results: &[Scalar]) -> Option<(cfg::Program, FunctionId)> {
    let callee = &ir[id];
    let (params, places) = callee.params.split_at(callee.params.len().checked_sub(results.len())?);
    let is_writable = |place: &Param| matches!(place, Param::Pointer { may_write: true, .. });
    (results.len() > 1 && callee.results.is_empty() && places.iter().all(is_writable)).then_some(())?;
    let mut out = Builder::new(callee.name.clone(), callee.line, false);
    (out.function.variables, out.function.params, out.function.results) =
        (callee.variables.clone(), params.to_vec(), results.to_vec());
    let mut arguments: Vec<Operand> = params.iter().flat_map(|param| param.vars()).map(Operand::Var).collect();
    for ty in results {
        let place = Operand::Object(out.function.objects.push(Object::new(Storage::Stack, Some(*ty), ty.bytes())));
        out.emit(Kind::Allocate { zeroed: false }, &[], &[place, Operand::index(ty.bytes().into())]);
        arguments.extend([place, Operand::index(0)]);
    }
    out.emit(Kind::Call(id), &[], &arguments);
    let places = arguments[arguments.len() - 2 * results.len()..].chunks(2);
    let values =
        results.iter().zip(places).map(|(&ty, place)| out.define(ty, Kind::Load { alignment: 1 }, place)).collect();
    out.end(End::Return(values));
    let mut program = ir.clone();
    let caller = program.push(out.function);
    Some((program, caller))
}

/// Runs a function of the IR on the arguments of its source. A fault comes as a trap.
pub fn call(
    ir: &cfg::Program,
    id: FunctionId,
    signature: &tree::Function,
    arguments: &[Value],
    fuel: u64,
) -> CallOutcome {
    let sizes =
        arguments.iter().flat_map(|argument| if let Value::Array { sizes, .. } = argument { &sizes[..] } else { &[] });
    let bound = sizes.zip(&signature.sizes).filter(|(_, size)| matches!(size.rule, SizeRule::Binds(_)));
    let declared =
        arguments.iter().filter_map(|argument| if let Value::Scalar(value) = *argument { Some(value) } else { None });
    let scalars: Vec<Constant> =
        bound.map(|(&given, size)| given.wrapping_sub(size.excess).into()).chain(declared).collect();
    let mut arguments = arguments.to_vec();
    let arrays = arguments.iter_mut().filter(|argument| matches!(argument, Value::Array { .. }));
    let result =
        match cfg::run(ir, id, &scalars, &mut arrays.zip(simulation::arrays_of(signature)).collect::<Vec<_>>(), fuel) {
            Ok(results) => Ok(signature
                .results
                .iter()
                .zip(results)
                .map(|(&ty, result)| Constant::from_bits(ty, result.bits()))
                .collect()),
            Err(Halt::Unfinished) => Err(Stop::OutOfFuel),
            Err(Halt::Error(what, line)) => {
                Err(Stop::Trap(Trapped { position: None, message: format!("{what}, at line {line}"), in_call: false }))
            }
        };
    CallOutcome { result, arguments, peak_cells: 0, output: Vec::new(), errors: Vec::new() }
}
