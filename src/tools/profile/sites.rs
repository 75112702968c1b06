//! The parts of the code that a sample can count for: each generated loop, and the rest of each function.
//!
//! Both back ends carry a line with each instruction, so the program is compiled with numbers of sites for lines.

use rustc_hash::FxHashMap;

use crate::base::semantics::Position;
use crate::ir::linear::{Inst, Program};
use crate::tools::report::Generated;

/// Above every true line, which a trap's code keeps.
const FIRST_LINE: u32 = 1 << 30;

pub struct Site {
    /// Where its function stands in the source.
    pub position: Position,
    /// Its place among the generated loops.
    pub generated: Option<usize>,
    /// No loop further up the stack could count instead: it is a loop itself, or `main`.
    pub is_final: bool,
    /// The other sites that call it.
    callers: Vec<usize>,
}

pub struct Sites {
    pub all: Vec<Site>,
}

impl Sites {
    /// Also gives the program with their numbers. Its code is the same.
    pub fn new(program: &Program, generated: &[Generated]) -> (Sites, Program) {
        let (mut program, mut all) = (program.clone(), Vec::new());
        let mut numbers = FxHashMap::default();
        for (id, function) in program.functions.iter().filter_map(|(id, function)| Some((id, function.as_ref()?))) {
            numbers.insert((id, None), all.len());
            let is_final = program.main == Some(id);
            all.push(Site { position: function.position, generated: None, is_final, callers: Vec::new() });
        }
        for (place, found) in generated.iter().enumerate() {
            numbers.insert((found.function, Some(found.id)), all.len());
            let position = all[numbers[&(found.function, None)]].position;
            all.push(Site { position, generated: Some(place), is_final: true, callers: Vec::new() });
        }
        for id in program.functions.ids() {
            let Some(function) = &mut program.functions[id] else { continue };
            let rest = numbers[&(id, None)];
            function.position.line = FIRST_LINE + rest as u32;
            for block in function.blocks.values_mut() {
                let site = numbers.get(&(id, block.level)).copied().unwrap_or(rest);
                block.lines = vec![(0, FIRST_LINE + site as u32)];
                for inst in &block.insts {
                    if let Inst::Call { function: callee, .. } = *inst
                        && let Some(&callee) = numbers.get(&(callee, None)).filter(|&&callee| callee != site)
                    {
                        all[callee].callers.push(site);
                    }
                }
            }
        }
        (Sites { all }, program)
    }

    pub fn of_line(&self, line: u32) -> Option<usize> {
        line.checked_sub(FIRST_LINE).map(|site| site as usize)
    }

    /// The final sites from which the calls of a function come, directly or not.
    pub fn calling(&self, site: usize) -> Vec<usize> {
        let (mut seen, mut waiting, mut found) = (vec![false; self.all.len()], vec![site], Vec::new());
        while let Some(site) = waiting.pop() {
            if !std::mem::replace(&mut seen[site], true) {
                found.extend(self.all[site].is_final.then_some(site));
                waiting.extend(&self.all[site].callers);
            }
        }
        found
    }
}
