//! Reading and writing isl's notation.

use fastrand::Rng;
use loopc::presburger::{Answer, Budget, Error, Query};

use crate::calculator::{ask, ask_within, check};
use crate::model::{budget, read};

#[test]
fn other_spellings_mean_the_same() {
    let table = "{ [i] : i >= 0 && !(i > 4) || i == 7 } ~ { [i] : 0 <= i <= 4; [7]; }
        { [i, i] } ~ { [i, j = i] }
        { [i] -> [floor(i/2), j] : j = 0 } ~ { [i] -> [h, 0] : 2h <= i < 2h + 2 }
        { [i] : exists a, b = floor(a/2) : a = i and b = 3 } ~ { [i] : 6 <= i <= 7 }
        { [i] -> [ceil(i/3)] } ~ { [i] -> [-floord(-i, 3)] }
        { [i] -> [floor(i/2 + i/3)] } ~ { [i] -> [floor(5i/6)] }
        { [i] -> [2i mod 3, -i % 3] } ~ { [i] -> [2 * (i mod 3), -(i mod 3)] }
        { [i] -> [2(i + 1) * 3] } ~ { [i] -> [6i + 6] }
        [n, m] -> { [i] : not (i <= min(n, m, 5)) } ~ [n, m] -> { [i] : i > n or i > m or i > 5 }
        [n] -> { [max(n, 0)] } ~ [n] -> { [n] : n > 0; [0] : n <= 0 }
        { [i] : not exists (k : i = 3k) } ~ { [i] : i mod 3 != 0 }
        { [i] : exists (k : i = 2k and not exists (h : k = 2h)) } ~ { [i] : i mod 4 = 2 }
        [n] -> { : n > 0 and true } ~ [n] -> { [] : n >= 1 or false }
        { [0:7, i = -2:, :3, *] } ~ { [h, i, j, k] : 0 <= h <= 7 and i >= -2 and j <= 3 }
        [n = 1:] -> { [n//2:n] } ~ [n] -> { [i] : n > 0 and n - 1 <= 2i <= 2n }
        { [i] -> [2i // 3, -7 // 4, [i/3], [[i/2]/2]] } ~ { [i] -> [2 * floor(i/3), -2, floor(i/3), floor(i/4)] }
        { [i] : exists (e = [i/3] : 3e = i) } ~ { [i] : i mod 3 = 0 }
        { [i] -> [i/2] : i/3 <= 5/2 } ~ { [i] -> [h] : i = 2h and i <= 7 }
        { [i] -> [min(i/2, 3), (i/2) mod 3] } ~ { [i] -> [min(i//2, 3), (i//2) mod 3] : i mod 2 = 0; [i = 7:] -> [3, (i//2) mod 3] : i mod 2 = 0 }
        { [-2^3:2^31 - 1] } ~ { [i] : -8 <= i <= 2147483647 }
        { [i] : i > 0 implies i < 9 } ~ { [:8] }
        { [i] : not (i > 0 and i < 9 implies i > 2 implies i > 4) } ~ { [3:4] }
        { [i] : Exists (k : i = 2k) /\\ (i = 0 \\/ i = 1) } ~ { [0] }
        { [i, j] -> [k, l] : i, j << k, l } ~ { [i, j] -> [k, l] : i < k or i = k and j < l }
        { [i, j] : i, j >>= 0, 0 } ~ { [i, j] : not (i, j << 0, 0) }
        { [i, j] : i, j <<= 0, 0 } ~ { [i, j] : not (i, j >> 0, 0) }
        { [i] -> [i > 0 ? 4 : i < -3 ? 5 : 6] } ~ { [1:] -> [4]; [:-4] -> [5]; [-3:0] -> [6] }
        { [i] -> [(i : i > 0; 0 : i < 0), (i + 1)] } ~ { [i = 1:] -> [i, i + 1]; [i = :-1] -> [0, i + 1] }
        { } ~ { [] : false }";
    for (a, b) in table.lines().map(|line| line.split_once('~').unwrap()) {
        assert_eq!(read(a).is_equal(&read(b), &mut budget()), Ok(true), "{a}");
    }
}

#[test]
fn errors_point_at_the_column() {
    check(
        "{ [i] : i < } => error: column 13: expected an expression, but found `}`
        { [i] : i } => error: column 11: expected a comparison, but found `}`
        { [i] : i < n } => error: column 13: `n` is not declared; symbols go in front, as in `[n] -> { … }`
        { [i] : 0 < i * i } => error: column 13: a product of two variables is not affine
        { [i] : i mod 0 = 0 } => error: column 15: expected a positive number to divide by
        { [i] : i ≤ 3 } => error: column 11: unexpected character '≤'
        { [i, j] : i, j << 0 } => error: column 17: `<<` compares lists of one length, not 2 and 1
        { [i] -> [1 : i > 0; 2 : i < 5] } => error: column 22: this case overlaps an earlier one
        { [A[i]] } => error: column 8: expected `->`, but found `]`
        { [NaN] } => error: column 4: `NaN` is not an integer
        { rat: [i] } => error: column 3: `rat:` asks for rational points, and sets here have only integer ones
        [n, n] -> { [i] } => error: column 5: the symbol `n` is declared twice
        { [i] => error: column 6: expected `}`, but the text ends
        { [i] } } => error: column 9: expected the end, but found `}`",
    );
}

#[test]
fn limits_are_errors() {
    for opening in ["(", "-", "not ", "2 * ", "exists k : ", "floor(", "min(", "["] {
        let answer = ask(&format!("{{ [i] : {} i > 0 }}", opening.repeat(5000)));
        assert!(answer.ends_with("nested more than 100 deep"), "{answer}");
    }
    for opening in ["A[", "(", "1 > 0 ? 1 : "] {
        assert!(
            ask(&format!("{{ [{}0{}] }}", opening.repeat(5000), ")".repeat(5000)))
                .ends_with("nested more than 100 deep")
        );
    }
    assert!(ask("{ [2^99999999999] }").ends_with("at most 1000 digits"));
    assert!(ask(&"complement(".repeat(5000)).ends_with("nested more than 100 deep"));
    assert!(ask(&format!("{{ [{}] }}", "9".repeat(1001))).ends_with("at most 1000 digits"));
    assert!(ask(&format!("{{ [{}0] }}", "0, ".repeat(256))).ends_with("at most 256 variables and divisions"));
    let exponential = format!("{{ [i] : {} true }}", "(i < 0 or i > 0) and ".repeat(60));
    assert!(ask_within(&exponential, &mut Budget::new(100_000)).ends_with("ran out of its budget"));
}

/// Damages real queries. Whatever comes of it is an error within the text or an answer that can be read back.
#[test]
fn damaged_queries_never_panic() {
    let corpus: Vec<&str> = include_str!("../../benches/presburger/queries.txt").lines().collect();
    let scraps = "( ) [ ] { } , ; : -> - * / = < != 0 1 7 i n ' é 9223372036854775808 not or mod exists floor( min( true \
         // ^ ? << implies A[ [[] ->[]] 0:3";
    let scraps: Vec<&str> = scraps.split(' ').collect();
    let mut rng = Rng::with_seed(5);
    let (mut answered, mut rejected) = (0, 0);
    for _ in 0..4000 {
        let mut text: Vec<char> = corpus[rng.usize(..corpus.len())].chars().collect();
        for _ in 0..rng.usize(1..=2) {
            let start = rng.usize(..text.len());
            let end = (start + rng.usize(..3)).min(text.len());
            text.splice(start..end, scraps[rng.usize(..scraps.len())].chars().take(rng.usize(..30)));
        }
        let (length, text) = (text.len(), String::from_iter(text));
        let budget = &mut Budget::new(20_000);
        match Query::parse(&text, budget).and_then(|query| query.answer(budget)) {
            Err(error) => {
                assert!((1..=length + 1).contains(&error.column), "{error} in {text}");
                rejected += 1;
            }
            Ok(Answer::Relation(relation)) => {
                let is_same = read(&relation.to_string()).is_equal(&relation, budget);
                assert!(matches!(is_same, Ok(true) | Err(Error::OutOfBudget)), "{text}");
                answered += 1;
            }
            Ok(_) => {}
        }
    }
    assert!(answered > 100 && rejected > 1000, "{answered} answered, {rejected} rejected");
}
