//! Which version's ops are built against the installed torch.

use opgen_model::Version;
use opgen_project::Project;

use crate::host::Python;
use crate::terminal;

/// It is the installed version, or the nearest that the specs list, unless the user chose one. `flag` is `--torch`.
pub fn version_to_build(flag: Option<Version>, project: &Project, python: &Python) -> Version {
    let Some(installed) = python.torch_version().filter(|_| flag.is_none()) else { return project.torch };
    let nearest = project.spec.timeline.nearest(installed);
    // A fork's sources choose by the version too, so in a checkout it has to be that of the headers that they get.
    let suits_checkout = project.checkout.is_some() && nearest == installed;
    if project.is_torch_chosen && !suits_checkout { project.torch } else { nearest }
}

/// Says so if `built` stands in for a torch that the specs do not list.
pub fn warn_of_stand_in(built: Version, project: &Project, python: &Python) {
    if let Some(installed) = python.torch_version()
        && !project.spec.timeline.versions().contains(&installed)
    {
        terminal::warning(&format!(
            "the specs do not list torch {installed}, so {} stands in for it; add {} to `all_version`",
            built.tag(),
            installed.tag()
        ));
    }
}
