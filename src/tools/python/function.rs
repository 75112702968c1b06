//! An exported function as Python holds it. It matches arguments to parameters, and finds the code for their types.

use std::sync::Arc;

use numpy::{PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyTuple};
use smallvec::{SmallVec, smallvec};

use super::arrays;
use super::cache::Cache;
use super::compiler::Compiler;
use super::entry::{Entry, Values};
use crate::base::semantics::Scalar;
use crate::ir::linear::ExportParam;
use crate::ir::tree::{Generic, GenericParam, GenericType, Instance};

/// A compiled function. It takes NumPy's arrays and Python's numbers.
#[pyclass(module = "loopc", frozen, dict, weakref)]
pub struct Function {
    compiler: Py<Compiler>,
    /// A plain function has no type parameters.
    signature: Generic,
    /// The parameters after these are `mut` arrays, which a caller may leave out.
    required: usize,
    /// One for each set of types that it has met.
    entries: Cache<Scalar, Arc<Entry>>,
}

impl Function {
    pub fn generic(compiler: Py<Compiler>, signature: Generic) -> Function {
        let required = signature.params.iter().rposition(|param| !param.mutable).map_or(0, |last| last + 1);
        Function { compiler, signature, required, entries: Cache::new(Vec::new()) }
    }

    pub fn plain(compiler: Py<Compiler>, entry: Entry) -> Function {
        let describe = |ExportParam { name, element, sizes, mutable }: &ExportParam| GenericParam {
            name: name.clone(),
            element: GenericType::Fixed(*element),
            rank: sizes.len(),
            mutable: *mutable,
        };
        let params = entry.export.params[entry.export.bound_sizes..].iter().map(describe).collect();
        let signature = Generic { name: entry.export.name.clone(), type_params: Vec::new(), params };
        Function { entries: Cache::new(vec![(Vec::new(), Arc::new(entry))]), ..Function::generic(compiler, signature) }
    }

    pub fn instances(&self) -> Vec<Instance> {
        self.entries.values().iter().filter_map(|entry| entry.export.instance.clone()).collect()
    }

    fn refuse(&self, what: String) -> PyErr {
        PyTypeError::new_err(format!("{}() {what}", self.signature.name))
    }

    fn bind<'py>(&self, args: &Bound<'py, PyTuple>, keywords: Option<&Bound<'py, PyDict>>) -> PyResult<Values<'py>> {
        let params = &self.signature.params;
        if args.len() > params.len() {
            let plural = if params.len() == 1 { "" } else { "s" };
            return Err(self.refuse(format!("takes {} argument{plural}, but got {}", params.len(), args.len())));
        }
        let mut values: Values = smallvec![None; params.len()];
        values.iter_mut().zip(args).for_each(|(place, value)| *place = Some(value));
        for (name, value) in keywords.into_iter().flatten() {
            let name: &str = name.extract()?;
            let find = |name: &str| params.iter().position(|param| *param.name == *name);
            // A keyword of Python is written with an underscore at its end.
            let index = find(name).or_else(|| find(name.strip_suffix('_')?));
            let index = index.ok_or_else(|| self.refuse(format!("has no parameter `{name}`")))?;
            if values[index].replace(value).is_some() {
                return Err(self.refuse(format!("got two values for `{name}`")));
            }
        }
        match values[..self.required].iter().position(Option::is_none) {
            Some(index) => Err(self.refuse(format!("needs a value for `{}`", params[index].name))),
            None => Ok(values),
        }
    }

    /// The first array of a type parameter decides it. Without one, its scalars do.
    fn infer(&self, number: usize, values: &Values) -> PyResult<Scalar> {
        let (type_param, params) = (&self.signature.type_params[number], &self.signature.params);
        let is_allowed = |ty: &Scalar| type_param.allowed.is_empty() || type_param.allowed.contains(ty);
        let own = params
            .iter()
            .zip(values)
            .filter(|(param, _)| matches!(param.element, GenericType::Param(n) if n == number));
        let given = own.clone().filter_map(|(param, value)| Some((param, value.as_ref()?)));
        let unfit = |param: &GenericParam, must: &str, found: String| {
            let py = values.iter().flatten().next().expect("one is unfit").py();
            let allowed = Scalar::ALL.into_iter().filter(is_allowed).map(|ty| arrays::dtype_of(py, ty).to_string());
            let allowed = allowed.collect::<Vec<_>>().join(" or ");
            PyTypeError::new_err(format!("`{}` must {must} {allowed}, found {found}", param.name))
        };

        if let Some((param, value)) = given.clone().find(|(param, _)| param.rank > 0) {
            let Ok(array) = value.cast::<PyUntypedArray>() else {
                let found = value.get_type().name()?;
                return Err(PyTypeError::new_err(format!("`{}` must be a NumPy array, found {found}", param.name)));
            };
            let element = arrays::element_of(&array.dtype()).filter(is_allowed);
            return element.ok_or_else(|| unfit(param, "hold", array.dtype().to_string()));
        }
        // As in NumPy, its own scalars have a type, and Python's take the one that they meet.
        if let Some((param, dtype)) =
            given.clone().find_map(|(param, value)| Some((param, arrays::scalar_dtype(value)?)))
        {
            return arrays::element_of(&dtype).filter(is_allowed).ok_or_else(|| unfit(param, "be", dtype.to_string()));
        }
        let Some((param, value)) = given.min_by_key(|(_, value)| types_for(value).len()) else {
            let name = &type_param.name;
            return Err(self.refuse(match own.clone().next() {
                Some((param, _)) => format!("needs a value for `{}`, since only that gives `{name}`", param.name),
                None => format!("cannot be called from Python, since no parameter gives `{name}`"),
            }));
        };
        match types_for(value).iter().copied().find(is_allowed) {
            Some(ty) => Ok(ty),
            None => Err(unfit(param, "be", value.get_type().name()?.to_string())),
        }
    }

    fn entry(&self, py: Python, values: &Values) -> PyResult<Arc<Entry>> {
        let mut types: SmallVec<[Scalar; 8]> = SmallVec::new();
        for number in 0..self.signature.type_params.len() {
            types.push(self.infer(number, values)?);
        }
        self.entries.get_or_make(&types, || {
            let instance = Instance { generic: self.signature.name.clone(), types: types.to_vec() };
            self.compiler.get().instantiate(py, instance).map(Arc::new)
        })
    }
}

/// The types that one of Python's numbers may take, the best first.
fn types_for(value: &Bound<PyAny>) -> &'static [Scalar] {
    use Scalar::*;
    if value.is_instance_of::<PyBool>() {
        &[Bool, I64, I32, I16, I8, U64, U32, U16, U8, F64, F32]
    } else if value.is_instance_of::<PyInt>() {
        &[I64, I32, I16, I8, U64, U32, U16, U8, F64, F32]
    } else if value.is_instance_of::<PyFloat>() {
        &[F64, F32]
    } else {
        &[]
    }
}

#[pymethods]
impl Function {
    #[pyo3(signature = (*args, **keywords))]
    fn __call__<'py>(
        &self,
        args: &Bound<'py, PyTuple>,
        keywords: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let values = self.bind(args, keywords)?;
        self.entry(args.py(), &values)?.call(args.py(), self.compiler.get(), &values)
    }

    /// Its name, the names of its parameters, and how many of them a call must give.
    fn _describe(&self) -> (&str, Vec<&str>, usize) {
        (&self.signature.name, self.signature.params.iter().map(|param| &*param.name).collect(), self.required)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, Bound<'py, PyTuple>)> {
        let restore = py.import("loopc._kernels")?.getattr("restore_function")?;
        Ok((restore, (self.compiler.get().save(py)?, &*self.signature.name).into_pyobject(py)?))
    }

    fn __repr__(&self) -> String {
        let Generic { name, params, .. } = &self.signature;
        let show = |(index, param): (usize, &GenericParam)| {
            format!("{}{}", param.name, if index < self.required { "" } else { "=..." })
        };
        format!("<loopc function {name}({})>", params.iter().enumerate().map(show).collect::<Vec<_>>().join(", "))
    }
}
