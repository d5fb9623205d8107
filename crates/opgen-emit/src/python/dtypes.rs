//! The helpers of Meta functions that hold a table of dtypes. They name each dtype by a string, since not every
//! release of torch has all of them.

use opgen_model::shape::{AclDtype, Dtype};

use super::term::Code;
use crate::fold::{Language, fold};
use crate::printing::joined;

/// Each helper's name, and its definition.
pub(super) fn helpers() -> Vec<(String, Code)> {
    let all = || Dtype::ALL.iter().chain(Dtype::NEWER);
    let shared = || AclDtype::ALL.iter().filter_map(|acl| Some((acl.dtype()?, acl.value)));
    let codes = joined(all(), |dtype| format!("\"torch.{}\": {}", dtype.torch, dtype.code));
    let of_codes = joined(shared(), |(dtype, acl)| format!("{}: {acl}", dtype.code));
    let stored = AclDtype::ALL.iter().filter_map(|acl| Some((acl.value, acl.storage()?.torch)));
    let stored = joined(stored, |(acl, name)| format!("{acl}: \"{name}\""));
    let offset = AclDtype::CODE_OFFSET;
    let rows = Dtype::ALL.iter().map(|dtype| format!("        {}: torch.{},\n", dtype.code, dtype.torch));
    let rows: String = rows.collect();
    let definitions: [(&str, &[&str], String); 5] = [
        (
            "_code_of_dtype",
            &[],
            format!(
                "def _code_of_dtype(dtype: torch.dtype) -> int:
    codes = {{{codes}}}
    return codes[str(dtype)]"
            ),
        ),
        (
            "_acl_of_code",
            &["_check"],
            format!(
                "def _acl_of_code(code: int) -> int:
    values = {{{of_codes}}}
    _check(code >= {offset} or code in values, f\"CANN has no dtype for the code {{code}}\")
    return values.get(code, code - {offset})"
            ),
        ),
        (
            "_acl_of_dtype",
            &["_acl_of_code", "_code_of_dtype"],
            "def _acl_of_dtype(dtype: torch.dtype) -> int:
    return _acl_of_code(_code_of_dtype(dtype))"
                .to_owned(),
        ),
        (
            "_dtype_of_acl",
            &["_check"],
            format!(
                "def _dtype_of_acl(acl: int) -> torch.dtype:
    names = {{{stored}}}
    _check(acl in names, f\"torch has no dtype for the aclDataType {{acl}}\")
    return getattr(torch, names[acl], torch.uint8)"
            ),
        ),
        (
            "_dtype_of_code",
            &["_check"],
            format!(
                "def _dtype_of_code(code: int) -> torch.dtype:
    dtypes = {{\n{rows}    }}
    _check(code in dtypes, f\"{{code}} is not the code of a dtype\")
    return dtypes[code]"
            ),
        ),
    ];
    let helper = |(name, needs, text): (&str, &[&str], String)| {
        let needs = needs.iter().map(|need| need.to_string()).collect();
        (name.to_owned(), Code { text: fold(&text, Language::Python), needs })
    };
    definitions.map(helper).into()
}
