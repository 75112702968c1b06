use fastrand::Rng;

use super::search::Search;
use super::{Effort, Equality, compare_with_ir, graphs};
use crate::analysis::equivalence::Side;
use crate::analysis::equivalence::simulation::{self, Claim, Subject};
use crate::driver::pipeline::with_large_stack;
use crate::front::check::check_source;
use crate::front::llvm;
use crate::ir::{cfg, tree};

macro_rules! stored {
    ($($source:literal $ir:literal),*) => {
        [$([
            include_str!(concat!("../../../tests/pairs/clang/", $source, ".loop")),
            include_str!(concat!("../../../tests/pairs/clang/", $ir, ".ll")),
        ]),*]
    };
}

const OPTIMIZED: [[&str; 2]; 4] =
    stored!["functions" "functions", "functions" "functions-14", "everyday" "everyday", "varied" "varied"];
const PROOF_ONLY: Effort = Effort { work: 400_000, first_tries: 0, later_tries: 0 };

fn checked(source: &str) -> tree::Program {
    check_source(source.as_bytes()).unwrap_or_else(|errors| panic!("{errors:?} in\n{source}"))
}

/// The verdicts and the notes.
fn report(source: &str, ir: &str, effort: Effort) -> String {
    with_large_stack(|| {
        let (program, files) = (checked(source), ["a.loop", "b.ll"]);
        let report = compare_with_ir(&program, &llvm::read(ir).expect(ir), effort);
        report.text(files) + &report.notes(files).join("\n")
    })
}

#[test]
fn proves_what_clang_makes() {
    for [source, ir] in OPTIMIZED.into_iter().chain(stored!["functions" "functions-O0"]) {
        let text = report(source, ir, Effort { later_tries: 0, ..Effort::FULL });
        let verdicts: Vec<&str> = text.lines().take_while(|line| !line.starts_with("note:")).collect();
        let is_expected = |line: &&str| line.ends_with(": equal") || *line == "insertion_sort: unknown";
        assert!(verdicts.len() >= 25 && verdicts.iter().all(is_expected), "{text}");
    }
}

/// Each case of the file has a source, a function of IR whose lines `;` parts, and what its report must hold.
#[test]
fn gives_each_instruction_its_meaning() {
    let cases = include_str!("../../../tests/pairs/clang/meanings.txt").split("\n\n").skip(1);
    let mut wrong = Vec::new();
    for case in cases {
        let [source, ir, wanted] = case.lines().collect::<Vec<_>>()[..] else { panic!("{case}") };
        let ir = ir.replace("; ", "\n");
        let (full, proof) =
            (report(source, &ir, Effort { later_tries: 1000, ..PROOF_ONLY }), report(source, &ir, PROOF_ONLY));
        if !full.contains(wanted) || proof.contains(": equal") != (wanted == "f: equal") {
            wrong.push(format!("{case}\n{full}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[test]
fn damaged_ir_is_refused_or_judged() {
    let [source, ir] = stored!["largest" "largest-wrong"][0];
    let rng = &mut Rng::with_seed(1);
    let (program, mut refused) = (checked(source), 0);
    for _ in 0..200 {
        let mut words: Vec<&str> = ir.split(' ').collect();
        let [at, other] = [(); 2].map(|()| rng.usize(..words.len()));
        match rng.u32(..4) {
            0 => words.truncate(at),
            1 => _ = words.remove(at),
            _ => words[at] = words[other],
        }
        match llvm::read(&words.join(" ")) {
            Ok(ir) => {
                let report = with_large_stack(|| {
                    compare_with_ir(&program, &ir, Effort { work: 10_000, first_tries: 4, later_tries: 0 })
                });
                assert!(!matches!(report.verdicts[0].1, Equality::Equal));
            }
            Err(_) => refused += 1,
        }
    }
    assert!((20..180).contains(&refused), "{refused}");
}

/// A line with one small change, which may be a flag that promises too much.
fn mutated(line: &str, earlier: &[&str], rng: &mut Rng) -> Option<String> {
    const KINDS: [&[&str]; 8] = [
        &["add", "sub", "mul", "xor", "and", "or", "add nsw", "add nuw", "or disjoint", "mul nsw", "sub nuw"],
        &["shl", "lshr", "ashr", "shl nsw", "shl nuw", "lshr exact", "ashr exact"],
        &["udiv", "sdiv", "urem", "srem", "udiv exact", "sdiv exact"],
        &["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"],
        &["oeq", "une", "olt", "ole", "ogt", "oge", "ult", "ugt", "ord", "uno"],
        &["fadd", "fsub", "fmul", "fdiv"],
        &["zext", "sext", "zext nneg"],
        &["true", "false"],
    ];
    let code = line.split(", align").next()?.split(", !").next()?.split(';').next()?;
    let mut words: Vec<String> = code.split(' ').map(String::from).collect();
    let at = rng.usize(..words.len());
    let word = words[at].trim_end_matches([',', ')']).to_owned();
    let is_operand = words.get(at + 1).is_none_or(|next| next != "=") && word.starts_with('%');
    let new = match word.parse::<i64>() {
        Ok(_) if rng.u32(..12) == 0 => "poison".into(),
        Ok(number) => {
            [number.wrapping_add(1), number.wrapping_sub(1), number.wrapping_mul(2), 0][rng.usize(..4)].to_string()
        }
        Err(_) if word == "store" => return Some(String::new()),
        Err(_) if word == "label" && words.len() > at + 3 => {
            let labels = [at + 1, at + 3].map(|at| words[at].trim_end_matches(',').to_owned());
            return Some(format!("{} label {}, label {}", words[..at].join(" "), labels[1], labels[0]));
        }
        Err(_) if word == "getelementptr" && words[at + 1] != "inbounds" => "getelementptr inbounds".into(),
        Err(_) if word.starts_with("@llvm.") => {
            word.replace("smax", "umax").replace("smin", "smax").replace("fshl", "fshr")
        }
        Err(_) if is_operand => {
            earlier.iter().rev().filter_map(|line| Some(line.trim().split_once(" = ")?.0)).nth(rng.usize(..6))?.into()
        }
        Err(_) => rng.choice(*KINDS.iter().find(|kind| kind.contains(&&*word))?)?.to_string(),
    };
    words[at] = words[at].replace(&word, &new);
    (new != word).then(|| words.join(" ") + &line[code.len()..])
}

fn unread_blocks(function: &cfg::Function) -> usize {
    function.blocks.values().filter(|block| matches!(block.end, cfg::End::Fault(cfg::Fault::Unread(_)))).count()
}

/// The prover alone judges each mutant, and the search judges the prover. `LOOPC_IR_MUTANTS` sets their number.
#[test]
fn no_mutant_of_ir_that_differs_is_proved_equal() {
    const MOST_WORK: u64 = 400_000;
    let wanted: usize = std::env::var("LOOPC_IR_MUTANTS").map_or(60, |count| count.parse().expect("a number"));
    let (mut mutants, mut proved, mut refuted) = (0, 0, 0);
    let files = OPTIMIZED.map(|[source, ir]| (checked(source), ir));
    let mut functions: Vec<_> = files
        .iter()
        .flat_map(|file| file.0.functions.iter().filter(|it| it.1.exported).map(move |it| (file, it)))
        .collect();
    Rng::with_seed(0).shuffle(&mut functions);
    let each = wanted.div_ceil(functions.len() * 3 / 4).max(4);
    for (seed, ((program, text), (id, signature))) in (0..).zip(functions) {
        let (side, graphs, rng) = (Side::new(program), graphs(program), &mut Rng::with_seed(seed));
        let original = llvm::read(text).expect("the stored IR is sound");
        let (twin, graph) =
            original.iter().find(|(_, twin)| twin.name[3..] == *signature.name).expect("the IR has each function");
        let prove = |ir: &cfg::Program, mut work: u64| {
            let subjects =
                [(&graphs, id), (ir, twin)].map(|(program, function)| Subject { program, function, signature });
            with_large_stack(|| simulation::prove(subjects, Claim::Refines, &mut work)).ok().map(|()| work)
        };
        // A mutant gets as much work as would prove the original, whose first attempt has half of it.
        let Some(left) = prove(&original, MOST_WORK) else { continue };
        let work = (MOST_WORK - left) * 5 / 2 + 20_000;
        let lines: Vec<&str> = text.lines().collect();
        let first = graph.line as usize;
        let body = first..first + lines[first..].iter().position(|&line| line == "}").expect("a function ends");
        let (goal, mut seen) = (wanted.min(mutants + each), Vec::new());
        for _ in 0..100 * each {
            let at = rng.usize(body.clone());
            let Some(line) = mutated(lines[at], &lines[first..at], rng)
                .filter(|line| mutants < goal && !seen.contains(&(at, line.clone())))
            else {
                continue;
            };
            seen.push((at, line.clone()));
            let ir = llvm::read(&[&lines[..at], &[&line], &lines[at + 1..]].concat().join("\n"))
                .expect("a mutant keeps the file's shape");
            if unread_blocks(&ir[twin]) > unread_blocks(graph) {
                continue;
            }
            let is_proved = prove(&ir, work).is_some();
            let found = with_large_stack(|| {
                Search::against_ir(&side, id, &ir, twin).run(if is_proved { 600 } else { 60 }, &[])
            });
            assert!(!is_proved || found.is_none(), "`{}`, line {}: {line}", signature.name, at + 1);
            (mutants, proved, refuted) =
                (mutants + 1, proved + usize::from(is_proved), refuted + usize::from(found.is_some()));
        }
        if mutants == wanted {
            break;
        }
    }
    println!("{mutants} mutants: {proved} proved equal, {refuted} shown to differ");
    assert!(mutants == wanted && proved >= wanted / 50 && refuted > wanted / 2);
}
