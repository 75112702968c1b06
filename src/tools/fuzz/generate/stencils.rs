//! Templates that read neighbouring elements: pipelines through temporaries, time steps, and dynamic programs.

use super::draft::{Array, Draft};
use super::expression::Operand;
use super::loops::{Axis, plus, whole_axes};

fn centre(array: &Array, axes: &[Axis]) -> Operand {
    array.at(&axes.iter().map(|axis| axis.counter.to_owned()).collect::<Vec<_>>())
}

/// Elements of `array` that lie at most `reach` from the centre, by the margins of `reach`'s axes.
fn neighbourhood(draft: &Draft, array: &Array, reach: &[Axis], count: i64) -> Vec<Operand> {
    let dice = &draft.dice;
    let subscript = |&Axis { counter: i, size: n, before, after }: &Axis| {
        if dice.slips() && dice.chance(30) {
            return dice.resolve(&format!("`{n} - 1 - {i}¦0¦({i} + 1) % {n}¦{i} / 2¦{i} + {}`", after + 1));
        }
        plus(i, dice.between(-before, after))
    };
    (0..count).map(|_| array.at(&reach.iter().map(subscript).collect::<Vec<_>>())).collect()
}

/// The element beside the centre in the last dimension, with the border clamped, wrapped around or tested.
fn across_border(draft: &Draft, array: &Array, axes: &[Axis]) -> Operand {
    let (&Axis { counter: i, size: n, .. }, outer) = axes.split_last().expect("an array has a dimension");
    let at = |last: &str| {
        let subscripts: Vec<_> = outer.iter().map(|axis| axis.counter).chain([last]).map(Into::into).collect();
        array.at(&subscripts).text
    };
    let (by, other) = (draft.dice.pick(&[1, 1, 2]), draft.dice.literal(array.element));
    let text = match draft.dice.below(7) {
        0 => at(&format!("max({i} - {by}, `0~1~-1`)")),
        1 => at(&format!("min({i} + {by}, {n}` - 1~ - 2~`)")),
        2 => at(&format!("({i} + {by}) % `{n}~({n} - 1)`")),
        3 => at(&format!("({i} `+ {n} ~`- {by}) % {n}")),
        4 => format!("(if {i} `>=~>` {by} {{ {} }} else {{ {other} }})", at(&plus(i, -by))),
        5 => format!("(if {i} + {by} `<~<=` {n} {{ {} }} else {{ {} }})", at(&plus(i, by)), at("0")),
        _ => format!("(if {i} `==~<=` 0 {{ {} }} else {{ {} }})", at(&plus(n, -1)), at(&plus(i, -1))),
    };
    Operand::new(draft.dice.resolve(&text), array.element)
}

/// A nest that writes each element of `target` from the operands.
fn sweep(draft: &mut Draft, axes: &[Axis], target: &Operand, operands: &[Operand]) {
    axes.iter().for_each(|axis| draft.write(axis.header(&draft.dice)));
    let value = draft.dice.combine(target.ty, operands, 10);
    let assignment = format!("{} `=~+=` {value};", target.text);
    if draft.dice.slips() && draft.dice.chance(40) {
        draft.write(format!("if {} {{\n{assignment}\n}}", draft.dice.condition(&operands[..1], 0)));
    } else {
        draft.write(assignment);
    }
    draft.close(axes.len());
}

/// Stages that hand their results on through local arrays, for fusion with a shift and for contraction.
pub fn pipeline(draft: &mut Draft) {
    let rank = draft.dice.weighted(&[(6, 1), (4, 2)]);
    draft.reach_depth(rank);
    let (sizes, whole) = (draft.sizes[..rank].to_vec(), whole_axes(draft, rank));
    let pointwise = draft.dice.chance(45);
    let mut made = vec![draft.apart(&sizes, &[])];
    let mut axes = whole.clone();
    let stages = draft.dice.weighted(&[(6, 2), (3, 3), (1, 4)]);
    for stage in 1..=stages {
        let margin = || if pointwise { 0 } else { draft.dice.weighted(&[(5, 0), (5, 1), (1, 2)]) };
        let reach: Vec<_> = whole.iter().map(|&axis| Axis { before: margin(), after: margin(), ..axis }).collect();
        // Where the margins do not add up, a stage reads cells that the one before it left at zero.
        let adds_up = draft.dice.chance(75);
        for (axis, reach) in axes.iter_mut().zip(&reach) {
            let (before, after) = if adds_up { (axis.before, axis.after) } else { (0, 0) };
            (axis.before, axis.after) = (before + reach.before, after + reach.after);
        }
        let count = if pointwise { 1 } else { draft.dice.between(1, 3) };
        let mut operands = neighbourhood(draft, &made[stage - 1], &reach, count);
        operands.extend(draft.dice.chance(15).then(|| across_border(draft, &made[stage - 1], &axes)));
        operands.extend(draft.dice.chance(40).then(|| centre(&draft.dice.pick(&made), &axes)));
        if stage == stages && draft.dice.chance(20) {
            let total = draft.total(draft.element);
            operands.push(total.clone());
            return sweep(draft, &axes, &total, &operands);
        }
        let target = match stage == stages {
            true if draft.dice.chance(25) => made[0].clone(),
            true => draft.apart(&sizes, &[&made[0]]),
            false if draft.dice.slips() && stage > 1 => made[1].clone(),
            false => {
                let element = if draft.dice.chance(85) { draft.element } else { draft.dice.number_type() };
                draft.new_array(element, &sizes, true)
            }
        };
        if draft.dice.slips() {
            operands.extend(neighbourhood(draft, &target, &reach, 1));
        }
        sweep(draft, &axes, &centre(&target, &axes), &operands);
        made.push(target);
    }
}

/// Sweeps in a time loop, in place or between arrays, for skewing and time tiles.
pub fn time_steps(draft: &mut Draft) {
    let rank = draft.dice.weighted(&[(35, 1), (55, 2), (10, 3)]);
    draft.reach_depth(rank + 1);
    let sizes = draft.sizes[..rank].to_vec();
    let mut fields = vec![draft.apart(&sizes, &[])];
    for _ in 0..draft.dice.weighted(&[(35, 0), (55, 1), (10, 2)]) {
        let field = match draft.dice.chance(25) {
            true => draft.new_array(draft.element, &sizes, true),
            false => draft.apart(&sizes, &fields.iter().collect::<Vec<_>>()),
        };
        fields.push(field);
    }
    let margin = |draft: &Draft| draft.dice.weighted(&[(10, 0), (80, 1), (10, 2)]);
    let mut axes = whole_axes(draft, rank);
    draft.write("for now in `~rev ``0~1``..t~..=t` {");
    for (k, from) in fields.iter().enumerate() {
        if k == 0 || draft.dice.chance(20) {
            axes.iter_mut().for_each(|axis| (axis.before, axis.after) = (margin(draft), margin(draft)));
        }
        let to = &fields[(k + 1) % fields.len()];
        let mut operands = match k > 0 && draft.dice.chance(25) {
            true => vec![centre(from, &axes)],
            false => neighbourhood(draft, from, &axes, draft.dice.between(2, 4)),
        };
        operands.extend(draft.dice.chance(12).then(|| across_border(draft, from, &axes)));
        operands.extend(draft.dice.chance(25).then(|| centre(to, &axes)));
        operands.extend(draft.dice.chance(10).then(|| Operand::new("now", crate::base::semantics::Scalar::I64)));
        sweep(draft, &axes, &centre(to, &axes), &operands);
        if draft.dice.chance(12) {
            boundary(draft, to);
        }
    }
    if draft.dice.slips() {
        let total = draft.total(draft.element).text;
        let middle = fields[0].at(&sizes.iter().map(|size| format!("{size} / 2")).collect::<Vec<_>>()).text;
        draft.write(format!("`{total} += {middle};¦{middle} += 1;¦if {middle} > 1 {{\nbreak;\n}}¦println({middle});`"));
    }
    draft.close(1);
}

/// Copies one edge of a field from its neighbour or from the opposite edge.
fn boundary(draft: &mut Draft, field: &Array) {
    let axes = whole_axes(draft, field.sizes.len());
    let along = |first: &str| {
        field.at(&std::iter::once(first)
            .chain(axes[1..].iter().map(|axis| axis.counter))
            .map(Into::into)
            .collect::<Vec<_>>())
    };
    let (to, from) = draft.dice.pick(&[("0", "1"), ("0", "n - 2"), ("n - 1", "n - 2"), ("n - 1", "1")]);
    axes[1..].iter().for_each(|axis| draft.write(axis.header(&draft.dice)));
    draft.write(format!("{} = {};", along(to).text, along(from).text));
    draft.close(axes.len() - 1);
}

/// A dynamic program, in which a cell depends on the cells above it and to its left.
pub fn table(draft: &mut Draft) {
    draft.reach_depth(2);
    let [n, m, _] = draft.sizes;
    let (cost, row) = (draft.apart(&[n, m], &[]), draft.apart(&[n], &[]));
    let column = draft.apart(&[m], &[&row]);
    let text = match draft.dice.below(3) {
        0 => format!(
            "for i in 1..{n} {{
                for j in `~rev `1..{m}`~ - 1` {{
                    let miss = if {row}[i] `==¦<` {column}[j] {{ {cost}[i - 1, j - 1] }} else {{ {cost}[i - 1, j] + 1 }};
                    {cost}[i, j] = `min¦max`(miss, {cost}[`i, j - 1¦i, j - 1¦i - 1, j¦i, j`] + 1);
                }}
            }}"
        ),
        1 => format!(
            "for i in 0..{n} {{
                for j in `rev ¦``d¦d¦i`..{m} {{
                    {column}[j] = max({column}[j], {column}[j - `d¦d¦min(i, j)`] + {row}[i]);
                }}
            }}"
        ),
        _ => format!(
            "for j in 1..{m} - 1 {{
                for i in `~rev `1..{n} {{
                    {cost}[i, j] += min({cost}[i - 1, j `- 1¦+ 1¦`], {cost}[i`¦ - 1`, j`¦ - 1¦ + 1`]);
                }}
            }}"
        ),
    };
    draft.write(text);
}

/// One nest over a whole array whose borders need care, or a recurrence whose distance is known only at run time.
pub fn borders(draft: &mut Draft) {
    let rank = draft.dice.weighted(&[(6, 1), (4, 2)]);
    draft.reach_depth(rank);
    let (sizes, axes) = (draft.sizes[..rank].to_vec(), whole_axes(draft, rank));
    let from = draft.apart(&sizes, &[]);
    let to = draft.apart(&sizes, &[&from]);
    if rank == 1 && draft.dice.chance(35) {
        let distance = draft.dice.pick(&["(d & 63)", "(s * 5 & 63)", "(x & 31)", "(n / 2)"]);
        let recurrence = format!("{to}[i] `=¦+=` {to}[i - {distance}] + {from}[i];");
        return draft.write(format!("for i in `~rev ``{distance}~0`..n {{\n{recurrence}\n}}"));
    }
    let operands: Vec<_> = (0..draft.dice.between(1, 3)).map(|_| across_border(draft, &from, &axes)).collect();
    sweep(draft, &axes, &centre(&to, &axes), &operands);
}
