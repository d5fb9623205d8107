//! The words that each language reserves. Every name in a spec is tested, so each list is a `match`.

macro_rules! keywords {
    ($(#[$doc:meta])* $test:ident: $($word:tt)*) => {
        $(#[$doc])*
        pub fn $test(name: &str) -> bool {
            matches!(name, $(stringify!($word))|*)
        }
    };
}

keywords! {
    /// The list includes GNU's `typeof`, and the names that generated code cannot do without.
    is_cpp:
    NULL alignas alignof and and_eq asm auto bitand bitor bool break case catch char char16_t char32_t
    char8_t class co_await co_return co_yield compl concept const const_cast consteval constexpr constinit
    continue decltype default delete do double dynamic_cast else enum explicit export extern false float
    for friend goto if inline int int64_t long mutable namespace new noexcept not not_eq nullptr operator
    or or_eq private protected public register reinterpret_cast requires return short signed sizeof static
    static_assert static_cast struct switch template this thread_local throw true try typedef typeid
    typename union unsigned using virtual void volatile wchar_t while xor xor_eq
    typeof size_t int8_t int16_t int32_t uint8_t uint16_t uint32_t uint64_t
}

keywords! {
    /// Schemas share TorchScript's lexer, which never reads these words as names.
    is_schema:
    Ellipsis False None NoneType True and as assert break class continue def del elif else for global if
    import in is not or pass raise return while with
}

keywords! {
    /// Soft keywords such as `match` are left out, since they can be names.
    is_python:
    False None True and as assert async await break class continue def del elif else except finally for
    from global if import in is lambda nonlocal not or pass raise return try while with yield
}

keywords! {
    /// To functionalize an op, torch passes its arguments by name, through functions that have these parameters too.
    is_of_functionalization:
    mode dispatch_key _mutable_op _all_bases _only_clone_these_bases _only_clone_these_tensors
}
