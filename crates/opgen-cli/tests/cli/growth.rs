//! Specs that are large in one way. How long they take is for `bench/growth.py` to say.

use opgen_syntax::limits::RULE_DEPTH;

use crate::support::{FUNCTIONS, Project};

const CASES: &str = "generated/cann/testcases/Grown_case.json";

/// An operator whose size comes from the last of `count` rules. In `calling`, `EARLIER` is the rule before.
fn nested(count: usize, calling: &str) -> Project {
    let rule = |number: usize| {
        let body = number
            .checked_sub(1)
            .map_or("n".to_owned(), |earlier| calling.replace("EARLIER", &format!("rule{earlier}")));
        format!("  - rule: rule{number}(SymInt n) -> int\n    is: {body}\n")
    };
    let project = operator(&format!("y: {{size: '{{rule{}(x.size(0))}}', dtype: x}}", count - 1));
    project.spec("rules.yaml", format!("rules:\n{}", (0..count).map(rule).collect::<String>()));
    project
}

fn operator(keys: &str) -> Project {
    let project = Project::empty();
    let entry = "  - func: npu_grown(Tensor x) -> Tensor\n    op_api: all_version\n    samples:\n      - x: float16[4]\n    \
                 gen_operator:\n      type: Grown\n      supports: {x: [float16], y: [float16]}\n";
    project.spec(FUNCTIONS, format!("all_version: [v2.7]\ncustom:\n{entry}      {keys}\n"));
    project
}

#[test]
fn rules_nest_up_to_the_limit_and_then_get_one_error() {
    let project = nested(RULE_DEPTH, "EARLIER(n) + 1");
    project.run("generate specs").exits(0);
    let cases: serde_json::Value = serde_json::from_str(&project.read(CASES)).unwrap();
    assert_eq!(cases[0]["output_desc"][0]["shape"][0], 4 + RULE_DEPTH - 1);

    let found = nested(3 * RULE_DEPTH, "EARLIER(n) + 1").diagnostics("");
    assert!(found.len() == 1 && found[0]["code"] == "limit-exceeded", "{found:#?}");
}

#[test]
fn a_sample_that_would_never_be_worked_out_is_given_up() {
    let deep = format!("EARLIER(n){}", " + 1".repeat(40));
    let links = (0..64).map(|link| format!("\n        p{}: concat_dims(p{link}, p{link})", link + 1));
    let doubled = format!(
        "y: {{size: p64, dtype: x}}\n      new_params:\n        p0: x.sizes(){}",
        links.collect::<String>()
    );
    for project in [nested(64, "EARLIER(n) - EARLIER(n + 1)"), nested(RULE_DEPTH, &deep), operator(&doubled)]
    {
        project.run("generate specs").exits(0).says("sample 1 of `npu_grown` makes no ST case");
    }
}

#[test]
fn one_overload_that_clashes_is_found_among_many_that_share_a_function() {
    let entry = |form: &str, result: &str| {
        format!("  - func: npu_f.{form}(Tensor x) -> {result}\n    op_api: all_version\n")
    };
    let sharing: String = (0..20).map(|number| entry(&format!("form{number}"), "Tensor")).collect();
    let project = Project::empty();
    project.spec(FUNCTIONS, format!("all_version: [v2.7]\ncustom:\n{sharing}{}", entry("odd", "int")));
    project
        .run("check specs")
        .exits(1)
        .says("`npu_f.odd` and `npu_f.form0` are one C++ function")
        .says("1 error,");
}
