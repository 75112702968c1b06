//! Sizes as products of numbered values, so that `reshape` can see which dimensions of two shapes belong together.

use rustc_hash::FxHashMap;

use super::bounds::Bounds;
use crate::base::semantics::{Op, Scalar};
use crate::ir::tree::{ArrayId, Expr, ExprKind, VarId};

/// A longer product counts as a value of its own, since each `let y = x * x;` would double it.
const MAX_FACTORS: usize = 32;

/// Equal products have equal values, modulo 2^64.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Product {
    coefficient: i64,
    /// In ascending order.
    factors: Vec<u32>,
}

#[derive(PartialEq, Eq, Hash)]
enum Key {
    Variable(VarId),
    Size(ArrayId, usize),
    Op(Op, Vec<Product>),
}

#[derive(Default)]
pub struct Products {
    known: FxHashMap<Key, Product>,
    numbers: u32,
}

impl Products {
    pub fn define_variable(&mut self, variable: VarId, value: &Expr, bounds: &Bounds) {
        let product = self.of(value, bounds);
        self.known.insert(Key::Variable(variable), product);
    }

    pub fn define_size(&mut self, array: ArrayId, dimension: usize, size: &Expr, bounds: &Bounds) {
        let product = self.of(size, bounds);
        self.known.insert(Key::Size(array, dimension), product);
    }

    pub fn of_all(&mut self, factors: &[Expr], bounds: &Bounds) -> Product {
        let mut product = Product { coefficient: 1, factors: Vec::new() };
        for factor in factors {
            let Product { coefficient, factors } = self.of(factor, bounds);
            product.coefficient = product.coefficient.wrapping_mul(coefficient);
            product.factors.extend(factors);
        }
        product.factors.sort_unstable();
        if product.factors.len() > MAX_FACTORS { self.fresh() } else { product }
    }

    fn of(&mut self, expr: &Expr, bounds: &Bounds) -> Product {
        let key = match &expr.kind {
            _ if expr.ty != Scalar::I64 => return self.fresh(),
            ExprKind::Op(Op::Mul, operands, _) => return self.of_all(operands, bounds),
            ExprKind::Op(op, operands, _) => Key::Op(*op, operands.iter().map(|it| self.of(it, bounds)).collect()),
            _ if let Some(coefficient) = bounds.constant(expr) => return Product { coefficient, factors: Vec::new() },
            ExprKind::Extent(parts, _) if bounds.constant(&parts[0]) == Some(0) => return self.of(&parts[1], bounds),
            ExprKind::Variable(variable) if bounds.of_variable(*variable).is_some() => Key::Variable(*variable),
            ExprKind::Length(view, dimension) if view.is_whole() => Key::Size(view.array, *dimension),
            _ => return self.fresh(),
        };
        let fresh = self.fresh();
        self.known.entry(key).or_insert(fresh).clone()
    }

    fn fresh(&mut self) -> Product {
        self.numbers += 1;
        Product { coefficient: 1, factors: vec![self.numbers] }
    }
}
