//! The Python processes that make the calls, one for each machine that is stood in for.

use std::collections::BTreeMap;
use std::io::{Seek, Write};
use std::path::Path;
use std::process::Stdio;

use opgen_build::{Built, HostRuntime, Python, prepend_path};
use opgen_project::trace::{Machine, Outcome, Request};
use opgen_project::{Error, Result};
use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde_json::json;

pub struct Tracer<'a> {
    python: &'a Python,
    runtime: HostRuntime,
    seconds: u32,
}

/// Where the ops to call come from.
pub struct Ops<'a> {
    site: Option<&'a Path>,
    module: &'a str,
    namespace: &'a str,
}

impl<'a> Ops<'a> {
    pub fn installed() -> Self {
        Self { site: None, module: "torch_npu", namespace: "npu" }
    }

    pub fn of(built: &'a Built) -> Self {
        Self { site: Some(&built.site), module: &built.module, namespace: &built.namespace }
    }
}

impl<'a> Tracer<'a> {
    pub fn new(python: &'a Python, seconds: u32) -> Result<Self> {
        Ok(Self { python, runtime: HostRuntime::ensure(python)?, seconds })
    }

    /// Gives the schema of each name, or `None` for a name that is no op.
    pub fn schemas(&self, ops: &Ops<'_>, machine: &Machine, names: &[&str]) -> Result<Vec<Option<String>>> {
        self.ask(ops, machine, &json!({ "schemas": names }))
    }

    /// Gives one outcome for each request. `obstacle` says why these `ops` cannot make a call, if they cannot.
    pub fn outcomes(
        &self,
        ops: &Ops<'_>,
        requests: &[Request],
        obstacle: impl Fn(&Request) -> Option<String>,
    ) -> Result<Vec<Outcome>> {
        let mut outcomes: Vec<Outcome> = requests
            .iter()
            .map(|request| {
                request
                    .obstacle
                    .clone()
                    .or_else(|| obstacle(request))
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
        by_machine.into_par_iter().try_for_each(|(machine, calls)| {
            let listed: Vec<_> = calls.iter().map(|(request, _)| request.for_tracer()).collect();
            let answers: Vec<Option<Outcome>> = self.ask(ops, machine, &json!({ "calls": listed }))?;
            for ((_, outcome), answer) in calls.into_iter().zip(answers) {
                let absent = || Outcome::failed(format!("{} has no such op", ops.module));
                *outcome = answer.map_or_else(absent, |answer| Outcome { was_run: true, ..answer });
            }
            Ok::<_, Error>(())
        })?;
        Ok(outcomes)
    }

    fn ask<T: DeserializeOwned>(
        &self,
        ops: &Ops<'_>,
        machine: &Machine,
        question: &serde_json::Value,
    ) -> Result<T> {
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
        let done = tempfile::tempfile()
            .and_then(|mut input| write!(input, "{question}").and_then(|()| input.rewind()).map(|()| input))
            .and_then(|input| command.stdin(Stdio::from(input)).output())
            .map_err(|error| Error::CannotRun(format!("cannot start the tracer: {error}")))?;
        serde_json::from_slice(&done.stdout).map_err(|error| {
            let said = String::from_utf8_lossy(&done.stderr);
            let reason = if done.status.success() { error.to_string() } else { done.status.to_string() };
            Error::Failed(format!(
                "the ops could not be traced on {machine} ({reason}):\n{}",
                said.trim_end()
            ))
        })
    }
}
