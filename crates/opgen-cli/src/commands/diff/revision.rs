//! A spec folder in a git revision. The `git` program reads it, and no work tree is touched.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use opgen_model::SpecFile;
use opgen_project::source::{Disk, Skips};
use opgen_project::{Error, Result, SpecLayout, SpecSource};

const LINK_MODE: &str = "120000";
const SUBMODULE_MODE: &str = "160000";

pub struct Revision {
    /// The argument as it was given, `REV:path`. The paths that are asked for start with it, so that diagnostics name
    /// the revision.
    written: PathBuf,
    /// The id of the revision's top tree, which cannot move between two reads.
    tree: String,
    /// The spec folder's path from the top of the repository.
    folder: String,
}

impl Revision {
    /// Gives `None` if `specs` is a path on disk. If it could be either, the path on disk wins.
    pub fn named_by(specs: &Path) -> Result<Option<Self>> {
        let is_path = specs.is_absolute() || specs.exists();
        let Some((name, path)) = specs.to_str().filter(|_| !is_path).and_then(split) else { return Ok(None) };
        let unreadable = |why: String| Error::CannotRun(format!("cannot read {}: {why}", specs.display()));
        if name.is_empty() || name.starts_with('-') {
            return Err(unreadable(format!("put a revision before the colon, as in HEAD:{path}")));
        }
        let here = line(git(&["rev-parse", "--show-prefix"], "").map_err(unreadable)?);
        let tree = tree_of(".", name).map_err(unreadable)?;
        let is_relative = matches!(path.split('/').next(), Some("." | ".."));
        let folder = resolve(if is_relative { &here } else { "" }, path)
            .ok_or_else(|| unreadable("the path leaves the repository".to_owned()))?;
        let revision = Self { written: specs.to_owned(), tree, folder };

        let functions = SpecLayout::of(&revision, specs).name(SpecFile::Functions);
        if revision.read(&specs.join(functions))?.is_some() {
            return Ok(Some(revision));
        }
        let nearby = [format!("{path}/op_plugin/config"), format!("{here}{path}")];
        let holds_specs = |folder: &String| {
            revision.object(&format!("{folder}/{functions}"), "blob").is_ok_and(|found| found.is_some())
        };
        let meant = nearby.iter().filter_map(|folder| resolve("", folder)).find(holds_specs);
        let hint = meant.map(|folder| format!("; did you mean {name}:{folder}?")).unwrap_or_default();
        Err(Error::CannotRun(format!("{} has no {functions}{hint}", specs.display())))
    }

    /// The path within the repository, or `None` if it leads outside.
    fn path_of(&self, path: &Path) -> Option<String> {
        resolve(&self.folder, &path.strip_prefix(&self.written).ok()?.to_str()?.replace('\\', "/"))
    }

    /// The id and the contents of what is at `path`, if it is of that kind.
    fn object(&self, path: &str, kind: &str) -> Result<Option<(String, Vec<u8>)>> {
        let request = format!("{}:{path}\n", self.tree);
        let answer =
            git(&["cat-file", "--batch", "--follow-symlinks"], &request).map_err(|why| self.error(why))?;
        let mut parts = answer.splitn(2, |&byte| byte == b'\n');
        let header = String::from_utf8_lossy(parts.next().unwrap_or_default());
        let contents = parts.next().and_then(|rest| rest.strip_suffix(b"\n")).unwrap_or_default();
        match header.split(' ').collect::<Vec<_>>()[..] {
            [id, found, _] if found == kind => Ok(Some((id.to_owned(), contents.to_vec()))),
            ["symlink", _] => Err(self.error(format!("{path} is a link to outside the repository"))),
            _ => Ok(None),
        }
    }

    /// Lists the files under a folder. Links are followed, except back to one of the `open` trees, which are being
    /// listed.
    fn walk(&self, folder: &str, skips: Skips, open: &mut Vec<String>) -> Result<Option<Vec<String>>> {
        let Some((tree, _)) = self.object(folder, "tree")?.filter(|(tree, _)| !open.contains(tree)) else {
            return Ok(None);
        };
        let listing =
            git(&["ls-tree", "-r", "-z", "--full-tree", &tree], "").map_err(|why| self.error(why))?;
        let listing = String::from_utf8_lossy(&listing);
        let entries = listing.split_terminator('\0').filter_map(|entry| entry.split_once('\t'));
        open.push(tree);
        let mut files = Vec::new();
        for (mode, file) in entries.filter(|(_, file)| !file.split('/').any(skips)) {
            let path = resolve(folder, file).unwrap_or_default();
            if !mode.starts_with(LINK_MODE) {
                files.push(file.to_owned());
            } else if let Ok(Some(linked)) = self.walk(&path, skips, open) {
                files.extend(linked.into_iter().map(|inner| format!("{file}/{inner}")));
            } else if !matches!(self.object(&path, "blob"), Ok(None)) {
                // A link out of the repository is an error only if it is read.
                files.push(file.to_owned());
            }
        }
        open.pop();
        Ok(Some(files))
    }

    fn error(&self, why: String) -> Error {
        Error::CannotRun(format!("cannot read {}: {why}", self.written.display()))
    }
}

impl SpecSource for Revision {
    fn read_up_to(&self, path: &Path, most: u64) -> Result<Option<Vec<u8>>> {
        // A setting may name a folder of the machine's, which is the same for every revision.
        if path.is_absolute() {
            return Disk.read_up_to(path, most);
        }
        let Some(path) = self.path_of(path) else { return Ok(None) };
        Ok(self.object(&path, "blob")?.map(|(_, contents)| contents))
    }

    fn files_except(&self, folder: &Path, skips: Skips) -> Result<Option<Vec<String>>> {
        if folder.is_absolute() {
            return Disk.files_except(folder, skips);
        }
        self.path_of(folder).map_or(Ok(None), |folder| self.walk(&folder, skips, &mut Vec::new()))
    }

    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        self.path_of(path).map(PathBuf::from)
    }

    /// The revision's name has to stay at the front.
    fn parent(&self, path: &Path) -> PathBuf {
        path.join("..")
    }
}

/// The id of the top tree of the revision `name`, in the repository that holds `folder`.
fn tree_of(folder: &str, name: &str) -> Result<String, String> {
    let tree = git(&["-C", folder, "rev-parse", "--verify", "--quiet", &format!("{name}^{{tree}}")], "");
    let tree = tree.ok().filter(|_| !name.starts_with('-')).map(line);
    tree.ok_or_else(|| format!("git knows no revision `{name}`; in a shallow clone, fetch it first"))
}

/// Writes the files of a revision of the repository that holds `specs` under `folder`, and gives the place of `specs`
/// among them. With an index of its own, git changes only what differs from the last export, and nothing in the repository.
pub fn export(specs: &Path, name: &str, folder: &Path) -> Result<PathBuf> {
    let failed = |why: String| Error::CannotRun(format!("cannot read {} at {name}: {why}", specs.display()));
    let (inside, files) = (specs.to_string_lossy(), folder.join("revision"));
    let ask = |flag| git(&["-C", &inside, "rev-parse", flag], "").map(line).map_err(failed);
    let (prefix, repository) = (ask("--show-prefix")?, ask("--absolute-git-dir")?);
    let tree = tree_of(&inside, name).map_err(failed)?;
    std::fs::create_dir_all(&files).map_err(Error::unwritable(&files))?;
    let mut command = Command::new("git");
    command.current_dir(&files).env("GIT_INDEX_FILE", folder.join("index"));
    command.args(["--git-dir", &repository, "--work-tree", "."]);
    command.args(["-c", "core.splitIndex=false", "-c", "core.fsmonitor=false"]);
    command.args(["read-tree", "--reset", "-u", "--no-recurse-submodules", &tree]);
    output_of(command, "").map_err(failed)?;
    Ok(files.join(prefix))
}

/// Lists what a folder on disk has that no revision would: the files that git ignores, and those of submodules. Outside
/// a repository the list is empty.
pub fn never_committed(folder: &Path) -> Vec<PathBuf> {
    let folder = folder.to_string_lossy();
    let list = |flags: &[&str]| {
        let listing = git(&[&["-C", &*folder, "ls-files", "-z"], flags].concat(), "").unwrap_or_default();
        String::from_utf8_lossy(&listing).into_owned()
    };
    let ignored = list(&["--others", "--ignored", "--exclude-standard", "--directory"]);
    let tracked = list(&["--stage"]);
    let submodules = tracked
        .split_terminator('\0')
        .filter_map(|entry| Some(entry.strip_prefix(SUBMODULE_MODE)?.split_once('\t')?.1));
    ignored.split_terminator('\0').chain(submodules).map(PathBuf::from).collect()
}

/// Splits `REV:path` at the first colon outside braces, since `main@{2026-01-29 16:56}` is a revision.
fn split(text: &str) -> Option<(&str, &str)> {
    let is_outside = |colon: usize| text[..colon].matches('{').count() <= text[..colon].matches('}').count();
    let (colon, _) = text.match_indices(':').find(|&(colon, _)| is_outside(colon))?;
    Some((&text[..colon], &text[colon + 1..]))
}

/// Joins `path` to `base`, and resolves `.` and `..`, which git does not follow inside a tree.
fn resolve(base: &str, path: &str) -> Option<String> {
    let mut names = Vec::new();
    for name in base.split('/').chain(path.split('/')) {
        match name {
            "" | "." => {}
            ".." => _ = names.pop()?,
            name => names.push(name),
        }
    }
    Some(names.join("/"))
}

/// Runs git, and returns what it prints, or else its error message.
fn git(arguments: &[&str], input: &str) -> Result<Vec<u8>, String> {
    let mut command = Command::new("git");
    command.args(arguments);
    output_of(command, input)
}

fn output_of(mut command: Command, input: &str) -> Result<Vec<u8>, String> {
    let mut run = || {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn()?;
        // If git has gone before it reads this, its status says why.
        _ = child.stdin.take().map(|mut stdin| stdin.write_all(input.as_bytes()));
        child.wait_with_output()
    };
    match run() {
        Ok(output) if output.status.success() => Ok(output.stdout),
        Ok(output) => Err(format!("git says: {}", line(output.stderr))),
        Err(error) => Err(format!("cannot run git: {error}")),
    }
}

fn line(bytes: Vec<u8>) -> String {
    String::from_utf8_lossy(&bytes).trim_end_matches(['\r', '\n']).to_owned()
}
