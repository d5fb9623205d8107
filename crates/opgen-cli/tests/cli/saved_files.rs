//! Files as editors and people save them give the clean file's output; absurd ones are refused.

use crate::support::{BASE, FUNCTIONS, Project};

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(bytes).collect()
}

#[test]
fn encodings_and_line_breaks_change_nothing() {
    type Save = fn(&str) -> Vec<u8>;
    let ways: [(&str, Save); 8] = [
        ("BOM", |text| format!("\u{feff}{text}").into()),
        ("CRLF", |text| text.replace('\n', "\r\n").into()),
        ("UTF-16LE", |text| utf16(text, u16::to_le_bytes)),
        ("UTF-16BE", |text| utf16(text, u16::to_be_bytes)),
        ("GBK", |text| [b"# \xcb\xe3\xd7\xd3\n", text.as_bytes()].concat()),
        ("no-break spaces", |text| text.replace(", ", ",\u{a0}").into()),
        ("trailing spaces", |text| text.replace('\n', "  \n").into()),
        ("document markers", |text| format!("---\n{text}...").into()),
    ];
    let clean = Project::base().generate("");
    for (way, save) in ways {
        let project = Project::empty();
        BASE.iter().for_each(|(name, text)| project.spec(name, save(text)));
        assert!(project.generate("") == clean, "{way}");
    }
}

#[test]
fn a_file_that_is_not_unicode_gets_a_warning_at_the_line_that_shows_it() {
    const GBK: &[u8] = b"// \xcb\xe3\xd7\xd3\n";
    let project = Project::empty();
    project.run("new .").exits(0);
    project.spec("opgen.yaml", project.read("specs/opgen.yaml") + "templates: patched\n");
    project.spec("kernels/square.asc", [GBK, &project.bytes("specs/kernels/square.asc")].concat());
    for path in ["csrc/mine.cpp", "patched/common/redirect.cpp.j2", "kernels/unused.h"] {
        project.spec(path, GBK);
    }
    project.spec("rules.yaml", ["# 规则\n#".as_bytes(), GBK].concat());
    let run = project.run("generate specs").exits(0);
    let places: Vec<_> =
        run.stderr.lines().filter_map(|line| line.trim().strip_prefix("--> specs/")).collect();
    assert_eq!(
        places,
        [
            "rules.yaml:2:5",
            "kernels/square.asc:1:4",
            "patched/common/redirect.cpp.j2:1:4",
            "csrc/mine.cpp:1:4"
        ]
    );
    assert_eq!(run.stderr.matches("was read as GBK").count(), 4, "{}", run.stderr);
    project.spec("opgen.yaml", project.read("specs/opgen.yaml") + "allow: [legacy-encoding]\n");
    project.run("check specs --deny-warnings").exits(0);
}

#[test]
fn an_error_from_a_misreading_comes_with_the_encoding() {
    let project = Project::base();
    project.spec("rules.yaml", ["# 自定义算子的规则，请勿修改\n# ".as_bytes(), b"\xff\x1b\n"].concat());
    project
        .run("generate specs")
        .exits(1)
        .says("error[invalid-encoding]")
        .says("was read as")
        .says("rules.yaml:2:3");
}

#[test]
fn sources_are_copied_byte_for_byte() {
    let project = Project::empty();
    project.run("new .").exits(0);
    let kernel = project.read("specs/kernels/square.asc");
    let crlf = format!("// no\u{a0}break\n{kernel}").replace('\n', "\r\n").into_bytes();
    let gbk = [b"// \xcb\xe3\xd7\xd3\n", kernel.as_bytes()].concat();
    // No compiler reads a mark in the middle of a file, or UTF-16.
    let (marked, wide) = (format!("\u{feff}{kernel}").into_bytes(), utf16(&kernel, u16::to_le_bytes));
    for (saved, copied) in
        [(&crlf, &crlf[..]), (&gbk, &gbk), (&marked, kernel.as_bytes()), (&wide, kernel.as_bytes())]
    {
        let copies = [
            ("kernels/square.asc", "csrc/kernels/sources/square.asc"),
            ("csrc/a.h", "csrc/hand_written/a.h"),
        ];
        copies.iter().for_each(|(source, _)| project.spec(source, saved));
        project.generate("");
        for (source, copy) in copies {
            let end = [format!("\n#line 1 \"{source}\"\n").as_bytes(), copied].concat();
            assert!(project.bytes(&format!("generated/{copy}")).ends_with(&end), "{copy}");
        }
    }
}

#[test]
fn other_spellings_change_nothing() {
    let project = Project::base();
    let clean = project.generate("");
    for (old, new) in [
        ("(Tensor signal, int count,", " ( Tensor  signal,int count ,"),
        ("symint:", "quant:\nautograd: []\nsymint:"),
        ("op_api: [v2.6, newest]", "op_api: &recent [v2.6, newest]"),
        ("op_api: [v2.6, newest]", "op_api: *recent"),
        ("{size: grad, dtype: grad}", "{<<: {size: grad, dtype: weight}, dtype: grad}"),
        ("v2.7, v2.8, v2.10\n", "[v2.7, newest]\n"),
    ] {
        project.edit(FUNCTIONS, old, new);
        assert!(project.generate("") == clean, "{new}");
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    let doubling = (1..40).map(|level| format!("k{level}: &k{level} [*k{0}, *k{0}]\n", level - 1));
    let functions = BASE[0].1;
    for text in [
        "#".repeat(opgen_syntax::limits::FILE_BYTES + 1),
        format!("custom: {}", "[".repeat(5000)),
        format!("k0: &k0 [x]\n{}", doubling.collect::<String>()),
        functions.replace("int count", &format!("int{} count", "[]".repeat(5000))),
        functions.replace("size: image", &format!("size: {}image{}", "(".repeat(5000), ")".repeat(5000))),
    ] {
        let project = Project::base();
        project.spec(FUNCTIONS, text);
        project.run("generate specs").exits(1).says("error[limit-exceeded]");
    }
}
