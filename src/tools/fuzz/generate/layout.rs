//! Puts a whole program around a draft's pieces: functions, the data that they start from, and the output.
//!
//! The code around the pieces should cost little to compile, and should not count as transformed code that ran. So
//! data mostly comes from two functions that call each other, which are neither inlined nor made a loop, and arrays are
//! printed whole.

use std::collections::BTreeMap;

use super::dice::Dice;
use super::draft::{Array, Draft};
use super::expression::{Operand, typed};
use crate::base::semantics::Scalar;
use crate::tools::fuzz::text::{closing_bracket, indented, mentions, occurrences};

const SYMBOLS: [&str; 8] = ["n", "m", "p", "t", "d", "s", "x", "e"];

struct Layout<'a> {
    dice: &'a Dice,
    arrays: Vec<Array>,
    /// The symbols that are not constants.
    symbols: Vec<&'static str>,
    functions: Vec<String>,
}

/// The text, and the parameters of its `main`.
pub fn program(draft: &Draft, constants: &[(&str, i64)]) -> (String, Vec<&'static str>) {
    let symbols = SYMBOLS.into_iter().filter(|symbol| constants.iter().all(|(name, _)| name != symbol)).collect();
    let mut layout =
        Layout { dice: &draft.dice, arrays: draft.arrays.clone(), symbols, functions: draft.functions.clone() };
    let mut pieces = draft.pieces.clone();
    layout.arrays.retain(|array| pieces.iter().any(|piece| mentions(piece, &array.name)));
    if layout.dice.chance(12) {
        layout.arrays.iter_mut().for_each(|array| flatten(array, &mut pieces, &draft.dice));
    }
    if layout.dice.chance(25) {
        pieces.iter_mut().for_each(|piece| *piece = layout.outline(piece, &draft.totals, false));
    }
    let work = layout.work(&pieces, &draft.totals);
    let lasting: Vec<Array> = layout.arrays.iter().filter(|array| !array.temporary).cloned().collect();
    let written = |array: &&Array| draft.pieces.iter().any(|piece| writes(piece, array));
    let output: String = lasting.iter().filter(written).map(|array| format!("println({array});\n")).collect();
    let work = if layout.dice.chance(80) { layout.outline(&work, &[], true) } else { work };
    let body = layout.data(&lasting) + &work + &output;

    let parameters: Vec<_> = layout.symbols.iter().copied().filter(|symbol| mentions(&body, symbol)).collect();
    let list = parameters.iter().map(|symbol| format!("{symbol}: i64")).collect::<Vec<_>>().join(", ");
    let items = format!("{}fn main({list}) {{\n{body}}}\n", layout.functions.concat());
    let used = constants.iter().filter(|(name, _)| mentions(&items, name));
    (
        indented(&(used.map(|(name, value)| format!("const {name} = {value};\n")).collect::<String>() + &items)),
        parameters,
    )
}

/// Whether the text stores into the array or passes it on.
fn writes(text: &str, array: &Array) -> bool {
    occurrences(text, &array.name)
        .any(|at| at == 0 || text[..at].ends_with('\n') || !text[at + array.name.len()..].starts_with('['))
}

fn declaration(array: &Array) -> String {
    format!("var {array}: [{}]{};\n", array.sizes.join(", "), array.element)
}

/// Turns a matrix into a vector with subscripts such as `i * m + j`. One that strays then lands in the next row.
fn flatten(array: &mut Array, pieces: &mut [String], dice: &Dice) {
    let [rows, columns] = &array.sizes[..] else { return };
    let is_passed =
        |piece: &String| occurrences(piece, &array.name).any(|at| !piece[at + array.name.len()..].starts_with('['));
    if pieces.iter().any(is_passed) {
        return;
    }
    let stride = dice.resolve(&format!("`{columns}~{columns} - 1~d`"));
    for piece in pieces {
        for at in occurrences(piece, &array.name).collect::<Vec<_>>().into_iter().rev() {
            let open = at + array.name.len();
            let close = closing_bracket(piece, open).expect("a matrix is only indexed");
            let inside = &piece[open + 1..close];
            let balanced = |text: &str| text.matches(['(', '[']).count() == text.matches([')', ']']).count();
            let (comma, _) =
                inside.match_indices(", ").find(|&(at, _)| balanced(&inside[..at])).expect("two subscripts");
            let (row, column) = (&inside[..comma], &inside[comma + 2..]);
            let flat = format!("({row}) as i64 * ({stride}) + ({column}) as i64");
            piece.replace_range(open + 1..close, &flat);
        }
    }
    array.sizes = vec![format!("({rows}) * ({columns})")];
}

impl Layout<'_> {
    /// The pieces in order, with their totals and temporaries, and sometimes in a loop that repeats them.
    fn work(&self, pieces: &[String], totals: &[Operand]) -> String {
        let dice = self.dice;
        let mut before: String =
            totals.iter().map(|total| format!("var {} = {};\n", total.text, dice.literal(total.ty))).collect();
        let mut after: String = totals.iter().map(|total| format!("println({});\n", total.text)).collect();
        let mut pieces = pieces.to_vec();
        for array in self.arrays.iter().filter(|array| array.temporary) {
            if dice.chance(50) {
                let first = pieces.iter_mut().find(|piece| mentions(piece, &array.name));
                first.expect("unused arrays are gone").insert_str(0, &declaration(array));
                continue;
            }
            before += &declaration(array);
            if dice.slips() {
                after += &format!("println({array});\n");
            }
        }
        match dice.chance(12) {
            true => format!("{before}for _ in 0..min(t, 3) {{\n{}}}\n{after}", pieces.concat()),
            false => before + &pieces.concat() + &after,
        }
    }

    /// Moves the text into a new function, and gives the call. A function can hand back only one of the totals.
    fn outline(&mut self, text: &str, totals: &[Operand], declares_temporaries: bool) -> String {
        let totals: Vec<_> = totals.iter().filter(|total| mentions(text, &total.text)).collect();
        if totals.len() > 1 {
            return text.to_owned();
        }
        let passed = |array: &&Array| mentions(text, &array.name) && !(array.temporary && declares_temporaries);
        let (mut parameters, mut arguments, mut all_sizes) = (Vec::new(), Vec::new(), Vec::new());
        // With sizes of its own for each array, only a guard can remove the checks.
        let unrelated = self.dice.chance(20);
        for array in self.arrays.iter().filter(passed) {
            let own = (0..array.sizes.len()).map(|k| format!("{array}_size{k}")).collect();
            let sizes = if unrelated && array.sizes != ["4"] { own } else { array.sizes.clone() };
            let access = if writes(text, array) { "mut " } else { "" };
            parameters.push(format!("{array}: {access}[{}]{}", sizes.join(", "), array.element));
            arguments.push(array.name.clone());
            all_sizes.extend(sizes);
        }
        for &symbol in &self.symbols {
            let bound = all_sizes.iter().any(|size| size == symbol);
            if !bound && (mentions(text, symbol) || all_sizes.iter().any(|size| mentions(size, symbol))) {
                parameters.push(format!("{symbol}: i64"));
                arguments.push(symbol.to_owned());
            }
        }
        let name = format!("work{}", self.functions.len());
        let (parameters, arguments) = (parameters.join(", "), arguments.join(", "));
        let comma = if arguments.is_empty() { "" } else { ", " };
        let (function, call) = match totals.first() {
            None => (format!("fn {name}({parameters}) {{\n{text}}}\n"), format!("{name}({arguments});\n")),
            Some(Operand { text: total, ty }) => (
                format!(
                    "fn {name}(start: {ty}{comma}{parameters}) -> {ty} {{\nvar {total} = start;\n{text}return {total};\n}}\n"
                ),
                format!("{total} = {name}({total}{comma}{arguments});\n"),
            ),
        };
        self.functions.push(function);
        call
    }

    /// Declares the arrays and gives most of them values.
    fn data(&mut self, arrays: &[Array]) -> String {
        let mut fillers = BTreeMap::new();
        let mut text: String = arrays.iter().map(declaration).collect();
        for (salt, array) in arrays.iter().enumerate() {
            if self.dice.chance(4) {
                continue;
            }
            let (ty, rank) = (array.element, array.sizes.len());
            if self.dice.chance(4) && ty != Scalar::Bool {
                let loops = array.sizes.iter().enumerate().map(|(k, size)| format!("for i{k} in 0..{size} {{\n"));
                let counters: Vec<_> = (0..rank).map(|k| format!("i{k}")).collect();
                let value = format!("(({} + {salt}) % 23) as {ty}", counters.join(" * 5 + "));
                let cell = array.at(&counters).text;
                text += &format!("{}{cell} = {value};\n{}", loops.collect::<String>(), "}\n".repeat(rank));
            } else {
                let name = format!("fill_{ty}_{rank}");
                text += &format!("{name}({array}, 0, {}, e);\n", self.dice.between(0, 999));
                fillers.entry(name).or_insert_with_key(|name| filler(name, ty, rank, self.dice));
            }
        }
        self.functions.extend(fillers.into_values());
        text
    }
}

/// A function that fills an array from a random sequence. About `e` cells in 32 get an edge value.
fn filler(name: &str, ty: Scalar, rank: usize, dice: &Dice) -> String {
    let (sizes, count, cell) =
        [("q", "q", "k"), ("q, r", "q * r", "k / r, k % r"), ("q, r, z", "q * r * z", "k / z / r, k / z % r, k % z")]
            [rank - 1];
    let (edges, usual) = match ty {
        Scalar::Bool => ("true, true, true, false, false, false, false, false".to_owned(), "h < 0".to_owned()),
        _ if ty.is_float() => (
            "0.0 / 0.0, -0.0, 0.0, 1.0 / 0.0, -1.0 / 0.0, 1e-40, 3e38, -2147483648.5".to_owned(),
            format!("(h >> 50) as {ty} / {}", dice.pick(&[7001, 7001, 99, 4096])),
        ),
        _ => {
            let (least, most) = ty.limits();
            let edges = [least, most, 0, 1, most / 2 + 1, most - 1, least + 1, if ty.is_signed() { -1 } else { 2 }];
            (edges.map(|edge| typed(edge, ty)).join(", "), format!("(h >> {}) as {ty}", dice.pick(&[59, 56, 40, 7])))
        }
    };
    format!(
        "const EDGES_{name}: [8]{ty} = [{edges}];
        fn {name}(a: mut [{sizes}]{ty}, k: i64, state: i64, e: i64) {{
            if k < {count} {{
                let h = state * 6364136223846793005 + 1442695040888963407;
                a[{cell}] = if (h >> 33) & 31 < e {{ EDGES_{name}[(h >> 40) & 7] }} else {{ {usual} }};
                {name}_below(a, k, h, e);
            }}
        }}
        fn {name}_below(a: mut [{sizes}]{ty}, k: i64, state: i64, e: i64) {{
            {name}(a, 2 * k + 1, state, e);
            {name}(a, 2 * k + 2, state >> 1, e);
        }}\n"
    )
}
