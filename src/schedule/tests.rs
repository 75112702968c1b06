use crate::options::Pass;
use crate::peg::testing::{Case, random};

#[test]
fn random_programs_agree_with_the_interpreter() {
    for seed in 0..100 {
        let mut case = Case::new(&random::program(seed));
        case.options.disabled.extend((seed % 2 == 0).then_some(Pass::Inline));
        case.run(&random::RUNS);
    }
}
