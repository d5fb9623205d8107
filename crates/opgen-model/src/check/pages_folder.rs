//! Generated pages stay within the output folder.

use opgen_syntax::{Code, Diagnostic, Diagnostics};

use crate::lower::Lowered;

pub(super) fn check(Lowered { settings, .. }: &Lowered<'_>, report: &mut Diagnostics) {
    if let (Some(written), None) = (&settings.api_pages, settings.pages_folder()) {
        let outside = Diagnostic::new(
            Code::InvalidValue,
            written.span(),
            "this is not a folder within the output folder",
        );
        report.push(outside.help("op-plugin's pages are in `docs/zh/custom_APIs/torch_npu`"));
    }
}
