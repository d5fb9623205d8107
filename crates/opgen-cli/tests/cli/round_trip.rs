//! A prototype that is imported comes back out of `generate` as it went in.

use serde_json::Value;

use crate::support::Project;

pub fn assert_comes_back(text: &str) {
    for language in ["ascendc", "tbe-dsl", "tik", "aicpu"] {
        let project = Project::empty();
        project.write("op.json", text);
        project.run(&format!("import op.json --into specs --language {language}")).exits(0);
        assert!(
            project
                .diagnostics("")
                .iter()
                .any(|found| found["message"].to_string().contains("still needs its `size`"))
        );
        let files = project.generate("");
        for op in serde_json::from_str::<Vec<Value>>(text).unwrap() {
            let back: Value =
                serde_json::from_str(&files[&format!("cann/prototypes/{}.json", op["op"].as_str().unwrap())])
                    .unwrap();
            for key in ["op", "input_desc", "output_desc", "attr"] {
                assert_eq!(back[0][key], op[key], "{language}");
            }
        }
    }
}
