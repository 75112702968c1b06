//! The roles of variables.

/// How many symbols and dimensions a set or relation has.
///
/// Symbols are unknown constants, such as the length of an array. A set has no domain; its dimensions count as range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Space {
    symbols: usize,
    domain: Option<usize>,
    range: usize,
}

impl Space {
    /// The space of sets of points with `dims` coordinates.
    pub fn set(symbols: usize, dims: usize) -> Space {
        Space { symbols, domain: None, range: dims }
    }

    /// The space of relations from points with `domain` coordinates to points with `range` coordinates.
    pub fn relation(symbols: usize, domain: usize, range: usize) -> Space {
        Space { symbols, domain: Some(domain), range }
    }

    /// Whether this came from [`Space::set`].
    pub fn is_set(self) -> bool {
        self.domain.is_none()
    }

    /// The number of symbols.
    pub fn symbols(self) -> usize {
        self.symbols
    }

    /// The number of dimensions of the domain; 0 for a set.
    pub fn domain(self) -> usize {
        self.domain.unwrap_or(0)
    }

    /// The number of dimensions of the range, or of a set.
    pub fn range(self) -> usize {
        self.range
    }

    pub(super) fn with_symbols(self, symbols: usize) -> Space {
        Space { symbols, ..self }
    }

    pub(super) fn with_range(self, range: usize) -> Space {
        Space { range, ..self }
    }

    pub(super) fn first_domain_column(self) -> usize {
        1 + self.symbols
    }

    pub(super) fn first_range_column(self) -> usize {
        self.first_domain_column() + self.domain()
    }

    /// The columns of the constant, the symbols and the dimensions; also the column of the first existential.
    pub(super) fn width(self) -> usize {
        self.first_range_column() + self.range
    }
}
