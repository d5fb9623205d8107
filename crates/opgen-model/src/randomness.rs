//! Which ops draw random numbers. Unless such an op is tagged, `torch.compile` merges two calls of it, and
//! draws other numbers when it computes a checkpoint again.

use std::collections::HashSet;

use opgen_scan::cpp;
use opgen_syntax::schema::BaseType;

use crate::shape::Expression;
use crate::{Authorship, Body, Op, Section, Variant, VersionSet};

/// The functions, of opgen and of torch_npu, that take steps from a generator.
const GENERATORS: &[&str] = &["philox", "philox_engine_inputs", "philox_npu_state"];

/// ATen's random functions and methods, without the `_` or `_out` of their other forms.
#[rustfmt::skip]
const ATEN: &[&str] = &[
    "_fused_dropout", "_sample_dirichlet", "_standard_gamma", "alpha_dropout", "bernoulli", "binomial", "cauchy",
    "dropout", "exponential", "feature_alpha_dropout", "feature_dropout", "geometric", "gru", "log_normal", "lstm",
    "multinomial", "native_dropout", "normal", "normal_functional", "poisson", "rand", "rand_like", "randint",
    "randint_like", "randn", "randn_like", "random", "randperm", "rnn_relu", "rnn_tanh", "rrelu",
    "rrelu_with_noise", "scaled_dot_product_attention", "uniform",
];

/// The functions that draw random numbers in one version: those of ops, and those of `csrc/`.
pub struct Randomness<'a> {
    authorship: Authorship<'a>,
    version: VersionSet,
    functions: HashSet<String>,
    /// The hand-written ones among `functions`. The others may only share a name with an op's body.
    bodies: HashSet<String>,
}

/// What some C++ calls.
#[derive(Clone, Default)]
struct Calls<'a> {
    /// One of them is known to draw.
    draws: bool,
    names: Vec<&'a str>,
}

impl<'a> Randomness<'a> {
    pub const TAG: &'static str = "nondeterministic_seeded";

    pub fn new(authorship: Authorship<'a>, version: VersionSet) -> Self {
        let mut all = Self { authorship, version, functions: HashSet::new(), bodies: HashSet::new() };
        let by_hand: Vec<_> =
            authorship.hand_written.csrc.iter().flat_map(|file| functions_in(&file.text)).collect();
        let mut callers = by_hand.clone();
        for op in authorship.spec.ops.iter().filter(|op| op.section == Section::Custom) {
            callers.extend(op.variant(version).map(|variant| (all.function(op), all.calls(op, variant))));
        }
        loop {
            let found: Vec<_> = callers.extract_if(.., |(_, calls)| all.is_drawn_by(calls)).collect();
            if found.is_empty() {
                break;
            }
            all.functions.extend(found.into_iter().map(|(name, _)| name));
        }
        let bodies =
            by_hand.into_iter().filter(|(_, calls)| all.is_drawn_by(calls)).map(|(name, _)| name).collect();
        Self { bodies, ..all }
    }

    /// Returns the tags that the op's entry lists, with [`Self::TAG`] if it is random. An official op has torch's own
    /// tags.
    pub fn tags<'o>(&self, op: &'o Op) -> Vec<&'o str> {
        let mut tags: Vec<&str> = op.tags.iter().map(|tag| tag.as_str()).collect();
        let variant = op.variant(self.version).filter(|_| op.section == Section::Custom);
        if !tags.contains(&Self::TAG) && variant.is_some_and(|variant| self.draws(op, variant)) {
            tags.push(Self::TAG);
        }
        tags
    }

    fn draws(&self, op: &Op, variant: &Variant) -> bool {
        let has_random_body = || self.bodies.contains(op.callee(&self.function(op)));
        self.is_drawn_by(&self.calls(op, variant)) || (!variant.has_adapter() && has_random_body())
    }

    fn is_drawn_by(&self, calls: &Calls<'_>) -> bool {
        calls.draws || calls.names.iter().any(|name| self.functions.contains(*name))
    }

    fn function(&self, op: &Op) -> String {
        op.function(self.authorship.spec.target.naming(), self.version)
    }

    fn calls<'o>(&self, op: &'o Op, variant: &'o Variant) -> Calls<'o>
    where
        'a: 'o,
    {
        let mut expressions: Vec<&Expression> = variant.recipe.expressions().collect();
        let mut calls = Calls::default();
        match &variant.body {
            Body::Launch(launch) => expressions.extend(launch.expressions()),
            Body::Kernel(launch) => expressions.extend(launch.expressions()),
            Body::Redirect(index) => {
                let out = &self.authorship.spec.ops[*index];
                calls = out.variant(self.version).map(|variant| self.calls(out, variant)).unwrap_or_default();
            }
            Body::HandWritten | Body::Described | Body::Unfinished => {}
        }
        calls.draws |= op.tags.iter().any(|tag| tag.as_str() == Self::TAG)
            || op.schema.arguments.iter().any(|argument| argument.ty.base() == BaseType::Generator);
        // Nothing that opgen understands is random.
        for expression in expressions {
            if let Expression::Foreign(code, _) = expression {
                calls.read(&code.text);
            }
        }
        calls
    }
}

impl<'a> Calls<'a> {
    fn read(&mut self, code: &'a str) {
        let tokens = cpp::tokens(code);
        for (place, pair) in tokens.windows(2).enumerate().filter(|(_, pair)| pair[1] == "(") {
            let name = pair[0];
            let is_aten = matches!(tokens[..place], [.., "." | "->"] | [.., "at" | "torch", "::"]);
            let stem = name.trim_end_matches("_symint").trim_end_matches("_out").trim_end_matches('_');
            self.draws |= GENERATORS.contains(&name) || (is_aten && ATEN.contains(&stem));
            self.names.extend((!is_aten).then_some(name));
        }
    }
}

/// A draw outside the functions that other files can call, as in an anonymous namespace, counts for all of them.
fn functions_in(source: &str) -> Vec<(String, Calls<'_>)> {
    let functions = cpp::defined(source);
    let (mut outside, mut start) = (Calls::default(), 0);
    for body in functions.iter().map(|function| opgen_scan::range_in(source, function.body)) {
        outside.read(source.get(start..body.start).unwrap_or_default());
        start = body.end;
    }
    outside.read(&source[start..]);
    let with_calls = |function: cpp::Function<'_>| {
        let mut calls = Calls { draws: outside.draws, names: Vec::new() };
        calls.read(&source[opgen_scan::range_in(source, function.body)]);
        (function.name.to_owned(), calls)
    };
    functions.into_iter().map(with_calls).collect()
}
