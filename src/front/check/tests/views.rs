//! Random views against a model that lists each view's cells. The interpreter runs the checker's own expansion of a
//! view, so only such a model can find a fault in that.

use fastrand::Rng;

use super::super::check_source;
use crate::ir::interpret::{self, End};

const SHAPE: [usize; 3] = [4, 3, 4];

#[derive(Clone)]
struct Model {
    /// An expression for it.
    text: String,
    sizes: Vec<usize>,
    /// The places in the array, in the view's row-major order.
    cells: Vec<usize>,
    is_reshaped: bool,
}

struct Writer {
    rng: Rng,
    lines: String,
    names: usize,
}

/// All the indices of a shape, in row-major order.
fn indices(sizes: &[usize]) -> Vec<Vec<usize>> {
    let extend = |earlier: Vec<Vec<usize>>, &size: &usize| {
        earlier.iter().flat_map(|start| (0..size).map(move |index| [&start[..], &[index]].concat())).collect()
    };
    sizes.iter().fold(vec![Vec::new()], extend)
}

impl Model {
    fn at(&self, index: &[usize]) -> usize {
        self.cells[index.iter().zip(&self.sizes).fold(0, |outer, (index, size)| outer * size + index)]
    }

    fn transposed(&self) -> Model {
        let sizes: Vec<usize> = self.sizes.iter().rev().copied().collect();
        let cells = indices(&sizes).into_iter().map(|index| self.at(&index.into_iter().rev().collect::<Vec<_>>()));
        Model { text: format!("transpose({})", self.text), cells: cells.collect(), sizes, ..*self }
    }
}

impl Writer {
    /// Either a constant, or a value that the checker cannot know.
    fn number(&mut self, value: usize) -> String {
        if self.rng.bool() { value.to_string() } else { format!("zero * zero + {value}") }
    }

    fn named(&mut self, view: Model) -> Model {
        self.names += 1;
        self.lines += &format!("let v{} = {};\n", self.names, view.text);
        Model { text: format!("v{}", self.names), ..view }
    }

    fn part(&mut self, view: Model) -> Model {
        let view = if view.text == "a" { view } else { self.named(view) };
        let kept = self.rng.usize(..view.sizes.len());
        let (mut texts, mut starts, mut box_sizes, mut sizes) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (dimension, &size) in view.sizes.iter().enumerate() {
            let (start, count) = match self.rng.u32(..3) {
                0 if dimension != kept && size > 0 => (self.rng.usize(..size), None),
                1 => (0, Some(size)),
                _ => {
                    let count = if self.rng.u32(..20) == 0 { 0 } else { self.rng.usize(size.min(1)..=size) };
                    (self.rng.usize(..=size - count), Some(count))
                }
            };
            texts.push(match count {
                None => self.number(start),
                Some(count) if count == size => "..".into(),
                Some(count) => format!("{}..{}", self.number(start), self.number(start + count)),
            });
            starts.push(start);
            box_sizes.push(count.unwrap_or(1));
            sizes.extend(count);
        }
        let shifted = |index: Vec<usize>| view.at(&index.iter().zip(&starts).map(|(a, b)| a + b).collect::<Vec<_>>());
        let cells = indices(&box_sizes).into_iter().map(shifted).collect();
        Model { text: format!("{}[{}]", view.text, texts.join(", ")), sizes, cells, ..view }
    }

    fn reshaped(&mut self, view: Model, sizes: Vec<usize>) -> Model {
        let texts: Vec<String> = sizes.iter().map(|&size| self.number(size)).collect();
        Model { text: format!("reshape({}, {})", view.text, texts.join(", ")), sizes, is_reshaped: true, ..view }
    }

    fn view(&mut self, mut view: Model) -> Model {
        for _ in 0..self.rng.u32(1..4) {
            view = match self.rng.u32(..6) {
                0 => view.transposed(),
                1 => {
                    let (mut sizes, mut rest) = (Vec::new(), view.cells.len());
                    for _ in 0..self.rng.u32(..3) {
                        let divisors: Vec<usize> = (1..=rest.max(2)).filter(|size| rest % size == 0).collect();
                        sizes.push(divisors[self.rng.usize(..divisors.len())]);
                        rest /= sizes[sizes.len() - 1];
                    }
                    self.reshaped(view, [sizes, vec![rest]].concat())
                }
                _ => self.part(view),
            };
        }
        view
    }

    /// Two views of equal sizes, often of one that is itself a view.
    fn pair(&mut self) -> [Model; 2] {
        let cells = (0..SHAPE.iter().product()).collect();
        let whole = Model { text: "a".into(), sizes: SHAPE.into(), cells, is_reshaped: false };
        loop {
            self.lines.clear();
            let base = if self.rng.bool() { whole.clone() } else { self.view(whole.clone()) };
            let base = self.named(base);
            let [first, second] = [(); 2].map(|()| self.view(base.clone()));
            if first.sizes == second.sizes {
                return [first, second];
            }
        }
    }
}

fn listed(values: impl Iterator<Item = i64>) -> Vec<String> {
    values.map(|value| value.to_string()).collect()
}

#[test]
fn views_have_the_cells_of_their_model() {
    let mut seen = [0; 3];
    for seed in 0..600 {
        let mut writer = Writer { rng: Rng::with_seed(seed), lines: String::new(), names: 0 };
        let [to, from] = writer.pair();
        let (is_call, sizes) = (seed % 2 == 0, ["p", "q", "r"][..to.sizes.len()].join(", "));
        let action = if is_call {
            format!("add({}, {})", to.text, from.text)
        } else {
            format!("{} += {}", writer.named(to.clone()).text, from.text)
        };
        let source = format!(
            "fn add(to: mut [{sizes}]i64, from: [{sizes}]i64) {{ to += from; }}
            fn main(zero: i64 = 0) {{
                var a: {SHAPE:?}i64;
                for i in 0..4 {{ for j in 0..3 {{ for k in 0..4 {{ a[i, j, k] = 1 << (i * 12 + j * 4 + k); }} }} }}
                {}{action};
                println(\"{{}} {{}}\", a, {});
            }}",
            writer.lines, to.text
        );
        let overlaps = is_call && to.cells.iter().any(|cell| from.cells.contains(cell));
        // The rule for parts of different shapes, and for the whole array, is stricter than the model's.
        let may_be_refused = is_call && (to.is_reshaped || from.is_reshaped || to.cells.is_empty());
        let outcome = check_source(source.as_bytes()).map(|program| interpret::run(&program, &[], &[], 1_000_000));
        let refusal = match &outcome {
            Err(errors) => errors[0].message.clone(),
            Ok(interpret::Outcome { end: End::Trap(trap), .. }) => trap.message.clone(),
            Ok(outcome) => {
                let mut expected: Vec<i64> = (0..48).map(|cell| 1 << cell).collect();
                to.cells.iter().zip(&from.cells).for_each(|(&to, &from)| expected[to] += 1 << from);
                let expected = listed(expected.iter().copied().chain(to.cells.iter().map(|&cell| expected[cell])));
                let output = String::from_utf8_lossy(&outcome.output);
                assert!(!overlaps, "{source}");
                assert_eq!(output.split_whitespace().collect::<Vec<_>>(), expected, "{source}");
                seen[usize::from(is_call)] += 1;
                continue;
            }
        };
        assert!(refusal.contains("overlap") || refusal.contains("passed twice"), "{refusal}\n{source}");
        assert!(overlaps || may_be_refused, "{refusal}\n{source}");
        seen[2] += 1;
    }
    assert!(seen.iter().all(|&count| count > 40), "{seen:?}");
}
