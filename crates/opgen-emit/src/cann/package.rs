//! The `npu_op_*` project that builds the Ascend C operators, with a copy of their sources.

use std::collections::BTreeMap;

use opgen_model::cann::{Framework, Sources};
use opgen_model::{KERNELS, Target};
use serde::Serialize;

use super::{Declared, OPERATOR_BUILD, path};
use crate::context::Context;
use crate::embedded::runtime_file;
use crate::{File, Result};

#[derive(Serialize)]
pub(super) struct View<'a> {
    vendor: &'a str,
    socs: Vec<&'static str>,
    operators: Vec<Packaged<'a>>,
    has_tensorflow_plugins: bool,
    has_onnx_plugins: bool,
}

#[derive(Serialize)]
pub(super) struct Packaged<'a> {
    op_type: &'a str,
    stem: String,
    folder: &'a str,
    /// From the folder.
    kernel_file: &'a str,
}

pub(super) fn packaged<'s, 'a>(all: &[Declared<'s, 'a>]) -> Vec<(Declared<'s, 'a>, &'a Sources)> {
    let with_sources =
        all.iter().filter_map(|declared| Some((*declared, declared.operator.sources.as_ref()?)));
    with_sources.filter(|(declared, _)| declared.operator.is_packaged()).collect()
}

pub(super) fn vendor<'a>(context: &Context<'a>) -> &'a str {
    match &context.spec.target {
        Target::Fork => "customize",
        Target::Package(package) => &package.name,
    }
}

pub(super) fn files(context: &Context<'_>, all: &[Declared<'_, '_>]) -> Result<Vec<File>> {
    let packaged = packaged(all);
    if packaged.is_empty() {
        return Ok(Vec::new());
    }
    let has_plugins = |wanted| {
        packaged
            .iter()
            .any(|(declared, _)| declared.operator.origin.as_ref().is_some_and(|(of, _)| *of == wanted))
    };
    let socs = context
        .socs()
        .into_iter()
        .filter(|soc| packaged.iter().any(|(declared, _)| declared.socs().contains(soc)));
    let view = View {
        vendor: vendor(context),
        socs: socs.map(|soc| soc.name).collect(),
        operators: packaged.iter().map(|(declared, sources)| Packaged::new(*declared, sources)).collect(),
        has_tensorflow_plugins: has_plugins(Framework::TensorFlow),
        has_onnx_plugins: has_plugins(Framework::Onnx),
    };
    let mut files = vec![
        File::new(path("CMakeLists.txt"), &context.templates.render("cann/CMakeLists.txt.j2", &view)?),
        File::new(
            format!("{OPERATOR_BUILD}/CMakeLists.txt"),
            &context.templates.render("cann/packages.txt.j2", &view)?,
        ),
        File::new(format!("{OPERATOR_BUILD}/build_package.cmake"), runtime_file("cann/build_package.cmake")),
    ];
    let sources: BTreeMap<_, _> = packaged
        .iter()
        .flat_map(|(_, sources)| &sources.files)
        .map(|file| (&file.path, &file.bytes))
        .collect();
    let copy = |(name, bytes): (&String, &Vec<u8>)| {
        File::copy(path(&format!("op_kernel/{name}")), &format!("{KERNELS}/{name}"), bytes)
    };
    files.extend(sources.into_iter().map(copy));
    Ok(files)
}

impl<'a> Packaged<'a> {
    pub fn new(Declared { operator, .. }: Declared<'_, 'a>, sources: &'a Sources) -> Self {
        let kernel_file = &sources.kernel_path[operator.folder.len() + 1..];
        Self { op_type: &operator.op_type, stem: operator.stem(), folder: &operator.folder, kernel_file }
    }
}
