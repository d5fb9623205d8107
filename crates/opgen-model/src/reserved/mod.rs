//! Names that mean something already where generated code is compiled or imported. Each list says
//! at its top how it was made.

use std::collections::HashSet;
use std::sync::LazyLock;

static MACROS: LazyLock<Words> = LazyLock::new(|| Words::read(include_str!("macros.txt")));
static FUNCTION_MACROS: LazyLock<Words> = LazyLock::new(|| Words::read(include_str!("function_macros.txt")));
static FORK_HELPERS: LazyLock<Words> = LazyLock::new(|| Words::read(include_str!("fork_helpers.txt")));
static FORK_LOCALS: LazyLock<Words> = LazyLock::new(|| Words::read(include_str!("fork_locals.txt")));
static GLOBALS: LazyLock<Words> = LazyLock::new(|| Words::read(include_str!("globals.txt")));
static MODULES: LazyLock<Words> = LazyLock::new(|| Words::read(include_str!("modules.txt")));

/// The preprocessor replaces this word wherever it stands.
pub fn is_macro(name: &str) -> bool {
    // Compilers keep `_Upper` and `__lower` for themselves. torch has ops such as `__and__`.
    let is_operator = name.ends_with("__") && !name.contains(|c: char| c.is_ascii_uppercase());
    let is_compilers = |rest: &str| rest.starts_with(|c: char| c == '_' || c.is_ascii_uppercase());
    (name.strip_prefix('_').is_some_and(is_compilers) && !is_operator)
        || matches!(name, "__attribute__" | "__asm__" | "__func__" | "__linux__" | "__unix__")
        || MACROS.has(name)
}

/// The preprocessor replaces this word where `(` follows it.
pub(crate) fn is_function_macro(name: &str) -> bool {
    FUNCTION_MACROS.has(name)
}

/// A namespace of this name would clash with a function, a type or a variable.
pub(crate) fn is_global(name: &str) -> bool {
    GLOBALS.has(name)
}

pub(crate) fn is_standard_module(name: &str) -> bool {
    MODULES.has(name)
}

/// A function of this name in a fork's namespaces would hide something that its headers need.
pub(crate) fn is_needed_by_fork(name: &str) -> bool {
    FORK_HELPERS.has(name) || matches!(name, "utils" | "logging" | "N" | "SIZE")
}

/// A variable of this name would be captured by op-plugin's macros, or hide what they call.
pub fn is_used_by_fork_macros(name: &str) -> bool {
    FORK_HELPERS.has(name) || FORK_LOCALS.has(name)
}

struct Words {
    whole: HashSet<&'static str>,
    starts: Vec<&'static str>,
}

impl Words {
    fn read(list: &'static str) -> Self {
        let words = || list.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace);
        Self { whole: words().collect(), starts: words().filter_map(|word| word.strip_suffix('*')).collect() }
    }

    fn has(&self, name: &str) -> bool {
        // Every argument's name is asked about, and the first letter rules out most starts with no call.
        let mut starts =
            self.starts.iter().filter(|start| start.as_bytes().first() == name.as_bytes().first());
        self.whole.contains(name) || starts.any(|start| name.starts_with(start))
    }
}
