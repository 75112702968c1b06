//! Templates of branchy scalar code: chains of `else if`, searches, short arms on data, small arrays and recursion.

use super::draft::Draft;
use crate::base::semantics::Scalar;

/// An interpreter's loop, whose cases are dense, sparse or repeated, at either end of their type.
pub fn dispatch(draft: &mut Draft) {
    let ty = draft.dice.integer_type();
    let (code, cells) = (draft.shared(ty, &["n"]), draft.shared(Scalar::I64, &["n"]));
    let (total, [at, op]) = (draft.total(Scalar::I64).text, ["at", "op"].map(|prefix| draft.name(prefix)));
    let dice = &draft.dice;
    let (count, stride) = (dice.between(4, 13), dice.pick(&[1, 1, 1, 2, 3, 19]));
    let (least, most) = ty.limits();
    let span = i128::from(count * stride).min(127);
    let first = dice.pick(&[0, 0, 1, least.max(-3), least, most - span, 100.min(most - span)]);
    let mut values: Vec<i128> = (0..count).map(|case| first + i128::from(case * stride) % (span + 1)).collect();
    dice.shuffle(&mut values);
    let mut chain = String::new();
    for (case, value) in values.iter().enumerate() {
        let also = dice.pick(&values);
        let test = format!("{op} `==~<~!=` {value}`¦¦¦¦ || {op} == {also}`");
        let arm = format!(
            "`{total} += {cells}[{at}];¦{cells}[{at}] ^= {total} + {case};¦{total} = {total} * 3 + {case};\
             ¦{cells}[{at} / 2] -= 1;\n{at} += 1;¦println({case});¦{total} += {cells}[{at} + d];¦{at} += 2;\ncontinue;`"
        );
        chain += &format!("{}if {test} {{\n{arm}\n}}", if case == 0 { "" } else { " else " });
    }
    let fetched = format!("(({code}[{at}] as u64 % {}) as {ty} + ({first}))", span + 2);
    draft.write(format!("{{\nvar {at} = 0;\nwhile {at} < n {{\nlet {op} = `{fetched}¦{fetched}¦{code}[{at}]`;"));
    draft.write(format!("{chain}`¦ else {{\n{total} -= 1;\n}}¦ else if {total} % 7 == 0 {{\nbreak;\n}}`\n{at} += 1;"));
    draft.close(2);
}

/// Searches by halving, and scans whose last test is repeated after them.
pub fn searches(draft: &mut Draft) {
    draft.reach_depth(2);
    let ty = draft.dice.number_type();
    let (sorted, keys) = (draft.shared(ty, &["n"]), draft.shared(ty, &["n"]));
    let (total, [i, low, high, mid]) =
        (draft.total(Scalar::I64).text, ["at", "lo", "hi", "mid"].map(|p| draft.name(p)));
    let key = format!("{keys}[{i}]");
    draft.write(format!("for {i} in 0..n {{\nvar {low} = `0~d~-1~x`;\nvar {high} = `n - 1~n~x`;"));
    draft.write(match draft.dice.below(4) {
        0 | 1 => format!(
            "while {low} <= {high} {{
                let {mid} = `{low} + ({high} - {low}) / 2¦({low} + {high}) / 2¦{low} + ({high} - {low} >> 2)`;
                `¦if {sorted}[{mid}] == {key} {{\n{total} += {mid};\nbreak;\n}}`
                if {sorted}[{mid}] `<¦<=` {key} {{\n{low} = {mid} + 1;\n}} else {{\n{high} = {mid} - 1;\n}}
            }}"
        ),
        2 => format!(
            "while {low} < {high} && {sorted}[{low}] `<¦!=` {key} {{\n{low} += `1¦2`;\n}}
            `¦¦{sorted}[{high}] = {key};`
            if {sorted}[{low}] `==¦<` {key} {{\n{high} += 1;\n}}"
        ),
        _ => format!(
            "while {high} `>~>=` {low} && {sorted}[{high} - 1] > {key} {{
                {sorted}[{high}] = {sorted}[{high} - 1];\n{high} -= 1;
            }}
            {sorted}[{high}] = {key};"
        ),
    });
    draft.write(format!("{total} = {total} * 3 + {low} - {high};"));
    draft.close(1);
}

/// Short arms on conditions that data decides, with accesses that are in bounds only where their arm runs.
pub fn short_arms(draft: &mut Draft) {
    let ty = draft.dice.number_type();
    let [a, b] = [(); 2].map(|()| draft.shared(ty, &["n"]));
    let (out, total) = (draft.shared(ty, &["m"]), draft.total(ty).text);
    let [i, k] = ["at", "k"].map(|prefix| draft.name(prefix));
    let test = format!("`{a}[{i}] < {b}[{i}]¦{a}[{i}] > 3¦{a}[{i}] != 0¦{a}[{i}] as i64 & 1 == 1¦{a}[{i}] <= {total}`");
    let other = draft.dice.resolve(&format!("{b}[`{i}¦{k}¦{i} + d¦{i} - 1¦n - 1 - {i}`]"));
    let mut statements = [
        format!("if {test}`¦ && {k} < m` {{\n{out}[{k}] = `{a}[{i}]¦{other}`;\n{k} += 1;\n}}"),
        format!("if {test} `||¦&&` {other} > 5`¦ || {a}[{k}] == 0` {{\n`continue;¦{total} += 1;¦println({i});`\n}}"),
        format!("if {test} {{\nlet was = {a}[{k}];\n{a}[{k}] = {a}[{i}];\n{a}[{i}] = was;\n{k} += 1;\n}}"),
        format!("if {test} {{\n{total} += {other};\n}} else {{\n`{b}[{i}] = {total};¦{total} -= {out}[{k}];`\n}}"),
        format!("if {test} {{\nif {i} + 1 < n {{\n{b}[{i} + 1] = {a}[{i} + 1];\n}}\nassert({k} < 30);\n}}"),
        format!("if {test} {{\n{b}[{i}] = {total};\n}} else {{\n{a}[{k}] = {total};\n}}"),
    ];
    draft.dice.shuffle(&mut statements);
    let body = statements[..draft.dice.between(1, 2) as usize].join("\n");
    draft.write(format!("{{\nvar {k} = `0~d`;\nfor {i} in `0~1`..n {{\n{body}\n}}\nprintln({k});\n}}"));
}

/// Divisions by a value that does not change, sums of several terms, and tests that leave a loop without effects.
pub fn chains(draft: &mut Draft) {
    let ty = draft.dice.integer_type();
    let (data, total) = (draft.shared(ty, &["n"]), draft.total(ty).text);
    let [i, by, other] = ["at", "by", "other"].map(|prefix| draft.name(prefix));
    let edge = draft.dice.edge_integer(ty);
    draft.write(format!(
        "{{\nlet {by}: {ty} = `x as {ty}¦(x | 1) as {ty}¦(d + 1) as {ty}¦s as {ty} * ({edge})`;\nvar {other} = {by};
        for {i} in 0..n {{
            `{total} = ({total} * 31 + {data}[{i}]) % {by};¦{total} = {total} / {by} + {total} % {by} + {data}[{i}];\
             ¦{total} = rotl({total}, 3) + {other} + {data}[{i}] + 7;¦{total} = {total} * 5 ^ {other} ^ {data}[{i}];`
            if `{i} == 0¦x > 0¦{total} % 2 == 0¦{total} >= 3 && {total} <= 90` {{
                {other} = {other} * 3 + {total};
            }} else {{
                {other} ^= `{total} >> 1¦{total} / {by}`;
            }}
        }}\nprintln({other});\n}}"
    ));
}

/// A small local array under constant loops that may be left early.
pub fn small_arrays(draft: &mut Draft) {
    let ty = draft.element;
    let (data, total) = (draft.shared(ty, &["n"]), draft.total(ty).text);
    let [i, state, k] = ["at", "state", "k"].map(|prefix| draft.name(prefix));
    let size = draft.dice.pick(&[2, 3, 3, 4, 6, 8]);
    let (declared, outer) = (format!("var {state}: [{size}]{ty};"), format!("for {i} in 0..n {{"));
    let opening = if draft.dice.chance(60) { format!("{declared}\n{outer}") } else { format!("{outer}\n{declared}") };
    draft.write(format!("{{\n{opening}\n{state}[`0¦1~d`] += {data}[{i}];"));
    for _ in 0..draft.dice.between(1, 2) {
        draft.write(format!(
            "for {k} in `¦¦rev ``1~0`..`¦¦¦~=`{size}`¦¦¦ step 2` {{
                `¦¦if {state}[{k}] > {data}[{i}] {{\nbreak;\n}}¦if {k} == 2 || {total} < 0 {{\ncontinue;\n}}`
                {state}[{k}] `=¦+=` {state}[`{k} - 1¦({k} + 1) % {size}¦0`]`¦ + {data}[{i} / {k}]¦ + {data}[{k}]`;
                `¦{total} += {state}[{k}];`
            }}"
        ));
    }
    draft.write(format!("{total} += {state}[{}];", size - 1));
    draft.close(2);
}

/// Backtracking, with more arguments than registers hold, of which some are the same in every call.
pub fn recursion(draft: &mut Draft) {
    let ty = draft.dice.number_type();
    let (weights, used) = (draft.shared(ty, &["n"]), draft.new_array(Scalar::I32, &["n"], false));
    let (name, spare) = (draft.name("g"), draft.dice.pick(&[0, 1, 4, 9]));
    let list = |each: &dyn Fn(usize) -> String| (0..spare).map(|k| format!(", {}", each(k))).collect::<String>();
    let (params, sum) = (list(&|k| format!("w{k}: {ty}")), (0..spare).map(|k| format!(" + w{k}")).collect::<String>());
    let (rotated, first) = (list(&|k| format!("w{}", (k + 1) % spare)), list(&|k| format!("`{k}¦x as {ty}`")));
    let call = format!("{name}(depth + 1, `width¦width¦width - 1¦3`, used, weights{rotated})");
    draft.write(format!(
        "fn {name}(depth: i64, width: i64, used: mut [size]i32, weights: [size]{ty}{params}) -> {ty} {{
            if depth >= 3 {{\nreturn `1¦1¦depth as {ty}{sum}`;\n}}
            var sum: {ty} = 0;
            for c in 0..width {{
                if used[c] > 7 `||¦&&` used[`c¦c + depth¦size - 1 - c`] == 1 {{\ncontinue;\n}}
                used[c] += 1;
                sum += {call}`¦ * weights[c]¦{sum}`;
                used[c] -= `1¦depth as i32`;
            }}
            return `sum¦sum¦sum¦1`;
        }}"
    ));
    let function = draft.pieces.pop().expect("the function was just written");
    draft.functions.push(function);
    let width = "`min(n, 4)¦min(n - 3, 5)¦3`";
    draft.write(format!("for _ in 0..t {{\nprintln({name}(`0¦d % 3`, {width}, {used}, {weights}{first}));\n}}"));
}
