//! Conjunctions built from rows, against enumeration.

use fastrand::Rng;
use loopc::presburger::{Budget, Int, IntegerRelation, OutOfBudget, Space};

fn value(row: &[i64], point: &[Int]) -> Int {
    row[1..].iter().zip(point).fold(Int::from(row[0]), |sum, (&factor, x)| &sum + &(&Int::from(factor) * x))
}

struct Rows {
    dims: usize,
    equalities: Vec<Vec<i64>>,
    inequalities: Vec<Vec<i64>>,
}

impl Rows {
    /// Strips, half-spaces and equalities with coefficients up to `size`.
    fn random(rng: &mut Rng, dims: usize, size: i64) -> Rows {
        let mut rows = Rows { dims, equalities: Vec::new(), inequalities: Vec::new() };
        for _ in 0..rng.usize(1..=dims + 1) {
            let row: Vec<i64> = (0..=dims).map(|_| if rng.u8(..4) == 0 { 0 } else { rng.i64(-size..=size) }).collect();
            let mut opposite: Vec<i64> = row.iter().map(|entry| -entry).collect();
            opposite[0] = opposite[0].saturating_add(rng.i64(0..=size));
            match rng.u8(..8) {
                0 => rows.equalities.push(row),
                1..=3 => rows.inequalities.push(row),
                _ => rows.inequalities.extend([row, opposite]),
            }
        }
        rows
    }

    fn holds_at(&self, point: &[Int]) -> bool {
        self.equalities.iter().all(|row| value(row, point) == Int::from(0))
            && self.inequalities.iter().all(|row| value(row, point) >= Int::from(0))
    }

    fn has_point_within(&self, radius: i64) -> bool {
        let side = 2 * radius + 1;
        (0..side.pow(self.dims as u32)).any(|code| {
            let point = (0..self.dims as u32).map(|dim| Int::from(code / side.pow(dim) % side - radius));
            self.holds_at(&point.collect::<Vec<_>>())
        })
    }

    /// Checks that a sample is a solution and that emptiness agrees, and returns whether there is one.
    fn solve(&self) -> bool {
        let mut set = IntegerRelation::universe(Space::set(0, self.dims));
        self.equalities.iter().for_each(|row| set.add_equality(row));
        self.inequalities.iter().for_each(|row| set.add_inequality(row));
        let sample = set.sample(&mut Budget::default()).unwrap();
        assert_eq!(set.is_empty(&mut Budget::default()), Ok(sample.is_none()), "{set:?}");
        assert!(sample.as_ref().is_none_or(|point| self.holds_at(point)), "{set:?} at {sample:?}");
        sample.is_some()
    }
}

#[test]
fn emptiness_agrees_with_enumeration_at_every_size_of_coefficient() {
    let mut rng = Rng::with_seed(1);
    let mut empty = 0;
    for round in 0..1200 {
        let dims = rng.usize(1..=4);
        let mut rows = Rows::random(&mut rng, dims, [2, 9, 1000, i64::MAX][round % 4]);
        let unboxed = rows.solve();
        for (dim, sign) in (1..=dims).flat_map(|dim| [(dim, 1), (dim, -1)]) {
            rows.inequalities.push((0..=dim).map(|at| if at == 0 { 2 } else { sign * i64::from(at == dim) }).collect());
        }
        let expected = rows.has_point_within(2);
        assert_eq!(rows.solve(), expected, "round {round}");
        assert!(unboxed || !expected, "round {round}");
        empty += usize::from(!expected);
    }
    assert!((300..900).contains(&empty), "{empty}");
}

#[test]
fn a_skewed_unbounded_prism_without_points_is_empty() {
    // The parallelogram of Pugh's "Omega test nightmare", in x - 1000z and y + 77z.
    let skew = |[constant, x, y]: [i64; 3]| vec![constant, x, y, 77 * y - 1000 * x];
    let sides = [[-27, 11, 13], [45, -11, -13], [10, 7, -9], [4, -7, 9]];
    let mut rows = Rows { dims: 3, equalities: Vec::new(), inequalities: sides.map(skew).to_vec() };
    rows.inequalities.push(vec![-5, 3, 0, 2]);
    assert!(!rows.solve());
    rows.inequalities[3][0] = 5;
    assert!(rows.solve());
}

#[test]
fn a_witness_is_small_and_a_spent_budget_is_no_answer() {
    // a[i] is written and a[j + 1] is read, for 0 <= i, j < n <= 2^40.
    let access = |offset: i64| {
        let mut access = IntegerRelation::universe(Space::relation(1, 1, 1));
        access.add_equality(&[offset, 0, 1, -1]);
        [&[0, 0, 1][..], &[-1, 1, -1], &[1 << 40, -1]].iter().for_each(|row| access.add_inequality(row));
        access
    };
    let mut flipped = access(0).compose(&access(1).inverse());
    flipped.add_inequality(&[-1, 0, 1, -1]);
    assert_eq!(flipped.sample(&mut Budget::default()), Ok(Some([2, 1, 0].map(Int::from).to_vec())));
    assert_eq!(flipped.is_empty(&mut Budget::new(1)), Err(OutOfBudget));
}

/// Emptiness is decided on 16-bit coefficients while they fit, and a sample never is.
#[test]
fn emptiness_agrees_with_samples_at_the_limits_of_narrow_rows() {
    let mut rng = Rng::with_seed(4);
    let mut empty = 0;
    for round in 0..3000 {
        let dims = rng.usize(2..=18);
        let mut rows = Rows { dims, equalities: Vec::new(), inequalities: Vec::new() };
        let size = [2, 5, 200, 1 << 14, 1 << 15][round % 5];
        for _ in 0..rng.usize(..=2 * dims + 4) {
            let mut row = vec![0; 1 + dims];
            row[0] = rng.i64(-2..=6) << [0, 0, 0, 0, 0, 0, 0, 44][rng.usize(..8)];
            for _ in 0..2 {
                row[rng.usize(1..=dims)] =
                    if rng.u8(..6) == 0 { size - rng.i64(0..=1) } else { 1 } * (2 * rng.i64(0..=1) - 1);
            }
            if rng.u8(..10) == 0 { &mut rows.equalities } else { &mut rows.inequalities }.push(row);
        }
        empty += usize::from(!rows.solve());
    }
    assert!((500..2500).contains(&empty), "{empty} were empty");
}
