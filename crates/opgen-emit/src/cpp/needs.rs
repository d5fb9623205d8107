//! What a piece of C++ needs declared before it, found from the names in its tree.

use std::collections::BTreeSet;

use opgen_model::shape::{Builtin, Cpp, Expression, Term, TermKind, Ty};
use opgen_syntax::expr::{Expr, ExprKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Need {
    /// The header with opgen's own functions and the spec's rules. It includes those below as they are needed.
    Shapes,
    /// torch_npu's dtype codes, its wrappers, and its view of the machine.
    Npu,
    Resources,
    Random,
    /// A constant that op-plugin defines both globally and in `op_infer`, so that `using namespace` leaves it ambiguous.
    Constant(&'static str),
}

const DEFINED_TWICE: [&str; 2] = ["N", "SIZE"];

/// What a name needs if it has one of these parts.
#[rustfmt::skip]
const BY_PART: [(Need, &[&str]); 4] = [
    // op-plugin's own headers leave out all but the first.
    (Need::Shapes, &["opgen::", "IsGteCANNVersion", "native::get_npu_format", "_core_count", "ub_size"]),
    (Need::Npu, &[
        "ACL_", "aclDataType", "GetAclDataType", "GetATenDType", "c10_npu::DType", "convert_to_scalar_type",
        "convert_to_acl_data_type", "TensorWrapper", "TensorListWrapper", "make_wrapper", "FP4_IN_INT8", "SocVersion",
        "IsAclnnOnly", "check_aclnn_kernel_available", "IsGteCANNVersion", "is_gte_cann_version", "_npu_format",
        "nz_format", "apply_tensor_with_format", "check_and_get_group_size",
    ]),
    (Need::Resources, &["_core_count", "ub_size"]),
    (Need::Random, &["opgen::philox", "NPUGeneratorImpl"]),
];

#[derive(Clone, Debug, Default)]
pub(crate) struct Needs(BTreeSet<Need>);

impl Needs {
    pub fn has(&self, need: Need) -> bool {
        self.0.contains(&need)
    }

    pub fn constants(&self) -> impl Iterator<Item = &'static str> {
        DEFINED_TWICE.into_iter().filter(|name| self.has(Need::Constant(name)))
    }

    pub fn add(&mut self, need: Need) {
        self.0.insert(need);
    }

    pub fn merge(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    /// For the name of a function, a type or a constant, with any template arguments.
    pub fn add_name(&mut self, name: &str) {
        let by_part = BY_PART.iter().filter(|(_, parts)| parts.iter().any(|part| name.contains(part)));
        self.0.extend(by_part.map(|(need, _)| *need));
        let is_named = |constant: &&str| words(name).any(|word| word == *constant);
        self.0.extend(DEFINED_TWICE.into_iter().filter(is_named).map(Need::Constant));
    }

    /// For both spellings: its author's, and the one that is printed from its meaning.
    pub fn add_expression(&mut self, expression: &Expression) {
        if let Some(cpp) = expression.cpp() {
            self.add_written(cpp, &|_| false);
        }
        if let Ok(term) = expression.meaning() {
            self.add_term(term);
        }
    }

    pub fn add_written(&mut self, cpp: &Cpp, is_variable: &dyn Fn(&str) -> bool) {
        let mut pending: Vec<&Expr> = vec![&cpp.syntax];
        while let Some(part) = pending.pop() {
            pending.extend(part.kind.children());
            match &part.kind {
                ExprKind::Name(name) if !is_variable(name) => self.add_name(name),
                ExprKind::Cast(ty, _) | ExprKind::Braces(Some(ty), _) => self.add_name(ty),
                // A lambda has no tree, so each of its words may be a name.
                ExprKind::Opaque => {
                    let names = words(&cpp.text[part.range.clone()]).filter(|word| !is_variable(word));
                    names.for_each(|name| self.add_name(name));
                }
                _ => {}
            }
        }
    }

    pub fn add_term(&mut self, term: &Term) {
        self.add(Need::Shapes);
        term.walk(&mut |part| {
            let item = if let Ty::List(item) | Ty::Optional(item) = &part.ty { item } else { &part.ty };
            match &part.kind {
                TermKind::Constant(_, name) => self.add_name(name),
                TermKind::Apply(Builtin::Ask(name), _) => self.add_name(name),
                _ if *item == Ty::AclDtype => self.add(Need::Npu),
                _ => {}
            }
        });
    }
}

/// A name keeps its namespaces.
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && !"_:".contains(c))
}
