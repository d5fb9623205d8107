//! The entries for a whole package: one for each schema of its binding, or else one for each operator.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use itertools::Itertools;
use opgen_model::cann::prototype::Prototype;
use opgen_scan::kernel::plain_path;
use opgen_syntax::yaml;

use crate::registrations::Registered;
use crate::tree::{Binding, Body};
use crate::{Destination, ImportedOp};

/// Paths start at the tree's folder, unless they are said not to.
pub struct Package {
    /// Where the tree is going to be, from the spec folder.
    pub home: String,
    pub operators: Vec<OperatorFolder>,
    pub binding: Option<Binding>,
    /// Each aclnn entry that the tree defines, with its folder.
    pub aclnn_homes: Vec<(String, String)>,
    /// Each folder, source or op that does not come in, with the reason.
    pub left_out: BTreeMap<String, String>,
}

pub struct OperatorFolder {
    pub path: String,
    pub includes: Vec<String>,
    pub shared_sources: Vec<String>,
    pub prototypes: Vec<Prototype>,
}

impl Package {
    pub fn from_specs(&self, path: &str) -> String {
        plain_path(&format!("{}/{path}", self.home))
    }

    /// How `left_out` names an op, which often has the name of its operator's folder.
    pub fn part_for_op(name: &str) -> String {
        format!("the op `{name}`")
    }

    /// The lines that `opgen.yaml` needs.
    pub fn settings(&self) -> Option<String> {
        let Binding { sources, included, .. } = self.binding.as_ref()?;
        let sources: String =
            sources.iter().map(|path| format!("    - {}\n", yaml::scalar(&self.from_specs(path)))).collect();
        Some(format!("binding:\n  sources:\n{sources}{}", self.line(2, "includes", &included.folders)))
    }

    /// The line for a key whose value is some paths, if there are any.
    fn line(&self, indent: usize, key: &str, paths: &[String]) -> String {
        let mut quoted = paths.iter().map(|path| yaml::scalar(&self.from_specs(path)).into_owned());
        if paths.is_empty() {
            String::new()
        } else {
            format!("{:indent$}{key}: [{}]\n", "", quoted.join(", "))
        }
    }

    fn lines(&self, indent: usize, folder: &OperatorFolder) -> String {
        self.line(indent, "includes", &folder.includes)
            + &self.line(indent, "shared_sources", &folder.shared_sources)
    }

    pub(crate) fn entries(&self, schemas: &[Registered], to: &Destination<'_>) -> Vec<ImportedOp> {
        let of_operator = |folder: &OperatorFolder, prototype| {
            let mut op = ImportedOp::of_prototype(prototype, Some(&self.from_specs(&folder.path)), to);
            op.text += &self.lines(4, folder);
            op
        };
        let folders = self.operators.iter().filter(|folder| !self.left_out.contains_key(&folder.path));
        let mut all: Vec<ImportedOp> = match &self.binding {
            Some(binding) => {
                let names = schemas.iter().map(|it| &it.schema.name).unique();
                let of_name =
                    |name: &String| schemas.iter().filter(|it| it.schema.name == *name).collect::<Vec<_>>();
                names.map(|name: &String| self.of_namesakes(of_name(name), binding, to)).collect()
            }
            None => folders
                .flat_map(|folder| folder.prototypes.iter().map(|it| of_operator(folder, it)))
                .collect(),
        };
        all.retain(|op| !self.left_out.contains_key(&Self::part_for_op(&op.name)));
        all
    }

    /// Gives each body the operators that it may name as it runs. One too many only costs time, whereas in the place of
    /// one too few, a kernel of CANN's could answer.
    pub fn follow_joined_names(&mut self) {
        let prototypes = self.operators.iter().flat_map(|folder| &folder.prototypes);
        let generated = prototypes.map(|it| format!("aclnn{}", it.op_type));
        let names: BTreeSet<String> =
            generated.chain(self.aclnn_homes.iter().map(|it| it.0.clone())).collect();
        for body in self.binding.iter_mut().flat_map(|it| it.bodies.values_mut()) {
            let joined: Vec<String> = names.iter().filter(|name| body.joins(name)).cloned().collect();
            body.aclnn.extend(joined);
        }
        let unlaunched: Vec<&str> = self.unlaunched().collect();
        let is_unspelt = |name: &&String| self.homes_of(name).iter().any(|home| unlaunched.contains(home));
        let unspelt: Vec<&String> = names.iter().filter(is_unspelt).collect();
        let Some(Binding { bodies, quoted_aclnn, .. }) = &mut self.binding else { return };
        for body in bodies.values_mut().filter(|body| body.looks_up()) {
            let may_mean = |name: &&String| {
                body.aclnn.is_empty() && body.kernels.is_empty()
                    || unspelt.contains(name) && (body.builds_names() || quoted_aclnn.contains(*name))
            };
            let meant: Vec<String> = names.iter().filter(may_mean).cloned().collect();
            body.aclnn.extend(meant);
        }
    }

    /// The folders of the operators that no op of the binding launches.
    pub fn unlaunched(&self) -> impl Iterator<Item = &str> {
        let names =
            self.binding.iter().flat_map(|binding| binding.bodies.values()).flat_map(|body| &body.aclnn);
        let launched: BTreeSet<&str> = names.flat_map(|name| self.homes_of(name)).collect();
        let folders =
            self.operators.iter().filter(|_| self.binding.is_some()).map(|folder| folder.path.as_str());
        folders.filter(move |path| !launched.contains(path))
    }

    /// Lists what the binding refers to, and the tree lacks.
    pub(crate) fn note_gaps(&mut self, schemas: &[Registered]) {
        let Some(binding) = &self.binding else { return };
        for (header, includer) in &binding.absent {
            let reason =
                format!("`{includer}` includes it; unless it is CANN's, import a folder that holds both");
            self.left_out.insert(header.clone(), reason);
        }
        for name in binding.bodies.keys().filter(|name| schemas.iter().all(|it| it.schema.name != **name)) {
            self.left_out.insert(
                Self::part_for_op(name),
                "the tree has its `impl`, and no schema that opgen can read".to_owned(),
            );
        }
    }

    /// There are none for a kernel that is not in the tree, such as one of CANN's own.
    fn homes_of(&self, aclnn: &str) -> Vec<&str> {
        let is_its = |prototype: &Prototype| {
            let version = aclnn.strip_prefix("aclnn").and_then(|rest| rest.strip_prefix(&*prototype.op_type));
            version.is_some_and(|rest| {
                rest.is_empty() || (1..=prototype.version).any(|it| rest == format!("V{it}"))
            })
        };
        let own = self.aclnn_homes.iter().filter(|(name, _)| name == aclnn).map(|(_, folder)| folder);
        let generated = self.operators.iter().filter(|folder| folder.prototypes.iter().any(is_its));
        own.chain(generated.map(|folder| &folder.path)).map(String::as_str).collect()
    }

    /// Of one name's ops in several libraries, the package's own gets the entry. The binding goes on defining the rest.
    fn of_namesakes(&self, mut all: Vec<&Registered>, binding: &Binding, to: &Destination<'_>) -> ImportedOp {
        all.sort_by_key(|it| it.libraries.first().map(String::as_str) != to.namespace);
        let mut op = self.of_schema(all[0], binding, to);
        let others = all[1..].iter().flat_map(|it| &it.libraries);
        op.to_do.extend(others.map(|library| format!("`{library}` has another, which gets no entry")));
        op
    }

    fn of_schema(&self, registered: &Registered, binding: &Binding, to: &Destination<'_>) -> ImportedOp {
        let nothing = Body::default();
        let Body { aclnn, kernels, meta, .. } =
            binding.bodies.get(&registered.schema.name).unwrap_or(&nothing);
        let homes: BTreeSet<&str> = aclnn.iter().flat_map(|name| self.homes_of(name)).collect();
        let operators = self.operators.iter().filter(|folder| homes.contains(&*folder.path));
        let lists = [
            ("operators", operators.map(|folder| (&folder.path, self.lines(8, folder))).collect::<Vec<_>>()),
            (
                "kernels",
                kernels
                    .iter()
                    .map(|path| (path, self.line(8, "includes", &binding.kernels[path].folders)))
                    .collect(),
            ),
        ];
        let mut keys = String::new();
        for (key, mut parts) in lists {
            parts.retain(|(path, _)| !self.left_out.contains_key(*path));
            keys.extend((!parts.is_empty()).then(|| format!("    {key}:\n")));
            for (path, more) in parts {
                let source = yaml::scalar(&self.from_specs(path)).into_owned();
                _ = write!(keys, "      - {}{source}\n{more}", if more.is_empty() { "" } else { "source: " });
            }
        }
        let from_binding = if keys.is_empty() {
            "  from_binding: {}\n".to_owned()
        } else {
            format!("  from_binding:\n{keys}")
        };
        let paths = homes.iter().copied().chain(kernels.iter().map(String::as_str));
        let lacking =
            paths.filter(|path| self.left_out.contains_key(*path)).map(|path| format!("build {path}"));
        let has_results = !registered.schema.returns.is_empty();
        let name_of = |path: &String| path.rsplit('/').next().unwrap_or_default().to_owned();
        let launch = |name: &String| {
            format!("{name}{}", if self.homes_of(name).is_empty() { " (not in the tree)" } else { "" })
        };
        ImportedOp {
            launches: aclnn.iter().map(launch).chain(kernels.iter().map(name_of)).collect(),
            outputs: meta.as_ref().map(|path| format!("Meta in {}", name_of(path))).unwrap_or_default(),
            to_do: lacking.chain((meta.is_none() && has_results).then(|| "add `meta`".to_owned())).collect(),
            ..registered.imported(&from_binding, to)
        }
    }
}
