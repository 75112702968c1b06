//! Machine code from the linear form, by way of Cranelift: in memory, as an object file, or as a listing.
//!
//! Cranelift's optimizer stays off, except at `Level::Cranelift`: it would undo the schedule. So the translation must
//! hand over the shapes that instruction selection knows, and `function` says how. It decides nothing else.
//!
//! A function that can trap or that uses the runtime takes the run's context first and returns a status last, which is
//! not 0 after a trap. Others take and return only their own values. There are no signals and nothing unwinds, so the
//! same code serves in an executable, in a library and on any thread.

mod align;
mod calls;
mod data;
mod debug;
mod direct;
mod effects;
mod emitter;
mod entry;
mod function;
#[cfg(feature = "python")]
pub mod hosted;
mod isa;
mod jit;
mod mapped;
mod math;
mod parallel;
mod pool;
mod runtime;
mod scalar;
#[cfg(test)]
mod tests;
mod unit;
mod unwind;
mod vector;
mod wide;

use cranelift_module::{Module, default_libcall_names};
use cranelift_object::{ObjectBuilder, ObjectModule};

use crate::base::semantics::FunctionId;
use crate::config::options::Options;
use crate::ir::linear::{Export, Program};
use isa::Placement;
use unit::{Descriptions, Listing, Unit};

pub use data::describe_main;
pub use jit::{Captured, Jit, Observed, jit, run_in_place_of_main};
pub use mapped::Mapped;

/// An object that defines C's `main`, for `link::executable`.
pub fn object(program: &Program, source_name: &str, options: &Options) -> Result<Vec<u8>, String> {
    let (main, program) = (main_of(program, source_name)?, &*math::expand(program, options));
    let mut module = object_module(Placement::Relocatable, options);
    let mut unit = Unit::new(&mut module, program, &[&[main], &program.main_sizes[..]].concat(), options);
    unit.define_functions()?;
    let entry = entry::define_main_entry(&mut unit, main)?;
    entry::define_c_main(&mut unit, entry)?;
    unit.note_origin(main);
    let descriptions = unit.finish(source_name);
    emit(module, &descriptions, program, source_name)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Caller {
    C,
    /// It knows its arrays' shapes, and asks the library what they should be.
    Python,
}

/// An object that defines the exported functions, for `link::shared_library` and `link::relocatable`.
pub fn library_object(
    program: &Program,
    exports: &[Export],
    size_functions: &[FunctionId],
    caller: Caller,
    source_name: &str,
    options: &Options,
) -> Result<Vec<u8>, String> {
    let program = &*math::expand(program, options);
    let roots: Vec<_> = exports.iter().map(|export| export.function).chain(size_functions.iter().copied()).collect();
    let mut module = object_module(Placement::Relocatable, options);
    let mut unit = Unit::new(&mut module, program, &roots, options);
    unit.define_functions()?;
    for (export, &sizes) in exports.iter().zip(size_functions) {
        entry::define_export(&mut unit, export, sizes)?;
        unit.note_origin(export.function);
        if caller == Caller::Python {
            entry::define_size_query(&mut unit, export, sizes)?;
        }
    }
    let descriptions = unit.finish(source_name);
    emit(module, &descriptions, program, source_name)
}

/// The machine instructions of every function, for a person to read.
pub fn assembly(program: &Program, source_name: &str, options: &Options) -> Result<String, String> {
    Ok(format!("# {source_name:?} for {}\n{}", options.target.triple(), list(program, Listing::Assembly, options)?))
}

/// What Cranelift is given.
pub fn clif(program: &Program, source_name: &str, options: &Options) -> Result<String, String> {
    Ok(format!("; {source_name:?} for {}\n{}", options.target.triple(), list(program, Listing::Clif, options)?))
}

/// Whether generated code may call a C function of this name.
pub fn may_call(name: &str) -> bool {
    runtime::symbols().iter().any(|&(known, _)| known == name)
}

fn list(program: &Program, listing: Listing, options: &Options) -> Result<String, String> {
    let program = &*math::expand(program, options);
    let all: Vec<_> = program.functions.ids().filter(|&id| program.functions[id].is_some()).collect();
    let mut module = object_module(Placement::Listed, options);
    let mut unit = Unit::new(&mut module, program, &all, options);
    unit.listing = Some(listing);
    unit.define_functions()?;
    Ok(unit.text)
}

fn main_of(program: &Program, source_name: &str) -> Result<FunctionId, String> {
    program.main.ok_or_else(|| format!("{source_name} has no `main` function"))
}

fn object_module(placement: Placement, options: &Options) -> ObjectModule {
    let isa = isa::build(options.target, placement, options);
    ObjectModule::new(ObjectBuilder::new(isa, "loop", default_libcall_names()).expect("both targets use ELF"))
}

fn emit(
    module: ObjectModule,
    Descriptions { origins, frames }: &Descriptions,
    program: &Program,
    source_name: &str,
) -> Result<Vec<u8>, String> {
    let entry = module.isa().create_systemv_cie().expect("both targets follow System V");
    let mut product = module.finish();
    if !frames.is_empty() {
        unwind::add_section(&mut product, frames, entry);
    }
    if !origins.is_empty() {
        debug::add_sections(&mut product, origins, source_name, &program.files);
    }
    product.emit().map_err(|error| format!("cannot make the object file: {error}"))
}
