use super::definitions;

fn names(source: &str) -> Vec<String> {
    definitions(source).into_iter().map(|definition| definition.name).collect()
}

const SCOPES: &str = r##"
    #include <a/*b*/c.h>
    #define BODY(x) void in_macro() { \
        x; {
    #define GLOB "/*"
    // void in_comment() { 注释
    /* void in_block() { */
    namespace outer::inner {
    using namespace std;
    void declared(int x);
    static at::Tensor cache = make(1, {2});
    auto lambda = [](int x) { return x; };
    struct alignas(8) Holder : Base<void(int)> { void method() {} };
    Holder::Holder() : a(1), b{2}, c(3) {}
    Holder::~Holder() {}
    bool operator<(Holder a, Holder b) { return true; }
    void Holder::outside() const {}
    namespace { void hidden() {} }
    REGISTER(thing)
    void first() { call("} \" 字", '}', 1'000, R"x(}")x"); if (a) { int nested(); } }
    TORCH_LIBRARY(ops, m) { m.def("x"); }
    extern "C" { int second(void) { return 0; } }
    }
"##;

#[test]
fn only_definitions_at_namespace_scope_are_found() {
    assert_eq!(names(SCOPES), ["Holder::outside", "first", "second"]);
    assert_eq!(names(&format!("\u{feff}{}", SCOPES.replace('\n', "\r\n"))), names(SCOPES));
}

#[test]
fn text_cut_anywhere_is_accepted() {
    for (cut, _) in SCOPES.char_indices() {
        definitions(&SCOPES[..cut]);
        definitions(&SCOPES[cut..]);
    }
}

#[test]
fn conditional_arms_keep_braces_paired() {
    let source = "#if 0\nvoid off() {}\n#endif\n#if A\nvoid a() {}\n#else\nvoid b() {}\n#endif\n\
                  void c() {\n#ifdef B\nif (x) {\n#else\nif (y) {\n#endif\n}}\nvoid d() {}";
    assert_eq!(names(source), ["a", "b", "c", "d"]);
}

#[test]
fn the_return_type_stands_alone() {
    for (head, returns) in [
        ("std::tuple< at::Tensor &,at::Tensor & >\nf()", "std::tuple<at::Tensor&, at::Tensor&>"),
        ("[[nodiscard]] TORCH_API static inline const ::at::Tensor &f() noexcept", "const ::at::Tensor&"),
        ("template <class T = int> auto f() -> std::vector<std::vector<T> >", "std::vector<std::vector<T>>"),
        ("extern \"C\" __attribute__((cold)) char * * f(void)", "char**"),
        ("std::function<void(int)> f()", "std::function<void(int)>"),
    ] {
        let found = definitions(&format!("{head} {{}}"));
        assert_eq!((&*found[0].name, &*found[0].returns, found[0].parameters.len()), ("f", returns, 0));
    }
}

#[test]
fn parameters_are_split_and_respaced() {
    let found = definitions(
        "void f(const at::Tensor &x, // why\n const at::Tensor & /* unused */, unsigned long,
                std::array<bool,2>mask={true,false}, int n[3], void (*done)(int), bool b=N<2, bool c=N>=2,
                double eps=-1e-5*2, c10::optional<int> o=c10::optional<int>( 1 ), const char *s=\"a,  b\") {}",
    );
    let parameters: Vec<_> = found[0]
        .parameters
        .iter()
        .map(|p| (&*p.declaration, p.name.as_deref(), p.default.as_deref()))
        .collect();
    assert_eq!(
        parameters,
        [
            ("const at::Tensor& x", Some("x"), None),
            ("const at::Tensor&", None, None),
            ("unsigned long", None, None),
            ("std::array<bool, 2> mask", Some("mask"), Some("{true, false}")),
            ("int n[3]", Some("n"), None),
            ("void(*done)(int)", Some("done"), None),
            ("bool b", Some("b"), Some("N < 2")),
            ("bool c", Some("c"), Some("N >= 2")),
            ("double eps", Some("eps"), Some("-1e-5 * 2")),
            ("c10::optional<int> o", Some("o"), Some("c10::optional<int>(1)")),
            ("const char* s", Some("s"), Some("\"a,  b\"")),
        ]
    );
}

#[test]
fn a_function_knows_its_scope_and_its_conditions() {
    let source = "namespace a::b {\n#if(X)\nvoid f(int x, T<1, 2> y) {}\n#elif Y\nvoid c::g() {}\n#endif\n}\n\
                  extern \"C\" { API int declared(float z); }\n\
                  #ifdef Z\nvoid h(int) {\n#else\nvoid h(long) {\n#endif\n}";
    let placed = |function: &super::Function<'_>| {
        let conditions: Vec<_> = function.conditions.iter().map(|it| (it.text.trim(), it.holds)).collect();
        format!("{} {} {:?} {conditions:?}", function.scope, function.name, function.parameters)
    };
    assert_eq!(
        super::defined(source).iter().map(placed).collect::<Vec<_>>(),
        [
            r#"a::b f ["int x", "T<1, 2> y"] [("(X)", true)]"#,
            r#"a::b::c g [] [("(X)", false), ("Y", true)]"#,
            r#" h ["long"] []"#
        ]
    );
    assert_eq!(
        super::declared(source).iter().map(placed).collect::<Vec<_>>(),
        [r#" declared ["float z"] []"#]
    );
}
