//! How what is compiled for an op's own kernel differs between the two sides, in one torch version.

use std::collections::BTreeSet;

use opgen_model::{CompilerOptions, Define, KernelFault, Model};
use opgen_syntax::listed;

use super::change::Change;
use super::op::VersionedOp;
use super::sources::{HandWritten, compilations};

/// A note if a kernel's flags lead its compiler to files that opgen does not read.
pub fn outside_files(spec: &Model) -> Option<String> {
    let all = spec.ops.iter().flat_map(|op| &op.variants).flat_map(|variant| compilations(spec, variant));
    let flags = all.flat_map(|compilation| &compilation.options.flags);
    let paths: BTreeSet<_> = flags.filter(|flag| flag.contains('/')).collect();
    (!paths.is_empty())
        .then(|| format!("Not compared: files outside the spec folder that {} may lead to.", listed(paths)))
}

pub fn changes(old: &VersionedOp<'_>, new: &VersionedOp<'_>, sources: &HandWritten) -> Vec<Change> {
    let [was, is] = [old, new]
        .map(|side| side.op.variant(side.version).map_or(Vec::new(), |it| compilations(side.spec, it)));
    if was.is_empty() || is.is_empty() {
        return Vec::new();
    }
    let [before, after] = [&was, &is].map(|all| {
        all.iter().flat_map(|it| &it.files).map(|file| file.path.as_str()).collect::<BTreeSet<_>>()
    });
    let differs = |path: &&&str| before.contains(*path) != after.contains(*path) || sources.has_changed(path);
    let paths: Vec<_> = before.union(&after).filter(differs).collect();
    let of_files = (!paths.is_empty())
        .then(|| Change::new(false, format!("its kernel's sources changed: {}", listed(paths))));
    let of_options = was
        .iter()
        .zip(&is)
        .flat_map(|(was, is)| reworded("its kernel's ", options(&was.options), options(&is.options)));
    let of_checks = reworded("its kernel's ", accepted(old), accepted(new));
    of_files.into_iter().chain(of_options).chain(of_checks).collect()
}

/// An operator's `accept` changes only what is built for the host, so no generated file shows it.
fn accepted(side: &VersionedOp<'_>) -> Words<1> {
    let operator = side.op.variant(side.version).and_then(|variant| variant.operator.as_ref());
    let names = operator.map(|operator| KernelFault::names(&operator.accepted));
    [("accepted faults", names.into_iter().filter(|names| !names.is_empty()).collect())]
}

fn options(CompilerOptions { include_folders, defines, flags }: &CompilerOptions) -> Words<3> {
    [("macros", assignments(defines)), ("flags", flags.clone()), ("include folders", include_folders.clone())]
}

pub fn assignments(defines: &[Define]) -> Vec<String> {
    defines.iter().map(|Define { name, value }| format!("{name}={value}")).collect()
}

/// Some settings, each with what a message calls it.
pub type Words<const N: usize> = [(&'static str, Vec<String>); N];

/// A change for each setting that differs. It shows all the words, since the one that differs may be the last.
pub fn reworded<const N: usize>(owner: &str, old: Words<N>, new: Words<N>) -> impl Iterator<Item = Change> {
    let spelt = |words: &[String]| {
        if words.is_empty() { "none".to_owned() } else { format!("`{}`", words.join(" ")) }
    };
    old.into_iter().zip(new).filter(|(was, is)| was != is).map(move |((what, was), (_, is))| {
        Change::new(false, format!("{owner}{what} changed from {} to {}", spelt(&was), spelt(&is)))
    })
}
