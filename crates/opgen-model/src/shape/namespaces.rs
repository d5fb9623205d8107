//! The namespaces in which an expression's names may stand.

/// Removes from a name the namespaces of torch, `std` and op-plugin's helpers.
pub(super) fn unqualified(name: &str) -> &str {
    const NAMESPACES: [&str; 8] =
        ["::", "at::", "c10::", "torch::", "std::", "native::", "op_infer::", "op_plugin::utils::"];
    NAMESPACES.iter().fold(name, |name, namespace| name.strip_prefix(namespace).unwrap_or(name))
}

/// Whether `name` is qualified so that an adapter finds it among the names that `at` and `c10` share.
pub(super) fn is_of_torch(name: &str) -> bool {
    ["at::", "c10::", "torch::"].iter().any(|namespace| name.trim_start_matches("::").starts_with(namespace))
}
