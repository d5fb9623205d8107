//! Ops, and what the other spec files say about them.

use opgen_syntax::schema::{Argument, BaseType, Kind, Schema, Type};
use opgen_syntax::yaml::Node;
use opgen_syntax::{Span, Text};

use crate::cann::Operator;
use crate::shape::{Cpp, TypedFormula};
use crate::spec::functions::{Autocast, Doc};
use crate::{Body, LaunchedSource, Launches, Recipe, Sample, Soc, VersionSet};

/// A second name for an op, in another library.
#[derive(Debug)]
pub struct Binding {
    pub namespace: String,
    /// It includes the overload.
    pub name: String,
    pub span: Span,
    /// The other library does not define the op, so the extension does.
    pub defines: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Section {
    Official,
    Custom,
    Symint,
    Quant,
    Autograd,
}

impl Section {
    pub const ALL: [Self; 5] = [Self::Official, Self::Custom, Self::Symint, Self::Quant, Self::Autograd];

    pub fn name(self) -> &'static str {
        match self {
            Self::Official => "official",
            Self::Custom => "custom",
            Self::Symint => "symint",
            Self::Quant => "quant",
            Self::Autograd => "autograd",
        }
    }

    /// `symint` and `autograd` entries define nothing; they mark an op from another section.
    pub fn defines_ops(self) -> bool {
        !matches!(self, Self::Symint | Self::Autograd)
    }
}

/// A way in which an op can run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    AclOp,
    OpApi,
    Dvm,
    Sparse,
}

/// One entry of `op_plugin_functions.yaml`.
#[derive(Debug)]
pub struct Op {
    pub schema: Schema,
    /// The schema as torchgen spells it.
    pub func: String,
    pub func_at: Span,
    pub section: Section,
    /// The versions in which the op exists.
    pub versions: VersionSet,
    pub(crate) backends: [VersionSet; 4],
    /// It names `acl_op` or `op_api` for some version, served or not.
    pub has_dense_backend: bool,
    pub internal_format: VersionSet,
    pub exposed: VersionSet,
    /// The versions in which a `symint` entry marks it, so that its C++ takes `c10::SymInt`.
    pub symint: VersionSet,
    /// The versions in which it has a formula in `derivatives.yaml`.
    pub derivative_versions: VersionSet,
    /// The versions in which hand-written C++ takes care of its autograd.
    pub own_autograd: VersionSet,
    /// Its entry has a key, beside its body, that asks for code which op-plugin's generator does not write.
    pub(crate) has_own_keys: bool,
    pub impl_name: Option<Text>,
    pub const_mutable_tensors: bool,
    pub structured: bool,
    pub structured_delegate: bool,
    /// The keys that torch_npu's build reads.
    pub forwarded: Vec<(Text, Node)>,
    /// These are the tags that its entry lists. [`Randomness`](crate::Randomness) may add one.
    pub tags: Vec<Text>,
    pub doc: Option<Box<Doc>>,
    pub reference: Option<Reference>,
    pub samples: Vec<Sample>,
    pub bindings: Vec<Binding>,
    pub autocast: Option<Autocast>,
    /// Whether its tensors have to be on one device.
    pub checks_devices: bool,
    /// The only SoCs on which it runs. If the list is empty, it runs on all.
    pub socs: Vec<Soc>,
    pub deprecation: Option<Deprecation>,
    /// Between them, these cover `versions`.
    pub variants: Vec<Variant>,
}

/// How an op is carried out in some of its versions. An op has several where it has `op_api` only
/// in some, or inherits from an op that changes.
#[derive(Debug)]
pub struct Variant {
    pub versions: VersionSet,
    pub recipe: Recipe,
    /// If the entry has `meta` beside `gen_opapi`, Meta reads this in place of `recipe`.
    pub meta: Option<Box<Recipe>>,
    pub body: Body,
    pub operator: Option<Box<Operator>>,
    /// It is `None` unless the op's body is in the package's binding.
    pub from_binding: Option<Box<Launches>>,
}

impl Variant {
    pub(crate) fn new(versions: VersionSet, recipe: Recipe, body: Body) -> Self {
        Self { versions, recipe, meta: None, body, operator: None, from_binding: None }
    }

    /// The operator that the entry declares, or those that its body launches.
    pub fn operators(&self) -> impl Iterator<Item = &Operator> {
        self.operator.as_deref().into_iter().chain(self.from_binding.iter().flat_map(|it| &it.operators))
    }

    pub fn launched_sources(&self) -> impl Iterator<Item = &LaunchedSource> {
        self.from_binding.iter().flat_map(|it| &it.kernels)
    }

    pub fn meta_recipe(&self) -> &Recipe {
        self.meta.as_deref().unwrap_or(&self.recipe)
    }

    /// Whether opgen writes the op's body.
    pub fn has_adapter(&self) -> bool {
        match self.body {
            Body::Launch(_) | Body::Kernel(_) | Body::Redirect(_) => true,
            Body::HandWritten | Body::Described | Body::Unfinished => false,
        }
    }
}

impl Op {
    pub fn backend(&self, backend: Backend) -> VersionSet {
        self.backends[backend as usize]
    }

    pub fn variant(&self, version: VersionSet) -> Option<&Variant> {
        self.variants.iter().find(|variant| variant.versions.meets(version))
    }

    /// Whether op-plugin's own generator could write all of its C++, so that the text has to be the same.
    pub fn has_parity(&self, variant: &Variant, ops: &[Op]) -> bool {
        let suits = match &variant.body {
            Body::Launch(launch) => launch.has_parity,
            Body::Redirect(index) => {
                let out = &ops[*index];
                out.variant(variant.versions).is_none_or(|variant| out.has_parity(variant, ops))
            }
            Body::HandWritten => true,
            Body::Kernel(_) | Body::Described | Body::Unfinished => false,
        };
        suits && !self.has_own_keys
    }

    /// Whether every call has a tensor, on whose device it is dispatched.
    pub fn has_device(&self) -> bool {
        self.schema
            .arguments
            .iter()
            .any(|argument| *argument.ty.element().unwrap_or(&argument.ty) == Type::TENSOR)
    }

    /// Whether torch may be unable to tell from a call's tensors where its results are.
    pub fn hides_its_device(&self) -> bool {
        !self.has_device() || !self.checks_devices
    }

    /// Whether it is an overload of `other` with the same arguments and results, and then a dtype.
    pub fn adds_dtype_to(&self, other: &Op) -> bool {
        let (ours, theirs) = (&self.schema, &other.schema);
        let Some((last, before)) = ours.arguments.split_last() else { return false };
        let passed = |arguments: &[Argument]| -> Vec<_> {
            arguments.iter().map(|argument| (argument.ty.clone(), argument.is_written())).collect()
        };
        ours.base_name() == theirs.base_name()
            && *last.ty.required() == Type::Base(BaseType::ScalarType)
            && passed(before) == passed(&theirs.arguments)
            && ours.returns.iter().map(|result| &result.ty).eq(theirs.returns.iter().map(|result| &result.ty))
    }

    /// Whether tracing calls a Meta function for it. `overloads` are all the ops of its name.
    pub fn needs_meta<'a>(&self, overloads: impl IntoIterator<Item = &'a Op>) -> bool {
        let dispatch = self.forwarded.iter().find(|(key, _)| key.as_str() == "dispatch");
        let keys = dispatch.and_then(|(_, keys)| keys.as_map()).unwrap_or_default();
        // torch runs a composite kernel on fake tensors too, and needs nothing for an op that only mutates.
        let is_composite = keys.iter().any(|(key, _)| key.contains("Composite") || key.contains("Meta"));
        let only_mutates =
            self.schema.returns.is_empty() && self.schema.arguments.iter().any(Argument::is_written);
        !is_composite
            && !only_mutates
            && (self.is_traceable() || !overloads.into_iter().any(Op::is_traceable))
    }

    /// A graph holds neither the out form of a custom op nor named dimensions, with or without a Meta.
    fn is_traceable(&self) -> bool {
        self.schema.kind() != Kind::Out
            && self.schema.arguments.iter().all(|argument| argument.ty.base() != BaseType::Dimname)
    }
}

/// Python that computes an op on CPU tensors.
#[derive(Debug)]
pub struct Reference {
    pub text: Text,
    /// If it is no expression, it is the statements of a function.
    pub is_expression: bool,
}

#[derive(Clone, Debug)]
pub struct Deprecation {
    pub replacement: Option<Text>,
}

/// One entry of `derivatives.yaml`.
#[derive(Debug)]
pub struct Derivative {
    pub schema: Schema,
    pub versions: VersionSet,
    pub formulas: Vec<Formula>,
    /// The condition under which each result has a gradient, and then each argument that is only written, as far
    /// as the entry gives them.
    pub differentiable: Option<Vec<Cpp>>,
    /// In a fork, the arguments that the op writes and that stay outside the graph.
    pub buffers: Vec<String>,
    /// The keys as written, for torch_npu's build.
    pub forwarded: Vec<(Text, Node)>,
    /// Each of its formulas and conditions that gets compiled.
    pub(crate) typed: Vec<TypedFormula>,
}

impl Derivative {
    /// Finds the typed form of the formula or condition that `text` holds.
    pub fn typed(&self, text: &Text) -> Option<&TypedFormula> {
        self.typed.iter().find(|typed| typed.cpp.text.span() == text.span())
    }
}

#[derive(Debug)]
pub struct Formula {
    pub arguments: Vec<String>,
    /// One gradient, or a tuple of them. It is `None` for `non_differentiable`.
    pub gradient: Option<Cpp>,
}

impl Formula {
    /// These mean the same in every formula, whatever the op's arguments and results are called.
    pub fn is_autograds(name: &str) -> bool {
        matches!(name, "grad" | "grads" | "grad_input_mask")
    }

    /// Whether `name` means an argument in a formula.
    pub fn reads_argument(schema: &Schema, name: &str) -> bool {
        !Self::is_autograds(name) && schema.argument(name).is_some()
    }
}

/// One entry of `atb_ops.yaml`: a public name for a function in `namespace atb`.
#[derive(Debug)]
pub struct AtbFunction {
    pub public_name: String,
    pub implementation: String,
    pub span: Span,
}
