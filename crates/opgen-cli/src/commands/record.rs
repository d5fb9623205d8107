//! `opgen record`: runs a Python program, and writes the calls of custom ops that it makes, for `opgen trace`.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;
use opgen_project::SpecSource;
use opgen_project::source::Disk;
use opgen_syntax::plural;

use super::host;
use crate::failure::Failure;
use crate::host::{prepend_path, unpack};
use crate::terminal;

const BANNER: &str =
    "# Recorded by `opgen record`, for `opgen trace --calls`. The next recording to this path replaces it.\n";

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

pub fn run(arguments: &Record) -> Result<(), Failure> {
    let out = &arguments.out;
    if Disk
        .read_text(out)?
        .is_some_and(|text| !text.is_empty() && text.lines().next() != BANNER.lines().next())
    {
        return Err(Failure::Trouble(format!(
            "{} is not a recording, so it is left alone; name another file",
            out.display()
        )));
    }
    let mut command = host::command(&arguments.command, arguments.python.as_deref(), arguments.host)?;
    let hook = unpack("record")?;
    prepend_path(&mut command, "PYTHONPATH", hook.path())?;
    // Made first, so that a folder that cannot be written is found before the program runs.
    let folder = out.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let unwritable = |error| Failure::Trouble(format!("cannot write {}: {error}", out.display()));
    let staged =
        fs::create_dir_all(folder).and_then(|()| tempfile::tempdir_in(folder)).map_err(unwritable)?;
    let status = command.env("OPGEN_RECORD_FOLDER", hook.path()).status();
    let status = status.map_err(|error| {
        Failure::Trouble(format!("cannot run {}: {error}", command.get_program().display()))
    })?;

    let calls = noted_calls(hook.path())?;
    if calls.is_empty() {
        return Err(Failure::Fault(format!(
            "the command ended with {status}, and called no custom op from Python; nothing was written"
        )));
    }
    let mut text = format!("{BANNER}calls:\n");
    for (op, arguments) in calls.iter().flat_map(|(op, all)| all.iter().map(move |arguments| (op, arguments)))
    {
        _ = writeln!(text, "  - op: {op}\n    with: {arguments}");
    }
    let whole = staged.path().join("calls");
    fs::write(&whole, text).and_then(|()| fs::rename(&whole, out)).map_err(unwritable)?;
    let count = plural(calls.values().map(BTreeSet::len).sum(), "call");
    let ending = if status.success() { String::new() } else { format!("; the command failed with {status}") };
    terminal::say(&format!("recorded {count} of {} in {}{ending}", plural(calls.len(), "op"), out.display()));
    Ok(())
}

/// The distinct arguments of each op, from all of the program's processes. They are sorted, so that two
/// recordings differ only where the calls do.
fn noted_calls(folder: &Path) -> Result<BTreeMap<String, BTreeSet<String>>, Failure> {
    let mut calls: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for path in Disk
        .list(folder)?
        .unwrap_or_default()
        .iter()
        .filter(|path| path.extension().is_some_and(|ending| ending == "calls"))
    {
        let text = Disk.read_text(path)?.unwrap_or_default();
        // A process that was killed may have left half a line.
        for (op, arguments) in
            text.lines().filter_map(|line| serde_json::from_str::<(String, String)>(line).ok())
        {
            calls.entry(op).or_default().insert(arguments);
        }
    }
    Ok(calls)
}
