//! The arguments of an exported function: sizes and scalars from the command line, and arrays of seeded data.

use std::ffi::OsString;

use rustc_hash::FxHashMap;

use crate::base::semantics::{Constant, MainParam, Scalar};
use crate::ir::interpret::{assign_arguments, parse_arguments};
use crate::ir::linear::{Export, ExportParam};
use crate::ir::tree::{self, Expr, ExprKind, Param, SizeRule, VarId};

const MOST_BYTES: u64 = 2 << 30;
const SEED: u64 = 1;
/// For a float that the command line leaves out. No optimizer knows it, and it is neither 0 nor 1.
const USUAL_FLOAT: f64 = 0.75;

/// The sizes and scalars of one function.
pub struct Inputs {
    /// For each of its parameters in C that is no array.
    scalars: Vec<Constant>,
    /// For each array.
    shapes: Vec<Vec<u64>>,
    least_bound_size: u64,
}

fn scalar_params(export: &Export) -> impl Iterator<Item = MainParam> {
    export.params.iter().filter(|param| !param.is_array()).map(|ExportParam { name, element, .. }| {
        let default = match *element {
            Scalar::Bool => Some(false.into()),
            ty => ty.is_float().then(|| Constant::float(ty, USUAL_FLOAT)),
        };
        MainParam { name: name.clone(), ty: *element, default, array: None }
    })
}

impl Inputs {
    /// The words are read as for a `main` that has the sizes and scalars of all the functions, each name once.
    pub fn of_each(tree: &tree::Program, exports: &[Export], words: &[OsString]) -> Result<Vec<Inputs>, String> {
        let mut all: Vec<MainParam> = Vec::new();
        for param in exports.iter().flat_map(scalar_params) {
            all.extend(all.iter().all(|known| known.name != param.name).then_some(param));
        }
        let usage: Vec<String> = all.iter().map(|param| format!("--{} {}", param.name, param.ty)).collect();
        let with_usage = |fault| format!("{fault}; the arguments are: -- {}", usage.join(" "));
        let named =
            |word: String| if word.contains('=') && !word.starts_with('-') { format!("--{word}") } else { word };
        let words: Vec<String> = words.iter().map(|word| named(word.to_string_lossy().into())).collect();
        let given = assign_arguments(&all, &words).map_err(with_usage)?;
        let of_one = |export: &Export| {
            let params: Vec<MainParam> = scalar_params(export).collect();
            let own = all.iter().zip(&given).filter(|(known, _)| params.iter().any(|param| param.name == known.name));
            let words: Vec<String> =
                own.filter_map(|(param, &text)| Some(format!("--{}={}", param.name, text?))).collect();
            let inputs = Inputs::new(tree, export, parse_arguments(&params, &words).map_err(with_usage)?);
            inputs.map_err(|fault| format!("`{}`: {fault}", export.name))
        };
        exports.iter().map(of_one).collect()
    }

    fn new(tree: &tree::Program, export: &Export, scalars: Vec<Constant>) -> Result<Inputs, String> {
        let function = &tree.functions[export.function];
        let bound =
            function.sizes.iter().filter_map(|size| if let SizeRule::Binds(it) = size.rule { Some(it) } else { None });
        let others =
            function.params.iter().filter_map(|param| if let Param::Scalar(it) = *param { Some(it) } else { None });
        let variables: FxHashMap<VarId, Constant> = bound.chain(others).zip(scalars.iter().copied()).collect();
        let (mut shapes, mut bytes) = (Vec::new(), 0u64);
        for sizes in function.sizes.chunk_by(|a, b| a.array == b.array) {
            let array = &function.locals.arrays[sizes[0].array];
            let shape = sizes.iter().map(|size| {
                let value = match &size.rule {
                    SizeRule::Binds(variable) => Some(variables[variable].to_integer() + i128::from(size.excess)),
                    SizeRule::Equals(expr) => evaluate(expr, tree, function, &variables).map(Constant::to_integer),
                };
                let value = value.ok_or_else(|| format!("a size of `{}` cannot be computed", array.name))?;
                u64::try_from(value).map_err(|_| format!("a size of `{}` would be {value}", array.name))
            });
            let shape = shape.collect::<Result<Vec<u64>, String>>()?;
            bytes = bytes.saturating_add(cells(&shape).saturating_mul(array.element.bytes().into()));
            shapes.push(shape);
        }
        if bytes > MOST_BYTES {
            return Err(format!("its arrays would take more than the limit of {} GiB", MOST_BYTES >> 30));
        }
        let least = scalars[..export.bound_sizes].iter().map(|size| size.to_integer().max(0) as u64).min();
        let least_bound_size = least.or(shapes.iter().flatten().copied().min()).unwrap_or(0);
        Ok(Inputs { scalars, shapes, least_bound_size })
    }

    /// As in `n=100`.
    pub fn in_words(&self, export: &Export) -> Vec<String> {
        scalar_params(export).zip(&self.scalars).map(|(param, value)| format!("{}={value}", param.name)).collect()
    }

    /// The least and the greatest integer in the data. The first range suits subscripts. The second is for a function that
    /// traps on that, and suits divisors and small tables too.
    pub fn integer_ranges(&self) -> [[u64; 2]; 2] {
        let least = self.shapes.iter().flatten().copied().min().unwrap_or(0);
        [[0, self.least_bound_size.saturating_sub(1)], [1, least.saturating_sub(1).max(1)]]
    }

    /// The file that `driver.c` reads.
    pub fn file(&self, export: &Export, [least, greatest]: [u64; 2]) -> Vec<u8> {
        let (mut file, mut random) = (Vec::new(), fastrand::Rng::with_seed(SEED));
        let (mut scalars, mut shapes) = (self.scalars.iter(), self.shapes.iter());
        let results: Vec<ExportParam> = export.result_params().map(|it| ExportParam { mutable: true, ..it }).collect();
        for param in export.params.iter().chain(&results) {
            let (ty, width) = (param.element, param.element.bytes() as usize);
            let count = if param.is_array() { shapes.next().map_or(0, |shape| cells(shape)) } else { 1 };
            file.extend([count * width as u64, param.mutable.into()].into_iter().flat_map(u64::to_le_bytes));
            for _ in 0..count {
                let value = match ty {
                    _ if !param.is_array() => scalars.next().copied().unwrap_or(Constant::zero(ty)),
                    Scalar::Bool => random.bool().into(),
                    _ if ty.is_float() => Constant::float(ty, random.f32().into()),
                    _ => Constant::integer(ty, random.u64(least..=greatest.min(ty.limits().1 as u64)).into()),
                };
                file.extend(&value.bits().to_le_bytes()[..width]);
            }
        }
        file
    }

    /// The name, the element and the bytes of each array that the function may write, and of each result.
    pub fn written(&self, export: &Export) -> Vec<(String, Scalar, usize)> {
        let arrays = export.params.iter().filter(|param| param.is_array()).zip(&self.shapes);
        let arrays = arrays.filter(|(param, _)| param.mutable).map(|(param, shape)| (param.clone(), cells(shape)));
        let all = arrays.chain(export.result_params().map(|result| (result, 1)));
        all.map(|(it, cells)| (it.name.to_string(), it.element, cells as usize * it.element.bytes() as usize)).collect()
    }
}

fn cells(shape: &[u64]) -> u64 {
    shape.iter().fold(1, |cells, &size| cells.saturating_mul(size))
}

/// A size in a signature. The library checks it again, and reports a trap in it.
fn evaluate(
    expr: &Expr,
    tree: &tree::Program,
    function: &tree::Function,
    variables: &FxHashMap<VarId, Constant>,
) -> Option<Constant> {
    let all =
        |exprs: &[Expr]| exprs.iter().map(|it| evaluate(it, tree, function, variables)).collect::<Option<Vec<_>>>();
    match &expr.kind {
        ExprKind::Constant(value) => Some(*value),
        ExprKind::Variable(variable) => variables.get(variable).copied(),
        ExprKind::Op(op, operands, _) => Some(op.apply(&all(operands)?)),
        ExprKind::If(parts) => all(&parts[if all(&parts[..1])?[0].is_true() { 1 } else { 2 }..][..1])?.pop(),
        ExprKind::Element(element) => {
            let table = &tree.tables[function.locals.arrays[element.array].table?];
            let mut indices = all(&element.indices)?.into_iter().map(Constant::to_integer).zip(&table.sizes);
            let cell = indices.try_fold(0, |cell, (index, &size)| {
                (0..size.into()).contains(&index).then(|| cell * i128::from(size) + index)
            });
            Some(table.cells[cell? as usize])
        }
        _ => None,
    }
}
