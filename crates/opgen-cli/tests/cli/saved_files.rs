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
