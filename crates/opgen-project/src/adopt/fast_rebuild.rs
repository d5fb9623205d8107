//! The hooks of `adopt --fast-rebuild`. Each is one block of lines between marks, put at the start of a line,
//! so that taking it out gives back the file as it was.

use std::path::{Path, PathBuf};

use super::{CMAKE, code, with_endings_of};
use crate::error::{Error, Result};
use crate::source::SpecSource;

const SLICES: &str = include_str!("../../../../runtime/project/adopt/slices_hook.txt");
const STEPS: &str = include_str!("../../../../runtime/project/adopt/steps_hook.txt");
const BEGIN: &str = "# BEGIN opgen adopt --fast-rebuild";
const END: &str = "# END opgen adopt --fast-rebuild";
const MARK: char = '\u{feff}';

/// torch_npu's script that runs both stages of generation.
pub const SCRIPT: &str = "generate_code.sh";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hooks {
    Add,
    Remove,
}

/// The checkout of torch_npu whose `third_party/op-plugin` this fork is.
pub fn torch_npu_around(source: &dyn SpecSource, fork: &Path) -> Option<PathBuf> {
    let real = source.real_path(fork)?;
    // The path as given may lead there through a link, and reads better in messages.
    let mut roots = [fork, &real]
        .into_iter()
        .filter_map(|path| path.ancestors().nth(2))
        .map(|root| if root.as_os_str().is_empty() { Path::new(".") } else { root });
    let holds_fork = |root: &&Path| {
        source.is_file(&root.join(SCRIPT))
            && source.real_path(&root.join("third_party/op-plugin")).as_ref() == Some(&real)
    };
    roots.find(holds_fork).map(Path::to_owned)
}

impl Hooks {
    /// The new text of the fork's `CMakeLists.txt`.
    pub(super) fn in_cmake(self, fork: &Path, text: &str) -> Result<String> {
        self.edit(&fork.join(CMAKE), text, SLICES, || Ok(0))
    }

    /// The new text of torch_npu's [`SCRIPT`].
    pub(super) fn in_script(self, torch_npu: &Path, text: &str) -> Result<String> {
        let path = &torch_npu.join(SCRIPT);
        self.edit(path, text, STEPS, || {
            before_steps(text).ok_or_else(|| {
                Error::Failed(format!(
                    "{}: this script is not recognised: after its first `${{python_execute}} -m MODULE`, which must not \
                     be indented, it has to use that variable for nothing else\nNothing was written.",
                    path.display()
                ))
            })
        })
    }

    fn edit(self, path: &Path, text: &str, block: &str, place: impl Fn() -> Result<usize>) -> Result<String> {
        let line_with = |mark: &str| lines(text).find(|(_, line)| line.trim() == mark);
        match (self, line_with(BEGIN), line_with(END)) {
            (Self::Add, None, None) => {
                let (before, after) = text.split_at(place()?);
                Ok([before, &with_endings_of(text, block), after].concat())
            }
            (Self::Remove, Some((start, _)), Some((end, last))) if start < end => {
                Ok([&text[..start], &text[end + last.len()..]].concat())
            }
            (Self::Remove, None, None) => Ok(text.to_owned()),
            // An earlier release put the block before a byte-order mark.
            (Self::Add, Some((0, _)), Some((end, last))) if text[end + last.len()..].starts_with(MARK) => {
                Ok(format!("{MARK}{}", text.replacen(MARK, "", 1)))
            }
            (Self::Add, Some((start, _)), Some((end, _))) if start < end => Ok(text.to_owned()),
            _ => Err(Error::Failed(format!(
                "{}: `{BEGIN}` and `{END}` do not pair up; take out what is left of that block\nNothing was written.",
                path.display()
            ))),
        }
    }
}

/// The offset of the first step of the second stage, if the hook can stand in for Python from there on.
fn before_steps(script: &str) -> Option<usize> {
    let is_step = |line: &str| {
        let words: Vec<String> =
            code(line).split_whitespace().map(|word| word.replace(['"', '{', '}'], "")).collect();
        matches!(&words[..], [python, flag, _, ..] if python == "$python_execute" && flag == "-m")
    };
    let (start, first) = lines(script).find(|(_, line)| is_step(line))?;
    let mut uses = script[start..].lines().filter(|line| code(line).contains("python_execute"));
    (!first.starts_with(char::is_whitespace) && uses.all(is_step)).then_some(start)
}

/// Each line with its ending, after its offset.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n').map(move |line| (opgen_scan::range_in(text, line).start, line))
}
