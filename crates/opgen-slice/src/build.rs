//! What is compiled and how, from `compile_commands.json` and from the settings that the CMake hook writes.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::Deserialize;

use crate::disk::about;
use crate::stamps::Stamps;

pub struct Build {
    pub folder: PathBuf,
    /// The generated headers, as sources include them.
    pub headers: Vec<String>,
    /// The folders of headers that know nothing of the project: torch's, Python's and the compiler's.
    pub libraries: Vec<PathBuf>,
    /// Each source to split, with the name of the file that takes its recent part. Several may share one.
    pub splits: Vec<(PathBuf, String)>,
    pub units: Vec<Unit>,
}

pub struct Unit {
    pub source: PathBuf,
    /// The folder of its slices.
    pub slices: PathBuf,
    /// Where the compiler runs.
    pub directory: PathBuf,
    /// The include path, in order, without `slices`.
    pub search: Vec<PathBuf>,
    /// Its `-D` and `-include` flags, written as directives.
    pub prelude: String,
    pub doubt: Option<String>,
}

#[derive(Deserialize)]
struct Entry {
    directory: PathBuf,
    file: PathBuf,
    command: String,
}

/// These flags read other text, or find headers in other ways. With `-flto`, the linker would compare the different
/// slices of one struct.
const UNKNOWN_EFFECT: [&str; 8] =
    ["@", "-i", "--include", "--define", "-Wp,", "-Xpreprocessor", "-trigraphs", "-flto"];

impl Build {
    pub fn read(slices: &Path, stamps: &mut Stamps) -> io::Result<Self> {
        let mut read = |path: &Path| {
            stamps.watch(path);
            fs::read_to_string(path).map_err(about(path))
        };
        let settings = read(&slices.join("settings.txt"))?;
        let values = |key: &'static str| settings.lines().filter_map(move |line| line.strip_prefix(key));
        let system: Vec<PathBuf> = values("system ").map(PathBuf::from).collect();

        let folder = slices.parent().unwrap_or(slices);
        let commands = folder.join("compile_commands.json");
        let entries: Vec<Entry> = serde_json::from_str(&read(&commands)?).map_err(about(&commands))?;
        let mut units = Vec::new();
        for entry in entries {
            let words = shlex::split(&entry.command)
                .ok_or("a command has an open quote")
                .map_err(about(&commands))?;
            units.extend(Unit::new(entry, &words, slices, &system));
        }
        // Two targets may compile one source, with other flags and the same folder of slices.
        units.sort_by(|one, other| one.slices.cmp(&other.slices));
        units.dedup_by(|again, first| {
            let is_repeat = again.slices == first.slices;
            if is_repeat {
                first.doubt = Some("it is compiled twice".to_owned());
            }
            is_repeat
        });
        Ok(Self {
            folder: folder.canonicalize().map_err(about(folder))?,
            headers: values("header ").map(str::to_owned).collect(),
            libraries: values("library ").map(PathBuf::from).chain(system).collect(),
            splits: (values("split ").filter_map(|line| line.split_once(' ')))
                .map(|(recent, source)| (source.into(), recent.to_owned()))
                .collect(),
            units,
        })
    }
}

impl Unit {
    /// Returns `None` for a source to which the CMake hook has given no slices.
    fn new(entry: Entry, words: &[String], slices: &Path, system: &[PathBuf]) -> Option<Self> {
        let (mut plain, mut late, mut last) = (Vec::new(), Vec::new(), Vec::new());
        let (mut prelude, mut doubt) = (String::new(), None);
        let mut words = words.iter().map(String::as_str);
        while let Some(word) = words.next() {
            let mut value = |flag: &str| match word.strip_prefix(flag)? {
                "" => words.next(),
                "-" => None,
                joined => Some(joined),
            };
            if let Some(folder) = value("-I") {
                plain.push(entry.directory.join(folder));
            } else if let Some(folder) = value("-isystem") {
                late.push(entry.directory.join(folder));
            } else if let Some(folder) = value("-idirafter") {
                last.push(entry.directory.join(folder));
            } else if let Some(definition) = value("-D") {
                prelude += &format!("#define {}\n", definition.replacen('=', " ", 1));
            } else if let Some(header) = value("-include") {
                prelude += &format!("#include \"{header}\"\n");
            } else if word == "-I-" || UNKNOWN_EFFECT.iter().any(|start| word.starts_with(start)) {
                doubt = Some(format!("it is compiled with `{word}`"));
            }
        }
        let own = plain.remove(plain.iter().position(|folder| folder.starts_with(slices))?);
        late.extend(system.iter().cloned().chain(last));
        // Compilers keep a system folder in its place, even if `-I` names it too.
        plain.retain(|folder| !late.contains(folder));
        plain.append(&mut late);
        let source = entry.directory.join(entry.file);
        Some(Self { source, slices: own, directory: entry.directory, search: plain, prelude, doubt })
    }
}
