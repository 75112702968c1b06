//! Templates for the scheduler: one computation in its several orders, and checks that stay inside a nest.

use super::draft::Draft;

/// A triangular solve, a dynamic program over intervals, or a filter whose window slides.
pub fn solves(draft: &mut Draft) {
    draft.reach_depth(3);
    let (ty, p) = (draft.element, draft.sizes[2]);
    let (a, x) = (draft.apart(&["n", "n"], &[]), draft.apart(&["n"], &[]));
    let by = if ty.is_float() { "/" } else { "*" };
    let [left, below] =
        if draft.dice.slips() { draft.dice.pick(&[["k + 1", "k + 1"], ["k", "k"]]) } else { ["k", "k + 1"] };
    let split = format!("{a}[i, {left}] + {a}[{below}, j] + {x}[k]");
    let update = format!("`{a}[i, j] = min({a}[i, j], {split});¦{a}[i, j] += {split};`");
    let text = match draft.dice.below(7) {
        0 => format!(
            "for i in 0..n {{\nfor j in `~rev `0`..i~..=i~..n` {{\n{x}[i] -= {a}[`i, j¦j, i`] * {x}[j];\n}}\n{x}[i] {by}= {a}[i, i];\n}}"
        ),
        1 => format!(
            "for j in `~rev `0..n {{\n{x}[j] {by}= {a}[j, j];\nfor i in `j + 1~j~0`..n {{\n{x}[i] -= {a}[i, j] * {x}[j];\n}}\n}}"
        ),
        2 => format!(
            "for i in `rev ~`0..n {{\nvar rest = {x}[i];\nfor j in `¦rev ``i + 1~i`..n {{\nrest -= {a}[i, j] * {x}[j];\n}}
            {x}[i] = rest {by} {a}[i, i];\n}}"
        ),
        3 => format!(
            "for length in `1~0`..n {{\nfor i in 0..n - length {{\nlet j = i + length;\n`¦{a}[i, j] = 9;`\nfor k in i..j {{\n{update}\n}}\n}}\n}}"
        ),
        4 => format!("for i in `rev ~`0..n {{\nfor j in `~rev `i + 1..n {{\nfor k in `¦rev `i..j {{\n{update}\n}}\n}}\n}}"),
        5 => format!("for i in `rev ~`0..n {{\nfor k in `~rev `i..n {{\nfor j in k + 1..n {{\n{update}\n}}\n}}\n}}"),
        _ => {
            let taps = draft.apart(&[p], &[&x]);
            let out = draft.apart(&["n"], &[&x, &taps]);
            format!(
                "for i in `¦rev `0..n - {p} {{\n`¦{out}[i] = 0;`\nfor j in `~rev `i..i + {p}`~ + 1` {{\n{out}[i] += {taps}[j - i] * {x}[j];\n}}\n}}"
            )
        }
    };
    draft.write(text);
}

/// Assertions and subscripts from data at every depth of a nest that is worth reordering. Each fails for some data.
pub fn checked_nest(draft: &mut Draft) {
    draft.reach_depth(3);
    let (ty, [n, m, p]) = (draft.element, draft.sizes);
    let (a, x) = (draft.apart(&[n, p], &[]), draft.apart(&[n], &[]));
    let (b, square) = (draft.apart(&[p, m], &[&a]), draft.apart(&["n", "n"], &[]));
    let (c, total) = (draft.apart(&[n, m], &[&a, &b]), draft.total(ty).text);
    let check = |value: &str, counter: &str| {
        let index = format!("({value} as i64 & 63)");
        format!(
            "`¦assert({value} as i64 & 127 != 5);¦assert({counter} != d + 9, \"late\");¦{total} += {x}[{index} / 8];\
            ¦{total} += (7 / ({index} - 9)) as {ty};¦if {value} == 3 {{\ncontinue;\n}}`"
        )
    };
    let text = match draft.dice.below(4) {
        0 => format!(
            "for i in 0..{n} {{\n{}\nfor j in 0..{m} {{\nvar sum: {ty};\nfor k in 0..{p} {{\n{}\nsum += {a}[i, k] * {b}[k, j];\n}}\n{}
            {c}[i, j] = sum;\n}}\n}}",
            check(&format!("{x}[i]"), "i"),
            if draft.dice.chance(30) { check(&format!("{a}[i, k]"), "k") } else { String::new() },
            check("sum", "i + j")
        ),
        1 => format!(
            "for j in 0..{m} {{\n{}\nvar sum: {ty};\nfor i in 0..{n} {{\nsum += {c}[i, j];\n}}\n{}\nfor i in 0..{n} {{\n{c}[i, j] -= sum;\n}}\n}}",
            check(&format!("{c}[0, j]"), "j"),
            check("sum", "j")
        ),
        2 => format!(
            "for k in 0..n {{\n{}\nfor i in k + 1..n {{\n{square}[i, k] *= {square}[k, k];\n{}\nfor j in k + 1..n {{
            {square}[i, j] -= {square}[i, k] * {square}[k, j];\n}}\n}}\n}}",
            check(&format!("{square}[k, k]"), "k"),
            if draft.dice.chance(30) { check(&format!("{square}[i, k]"), "i") } else { String::new() }
        ),
        _ => format!(
            "for i in 0..{n} {{\nfor j in `0~i`..{m} {{\n{}\n{c}[i, j] += {b}[({x}[i] as i64 & `3¦7¦1`), j];\n`~{x}[i] += 1;`\n}}\n}}",
            check(&format!("{x}[i]"), "i")
        ),
    };
    draft.write(text);
}
