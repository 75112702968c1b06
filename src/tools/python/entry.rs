//! The call of a compiled function: from Python's values to the words of its entry point, and back.

use std::sync::Arc;

use numpy::{PyUntypedArray, PyUntypedArrayMethods};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyTuple};
use smallvec::{SmallVec, smallvec};

use super::arrays::{self, Array};
use super::cache::Cache;
use super::compiler::Compiler;
use super::host::Interpreter;
use super::sizes::Equations;
use super::{Trap, transposed};
use crate::back::codegen::hosted::Library;
use crate::base::semantics::{Constant, Scalar};
use crate::ir::linear::{Export, ExportParam};

/// A value for each parameter. Only `mut` arrays may lack one.
pub type Values<'py> = SmallVec<[Option<Bound<'py, PyAny>>; 8]>;

/// The arguments of the export's C function, and then room for its results.
type Words = SmallVec<[u64; 24]>;
type Sizes = SmallVec<[i64; 16]>;

/// An exported function, compiled for one set of types.
pub struct Entry {
    pub export: Export,
    library: Arc<Library>,
    /// Its place among the library's exports.
    number: usize,
    /// How a trap at its name starts.
    place: String,
    equations: Equations,
    /// For each size of each array, the bound size that it is, unless some size is a formula.
    bare_sizes: Option<Vec<usize>>,
    /// A `_Param` for each parameter.
    checks: Vec<Py<PyAny>>,
    /// The same function for each choice of transposed arrays, where one can be made.
    transposes: Cache<bool, Option<Arc<Entry>>>,
}

impl Entry {
    pub fn new(
        py: Python,
        export: Export,
        (library, number): (Arc<Library>, usize),
        place: String,
        equations: Equations,
    ) -> PyResult<Entry> {
        let (bound, params) = export.params.split_at(export.bound_sizes);
        let sizes = params.iter().flat_map(|param| &param.sizes);
        let bare_sizes = sizes.map(|size| bound.iter().position(|bound| *bound.name == *size)).collect();
        let class = py.import("loopc._arguments")?.getattr("_Param")?;
        let check = |param: &ExportParam| {
            let mut arguments =
                vec![(&*param.name).into_bound_py_any(py)?, arrays::dtype_of(py, param.element).into_any()];
            arguments.extend(param.sizes.iter().map(|size| pyo3::types::PyString::new(py, size).into_any()));
            let keywords = PyDict::new(py);
            keywords.set_item("mut", param.mutable)?;
            Ok(class.call(PyTuple::new(py, arguments)?, Some(&keywords))?.unbind())
        };
        let checks = params.iter().map(check).collect::<PyResult<_>>()?;
        Ok(Entry { export, library, number, place, equations, bare_sizes, checks, transposes: Cache::new(Vec::new()) })
    }

    fn params(&self) -> &[ExportParam] {
        &self.export.params[self.export.bound_sizes..]
    }

    pub fn call<'py>(&self, py: Python<'py>, compiler: &Compiler, values: &Values<'py>) -> PyResult<Bound<'py, PyAny>> {
        let Export { bound_sizes, params, results, .. } = &self.export;
        let mut words: Words = smallvec![0; params.len() + 2 * results.len()];
        let mut given: SmallVec<[Option<&Array>; 8]> = smallvec![None; values.len()];
        for (index, (param, value)) in self.params().iter().zip(values).enumerate() {
            match value {
                Some(value) if param.is_array() => given[index] = Some(self.array(index, value)?),
                Some(value) => words[bound_sizes + index] = self.scalar(index, value)?.bits(),
                None => {}
            }
        }
        self.bind_sizes(&given, &mut words)?;
        let sizes = self.sizes(&words)?;
        self.check_shapes(&given, &sizes)?;
        if !given.iter().flatten().all(|array| arrays::is_plain(array)) {
            self.refuse_overlap(&given)?;
            if let Some(chosen) = transposed::choose(&given)
                && let Some(entry) = self.transposes.get_or_make(&chosen, || compiler.transpose(py, self, &chosen))?
            {
                let mut values = values.clone();
                for index in (0..values.len()).filter(|&index| chosen[index]) {
                    values[index] = given[index].map(arrays::transpose).transpose()?;
                }
                return entry.call(py, compiler, &values);
            }
        }

        // The arrays that stand in for those which are left out or not contiguous.
        let mut made: SmallVec<[(usize, Array); 4]> = SmallVec::new();
        for (index, shape) in self.shapes(&sizes) {
            let array = match given[index] {
                Some(array) if arrays::is_plain(array) => array,
                Some(array) => push(&mut made, index, arrays::plain_copy(array)?),
                None => push(&mut made, index, arrays::zeros(py, self.params()[index].element, shape)?),
            };
            words[bound_sizes + index] = arrays::address(array) as u64;
        }
        self.run(py, &mut words)?;

        let bits = &words[params.len() + results.len()..];
        let mut returned: SmallVec<[Bound<PyAny>; 4]> = SmallVec::new();
        for (&ty, &bits) in results.iter().zip(bits) {
            returned.push(to_python(py, Constant::from_bits(ty, bits))?);
        }
        for (index, array) in made {
            match given[index] {
                Some(original) if self.params()[index].mutable => arrays::copy_into(original, &array)?,
                Some(_) => {}
                None => returned.push(array.into_any()),
            }
        }
        match returned.len() {
            0 | 1 => Ok(returned.pop().unwrap_or_else(|| py.None().into_bound(py))),
            _ => Ok(PyTuple::new(py, returned)?.into_any()),
        }
    }

    /// Other threads run meanwhile.
    fn run(&self, py: Python, words: &mut [u64]) -> PyResult<()> {
        let (first, results) = (self.export.params.len(), self.export.results.len());
        for at in first..first + results {
            words[at] = words.as_ptr().wrapping_add(at + results) as u64;
        }
        let mut host = Interpreter::default();
        // SAFETY: each array has the element type, the layout and the sizes of its parameter, and the caller holds it.
        let outcome = py.detach(|| unsafe { self.library.call(self.number, words, &mut host) });
        host.conclude(outcome)
    }

    fn array<'a, 'py>(&self, index: usize, value: &'a Bound<'py, PyAny>) -> PyResult<&'a Array<'py>> {
        let param = &self.params()[index];
        let fits = |array: &&Array| {
            arrays::element_of(&array.dtype()) == Some(param.element)
                && array.ndim() == param.sizes.len()
                && (!param.mutable || arrays::is_writable(array))
        };
        if let Some(array) = value.cast_exact::<PyUntypedArray>().ok().filter(fits) {
            return Ok(array);
        }
        self.checks[index].call_method1(value.py(), "check_array", (value,))?;
        // A subclass can say of itself what it likes.
        let array = value.cast::<PyUntypedArray>().ok().filter(fits);
        array.ok_or_else(|| PyTypeError::new_err(format!("`{}` is not the array that it claims to be", param.name)))
    }

    fn scalar(&self, index: usize, value: &Bound<PyAny>) -> PyResult<Constant> {
        let ty = self.params()[index].element;
        if let Some(constant) = from_python(ty, value) {
            return Ok(constant);
        }
        let plain = self.checks[index].bind(value.py()).call_method1("scalar", (value,))?;
        from_python(ty, &plain).ok_or_else(|| PyTypeError::new_err(format!("{plain} is no {ty}")))
    }

    /// The scalar parameters, as they stand in `words`.
    fn scalars(&self, words: &[u64]) -> impl Iterator<Item = Constant> {
        let all = self.params().iter().zip(&words[self.export.bound_sizes..]);
        all.filter(|(param, _)| !param.is_array()).map(|(param, &bits)| Constant::from_bits(param.element, bits))
    }

    fn bind_sizes(&self, given: &[Option<&Array>], words: &mut [u64]) -> PyResult<()> {
        for (number, binding) in self.export.bindings.iter().enumerate() {
            let Some(array) = given[binding.param - self.export.bound_sizes] else {
                return self.solve_sizes(given, words);
            };
            words[number] = (array.shape()[binding.dimension] as i64 - binding.excess) as u64;
        }
        Ok(())
    }

    fn solve_sizes(&self, given: &[Option<&Array>], words: &mut [u64]) -> PyResult<()> {
        let mut dimensions = Vec::new();
        for (param, array) in self.params().iter().zip(given) {
            dimensions.extend((0..param.sizes.len()).map(|axis| array.map(|array| array.shape()[axis] as i64)));
        }
        let solved = self.equations.solve(&self.scalars(words).collect::<Vec<_>>(), &dimensions);
        for (number, size) in solved.into_iter().enumerate() {
            let [name, array] = [number, self.export.bindings[number].param].map(|at| &self.export.params[at].name);
            let unknown =
                || PyTypeError::new_err(format!("`{array}` cannot be left out, since only it gives `{name}`"));
            words[number] = size.ok_or_else(unknown)? as u64;
        }
        Ok(())
    }

    /// Every size of every array. One such as `n + 1` means what it means in the language, so compiled code computes it.
    fn sizes(&self, words: &[u64]) -> PyResult<Sizes> {
        let bound = &words[..self.export.bound_sizes];
        if let Some(bare) = self.bare_sizes.as_ref().filter(|_| bound.iter().all(|&size| size as i64 >= 0)) {
            return Ok(bare.iter().map(|&number| words[number] as i64).collect());
        }
        let mut sizes: Sizes = smallvec![0; self.params().iter().map(|param| param.sizes.len()).sum()];
        let mut arguments = Words::from_slice(bound);
        arguments.extend(self.scalars(words).map(Constant::bits));
        arguments.push(sizes.as_mut_ptr() as u64);
        let mut host = Interpreter::default();
        // SAFETY: `sizes` has a word for each size.
        let outcome = unsafe { self.library.sizes(self.number, &mut arguments, &mut host) };
        host.conclude(outcome).map(|()| sizes)
    }

    /// The index of each array among the parameters, with its part of `sizes`.
    fn shapes<'a>(&self, mut sizes: &'a [i64]) -> impl Iterator<Item = (usize, &'a [i64])> {
        let arrays = self.params().iter().enumerate().filter(|(_, param)| param.is_array());
        arrays.map(move |(index, param)| (index, sizes.split_off(..param.sizes.len()).expect("each has its sizes")))
    }

    fn check_shapes(&self, given: &[Option<&Array>], sizes: &[i64]) -> PyResult<()> {
        for (index, shape) in self.shapes(sizes) {
            let Some(array) = given[index] else { continue };
            if !array.shape().iter().map(|&size| size as i64).eq(shape.iter().copied()) {
                let py = array.py();
                let shapes = (PyTuple::new(py, shape)?, PyTuple::new(py, array.shape())?);
                return Err(PyErr::from_value(self.checks[index].bind(py).call_method1("wrong_shape", shapes)?));
            }
        }
        Ok(())
    }

    /// Compiled code checks the arrays that it gets, but it would see only copies of these.
    fn refuse_overlap(&self, given: &[Option<&Array>]) -> PyResult<()> {
        let all = || self.params().iter().zip(given).filter_map(|(param, &array)| Some((param, array?)));
        for (count, (param, array)) in all().enumerate() {
            let name = &param.name;
            if param.mutable && arrays::may_overlap_itself(array) {
                let message = format!("the elements of `{name}` may share memory, but the function writes them");
                return Err(PyValueError::new_err(message));
            }
            for (earlier, other) in all().take(count) {
                if (param.mutable || earlier.mutable) && arrays::overlap(other, array)? {
                    let (place, earlier) = (&self.place, &earlier.name);
                    let message = format!("{place}: error: `{earlier}` overlaps `{name}`, and one of them is `mut`");
                    return Err(Trap::new_err(message));
                }
            }
        }
        Ok(())
    }
}

fn push<'a, 'py>(made: &'a mut SmallVec<[(usize, Array<'py>); 4]>, index: usize, array: Array<'py>) -> &'a Array<'py> {
    made.push((index, array));
    &made[made.len() - 1].1
}

/// Takes only Python's own numbers, where they fit.
fn from_python(ty: Scalar, value: &Bound<PyAny>) -> Option<Constant> {
    let is_integer = value.is_exact_instance_of::<PyInt>();
    match ty {
        Scalar::Bool => Some(Constant::from_bits(ty, value.cast::<PyBool>().ok()?.is_true().into())),
        Scalar::F32 | Scalar::F64 if is_integer || value.is_instance_of::<PyFloat>() => {
            Some(Constant::float(ty, value.extract().ok()?))
        }
        _ if is_integer => {
            let (number, (least, most)) = (value.extract::<i128>().ok()?, ty.limits());
            (least..=most).contains(&number).then(|| Constant::integer(ty, number))
        }
        _ => None,
    }
}

fn to_python(py: Python<'_>, value: Constant) -> PyResult<Bound<'_, PyAny>> {
    match value.ty() {
        Scalar::Bool => value.is_true().into_bound_py_any(py),
        Scalar::F32 | Scalar::F64 => value.to_float().into_bound_py_any(py),
        Scalar::U64 => value.bits().into_bound_py_any(py),
        _ => (value.to_integer() as i64).into_bound_py_any(py),
    }
}
