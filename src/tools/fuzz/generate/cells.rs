//! Templates about single elements and single iterations: for the passes that forward loads, keep an element in a
//! register, drop stores and zeroing, and peel or unswitch loops; and for the removal of checks under run-time steps.

use super::draft::Draft;
use super::loops::whole_axes;

/// A loop in which one element, or one test, stays the same, beside accesses that may or may not touch it.
pub fn fixed_cells(draft: &mut Draft) {
    let (ty, axis) = (draft.element, whole_axes(draft, 1)[0]);
    let a = draft.apart(&["n + 3"], &[]);
    let (b, c) = (draft.apart(&["n + 3"], &[&a]), draft.apart(&["n"], &[]));
    let total = draft.total(ty).text;
    let dice = &draft.dice;
    let cell = dice.resolve(&format!("{a}[`d¦d¦0¦n¦n + 2¦n / 2`]"));
    let k = dice.literal(ty);
    let mut statements = [
        format!("{cell} `+=¦+=¦*=¦=` {c}[i]`¦ * {k}¦ + {b}[i]`;"),
        format!("if {c}[i] > {cell} {{\n{cell} = {c}[i];\n}}"),
        format!("{c}[i] += {cell} * `{b}[i + 1]~{a}[i]`;"),
        format!("`{b}~{a}`[i + `1¦2¦3¦d`] = {b}[i] + {b}[i + 1] * {k};"),
        format!("if i `== 0¦> 0¦== n - 1¦< 1¦!= d` {{\n{c}[i] += {k};\n}} else {{\n{total} += {c}[i`¦ - 1`];\n}}"),
        format!("if `x > 0¦d == 1¦{cell} > 1¦n % 2 == 0` {{\n{total} += {b}[i];\n}} else {{\n{b}[i] = {total};\n}}"),
        format!("{b}[i] = {k};\n{total} += {b}[`i¦d¦i + 1`];\n{b}[`i~i + 1`] = {c}[i];"),
        format!("{total} += {cell};"),
    ];
    dice.shuffle(&mut statements);
    let (before, after) = (format!("`¦¦{cell} = {k};`"), format!("`¦{total} -= {cell};¦{cell} = {k};`"));
    let body = statements[..dice.between(1, 3) as usize].join("\n");
    draft.write(format!("{before}\n{}\n{body}\n}}\n{after}", axis.header(dice)));
}

/// A local array of which loops write all or nearly all before it is read.
pub fn partly_written(draft: &mut Draft) {
    draft.reach_depth(2);
    let ([n, m, _], ty) = (draft.sizes, draft.element);
    let (input, row) = (draft.apart(&[n, m], &[]), draft.name("row"));
    let output = draft.apart(&[n, m], &[&input]);
    let [i, j] = whole_axes(draft, 2)[..] else { unreachable!("two axes were asked for") };
    let dice = &draft.dice;
    let (declared, rows) = (format!("var {row}: [{m}]{ty};"), i.header(dice));
    let opening = if dice.chance(50) { format!("{declared}\n{rows}") } else { format!("{rows}\n{declared}") };
    let store = format!("{row}[`j¦j¦{m} - 1 - j`] `=~+=` {input}[i, j]`~ + {row}[{m} / 2]`;");
    let filling = match dice.below(5) {
        0 => format!(
            "if {m} > 0 {{\n{row}[0] = 1;\n}}\nfor j in `1~2`..{m} {{\n{row}[j] = {row}[j - 1] + {input}[i, j];"
        ),
        1 => format!("{}\nif `j != d¦{input}[i, j] > 0¦j <= i¦i < 2` {{\n{store}\n}}", j.header(dice)),
        _ => format!("{}\n{store}", j.header(dice)),
    };
    let read = format!("{row}[`j¦j¦{m} - 1 - j¦max(j - 1, 0)¦{m} - 1`]");
    draft.write(format!(
        "{{\n{opening}\n{filling}\n}}\n{}\n`{output}¦{input}`[i, j] `=¦+=` {read} * 3;\n}}\n}}\n}}",
        j.header(dice)
    ));
}

/// Loops whose step is known only at run time, as in a sieve, a blocked walk or a butterfly.
pub fn strides(draft: &mut Draft) {
    let a = draft.apart(&["n"], &[]);
    let (b, total) = (draft.apart(&["n"], &[&a]), draft.total(draft.element).text);
    let work = format!("`{a}[j] += {b}[j]¦{a}[j] = 1¦{total} += {a}[j]¦{b}[j] = {a}[n - 1 - j]`;");
    let end = "`n~n + 1~n + d`";
    draft.write(match draft.dice.below(6) {
        0 => format!("for j in `¦rev ``0¦d¦1`..{end} step s {{\n{work}\n}}"),
        1 => format!("{{\nvar j = `0¦d`;\nwhile j < {end} {{\n{work}\nj += `s & 7 | 1¦1¦3`;\n}}\n}}"),
        2 => format!("for i in `2¦1¦d + 1`..n {{\nfor j in `i * i¦2 * i¦i - 1`..{end} step i {{\n{work}\n}}\n}}"),
        3 => {
            format!("for i in 0..n step `s¦4¦8` {{\nfor j in i..`min(i + s, n)¦min(i + 4, n)¦i + 4` {{\n{work}\n}}\n}}")
        }
        4 => format!("for i in 0..min(s, 9) {{\nfor j in i..{end} step s {{\n{work}\n}}\n}}"),
        _ => format!(
            "for i in 0..n - `2 * s + 1~s` step 2 * s {{
                for j in i..i + s {{
                    let upper = {a}[j + s];
                    {a}[j + s] = {a}[j] - upper;
                    {a}[j] += upper;
                }}
            }}"
        ),
    });
}
