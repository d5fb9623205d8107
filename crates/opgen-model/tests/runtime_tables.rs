//! Generates the tables that the C++ of `runtime/` needs from the model's, and fails if they are stale.
//! `INSTA_UPDATE=always`, which accepts snapshots, also writes these.

use std::cmp::Reverse;
use std::path::Path;
use std::{env, fs};

use opgen_model::cann::DataType;
use opgen_model::shape::{AclDtype, Dtype};
use opgen_model::{Cores, KernelFault, Soc};

/// The rows stand between two comments, and are indented as the first is.
fn ensure_rows(file: &str, rows: impl Iterator<Item = String>) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../runtime").join(file);
    let text = fs::read_to_string(&path).unwrap();
    let line_of = |comment: &str| {
        let at = text.find(comment).unwrap_or_else(|| panic!("{file} lacks `{comment}`"));
        (text[..at].rfind('\n').map_or(0, |end| end + 1), at)
    };
    let (first, comment) = line_of("// These rows are generated from");
    let start = comment + text[comment..].find('\n').unwrap() + 1;
    let (end, _) = line_of("// The generated rows end here.");
    let rows: String = rows.map(|row| format!("{}{row}\n", &text[first..comment])).collect();
    if env::var_os("INSTA_UPDATE").is_none_or(|mode| mode != "always") {
        assert_eq!(text[start..end], rows, "runtime/{file} is stale; run this test with INSTA_UPDATE=always");
    } else if text[start..end] != rows {
        fs::write(path, [&text[..start], &rows, &text[end..]].concat()).unwrap();
    }
}

/// C++ takes the first prefix that fits a chip's name, so the longest come first.
fn families() -> impl Iterator<Item = (String, Soc)> {
    let of_soc = |&(_, soc): &(_, Soc)| soc.prefixes().into_iter().map(move |prefix| (prefix, soc));
    let mut all: Vec<_> = Soc::NAMED.iter().flat_map(of_soc).collect();
    all.sort_by_key(|(prefix, _)| Reverse(prefix.len()));
    all.into_iter()
}

#[test]
fn the_emulator_has_the_chips() {
    let row = |(prefix, soc): (String, Soc)| {
        let Soc { arch, cores, buffers: [ub, l0c, l1], l2_mib, system_workspace_mib, .. } = soc;
        let (Cores::Split(cube, vector) | Cores::Coupled(cube, vector)) = cores;
        format!(
            "{{\"Ascend{prefix}\", {}, {}, {cube}, {vector}, {ub} << 10, {l0c} << 10, {l1} << 10, {l2_mib} << 20, \
             {system_workspace_mib} << 20}},",
            arch.unwrap_or(0),
            matches!(cores, Cores::Coupled(..))
        )
    };
    ensure_rows("emulator/chips.h", families().map(row));
}

#[test]
fn the_emulator_has_the_kinds_of_fault() {
    let row = |(name, kind): &(&str, KernelFault)| {
        let constant: String = name.split('_').map(|word| word[..1].to_uppercase() + &word[1..]).collect();
        let severity = if kind.is_error { "Error" } else { "Warning" };
        format!("constexpr FaultKind k{constant}{{{name:?}, Severity::k{severity}}};")
    };
    ensure_rows("emulator/ascendc/machine/faults.h", KernelFault::NAMED.iter().map(row));
}

#[test]
fn a_project_has_the_families() {
    let row = |(prefix, soc): (String, Soc)| {
        let Soc { name, cores, buffers: [ub, ..], system_workspace_mib, .. } = soc;
        let is_coupled = matches!(cores, Cores::Coupled(..));
        format!("{{\"Ascend{prefix}\", {name:?}, {is_coupled}, {ub} << 10, {system_workspace_mib} << 20}},")
    };
    ensure_rows("project/support/soc.h", families().map(row));
}

#[test]
fn a_project_has_the_series() {
    let row = |(first, chips): &(u16, &[&str])| format!("{{{first}, {{\"{}\"}}}},", chips.join("\", \""));
    ensure_rows("project/support/npu_machine.cpp", Soc::SERIES.iter().map(row));
}

#[test]
fn a_project_has_the_dtypes() {
    let row = |acl: &AclDtype| {
        // An element of torch's 4-bit float is two of CANN's.
        let same = acl.dtype().filter(|dtype| dtype.bytes * 8 == acl.bits());
        let name = same.map_or(acl.name.to_lowercase(), |dtype| dtype.torch.to_owned());
        let scalar_type = same.map_or(-1, |dtype| dtype.code.into());
        format!("{{{}, {:?}, {name:?}, {}, {scalar_type}}},", acl.value, acl.name, acl.bits())
    };
    ensure_rows("project/support/acl_dtypes.h", AclDtype::ALL.iter().map(row));
}

#[test]
fn an_operators_kernel_has_the_dtypes() {
    let row = |acl: &AclDtype| format!("#define DT_{} {}", acl.name, acl.value);
    ensure_rows("emulator/ascendc/opgen_operand_types.h", AclDtype::ALL.iter().map(row));
}

#[test]
fn an_operator_knows_each_dtype_that_torch_shares_with_cann() {
    let shared: Vec<(&AclDtype, Dtype)> =
        AclDtype::ALL.iter().filter_map(|acl| Some((acl, acl.dtype()?))).collect();
    assert_eq!(shared.len(), AclDtype::ALL.iter().filter(|acl| acl.torch.is_some()).count());
    for (acl, dtype) in shared {
        assert_eq!(DataType::of(dtype).map(|ty| ty.ge), Some(format!("DT_{}", acl.name).as_str()));
    }
}
