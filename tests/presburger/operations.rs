//! Every operation on unions, against enumeration of a box.

use fastrand::Rng;
use loopc::presburger::{Budget, ConstantBounds, Error, Int, IntegerRelation, PresburgerRelation, Space, TextError};

use crate::model::{Condition, Point, RADIUS, Scale, budget, points, read, values};

struct Trial {
    rng: Rng,
    scale: Scale,
    budget: Budget,
}

impl Trial {
    fn condition(&mut self) -> Condition {
        let (has_symbol, depth) = (self.rng.u8(..3) > 0, if self.scale == Scale::Steep { 1 } else { 2 });
        Condition::random(&mut self.rng, self.scale, has_symbol, depth)
    }

    /// The points of a condition, with the given tuples over `i` and `j`.
    fn build(&self, tuples: &str, condition: &Condition) -> Result<PresburgerRelation, Error> {
        let text = format!("[n] -> {{ {tuples} : {} }}", condition.text(self.scale));
        let query = loopc::presburger::Query::parse(&text, &mut self.budget.clone());
        if query.is_err_and(|TextError { message, .. }| message.contains("budget")) {
            return Err(Error::OutOfBudget);
        }
        Ok(read(&text))
    }

    fn set(&mut self) -> Result<(Condition, PresburgerRelation), Error> {
        let condition = self.condition();
        self.build("[i, j]", &condition).map(|set| (condition, set))
    }

    fn bounded(&mut self, tuples: &str) -> Result<(Condition, PresburgerRelation), Error> {
        let condition = self.condition().bounded();
        self.build(tuples, &condition).map(|set| (condition, set))
    }

    /// Checks a result as a user gets it: simplified, written and read again. Its columns are the `axes` of a point.
    fn check(&mut self, result: &PresburgerRelation, axes: &[usize], expected: impl Fn(Point) -> bool) -> Outcome {
        let simplified = result.simplify(&mut self.budget)?;
        assert!(simplified.pieces().iter().all(|piece| piece.is_empty(&mut budget()) == Ok(false)), "{simplified}");
        let text = simplified.to_string();
        let reread = read(&text);
        for point in points().filter(|point| (0..3).all(|axis| axes.contains(&axis) || point[axis] == 0)) {
            let placed = self.scale.place(point);
            let placed: Vec<Int> = axes.iter().map(|&axis| placed[axis].clone()).collect();
            assert_eq!(reread.contains(&placed, &mut budget()), Ok(expected(point)), "{point:?} in {text}");
        }
        Ok(())
    }
}

type Outcome = Result<(), Error>;

const ALL: &[usize] = &[0, 1, 2];

/// Runs seeded trials at each scale. Only steep ones may run out of budget, and most of those must not.
fn for_all(rounds: u64, property: impl Fn(&mut Trial) -> Outcome) {
    let mut unanswered = 0;
    for (scale, rounds) in [(Scale::Small, rounds), (Scale::FarAway, rounds / 3), (Scale::Steep, rounds / 3)] {
        for seed in 0..rounds {
            println!("{scale:?}, seed {seed}");
            let budget = if scale == Scale::Steep { Budget::new(100_000) } else { budget() };
            match property(&mut Trial { rng: Rng::with_seed(seed), scale, budget }) {
                Err(Error::OutOfBudget) if scale == Scale::Steep => unanswered += 1,
                outcome => outcome.unwrap(),
            }
        }
    }
    assert!(unanswered <= rounds / 6, "{unanswered} steep trials ran out of budget");
}

#[test]
fn union_and_intersection() {
    for_all(54, |trial| {
        let ((p, a), (q, b)) = (trial.set()?, trial.set()?);
        trial.check(&a.union(&b)?, ALL, |x| p.holds(x) || q.holds(x))?;
        let both = a.intersect(&b, &mut trial.budget)?;
        trial.check(&both, ALL, |x| p.holds(x) && q.holds(x))
    });
}

#[test]
fn difference_and_complement() {
    for_all(72, |trial| {
        let ((p, a), (q, b)) = (trial.set()?, trial.set()?);
        let (difference, complement) = (a.subtract(&b, &mut trial.budget)?, b.complement(&mut trial.budget)?);
        trial.check(&difference, ALL, |x| p.holds(x) && !q.holds(x))?;
        trial.check(&complement, ALL, |x| !q.holds(x))
    });
}

#[test]
fn emptiness_samples_subsets_and_equality() {
    for_all(135, |trial| {
        let ((p, a), (q, b)) = (trial.bounded("[i, j]")?, trial.bounded("[i, j]")?);
        let [low, high] = [-1, 1].map(|n| trial.scale.place([n, 0, 0]).swap_remove(0));
        let (few_symbols, budget) = (read(&format!("[n] -> {{ [i, j] : {low} <= n <= {high} }}")), &mut trial.budget);
        let (a, b) = (a.intersect(&few_symbols, budget)?, b.intersect(&few_symbols, budget)?);
        let both = a.intersect(&b, budget)?;
        let members: Vec<_> = points().filter(|&x| p.holds(x) && q.holds(x)).map(|x| trial.scale.place(x)).collect();
        assert_eq!(both.is_empty(budget)?, members.is_empty());
        assert!(both.sample(budget)?.map_or(members.is_empty(), |point| members.contains(&point)));
        assert_eq!(a.is_subset(&b, budget)?, points().all(|x| !p.holds(x) || q.holds(x)));
        assert_eq!(a.is_equal(&b, budget)?, points().all(|x| p.holds(x) == q.holds(x)));
        assert!(a.is_equal(&a.subtract(&b, budget)?.union(&both)?, budget)?);
        Ok(())
    });
}

#[test]
fn inverse_domain_range_and_projection() {
    for_all(72, |trial| {
        let (p, relation) = trial.bounded("[i] -> [j]")?;
        trial.check(&relation.inverse(), &[0, 2, 1], |x| p.holds(x))?;
        let has_image = |[n, i, _]: Point| values().any(|j| p.holds([n, i, j]));
        trial.check(&relation.domain(), &[0, 1], has_image)?;
        trial.check(&relation.project_out(1..2)?, &[0, 1], has_image)?;
        trial.check(&relation.range(), &[0, 2], |[n, _, j]| values().any(|i| p.holds([n, i, j])))?;
        let unrelated = relation.domain().complement(&mut trial.budget)?;
        trial.check(&unrelated, &[0, 1], |x| !has_image(x))
    });
}

#[test]
fn composition_and_application() {
    for_all(54, |trial| {
        let ((p, first), (q, second)) = (trial.bounded("[i] -> [j]")?, trial.bounded("[j] -> [i]")?);
        let composed = first.compose(&second, &mut trial.budget)?;
        let reaches = |n, from, to| values().any(|j| p.holds([n, from, j]) && q.holds([n, to, j]));
        for [n, from, to] in points() {
            let mut point = trial.scale.place([n, from, 0]);
            point[2] = trial.scale.place([n, to, 0]).swap_remove(1);
            assert_eq!(composed.contains(&point, &mut budget()), Ok(reaches(n, from, to)), "{point:?} in {composed}");
        }
        let image = first.range().apply(&second, &mut trial.budget)?;
        trial.check(&image, &[0, 1], |[n, to, _]| values().any(|from| reaches(n, from, to)))
    });
}

#[test]
fn coalescing_and_simplifying_in_a_context() {
    for_all(54, |trial| {
        let ((p, a), (q, b)) = (trial.set()?, trial.set()?);
        let budget = &mut trial.budget;
        let split = a.subtract(&b, budget)?.union(&a.intersect(&b, budget)?)?;
        let (coalesced, gist) = (split.coalesce(budget)?, a.gist(&b, budget)?);
        assert!(coalesced.pieces().len() <= split.pieces().len());
        let in_context = gist.intersect(&b, budget)?;
        trial.check(&coalesced, ALL, |x| p.holds(x))?;
        trial.check(&in_context, ALL, |x| p.holds(x) && q.holds(x))
    });
}

#[test]
fn lexicographic_optima_of_sets() {
    for_all(72, |trial| {
        let (p, set) = trial.bounded("[i, j]")?;
        let members = |n| points().filter(|&x| p.holds(x)).filter(move |x| x[0] == n);
        let (first, last) = (set.lexmin(&mut trial.budget)?, set.lexmax(&mut trial.budget)?);
        assert!(first.unbounded.union(&last.unbounded)?.is_empty(&mut trial.budget)?);
        let [least, greatest] = [[-1, 0, 1].map(|n| members(n).min()), [-1, 0, 1].map(|n| members(n).max())];
        trial.check(&first.optimum, ALL, |x| least.contains(&Some(x)))?;
        trial.check(&last.optimum, ALL, |x| greatest.contains(&Some(x)))
    });
}

#[test]
fn lexicographic_minima_of_unbounded_relations() {
    for_all(90, |trial| {
        if trial.scale == Scale::Steep {
            trial.scale = Scale::Small;
        }
        let p = trial.condition();
        let first = trial.build("[i] -> [j]", &p)?.lexmin(&mut budget())?;
        // Beyond 150, the conditions repeat with a period of at most 60.
        let goes_on = |[n, i, _]: Point| (-210..-150).any(|j| p.holds([n, i, j]));
        trial.budget = budget();
        trial.check(&first.unbounded, &[0, 1], goes_on)?;
        trial.check(&first.optimum, ALL, |[n, i, j]| p.holds([n, i, j]) && !(-210..j).any(|less| p.holds([n, i, less])))
    });
}

#[test]
fn an_unbounded_piece_loses_to_one_that_starts_earlier() {
    for_all(45, |trial| {
        if trial.scale == Scale::Steep {
            (trial.scale, trial.budget) = (Scale::Small, budget());
        }
        let p = trial.condition();
        let [low, high] = [-RADIUS, RADIUS].map(|i| trial.scale.place([0, i, 0]).swap_remove(1));
        let band = read(&format!("{{ [i, j] : {low} <= i <= {high} }}"));
        let first = trial.build("[i, j]", &p)?.intersect(&band, &mut budget())?.lexmin(&mut budget())?;
        let least = [-1, 0, 1]
            .map(|n| (-RADIUS..=RADIUS).flat_map(|i| (-210..=210).map(move |j| [n, i, j])).find(|&x| p.holds(x)));
        trial.check(&first.unbounded, &[0], |[n, ..]| least.iter().flatten().any(|x| x[0] == n && x[2] < -150))?;
        trial.check(&first.optimum, ALL, |x| least.contains(&Some(x)))
    });
}

#[test]
fn functions_have_the_values_of_the_optima() {
    for_all(54, |trial| {
        let ((p, set), (q, relation)) = (trial.bounded("[i, j]")?, trial.bounded("[i] -> [j]")?);
        let first = set.lexmin_function(&mut trial.budget)?.optimum;
        let last = relation.dim_max(0, &mut trial.budget)?.optimum;
        let place = |point: Point, axes: std::ops::Range<usize>| trial.scale.place(point)[axes].to_vec();
        for x in points().filter(|x| x[2] == 0) {
            let least = points().find(|&y| y[0] == x[0] && p.holds(y));
            assert_eq!(first.value_at(&place(x, 0..1), &mut budget())?, least.map(|y| place(y, 1..3)), "{first}");
            let greatest = values().rev().map(|j| [x[0], x[1], j]).find(|&y| q.holds(y));
            assert_eq!(last.value_at(&place(x, 0..2), &mut budget())?, greatest.map(|y| place(y, 2..3)), "{last}");
        }
        trial.check(&read(&first.to_string()), ALL, |x| points().find(|&y| y[0] == x[0] && p.holds(y)) == Some(x))
    });
}

#[test]
fn constant_bounds_are_reached() {
    for_all(54, |trial| {
        let (p, set) = trial.bounded("[i, j]")?;
        let [low, high] = [-1, 1].map(|n| trial.scale.place([n, 0, 0]).swap_remove(0));
        let set = set.intersect(&read(&format!("[n = {low}:{high}] -> {{ : }}")), &mut trial.budget)?;
        for dim in 0..2 {
            let values = || points().filter(|&x| p.holds(x)).map(|x| trial.scale.place(x).swap_remove(1 + dim));
            let expected = values().next().map(|_| ConstantBounds { lower: values().min(), upper: values().max() });
            assert_eq!(set.constant_bounds(dim, &mut trial.budget)?, expected, "{set}");
        }
        Ok(())
    });
}

#[test]
fn distances_and_restrictions() {
    for_all(36, |trial| {
        let ((p, relation), (q, other)) = (trial.bounded("[i] -> [j]")?, trial.bounded("[i] -> [j]")?);
        let kept = relation.intersect_domain(&other.domain(), &mut trial.budget)?;
        trial.check(&kept, ALL, |[n, i, j]| p.holds([n, i, j]) && values().any(|j| q.holds([n, i, j])))?;
        let left = relation.subtract_range(&other.range(), &mut trial.budget)?;
        trial.check(&left, ALL, |[n, i, j]| p.holds([n, i, j]) && !values().any(|i| q.holds([n, i, j])))?;
        if trial.scale == Scale::FarAway {
            return Ok(());
        }
        trial.check(&relation.deltas()?, &[0, 1], |[n, d, _]| values().any(|i| p.holds([n, i, i + d])))
    });
}

/// Small neighbouring pieces, which is where constraints are wrapped and remainders widened.
#[test]
fn coalescing_neighbours_keeps_their_points() {
    let (mut rng, mut joined) = (Rng::with_seed(3), 0);
    for _ in 0..600 {
        let mut piece = || {
            let [a, b, c, d, e] = [(); 5].map(|()| rng.i8(-1..=1));
            let extra =
                ["true", "i + j <= n", "j = 2i", "i mod 3 = 0", "i mod 3 = 1", "i <= j", "2i <= n"][rng.usize(..7)];
            format!("[i = {a}:{a} + {b}^2, j = {c}:{d} + 1 + {e}n] : {extra}").replace("-1^2", "2")
        };
        let set = read(&format!("[n] -> {{ {}; {} }}", piece(), piece()));
        let coalesced = set.coalesce(&mut budget()).unwrap();
        joined += set.simplify(&mut budget()).unwrap().pieces().len() - coalesced.pieces().len();
        for point in points().map(|point| Scale::Small.place(point)) {
            assert_eq!(coalesced.contains(&point, &mut budget()), set.contains(&point, &mut budget()), "{set}");
        }
    }
    assert!(joined > 40, "{joined} pairs were joined");
}

#[test]
fn conjunctions_built_from_rows_mix_with_text() -> Outcome {
    let mut tiles = IntegerRelation::universe(Space::relation(1, 1, 1));
    let tile = tiles.add_floor_division(&[0, 0, 1], 32);
    assert_eq!((tile, tiles.existentials()), (4, 1));
    tiles.add_equality(&[0, 0, 0, 1, -1]);
    tiles.add_inequality(&[-1, 1, -1]);
    assert_eq!((tiles.equalities().count(), tiles.inequalities().count()), (1, 3));
    let tiles = PresburgerRelation::from(tiles);
    assert!(tiles.is_equal(&read("[s0] -> { [i] -> [floor(i/32)] : i < s0 }"), &mut budget())?);
    assert!(PresburgerRelation::empty(tiles.space()).is_subset(&tiles, &mut budget())?);
    assert!(!PresburgerRelation::universe(tiles.space()).is_subset(&tiles, &mut budget())?);
    assert!(matches!(tiles.contains(&[], &mut budget()), Err(Error::SpaceMismatch(_))));
    assert!(matches!(tiles.project_out(1..3), Err(Error::SpaceMismatch(_))));
    Ok(())
}
