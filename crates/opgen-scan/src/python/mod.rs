//! Finds the ops that hand-written Python already gives a Meta kernel or a docstring, so that opgen
//! doesn't generate a second one.

mod calls;
mod meta;
#[cfg(test)]
mod tests;
mod tokens;

pub use meta::meta_registrations;

/// The names that `_add_torch_npu_docstr` is called with, in source order.
pub fn docstrings(source: &str) -> Vec<String> {
    let tokens = tokens::read(source);
    calls::named(&tokens, &["_add_torch_npu_docstr"]).filter_map(|call| call.string(0, &["method"])).collect()
}
