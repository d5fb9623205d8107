//! The guards of a formula in torch_npu's build. The file that it ends up in has no header of opgen's, so each is written
//! out as a lambda. PyTorch's generator saves any argument whose name is a word of the formula, so they keep to words
//! that no argument is likely to have.

use crate::cpp::guards::Guard;

pub(super) const NONZERO: &str = r#"TORCH_CHECK(opgen_x != 0, "division by zero");"#;

/// Starts a call of a lambda. A bare one would start an attribute in `list[[]...`, and a declarator in `double([]...`.
pub(super) fn lambda(signature: &str, body: &str) -> String {
    format!("std::invoke([]{signature} {{ {body} }}, ")
}

pub(super) fn opener(guard: Guard) -> String {
    const LIST: &str = "opgen_z.begin() + opgen_z.size()";
    const OUT_OF_RANGE: &str = "a subscript is out of range";
    let passing = |check: &str| {
        lambda(
            "(auto&& opgen_x) -> auto&&",
            &format!("{check} return static_cast<decltype(opgen_x)>(opgen_x);"),
        )
    };
    match guard {
        Guard::WithinInt => unreachable!("a formula has no Meta that a cast could mislead"),
        Guard::Ratio => opener(Guard::Infix("/")),
        Guard::Infix(symbol) => lambda(
            "(auto opgen_y, auto opgen_x)",
            &format!("{} return opgen_y {symbol} opgen_x;", arithmetic(symbol)),
        ),
        Guard::Update(symbol) => lambda(
            "(auto&& opgen_y, auto opgen_x) -> decltype(auto)",
            &format!("{} return opgen_y {symbol}= opgen_x;", arithmetic(symbol)),
        ),
        Guard::Step(by) => passing(&format!("int opgen_y = {by}; {}", arithmetic("+"))),
        Guard::Negatable => passing(&format!("int opgen_y = 0; {}", arithmetic("-"))),
        Guard::Total(symbol) => lambda(
            "(const auto&... opgen_z)",
            &format!(
                "auto opgen_f = [](auto opgen_i, auto opgen_j) {{ \
                 std::conditional_t<std::is_integral_v<std::decay_t<decltype(*opgen_i)>>, int64_t, c10::SymInt> opgen_y = {}; \
                 for (; opgen_i != opgen_j; ++opgen_i) {{ auto opgen_x = *opgen_i; {} opgen_y {symbol}= opgen_x; }} \
                 return opgen_y; }}; \
                 if constexpr (sizeof...(opgen_z) == 1) return opgen_f(opgen_z.begin()..., opgen_z.end()...); \
                 else return opgen_f(opgen_z...);",
                u8::from(symbol == "*"),
                arithmetic(symbol)
            ),
        ),
        Guard::Element => lambda(
            "(auto&& opgen_y, const auto& opgen_x) -> decltype(auto)",
            &format!(
                "{} return opgen_y[opgen_x];",
                check_if("opgen_y", LIST, "std::size_t(opgen_x) < opgen_y.size()", OUT_OF_RANGE)
            ),
        ),
        Guard::Nonempty => passing(&check_if("opgen_x", LIST, "opgen_x.size() != 0", OUT_OF_RANGE)),
        Guard::Present => passing(&check_if(
            "opgen_x",
            "opgen_z.has_value()",
            "opgen_x.has_value()",
            "an optional argument is needed, but it is None",
        )),
    }
}

/// Statements that check `condition`, if `probe` compiles with `value` in the place of `opgen_z`.
fn check_if(value: &str, probe: &str, condition: &str, message: &str) -> String {
    format!(
        "auto opgen_f = [](auto& opgen_z) -> decltype(void({probe})) {{}}; \
         if constexpr (std::is_invocable_v<decltype(opgen_f), decltype(({value}))>) {{ \
         TORCH_CHECK({condition}, \"{message}\"); }}"
    )
}

/// Statements that raise if `opgen_y SYMBOL opgen_x` is on integers, and divides by zero or overflows. A symbolic size
/// has no limit.
fn arithmetic(symbol: &str) -> String {
    let within_range = |operation: &str| {
        format!(
            "auto opgen_a = c10::SymInt(opgen_y).maybe_as_int(), opgen_b = c10::SymInt(opgen_x).maybe_as_int(); \
             std::conditional_t<std::is_same_v<decltype(opgen_y + opgen_x), int>, int, int64_t> opgen_c; \
             TORCH_CHECK(!opgen_a || !opgen_b || !__builtin_{operation}_overflow(*opgen_a, *opgen_b, &opgen_c), \
             \"integer arithmetic overflows\");"
        )
    };
    let check = match symbol {
        "+" => within_range("add"),
        "-" => within_range("sub"),
        "*" => within_range("mul"),
        _ => NONZERO.to_owned(),
    };
    let [left, right] = ["opgen_y", "opgen_x"].map(|name| {
        let ty = format!("std::decay_t<decltype({name})>");
        format!("(std::is_integral_v<{ty}> || std::is_same_v<{ty}, c10::SymInt>)")
    });
    format!("if constexpr ({left} && {right}) {{ {check} }}")
}
