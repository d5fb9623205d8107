//! How the dispatcher calls a Python kernel. It passes the schema's positional arguments by position,
//! whatever the function calls them, and the rest by keyword. It leaves out a keyword that has its
//! default value, and any run of such values at the end of the positional ones.

use opgen_syntax::schema::{Argument, Schema};
use tree_sitter::Node;

use crate::python::Module;
use crate::python::parameters::{Parameter, Parameters};

pub struct Call<'a> {
    pub parameters: Parameters<'a>,
    /// For each named parameter, the argument that it receives.
    received: Vec<Option<&'a Argument>>,
    /// The arguments that the function has no place for.
    pub refused: Vec<&'a Argument>,
}

impl<'a> Call<'a> {
    pub fn new(module: &Module<'a>, function: Node<'a>, schema: &'a Schema) -> Self {
        let parameters = Parameters::of(module, function);
        let mut received = vec![None; parameters.named.len()];
        let mut refused = Vec::new();
        for (position, argument) in schema.arguments.iter().enumerate() {
            let named = &parameters.named;
            let place = match argument.keyword_only {
                true => named.iter().position(|it| it.by_keyword && it.name == argument.name),
                false => named.get(position).filter(|it| it.by_position).map(|_| position),
            };
            let overflow =
                if argument.keyword_only { parameters.other_keywords } else { parameters.other_positions };
            match place {
                Some(slot) if received[slot].is_none() => received[slot] = Some(argument),
                None if overflow.is_some() => {}
                _ => refused.push(argument),
            }
        }
        Self { parameters, received, refused }
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&Parameter<'a>, Option<&'a Argument>)> + Clone {
        self.parameters.named.iter().zip(self.received.iter().copied())
    }
}
