//! Changes to the specs as a whole. Each touches every op, and is said once.

use opgen_model::{Spec, Timeline};

use super::change::Change;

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

/// The names in `atb_ops.yaml`, which are the same in every version.
pub fn atb_changes(old: &Spec, new: &Spec) -> Vec<Change> {
    let implementation = |spec: &Spec, name: &str| {
        spec.atb_functions
            .iter()
            .find(|each| each.public_name == name)
            .map(|each| each.implementation.clone())
    };
    let kept_or_removed = old.atb_functions.iter().filter_map(|was| {
        let name = &was.public_name;
        match implementation(new, name) {
            None => Some(Change::new(true, format!("ATB function `{name}` was removed"))),
            Some(is) if is == was.implementation => None,
            Some(is) => Some(Change::new(false, format!("ATB function `{name}` now calls `{is}`"))),
        }
    });
    let added = new.atb_functions.iter().filter(|is| implementation(old, &is.public_name).is_none());
    kept_or_removed
        .chain(added.map(|is| Change::new(false, format!("ATB function `{}` was added", is.public_name))))
        .collect()
}
