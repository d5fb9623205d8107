//! What the functions and methods that a formula can call take and give.
//!
//! A line of a table is a signature, and then all that have it: `Tensor int= -> Tensor: cumsum`. Types are spelt as
//! in a schema, and `=` marks a default. `any` is a type that opgen does not know, and `...` any arguments at all.
//! `.sum` is a method of a tensor, and `Scalar.conj` one of a scalar.

use std::fmt;
use std::sync::LazyLock;

use foldhash::{HashMap, HashMapExt};
use itertools::Itertools;

use super::types::{CppType, Fit};

/// Each name's signatures, as text, since few of them are ever asked for.
static TABLE: LazyLock<HashMap<&str, Vec<&str>>> = LazyLock::new(|| {
    let lines = include_str!("aten.txt").lines().chain(include_str!("library.txt").lines());
    let rows = lines.filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(": "));
    let mut table: HashMap<&str, Vec<&str>> = HashMap::with_capacity(4096);
    for (signature, names) in rows {
        names.split(' ').for_each(|name| table.entry(name).or_default().push(signature));
    }
    table
});

#[derive(Clone)]
pub(super) struct Signature {
    pub parameters: Vec<CppType>,
    /// How many of them have no default.
    pub required: usize,
    pub is_variadic: bool,
    pub result: CppType,
}

/// `owner` is what stands before the name in the tables: nothing, `.` or `Scalar.`.
pub(super) fn overloads(owner: &str, name: &str) -> Vec<Signature> {
    TABLE
        .get([owner, name].concat().as_str())
        .into_iter()
        .flatten()
        .map(|text| Signature::read(text))
        .collect()
}

pub(super) fn names(owner: &str) -> impl Iterator<Item = &'static str> {
    TABLE.keys().filter_map(move |name| name.strip_prefix(owner)).filter(|name| !name.contains('.'))
}

impl Signature {
    pub fn new(parameters: Vec<CppType>, result: CppType) -> Self {
        Self { required: parameters.len(), is_variadic: false, parameters, result }
    }

    fn read(text: &str) -> Self {
        let (parameters, result) = text.split_once("-> ").unwrap_or_default();
        let words = || parameters.split_whitespace().filter(|word| *word != "...");
        let tuple = result.strip_prefix('(').and_then(|items| items.strip_suffix(')'));
        Self {
            parameters: words().map(|word| CppType::from_word(word.trim_end_matches('='))).collect(),
            required: words().filter(|word| !word.ends_with('=')).count(),
            is_variadic: parameters.contains("..."),
            result: match tuple {
                Some(items) => CppType::Tuple(items.split(' ').map(CppType::from_word).collect()),
                None => CppType::from_word(result),
            },
        }
    }

    pub fn takes(&self, count: usize) -> bool {
        self.required <= count && (self.is_variadic || count <= self.parameters.len())
    }

    pub fn suits(&self, arguments: &[CppType]) -> bool {
        self.takes(arguments.len()) && self.fits(arguments).len() == arguments.len()
    }

    /// How well each argument suits, as far as the first that does not.
    pub fn fits(&self, arguments: &[CppType]) -> Vec<Fit> {
        let wanted = self.parameters.iter().chain(std::iter::repeat(&CppType::Unknown));
        arguments.iter().zip(wanted).map_while(|(given, wanted)| given.fit(wanted)).collect()
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameter = |(place, ty): (usize, &CppType)| {
            if place < self.required { ty.to_string() } else { format!("[{ty}]") }
        };
        write!(out, "({})", self.parameters.iter().enumerate().map(parameter).join(", "))
    }
}
