//! The Python package: its loader, a documented function for each op, stubs, and the public names.

use serde::Serialize;
use serde_json::json;

use super::Project;
use crate::fold::{Language, fold};
use crate::python::{self, Parameters};
use crate::{File, Result, Selected, docstring, op_plugin};

#[derive(Serialize)]
struct View<'a> {
    package: &'a str,
    namespace: &'a str,
    for_fork: bool,
    has_operators: bool,
    /// The names of the `exposed` ops.
    public: Vec<&'a str>,
    functions: Vec<Function<'a>>,
}

#[derive(Serialize)]
struct Function<'a> {
    /// The op's name, and the function's, which differ if the first is a Python keyword.
    op: &'a str,
    name: &'a str,
    docstring: String,
    /// The parameters and the result of each overload.
    overloads: Vec<(String, String)>,
}

pub(super) fn files(project: &Project<'_, '_>) -> Result<Vec<File>> {
    let Project { generator, package, .. } = project;
    let grouped = docstring::by_function(generator, &package.name, project.ops.clone())?;
    let names: Vec<String> =
        grouped.iter().map(|(overloads, _)| python::function(overloads[0].op.schema.base_name())).collect();
    let is_public =
        |overloads: &[&Selected<'_>]| overloads.iter().any(|each| each.op.exposed.meets(generator.version()));
    let public: Vec<&str> = grouped
        .iter()
        .zip(&names)
        .filter(|((overloads, _), _)| is_public(overloads))
        .map(|(_, name)| name.as_str())
        .collect();
    let allowlist = format!("{:#}\n", json!({ &package.name: public }));
    let overload =
        |each: &&Selected<'_>| (Parameters::for_stub(&each.op.schema), python::results(&each.op.schema));
    let functions = grouped.iter().zip(&names).map(|((overloads, docstring), name)| Function {
        op: overloads[0].op.schema.base_name(),
        name,
        docstring: docstring.clone(),
        overloads: overloads.iter().map(overload).collect(),
    });
    let view = View {
        package: &package.name,
        namespace: &package.namespace,
        for_fork: project.for_fork,
        has_operators: project.has_operators(),
        public,
        functions: functions.collect(),
    };
    let file = |name: &str, text: &str| File::new(format!("{}/{name}", package.name), text);
    let mut files =
        vec![file("__init__.py", &generator.templates.render("extension/__init__.py.j2", &view)?)];
    if project.for_fork {
        files.push(file("_meta.py", &op_plugin::meta_module(generator, &project.ops, &package.namespace)?));
    } else {
        files.push(file(
            "__init__.pyi",
            &fold(&generator.templates.render("extension/__init__.pyi.j2", &view)?, Language::Python),
        ));
        files.push(file("py.typed", "# This package has type annotations.\n"));
        files.push(File::bare("allowlist_for_publicAPI.json".to_owned(), allowlist));
    }
    Ok(files)
}
