//! One build's hold on an output folder, for which other builds wait.

use std::cell::Cell;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use opgen_emit::HOST_PACKAGE;
use opgen_model::Soc;
use opgen_project::source::Disk;
use opgen_project::{Error, Place, Result};

use crate::lock::wait_for_lock;
use crate::request::Request;

pub struct Turn {
    lock: Option<File>,
    out: PathBuf,
    for_host: bool,
    pub is_checkout: bool,
    is_withheld: Cell<bool>,
}

impl Turn {
    /// Waits for the output folder. This works even if the specs have errors, since such a build fails and must set its
    /// old wheels aside too.
    pub fn take(request: &Request) -> Result<Self> {
        let Place { out, is_checkout } = Place::of(&Disk, &request.options)?;
        let folder = out.join(if is_checkout { ".opgen-host" } else { "build" });
        // A fork that was never adopted does not ignore the folder.
        let ignore = || if is_checkout { fs::write(folder.join(".gitignore"), "*\n") } else { Ok(()) };
        fs::create_dir_all(&folder).and_then(|()| ignore()).map_err(Error::unwritable(&folder))?;
        let lock = wait_for_lock(&folder.join("lock"), &format!("another build in {}", out.display()))?;
        Ok(Self { lock, out, for_host: request.for_host, is_checkout, is_withheld: Cell::new(false) })
    }

    /// Runs a build tool, whose standard input shares the lock. So the turn lasts until the tool ends, even if opgen is killed.
    pub fn run(&self, tool: &mut Command, failure: &str) -> Result<Vec<u8>> {
        let lock = self.lock.as_ref().and_then(|lock| lock.try_clone().ok());
        tool.stdin(lock.map_or_else(Stdio::null, Stdio::from)).stdout(Stdio::piped());
        let done = tool
            .spawn()
            .and_then(Child::wait_with_output)
            .map_err(|error| Error::cannot_start(tool.get_program(), &error))?;
        if done.status.success() { Ok(done.stdout) } else { Err(Error::Failed(failure.to_owned())) }
    }

    /// Runs one of opgen's tools, which prints its result last.
    pub fn last_line(&self, tool: &mut Command, failure: &str) -> Result<String> {
        let printed = self.run(tool, failure)?;
        Ok(String::from_utf8_lossy(&printed).lines().last().unwrap_or_default().to_owned())
    }

    /// Copies a wheel into `dist`.
    pub fn publish(&self, built: &Path) -> Result<()> {
        let dist = self.out.join("dist");
        let wheel = dist.join(built.file_name().unwrap_or_default());
        let unfinished = wheel.with_extension("unfinished");
        let copy = || {
            fs::create_dir_all(&dist)?;
            fs::copy(built, &unfinished)?;
            // A wheel that is the same as before keeps its time.
            File::open(&unfinished)?.set_modified(fs::metadata(built)?.modified()?)?;
            fs::rename(&unfinished, &wheel)
        };
        copy().map_err(Error::unwritable(&wheel))?;
        // An earlier build that failed may have left it.
        _ = fs::remove_file(old(&wheel));
        log::info!("built {}", wheel.display());
        Ok(())
    }

    /// Keeps the wheels aside though the step succeeds, since it has made only a part of the package.
    pub fn withhold(&self) {
        self.is_withheld.set(true);
    }

    /// The project's wheels are set aside while `step` runs, and stay so if it fails or is killed. Otherwise those that
    /// it did not replace, such as the wheels of other SoCs, are put back.
    pub fn guard<T>(&self, step: impl FnOnce() -> Result<T>) -> Result<T> {
        let packages = packages_in(&self.out);
        let wheels: Vec<PathBuf> = entries(&self.out.join("dist"))
            .filter(|path| is_wheel_of(path, &packages, self.for_host))
            .collect();
        for wheel in &wheels {
            fs::rename(wheel, old(wheel)).map_err(Error::unwritable(wheel))?;
        }
        let made = step()?;
        for wheel in wheels.iter().filter(|wheel| !wheel.exists() && !self.is_withheld.get()) {
            fs::rename(old(wheel), wheel).map_err(Error::unwritable(wheel))?;
        }
        Ok(made)
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// The packages that were last generated in `out`, in lower case, as a wheel's name has them.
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
fn old(wheel: &Path) -> PathBuf {
    let mut name = wheel.as_os_str().to_owned();
    name.push(".old");
    name.into()
}
