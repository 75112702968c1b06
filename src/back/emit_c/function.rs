//! The state of writing one function, and its signature.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Needs;
use super::code::{self, Code, Range, Timing};
use super::support::{Names, c_type};
use crate::base::index::{Id, IdVec};
use crate::base::semantics::{FunctionId, Op, Scalar};
use crate::ir::tree::{ArrayId, Function, Param, Program, SizeRule, Stmt, VarId};

/// What the size of an array can be. The helper `allocate` refuses more.
pub const SIZES: Range = (0, 1 << 48);

pub struct Written {
    pub head: String,
    pub body: String,
}

pub struct Variable {
    pub name: String,
    pub declared: bool,
    pub changes: bool,
    /// A `bool` from another language, which may be any byte.
    pub is_foreign_bool: bool,
    pub range: Range,
    /// The short code that is written in its place.
    pub stand_in: Option<Code>,
}

pub struct Array {
    pub name: String,
    /// Known from its declaration on.
    pub sizes: Vec<Code>,
    pub is_parameter: bool,
}

enum Line {
    Text(usize, String),
    /// Marks a name as used on purpose, if by the end of the function nothing has read it.
    UnlessRead(usize, String),
}

/// What must be undone when control leaves a block.
#[derive(Default)]
pub struct OpenBlock {
    pub is_loop_body: bool,
    pub allocated: Vec<ArrayId>,
    pub wider_ranges: Vec<(VarId, Range)>,
}

pub struct Writer<'a> {
    pub program: &'a Program,
    pub function: &'a Function,
    pub needs: &'a mut Needs,
    pub names: Names,
    pub variables: IdVec<VarId, Variable>,
    pub arrays: IdVec<ArrayId, Array>,
    pub read: FxHashSet<String>,
    pub blocks: Vec<OpenBlock>,
    pub depth: usize,
    /// The pointers through which it gives several results.
    pub result_places: Vec<String>,
    temporaries: Vec<String>,
    lines: Vec<Line>,
}

pub fn write(program: &Program, id: FunctionId, public: bool, needs: &mut Needs) -> Written {
    let mut writer = Writer::new(program, &program.functions[id], needs);
    let head = format!("{}{}", if public { "" } else { "static " }, writer.signature(&name(program, id), public));
    writer.statements(&program.functions[id].body, OpenBlock::default());
    // Some code is made and then not needed, so a name may count as read and stand only in its declaration.
    let mut mentions = FxHashMap::<&str, u32>::default();
    let texts = writer.lines.iter().filter_map(|line| if let Line::Text(_, text) = line { Some(text) } else { None });
    texts.chain([&head]).flat_map(|text| words(text)).for_each(|word| *mentions.entry(word).or_default() += 1);
    let is_read = |name: &str| writer.read.contains(name) && mentions.get(name) > Some(&1);
    let temporaries = writer.temporaries.iter().map(|declaration| format!("    {declaration};\n"));
    let lines = writer.lines.iter().map(|line| match line {
        Line::Text(depth, text) => format!("{}{text}\n", "    ".repeat(*depth)),
        Line::UnlessRead(_, name) if is_read(name) => String::new(),
        Line::UnlessRead(depth, name) => format!("{}(void){name};\n", "    ".repeat(*depth)),
    });
    let body = temporaries.chain(lines).collect();
    Written { head, body }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// No name in the source starts with a digit, so a function that the checker has made can meet none.
pub fn name(program: &Program, id: FunctionId) -> String {
    let function = &program.functions[id];
    if function.exported || function.instance.is_none() && !function.is_specialized {
        return format!("fn_{}", function.symbol());
    }
    format!("fn_{}_{}", id.index(), words(&function.name).collect::<Vec<_>>().join("_"))
}

fn count_assignments(body: &[Stmt], counts: &mut IdVec<VarId, u32>) {
    for statement in body {
        match statement {
            Stmt::Assign(variable, ..) => counts[*variable] += 1,
            Stmt::For(header) => count_assignments(&header.body, counts),
            Stmt::While { body, .. } | Stmt::Block(body) => count_assignments(body, counts),
            Stmt::If { then, otherwise, .. } => {
                [then, otherwise].into_iter().for_each(|arm| count_assignments(arm, counts))
            }
            _ => {}
        }
    }
}

impl<'a> Writer<'a> {
    fn new(program: &'a Program, function: &'a Function, needs: &'a mut Needs) -> Writer<'a> {
        let mut names = Names::default();
        let mut assignments = function.locals.variables.ids().map(|_| 0).collect();
        count_assignments(&function.body, &mut assignments);
        let arrays = function.locals.arrays.values().map(|array| match array.table {
            Some(table) => Array {
                name: format!("table_{}", array.name),
                sizes: program.tables[table].sizes.iter().map(|&size| Code::literal(size.into())).collect(),
                is_parameter: false,
            },
            None => Array { name: names.fresh(&array.name), sizes: Vec::new(), is_parameter: false },
        });
        let arrays = arrays.collect();
        let variables = function.locals.variables.iter().map(|(id, variable)| Variable {
            name: names.fresh(&variable.name),
            declared: false,
            is_foreign_bool: false,
            stand_in: None,
            changes: assignments[id] > 1,
            range: variable.ty.limits(),
        });
        let variables = variables.collect();
        let (read, blocks, result_places, temporaries, lines) = Default::default();
        let depth = 1;
        Writer {
            program,
            function,
            needs,
            names,
            variables,
            arrays,
            read,
            blocks,
            depth,
            result_places,
            temporaries,
            lines,
        }
    }

    /// The bound sizes, the scalars, the arrays, whose types may use both, and the places of several results.
    fn signature(&mut self, name: &str, public: bool) -> String {
        let function = self.function;
        let mut scalars: Vec<VarId> = Vec::new();
        for size in &function.sizes {
            if let SizeRule::Binds(variable) = size.rule {
                let excess = i128::from(size.excess);
                let range = code::within((SIZES.0 - excess, SIZES.1 - excess), Scalar::I64);
                self.variables[variable].range = range.unwrap_or(Scalar::I64.limits());
                scalars.push(variable);
            }
        }
        scalars.extend(
            function.params.iter().filter_map(|param| if let Param::Scalar(id) = param { Some(id) } else { None }),
        );
        let mut params = Vec::new();
        for variable in scalars {
            let name = self.variables[variable].name.clone();
            let ty = function.locals.variables[variable].ty;
            let is_foreign_bool = public && ty == Scalar::Bool;
            self.variables[variable].is_foreign_bool = is_foreign_bool;
            params.push(format!("{} {name}", c_type(if is_foreign_bool { Scalar::U8 } else { ty })));
            self.allow_unread(name);
        }
        for size in &function.sizes {
            let code = match &size.rule {
                SizeRule::Binds(variable) => {
                    let bound = self.variable(*variable);
                    self.plus(bound, size.excess)
                }
                SizeRule::Equals(expr) => self.value(expr),
            };
            self.arrays[size.array].sizes.push(code);
        }
        // What a size names counts as read only where `size` hands it out.
        let named = std::mem::take(&mut self.read);
        let tables = self.arrays.values().map(|array| array.name.clone()).filter(|name| named.contains(name));
        tables.collect::<Vec<_>>().into_iter().for_each(|name| self.allow_unread(name));
        for param in &function.params {
            if let &Param::Array(array) = param {
                self.arrays[array].is_parameter = true;
                let constant = if function.locals.arrays[array].mutable { "" } else { "const " };
                params.push(format!("{constant}{}", self.pointer(array)));
                self.allow_unread(self.arrays[array].name.clone());
            }
        }
        let result = if let [only] = function.results[..] { c_type(only) } else { "void".to_string() };
        if function.results.len() > 1 {
            for (k, &ty) in function.results.iter().enumerate() {
                let place = self.names.fresh(&format!("result{k}"));
                params.push(format!("{} *{place}", c_type(ty)));
                self.allow_unread(place.clone());
                self.result_places.push(place);
            }
        }
        format!("{result} {name}({})", if params.is_empty() { "void".into() } else { params.join(", ") })
    }

    pub fn plus(&mut self, value: Code, more: i64) -> Code {
        let op = if more < 0 { Op::Sub } else { Op::Add };
        if more == 0 {
            value
        } else {
            code::operate(op, &[value, Code::literal(more.abs().into())], &mut self.needs.support)
        }
    }

    /// Declares a pointer to an array's rows, which C then indexes as `a[i][j]`.
    pub fn pointer(&mut self, array: ArrayId) -> String {
        let rows: String =
            (1..self.arrays[array].sizes.len()).map(|k| format!("[{}]", self.size(array, k).text)).collect();
        let (element, name) = (c_type(self.function.locals.arrays[array].element), &self.arrays[array].name);
        // C lets no `restrict` pointer be assigned to another of its block.
        let star = if self.function.locals.arrays[array].swapped { "*" } else { "*restrict " };
        if rows.is_empty() { format!("{element} {star}{name}") } else { format!("{element} ({star}{name}){rows}") }
    }

    /// The size of one dimension, for the caller to write.
    pub fn size(&mut self, array: ArrayId, dimension: usize) -> Code {
        let size = self.arrays[array].sizes[dimension].clone();
        self.read.extend(words(&size.text).map(String::from));
        size
    }

    pub fn line(&mut self, text: impl Into<String>) {
        self.lines.push(Line::Text(self.depth, text.into()));
    }

    pub fn allow_unread(&mut self, name: String) {
        self.lines.push(Line::UnlessRead(self.depth, name));
    }

    /// A variable for use within an expression, declared at the top of the function.
    pub fn temporary(&mut self, ty: Scalar) -> String {
        let name = self.names.fresh("tmp");
        self.temporaries.push(format!("{} {name}", c_type(ty)));
        name
    }

    pub fn declare_at_top(&mut self, variable: VarId) {
        let ty = self.function.locals.variables[variable].ty;
        self.temporaries.push(format!("{} {}", c_type(ty), self.variables[variable].name));
    }

    /// Computes a value here and now, and gives code that has that value for the rest of the block.
    pub fn pin(&mut self, code: Code, name: &str) -> Code {
        if code.timing == Timing::Fixed { code } else { self.define(code, name) }
    }

    pub fn define(&mut self, code: Code, name: &str) -> Code {
        let name = self.names.fresh(name);
        self.line(format!("const {} {name} = {};", c_type(code.ty), code.text));
        Code { range: code.range, ..Code::new(name, code.ty, Timing::Fixed) }
    }
}
