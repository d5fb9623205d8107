use super::{docstring_mentions, meta_registrations};

const FORMS: &str = r#"
lib: Library = torch.library.Library("npu", "IMPL", "Meta")
fragment = Library('npu', 'FRAGMENT')

@impl(lib, "a")
@impl(  # 注释
    lib,
    'b.out',
)
def meta(x): ...
lib.impl("c.default", lambda x, y: x)
fragment.impl("d", meta, dispatch_key="Meta")
@torch.library.register_fake("npu::" "e")
@impl_abstract(qualname="npu::f.Tensor")
@register_meta([torch.ops.npu.g.default, aten.add.Tensor, npu.h.out])
@register_fake(torch.ops.npu.i)
@torch.library.impl("npu::j", "Meta")
@impl(m, "k")
@impl(lib, "a")
"#;

const LOOKALIKES: &str = r#"
m = Library("aten", "IMPL", "Meta")
device = Library("npu", "IMPL", "PrivateUse1")
meta = Library("npu", "IMPL", "Meta")
@impl(m, "other_namespace")
@impl(device, "other_key")
@impl(meta, "overridden_key", "CPU")
@impl(meta, f"npu_{computed}")
@impl(meta, "npu_" + computed)
@register_fake("aten::add")
@torch.library.impl("npu::on_cpu", "cpu")
# @impl(meta, "comment")
'''it's "" \''' 文档
@impl(meta, "docstring")
'''
text = '\'@impl(meta, "string")' + "" + r"\字"
unclosed = "oops
@impl(meta, "real")
"#;

#[test]
fn every_form_of_registration_is_found_once() {
    let expected = ["a", "b.out", "c", "d", "e", "f.Tensor", "g", "h.out", "i", "j", "k"];
    assert_eq!(meta_registrations(FORMS), expected);
    assert_eq!(meta_registrations(&format!("\u{feff}{}", FORMS.replace('\n', "\r\n"))), expected);
}

#[test]
fn lookalikes_are_not_registrations() {
    assert_eq!(meta_registrations(LOOKALIKES), ["real"]);
}

#[test]
fn text_cut_anywhere_is_accepted() {
    for source in [FORMS, LOOKALIKES] {
        for (cut, _) in source.char_indices() {
            meta_registrations(&source[..cut]);
            meta_registrations(&source[cut..]);
        }
    }
}

#[test]
fn docstrings_are_named_by_their_first_argument() {
    let source = r#"
def _add_torch_npu_docstr(method, docstr): ...
_add_torch_npu_docstr(
    "a",
    """_add_torch_npu_docstr("quoted", "")""",
)
# _add_torch_npu_docstr("comment", "")
_add_torch_npu_docstr('b', "text")
"#;
    let names: Vec<_> = docstring_mentions(source).into_iter().map(|(op, _)| op.name).collect();
    assert_eq!(names, ["a", "b"]);
}
