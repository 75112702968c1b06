//! Calls of the module's functions, of intrinsics and of the C library, and what attributes and metadata promise.

use super::arithmetic::integer;
use super::constants;
use super::function::{Signature, Translator, Value};
use super::tokens::{Attribute, Cursor, Token, Type};
use crate::base::semantics::{Constant, Math, Op, Scalar};
use crate::ir::cfg::{Fault, Kind, NULL, Object, Operand, Storage};

/// What `malloc` gives.
const HEAP_ALIGNMENT: u32 = 16;

/// Attributes that say how a function is linked or called, or whose promises are taken on trust.
const PASSIVE: &str = "dso_local internal private hidden protected fastcc ccc signext zeroext inreg immarg noalias nocapture \
    captures nofree returned readonly writeonly readnone allocptr allocalign dereferenceable_or_null initializes";
/// The same for the metadata of an instruction.
const PASSIVE_METADATA: &str = "!tbaa !tbaa.struct !dbg !alias.scope !noalias !prof !annotation !DIAssignID !unpredictable \
    !llvm.access.group !nosanitize";

type Computed = Option<(Type, Value)>;

impl<'a> Translator<'a> {
    pub fn require_defined(&mut self, value: Operand) {
        let ty = self.out.function.ty(value);
        let number = if ty.is_float() { Scalar::integer(ty.bits(), true) } else { ty };
        let bits = if ty.is_float() { self.out.op(Op::Bitcast(number), ty, &[value]) } else { value };
        let is_itself = self.out.op(Op::Eq, number, &[bits, bits]);
        self.out.require(is_itself, Fault::Error("has poison where it promises a value"));
    }

    /// Poison unless the value is in one of the ranges, each of which is written as its start and its end.
    fn within(&mut self, ty: &Type, value: Operand, ends: &[Token]) -> Option<Operand> {
        let holder = ty.scalar().filter(|holder| !holder.is_float())?;
        let ends = ends
            .iter()
            .filter_map(|token| if let Token::Word(word) = token { constants::number(word, ty) } else { None });
        let ends: Vec<Operand> = ends.map(Operand::Const).collect();
        let mut inside = Operand::Const(false.into());
        for range in ends.chunks(2) {
            let &[Operand::Const(start), Operand::Const(end)] = range else { return None };
            let sides = [self.compare("uge", ty, [value, range[0]])?, self.compare("ult", ty, [value, range[1]])?];
            let is_in = self.out.op(if start.bits() <= end.bits() { Op::And } else { Op::Or }, Scalar::Bool, &sides);
            inside = self.out.op(Op::Or, Scalar::Bool, &[inside, is_in]);
        }
        (!ends.is_empty()).then(|| self.out.define(holder, Kind::PoisonUnless, &[value, inside]))
    }

    /// A parameter, an argument or a result, as its attributes leave it.
    pub fn promised(&mut self, ty: &Type, mut value: Value, attributes: &[Attribute]) -> Option<Value> {
        for Attribute { name, arguments } in attributes {
            let number = if let [Token::Word(word)] = arguments { word.parse::<u32>().ok() } else { None };
            let holds = match (*name, ty) {
                ("range", Type::Integer(_)) => {
                    value[0] = self.within(ty, value[0], arguments)?;
                    continue;
                }
                ("nonnull", Type::Pointer) => self.out.op(Op::Ne, Scalar::I64, &[value[0], Operand::Object(NULL)]),
                ("align", Type::Pointer) => self.out.define(
                    Scalar::Bool,
                    Kind::Aligned(number.filter(|number| number.is_power_of_two())?),
                    &value,
                ),
                ("dereferenceable", Type::Pointer) => {
                    let end = self.out.op(Op::Add, Scalar::I64, &[value[1], Operand::index(number?.into())]);
                    for offset in [value[1], end] {
                        let holds = self.out.define(Scalar::Bool, Kind::InBounds, &[value[0], offset]);
                        self.out.require(holds, Fault::Error("promises more of an array than there is"));
                    }
                    continue;
                }
                _ if *name == "noundef" || PASSIVE.split(' ').any(|word| word == *name) => continue,
                _ => return None,
            };
            value[1] = self.out.poison_unless(value[1], holds);
        }
        if attributes.iter().any(|attribute| attribute.name == "noundef") {
            self.require_defined(*value.last()?);
        }
        Some(value)
    }

    /// Reads the end of an instruction's line.
    pub fn with_metadata(&mut self, mut computed: Computed, cursor: &mut Cursor<'a>) -> Option<Computed> {
        let mut is_defined = false;
        while cursor.mark(',').is_some() {
            let (Token::Reference(kind), Token::Reference(node)) = (cursor.take()?, cursor.take()?) else {
                return None;
            };
            match (kind, &mut computed) {
                ("!range", Some((ty, value))) => {
                    value[0] = self.within(ty, value[0], self.module.references.get(node)?)?
                }
                ("!noundef", Some(_)) => is_defined = true,
                _ => PASSIVE_METADATA.split(' ').any(|word| word == kind).then_some(())?,
            }
        }
        if let Some((_, value)) = computed.as_ref().filter(|_| is_defined) {
            self.require_defined(*value.last()?);
        }
        cursor.peek().is_none().then_some(computed)
    }

    pub fn call(&mut self, cursor: &mut Cursor<'a>) -> Option<Computed> {
        let (attributes, ty) = (cursor.attributes()?, cursor.ty()?);
        let Token::Global(name) = cursor.take()? else { return None };
        let mut inside = self.module.cursor(cursor.parenthesized()?);
        while let Some(Token::Reference(group)) = cursor.peek() {
            let words = self.module.references.get(group).copied().unwrap_or_default();
            cursor.take().filter(|_| !words.contains(&Token::Word("noreturn")))?;
        }
        let marks_slot = |token: &Token| matches!(token, Token::Local(slot) if self.forget(slot));
        if name.starts_with("llvm.dbg.")
            || name == "llvm.experimental.noalias.scope.decl"
            || name.starts_with("llvm.lifetime.") && inside.rest.iter().any(marks_slot)
        {
            return Some(None);
        }
        let (mut types, mut operands) = (Vec::new(), Vec::new());
        while inside.peek().is_some() {
            let (ty, attributes) = (inside.ty()?, inside.attributes()?);
            let value = self.value(&mut inside, &ty)?;
            operands.extend(self.promised(&ty, value, &attributes)?);
            types.push(ty);
            inside.mark(',');
        }
        let result: Value = match self.module.functions.get(name) {
            Some(&id) => {
                let callee = Signature::of(self.module, self.module.definitions[id.0 as usize].head)?;
                (callee.result.0 == ty && callee.params.iter().map(|param| &param.0).eq(&types)).then_some(())?;
                let results = if ty == Type::Void { Vec::new() } else { self.new_vars(&ty, None)? };
                self.out.emit(Kind::Call(id), &results, &operands);
                results.into_iter().map(Operand::Var).collect()
            }
            None => {
                let stem = name.strip_prefix("llvm.").and_then(|rest| rest.split('.').next());
                match ty {
                    Type::Integer(1) if name.starts_with("llvm.is.fpclass.") => {
                        [self.is_of_class(&types, &operands)?][..].into()
                    }
                    Type::Integer(_) => {
                        [self.on_integers(name.strip_prefix("llvm.")?, &ty, &types, &operands)?][..].into()
                    }
                    Type::Float(float) if types.iter().all(|other| *other == ty) => {
                        let plain = if float == Scalar::F32 { name.strip_suffix('f') } else { Some(name) };
                        [self.on_floats(stem.or(plain)?, float, &operands)?][..].into()
                    }
                    _ => self.on_memory(stem.unwrap_or(name), name, &ty, &types, &operands)?,
                }
            }
        };
        let result = self.promised(&ty, result, &attributes)?;
        Some((ty != Type::Void).then_some((ty, result)))
    }

    fn on_memory(&mut self, stem: &str, name: &str, ty: &Type, types: &[Type], operands: &[Operand]) -> Option<Value> {
        use Type::{Integer, Pointer, Void};
        let is_plain = operands.last() == Some(&Operand::Const(false.into()));
        let (kind, used) = match (stem, ty, types) {
            ("memset", Void, [Pointer, Integer(8), Integer(64), Integer(1)]) if is_plain => {
                (Kind::Fill, &operands[..4])
            }
            ("memcpy" | "memmove", Void, [Pointer, Pointer, Integer(64), Integer(1)]) if is_plain => {
                (Kind::Move { may_overlap: stem == "memmove" }, &operands[..5])
            }
            ("assume", Void, [Integer(1)]) => (Kind::Require(Fault::Error("assumes what is false")), operands),
            ("free", Void, [Pointer]) => (Kind::Free, operands),
            ("lifetime", Void, [Integer(64), Pointer] | [Pointer]) => {
                let kind = if name.starts_with("llvm.lifetime.end") { Kind::Expire } else { Kind::Revive };
                (kind, &operands[operands.len() - 2..][..1])
            }
            ("calloc", Pointer, [Integer(64), Integer(64)]) | ("malloc", Pointer, [Integer(64)]) => {
                let object =
                    Operand::Object(self.out.function.objects.push(Object::new(Storage::Heap, None, HEAP_ALIGNMENT)));
                self.out.emit(Kind::Allocate { zeroed: stem == "calloc" }, &[], &[&[object], operands].concat());
                return Some([object, Operand::index(0)].into());
            }
            _ => return None,
        };
        self.out.emit(kind, &[], used);
        Some(Value::new())
    }

    /// The C library's mathematical functions are taken to be the language's.
    fn on_floats(&mut self, name: &str, ty: Scalar, operands: &[Operand]) -> Option<Operand> {
        let op = match (name, operands) {
            ("copysign", &[size, sign]) => {
                let number = Scalar::integer(ty.bits(), true);
                let (size, bits) = (self.out.op(Op::Abs, ty, &[size]), self.out.op(Op::Bitcast(number), ty, &[sign]));
                let (is_negative, opposite) =
                    (self.out.op(Op::Lt, number, &[bits, integer(number, 0)]), self.out.op(Op::Neg, ty, &[size]));
                return Some(self.out.select(is_negative, opposite, size));
            }
            ("pow", &[_, Operand::Const(exponent)]) => Op::Math(Math::power(exponent.to_float())),
            ("fabs", _) => Op::Abs,
            ("rint" | "nearbyint" | "roundeven", _) => Op::Round,
            ("fmod", _) => Op::Math(Math::Remainder),
            ("minimum", _) => Op::Min,
            ("maximum", _) => Op::Max,
            _ => {
                let plain = [Op::Sqrt, Op::Floor, Op::Ceil, Op::Trunc, Op::Fma];
                plain.into_iter().chain(Math::NAMED.map(Op::Math)).find(|op| op.name() == name)?
            }
        };
        (op.arity() == operands.len()).then(|| self.out.op(op, ty, operands))
    }

    /// Bits 0 and 1 of the mask stand for the two kinds of NaN, and the others for the classes from -inf to inf.
    fn is_of_class(&mut self, types: &[Type], operands: &[Operand]) -> Option<Operand> {
        let (&[Type::Float(ty), Type::Integer(32)], &[value, Operand::Const(mask)]) = (types, operands) else {
            return None;
        };
        let (mask, number) = (mask.bits(), Scalar::integer(ty.bits(), false));
        let [least_normal, infinity] =
            [if ty == Scalar::F32 { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE }, f64::INFINITY]
                .map(|size| i128::from(Constant::float(ty, size).bits()));
        let (starts, bits) =
            ([0, 1, least_normal, infinity, infinity + 1], self.out.op(Op::Bitcast(number), ty, &[value]));
        let mut is_in = Operand::Const(false.into());
        for class in (2..10).filter(|class| mask >> class & 1 == 1) {
            let (size, sign) = if class < 6 { (5 - class, 1 << (ty.bits() - 1)) } else { (class - 6, 0) };
            let above = self.out.op(Op::Sub, number, &[bits, integer(number, sign + starts[size])]);
            let is_this = self.out.op(Op::Lt, number, &[above, integer(number, starts[size + 1] - starts[size])]);
            is_in = self.out.op(Op::Or, Scalar::Bool, &[is_in, is_this]);
        }
        let is_number = self.out.op(Op::Eq, ty, &[value, value]);
        [0, 3].contains(&(mask & 3)).then(|| self.out.select(is_number, is_in, Operand::Const((mask & 3 == 3).into())))
    }

    fn on_integers(&mut self, name: &str, result: &Type, types: &[Type], operands: &[Operand]) -> Option<Operand> {
        let (stem, ty) = (name.split('.').next()?, types.first()?);
        let holder = ty.whole_bytes().filter(|holder| holder.is_integer())?;
        let (number, width) = (Scalar::integer(holder.bits(), stem.starts_with('s')), i128::from(holder.bits()));
        let flag = matches!(types, [_, Type::Integer(1)]).then(|| operands[1]);
        if let ("scmp" | "ucmp", &[a, b], true) = (stem, operands, types.iter().all(|other| other == ty)) {
            let tests = [[b, a], [a, b]].map(|both| self.out.op(Op::Lt, number, &both));
            let to = result.whole_bytes()?;
            let at_least = self.out.select(tests[0], integer(to, 1), integer(to, 0));
            return Some(self.out.select(tests[1], integer(to, -1), at_least));
        }
        (ty == result && (flag.is_some() || types.iter().all(|other| other == ty))).then_some(())?;
        Some(match (stem, operands, flag) {
            ("smin" | "umin", [_, _], None) => self.out.op(Op::Min, number, operands),
            ("smax" | "umax", [_, _], None) => self.out.op(Op::Max, number, operands),
            ("ctpop", [_], None) => self.out.op(Op::Popcount, number, operands),
            ("abs" | "ctlz" | "cttz", &[a, _], Some(Operand::Const(excludes))) => {
                let (op, excluded) = match stem {
                    "abs" => (Op::Abs, holder.limits().0),
                    "ctlz" => (Op::Clz, 0),
                    _ => (Op::Ctz, 0),
                };
                let (value, allowed) =
                    (self.out.op(op, holder, &[a]), self.out.op(Op::Ne, holder, &[a, integer(holder, excluded)]));
                if excludes == Constant::from(true) { self.out.poison_unless(value, allowed) } else { value }
            }
            ("fshl" | "fshr", &[a, b, count], None) if a == b => {
                self.out.op(if stem == "fshl" { Op::Rotl } else { Op::Rotr }, number, &[a, count])
            }
            ("fshl" | "fshr", &[a, b, count], None) => {
                let mut op = |op: Op, a: Operand, b: Operand| self.out.op(op, number, &[a, b]);
                let (one, rest) = (integer(number, 1), op(Op::Xor, count, integer(number, -1)));
                let (a, b) = if stem == "fshl" { (a, op(Op::Shr, b, one)) } else { (op(Op::Shl, a, one), b) };
                let (left, right) = if stem == "fshl" { (count, rest) } else { (rest, count) };
                let (high, low) = (op(Op::Shl, a, left), op(Op::Shr, b, right));
                op(Op::Or, high, low)
            }
            ("bswap" | "bitreverse", &[a], None) => {
                let mut op = |op: Op, a: Operand, b: i128| self.out.op(op, number, &[a, integer(number, b)]);
                let size = if stem == "bswap" { 8 } else { 1 };
                let moved = (0..width).step_by(size as usize).map(|at| {
                    let low = op(Op::Shr, a, at);
                    let part = op(Op::And, low, (1 << size) - 1);
                    op(Op::Shl, part, width - size - at)
                });
                moved.collect::<Vec<_>>().into_iter().reduce(|all, part| self.out.op(Op::Or, number, &[all, part]))?
            }
            ("uadd" | "usub" | "sadd" | "ssub", &[a, b], None) if name.contains(".sat.") => {
                let op = if stem.ends_with("add") { Op::Add } else { Op::Sub };
                let (least, greatest) = (integer(number, number.limits().0), integer(number, number.limits().1));
                let limit = match stem {
                    "uadd" => greatest,
                    "usub" => least,
                    _ => {
                        let is_negative = self.out.op(Op::Lt, number, &[a, integer(number, 0)]);
                        self.out.select(is_negative, least, greatest)
                    }
                };
                let (fits, exact) = (self.fits(op, ty, [a, b], number.is_signed())?, self.out.op(op, number, operands));
                self.out.select(fits, exact, limit)
            }
            _ => return None,
        })
    }
}
