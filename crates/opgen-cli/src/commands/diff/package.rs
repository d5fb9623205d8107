//! Changes to the specs as a whole. Each is said once, however many ops it touches.

use opgen_model::{Spec, Timeline};

use super::change::{Change, differing};
use crate::project::Project;

pub fn changes(old: &Spec, new: &Spec) -> Vec<Change> {
    let mut changes = Vec::new();
    if let Some(dropped) = only_in(&old.timeline, &new.timeline) {
        changes.push(Change::new(true, format!("torch {dropped} was dropped from `all_version`")));
    }
    if let Some(added) = only_in(&new.timeline, &old.timeline) {
        changes.push(Change::new(false, format!("torch {added} was added to `all_version`")));
    }
    let mut setting = |breaking, name: &str, was: &str, is: &str| {
        if was != is {
            changes.push(Change::new(breaking, format!("the {name} changed from `{was}` to `{is}`")));
        }
    };
    let target = |spec: &Spec| if spec.package.is_some() { "extension" } else { "op-plugin" };
    setting(true, "target", target(old), target(new));
    if let (Some(was), Some(is)) = (&old.package, &new.package) {
        setting(true, "namespace", &was.namespace, &is.namespace);
        setting(true, "Python package", &was.name, &is.name);
        setting(false, "package's version", &was.version, &is.version);
    }
    let flavor = |spec: &Spec| spec.settings.flavor.map_or("detected", |flavor| flavor.name());
    setting(false, "flavor", flavor(old), flavor(new));
    changes
}

fn only_in(timeline: &Timeline, other: &Timeline) -> Option<String> {
    let versions = timeline.select(|version| !other.versions().contains(&version));
    (!versions.is_empty()).then(|| timeline.describe(versions))
}

/// `atb_ops.yaml` and `rules.yaml`, which say the same in every version.
pub fn side_file_changes(old: &Project, new: &Project) -> Vec<Change> {
    let atb = |project: &Project| {
        let functions = project.spec.atb_functions.iter();
        functions.map(|each| (each.public_name.clone(), each.implementation.clone())).collect()
    };
    let rules = |project: &Project| project.generator().printed_rules();
    let mut changes = differing(&atb(old), &atb(new), |name, was, is| {
        Change::new(is.is_none(), format!("ATB function `{name}` {}", fate(was, is)))
    });
    changes.extend(differing(&rules(old), &rules(new), |name, was, is| {
        Change::new(false, format!("shape rule `{name}` {}", fate(was, is)))
    }));
    changes
}

fn fate(was: Option<&String>, is: Option<&String>) -> &'static str {
    match (was, is) {
        (None, _) => "was added",
        (_, None) => "was removed",
        _ => "changed",
    }
}
