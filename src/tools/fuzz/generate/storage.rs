//! Templates that keep their values in the ways that dataflow takes out: rows, copies, swaps and accumulators.

use super::draft::Draft;

/// Keeps the declarations in one piece with their uses, and sometimes repeats all of it.
const SCOPE: &str = "`if true {¦if true {¦if true {¦for again in 0..t {`";

/// A dynamic program on a local table, on two rows or on one, of which some part is read afterwards.
pub fn dynamic_program(draft: &mut Draft) {
    draft.reach_depth(2);
    let (ty, [n, m, _]) = (draft.element, draft.sizes);
    let (x, total) = (draft.apart(&[n], &[]), draft.total(ty).text);
    let y = draft.apart(&[m], &[&x]);
    let cell = |corner: &str, above: &str, left: &str| {
        let tail = format!("`max¦min`({above}, {left})");
        format!(
            "`if {x}[i] < {y}[j] {{ {corner} + 1 }} else {{ {above} - {left} }}¦{corner} * 3 + {y}[j] - {left} + {above}\
            ¦{corner} + {x}[i] + {above} * {left}` + {tail}"
        )
    };
    let columns = format!("for j in `0~1`..{m}`~ - 1` {{");
    let start = |row: &str| {
        format!("`¦for j in 0..={m} {{\n{row} = j as {ty} * 2;\n}}¦for j in 0..{m} {{\n{row} = {y}[j];\n}}`")
    };
    let border = |cell: &str| format!("`¦¦{cell} = i as {ty};¦{cell} += 2;¦{cell} = {x}[i];`");
    let aside =
        |cell: &str| format!("`~{total} += {cell};~{total} = max({total}, {cell});~{x}[i] = {cell};~{y}[j] = {cell};`");
    let result = |row: &str| {
        format!(
            "`{total} += {row}{m}];¦{total} += {row}{m}] - {row}0];¦{total} += {row}{m} / 2];\
            ¦for j in 0..{m} {{\n{y}[j] = {row}j + 1];\n}}¦for j in 0..={m} {{\n{total} += {row}j];\n}}`"
        )
    };
    let text = match draft.dice.below(4) {
        0 => format!(
            "var h: [{n} + 1, {m} + 1]{ty};\n{}\nfor i in 0..{n} {{\n{}\n{columns}\nh[i + 1, j + 1] = {};\n{}\n}}\n}}\n{}
            `~for i in 0..{n} {{\n{x}[i] = h[i + 1, {m}];\n}}~{total} += h[{n} / 2, {m}];`",
            start("h[0, j]"),
            border("h[i + 1, 0]"),
            cell("h[i, j]", "h[i, j + 1]", "h[i + 1, j]"),
            aside("h[i + 1, j + 1]"),
            result(&format!("h[{n}, "))
        ),
        1 => format!(
            "var above: [{m} + 1]{ty};\nvar row: [{m} + 1]{ty};\n{}\nfor i in 0..{n} {{\n{}\n{columns}\nrow[j + 1] = {};\n{}\n}}
            `swap(above, row);¦for j in 0..={m} {{\nabove[j] = row[j];\n}}¦for j in 1..={m} {{\nabove[j] = row[j];\n}}`\n}}\n{}
            `~{total} += row[{m}];~{total} += row[0];`",
            start("above[j]"),
            border("row[0]"),
            cell("above[j]", "above[j + 1]", "row[j]"),
            aside("row[j + 1]"),
            result("above[")
        ),
        2 => format!(
            "var row: [{m} + 1]{ty};\n{}\nfor i in 0..{n} {{\nvar corner: {ty} = `row[0]¦row[0]¦0`;\n{}\n{columns}
            let above = row[j + 1];\nrow[j + 1] = {};\ncorner = `above~row[j + 1]~corner + 1`;\n{}\n}}\n}}\n{}",
            start("row[j]"),
            border("row[0]"),
            cell("corner", "above", "row[j]"),
            aside("above"),
            result("row[")
        ),
        _ => {
            let row = draft.apart(&[m], &[&x, &y]);
            format!(
                "for i in 0..{n} {{\nvar corner: {ty} = 0;\nvar left: {ty} = `0¦{x}[i]`;\n{columns}\nlet above = {row}[j];
                left = {};\n{row}[j] = left;\ncorner = above;\n{}\n}}\n`~{total} += left;~{x}[i] = left;`\n}}",
                cell("corner", "above", "left"),
                aside("left")
            )
        }
    };
    draft.write(format!("{SCOPE}\n{text}\n}}"));
}

/// Steps of a grid that end in copies or swaps, between two arrays or three.
pub fn rotating_steps(draft: &mut Draft) {
    let (ty, [n, m, _], is_plane) = (draft.element, draft.sizes, draft.dice.chance(40));
    draft.reach_depth(2 + usize::from(is_plane));
    let (sizes, j) = if is_plane { (vec![n, m], ", j") } else { (vec![n], "") };
    let (grid, total, shape) = (draft.apart(&sizes, &[]), draft.total(ty).text, sizes.join(", "));
    let over = |margin: &str, body: &str| {
        let rows = if margin == "0" { format!("`0~1`..{n}") } else { format!("`1~2`..{n} - `1~2`") };
        match is_plane {
            true => format!("for i in {rows} {{\nfor j in `{margin}~1`..{m} - {margin} {{\n{body}\n}}\n}}"),
            false => format!("for i in {rows} {{\n{body}\n}}"),
        }
    };
    let (has_three, swaps) = (draft.dice.chance(35), draft.dice.chance(45));
    let now = if swaps || draft.dice.chance(40) { "u".to_owned() } else { grid.name.clone() };
    let older =
        if has_three { format!("old[i{j}]") } else { format!("`{now}[i{j}]~next[i{j}]~{grid}[i{j}]~round as {ty}`") };
    let sweep = over("1", &format!("next[i{j}] = {now}[i - 1{j}] + {now}[i + 1{j}] * 3 - {older};"));
    let margin = draft.dice.pick(&["0", "1"]);
    let moves = match (swaps, has_three) {
        (true, true) => "swap(old, u);\n`swap(u, next);~`".to_owned(),
        (true, false) => "swap(u, next);".to_owned(),
        (false, true) => over(margin, &format!("old[i{j}] = {now}[i{j}];\n{now}[i{j}] = next[i{j}];")),
        (false, false) => over(margin, &format!("{now}[i{j}] = next[i{j}];")),
    };
    let fill = |array: &str| over("0", &format!("{array}[i{j}] = {grid}[i{j}]`¦ + 1`;"));
    let sum = |array: &str| over("0", &format!("{total} += {array}[i{j}] * i as {ty};"));
    let sometimes = |text: String| if draft.dice.chance(30) { text } else { String::new() };
    let is_fresh = !swaps && draft.dice.chance(25);
    let declared = format!("var next: [{shape}]{ty};");
    let (outside, inside) =
        if is_fresh { (String::new(), declared) } else { (declared + "\n" + &sometimes(fill("next")), String::new()) };
    let text = format!(
        "{SCOPE}\nvar u: [{shape}]{ty};\nvar old: [{shape}]{ty};\n{}\n{}\n{}\nfor round in `0¦1`..`t¦t + 3` {{\n{inside}\n{sweep}
        {moves}\n`~{now}[0{}] += 1;`\n}}\n{}\n{}\n{}\n}}",
        outside,
        fill("u"),
        sometimes(fill("old")),
        j.replace('j', "0"),
        sum(&now),
        sometimes(sum("old")),
        sometimes(if is_fresh { String::new() } else { sum("next") }),
    );
    draft.write(text);
}

/// Sums and copies in scalars or rows, which may move into the cells that they come from or end in.
pub fn accumulators(draft: &mut Draft) {
    draft.reach_depth(3);
    let (ty, [n, m, p]) = (draft.element, draft.sizes);
    let (a, total) = (draft.apart(&[n, p], &[]), draft.total(ty).text);
    let b = draft.apart(&[p, m], &[&a]);
    let c = draft.apart(&[n, m], &[&a, &b]);
    let text = match draft.dice.below(5) {
        0 => format!(
            "for i in 0..{n} {{\nfor j in 0..{m} {{\nvar sum: {ty} = `{c}[i, j]¦0¦{c}[i, j] * 2`;\nfor k in 0..{p} {{
            sum += {a}[i, k] * `{b}[k, j]~{c}[i, j]~{c}[i, 0]~sum`;\n`~{c}[i, j] += 1;~{total} += sum;`\n}}
            `{c}[i, j] = sum;¦{c}[i, j] = sum * 3;¦{c}[i, j] += sum;¦if j > i {{\n{c}[i, j] = sum;\n}}`\n`~{total} += sum;`\n}}\n}}"
        ),
        1 => format!(
            "var row: [{m}]{ty};\nfor i in 0..{n} {{\nfor j in `0~1`..{m} {{\nrow[j] = `{c}[i, j]¦0`;\n}}\nfor k in 0..{p} {{
            let scale = {a}[i, k];\n`~{a}[i, k] += 1;`\nfor j in 0..{m} {{\nrow[j] += scale * `{b}[k, j]~{c}[i, j]`;\n}}\n}}
            for j in 0..{m}`~ - 1` {{\n{c}[i, `j~{m} - 1 - j`] = row[j];\n}}\n}}\n`~{total} += row[0];`"
        ),
        2 => format!(
            "for j in 0..{m} {{\nvar column: [{n}]{ty};\nfor i in `0~1`..{n} {{\ncolumn[i] = {c}[i, j];\n}}
            `~{c}[0, j] = 7;~column[0] = 7;`\nfor i in `0~1`..{n} {{
            `{total} += column[i];¦{c}[i, j] = column[{n} - 1 - i];¦{c}[i, j] += column[i];¦{total} += column[i] - {c}[i, 0];`\n}}\n}}"
        ),
        3 => format!(
            "for i in 0..{n} {{\nvar before: {ty} = `0¦{total}¦1`;\nfor j in `¦rev `0..{m} {{\nlet here = {c}[i, j];
            `{total} += here - before;¦{total} += here * before;¦{c}[i, j] = here - before;`\nbefore = `here~{c}[i, j]`;\n}}
            `~{total} += before;`\n}}"
        ),
        _ => format!(
            "for top in `0~1`..{n} step `4¦4¦3` {{\nfor front in 0..{p} step 5 {{\nfor i in top..min(top + `4~5~3`, {n}) {{
            for k in `~rev `front..min(front + `5~4`, {p}) {{\nfor j in `0~top~front`..{m} {{
            {c}[i, j] `+=¦-=¦= {c}[i, j] * 3 +` {a}[i, k] * `{b}[k, j]~{c}[top, j]~{c}[{n} - 1 - i, j]`;\n}}\n}}\n}}\n}}\n}}"
        ),
    };
    draft.write(format!("{SCOPE}\n{text}\n}}"));
}
