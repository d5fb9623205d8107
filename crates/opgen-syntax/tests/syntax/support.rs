//! What the tests share: the seeded configuration, and ways to read a string as a file.

use opgen_syntax::yaml::{self, Node, Value};
use opgen_syntax::{Code, Diagnostic, Diagnostics, Sources, Span};
use proptest::test_runner::{Config, RngSeed};

/// The same cases on every run, and no files left behind.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(910), failure_persistence: None, ..Config::default() }
}

/// A file after the YAML reader has been through it.
pub struct Document {
    pub sources: Sources,
    pub root: Option<Node>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Document {
    pub fn read(bytes: impl AsRef<[u8]>) -> Self {
        let (mut sources, mut report) = (Sources::default(), Diagnostics::default());
        let file = sources.add_bytes("spec.yaml", bytes.as_ref(), &mut report);
        let root = file.and_then(|file| yaml::read(&sources, file, &mut report));
        Self { sources, root, diagnostics: report.into_sorted() }
    }

    /// The root of a file that must have no faults.
    #[track_caller]
    pub fn clean(&self) -> &Node {
        assert!(self.diagnostics.is_empty(), "{}", self.diagnostics[0].render(&self.sources, false));
        self.root.as_ref().expect("a file without faults has a root")
    }

    pub fn written(&self, span: Span) -> &str {
        &self.sources.text(span.file)[span.range()]
    }

    /// Each diagnostic's code and line.
    pub fn faults(&self) -> Vec<(Code, usize)> {
        self.diagnostics.iter().map(|fault| (fault.code, self.sources.position(fault.span).line)).collect()
    }
}

/// Asserts that a tree holds what `serde_yaml` read, in the same order.
pub fn assert_same_data(ours: &Node, theirs: &serde_yaml::Value) {
    use serde_yaml::Value as Theirs;
    match (&ours.value, theirs) {
        (_, Theirs::Null) => assert!(ours.is_null(), "{ours:?}"),
        (_, Theirs::Bool(value)) => assert_eq!(ours.as_bool(), Some(*value)),
        (_, Theirs::String(value)) => assert_eq!(ours.as_text().map(|text| text.as_str()), Some(&**value)),
        (Value::Scalar { text, plain: true }, Theirs::Number(value)) => {
            assert_eq!(text.parse().ok(), value.as_f64());
        }
        (Value::List(items), Theirs::Sequence(others)) => {
            assert_eq!(items.len(), others.len());
            items.iter().zip(others).for_each(|(item, other)| assert_same_data(item, other));
        }
        (Value::Map(entries), Theirs::Mapping(others)) => {
            assert_eq!(entries.len(), others.len());
            for ((key, value), (other_key, other)) in entries.iter().zip(others) {
                assert_eq!(Some(key.as_str()), other_key.as_str());
                assert_same_data(value, other);
            }
        }
        _ => panic!("{ours:?} is not {theirs:?}"),
    }
}
