//! Spec entries from what people already have: an msopgen prototype, an operator project, a whole package or its `m.def`
//! schemas, the declaration of an aclnn kernel, or one of torch's own ops. What those do not say is marked as a gap, and
//! never guessed.

mod append;
mod choice;
mod entry;
mod kernel;
mod official;
mod package;
mod prototype;
mod registrations;
mod tree;

pub use append::append;
use itertools::Itertools;
pub use official::Official;
use opgen_model::cann::prototype::Prototype;
use opgen_model::cann::{GAP, Language};
use opgen_model::{Section, Spec};
use opgen_syntax::{Diagnostics, FileId, Sources};
pub use package::{OperatorFolder, Package};
pub use tree::Tree;

/// What a file holds.
pub struct Import(Contents);

enum Contents {
    /// They come with the folder of their sources, if they were read from one.
    Prototypes(Vec<Prototype>, Option<String>),
    Schemas(Vec<registrations::Registered>),
    Kernel(kernel::Kernel),
    Official(Official),
    /// It comes with the schemas of its binding.
    Package(Box<Package>, Vec<registrations::Registered>),
}

/// One op's lines, with no indent.
#[derive(Default)]
pub struct ImportedOp {
    /// What the file calls it.
    pub name: String,
    pub text: String,
    /// The specs have it already.
    pub is_known: bool,
    /// The operators and kernels that its body launches.
    pub launches: Vec<String>,
    /// Where its outputs' sizes and dtypes come from.
    pub outputs: String,
    pub to_do: Vec<String>,
}

impl ImportedOp {
    fn of_prototype(prototype: &Prototype, folder: Option<&str>, to: &Destination<'_>) -> Self {
        let mut declared =
            to.spec.ops.iter().flat_map(|op| &op.variants).flat_map(|variant| &variant.operator);
        Self {
            name: prototype.op_type.to_string(),
            is_known: declared.any(|it| it.op_type == *prototype.op_type),
            launches: vec![format!("aclnn{}", prototype.op_type)],
            ..entry::of_prototype(prototype, folder, to)
        }
    }
}

/// The specs that entries are written for.
pub struct Destination<'a> {
    pub spec: &'a Spec,
    /// It is `None` for a fork.
    pub namespace: Option<&'a str>,
    /// It overrides the language that a prototype gives.
    pub language: Option<Language>,
}

impl Import {
    /// Returns `None` once a fault is reported.
    pub fn read(sources: &Sources, file: FileId, report: &mut Diagnostics) -> Option<Self> {
        let is_json =
            sources.name(file).ends_with(".json") || sources.text(file).trim_start().starts_with(['[', '{']);
        report.unless_errors(|report| match is_json {
            true => prototype::read(sources, file, report).map(|all| Self(Contents::Prototypes(all, None))),
            false => registrations::read(sources, &[file], None, report).map(Contents::Schemas).map(Self),
        })
    }

    /// The aclnn kernel `name`, as one of the `headers` declares it. The error is a name that may have been meant.
    pub fn of_kernel(name: &str, headers: &[FileId], sources: &Sources) -> Result<Self, Option<String>> {
        kernel::find(name, headers, sources).map(Contents::Kernel).map(Self)
    }

    pub fn of_official(official: Official) -> Self {
        Self(Contents::Official(official))
    }

    /// Returns the entries of an aclnn kernel or an official op as a fork would have them, which needs no specs.
    pub fn text(&self) -> Option<String> {
        match &self.0 {
            Contents::Kernel(kernel) => Some(kernel.entry(true)),
            Contents::Official(official) => {
                Some(official.entries(None).into_iter().map(|op| op.text).join("\n"))
            }
            Contents::Prototypes(..) | Contents::Schemas(_) | Contents::Package(..) => None,
        }
    }

    /// Where its entries go.
    pub fn section(&self) -> Section {
        if matches!(self.0, Contents::Official(_)) { Section::Official } else { Section::Custom }
    }

    /// The operators that the sources in `folder`, a path from the spec folder, define.
    pub fn of_project(prototypes: Vec<Prototype>, folder: String, report: &mut Diagnostics) -> Option<Self> {
        report.unless_errors(|report| {
            prototype::check_distinct(prototypes.iter().map(|prototype| &prototype.op_type), report);
            Some(Self(Contents::Prototypes(prototypes, Some(folder))))
        })
    }

    pub fn of_package(mut package: Package, sources: &Sources, report: &mut Diagnostics) -> Option<Self> {
        let schemas = report.unless_errors(|report| match &package.binding {
            Some(binding) => registrations::read(sources, &binding.registering, Some(binding), report),
            None => Some(Vec::new()),
        })?;
        package.note_gaps(&schemas);
        Some(Self(Contents::Package(Box::new(package), schemas)))
    }

    pub fn package(&mut self) -> Option<&mut Package> {
        if let Contents::Package(package, _) = &mut self.0 { Some(package) } else { None }
    }

    /// The libraries that the file registers its ops in.
    pub fn namespaces(&self) -> Vec<&str> {
        match &self.0 {
            Contents::Prototypes(..) | Contents::Kernel(_) | Contents::Official(_) => Vec::new(),
            Contents::Schemas(all) | Contents::Package(_, all) => {
                all.iter().flat_map(|registered| &registered.libraries).map(String::as_str).collect()
            }
        }
    }

    pub fn entries(&self, to: &Destination<'_>) -> Vec<ImportedOp> {
        let no_body =
            format!("  # {GAP}: add `gen_opapi` or `gen_kernel`; or keep the body, and add `meta`.\n");
        match &self.0 {
            Contents::Prototypes(all, folder) => all
                .iter()
                .map(|prototype| ImportedOp::of_prototype(prototype, folder.as_deref(), to))
                .collect(),
            Contents::Schemas(all) => {
                all.iter().map(|registered| registered.imported(&no_body, to)).collect()
            }
            Contents::Official(official) => official.entries(Some(to.spec)),
            Contents::Package(package, schemas) => package.entries(schemas, to),
            Contents::Kernel(kernel) => {
                let (name, text) =
                    (kernel.op_name(to.namespace.is_none()), kernel.entry(to.namespace.is_none()));
                vec![ImportedOp {
                    is_known: to.spec.ops.iter().any(|op| op.schema.name == name),
                    name,
                    text,
                    ..ImportedOp::default()
                }]
            }
        }
    }
}
