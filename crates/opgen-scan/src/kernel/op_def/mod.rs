//! Finds each class that derives from `OpDef`, and follows its constructor to learn what that declares.

mod found;
mod outline;
mod program;
mod statements;
mod syntax;
#[cfg(test)]
mod tests;
mod unfollowed;
mod values;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::ops::Range;

use opgen_syntax::{Text, limits};

use super::Expanded;
use crate::cpp::tokens::{after_group, is_word, items};
pub use found::{Argument, Call, Chain, Class, OpDef, Unread};
use outline::{Item, Outline, look_up};
pub use program::{Program, Site};
pub use syntax::{Declaration, Function, Statement, Type};

/// What a constructor can call on its own definition.
#[rustfmt::skip]
const OWN_METHODS: [&str; 13] = [
    "Input", "Output", "Attr", "AICore", "AICPU", "HostCPU", "MC2", "Comment", "EnableFallBack", "FormatMatchMode",
    "SetInferShape", "SetInferShapeRange", "SetInferDataType",
];

/// Variables that stand for each other could multiply the work without end.
const MOST_STEPS: usize = 1 << 18;

struct Reader<'a> {
    source: &'a Expanded,
    tokens: &'a [&'a str],
    outline: Outline<'a>,
    steps: Cell<usize>,
    /// The classes, functions and constants that the current definition was read from.
    followed: RefCell<Vec<Range<usize>>>,
    /// Its initializers and arguments that were not followed, and have a way to change it.
    unfollowed: RefCell<Vec<Range<usize>>>,
}

/// One run of a function's body.
struct Frame<'a> {
    scope: Vec<&'a str>,
    depth: usize,
    /// A reference to an operand or to the core, as in `auto& x = Input("x")`, is the chain that leads there.
    references: HashMap<&'a str, Chain>,
    variables: HashMap<&'a str, Argument>,
    chains: Vec<Chain>,
    unread: Vec<Unread>,
}

pub(super) fn read(source: &Expanded, tokens: &[&str]) -> (Vec<OpDef>, Vec<Class>) {
    let reader = Reader::new(source, tokens);
    let classes = || reader.outline.classes.iter();
    let is_definition = |class: &&Item<'_>| tokens[class.at + 1..class.head.end].last() == Some(&"OpDef");
    let is_visible = |class: &&Item<'_>| {
        !class.scope.contains(&"") && !matches!(tokens[class.head.clone()], ["template", "<", ">", ..])
    };
    let class = |class: &Item<'_>| Class {
        path: reader.text(&[&class.scope[..], &[class.name]].concat().join("::"), class.at..class.at + 1),
        body: tokens[class.body.clone()].join(" "),
    };
    let definitions = classes().filter(is_definition).map(|class| reader.definition(class));
    (definitions.collect(), classes().filter(is_visible).map(class).collect())
}

impl<'a> Frame<'a> {
    fn new(scope: &[&'a str], depth: usize) -> Self {
        let (references, variables) = Default::default();
        Self { scope: scope.to_vec(), depth, references, variables, chains: Vec::new(), unread: Vec::new() }
    }
}

impl<'a> Reader<'a> {
    fn new(source: &'a Expanded, tokens: &'a [&'a str]) -> Self {
        let (steps, followed, unfollowed) = Default::default();
        Self { source, tokens, outline: Outline::new(tokens), steps, followed, unfollowed }
    }

    fn text(&self, value: &str, tokens: Range<usize>) -> Text {
        self.source.placed(value, &self.tokens[tokens])
    }

    fn spend(&self, steps: usize, depth: usize) -> Option<()> {
        self.steps.update(|spent| spent + steps);
        (self.steps.get() <= MOST_STEPS && depth <= limits::TYPE_DEPTH).then_some(())
    }

    fn definition(&self, class: &Item<'a>) -> OpDef {
        let op_type = self.text(class.name, class.at..class.at + 1);
        let mut frame = Frame::new(&[&class.scope[..], &[class.name]].concat(), 0);
        let is_plain = |constructor: &&Item<'_>| {
            let after_parameters = after_group(self.tokens, constructor.at + 1).min(constructor.head.end);
            let initializers = &self.tokens[after_parameters..constructor.head.end];
            initializers.windows(2).any(|pair| matches!(pair, ["OpDef", "(" | "{"]))
        };
        match look_up(&self.outline.functions, &[class.name, class.name], &class.scope).filter(is_plain) {
            Some(constructor) => {
                let parameters = items(self.tokens, constructor.at + 1).flat_map(|it| &self.tokens[it]);
                let names = parameters.filter(|word| is_word(word) && **word != "const");
                frame.variables.extend(names.map(|&name| (name, Argument::Unknown)));
                self.note_initializers(class, constructor, &frame);
                self.note_followed(constructor);
                self.run(constructor.body.clone(), &mut frame);
            }
            None => frame.unread.push(Unread { span: op_type.span(), reaches_definition: true }),
        }
        self.note_followed(class);
        // A statement that is already refused may hold the same call.
        let unfollowed = self.places(self.unfollowed.take());
        if !frame.unread.iter().any(|statement| statement.reaches_definition) {
            frame.unread.extend(unfollowed.into_iter().map(|span| Unread { span, reaches_definition: true }));
        }
        let followed = self.followed.take();
        let undecided = self.shaping(&self.source.doubts, &followed);
        let mut assumed = self.shaping(&self.source.assumptions, &followed);
        assumed.retain(|place| !undecided.contains(place));
        OpDef { op_type, chains: frame.chains, unread: frame.unread, undecided, assumed }
    }
}
