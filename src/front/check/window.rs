//! A view as a map from its indices to those of the array underneath.
//!
//! The map exists only here. Each access is written as one of the array, so the optimizer sees the loops that a person
//! would have written by hand:
//!
//! ```text
//! let c = a[1.., j];         c[i]       =>   a[1 + i, j]
//! let m = reshape(x, r, c);  m[i, j]    =>   x[i * c + j]
//! let f = reshape(a, n * m); f[k]       =>   a[k / m, k % m]
//! ```

use super::Checker;
use super::expr::{cast, constant};
use super::hidden::{after, binary, hoisted, is_zero, number, row_major};
use crate::base::semantics::{Op, Position, Scalar};
use crate::ir::tree::{ArrayId, Element, Expr, ExprKind, Slice, Stmt, View};

const BAD_SHAPE: &str = "a size of this shape is negative or too large";
/// No product of sizes up to this one wraps, however it was rounded.
const LARGEST_COUNT: f64 = (1_u64 << 62) as f64;

/// What is taken of one dimension.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Axis<V> {
    All,
    At(V),
    Range { start: V, size: V },
}

/// A selection from a shape. The first layer has the array's shape. Each later one gives another shape to what the one
/// before it selects.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Layer<V> {
    pub shape: Vec<V>,
    /// Each pair says that so many dimensions of the layer before have as many cells as so many of this shape.
    pub groups: Vec<[usize; 2]>,
    pub axes: Vec<Axis<V>>,
    /// The axis of each dimension of the selection.
    pub order: Vec<usize>,
}

/// Its values are atoms, and have passed their checks.
#[derive(Clone)]
pub struct Window {
    pub array: ArrayId,
    pub layers: Vec<Layer<Expr>>,
}

pub enum Subscript {
    Index(Expr),
    Slice(Slice),
}

impl<V> Layer<V> {
    fn whole(shape: Vec<V>, groups: Vec<[usize; 2]>) -> Layer<V> {
        let (axes, order) = (shape.iter().map(|_| Axis::All).collect(), (0..shape.len()).collect());
        Layer { shape, groups, axes, order }
    }

    pub fn is_whole(&self) -> bool {
        self.axes.iter().all(|axis| matches!(axis, Axis::All))
    }

    /// Where the selection is contiguous, how many axes are fixed before the one that may be a range.
    fn leading_indices(&self) -> Option<usize> {
        let fixed = self.axes.iter().take_while(|axis| matches!(axis, Axis::At(_))).count();
        (self.order.is_sorted() && self.axes[fixed + 1..].iter().all(|axis| matches!(axis, Axis::All))).then_some(fixed)
    }

    /// The same selection from `shape`, with other values.
    pub fn map<W>(&self, shape: Vec<W>, mut convert: impl FnMut(&V) -> W) -> Layer<W> {
        let axes = self.axes.iter().map(|axis| match axis {
            Axis::All => Axis::All,
            Axis::At(index) => Axis::At(convert(index)),
            Axis::Range { start, size } => Axis::Range { start: convert(start), size: convert(size) },
        });
        Layer { shape, groups: self.groups.clone(), axes: axes.collect(), order: self.order.clone() }
    }
}

impl Layer<Expr> {
    pub fn start(&self, axis: usize) -> Expr {
        if let Axis::At(start) | Axis::Range { start, .. } = &self.axes[axis] { start.clone() } else { number(0) }
    }

    pub fn size(&self, axis: usize) -> Expr {
        match &self.axes[axis] {
            Axis::All => self.shape[axis].clone(),
            Axis::At(_) => number(1),
            Axis::Range { size, .. } => size.clone(),
        }
    }

    fn sizes(&self) -> Vec<Expr> {
        self.order.iter().map(|&axis| self.size(axis)).collect()
    }

    /// The cell of the shape that has these indices in the selection.
    fn cell(&self, indices: Vec<Expr>, position: Position) -> Vec<Expr> {
        let mut cell: Vec<Expr> = (0..self.axes.len()).map(|axis| self.start(axis)).collect();
        for (&axis, index) in self.order.iter().zip(indices) {
            cell[axis] = binary(Op::Add, self.start(axis), index, position);
        }
        cell
    }
}

impl Window {
    pub fn top(&self) -> &Layer<Expr> {
        self.layers.last().expect("a window has a layer")
    }

    fn top_mut(&mut self) -> &mut Layer<Expr> {
        self.layers.last_mut().expect("a window has a layer")
    }

    pub fn sizes(&self) -> Vec<Expr> {
        self.top().sizes()
    }

    /// Gives a size another spelling, once a check has shown the two to be equal.
    pub fn rename_size(&mut self, dimension: usize, same: Expr) {
        let top = self.top_mut();
        match &mut top.axes[top.order[dimension]] {
            Axis::Range { size, .. } => *size = same,
            _ => top.shape[top.order[dimension]] = same,
        }
    }

    pub fn transpose(&mut self) {
        self.top_mut().order.reverse();
    }

    /// The same cells as a plain view, where their form shows that they lie side by side.
    pub fn contiguous(&self, position: Position) -> Option<View> {
        let (first, fixed) = (&self.layers[0], self.layers[0].leading_indices()?);
        let start = match &self.layers[1..] {
            [] => matches!(first.axes[fixed], Axis::Range { .. }).then(|| first.start(fixed)),
            // A row of a reshaped row.
            [top] if first.order.len() == 1 && top.order.len() == 1 && top.leading_indices().is_some() => {
                let offset = row_major(&top.cell(vec![number(0)], position), &top.shape, position);
                Some(binary(Op::Add, first.start(fixed), offset, position))
            }
            _ => return None,
        };
        let slice = start.map(|start| {
            let end = binary(Op::Add, start.clone(), self.sizes().swap_remove(0), position);
            Box::new(Slice { start, end: Some(end) })
        });
        let indices = (0..fixed).map(|axis| first.start(axis)).collect();
        Some(View { array: self.array, indices, slice, needs_checks: false, position })
    }
}

/// Whether computing it can neither trap nor do anything.
fn is_quiet(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Constant(_) | ExprKind::Variable(_) => true,
        ExprKind::Op(op, operands, _) => !matches!(op, Op::Div | Op::Rem) && operands.iter().all(is_quiet),
        _ => false,
    }
}

fn checked_index(index: Expr, length: Expr, position: Position) -> Expr {
    Expr { ty: Scalar::I64, kind: ExprKind::Index(Box::new([index, length]), position) }
}

impl Checker<'_> {
    pub(super) fn whole_window(&self, array: ArrayId, position: Position) -> Window {
        let size = |dimension| self.size_of(View::whole(array, position), dimension);
        let shape = (0..self.scope.locals.arrays[array].rank).map(size).collect();
        Window { array, layers: vec![Layer::whole(shape, Vec::new())] }
    }

    /// Computes all the subscripts, checks them in order, and applies them to the first dimensions.
    pub(super) fn narrow(&mut self, window: &mut Window, given: Vec<Subscript>, at: Position, body: &mut Vec<Stmt>) {
        let compute = |subscript| match subscript {
            Subscript::Index(index) => Subscript::Index(self.hold("index", index, at, body)),
            Subscript::Slice(Slice { start, end }) => Subscript::Slice(Slice {
                start: self.hold("start", start, at, body),
                end: end.map(|end| self.hold("end", end, at, body)),
            }),
        };
        let subscripts: Vec<Subscript> = given.into_iter().map(compute).collect();
        let layer = window.top_mut();
        for (&axis, subscript) in layer.order.iter().zip(subscripts) {
            let (outer, length) = (layer.start(axis), layer.size(axis));
            layer.axes[axis] = match subscript {
                Subscript::Index(index) => {
                    let index = binary(Op::Add, outer, checked_index(index, length, at), at);
                    Axis::At(self.hold("index", index, at, body))
                }
                Subscript::Slice(Slice { start, end: None }) if is_zero(&start) => continue,
                Subscript::Slice(Slice { start, end }) => {
                    let bounds = [start.clone(), end.unwrap_or_else(|| length.clone()), length];
                    let size = Expr { ty: Scalar::I64, kind: ExprKind::Extent(Box::new(bounds), at) };
                    let size = self.hold("size", size, at, body);
                    Axis::Range { start: self.hold("start", binary(Op::Add, outer, start, at), at, body), size }
                }
            };
        }
        layer.order.retain(|&axis| !matches!(layer.axes[axis], Axis::At(_)));
    }

    /// Computes the new sizes, and checks that they hold as many cells as the old.
    pub(super) fn reshape(&mut self, window: &mut Window, sizes: Vec<Expr>, position: Position, body: &mut Vec<Stmt>) {
        let shape: Vec<Expr> = sizes.into_iter().map(|size| self.hold("size", size, position, body)).collect();
        let product = |sizes: &[Expr], ty: Scalar| {
            let factors = sizes.iter().map(|size| cast(size.clone(), ty, position));
            factors.reduce(|left, right| binary(Op::Mul, left, right, position)).expect("a shape has a size")
        };
        if shape.len() > 1 {
            let are_sizes = shape.iter().map(|size| self.compare(Op::Le, &number(0), size, position));
            let fits = binary(Op::Le, product(&shape, Scalar::F64), constant(LARGEST_COUNT.into()), position);
            body.extend(are_sizes.chain([fits]).map(|condition| Stmt::Require {
                condition,
                message: BAD_SHAPE,
                position,
            }));
        }
        let [expected, found] = [&shape, &window.sizes()].map(|sizes| product(sizes, Scalar::I64));
        body.push(Stmt::SameSize { expected, found, position });
        if window.layers.len() > 1 && window.top().is_whole() && window.top().order.is_sorted() {
            window.layers.pop();
        }
        let groups = self.groups([&window.sizes(), &shape]);
        window.layers.push(Layer::whole(shape, groups));
    }

    /// Cuts two shapes with equally many cells wherever what stands before the cut, or after it, is seen to be equal.
    fn groups(&mut self, shapes: [&[Expr]; 2]) -> Vec<[usize; 2]> {
        let (mut groups, mut done) = (Vec::new(), [0, 0]);
        let ends = shapes.map(<[Expr]>::len);
        for cut in (1..ends[0]).flat_map(|old| (1..ends[1]).map(move |new| [old, new])) {
            let mut product = |sizes: &[Expr]| self.scope.products.of_all(sizes, &self.scope.bounds);
            let (old, new) = (shapes[0].split_at(cut[0]), shapes[1].split_at(cut[1]));
            let is_later = cut[0] > done[0] && cut[1] > done[1];
            if is_later && (product(old.0) == product(new.0) || product(old.1) == product(new.1)) {
                groups.push([cut[0] - done[0], cut[1] - done[1]]);
                done = cut;
            }
        }
        groups.push([ends[0] - done[0], ends[1] - done[1]]);
        groups
    }

    /// The indices in the array of the cell that has these, which are within the window.
    pub(super) fn cell(
        &mut self,
        window: &Window,
        indices: Vec<Expr>,
        at: Position,
        body: &mut Vec<Stmt>,
    ) -> Vec<Expr> {
        let mut cell = window.top().cell(indices, at);
        for pair in window.layers.windows(2).rev() {
            let (below, above, sizes) = (&pair[0], &pair[1], pair[0].sizes());
            let (mut indices, mut done) = (Vec::new(), 0);
            for &[old, new] in &above.groups {
                let mut flat = row_major(&cell[done..done + new], &above.shape[done..], at);
                let first = indices.len();
                for size in sizes[first + 1..first + old].iter().rev() {
                    let dividend = self.hold("cell", flat, at, body);
                    indices.insert(first, binary(Op::Rem, dividend.clone(), size.clone(), at));
                    flat = binary(Op::Div, dividend, size.clone(), at);
                }
                indices.insert(first, flat);
                done += new;
            }
            cell = below.cell(indices, at);
        }
        cell
    }

    /// As `cell`, for a load or a store.
    pub(super) fn element_at(&mut self, window: &Window, indices: Vec<Expr>, position: Position) -> Expr {
        let (array, mut before) = (window.array, Vec::new());
        let indices = self.cell(window, indices, position, &mut before);
        let kind = ExprKind::Element(Element { array, indices, needs_checks: false, position });
        after(before, Expr { ty: self.scope.locals.arrays[array].element, kind })
    }

    /// As an array's element: computes all the indices, and then checks them in order.
    pub(super) fn checked_element(&mut self, window: &Window, mut indices: Vec<Expr>, at: Position) -> Expr {
        let mut before = Vec::new();
        let keeps_order =
            window.layers.len() == 1 && window.top().order.is_sorted() && indices[1..].iter().all(is_quiet);
        if !keeps_order {
            indices = indices.into_iter().map(|index| self.hold("index", index, at, &mut before)).collect();
        }
        let check = |(index, size)| {
            let index = checked_index(index, size, at);
            if keeps_order { index } else { self.hold("index", index, at, &mut before) }
        };
        let indices = indices.into_iter().zip(window.sizes()).map(check).collect();
        let element = self.element_at(window, indices, at);
        let element = hoisted(element, &mut before);
        after(before, element)
    }
}
