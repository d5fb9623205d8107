//! One build's hold on an output folder, for which other builds wait.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use opgen_emit::HOST_PACKAGE;
use opgen_model::Soc;
use opgen_project::source::Disk;
use opgen_project::{Options, Place};

use crate::error::CommandError;
use crate::host::wait_for_lock;

pub struct Turn {
    lock: Option<File>,
    out: PathBuf,
    for_host: bool,
}

impl Turn {
    /// It needs no sound specs, since an error in them fails the build too.
    pub fn take(options: &Options, for_host: bool) -> Result<Self, CommandError> {
        let Place { out, is_checkout } = Place::of(&Disk, options)?;
        let folder = out.join(if is_checkout { ".opgen-host" } else { "build" });
        // A fork that was never adopted does not ignore the folder.
        let ignore = || if is_checkout { fs::write(folder.join(".gitignore"), "*\n") } else { Ok(()) };
        fs::create_dir_all(&folder).and_then(|()| ignore()).map_err(CommandError::unwritable(&folder))?;
        let lock = wait_for_lock(&folder.join("lock"), &format!("another build in {}", out.display()))?;
        Ok(Self { lock, out, for_host })
    }

    /// Standard input for a build tool. It shares the lock, so the turn lasts until the tool ends, even if opgen is killed.
    pub fn shared(&self) -> Stdio {
        self.lock.as_ref().and_then(|lock| lock.try_clone().ok()).map_or_else(Stdio::null, Stdio::from)
    }

    /// The project's wheels are set aside while `step` runs, and stay so if it fails or is killed. Otherwise those that
    /// it did not replace, such as the wheels of other SoCs, are put back.
    pub fn guard<T>(&self, step: impl FnOnce() -> Result<T, CommandError>) -> Result<T, CommandError> {
        let packages = packages_in(&self.out);
        let wheels: Vec<PathBuf> = entries(&self.out.join("dist"))
            .filter(|path| is_wheel_of(path, &packages, self.for_host))
            .collect();
        for wheel in &wheels {
            fs::rename(wheel, old(wheel)).map_err(CommandError::unwritable(wheel))?;
        }
        let made = step()?;
        for wheel in wheels.iter().filter(|wheel| !wheel.exists()) {
            fs::rename(old(wheel), wheel).map_err(CommandError::unwritable(wheel))?;
        }
        Ok(made)
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// The packages that were generated there last time, in the lower case of a wheel's name.
fn packages_in(out: &Path) -> Vec<String> {
    let generated = entries(out).filter(|folder| folder.join("_opgen_loader.py").is_file());
    let names = generated.filter_map(|folder| Some(folder.file_name()?.to_str()?.to_lowercase()));
    names.chain([HOST_PACKAGE.to_owned()]).collect()
}

fn is_wheel_of(path: &Path, packages: &[String], for_host: bool) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let project = name.split('-').next().unwrap_or_default();
    let without_soc = Soc::NAMED.iter().filter_map(|(soc, _)| project.strip_suffix(soc)?.strip_suffix('_'));
    name.ends_with(".whl")
        && name.contains("-0host-") == for_host
        && without_soc.chain([project]).any(|package| packages.iter().any(|known| known == package))
}

/// The name of a wheel while it is set aside.
pub fn old(wheel: &Path) -> PathBuf {
    let mut name = wheel.as_os_str().to_owned();
    name.push(".old");
    name.into()
}
