//! Tests of the whole compiler, through text. `cargo test --test suite -- NAME` runs those whose name holds NAME.

use libtest_mimic::{Arguments, Trial};

/// A trial for each of these functions of the current module. A function fails by panicking.
macro_rules! trials {
    ($($test:ident),* $(,)?) => {
        vec![$(libtest_mimic::Trial::test(
            concat!(module_path!(), "::", stringify!($test)).trim_start_matches("suite::"),
            || {
                $test();
                Ok(())
            },
        )),*]
    };
}

mod cli;
mod data;
mod debugging;
mod editor;
mod faults;
mod fuzz;
mod layers;
mod libraries;
mod limits;
mod mathematics;
mod memory;
mod notes;
mod outputs;
mod programs;
mod shapes;
mod sources;
mod spellings;
mod table;
mod timing;
mod tools;
mod tutorial;
mod validation;
mod vectors;

fn main() -> std::process::ExitCode {
    let trials: Vec<Trial> = [
        fuzz::trials(),
        limits::trials(),
        mathematics::trials(),
        memory::trials(),
        layers::trials(),
        programs::trials(),
        spellings::trials(),
        vectors::trials(),
        cli::trials(),
        validation::trials(),
        table::trials(),
        timing::trials(),
        editor::trials(),
        outputs::trials(),
        debugging::trials(),
        data::trials(),
        faults::trials(),
        libraries::trials(),
        sources::trials(),
        tutorial::trials(),
    ]
    .into_iter()
    .flatten()
    .collect();
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
