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
    Letters,
    CpuTensors,
    Transposed,
}

/// op-plugin defines these both globally and in `op_infer`, so that `using namespace` leaves them ambiguous.
const DEFINED_TWICE: [&str; 2] = ["N", "SIZE"];

/// A name that contains one of these pieces of text has the need beside it.
#[rustfmt::skip]
const BY_PART: [(Need, &[&str]); 6] = [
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
    (Need::CpuTensors, &["opgen::on_cpu"]),
    (Need::Transposed, &["utils::is_transpose_last_two_dims"]),
];

#[derive(Clone, Debug, Default)]
pub(crate) struct Needs {
    /// The headers of `runtime/` that the code's file includes itself.
    pub support: BTreeSet<String>,
    /// The needs that do not follow from any name.
    stated: BTreeSet<Need>,
    /// The names of the functions, types and constants that the code uses, with their namespaces.
    names: BTreeSet<String>,
}

impl Needs {
    /// Each header comes with whether it is included.
    pub fn including<const N: usize>(headers: [(&str, bool); N]) -> Self {
        let included = headers.into_iter().filter(|(_, is_included)| *is_included);
        Self { support: included.map(|(header, _)| header.to_owned()).collect(), ..Self::default() }
    }

    pub fn has(&self, need: Need) -> bool {
        let mut parts = BY_PART.iter().filter(|(own, _)| *own == need).flat_map(|(_, parts)| *parts);
        self.stated.contains(&need) || parts.any(|part| self.names.iter().any(|name| name.contains(part)))
    }

    pub fn constants(&self) -> impl Iterator<Item = &'static str> {
        DEFINED_TWICE.into_iter().filter(|name| self.names.contains(*name))
    }

    pub fn unqualified_names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().filter_map(|name| name.rsplit("::").next())
    }

    pub fn add(&mut self, need: Need) {
        self.stated.insert(need);
    }

    pub fn merge(&mut self, other: &Self) {
        self.support.extend(other.support.iter().cloned());
        self.stated.extend(&other.stated);
        self.names.extend(other.names.iter().cloned());
    }

    /// Adds what the name of a function, a type or a constant needs. The name may have template arguments.
    pub fn add_name(&mut self, name: &str) {
        self.names.extend(words(name).map(str::to_owned));
    }

    /// Adds what both spellings of an expression need: its author's, and the one that is printed from its meaning.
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
                TermKind::Apply(Builtin::Upper | Builtin::Lower, _) => self.add(Need::Letters),
                TermKind::Apply(Builtin::CpuIntegers, _) => self.add(Need::CpuTensors),
                _ if *item == Ty::AclDtype => self.add(Need::Npu),
                _ => {}
            }
        });
    }
}

/// Splits a text into words. A qualified name stays one word.
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && !"_:".contains(c))
}
