//! The Python processes that make the calls, one for each machine that is stood in for.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::Path;
use std::process::Stdio;

use opgen_build::{Built, HostRuntime, Python, prepend_path};
use opgen_project::trace::{Agenda, Machine, MadeUp, Outcome, Request, Search};
use opgen_project::{Error, Result};
use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::terminal::Progress;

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
}

impl<'a> Ops<'a> {
    pub fn installed() -> Self {
        Self { site: None, module: "torch_npu", namespace: "npu" }
    }

    pub fn of(built: &'a Built) -> Self {
        Self { site: Some(&built.site), module: &built.module, namespace: &built.namespace }
    }

    fn absence(&self) -> String {
        format!("{} has no such op", self.module)
    }
}

impl<'a> Tracer<'a> {
    pub fn new(python: &'a Python, seconds: u32) -> Result<Self> {
        Ok(Self { python, runtime: HostRuntime::ensure(python)?, seconds })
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
        let mut by_machine: BTreeMap<&Machine, Vec<&Search>> = BTreeMap::new();
        for search in &agenda.searches {
            match obstacle(&search.op) {
                Some(reason) => search.add_failure(reason, &mut run),
                None => by_machine.entry(&search.machine).or_default().push(search),
            }
        }
        let progress = Progress::new("exploring ops", by_machine.values().map(Vec::len).sum());
        for (machine, searches) in by_machine {
            let asked: Vec<Value> =
                searches.iter().map(|search| search.for_tracer(&agenda.calls, seed)).collect();
            let answers: Vec<Option<Vec<MadeUp>>> =
                self.ask(ops, machine, &json!({ "explore": asked }), &progress)?;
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
        command
            .arg(self.runtime.dry_kernels())
            .args([ops.namespace, ops.module, &self.seconds.to_string()])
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
