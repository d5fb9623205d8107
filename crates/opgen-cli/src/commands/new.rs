//! `opgen new`: a small project that passes its tests as it stands.

use std::path::PathBuf;

use clap::Args;
use opgen_model::TargetKind;
use opgen_project::output::{Mode, Plan};
use opgen_project::starter::{TORCH_VERSIONS, extension_settings, is_free};
use opgen_project::{Error, Result};

use crate::args::one_of;
use crate::terminal;

const FILES: [(&str, &str); 3] = [
    ("specs/op_plugin_functions.yaml", include_str!("../../../../runtime/project/new/functions.yaml")),
    ("specs/derivatives.yaml", include_str!("../../../../runtime/project/new/derivatives.yaml")),
    ("specs/kernels/square.asc", include_str!("../../../../runtime/project/new/square.asc")),
];
const GITIGNORE: &str = include_str!("../../../../runtime/project/new/gitignore.txt");

#[derive(Args)]
pub struct New {
    /// The project's folder; an extension is named after it
    pub dir: PathBuf,
    /// What the project is for
    #[arg(long, default_value = "extension", value_parser = one_of(TargetKind::NAMED.into()))]
    pub target: TargetKind,
}

pub fn run(New { dir, target }: &New) -> Result<()> {
    let specs = dir.join("specs");
    if specs.symlink_metadata().is_ok() {
        return Err(Error::CannotRun(format!("{} already exists; choose another folder", specs.display())));
    }
    let mut plan = Plan::new(dir, Mode::Write)?;
    let (prefix, settings) = match target {
        TargetKind::Extension => ("", extension_settings(&namespace(dir))),
        TargetKind::OpPlugin => {
            ("npu_", "target: op-plugin\n# How many files the C++ is spread over.\nshards: 1\n".to_owned())
        }
    };
    let filled = FILES
        .map(|(path, text)| (path, text.replace("@PREFIX@", prefix).replace("@VERSIONS@", TORCH_VERSIONS)));
    let files =
        filled.into_iter().chain([("specs/opgen.yaml", settings), (".gitignore", GITIGNORE.to_owned())]);
    for (path, text) in files {
        plan.start(path, text.into())?;
    }
    plan.apply()?;
    let specs = specs.display();
    terminal::say(&format!(
        "made {specs}, with two ops. Next:\n  opgen generate {specs}\n  opgen test {specs} --host"
    ));
    Ok(())
}

/// The folder's name, as far as that can name a namespace and a package.
fn namespace(dir: &std::path::Path) -> String {
    let whole = dir.canonicalize().unwrap_or_else(|_| dir.to_owned());
    let name = whole.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let words: Vec<&str> =
        name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    // A package called `test` or `random` would hide Python's own.
    let name = if words.len() > 1 || name.ends_with("ops") {
        words.join("_")
    } else {
        [&words[..], &["ops"]].concat().join("_")
    };
    if !words.is_empty() && is_free(&name) { name } else { "my_ops".to_owned() }
}
