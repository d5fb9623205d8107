//! CANN operators, for both targets. The folder has the layout of msopgen's projects.

mod cases;
mod host;
mod inference;
mod package;
mod prototype;
mod term;
mod view;

use opgen_model::cann::{Framework, Language, Operator};
use opgen_model::{KERNELS, Soc};

pub(crate) use host::files as host_files;

use crate::file::{Keeper, embed};
use crate::fold::{self, fold};
use crate::{Excerpt, File, Generator, Part, Result, Selected};
use view::View;

pub const ROOT: &str = "cann";
/// The CMake project that builds a `.run` package for each SoC.
pub const OPERATOR_BUILD: &str = "cann/packages";

const SUPPORT: &[(&str, &str)] =
    embed!("cann": "opgen/context_nodes.h", "opgen/graph_node.h", "opgen/inference.h",);

/// An op with its operator.
#[derive(Clone, Copy)]
pub(crate) struct Declared<'s, 'a> {
    generator: &'s Generator<'a>,
    each: &'s Selected<'a>,
    operator: &'a Operator,
}

fn declared<'s, 'a>(generator: &'s Generator<'a>, ops: &[&'s Selected<'a>]) -> Vec<Declared<'s, 'a>> {
    ops.iter().filter_map(|each| Some(Declared { generator, each, operator: each.operator()? })).collect()
}

/// None, if no op declares an operator.
pub(crate) fn files(generator: &Generator<'_>, ops: &[&Selected<'_>]) -> Result<Vec<File>> {
    let all = declared(generator, ops);
    let mut files = package::files(generator, &all)?;
    for declared in &all {
        files.extend(declared.files()?);
    }
    let includes = |name: &str| files.iter().any(|file| file.mentions(name));
    let support = SUPPORT
        .iter()
        .filter(|(name, _)| includes(if name.ends_with("inference.h") { "opgen_rule" } else { name }));
    let support: Vec<File> = support.map(|(name, text)| File::new(path(name), text)).collect();
    Ok([files, support].concat())
}

/// For `opgen show` and `opgen diff`.
pub(crate) fn excerpts(generator: &Generator<'_>, each: &Selected<'_>) -> Result<Vec<Excerpt>> {
    let files = declared(generator, &[each]).first().map_or(Ok(Vec::new()), Declared::files)?;
    let generated = files.into_iter().filter(|file| file.keeper == Keeper::Opgen);
    Ok(generated
        .map(|file| Excerpt { text: file.body(), path: file.path, part: Some(Part::CannOperator) })
        .collect())
}

impl Generator<'_> {
    /// Each op's name, with the reason.
    pub fn operators_without_adapter(&self) -> impl Iterator<Item = (&str, String)> {
        let version = self.version();
        let ops = self.spec.ops.iter();
        ops.filter_map(move |op| {
            Some((op.schema.name.as_str(), op.variant(version)?.operator.as_ref()?.lacks_aclnn()?))
        })
    }

    /// A line for each sample of an operator that makes no case for msopst, with the reason.
    pub fn samples_without_case(&self) -> impl Iterator<Item = String> {
        let version = self.version();
        self.spec.ops.iter().filter_map(move |op| Some(cases::omissions(op, op.variant(version)?))).flatten()
    }

    /// A start for each Ascend C operator whose folder is empty, with paths from the spec folder.
    pub fn scaffold(&self) -> Result<Vec<File>> {
        let (ops, mut files) = (self.select(), Vec::new());
        for declared in declared(self, &ops.iter().collect::<Vec<_>>()) {
            let operator = declared.operator;
            if operator.sources.is_none() && operator.lacks_aclnn().is_none() {
                let (view, kernel) = (View::new(declared)?, format!("{}.cpp", operator.stem()));
                for (template, name) in
                    [("kernel.cpp", &*kernel), ("tiling.h", "tiling.h"), ("tiling.cpp", "tiling.cpp")]
                {
                    let text = declared.render(&format!("start/{template}"), &view)?;
                    files.push(File::start(format!("{KERNELS}/{}/{name}", operator.folder), text));
                }
            }
        }
        Ok(files)
    }
}

impl Declared<'_, '_> {
    fn files(&self) -> Result<Vec<File>> {
        let (operator, view) = (self.operator, View::new(*self)?);
        let stem = operator.stem();
        let generated =
            |name: String, template: &str| Ok(File::new(path(&name), &self.render(template, &view)?));
        // Some of CANN's readers take every line of such a file for a setting.
        let info = |name: String| Ok(File::bare(path(&name), self.render("op_info.ini", &view)?));
        let start =
            |name: String, template: &str| Ok(File::start(path(&name), self.render(template, &view)?));
        let mut files =
            vec![Ok(prototype::file(operator)), generated(format!("op_proto/{stem}.h"), "op_proto.h")];
        match operator.language {
            Language::AscendC if operator.is_packaged() => {
                files.push(generated(format!("op_host/{stem}.cpp"), "op_def.cpp"))
            }
            Language::AscendC => {}
            Language::TbeDsl | Language::Tik => {
                files.extend(
                    self.socs().iter().map(|soc| info(format!("tbe/op_info_cfg/ai_core/{soc}/{stem}.ini"))),
                );
                files.push(start(format!("tbe/impl/{stem}.py"), "start/tbe.py"));
            }
            Language::AiCpu => files.extend([
                info(format!("cpukernel/op_info_cfg/aicpu_kernel/{stem}.ini")),
                start(format!("cpukernel/impl/{stem}_kernels.h"), "start/aicpu.h"),
                start(format!("cpukernel/impl/{stem}_kernels.cc"), "start/aicpu.cc"),
            ]),
        }
        if operator.language != Language::AscendC {
            files.push(generated(format!("op_proto/{stem}.cc"), "op_proto.cc"));
        }
        // Only TensorFlow's attributes are mapped with no code of the user's.
        files.extend(operator.origin.as_ref().map(|(framework, _)| match framework {
            Framework::TensorFlow => {
                generated(format!("framework/tf_plugin/tensorflow_{stem}_plugin.cc"), "plugin.cc")
            }
            Framework::Onnx => start(format!("framework/onnx_plugin/{stem}_plugin.cc"), "plugin.cc"),
            Framework::Caffe => start(format!("framework/caffe_plugin/caffe_{stem}_plugin.cc"), "plugin.cc"),
        }));
        files.into_iter().chain(cases::files(*self)?.into_iter().map(Ok)).collect()
    }

    fn render(&self, template: &str, view: &impl serde::Serialize) -> Result<String> {
        let text = self.generator.templates.render(&format!("cann/{template}.j2"), view)?;
        Ok(match template.rsplit('.').next() {
            Some("ini") => text,
            Some("py") => fold(&text, fold::Language::Python),
            _ => fold(&text, fold::Language::Cpp),
        })
    }

    fn socs(&self) -> Vec<Soc> {
        let own = &self.each.op.socs;
        self.generator.socs().into_iter().filter(|soc| own.is_empty() || own.contains(soc)).collect()
    }
}

fn path(name: &str) -> String {
    format!("{ROOT}/{name}")
}
