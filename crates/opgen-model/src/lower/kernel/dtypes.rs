//! Finds the tensors that a kernel would misread. A `GM_ADDR` takes a tensor of any dtype, so something else has to hold
//! that dtype: a check, another parameter's type, or a number that tells the kernel of it.

use std::collections::{HashMap, HashSet};

use opgen_syntax::expr::ExprKind;
use opgen_syntax::{Code, Diagnostic, Diagnostics};

use crate::shape::{Builtin, Expression, Operator, Term, TermKind, Ty};
use crate::{KernelCall, KernelLaunch, KernelValue, Memory, Recipe, Role, Step};

/// The arguments that decide a dtype, each with the index of its item if only one counts. A constant dtype has none.
type Origins<'a> = HashSet<(&'a str, Option<i64>)>;

pub(super) fn check(launch: &KernelLaunch, recipe: &Recipe, report: &mut Diagnostics) {
    let mut dtypes = Dtypes { recipe, locals: HashMap::new(), told: Origins::new(), ties: Vec::new() };
    for step in &recipe.steps {
        let local =
            Local { origins: dtypes.origins(step.expression()), asked: dtypes.asked(step.expression()) };
        match step {
            Step::Let { name, value } => _ = dtypes.locals.insert(name, (value, local)),
            Step::Check { condition, .. } => match condition.meaning() {
                Ok(term) => dtypes.require(term, &mut HashSet::new()),
                Err(_) => dtypes.told.extend(local.asked),
            },
        }
    }
    let told: Vec<_> =
        launch.calls.iter().flat_map(KernelCall::numbers).map(|number| dtypes.asked(number)).collect();
    dtypes.told.extend(told.into_iter().flatten());
    let mut reported = Origins::new();
    for call in &launch.calls {
        let held = dtypes.held_in(call);
        for argument in &call.arguments {
            let Some(Ok(tensor)) = argument.value.tensor().map(Expression::meaning) else { continue };
            let mut open = dtypes.of_term(tensor);
            open.retain(|origin| !covers(&held, origin) && reported.insert(*origin));
            let Some((name, _)) = open.into_iter().min() else { continue };
            let message = format!(
                "`{name}` may have any dtype, and the kernel cannot tell which its `{}` has",
                argument.name
            );
            report.push(
                Diagnostic::new(Code::OpenDtype, tensor.span, message)
                    .label(call.defined_at, "the kernel")
                    .help("test the dtype in `checks`, as in `x.scalar_type() == at::kFloat`"),
            );
        }
    }
}

struct Local<'a> {
    origins: Origins<'a>,
    asked: Origins<'a>,
}

struct Dtypes<'a> {
    recipe: &'a Recipe,
    locals: HashMap<&'a str, (&'a Expression, Local<'a>)>,
    /// The dtypes that the kernel is told of, or that a check tests in a way that is not followed here.
    told: Origins<'a>,
    /// The two sides of each comparison of dtypes that a check requires.
    ties: Vec<[Origins<'a>; 2]>,
}

impl<'a> Dtypes<'a> {
    /// What opgen cannot read has no known origins, and so gets no warning.
    fn origins(&self, value: &'a Expression) -> Origins<'a> {
        value.meaning().map(|term| self.of_term(term)).unwrap_or_default()
    }

    /// The origins of the dtype of a tensor, or of a dtype itself.
    fn of_term(&self, term: &'a Term) -> Origins<'a> {
        match &term.kind {
            TermKind::Variable(name) => self.of_name(name),
            TermKind::Apply(builtin, parts) => match (builtin, &parts[..]) {
                (Builtin::Item, [list, Term { kind: TermKind::Int(index), .. }]) => {
                    self.of_term(list).into_iter().map(|(name, item)| (name, item.or(Some(*index)))).collect()
                }
                (Builtin::Method(_), [_, dtype]) if is_dtype(dtype) => self.of_term(dtype),
                (Builtin::PromoteTypes | Builtin::ResultType, _) => {
                    parts.iter().flat_map(|part| self.of_term(part)).collect()
                }
                _ => parts.iter().take(1).flat_map(|first| self.of_term(first)).collect(),
            },
            TermKind::If(parts) => parts[1..].iter().flat_map(|branch| self.of_term(branch)).collect(),
            _ => Origins::new(),
        }
    }

    fn of_name(&self, name: &'a str) -> Origins<'a> {
        let role = self.recipe.output(name).map(|output| &output.role);
        let is_output = |name: &&str| self.recipe.output(name).is_some();
        match (self.locals.get(name), role) {
            (Some((_, local)), _) => local.origins.clone(),
            (_, Some(Role::New(new))) => self.origins(&new.dtype),
            (_, Some(Role::Copy(copy))) => self.origins(&copy.from),
            (_, Some(Role::Resized { dtype, .. })) if !dtype.names().iter().any(is_output) => {
                self.origins(dtype)
            }
            _ => Origins::from([(name, None)]),
        }
    }

    /// The dtypes that a number or a condition may say something about.
    fn asked(&self, value: &'a Expression) -> Origins<'a> {
        const QUESTIONS: [&str; 5] = ["scalar_type", "dtype", "element_size", "itemsize", "nbytes"];
        let (Err(_), Some(cpp)) = (value.meaning(), value.cpp()) else {
            return value.meaning().map(|term| self.asked_by(term)).unwrap_or_default();
        };
        // A helper that is given a tensor can ask it anything.
        let calls_helper =
            |kind: &ExprKind| matches!(kind, ExprKind::Call(callee, _) if callee.as_name().is_some());
        let may_ask = QUESTIONS.iter().any(|word| cpp.text.contains(word))
            || cpp.syntax.parts().any(|part| calls_helper(&part.kind));
        value.names().into_iter().filter(|_| may_ask).flat_map(|name| self.of_name(name)).collect()
    }

    fn asked_by(&self, term: &'a Term) -> Origins<'a> {
        let asked = |part: &'a Term| match &part.kind {
            TermKind::Variable(name) if self.locals.contains_key(name.as_str()) && !is_dtype(part) => {
                self.locals[name.as_str()].1.asked.clone()
            }
            // An integer may be the code of a dtype.
            TermKind::Variable(name) if part.ty == Ty::Int => self.of_name(name),
            TermKind::Rule(rule, arguments) if rule.body.parts().any(is_dtype) => {
                arguments.iter().flat_map(|argument| self.of_term(argument)).collect()
            }
            _ if is_dtype(part) => self.of_term(part),
            _ => Origins::new(),
        };
        term.parts().flat_map(asked).collect()
    }

    /// Notes what a `condition` that has to hold says about dtypes. `seen` has the locals that were followed.
    fn require(&mut self, condition: &'a Term, seen: &mut HashSet<&'a str>) {
        match &condition.kind {
            TermKind::Binary(Operator::And | Operator::Or, parts) => {
                parts.iter().for_each(|part| self.require(part, seen));
            }
            TermKind::If(parts) => parts[1..].iter().for_each(|branch| self.require(branch, seen)),
            TermKind::Binary(Operator::Equal, sides) => {
                self.ties.push(sides.each_ref().map(|side| self.asked_by(side)));
            }
            TermKind::Variable(name) if seen.insert(name) => {
                if let Some(Ok(value)) = self.locals.get(name.as_str()).map(|(value, _)| value.meaning()) {
                    self.require(value, seen);
                }
            }
            TermKind::Rule(..) => self.told.extend(self.asked_by(condition)),
            _ => {}
        }
    }

    fn held_in(&self, call: &'a KernelCall) -> Origins<'a> {
        let mut held = self.told.clone();
        for argument in &call.arguments {
            if let KernelValue::Pointer { dtype: Some(_), memory: Memory::Tensor { value, .. }, .. } =
                &argument.value
            {
                held.extend(self.origins(value));
            }
        }
        // Each round carries a dtype across at least one more tie.
        for _ in &self.ties {
            for (from, to) in self.ties.iter().flat_map(|[left, right]| [(left, right), (right, left)]) {
                if from.iter().all(|origin| covers(&held, origin)) {
                    held.extend(to);
                }
            }
        }
        held
    }
}

fn covers(held: &Origins<'_>, origin: &(&str, Option<i64>)) -> bool {
    held.contains(origin) || held.contains(&(origin.0, None))
}

fn is_dtype(term: &Term) -> bool {
    matches!(term.ty, Ty::Dtype | Ty::AclDtype)
}
