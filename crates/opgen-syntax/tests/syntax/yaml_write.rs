//! The YAML writer: what it writes reads back the same, here and in a second reader.

use opgen_syntax::yaml;
use proptest::collection::vec;
use proptest::prelude::*;
use serde_yaml::Value;

use crate::support::{Document, assert_same_data, seeded};

fn rewrite(text: &str) -> String {
    let mut out = String::new();
    for (key, value) in Document::read(text).clean().as_map().unwrap() {
        yaml::write_entry(&mut out, 0, key, value);
    }
    out
}

#[test]
fn what_pyyaml_would_misread_is_quoted() {
    for text in
        ["yes", "Off", "null", "~", "", "1_000", "2.10", "0o7", "1:30", "2024-01-01", "=", "<<", ".inf"]
    {
        assert_eq!(yaml::scalar(text), format!("'{text}'"));
    }
    let schema = "add.out(Tensor self, *, int[2] k=[1,1], Tensor(a!) out) -> Tensor(a!)";
    assert_eq!(yaml::scalar(schema), schema);
}

#[test]
fn values_keep_their_types() {
    let text = "a: true\nb: 'true'\nc: [1, '1', null, 'x, y']\nd:\n  e: {}\n  f: [{'g': h}]\n";
    assert_eq!(rewrite(text), text);
}

fn any_string() -> impl Strategy<Value = String> {
    prop_oneof![
        vec(any::<char>(), 0..12).prop_map(String::from_iter),
        "a?[ -~]{0,6}",
        r#"[a :#,'"\\\n\t\-?<\[\]{}\u{85}\u{a0}\u{2007}\u{2028}\u{feff}算]{0,6}"#,
    ]
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn any_string_reads_back_the_same(text in any_string()) {
        let scalar = yaml::scalar(&text);
        let written = format!("{scalar}: {scalar}\n");
        let expected = Value::Mapping([(text.as_str().into(), text.as_str().into())].into_iter().collect());
        prop_assert_eq!(&serde_yaml::from_str::<Value>(&written).unwrap(), &expected);
        assert_same_data(Document::read(&written).clean(), &expected);
    }

    #[test]
    fn nested_strings_survive_rewriting(text in any_string()) {
        let scalar = yaml::scalar(&text);
        let original = format!("a:\n  {scalar}: {scalar}\nb:\n- {scalar}\n- {scalar}: {scalar}\n");
        let expected: Value = serde_yaml::from_str(&original).unwrap();
        let written = rewrite(&original);
        prop_assert_eq!(&serde_yaml::from_str::<Value>(&written).unwrap(), &expected);
        assert_same_data(Document::read(&written).clean(), &expected);
    }
}
