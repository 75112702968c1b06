//! Templates that pass rows and slices to small functions, and that swap arrays.

use super::draft::Draft;

/// Writes a function over two matrices `a` and `b` and a vector `v`, with `d` and `t` at hand, and calls it.
pub fn call_with_body(draft: &mut Draft, body: &str) {
    let ([n, m, _], ty, name) = (draft.sizes, draft.element, draft.name("g"));
    let [a, b] = [(); 2].map(|()| draft.new_array(ty, &[n, m], false));
    let v = draft.shared(ty, &[m]);
    let v = if v.temporary { draft.new_array(ty, &[m], false) } else { v };
    let arrays = format!("a: mut [n, m]{ty}, b: mut [n, m]{ty}, v: mut [m]{ty}");
    define(draft, &format!("fn {name}({arrays}, d: i64, t: i64) {{\n{body}\n}}"));
    draft.write(format!("{name}({a}, {b}, {v}, d, t);"));
}

pub fn define(draft: &mut Draft, function: &str) {
    draft.write(function);
    draft.functions.extend(draft.pieces.pop());
}

/// Loops that call a dot product and an update on rows and on parts of rows.
pub fn rows_and_slices(draft: &mut Draft) {
    let (ty, [dot, add]) = (draft.element, ["dot", "add"].map(|prefix| draft.name(prefix)));
    define(
        draft,
        &format!(
            "fn {dot}(u: [q]{ty}, w: [q]{ty}) -> {ty} {{
                var sum: {ty};
                for k in `~rev `0..q`~ + 1` {{
                    sum += u[k] * w[`k~q - 1 - k`];
                }}
                return sum;
            }}"
        ),
    );
    define(
        draft,
        &format!(
            "fn {add}(u: mut [q]{ty}, w: [q]{ty}, by: {ty}) {{
                for k in `0~1`..q {{
                    u[k] `+=¦=` w[k] * by`~ + u[k - 1]`;
                }}
            }}"
        ),
    );
    let dice = &draft.dice;
    let part = dice.resolve("`..¦..¦1..¦min(d, m)..¦..m / 2¦..min(i, m)¦min(i, m)..`");
    let other = if dice.slips() { dice.pick(&["d..", "..i", "1..=m - 1", "..m - 1"]) } else { &part };
    let mut calls = [
        format!("{add}(a[i, {part}], b[`i¦i¦n - 1 - i`, {other}], 3);"),
        format!("{add}(v[{part}], a[i, {other}], {dot}(b[i], b[`i¦0`]));"),
        format!("if m > 0 {{\nb[i, `0¦m - 1`] += {dot}(a[i, {part}], v[{other}]);\n}}"),
        format!("for j in 0..min(n, m) {{\nb[i, j] `=¦+=` {dot}(a[i, {part}], a[j, {other}]);\n}}"),
        format!("for j in 0..m - 2`~ + 1` {{\na[i, j] = {dot}(b[i, j..j + 3], v[`..3¦j..=j + 2`]);\n}}"),
    ];
    dice.shuffle(&mut calls);
    let calls = calls[..dice.between(1, 2) as usize].join("\n`¦}\nfor i in 0..n {`\n");
    draft.reach_depth(if calls.contains("for j") { 3 } else { 2 });
    call_with_body(draft, &format!("for i in `~rev `0..n {{\n{calls}\n}}"));
}

/// Two buffers that change places after each round, and rows and elements that do.
pub fn swaps(draft: &mut Draft) {
    draft.reach_depth(2);
    let ty = draft.element;
    let body = match draft.dice.below(3) {
        0 => "for i in 0..n {
                `swap(a[i], b[n - 1 - i]);¦swap(a[i], a[min(i + d, n - 1)]);¦swap(a[i, 1..], v[..m - 1]);`
                for j in 0..m`~ + 1` / 2 {
                    `swap(a[i, j], a[i, m - 1 - j]);¦swap(v[j], b[i, j]);¦b[i, j] += a[i, j];`
                }
            }"
        .to_owned(),
        _ => format!(
            "var old: [m]{ty};
            var new: [m]{ty};
            for j in 0..m {{
                old[j] = v[j];
            }}
            for i in 0..n {{
                for j in `1~0`..m`¦ - 1` {{
                    new[j] `=~+=` old[j - 1] + old[j] * a[i, j]`¦¦ + new[j - 1]`;
                }}
                `swap(old, new);~if i % 3 != d {{\nswap(old, new);\n}}~swap(new, v);`
                `¦if m > 1 {{\nb[i, 0] = old[1] - new[1];\n}}``~\nif i == t {{\nbreak;\n}}`
            }}
            for j in 0..m {{
                v[j] = old[j]`¦ + new[j]`;
            }}"
        ),
    };
    call_with_body(draft, &body);
}
