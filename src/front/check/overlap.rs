//! Whether two windows on one array have a cell in common. Each answer is a condition, and a constant where the
//! subscripts show it; the optimizer proves what else it can.

use super::Checker;
use super::expr::constant;
use super::hidden::{after, all_of, any_of, binary, number, row_major, truth};
use super::window::{Axis, Layer, Window};
use crate::base::semantics::{Op, Position, Scalar};
use crate::ir::tree::{Expr, ExprKind};

impl Checker<'_> {
    /// It is exact for two parts of one shape. Of different shapes, one may also end before the other starts.
    pub(super) fn are_apart(&mut self, windows: [&Window; 2], at: Position) -> Expr {
        let [first, second] = windows.map(|window| &window.layers[..]);
        let by_subscripts = self.layers_are_apart(first, second, at);
        let is_whole = |window: &&Window| window.layers.iter().all(Layer::is_whole);
        let keeps_order = |window: &&Window| window.layers.iter().rev().skip(1).all(|layer| layer.order.is_sorted());
        if truth(&self.share_a_shape(windows, at)) == Some(true)
            || windows.iter().any(is_whole)
            || !windows.iter().all(keeps_order)
        {
            return by_subscripts;
        }
        any_of([by_subscripts, self.spans_are_apart(windows, at)], at)
    }

    /// Where the windows differ only in their starts: whether copying in row-major order reads each cell of `from`
    /// before it is written. If not, copying backwards does.
    pub(super) fn may_copy_forwards(&self, to: &Window, from: &Window, at: Position) -> Option<Expr> {
        let (ours, theirs) = (to.top(), from.top());
        if truth(&self.share_a_shape([to, from], at)) != Some(true) || ours.order != theirs.order {
            return None;
        }
        Some(ours.order.iter().rfold(constant(true.into()), |later, &axis| {
            let [less, equal] = [Op::Lt, Op::Eq].map(|op| self.compare(op, &ours.start(axis), &theirs.start(axis), at));
            any_of([less, all_of([equal, later], at)], at)
        }))
    }

    /// Whether the last layers select from the same cells under the same shape.
    fn share_a_shape(&self, [first, second]: [&Window; 2], at: Position) -> Expr {
        if first.layers.len() != second.layers.len() {
            return constant(false.into());
        }
        let pairs = first.layers.windows(2).zip(second.layers.windows(2));
        all_of(pairs.map(|(first, second)| self.reshape_alike(first, second, at)), at)
    }

    /// Whether the first layers of the two select the same cells, and the second ones give them the same shape.
    fn reshape_alike(&self, first: &[Layer<Expr>], second: &[Layer<Expr>], at: Position) -> Expr {
        let ([below, above, ..], [other_below, other_above, ..]) = (first, second) else {
            return constant(false.into());
        };
        if below.order != other_below.order || above.shape.len() != other_above.shape.len() {
            return constant(false.into());
        }
        let is_partial =
            |&axis: &usize| !matches!([&below.axes[axis], &other_below.axes[axis]], [Axis::All, Axis::All]);
        let selections = (0..below.axes.len()).filter(is_partial).flat_map(|axis| {
            [(below.start(axis), other_below.start(axis)), (below.size(axis), other_below.size(axis))]
        });
        let shapes = above.shape.iter().cloned().zip(other_above.shape.iter().cloned());
        all_of(selections.chain(shapes).map(|(ours, theirs)| self.compare(Op::Eq, &ours, &theirs, at)), at)
    }

    fn layers_are_apart(&self, first: &[Layer<Expr>], second: &[Layer<Expr>], at: Position) -> Expr {
        let axes = (0..first[0].axes.len()).map(|axis| self.axes_are_apart([&first[0], &second[0]], axis, at));
        let alike = self.reshape_alike(first, second, at);
        let above = match truth(&alike) {
            Some(false) => alike,
            _ => all_of([alike, self.layers_are_apart(&first[1..], &second[1..], at)], at),
        };
        any_of(axes.chain([above]), at)
    }

    fn axes_are_apart(&self, layers: [&Layer<Expr>; 2], axis: usize, at: Position) -> Expr {
        let axes = layers.map(|layer| &layer.axes[axis]);
        let mut conditions = match axes {
            [Axis::At(first), Axis::At(second)] => vec![self.compare(Op::Ne, first, second, at)],
            [Axis::All, _] | [_, Axis::All] => Vec::new(),
            _ => Vec::from([[0, 1], [1, 0]].map(|[earlier, later]| {
                let end = binary(Op::Add, layers[earlier].start(axis), layers[earlier].size(axis), at);
                self.compare(Op::Le, &end, &layers[later].start(axis), at)
            })),
        };
        for axis in axes {
            if let Axis::Range { size, .. } = axis {
                conditions.push(self.compare(Op::Eq, size, &number(0), at));
            }
        }
        any_of(conditions, at)
    }

    fn spans_are_apart(&mut self, windows: [&Window; 2], at: Position) -> Expr {
        let sizes = windows.iter().flat_map(|window| window.sizes());
        let is_empty = any_of(sizes.map(|size| self.compare(Op::Eq, &size, &number(0), at)), at);
        let mut before = Vec::new();
        let [[first, last], [other_first, other_last]] = windows.map(|window| {
            let sizes = window.sizes();
            let last = sizes.iter().map(|size| binary(Op::Sub, size.clone(), number(1), at)).collect();
            [vec![number(0); sizes.len()], last]
                .map(|corner| row_major(&self.cell(window, corner, at, &mut before), &window.layers[0].shape, at))
        });
        let apart = any_of([binary(Op::Lt, last, other_first, at), binary(Op::Lt, other_last, first, at)], at);
        Expr { ty: Scalar::Bool, kind: ExprKind::If(Box::new([is_empty, constant(true.into()), after(before, apart)])) }
    }
}
