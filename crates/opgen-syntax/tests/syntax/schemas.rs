//! The schema parser and printer.

use opgen_syntax::schema::{self, Alias, Argument, At, BaseType, Kind, Literal, Return, Schema, Type};
use opgen_syntax::{Code, limits};
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;

use crate::support::seeded;

fn parse(text: &str) -> Schema {
    schema::parse(&text.into()).unwrap_or_else(|fault| panic!("{text}: {}", fault.message))
}

#[test]
fn canonical_schemas_print_as_written() {
    for text in [
        "f() -> ()",
        "npu::add.out(Tensor self, *, Scalar alpha=1, Tensor(a!) out) -> Tensor(a!)",
        "split(Tensor(a -> *) self, SymInt[2] sizes=[0,-1]) -> Tensor(a)[]",
        "f(Tensor?[] indices, int[1]? dim=None, Tensor[](a|b!) all, Tensor! x) -> (Tensor y, int)",
        r#"f(str a="x, y)", str b='\'', float eps=1e-05, int reduction=Mean, bool c=False) -> Tensor out"#,
    ] {
        assert_eq!(parse(text).to_string(), text);
    }
}

#[test]
fn suffixes_apply_from_left_to_right() {
    let schema = parse("f(Tensor?[] a, int[2]? b) -> ()");
    assert_eq!(schema.arguments[0].ty, Type::List(Type::Optional(Type::TENSOR.into()).into(), None));
    let pair = Type::List(Type::Base(BaseType::Int).into(), Some(2));
    assert_eq!(schema.arguments[1].ty, Type::Optional(pair.into()));
}

#[test]
fn kinds_follow_torchgen() {
    for (text, kind) in [
        ("add(Tensor self) -> Tensor", Kind::Functional),
        ("add_.Tensor(Tensor(a!) self) -> Tensor(a!)", Kind::InPlace),
        ("__ior__(Tensor(a!) self) -> Tensor(a!)", Kind::InPlace),
        ("__or__(Tensor self) -> Tensor", Kind::Functional),
        ("trig(Tensor x, Tensor(a!) sine) -> Tensor", Kind::Functional),
        ("add.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)", Kind::Out),
    ] {
        assert_eq!(parse(text).kind(), kind, "{text}");
    }
}

#[test]
fn faults_point_at_the_slip() {
    for (text, code, marked, says) in [
        ("f(Tensor x)", Code::SchemaSyntax, "", "`->`"),
        ("f(Tensor x Tensor y) -> ()", Code::SchemaSyntax, "Tensor", "`,` or `)`"),
        ("f(Tensor x,) -> ()", Code::SchemaSyntax, ")", "a type"),
        ("f(Tensor x, *) -> ()", Code::SchemaSyntax, ")", "keyword-only"),
        ("f(*, int a, *, int b) -> ()", Code::SchemaSyntax, "*", "a type"),
        ("f(Tensor?? x) -> ()", Code::SchemaSyntax, "?", "already optional"),
        ("f(int a=) -> ()", Code::SchemaSyntax, ")", "a default value"),
        ("f(float a=1e) -> ()", Code::SchemaSyntax, "1e", "a default value"),
        ("f(str a='x) -> ()", Code::SchemaSyntax, "", "a closing quote"),
        ("f(int[99999999999] a) -> ()", Code::SchemaSyntax, "99999999999", "a size"),
        ("f() -> Tensor, Tensor", Code::SchemaSyntax, ",", "the end of the schema"),
        ("f(Tensro x) -> ()", Code::UnknownType, "Tensro", "did you mean `Tensor`"),
        ("f(int64_t x) -> ()", Code::UnknownType, "int64_t", "`int`"),
        ("f(at::Tensor x) -> ()", Code::UnknownType, "at::Tensor", "`Tensor`"),
        ("f(Tensor x，Tensor y) -> ()", Code::LookalikeCharacter, "，", "ASCII `,`"),
    ] {
        let fault = schema::parse(&text.into()).expect_err(text);
        assert_eq!((fault.code, &text[fault.span.range()]), (code, marked), "{text}");
        let words = format!("{} {}", fault.message, fault.help.unwrap_or_default());
        assert!(words.contains(says), "{text}: {words}");
    }
}

#[test]
fn limits_are_exact() {
    let check = |limit: usize, make: fn(usize) -> String| {
        parse(&make(limit));
        assert_eq!(schema::parse(&make(limit + 1).as_str().into()).unwrap_err().code, Code::LimitExceeded);
    };
    check(limits::TYPE_DEPTH, |n| format!("f(int{} a) -> ()", "[]".repeat(n)));
    check(limits::TYPE_DEPTH, |n| format!("f(int[] a={}{}) -> ()", "[".repeat(n), "]".repeat(n)));
    check(limits::ARGUMENTS, |n| format!("f({}) -> ()", vec!["int a"; n].join(", ")));
}

const NAME: &str = "[a-z_][a-zA-Z0-9_]{0,6}";

fn annotated_type() -> impl Strategy<Value = (Type, Option<Box<Alias>>)> {
    let suffixes = vec((any::<bool>(), option::of(0..9_u32)), 0..4);
    let sets = |count| vec("[a-c*]", count);
    let alias = option::weighted(0.3, (sets(0..3), any::<bool>(), sets(0..2), 0..4_usize));
    (select(BaseType::ALL), suffixes, alias).prop_map(|(base, suffixes, alias)| {
        // An annotation stands after the base type or a list, and never after `?`.
        let mut positions = vec![0];
        let ty = suffixes.iter().zip(1..).fold(Type::Base(base), |ty, (&(optional, size), position)| {
            if optional && !ty.is_optional() {
                Type::Optional(ty.into())
            } else {
                positions.push(position);
                Type::List(ty.into(), size)
            }
        });
        let alias = alias.map(|(sets, writes, after, position)| Alias {
            writes: writes || sets.is_empty(),
            sets_after: if sets.is_empty() { Vec::new() } else { after },
            sets,
            position: positions[position % positions.len()],
        });
        (ty, alias.map(Box::new))
    })
}

fn literal() -> impl Strategy<Value = Literal> {
    let leaf = prop_oneof![
        Just(Literal::None),
        any::<bool>().prop_map(Literal::Bool),
        r"-?(0|[1-9][0-9]{0,3})(\.[0-9]{0,2})?(e-?[0-9]{1,2})?".prop_map(Literal::Number),
        NAME.prop_map(Literal::Constant),
        r#"[a ,)/*'"\\\n算]{0,6}"#.prop_map(|value| Literal::Str { written: format!("{value:?}"), value }),
    ];
    leaf.prop_recursive(2, 6, 3, |item| vec(item, 0..3).prop_map(Literal::List))
}

pub fn any_schema() -> impl Strategy<Value = Schema> {
    let place = At::default();
    let arguments = vec((NAME, annotated_type(), option::of(literal())), 0..5);
    let result = (option::of(NAME), annotated_type()).prop_map(move |(name, (ty, alias))| Return {
        name,
        place,
        ty,
        alias,
    });
    let name = r"[a-z_][a-z0-9_]{0,6}(\.[A-Za-z_]{1,4})?";
    (option::of(NAME), name, arguments, 0..6_usize, vec(result, 0..3)).prop_map(
        move |(namespace, name, arguments, positional, returns)| {
            let arguments = arguments.into_iter().enumerate().map(|(index, (name, (ty, alias), default))| {
                let default = default.map(|default| (default, place));
                Argument { name, name_at: place, ty, alias, default, keyword_only: index >= positional }
            });
            Schema { namespace, name, name_at: place, arguments: arguments.collect(), returns }
        },
    )
}

/// Puts `gaps`, in turn, on both sides of the punctuation outside strings.
fn loosen(text: &str, gaps: &[String]) -> String {
    let mut gaps = gaps.iter().cycle();
    let (mut in_string, mut escaped) = (false, false);
    let spaced = |c: char| {
        in_string ^= c == '"' && !escaped;
        escaped = c == '\\' && !escaped;
        match !in_string && "()[],=?!|* ".contains(c) {
            true => format!("{}{c}{}", gaps.next().unwrap(), gaps.next().unwrap()),
            false => c.to_string(),
        }
    };
    text.chars().map(spaced).collect()
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn printed_schemas_parse_back(schema in any_schema(), gaps in vec("[ \t\n]{0,2}", 1..8)) {
        let printed = schema.to_string();
        prop_assert_eq!(&parse(&printed), &schema);
        let loose = loosen(&printed, &gaps);
        let parsed = parse(&loose);
        prop_assert_eq!(&parsed, &schema);
        for (name, span) in parsed.declared() {
            prop_assert_eq!(&loose[span.range()], name);
        }
    }
}
