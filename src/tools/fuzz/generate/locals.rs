//! Templates of products whose results live only in a local scalar or row. Tiling them must not expand that over the
//! loops around it.

use super::draft::Draft;
use super::loops::Axis;

fn headers<const N: usize>(draft: &Draft, axes: [(&'static str, &'static str); N]) -> [String; N] {
    axes.map(|(counter, size)| Axis { counter, size, before: 0, after: 0 }.header(&draft.dice))
}

/// The dot products of all pairs of rows, each of which goes straight into a reduction.
pub fn reduced_products(draft: &mut Draft) {
    draft.reach_depth(3);
    let (ty, others) = (draft.element, draft.dice.pick(&["n", "n", "m"]));
    let (a, best) = (draft.apart(&["n", "p"], &[]), draft.apart(&["n"], &[]));
    let (b, factor) = match draft.dice.chance(50) {
        true => (draft.apart(&[others, "p"], &[&a]), "j, k"),
        false => (draft.apart(&["p", others], &[&a]), "k, j"),
    };
    let total = draft.total(ty).text;
    let [rows, columns, inner] = headers(draft, [("i", "n"), ("j", others), ("k", "p")]);
    draft.write(format!(
        "{rows}\n{columns}\nvar dot: {ty};\n{inner}\ndot += {a}[i, k] * {b}[{factor}];\n}}
        `{best}[i] = max({best}[i], dot);¦{best}[i] += dot * dot;¦{total} = min({total}, dot);`\n}}\n}}"
    ));
}

/// A hidden layer: each sample's product goes into a row that is declared inside the loop over the samples.
pub fn rows_of_samples(draft: &mut Draft) {
    draft.reach_depth(3);
    let (ty, width) = (draft.element, draft.dice.pick(&["n", "n", "m", "48"]));
    let (samples, scores) = (draft.apart(&["n", "p"], &[]), draft.apart(&["n"], &[]));
    let (weights, row) = (draft.apart(&["p", width], &[&samples]), draft.name("row"));
    let axes = [("i", "n"), ("j", width), ("k", "p"), ("j", width)];
    let [each, mut outer, mut inner, columns] = headers(draft, axes);
    if draft.dice.chance(50) {
        (outer, inner) = (inner, outer);
    }
    draft.write(format!(
        "{each}\nvar {row}: [{width}]{ty};\n{outer}\n{inner}\n{row}[j] += {samples}[i, k] * {weights}[k, j];\n}}\n}}
        {columns}\n{scores}[i] += `max({row}[j], 0)¦{row}[j] * {row}[j]`;\n}}\n}}"
    ));
}
