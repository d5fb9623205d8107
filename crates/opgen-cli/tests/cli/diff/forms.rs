//! The human and the Markdown form.

use super::twins;
use crate::support::{BASE, FUNCTIONS, Project};

#[test]
fn both_forms_of_one_review() {
    let project = twins(&BASE);
    project.edit(FUNCTIONS, "int count, str", "int count, *, str");
    project.edit(FUNCTIONS, "dtype: at::kInt", "dtype: at::kLong");
    project.edit(FUNCTIONS, "Blends an image.", "Mixes an image.");
    for format in ["human", "markdown"] {
        let run = project.run(&format!("diff old specs --format {format}")).exits(1);
        insta::with_settings!({ snapshot_path => ".", prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(format, run.stdout);
        });
    }
    assert_eq!(project.run("diff old old").exits(0).stdout, "no changes\n");
}

#[test]
fn text_from_specs_stays_text() {
    let project = twins(&BASE);
    project.edit(FUNCTIONS, "summary: Blends an image.", "summary: \"Blends.\\n````\\n</details>\"");
    project.edit("deprecated.yaml", "torch.topk", "\"a`b <i>\\n# c` <b>*d*\"");
    project
        .run("diff old specs --format markdown")
        .exits(0)
        .prints("\n`````diff\n")
        .prints("- deprecated in favour of `` a`b <i> # c `` \\<b\\>\\*d\\*\\` (v2.7 to v2.10)\n");
}

#[test]
fn a_large_review_fits_in_one_comment_and_keeps_what_breaks() {
    let specs = |names: &mut dyn Iterator<Item = String>| {
        let entry = |name| format!("  - func: {name}(Tensor x) -> Tensor\n    op_api: all_version\n");
        format!("all_version: [v2.7]\ncustom:\n{}", names.map(entry).collect::<String>())
    };
    let project = Project::empty();
    project.write(&format!("old/{FUNCTIONS}"), specs(&mut ["npu_zeta".to_owned()].into_iter()));
    let review_of = |count| {
        project.spec(FUNCTIONS, specs(&mut (0..count).map(|number| format!("npu_added_{number}"))));
        let run = project.run("diff old specs --format markdown").exits(1);
        assert!(run.stdout.len() < 65_536, "{}", run.stdout.len());
        assert_eq!(run.stdout.matches("<details>").count(), run.stdout.matches("</details>").count());
        run.prints("`npu_zeta`\n\n- **Breaking:** removed").prints("no room here for the generated code of")
    };
    assert_eq!(review_of(200).prints("<details>").stdout.matches("- added to").count(), 200);
    review_of(1000).prints("more ops (0 with a breaking change)");
}
