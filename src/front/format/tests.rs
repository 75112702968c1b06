use std::path::Path;

use fastrand::Rng;

use super::format;
use super::words::words;
use crate::front::check::check_source;

fn formatted(text: &str) -> String {
    format(text.as_bytes()).unwrap_or_else(|errors| panic!("{errors:?} in\n{text}"))
}

#[test]
fn blanks_and_indentation_follow_the_tokens() {
    let messy = "\n\nuse  \"a.loop\" ;const K:[2,2]i32=[[1,-2],\n[3 ,4]];
fn f(a:mut[n,n+1]f64,\nx : f64)->f64
{

\tvar s=- -x-1 as f64*-i8::MIN;for i in rev 0 .. n-1 step 2{s+=g(a [i, 1 ..],a[ .. ]);}


  if !(s<0)&&x>=s{
s=if x<s{1}else{-2}-1;}
  else if(x==s){return-s;}else{
  }
  {let y=s
  +x;}
return s;

}
trusted  axiom half(x:i64):x/2=>x>>1 where x>=0;";
    let tidy = "use \"a.loop\";
const K: [2, 2]i32 = [[1, -2],
    [3, 4]];
fn f(a: mut [n, n + 1]f64,
    x: f64) -> f64 {
    var s = --x - 1 as f64 * -i8::MIN;
    for i in rev 0..n - 1 step 2 { s += g(a[i, 1..], a[..]); }

    if !(s < 0) && x >= s {
        s = if x < s { 1 } else { -2 } - 1;
    } else if (x == s) {
        return -s;
    } else {}
    {
        let y = s
            + x;
    }
    return s;
}

trusted axiom half(x: i64): x / 2 => x >> 1 where x >= 0;
";
    assert_eq!(formatted(messy), tidy);
}

#[test]
fn comments_stay_where_they_are() {
    let messy = "#!/usr/bin/env loopc\n  // head \nfn f(/*a*/x:i64/*b*/){// open\nlet y=1;// one\nlet long=2;   // two\n/* as\n it is */\n// last\n}// end";
    let tidy = "#!/usr/bin/env loopc
// head
fn f(/*a*/ x: i64 /*b*/) { // open
    let y = 1;    // one
    let long = 2; // two
    /* as
 it is */
    // last
} // end
";
    assert_eq!(formatted(messy), tidy);
}

#[test]
fn a_block_that_is_too_wide_gets_lines() {
    let call = format!("{}();", "g".repeat(100));
    let tidy = format!("fn f() {{\n    if c {{ {call} }}\n    {call}\n}}\n");
    let value = format!("const K = {} + if C {{ 1 }} else {{ 2 }};\n", "N".repeat(120));
    assert_eq!(formatted(&value), value);
    assert_eq!(formatted(&format!("fn f(){{if c{{{call}}}{call}}}")), tidy);
}

#[test]
fn the_mark_and_the_line_ends_are_kept() {
    assert_eq!(formatted("\n/* a\r\nb */"), "/* a\nb */\n");
    assert_eq!(formatted("\u{FEFF}fn f(){\r\ng();}"), "\u{FEFF}fn f() {\r\n    g();\r\n}\r\n");
    assert_eq!(formatted(" \n"), "");
}

fn corpus() -> Vec<String> {
    let entries = |folder: &Path| std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs");
    let mut paths: Vec<_> = ["language", "traps"].iter().flat_map(|name| entries(&root.join(name))).collect();
    paths.sort();
    paths.iter().map(|path| std::fs::read_to_string(path).unwrap()).collect()
}

/// The same tokens, with other white space and comments between them.
fn scrambled(text: &str, rng: &mut Rng) -> String {
    let gaps =
        [" ", "\n", "\n\n\n", "\t ", "\r\n", "\r", " // }\n", " /* { */ ", " /* a\nb */", "\n//\n", " /**//*/*/"];
    let rarity = rng.usize(1..40);
    let tokens = words(text).into_iter().filter(|word| word.token().is_some());
    tokens
        .flat_map(|word| [word.text, if rng.usize(..rarity) == 0 { gaps[rng.usize(..gaps.len())] } else { " " }])
        .collect()
}

/// The C of a program shows all that it means, and no place in its source.
fn meaning(text: &str) -> String {
    crate::back::emit_c::emit(&check_source(text.as_bytes()).unwrap())
}

#[test]
fn formatting_keeps_every_word_and_the_meaning_and_is_done_in_one_pass() {
    let corpus = corpus();
    let texts = |text: &str| words(text).iter().map(|word| word.text.replace("\r\n", "\n")).collect::<Vec<_>>();
    for seed in 0..std::env::var("LOOPC_MUTANTS").map_or(400, |count| count.parse().unwrap()) {
        let original = &corpus[seed % corpus.len()];
        let before =
            if seed < corpus.len() { original.clone() } else { scrambled(original, &mut Rng::with_seed(seed as u64)) };
        let after = formatted(&before);
        assert_eq!(texts(&after), texts(&before), "seed {seed}");
        assert_eq!(formatted(&after), after, "seed {seed}");
        assert!(!after.lines().any(|line| line.ends_with(' ')), "seed {seed}");
        if seed < 2 * corpus.len() {
            assert_eq!(meaning(&after), meaning(original), "seed {seed}");
        }
    }
}

#[test]
fn types_in_angles_and_several_values() {
    let messy = "fn f < T : f32|f64 ,U > (a:[n] T)->( T,U ){let(x,y)=g ::< T,_ > (a[ .. ,0]);(x,y)=(y,x);return(T::MAX,x as U<y);}";
    let tidy = "fn f<T: f32 | f64, U>(a: [n]T) -> (T, U) {
    let (x, y) = g::<T, _>(a[.., 0]);
    (x, y) = (y, x);
    return (T::MAX, x as U < y);
}
";
    assert_eq!(formatted(&messy.replace("{let", "{\nlet")), tidy);
}
