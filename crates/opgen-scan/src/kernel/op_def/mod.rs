//! Follows the constructor of each `OpDef`, statement by statement. A statement is either understood whole, or
//! listed as unread, and a variable that an unread statement names has no known value from then on.

mod outline;
#[cfg(test)]
mod tests;
mod unfollowed;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::ops::Range;

use opgen_syntax::{Span, Text, limits};

use super::Expanded;
use crate::cpp::tokens::{after_angles, after_group, is_word, outermost};
use outline::{Item, Outline, declared_name, look_up, other_names};

#[derive(Debug)]
pub struct OpDef {
    pub op_type: Text,
    /// The calls on the definition, in the order in which they run.
    pub chains: Vec<Chain>,
    pub unread: Vec<Unread>,
    /// The conditions that it depends on and that only a compiler can decide, or the macros that those define.
    pub undecided: Vec<Span>,
}

/// As in `Input("x").ParamType(REQUIRED)`. It is never empty.
pub type Chain = Vec<Call>;

#[derive(Debug)]
pub struct Unread {
    pub span: Span,
    /// Whether it has a way to change the definition.
    pub reaches_definition: bool,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub method: Text,
    pub arguments: Vec<Argument>,
}

/// A variable stands for the value that it has at the call.
#[derive(Clone, Debug)]
pub enum Argument {
    /// Without its quotes.
    Quoted(Text),
    /// A number with its sign, or a name that the source does not define, without its namespaces.
    Word(Text),
    List(Vec<Argument>),
    /// From `vector(count, item)`.
    Repeated(Box<Argument>),
    /// An `OpAICoreConfig`, as the calls that were made on it.
    Config(Vec<Chain>),
    Unknown,
}

/// A class that another source of the same library could define too.
#[derive(Clone, Debug)]
pub struct Class {
    /// With its namespaces.
    pub path: Text,
    /// Its tokens, which are the same wherever it is defined if the program is sound.
    pub body: String,
}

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
    let (steps, followed, unfollowed) = Default::default();
    let reader = Reader { source, tokens, outline: Outline::new(tokens), steps, followed, unfollowed };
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

impl Argument {
    fn size(&self) -> usize {
        1 + match self {
            Self::List(items) => items.iter().map(Self::size).sum(),
            Self::Repeated(item) => item.size(),
            Self::Config(chains) => size_of(chains.iter().flatten()),
            Self::Quoted(_) | Self::Word(_) | Self::Unknown => 0,
        }
    }

    fn depth(&self) -> usize {
        let deepest = |items: &mut dyn Iterator<Item = &Self>| items.map(Self::depth).max().unwrap_or(0);
        1 + match self {
            Self::List(items) => deepest(&mut items.iter()),
            Self::Repeated(item) => item.depth(),
            Self::Config(chains) => deepest(&mut chains.iter().flatten().flat_map(|call| &call.arguments)),
            Self::Quoted(_) | Self::Word(_) | Self::Unknown => 0,
        }
    }
}

fn size_of<'c>(calls: impl Iterator<Item = &'c Call>) -> usize {
    calls.map(|call| 1 + call.arguments.iter().map(Argument::size).sum::<usize>()).sum()
}

impl<'a> Reader<'a> {
    fn text(&self, value: &str, tokens: Range<usize>) -> Text {
        Text::standing_for(value, self.source.spelt_at(self.source.range(&self.tokens[tokens])))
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
        let unfollowed = self.take_unfollowed();
        if !frame.unread.iter().any(|statement| statement.reaches_definition) {
            frame.unread.extend(unfollowed);
        }
        OpDef { op_type, chains: frame.chains, unread: frame.unread, undecided: self.take_undecided() }
    }

    /// Gives what the body returns.
    fn run(&self, body: Range<usize>, frame: &mut Frame<'a>) -> Argument {
        let mut start = body.start;
        while start < body.end {
            let statement = start..self.statement_end(start, body.end);
            start = statement.end + usize::from(self.tokens.get(statement.end) == Some(&";"));
            if let ["return", ..] = self.tokens[statement.clone()] {
                return self.value(statement.start + 1..statement.end, frame, frame.depth);
            }
            if self.statement(statement.clone(), frame).is_none() {
                self.give_up(statement, frame);
            }
        }
        Argument::Unknown
    }

    fn statement_end(&self, start: usize, limit: usize) -> usize {
        let has_block =
            matches!(self.tokens[start], "{" | "if" | "else" | "for" | "while" | "switch" | "try" | "catch");
        let mut index = start;
        while index < limit && self.tokens[index] != ";" {
            let ends = has_block && self.tokens[index] == "{";
            index = after_group(self.tokens, index);
            if ends {
                break;
            }
        }
        index.min(limit)
    }

    fn statement(&self, statement: Range<usize>, frame: &mut Frame<'a>) -> Option<()> {
        self.spend(1, frame.depth)?;
        let Range { start, end } = statement;
        let words = &self.tokens[start..end];
        if let [] | ["using" | "typedef" | "static_assert", ..] | ["(", "void", ")", _] = words {
            return Some(());
        }
        frame.variables.extend(other_names(words).into_iter().map(|at| (words[at], Argument::Unknown)));
        if let Some(name) = declared_name(words) {
            // A reference to a constant of the source is as good as a copy.
            let is_constant =
                words[0] == "const" && !words.iter().any(|word| frame.variables.contains_key(word));
            if words[..name].contains(&"&") && !is_constant {
                frame.variables.insert(words[name], Argument::Unknown);
                (words.get(name + 1) == Some(&"=")).then_some(())?;
                let chain = self.own_chain(start + name + 2..end, frame)?;
                frame.chains.push(chain.clone());
                matches!(chain[0].method.as_str(), "Input" | "Output" | "Attr" | "AICore").then_some(())?;
                frame.references.insert(words[name], chain[..1].to_vec());
            } else {
                let value = self.declared(start..end, start + name, frame);
                let is_known = !matches!(value, Argument::Unknown);
                frame.variables.insert(words[name], value);
                is_known.then_some(())?;
            }
            return Some(());
        }
        if let Some(chain) = self.own_chain(start..end, frame) {
            // The outline has the class's own functions, and not those of `OpDef`.
            if self.member(&chain[0].method, frame).is_none() {
                frame.chains.push(chain);
                return Some(());
            }
        }
        match words {
            [name, "=", ..]
                if frame.variables.get(name).is_some_and(|old| !matches!(old, Argument::Unknown)) =>
            {
                let value = self.value(start + 2..end, frame, frame.depth);
                let is_known = !matches!(value, Argument::Unknown);
                frame.variables.insert(name, value);
                is_known.then_some(())
            }
            [name, ".", ..] => {
                let chain = self.chain(start + 2..end, frame)?;
                match (frame.variables.get_mut(name)?, &chain[..]) {
                    (Argument::Config(chains), _) => chains.push(chain),
                    (Argument::List(items), [Call { method, arguments }]) => {
                        match (method.as_str(), &arguments[..]) {
                            ("push_back" | "emplace_back", [item]) => items.push(item.clone()),
                            ("reserve", _) => {}
                            _ => return None,
                        }
                    }
                    _ => return None,
                }
                Some(())
            }
            ["this", "->", name, "(", ")"] | [name, "(", ")"] => {
                let (_, inner) = self.call(self.member(name, frame)?, frame.depth)?;
                frame.chains.extend(inner.chains);
                frame.unread.extend(inner.unread);
                Some(())
            }
            _ => None,
        }
    }

    fn give_up(&self, statement: Range<usize>, frame: &mut Frame<'a>) {
        let words = &self.tokens[statement];
        let reaches = |word: &&str| {
            matches!(*word, "this" | "return" | "goto")
                || OWN_METHODS.contains(word)
                || frame.references.contains_key(word)
                || self.member(word, frame).is_some()
        };
        let reaches_definition = words.iter().any(reaches);
        frame.unread.push(Unread { span: self.source.used_at(self.source.range(words)), reaches_definition });
        // A reference or a lambda could change a variable later, so no assignment makes it known again.
        for word in words {
            if let Some(value) = frame.variables.get_mut(word) {
                *value = Argument::Unknown;
            }
        }
    }

    fn member(&self, name: &str, frame: &Frame<'a>) -> Option<&Item<'a>> {
        self.outline.functions.iter().find(|function| function.name == name && function.scope == frame.scope)
    }

    /// Runs a function that takes nothing.
    fn call(&self, function: &Item<'a>, depth: usize) -> Option<(Argument, Frame<'a>)> {
        matches!(self.tokens[function.at + 1..], ["(", ")", ..] | ["(", "void", ")", ..]).then_some(())?;
        self.spend(1, depth)?;
        self.note_followed(function);
        let mut frame = Frame::new(&function.scope, depth + 1);
        Some((self.run(function.body.clone(), &mut frame), frame))
    }

    /// Calls that start at the definition, or at a reference into it.
    fn own_chain(&self, range: Range<usize>, frame: &Frame<'a>) -> Option<Chain> {
        let (skipped, lead) = match self.tokens[range.clone()] {
            ["this", "->", ..] | ["OpDef", "::", ..] => (2, &[][..]),
            ["(", "*", "this", ")", ".", ..] => (5, &[][..]),
            [method, "(", ..] if OWN_METHODS.contains(&method) => (0, &[][..]),
            [name, ".", ..] => (2, &frame.references.get(name)?[..]),
            _ => return None,
        };
        Some([lead, &self.chain(range.start + skipped..range.end, frame)?].concat())
    }

    /// `None` unless the calls fill the range, and their arguments can change nothing.
    fn chain(&self, range: Range<usize>, frame: &Frame<'a>) -> Option<Chain> {
        let (mut calls, mut index) = (Vec::new(), range.start);
        loop {
            let [method, "(", ..] = self.tokens.get(index..range.end)? else { return None };
            let end = after_group(self.tokens, index + 1);
            (!self.tokens[index + 1..end].contains(&"this")).then_some(())?;
            calls.push(Call {
                method: self.text(method, index..index + 1),
                arguments: self.values(index + 1, frame),
            });
            if end == range.end {
                return Some(calls);
            }
            (self.tokens.get(end) == Some(&".")).then_some(())?;
            index = end + 1;
        }
    }

    fn values(&self, open: usize, frame: &Frame<'a>) -> Vec<Argument> {
        self.nested_values(open, frame, frame.depth)
    }

    fn nested_values(&self, open: usize, frame: &Frame<'a>, depth: usize) -> Vec<Argument> {
        items(self.tokens, open).map(|item| self.value(item, frame, depth + 1)).collect()
    }

    fn value(&self, range: Range<usize>, frame: &Frame<'a>, depth: usize) -> Argument {
        self.known_value(range.clone(), frame, depth).unwrap_or_else(|| {
            self.note_unfollowed(range, frame);
            Argument::Unknown
        })
    }

    fn known_value(&self, range: Range<usize>, frame: &Frame<'a>, depth: usize) -> Option<Argument> {
        self.spend(1, depth)?;
        let words = self.tokens.get(range.clone())?;
        let is_number = |word: &str| word.starts_with(|c: char| c.is_ascii_digit() || c == '.');
        match words {
            [text]
                if text.len() > 1 && text.starts_with('"') && text.ends_with('"') && !text.contains('\\') =>
            {
                return Some(Argument::Quoted(self.text(&text[1..text.len() - 1], range)));
            }
            [number] | ["-" | "+", number] if is_number(number) => {
                return Some(Argument::Word(self.text(&words.concat(), range)));
            }
            _ => {}
        }
        let open = outermost(words).find(|&index| matches!(words[index], "(" | "{")).unwrap_or(words.len());
        (open == words.len() || after_group(words, open) == words.len()).then_some(())?;
        let name = words[..open].strip_prefix(&["this", "->"]).unwrap_or(&words[..open]);
        let angle = name.iter().position(|&word| word == "<").unwrap_or(name.len());
        (angle == name.len() || after_angles(name, angle) == Some(name.len())).then_some(())?;
        let path: Vec<&str> = name[..angle].iter().copied().filter(|&word| word != "::").collect();
        let is_path = name[..angle].windows(2).all(|pair| (pair[0] == "::") != (pair[1] == "::"));
        (is_path && path.iter().all(|word| is_word(word))).then_some(())?;
        match &words[open..] {
            [] if angle == name.len() => self.named(&path, range, frame, depth),
            [] => None,
            _ => match self.outline.resolve(
                &self.outline.functions,
                self.tokens,
                (&path, range.start),
                &frame.scope,
            ) {
                Some(function) => {
                    let (value, inner) = self.call(function, depth)?;
                    (inner.chains.is_empty() && inner.unread.is_empty()).then_some(value)
                }
                None => self.constructed(&path, range.start + open, frame, depth),
            },
        }
    }

    /// What a type makes of the brackets at `open`.
    fn constructed(&self, ty: &[&str], open: usize, frame: &Frame<'a>, depth: usize) -> Option<Argument> {
        let (given, is_braced) = (self.nested_values(open, frame, depth), self.tokens[open] == "{");
        let is_list = ty.is_empty()
            || ty.iter().any(|word| matches!(*word, "vector" | "initializer_list" | "ScalarVar"));
        match &given[..] {
            [config @ Argument::Config(_)] => Some(config.clone()),
            [] | [Argument::Quoted(_)] if ty.contains(&"OpAICoreConfig") => {
                Some(Argument::Config(Vec::new()))
            }
            [list @ (Argument::List(_) | Argument::Repeated(_))] if is_list && !is_braced => {
                Some(list.clone())
            }
            [_, item] if ty.contains(&"vector") && !is_braced => {
                Some(Argument::Repeated(Box::new(item.clone())))
            }
            _ if is_list && (is_braced || given.is_empty() || ty.contains(&"ScalarVar")) => {
                Some(Argument::List(given))
            }
            _ => None,
        }
    }

    /// The value that a declaration gives the variable whose name is at `name`.
    fn declared(&self, declaration: Range<usize>, name: usize, frame: &Frame<'a>) -> Argument {
        let ty = &self.tokens[declaration.start..name];
        let value = match &self.tokens[name + 1..declaration.end] {
            [] if ty.contains(&"vector") => Some(Argument::List(Vec::new())),
            [] if ty.contains(&"OpAICoreConfig") => Some(Argument::Config(Vec::new())),
            ["=", ..] => self.known_value(name + 2..declaration.end, frame, frame.depth),
            [opener, ..] if after_group(self.tokens, name + 1) == declaration.end => {
                // The type may be an alias of a list's.
                let as_list =
                    || self.constructed(&[], name + 1, frame, frame.depth).filter(|_| *opener == "{");
                self.constructed(ty, name + 1, frame, frame.depth).or_else(as_list)
            }
            _ => None,
        };
        // An integer type would change a fraction, and an unsigned one a negative number.
        let is_converted = |value: &Argument| match value {
            Argument::Word(word)
                if word.starts_with('-') && ty.iter().any(|it| it.starts_with('u') || *it == "size_t") =>
            {
                true
            }
            Argument::Word(word) => {
                word.contains('.') && !ty.iter().any(|it| matches!(*it, "auto" | "float" | "double"))
            }
            _ => false,
        };
        value.filter(|value| !is_converted(value)).unwrap_or(Argument::Unknown)
    }

    fn named(&self, path: &[&str], range: Range<usize>, frame: &Frame<'a>, depth: usize) -> Option<Argument> {
        let name = *path.last()?;
        if let Some(value) = frame.variables.get(name).filter(|_| range.len() == 1) {
            self.spend(value.size(), depth + value.depth())?;
            return Some(value.clone());
        }
        let found =
            self.outline.resolve(&self.outline.variables, self.tokens, (path, range.start), &frame.scope);
        let Some(variable) = found.filter(|variable| !variable.head.is_empty()) else {
            return Some(Argument::Word(self.text(name, range)));
        };
        // A constructor's initializer takes the place of a member's own.
        let initializes = |function: &Item<'_>| {
            let mut pairs = self.tokens[function.head.clone()].windows(2);
            function.scope == variable.scope
                && pairs.any(|pair| pair[0] == name && matches!(pair[1], "(" | "{"))
        };
        (!self.outline.functions.iter().any(initializes)).then_some(())?;
        self.followed.borrow_mut().push(variable.head.clone());
        let is_constant =
            self.tokens[variable.head.start..variable.at].iter().any(|word| word.starts_with("const"));
        let only_reads = |index: usize| {
            let is_argument = matches!(
                (&self.tokens[..index], &self.tokens[index + 1..]),
                ([.., method, "("], [")", ..]) if method.contains("DataType") || method.contains("Format")
            );
            index == variable.at || is_argument || self.tokens[index + 1..].starts_with(&[".", "size"])
        };
        if !is_constant {
            self.spend(self.tokens.len() / 256, depth)?;
            (0..self.tokens.len())
                .filter(|&index| self.tokens[index] == name)
                .all(only_reads)
                .then_some(())?;
        }
        Some(self.declared(variable.head.clone(), variable.at, &Frame::new(&variable.scope, depth + 1)))
    }
}

/// What stands between the commas, inside the brackets that open at `open`.
pub(super) fn items(tokens: &[&str], open: usize) -> impl Iterator<Item = Range<usize>> {
    let inside = tokens.get(open + 1..after_group(tokens, open) - 1).unwrap_or_default();
    let ends = outermost(inside).filter(|&index| inside[index] == ",").chain([inside.len()]);
    let mut start = open + 1;
    let items = ends.map(move |end| std::mem::replace(&mut start, open + end + 2)..open + end + 1);
    items.filter(|item| !item.is_empty())
}
