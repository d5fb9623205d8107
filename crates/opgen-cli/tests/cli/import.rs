//! `opgen import`: prototypes come back as they went in, and the file that it adds to keeps every byte.

use serde_json::{Value, json};

use crate::round_trip::assert_comes_back;
use crate::support::{FUNCTIONS, Project};

const EVERY_KIND: &str = include_str!("../../../../tests/operators/every_kind.json");
pub const TWICE: &str = r#"{
  "op": "Twice",
  "input_desc": [{"name": "x", "param_type": "required", "type": ["half"], "format": ["ND"]}],
  "output_desc": [{"name": "y", "type": "half", "format": "ND"}],
  "attr": [{"name": "axes", "param_type": "optional", "type": "list_int", "default_value": "[1, 2]"}]
}"#;

fn import(project: &Project, name: &str, text: impl AsRef<[u8]>) -> crate::support::Run {
    project.write(name, text);
    project.run(&format!("import {name} --into specs"))
}

#[test]
fn every_kind_of_operand_and_attribute_comes_back() {
    assert_comes_back(EVERY_KIND);
}

#[test]
fn a_prototype_is_read_however_it_was_saved() {
    let entry = |bytes: Vec<u8>| {
        let project = Project::empty();
        import(&project, "op.json", bytes).exits(0);
        project.read("specs/op_plugin_functions.yaml")
    };
    let clean = entry(TWICE.into());
    assert!(
        clean.contains("twice(Tensor x, int[] axes=[1,2]) -> Tensor")
            && clean.contains("{size: TODO, dtype: at::kHalf}")
    );
    let compact = serde_json::from_str::<Value>(TWICE).unwrap().to_string();
    let utf16 = format!("\u{feff}{TWICE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [TWICE.replace("  ", "\t").replace('\n', "\r\n").into(), compact.into(), utf16] {
        assert_eq!(entry(saved), clean);
    }
}

#[test]
fn a_malformed_prototype_gets_its_line_and_nothing_is_written() {
    let faults = [
        (r#""ND"]}],"#, r#""ND"]}]"#, "op.json:4:3", "not JSON"),
        (r#""op": "Twice""#, r#""op": "Tw/ice""#, "op.json:2:10", "not an identifier"),
        (r#""op": "Twice","#, "", "op.json:1:1", "needs `op`"),
        ("output_desc", "output_dsc", "op.json:4:4", "did you mean `output_desc`"),
        (r#"["half"]"#, r#"["hlaf"]"#, "op.json:3:68", "did you mean `half`"),
        (r#"["half"]"#, "[]", "op.json:3:28", "empty `type`"),
        (r#", "format": "ND""#, "", "op.json:4:19", "needs `format`"),
        (r#""required""#, r#""requird""#, "op.json:3:46", "did you mean `required`"),
        ("list_int", "list_long", "op.json:5:64", "not a type of attribute"),
        ("[1, 2]", "[1, a]", "op.json:5:", "cannot be the default"),
        (r#""y", "type": "half""#, r#""x", "type": "int8""#, "op.json:4:29", "differs from the input"),
        (
            r#"["half"], "format": ["ND"]"#,
            r#"["half", "int8"], "format": ["ND", "NC", "CN"]"#,
            "op.json:3:28",
            "2 dtypes and 3 formats",
        ),
    ];
    for (old, new, place, message) in faults {
        let project = Project::empty();
        assert!(TWICE.contains(old), "{old}");
        import(&project, "op.json", TWICE.replacen(old, new, 1))
            .exits(1)
            .says(place)
            .says(message)
            .says("1 error,");
        assert!(!project.path("specs").exists());
    }
}

#[test]
fn entries_are_added_after_the_last_custom_op() {
    const OP: &str = "- func: old(Tensor x) -> Tensor\n  op_api: all_version  # why\n  # more on it\n";
    let indented: String = OP.lines().map(|line| format!("    {line}\n")).collect();
    let layouts = [
        (format!("custom:  # ours\n{indented}"), "\n# The sizes.\nsymint: []\n"),
        (format!("custom:\n{OP}"), "# The sizes.\nsymint:\n"),
        ("custom:\n".to_owned(), "official:\n"),
        ("official: []\n".to_owned(), ""),
    ];
    for ((before, after), newline) in layouts.iter().flat_map(|layout| [(layout, "\n"), (layout, "\r\n")]) {
        let [before, after] = [&format!("\u{feff}# 算子\nall_version: [v2.7]\n{before}"), *after]
            .map(|text| text.replace('\n', newline));
        let project = Project::empty();
        project.spec(FUNCTIONS, format!("{before}{after}"));
        import(&project, "op.json", TWICE).exits(0);
        let text = project.read("specs/op_plugin_functions.yaml");
        let added = text
            .strip_prefix(&before)
            .and_then(|rest| rest.strip_suffix(&after))
            .unwrap_or_else(|| panic!("{text}"));
        assert!(
            added.contains("type: Twice") && added.matches('\n').count() == added.matches(newline).count()
        );

        import(&project, "op.json", TWICE).exits(0).says("already have `Twice`");
        assert_eq!(project.read("specs/op_plugin_functions.yaml"), text);
        assert!(!project.path("specs/opgen.yaml").exists());
    }
    let project = Project::empty();
    project.spec(FUNCTIONS, "all_version: [v2.7]\ncustom: []  # none yet");
    import(&project, "op.json", TWICE).exits(0);
    assert!(
        project.read("specs/op_plugin_functions.yaml").contains("\ncustom:  # none yet\n  - func: twice(")
    );
}

#[test]
fn the_file_keeps_its_encoding_and_line_breaks() {
    const TEXT: &str = "# 算子\nall_version: [v2.7]\ncustom: []  # 算子\n";
    let ways: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.replace('\n', "\r").into(),
        |text| text.split("算子").map(str::as_bytes).collect::<Vec<_>>().join(&b"\xcb\xe3\xd7\xd3"[..]),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    let imported = |bytes: Vec<u8>| {
        let project = Project::empty();
        project.spec(FUNCTIONS, bytes);
        import(&project, "op.json", TWICE).exits(0);
        project.bytes("specs/op_plugin_functions.yaml")
    };
    let clean = String::from_utf8(imported(TEXT.into())).unwrap();
    ways.iter().for_each(|save| assert!(imported(save(TEXT)) == save(&clean)));
}

#[cfg(unix)]
#[test]
fn sources_behind_a_link_are_seen_and_kept() {
    let project = Project::empty();
    import(&project, "op.json", TWICE).exits(0);
    std::fs::rename(project.path("specs/kernels/twice"), project.path("shared")).unwrap();
    project.link("specs/kernels/twice", "../../shared");
    project.link("specs/kernels/loop", "../..");
    project.write("shared/twice.cpp", project.read("shared/twice.cpp") + "// mine\n");
    let before = project.files("shared");
    import(&project, "op.json", TWICE.replace("Twice", "Other")).exits(0).says("wrote 3 files");
    project.run("generate specs --scaffold").exits(0);
    assert!(project.files("shared") == before);

    // A revision is read in the same way.
    project.write("shared/tiling.cpp", "");
    for line in ["init", "add specs shared", "-c user.name=t -c user.email=t commit -m t"] {
        crate::support::Run::of(project.program("git").args(line.split(' '))).exits(0);
    }
    for command in ["check specs", "diff HEAD:specs HEAD:specs"] {
        project.run(command).exits(1).says("`kernels/twice` has no tiling function");
    }
}

#[test]
fn an_import_that_would_break_the_specs_is_refused() {
    let project = Project::empty();
    let text = "all_version: [v2.7]\ncustom:\n  - func: twice(Tensor x) -> Tensor\n    op_api: all_version\n";
    project.spec(FUNCTIONS, text);
    import(&project, "op.json", TWICE).exits(1).says("duplicate-entry");
    assert_eq!(project.files("specs").into_values().collect::<Vec<_>>(), [text]);
}

#[test]
fn schemas_come_from_cpp() {
    let source = r#"
        TORCH_LIBRARY_FRAGMENT(rec, m) {
            // m.def("retired(Tensor x) -> Tensor");
            m.def("pad(Tensor x, "
                  "    str mode=\"zero\") -> Tensor");
            m.def(TORCH_SELECTIVE_SCHEMA("other::fill(Tensor! x) -> ()"));
            m.def("inferred", &inferred);
        }
        TORCH_LIBRARY_FRAGMENT(fbgemm, m) { m.def(R"(pad(Tensor x, str mode="zero") -> Tensor)"); }
        PYBIND11_MODULE(rec, m) { m.def("helper", &helper); }
    "#;
    let project = Project::empty();
    import(&project, "ops.cpp", source).exits(0).says("ops.cpp:7:19").says("imported 2 ops");
    assert!(project.read("specs/opgen.yaml").contains("namespace: rec\n"));
    let entries: Value = serde_yaml::from_str(&project.read("specs/op_plugin_functions.yaml")).unwrap();
    let entry = |func, library| json!({ "func": func, "op_api": "all_version", "bind": [{ "name": library, "define": true }] });
    let expected = [
        entry("pad(Tensor x, str mode=\"zero\") -> Tensor", "fbgemm"),
        entry("fill(Tensor! x) -> ()", "other"),
    ];
    assert_eq!(entries["custom"], json!(expected));
    assert!(project.diagnostics("").iter().all(|found| found["code"] == "missing-body"));

    import(&project, "ops.cpp", source.replace("Tensor! x", "Tensr x")).exits(1).says("ops.cpp:6:");
    import(&project, "ops.cpp", "int main() {}").exits(1).says("no `m.def");
}
