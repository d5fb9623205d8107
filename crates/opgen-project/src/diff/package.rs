//! Changes to the specs as a whole. Each is said once, however many ops it touches.

use opgen_model::{Features, Model, Settings, Soc, Target, Timeline};
use opgen_syntax::{Text, listed};

use super::change::{Change, differing, fate};
use super::kernel::{Words, assignments, reworded};
use crate::project::Project;

pub fn changes(old: &Model, new: &Model) -> Vec<Change> {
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
    let target = |spec: &Model| if spec.target.is_fork() { "op-plugin" } else { "extension" };
    setting(true, "target", target(old), target(new));
    if let (Target::Package(was), Target::Package(is)) = (&old.target, &new.target) {
        setting(true, "namespace", &was.namespace, &is.namespace);
        setting(true, "Python package", &was.name, &is.name);
        setting(false, "package's version", &was.version, &is.version);
    }
    let flavor = |spec: &Model| spec.settings.flavor.map_or("detected", |flavor| flavor.name());
    setting(false, "flavor", flavor(old), flavor(new));
    changes
}

/// Compares the `soc` of the settings or of an op. An empty list sets no limit.
pub fn soc_change(old: &[Soc], new: &[Soc]) -> Option<Change> {
    let covers = |wide: &[Soc], narrow: &[Soc]| {
        wide.is_empty() || !narrow.is_empty() && narrow.iter().all(|soc| wide.contains(soc))
    };
    let spelt = |socs: &[Soc]| match socs {
        [] => "no limit".to_owned(),
        socs => listed(socs.iter().map(|soc| soc.name)),
    };
    let message = format!("`soc` changed from {} to {}", spelt(old), spelt(new));
    (!covers(new, old) || !covers(old, new)).then(|| Change::new(!covers(new, old), message))
}

fn only_in(timeline: &Timeline, other: &Timeline) -> Option<String> {
    let versions = timeline.select(|version| !other.versions().contains(&version));
    (!versions.is_empty()).then(|| timeline.describe(versions))
}

/// Lists the changes that are known only for specs that pass the checks.
pub fn checked_changes(old: &Project, new: &Project) -> Vec<Change> {
    let atb = |project: &Project| {
        let functions = project.spec.atb_functions.iter();
        functions.map(|function| (function.public_name.clone(), function.implementation.clone())).collect()
    };
    let rules = |project: &Project| opgen_emit::printed_rules(&project.context());
    let mut changes = differing(&atb(old), &atb(new), |name, was, is| {
        Change::new(is.is_none(), format!("ATB function `{name}` {}", fate(was, is)))
    });
    changes.extend(differing(&rules(old), &rules(new), |name, was, is| {
        Change::new(false, format!("shape rule `{name}` {}", fate(was, is)))
    }));
    // Without the setting, kernels are still built for some SoCs.
    if old.spec.settings.socs() != new.spec.settings.socs() {
        changes.extend(soc_change(&old.context().socs(), &new.context().socs()));
    }
    changes.extend(reworded("", settings(&old.spec.settings), settings(&new.spec.settings)));
    changes
}

/// The settings that nothing above compares. Every field is named, so that a new one cannot be forgotten.
fn settings(settings: &Settings) -> Words<11> {
    let Settings {
        target: _,
        namespace: _,
        package: _,
        binding,
        version: _,
        soc: _,
        flavor: _,
        kernel_includes,
        kernel_defines,
        kernel_flags,
        torch,
        out,
        api_pages,
        shards,
        templates,
        // These only choose among warnings.
        warn_for: _,
        allow: _,
        deny: _,
    } = settings;
    let macros = assignments(&kernel_flags.defines).into_iter().map(|define| format!("-D{define}"));
    let sources = binding.iter().flat_map(|keys| &keys.sources.0);
    let includes = binding.iter().flat_map(|keys| &keys.includes).flat_map(|folders| &folders.0);
    [
        ("the binding's `sources`", sources.map(Text::to_string).collect()),
        ("the binding's `includes`", includes.map(Text::to_string).collect()),
        ("the binding's `defines`", binding.iter().flat_map(|keys| assignments(&keys.defines.0)).collect()),
        (
            "`kernel_includes`",
            kernel_includes.iter().flat_map(|folders| &folders.0).map(Text::to_string).collect(),
        ),
        ("`kernel_defines`", assignments(&kernel_defines.0)),
        ("`kernel_flags`", kernel_flags.words.iter().cloned().chain(macros).collect()),
        ("`torch`", torch.iter().map(|torch| torch.value.to_string()).collect()),
        ("`out`", out.iter().map(Text::to_string).collect()),
        ("`api_pages`", api_pages.iter().map(Text::to_string).collect()),
        ("`shards`", shards.iter().map(|shards| shards.0.to_string()).collect()),
        ("`templates`", templates.iter().map(Text::to_string).collect()),
    ]
}

/// Compares two sides that are each in a fork, whose own generator may have changed between them.
pub fn detected_flavor(old: &Project, new: &Project) -> Option<Change> {
    let (was, is) = (old.context().features, new.context().features);
    let shards =
        if old.spec.settings.shards.or(new.spec.settings.shards).is_some() { is.shards } else { was.shards };
    let differs =
        old.spec.settings.flavor == new.spec.settings.flavor && Features { shards, ..was.clone() } != *is;
    let message =
        format!("the fork's own generator changed, from {} to {}", old.flavor_name(), new.flavor_name());
    differs.then(|| Change::new(false, message))
}
