//! The values on which an axiom is tried.

use fastrand::Rng;

use crate::base::semantics::{Constant, Op, Scalar};

/// Every value of a `bool` or a narrow integer type.
pub fn every_value(ty: Scalar) -> Vec<Constant> {
    (0..1 << information(ty)).map(|bits| Constant::from_bits(ty, bits)).collect()
}

/// The bits that it takes to tell a type's values apart.
pub fn information(ty: Scalar) -> u32 {
    if ty == Scalar::Bool { 1 } else { ty.bits() }
}

/// The values of a type at which equations tend to break, simplest first.
pub fn edges(ty: Scalar, named: &[Constant]) -> Vec<Constant> {
    if ty == Scalar::Bool {
        return vec![false.into(), true.into()];
    }
    let convert = |value: Constant| Op::Cast(ty).apply(&[value]);
    let mut values = [0_i64, 1, -1, 2, -2, 3].map(|small| convert(small.into())).to_vec();
    if ty.is_float() {
        values.extend(
            [-0.0, f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 0.1, 0.5, -2.5, 1e30].map(|x| convert(x.into())),
        );
        let greatest = convert(f64::INFINITY.into()).bits() - 1;
        let sign = 1 << (ty.bits() - 1);
        values.extend([1, greatest, sign | 1, sign | greatest].map(|bits| Constant::from_bits(ty, bits)));
    } else {
        let ((least, greatest), width) = (ty.limits(), i128::from(ty.bits()));
        let half = 1 << (width / 2);
        let edges = [
            least,
            greatest,
            least + 1,
            greatest - 1,
            greatest / 2,
            greatest / 2 + 1,
            width - 1,
            width,
            half - 1,
            half,
        ];
        values.extend(edges.map(|value| Constant::integer(ty, value)));
    }
    for value in named.iter().filter(|value| value.ty() != Scalar::Bool) {
        values.extend([0, 1, -1].map(|step| Constant::from_bits(ty, convert(*value).bits().wrapping_add_signed(step))));
    }
    let mut seen = rustc_hash::FxHashSet::default();
    values.retain(|value| seen.insert(*value));
    values
}

/// Every choice of one value from each pool; the first pool changes fastest.
pub fn combinations(pools: &[Vec<Constant>]) -> impl Iterator<Item = Vec<Constant>> {
    let count = pools.iter().fold(1_usize, |count, pool| count.saturating_mul(pool.len()));
    (0..count).map(|mut number| {
        let pick = |pool: &Vec<Constant>| {
            let value = pool[number % pool.len()];
            number /= pool.len();
            value
        };
        pools.iter().map(pick).collect()
    })
}

pub fn random_values(pools: &[Vec<Constant>], rng: &mut Rng) -> Vec<Constant> {
    let mut values: Vec<Constant> = Vec::new();
    for pool in pools {
        let ty = pool[0].ty();
        values.push(match rng.u8(..6) {
            0 | 1 => pool[rng.usize(..pool.len())],
            // A `where` often asks for two values to be equal.
            2 if let Some(&last) = values.last().filter(|last| last.ty() == ty) => last,
            2 | 3 if ty.is_float() => Constant::float(ty, (rng.f64() - 0.5) * 200.0),
            2 => Constant::integer(ty, rng.i128(-100..=100)),
            3 => Constant::integer(ty, (rng.i64(..) >> rng.u32(..64)).into()),
            _ => Constant::from_bits(ty, rng.u64(..)),
        });
    }
    values
}
