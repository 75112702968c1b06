//! Programs that grow in one direction, for the tests and for `cargo bench --bench scaling`.

pub struct Shape {
    pub name: &'static str,
    /// The program of a given size. Its `main` takes one integer.
    pub text: fn(usize) -> String,
    /// A size at which it has up to about 10,000 lines, or as many as the limits on nesting allow.
    pub large: usize,
}

pub const SHAPES: [Shape; 20] = [
    Shape { name: "functions", text: functions, large: 2_000 },
    Shape { name: "scalar_functions", text: scalar_functions, large: 1_660 },
    Shape { name: "kernels", text: kernels, large: 660 },
    Shape { name: "call_chain", text: call_chain, large: 5_000 },
    Shape { name: "statements", text: statements, large: 10_000 },
    Shape { name: "stores", text: stores, large: 10_000 },
    Shape { name: "branches", text: branches, large: 5_000 },
    Shape { name: "early_returns", text: early_returns, large: 5_000 },
    Shape { name: "variables_in_a_loop", text: variables_in_a_loop, large: 3_000 },
    Shape { name: "neighbouring_loops", text: neighbouring_loops, large: 2_000 },
    Shape { name: "neighbouring_nests", text: neighbouring_nests, large: 1_000 },
    Shape { name: "loops_in_a_loop", text: loops_in_a_loop, large: 2_000 },
    Shape { name: "stores_in_a_loop", text: stores_in_a_loop, large: 5_000 },
    Shape { name: "simulation", text: simulation, large: 600 },
    Shape { name: "long_body", text: long_body, large: 2_000 },
    Shape { name: "long_sum_in_a_loop", text: long_sum_in_a_loop, large: 2_000 },
    Shape { name: "temporaries", text: temporaries, large: 2_000 },
    Shape { name: "table", text: table, large: 100_000 },
    Shape { name: "sum", text: sum, large: 5_000 },
    Shape { name: "else_ifs", text: else_ifs, large: 1_000 },
];

pub fn repeat(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|k| line(k) + "\n").collect()
}

fn main_with(body: &str) -> String {
    format!(
        "fn main(n: i64) {{\nvar a: [n]i64;\nvar b: [n]i64;\nvar s = n;\n{body}println(\"{{}} {{}} {{}}\", s, a, b);\n}}\n"
    )
}

fn functions(size: usize) -> String {
    let function = |k| {
        format!(
            "fn g{k}(a: mut [n]i64, s: i64) -> i64 {{\nfor i in 0..n {{ a[i] += s ^ {k}; }}\nreturn s + a[n - 1];\n}}"
        )
    };
    repeat(size, function) + &main_with(&repeat(size, |k| format!("s = g{k}(a, s);")))
}

fn scalar_functions(size: usize) -> String {
    let function = |k| {
        let branch = format!("if y % {} == 1 {{ y = y / 3 + x; }} else {{ y ^= x >> 2; }}", k + 2);
        format!("fn g{k}(x: i64) -> i64 {{\nvar y = x * {k} + 7;\n{branch}\nreturn y * 5 + x;\n}}")
    };
    repeat(size, function) + &main_with(&repeat(size, |k| format!("s = g{k}(s);")))
}

fn kernels(size: usize) -> String {
    let kernel = |k| {
        format!(
            "fn g{k}(c: mut [n, n]f64, a: mut [n]i64, b: [n]i64) -> f64 {{
                var sum = 0.0;
                for i in 1..n {{
                    for j in 0..n {{
                        c[i, j] = c[i - 1, j] * 0.5 + (b[j] + {k}) as f64;
                    }}
                }}
                for i in 0..n {{
                    a[i] += b[i] * {k};
                    sum += c[i, i];
                }}
                return sum;
            }}\n"
        )
    };
    let calls = repeat(size, |k| format!("s += g{k}(c, a, b) as i64;"));
    repeat(size, kernel) + &main_with(&format!("var c: [n, n]f64;\n{calls}"))
}

fn call_chain(size: usize) -> String {
    let chain = repeat(size, |k| format!("fn g{}(x: i64) -> i64 {{ return g{k}(x ^ {k}) * 3 + x; }}", k + 1));
    format!("fn g0(x: i64) -> i64 {{ return x; }}\n{chain}{}", main_with(&format!("s = g{size}(s);\n")))
}

fn statements(size: usize) -> String {
    main_with(&repeat(size, |k| format!("s = (s * {} + n) ^ (s >> {});", 2 * k + 3, k % 13 + 1)))
}

fn stores(size: usize) -> String {
    main_with(&repeat(size, |k| format!("a[(s + {k}) & 3] += a[{}] + {k};", k % 4)))
}

fn branches(size: usize) -> String {
    main_with(&repeat(size, |k| format!("if s % {} == 1 {{ a[1] += s; }} else {{ s += a[{}] + {k}; }}", k + 2, k % 4)))
}

fn early_returns(size: usize) -> String {
    main_with(&repeat(size, |k| format!("if s == {k}00 {{ return; }}\ns = s * 3 + a[{}];", k % 4)))
}

fn variables_in_a_loop(size: usize) -> String {
    let updates = repeat(size, |k| format!("v{k} += v{} ^ i;", (k + size - 1) % size));
    let (declarations, uses) = (repeat(size, |k| format!("var v{k} = {k};")), repeat(size, |k| format!("s ^= v{k};")));
    main_with(&format!("{declarations}for i in 0..n {{\n{updates}}}\n{uses}"))
}

fn neighbouring_loops(size: usize) -> String {
    let [to, from] = [["a", "b"], ["b", "a"]];
    main_with(&repeat(size, |k| format!("for i in 0..n {{ {}[i] += {}[i] ^ {k}; }}", to[k % 2], from[k % 2])))
}

fn neighbouring_nests(size: usize) -> String {
    let nest = |k| format!("for i in 1..n {{\nfor j in 0..n {{\nc[i, j] += c[i - 1, j] * a[j] + {k};\n}}\n}}");
    main_with(&format!("var c: [n, n]i64;\n{}println(c);\n", repeat(size, nest)))
}

fn loops_in_a_loop(size: usize) -> String {
    let sweep = |k| {
        format!("for i in 1..n - 1 {{ {}[i] = {1}[i - 1] + {1}[i + 1] + {k}; }}", ["a", "b"][k % 2], ["b", "a"][k % 2])
    };
    main_with(&format!("for _ in 0..n {{\n{}}}\n", repeat(size, sweep)))
}

fn stores_in_a_loop(size: usize) -> String {
    main_with(&format!(
        "for i in 3..n {{\n{}}}\n",
        repeat(size, |k| format!("a[i - {}] += b[i - {}] ^ {k};", k % 3, k % 4))
    ))
}

/// Stencils over three fields in one time loop, each nest on a line of its own.
fn simulation(size: usize) -> String {
    let nest = |k| {
        let [to, from, other] = [k, k + 1, k + 2].map(|k| ["u", "v", "w"][k % 3]);
        let value = format!("0.25 * ({from}[i - 1, j] + {from}[i, j + 1]) + {other}[i, j] / {}.0", k + 3);
        format!("for i in 1..n - 1 {{ for j in 1..n - 1 {{ {to}[i, j] = {value}; }} }}")
    };
    let fields = "var u: [n, n]f32;\nvar v: [n, n]f32;\nvar w: [n, n]f32;\nv[1, 1] = 1;\n";
    main_with(&format!("{fields}for _ in 0..n {{\n{}}}\nprintln(u);\n", repeat(size, nest)))
}

/// Reactions among as many species as there are statements, in each cell.
fn long_body(size: usize) -> String {
    let reaction = |k| {
        let (left, right) = ((7 * k + 1) % size, (11 * k + 5) % size);
        format!("c[{k}, i] = 0.5 * c[{k}, i] + c[{left}, i] * c[{right}, i] * 0.00{k}1 + 1;")
    };
    main_with(&format!("var c: [{size}, n]f32;\nfor i in 0..n {{\n{}}}\nprintln(c);\n", repeat(size, reaction)))
}

/// A long body that ends in a single store.
fn long_sum_in_a_loop(size: usize) -> String {
    let terms = repeat(size, |k| format!("sum += max(x[i - {}] - 0.{k}1, y[i] * 0.{k}3) * 0.{k}7;", k % 5));
    let arrays = "var x: [n]f32;\nvar y: [n]f32;\nx[0] = 1;\n";
    main_with(&format!("{arrays}for i in 4..n {{\nvar sum: f32;\n{terms}y[i] = sum;\n}}\nprintln(y);\n"))
}

fn temporaries(size: usize) -> String {
    let stage = |k| format!("var t{}: [n]i64;\nfor i in 0..n {{ t{0}[i] = t{k}[i] * 3 + (i ^ {k}); }}", k + 1);
    main_with(&format!("var t0: [n]i64;\n{}s = t{size}[n - 1];\n", repeat(size, stage)))
}

fn table(size: usize) -> String {
    let entries = repeat(size, |k| format!("{},", k * k % 1009));
    format!("const T: [{size}]i64 = [\n{entries}];\n{}", main_with(&format!("s = T[n * 7919 % {size}];\n")))
}

fn sum(size: usize) -> String {
    main_with(&format!("s = n\n{};\n", repeat(size, |k| format!("+ (n ^ {k})"))))
}

fn else_ifs(size: usize) -> String {
    let arms = repeat(size, |k| format!("if n * n == {k} {{ s = {}; a[0] = {k}; }} else", k * k % 1009));
    main_with(&format!("{arms}{{ s = -1; }}\n"))
}
