//! What the notation calls symbols, tuples and dimensions.

use std::sync::Arc;

/// `S[i, j]`. The label has to match between operands; the names of dimensions are only for reading.
#[derive(Debug, Default)]
pub(super) struct Tuple {
    pub label: String,
    /// A name that is missing or empty is made up when it is printed.
    pub dims: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Names {
    pub symbols: Arc<Vec<String>>,
    pub domain: Arc<Tuple>,
    pub range: Arc<Tuple>,
}

impl Names {
    /// Names for what was built from rows.
    pub fn numbered(symbols: usize) -> Names {
        Names { symbols: Arc::new((0..symbols).map(|index| format!("s{index}")).collect()), ..Names::default() }
    }

    pub fn with_tuples(&self, domain: &Arc<Tuple>, range: &Arc<Tuple>) -> Names {
        Names { symbols: self.symbols.clone(), domain: domain.clone(), range: range.clone() }
    }
}
