//! Templates of several nests over matrices and tensors: contractions, statistics of rows and columns, and changes of
//! resolution.

use super::draft::Draft;
use super::loops::{Axis, whole_axes};

/// A sum of products over one or two of four counters, with the loops and the subscripts in any order.
pub fn contraction(draft: &mut Draft) {
    draft.reach_depth(4);
    let mut axes = whole_axes(draft, 3);
    axes.push(Axis { counter: "l", ..draft.dice.pick(&axes) });
    let summed = draft.dice.between(1, 2) as usize;
    let (free, bound) = axes.split_at(4 - summed);
    let mut arrays = Vec::new();
    let mut tensor = |draft: &mut Draft, mut axes: Vec<Axis>| {
        if draft.dice.chance(30) {
            draft.dice.shuffle(&mut axes);
        }
        let sizes: Vec<_> = axes.iter().map(|axis| axis.size).collect();
        let array = draft.apart(&sizes, &arrays.iter().collect::<Vec<_>>());
        let element = array.at(&axes.iter().map(|axis| axis.counter.to_owned()).collect::<Vec<_>>()).text;
        arrays.push(array);
        element
    };
    let (last, others) = free.split_last().expect("two counters are free");
    let c = tensor(draft, free.to_vec());
    let term = format!("{} * {}", tensor(draft, [others, bound].concat()), tensor(draft, [bound, &[*last]].concat()));
    let (ty, dice) = (draft.element, &draft.dice);
    let open = |axes: &[Axis]| axes.iter().map(|axis| axis.header(dice) + "\n").collect::<String>();
    let close = |axes: &[Axis]| "}\n".repeat(axes.len());
    let text = if dice.chance(50) {
        format!(
            "{}var sum: {ty};\n{}sum += {term};\n{}{c} `=¦+=` sum;\n{}",
            open(free),
            open(bound),
            close(bound),
            close(free)
        )
    } else {
        let mut order = axes.clone();
        dice.shuffle(&mut order);
        format!("{}{c} += {term};\n{}", open(&order), close(&order))
    };
    draft.write(text);
}

/// A product that goes through a temporary: a second product's factor, or a row that replaces its own input.
pub fn chained_products(draft: &mut Draft) {
    draft.reach_depth(3);
    let ([n, m, _], ty) = (draft.sizes, draft.element);
    let a = draft.apart(&[n, m], &[]);
    let (b, c) = (draft.apart(&[m, m], &[&a]), draft.apart(&[n, m], &[&a]));
    let in_place = draft.dice.chance(40);
    let tmp = if in_place { draft.new_array(ty, &[m], true) } else { draft.new_array(ty, &[n, m], true) };
    let [i, j, k] = [("i", n), ("j", m), ("k", m)].map(|(counter, size)| Axis { counter, size, before: 0, after: 0 });
    let [rows, columns, inner, rows_again, columns_again] = [i, j, k, i, j].map(|axis| axis.header(&draft.dice));
    let cell = if in_place { format!("{tmp}[j]") } else { format!("{tmp}[i, j]") };
    let first = format!("{rows}\n{columns}\n`{cell} = 0;~`\n{inner}\n{cell} += {a}[i, k] * {b}[k, j];\n}}\n}}");
    draft.write(match in_place {
        true => format!("{first}\n{columns_again}\n{a}[i, j] = {cell};\n}}\n}}"),
        false => format!(
            "{first}\n}}\n{rows_again}\n{columns_again}\n`{c}[i, j] *= 3;¦`\n{inner}
            {c}[i, j] += {tmp}[i, k] * {b}[`k, j¦j, k`];\n}}\n}}\n}}"
        ),
    });
}

/// A figure for each row or column, which then corrects the matrix; and sometimes a symmetric product of the result.
pub fn statistics(draft: &mut Draft) {
    let [mut outer, mut inner] = whole_axes(draft, 2)[..] else { unreachable!("two axes were asked for") };
    let (ty, a) = (draft.element, draft.apart(&[outer.size, inner.size], &[]));
    if draft.dice.chance(60) {
        (outer, inner) = (inner, outer);
    }
    let (own, size) = (outer.counter, outer.size);
    let figures = if draft.dice.chance(50) { draft.new_array(ty, &[size], true) } else { draft.apart(&[size], &[]) };
    let symmetric = draft.dice.chance(35).then(|| draft.apart(&[size, size], &[&a]));
    draft.reach_depth(2 + usize::from(symmetric.is_some()));
    let dice = &draft.dice;
    let (cell, figure) = (format!("{a}[i, j]"), format!("{figures}[{own}]"));
    let sum = if dice.chance(50) { "sum" } else { &figure };
    let (start, finish) = match sum {
        "sum" => (format!("var sum: {ty};"), format!("{figure} = sum;")),
        _ => (format!("`{sum} = 0;~`"), format!("`{sum} /= 7;¦`")),
    };
    let step = format!("`{sum} += {cell}¦{sum} += {cell} * {cell}¦{sum} = max({sum}, {cell})`;");
    let [outside, inside, inside_again] = [outer, inner, inner].map(|axis| axis.header(dice));
    let between = if dice.chance(50) { String::new() } else { format!("}}\n{}", outer.header(dice)) };
    let mut text = format!(
        "{outside}\n{start}\n{inside}\n{step}\n}}\n{finish}\n{between}\n{inside_again}\n{cell} `-=¦*=` {figure};\n}}\n}}\n"
    );
    if let Some(product) = symmetric {
        let (other, c) = (if own == "i" { "k, j" } else { "i, k" }, format!("{product}[{own}, k]"));
        text += &format!(
            "{outside}\nfor k in `{own}..{size}¦0..={own}` {{\n`{c} = 0;¦`\n{inside}\n{c} += {cell} * {a}[{other}];\n}}
            `{product}[k, {own}] = {c};¦`\n}}\n}}"
        );
    }
    draft.write(text);
}

/// A stage at twice the resolution of its neighbour: pooling, or interpolation.
pub fn resampling(draft: &mut Draft) {
    draft.reach_depth(2);
    let ([n, m, _], ty) = (draft.sizes, draft.element);
    let (coarse, doubled) = (draft.apart(&[n, m], &[]), [format!("2 * {n}"), format!("2 * {m}")]);
    let (fine, tmp) = (draft.apart(&doubled, &[]), draft.new_array(ty, &doubled, true));
    let nest = whole_axes(draft, 2).iter().map(|axis| axis.header(&draft.dice)).collect::<Vec<_>>().join("\n");
    let fine_nest = format!("for i in `0~1`..2 * {n} {{\nfor j in 0..2 * {m}`~ - 1` {{");
    draft.write(match draft.dice.below(3) {
        0 => format!(
            "{nest}\nfor u in 0..2 {{\n{tmp}[2 * i + u, 2 * j] = {coarse}[i, j];
            {tmp}[2 * i + u, 2 * j + `1~0`] = {coarse}[i, j] * 3;\n}}\n}}\n}}
            {fine_nest}\n{fine}[i, j] += {tmp}[i, j]`¦ * {coarse}[i / 2, j / 2]`;\n}}\n}}"
        ),
        _ => format!(
            "{fine_nest}\n{tmp}[i, j] = max({fine}[i, j] * 3, 1);\n}}\n}}\n{nest}
            let upper = `max¦min`({tmp}[2 * i, 2 * j], {tmp}[2 * i, 2 * j + `1~2`]);
            {coarse}[i, j] = upper + {tmp}[2 * i + `1~2`, 2 * j`¦ + 1`];\n}}\n}}"
        ),
    });
}
