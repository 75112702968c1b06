//! Seeded programs that are dense in jumps, short circuits, and accesses that may or may not meet.

use fastrand::Rng;

pub const RUNS: [&str; 4] = ["0 1", "3 2", "5 0", "6 7"];

pub fn program(seed: u64) -> String {
    let mut writer = Writer { rng: Rng::with_seed(seed), counters: Vec::new(), names: 0 };
    let body: String = (0..3).map(|_| writer.stmt(3)).collect();
    format!(
        "fn bump(a: mut [s]i64, k: i64) -> i64 {{ if k < 0 {{ return 1; }} a[k % s] += 1; return a[0]; }}
fn f(a: mut [s]i64, b: mut [s]i64, n: i64, m: i64) -> i64 {{
var x = n; var y = m; var z = 1; var t: [4]i64;
{body}println(\"{{}} {{}} {{}}\", x, y, z); return x + t[1];
}}
fn main(n: i64, m: i64) {{
var a: [n + 4]i64; var b: [n + 4]i64;
for i in 0..n + 4 {{ a[i] = i * 7 % 5; b[i] = 3 - i; }}
println(f(a, b, n, m)); println(a); println(b);
}}"
    )
}

struct Writer {
    rng: Rng,
    counters: Vec<String>,
    names: u32,
}

impl Writer {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.rng.usize(..choices.len())]
    }

    fn counter(&mut self) -> String {
        let chosen = if self.rng.bool() { self.counters.last() } else { self.rng.choice(&self.counters) };
        chosen.cloned().unwrap_or_else(|| "n".into())
    }

    fn element(&mut self) -> String {
        let array = self.pick(&["a", "a", "b"]);
        match self.rng.u32(..16) {
            0..3 => format!("{array}[{}]", self.rng.u32(..3)),
            3 => format!("{array}[m]"),
            4 => format!("{array}[{} & 3]", self.pick(&["x", "y"])),
            5 => format!("t[{}]", self.pick(&["0", "1", "z & 3"])),
            _ => format!("{array}[{} + {}]", self.counter(), self.rng.u32(..3)),
        }
    }

    fn number(&mut self, depth: u32) -> String {
        match self.rng.u32(..if depth == 0 { 9 } else { 17 }) {
            0 => self.rng.u32(..5).to_string(),
            1..4 => self.pick(&["x", "y", "z", "m"]).into(),
            4 => self.counter(),
            5..9 => self.element(),
            9 => format!("({} / ({} | 1))", self.number(depth - 1), self.number(0)),
            10 => {
                format!("(if {} {{ {} }} else {{ {} }})", self.truth(depth - 1), self.number(depth - 1), self.number(0))
            }
            11 if self.rng.bool() => format!("bump(a, {})", self.number(0)),
            _ => format!("({} {} {})", self.number(depth - 1), self.pick(&["+", "-", "*", "^"]), self.number(0)),
        }
    }

    fn truth(&mut self, depth: u32) -> String {
        match self.rng.u32(..if depth == 0 { 4 } else { 8 }) {
            0 => self.pick(&["m > 1", "x < y", "n == 3"]).into(),
            1..4 => format!("{} {} {}", self.number(0), self.pick(&["<", "<=", "==", "!="]), self.number(depth.min(1))),
            4 => format!("!({})", self.truth(depth - 1)),
            _ => format!("({} {} {})", self.truth(depth - 1), self.pick(&["&&", "||"]), self.truth(depth - 1)),
        }
    }

    fn block(&mut self, depth: u32) -> String {
        (0..self.rng.u32(1..4)).map(|_| self.stmt(depth)).collect()
    }

    fn jump(&mut self) -> String {
        match self.rng.u32(..5) {
            0..2 if !self.counters.is_empty() => "break;".into(),
            2..4 if !self.counters.is_empty() => "continue;".into(),
            _ => format!("return {};", self.number(1)),
        }
    }

    fn repeat(&mut self, depth: u32) -> String {
        self.names += 1;
        let i = format!("k{}", self.names);
        let start = if self.rng.u32(..4) == 0 {
            format!("var {i} = 0; while {i} < n && {} {{ {i} += 1;", self.truth(1))
        } else {
            format!(
                "for {i} in {} {{",
                self.pick(&["0..n", "0..n", "1..=n", "rev 0..n", "0..n step 2", "0..3", "0..m"])
            )
        };
        self.counters.push(i);
        let body = self.block(depth);
        self.counters.pop();
        format!("{start}\n{body}}}\n")
    }

    fn stmt(&mut self, depth: u32) -> String {
        match self.rng.u32(..if depth == 0 { 9 } else { 20 }) {
            0..3 => format!("{} {} {};\n", self.pick(&["x", "y", "z"]), self.pick(&["=", "+="]), self.number(2)),
            3..7 => format!("{} {} {};\n", self.element(), self.pick(&["=", "+="]), self.number(1)),
            7 => format!("if {} {{ {} }}\n", self.truth(1), self.jump()),
            8 => format!("{} = {};\n", self.pick(&["x", "y", "z"]), self.pick(&["x", "y", "z"])),
            9 => format!("{{ var t: [4]i64; {} println(t); }}\n", self.block(depth - 1)),
            10 => format!("if {} {{\n{}{} }}\n", self.truth(1), self.block(depth - 1), self.jump()),
            11..13 => format!("if {} {{\n{}}}\n", self.truth(2), self.block(depth - 1)),
            13 => {
                format!("if {} {{\n{}}} else {{\n{}}}\n", self.truth(1), self.block(depth - 1), self.block(depth - 1))
            }
            _ => self.repeat(depth - 1),
        }
    }
}
