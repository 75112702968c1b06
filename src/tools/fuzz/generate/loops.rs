//! Templates of loops with random statements: neighbours, single loops for SIMD, and imperfect nests.

use super::dice::Dice;
use super::draft::Draft;
use super::expression::Operand;
use crate::base::semantics::Scalar;

/// A counter that runs over a size, and keeps `before` and `after` away from its ends.
#[derive(Clone, Copy)]
pub struct Axis {
    pub counter: &'static str,
    pub size: &'static str,
    pub before: i64,
    pub after: i64,
}

/// What the statements of a loop may use.
#[derive(Clone)]
struct Scope {
    axes: Vec<Axis>,
    locals: Vec<Operand>,
    /// The locals that may change.
    variables: Vec<Operand>,
    /// The element types of arrays.
    types: Vec<Scalar>,
    /// The chances, in percent, of an unusual operation, an unusual subscript, and subscripts in another order.
    richness: u32,
    strangeness: u32,
    disorder: u32,
}

pub fn plus(text: &str, offset: i64) -> String {
    match offset {
        0 => text.to_owned(),
        ..0 => format!("{text} - {}", -offset),
        _ => format!("{text} + {offset}"),
    }
}

/// Axes that run over all of the draft's first sizes.
pub fn whole_axes(draft: &Draft, rank: usize) -> Vec<Axis> {
    (0..rank).map(|k| Axis { counter: ["i", "j", "k"][k], size: draft.sizes[k], before: 0, after: 0 }).collect()
}

impl Axis {
    fn with_margins(self, dice: &Dice) -> Axis {
        let margin = || dice.weighted(&[(50, 0), (35, 1), (10, 2), (3, 4), (2, 9)]);
        Axis { before: margin(), after: margin(), ..self }
    }

    /// The first line of its loop. After a slip the range is partial, strided, backward, or one too long.
    pub fn header(self, dice: &Dice) -> String {
        let Axis { counter, size, before, after } = self;
        let (end, last) = (plus(size, -after), plus(size, -after - 1));
        if dice.chance(4) {
            return self.disguised_header(dice);
        }
        dice.resolve(&format!(
            "for {counter} in `~rev ``{before}~{}~{}`{} `~step 2~step 3~step s`{{",
            before + 1,
            if dice.chance(50) { plus("d", before) } else { (before + 2).to_string() },
            match dice.below(5) {
                _ if !dice.slips() => dice.weighted(&[(6, format!("..{end}")), (1, format!("..={last}"))]),
                0 => format!("..={end}"),
                1 => format!("..{last}"),
                2 => format!("..({end}) / 2"),
                3 => format!("..min({end}, m)"),
                _ => format!("..{end} - d"),
            },
        ))
    }

    /// The lines that open a loop whose counter is computed from another, which may be far away or wrap.
    fn disguised_header(self, dice: &Dice) -> String {
        let (i, first, end) = (self.counter, self.before, plus(self.size, -self.after));
        dice.resolve(&match dice.below(4) {
            0 => format!("var raw = {first}; while raw `<~<=` {end} {{\nlet {i} = raw;\nraw += 1;"),
            1 => format!("var raw = {end}; while raw `>~>=` {first} {{\nraw -= 1;\nlet {i} = raw;"),
            2 => format!("for raw in x + {first}..x + {end} {{\nlet {i} = raw - x;"),
            _ => format!("for raw in 2 * {first}..2 * ({end}) step 2 {{\nlet {i} = raw `/ 2¦>> 1`;"),
        })
    }

    /// As `header`, with one bound from the counter of an outer loop.
    pub fn triangular_header(self, outer: Axis, dice: &Dice) -> String {
        let (Axis { counter, size, before, after }, i) = (self, outer.counter);
        let end = plus(size, -after);
        let range = match dice.below(4) {
            0 if size == outer.size && after <= outer.after => format!("{before}`..¦..=`{i}"),
            0 | 1 => format!("{before}..min({i}` + 1¦¦ * 2`, {end})"),
            2 => format!("{}..{end}", plus(i, before + dice.between(0, 1))),
            _ => format!("max({i} - 2, {before})..min({i} + 3, {end})"),
        };
        dice.resolve(&format!("for {counter} in `~rev `{range} {{"))
    }
}

/// A subscript and the size of a dimension that holds it.
fn subscript(draft: &mut Draft, axis: Axis, scope: &Scope) -> (String, String) {
    let (Axis { counter: i, size: n, before, after }, dice) = (axis, &draft.dice);
    if !dice.slips() && !dice.chance(scope.strangeness) {
        return (plus(i, if dice.chance(50) { 0 } else { dice.between(-before, after) }), n.to_owned());
    }
    let other = dice.pick(&scope.axes);
    match dice.below(16) {
        0..=2 => (format!("{n} - 1 - {i}"), n.to_owned()),
        3..=5 => (format!("`2 * {i}¦2 * {i} + 1¦({i} << 1) + 1¦{i} + {n}¦{i}`"), format!("2 * {n}")),
        6 => (format!("3 * {i}` + 1¦ + 2¦`"), format!("3 * {n}")),
        7 | 8 => (format!("{i}` + d¦ + d¦ + 3¦`"), format!("{n} + 3")),
        9 => (format!("`0¦{n} - 1¦{n} / 2`"), n.to_owned()),
        10 => {
            (format!("`{i} / 2¦{i} % 3¦({i} + 1) % {n}¦max({i} - 1, 0)¦min({i} + 1, {n} - 1)¦{i} & 6`"), n.to_owned())
        }
        11 => (format!("`{i} as u8¦{i} as i32¦({i} as u8 * 129u8) as i64 % {n}¦{i} as i8¦{i} + x - x`"), n.to_owned()),
        12 => (format!("{i} `+ ¦+ {} - 1 - `{}", other.size, other.counter), format!("{n} + {}", other.size)),
        13 => (format!("{i} * s"), format!("4 * {n}")),
        14 => (plus(i, dice.pick(&[-before - 1, after + 1])), n.to_owned()),
        _ => {
            let data = draft.shared(scope.types[0], &[n]).at(&[i.to_owned()]).to(Scalar::I64);
            (format!("`({data} & 255) % {n}¦({data} & 255) % {n}¦{data} & 3`"), n.to_owned())
        }
    }
}

fn element(draft: &mut Draft, scope: &Scope) -> Operand {
    let mut axes = scope.axes.clone();
    while axes.len() > 1 && draft.dice.chance(if axes.len() > 2 { 80 } else { 18 }) {
        axes.remove(draft.dice.below(axes.len()));
    }
    if draft.dice.chance(scope.disorder) {
        axes.reverse();
    }
    let (subscripts, sizes): (Vec<_>, Vec<_>) = axes.into_iter().map(|axis| subscript(draft, axis, scope)).unzip();
    let subscripts: Vec<_> = subscripts.iter().map(|subscript| draft.dice.resolve(subscript)).collect();
    draft.shared(draft.dice.pick(&scope.types), &sizes).at(&subscripts)
}

fn operands(draft: &mut Draft, scope: &Scope) -> Vec<Operand> {
    let count = draft.dice.weighted(&[(4, 1), (5, 2), (2, 3)]);
    let mut operands: Vec<_> = (0..count).map(|_| element(draft, scope)).collect();
    let dice = &draft.dice;
    operands.extend(scope.locals.iter().filter(|_| dice.chance(60)).cloned());
    operands.extend(draft.totals.iter().filter(|_| dice.slips()).cloned());
    if dice.chance(20) {
        operands.push(Operand::new(dice.pick(&[dice.pick(&scope.axes).counter, "x"]), Scalar::I64));
    }
    dice.shuffle(&mut operands);
    operands
}

fn value(draft: &mut Draft, ty: Scalar, scope: &Scope) -> String {
    let operands = operands(draft, scope);
    draft.dice.combine(ty, &operands, scope.richness)
}

fn update(ty: Scalar) -> &'static str {
    match ty {
        Scalar::Bool => "`|=¦&=¦^=`",
        _ if ty.is_float() => "`+=¦+=¦-=¦*=`",
        _ => "`+=¦+=¦+=¦-=¦*=¦^=¦|=¦&=`",
    }
}

fn statement(draft: &mut Draft, scope: &mut Scope) {
    let ty = draft.dice.pick(&scope.types);
    match draft.dice.below(100) {
        _ if draft.dice.slips() && draft.dice.chance(50) => obstacle(draft, scope),
        0..64 => {
            let Operand { text: target, ty } = element(draft, scope);
            let (assign, value) = (if draft.dice.chance(30) { update(ty) } else { "=" }, value(draft, ty, scope));
            draft.write(format!("{target} {assign} {value};"));
        }
        64..80 => reduction(draft, ty, scope),
        80..88 => {
            let (name, value) = (draft.name("v"), value(draft, ty, scope));
            draft.write(format!("let {name} = {value};"));
            scope.locals.push(Operand::new(name, ty));
            statement(draft, scope);
        }
        _ => {
            let Axis { counter, size, .. } = draft.dice.pick(&scope.axes);
            let condition = match draft.dice.chance(40) {
                true => format!("{counter} {} `d¦1¦{size} / 2¦{size} - 1¦i`", draft.dice.comparison()),
                false => value(draft, Scalar::Bool, scope),
            };
            draft.write(format!("if {condition} {{"));
            statement(draft, &mut scope.clone());
            if draft.dice.chance(50) {
                draft.write("} else {");
                statement(draft, &mut scope.clone());
            }
            draft.close(1);
        }
    }
}

fn reduction(draft: &mut Draft, ty: Scalar, scope: &mut Scope) {
    let is_local = !scope.variables.is_empty() && draft.dice.chance(85);
    let total = if is_local { draft.dice.pick(&scope.variables) } else { draft.total(ty) };
    let (ty, value) = (total.ty, value(draft, total.ty, scope));
    let name = &total.text;
    draft.write(match draft.dice.below(10) {
        _ if ty == Scalar::Bool => format!("{name} {} {value};", update(ty)),
        0 | 1 => format!("{name} = `min¦max`({name}, {value});"),
        2 => format!("{name} = `¦{name} * 3 + ¦-{name} + `{value};"),
        3 => format!("if {value} `>¦<=` {name} {{\n{name} = {value};\n}}"),
        _ => format!("{name} {} {value};", update(ty)),
    });
    if draft.dice.chance(15) {
        scope.locals.push(total);
    }
}

/// A statement that leaves the loop, writes, or may trap: nothing may move across it.
fn obstacle(draft: &mut Draft, scope: &Scope) {
    let (data, i) = (element(draft, scope), draft.dice.pick(&scope.axes).counter);
    let rare = format!("`{i} == d + 5¦{} % 16 == 3`", data.to(Scalar::I64));
    let text = match draft.dice.below(5) {
        0 | 1 => format!("if {rare} {{\n`break¦continue`;\n}}"),
        2 => format!("if {rare} {{\nprintln({});\n}}", data.text),
        3 => format!("assert({i} != x);"),
        _ => format!("{} += 1000 `/¦%` ({i} - x);", draft.total(Scalar::I64).text),
    };
    draft.write(text);
}

fn plain_scope(draft: &Draft, axes: Vec<Axis>) -> Scope {
    let mut types = vec![draft.element];
    types.extend(draft.dice.chance(15).then(|| draft.dice.number_type()));
    Scope { axes, locals: Vec::new(), variables: Vec::new(), types, richness: 15, strangeness: 0, disorder: 5 }
}

/// Neighbouring loops or nests over shared arrays, for fusion.
pub fn neighbours(draft: &mut Draft) {
    let rank = draft.dice.weighted(&[(7, 1), (3, 2)]);
    draft.reach_depth(rank);
    let mut scope = plain_scope(draft, whole_axes(draft, rank));
    for round in 0..draft.dice.weighted(&[(7, 2), (3, 3)]) {
        if draft.dice.chance(if round == 0 { 60 } else { 25 }) {
            scope.axes = scope.axes.iter().map(|axis| axis.with_margins(&draft.dice)).collect();
        }
        let mut order = scope.axes.clone();
        if draft.dice.chance(12) {
            order.reverse();
        }
        order.iter().for_each(|axis| draft.write(axis.header(&draft.dice)));
        let mut inner = scope.clone();
        (0..draft.dice.weighted(&[(3, 1), (1, 2)])).for_each(|_| statement(draft, &mut inner));
        draft.close(rank);
        if draft.dice.slips() {
            let (total, array) = (draft.total(draft.element).text, draft.shared(draft.element, &["n"]));
            draft.write(format!("if n > 1 {{\n`{total} += {array}[n - 1]¦{array}[1] = {total}¦{array}[0] += 1`;\n}}"));
        }
    }
}

/// One loop with many types, operations and kinds of access, for SIMD.
pub fn lanes(draft: &mut Draft) {
    let whole = whole_axes(draft, 1)[0];
    let axis = if draft.dice.chance(30) { whole.with_margins(&draft.dice) } else { whole };
    let mut scope = Scope { richness: 65, strangeness: 12, ..plain_scope(draft, vec![axis]) };
    scope.types.extend(draft.dice.chance(50).then(|| draft.dice.pick(&Scalar::ALL)));
    draft.write(axis.header(&draft.dice));
    (0..draft.dice.between(1, 2)).for_each(|_| statement(draft, &mut scope));
    draft.close(1);
}

/// A nest that may be imperfect or triangular and walks its arrays in any order, for interchange and tiling.
pub fn nest(draft: &mut Draft) {
    let depth = draft.dice.weighted(&[(7, 2), (3, 3)]);
    draft.reach_depth(depth);
    let mut scope = Scope { disorder: draft.dice.pick(&[10, 50, 90]), ..plain_scope(draft, Vec::new()) };
    let mut outer_scopes = Vec::new();
    for whole in whole_axes(draft, depth) {
        if !scope.axes.is_empty() && draft.dice.chance(25) {
            statement(draft, &mut scope);
        }
        let axis = if draft.dice.chance(50) { whole.with_margins(&draft.dice) } else { whole };
        draft.write(match scope.axes.last() {
            Some(&outer) if draft.dice.chance(25) => axis.triangular_header(outer, &draft.dice),
            _ => axis.header(&draft.dice),
        });
        outer_scopes.push(scope.clone());
        scope.axes.push(axis);
    }
    (0..draft.dice.weighted(&[(3, 1), (1, 2)])).for_each(|_| statement(draft, &mut scope));
    for mut outer in outer_scopes.into_iter().rev() {
        draft.close(1);
        if !outer.axes.is_empty() && draft.dice.chance(25) {
            statement(draft, &mut outer);
        }
    }
}

/// Loops side by side at every depth, with sums that one of them gathers and a later statement uses.
pub fn tree(draft: &mut Draft) {
    let depth = draft.dice.weighted(&[(6, 2), (4, 3)]);
    draft.reach_depth(depth);
    let scope = Scope { disorder: draft.dice.pick(&[0, 10, 50]), ..plain_scope(draft, Vec::new()) };
    branch(draft, &scope, &whole_axes(draft, depth), None);
}

/// A loop over the first of `axes`, whose innermost statements may add to `sum`.
fn branch(draft: &mut Draft, outer: &Scope, axes: &[Axis], sum: Option<&Operand>) {
    let (whole, deeper) = axes.split_first().expect("a loop has an axis");
    let axis = if draft.dice.chance(25) { whole.with_margins(&draft.dice) } else { *whole };
    draft.write(match outer.axes.last() {
        Some(&around) if draft.dice.chance(20) => axis.triangular_header(around, &draft.dice),
        _ => axis.header(&draft.dice),
    });
    let mut scope = outer.clone();
    scope.axes.push(axis);
    match sum.filter(|_| deeper.is_empty() || draft.dice.chance(15)) {
        Some(sum) => reduction(draft, sum.ty, &mut Scope { variables: vec![sum.clone()], ..scope.clone() }),
        None if deeper.is_empty() || draft.dice.chance(20) => statement(draft, &mut scope),
        None => {}
    }
    for _ in 0..if deeper.is_empty() { 0 } else { draft.dice.weighted(&[(6, 1), (4, 2)]) } {
        let axes = &deeper[..1 + draft.dice.below(deeper.len()).max(draft.dice.below(deeper.len()))];
        if draft.dice.chance(55) {
            branch(draft, &scope, axes, sum);
            continue;
        }
        let sum = Operand::new(draft.name("sum"), draft.element);
        let start = if draft.dice.chance(50) { draft.dice.literal(sum.ty) } else { value(draft, sum.ty, &scope) };
        draft.write(format!("var {} = {start};", sum.text));
        branch(draft, &scope, axes, Some(&sum));
        let target = element(draft, &scope);
        draft.write(format!("{} `=¦+=` {};", target.text, sum.to(target.ty)));
        scope.locals.push(sum.clone());
        scope.variables.push(sum);
    }
    draft.close(1);
}

/// A recurrence beside work that is free of it, for distribution.
pub fn separable(draft: &mut Draft) {
    let ([n, m, _], ty) = (draft.sizes, draft.element);
    let axis = Axis { counter: "i", size: n, before: 1, after: 1 };
    let scan = draft.apart(&[n], &[]);
    let free = draft.apart(&[n], &[&scan]);
    let input = draft.apart(&[n], &[&scan, &free]);
    let mut statements = vec![
        format!("{scan}[i] = {scan}[i `- 1~+ 1`] * {} + `{input}[i]¦{free}[i]¦{free}[i - 1]`;", draft.dice.literal(ty)),
        format!("{free}[i] = {input}[i] * `{input}[i + 1]~{scan}[i]~{scan}[i - 1]~{scan}[i + 1]` + {free}[i];"),
    ];
    if draft.dice.chance(50) {
        draft.reach_depth(2);
        let (columns, header) = (draft.apart(&[m, n], &[]), whole_axes(draft, 2)[1].header(&draft.dice));
        let sum = format!("{input}[i] += {columns}[j, i] * `{free}[i]¦{scan}[i]¦{columns}[j, i - 1]`;");
        statements[draft.dice.below(2)] += &format!("\n{header}\n{sum}\n}}");
    }
    draft.dice.shuffle(&mut statements);
    draft.write(format!("{}\n{}\n}}", axis.header(&draft.dice), statements.join("\n")));
}
