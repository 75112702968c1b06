//! Random conditions on a symbol `n` and two dimensions `i` and `j`, with an evaluator that shares nothing with the
//! library.

use fastrand::Rng;
use loopc::presburger::{Budget, Int, PresburgerRelation};

/// Bounded sets keep their dimensions within this distance of the origin.
pub const RADIUS: i128 = 2;

/// The values of `n`, `i` and `j`.
pub type Point = [i128; 3];

/// Where the numbers of a test lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    Small,
    /// The origin is moved to the edge of 64 bits, so that the box of points straddles it.
    FarAway,
    /// Coefficients are close to multiples of 2^62.
    Steep,
}

impl Scale {
    fn origin(self) -> Point {
        if self == Scale::FarAway { [1, 1, -1].map(|sign| sign * i128::from(i64::MAX)) } else { [0; 3] }
    }

    /// A point in the library's coordinates.
    pub fn place(self, point: Point) -> Vec<Int> {
        point.iter().zip(self.origin()).map(|(value, origin)| (value + origin).to_string().parse().unwrap()).collect()
    }
}

#[derive(Clone)]
pub struct Affine {
    constant: i128,
    factors: Point,
}

impl Affine {
    fn random(rng: &mut Rng, scale: Scale, has_symbol: bool) -> Affine {
        let mut number = |size: i128| match scale {
            Scale::Steep => (rng.i128(-size..=size) << 62) + rng.i128(-2..=2),
            _ => rng.i128(-size..=size),
        };
        Affine { constant: number(4), factors: [if has_symbol { number(1) } else { 0 }, number(3), number(3)] }
    }

    fn at(&self, point: Point) -> i128 {
        self.constant + self.factors.iter().zip(point).map(|(factor, value)| factor * value).sum::<i128>()
    }

    fn text(&self, scale: Scale) -> String {
        let terms =
            (0..3).map(|at| format!(" + {}*({} - {})", self.factors[at], ["n", "i", "j"][at], scale.origin()[at]));
        format!("({}{})", self.constant, terms.collect::<String>())
    }
}

#[derive(Clone)]
pub enum Condition {
    Compare(Affine, &'static str),
    /// `a mod k = 1`
    Residue(Affine, i128),
    /// `floor(a/k) <= b`
    FloorAtMost(Affine, i128, Affine),
    /// `exists (q : a <= k*q and (k + 1)*q <= b)`, where `q` is no division.
    Between(Affine, i128, Affine),
    Not(Box<Condition>),
    And(Box<[Condition; 2]>),
    Or(Box<[Condition; 2]>),
}

impl Condition {
    pub fn random(rng: &mut Rng, scale: Scale, has_symbol: bool, depth: u32) -> Condition {
        let mut deeper = rng.fork();
        let mut part = || Condition::random(&mut deeper, scale, has_symbol, depth - 1);
        let [a, b] = [(); 2].map(|()| Affine::random(rng, scale, has_symbol));
        let k = rng.i128(2..=4);
        match rng.u8(if depth == 0 { 0..8 } else { 6..16 }) {
            0 => Condition::Residue(a, k),
            1 => Condition::FloorAtMost(a, k, b),
            2 => Condition::Between(a, k, b),
            3..8 => Condition::Compare(a, rng.choice(["<", "<=", ">", ">=", "<", ">=", "=", "!="]).unwrap()),
            8..10 => Condition::Not(Box::new(part())),
            10..13 => Condition::And(Box::new([part(), part()])),
            _ => Condition::Or(Box::new([part(), part()])),
        }
    }

    /// The same within [`RADIUS`].
    pub fn bounded(self) -> Condition {
        [[0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1]].into_iter().fold(self, |inner, factors| {
            Condition::And(Box::new([inner, Condition::Compare(Affine { constant: RADIUS, factors }, ">=")]))
        })
    }

    pub fn holds(&self, point: Point) -> bool {
        match self {
            Condition::Compare(a, "!=") => a.at(point) != 0,
            Condition::Compare(a, operator) => operator.contains(['<', '=', '>'][(a.at(point).signum() + 1) as usize]),
            Condition::Residue(a, k) => a.at(point).rem_euclid(*k) == 1,
            Condition::FloorAtMost(a, k, b) => a.at(point).div_euclid(*k) <= b.at(point),
            Condition::Between(a, k, b) => a.at(point) <= k * b.at(point).div_euclid(k + 1),
            Condition::Not(inner) => !inner.holds(point),
            Condition::And(parts) => parts.iter().all(|part| part.holds(point)),
            Condition::Or(parts) => parts.iter().any(|part| part.holds(point)),
        }
    }

    pub fn text(&self, scale: Scale) -> String {
        match self {
            Condition::Compare(a, operator) => format!("{} {operator} 0", a.text(scale)),
            Condition::Residue(a, k) => format!("{} mod {k} = 1", a.text(scale)),
            Condition::FloorAtMost(a, k, b) => format!("floor({}/{k}) <= {}", a.text(scale), b.text(scale)),
            Condition::Between(a, k, b) => {
                format!("exists (q : {} <= {k}q and {}q <= {})", a.text(scale), k + 1, b.text(scale))
            }
            Condition::Not(inner) => format!("not ({})", inner.text(scale)),
            Condition::And(parts) => format!("({}) and ({})", parts[0].text(scale), parts[1].text(scale)),
            Condition::Or(parts) => format!("({}) or ({})", parts[0].text(scale), parts[1].text(scale)),
        }
    }
}

/// The box in which results are compared: one step wider than a bounded set.
pub fn points() -> impl Iterator<Item = Point> {
    (-1..=1).flat_map(|n| values().flat_map(move |i| values().map(move |j| [n, i, j])))
}

pub fn values() -> std::ops::RangeInclusive<i128> {
    -RADIUS - 1..=RADIUS + 1
}

pub fn read(text: &str) -> PresburgerRelation {
    text.parse().unwrap_or_else(|error| panic!("{error} in {text}"))
}

pub fn budget() -> Budget {
    Budget::default()
}
