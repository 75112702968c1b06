//! What the notation calls symbols, tuples and dimensions.

use std::fmt;
use std::sync::Arc;

use super::space::Space;

/// `S[i, j]` or `[S[i] -> A[j]]`. Labels and nesting have to match between operands; the names of dimensions are only
/// for reading.
#[derive(Clone, Debug, Default)]
pub(super) struct Tuple {
    pub label: String,
    /// One name for each dimension, through all nested tuples. An empty one is made up when it is printed.
    pub dims: Vec<String>,
    pub form: Form,
}

#[derive(Clone, Debug, Default)]
pub(super) enum Form {
    #[default]
    Flat,
    /// A relation's domain and range, wrapped into one tuple.
    Nested(Arc<Tuple>, Arc<Tuple>),
    /// A parameter set, `{ : n > 0 }`, has no tuple. It matches `[]`.
    Absent,
}

impl Tuple {
    pub fn unnamed(dims: usize) -> Arc<Tuple> {
        Arc::new(Tuple { dims: vec![String::new(); dims], ..Tuple::default() })
    }

    pub fn absent() -> Arc<Tuple> {
        Arc::new(Tuple { form: Form::Absent, ..Tuple::default() })
    }

    pub fn nested(label: String, domain: &Arc<Tuple>, range: &Arc<Tuple>) -> Arc<Tuple> {
        let dims = [&domain.dims[..], &range.dims].concat();
        Arc::new(Tuple { label, dims, form: Form::Nested(domain.clone(), range.clone()) })
    }

    pub fn halves(&self) -> Option<(&Arc<Tuple>, &Arc<Tuple>)> {
        match &self.form {
            Form::Nested(domain, range) => Some((domain, range)),
            Form::Flat | Form::Absent => None,
        }
    }

    pub fn has_label_of(&self, other: &Tuple) -> bool {
        // Most labels are empty, and `memcmp` is slow on the dangling pointer of an empty string.
        self.label.bytes().eq(other.label.bytes())
    }

    pub fn matches(&self, other: &Tuple) -> bool {
        self.dims.len() == other.dims.len()
            && self.has_label_of(other)
            && match (self.halves(), other.halves()) {
                (Some(ours), Some(theirs)) => ours.0.matches(theirs.0) && ours.1.matches(theirs.1),
                (ours, theirs) => ours.is_none() && theirs.is_none(),
            }
    }

    /// The tuples in this one, itself included.
    pub fn count(&self) -> usize {
        self.halves().map_or(1, |(domain, range)| 1 + domain.count() + range.count())
    }

    /// The tuple as text, with the next of `entries` for each dimension.
    pub fn text(&self, entries: &mut dyn Iterator<Item = String>) -> String {
        let inside = match &self.form {
            Form::Absent => return String::new(),
            Form::Flat => entries.take(self.dims.len()).collect::<Vec<_>>().join(", "),
            Form::Nested(domain, range) => domain.text(entries) + " -> " + &range.text(entries),
        };
        format!("{}[{inside}]", self.label)
    }
}

impl fmt::Display for Tuple {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text(&mut std::iter::repeat("_".into())))
    }
}

pub(super) type Symbols = Arc<Vec<String>>;

/// The symbols of `first`, then the others of `second`.
pub(super) fn merged(first: &Symbols, second: &Symbols) -> Symbols {
    if second.starts_with(first) {
        return second.clone();
    }
    let mut symbols = first.clone();
    for name in second.iter().filter(|name| !first.contains(name)) {
        Arc::make_mut(&mut symbols).push(name.clone());
    }
    symbols
}

#[derive(Clone, Debug)]
pub(super) struct Names {
    pub symbols: Symbols,
    /// `[]` for a set.
    pub domain: Arc<Tuple>,
    pub range: Arc<Tuple>,
}

impl Names {
    /// Names for what was built from rows.
    pub fn numbered(space: Space) -> Names {
        let symbols = Arc::new((0..space.symbols()).map(|index| format!("s{index}")).collect());
        Names { symbols, domain: Tuple::unnamed(space.domain()), range: Tuple::unnamed(space.range()) }
    }

    /// The space and names of a relation between two tuples, or of a set if there is no domain.
    pub fn of(symbols: &Symbols, domain: Option<&Arc<Tuple>>, range: &Arc<Tuple>) -> (Space, Names) {
        let space = match domain {
            Some(domain) => Space::relation(symbols.len(), domain.dims.len(), range.dims.len()),
            None => Space::set(symbols.len(), range.dims.len()),
        };
        (space, Names { symbols: symbols.clone(), domain: domain.cloned().unwrap_or_default(), range: range.clone() })
    }

    pub fn with_tuples(&self, domain: &Arc<Tuple>, range: &Arc<Tuple>) -> Names {
        Names { symbols: self.symbols.clone(), domain: domain.clone(), range: range.clone() }
    }
}
