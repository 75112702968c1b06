//! Runs source text through the stages that every optimized program passes, for their tests.

pub mod random;

use std::ffi::OsString;

use super::{Function, Program, Stmt, walk};
use crate::back::{codegen, schedule};
use crate::config::audit::Audit;
use crate::config::options::{Level, Options};
use crate::config::remark::Remark;
use crate::config::target::Target;
use crate::front::check::check_source;
use crate::ir::tree;
use crate::ir::{interpret, linear};
use crate::opt::{inline, lower, memory};

const FILE: &str = "test.loop";
const FUEL: u64 = 10_000_000;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Stage {
    Build,
    Inline,
    Memory,
    Lower,
}

pub struct Case {
    source: String,
    tree: tree::Program,
    pub options: Options,
}

impl Case {
    pub fn new(source: &str) -> Case {
        let tree = check_source(source.as_bytes()).unwrap_or_else(|errors| panic!("{errors:?} in\n{source}"));
        Case { source: source.to_owned(), tree, options: Options::new(Level::O2, Target::host()) }
    }

    pub fn after(&self, last: Stage) -> (Program, Vec<Remark>) {
        let (mut program, mut remarks) = (super::build(&self.tree, &self.options), Vec::new());
        let mut audit = Audit::new(true);
        for stage in
            [Stage::Build, Stage::Inline, Stage::Memory, Stage::Lower].into_iter().filter(|&stage| stage <= last)
        {
            match stage {
                Stage::Build => {}
                Stage::Inline => inline::run(&mut program, &self.options, &mut remarks),
                Stage::Memory => {
                    memory::make_scalars(&mut program, &self.options, &mut remarks);
                    memory::skip_zeroing(&mut program, &self.options, &mut remarks);
                    memory::forward(&mut program, &self.options, &mut remarks, &mut audit);
                    memory::promote_and_unswitch(&mut program, &self.options, &mut remarks, &mut audit);
                    memory::convert_branches(&mut program, &self.options, &mut remarks);
                    memory::drop_dead_stores(&mut program, &self.options, &mut remarks);
                }
                Stage::Lower => lower::run(&mut program, &mut audit),
            }
            super::verify(&program).unwrap_or_else(|fault| panic!("{fault}\n{}\n{program}", self.source));
        }
        assert_eq!(audit.outcome().and_then(Result::err), None, "{}", self.source);
        (program, remarks)
    }

    /// The first function of the source.
    pub fn function(&self, last: Stage) -> Function {
        self.after(last).0.functions.into_iter().next().expect("the source has a function")
    }

    pub fn scheduled(&self) -> linear::Program {
        self.schedule(&self.after(Stage::Lower).0)
    }

    fn schedule(&self, program: &Program) -> linear::Program {
        let scheduled = schedule::run(&mut program.clone(), &self.options, &mut Audit::new(false));
        linear::verify(&scheduled).unwrap_or_else(|fault| panic!("{fault}\n{}\n{scheduled}", self.source));
        scheduled
    }

    /// What each run writes, its trap included. The compiled program must agree with the interpreter.
    pub fn run(&self, runs: &[&str]) -> Vec<String> {
        self.run_lowered(&self.after(Stage::Lower).0, runs)
    }

    pub fn run_lowered(&self, program: &Program, runs: &[&str]) -> Vec<String> {
        let jit = codegen::jit(&self.schedule(program), FILE, &self.options).expect("the program compiles");
        let run = |line: &&str| {
            let arguments: Vec<String> = line.split_whitespace().map(String::from).collect();
            let expected = interpret::run(&self.tree, &arguments, &[], FUEL);
            let status = expected.status().expect("the run ends");
            let trap = if let interpret::End::Trap(trap) = &expected.end {
                trap.render(FILE, &Default::default())
            } else {
                String::new()
            };
            let found = jit.run_captured(&arguments.iter().map(OsString::from).collect::<Vec<_>>(), &[]);
            let text = |output: &[u8], errors: &str| format!("{}{errors}", String::from_utf8_lossy(output));
            let written = text(&found.output, &found.errors).trim_end().to_owned();
            let wanted = text(&expected.output, &trap);
            assert_eq!((&*written, found.status), (wanted.trim_end(), status), "with `{line}`:\n{}", self.source);
            written
        };
        runs.iter().map(run).collect()
    }
}

/// The kinds of a block's statements, as in `loop{|check load} if{store|}`.
pub fn outline(block: &[Stmt]) -> String {
    let word = |stmt: &Stmt| match stmt {
        Stmt::If(branch) => format!("if{{{}|{}}}", outline(&branch.then), outline(&branch.otherwise)),
        Stmt::Loop(repeat) => format!("loop{{{}|{}}}", outline(&repeat.head), outline(&repeat.body)),
        _ => format!("{stmt:?}").chars().take_while(char::is_ascii_alphabetic).collect::<String>().to_lowercase(),
    };
    block.iter().map(word).collect::<Vec<_>>().join(" ")
}

pub fn count(block: &[Stmt], is_counted: impl Fn(&Stmt) -> bool) -> usize {
    let mut count = 0;
    walk(block, &mut |stmt| count += usize::from(is_counted(stmt)));
    count
}
