//! NumPy's arrays: their element types, their memory, and copies of those that are not contiguous.

use std::ops::Range;

use numpy::npyffi::{self, NPY_ARRAY_WRITEABLE, NPY_ORDER, PY_ARRAY_API};
use numpy::{PyArrayDescr, PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods, dtype};
use pyo3::prelude::*;
use smallvec::SmallVec;

use crate::base::semantics::Scalar;

pub type Array<'py> = Bound<'py, PyUntypedArray>;

pub fn dtype_of(py: Python<'_>, element: Scalar) -> Bound<'_, PyArrayDescr> {
    match element {
        Scalar::I8 => dtype::<i8>(py),
        Scalar::I16 => dtype::<i16>(py),
        Scalar::I32 => dtype::<i32>(py),
        Scalar::I64 => dtype::<i64>(py),
        Scalar::U8 => dtype::<u8>(py),
        Scalar::U16 => dtype::<u16>(py),
        Scalar::U32 => dtype::<u32>(py),
        Scalar::U64 => dtype::<u64>(py),
        Scalar::F32 => dtype::<f32>(py),
        Scalar::F64 => dtype::<f64>(py),
        Scalar::Bool => dtype::<bool>(py),
    }
}

/// The type of the language that a dtype stands for.
pub fn element_of(dtype: &Bound<PyArrayDescr>) -> Option<Scalar> {
    match (dtype.kind(), dtype.itemsize()) {
        _ if dtype.is_native_byteorder() == Some(false) => None,
        (kind @ (b'i' | b'u'), bytes @ (1 | 2 | 4 | 8)) => Some(Scalar::integer(8 * bytes as u32, kind == b'i')),
        (b'f', 4) => Some(Scalar::F32),
        (b'f', 8) => Some(Scalar::F64),
        (b'b', 1) => Some(Scalar::Bool),
        _ => None,
    }
}

/// The dtype of a scalar of NumPy's.
pub fn scalar_dtype<'py>(value: &Bound<'py, PyAny>) -> Option<Bound<'py, PyArrayDescr>> {
    let py = value.py();
    // SAFETY: the type is NumPy's own, and each of its instances has a dtype, to which the result is a new reference.
    unsafe {
        let scalars = npyffi::get_type_object(py, npyffi::NpyTypes::PyGenericArrType_Type);
        if pyo3::ffi::PyObject_TypeCheck(value.as_ptr(), scalars) == 0 {
            return None;
        }
        let dtype = PY_ARRAY_API.PyArray_DescrFromScalar(py, value.as_ptr());
        Bound::from_owned_ptr_or_opt(py, dtype.cast()).map(|dtype| dtype.cast_into_unchecked())
    }
}

pub fn address(array: &Array) -> usize {
    // SAFETY: it reads a field of a live array.
    unsafe { (*array.as_array_ptr()).fields.data as usize }
}

pub fn is_writable(array: &Array) -> bool {
    // SAFETY: as above.
    unsafe { (*array.as_array_ptr()).fields.flags & NPY_ARRAY_WRITEABLE != 0 }
}

/// Whether compiled code can use its memory.
pub fn is_plain(array: &Array) -> bool {
    array.is_c_contiguous() && array.is_aligned()
}

pub fn zeros<'py>(py: Python<'py>, element: Scalar, shape: &[i64]) -> PyResult<Array<'py>> {
    let (dtype, rank) = (dtype_of(py, element).into_dtype_ptr(), shape.len() as i32);
    // SAFETY: NumPy only reads the sizes, takes over the reference to the dtype, and gives a new array or an error.
    unsafe {
        let array = PY_ARRAY_API.PyArray_Zeros(py, rank, shape.as_ptr().cast_mut().cast(), dtype, 0);
        Ok(Bound::from_owned_ptr_or_err(py, array)?.cast_into_unchecked())
    }
}

pub fn plain_copy<'py>(array: &Array<'py>) -> PyResult<Array<'py>> {
    // SAFETY: NumPy gives a new array or an error.
    unsafe {
        let copy = PY_ARRAY_API.PyArray_NewCopy(array.py(), array.as_array_ptr(), NPY_ORDER::NPY_CORDER);
        Ok(Bound::from_owned_ptr_or_err(array.py(), copy)?.cast_into_unchecked())
    }
}

pub fn transpose<'py>(array: &Array<'py>) -> PyResult<Bound<'py, PyAny>> {
    // SAFETY: NumPy gives a new view, with the axes reversed where none are named, or an error.
    unsafe {
        let view = PY_ARRAY_API.PyArray_Transpose(array.py(), array.as_array_ptr(), std::ptr::null_mut());
        Bound::from_owned_ptr_or_err(array.py(), view)
    }
}

pub fn copy_into(target: &Array, source: &Array) -> PyResult<()> {
    // SAFETY: both are live arrays.
    let status = unsafe { PY_ARRAY_API.PyArray_CopyInto(target.py(), target.as_array_ptr(), source.as_array_ptr()) };
    if status < 0 { Err(PyErr::fetch(target.py())) } else { Ok(()) }
}

/// From its lowest byte to its highest, of an array that is not empty.
fn extent(array: &Array) -> Range<isize> {
    let first = address(array) as isize;
    let reaches =
        array.shape().iter().zip(array.strides()).map(|(&size, &stride)| stride.saturating_mul(size as isize - 1));
    reaches.fold(first..first + array.dtype().itemsize() as isize, |Range { start, end }, reach| {
        start.saturating_add(reach.min(0))..end.saturating_add(reach.max(0))
    })
}

/// Exact, so that two columns of one array are apart.
pub fn overlap(a: &Array, b: &Array) -> PyResult<bool> {
    let (first, second) = (extent(a), extent(b));
    if a.is_empty() || b.is_empty() || first.end <= second.start || second.end <= first.start {
        return Ok(false);
    }
    a.py().import("loopc._overlap")?.call_method1("share_memory", (a, b))?.extract()
}

/// Whether two elements may share memory. It is false for all that slices and transposes make of a plain array.
pub fn may_overlap_itself(array: &Array) -> bool {
    let axes = array.strides().iter().zip(array.shape()).map(|(stride, &size)| (stride.unsigned_abs(), size));
    let mut axes: SmallVec<[_; 8]> = axes.filter(|&(_, size)| size > 1).collect();
    axes.sort_unstable();
    let step_over = |inner: usize, (stride, size): (usize, usize)| {
        (stride >= inner).then(|| inner.saturating_add(stride.saturating_mul(size - 1)))
    };
    !array.is_empty() && axes.into_iter().try_fold(array.dtype().itemsize(), step_over).is_none()
}
