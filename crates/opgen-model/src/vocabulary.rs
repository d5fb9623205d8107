//! Expressions and kernels on their own, for an editor, where the entry around one may be half written.

use opgen_syntax::decode::{Decode, Recover, Recovered};
use opgen_syntax::schema::Schema;
use opgen_syntax::{Diagnostics, FileId, Sources, yaml};

use crate::shape::{self, Callable, Expression, Outside, Place, Rules, Scope, Term};
use crate::spec::kernel::GenKernel;
use crate::{Folder, Settings, SpecFile, lower};

/// The functions that a spec folder's expressions can call.
pub struct Vocabulary(Rules);

/// The names that one expression can read.
pub struct Typing<'a>(Scope<'a>);

impl Vocabulary {
    /// `rules` is the text of `rules.yaml`. Rules with errors are left out.
    pub fn with_rules(rules: &str) -> Self {
        let unheard = &mut Diagnostics::default();
        let file = yaml::read_text(rules, FileId::default(), unheard)
            .and_then(|root| Recover::recover(&root, unheard));
        let file = file.unwrap_or_else(|| Recovered::nothing(SpecFile::Rules.table()));
        Self(lower::rules::read(&file, true, unheard))
    }

    pub fn functions(&self) -> Vec<Callable> {
        shape::functions_with(&self.0)
    }

    pub fn typing<'a>(&'a self, schema: &'a Schema) -> Typing<'a> {
        Typing(Scope::of_arguments(schema, &self.0))
    }
}

impl Typing<'_> {
    pub fn define(&mut self, name: &str, expression: &str) {
        self.0.define(&name.into(), self.read(expression).as_ref());
    }

    pub fn define_tensors(&mut self, name: &str, is_list: bool) {
        self.0.define_output(&name.into(), is_list);
    }

    /// Makes `name` stand for any one item of the expression `list`.
    pub fn define_item(&mut self, name: &str, list: &str) {
        if let Some(Ok(list)) = self.meaning(list) {
            self.0.define_item(&name.into(), &list);
        }
    }

    /// Returns `None` if the expression has an error.
    pub fn meaning(&self, expression: &str) -> Option<Result<Term, Outside>> {
        Some(self.read(expression)?.meaning().cloned().map_err(Outside::clone))
    }

    fn read(&self, expression: &str) -> Option<Expression> {
        self.0.read(&expression.into(), &Place::Any, &mut Diagnostics::default())
    }
}

/// The kernels that a `gen_kernel` can launch. `keys` is the YAML of its `source`, and of its options for the compiler.
pub fn launchable(folder: &Folder<'_>, keys: &str) -> Option<Vec<Callable>> {
    let unheard = &mut Diagnostics::default();
    let whole = format!("{keys}\nlaunch: any\nblocks: 1\n");
    let keys = GenKernel::decode(&yaml::read_text(&whole, FileId::default(), unheard)?, unheard)?;
    let settings = folder.file::<Settings>(SpecFile::Settings, &mut Sources::default(), unheard).value;
    let reading = lower::KernelSources::read_alone(folder, &keys, &settings);
    let kernels = reading.units.iter().flat_map(|unit| unit.declarations.kernels.iter()).map(|kernel| {
        let parameters: Vec<&str> =
            kernel.parameters.iter().filter_map(|parameter| parameter.name.as_deref()).collect();
        Callable { name: kernel.name.clone(), parameters: parameters.join(", ") }
    });
    Some(kernels.collect())
}

#[test]
fn every_function_that_is_listed_can_be_called_by_that_name() {
    let vocabulary = Vocabulary::with_rules("rules:\n  - rule: halved(int n) -> int\n    is: n / 2\n");
    let schema = opgen_syntax::schema::parse(&"f(Tensor[] xs) -> Tensor".into()).unwrap();
    let (typing, functions) = (vocabulary.typing(&schema), vocabulary.functions());
    assert!(functions.iter().any(|function| function.name == "halved" && function.parameters == "n"));
    let is_unknown = |name: &str| {
        let meaning = typing.meaning(&format!("{name}(xs)"));
        matches!(meaning, Some(Err(outside)) if outside.reason.contains("is not a function"))
    };
    assert!(is_unknown("unheard_of"));
    functions.iter().for_each(|function| assert!(!is_unknown(&function.name), "{}", function.name));
}
