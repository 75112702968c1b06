//! A template of random functions with any control flow, for inlining, the rewrites and the forwarding of loads.

use super::draft::{Array, Draft};
use super::expression::Operand;
use crate::base::semantics::Scalar;

/// Every function takes two scalars and an array of this size, which subscripts reach through a mask.
const CELLS: &str = "4";

#[derive(Clone)]
struct Signature {
    name: String,
    parameters: [Scalar; 2],
    result: Scalar,
}

#[derive(Clone)]
struct Scope {
    constants: Vec<Operand>,
    variables: Vec<Operand>,
    arrays: Vec<Array>,
    callees: Vec<Signature>,
    /// The function's result, and the type of most values.
    result: Scalar,
    usual: Scalar,
    loops: usize,
    blocks: usize,
}

pub fn functions(draft: &mut Draft) {
    let usual = if draft.dice.chance(70) { draft.dice.integer_type() } else { draft.element };
    let cells = draft.shared(usual, &[CELLS]);
    let mut callees = Vec::new();
    for _ in 0..draft.dice.weighted(&[(5, 1), (4, 2), (1, 3)]) {
        callees.push(function(draft, &cells, &callees));
    }
    let Signature { name, parameters: [first, second], .. } = &callees[callees.len() - 1];
    let (data, constant) = (draft.shared(*first, &["n"]), draft.dice.literal(*second));
    draft.write(format!(
        "for i in 0..min(n, 12) {{
            println({name}({data}[i], `(x + i) as {second}¦x as {second}¦i as {second}¦{constant}`, {cells}));
        }}"
    ));
}

fn function(draft: &mut Draft, cells: &Array, callees: &[Signature]) -> Signature {
    let usual = cells.element;
    let ty = || if draft.dice.chance(70) { usual } else { draft.dice.number_type() };
    let (parameters, result) = ([ty(), ty()], ty());
    let name = draft.name("g");
    let mut scope = Scope {
        constants: vec![Operand::new("u", parameters[0]), Operand::new("w", parameters[1])],
        variables: Vec::new(),
        arrays: vec![Array { name: "cells".into(), ..cells.clone() }],
        callees: callees.to_vec(),
        result,
        usual,
        loops: 0,
        blocks: 0,
    };
    let [first, second] = parameters;
    draft.write(format!("fn {name}(u: {first}, w: {second}, cells: mut [{CELLS}]{usual}) -> {result} {{"));
    if draft.dice.chance(10) {
        let next = format!("(w as i64 & 3) as {second} - 1");
        draft.write(format!("if w as i64 & 3 != 0 {{\nreturn {name}(u + 3, {next}, cells)` * 3¦`;\n}}"));
    }
    declare(draft, &mut scope);
    (0..draft.dice.between(1, 5)).for_each(|_| statement(draft, &mut scope));
    let mut operands = scope.variables.clone();
    operands.push(operand(draft, &scope));
    draft.write(format!("return {};\n}}", draft.dice.combine(result, &operands, 20)));
    draft.functions.extend(draft.pieces.pop());
    Signature { name, parameters, result }
}

fn cell(draft: &Draft, scope: &Scope) -> Operand {
    let dice = &draft.dice;
    let index = dice.pick(&[&scope.constants[..], &scope.variables].concat()).to(Scalar::I64);
    let subscript = if dice.chance(50) { dice.between(0, 3).to_string() } else { format!("{index} `& 3~% 4~& 4`") };
    dice.pick(&scope.arrays).at(&[dice.resolve(&subscript)])
}

fn operand(draft: &Draft, scope: &Scope) -> Operand {
    let dice = &draft.dice;
    match dice.below(20) {
        0..=2 => cell(draft, scope),
        3..=5 if !scope.callees.is_empty() && scope.loops < 2 => {
            let Signature { name, parameters, result } = dice.pick(&scope.callees);
            let scope = Scope { callees: Vec::new(), ..scope.clone() };
            let [first, second] = parameters.map(|ty| dice.combine(ty, &[operand(draft, &scope)], 0));
            Operand::new(format!("{name}({first}, {second}, {})", dice.pick(&scope.arrays)), result)
        }
        6..=13 if !scope.variables.is_empty() => dice.pick(&scope.variables),
        _ => dice.pick(&scope.constants),
    }
}

fn value(draft: &Draft, ty: Scalar, scope: &Scope) -> String {
    let operands: Vec<_> = (0..draft.dice.weighted(&[(3, 1), (5, 2), (2, 3)])).map(|_| operand(draft, scope)).collect();
    draft.dice.combine(ty, &operands, 65)
}

fn declare(draft: &mut Draft, scope: &mut Scope) {
    let ty = if draft.dice.chance(70) { scope.usual } else { draft.dice.pick(&Scalar::ALL) };
    let name = draft.name("v");
    draft.write(format!("var {name} = {};", value(draft, ty, scope)));
    scope.variables.push(Operand::new(name, ty));
}

fn block(draft: &mut Draft, outer: &Scope) {
    let mut scope = Scope { blocks: outer.blocks + 1, ..outer.clone() };
    (0..draft.dice.between(1, 2)).for_each(|_| statement(draft, &mut scope));
    if draft.dice.chance(if outer.loops > 0 { 30 } else { 12 }) {
        let condition = value(draft, Scalar::Bool, &scope);
        let leave = format!("return {};", value(draft, scope.result, &scope));
        let leave = if outer.loops > 0 { format!("`break;¦continue;¦{leave}`") } else { leave };
        draft.write(if draft.dice.chance(75) { format!("if {condition} {{\n{leave}\n}}") } else { leave });
    }
}

fn statement(draft: &mut Draft, scope: &mut Scope) {
    match draft.dice.below(if scope.blocks < 3 { 20 } else { 13 }) {
        0 | 1 => declare(draft, scope),
        2..=7 => {
            let Operand { text, ty } = draft.dice.pick(&scope.variables);
            let assign = match ty {
                Scalar::Bool => "`=¦^=`",
                _ if ty.is_float() => "`=¦+=¦*=¦/=`",
                _ if draft.dice.slips() => "`/=¦%=¦<<=¦>>=`",
                _ => "`=¦=¦+=¦+=¦-=¦*=¦^=`",
            };
            draft.write(format!("{text} {assign} {};", value(draft, ty, scope)));
        }
        8..=10 => draft.write(format!("{} `=¦+=` {};", cell(draft, scope).text, value(draft, scope.usual, scope))),
        11 => draft.write(format!("`println({0})~assert({0} == {0})`;", operand(draft, scope).text)),
        12 => {
            let array = Array { name: draft.name("local"), ..scope.arrays[0].clone() };
            let cells = [(); 4].map(|()| operand(draft, scope).to(scope.usual)).join(", ");
            draft.write(format!("var {array}: [{CELLS}]{}`¦ = [{cells}]`;", scope.usual));
            scope.arrays.push(array);
        }
        13..=16 => {
            draft.write(format!("if {} {{", value(draft, Scalar::Bool, scope)));
            block(draft, scope);
            if draft.dice.chance(20) {
                draft.write(format!("}} else if {} {{", value(draft, Scalar::Bool, scope)));
                block(draft, scope);
            }
            if draft.dice.chance(50) {
                draft.write("} else {");
                block(draft, scope);
            }
            draft.close(1);
        }
        _ => {
            let (i, bound) = (draft.name("k"), format!("({} & 7)", operand(draft, scope).to(Scalar::I64)));
            draft.write(match draft.dice.chance(60) {
                true => format!("for {i} in `¦¦rev ``0¦1¦-2``..¦..=``{bound}¦{bound}¦3``¦¦ step 2` {{"),
                false => {
                    let condition = value(draft, Scalar::Bool, scope);
                    format!("var {i} = 0;\nwhile `{i} < {bound}¦{condition} && {i} < 5` {{\n{i} += 1;")
                }
            });
            let mut inner = Scope { loops: scope.loops + 1, ..scope.clone() };
            inner.constants.push(Operand::new(i, Scalar::I64));
            block(draft, &inner);
            draft.close(1);
        }
    }
}
