//! A program in memory that a profiler can look into: it knows each instruction's line, and its frames can be unwound.

use std::ops::Range;

use cranelift_module::Module;
use gimli::LittleEndian;
use gimli::write::{Address, EhFrame, EndianVec};

use super::jit::{self, Jit};
use super::unwind;
use crate::config::options::Options;
use crate::ir::linear::Program;

pub struct Mapped {
    pub jit: Jit,
    /// In rising order.
    lines: Vec<(Range<usize>, u32)>,
    /// An `.eh_frame` section, which the unwinder knows of.
    frames: Vec<u8>,
}

// SAFETY: libgcc, whose unwinder the standard library uses, defines both with these signatures.
unsafe extern "C" {
    fn __register_frame(section: *const u8);
    fn __deregister_frame(section: *const u8);
}

impl Mapped {
    pub fn new(program: &Program, source_name: &str, options: &Options) -> Result<Mapped, String> {
        let (jit, described) = jit::described(program, source_name, &Options { debug_lines: true, ..options.clone() })?;
        let (module, mut lines) = (&jit.memory.module, Vec::new());
        let start = |id| module.get_finalized_function(id) as usize;
        for origin in &described.origins {
            let ends = origin.lines.iter().skip(1).map(|&(offset, _)| offset).chain([origin.bytes]);
            let place = |offset: u32| start(origin.id) + offset as usize;
            lines.extend(origin.lines.iter().zip(ends).map(|(&(first, line), end)| (place(first)..place(end), line)));
        }
        lines.sort_by_key(|(range, _)| (range.start, range.end));

        let entry = module.isa().create_systemv_cie().expect("both targets follow System V");
        let table = unwind::table(&described.frames, entry, |_, frame| Address::Constant(start(frame.id) as u64));
        let mut section = EhFrame(EndianVec::new(LittleEndian));
        table.write_eh_frame(&mut section).expect("the rules are valid DWARF");
        let frames = [section.0.slice(), &[0; 4]].concat();
        // SAFETY: the section ends in a length of 0, and stays where it is until `drop`.
        unsafe { __register_frame(frames.as_ptr()) };
        Ok(Mapped { jit, lines, frames })
    }

    /// `None` for an address outside the program's functions.
    pub fn line_at(&self, address: usize) -> Option<u32> {
        let (range, line) = self.lines[..self.lines.partition_point(|(range, _)| range.start <= address)].last()?;
        range.contains(&address).then_some(*line)
    }
}

impl Drop for Mapped {
    fn drop(&mut self) {
        // SAFETY: `new` registered it.
        unsafe { __deregister_frame(self.frames.as_ptr()) }
    }
}
