//! Templates from linear algebra, for interchange, tiling, packing, unroll-and-jam and the splitting of ranges.

use super::draft::{Array, Draft};
use super::loops::{Axis, whole_axes};

/// An array with these two axes, sometimes transposed, and its element.
fn matrix(draft: &mut Draft, mut axes: [Axis; 2], others: &[&Array]) -> (Array, String) {
    if draft.dice.chance(25) {
        axes.reverse();
    }
    let array = draft.apart(&axes.map(|axis| axis.size), others);
    let element = array.at(&axes.map(|axis| axis.counter.to_owned())).text;
    (array, element)
}

/// A matrix product in any loop order, with a scalar or the element as its sum, and sometimes triangular.
pub fn product(draft: &mut Draft) {
    draft.reach_depth(3);
    let [i, j, k] = whole_axes(draft, 3)[..] else { unreachable!("three axes were asked for") };
    let (result, c) = matrix(draft, [i, j], &[]);
    let (left, a) = matrix(draft, [i, k], &[&result]);
    let (_, b) = matrix(draft, [k, j], &if draft.dice.chance(80) { vec![&result, &left] } else { vec![&result] });
    let (ty, dice) = (draft.element, &draft.dice);
    let (alpha, beta) = (dice.literal(ty), dice.literal(ty));
    let term = format!("`{alpha} * ¦¦`{a} `*~+` {b}`~ * (k as {ty})~ + {c}`");
    let add = |sum: &str| match dice.below(12) {
        0 => format!("{sum} = `min¦max`({sum}, {term});"),
        1 if ty.is_float() => format!("{sum} = fma({a}, {b}, {sum});"),
        2 => format!("{sum} = {term} `+¦-` {sum};"),
        _ => format!("{sum} `+=¦+=¦-=` {term};"),
    };
    let header = |axis: Axis, outer: Axis| match dice.chance(12) {
        true => axis.triangular_header(outer, dice),
        false => axis.header(dice),
    };
    let (rows, columns, inner) = (i.header(dice), header(j, i), header(k, i));
    let text = match dice.below(4) {
        0 => format!(
            "{rows}\n{columns}\nvar sum: {ty}` = {c}¦¦`;\n{inner}\n{}\n}}\n{c} `=¦+=¦= {beta} * {c} +` sum;\n}}\n}}",
            add("sum")
        ),
        1 => format!("{rows}\n{columns}\n{c} `= 0¦*= {beta}`;\n{inner}\n{}\n}}\n`¦¦{c} *= {alpha};`\n}}\n}}", add(&c)),
        2 => format!("{rows}\n{columns}\n{c} *= {beta};\n}}\n{inner}\n{columns}\n{}\n}}\n}}\n}}", add(&c)),
        _ => {
            let mut order = [i, j, k];
            dice.shuffle(&mut order);
            let [first, second, third] = order;
            format!(
                "{}\n{}\n{}\n{}\n}}\n}}\n}}",
                first.header(dice),
                header(second, first),
                header(third, second),
                add(&c)
            )
        }
    };
    draft.write(text);
}

/// A matrix times one vector, and its transpose times another or times the first result.
pub fn matrix_vector_pair(draft: &mut Draft) {
    draft.reach_depth(2);
    let [i, j] = whole_axes(draft, 2)[..] else { unreachable!("two axes were asked for") };
    let (_, a) = matrix(draft, [i, j], &[]);
    let u = draft.apart(&[j.size], &[]);
    let v = match draft.dice.chance(30) {
        true => draft.new_array(draft.element, &[i.size], true),
        false => draft.apart(&[i.size], &[&u]),
    };
    let w = draft.apart(&[j.size], &[&u, &v]);
    let y = if v.temporary || draft.dice.chance(50) { v.clone() } else { draft.apart(&[i.size], &[&u, &v, &w]) };
    let (ty, rows, columns) = (draft.element, i.header(&draft.dice), j.header(&draft.dice));
    let (dot, back) = (format!("{a} * {u}[j];"), format!("{w}[j] += {a} * {y}[i];"));
    draft.write(match draft.dice.below(4) {
        0 => format!("{rows}\n`{v}[i] = 0;¦`\n{columns}\n{v}[i] += {dot}\n`}}\n{columns}¦`\n{back}\n}}\n}}"),
        1 => format!("{rows}\nvar sum: {ty};\n{columns}\nsum += {dot}\n}}\n{v}[i] = sum;\n{columns}\n{back}\n}}\n}}"),
        _ => format!(
            "{rows}\n{columns}\n`{a} += {y}[i] * {u}[j];¦¦`\n{v}[i] += {dot}\n}}\n}}
            `{rows}\n{columns}¦{columns}\n{rows}`\n{back}\n}}\n}}"
        ),
    });
}

/// A short filter over a signal or an image.
pub fn convolution(draft: &mut Draft) {
    draft.reach_depth(3);
    let ([n, m, _], ty) = (draft.sizes, draft.element);
    let taps = draft.dice.pick(&["3", "2", "t"]);
    let (output, weights) = (draft.apart(&[n, m], &[]), draft.apart(&[taps, taps], &[]));
    let image = draft.apart(&[format!("{n} + {taps}"), format!("{m} + {taps}")], &[]);
    draft.write(format!(
        "for i in 0..{n} {{
            for j in 0..{m} {{
                var sum: {ty};
                for u in 0`..~..=`{taps} {{
                    for v in `~rev `0..`{taps}~u` {{
                        sum += {image}[i + u, j + `v~2 * v~{taps} - v`] * {weights}[u, v];
                    }}
                }}
                {output}[i, j] = `sum¦max(sum, 0)`;
            }}
        }}"
    ));
}

/// Factorizations and solves, in which each row or column needs the finished ones before it.
pub fn triangular(draft: &mut Draft) {
    draft.reach_depth(3);
    let (ty, m) = (draft.element, draft.sizes[1]);
    let a = draft.apart(&["n", "n"], &[]);
    // Integers multiply, since a pivot of zero would end most runs early.
    let (by, root) = if ty.is_float() { ("/", "sqrt(abs(sum))") } else { ("*", "sum | 1") };
    let text = match draft.dice.below(5) {
        0 => format!(
            "for i in 0..n {{
                for j in 0`..~..=`i {{
                    for k in `~rev `0`..j~..=j~..i` {{
                        {a}[i, j] -= {a}[i, k] * {a}[`k, j~j, k`];
                    }}
                    {a}[i, j] {by}= {a}[j, j];
                }}
                for j in `i~i + 1~0`..n {{
                    for k in 0`..i~..=i~..j` {{
                        {a}[i, j] -= {a}[i, k] * {a}[k, j];
                    }}
                }}
            }}"
        ),
        1 => format!(
            "for k in 0..n {{
                for i in `k + 1~k`..n {{
                    {a}[i, k] {by}= {a}[k, k];
                    `¦}}\nfor i in k + 1..n {{`
                    for j in `k + 1~k~0`..n {{
                        {a}[i, j] -= {a}[i, k] * {a}[k, j];
                    }}
                }}
            }}"
        ),
        2 => format!(
            "for i in 0..n {{
                for j in 0`..=~..`i {{
                    var sum = {a}[i, j];
                    for k in 0`..j~..=j~..i` {{
                        sum -= {a}[i, k] * {a}[`j, k~k, j`];
                    }}
                    {a}[i, j] = if i == j {{ {root} }} else {{ sum {by} {a}[j, j] }};
                }}
            }}"
        ),
        3 => {
            let b = draft.apart(&["n", m], &[&a]);
            format!(
                "for i in `¦rev `0..n {{
                    for j in 0..{m} {{
                        for k in `0..i¦i + 1..n¦i + 1..n¦i..n` {{
                            {b}[i, j] += {a}[`i, k¦k, i`] * {b}[k, `j~0`];
                        }}
                        {b}[i, j] {by}= {a}[i, i];
                    }}
                }}"
            )
        }
        _ => {
            let v = draft.apart(&["n"], &[]);
            format!(
                "for i in `¦rev `0..n {{
                    for j in `0..i¦i + 1..n¦0..=i` {{
                        `{v}[i] -= {a}[i, j] * {v}[j]¦{v}[j] -= {a}[j, i] * {v}[i]`;
                    }}
                    {v}[i] {by}= {a}[i, i];
                }}"
            )
        }
    };
    draft.write(text);
}

/// Floyd and Warshall's nest, in which only the iterations `i = k` and `j = k` write what the others read.
pub fn shortest_paths(draft: &mut Draft) {
    draft.reach_depth(3);
    let a = draft.apart(&["n", "n"], &[]);
    let mut axes = ["k", "i", "j"].map(|counter| Axis { counter, size: "n", before: 0, after: 0 });
    if draft.dice.slips() {
        draft.dice.shuffle(&mut axes);
    }
    axes.iter().for_each(|axis| draft.write(axis.header(&draft.dice)));
    let path = draft.dice.resolve(&format!("{a}[`i, k~k, i~i, 0~i, n - 1 - k`] + {a}[`k, j~j, k~k, k`]"));
    draft.write(match draft.dice.below(4) {
        0 => format!("if {path} < {a}[i, j] {{\n{a}[i, j] = {path};\n}}"),
        1 => format!("{a}[i, j] `+=¦-=¦=` {path};"),
        _ => format!("{a}[i, j] = `min¦max`({a}[i, j], {path});"),
    });
    draft.close(3);
}
