//! Passing views that are not contiguous. The callee is copied: the copy takes the arrays underneath, each once,
//! and the values of the windows as hidden parameters. So it has the loops that a person would have written.
//!
//! ```text
//! fn clear(x: mut [n]f64)   clear(a[.., j])   =>   fn clear[view](a: mut [n, m]f64, j: i64) { let x = a[.., j]; … }
//! ```

use super::instances::Key;
use super::scope::{Context, Meaning, Owner, Role};
use super::window::{Layer, Window};
use super::{Checked, Checker, hidden};
use crate::base::semantics::{Op, Position, Scalar};
use crate::ir::tree::{Argument, ArrayId, Expr, ExprKind, Param, SignatureSize, SizeRule, Stmt, View};

/// An argument that has been computed.
pub enum Passed {
    /// An atom.
    Scalar(Expr),
    Window(Window),
}

/// For each array parameter: the number of the array underneath, counted by first use, and the window's form.
pub type Layout = Vec<(usize, Vec<Layer<()>>)>;

impl Passed {
    pub fn plain(&self, position: Position) -> Option<Argument> {
        match self {
            Passed::Scalar(value) => Some(Argument::Scalar(value.clone())),
            Passed::Window(window) => window.contiguous(position).map(Argument::Array),
        }
    }
}

/// The layers with other values, in the order in which a call passes them. The array brings its own shape.
fn convert<V, W>(layers: &[Layer<V>], array_shape: Vec<W>, mut value: impl FnMut(&V) -> W) -> Vec<Layer<W>> {
    let mut array_shape = Some(array_shape);
    let layer = |layer: &Layer<V>| {
        let shape = array_shape.take().unwrap_or_else(|| layer.shape.iter().map(&mut value).collect());
        layer.map(shape, &mut value)
    };
    layers.iter().map(layer).collect()
}

impl<'a> Checker<'a> {
    /// The caller's side. It checks the signature's sizes, so that a trap names the call.
    pub(super) fn pass_windows(
        &mut self,
        callee: &Key,
        mut passed: Vec<Passed>,
        position: Position,
        body: &mut Vec<Stmt>,
    ) -> Checked<(Layout, Vec<Argument>)> {
        let types = self.named_types(callee);
        let (file, names) = (self.file, self.scope.replace_names(Default::default()));
        let types = std::mem::replace(&mut self.scope.types, types);
        self.file = self.declared[callee.declared].file;
        // The callee reports its own errors.
        let sized = self.quietly(|checker| checker.bind_signature(callee, &mut passed, position, body));
        self.scope.replace_names(names);
        (self.file, self.scope.types) = (file, types);
        sized?;

        let (mut layout, mut arguments, mut arrays) = (Layout::new(), Vec::new(), Vec::new());
        for passed in passed {
            let window = match passed {
                Passed::Window(window) => window,
                Passed::Scalar(value) => {
                    arguments.push(Argument::Scalar(value));
                    continue;
                }
            };
            let number = arrays.iter().position(|&array| array == window.array).unwrap_or(arrays.len());
            if number == arrays.len() {
                arrays.push(window.array);
                arguments.push(Argument::Array(View::whole(window.array, position)));
            }
            let shape = vec![(); window.layers[0].shape.len()];
            layout.push((
                number,
                convert(&window.layers, shape, |value| arguments.push(Argument::Scalar(value.clone()))),
            ));
        }
        Ok((layout, arguments))
    }

    /// The callee's side: its parameters and sizes, and the statements that give the signature's names their values.
    pub(super) fn receive_windows(
        &mut self,
        key: &Key,
        layout: &Layout,
    ) -> (Vec<Param>, Vec<SignatureSize>, Vec<Stmt>) {
        let (source, elements) = (self.declared[key.declared].source, self.declared[key.declared].params.clone());
        let position = self.position(source.name.span);
        let (mut params, mut sizes, mut arrays, mut passed) =
            (Vec::new(), Vec::new(), Vec::<ArrayId>::new(), Vec::new());
        let mut forms = layout.iter();
        for (param, element) in source.params.iter().zip(elements) {
            let (name, ty) = (param.name.text, element.given(&key.types));
            let Some((number, layers)) = param.ty.sizes.as_ref().and_then(|_| forms.next()) else {
                let (variable, value) = self.hidden_variable(name, ty);
                params.push(Param::Scalar(variable));
                passed.push(Passed::Scalar(value));
                continue;
            };
            if *number == arrays.len() {
                let array = self.scope.new_array(name, ty, layers[0].shape.len(), false);
                for dimension in 0..layers[0].shape.len() {
                    let rule = SizeRule::Binds(self.hidden_variable(&format!("{name}_size"), Scalar::I64).0);
                    sizes.push(SignatureSize { array, dimension, rule, excess: 0 });
                }
                arrays.push(array);
                params.push(Param::Array(array));
            }
            let array = arrays[*number];
            self.scope.locals.arrays[array].mutable |= param.mutable;
            let shape = self.whole_window(array, position).sizes();
            let layers = convert(layers, shape, |()| {
                let (variable, value) = self.hidden_variable(&format!("{name}_part"), Scalar::I64);
                params.push(Param::Scalar(variable));
                value
            });
            passed.push(Passed::Window(Window { array, layers }));
        }
        // These checks never fail, but they tell the optimizer which sizes are equal.
        let mut body = Vec::new();
        let _: Checked<()> = self.bind_signature(key, &mut passed, position, &mut body);
        for (number, (param, passed)) in source.params.iter().zip(passed).enumerate() {
            if let Passed::Window(window) = passed {
                let role = if param.mutable { Role::Mutable } else { Role::Parameter };
                let meaning = self.scope.new_view(window, Owner::Param(number), param.name.text, role);
                self.scope.bind(param.name.text, Ok(meaning));
            }
        }
        (params, sizes, body)
    }

    /// Binds the names of the scalar parameters and of the sizes, and then computes and checks the other sizes.
    fn bind_signature(
        &mut self,
        key: &Key,
        passed: &mut [Passed],
        position: Position,
        body: &mut Vec<Stmt>,
    ) -> Checked<()> {
        let (source, binders) = (self.declared[key.declared].source, self.declared[key.declared].binders.clone());
        let (mut binders, mut formulas) = (binders.into_iter(), Vec::new());
        for (number, param) in source.params.iter().enumerate() {
            let sizes = match &passed[number] {
                Passed::Window(window) => window.sizes(),
                Passed::Scalar(value) => {
                    self.bind_atom(param.name.text, value.clone(), Role::Parameter, position, body);
                    continue;
                }
            };
            for (dimension, (size, found)) in param.ty.sizes.iter().flatten().zip(sizes).enumerate() {
                match binders.next().flatten() {
                    None => formulas.push((number, dimension, size, found)),
                    Some((name, excess)) => {
                        let value = hidden::binary(Op::Sub, found, hidden::number(excess), position);
                        self.bind_atom(name.text, value, Role::Size, position, body);
                    }
                }
            }
        }
        for (number, dimension, size, found) in formulas {
            let expected = self.in_context(Context::Signature, |checker| checker.expect(size, Scalar::I64))?;
            let expected = self.hold("size", expected, position, body);
            if let Passed::Window(window) = &mut passed[number] {
                window.rename_size(dimension, expected.clone());
            }
            body.push(Stmt::SameSize { expected, found, position });
        }
        Ok(())
    }

    /// A name is never bound to a constant, since `pow` would then mean something else.
    fn bind_atom(&mut self, name: &'a str, value: Expr, role: Role, position: Position, body: &mut Vec<Stmt>) {
        if let ExprKind::Variable(variable) = value.kind {
            return self.scope.bind(name, Ok(Meaning::Variable(variable, role)));
        }
        let variable = self.scope.declare_variable(name, value.ty, role);
        self.note_value(variable, &value);
        body.push(Stmt::Assign(variable, value, position.line));
    }
}
