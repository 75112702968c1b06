//! Templates of induction variables, for strength reduction, exit tests and closed forms, and of loops that data ends.

use super::draft::Draft;
use super::expression::{Operand, typed};
use crate::base::semantics::Scalar;

/// Counters of any width that step, wrap, and feed each other, in loops of every form.
pub fn counters(draft: &mut Draft) {
    let ty = draft.dice.integer_type();
    draft.write("{");
    let mut counters = Vec::new();
    for _ in 0..draft.dice.between(1, 3) {
        let ty = if draft.dice.chance(80) { ty } else { draft.dice.number_type() };
        let name = draft.name("c");
        draft.write(format!("var {name} = `{}¦x as {ty}¦{}`;", draft.dice.literal(ty), draft.dice.literal(ty)));
        counters.push(Operand::new(name, ty));
    }
    let depth = draft.dice.weighted(&[(7, 1), (3, 2)]);
    draft.reach_depth(depth);
    counting_loop(draft, &counters, &[], depth);
    for counter in &counters {
        draft.write(format!("`println({});~`", counter.text));
    }
    draft.close(1);
}

/// The lines that open a loop of about `size` iterations, the line that steps it, and its counter's type.
fn loop_form(draft: &Draft, i: &str, size: &str) -> (String, String, Scalar) {
    let ty = draft.dice.integer_type();
    let (step, start) = (draft.dice.between(1, 5), draft.dice.literal(ty));
    let (top, bottom) = (i64::MAX, typed(i64::MIN, Scalar::I64));
    let for_loop = |range: String| (format!("for {i} in `¦¦rev `{range} {{"), String::new(), Scalar::I64);
    match draft.dice.below(10) {
        0..=2 => for_loop(format!("`0¦1¦-3``..¦..=`{size}`¦¦ step 3¦ step s`")),
        3 => for_loop(format!(
            "`{top} - {size}..={top}¦{top} - {size}..{top}¦{bottom}..{bottom} + {size}``¦ step 2¦ step s`"
        )),
        4 => for_loop(format!("x`..¦..=`x + {size}`¦ step 7`")),
        5 | 6 => (format!("var {i} = 0;\nwhile {i} `<¦<=` {size} {{"), format!("{i} += `1¦{step}`;"), Scalar::I64),
        7 => (format!("var {i} = {size};\nwhile {i} `>¦>=` 0 {{"), format!("{i} -= `1¦{step}`;"), Scalar::I64),
        8 => (
            format!("var {i} = {start};\nwhile {i} != {start} + ({size} as {ty} & 63) * {step} {{"),
            format!("{i} += {step};"),
            ty,
        ),
        _ => (
            format!("var {i} = {start};\nwhile true {{"),
            format!("{i} += 1;\nif {i} - {start} `>=¦>` {size} as {ty} & 63 {{\nbreak;\n}}"),
            ty,
        ),
    }
}

fn counting_loop(draft: &mut Draft, counters: &[Operand], outer: &[Operand], depth: usize) {
    let (i, size) = (draft.name("k"), draft.sizes[outer.len()]);
    let (opening, stepping, ty) = loop_form(draft, &i, size);
    draft.write(opening);
    let indices = [outer, &[Operand::new(i, ty)]].concat();
    let count = draft.dice.between(2, 4);
    let inner_at = (depth > 1).then(|| draft.dice.between(0, count - 1));
    for place in 0..count {
        if inner_at == Some(place) {
            counting_loop(draft, counters, &indices, depth - 1);
        }
        let conditional = draft.dice.chance(25);
        if conditional {
            let tested = draft.dice.pick(&[counters, &indices].concat());
            draft.write(format!("if {} {{", draft.dice.condition(&[tested], 0)));
        }
        if conditional && draft.dice.chance(25) {
            draft.write(if stepping.is_empty() { "`break¦continue`;" } else { "break;" });
        } else {
            step_or_use(draft, counters, &indices);
        }
        draft.close(usize::from(conditional));
    }
    draft.write(stepping);
    draft.close(1);
}

fn step_or_use(draft: &mut Draft, counters: &[Operand], indices: &[Operand]) {
    let (dice, all) = (&draft.dice, [counters, indices].concat());
    let Operand { text: counter, ty } = dice.pick(counters);
    let (k, other, index) = (dice.literal(ty), dice.pick(&all).to(ty), dice.pick(indices).to(ty));
    let mixed = dice.combine(ty, &[dice.pick(&all), dice.pick(&all)], 40);
    let derived =
        format!("`{other} * {k}¦({other} + {k}) * {index}¦{index} * {index}¦{index} / 3¦{other} * 5 + {k}¦{mixed}`");
    let text = match dice.below(10) {
        0..=3 => format!("{counter} `+=¦+=¦+=¦-=¦*=¦=` `{k}¦{k}¦1¦{other}¦{index}¦x as {ty}`;"),
        4 => format!("{counter} += {derived};"),
        5..=7 => {
            let (total, cast) = (draft.total(Scalar::I64).text, format!("({derived}) as i64"));
            format!("{total} = {total}` * 31 +¦ +¦ ^` {cast};")
        }
        _ => {
            let at = Operand::new(other, ty).to(Scalar::I64);
            let array = draft.shared(ty, &["n + 3"]);
            format!("if {at} >= 0 && {at} `< n + 3~<= n + 3` {{\n{array}[{at}] `=¦+=` {derived};\n}}")
        }
    };
    draft.write(text);
}

/// For each element, an iteration that runs until its value says stop: neighbouring ones can share a vector.
pub fn iterations(draft: &mut Draft) {
    let input = draft.apart(&["n"], &[]);
    let (ty, output, total) = (draft.element, draft.apart(&["n"], &[&input]), draft.total(Scalar::I64).text);
    let (dice, [z, w]) = (&draft.dice, ["z", "w"].map(|name| Operand::new(name, ty)));
    let next = || dice.combine(ty, &[z.clone(), w.clone()], 25);
    let goes_on = dice.condition(&[z.clone(), w.clone()][..1 + dice.below(2)], 0);
    let step = match dice.below(3) {
        0 => format!("z = {};", next()),
        1 => format!("let old = z;\nz = {};\nw = old;", next()),
        _ => format!("if {} {{\nz = {};\n}} else {{\nw += 1;\n}}", dice.condition(std::slice::from_ref(&w), 0), next()),
    };
    let repeating = match dice.below(3) {
        0 => format!("for _ in 0..`9¦t¦i & 7` {{\nif !{goes_on} {{\nbreak;\n}}"),
        _ => format!("while steps < `9¦t¦i & 7` && {goes_on} {{"),
    };
    let header = super::loops::whole_axes(draft, 1)[0].header(dice);
    draft.write(format!(
        "{header}
            var z = `{input}[i]¦{input}[i]¦i as {ty}`;
            var w = `{input}[n - 1 - i]¦(i + 1) as {ty}¦(i as {ty} + {total} as {ty})¦3 as {ty}`;
            var steps = 0;
            {repeating}
                {step}`~\n{output}[i] += z;~\n{total} += 100 / (z as i64);`
                steps += 1;
            }}
            `{output}[i] = z + steps as {ty};¦{total} += steps;¦if steps > {total} {{\n{total} = steps;\n{output}[0] = z;\n}}`
        }}"
    ));
}
