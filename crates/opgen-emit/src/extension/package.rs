//! The Python package: its loader, a documented function for each op, stubs, and the public names.

use serde::Serialize;
use serde_json::json;

use super::converters;
use crate::context::Selected;
use crate::embedded::runtime_file;
use crate::fold::{Language, fold};
use crate::output::{Build, Layout, Output, Shares};
use crate::python::{self, Parameters};
use crate::{File, Result, docstring};

pub(super) const OUTPUT: Output = Output { part: Some("docstring"), files, excerpts };

#[derive(Serialize)]
struct View<'a> {
    package: &'a str,
    namespace: &'a str,
    for_fork: bool,
    has_binding: bool,
    has_converters: bool,
    /// The functions of `tracing.py` to call, each with its arguments.
    hints: Vec<(&'static str, String)>,
    /// The names of the `exposed` ops.
    public: Vec<&'a str>,
    functions: Vec<Function<'a>>,
}

#[derive(Serialize)]
struct Function<'a> {
    /// The name of the op. The function's `name` differs from it if it is a Python keyword.
    op: &'a str,
    name: &'a str,
    docstring: String,
    /// What the function takes, and what it passes on to the op.
    parameters: String,
    arguments: String,
    /// The parameters and the result of each overload.
    overloads: Vec<(String, String)>,
}

fn files(build: &Build<'_, '_>) -> Result<Vec<File>> {
    let Build { context, layout, .. } = *build;
    let for_fork = matches!(layout, Layout::StandIn);
    let grouped = docstring::by_function(context, layout.module(), build.ops.clone())?;
    let names: Vec<String> =
        grouped.iter().map(|(overloads, _)| python::function(overloads[0].op.schema.base_name())).collect();
    let is_public = |overloads: &[&Selected<'_>]| {
        overloads.iter().any(|selected| selected.op.exposed.meets(context.version()))
    };
    let public: Vec<&str> = grouped
        .iter()
        .zip(&names)
        .filter(|((overloads, _), _)| is_public(overloads))
        .map(|(_, name)| name.as_str())
        .collect();
    let allowlist = format!("{:#}\n", json!({ (layout.module()): public }));
    let overload = |selected: &&Selected<'_>| {
        (Parameters::for_stub(&selected.op.schema), python::results(&selected.op.schema))
    };
    let functions = grouped.iter().zip(&names).map(|((overloads, docstring), name)| {
        let (parameters, arguments) =
            python::forwarding(overloads.iter().map(|selected| &selected.op.schema));
        Function {
            op: overloads[0].op.schema.base_name(),
            name,
            docstring: docstring.clone(),
            overloads: overloads.iter().map(overload).collect(),
            parameters,
            arguments,
        }
    });
    let mut hints = Vec::new();
    // A fork's Meta module gives these hints itself.
    for selected in build.ops.iter().filter(|_| !for_fork) {
        for (namespace, name, _) in build.names(selected).filter(|&(.., defines)| defines) {
            hints.extend(python::meta::tracing_hints(context, selected, &format!("{namespace}::{name}")));
        }
    }
    let view = View {
        hints,
        package: layout.module(),
        namespace: layout.namespace(),
        for_fork,
        has_binding: context.spec.target.binding().is_some(),
        has_converters: converters::has_module(build),
        public,
        functions: functions.collect(),
    };
    let file = |name: &str, text: &str| File::new(format!("{}/{name}", layout.module()), text);
    let mut files = vec![
        file("__init__.py", &context.templates.render("extension/__init__.py.j2", &view)?),
        file("_opgen_loader.py", runtime_file("project/python/_opgen_loader.py")),
    ];
    if !view.hints.is_empty() {
        files.push(file("_opgen_tracing.py", runtime_file("project/python/tracing.py")));
    }
    if for_fork {
        files.push(file("_meta.py", &python::meta::module(build)?));
    } else {
        files.push(file(
            "__init__.pyi",
            &fold(&context.templates.render("extension/__init__.pyi.j2", &view)?, Language::Python),
        ));
        files.push(file("py.typed", "# This package has type annotations.\n"));
        files.push(File::bare("allowlist_for_publicAPI.json".to_owned(), allowlist));
    }
    Ok(files)
}

fn excerpts(build: &Build<'_, '_>, selected: &Selected<'_>) -> Result<Shares> {
    let module = build.layout.module();
    Ok(vec![(format!("{module}/__init__.py"), docstring::render(build.context, module, selected)?)])
}
