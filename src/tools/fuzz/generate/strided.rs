//! Templates for views that are not contiguous, whole assignments, generic functions and several results.

use super::draft::Draft;
use super::views::{call_with_body, define};

/// Defines generic functions and gives their names: one that folds two lines into two numbers, and an update.
/// A recursive one is never inlined.
fn line_functions(draft: &mut Draft) -> [String; 2] {
    let [fold, add] = ["fold", "add"].map(|prefix| draft.name(prefix));
    let again = draft.dice.resolve(&format!("`¦¦if q > 4 {{\nreturn {fold}(u[q / 2..], w[..q - q / 2]);\n}}`"));
    define(
        draft,
        &format!(
            "fn {fold}<T>(u: [q]T, w: [q]T) -> (T, i64) {{
                {again}
                var sum: T;
                var count = 0;
                for k in `~rev `0..q`~ + 1` {{
                    (sum, count) = (sum + u[k] * w[`k~q - 1 - k`], count + (u[k] < w[k]) as i64);
                    `¦¦if count == 9 {{\nreturn (sum, k);\n}}`
                }}
                return (sum, count);
            }}"
        ),
    );
    let again = draft.dice.resolve(&format!("`¦¦if q > 6 {{\n{add}(u[..q / 2], w[..q / 2], by);\n}}`"));
    define(
        draft,
        &format!(
            "fn {add}<T>(u: mut [q]T, w: [q]T, by: T) {{
                {again}
                for k in 0..q {{
                    u[k] `+=¦=` w[k] * by`~ + u[k - 1]`;
                }}
            }}"
        ),
    );
    [fold, add]
}

/// Passes columns, rows and parts of both, also two of one array.
pub fn columns(draft: &mut Draft) {
    let (ty, [fold, add]) = (draft.element, line_functions(draft));
    let steps = draft.name("steps");
    let body = "var sum: T;\nfor k in 0..q {\nsum += u[k + 1] - u[k] * 2;\n}\nreturn sum;";
    define(draft, &format!("fn {steps}<T>(u: [q + `1¦2~0`]T) -> T {{\n{body}\n}}"));
    let mut loops = [
        format!("for j in 0..m {{\n{add}(a[.., j], b[.., `j¦m - 1 - j~j + 1`], 3);\n}}"),
        format!("for j in `1~0`..m {{\n{add}(a[.., j], a[.., `j - 1¦0~d`], v[j]);\n}}"),
        format!("for i in 0..n {{\nfor k in `i + 1~i`..n {{\n{add}(a[k], a[i], 2);\n}}\n}}"),
        format!("for i in 0..n {{\nlet row = a[i];\n{add}(row[..m / 2], row[`m - m / 2..~d..d + m / 2`], 1);\n}}"),
        format!("for j in 0..m {{\n{add}(a[..n / 2, j], a[n - n / 2.., `j¦0`], 1);\n}}"),
        format!(
            "for j in 0..m {{\nlet (sum, count) = {fold}(a[.., j], `a¦b`[`..~1..`, `j¦0`]);\nv[j] += sum + count as {ty};\n}}"
        ),
        format!(
            "for i in 0..min(n, m) {{\nfor j in 0..min(n, m) {{\n(b[i, j], _) = {fold}(a[i, ..min(n, m)], a[..min(n, m), j]);\n}}\n}}"
        ),
        format!("for j in 0..m {{\nv[j] += {steps}(a[.., j]);\n}}"),
        format!("{add}(reshape(a, n * m), reshape(`b¦transpose(b)`, `m * n~m`), 2);"),
    ];
    draft.dice.shuffle(&mut loops);
    let body = loops[..draft.dice.between(1, 2) as usize].join("\n");
    draft.reach_depth(if body.contains("for k") || body.contains("b[i, j]") { 3 } else { 2 });
    call_with_body(draft, &body);
}

/// Loops over named blocks, transposes and other shapes of an array.
pub fn named_views(draft: &mut Draft) {
    draft.reach_depth(2);
    let views = [
        "a",
        "b",
        "transpose(b)",
        "a[min(d, n).., ..m / 2]",
        "b[..n / 2, `min(1, m)~d`..]",
        "reshape(a, m, n)",
        "reshape(b, `n~n + 1`, m)",
        "reshape(v[..m / 2 * 2], m / 2, 2)",
        "reshape(a[.., ..m / 3 * 3], n * (m / 3), 3)",
    ];
    let [x, y] = [(); 2].map(|()| draft.dice.pick(&views));
    let body = format!(
        "let (x, y) = ({x}, {y});
        for i in 0..`min(len(x), len(y))~len(x)``¦ as i32¦ as u64` {{
            let row = x[i];
            for j in `0~1`..min(len(row), len(y, 1)) {{
                `row[j]¦x[i, j]` `+=¦=` y[i, `j~j - 1`] * 3`¦ + v[j % m]`;
            }}
        }}
        let flat = reshape(`x~y`, len(x) * len(x, 1));
        for k in 0..len(flat)`~ + 1` {{
            flat[`k¦k¦k * 7 % len(flat)`] += k as {};
        }}",
        draft.element
    );
    call_with_body(draft, &body);
}

/// Assignments to all the cells of views, most of which overlap their source.
pub fn whole_assignments(draft: &mut Draft) {
    draft.reach_depth(2);
    let ty = draft.element;
    let copied = format!("{{\nvar saved: [n, m]{ty} = a;\na = b;\nb `=¦-=` saved;\n}}");
    let mut statements = [
        "a `=¦+=¦*=` `b¦a¦3`;",
        "a[.., min(1, m)..] `=¦+=` `a¦b`[.., ..`max(m - 1, 0)~m`];",
        "a[..max(n - d, 0)] `=¦-=` a[min(d, n)..];",
        "a[min(t, n)..min(t, n) + n / 3, ..m / 2] = a[d..d + n / 3, m - m / 2..];",
        "b[..min(n, m), ..min(n, m)] `=¦+=` transpose(`a¦b`[..min(n, m), ..min(n, m)]);",
        "for i in 0..n {\na[i] `=¦+=` `v¦a[n - 1 - i]¦b[i]~a[i + 1]`;\n}",
        "for j in 0..m {\nb[.., j] `=¦*=` `v[j]¦a[.., j]¦b[.., 0]`;\n}",
        "for i in 0..min(n, m) {\na[i, ..min(n, m)] += a[..min(n, m), i];\n}",
        "for j in 0..m / 2 {\nswap(a[.., j], `a¦b`[.., m - 1 - j]);\n}",
        &copied,
    ];
    draft.dice.shuffle(&mut statements);
    let body = statements[..draft.dice.between(1, 3) as usize].join("\n");
    call_with_body(draft, &body);
}
