//! Templates of loops that are not written in their affine form: narrow and running counters, divided counters, periods,
//! tables of offsets, chains of tests and hashes.

use super::draft::Draft;
use super::expression::typed;
use crate::base::semantics::Scalar;

/// Adds an `i64` to a total, in an order that matters.
fn noted(draft: &mut Draft, value: &str) -> String {
    let total = draft.total(Scalar::I64).text;
    format!("{total} = {total} * 31 + ({value}) as i64;")
}

/// The lines that open a loop of about `size` iterations with a counter of this type, and the line that steps it.
fn counting(draft: &Draft, i: &str, ty: Scalar, size: &str) -> (String, String) {
    let (size, zero) = (format!("({size}) as {ty}"), typed(0, ty));
    // It may wrap, but then it must still end.
    let limit = if ty.bits() < 32 { format!("min({size}, 100)") } else { size };
    let forms = [
        (
            format!("var {i} = {zero};\nwhile `true¦{i} < 9¦{i} != 5` {{\nif {i} `>=¦==¦>` {limit} {{\nbreak;\n}}"),
            format!("{i} += 1;"),
        ),
        (format!("var {i} = {zero};\nwhile {i} < {limit} && {i}` + 2¦` `<¦<=` 30 {{"), format!("{i} += `1¦2`;")),
        (
            format!("var {i} = {zero};\nwhile true {{"),
            format!("{i} += `1¦2`;\nif {i} `>=¦>=~>` {limit} {{\nbreak;\n}}"),
        ),
        (
            format!(
                "var {i} = {zero};\nfor {i}_all in 0..`50¦n¦=m` {{\nif `{i}_all as {ty}¦{i}` >= {limit} {{\nbreak;\n}}"
            ),
            format!("{i} += 1;"),
        ),
        (format!("var {i} = {zero};\nwhile {i} `<¦<¦!=~<=` {limit} {{"), format!("{i} += 1;")),
        (format!("var {i} = {zero};\nwhile {i}` + 1¦ + 2¦` < {limit} {{"), format!("{i} += `1¦2¦3`;")),
        (format!("var {i} = {zero};\nwhile ({i} as i64) < {limit} as i64 {{"), format!("{i} += `1¦2`;")),
        (format!("var {i} = max({limit}, 1) - 1;\nwhile {i} `>¦!=` 0 {{"), format!("{i} -= 1;")),
        (format!("var {i} = max({limit}, 1) - 1;\nwhile {i} `>=¦>` 3 {{"), format!("{i} -= `1¦2¦3`;")),
        (
            format!("var {i} = {zero};\nvar {i}_end = {limit};\nwhile {i} < {i}_end {{"),
            format!("{i} += `1¦2`;\n{i}_end -= 1;"),
        ),
    ];
    draft.dice.pick(&forms)
}

pub fn narrow_counters(draft: &mut Draft) {
    let ty =
        draft.dice.weighted(&[(3, Scalar::I32), (2, Scalar::U32), (2, Scalar::I64), (2, draft.dice.integer_type())]);
    let (grid, element) = (draft.apart(&["n", "m"], &[]), draft.element);
    let flat = draft.apart(&["n * m"], &[]);
    let ((rows, next_row), (columns, next_column)) = (counting(draft, "i", ty, "n"), counting(draft, "j", ty, "m"));
    let (inner, outer) = (noted(draft, "j"), noted(draft, "i"));
    draft.reach_depth(2);
    draft.write(format!(
        "{{
            let width = `m~(m + 1)~x` as {ty};
            {rows}
                {columns}
                    `{grid}[i, j] += {flat}[i * width + j];¦{flat}[i * width + j] = {grid}[i, width - 1 - j];¦{grid}[i, min(j + 1, width - 1)] += (i + j) as {element};¦if j > i {{\n{grid}[i, j - i] += 1;\n}}¦{grid}[i, j / 2 + j % 2] += 1;`
                    `~{grid}[i, j + d as {ty}] += 1;~{flat}[(j + x as {ty}) - x as {ty}] += 1;`
                    {next_column}
                }}
                `¦{inner}¦if j < width {{\n{grid}[i, j] += 2;\n}}`
                {next_row}
            }}
            `¦{outer}`
        }}"
    ));
}

/// An index that runs on through the loops of a nest, or starts again at the end of each row.
pub fn running_indices(draft: &mut Draft) {
    let ty = draft.dice.weighted(&[(3, Scalar::I64), (1, Scalar::I32), (1, draft.dice.integer_type())]);
    let [n, m, _] = draft.sizes;
    let grid = draft.apart(&[n, m], &[]);
    let (flat, last) = (draft.apart(&[format!("2 * {n} * {m} + 4")], &[]), noted(draft, "k"));
    draft.reach_depth(2);
    if draft.dice.chance(25) {
        let carry = "{\nk = 0;\nrow += `1~2`;\n}";
        return draft.write(format!(
            "{{
                var k = `0~1`;
                var row = 0;
                for c in `0~1`..{n} * {m}` ¦ - 1¦ / 2~ + 1` {{
                    {grid}[row, k] += {flat}[c];
                    `k += 1;¦k = (k + 1) % {m};~k += 2;`
                    if `k == {m}¦k >= {m}¦k > {m} - 1~k == {m} - 1~k > {m}` {carry}
                }}
                {last}
            }}"
        ));
    }
    draft.write(format!(
        "{{
            var k = `0¦0¦1¦d` as {ty};
            for i in `¦¦rev ``0¦0¦1`..{n}`¦¦ step 2` {{
                for j in `¦¦rev ``0..{m}¦0..{m}¦1..{m} - 1¦0..=min(i, {m} - 1)¦0..i¦i..{m}~0..={m}``¦¦¦ step 3` {{
                    `{flat}[k] += {grid}[i, j];¦{grid}[i, j] = {flat}[k];`
                    `k += 1¦k += 1¦k += 2¦k = (j + 1) as {ty}¦k += {m} as {ty}~k += s as {ty}~k += j as {ty}`;
                }}
                `¦¦k += 1;~k -= d as {ty};`
            }}
            `¦{last}`
        }}"
    ));
}

/// A counter that is divided, and ranges that move by a product.
pub fn divided_counters(draft: &mut Draft) {
    let grid = draft.apart(&["n", "m"], &[]);
    let (flat, note) = (draft.apart(&["n * m"], &[]), noted(draft, "c"));
    draft.reach_depth(2);
    let width = draft.dice.resolve("`m¦m¦m¦8¦16¦s * m¦m / 2~d~x`");
    let text = match draft.dice.below(5) {
        4 => format!(
            "for j in 0..`m~=m` {{
                var at = `j¦j¦0~j + 1`;
                `for c in at..n * m step m {{¦while at < n * m {{\nlet c = at;\nat += m;`
                    {flat}[c] += {grid}[0, j];
                    `¦{note}`
                }}
            }}"
        ),
        0 => format!(
            "for i in `0~-1`..n {{
                for c in `¦rev `i * {width}`..¦..~..=`(i + 1) * {width}`¦¦ step 2` {{
                    {flat}[c] += {grid}[i, c - i * {width}];
                    `¦{note}`
                }}
            }}"
        ),
        1 => format!(
            "for c in 0..n * m * t {{
                {grid}[`c / (m * t), c / t % m¦c / m % n, c % m¦c % (n * m) / m, c % m` ] += {flat}[`c / t¦c % (n * m)`];
            }}"
        ),
        _ => format!(
            "for c in `0¦0¦0¦{width}~1~d~-{width}``..¦..~..=``n * m¦n * m - 1¦n * {width}¦n + m¦m``¦¦¦¦ step 8` {{
                let row = `c / ({width})¦c / ({width})¦c >> 3¦(c + {width}) / ({width}) - 1`;
                let column = `c % ({width})¦c - row * ({width})¦c & 7`;
                `{grid}[row, column] += {flat}[c];¦{grid}[row % n, column % m] += 1;¦for j in 0..t {{\n{flat}[row] += {grid}[0, column];\n}}`
                `¦{note}`
            }}"
        ),
    };
    draft.write(text);
}

/// Layers that take turns, by a remainder or by a flag, and effects that come once in a period.
pub fn periods(draft: &mut Draft) {
    let (layers, ty) = (draft.apart(&["4", "m"], &[]), draft.dice.integer_type());
    let (note, last, total) = (noted(draft, "now"), noted(draft, "flag"), draft.total(Scalar::I64).text);
    let sometimes = format!(
        "if `r % 5 == 0¦(r + 1) % 7 == 0¦r % s == 0¦r & 7 == 3¦r % 2 == 1 && r > 2¦(r - d) % 6 == -1¦r % (d + 1) == d` {{
            `println(\"{{}} {{}} {{}}\", r, flag, {total});¦println({layers}[0, 0]);¦{layers}[1, 0] += 1;¦{total} += r;`
        }}"
    );
    let (before, after) = draft.dice.pick(&[("", ""), ("", ""), (&sometimes, ""), ("", &sometimes)]);
    draft.reach_depth(2);
    draft.write(format!(
        "{{
            var flag = `0¦0¦1~d` as {ty};
            for r in `0¦0¦1¦d % 5~-3``..¦..=``n¦n¦n - 3¦2 * (n - 4)``¦¦¦ step 2` {{
                {before}
                let now = `r % 2¦r & 1¦(r + 1) % 3¦flag as i64¦flag as i64¦r / 2 % 2¦(r >> 1) & 1¦(n - r) % 2¦0`;
                `for j in 1..m {{\n{layers}[now + 1, j] += {layers}[now, j - 1];\n}}¦if now == 0 {{\nfor j in 0..m {{\n{layers}[0, j] += {layers}[1, j];\n}}\n}} else {{\n{note}\n}}¦for j in 0..m {{\nif (r + j) % 2 == now {{\n{layers}[2, j] += {layers}[3, j / 2];\n}}\n}}`
                flag = `1 - flag¦flag ^ 1¦(flag + 1) % 3¦if flag == 2 {{ 0 }} else {{ flag + 1 }}~flag | 1`;
                {after}
            }}
            `¦{last}`
        }}"
    ));
}

/// Windows of narrow data, with offsets from a table, clamps by tests, and a rim that is skipped.
pub fn windows(draft: &mut Draft) {
    let narrow = draft.dice.pick(&[Scalar::U8, Scalar::U8, Scalar::I8, Scalar::U16, Scalar::I16]);
    let wide = draft.dice.pick(&[Scalar::I64, Scalar::I64, Scalar::I32, Scalar::U32, Scalar::U64]);
    let [image, out] = [(); 2].map(|()| draft.shared(narrow, &["n", "m"]));
    let (rows, table) = (draft.shared(Scalar::U8, &["n"]), draft.name("OFFSETS"));
    let (mut local, entries) = (String::new(), format!("{table}: [3]i64 = [-1, {}, 1];\n", draft.dice.between(-1, 2)));
    if draft.dice.chance(50) {
        local = format!("var {entries}`~{table}[1] = d;`");
    } else {
        draft.functions.push(format!("const {entries}"));
    }
    let clamps = [
        "if c < 0 {\nc = 0;\n} else if c >= m {\nc = m - `1~2`;\n}",
        "if c `>~>=` m - 1 {\nc = m - 1;\n} else if c `<¦<=` 0 {\nc = `0~1`;\n}",
        "c = if c < 0 { c + m } else if c >= m { c - m } else { c };",
        "c = min(max(c, 0), m - 1);",
        "c = `(c + m) % m¦(c % m + m) % m¦(c + 2 * m) % m~c % m~(c + m) % (m + 1)`;",
        "if c < 0 {\nc += m;\n}\nif c `>=~>` m {\nc -= m;\n}",
        "if `c == -1¦c < 0¦0 > c + 1` {\ncontinue;\n}\nif `c > m - 1¦c == m¦m <= c` || i + k == n {\ncontinue;\n}",
        "if c < 0 || c >= m {\ncontinue;\n}",
    ];
    let clamp = draft.dice.pick(&clamps);
    draft.reach_depth(2);
    draft.write(format!(
        "{{
            {local}
            for i in 0..n {{
                for j in 0..m`¦¦~ + 2` {{
                    `¦¦if i == 0 || j == 0 || i == n - 1 || j == m - 1 {{\ncontinue;\n}}`
                    var sum = `0¦1¦300` as {wide};
                    for k in `¦rev ``0..3¦0..=2¦0..3 step 2¦max(0, 1 - j)..min(3, m - j + 1)¦max(1 - i, 0)..=2~0..4` {{
                        var c = `j + {table}[k]¦j + k - 1¦j - 2 * k`;
                        {clamp}
                        sum `+=¦+=¦-=` {image}[`i¦i¦{rows}[i] as i64 % n~{rows}[i]`, c] as {wide}`¦¦ * 3¦ * 300¦ << 7`;
                    }}
                    let result = `sum / 3¦sum >> 2¦sum % 7¦min(sum, 255)¦abs(sum - 100)¦if sum < 5 {{ 5 }} else if sum >= 256 {{ 255 }} else {{ sum }}`;
                    `{out}[i, j] = result as {narrow};¦if result > 9 || sum == 3 {{\n{out}[i, j] = 9;\n}} else {{\n{out}[i, j] = result as {narrow};\n}}`
                }}
            }}
        }}"
    ));
}

/// Sums over a window of four by four, whose weights mostly are a row times a column.
pub fn window_sums(draft: &mut Draft) {
    let (narrow, wide) = (draft.dice.pick(&[Scalar::U8, Scalar::I8, Scalar::I16]), draft.dice.integer_type());
    let [image, out] = [(); 2].map(|()| draft.shared(narrow, &["n", "m"]));
    draft.reach_depth(2);
    draft.write(format!(
        "for i in 0..`n - 3¦n - 3~n - 2` {{
            for j in 0..`m - 3¦m - 4~m - 2` {{
                var sum = `0¦j` as {wide};
                for v in 0..4 {{
                    for u in 0..4 {{
                        let weight = (`1¦1¦(v + 1) * (2 - u)¦u + 1~v + u`) as {wide};
                        sum `+=¦-=` {image}[`i + v¦min(i + 2 * v, n - 1)`, `j + u¦max(j + u - 2, 0)`] as {wide} * weight;
                    }}
                }}
                {out}[i, j] = (sum` / 16¦ >> 1¦`) as {narrow};
            }}
        }}"
    ));
}

/// Linear recurrences in every spelling, with bounds that are loaded.
pub fn hashes(draft: &mut Draft) {
    let ty = draft.dice.weighted(&[(2, Scalar::I64), (1, draft.dice.integer_type())]);
    let (text, bounds) = (draft.shared(Scalar::U8, &["n"]), draft.shared(Scalar::U8, &["3"]));
    let (c, first, base) = (format!("{text}[i] as {ty}"), draft.dice.literal(ty), draft.dice.literal(ty));
    let mask =
        typed(if ty.bits() == 64 { draft.dice.pick(&[0xFFFF_FFFFi64, 0xFFFF, 0xFFFFF, 0xFFFE]) } else { 63 }, ty);
    let (hash, power) = (noted(draft, "h"), noted(draft, "power"));
    let updates = [
        format!("h = (h << `5¦1¦x as {ty}`) `-¦+~^` h + {c};"),
        format!("h += h * {base};\nh `+=¦-=` {c};"),
        format!("h = (h + {c}) * `{base}¦x as {ty}`` ~ + (h >> 3)`;"),
        format!("h = (h * `31¦{base}` `+¦+¦-` {c}) `& {mask}¦% ({mask} + 1)¦as u16 as {ty}¦as i8 as {ty}`;"),
        format!("h += power * {c}` ~ + 1`;\npower *= `31¦{base}¦{base} | 1`;"),
        format!("power *= `3¦{base} | 1`;\nh `+=¦-=` power * {c};"),
    ];
    let forms = [
        ("for i in `¦rev ``0¦d`..n`¦¦ step 3` {".to_owned(), ""),
        (format!("var i = 0;\nwhile i < min({bounds}[`1~d`] as i64, n) {{"), "i += 1;"),
    ];
    let ((opening, stepping), update) = (draft.dice.pick(&forms), draft.dice.pick(&updates));
    draft.write(format!(
        "{{
            var h = `7 as {ty}¦{first}¦x as {ty}`;
            var power = `1¦x` as {ty};
            {opening}
                {update}
                `~{text}[i] = h as u8;~{bounds}[1] = 3;`
                {stepping}
            }}
            {hash}
            `¦{power}`
        }}"
    ));
}
