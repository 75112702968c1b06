//! No input makes the front end panic. The project's programs are damaged at random; a rejected one must give a
//! report of bounded size, and an accepted one must run. `LOOPC_MUTANTS` asks for more than the quick default.

use std::path::Path;

use fastrand::Rng;

use crate::base::diagnostic::{MAX_ERRORS, render};
use crate::front::check::check_source;

const WORDS: &str = "fn export const axiom let var mut for in rev step while if else break continue return as where \
    true bool u8 i32 f32 f64 main n a i _ len swap PI i8::MIN to_bits min rotl sqrt pow println assert read_i64 eof 0 -1 255 1.5 1e999 0x 'a' \
    T <T> ::< > reshape transpose 9223372036854775807 \
    ( ) [ ] { } [] , ; : . .. ..= -> => <=> = += <<= == < << + - * / % ! && \" ' \\ \"{}\" \
    \"{:x}\" /* // #! \r \n \0 é “ \u{FEFF} \u{301} 字 😀";

fn corpus() -> Vec<Vec<u8>> {
    let entries = |folder: &Path| std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs");
    let mut paths: Vec<_> = ["language", "traps", "errors"].iter().flat_map(|name| entries(&root.join(name))).collect();
    paths.sort();
    let code = |text: String| text.split_inclusive('\n').filter(|line| !line.starts_with("//")).collect::<String>();
    paths.iter().map(|path| code(std::fs::read_to_string(path).unwrap()).into_bytes()).collect()
}

/// Runs of letters and digits stay whole, so that most mutants get past the lexer.
fn pieces(source: &[u8]) -> Vec<&[u8]> {
    source.chunk_by(|a, b| a.is_ascii_alphanumeric() && b.is_ascii_alphanumeric()).collect()
}

fn mutate(source: &[u8], other: &[u8], rng: &mut Rng) -> Vec<u8> {
    let words: Vec<&[u8]> = WORDS.split(' ').map(str::as_bytes).collect();
    let (mut own, other, byte) = (pieces(source), pieces(other), [rng.u8(..)]);
    for _ in 0..rng.usize(1..4) {
        let at = rng.usize(..own.len().max(1));
        let run = at..own.len().min(at + rng.usize(1..12));
        let like = |piece: &[u8]| (piece[0].is_ascii_alphabetic(), piece[0].is_ascii_digit());
        match rng.u8(..16) {
            _ if own.is_empty() => {}
            0 => own.truncate(at),
            1 => own.insert(at, &byte),
            2 => drop(own.drain(run)),
            3 => drop(own.splice(at..at, own[run].to_vec())),
            4 => drop(own.splice(run, other.iter().copied().skip(rng.usize(..other.len())).take(12))),
            5 | 6 => own.insert(at, words[rng.usize(..words.len())]),
            7 | 8 => own[at] = words[rng.usize(..words.len())],
            _ if own[at][0].is_ascii_alphanumeric() => {
                let alike: Vec<_> = own.iter().copied().filter(|piece| like(piece) == like(own[at])).collect();
                own[at] = alike[rng.usize(..alike.len())];
            }
            _ => {}
        }
    }
    own.concat()
}

/// Says whether the source was accepted.
fn survives(source: &[u8]) -> bool {
    match check_source(source) {
        Ok(program) => {
            crate::ir::interpret::run(&program, &[], b"1 2 3", 2_000);
            true
        }
        Err(errors) => {
            let report = render("t.loop", source, &errors, false);
            assert!((1..=MAX_ERRORS + 1).contains(&errors.len()) && report.len() < 2_000 * errors.len());
            assert!(!report.contains("expected ,"), "the parser could not say what it expected");
            false
        }
    }
}

#[test]
fn mutants_never_panic() {
    let count = std::env::var("LOOPC_MUTANTS").map_or(4_000, |count| count.parse().unwrap());
    let corpus = corpus();
    let accepted = (0..count).filter(|&seed| {
        let mut rng = Rng::with_seed(seed);
        let [source, other] = [(); 2].map(|()| &corpus[rng.usize(..corpus.len())]);
        let mutant = mutate(source, other, &mut rng);
        std::panic::catch_unwind(|| survives(&mutant))
            .unwrap_or_else(|_| panic!("seed {seed}:\n{}", String::from_utf8_lossy(&mutant)))
    });
    let accepted = accepted.count() as u64;
    assert!(accepted > count / 10 && accepted < count / 2, "{accepted} of {count} mutants were accepted");
}
