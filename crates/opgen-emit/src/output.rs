//! An output is one kind of generated thing. A target is a list of them, run on a [`Build`].

use opgen_model::{CsrcFile, Package, Target};
use rayon::prelude::*;
use serde::Serialize;

use crate::Result;
use crate::context::{Context, Selected};
use crate::file::File;

pub(crate) struct Output {
    /// The name under which `opgen diff` reports a change to this output. It is `None` if the output has no excerpts,
    /// or if they only repeat the op's entry, whose changes are reported anyway.
    pub part: Option<&'static str>,
    pub files: fn(&Build<'_, '_>) -> Result<Vec<File>>,
    /// One op's share of those files, for `opgen show` and `opgen diff`.
    pub excerpts: fn(&Build<'_, '_>, &Selected<'_>) -> Result<Shares>,
}

/// One op's share of some files, as pairs of a path and a text.
pub(crate) type Shares = Vec<(String, String)>;

/// One op's share of one generated file.
#[derive(Debug, Serialize)]
pub struct Excerpt {
    pub path: String,
    pub text: String,
    /// The [`Output::part`] of the output that it comes from.
    #[serde(skip)]
    pub part: Option<&'static str>,
}

/// Some ops, and where they are to be compiled.
pub(crate) struct Build<'s, 'a> {
    pub context: &'s Context<'a>,
    pub layout: Layout<'a>,
    pub ops: Vec<&'s Selected<'a>>,
    /// All ops, including those that are not built, since hand-written code may name any of them.
    pub declared: &'s [Selected<'a>],
    /// The hand-written files that are built with the ops.
    pub csrc: Vec<&'a CsrcFile>,
    /// Whether the build is for trying a checkout's ops, so that even an adapter with op-plugin's text raises where it
    /// would have undefined behaviour in the fork's own build.
    pub guards_all: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Layout<'a> {
    /// The ops are in a fork, and are built as part of torch_npu.
    Fork,
    Package(&'a Package),
    /// A fork's ops are built as a package of their own, which stands in for the fork's torch_npu.
    StandIn,
}

/// The Python package of [`Layout::StandIn`].
pub const HOST_PACKAGE: &str = "opgen_host_ops";
/// The folder, within a built project, in which its CMake files look for what only the host needs.
pub const HOST_FILES: &str = "build/host/generated";
/// Where the generated tests go.
pub const FORK_TESTS: &str = "test/test_generated_ops";
pub const EXTENSION_TESTS: &str = "tests";

impl Output {
    /// Makes an output whose files have no excerpts.
    pub const fn of_files(files: fn(&Build<'_, '_>) -> Result<Vec<File>>) -> Self {
        Self { part: None, files, excerpts: |_, _| Ok(Vec::new()) }
    }
}

impl<'s, 'a> Build<'s, 'a> {
    /// Makes a build of all the ops, in the layout of the specs' target.
    pub fn new(context: &'s Context<'a>, ops: &'s [Selected<'a>]) -> Self {
        let layout = match &context.spec.target {
            Target::Fork => Layout::Fork,
            Target::Package(package) => Layout::Package(package),
        };
        Self {
            context,
            layout,
            ops: ops.iter().collect(),
            declared: ops,
            csrc: context.hand_written.csrc.iter().collect(),
            guards_all: false,
        }
    }

    pub fn files(&self, outputs: &[Output]) -> Result<Vec<File>> {
        let files: Vec<_> = outputs.par_iter().map(|output| (output.files)(self)).collect();
        Ok(files.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    pub fn excerpts(&self, outputs: &[Output], selected: &Selected<'_>) -> Result<Vec<Excerpt>> {
        let mut excerpts = Vec::new();
        for output in outputs {
            let shares = (output.excerpts)(self, selected)?.into_iter();
            excerpts.extend(shares.map(|(path, text)| Excerpt { path, text, part: output.part }));
        }
        Ok(excerpts)
    }

    pub fn render(&self, template: &str, view: &impl Serialize) -> Result<String> {
        self.context.templates.render(template, view)
    }

    /// Each namespace and name under which an op is registered, and whether it is defined there.
    pub fn names<'o>(&self, selected: &Selected<'o>) -> impl Iterator<Item = (&'o str, &'o str, bool)>
    where
        'a: 'o,
    {
        let bindings = if let Layout::Package(_) = self.layout { &selected.op.bindings[..] } else { &[] };
        let bound = bindings.iter().map(|binding| (&*binding.namespace, &*binding.name, binding.defines));
        [(self.layout.namespace(), &*selected.op.schema.name, true)].into_iter().chain(bound)
    }

    pub fn has_kernels(&self) -> bool {
        self.ops.iter().any(|selected| selected.kernel().is_some())
    }

    /// Whether any op has a CANN operator that opgen packages.
    pub fn has_operators(&self) -> bool {
        self.ops
            .iter()
            .flat_map(|selected| selected.variant.operators())
            .any(|operator| operator.is_packaged())
    }
}

impl<'a> Layout<'a> {
    /// The folder that holds the C++.
    pub fn root(self) -> &'static str {
        match self {
            Self::Fork => "op_plugin",
            Self::Package(_) | Self::StandIn => "csrc",
        }
    }

    /// The ops' namespace in `torch.ops`.
    pub fn namespace(self) -> &'a str {
        match self {
            Self::Fork => "npu",
            Self::Package(package) => &package.namespace,
            Self::StandIn => "opgen_host",
        }
    }

    /// The module that Python imports to get the ops.
    pub fn module(self) -> &'a str {
        match self {
            Self::Fork => "torch_npu",
            Self::Package(package) => &package.name,
            Self::StandIn => HOST_PACKAGE,
        }
    }

    pub fn tests(self) -> &'static str {
        match self {
            Self::Fork | Self::StandIn => FORK_TESTS,
            Self::Package(_) => EXTENSION_TESTS,
        }
    }
}
