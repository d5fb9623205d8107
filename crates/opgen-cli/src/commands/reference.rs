//! The pages of `docs/` that are made from the tables that the checks use. A test keeps them current.

use std::fmt::Write;

use clap::ValueEnum;
use opgen_emit::{REPLACEABLE, Replaceable};
use opgen_model::SpecFile;
use opgen_project::Result;
use opgen_syntax::decode::{KeyTable, Shape};
use opgen_syntax::{Code, Severity, limits};

use crate::terminal;

#[derive(Clone, Copy, ValueEnum)]
pub enum Page {
    Keys,
    Diagnostics,
    Templates,
}

pub fn run(page: Page) -> Result<()> {
    let (name, text) = match page {
        Page::Keys => ("keys", keys()),
        Page::Diagnostics => ("diagnostics", diagnostics()),
        Page::Templates => ("templates", templates()),
    };
    terminal::print(&format!(
        "<!-- Made by `opgen reference {name}`. Edit the tables in the source, not this page. -->\n\n{text}"
    ))
}

fn templates() -> String {
    let mut out = "\
# Replacing a template

Three templates can be replaced. Name a folder in `opgen.yaml`, and copy one into it from
[`templates/`](../templates), under the same path:

```yaml
templates: templates    # specs/templates/op-plugin/wrapper.cpp.j2 replaces that one template
```

Templates are [MiniJinja](https://docs.rs/minijinja), with `trim_blocks` and `lstrip_blocks`. A variable that does not
exist is an error. opgen adds its banner, and breaks long lines of code, afterwards.
"
    .to_owned();
    for Replaceable { name, purpose, variables } in REPLACEABLE {
        _ = write!(out, "\n## `{name}`\n\n{}\n\n| variable | holds |\n|---|---|\n", purpose.trim());
        for (variable, meaning) in variables {
            _ = writeln!(out, "| `{variable}` | {} |", meaning.trim());
        }
    }
    out
}

fn keys() -> String {
    let mut out =
        "# Spec keys\n\nEvery key of every spec file. [Writing specs](specs.md) shows them in use.\n"
            .to_owned();
    let mut seen = Vec::new();
    for file in SpecFile::ALL {
        section(file.table(), "##", &mut seen, &mut out);
    }
    out
}

fn section(table: &'static KeyTable, heading: &str, seen: &mut Vec<&'static str>, out: &mut String) {
    seen.push(table.name);
    let title = table.name[..1].to_uppercase() + &table.name[1..];
    _ = write!(out, "\n{heading} {title}\n\n{}\n\n| key | value | meaning |\n|---|---|---|\n", table.doc);
    let (mut inner, mut rows) = (Vec::new(), Vec::new());
    for (key, is_fixed) in
        table.keys.iter().map(|key| (key, true)).chain(table.rest.iter().map(|key| (key, false)))
    {
        let (name, shape) = match (key.shape)() {
            Shape::Map(value) if !is_fixed => (format!("*{}*", key.name), *value),
            shape => (format!("`{}`", key.name), shape),
        };
        let notes = [(key.required, " Required."), (key.forwarded, " Passed on.")]
            .map(|(holds, note)| if holds { note } else { "" })
            .concat();
        rows.push((name, describe(&shape, &mut inner), format!("{}{notes}", key.doc)));
    }
    // Neighbours with one meaning share a row.
    for alike in rows.chunk_by(|(.., one), (.., next)| one == next) {
        let (names, values): (Vec<&str>, Vec<&str>) =
            alike.iter().map(|(name, value, _)| (&**name, &**value)).unzip();
        let value = if values.iter().all(|value| *value == values[0]) { values[0] } else { "various" };
        _ = writeln!(out, "| {} | {value} | {} |", names.join(", "), alike[0].2);
    }
    for table in inner {
        if !seen.contains(&table.name) {
            section(table, "###", seen, out);
        }
    }
}

/// Describes a value's shape, and adds the key tables that it mentions to `inner`.
fn describe(shape: &Shape, inner: &mut Vec<&'static KeyTable>) -> String {
    match shape {
        Shape::Any => "anything".to_owned(),
        Shape::Bool => "boolean".to_owned(),
        Shape::Integer => "integer".to_owned(),
        Shape::Text(what) => (*what).to_owned(),
        Shape::Choice(names) => names.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", "),
        Shape::List(item) => format!("list of {}", describe(item, inner)),
        Shape::Map(value) => format!("names to {}", describe(value, inner)),
        Shape::OneOf(shapes) if matches!(shapes[..], [Shape::Text("versions"), ..]) => {
            "[versions](specs.md#versions)".to_owned()
        }
        Shape::OneOf(shapes) => {
            let mut each: Vec<String> = shapes.iter().map(|shape| describe(shape, inner)).collect();
            if each.get(1).is_some_and(|second| *second == format!("list of {}", each[0])) {
                each[1] = "several".to_owned();
            }
            each.join(", or ")
        }
        Shape::KeyTable(table) => {
            inner.push(table);
            format!(
                "[{}](#{})",
                table.name,
                table.name.replace(['`', '\''], "").replace(' ', "-").to_lowercase()
            )
        }
    }
}

fn diagnostics() -> String {
    let mut out = "\
# Diagnostic codes and limits

`opgen explain CODE` says why a code matters and what to do about it. [Checking specs](checking.md) says how to allow
or deny a warning.
"
    .to_owned();
    for (severity, heading) in [(Severity::Error, "Errors"), (Severity::Warning, "Warnings")] {
        _ = writeln!(out, "\n## {heading}\n");
        for code in Code::ALL.iter().filter(|code| code.severity() == severity) {
            _ = writeln!(out, "- `{}`: {}", code.name(), code.summary());
        }
    }
    out.push_str("\n## Limits\n\nInput past a limit is refused with `limit-exceeded` and exit status 1.\n\n| what | at most |\n|---|---|\n");
    let limits = [
        ("MiB in one file", limits::FILE_BYTES >> 20),
        ("MiB that aliases add to one file", limits::ALIAS_BYTES >> 20),
        ("Levels of YAML", limits::YAML_DEPTH),
        ("Levels in a schema's type or default", limits::TYPE_DEPTH),
        ("Arguments, or results, of one schema", limits::ARGUMENTS),
        ("Levels in an expression, where each operator of a chain is one", limits::EXPRESSION_DEPTH),
        ("Levels of rules that call rules", limits::RULE_DEPTH),
        ("Places where one kernel source's includes are looked for", limits::INCLUDES),
        ("MiB that a header with no include guard adds by being read again", limits::REREAD_BYTES >> 20),
        ("Versions in `all_version`", limits::VERSIONS),
    ];
    for (what, most) in limits {
        _ = writeln!(out, "| {what} | {most} |");
    }
    out
}
