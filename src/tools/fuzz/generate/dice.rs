//! Seeded choices.

use std::cell::RefCell;

use crate::base::semantics::Scalar;

pub struct Dice {
    /// In a cell, so that choices can nest in one expression.
    rng: RefCell<fastrand::Rng>,
    /// The chance of a slip, in percent. Some programs have none, and some have many.
    wildness: u32,
}

impl Dice {
    pub fn new(seed: u64) -> Dice {
        let mut dice = Dice { rng: RefCell::new(fastrand::Rng::with_seed(seed)), wildness: 0 };
        dice.wildness = dice.weighted(&[(30, 0), (35, 5), (25, 12), (10, 30)]);
        dice
    }

    /// Both ends are included.
    pub fn between(&self, least: i64, most: i64) -> i64 {
        self.rng.borrow_mut().i64(least..=most)
    }

    pub fn below(&self, count: usize) -> usize {
        self.between(0, count as i64 - 1) as usize
    }

    pub fn chance(&self, percent: u32) -> bool {
        self.below(100) < percent as usize
    }

    /// Whether to stray from the form that a transformation looks for.
    pub fn slips(&self) -> bool {
        self.chance(self.wildness)
    }

    pub fn pick<T: Clone>(&self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    pub fn weighted<T: Clone>(&self, choices: &[(u32, T)]) -> T {
        let mut roll = self.below(choices.iter().map(|&(weight, _)| weight as usize).sum());
        for (weight, choice) in choices {
            match roll.checked_sub(*weight as usize) {
                Some(rest) => roll = rest,
                None => return choice.clone(),
            }
        }
        unreachable!("the roll is below the sum of the weights")
    }

    pub fn shuffle<T>(&self, items: &mut [T]) {
        self.rng.borrow_mut().shuffle(items);
    }

    /// Resolves each `` `usual~slip~slip` `` and each `` `any¦other¦one` `` in a template. The usual part may be a choice.
    pub fn resolve(&self, template: &str) -> String {
        let any = |choices: &str| self.pick(&choices.split('¦').collect::<Vec<_>>()).to_owned();
        let choose = |choices: &str| match choices.split('~').collect::<Vec<_>>()[..] {
            [_, ref slips @ ..] if !slips.is_empty() && self.slips() => self.pick(slips).to_owned(),
            [usual, _, ..] if !usual.contains('¦') => usual.to_owned(),
            ref all => any(all[0]),
        };
        template
            .split('`')
            .enumerate()
            .map(|(k, part)| if k % 2 == 0 { part.to_owned() } else { choose(part) })
            .collect()
    }

    pub fn integer_type(&self) -> Scalar {
        if self.chance(30) { Scalar::I64 } else { self.pick(&Scalar::ALL[..8]) }
    }

    pub fn number_type(&self) -> Scalar {
        if self.chance(40) { self.pick(&[Scalar::F64, Scalar::F32]) } else { self.integer_type() }
    }

    /// A limit of the type, a power of two, or a neighbour of those.
    pub fn edge_integer(&self, ty: Scalar) -> i128 {
        let (least, most) = ty.limits();
        let power = 1i128 << self.below(ty.bits() as usize);
        let near = self.pick(&[least, most, 0, power, power, -power]) + i128::from(self.pick(&[0, 0, 1, -1]));
        near.clamp(least, most)
    }
}
