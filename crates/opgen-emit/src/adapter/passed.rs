//! A launch that passes contiguous copies has to describe those, and not the caller's tensors. So what it
//! reads of a tensor's layout, also through `new_params`, is worked out after the copies, and from them.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use opgen_model::shape::{Builtin, Expression, TermKind};
use opgen_model::{Recipe, Step};

use crate::cpp::{Names, Spelling, Statement, Value};

pub(super) struct Passed<'a> {
    /// This spelling reads the copies, and the `new_params` that were worked out from them.
    spelling: Rc<Spelling>,
    plain: Rc<Spelling>,
    /// The names of those `new_params`.
    derived: HashSet<&'a str>,
    /// The tensors whose copies the launch's expressions read.
    pub copies_read: HashSet<String>,
    /// These statements define those `new_params`.
    pub statements: Vec<Statement<'a>>,
    /// The `new_params` that nothing needs before the copies are made.
    pub deferred: HashSet<&'a str>,
}

/// What a launch reads.
pub(super) struct Reads<'a> {
    /// These are read from the copies. `values` are expressions, and `locals` are names of `new_params`.
    pub values: Vec<&'a Expression>,
    pub locals: Vec<&'a str>,
    /// These are read from the tensors that the caller gave.
    pub originals: Vec<&'a Expression>,
}

impl<'a> Passed<'a> {
    /// `spelling` pairs the text of each tensor that is copied with the name of its copy.
    pub fn new(recipe: &'a Recipe, reads: &Reads<'a>, spelling: Spelling, names: &Names<'_>) -> Self {
        let plain = Rc::new(spelling.renaming(HashMap::new()));
        let mut passed = Self {
            spelling: Rc::new(spelling),
            plain,
            derived: HashSet::new(),
            copies_read: HashSet::new(),
            statements: Vec::new(),
            deferred: HashSet::new(),
        };
        if !passed.spelling.renamed.is_empty() {
            passed.derive(recipe, reads, names);
        }
        passed
    }

    fn derive(&mut self, recipe: &'a Recipe, reads: &Reads<'a>, names: &Names<'_>) {
        for step in &recipe.steps {
            if let Step::Let { name, value } = step
                && !self.spelling.renamed.contains_key(name)
                && self.depends_on_copies(value)
            {
                self.derived.insert(name);
            }
        }
        let (late, early): (Vec<&Expression>, Vec<&Expression>) =
            reads.values.iter().partition(|value| self.depends_on_copies(value));
        let mut read_late: HashSet<&str> = reads.locals.iter().copied().collect();
        let early =
            early.into_iter().chain(reads.originals.iter().copied()).chain(recipe.output_expressions());
        let mut read_early: HashSet<&str> = early.flat_map(Expression::names).collect();
        let mut note = |value: &'a Expression, read_late: &mut HashSet<&'a str>| {
            read_late.extend(value.names());
            self.copies_read.extend(self.spelling.renamed_in(value));
        };
        late.into_iter().for_each(|value| note(value, &mut read_late));
        let mut again = Vec::new();
        for step in recipe.steps.iter().rev() {
            if let Step::Let { name, value } = step
                && self.derived.contains(name.as_str())
                && read_late.contains(name.as_str())
            {
                note(value, &mut read_late);
                again.push((name, value));
                if !read_early.contains(name.as_str()) {
                    self.deferred.insert(name);
                    continue;
                }
            }
            read_early.extend(step.expression().names());
        }
        for (name, value) in again.into_iter().rev() {
            if !self.deferred.contains(name.as_str()) {
                Rc::make_mut(&mut self.spelling)
                    .renamed
                    .insert(name.clone(), names.fresh(format!("{name}_passed")));
            }
            let value = Value::Written(value, self.spelling.clone());
            self.statements.push(Statement::declare("auto", self.name(name), value));
        }
    }

    fn depends_on_copies(&self, value: &Expression) -> bool {
        value.names().iter().any(|name| self.derived.contains(name))
            || (shows_layout(value) && !self.spelling.renamed_in(value).is_empty())
    }

    pub fn name<'n>(&'n self, name: &'n str) -> &'n str {
        self.spelling.renamed.get(name).map_or(name, String::as_str)
    }

    pub fn value(&self, value: &'a Expression) -> Value<'a> {
        Value::Written(
            value,
            if self.depends_on_copies(value) { &self.spelling } else { &self.plain }.clone(),
        )
    }
}

/// Whether a value may differ between a tensor and its contiguous copy.
fn shows_layout(value: &Expression) -> bool {
    let Ok(term) = value.meaning() else { return true };
    let mut shows = term.ty.to_schema().holds_tensors();
    term.walk(&mut |part| {
        shows |= match &part.kind {
            TermKind::Apply(Builtin::Stride | Builtin::IsContiguous | Builtin::Method(_), _) => true,
            TermKind::Rule(_, arguments) | TermKind::Apply(Builtin::Ask(_), arguments) => {
                arguments.iter().any(|given| given.ty.to_schema().holds_tensors())
            }
            _ => false,
        }
    });
    shows
}
