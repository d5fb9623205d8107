//! A source is read as its compiler would read it.

use std::collections::BTreeMap;
use std::sync::Arc;

use opgen_syntax::{Sources, Span};

use super::*;

const SOURCE: &str = r#"
    #include "kernel_operator.h"
    # include <tiling.h> // shared
    using Index = uint32_t;
    typedef unsigned long long Wide;
    // __global__ void commented(GM_ADDR x) {}
    const char* kUsage = R"(it's /* not
    #define scale other)";
    extern "C" __global__ __aicore__ void declared_only(GM_ADDR x);
    namespace outer { namespace {
    #define NOTHING
    #pragma pack(push, 8)
    NOTHING struct alignas(8) Tiling : public Base {
    public:
        uint32_t rows, columns = 4;
        static constexpr int kTile = 1 << 3;
        __aicore__ int Size() const { return rows * columns; }
        float scale{1};
        int64_t shape[RANK][kTile];
    };
    template <typename T, int N = 2>
    __global__ __mix__(1, 2) void scale(const __gm__ T* x, GM_ADDR, unsigned int, Tiling tiling) { if (x) { } }
    } }
    #define DECLARE(T) extern "C" { __global__ __aicore__ void fill_##T(T value, GM_ADDR y) {} }
    #if ARCH >= 220 && __has_include("tiling.h")
    DECLARE(half)
    #else
    DECLARE(float)
    #endif
    void start(void* stream) { fill_half<<<8, nullptr, stream>>>(1, nullptr); }
"#;

const HEADER: &str =
    "#pragma once\n#include \"../include/tiling.h\"\n#define RANK (2 * 2)\nenum class Mode : uint8_t { A };";

struct Read {
    sources: Sources,
    expanded: Expanded,
    found: Declarations,
}

impl Read {
    fn new(source: &str, prelude: &str) -> Self {
        let mut sources = Sources::default();
        let files = [("kernels/a.asc", source), ("include/tiling.h", HEADER)]
            .map(|(path, text)| (path.to_owned(), Arc::new(CodeFile::new(sources.add(path, text), text))));
        let invocation = Invocation {
            prelude,
            sources: &["kernels/a.asc".to_owned()],
            include_folders: &["include".to_owned()],
        };
        let expanded = preprocess(&invocation, &BTreeMap::from(files));
        Self { sources, found: declarations(&expanded), expanded }
    }

    fn text(&self, span: Span) -> &str {
        &self.sources.text(span.file)[span.range()]
    }
}

fn spelt(variables: &[Variable]) -> Vec<String> {
    let spell = |variable: &Variable| {
        let lengths: String = variable.lengths.iter().map(|length| format!("[{length}]")).collect();
        let default = if variable.has_default { "=" } else { "" };
        format!(
            "{}|{}{lengths}{default}",
            variable.ty.join(" "),
            variable.name.as_deref().unwrap_or_default()
        )
    };
    variables.iter().map(spell).collect()
}

#[test]
fn finds_kernels_and_the_types_that_they_name() {
    let read = Read::new(SOURCE, "#define ARCH 220\n");
    let paths: Vec<String> = read.found.types.iter().map(NamedType::path).collect();
    assert_eq!(paths, ["Mode", "Index", "Wide", "outer::Tiling"]);
    let Meaning::Struct { bases, fields } = &read.found.types[3].meaning else { panic!() };
    assert_eq!(bases, &["Base"]);
    assert_eq!(
        spelt(fields),
        ["uint32_t|rows", "uint32_t|columns=", "float|scale=", "int64_t|shape[( 2 * 2 )][kTile]"]
    );
    assert_eq!(read.found.constants.named("kTile").collect::<Vec<_>>(), ["1 << 3"]);
    let [scale, fill] = &read.found.kernels[..] else { panic!("{:?}", read.found.kernels) };
    assert_eq!((&*scale.namespace, read.text(scale.span)), ("outer", "scale"));
    assert_eq!(spelt(&scale.template_parameters), ["typename|T", "int|N="]);
    assert_eq!(
        spelt(&scale.parameters),
        ["const __gm__ T *|x", "GM_ADDR|", "unsigned int|", "Tiling|tiling"]
    );
    assert_eq!(read.text(scale.parameters[0].span), "const __gm__ T* x");

    assert_eq!((&*fill.name, &*fill.namespace), ("fill_half", ""));
    assert!(read.text(fill.span).starts_with("DECLARE"));
    let places: Vec<&str> = fill.parameters.iter().map(|parameter| read.text(parameter.span)).collect();
    assert_eq!(places, ["value", "GM_ADDR y"]);
    assert_eq!((&*read.expanded.absent[0].0, read.expanded.faults.len()), ("kernel_operator.h", 0));
    assert_eq!(Read::new(SOURCE, "#define ARCH 200\n").found.kernels[1].name, "fill_float");
}

#[test]
fn a_file_tells_its_includes_and_launches() {
    let file = CodeFile::new(Default::default(), SOURCE);
    let includes: Vec<&str> = file.includes.iter().map(|include| &SOURCE[include.range.clone()]).collect();
    assert_eq!(includes, ["\"kernel_operator.h\"", "<tiling.h>"]);
    let launches: Vec<&str> = file.launches.iter().map(|range| &SOURCE[range.clone()]).collect();
    assert_eq!(launches, ["<<<8, nullptr, stream>>>"]);
}

#[test]
fn a_file_that_is_cut_anywhere_is_read() {
    let parts = (0..=SOURCE.len()).step_by(5).flat_map(|end| [&SOURCE[..end], &SOURCE[end..]]);
    assert_eq!(parts.map(|part| Read::new(part, "").found.kernels.len()).min(), Some(0));
}

#[test]
fn endless_includes_and_deep_brackets_end() {
    let kernel = "__global__ void last() {}\n";
    let deep = format!("#if {}1{}\n{kernel}#endif\n", "(".repeat(10_000), ")".repeat(10_000));
    for source in [format!("#include \"a.asc\"\n#include \"a.asc\"\n{kernel}"), deep] {
        assert!(Read::new(&source, "").found.kernels.iter().all(|found| found.name == "last"));
    }
}

#[test]
fn a_definition_that_is_cut_or_lacks_a_token_is_read() {
    let source = "namespace ops { const auto kA = kB , kB = kA ; static const std :: vector < T > kC = { kC } ; \
        struct Op final : OpDef { int size_ { 1 } ; Op ( const char * n ) : OpDef ( n ) , size_ { 2 } { \
        auto & x = this -> Input ( \"x\" ) ; x . DataType ( kC ) ; Again ( ) ; OpAICoreConfig c = Made ( ) ; \
        for ( ; ; ) { } AICore ( ) . AddConfig ( kA , c ) ; } void Again ( ) { Again ( ) ; } \
        OpAICoreConfig Made ( ) { return Made ( ) ; } } ; }";
    let words: Vec<&str> = source.split(' ').collect();
    let definitions = |words: &[&str]| host_side(&Read::new(&words.join(" "), "").expanded).definitions;
    assert!(matches!(&definitions(&words)[..], [only] if only.unread.iter().any(|it| it.reaches_definition)));
    for index in 0..words.len() {
        definitions(&words[..index]);
        definitions(&[&words[..index], &words[index + 1..]].concat());
    }
}
