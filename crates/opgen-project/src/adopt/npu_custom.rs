//! Switches over a project that is laid out as op-plugin's `aclnn_extension` example. Its `gen.sh` calls opgen in
//! place of torch_npu's generator, and its `setup.py` and Python package stay as they are.

use std::ops::Range;
use std::path::Path;

use opgen_model::SpecFile;

use super::{code, commands, comment, with_endings_of};
use crate::error::{Error, Result};
use crate::script::{SCRIPT, UNSAFE};
use crate::source::SpecSource;
use crate::spec_layout::SpecLayout;

const CALL: &str = include_str!("../../../../runtime/project/adopt/gen_package.sh");
const COPY: &str = include_str!("../../../../runtime/project/adopt/copy_package.sh");

/// An earlier release's lines in place of [`COPY`], which emptied a folder on every run. Comments are left out.
const EARLIER_COPY: [&str; 8] = [
    r#"ATEN="$CDIR/torch_npu/csrc/aten""#,
    r#"if [ ! -d "$ATEN/opgen" ] && [ -n "$(ls -A "$ATEN" 2>/dev/null)" ]; then"#,
    r#"mv "$ATEN" "$(mktemp -d "$CDIR/torch_npu/before-opgen.XXXX")" || exit 1"#,
    "fi",
    r#"rm -rf "$ATEN" "$CDIR"/op_plugin/OpInterface*.cpp "$CDIR"/op_plugin/ops/opapi/StructKernelNpuOpApi*.cpp"#,
    r#"mkdir -p "$CDIR/torch_npu/csrc""#,
    r#"cp -R "$CDIR/generated/csrc" "$ATEN" || exit 1"#,
    r#"rm -rf "$ATEN/hand_written""#,
];

/// The modules of `torchnpugen` whose work opgen does.
const STEPS: [&str; 6] = [
    "gen_op_plugin_functions",
    "gen_derivatives",
    "gen_op_backend",
    "struct.gen_struct_opapi",
    "gen_backend_stubs",
    "autograd.gen_autograd",
];
/// The variables that [`CALL`] reads.
const VARIABLES: [&str; 3] = ["CDIR", "YAML_FILE", "PYTORCH_VERSION"];

/// The path and the new text of each file that changes. The settings keep the package's name as it is found today.
pub(super) fn edits(source: &dyn SpecSource, root: &Path) -> Result<Vec<(String, String)>> {
    let mut edits = Vec::new();
    if !source.exists(&root.join(SpecFile::Settings.name())) {
        let settings = SpecLayout::NpuCustom.implied_settings(source, root)?;
        edits.extend(settings.map(|text| (SpecFile::Settings.name().to_owned(), text)));
    }
    let path = root.join(SCRIPT);
    if let Some(old) = source.read_text(&path)? {
        let new = adopted(&old).map_err(|why| {
            Error::Failed(format!(
                "cannot adopt {}: {why}. Replace the lines that generate code with:\n\n{CALL}{COPY}",
                path.display()
            ))
        })?;
        edits.extend((new != old).then(|| (SCRIPT.to_owned(), new)));
    }
    Ok(edits)
}

/// Where the script has [`EARLIER_COPY`], with the comment above it.
fn unsafe_copying(script: &str) -> Option<Range<usize>> {
    let lines: Vec<&str> = script.split_inclusive('\n').filter(|line| !code(line).is_empty()).collect();
    let found =
        lines.windows(EARLIER_COPY.len()).find(|run| run.iter().map(|line| code(line)).eq(EARLIER_COPY))?;
    let [first, last] = [found.first()?, found.last()?].map(|line| opgen_scan::range_in(script, line));
    let above = script[..first.start].split_inclusive('\n').next_back();
    let comment = above.filter(|line| line.starts_with("# setup.py would also compile"));
    Some(first.start - comment.map_or(0, str::len)..last.end)
}

fn adopted(script: &str) -> std::result::Result<String, String> {
    let commands = commands(script);
    let Some(last) = commands.iter().rposition(|command| step(command).is_some()) else {
        if let Some(copying) = unsafe_copying(script) {
            return Ok(
                [&script[..copying.start], &with_endings_of(script, COPY), &script[copying.end..]].concat()
            );
        }
        if script.contains(UNSAFE) {
            return Err(format!("it has `{UNSAFE}` among lines that have been edited"));
        }
        let calls_opgen = commands.iter().any(|command| code(command).contains("opgen"));
        return if calls_opgen { Ok(script.to_owned()) } else { Err("it calls no generator".to_owned()) };
    };
    if let Some(other) =
        commands.iter().filter_map(|command| step(command)).find(|step| !STEPS.contains(step))
    {
        return Err(format!("opgen does not stand in for torchnpugen.{other}"));
    }
    let runs = |name: &str| commands.iter().filter(|command| step(command) == Some(name)).count();
    if let Some(twice) = STEPS.iter().find(|name| runs(name) > 1) {
        return Err(format!("it runs torchnpugen.{twice} twice, and opgen reads one set of specs"));
    }
    let is_compound = |command: &&&str| step(command).is_some() && !is_plain(command);
    if let Some(command) = commands.iter().find(is_compound) {
        return Err(format!("`{}` does more than to call the generator", code(first_line(command))));
    }
    let is_set = |name: &&str| script.contains(&format!("{name}="));
    if let Some(name) = VARIABLES.iter().find(|name| !is_set(name)) {
        return Err(format!("it does not set {name}"));
    }
    let mut kept: Vec<String> = Vec::new();
    let mut rest = commands[..last].iter().copied().peekable();
    while let Some(command) = rest.next() {
        if step(command).is_none() {
            kept.push(command.to_owned());
            continue;
        }
        // The shell takes no empty block.
        let before = kept.iter().rposition(|before| !code(before).is_empty());
        let opener = before.map_or("", |place| code(&kept[place]));
        let mut removed = command.to_owned();
        if let Some(place) =
            before.filter(|_| ["then", "else", "do", "{"].iter().any(|word| opener.ends_with(word)))
        {
            let Some(closer) = rest.next_if(|next| opener.starts_with("if ") && code(next) == "fi") else {
                return Err(format!("it calls the generator after `{opener}`"));
            };
            kept[place] = comments(&kept[place]);
            removed += closer;
        }
        kept.push(comments(&removed));
        rest.next_if(|next| next.trim().is_empty());
    }
    kept.push(comments(commands[last]));
    Ok([kept.concat(), with_endings_of(script, &[CALL, COPY].concat()), commands[last + 1..].concat()]
        .concat())
}

/// Returns the comments in lines that are removed, each on a line of its own.
fn comments(lines: &str) -> String {
    lines
        .split_inclusive('\n')
        .filter_map(comment)
        .map(|it| format!("{}\n", it.trim_end_matches('\n')))
        .collect()
}

fn first_line(command: &str) -> &str {
    command.lines().next().unwrap_or_default()
}

/// The module of `torchnpugen` that the command runs.
fn step(command: &str) -> Option<&str> {
    code(first_line(command)).split_whitespace().find_map(|word| word.strip_prefix("torchnpugen."))
}

fn is_plain(command: &str) -> bool {
    command.split_whitespace().nth(1) == Some("-m") && !command.contains([';', '|', '&'])
}
