//! A function's signature, its values and its control flow.

use rustc_hash::{FxHashMap, FxHashSet};

use super::arithmetic::WideProduct;
use super::tokens::{Attribute, Cursor, Token, Type};
use super::{Definition, Line, Module, constants, dominance};
use crate::base::semantics::{Op, Scalar};
use crate::ir::cfg::{self, BlockId, Builder, End, Fault, NULL, ObjectId, Operand, Param, Var, Variable};

const MOST_LINES: usize = 20_000;
const DEEPEST_CONSTANT: u32 = 16;

/// One operand for a number, and two for a pointer. Poison is in the last.
pub type Value = smallvec::SmallVec<[Operand; 2]>;

/// The type of a φ, the variables in which its value waits, and the text of that value.
type Feed<'a> = (Type, Vec<Var>, Cursor<'a>);

pub struct Translator<'a> {
    pub module: &'a Module<'a>,
    pub out: Builder,
    values: FxHashMap<&'a str, (Type, Vec<Var>)>,
    defined: FxHashSet<&'a str>,
    labels: FxHashMap<&'a str, BlockId>,
    globals: FxHashMap<&'a str, ObjectId>,
    /// The `alloca`s that are only loaded and stored, and so are variables.
    pub slots: FxHashMap<&'a str, (Type, Vec<Var>)>,
    pub escaping: FxHashSet<&'a str>,
    pub products: FxHashMap<&'a str, WideProduct>,
    /// For each block, the φs that it feeds.
    feeds: FxHashMap<&'a str, Vec<Feed<'a>>>,
    waiting: FxHashMap<&'a str, Vec<Var>>,
    result: (Type, Vec<Attribute<'a>>),
    may_return: bool,
    depth: u32,
}

pub struct Signature<'a> {
    pub result: (Type, Vec<Attribute<'a>>),
    pub params: Vec<(Type, Vec<Attribute<'a>>, &'a str)>,
    /// What follows the parameters.
    rest: &'a [Token<'a>],
}

impl<'a> Signature<'a> {
    pub fn of(module: &'a Module<'a>, head: &'a Line<'a>) -> Option<Signature<'a>> {
        let mut cursor = module.cursor(&head.tokens[1..]);
        let (attributes, ty) = (cursor.attributes()?, cursor.ty()?);
        matches!(cursor.take()?, Token::Global(_)).then_some(())?;
        let (mut inside, mut params) = (module.cursor(cursor.parenthesized()?), Vec::new());
        while inside.peek().is_some() {
            params.push((inside.ty()?, inside.attributes()?, inside.local()?));
            inside.mark(',');
        }
        Some(Signature { result: (ty, attributes), params, rest: cursor.rest })
    }
}

/// Whether attributes leave a function free to read and to write what its arguments point to.
fn permissions(tokens: &[Token]) -> [bool; 2] {
    use Token::*;
    let mut effect = "readwrite";
    for at in 0..tokens.len() {
        effect = match tokens[at..] {
            [Word("readnone"), ..] => "none",
            [Word("readonly"), ..] => "read",
            [Word("writeonly"), ..] => "write",
            [Word("memory"), Mark('('), Word(_), Mark(':'), ..] | [Word("inaccessiblememonly"), ..] => "none",
            [Word("memory"), Mark('('), Word(given), ..] | [Word("argmem"), Mark(':'), Word(given), ..] => given,
            _ => effect,
        };
    }
    [effect.contains("read"), effect.contains("write")]
}

fn unread(line: &Line) -> End {
    let hint = if line.text.contains("llvm.fmuladd") {
        ", which rounds once or twice (use `-ffp-contract=off`)"
    } else if line.tokens.windows(3).any(|three| matches!(three, [Token::Mark('<'), _, Token::Word("x")])) {
        ", which has a vector (use `-fno-vectorize -fno-slp-vectorize` after `-O2`)"
    } else {
        ""
    };
    End::Fault(Fault::Unread(format!("{}{hint}", line.quoted()).into()))
}

fn label<'a>(line: &Line<'a>) -> Option<&'a str> {
    if let [Token::Word(name) | Token::Text(name), Token::Mark(':')] = line.tokens[..] { Some(name) } else { None }
}

pub fn translate<'a>(module: &'a Module<'a>, definition: &Definition<'a>) -> cfg::Function {
    let head = definition.head;
    let out = Builder::new(head.name().unwrap_or_default().into(), head.number, false);
    let (values, defined, labels, globals, slots, products, feeds, waiting) = Default::default();
    let (escaping, result) = (super::memory::escaping(definition.body), (Type::Void, Vec::new()));
    let (may_return, depth) = (true, 0);
    let mut translator = Translator {
        module,
        out,
        values,
        defined,
        labels,
        globals,
        slots,
        escaping,
        products,
        feeds,
        waiting,
        result,
        may_return,
        depth,
    };
    let entry = translator.signature(head);
    if definition.body.len() > MOST_LINES {
        translator.out.end(End::Fault(Fault::Unread(format!("a function of more than {MOST_LINES} lines").into())));
        return translator.out.function;
    }
    let body = entry.ok_or(head).and_then(|entry| translator.body(&entry, definition.body));
    if let Err(line) = body {
        (translator.out.block, translator.out.line) = (cfg::ENTRY, line.number);
        translator.out.end(unread(line));
    }
    translator.out.function
}

impl<'a> Translator<'a> {
    /// Gives the name that the first block has where it has no label.
    fn signature(&mut self, head: &'a Line<'a>) -> Option<String> {
        let Signature { result, params, rest } = Signature::of(self.module, head)?;
        let group = |token: &'a Token<'a>| match token {
            Token::Reference(name) if name.starts_with('#') => {
                self.module.references.get(name).copied().unwrap_or_default()
            }
            _ => std::slice::from_ref(token),
        };
        let attributes: Vec<Token> = rest.iter().flat_map(group).copied().collect();
        self.may_return = !attributes.contains(&Token::Word("noreturn"));
        self.out.function.results = if result.0 == Type::Void { Vec::new() } else { Self::parts(&result.0)? };
        self.result = result;
        for (ty, own, name) in &params {
            let vars = self.new_vars(ty, Some(name))?;
            let own_words: Vec<Token> = own.iter().map(|attribute| Token::Word(attribute.name)).collect();
            let [may_read, may_write] =
                [0, 1].map(|kind| permissions(&attributes)[kind] && permissions(&own_words)[kind]);
            self.out.function.params.push(match vars[..] {
                [object, offset] => Param::Pointer { object, offset, may_read, may_write },
                _ => Param::Scalar(vars[0]),
            });
            let value = self.promised(ty, vars.into_iter().map(Operand::Var).collect(), own)?;
            self.define(name, ty, &value)?;
        }
        Some(params.iter().filter(|param| param.2.parse::<u32>().is_ok()).count().to_string())
    }

    /// Fails with a line that leaves the shape of the whole function in doubt.
    fn body(&mut self, entry: &str, lines: &'a [Line<'a>]) -> Result<(), &'a Line<'a>> {
        let blocks: Vec<&[Line]> = lines.chunk_by(|_, next| label(next).is_none()).collect();
        let ids: Vec<BlockId> = blocks.iter().map(|_| self.out.new_block()).collect();
        for (block, &id) in blocks.iter().zip(&ids) {
            if label(&block[0]).is_some_and(|name| self.labels.insert(name, id).is_some()) {
                return Err(&block[0]);
            }
        }
        let places = blocks.iter().enumerate().map(|(place, block)| (label(&block[0]).unwrap_or(entry), place));
        if let Some(line) = dominance::early_use(&blocks, &places.collect()) {
            return Err(line);
        }
        ids.first().into_iter().for_each(|&first| self.out.end(End::Jump(first)));
        for line in lines {
            if let [Token::Local(name), Token::Mark('='), Token::Word("phi"), ref rest @ ..] = line.tokens[..] {
                self.plan_phi(name, self.module.cursor(rest));
            }
        }
        for (block, id) in blocks.into_iter().zip(ids) {
            self.out.block = id;
            let name = label(&block[0]);
            self.block(name.unwrap_or(entry), &block[usize::from(name.is_some())..]);
        }
        let written: FxHashSet<&str> = lines.iter().filter_map(|line| Self::split(line).0).collect();
        let is_missing = |token: &Token| matches!(*token, Token::Local(name) if self.values.contains_key(name) && !self.defined.contains(name) && !written.contains(name));
        lines.iter().find(|line| line.tokens.iter().any(is_missing)).map_or(Ok(()), Err)
    }

    fn split(line: &'a Line<'a>) -> (Option<&'a str>, &'a [Token<'a>]) {
        match line.tokens[..] {
            [Token::Local(name), Token::Mark('='), ref rest @ ..] => (Some(name), rest),
            ref all => (None, all),
        }
    }

    fn plan_phi(&mut self, name: &'a str, mut cursor: Cursor<'a>) -> Option<()> {
        let ty = cursor.ty()?;
        let vars = self.new_vars(&ty, Some(name))?;
        loop {
            cursor.mark('[')?;
            let value = cursor;
            let end = cursor.rest.windows(2).position(|pair| matches!(pair, [Token::Local(_), Token::Mark(']')]))?;
            cursor.rest = &cursor.rest[end..];
            self.feeds.entry(cursor.local()?).or_default().push((ty.clone(), vars.clone(), value));
            cursor.mark(']')?;
            if !cursor.continues() {
                self.waiting.insert(name, vars);
                return Some(());
            }
        }
    }

    fn block(&mut self, name: &str, lines: &'a [Line<'a>]) {
        let never_returns = lines.last().is_some_and(|line| line.tokens[0] == Token::Word("unreachable"));
        for line in lines {
            self.out.line = line.number;
            let (result, tokens) = Self::split(line);
            let cursor = self.module.cursor(tokens);
            let end = match cursor.peek() {
                Some(Token::Word("br" | "switch" | "ret" | "unreachable")) => self.end(name, cursor),
                Some(Token::Reference(record)) if record.starts_with("#dbg_") => continue,
                _ if self.instruction(result, cursor).is_some() => continue,
                _ if never_returns => Some(End::Fault(Fault::Error("ends the program"))),
                _ => None,
            };
            return self.out.end(end.unwrap_or_else(|| unread(line)));
        }
        self.out.end(End::Fault(Fault::Unread("a block without an end".into())));
    }

    fn target(&mut self, cursor: &mut Cursor<'a>) -> Option<BlockId> {
        cursor.keyword("label")?;
        self.labels.get(cursor.local()?).copied()
    }

    fn end(&mut self, block: &str, mut cursor: Cursor<'a>) -> Option<End> {
        for (ty, vars, mut text) in self.feeds.remove(block).unwrap_or_default() {
            let value = self.value(&mut text, &ty)?;
            vars.into_iter().zip(value).for_each(|(var, part)| self.out.copy(var, part));
        }
        Some(match cursor.word()? {
            "br" if cursor.peek()? == Token::Word("label") => End::Jump(self.target(&mut cursor)?),
            "br" => {
                let (_, condition) = self.typed(&mut cursor).filter(|(ty, _)| *ty == Type::Integer(1))?;
                let mut next = || cursor.mark(',').and_then(|()| self.target(&mut cursor));
                End::Branch(condition[0], [next()?, next()?])
            }
            "switch" => {
                let (ty, value) = self.typed(&mut cursor)?;
                let scalar = ty.scalar().filter(|ty| !ty.is_float())?;
                self.require_defined(value[0]);
                let (otherwise, ()) = (cursor.mark(',').and_then(|()| self.target(&mut cursor))?, cursor.mark('[')?);
                while cursor.mark(']').is_none() {
                    let (_, case) = self.typed(&mut cursor).filter(|case| case.0 == ty)?;
                    let (to, next) = (cursor.mark(',').and_then(|()| self.target(&mut cursor))?, self.out.new_block());
                    let is_case = self.out.op(Op::Eq, scalar, &[value[0], case[0]]);
                    self.out.end(End::Branch(is_case, [to, next]));
                    self.out.block = next;
                }
                End::Jump(otherwise)
            }
            "ret" if !self.may_return => End::Fault(Fault::Error("returns from a function that is `noreturn`")),
            "ret" => {
                let ty = cursor.ty().filter(|ty| *ty == self.result.0)?;
                if ty == Type::Void {
                    return Some(End::Return(Vec::new()));
                }
                let (value, attributes) = (self.value(&mut cursor, &ty)?, std::mem::take(&mut self.result.1));
                let value = self.promised(&ty, value, &attributes);
                self.result.1 = attributes;
                End::Return(value?.into_vec())
            }
            _ => End::Fault(Fault::Error("reaches `unreachable`")),
        })
    }

    fn instruction(&mut self, result: Option<&'a str>, mut cursor: Cursor<'a>) -> Option<()> {
        let c = &mut cursor;
        let computed = match c.word()? {
            "phi" => {
                let value: Value = self.waiting.get(result?)?.iter().map(|&var| var.into()).collect();
                return self.define(result?, &c.ty()?, &value);
            }
            "tail" | "musttail" | "notail" => c.keyword("call").and_then(|()| self.call(c))?,
            "call" => self.call(c)?,
            "alloca" => self.alloca(result?, c)?,
            "load" => Some(self.load(c)?),
            "store" => self.store(c).map(|()| None)?,
            "getelementptr" => Some((Type::Pointer, self.element_pointer(c)?)),
            "select" => {
                let (_, condition) = self.typed(c).filter(|(ty, _)| *ty == Type::Integer(1))?;
                let (ty, then) = c.mark(',').and_then(|()| self.typed(c))?;
                let (_, otherwise) = c.mark(',').and_then(|()| self.typed(c)).filter(|other| other.0 == ty)?;
                Some((ty, then.into_iter().zip(otherwise).map(|(a, b)| self.out.select(condition[0], a, b)).collect()))
            }
            "freeze" => {
                let (ty, value) = self.typed(c)?;
                let frozen = self.out.define(ty.scalar()?, cfg::Kind::Freeze, &value);
                let frozen = self.narrowed(&ty, frozen);
                Some((ty, [frozen][..].into()))
            }
            opcode => self.arithmetic(opcode, result?, c)?,
        };
        let computed = self.with_metadata(computed, c)?;
        match (result, computed) {
            (Some(name), Some((ty, value))) => self.define(name, &ty, &value),
            _ => Some(()),
        }
    }

    fn parts(ty: &Type) -> Option<Vec<Scalar>> {
        Some(if *ty == Type::Pointer { vec![Scalar::I64; 2] } else { vec![ty.scalar()?] })
    }

    pub fn new_vars(&mut self, ty: &Type, name: Option<&str>) -> Option<Vec<Var>> {
        let name = name.map(|name| format!("%{name}").into());
        let new = |ty| self.out.function.variables.push(Variable { ty, name: name.clone() });
        Some(Self::parts(ty)?.into_iter().map(new).collect())
    }

    /// A value may be used on an earlier line than it is defined.
    fn vars(&mut self, name: &'a str, ty: &Type) -> Option<Vec<Var>> {
        if !self.values.contains_key(name) {
            let vars = self.new_vars(ty, Some(name))?;
            self.values.insert(name, (ty.clone(), vars));
        }
        self.values.get(name).filter(|known| known.0 == *ty).map(|known| known.1.clone())
    }

    fn define(&mut self, name: &'a str, ty: &Type, value: &[Operand]) -> Option<()> {
        let vars = self.vars(name, ty).filter(|_| self.defined.insert(name))?;
        vars.into_iter().zip(value).for_each(|(var, &part)| self.out.copy(var, part));
        Some(())
    }

    pub fn typed(&mut self, cursor: &mut Cursor<'a>) -> Option<(Type, Value)> {
        let ty = cursor.ty()?;
        let value = self.value(cursor, &ty)?;
        Some((ty, value))
    }

    pub fn value(&mut self, cursor: &mut Cursor<'a>, ty: &Type) -> Option<Value> {
        let start_of = |object: ObjectId| [Operand::Object(object), Operand::index(0)].into();
        Some(match (cursor.take()?, ty) {
            // A variable has no address, which an access of another type would need.
            (Token::Local(name), _) if self.slots.contains_key(name) => return None,
            (Token::Local(name), _) => self.vars(name, ty)?.into_iter().map(Operand::Var).collect(),
            (Token::Word("poison"), _) => Self::parts(ty)?.into_iter().map(Operand::Poison).collect(),
            (Token::Word("undef"), _) => Self::parts(ty)?.into_iter().map(Operand::Undefined).collect(),
            (Token::Word("null"), Type::Pointer) => start_of(NULL),
            (Token::Global(name), Type::Pointer) => {
                if !self.globals.contains_key(name) {
                    let object = constants::global(self.module.cursor(self.module.globals.get(name)?))?;
                    self.globals.insert(name, self.out.function.objects.push(object));
                }
                start_of(self.globals[name])
            }
            (Token::Word(opcode @ ("getelementptr" | "bitcast")), Type::Pointer) if self.depth < DEEPEST_CONSTANT => {
                self.depth += 1;
                let pointer = match opcode {
                    "bitcast" => {
                        cursor.parenthesized().and_then(|inside| self.pointer(&mut self.module.cursor(inside)))
                    }
                    _ => self.element_pointer(cursor),
                };
                self.depth -= 1;
                pointer?
            }
            (Token::Word(word), _) => [Operand::Const(constants::number(word, ty)?)][..].into(),
            _ => return None,
        })
    }
}
