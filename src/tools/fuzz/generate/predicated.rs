//! Templates for the predicated vectorizer: exits, masks, carried values, records, tables and narrow integers.

use super::draft::{Array, Draft};
use super::expression::{Operand, typed};
use crate::base::semantics::Scalar;

/// A loop that is being written: its counter, and the values that its statements may use.
struct Body {
    i: String,
    values: Vec<Operand>,
    /// Whether a `continue` would skip the step of its counter.
    is_while: bool,
}

impl Body {
    fn value(&self, draft: &Draft, ty: Scalar) -> String {
        let operands: Vec<_> = (0..=draft.dice.below(2)).map(|_| draft.dice.pick(&self.values)).collect();
        draft.dice.combine(ty, &operands, 30)
    }

    fn condition(&self, draft: &Draft) -> String {
        let first = self.value(draft, Scalar::Bool);
        if draft.dice.chance(80) {
            first
        } else {
            format!("{first} {} {}", draft.dice.pick(&["&&", "||"]), self.value(draft, Scalar::Bool))
        }
    }

    /// One that few iterations meet.
    fn rare_condition(&self, draft: &Draft) -> String {
        let (i, number) = (&self.i, self.value(draft, Scalar::I64));
        format!(
            "`{number} % 37 == 5¦{number} % 97 == 3¦{i} == n - 3¦{number} == x¦{i} > 20 && {}`",
            self.value(draft, Scalar::Bool)
        )
    }

    fn element(&self, draft: &mut Draft, ty: Scalar) -> Operand {
        let i = &self.i;
        let subscript = format!("`{i}¦{i}¦{i}¦{i}¦{i}¦n - 1 - {i}¦{i} / 2~{i} + 1~{i} - 1~{i} + d~{i} * s~{i} - 4~d`");
        draft.shared(ty, &["n"]).at(&[draft.dice.resolve(&subscript)])
    }
}

fn any_type(draft: &Draft) -> Scalar {
    if draft.dice.chance(60) { draft.element } else { draft.dice.number_type() }
}

/// One loop of a few statements, each of a kind that the vectorizer has a way for.
pub fn flat_loop(draft: &mut Draft) {
    let [i, cursor] = ["at", "k"].map(|prefix| draft.name(prefix));
    let is_while = draft.dice.chance(15);
    draft.write(format!("{{\nvar {cursor} = `0~d`;"));
    draft.write(match is_while {
        true => format!("var {i} = `0¦d`;\nwhile {i} `< n¦< n - 1~!= n~<= n` {{"),
        false => format!("for {i} in `0..n¦0..n¦0..n¦1..n - 1¦rev 0..n¦4..=n - 2¦d..n step s¦0..n step 2~0..n + 9` {{"),
    });
    let mut body = Body { values: Vec::new(), i, is_while };
    for _ in 0..=draft.dice.below(2) {
        let (ty, name) = (any_type(draft), draft.name("v"));
        let element = body.element(draft, ty);
        draft.write(format!("let {name} = {};", element.text));
        body.values.push(Operand::new(name, ty));
    }
    body.values.extend(draft.dice.chance(25).then(|| Operand::new(body.i.clone(), Scalar::I64)));
    for _ in 0..draft.dice.weighted(&[(5, 1), (4, 2), (2, 3), (1, 5)]) {
        statement(draft, &mut body, &cursor, true);
    }
    if is_while {
        draft.write(format!("{} += 1;", body.i));
    }
    draft.close(1);
    let total = draft.total(Scalar::I64).text;
    draft.write(format!("{total} += {cursor};"));
    draft.close(1);
}

fn statement(draft: &mut Draft, body: &mut Body, cursor: &str, may_nest: bool) {
    let (ty, i) = (any_type(draft), body.i.clone());
    let (value, condition, rare) = (body.value(draft, ty), body.condition(draft), body.rare_condition(draft));
    let (total, fresh) = (draft.total(ty), draft.name("v"));
    let sum = &total.text;
    let text = match draft.dice.below(15) {
        0 => format!("{} `=¦+=` {value};", body.element(draft, ty).text),
        1 | 2 if may_nest => {
            let known = body.values.len();
            draft.write(format!("if {condition} {{"));
            statement(draft, body, cursor, draft.dice.chance(30));
            body.values.truncate(known);
            if draft.dice.chance(40) {
                draft.write("} else {");
                statement(draft, body, cursor, false);
                body.values.truncate(known);
            }
            "}".into()
        }
        1 | 2 => format!("{} = {value};", body.element(draft, ty).text),
        3 => format!("if {rare} {{\n`{sum} = {value};\nbreak;¦break;¦println({i});¦assert({condition});`\n}}"),
        4 if !body.is_while => format!("if {condition} {{\ncontinue;\n}}"),
        5 => {
            let (place, other) = (draft.total(Scalar::I64).text, draft.dice.number_type());
            let beside = format!("{} = {};", draft.total(other).text, body.value(draft, other));
            let test = format!("`{fresh} >¦{fresh} >=¦{fresh} <¦{fresh} <=` {sum}`¦¦ && ({})`", condition);
            format!(
                "let {fresh} = {value};\nif {test} {{\n{sum} = {fresh};\n`{place} = {i};¦{place} = {i};¦`\n`¦¦{beside}`\n}}"
            )
        }
        6 if draft.dice.chance(30) => {
            let array = draft.shared(ty, &["n"]);
            let [new, best] = [i.clone(), cursor.into()].map(|index| array.at(&[index]).text);
            let beats = format!("{new} `>¦<=¦!=` {best}");
            let test = format!("`¦({condition}) && `(`¦{cursor} < 1 || `{beats})`¦¦ && ({condition})`");
            format!("if {test} {{\n{cursor} = `{i}~{i} + 1`;\n}}")
        }
        6 => {
            let place = draft.total(Scalar::I64).text;
            format!("if `{condition}¦{place} < 1 && ({condition})` {{\n{place} = {i};\n`{sum} = {value};¦`\n}}")
        }
        7 | 8 => {
            let bitwise = if ty.is_float() { "-" } else { "^" };
            let (one, reset) = (typed(if ty.is_float() { "1.0" } else { "1" }, ty), condition);
            let update = format!(
                "`{sum} + {value}¦{sum} - {value}¦{sum} {bitwise} {value}¦min({sum}, {value})¦max({sum}, {value})¦{sum} + {one}¦{value}¦{sum} * 5 + {one}`"
            );
            body.values.extend(draft.dice.chance(60).then_some(total.clone()));
            match draft.dice.below(4) {
                0 => format!("{sum} = if {reset} {{ {update} }} else {{ `{sum}¦{sum}¦{one}` }};"),
                _ => format!("let {fresh} = {sum};\n{sum} = {update};"),
            }
        }
        9 => {
            let packed = draft.shared(ty, &["n"]).at(&[cursor.into()]).text;
            match draft.dice.below(3) {
                0 => format!("if {condition} {{\n{packed} = {value};\n{cursor} += `1~2`;\n}}"),
                1 => format!("{packed} = {value};\n{cursor} += ({condition}) as i64;"),
                _ => format!("if {condition} {{\n{} = {packed};\n{cursor} += 1;\n}}", body.element(draft, ty).text),
            }
        }
        10 | 11 => {
            let (size, number) = (draft.dice.pick(&[5, 16, 33, 64, 100, 256]), body.value(draft, Scalar::I32));
            let element = match draft.dice.chance(60) {
                true => draft.shared(ty, &[size]).at(&[format!(
                    "`min(max({number}, 0), {size} - 1)¦{number} & 3¦{number} as u8 as i32 % {size}~{number} & 127`"
                )]),
                false => draft
                    .shared(ty, &["n"])
                    .at(&[format!("`abs({number} as i64) % n¦min({number} as u16 as i64, n - 1)~{number} as u8`")]),
            };
            if draft.dice.chance(20) {
                format!("{} = {value};", element.text)
            } else {
                body.values.push(Operand::new(fresh.clone(), ty));
                format!("let {fresh} = {};\n{} = {fresh};", element.text, body.element(draft, ty).text)
            }
        }
        12 => {
            body.values.push(Operand::new(fresh.clone(), ty));
            format!("let {fresh} = {};", body.element(draft, ty).text)
        }
        _ => format!("{} = {value};", draft.shared(ty, &["n"]).at(&[i]).text),
    };
    draft.write(text);
}

/// Independent members, each with a loop of its own that a condition, data or the member bounds.
pub fn members(draft: &mut Draft) {
    let (ty, [i, k, z, own]) = (draft.element, ["at", "k", "z", "tmp"].map(|prefix| draft.name(prefix)));
    let (starts, ends, grid) = (draft.shared(ty, &["n"]), draft.shared(ty, &["n"]), draft.shared(ty, &["9", "n"]));
    let [start, end] = [starts, ends].map(|array| array.at(std::slice::from_ref(&i)));
    let cell = grid.at(&[k.clone(), draft.dice.resolve(&format!("`{i}~n - 1 - {i}~{i} / 2`"))]);
    let state = Operand::new(z.clone(), ty);
    draft.reach_depth(2);
    draft.write(format!("for {i} in `0¦d`..n {{\nvar {z} = {};", start.text));
    let (is_masked, has_array) = (draft.dice.chance(50), draft.dice.chance(25));
    if has_array {
        draft.write(format!("var {own}: [9]{ty};"));
    }
    if is_masked {
        draft.write(format!("if {} {{", draft.dice.condition(std::slice::from_ref(&start), 20)));
    }
    draft.write(format!("for {k} in `0..9¦1..{i} % 10¦{i} % 4..8¦0..min(t, 9)~0..{i} % 11` {{"));
    let (next, stops) =
        (draft.dice.combine(ty, &[state.clone(), cell.clone()], 20), draft.dice.condition(&[state, cell.clone()], 20));
    draft.write(format!(
        "`¦if {stops} {{\nbreak;\n}}¦if {stops} {{\ncontinue;\n}}~assert({stops});`\n{z} = {next};\n`¦{} = {z};`",
        cell.text
    ));
    if has_array {
        draft.write(format!("{own}[{k}] += {z};\n{z} += {own}[`8 - {k}¦0`];"));
    }
    draft.close(1 + usize::from(is_masked));
    let total = draft.total(ty).text;
    draft.write(format!("`{} = {z};¦{total} += {z};¦if {z} > {total} {{\n{total} = {z};\n}}`", end.text));
    draft.close(1);
}

/// Records of a few members that lie side by side.
pub fn records(draft: &mut Draft) {
    let (count, i, is_flat) = (draft.dice.pick(&[2, 3, 3, 4, 4, 5, 8]), draft.name("at"), draft.dice.chance(50));
    let sizes = if is_flat { vec![format!("{count} * n")] } else { vec!["n".into(), count.to_string()] };
    let (from, to) = (draft.element, any_type(draft));
    let (source, target, plain) = (draft.shared(from, &sizes), draft.shared(to, &sizes), draft.shared(to, &["n"]));
    let subscripts = |member: usize| {
        if is_flat { vec![format!("{count} * {i} + {member}")] } else { vec![i.clone(), member.to_string()] }
    };
    let (alike, way) = (draft.dice.combine(to, &[Operand::new("§", from)], 40), draft.dice.below(4));
    draft.write(format!("for {i} in `0¦1`..n {{"));
    let has_gaps = draft.dice.chance(40);
    for member in 0..if way == 0 { 1 } else { count - usize::from(draft.dice.slips()) } {
        if has_gaps && member > 0 && draft.dice.chance(40) {
            continue;
        }
        let is_masked = has_gaps && draft.dice.chance(30);
        if is_masked {
            draft.write(format!("if {} {{", draft.dice.condition(&[source.at(&subscripts(member))], 20)));
        }
        let some: Vec<_> = (0..=draft.dice.below(3)).map(|_| source.at(&subscripts(draft.dice.below(count)))).collect();
        let (single, record) = (plain.at(std::slice::from_ref(&i)), target.at(&subscripts(member)).text);
        draft.write(match way {
            0 => format!("{} = {};", single.text, draft.dice.combine(to, &some, 30)),
            1 => format!("{record} = {};", draft.dice.combine(to, &[single], 30)),
            2 => format!("{record} = {};", draft.dice.combine(to, &some, 30)),
            _ => format!(
                "{record} = {} + {};",
                alike.replace('§', &source.at(&subscripts(member)).text),
                draft.dice.literal(to)
            ),
        });
        draft.close(is_masked.into());
    }
    draft.close(1);
}

/// Subscripts that are linear in pieces.
pub fn rings(draft: &mut Draft) {
    let (ty, [i, at]) = (draft.element, ["at", "k"].map(|prefix| draft.name(prefix)));
    let (size, narrow) = (draft.dice.pick(&["n", "n", "m", "128"]), draft.dice.pick(&["i64", "i64", "i32", "u32"]));
    let (ring, plain, length) = (draft.shared(ty, &[size]), draft.shared(ty, &["n"]), format!("({size} as {narrow})"));
    let cell = || {
        ring.at(&[draft.dice.resolve(&format!(
            "`{at}¦{at}¦{at}¦({i} + d) % {size}¦({i} + abs(x)) & ({size} - 1)¦({at} as i64 + {size} - s) % {size}¦min({i} + d, {size} - 1)\
             ¦min(max({i} - s, 0), {size} - 1)¦if {i} + s >= {size} {{ ({i} + s) % {size} }} else {{ {i} + s }}\
             ¦if {i} <= d {{ {i} + 1 }} else {{ {i} - d }}~({i} + x) % {size}~({i} + d) as i32~(x - {i}) & 127`"
        ))])
    };
    let ([first, second], own) = ([cell(), cell()], plain.at(std::slice::from_ref(&i)));
    let [stride, test, reset] =
        ["`1¦1¦2`", "`==¦>=`", &format!("`= 0¦-= {length}`")].map(|text| draft.dice.resolve(text));
    let step = format!(
        "`{at} = ({at} + {stride}) % {length};¦{at} = ({at} + 1) & ({length} - 1);¦{at} += 1;\nif {at} {test} {length} {{\n{at} {reset};\n}}\
         ¦{at} = if {at} == 0 {{ {length} - 1 }} else {{ {at} - 1 }};¦{at} = min({at} + 1, {length} - 1);\
         ¦{at} = ({i} % {size}) as {narrow};~{at} = {i} as {narrow};`"
    );
    let (value, total) = (draft.dice.combine(ty, &[own.clone(), second], 30), draft.total(Scalar::I64).text);
    let work = format!("`{0} = {value};¦{1} = {value};¦{1} = {0};\n{0} = {value};`", first.text, own.text);
    let body = if draft.dice.chance(70) { [work, step] } else { [step, work] }.join("\n");
    draft.write(format!(
        "{{\nvar {at} = `0¦0¦d~x` as {narrow};\nfor {i} in `0..n¦0..n¦rev 0..n` {{\n{body}\n}}\n{total} += {at} as i64;\n}}"
    ));
}

/// Long rows of which each iteration reads several neighbours, or writes two.
pub fn windows(draft: &mut Draft) {
    let (ty, i) = (draft.element, draft.name("at"));
    let (source, target) = (draft.shared(ty, &["4 * n"]), draft.shared(ty, &["4 * n"]));
    let near = |array: &Array| array.at(&[format!("{i} + {}", draft.dice.between(-3, 3))]);
    let assignment = |_| {
        let taps: Vec<_> = (0..draft.dice.between(2, 5)).map(|_| near(&source)).collect();
        format!("{} = {};\n", near(&target).text, draft.dice.combine(ty, &taps, 10))
    };
    let body: String = (0..draft.dice.weighted(&[(3, 1), (1, 2), (1, 3)])).map(assignment).collect();
    draft.write(format!("for {i} in `3~2`..4 * n - `3~2` {{\n{body}}}"));
}

/// The best of many folds, whose length decides which loop takes the lanes.
pub fn nearest(draft: &mut Draft) {
    let (ty, [i, k, sum]) = (draft.element, ["at", "k", "z"].map(|prefix| draft.name(prefix)));
    let (grid, point) = (draft.shared(ty, &["n", "m"]), draft.shared(ty, &["m"]));
    let term = draft.dice.combine(ty, &[grid.at(&[i.clone(), k.clone()]), point.at(std::slice::from_ref(&k))], 20);
    let (best, place, first) = (draft.total(ty).text, draft.total(Scalar::I64).text, draft.dice.literal(ty));
    draft.reach_depth(2);
    draft.write(format!(
        "for {i} in 0..n {{\nvar {sum}: {ty} = {first};\nfor {k} in `0¦0¦d`..m {{\n{sum} = `{sum} + {term}¦max({sum}, {term})`;\n}}
        if {sum} < {best} {{\n{best} = {sum};\n{place} = {i};\n}}\n}}"
    ));
}

/// Arithmetic in a wide type on narrow elements.
pub fn narrow_integers(draft: &mut Draft) {
    use Scalar::*;
    let (narrow, wide, i) = (
        draft.dice.pick(&[U8, U8, I8, I16, U16, I32, U32]),
        draft.dice.pick(&[I32, I32, I64, U32, U64]),
        draft.name("at"),
    );
    let mut operand = || {
        let ty = if draft.dice.slips() { draft.dice.integer_type() } else { narrow };
        draft.shared(ty, &["n"]).at(std::slice::from_ref(&i)).to(wide)
    };
    let (a, b, x) = (operand(), operand(), Operand::new("x", I64).to(wide));
    let other = draft.dice.combine(wide, &[Operand::new(a.clone(), wide), Operand::new(b.clone(), wide)], 70);
    let mut value = draft.dice.resolve(&format!(
        "`({a} + {b})¦({a} - {b})¦({a} * {b})¦abs({a} - {b})¦({a} + {b} + 1 >> 1)¦({a} * {b} >> 16)¦{a}¦({a} * 77 + {b} * 150 >> 8)\
         ¦({a} / ({x} | 1))¦({a} % ({x} | 1))¦({a} / ({b} | 1))¦({a} * {b} / 255)¦(({a} < {x}) as {wide})¦({a} + {x})¦{other}¦{other}¦{other}`"
    ));
    let result = if draft.dice.chance(60) { narrow } else { draft.dice.integer_type() };
    if draft.dice.chance(40) && result.bits() < 32 {
        let (least, greatest) = result.limits();
        value = format!(
            "min(max({value}, {}), {})",
            typed(if wide.is_signed() { least } else { 0 }, wide),
            typed(greatest - i128::from(draft.dice.slips()), wide)
        );
    }
    let (target, total) = (draft.shared(result, &["n"]).at(std::slice::from_ref(&i)).text, draft.total(wide).text);
    draft.write(format!(
        "for {i} in 0..n {{\n`{target} = {};¦{total} += {value};`\n}}",
        Operand::new(value.clone(), wide).to(result)
    ));
}
