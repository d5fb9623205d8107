//! Names that mean something already where generated code is compiled or imported. Each list says
//! at its top how it was made.

use std::sync::LazyLock;

use foldhash::HashSet;

static MACROS: LazyLock<Words> = LazyLock::new(|| Words::read(include_str!("macros.txt")));
/// The preprocessor replaces these words where `(` follows them.
pub(crate) static FUNCTION_MACROS: LazyLock<Words> =
    LazyLock::new(|| Words::read(include_str!("function_macros.txt")));
static FORK_HELPERS: LazyLock<Words> = LazyLock::new(|| Words::read(include_str!("fork_helpers.txt")));
static FORK_LOCALS: LazyLock<Words> = LazyLock::new(|| Words::read(include_str!("fork_locals.txt")));
/// A namespace of such a name would clash with a function, a type or a variable.
pub(crate) static GLOBALS: LazyLock<Words> = LazyLock::new(|| Words::read(include_str!("globals.txt")));
pub(crate) static STANDARD_MODULES: LazyLock<Words> =
    LazyLock::new(|| Words::read(include_str!("modules.txt")));

/// The preprocessor replaces this word wherever it stands.
pub fn is_macro(name: &str) -> bool {
    // Compilers keep `_Upper` and `__lower` for themselves. torch has ops such as `__and__`.
    let is_operator = name.ends_with("__") && !name.contains(|c: char| c.is_ascii_uppercase());
    let is_compilers = |rest: &str| rest.starts_with(|c: char| c == '_' || c.is_ascii_uppercase());
    (name.strip_prefix('_').is_some_and(is_compilers) && !is_operator)
        || matches!(name, "__attribute__" | "__asm__" | "__func__" | "__linux__" | "__unix__")
        || MACROS.has(name)
}

/// A function of this name in a fork's namespaces would hide something that its headers need.
pub(crate) fn is_needed_by_fork(name: &str) -> bool {
    FORK_HELPERS.has(name) || matches!(name, "utils" | "logging" | "N" | "SIZE")
}

/// A variable of this name would be captured by op-plugin's macros, or hide what they call.
pub fn is_used_by_fork_macros(name: &str) -> bool {
    FORK_HELPERS.has(name) || FORK_LOCALS.has(name)
}

pub(crate) struct Words {
    whole: HashSet<&'static str>,
    starts: Vec<&'static str>,
}

impl Words {
    fn read(list: &'static str) -> Self {
        let words = || list.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace);
        Self { whole: words().collect(), starts: words().filter_map(|word| word.strip_suffix('*')).collect() }
    }

    pub fn has(&self, name: &str) -> bool {
        // Every argument's name is asked about, and the first letter rules out most starts with no call.
        let mut starts =
            self.starts.iter().filter(|start| start.as_bytes().first() == name.as_bytes().first());
        self.whole.contains(name) || starts.any(|start| name.starts_with(start))
    }
}
