//! The codes with which torch_npu ends an error's message.

/// A value of torch_npu's `ErrCode`, by the name that it has in C++ and in Python.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ErrorCode(pub &'static str);

impl ErrorCode {
    pub const PARAM: Self = Self("PARAM");

    /// Every release of torch_npu has these. Its code for success is left out, since a check that raises has failed.
    #[rustfmt::skip]
    const NAMES: [&str; 15] = [
        "PARAM", "TYPE", "VALUE", "PTR", "INTERNAL", "MEMORY", "NOT_SUPPORT", "NOT_FOUND", "UNAVAIL", "SYSCALL",
        "TIMEOUT", "PERMISSION", "ACL", "HCCL", "GE",
    ];
}

opgen_syntax::decode_choice!(ErrorCode, &ErrorCode::NAMES.map(|name| (name, ErrorCode(name))));
