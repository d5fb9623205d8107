//! Finds the C++ compiler, so that its absence is one clear message and not a failed build.

use std::env;
use std::process::Command;

use opgen_project::{Error, Result};

const INSTALL: &str = "install one with `apt install g++` or `dnf install gcc-c++`, or name one in CXX";

/// The words of the command that runs the compiler: `CXX`, else the first usual name that works.
pub fn find() -> Result<Vec<String>> {
    let named = env::var("CXX").unwrap_or_default();
    let words: Vec<String> = named.split_whitespace().map(String::from).collect();
    if let Some((program, arguments)) = words.split_first() {
        if works(program, arguments) {
            return Ok(words);
        }
        return Err(Error::CannotRun(format!(
            "CXX is `{named}`, which is not a working C++ compiler; {INSTALL}"
        )));
    }
    let found = ["g++", "c++", "clang++"].into_iter().find(|program| works(program, &[]));
    found.map(|program| vec![program.to_owned()]).ok_or_else(|| {
        Error::CannotRun(format!("the host runtime needs a C++ compiler, and none is on PATH; {INSTALL}"))
    })
}

fn works(program: &str, arguments: &[String]) -> bool {
    Command::new(program).args(arguments).arg("--version").output().is_ok_and(|done| done.status.success())
}
