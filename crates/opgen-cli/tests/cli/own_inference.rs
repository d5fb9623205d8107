//! `opgen import` takes an output's `size` and `dtype` from the project's own inference, and never guesses one.

use crate::support::{FUNCTIONS, Project};

const SOURCE: &str = r#"
constexpr size_t kWeight = 1;
constexpr int64_t kBlock = 2 * 4;
int64_t setting = 3;
#define GUARD(pointer) do { if (pointer == nullptr) { return ge::GRAPH_FAILED; } } while (0)
template <typename T> T RoundUp(const T& count, int step) { return step == 0 ? 0 : (count + step - 1) / step * step; }
static void Widen(gert::Shape& shape, int64_t by) { shape[0] *= by; }
namespace ops {
static ge::graphStatus Sizes(gert::InferShapeContext* context)
{
    const gert::Shape *x = context->GetInputShape(0), *w = context->GetInputShape(kWeight);
    OP_CHECK_NULL_WITH_CONTEXT(context, x);
    gert::Shape* y = context->GetOutputShape(0);
    GUARD(y);
    auto attrs = context->GetAttrs();
    int64_t k = *attrs->GetInt(0);
    OP_LOGD(context, "k is %ld", k);
    BODY
    return ge::GRAPH_SUCCESS;
}
static ge::graphStatus Types(gert::InferDataTypeContext* context)
{
    const bool* wide = context->GetAttrs()->GetBool(1);
    return context->SetOutputDataType(0, *wide ? ge::DT_FLOAT : context->GetInputDataType(0));
}
class TYPE : public OpDef {
public:
    explicit TYPE(const char* name) : OpDef(name)
    {
        Input("x").DataType({ge::DT_FLOAT16, ge::DT_FLOAT16});
        Input("default").DataTypeList({ge::DT_INT32});
        Input("mask").ParamType(OPTIONAL).DataTypeList({ge::DT_BOOL});
        Input("last").DataTypeList({ge::DT_INT32});
        Output("y").DataType({ge::DT_FLOAT16, ge::DT_FLOAT});
        Attr("i").Int();
        Attr("wide").Bool();
        Attr("layout").String();
        Attr("window").ListInt();
        SetInferShape(Sizes);
    }
};
OP_ADD(TYPE);
IMPL_OP_INFERSHAPE(TYPE).InferDataType(Types);
}
"#;

/// Each is the rest of `Sizes`, and the size that it gives.
#[rustfmt::skip]
const CASES: &[(&str, &str)] = &[
    ("*y = *w;", "default_"),
    ("*y = {x->GetDim(0) - (k - 1), RoundUp(k, kBlock)};", "{x.size(0) - (i - 1), (i + 7) / 8 * 8}"),
    ("y->AppendDim(k).AppendDim(2); Widen(*y, k + 1);", "{i * (i + 1), 2}"),
    ("*y = *x; y->SetDim(x->GetDimNum() - 1, k);", "replace_dim(x, -1, i)"),
    ("gert::Shape copy = *x; copy.SetDimNum(copy.GetDimNum() - 1); *y = copy; copy.AppendDim(1);", "slice_dims(x, 0, -1)"),
    ("auto at = [k](int more) { return k + more; }; auto now = [&]() { return k; }; k = 1; *y = {at(2), now()};", "{i + 2, 1}"),
    ("int64_t n = 1; for (int j = 0; j < 2; j++) n *= attrs->GetListInt(3)->GetData()[j]; *y = {n};", "{window[0] * window[1]}"),
    ("size_t n = x->GetDimNum(); y->SetDimNum(n); for (size_t j = 0; j < n - 1; ++j) y->SetDim(j, x->GetDim(j)); y->SetDim(n - 1, k);", "concat_dims(slice_dims(x, 0, -1), {i})"),
    ("for (size_t j = 0; j < x->GetDimNum(); ++j) y->AppendDim(j == 1 ? k : x->GetDim(j));", "map_dims(irange(x.dim()), i_, i_ == 1 ? i : x.size(i_))"),
    ("y->SetDimNum(x->GetDimNum()); OP_CHECK_IF(x->GetDimNum() != 1, OP_LOGE(context, \"no\"), return ge::GRAPH_FAILED); y->SetDim(0, k);", "{i}"),
    ("if (k < 0) { while (Tell(context)) {} return ge::GRAPH_FAILED; } *y = {std::min(k, x->GetDim(0))};", "{std::min(i, x.size(0))}"),
    ("if (*attrs->GetBool(1)) { *y = *x; return ge::GRAPH_SUCCESS; } *y = {0};", "wide ? x.sizes() : {0}"),
    ("std::string s = attrs->GetStr(2); if (s != \"A\" && s != \"B\") return ge::GRAPH_FAILED; *y = {s == \"B\" ? 1 : 2};", "{layout == \"A\" ? 2 : 1}"),
    ("auto m = context->GetOptionalInputShape(2); *y = {m ? m->GetDim(0) : 0};", "{mask.has_value() ? mask.value().size(0) : 0}"),
    ("if (Elsewhere(*x)) { OP_LOGW(context, \"odd\"); } *y = *x;", "x"),
    ("", "TODO"),
    ("*y = {setting};", "TODO"),
    ("*y = *x; Elsewhere(y);", "TODO"),
    ("*y = *x; Elsewhere(context);", "TODO"),
    ("auto kept = Elsewhere(y); *y = *x; kept->SetDim(0, 1);", "TODO"),
    ("Elsewhere(k); *y = {k};", "TODO"),
    ("*y = *x; if (Elsewhere()) y->SetDim(0, 1);", "TODO"),
    ("*y = *x; FINISH(x);", "TODO"),
    ("*y = *x; while (k--) y->AppendDim(1);", "TODO"),
    ("for (size_t j = 0; j < x->GetDimNum(); ++j) k *= x->GetDim(j); *y = {k};", "TODO"),
    ("for (size_t j = 0; j < x->GetDimNum(); ++j) if (k > 0) y->AppendDim(1);", "TODO"),
    ("y->SetDimNum(2); y->SetDim(0, k);", "TODO"),
    ("y->SetDimNum(1); y->SetDim(0, k); y->SetDim(1, k);", "TODO"),
    ("*y = {k < x->GetDimNum() ? 1 : 2};", "TODO"),
    ("*y = {static_cast<int8_t>(k)};", "TODO"),
    ("*y = {static_cast<int64_t>(k * 0.5)};", "TODO"),
    ("*y = *context->GetInputShape(3);", "TODO"),
    ("static int64_t calls = 0; *y = {calls};", "TODO"),
    ("*y = *x;\n#if CANN_VERSION > 8\n*y = *w;\n#endif\n", "TODO"),
];

#[test]
fn sizes_come_from_the_projects_own_inference() {
    let project = Project::empty();
    for (index, (body, _)) in CASES.iter().enumerate() {
        let source = SOURCE.replace("BODY", body).replace("TYPE", &format!("Case{index}"));
        project.write(&format!("theirs/op_host/case{index:02}.cpp"), &source);
        let parameters = ["GM_ADDR"; 7].join(", ");
        project.write(
            &format!("theirs/op_kernel/case{index}.cpp"),
            format!("__global__ void case{index}({parameters}) {{}}"),
        );
    }
    project.run("import theirs --into specs").exits(0);
    let functions = project.read(&format!("specs/{FUNCTIONS}"));
    let entries: Vec<&str> = functions.split("- func: ").skip(1).collect();
    assert_eq!(entries.len(), CASES.len());
    for (index, (entry, (body, size))) in entries.iter().zip(CASES).enumerate() {
        let expected = format!("y: {{size: {size}, dtype: wide ? at::kFloat : x.scalar_type()}}");
        assert!(entry.replace('\'', "").contains(&expected), "{body}\n{entry}");
        let origin = format!("# The size is from Sizes in op_host/case{index:02}.cpp.");
        assert_eq!(entry.contains(&origin), *size != "TODO", "{entry}");
    }
    // Each expression is also one that opgen understands.
    let metas = project.generate("").into_values().collect::<String>();
    for (index, (body, size)) in CASES.iter().enumerate() {
        assert_eq!(metas.contains(&format!("TORCH_FN(case{index}_meta)")), *size != "TODO", "{body}");
    }
}

#[test]
fn a_tree_says_where_each_output_came_from_and_finds_a_kernels_own_header() {
    let project = Project::empty();
    for (name, body) in [("Known", "*y = *x;"), ("Open", "")] {
        let (folder, source) = (name.to_lowercase(), SOURCE.replace("BODY", body).replace("TYPE", name));
        project.write(&format!("theirs/{folder}/op_host/host.cpp"), &source);
        let kernel =
            format!("#include \"common.h\"\nKERNEL void {folder}({}) {{}}", ["GM_ADDR"; 7].join(", "));
        project.write(&format!("theirs/{folder}/op_kernel/{folder}.cpp"), &kernel);
    }
    project.write("theirs/common/op_host/common.h", "");
    project.write("theirs/common/op_kernel/common.h", "#define KERNEL __global__\n");
    let run = project.run("import theirs --into specs");
    run.exits(0)
        .prints("Sizes in op_host/host.cpp, Types in op_host/host.cpp")
        .prints("write the size of `y`");
    assert!(
        project.read(&format!("specs/{FUNCTIONS}")).contains("includes: [kernels/theirs/common/op_kernel]")
    );
}

#[test]
fn an_operator_whose_kernel_is_elsewhere_is_named_and_left_out() {
    let project = Project::empty();
    for name in ["Here", "Away"] {
        project
            .write(&format!("theirs/op_host/{name}.cpp"), SOURCE.replace("BODY", "").replace("TYPE", name));
    }
    project.write(
        "theirs/op_kernel/here.cpp",
        format!("__global__ void here({}) {{}}", ["GM_ADDR"; 7].join(", ")),
    );
    project.run("import theirs --into specs").exits(0).says("`Away` is left out").says("imported 1 op");
}
