//! CANN operators, for both targets. The folder has the layout of msopgen's projects.

mod cases;
mod host;
mod inference;
mod package;
mod prototype;
mod term;
mod view;

use opgen_model::Soc;
use opgen_model::cann::{Framework, Language, Operator};

pub(crate) use host::{files as host_files, library as host_library};

use crate::context::{Context, Selected};
use crate::cpp::Needs;
use crate::file::Owner;
use crate::fold::{self, fold};
use crate::output::{Build, Output, Shares};
use crate::{File, Result, support};
use view::View;

pub(crate) const OUTPUT: Output = Output { part: Some("CANN operator"), files, excerpts };

pub const ROOT: &str = "cann";
/// The CMake project that builds a `.run` package for each SoC.
pub const OPERATOR_BUILD: &str = "cann/packages";

/// An op with its operator.
#[derive(Clone, Copy)]
pub(crate) struct Declared<'s, 'a> {
    context: &'s Context<'a>,
    selected: &'s Selected<'a>,
    operator: &'a Operator,
}

fn declared<'s, 'a>(context: &'s Context<'a>, ops: &[&'s Selected<'a>]) -> Vec<Declared<'s, 'a>> {
    let of_op = |&selected: &&'s Selected<'a>| {
        selected.variant.operators().map(move |operator| Declared { context, selected, operator })
    };
    let (launched, mut all): (Vec<_>, Vec<_>) =
        ops.iter().flat_map(of_op).partition(|declared| declared.operator.is_launched_by_binding);
    // Several ops may launch one operator, which another may declare.
    for declared in launched {
        if all.iter().all(|known| known.operator.op_type != declared.operator.op_type) {
            all.push(declared);
        }
    }
    all
}

/// There are no files if no op declares an operator.
fn files(build: &Build<'_, '_>) -> Result<Vec<File>> {
    let Build { context, ops, .. } = build;
    let all = declared(context, ops);
    let mut files = package::files(context, build.layout.root(), &all)?;
    for declared in all.iter().filter(|declared| !declared.operator.is_launched_by_binding) {
        files.extend(declared.files()?);
    }
    files.extend(support::included_by(&files, "project/cann", ROOT));
    Ok(files)
}

fn excerpts(build: &Build<'_, '_>, selected: &Selected<'_>) -> Result<Shares> {
    let declared =
        selected.operator().map(|operator| Declared { context: build.context, selected, operator });
    let files = declared.as_ref().map_or(Ok(Vec::new()), Declared::files)?;
    let generated = files.into_iter().filter(|file| file.owner == Owner::Opgen);
    Ok(generated.map(|file| (file.path.clone(), file.body())).collect())
}

/// Lists the ops whose operator can have no adapter, each with the reason.
pub fn operators_without_adapter<'a>(context: &Context<'a>) -> impl Iterator<Item = (&'a str, String)> {
    context.variants().filter_map(|(op, variant)| {
        Some((op.schema.name.as_str(), variant.operator.as_ref()?.lacks_aclnn()?))
    })
}

/// A line for each sample of an operator that makes no case for msopst, with the reason.
pub fn samples_without_case(context: &Context<'_>) -> impl Iterator<Item = String> {
    context.variants().flat_map(|(op, variant)| cases::omissions(op, variant))
}

/// Makes the starting files of each Ascend C operator whose folder is empty. Their paths start at the spec folder.
pub fn scaffold(context: &Context<'_>) -> Result<Vec<File>> {
    let (ops, mut files) = (context.select(), Vec::new());
    for declared in declared(context, &ops.iter().collect::<Vec<_>>()) {
        let operator = declared.operator;
        if operator.sources.is_empty() && operator.lacks_aclnn().is_none() {
            let (view, kernel) = (View::new(declared)?, format!("{}.cpp", operator.stem()));
            for (template, name) in
                [("kernel.cpp", &*kernel), ("tiling.h", "tiling.h"), ("tiling.cpp", "tiling.cpp")]
            {
                let text = declared.render(&format!("start/{template}"), &view)?;
                files.push(File::start(format!("{}/{name}", operator.folder), text));
            }
        }
    }
    Ok(files)
}

impl Declared<'_, '_> {
    fn files(&self) -> Result<Vec<File>> {
        let (operator, view) = (self.operator, View::new(*self)?);
        let stem = operator.stem();
        let generated =
            |name: String, template: &str| Ok(File::new(path(&name), &self.render(template, &view)?));
        let with_rule = |name: String, template: &str, header: &str| {
            let needs = Needs::including([(header, view.rule.is_some())]);
            generated(name, template).map(|file| File { needs, ..file })
        };
        // Some of CANN's readers take every line of such a file for a setting.
        let info = |name: String| Ok(File::bare(path(&name), self.render("op_info.ini", &view)?));
        let start =
            |name: String, template: &str| Ok(File::start(path(&name), self.render(template, &view)?));
        let mut files =
            vec![Ok(prototype::file(operator)), generated(format!("op_proto/{stem}.h"), "op_proto.h")];
        match operator.language {
            Language::AscendC if operator.is_packaged() && !operator.has_own_definition() => {
                files.push(with_rule(format!("op_host/{stem}.cpp"), "op_def.cpp", "context_nodes.h"))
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
            files.push(with_rule(format!("op_proto/{stem}.cc"), "op_proto.cc", "graph_node.h"));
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
        let text = self.context.templates.render(&format!("cann/{template}.j2"), view)?;
        Ok(match template.rsplit('.').next() {
            Some("ini") => text,
            Some("py") => fold(&text, fold::Language::Python),
            _ => fold(&text, fold::Language::Cpp),
        })
    }

    /// Whether the build of the operators has to choose its sources by the SoC.
    fn is_for_some_socs(&self) -> bool {
        let is_narrow = self.operator.is_launched_by_binding && self.socs() != self.context.socs();
        is_narrow || self.operator.differs_by_soc()
    }

    fn socs(&self) -> Vec<Soc> {
        let own = &self.selected.op.socs;
        let is_its = |soc: &Soc| match self.operator.is_launched_by_binding {
            true => self.operator.sources.iter().any(|sources| sources.socs.contains(soc)),
            false => own.is_empty() || own.contains(soc),
        };
        self.context.socs().into_iter().filter(is_its).collect()
    }
}

fn path(name: &str) -> String {
    format!("{ROOT}/{name}")
}
