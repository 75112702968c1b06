//! What has been compiled on demand.

use std::sync::{Mutex, MutexGuard, PoisonError};

use pyo3::PyResult;

/// A short list. No Python runs while it is locked, so neither another thread nor a fork can find it so for long.
pub struct Cache<K, V>(Mutex<Vec<(Vec<K>, V)>>);

impl<K: Clone + PartialEq, V: Clone> Cache<K, V> {
    pub fn new(items: Vec<(Vec<K>, V)>) -> Self {
        Cache(Mutex::new(items))
    }

    fn items(&self) -> MutexGuard<'_, Vec<(Vec<K>, V)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn values(&self) -> Vec<V> {
        self.items().iter().map(|(_, value)| value.clone()).collect()
    }

    pub fn get_or_make(&self, key: &[K], make: impl FnOnce() -> PyResult<V>) -> PyResult<V> {
        if let Some((_, value)) = self.items().iter().find(|(own, _)| own == key) {
            return Ok(value.clone());
        }
        let value = make()?;
        // Another thread may have made the same meanwhile.
        let mut items = self.items();
        if items.iter().all(|(own, _)| own != key) {
            items.push((key.to_vec(), value.clone()));
        }
        Ok(value)
    }
}
