//! The Python processes that make the calls, one for each machine that is stood in for.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::Path;
use std::process::Stdio;

use opgen_build::{Built, HostRuntime, Python, prepend_path};
use opgen_project::trace::{Agenda, Machine, MadeUp, Outcome, Registry, Request, Search};
use opgen_project::{Error, Result};
use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::terminal::Progress;

/// The tracer's exit status when it has said why a package does not load.
const CANNOT_LOAD: i32 = 3;

pub struct Tracer<'a> {
    python: &'a Python,
    runtime: HostRuntime,
    seconds: u32,
}

/// Where the ops to call come from.
pub struct Ops<'a> {
    site: Option<&'a Path>,
    module: &'a str,
    pub namespace: &'a str,
    /// The libraries and the modules of a package that was built without opgen.
    package: Option<&'a Value>,
}

impl<'a> Ops<'a> {
    pub fn installed() -> Self {
        Self { site: None, module: "torch_npu", namespace: "npu", package: None }
    }

    /// A package with a binding is loaded as one that was built without opgen, by its `contents`.
    pub fn of(built: &'a Built, contents: Option<&'a Value>) -> Self {
        let module = if contents.is_some() { "torch_npu" } else { &built.module };
        Self { site: Some(&built.site), module, namespace: &built.namespace, package: contents }
    }

    pub fn of_package(package: &'a Value, namespace: &'a str) -> Self {
        Self { namespace, package: Some(package), ..Self::installed() }
    }

    /// What messages call ops that have no specs.
    pub fn place(&self) -> &'static str {
        if self.package.is_some() { "the package" } else { "the installed torch_npu" }
    }

    fn absence(&self) -> String {
        format!("{} has no such op", self.module)
    }
}

impl<'a> Tracer<'a> {
    pub fn new(python: &'a Python, seconds: u32) -> Result<Self> {
        Ok(Self { python, runtime: HostRuntime::ensure_for_tracing(python)?, seconds })
    }

    /// Gives the name and the schema of each op of the namespace, and of each of the `others` that is an op.
    pub fn schemas(
        &self,
        ops: &Ops<'_>,
        machine: &Machine,
        others: &[&str],
    ) -> Result<Vec<(String, String)>> {
        self.ask(ops, machine, &json!({ "schemas": others }), &Progress::hidden())
    }

    /// Loads a package, and gives what it has registered.
    pub fn registry(&self, ops: &Ops<'_>, machine: &Machine) -> Result<Registry> {
        let ended = "the package ended the process as it loaded";
        match self.ask(ops, machine, &json!({ "registry": [] }), &Progress::hidden()) {
            Ok(mut answers) => answers.pop().ok_or_else(|| Error::CannotRun(ended.to_owned())),
            Err(Error::Failed(failure)) => Err(Error::CannotRun(format!("{ended}, so {failure}"))),
            Err(error) => Err(error),
        }
    }

    /// Makes the agenda's calls, and then those that its searches make up. `obstacle` says why these `ops` cannot call
    /// an op, if they cannot.
    pub fn follow(
        &self,
        ops: &Ops<'_>,
        agenda: &Agenda,
        seed: u64,
        obstacle: impl Fn(&str) -> Option<String>,
    ) -> Result<Vec<(Request, Outcome)>> {
        let outcomes = self.outcomes(ops, &agenda.calls, &obstacle)?;
        let mut run: Vec<_> = agenda.calls.iter().cloned().zip(outcomes).collect();
        let mut by_machine: BTreeMap<(&Machine, &str), Vec<&Search>> = BTreeMap::new();
        for search in &agenda.searches {
            match obstacle(&search.op) {
                Some(reason) => search.add_failure(reason, &mut run),
                None => by_machine.entry((&search.machine, search.question())).or_default().push(search),
            }
        }
        let progress = Progress::new("exploring ops", by_machine.values().map(Vec::len).sum());
        for ((machine, question), searches) in by_machine {
            let asked: Vec<Value> =
                searches.iter().map(|search| search.for_tracer(&agenda.calls, seed)).collect();
            let answers: Vec<Option<Vec<MadeUp>>> =
                self.ask(ops, machine, &json!({ question: asked }), &progress)?;
            for (search, answer) in searches.into_iter().zip(answers) {
                match answer {
                    Some(found) => search.add(found, &mut run),
                    None => search.add_failure(ops.absence(), &mut run),
                }
            }
        }
        Ok(run)
    }

    /// Gives one outcome for each request.
    pub fn outcomes(
        &self,
        ops: &Ops<'_>,
        requests: &[Request],
        obstacle: impl Fn(&str) -> Option<String>,
    ) -> Result<Vec<Outcome>> {
        let mut outcomes: Vec<Outcome> = requests
            .iter()
            .map(|request| {
                request
                    .obstacle
                    .clone()
                    .or_else(|| obstacle(&request.op))
                    .map(Outcome::failed)
                    .unwrap_or_default()
            })
            .collect();
        let mut by_machine: BTreeMap<&Machine, Vec<(&Request, &mut Outcome)>> = BTreeMap::new();
        for (request, outcome) in
            requests.iter().zip(&mut outcomes).filter(|(_, outcome)| outcome.error.is_none())
        {
            by_machine.entry(&request.machine).or_default().push((request, outcome));
        }
        let progress = Progress::new("making calls", by_machine.values().map(Vec::len).sum());
        by_machine.into_par_iter().try_for_each(|(machine, calls)| {
            let listed: Vec<_> = calls.iter().map(|(request, _)| request.for_tracer()).collect();
            let answers: Vec<Option<Outcome>> =
                self.ask(ops, machine, &json!({ "calls": listed }), &progress)?;
            for ((_, outcome), answer) in calls.into_iter().zip(answers) {
                let absent = || Outcome::failed(ops.absence());
                *outcome = answer.map_or_else(absent, |answer| Outcome { was_run: true, ..answer });
            }
            Ok::<_, Error>(())
        })?;
        Ok(outcomes)
    }

    /// Gives the answer to each of the question's items.
    fn ask<T: DeserializeOwned>(
        &self,
        ops: &Ops<'_>,
        machine: &Machine,
        question: &Value,
        progress: &Progress,
    ) -> Result<Vec<T>> {
        let mut command = self.python.tool("trace");
        self.runtime.apply(&mut command);
        ops.site.map(|site| prepend_path(&mut command, "PYTHONPATH", site)).transpose()?;
        if ops.package.is_some() {
            // The loader finds it on the search path, since a path here could not hold a space.
            prepend_path(&mut command, "LD_PRELOAD", Path::new("libopgen_lookup.so"))?;
        }
        command
            .arg(self.runtime.dry_kernels())
            .args([ops.namespace, ops.module, &self.seconds.to_string()])
            .args(ops.package.map(Value::to_string))
            .env("OPGEN_HOST_SOC", machine.soc.chip)
            .env("OPGEN_HOST_CANN", &machine.cann)
            .env("OPGEN_TRACE_WITHOUT", format!(",{},", machine.without.join(",")))
            // A launch has to be over when its call returns, and one error must not stop later calls.
            .env("TASK_QUEUE_ENABLE", "0")
            .env_remove("TORCH_NPU_LOGS");
        let mut converse = || -> io::Result<_> {
            let (mut input, mut errors) = (tempfile::tempfile()?, tempfile::tempfile()?);
            input.write_all(question.to_string().as_bytes())?;
            input.rewind()?;
            let mut child =
                command.stdin(input).stdout(Stdio::piped()).stderr(errors.try_clone()?).spawn()?;
            let lines = child.stdout.take().into_iter().flat_map(|output| BufReader::new(output).lines());
            let read = |line: io::Result<String>| Ok(serde_json::from_str(&line?)?);
            let answers: io::Result<Vec<T>> = lines.inspect(|_| progress.advance()).map(read).collect();
            let (status, mut said) = (child.wait()?, Vec::new());
            errors.rewind()?;
            errors.read_to_end(&mut said)?;
            Ok((answers, status, said))
        };
        let (reason, said) = match converse() {
            Ok((Ok(answers), status, _)) if status.success() => return Ok(answers),
            Ok((Ok(_), status, said)) if status.code() == Some(CANNOT_LOAD) => {
                return Err(Error::CannotRun(String::from_utf8_lossy(&said).trim_end().to_owned()));
            }
            Ok((Ok(_), status, said)) => (status.to_string(), said),
            Ok((Err(error), _, said)) => (error.to_string(), said),
            Err(error) => return Err(Error::CannotRun(format!("cannot start the tracer: {error}"))),
        };
        let said = String::from_utf8_lossy(&said);
        Err(Error::Failed(format!(
            "the ops could not be traced on {machine} ({reason}):\n{}",
            said.trim_end()
        )))
    }
}
