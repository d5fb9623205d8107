//! The `extension` target: a project that builds into a wheel of its own. A fork's ops are built in
//! the same way to run on the host, from the adapters and the Python Meta that the fork gets.

mod autograd;
mod bodies;
mod build;
mod formula;
mod kernels;
mod library;
mod narrow;
mod package;

use opgen_model::cann::Operator;
use opgen_model::{Package, Section};

pub(crate) use bodies::missing as missing_bodies;
pub use build::wheel_project;

use crate::cpp::{Names, Signature, Style};
use crate::{
    CsrcFile, Excerpt, File, Generator, Part, Result, Selected, adapter, cann, docstring, kernel, testing,
};

/// The Python package that holds a fork's ops on the host.
pub const HOST_PACKAGE: &str = "opgen_host_ops";
/// Where the generated tests go.
pub const TESTS: &str = "tests";

/// The folder of the C++.
const ROOT: &str = "csrc";

pub(crate) struct Project<'s, 'a> {
    generator: &'s Generator<'a>,
    package: Package,
    /// The C++ namespace of adapters and hand-written bodies.
    cpp_namespace: String,
    /// It stands in for a fork's torch_npu.
    for_fork: bool,
    /// The ops that are built.
    ops: Vec<&'s Selected<'a>>,
    /// Those and the others, which hand-written code may name.
    declared: &'s [Selected<'a>],
    /// The hand-written files that are built.
    csrc: Vec<&'a CsrcFile>,
}

impl<'s, 'a> Project<'s, 'a> {
    pub fn extension(generator: &'s Generator<'a>, package: &Package, ops: &'s [Selected<'a>]) -> Self {
        let cpp_namespace = package.namespace.clone();
        Self {
            generator,
            package: package.clone(),
            cpp_namespace,
            for_fork: false,
            ops: ops.iter().collect(),
            declared: ops,
            csrc: generator.hand_written.csrc.iter().collect(),
        }
    }

    /// Most of a fork's ops need its private helpers, so only those with samples are built, and
    /// those that they call.
    pub fn for_fork(generator: &'s Generator<'a>, ops: &'s [Selected<'a>]) -> Self {
        let package = Package {
            namespace: "opgen_host".to_owned(),
            name: HOST_PACKAGE.to_owned(),
            version: "0".to_owned(),
        };
        let custom = ops.iter().filter(|each| each.op.section == Section::Custom).collect();
        let all = Self {
            cpp_namespace: "op_api".to_owned(),
            for_fork: true,
            ops: custom,
            ..Self::extension(generator, &package, ops)
        };
        all.narrowed(|op| !op.samples.is_empty())
    }

    pub fn files(&self) -> Result<Vec<File>> {
        let mut files = [bodies::files(self)?, library::files(self)?, autograd::files(self)?].concat();
        files.extend(build::files(self, &files)?);
        files.extend(package::files(self)?);
        files.push(kernel::soc_header(ROOT));
        files.extend(kernel::files(self.generator, &self.ops, ROOT)?);
        files.extend(cann::files(self.generator, &self.ops)?);
        if self.has_kernels() || self.has_operators() {
            files.extend(kernel::host_files(ROOT).chain([kernel::memory_header(ROOT)]));
        }
        if self.has_operators() {
            files.extend(cann::host_files(self.generator, &self.ops)?);
        }
        if !self.for_fork {
            files.extend(testing::files(
                self.generator,
                &self.ops,
                TESTS,
                &self.package.name,
                &self.package.namespace,
            )?);
        }
        Ok(files)
    }

    fn has_kernels(&self) -> bool {
        self.ops.iter().any(|each| each.kernel().is_some())
    }

    /// Those that the project builds.
    fn has_operators(&self) -> bool {
        self.ops.iter().any(|each| each.operator().is_some_and(Operator::is_packaged))
    }

    /// One op's share of each file, for `opgen show`.
    pub fn excerpts(&self, each: &Selected<'_>) -> Result<Vec<Excerpt>> {
        let init = format!("{}/__init__.py", self.package.name);
        let launcher = each.kernel().map(|launch| kernel::launcher_path(ROOT, launch)).unwrap_or_default();
        let parts = [
            (Part::Declaration, bodies::HEADER, Some(bodies::declaration(each))),
            (Part::Adapter, bodies::ADAPTERS, adapter::render(self.generator, each, false)?),
            (
                Part::KernelLauncher,
                &launcher,
                each.kernel().map(|launch| kernel::launchers(self.generator, each, launch)).transpose()?,
            ),
            (Part::MetaOrDispatch, library::PATH, Some(kernels::render(self, each)?)),
            (Part::Backward, autograd::PATH, autograd::render(self, each)?),
            (Part::Docstring, &init, Some(docstring::render(self.generator, &self.package.name, each)?)),
        ];
        Ok(parts
            .into_iter()
            .filter_map(|(part, path, text)| {
                Some(Excerpt { path: path.to_owned(), text: text?, part: Some(part) })
            })
            .collect())
    }
}

/// The signature of a kernel of `each`, whose name ends in `suffix`.
fn kernel_signature(each: &Selected<'_>, suffix: &str, style: Style) -> Signature {
    let schema = &each.op.schema;
    let taken = Names::new(schema.declared().map(|(name, _)| name).chain(["at_npu", "c10_npu", "torch_npu"]));
    let mut name = format!("{}_{suffix}", schema.name.replace('.', "_"));
    while taken.declared().any(|other| other == name) {
        name.push('_');
    }
    Signature { name, ..Signature::new(schema, style) }
}
