//! Replaces the Python steps of `gencode.sh` with one call of opgen. A step that does anything but the
//! usual is refused, since dropping it would change the fork's build.

use std::fmt::Display;
use std::path::Path;

use opgen_scan::range_in;

use super::{code, commands, comment, with_endings_of};
use crate::error::{Error, Result};

const CALL: &str = include_str!("../../../../runtime/project/adopt/generate.sh");

const PACKAGES: [&str; 2] = ["torchnpugen.", "codegen."];

/// The names that each step's module has had. Only newer forks have the last step.
const STEPS: [&[&str]; 5] = [
    &["gen_op_plugin_functions"],
    &["gen_derivatives"],
    &["gen_op_backend", "gen_backend_stubs"],
    &["struct.gen_struct_opapi"],
    &["gen_atb_ops"],
];

/// What the steps are given, without quotes, braces or a final `/`.
const ARGUMENTS: [&str; 15] = [
    "--version=$PYTORCH_VERSION",
    "--output_dir=$OUTPUT_DIR",
    "--output_dir=$CDIR/op_plugin",
    "--output_dir=$CDIR/op_plugin/ops/opapi",
    "--source_yaml=$CDIR/op_plugin/config/op_plugin_functions.yaml",
    "--source_yaml=$CDIR/op_plugin/config/derivatives.yaml",
    "--source_yaml=$OUTPUT_DIR/op_plugin_functions.yaml",
    "--deprecate_yaml=$CDIR/op_plugin/config/deprecated.yaml",
    "--impl_path=$CDIR/torch_npu/csrc/aten",
    "--native_yaml=$OUTPUT_DIR/op_plugin_functions.yaml",
    "--struct_yaml=$CDIR/op_plugin/config/op_plugin_functions.yaml",
    "--config=$CDIR/op_plugin/config/atb_ops.yaml",
    "--header=$CDIR/op_plugin/include/AtbOpsInterface.h",
    "--source=$CDIR/op_plugin/ops/atb/AtbOpsInterface.cpp",
    "--atb-src-dir=$CDIR/op_plugin/ops/atb",
];

/// Says why the script is left alone. `place` is its path, with a line if one is at fault.
fn refusal(place: impl Display, reason: &str) -> Error {
    let call: String = CALL.lines().map(|line| format!("    {line}\n")).collect();
    Error::Failed(format!(
        "{place}: this script is not recognised: {reason}\n\
         Nothing was written. Replace the generator's Python steps by hand with:\n\n{call}\n\
         Then run `opgen adopt` again for the other edits."
    ))
}

/// A line, with those that continue it.
struct Command<'a> {
    text: &'a str,
    words: Vec<String>,
    /// Whether it stands in an `if`, a loop or a function.
    is_nested: bool,
}

pub fn adopt(path: &Path, script: &str) -> Result<String> {
    let commands = read(script);
    let steps: Vec<_> = commands.iter().filter_map(|command| Some((command.step()?, command))).collect();
    if steps.is_empty() && commands.iter().any(Command::calls_opgen) {
        return Ok(script.to_owned());
    }
    for (index, (step, command)) in steps.iter().enumerate() {
        let is_repeated = steps[..index].iter().any(|(earlier, _)| earlier == step);
        if let Some(reason) = command.oddity().or(is_repeated.then(|| "this step runs twice".to_owned())) {
            let line = script[..range_in(script, command.text).start].lines().count() + 1;
            return Err(refusal(format!("{}:{line}", path.display()), &reason));
        }
    }
    if let Some(absent) = (0..STEPS.len() - 1).find(|wanted| steps.iter().all(|(step, _)| step != wanted)) {
        return Err(refusal(path.display(), &format!("it does not run `{}`", STEPS[absent][0])));
    }

    let mut text = String::new();
    let mut done = 0;
    for (index, (_, command)) in steps.iter().enumerate() {
        let place = range_in(script, command.text);
        let between = &script[done..place.start];
        if index == 0 {
            text.extend([between, &with_endings_of(script, CALL)]);
        } else if !between.trim().is_empty() {
            text += between;
        }
        text.extend(command.text.split_inclusive('\n').filter_map(own_comment));
        done = place.end;
    }
    Ok(text + &script[done..])
}

/// A comment beside a step, other than op-plugin's own about `--impl_path`.
fn own_comment(line: &str) -> Option<&str> {
    comment(line).filter(|comment| !comment.starts_with("# Used to double-check"))
}

fn read(script: &str) -> Vec<Command<'_>> {
    let (mut found, mut depth) = (Vec::new(), 0);
    for text in commands(script) {
        let joined = text.lines().map(|line| code(line).trim_end_matches('\\')).collect::<Vec<_>>().join(" ");
        let words = joined.split_whitespace().map(|word| word.replace(['"', '{', '}'], "")).collect();
        found.push(Command { text, words, is_nested: depth > 0 });
        depth += joined.split(';').map(change_of_depth).sum::<i32>();
    }
    found
}

fn change_of_depth(statement: &str) -> i32 {
    let words: Vec<&str> = statement.split_whitespace().collect();
    let keyword = match words.iter().find(|word| !["then", "else", "do"].contains(word)).copied() {
        Some("if" | "for" | "while" | "until" | "case") => 1,
        Some("fi" | "done" | "esac" | "}") => -1,
        _ => 0,
    };
    keyword + i32::from(words.iter().any(|word| *word == "{" || word.ends_with("(){")))
}

impl Command<'_> {
    /// Its place in [`STEPS`], if it mentions one.
    fn step(&self) -> Option<usize> {
        self.words.iter().find_map(|word| step_of(word))
    }

    fn calls_opgen(&self) -> bool {
        self.words.windows(2).any(|pair| pair[0].to_lowercase().contains("opgen") && pair[1] == "generate")
    }

    /// What keeps a step from being replaced.
    fn oddity(&self) -> Option<String> {
        let words: Vec<&str> = self.words.iter().map(String::as_str).collect();
        // opgen's call fails the script in any case.
        let words = match &words[..] {
            [step @ .., "||", "exit", _] | [step @ .., "||", "exit"] | step => step,
        };
        match words {
            _ if self.is_nested => Some("this step is inside a condition, a loop or a function".to_owned()),
            [_python, "-m", module, arguments @ ..] if step_of(module).is_some() => arguments
                .iter()
                .find(|argument| !ARGUMENTS.contains(&argument.trim_end_matches('/')))
                .map(|argument| format!("opgen has no equivalent of `{argument}` in this step")),
            _ => Some("this step is part of a larger command".to_owned()),
        }
    }
}

fn step_of(module: &str) -> Option<usize> {
    let name = PACKAGES.iter().find_map(|package| module.strip_prefix(package))?;
    STEPS.iter().position(|names| names.contains(&name))
}
