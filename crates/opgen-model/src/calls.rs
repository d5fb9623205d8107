//! A file of calls, as `opgen record` writes and `opgen trace` reads. Its values are spelt as `samples` are.

use opgen_derive::Decode;
use opgen_syntax::decode::{Decode, Entries, Given, OneOrMany};
use opgen_syntax::schema::Schema;
use opgen_syntax::yaml::{self, Node};
use opgen_syntax::{Diagnostics, FileId, Sources, Text};

use crate::lower::samples::read_sample;
use crate::{Sample, Soc};

/// Calls of ops, for `opgen trace`.
#[derive(Debug, Decode)]
#[key(table = "a file of calls")]
pub struct Calls {
    /// The calls.
    #[key(default)]
    pub calls: Vec<ListedCall>,
}

/// One call of one op.
#[derive(Debug, Decode)]
#[key(table = "a call")]
pub struct ListedCall {
    /// The op's name, with its overload.
    pub op: Text,
    /// Its arguments by name, as in `samples`.
    pub with: Option<Given<Entries<Node>>>,
    /// The SoC to make this call on, in place of `--soc`.
    pub soc: Option<Soc>,
    /// The version of CANN to make it with, as in `8.5.0`.
    pub cann: Option<Text>,
    /// aclnn kernels that the machine is to lack.
    pub without: Option<OneOrMany<Text>>,
    /// The machine on which it was recorded. It is made there again, unless the call or a flag names another.
    pub recorded: Option<RecordedMachine>,
}

/// The machine on which a call was recorded.
#[derive(Debug, Decode)]
#[key(table = "the machine of a recorded call")]
pub struct RecordedMachine {
    /// Its SoC.
    pub soc: Soc,
    /// Its version of CANN.
    pub cann: Option<Text>,
}

impl Calls {
    pub fn read(file: FileId, sources: &Sources, report: &mut Diagnostics) -> Option<Self> {
        Self::decode(&yaml::read(sources, file, report)?, report)
    }
}

impl ListedCall {
    /// Returns its arguments, if they suit the op.
    pub fn sample(&self, schema: &Schema, report: &mut Diagnostics) -> Option<Sample> {
        let span = self.with.as_ref().map_or(self.op.span(), |with| with.span);
        let mut values = self.with.as_ref().map(|with| with.value.to_vec()).unwrap_or_default();
        // torch_npu registers a custom op's `self` as `input`, and one file serves for both.
        for (given, meant) in [("input", "self"), ("self", "input")] {
            let is_meant = schema.argument(given).is_none() && schema.argument(meant).is_some();
            if is_meant && values.iter().all(|(name, _)| name.as_str() != meant) {
                for (name, _) in values.iter_mut().filter(|(name, _)| name.as_str() == given) {
                    *name = Text::standing_for(meant, name.span());
                }
            }
        }
        // torch_npu also takes several out arguments as one list.
        let outs: Vec<_> = schema.arguments.iter().filter(|argument| argument.is_out()).collect();
        let is_list_of_outs = |(name, node): &(Text, Node)| {
            name.as_str() == "out"
                && outs.len() > 1
                && node.as_list().is_some_and(|list| list.len() == outs.len())
        };
        if let Some(place) = values.iter().position(is_list_of_outs) {
            let (name, list) = values.remove(place);
            let names = outs.iter().map(|out| Text::standing_for(&out.name, name.span()));
            values.extend(names.zip(list.as_list().unwrap_or_default().iter().cloned()));
        }
        report.unless_errors(|report| read_sample(&Given { value: Entries(values), span }, schema, report))
    }
}
