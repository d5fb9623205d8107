//! An official op of a checkout takes the place of the installed torch_npu's kernel, under ATen's own name.

use super::registration::Registered;
use super::unit::Unit;
use crate::context::Selected;
use crate::output::Build;
use crate::{File, Result};

/// The registration has a file of its own, so that a custom op which only calls the op does not pay for it.
pub(super) fn unit<'a>(build: &Build<'_, 'a>, selected: &Selected<'a>) -> Result<Unit<'a>> {
    let registered = Registered::of_official(build, selected)?;
    let path = format!("official/{}.cpp", selected.stem);
    let text = format!("#include \"op_plugin/OpInterface.h\"\n{}", registered.code);
    Ok(Unit {
        name: format!("aten::{}", selected.op.schema.name),
        defines: vec![registered.entry.clone()],
        files: vec![File::new(&path, &text)],
        registered: Some(registered),
        path,
    })
}
