//! The ways in which a program is built for comparison.

use std::path::Path;

use super::Workload;
use crate::options::{Level, Options, Pass};
use crate::style::Colour;
use crate::{codegen, link, pipeline};

pub struct Contender {
    pub name: String,
    builder: Builder,
}

enum Builder {
    Loopc(Options),
}

/// `O0`, Cranelift's optimizer alone, the options asked for, and those options `without` each of some passes.
pub fn contenders(options: &Options, without: &[Pass]) -> Vec<Contender> {
    let loopc = |name: String, options| Contender { name, builder: Builder::Loopc(options) };
    let baselines = [Level::O0, Level::Cranelift].into_iter().filter(|&level| level != options.level);
    let mut all: Vec<_> = baselines.map(|level| loopc(name_of(level), Options::new(level, options.target))).collect();
    let place = if options.level == Level::O0 { 0 } else { all.len() };
    all.insert(place, loopc(name_of(options.level), options.clone()));
    for &pass in without {
        let mut variant = options.clone();
        variant.disabled.push(pass);
        all.push(loopc(format!("{} without {}", name_of(options.level), pass.name()), variant));
    }
    all
}

fn name_of(level: Level) -> String {
    if level == Level::Cranelift { "cranelift".to_owned() } else { format!("{level:?}") }
}

impl Contender {
    /// Goes the whole way from text to executable, since all of it counts as compile time.
    pub fn build(&self, workload: &Workload, executable: &Path) -> Result<(), String> {
        let source = workload.source;
        match &self.builder {
            Builder::Loopc(options) => {
                let tree = source.check_main(Colour(false))?;
                let object = codegen::object(&pipeline::linearize(&tree, options), &source.name, options)?;
                link::executable(&object, executable, &options.target)
            }
        }
    }
}
