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
fn no_comment_gets_a_warning_for_its_encoding() {
    const GBK: &[u8] = b"// \xcb\xe3\xd7\xd3\n";
    let project = Project::empty();
    project.run("new .").exits(0);
    project.spec("kernels/square.asc", [GBK, &project.bytes("specs/kernels/square.asc")].concat());
    project.spec("csrc/mine.cpp", GBK);
    project.spec("rules.yaml", ["# 规则\n#".as_bytes(), GBK].concat());
    project.run("check specs --deny-warnings").exits(0);
}

#[test]
fn a_docstring_is_right_or_refused() {
    let project = Project::empty();
    let with_summary = |summary: &[u8]| {
        let entry =
            "all_version: [v2.10]\ncustom:\n  - func: npu_a(Tensor x) -> Tensor\n    op_api: all_version\n";
        project.spec(FUNCTIONS, [entry.as_bytes(), b"    doc:\n      summary: ", summary, b"\n"].concat());
        project.run("generate specs")
    };
    with_summary(b"\xb7\xb5\xbb\xd8\xca\xe4\xc8\xeb\xb5\xc4\xcf\xe0\xb7\xb4\xca\xfd")
        .exits(0)
        .says("read as GBK");
    assert!(project.files("generated").values().any(|text| text.contains("返回输入的相反数")));
    // The same in Big5.
    let big5 = b"\xaa\xf0\xa6\x5e\xbf\xe9\xa4\x4a\xaa\xba\xac\xdb\xa4\xcf\xbc\xc6";
    with_summary(big5).exits(1).says("not UTF-8").says("op_plugin_functions.yaml:6:16");
}

#[test]
fn a_header_that_is_read_again_and_again_is_refused_unless_it_has_a_guard() {
    let project = Project::empty();
    project.run("new .").exits(0);
    let table = format!("/* {} */\n", "x".repeat(100_000));
    let includes = "#include \"table.h\"\n".repeat(50);
    project.spec("kernels/square.asc", includes + &project.read("specs/kernels/square.asc"));
    project.spec("kernels/table.h", &table);
    project.run("check specs").exits(1).says("error[limit-exceeded]").says("square.asc:13:");
    project.spec("kernels/table.h", format!("#pragma once\n{table}"));
    project.run("check specs").exits(0);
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
