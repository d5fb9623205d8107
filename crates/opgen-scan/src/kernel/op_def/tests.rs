//! Each part of an `OpDef` is read as its compiler reads it, or is seen to be unread.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Argument, OpDef};
use crate::kernel::{CodeFile, Invocation, host_side, preprocess};

const ATTR: &str = "Attr(\"s\").Int(1)";

/// Each key of `parts` is a place in the class below.
fn read(parts: &[(&str, &str)]) -> OpDef {
    let frame = "BEFORE\nnamespace ops { struct Op : OpDef { Op(const char* name PARAMETERS) : OpDef(name) INITIALIZERS {
        Input(\"x\");\nBODY\n}\nMEMBERS\n};\nAFTER\n}\nEND\n";
    let fill = |text: String, place: &str| {
        text.replace(place, parts.iter().find(|(key, _)| *key == place).map_or("", |(_, part)| part))
    };
    let places = ["BEFORE", "PARAMETERS", "INITIALIZERS", "BODY", "MEMBERS", "AFTER", "END"];
    let source = places.into_iter().fold(frame.to_owned(), fill).replace("ATTR", ATTR);
    let mut sources = opgen_syntax::Sources::default();
    let files = [("op.cpp", &*source), ("own.h", "constexpr int own = 1;")]
        .map(|(path, text)| (path.to_owned(), Arc::new(CodeFile::new(sources.add(path, text), text))));
    let invocation =
        Invocation { prelude: "#define GIVEN 1\n", sources: &["op.cpp".to_owned()], include_folders: &[] };
    host_side(&preprocess(&invocation, &BTreeMap::from(files))).definitions.remove(0)
}

fn is_refused(parts: &[(&str, &str)]) -> bool {
    let definition = read(parts);
    !definition.undecided.is_empty() || definition.unread.iter().any(|it| it.reaches_definition)
}

/// The number or the string that `given` is read as.
fn default(given: &str, parts: &[(&str, &str)]) -> Option<String> {
    let first = parts.iter().find(|(key, _)| *key == "BODY").map_or("", |(_, part)| part);
    let body = format!("{first} Attr(\"s\").Int({given});");
    let definition = read(&[&[("BODY", &*body)], parts].concat());
    match &definition.chains.last().unwrap()[1].arguments[..] {
        [Argument::Quoted(text)] => Some(text.to_string()),
        [Argument::Word(word)] => word.parse::<i64>().ok().map(|number| number.to_string()),
        [_] => None,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_condition_that_only_a_compiler_can_decide_is_reported() {
    let before = "#define BIG INT64_MAX\n#if INT64_MAX\n#define WIDE\n#endif\n#define TWO (GIVEN + 1)";
    let under =
        |condition| is_refused(&[("BEFORE", before), ("BODY", &format!("#{condition}\nATTR;\n#endif"))]);
    for condition in [
        "if __has_include(\"register/op_def_registry.h\")",
        "if __has_include(<vector>)",
        "if INT64_MAX > 0",
        "if !INT64_MAX",
        "if 0\n#elif BIG",
        "ifdef INT64_MAX",
        "ifdef WIDE",
        "if defined(__aarch64__)",
    ] {
        assert!(under(condition), "{condition}");
    }
    for condition in [
        "if 0",
        "if TWO > 1",
        "ifdef SWITCH",
        "if defined(LEVEL) && LEVEL > 1",
        "if __has_include(\"own.h\")",
    ] {
        assert!(!under(condition), "{condition}");
    }
}

#[test]
fn a_macro_that_is_taken_to_be_undefined_is_reported() {
    let assumed = |before, body| read(&[("BEFORE", before), ("BODY", body)]).assumed.len();
    let guarded = "#ifdef SWITCH\nATTR;\n#endif";
    assert_eq!(assumed("", guarded), 1);
    assert_eq!(assumed("", "#if !defined(SWITCH)\nATTR;\n#endif"), 1);
    assert_eq!(assumed("#ifdef OTHER\n#define SWITCH\n#endif", guarded), 1);
    for before in ["#undef SWITCH", "#define SWITCH", "#ifndef GUARD\n#define GUARD\n#define SWITCH\n#endif"]
    {
        assert_eq!(assumed(before, guarded), 0, "{before}");
    }
    assert_eq!(assumed("#ifdef SWITCH\nvoid Log();\n#endif", ""), 0);
}

#[test]
fn such_a_condition_counts_only_where_the_definition_depends_on_it() {
    for (before, body) in [
        ("#if INT64_MAX\n#define D 1\n#else\n#define D 2\n#endif", "Attr(\"s\").Int(D);"),
        ("#if INT64_MAX\nconst int d = 1;\n#else\nconst int d = 2;\n#endif", "Attr(\"s\").Int(d);"),
        ("#if INT64_MAX\nconst int own = 2;\n#else\n#include \"own.h\"\n#endif", "Attr(\"s\").Int(own);"),
        (
            "const int d = 1;\n#if INT64_MAX\nnamespace ops { const int d = 2; }\n#endif",
            "Attr(\"s\").Int(d);",
        ),
        ("#if INT64_MAX\n#define ADD ATTR\n#else\n#define ADD\n#endif", "ADD;"),
    ] {
        assert!(is_refused(&[("BEFORE", before), ("BODY", body)]), "{before}");
        assert!(!is_refused(&[("BEFORE", before)]), "{before}");
    }
    assert!(!is_refused(&[("BEFORE", "#ifndef __CCE_KT_TEST__"), ("END", "#endif")]));
}

#[test]
fn a_call_in_an_initializer_or_an_argument_is_reported() {
    let more = ("MEMBERS", "int More() { ATTR; return 0; }");
    for parts in [
        &[("MEMBERS", "OpAttrDef& s = this->ATTR;")][..],
        &[("MEMBERS", "OpAttrDef& s{ATTR};")],
        &[("MEMBERS", "int k = 2 * More(); int More() { ATTR; return 0; }")],
        &[("INITIALIZERS", ", s(ATTR)")],
        &[("INITIALIZERS", ", k{Add(this)}")],
        &[("INITIALIZERS", ", k(More())"), more],
        &[("BODY", "AICore().SetTiling(More());"), more],
        &[("BODY", "std::vector<int> v(More(), 1);"), more],
        &[("BODY", "AICore().SetTiling((ATTR, Tile));")],
        &[("BODY", "std::vector<int> v; AICore().SetTiling(Grow(v));")],
    ] {
        assert!(is_refused(parts), "{parts:?}");
    }
    assert!(!is_refused(&[
        ("INITIALIZERS", ", k(1)"),
        ("BODY", "AICore().SetTiling(Tile).SetCheckSupport(Chosen(1));"),
        ("MEMBERS", "int k = 0; static int Tile() { return 0; } static Check Chosen(int) { return 0; }"),
    ]));
}

#[test]
fn a_name_is_never_taken_for_another_declaration() {
    let global = ("BEFORE", "constexpr int d = 1; namespace ops::other { constexpr int d = 2; }");
    assert_eq!(default("d", &[global]).as_deref(), Some("1"));
    let both = ("BEFORE", "constexpr int d = 1; namespace ops { constexpr int d = 2; }");
    assert_eq!(default("::d", &[both]).as_deref(), Some("1"));
    assert_eq!(default("d", &[both]).as_deref(), Some("2"));
    for parts in [
        &[("AFTER", "constexpr int d = 2;")][..],
        &[("MEMBERS", "enum { c, d = 2 };")],
        &[("MEMBERS", "static const int c = 0, d = 2;")],
        &[("MEMBERS", "const int d = 2;"), ("INITIALIZERS", ", d(3)")],
        &[("MEMBERS", "static constexpr char d[] = \"a\";")],
        &[("MEMBERS", "[[maybe_unused]] static const int d = 2;")],
        &[("PARAMETERS", ", int d = 4")],
        &[("BODY", "enum { d = 2 };")],
        &[("BODY", "using other::d;")],
        &[("BODY", "using namespace other;")],
    ] {
        assert_eq!(default("d", &[&[global], parts].concat()), None, "{parts:?}");
    }
}

#[test]
fn a_raw_string_is_read_or_unknown() {
    assert_eq!(default("R\"(ab)\"", &[]).as_deref(), Some("ab"));
    assert_eq!(default("R\"x()x\"", &[]).as_deref(), Some(""));
    assert_eq!(default("R\"(a\"b)\"", &[]), None);
}
