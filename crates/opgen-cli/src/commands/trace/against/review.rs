//! What `--against` found, op by op, for a terminal, a pull request or a program.

use std::fmt::Write;

use opgen_emit::markdown::span;
use opgen_project::diff::{Fate, Touched, TouchedOp};
use opgen_project::trace::{Against, Behaviour, Finding, Request};
use opgen_syntax::{listed, plural};
use serde_json::{Value, json};

use crate::commands::trace::json::finding;
use crate::report::markdown::{MOST_BYTES, inline};

/// More differences than this mostly repeat one change, as when an argument is inserted.
const MOST_BEHAVIOURS: usize = 6;

pub struct Review<'a> {
    revision: &'a str,
    ops: Vec<Reviewed<'a>>,
    unreached: &'a [String],
}

struct Reviewed<'a> {
    op: &'a TouchedOp,
    /// How many calls were compared, or why none was.
    compared: Result<usize, String>,
    new: Vec<&'a Finding<'a>>,
    mended: Vec<&'a Finding<'a>>,
    behaviour: Vec<Behaviour<'a>>,
}

/// One line about an op, and the call that shows it.
struct Item<'a> {
    label: &'static str,
    text: String,
    call: Option<&'a Request>,
}

const NEW: &str = "new finding";

impl<'a> Review<'a> {
    pub fn new(
        against: &Against<'a>,
        touched: &'a Touched,
        new: &'a [Finding<'a>],
        mended: &'a [Finding<'a>],
    ) -> Self {
        let reviewed = |op: &'a TouchedOp| {
            let own = |all: &'a [Finding<'a>]| all.iter().filter(|finding| finding.op() == op.name).collect();
            let compared = match op.fate {
                Fate::Removed => Ok(0),
                fate => against.compared(&op.name, fate == Fate::Added),
            };
            Reviewed {
                op,
                compared,
                new: own(new),
                mended: own(mended),
                behaviour: against.behaviour(&op.name),
            }
        };
        let mut ops: Vec<_> = touched.ops.iter().map(reviewed).collect();
        ops.sort_by_key(|op| (op.likely() == 0, op.is_quiet()));
        Self { revision: against.revision, ops, unreached: &touched.unreached }
    }

    pub fn tally(&self) -> String {
        if self.ops.is_empty() {
            return format!("no op changed since `{}`", self.revision);
        }
        let count = |of: fn(&Reviewed<'_>) -> usize| self.ops.iter().map(of).sum::<usize>();
        format!(
            "{} changed since `{}`: {} with another behaviour, {} not checked; {}, {} doubtful, {} mended",
            plural(self.ops.len(), "op"),
            self.revision,
            count(|op| usize::from(!op.behaviour.is_empty())),
            count(|op| usize::from(op.compared.is_err())),
            plural(count(|op| op.likely()), "new likely finding"),
            count(|op| op.new.len() - op.likely()),
            count(|op| op.mended.len()),
        )
    }

    /// Whether ops changed, and no call of any was compared.
    pub fn checked_nothing(&self) -> bool {
        self.ops.iter().any(|op| op.compared.is_err())
            && !self.ops.iter().any(|op| matches!(op.compared, Ok(1..)))
    }

    fn note(&self) -> Option<String> {
        (!self.unreached.is_empty())
            .then(|| format!("No op reaches what changed in {}.", listed(self.unreached)))
    }

    pub fn human(&self) -> String {
        let mut out = String::new();
        for op in &self.ops {
            _ = writeln!(out, "{}: {}", op.op.name, op.fate());
            for Item { label, text, call } in op.items() {
                _ = writeln!(out, "  {label}: {text}");
                call.into_iter().for_each(|call| _ = writeln!(out, "    {}", call.line()));
            }
            out.push('\n');
        }
        out + &self.note().map(|note| note + "\n").unwrap_or_default()
    }

    /// The ops with new likely findings come first, so they are the last to be left out.
    pub fn markdown(&self) -> String {
        let mut out = format!("### opgen trace: {}\n", inline(&self.tally()));
        out.extend(self.note().map(|note| format!("\n> {}\n", inline(&note))));
        for (place, op) in self.ops.iter().enumerate() {
            let mut section = format!("\n#### {}\n\nIt was {}.\n\n", span(&op.op.name), inline(&op.fate()));
            for Item { label, text, call } in op.items() {
                let mark = if label == NEW { "**" } else { "" };
                _ = writeln!(section, "- {mark}{label}:{mark} {}", inline(&text));
                call.into_iter().for_each(|call| _ = writeln!(section, "  - {}", span(&call.line())));
            }
            if out.len() + section.len() > MOST_BYTES {
                let rest = plural(self.ops.len() - place, "more op");
                return out + &format!("\nThere is no room here for {rest}. `opgen trace` lists all.\n");
            }
            out += &section;
        }
        out
    }

    /// Adds to the `report` of the work tree's calls, whose findings are the new ones.
    pub fn add_to(&self, report: &mut Value) {
        let shown = |Behaviour { call, message }: &Behaviour<'_>| {
            let machine = &call.machine;
            json!({
                "op": call.op, "kind": "behaviour", "likely": false, "with": call.arguments(), "message": message,
                "soc": machine.soc.to_string(), "cann": machine.cann, "without": machine.without,
            })
        };
        if let Some(findings) = report["findings"].as_array_mut() {
            findings.extend(self.ops.iter().filter_map(|op| op.behaviour.first()).map(shown));
        }
        let op = |op: &Reviewed<'_>| {
            json!({
                "op": op.op.name,
                "change": op.op.fate,
                "cause": op.op.cause,
                "compared": op.compared.as_ref().unwrap_or(&0),
                "not_checked": op.compared.as_ref().err(),
                "behaviour": op.behaviour.iter().map(shown).collect::<Vec<_>>(),
                "mended": op.mended.iter().map(|mended| finding(mended)).collect::<Vec<_>>(),
            })
        };
        let ops: Vec<Value> = self.ops.iter().map(op).collect();
        report["against"] = json!({ "revision": self.revision, "ops": ops, "unreached": self.unreached });
    }
}

impl Reviewed<'_> {
    fn likely(&self) -> usize {
        self.new.iter().filter(|finding| finding.likely.is_some()).count()
    }

    fn is_quiet(&self) -> bool {
        self.new.is_empty() && self.mended.is_empty() && self.behaviour.is_empty() && self.compared.is_ok()
    }

    fn fate(&self) -> String {
        match self.op.fate {
            Fate::Added => "added".to_owned(),
            Fate::Changed => format!("changed through {}", self.op.cause),
            Fate::Removed => "removed".to_owned(),
        }
    }

    fn items(&self) -> Vec<Item<'_>> {
        let mut items = Vec::new();
        for (findings, labels) in
            [(&self.new, [NEW, "new, doubtful"]), (&self.mended, ["mended", "mended, doubtful"])]
        {
            items.extend(findings.iter().map(|finding| Item {
                label: labels[usize::from(finding.likely.is_none())],
                text: finding.message(),
                call: Some(&finding.call.request),
            }));
        }
        let (shown, rest) = self.behaviour.split_at(self.behaviour.len().min(MOST_BEHAVIOURS));
        for (place, Behaviour { call, message }) in shown.iter().enumerate() {
            // A call is spelt once, after all that it shows.
            let is_last = shown.get(place + 1).is_none_or(|next| !std::ptr::eq(next.call, *call));
            items.push(Item { label: "behaviour", text: message.clone(), call: is_last.then_some(call) });
        }
        let closing = match &self.compared {
            Err(reason) => Some(("not checked", reason.clone())),
            _ if !rest.is_empty() => {
                Some(("behaviour", format!("{} more, which --format json lists", rest.len())))
            }
            Ok(count @ 1..) if items.is_empty() => {
                Some(("nothing new", format!("{} compared", plural(*count, "call"))))
            }
            Ok(_) => None,
        };
        items.extend(closing.map(|(label, text)| Item { label, text, call: None }));
        items
    }
}
