//! Which torch and torch-npu work together, and how to install a pair that does. A bad pair would
//! otherwise show up as a missing symbol or a crash on import.

use std::path::PathBuf;

use opgen_model::Version;
use serde::Deserialize;

/// An installed torch or torch-npu, as `probe.py` describes it.
#[derive(Deserialize)]
pub struct Package {
    pub folder: PathBuf,
    pub version: String,
    pub pybind_tag: Option<String>,
    /// For torch, this means that it is the CUDA build.
    pub claims_allocator_settings: bool,
}

impl Package {
    /// The release number alone, such as `2.7.1` for `2.7.1.post11`, `2.7.1rc1` or `2.7.1+cpu`.
    pub fn release(&self) -> &str {
        let end = self.version.find(|c: char| !c.is_ascii_digit() && c != '.');
        self.version[..end.unwrap_or(self.version.len())].trim_end_matches('.')
    }
}

/// Each release of torch for which torch-npu has one with the same number, oldest first.
const RELEASES: [&str; 9] =
    ["2.7.1", "2.8.0", "2.9.0", "2.9.1", "2.10.0", "2.11.0", "2.12.0", "2.13.0", "2.14.0"];

/// From this version on, the latest torch-npu claims allocator settings that torch's CUDA build claims too. PyPI has
/// the CUDA build.
const NEEDS_CPU_BUILD: Version = Version { major: 2, minor: 10 };
const CPU_BUILDS: &str = "https://download.pytorch.org/whl/cpu";

pub(super) struct Mismatch {
    pub problem: String,
    /// The arguments of each `pip install` that is needed to solve the problem.
    pub installs: Vec<String>,
}

/// Returns the two if they work together. `python` names the interpreter that has them.
pub(super) fn pair(
    python: &str,
    torch: Option<Package>,
    torch_npu: Option<Package>,
) -> Result<(Package, Package), Mismatch> {
    let problem = match (&torch, &torch_npu) {
        (None, None) => format!("{python} has neither torch nor torch-npu"),
        (None, Some(_)) => format!("{python} has no torch"),
        (Some(torch), None) if RELEASES.contains(&torch.release()) => format!("{python} has no torch-npu"),
        (Some(torch), None) => {
            format!("{python} has no torch-npu, and opgen knows of none for torch {}", torch.release())
        }
        (Some(ours), Some(theirs)) => match conflict(ours, theirs) {
            Some(conflict) => format!("torch {} and torch-npu {} {conflict}", ours.version, theirs.version),
            None => return Ok(torch.zip(torch_npu).expect("both are installed")),
        },
    };
    Err(Mismatch { problem, installs: installs(torch.as_ref(), torch_npu.as_ref()) })
}

fn conflict(torch: &Package, torch_npu: &Package) -> Option<String> {
    if torch.release() != torch_npu.release() {
        return Some("are for different releases of torch".to_owned());
    }
    if torch.claims_allocator_settings && torch_npu.claims_allocator_settings {
        return Some("would abort on import, since this torch is the CUDA build".to_owned());
    }
    let (ours, theirs) = torch.pybind_tag.as_ref().zip(torch_npu.pybind_tag.as_ref())?;
    (ours != theirs).then(|| {
        format!(
            "were built with different pybind11 ABIs ({ours} and {theirs}), and would crash on import; \
             torch-npu needs torch's official build"
        )
    })
}

fn needs_cpu_build(release: &str) -> bool {
    Version::parse(release) >= Some(NEEDS_CPU_BUILD)
}

/// Chooses what to install. What is installed stays if it can, and keeping torch matters more than keeping torch-npu.
fn installs(torch: Option<&Package>, torch_npu: Option<&Package>) -> Vec<String> {
    let release = match (torch.map(Package::release), torch_npu.map(Package::release)) {
        (Some(ours), Some(theirs)) if ours == theirs => ours,
        (Some(ours), _) => nearest_release(ours),
        (None, Some(theirs)) => theirs,
        (None, None) => RELEASES[0],
    };
    let [torch, torch_npu] = [torch, torch_npu].map(|found| found.filter(|found| found.release() == release));
    let will_clash = |torch: &Package| torch.claims_allocator_settings && needs_cpu_build(release);
    let is_wrong_build = torch.is_some_and(|torch| torch_npu.is_some() || will_clash(torch));
    let mut installs = Vec::new();
    if torch.is_none() || is_wrong_build {
        let again = if is_wrong_build { "--force-reinstall " } else { "" };
        let index =
            if needs_cpu_build(release) { format!(" --index-url {CPU_BUILDS}") } else { String::new() };
        installs.push(format!("{again}torch=={release}{index}"));
    }
    if torch_npu.is_none() {
        // Most releases of torch-npu pin a `+cpu` build of torch that PyPI lacks, hence --no-deps.
        installs.push(format!("--no-deps 'torch-npu=={release}.*'"));
    }
    installs
}

/// The last of [`RELEASES`] that is not after `release`, or else the first.
fn nearest_release(release: &str) -> &'static str {
    let numbers =
        |release: &str| release.split('.').map_while(|part| part.parse().ok()).collect::<Vec<u32>>();
    RELEASES.into_iter().rfind(|known| numbers(known) <= numbers(release)).unwrap_or(RELEASES[0])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_project_lists_the_versions_of_all_releases() {
        let mut tags: Vec<String> =
            RELEASES.into_iter().filter_map(Version::parse).map(Version::tag).collect();
        tags.dedup();
        assert_eq!(tags.last(), Some(&Version::NEWEST.tag()));
        assert_eq!(format!("[{}]", tags.join(", ")), opgen_project::starter::TORCH_VERSIONS);
    }
}
