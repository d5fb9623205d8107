//! `opgen import`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::Args;
use opgen_model::cann::Language;
use opgen_project::import::{self, Draft, ImportedOp, Written};
use opgen_project::source::Disk;
use opgen_project::{Error, Result};
use opgen_syntax::{Severity, listed, plural};

use crate::args::{environment, one_of};
use crate::{report, terminal};

#[derive(Args)]
pub struct Arguments {
    /// An msopgen prototype (JSON), the folder of an operator project or a whole package, C++ with m.def("...") schemas,
    /// or one of torch's own ops, such as aten::cumsum
    #[arg(required_unless_present = "aclnn")]
    pub file: Option<PathBuf>,
    /// In place of a file, an aclnn kernel to start an entry for, such as aclnnGeluV2
    #[arg(long, value_name = "NAME", requires = "cann_include", conflicts_with_all = ["file", "language"])]
    pub aclnn: Option<String>,
    /// A folder with that kernel's header, at any depth; may be repeated
    #[arg(long, value_name = "DIR", requires = "aclnn", conflicts_with = "file")]
    pub cann_include: Vec<PathBuf>,
    /// The Python whose torch has that op; `aten::` may then be left out [default: python3]
    #[arg(long, conflicts_with_all = ["aclnn", "language"])]
    pub python: Option<PathBuf>,
    /// The spec folder, which need not exist yet. Without it, the entry of a kernel or of torch's op is printed
    #[arg(long, value_name = "SPECS")]
    pub into: Option<PathBuf>,
    /// What a prototype's operators are written in [default: ascendc, or tbe-dsl where it says "py"]
    #[arg(long, value_parser = one_of(Language::NAMED.into()))]
    pub language: Option<Language>,
}

impl Arguments {
    /// The name of one of torch's ops, if that is given in place of a file.
    fn official(&self) -> Option<&str> {
        let given = self.file.as_ref()?.to_str()?;
        given.strip_prefix("aten::").or(self.python.as_ref().map(|_| given))
    }
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let (offer, mut findings) = match (arguments.official(), &arguments.file, &arguments.into) {
        (Some(name), ..) => {
            import::read_official(name, &opgen_build::torch_ops(arguments.python.as_deref())?)?
        }
        (None, Some(file), Some(specs)) => import::read(&Disk, file, specs)?,
        (None, Some(_), None) => {
            return Err(Error::CannotRun("name the spec folder with `--into`".to_owned()));
        }
        (None, None, _) => import::read_kernel(
            &Disk,
            arguments.aclnn.as_deref().unwrap_or_default(),
            &arguments.cann_include,
        )?,
    };
    report::draw(&findings, &[Severity::Warning]);
    let offer = findings.require(offer)?;
    let Some(specs) = &arguments.into else {
        return terminal::print(&offer.import.text().unwrap_or_default());
    };
    let unused = offer.unused.clone();
    let draft = Draft::new(&Disk, specs, offer, arguments.language, environment())?;
    report::draw_urgent(&draft.report);
    let names = |ops: &[ImportedOp]| listed(ops.iter().map(|op| &op.name));
    if !draft.known.is_empty() {
        terminal::say(&format!("note: the specs already have {}", names(&draft.known)));
    }
    if draft.new.is_empty() {
        terminal::say("nothing was imported");
        return Ok(());
    }
    let Written { ops, copied, started, left_out } = draft.write()?;
    let imported = format!("imported {} into {}", plural(ops.len(), "op"), specs.display());
    match left_out {
        None => terminal::say(&format!("{imported}: {}", names(&ops))),
        Some(left_out) => {
            terminal::print(&summary(&ops, &left_out, &unused))?;
            terminal::say(&imported);
        }
    }
    if copied > 0 {
        terminal::say(&format!("copied {} into kernels/", plural(copied, "file")));
    }
    if started > 0 {
        terminal::say(&format!("wrote {} in kernels/ to start from", plural(started, "file")));
    }
    terminal::say(&format!("`opgen check {}` shows what is left to write", specs.display()));
    Ok(())
}

/// The tables of what came in of a whole package, and of what did not.
fn summary(ops: &[ImportedOp], left_out: &BTreeMap<String, String>, unused: &[String]) -> String {
    let row =
        |op: &ImportedOp| [op.name.clone(), op.launches.join(", "), op.outputs.clone(), op.to_do.join("; ")];
    let unused = unused.iter().map(|path| [path.clone(), "no operator or op needs it".to_owned()]);
    let left_out = left_out.iter().map(|(part, reason)| [part.clone(), reason.clone()]).chain(unused);
    table(["op", "launches", "outputs from", "left to do"], ops.iter().map(row).collect())
        + &table(["left out", "because"], left_out.collect())
}

/// A long cell pushes only the rest of its own row aside. With no rows, there is no text.
fn table<const N: usize>(heads: [&str; N], rows: Vec<[String; N]>) -> String {
    const WIDEST: usize = 52;
    if rows.is_empty() {
        return String::new();
    }
    let rows = [vec![heads.map(str::to_owned)], rows].concat();
    let width = |column: usize| {
        rows.iter().map(|row| row[column].len()).filter(|&it| it <= WIDEST).max().unwrap_or(0)
    };
    let line = |row: &[String; N]| {
        let cells = row.iter().enumerate().map(|(column, cell)| format!("{cell:0$}  ", width(column)));
        cells.collect::<String>().trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect::<String>() + "\n"
}
