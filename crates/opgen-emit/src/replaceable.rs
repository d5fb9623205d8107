//! The templates that a project may replace, and the variables that each is promised.

use serde::Serialize;

pub struct Replaceable {
    pub name: &'static str,
    pub purpose: &'static str,
    /// The name and the meaning of each variable.
    pub variables: &'static [(&'static str, &'static str)],
}

pub const REPLACEABLE: [Replaceable; 3] = [Wrapper::TEMPLATE, Docstring::TEMPLATE, PyProject::TEMPLATE];

/// Declares a template's view, so that its reference cannot differ from its fields.
macro_rules! view {
    (
        #[doc = $purpose:literal]
        struct $view:ident for $name:literal { $($(#[doc = $meaning:literal])+ $field:ident: $ty:ty,)+ }
    ) => {
        #[doc = $purpose]
        #[derive(Clone, Serialize)]
        pub(crate) struct $view<'a> {
            $($(#[doc = $meaning])+ pub $field: $ty,)+
        }

        impl $view<'_> {
            pub const TEMPLATE: Replaceable = Replaceable {
                name: $name,
                purpose: $purpose,
                variables: &[$((stringify!($field), concat!($($meaning),+))),+],
            };
        }
    };
}

view! {
    /// One function in a fork's `namespace op_plugin`, which torch_npu calls and which chooses a backend.
    struct Wrapper for "op-plugin/wrapper.cpp.j2" {
        /// The op's name, for messages.
        op: &'a str,
        /// The function's C++ result type.
        returns: &'a str,
        /// The function's name.
        name: String,
        /// Its parameters, with their types.
        parameters: String,
        /// Their names, as they are passed on.
        arguments: String,
        /// The function that it calls in the backend's namespace.
        callee: &'a str,
        /// The backends that it has: `both`, `op_api`, `acl_op` or `sparse`.
        route: &'static str,
        /// The warning of a deprecated op, as a string literal, or none.
        deprecation: Option<String>,
        /// The lines that have to run before the body. A replacement has to read them if an op has any.
        checks: Vec<String>,
        /// A pair for each tensor that has to be in a base format: its name, and a name for the local that says so.
        formats: Vec<(String, String)>,
        /// The part of the log's format string that shows those locals.
        log_fields: String,
        /// The values for that part.
        log_values: String,
        /// The condition that all of those locals are true, after ` && `.
        all_base: String,
        /// The condition that one of them is false.
        any_internal: String,
        /// Whether the op's `op_api` takes tensors in internal formats.
        takes_internal_formats: bool,
        /// A name for the local that says whether JIT compilation is off.
        jit_disabled: String,
        /// Whether the fork's flavor refuses `acl_op` on chips that run only aclnn kernels.
        aclnn_only: bool,
        /// Whether the call is logged with `OP_EXEC_LOG`.
        exec_log: bool,
        /// Whether the op has a DVM body.
        dvm: bool,
    }
}

view! {
    /// The docstring of one overload, as plain text. opgen escapes it for Python.
    struct Docstring for "common/docstring.txt.j2" {
        /// The Python module that has the function.
        module: &'a str,
        /// The function's name, parameters and results.
        signature: String,
        /// Whether the op is deprecated.
        deprecated: bool,
        /// What to use in its place, or none.
        replacement: Option<&'a str>,
        /// The `summary` of the entry's `doc`, or none.
        summary: Option<&'a str>,
        /// The name, the type and the description of each argument that has a description.
        args: Vec<(&'a str, String, &'a str)>,
        /// The `returns` of the entry's `doc`, or none.
        returns: Option<&'a str>,
        /// The `example` of the entry's `doc`, or none.
        example: Option<&'a str>,
    }
}

view! {
    /// A package's `pyproject.toml`, and that of each SoC's wheel.
    struct PyProject for "extension/pyproject.toml.j2" {
        /// The name of the Python package.
        package: &'a str,
        /// The wheel's version.
        version: &'a str,
        /// The SoC, in the project of one SoC's wheel, and otherwise none.
        soc: Option<&'static str>,
        /// Whether the package launches Ascend C kernels.
        has_kernels: bool,
        /// Whether it bundles CANN operators.
        has_operators: bool,
    }
}
