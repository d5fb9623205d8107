//! The numbers by which torch and CANN know dtypes, for Meta functions. A table names each dtype by a string, since
//! not every release of torch has all of them.

use opgen_model::shape::{AclDtype, Dtype};

use super::term::Code;
use crate::fold::{Language, fold};
use crate::printing::joined;

/// Each constant's name, and its definition.
pub(super) fn constants() -> impl Iterator<Item = (String, Code)> {
    let codes =
        joined(Dtype::ALL.iter().chain(Dtype::NEWER), |dtype| format!("\"{}\": {}", dtype.torch, dtype.code));
    let values = joined(AclDtype::ALL.iter().filter(|acl| acl.storage().is_some()), |acl| {
        format!("\"{}\": {}", acl.torch.map_or_else(|| acl.name.to_lowercase(), str::to_owned), acl.value)
    });
    let tables = [
        ("_DTYPE_CODES".to_owned(), format!("{{{codes}}}")),
        ("_ACL_DTYPES".to_owned(), format!("{{{values}}}")),
        ("_ACL_CODE_OFFSET".to_owned(), AclDtype::CODE_OFFSET.to_string()),
    ];
    let single = AclDtype::ALL.iter().map(|acl| (format!("_ACL_{}", acl.name), acl.value.to_string()));
    tables.into_iter().chain(single).map(|(name, value)| {
        let text = fold(&format!("{name} = {value}"), Language::Python);
        (name, Code { text, needs: [].into() })
    })
}
