//! The ways in which a program is built for comparison.

use std::path::Path;
use std::time::Instant;

use super::peer::Peer;
use super::results::Role;
use crate::back::{codegen, emit_c, link};
use crate::base::style::Colour;
use crate::config::options::{Level, Options, Pass};
use crate::config::target::Arch;
use crate::driver::pipeline;
use crate::front::source::Source;
use crate::ir::{linear, tree};

pub struct Contender {
    pub name: String,
    pub role: Role,
    /// It may add floats in another order.
    pub reorders: bool,
    builder: Builder,
}

enum Builder {
    Loopc(Options),
    C(Peer),
}

/// `O0`, Cranelift's optimizer alone, the options asked for, those options `without` each of some passes, and the C
/// compilers that it runs `against`.
pub fn contenders(options: &Options, without: &[Pass], against: &[String]) -> Result<Vec<Contender>, String> {
    let loopc = |name: String, role, options: Options| Contender {
        name,
        role,
        reorders: options.fast_math,
        builder: Builder::Loopc(options),
    };
    let baselines = [Level::O0, Level::Cranelift].into_iter().filter(|&level| level != options.level);
    let mut all: Vec<_> =
        baselines.map(|level| loopc(name_of(level), Role::Baseline, Options::new(level, options.target))).collect();
    let place = if options.level == Level::O0 { 0 } else { all.len() };
    all.insert(place, loopc(name_of(options.level), Role::Asked, options.clone()));
    for &pass in without {
        let mut variant = options.clone();
        variant.disabled.push(pass);
        all.push(loopc(format!("{} without {}", name_of(options.level), pass.name()), Role::Variant, variant));
    }
    for name in against {
        all.push(Contender {
            name: name.clone(),
            role: Role::Peer,
            reorders: options.fast_math,
            builder: Builder::C(Peer::find(name, options)?),
        });
    }
    Ok(all)
}

fn name_of(level: Level) -> String {
    if level == Level::Cranelift { "cranelift".to_owned() } else { format!("{level:?}") }
}

impl Contender {
    /// Gives the seconds that the whole way from text to executable took. A C compiler's way starts at the C text.
    pub fn build(&self, source: &Source, executable: &Path) -> Result<f64, String> {
        let mut start = Instant::now();
        let tree = source.check_main(Colour(false))?;
        match &self.builder {
            Builder::Loopc(options) => {
                let object = codegen::object(&pipeline::linearize(&tree, options), &source.name, options)?;
                link::executable(&object, executable, &options.target)?;
            }
            Builder::C(peer) => {
                let c_file = executable.with_extension("c");
                link::write_files(&[(&c_file, emit_c::emit(&tree).as_bytes(), link::Mode::Plain)])?;
                // Data files are read by the same compiled runtime as loopc's own code has.
                let runtime = tree.has_data_files().then(|| executable.with_extension("o"));
                if let Some(path) = &runtime {
                    link::write_files(&[(path, link::runtime_object(Arch::HOST), link::Mode::Plain)])?;
                }
                start = Instant::now();
                peer.build(&c_file, runtime.as_deref(), executable)?;
            }
        }
        Ok(start.elapsed().as_secs_f64())
    }

    /// As `build`, for a shared library of the exported functions.
    pub fn build_library(&self, source: &Source, library: &Path) -> Result<f64, String> {
        let mut start = Instant::now();
        let tree = tree::Program {
            main: None,
            main_params: Vec::new(),
            main_sizes: Vec::new(),
            ..source.check(Colour(false))?
        };
        match &self.builder {
            Builder::Loopc(options) => {
                let (mut program, exports) = (pipeline::linearize(&tree, options), linear::exports(&tree));
                let sizes = linear::add_size_functions(&mut program, &tree, options);
                let object =
                    codegen::library_object(&program, &exports, &sizes, codegen::Caller::C, &source.name, options)?;
                link::write_files(&[(
                    library,
                    &link::shared_library(&object, &options.target)?,
                    link::Mode::Executable,
                )])?;
            }
            Builder::C(peer) => {
                let c_file = library.with_extension("c");
                link::write_files(&[(&c_file, emit_c::emit(&tree).as_bytes(), link::Mode::Plain)])?;
                start = Instant::now();
                peer.build_library(&c_file, library)?;
            }
        }
        Ok(start.elapsed().as_secs_f64())
    }
}
