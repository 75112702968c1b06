//! Source text in, and out comes a program that agrees with the interpreter and has the expected operators.

use fastrand::Rng;

use super::*;
use crate::base::semantics::Op;
use crate::config::remark::Verdict;
use crate::config::target::Target;
use crate::ir::peg::testing::{Case, Stage, count, random};
use crate::ir::peg::{self, Node, Stmt, Value};

const RUNS: [&str; 6] = ["0 0", "1 5", "7 3", "-4 -9", "29 2", "12 -9223372036854775807"];

fn case(body: &str) -> Case {
    Case::new(&format!("fn main(n: i64, m: i64) {{\n{body}\n}}"))
}

fn saturated(case: &Case) -> (Program, Vec<Remark>) {
    let (mut program, mut remarks) = (case.after(Stage::Lower).0, Vec::new());
    run(&mut program, &case.options, &mut remarks, &mut Audit::new(false));
    peg::verify(&program).unwrap_or_else(|fault| panic!("{fault}\n{program}"));
    (program, remarks)
}

struct Outcome {
    main: Function,
    /// The remarks and the program.
    text: String,
}

impl Outcome {
    /// What `main` becomes on x86-64. On the host it must also agree with the interpreter.
    fn of(body: &str) -> Outcome {
        let case = case(body);
        case.run_lowered(&saturated(&case).0, &RUNS);
        Outcome::on("x86_64", body)
    }

    fn on(target: &str, body: &str) -> Outcome {
        let mut case = case(body);
        (case.options.target, case.options.unchecked) = (Target::parse(Some(target), Some("baseline")).unwrap(), true);
        let (program, remarks) = saturated(&case);
        let text =
            remarks.iter().map(|remark| format!("{}\n", remark.message)).collect::<String>() + &program.to_string();
        Outcome { main: program.functions.into_iter().next().unwrap(), text }
    }

    fn values(&self, depth: u32) -> Vec<Value> {
        let (graph, live) = (&self.main.graph, self.main.live_values());
        graph.values().filter(|&value| live[value] && graph.depth(graph.level(value)) == depth).collect()
    }

    /// How many nodes that vary at this depth of loops pass the test.
    fn count(&self, depth: u32, test: impl Fn(&Node) -> bool) -> usize {
        self.values(depth).into_iter().filter(|&value| test(self.main.graph.node(value))).count()
    }

    #[track_caller]
    fn has(&self, depth: u32, op: Op, expected: usize) -> &Outcome {
        let found = self.count(depth, |node| matches!(node, Node::Op(own, _) if *own == op));
        assert_eq!(found, expected, "{op:?} at depth {depth}:\n{}", self.text);
        self
    }

    #[track_caller]
    fn lacks(&self, depth: u32, ops: &[Op]) -> &Outcome {
        ops.iter().fold(self, |outcome, &op| outcome.has(depth, op, 0))
    }

    #[track_caller]
    fn thetas(&self, depth: u32, expected: usize) -> &Outcome {
        assert_eq!(self.count(depth, |node| matches!(node, Node::Theta(..))), expected, "{}", self.text);
        self
    }

    #[track_caller]
    fn says(&self, text: &str) -> &Outcome {
        assert!(self.text.contains(text), "no `{text}` in:\n{}", self.text);
        self
    }

    #[track_caller]
    fn loops(&self, expected: usize) -> &Outcome {
        assert_eq!(count(&self.main.body, |stmt| matches!(stmt, Stmt::Loop(_))), expected, "{}", self.text);
        self
    }
}

const MULTIPLYING: [Op; 2] = [Op::Mul, Op::Shl];
const DIVIDING: [Op; 2] = [Op::Div, Op::Rem];

const TIMES_FIVE: &str = "var i = 0; while i < n { println(i * 5); i += 1; }";
const SOMETIMES_MORE: &str = "var i = 0; for k in 0..n { println(i * 5); i += 1; if k & m == 0 { i += 3; } }";

#[test]
fn times_five_becomes_a_counter() {
    Outcome::of(TIMES_FIVE).lacks(1, &MULTIPLYING).says("strength reduction").says("+ 5");
    Outcome::on("aarch64", TIMES_FIVE).lacks(1, &MULTIPLYING);
}

#[test]
fn so_does_a_counter_that_sometimes_steps_further() {
    Outcome::of(SOMETIMES_MORE).lacks(1, &MULTIPLYING).thetas(1, 2).says("`scale-theta`");
    let in_a_branch = "var i = 0; for k in 0..n { println(i * m); i += 1; if k % 3 == 0 { println(k); i += 3; } }";
    Outcome::of(in_a_branch).says("`scale-theta`");
}

/// No normal form and no simplification helps here.
#[test]
fn the_axioms_alone_get_there_in_any_order() {
    let names = ["scale-theta", "scale-sum", "scale-phi", "mul-one-more", "mul-shift"];
    let mut axioms: Vec<_> = BUILT_IN.iter().filter(|axiom| names.contains(&&*axiom.reason.name)).collect();
    for (body, seed) in [TIMES_FIVE, SOMETIMES_MORE].into_iter().flat_map(|body| (0..8).map(move |seed| (body, seed))) {
        Rng::with_seed(seed).shuffle(&mut axioms);
        let function = case(body).function(Stage::Lower);
        let layout = Layout::new(&function);
        let (ranges, fragments) = (Ranges::of(&function), Fragments::new(&function, &layout, usize::MAX));
        let (id, fragment) = fragments.fragments.iter().find(|(_, fragment)| fragment.nest.is_some()).unwrap();
        let importer = Importer::new(&function.graph, &layout, &ranges, &fragments, id);
        let Imported { mut epeg, roots, branches, .. } = Imported::new(importer, &layout, fragment);
        let input_size = epeg.size();
        let (product, _) = epeg.all_terms().find(|(_, term)| term.kind == Kind::Op(Op::Mul)).unwrap();
        // One axiom at a time, so that the order matters.
        while axioms.iter().fold(false, |news, &axiom| {
            let found = axioms::search(&epeg, &Index::new([axiom]), 1000, |_, _| true);
            let equate = |news: bool, found: &axioms::Match| {
                let right = found.build(&mut epeg, &axiom.right).unwrap();
                epeg.equate(found.class, right, &axiom.reason) | news
            };
            let news = found.iter().fold(news, equate);
            epeg.tidy();
            news
        }) {
            assert!(epeg.size() < 400, "the axioms do not saturate");
        }

        let has = |class: Id, kind: Kind| epeg.terms(class).iter().any(|term| term.kind == kind);
        let theta = Kind::Theta(fragment.nest.unwrap());
        let is_shift_add =
            |term: &epeg::Term| term.kind == Kind::Op(Op::Add) && has(term.operands[0], Kind::Op(Op::Shl));
        assert!(has(product, Kind::Op(Op::Mul)) && has(product, theta) && epeg.terms(product).iter().any(is_shift_add));
        let setting = Setting { costs: case(body).options.machine(), roots: &roots, branches: &branches, input_size };
        let extraction = extract::extract(&epeg, &setting, None).unwrap();
        let printed = roots.iter().position(|&(class, _)| class == product).unwrap();
        assert_eq!(extraction.nodes[extraction.roots[printed]].kind, theta, "{body}");
    }
}

#[test]
fn addresses_in_a_nest_need_no_multiplication() {
    let product = "let s = n & 15; var a: [s, s]i64; var b: [s, s]i64; var c: [s, s]i64;
        for i in 0..s { for j in 0..s { a[i, j] = i - j; b[i, j] = i ^ j; } }
        for i in 0..s { for j in 0..s { for k in 0..s { c[i, j] += a[i, k] ^ b[k, j]; } } }
        println(c);";
    Outcome::of(product).has(1, Op::Mul, 0).has(2, Op::Mul, 0).has(3, Op::Mul, 0).thetas(3, 3);
    Outcome::on("aarch64", product).has(2, Op::Mul, 0).has(3, Op::Mul, 0);
}

#[test]
fn many_arrays_share_one_index() {
    let arrays: String = (0..20).map(|k| format!("var a{k}: [n & 15]i64; a{k}[0 & m] = {k} + m;")).collect();
    let sum: String = (1..20).map(|k| format!(" ^ a{k}[i]")).collect();
    Outcome::on("x86_64", &format!("{arrays} for i in 0..n & 15 {{ a0[i] = i{sum}; }} println(a0);")).thetas(1, 1);
}

#[test]
fn squares_and_nested_counters_become_additions() {
    Outcome::of("for i in 0..n { println(3 * i * i + m * i + 1); }").lacks(1, &MULTIPLYING);
    Outcome::of("for i in 0..n { for j in 0..n { println(i * j * m + j * n); } }").lacks(2, &MULTIPLYING);
    let across = "var k = 0; for i in 0..n { for j in 0..n { println(k * m); k += 1; } }";
    Outcome::of(across).lacks(2, &MULTIPLYING);
}

#[test]
fn the_exit_test_moves_to_the_new_counter_only_where_nothing_wraps() {
    Outcome::of("for i in 0..n & 255 { println(i * 24); }").thetas(1, 1).says("`exit-test`");
    Outcome::of("for i in 0..n & 255 { println(i * 0x1100_0000_0000_0000); }").thetas(1, 2);
}

#[test]
fn counting_and_summing_loops_have_closed_forms() {
    for update in ["s += m;", "s += i;", "s += i * i + 3 * i;", "s = i * m;"] {
        Outcome::of(&format!("var s = 1; for i in 0..n {{ {update} }} println(s);")).loops(0).says("closed form");
    }
    Outcome::of("var i = 0; while i < n & 4095 { i += 7; } println(i);").loops(0);
    Outcome::of("var s = 1; for i in 0..n { s = s * 3 + i; } println(s);").loops(1);
}

#[test]
fn equal_variables_merge() {
    let twins = "var a = m; var b = m; for i in 0..n { a = a * a + i; b = i + b * b; } println(a - b);";
    Outcome::of(twins).loops(0).says("print 0");
}

#[test]
fn operations_move_across_choices() {
    Outcome::of("println(if n < 3 { m * n } else { m * 7 });").has(0, Op::Mul, 1).says("`phi-factor`");
    let hoisted = Outcome::of("for i in 0..n { println(if m < 3 { i ^ n } else { i ^ m }); }");
    assert_eq!(hoisted.count(1, |node| matches!(node, Node::Phi(_))), 0, "{}", hoisted.text);
    Outcome::of("for i in 0..n { println((if i & 1 == 0 { n } else { m }) * m); }").has(1, Op::Mul, 0);
}

#[test]
fn a_factor_leaves_a_sum() {
    for term in ["(i ^ m) * m", "(i ^ m) * 1001 - (i & m) * 7007"] {
        let sum = Outcome::of(&format!("var s = n; for i in 0..n {{ s += {term}; }} println(s);"));
        sum.has(1, Op::Mul, usize::from(term.contains("7007"))).says("`factor-theta`");
    }
}

#[test]
fn vectors_of_counters_and_their_remainders_are_counters() {
    let fill = "let s = n & 255; var a: [s + 64]i32; var b: [s + 64]i32; let k = (m & 1023) as i32;
        for i in 0..s + 64 { a[i] = i as i32 * k + 5; b[i] = (i as i32 * 7 + k) % 102; } println(a); println(b);";
    let source = format!("fn main(n: i64, m: i64) {{ {fill} }}");
    let (mut case, tree) = (Case::new(&source), crate::front::check::check_source(source.as_bytes()).unwrap());
    case.run_lowered(&crate::driver::pipeline::optimize(&tree, &case.options, None).program, &RUNS);
    case.options.target = Target::parse(Some("x86_64"), Some("x86-64-v3")).unwrap();
    let program = crate::driver::pipeline::optimize(&tree, &case.options, None).program;
    let graph = &program.functions[program.main.unwrap()].graph;
    let is_counter = |&value: &Value| graph.ty(value).is_vector() && matches!(graph.node(value), Node::Theta(..));
    assert!(graph.values().filter(is_counter).count() >= 2, "{program}");
    assert!(!program.to_string().contains("mul_high"), "{program}");
}

#[test]
fn a_polynomial_is_factored() {
    Outcome::of("println(m * n * n * n + 7 * n * n + m * n + 1);").has(0, Op::Mul, 3);
}

#[test]
fn the_targets_choose_differently() {
    let times = |target: &str, factor: i64| Outcome::on(target, &format!("println(n * {factor});"));
    for target in ["x86_64", "aarch64"] {
        times(target, 5).has(0, Op::Mul, 0).has(0, Op::Shl, 1).has(0, Op::Add, 1);
        times(target, 1_000_003).has(0, Op::Mul, 1);
    }
    times("x86_64", 17).has(0, Op::Mul, 1);
    times("aarch64", 17).has(0, Op::Mul, 0);
}

#[test]
fn a_carried_chain_is_priced_by_its_latency() {
    let hash = |factor| Outcome::of(&format!("var h = m; for i in 0..n {{ h = h * {factor} + (i ^ m); }} println(h);"));
    hash(33).has(1, Op::Mul, 0).says("`early-add`");
    hash(31).has(1, Op::Mul, 0).says("`early-sub`");
}

#[test]
fn divisions_by_constants_go() {
    for ty in ["i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64"] {
        let prints = [2, 3, 7, 10, 64, 127].map(|c| format!("println(\"{{}} {{}}\", x / {c}, x % {c});")).concat();
        Outcome::of(&format!("let x = m as {ty}; {prints}")).lacks(0, &DIVIDING);
    }
}

#[test]
fn bounds_unlock_axioms() {
    Outcome::of("for i in 0..n { println(i / 8); }").has(1, Op::Shr, 1).says("`div-shift`");
    Outcome::of("println(m / 8);").says("`div-rounded-shift`");
}

#[test]
fn the_quotient_and_remainder_of_a_counter_are_counters() {
    let clock = "let d = (m & 7) + 2; for i in 0..n { println(\"{} {}\", i / d, i % d); }";
    Outcome::of(clock).lacks(1, &DIVIDING).says("`counted-division`");
    let stride = "let d = (m & 7) + 2; let k = m & 63; for i in 0..n & 255 { println(i * k / d); println(i * k % d); }";
    Outcome::of(stride).lacks(1, &DIVIDING);
    Outcome::of("for i in 0..n & 255 { println(i * 7 % 102); }").lacks(1, &[Op::Rem, Op::MulHigh]);
}

#[test]
fn a_spent_budget_leaves_correct_code_and_a_remark() {
    let case = case("var s = m; for i in 0..n { s += i * 45 / 7 + (s ^ i) % 1000; println(s); }");
    let (mut program, mut remarks) = (case.after(Stage::Lower).0, Vec::new());
    run_within(&mut program, &case.options, &mut remarks, |size| Budget { nodes: size + 12, rounds: 2 });
    assert!(remarks.iter().any(|remark| remark.verdict == Verdict::Budget));
    case.run_lowered(&program, &RUNS);
}

#[test]
fn a_huge_run_of_statements_is_left_alone_but_its_loops_are_not() {
    let run: String = (0..1100).map(|k| format!("println(n ^ {k} ^ m);")).collect();
    Outcome::on("x86_64", &format!("{run} {TIMES_FIVE}")).says("too large").lacks(1, &MULTIPLYING);
}

#[test]
fn random_programs_keep_their_meaning_with_either_extractor() {
    for seed in 0..24 {
        let mut case = Case::new(&random::program(seed));
        case.options.extractor = Some(if seed % 4 == 0 { Extractor::Ilp } else { Extractor::Greedy });
        case.run_lowered(&saturated(&case).0, &random::RUNS);
    }
}
