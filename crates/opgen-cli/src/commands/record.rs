//! `opgen record`: runs a Python program, and writes the calls of custom ops that it makes, for `opgen trace`.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;
use opgen_build::{Unpacked, prepend_path};
use opgen_model::Soc;
use opgen_project::source::Disk;
use opgen_project::trace::{Recorded, Recording};
use opgen_project::{Error, Result, SpecSource};
use opgen_syntax::{EncodedText, listed, plural};
use serde::Deserialize;

use super::host;
use crate::terminal;

#[derive(Args)]
pub struct Record {
    /// The file of calls to write
    #[arg(long, value_name = "CALLS")]
    out: PathBuf,
    /// Run the command with the host runtime standing in for the NPU
    #[arg(long)]
    host: bool,
    /// The Python that has torch and torch-npu; its folder goes first on PATH [default: python3]
    #[arg(long, value_name = "PY")]
    python: Option<PathBuf>,
    /// The command and its arguments. Its calls are written even if it fails
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

/// A line that one of the program's processes wrote.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Note {
    Call { op: String, with: String },
    Unspellable { op: String },
    Machine { chip: String, cann: String },
}

pub fn run(arguments: &Record) -> Result<()> {
    // The path is resolved so that a link stays a link.
    let out = &fs::canonicalize(&arguments.out).unwrap_or_else(|_| arguments.out.clone());
    // This finds a file that cannot take a call before the program runs.
    merged(&arguments.out, &[Recorded { op: "op".to_owned(), with: "{}".to_owned(), machine: None }].into())?;
    let mut command = host::command(&arguments.command, arguments.python.as_deref(), arguments.host)?;
    let runtime = Unpacked::ensure()?;
    prepend_path(&mut command, "PYTHONPATH", &runtime.folder.join("tools/record"))?;
    let notes = tempfile::tempdir().map_err(Error::unwritable(&std::env::temp_dir()))?;
    // The folder is made first, so that one that cannot be written is found before the program runs.
    let folder = out.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let unwritable = |error| Error::CannotRun(format!("cannot write {}: {error}", out.display()));
    let staged =
        fs::create_dir_all(folder).and_then(|()| tempfile::tempdir_in(folder)).map_err(unwritable)?;
    let status = command.env("OPGEN_RECORD_FOLDER", notes.path()).status();
    let status = status.map_err(|error| Error::cannot_start(command.get_program(), &error))?;

    let calls = noted_calls(notes.path())?;
    if calls.is_empty() {
        return Err(Error::Failed(format!(
            "the command ended with {status}, and called no custom op from Python; nothing was written"
        )));
    }
    let (bytes, kept) = merged(&arguments.out, &calls)?;
    let whole = staged.path().join("calls");
    fs::write(&whole, bytes).and_then(|()| fs::rename(&whole, out)).map_err(unwritable)?;
    let ops: HashSet<&str> = calls.iter().map(|call| call.op.as_str()).collect();
    let endings = [
        (kept > 0).then(|| format!("; kept {} that may have been edited", plural(kept, "earlier call"))),
        (!status.success()).then(|| format!("; the command failed with {status}")),
    ];
    terminal::say(&format!(
        "recorded {} of {} in {}{}",
        plural(calls.len(), "call"),
        plural(ops.len(), "op"),
        arguments.out.display(),
        endings.into_iter().flatten().collect::<String>()
    ));
    Ok(())
}

/// Returns the file's new contents with these calls in it, and how many of its earlier calls it keeps.
fn merged(out: &Path, calls: &BTreeSet<Recorded>) -> Result<(Vec<u8>, usize)> {
    let refusal = |fault| {
        Error::CannotRun(format!("{} {fault}, so it is left alone; name another file", out.display()))
    };
    let bytes = Disk.read_up_to(out, u64::MAX)?.unwrap_or_default();
    let encoded = EncodedText::read(&bytes);
    let Recording { text, kept } = Recording::over(encoded.text(), calls.iter()).map_err(refusal)?;
    Ok((encoded.with_text(&text).ok_or_else(|| refusal("is in an encoding that opgen cannot write"))?, kept))
}

/// Reads the distinct calls of all of the program's processes, and tells the user what cannot be recorded.
fn noted_calls(folder: &Path) -> Result<BTreeSet<Recorded>> {
    let (mut calls, mut unspellable, mut unknown_chips) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    let paths = Disk.list(folder)?.unwrap_or_default();
    for path in paths.iter().filter(|path| path.extension().is_some_and(|ending| ending == "calls")) {
        let (mut made, mut machine) = (Vec::new(), None);
        let text = Disk.read_text(path)?.unwrap_or_default();
        // A process that was killed may have left half a line.
        for note in text.lines().filter_map(|line| serde_json::from_str(line).ok()) {
            match note {
                Note::Call { op, with } => made.push((op, with)),
                Note::Unspellable { op } => _ = unspellable.insert(op),
                Note::Machine { chip, cann } => match Soc::of_chip(&chip) {
                    Some(soc) => machine = Some((soc, Some(cann).filter(|cann| !cann.is_empty()))),
                    None => _ = unknown_chips.insert(chip),
                },
            }
        }
        calls.extend(made.into_iter().map(|(op, with)| Recorded { op, with, machine: machine.clone() }));
    }
    if !unspellable.is_empty() {
        let ops = listed(unspellable);
        terminal::say(&format!(
            "not recorded: calls of {ops} with arguments that a file of calls cannot hold"
        ));
    }
    if !unknown_chips.is_empty() {
        terminal::say(&format!(
            "not recorded: the chip, since opgen does not know {}",
            listed(unknown_chips)
        ));
    }
    Ok(calls)
}
