//! Writes a function's body from its checked tree, and offers each part to the spellings that are wanted.

use super::survey::{Survey, integer, same, same_start};
use super::{Kinship, Spelling};
use crate::base::index::Id;
use crate::base::semantics::{Constant, Format, Op, Scalar};
use crate::ir::tree::{
    Argument, ArrayId, Call, Element, Expr, ExprKind, For, Function, Param, Piece, Program, SizeRule, Stmt, VarId, View,
};
use crate::tools::fuzz::generate::Dice;

/// The generator's symbols that are never negative, and far below 2^31.
const SIZES: [&str; 4] = ["n", "m", "p", "t"];

/// Gives another text for a loop, or changes nothing.
type LoopSpelling<'t> = fn(&mut Writer<'t>, &'t For) -> Option<String>;

pub struct Written {
    pub text: String,
    pub spellings: Vec<Spelling>,
    pub kinship: Kinship,
}

/// A variable or a row that stands for the cells whose first subscripts are those of `element`.
pub struct Copy<'t> {
    pub element: &'t Element,
    pub subscripts: usize,
    pub name: String,
}

pub struct Writer<'t> {
    program: &'t Program,
    pub function: &'t Function,
    pub dice: &'t Dice,
    wanted: &'t [Spelling],
    /// Its text so far holds the declarations that go to the top of the function.
    pub written: Written,
    /// Whether the body has only what the generator's loops have, and so can be written.
    is_complete: bool,
    names: usize,
    /// The scalar parameters and the sizes, which keep their names.
    signature: Vec<VarId>,
    sizes: Vec<VarId>,
    /// The variables that are assigned again after their declaration.
    changing: Vec<VarId>,
    /// Those whose values are within a small multiple of the sizes.
    small: Vec<VarId>,
    pub in_scope: Vec<VarId>,
    /// Texts that stand for expressions. The latest counts.
    pub stand_ins: Vec<(Expr, String)>,
    pub copies: Vec<Copy<'t>>,
    /// The statements that end each iteration of the innermost loop.
    latch: String,
    pub is_unrolling: bool,
}

impl<'t> Writer<'t> {
    pub fn new(program: &'t Program, function: &'t Function, dice: &'t Dice, wanted: &'t [Spelling]) -> Writer<'t> {
        let scalar = |param: &Param| if let Param::Scalar(variable) = *param { Some(variable) } else { None };
        let binds = |rule: &SizeRule| if let SizeRule::Binds(variable) = *rule { Some(variable) } else { None };
        let mut sizes: Vec<_> = function.sizes.iter().filter_map(|size| binds(&size.rule)).collect();
        let signature: Vec<_> = function.params.iter().filter_map(scalar).chain(sizes.clone()).collect();
        sizes.extend(signature.iter().filter(|&&id| SIZES.contains(&&*function.locals.variables[id].name)));
        let assigned = Survey::of(&function.body).assigned;
        let repeats = |variable: &VarId| assigned.iter().filter(|&other| other == variable).count() > 1;
        Writer {
            program,
            function,
            dice,
            wanted,
            written: Written { text: String::new(), spellings: Vec::new(), kinship: Kinship::Equal },
            is_complete: true,
            names: 0,
            changing: assigned.iter().copied().filter(repeats).collect(),
            small: sizes.clone(),
            sizes,
            in_scope: signature.clone(),
            signature,
            stand_ins: Vec::new(),
            copies: Vec::new(),
            latch: String::new(),
            is_unrolling: false,
        }
    }

    /// `None` where the function stays as it is.
    pub fn body(mut self) -> Option<Written> {
        let text = self.block(&self.function.body);
        self.written.text += &text;
        (self.is_complete && !self.written.spellings.is_empty()).then_some(self.written)
    }

    // Choices

    /// Gives a spelling its chance at one place.
    pub fn offer(&mut self, spelling: Spelling, write: impl FnOnce(&mut Self) -> Option<String>) -> Option<String> {
        let text = if self.wanted.contains(&spelling) && self.dice.chance(75) { write(self) } else { None }?;
        self.written.spellings.push(spelling);
        Some(text)
    }

    pub fn loosen(&mut self, kinship: Kinship) {
        self.written.kinship = self.written.kinship.max(kinship);
    }

    /// `usual`, or now and then `wrong`.
    pub fn or_slip<T>(&mut self, usual: T, wrong: T) -> T {
        if self.dice.slips() && self.dice.chance(50) {
            self.loosen(Kinship::NearMiss);
            return wrong;
        }
        usual
    }

    /// Whether to go on with a rewrite. One that is not known to be sound sometimes does, as a near miss.
    pub fn dares(&mut self, is_sound: bool) -> Option<()> {
        if !is_sound {
            self.dice.chance(25).then(|| self.loosen(Kinship::NearMiss))?;
        }
        Some(())
    }

    // What is known

    /// Whether it cannot trap, and has one value for each value of `counters` wherever it stands from here on.
    pub fn is_stable(&self, expr: &Expr, counters: &[VarId]) -> bool {
        Survey::of_expr(expr).exprs.iter().all(|part| match &part.kind {
            ExprKind::Constant(_) => true,
            ExprKind::Variable(id) => {
                counters.contains(id) || self.in_scope.contains(id) && !self.changing.contains(id)
            }
            ExprKind::Op(Op::Div | Op::Rem, operands, _) => integer(&operands[1]).is_some_and(|divisor| divisor != 0),
            ExprKind::Op(..) => true,
            _ => false,
        })
    }

    /// Whether it is stable, and fits an `i32` with room to spare.
    pub fn is_small(&self, expr: &Expr) -> bool {
        let is_factor = |expr| integer(expr).is_some_and(|factor| (1..=8).contains(&factor));
        match &expr.kind {
            _ if expr.ty != Scalar::I64 => false,
            ExprKind::Constant(constant) => constant.to_integer().abs() < 10_000,
            ExprKind::Variable(id) => self.small.contains(id) && self.in_scope.contains(id),
            ExprKind::Op(Op::Add | Op::Sub | Op::Min | Op::Max, parts, _) => parts.iter().all(|it| self.is_small(it)),
            ExprKind::Op(Op::Mul, parts, _) => parts.iter().all(|it| self.is_small(it)) && parts.iter().any(is_factor),
            ExprKind::Op(Op::Div | Op::Rem, parts, _) => self.is_small(&parts[0]) && is_factor(&parts[1]),
            _ => false,
        }
    }

    pub fn is_never_negative(&self, expr: &Expr) -> bool {
        integer(expr).is_some_and(|value| value >= 0)
            || matches!(&expr.kind, ExprKind::Variable(id) if self.sizes.contains(id))
    }

    // Names

    pub fn fresh(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}_r{}", self.names)
    }

    /// Locals are numbered, so that moving a statement never meets a name that shadows another.
    pub fn variable(&self, id: VarId) -> String {
        let name = &self.function.locals.variables[id].name;
        match self.signature.contains(&id) {
            true => name.to_string(),
            false => format!("{}_{}", name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_"), id.index()),
        }
    }

    pub fn is_parameter(&self, id: ArrayId) -> bool {
        self.function.params.contains(&Param::Array(id))
    }

    pub fn array(&self, id: ArrayId) -> String {
        let array = &self.function.locals.arrays[id];
        match self.is_parameter(id) || array.table.is_some() {
            true => array.name.to_string(),
            false => format!("{}_a{}", array.name, id.index()),
        }
    }

    /// What `write` adds to the scope ends with it.
    pub fn scoped<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let lengths = [self.in_scope.len(), self.stand_ins.len(), self.copies.len()];
        let result = write(self);
        self.in_scope.truncate(lengths[0]);
        self.stand_ins.truncate(lengths[1]);
        self.copies.truncate(lengths[2]);
        result
    }

    fn give_up(&mut self) -> String {
        self.is_complete = false;
        String::new()
    }

    // Loops

    pub fn for_loop(&mut self, repeat: &'t For) -> String {
        let mut spellings: [(Spelling, LoopSpelling<'t>); 14] = [
            (Spelling::While, Self::as_while),
            (Spelling::Narrow, Self::with_narrow_counter),
            (Spelling::Downward, Self::in_other_direction),
            (Spelling::NotEqual, Self::until_equal),
            (Spelling::LoadedBound, Self::with_loaded_bound),
            (Spelling::RunningIndex, Self::with_running_indices),
            (Spelling::StripMined, Self::strip_mined),
            (Spelling::Tiled, Self::tiled),
            (Spelling::Unrolled, Self::unrolled),
            (Spelling::Flattened, Self::flattened),
            (Spelling::Accumulator, Self::with_accumulator),
            (Spelling::RowBuffer, Self::with_row_buffer),
            (Spelling::CopyBack, Self::with_copy_back),
            (Spelling::Carried, Self::with_carried_value),
        ];
        self.dice.shuffle(&mut spellings);
        let mut other = |(spelling, write): (_, LoopSpelling<'t>)| {
            self.offer(spelling, |this| this.scoped(|this| write(this, repeat)))
        };
        let text = spellings.into_iter().find_map(&mut other);
        text.unwrap_or_else(|| format!("{}{}}}\n", self.header(repeat), self.iteration(repeat, "")))
    }

    pub fn header(&mut self, repeat: &For) -> String {
        let (counter, start, end) = (self.variable(repeat.counter), self.expr(&repeat.start), self.expr(&repeat.end));
        let step = repeat.step.as_ref().map_or(String::new(), |step| format!(" step {}", self.expr(step)));
        let (rev, dots) = (if repeat.reverse { "rev " } else { "" }, if repeat.inclusive { "..=" } else { ".." });
        format!("for {counter} in {rev}{start}{dots}{end}{step} {{\n")
    }

    /// Brings the counter into scope.
    pub fn enter(&mut self, repeat: &For) {
        if self.is_small(&repeat.start) && self.is_small(&repeat.end) {
            self.small.push(repeat.counter);
        }
        self.in_scope.push(repeat.counter);
    }

    /// The loop's body, with `latch` at its end and before each `continue`.
    pub fn iteration(&mut self, repeat: &'t For, latch: &str) -> String {
        self.scoped(|this| {
            let check = this.offer(Spelling::Assert, |this| this.assert_on_counter(repeat)).unwrap_or_default();
            this.enter(repeat);
            check + &this.loop_body(&repeat.body, latch)
        })
    }

    fn loop_body(&mut self, body: &'t [Stmt], latch: &str) -> String {
        let outer = std::mem::replace(&mut self.latch, latch.to_owned());
        let text = self.offer(Spelling::Continue, |this| this.scoped(|this| this.with_continue(body)));
        let text = text.unwrap_or_else(|| self.block(body));
        self.latch = outer;
        text + latch
    }

    /// A body that ends in `if c { … }`, with `if !c { continue; }` in its place.
    fn with_continue(&mut self, body: &'t [Stmt]) -> Option<String> {
        // In an unrolled body it would skip the later copies.
        if self.is_unrolling {
            return None;
        }
        let (Stmt::If { condition, then, otherwise, .. }, before) = body.split_last()? else { return None };
        let (before, condition) = (self.statements(before), self.expr(condition));
        let (otherwise, then) = (self.block(otherwise), self.block(then));
        Some(format!("{before}if !{condition} {{\n{otherwise}{}continue;\n}}\n{then}", self.latch))
    }

    // Statements

    fn block(&mut self, block: &'t [Stmt]) -> String {
        self.scoped(|this| this.statements(block))
    }

    fn statements(&mut self, block: &'t [Stmt]) -> String {
        block.iter().map(|stmt| self.stmt(stmt)).collect()
    }

    fn stmt(&mut self, stmt: &'t Stmt) -> String {
        if let Some(text) = self.offer(Spelling::Tests, |this| this.as_conditional_update(stmt)) {
            return text;
        }
        match stmt {
            Stmt::Assign(id, value, _) => self.assignment(*id, value),
            Stmt::Declare { array, sizes, cells, .. } => {
                let ty = format!("[{}]{}", self.list(sizes), self.function.locals.arrays[*array].element);
                match cells {
                    None => format!("var {}: {ty};\n", self.array(*array)),
                    Some(cells) if sizes.len() == 1 => {
                        format!("var {}: {ty} = [{}];\n", self.array(*array), self.list(cells))
                    }
                    Some(_) => self.give_up(),
                }
            }
            Stmt::Store { element, update, value } => {
                let check = self.offer(Spelling::Assert, |this| this.assert_on_cell(element)).unwrap_or_default();
                let operator = update.map_or("", |(op, _)| op.name());
                format!("{} {operator}= {};\n{check}", self.element(element), self.expr(value))
            }
            Stmt::Swap([a, b]) => {
                let copies = self.offer(Spelling::CopyBack, |this| Some(this.swap_by_copies(*a, *b)));
                copies.unwrap_or_else(|| format!("swap({}, {});\n", self.array(*a), self.array(*b)))
            }
            Stmt::For(repeat) => self.for_loop(repeat),
            Stmt::While { condition, body, .. } => {
                format!("while {} {{\n{}}}\n", self.expr(condition), self.loop_body(body, ""))
            }
            Stmt::If { condition, then, otherwise, .. } => {
                let start = format!("if {} {{\n{}}}", self.expr(condition), self.block(then));
                if otherwise.is_empty() {
                    start + "\n"
                } else {
                    format!("{start} else {{\n{}}}\n", self.block(otherwise))
                }
            }
            Stmt::Block(block) => format!("{{\n{}}}\n", self.block(block)),
            Stmt::Break(_) => "break;\n".to_owned(),
            Stmt::Continue(_) => format!("{}continue;\n", self.latch),
            Stmt::Return(values, _) if values.len() > 1 => format!("return ({});\n", self.list(values)),
            Stmt::Return(values, _) => format!("return {};\n", self.list(values)),
            Stmt::Call(call) => self.call(call) + ";\n",
            Stmt::Assert { condition, why: None, .. } => format!("assert({});\n", self.expr(condition)),
            Stmt::Print(pieces, _) => self.print(pieces),
            Stmt::Assert { .. } | Stmt::SameSize { .. } | Stmt::Require { .. } | Stmt::Unpack(..) | Stmt::Input(..) => {
                self.give_up()
            }
        }
    }

    fn assignment(&mut self, id: VarId, value: &Expr) -> String {
        let text = format!("{} = {};\n", self.variable(id), self.expr(value));
        if self.in_scope.contains(&id) {
            return text;
        }
        let is_fixed = !self.changing.contains(&id);
        if is_fixed && self.is_small(value) {
            self.small.push(id);
        }
        self.in_scope.push(id);
        format!("{} {text}", if is_fixed { "let" } else { "var" })
    }

    fn print(&mut self, pieces: &[Piece]) -> String {
        let (mut format, mut values) = (String::new(), String::new());
        for piece in pieces {
            let value = match piece {
                Piece::Text(text) => {
                    format += &text.replace('{', "{{").replace('}', "}}");
                    continue;
                }
                Piece::Scalar(value, how) if *how == Format::default() => self.expr(value),
                Piece::Array(view, how) if *how == Format::default() => self.view(view),
                _ => self.give_up(),
            };
            format += "{}";
            values += &format!(", {value}");
        }
        format!("print({format:?}{values});\n")
    }

    // Expressions. Each is a single operand, in brackets if it needs them.

    pub fn expr(&mut self, expr: &Expr) -> String {
        if let Some((_, text)) = self.stand_ins.iter().rfind(|(replaced, _)| same(replaced, expr)) {
            return text.clone();
        }
        match &expr.kind {
            ExprKind::Constant(constant) => literal(*constant),
            ExprKind::Variable(id) => self.variable(*id),
            ExprKind::Element(element) => self.element(element),
            ExprKind::Length(view, dimension) => format!("len({}, {dimension})", self.view(view)),
            ExprKind::Op(op, operands, _) => self
                .offer(Spelling::Tests, |this| this.as_test(*op, operands))
                .or_else(|| self.offer(Spelling::Shifts, |this| this.as_shifts(*op, operands)))
                .unwrap_or_else(|| self.operation(*op, operands)),
            ExprKind::If(parts) => {
                let [condition, then, otherwise] = parts.each_ref().map(|part| self.expr(part));
                match (&*then, &*otherwise) {
                    (_, "false") => format!("({condition} && {then})"),
                    ("true", _) => format!("({condition} || {otherwise})"),
                    _ => format!("(if {condition} {{ {then} }} else {{ {otherwise} }})"),
                }
            }
            ExprKind::Call(call) => self.call(call),
            ExprKind::Input(..) | ExprKind::Index(..) | ExprKind::Extent(..) | ExprKind::Let(..) => self.give_up(),
        }
    }

    fn operation(&mut self, op: Op, operands: &[Expr]) -> String {
        match op {
            Op::Cast(ty) => format!("({} as {ty})", self.expr(&operands[0])),
            Op::Bitcast(_) => self.give_up(),
            Op::Neg => format!("(-{})", self.expr(&operands[0])),
            Op::Not => format!("(!{})", self.expr(&operands[0])),
            _ if op.name().starts_with(char::is_alphabetic) => format!("{}({})", op.name(), self.list(operands)),
            _ => format!("({} {} {})", self.expr(&operands[0]), op.name(), self.expr(&operands[1])),
        }
    }

    pub fn list(&mut self, exprs: &[Expr]) -> String {
        exprs.iter().map(|expr| self.expr(expr)).collect::<Vec<_>>().join(", ")
    }

    pub fn element(&mut self, element: &Element) -> String {
        let copy = self.copies.iter().rfind(|copy| same_start(copy.element, element, copy.subscripts));
        let (name, fixed) = copy.map_or((self.array(element.array), 0), |copy| (copy.name.clone(), copy.subscripts));
        if fixed == element.indices.len() { name } else { format!("{name}[{}]", self.list(&element.indices[fixed..])) }
    }

    fn view(&mut self, view: &View) -> String {
        if view.is_whole() {
            return self.array(view.array);
        }
        let indices: String = view.indices.iter().map(|index| self.expr(index) + ", ").collect();
        let slice = view.slice.as_ref().map_or("..".to_owned(), |slice| {
            format!("{}..{}", self.expr(&slice.start), self.list(slice.end.as_slice()))
        });
        format!("{}[{indices}{slice}]", self.array(view.array))
    }

    fn call(&mut self, call: &Call) -> String {
        let callee = &self.program.functions[call.function];
        if callee.instance.is_some() || callee.is_specialized {
            return self.give_up();
        }
        let argument = |argument: &Argument| match argument {
            Argument::Scalar(value) => self.expr(value),
            Argument::Array(view) => self.view(view),
        };
        let arguments: Vec<_> = call.arguments.iter().map(argument).collect();
        format!("{}({})", callee.name, arguments.join(", "))
    }
}

pub fn literal(constant: Constant) -> String {
    let text = match constant.ty() {
        Scalar::Bool => constant.is_true().to_string(),
        Scalar::I64 => constant.to_integer().to_string(),
        ty if ty.is_integer() => format!("{}{ty}", constant.to_integer()),
        ty if constant.to_float().is_finite() => format!("{:?}{ty}", constant.to_float()),
        ty => format!("{ty}::from_bits({}u{})", constant.bits(), ty.bits()),
    };
    if text.starts_with('-') { format!("({text})") } else { text }
}
