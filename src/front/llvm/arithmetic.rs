//! Operators, comparisons and conversions, with the poison that their flags allow.

use super::function::{Translator, Value};
use super::tokens::{Cursor, Token, Type};
use crate::base::semantics::{Constant, Math, Op, Scalar};
use crate::ir::cfg::{Fault, Kind, Operand};

const MOST_FACTORS: usize = 8;

/// A product of 64-bit factors in a wider type, shifted right. Closed forms of sums are computed so.
#[derive(Clone)]
pub struct WideProduct {
    ty: Type,
    factors: Vec<Operand>,
    shift: u32,
}

fn unsigned(ty: Scalar) -> Scalar {
    if ty.is_integer() { Scalar::integer(ty.bits(), false) } else { ty }
}

pub fn integer(ty: Scalar, value: i128) -> Operand {
    Operand::Const(Constant::integer(ty, value))
}

fn bits(ty: &Type) -> Option<u32> {
    if let Type::Integer(bits) = *ty { Some(bits) } else { None }
}

/// The high bits of its holder that a type does not use.
fn padding(ty: &Type) -> u32 {
    ty.scalar().filter(|ty| ty.is_integer()).zip(bits(ty)).map_or(0, |(holder, bits)| holder.bits() - bits)
}

impl<'a> Translator<'a> {
    /// The outer `None` is for what is not read, and the inner for a value that no variable holds.
    pub fn arithmetic(
        &mut self,
        opcode: &str,
        name: &'a str,
        cursor: &mut Cursor<'a>,
    ) -> Option<Option<(Type, Value)>> {
        let mut flags = Vec::new();
        while let Some(Token::Word(flag @ ("nuw" | "nsw" | "exact" | "disjoint" | "nneg" | "samesign"))) = cursor.peek()
        {
            flags.push(flag);
            cursor.take();
        }
        let mut ahead = *cursor;
        let wide = self.wide_product(opcode, name, &flags, &mut ahead);
        if let Some(result) = wide.filter(|result| result.is_some() || self.products[name].ty.scalar().is_none()) {
            *cursor = ahead;
            return Some(result);
        }
        let predicate = if opcode.ends_with("cmp") { cursor.word()? } else { "" };
        let (ty, a) = self.typed(cursor)?;
        let (ty, result) = if cursor.keyword("to").is_some() {
            let to = cursor.ty()?;
            if (opcode, &ty, &to) == ("bitcast", &Type::Pointer, &Type::Pointer) {
                return Some(Some((to, a)));
            }
            let result = self.convert(opcode, &flags, [&ty, &to], a[0])?;
            (to, result)
        } else if let ("fneg", Type::Float(float)) = (opcode, &ty) {
            (ty.clone(), self.out.op(Op::Neg, *float, &a))
        } else {
            let b = cursor.mark(',').and_then(|()| self.value(cursor, &ty))?;
            let both = [a[0], b[0]];
            match (opcode, &ty, &flags[..]) {
                ("icmp", Type::Pointer, []) => (Type::Integer(1), self.compare_pointers(predicate, &a, &b)?),
                ("icmp", Type::Integer(_), []) => (Type::Integer(1), self.compare(predicate, &ty, both)?),
                ("icmp", Type::Integer(_), ["samesign"]) => {
                    let zero = integer(ty.scalar()?, 0);
                    let signs = [self.compare("slt", &ty, [a[0], zero])?, self.compare("slt", &ty, [b[0], zero])?];
                    let (same, result) =
                        (self.out.op(Op::Eq, Scalar::Bool, &signs), self.compare(predicate, &ty, both)?);
                    (Type::Integer(1), self.out.poison_unless(result, same))
                }
                ("fcmp", &Type::Float(float), []) => (Type::Integer(1), self.compare_floats(predicate, float, both)?),
                (_, &Type::Float(float), []) => {
                    let ops = [
                        ("fadd", Op::Add),
                        ("fsub", Op::Sub),
                        ("fmul", Op::Mul),
                        ("fdiv", Op::Div),
                        ("frem", Op::Math(Math::Remainder)),
                    ];
                    (ty, self.out.op(ops.iter().find(|op| op.0 == opcode)?.1, float, &both))
                }
                _ => (ty.clone(), self.binary(opcode, &flags, &ty, both)?),
            }
        };
        Some(Some((ty, [result][..].into())))
    }

    /// Clears the bits that a type does not use.
    pub fn narrowed(&mut self, ty: &Type, value: Operand) -> Operand {
        let Some(holder) = ty.scalar().filter(|_| padding(ty) > 0) else { return value };
        self.out.op(Op::And, holder, &[value, integer(holder, (holder.mask() >> padding(ty)).into())])
    }

    /// Moves the sign to the top of its holder.
    fn raised(&mut self, ty: &Type, value: Operand) -> Option<Operand> {
        let holder = ty.scalar()?;
        Some(if padding(ty) == 0 {
            value
        } else {
            self.out.op(Op::Shl, holder, &[value, integer(holder, padding(ty).into())])
        })
    }

    /// An integer as a number of the type `to`, whose sign says how it is extended.
    pub fn extended(&mut self, ty: &Type, value: Operand, to: Scalar) -> Option<Operand> {
        let holder = ty.scalar().filter(|holder| !holder.is_float())?;
        let (from, value) = match (to.is_signed(), holder) {
            (true, Scalar::Bool) => return Some(self.out.select(value, integer(to, -1), integer(to, 0))),
            (true, _) if padding(ty) > 0 => {
                let raised = self.raised(ty, value)?;
                (holder, self.out.op(Op::Shr, holder, &[raised, integer(holder, padding(ty).into())]))
            }
            (true, _) => (holder, value),
            (false, _) => (unsigned(holder), value),
        };
        Some(match value {
            _ if from == to => value,
            Operand::Const(constant) => {
                Operand::Const(Op::Cast(to).apply(&[Constant::from_bits(from, constant.bits())]))
            }
            _ => self.out.op(Op::Cast(to), from, &[value]),
        })
    }

    /// Both operands as numbers of one type with this sign.
    fn as_numbers(&mut self, ty: &Type, [a, b]: [Operand; 2], signed: bool) -> Option<(Scalar, [Operand; 2])> {
        let to = Scalar::integer(ty.scalar()?.bits(), signed);
        Some((to, [self.extended(ty, a, to)?, self.extended(ty, b, to)?]))
    }

    pub fn compare(&mut self, predicate: &str, ty: &Type, both: [Operand; 2]) -> Option<Operand> {
        if let "eq" | "ne" = predicate {
            return Some(self.out.op(if predicate == "eq" { Op::Eq } else { Op::Ne }, ty.scalar()?, &both));
        }
        let (sign, order) = predicate.split_at_checked(1).filter(|(sign, _)| ["s", "u"].contains(sign))?;
        let (ty, both) = self.as_numbers(ty, both, sign == "s")?;
        self.ordered(order, ty, both)
    }

    fn ordered(&mut self, order: &str, ty: Scalar, both: [Operand; 2]) -> Option<Operand> {
        let orders = [("lt", Op::Lt), ("le", Op::Le), ("gt", Op::Gt), ("ge", Op::Ge)];
        Some(self.out.op(orders.iter().find(|known| known.0 == order)?.1, ty, &both))
    }

    fn compare_floats(&mut self, predicate: &str, ty: Scalar, [a, b]: [Operand; 2]) -> Option<Operand> {
        let opposites = [
            ("une", "oeq"),
            ("ueq", "one"),
            ("uno", "ord"),
            ("ult", "oge"),
            ("ule", "ogt"),
            ("ugt", "ole"),
            ("uge", "olt"),
        ];
        if let Some((_, opposite)) = opposites.iter().find(|pair| pair.0 == predicate) {
            let result = self.compare_floats(opposite, ty, [a, b])?;
            return Some(self.out.op(Op::Not, Scalar::Bool, &[result]));
        }
        let (join, parts) = match predicate {
            "oeq" => return Some(self.out.op(Op::Eq, ty, &[a, b])),
            "one" => (Op::Or, [[a, b], [b, a]].map(|both| self.out.op(Op::Lt, ty, &both))),
            "ord" => (Op::And, [[a, a], [b, b]].map(|both| self.out.op(Op::Eq, ty, &both))),
            _ => return self.ordered(predicate.strip_prefix('o')?, ty, [a, b]),
        };
        Some(self.out.op(join, Scalar::Bool, &parts))
    }

    fn binary(&mut self, opcode: &str, flags: &[&str], ty: &Type, both: [Operand; 2]) -> Option<Operand> {
        let (holder, width) = (ty.scalar()?, bits(ty)?);
        let op = match opcode {
            "and" => Op::And,
            "or" if flags == ["disjoint"] && width > 1 => Op::Add,
            "or" => Op::Or,
            "xor" => Op::Xor,
            _ if width == 1 => return None,
            "add" => Op::Add,
            "sub" => Op::Sub,
            "mul" => Op::Mul,
            "shl" => Op::Shl,
            "lshr" | "ashr" => Op::Shr,
            "udiv" | "sdiv" => Op::Div,
            "urem" | "srem" => Op::Rem,
            _ => return None,
        };
        let (number, [a, b]) = match op {
            Op::Shr | Op::Div | Op::Rem => self.as_numbers(ty, both, ["ashr", "sdiv", "srem"].contains(&opcode))?,
            _ => (holder, both),
        };
        let (zero, mut conditions) = (integer(number, 0), Vec::new());
        if let Op::Div | Op::Rem = op {
            let divides = self.out.op(Op::Ne, number, &[b, zero]);
            self.out.require(divides, Fault::Error("divides by zero or by poison"));
            if number.is_signed() {
                let negates = self.out.op(Op::Eq, number, &[b, integer(number, -1)]);
                let has_opposite = self.out.op(Op::Ne, number, &[a, integer(number, -1 << (width - 1))]);
                let fits = self.out.select(negates, has_opposite, Operand::Const(true.into()));
                self.out.require(fits, Fault::Error("divides the least integer by -1"));
            }
        }
        if let Op::Shl | Op::Shr = op {
            conditions.push(self.out.op(Op::Lt, unsigned(holder), &[both[1], integer(holder, width.into())]));
        }
        let result = self.out.op(op, number, &[a, b]);
        let result = self.narrowed(ty, result);
        for &flag in flags {
            let signed = flag == "nsw";
            let (checked, is_zero) = match (flag, op) {
                ("disjoint", _) if opcode == "or" => (self.out.op(Op::And, holder, &both), true),
                ("exact", Op::Div) => (self.out.op(Op::Rem, number, &[a, b]), true),
                ("exact", Op::Shr) => {
                    let power = self.out.op(Op::Shl, holder, &[integer(holder, 1), b]);
                    let mask = self.out.op(Op::Sub, holder, &[power, integer(holder, 1)]);
                    (self.out.op(Op::And, holder, &[a, mask]), true)
                }
                ("nsw" | "nuw", Op::Add | Op::Sub | Op::Mul) if opcode != "or" => {
                    (self.fits(op, ty, both, signed)?, false)
                }
                ("nsw" | "nuw", Op::Shl) => match b {
                    Operand::Const(count) if count.bits() < u64::from(width - 1) => {
                        (self.fits(Op::Mul, ty, [a, integer(holder, 1 << count.bits())], signed)?, false)
                    }
                    _ => {
                        let back = self.binary(if signed { "ashr" } else { "lshr" }, &[], ty, [result, b])?;
                        (self.out.op(Op::Eq, holder, &[back, a]), false)
                    }
                },
                _ => return None,
            };
            conditions.push(if is_zero { self.out.op(Op::Eq, number, &[checked, zero]) } else { checked });
        }
        Some(conditions.into_iter().fold(result, |result, holds| self.out.poison_unless(result, holds)))
    }

    pub fn fits(&mut self, op: Op, ty: &Type, [a, b]: [Operand; 2], signed: bool) -> Option<Operand> {
        let number = Scalar::integer(ty.scalar()?.bits(), signed);
        let both =
            [self.raised(ty, a)?, if op == Op::Mul { self.extended(ty, b, number)? } else { self.raised(ty, b)? }];
        Some(self.out.define(Scalar::Bool, Kind::Fits(op, number), &both))
    }

    fn convert(&mut self, opcode: &str, flags: &[&str], [from, to]: [&Type; 2], value: Operand) -> Option<Operand> {
        let (source, target) = (from.scalar()?, to.scalar()?);
        let mut conditions = Vec::new();
        let result = match (opcode, bits(from), bits(to)) {
            ("trunc", Some(wide), Some(narrow)) if narrow < wide => {
                let low = if narrow == 1 {
                    let bit = self.out.op(Op::And, source, &[value, integer(source, 1)]);
                    self.out.op(Op::Ne, source, &[bit, integer(source, 0)])
                } else {
                    let low = self.out.op(Op::Cast(target), source, &[value]);
                    self.narrowed(to, low)
                };
                for &flag in flags {
                    let extension = [("nuw", "zext"), ("nsw", "sext")].into_iter().find(|pair| pair.0 == flag)?.1;
                    let back = self.convert(extension, &[], [to, from], low)?;
                    conditions.push(self.out.op(Op::Eq, source, &[back, value]));
                }
                low
            }
            ("zext" | "uitofp", Some(_), _) if flags == ["nneg"] => {
                conditions.push(self.compare("sge", from, [value, integer(source, 0)])?);
                self.convert(if opcode == "zext" { "zext" } else { "sitofp" }, &[], [from, to], value)?
            }
            _ if !flags.is_empty() => return None,
            ("zext" | "sext", Some(narrow), Some(wide)) if narrow < wide => {
                let extended = self.extended(from, value, Scalar::integer(target.bits(), opcode == "sext"))?;
                if opcode == "sext" { self.narrowed(to, extended) } else { extended }
            }
            ("uitofp" | "sitofp", Some(_), None) => {
                let number = Scalar::integer(source.bits(), opcode == "sitofp");
                let value = self.extended(from, value, number)?;
                self.out.op(Op::Cast(target), number, &[value])
            }
            ("fptoui" | "fptosi", None, Some(_)) => {
                let number = Scalar::integer(to.whole_bytes()?.bits(), opcode == "fptosi");
                let (least, greatest) = number.limits();
                let [below, least, above] =
                    [least - 1, least, greatest + 1].map(|end| Operand::Const(Constant::float(source, end as f64)));
                // The first bound may round to the second.
                let reaches =
                    [self.out.op(Op::Lt, source, &[below, value]), self.out.op(Op::Le, source, &[least, value])];
                conditions.extend([
                    self.out.op(Op::Or, Scalar::Bool, &reaches),
                    self.out.op(Op::Lt, source, &[value, above]),
                ]);
                self.out.op(Op::Cast(number), source, &[value])
            }
            ("fpext" | "fptrunc", None, None) => self.out.op(Op::Cast(target), source, &[value]),
            ("bitcast", ..) if from.whole_bytes()?.bits() == to.whole_bytes()?.bits() => {
                self.out.op(Op::Bitcast(target), source, &[value])
            }
            _ => return None,
        };
        Some(conditions.into_iter().fold(result, |result, holds| self.out.poison_unless(result, holds)))
    }

    /// Notes a step of `trunc (lshr (mul (zext a) (zext b)) s)` in a type of an odd width, and computes the last.
    fn wide_product(
        &mut self,
        opcode: &str,
        name: &'a str,
        flags: &[&str],
        cursor: &mut Cursor<'a>,
    ) -> Option<Option<(Type, Value)>> {
        let ty = cursor.ty()?;
        let known =
            |cursor: &mut Cursor<'a>| self.products.get(cursor.local()?).filter(|known| known.ty == ty).cloned();
        let product = match (opcode, flags) {
            ("mul", []) => {
                let (a, (), b) = (known(cursor)?, cursor.mark(',')?, known(cursor)?);
                let factors = [a.factors, b.factors].concat();
                (a.shift + b.shift == 0 && factors.len() <= MOST_FACTORS).then_some(WideProduct {
                    ty,
                    factors,
                    shift: 0,
                })?
            }
            ("lshr", []) => {
                let (product, ()) = (known(cursor).filter(|product| product.shift == 0)?, cursor.mark(',')?);
                WideProduct { shift: cursor.number().filter(|shift| (1..=8).contains(shift))?, ..product }
            }
            ("trunc", [] | ["nuw"]) if ty.whole_bytes().is_none() => {
                let (product, (), to) = (known(cursor)?, cursor.keyword("to")?, cursor.ty()?);
                let (left, narrow) =
                    (bits(&ty)?.checked_sub(product.shift)?, to.whole_bytes().filter(|to| to.is_integer())?);
                (left == narrow.bits() || left > narrow.bits() && flags.is_empty()).then_some(())?;
                let high = self.shifted(&product);
                return Some(Some((to, [self.out.op(Op::Cast(narrow), Scalar::I64, &[high])][..].into())));
            }
            ("zext", [] | ["nneg"]) | ("trunc", []) => {
                let (value, (), to) = (self.value(cursor, &ty)?[0], cursor.keyword("to")?, cursor.ty()?);
                let (from, wide) = (ty.whole_bytes().filter(|from| from.is_integer())?, bits(&to)?);
                (!wide.is_power_of_two() && wide > 8 && (wide > from.bits()) == (opcode == "zext")).then_some(())?;
                let mut factor = self.extended(&ty, value, Scalar::U64)?;
                if !flags.is_empty() {
                    let is_natural = self.compare("sge", &ty, [value, integer(from, 0)])?;
                    factor = self.out.poison_unless(factor, is_natural);
                }
                WideProduct { ty: to, factors: vec![factor], shift: 0 }
            }
            _ => return None,
        };
        self.products.insert(name, product);
        Some(None)
    }

    /// Multiplies numbers of the form `high * 2^shift + low`, and gives the low 64 bits of the product's `high`.
    fn shifted(&mut self, product: &WideProduct) -> Operand {
        let mut op = |op: Op, a: Operand, b: Operand| self.out.op(op, Scalar::U64, &[a, b]);
        let (shift, mask) = (Operand::index(product.shift.into()), Operand::index((1 << product.shift) - 1));
        let (mut high, mut low) = (op(Op::Shr, product.factors[0], shift), op(Op::And, product.factors[0], mask));
        for &factor in &product.factors[1..] {
            let (other_high, other_low) = (op(Op::Shr, factor, shift), op(Op::And, factor, mask));
            let (upper, mixed, lower) =
                (op(Op::Mul, high, factor), op(Op::Mul, low, other_high), op(Op::Mul, low, other_low));
            let (sum, carry) = (op(Op::Add, upper, mixed), op(Op::Shr, lower, shift));
            (high, low) = (op(Op::Add, sum, carry), op(Op::And, lower, mask));
        }
        high
    }
}
