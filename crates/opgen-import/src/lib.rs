//! Spec entries from what people already have: an msopgen prototype, an operator project, a package's `m.def`
//! schemas, or the declaration of an aclnn kernel. What those do not say is marked as a gap, and never guessed.

mod append;
mod entry;
mod kernel;
mod prototype;
mod registrations;

pub use append::append;
use opgen_model::cann::Language;
use opgen_model::cann::prototype::Prototype;
use opgen_model::{Op, Spec};
use opgen_syntax::{Diagnostics, FileId, Sources};

/// What a file holds.
pub struct Import(Contents);

enum Contents {
    /// They come with the folder of their sources, if they were read from one.
    Prototypes(Vec<Prototype>, Option<String>),
    Schemas(Vec<registrations::Registered>),
    Kernel(kernel::Kernel),
}

/// One op's lines, with no indent.
pub struct ImportedOp {
    /// What the file calls it.
    pub name: String,
    pub text: String,
    /// The specs have it already.
    pub is_known: bool,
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
            false => registrations::read(sources, file, report).map(Contents::Schemas).map(Self),
        })
    }

    /// The aclnn kernel `name`, as one of the `headers` declares it. The error is a name that may have been meant.
    pub fn of_kernel(name: &str, headers: &[FileId], sources: &Sources) -> Result<Self, Option<String>> {
        kernel::find(name, headers, sources).map(Contents::Kernel).map(Self)
    }

    /// Returns an aclnn kernel's entry as a fork would have it, which needs no specs.
    pub fn kernel_entry(&self) -> Option<String> {
        if let Contents::Kernel(kernel) = &self.0 { Some(kernel.entry(true)) } else { None }
    }

    /// The operators that the sources in `folder`, a path from the spec folder, define.
    pub fn of_project(prototypes: Vec<Prototype>, folder: String, report: &mut Diagnostics) -> Option<Self> {
        report.unless_errors(|report| {
            prototype::check_distinct(prototypes.iter().map(|prototype| &prototype.op_type), report);
            Some(Self(Contents::Prototypes(prototypes, Some(folder))))
        })
    }

    /// The libraries that the file registers its ops in.
    pub fn namespaces(&self) -> Vec<&str> {
        match &self.0 {
            Contents::Prototypes(..) | Contents::Kernel(_) => Vec::new(),
            Contents::Schemas(all) => {
                all.iter().flat_map(|registered| &registered.libraries).map(String::as_str).collect()
            }
        }
    }

    pub fn entries(&self, to: &Destination<'_>) -> Vec<ImportedOp> {
        let has = |is_it: &dyn Fn(&Op) -> bool| to.spec.ops.iter().any(is_it);
        let of_prototype = |prototype: &Prototype, folder: Option<&str>| ImportedOp {
            name: prototype.op_type.to_string(),
            text: entry::of_prototype(prototype, folder, to),
            is_known: has(&|op| {
                op.variants
                    .iter()
                    .flat_map(|variant| &variant.operator)
                    .any(|it| it.op_type == *prototype.op_type)
            }),
        };
        let of_schema = |registered: &registrations::Registered| ImportedOp {
            name: registered.schema.name.clone(),
            text: registered.entry(to.namespace),
            is_known: has(&|op| op.schema == registered.schema),
        };
        match &self.0 {
            Contents::Prototypes(all, folder) => {
                all.iter().map(|prototype| of_prototype(prototype, folder.as_deref())).collect()
            }
            Contents::Schemas(all) => all.iter().map(of_schema).collect(),
            Contents::Kernel(kernel) => {
                let (name, text) =
                    (kernel.op_name(to.namespace.is_none()), kernel.entry(to.namespace.is_none()));
                vec![ImportedOp { is_known: has(&|op| op.schema.name == name), name, text }]
            }
        }
    }
}
