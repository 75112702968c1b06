//! Addresses, loads and stores.

use rustc_hash::FxHashSet;

use super::Line;
use super::function::{Translator, Value};
use super::tokens::{Cursor, Token, Type};
use crate::base::semantics::{Op, Scalar};
use crate::ir::cfg::{Fault, Kind, NULL, Object, Operand, Storage, Var};

/// The values that are used other than as the address of a load, a store or a mark of a lifetime.
pub fn escaping<'a>(lines: &[Line<'a>]) -> FxHashSet<&'a str> {
    use Token::*;
    let mut found = FxHashSet::default();
    for line in lines {
        let used = match line.tokens[..] {
            [Local(_), Mark('='), Word("load"), ..] if !line.tokens.contains(&Mark('(')) => &[],
            [Word("store"), ref rest @ ..] if !line.tokens.contains(&Mark('(')) => {
                rest.split(|&token| token == Mark(',')).next().unwrap_or_default()
            }
            _ if line
                .name()
                .is_some_and(|name| name.starts_with("llvm.lifetime.") || name.starts_with("llvm.dbg.")) =>
            {
                &[]
            }
            [Reference(_), ..] => &[],
            [Local(_), Mark('='), ref rest @ ..] => rest,
            ref all => all,
        };
        found.extend(used.iter().filter_map(|token| if let Local(name) = token { Some(*name) } else { None }));
    }
    found
}

fn alignment(cursor: &mut Cursor, ty: &Type) -> Option<u32> {
    if !cursor.rest.starts_with(&[Token::Mark(','), Token::Word("align")]) {
        return ty.layout().map(|layout| layout.1 as u32);
    }
    cursor.rest = &cursor.rest[2..];
    cursor.number().filter(|alignment: &u32| alignment.is_power_of_two())
}

impl<'a> Translator<'a> {
    pub fn pointer(&mut self, cursor: &mut Cursor<'a>) -> Option<Value> {
        self.typed(cursor).filter(|(ty, _)| *ty == Type::Pointer).map(|(_, pointer)| pointer)
    }

    pub fn alloca(&mut self, name: &'a str, cursor: &mut Cursor<'a>) -> Option<Option<(Type, Value)>> {
        let ty = cursor.ty()?;
        let alignment = alignment(cursor, &ty)?;
        if !self.escaping.contains(name)
            && let Some(vars) = self.new_vars(&ty, Some(name))
        {
            self.slots.insert(name, (ty, vars));
            self.forget(name);
            return Some(None);
        }
        let object = Operand::Object(self.out.function.objects.push(Object::new(Storage::Stack, None, alignment)));
        self.out.emit(Kind::Allocate { zeroed: false }, &[], &[object, Operand::index(ty.layout()?.0 as i64)]);
        Some(Some((Type::Pointer, [object, Operand::index(0)].into())))
    }

    /// Makes the variable of an `alloca` undefined, and says whether there is one.
    pub fn forget(&mut self, name: &str) -> bool {
        for &var in self.slots.get(name).iter().flat_map(|slot| &slot.1) {
            self.out.copy(var, Operand::Undefined(self.out.function.variables[var].ty));
        }
        self.slots.contains_key(name)
    }

    /// The variables that stand for the next address, if any do.
    fn slot(&mut self, cursor: &mut Cursor<'a>, ty: &Type) -> Option<Vec<Var>> {
        let mut ahead = *cursor;
        let (_, vars) = ahead.ty().and_then(|_| self.slots.get(ahead.local()?)).filter(|slot| slot.0 == *ty)?;
        alignment(&mut ahead, ty)?;
        *cursor = ahead;
        Some(vars.clone())
    }

    pub fn load(&mut self, cursor: &mut Cursor<'a>) -> Option<(Type, Value)> {
        let (ty, ()) = (cursor.ty()?, cursor.mark(',')?);
        if let Some(vars) = self.slot(cursor, &ty) {
            return Some((ty, vars.into_iter().map(Operand::Var).collect()));
        }
        let (pointer, alignment) = (self.pointer(cursor)?, alignment(cursor, &ty)?);
        let loaded = self.out.define(ty.whole_bytes()?, Kind::Load { alignment }, &pointer);
        Some((ty, [loaded][..].into()))
    }

    pub fn store(&mut self, cursor: &mut Cursor<'a>) -> Option<()> {
        let ((ty, value), ()) = (self.typed(cursor)?, cursor.mark(',')?);
        if let Some(vars) = self.slot(cursor, &ty) {
            vars.into_iter().zip(value).for_each(|(var, part)| self.out.copy(var, part));
            return Some(());
        }
        let (pointer, alignment, _) = (self.pointer(cursor)?, alignment(cursor, &ty)?, ty.whole_bytes()?);
        self.out.emit(Kind::Store { alignment }, &[], &[pointer[0], pointer[1], value[0]]);
        Some(())
    }

    /// The instruction, or the constant with its parentheses.
    pub fn element_pointer(&mut self, cursor: &mut Cursor<'a>) -> Option<Value> {
        let (mut in_bounds, mut is_unsigned) = (false, false);
        while let Some(Token::Word(flag @ ("inbounds" | "nuw"))) = cursor.peek() {
            cursor.take();
            (in_bounds, is_unsigned) = (in_bounds || flag == "inbounds", is_unsigned || flag == "nuw");
        }
        (in_bounds || !is_unsigned).then_some(())?;
        let is_constant = cursor.mark('(').is_some();
        let (mut ty, ()) = (Type::Array(0, cursor.ty()?.into()), cursor.mark(',')?);
        let base = self.pointer(cursor)?;
        let (mut offset, mut conditions) = (base[1], Vec::new());
        while cursor.continues() {
            let (index_type, index) = self.typed(cursor)?;
            let index = self.extended(&index_type, index[0], Scalar::I64)?;
            let (index, stride, inner) = match (&ty, index) {
                (Type::Array(_, element), _) => (index, element.layout()?.0, (**element).clone()),
                (Type::Struct { fields, .. }, Operand::Const(field)) => {
                    let inner = fields.get(field.bits() as usize)?.clone();
                    (Operand::index(ty.offsets()?.0[field.bits() as usize] as i64), 1, inner)
                }
                _ => return None,
            };
            ty = inner;
            if index == Operand::index(0) {
                continue;
            }
            let (factors, before) = ([index, Operand::index(stride as i64)], offset);
            let distance = self.out.op(Op::Mul, Scalar::I64, &factors);
            offset = self.out.op(Op::Add, Scalar::I64, &[offset, distance]);
            if in_bounds {
                conditions.push(self.out.define(Scalar::Bool, Kind::Fits(Op::Mul, Scalar::I64), &factors));
                conditions
                    .extend([before, offset].map(|at| self.out.define(Scalar::Bool, Kind::InBounds, &[base[0], at])));
            }
            if is_unsigned {
                conditions.push(self.out.op(Op::Le, Scalar::I64, &[Operand::index(0), distance]));
            }
        }
        (!is_constant || cursor.mark(')').is_some()).then_some(())?;
        let offset = conditions.into_iter().fold(offset, |offset, holds| self.out.poison_unless(offset, holds));
        Some([base[0], offset].into())
    }

    /// Only what does not depend on where the objects lie is known.
    pub fn compare_pointers(&mut self, predicate: &str, a: &[Operand], b: &[Operand]) -> Option<Operand> {
        let out = &mut self.out;
        let same_object = out.op(Op::Eq, Scalar::I64, &[a[0], b[0]]);
        let is_equality = ["eq", "ne"].contains(&predicate);
        let has_null = [a, b].iter().any(|pointer| *pointer == [Operand::Object(NULL), Operand::index(0)]);
        let mut known = if is_equality && has_null { Vec::new() } else { vec![same_object] };
        if !is_equality || has_null {
            known.extend([a, b].map(|pointer| out.define(Scalar::Bool, Kind::InBounds, pointer)));
        }
        for holds in known {
            out.require(holds, Fault::Unread("a comparison of addresses that are not in one array".into()));
        }
        let offsets =
            self.compare(predicate, &Type::Integer(64), [a[1], b[1]]).filter(|_| !predicate.starts_with('s'))?;
        Some(self.out.select(same_object, offsets, Operand::Const((predicate == "ne").into())))
    }
}
