//! Questions that only an adapter can ask: about the chip, CANN and its kernels, and a tensor's format.

use opgen_syntax::expr::Expr;
use opgen_syntax::{Code, Diagnostic};

use super::lower::{Lowered, Lowering};
use super::{Builtin, Form, Term, TermKind, Ty, Width};
use crate::Soc;

/// The function that says whether CANN has a kernel.
const HAS_KERNEL: &str = "check_aclnn_kernel_available";
const SOC: &str = "c10_npu::GetSocVersion";
const FORMAT: &str = "at_npu::native::OpPreparation::get_tensor_npu_format";

/// Each function, with its namespace and its parameters.
pub(super) const QUESTIONS: &[(&str, &str)] = &[
    (HAS_KERNEL, "kernel"),
    (SOC, ""),
    ("c10_npu::IsAclnnOnly", ""),
    ("IsGteCANNVersion", "version, module"),
    ("op_plugin::utils::is_gte_cann_version_810rc1", ""),
    ("op_plugin::utils::is_gte_cann_version_820rc1", ""),
    ("op_plugin::utils::is_gte_cann_version_830rc1", ""),
    ("op_plugin::utils::is_gte_cann_version_850alpha003", ""),
    ("op_plugin::utils::is_gte_cann_version_850", ""),
    ("op_plugin::utils::is_gte_cann_version_851", ""),
    ("op_plugin::utils::is_gte_cann_version_900", ""),
    ("op_plugin::utils::is_gte_cann_version_910", ""),
    ("op_plugin::utils::is_gte_cann_version_920", ""),
    ("opgen::vector_core_count", ""),
    ("opgen::cube_core_count", ""),
    ("opgen::ub_size", ""),
    (FORMAT, "tensor"),
    ("op_plugin::utils::is_nz_format", "tensor"),
    ("op_plugin::utils::is_nd_nz_format", "tensor, other"),
    // It also reads the shape in which the storage was allocated. The bare name is a known rule, which does not.
    ("op_plugin::utils::is_transpose_last_two_dims", "tensor"),
];

/// The other names under which adapters ask for a format.
const FORMAT_ALIASES: [&str; 4] = [
    "get_npu_format",
    "npu_preparation::get_tensor_npu_format",
    "at_npu::native::get_npu_format",
    "at_npu::native::custom_ops::get_npu_format",
];

pub(super) fn short(name: &str) -> &str {
    name.rsplit("::").next().unwrap_or(name)
}

/// Whether `written` is the full name of a question.
pub(super) fn is_asked_by(written: &str) -> bool {
    QUESTIONS.iter().any(|(name, _)| *name == written.trim_start_matches("::"))
}

/// The names have no namespaces.
pub(super) fn names() -> impl Iterator<Item = &'static str> {
    QUESTIONS.iter().map(|(name, _)| short(name))
}

impl Term {
    /// The function by which it asks for the chip's cores or buffer, if it does.
    pub fn resource_asked(&self) -> Option<&'static str> {
        self.parts().find_map(|part| match part.kind {
            TermKind::Apply(Builtin::Ask(asked), _) => asked.strip_prefix("opgen::"),
            _ => None,
        })
    }

    /// The strings that name the kernels which it asks for.
    pub fn kernels_asked(&self) -> Vec<(&str, opgen_syntax::Span)> {
        let mut kernels = Vec::new();
        self.walk(&mut |part| {
            if let TermKind::Apply(Builtin::Ask(HAS_KERNEL), arguments) = &part.kind
                && let [Term { kind: TermKind::Str(kernel), span, .. }] = &arguments[..]
            {
                kernels.push((kernel.as_str(), *span));
            }
        });
        kernels
    }
}

impl Lowering<'_> {
    /// Returns `None` if `written` is not a chip. A chip has no number here, since only an adapter compares one.
    pub fn chip(&self, written: &str, syntax: &Expr) -> Option<Lowered> {
        let name = written.trim_start_matches("c10_npu::").strip_prefix("SocVersion::")?;
        let chips = Soc::SERIES.iter().flat_map(|(_, chips)| *chips).chain(&["910_95", "950"]);
        let mut values = chips.map(|chip| format!("Ascend{}", chip.replace('-', "_")));
        let meant =
            format!("c10_npu::SocVersion::{}", values.find(|value| name.eq_ignore_ascii_case(value))?);
        if short(&meant) != name {
            let unknown = self.fault(Code::UnknownName, syntax, format!("`{name}` is not a chip"));
            return Some(Err(unknown.did_you_mean(self.written(syntax), &meant).into()));
        }
        let constant = Term::new(TermKind::Constant(0, format!("static_cast<int64_t>({meant})")), Ty::Int);
        Some(Ok(self.asking(constant, syntax).in_form(Form::Scoped).compiling_if(written == meant)))
    }

    /// Returns `None` if `written` is not one of the questions.
    pub fn question(&self, written: &str, arguments: &[Expr], syntax: &Expr) -> Option<Lowered> {
        let written = written.trim_start_matches("::");
        let is_alias = FORMAT_ALIASES.contains(&written);
        let &(function, parameters) = QUESTIONS.iter().find(|(known, _)| {
            *known == written || short(known) == written || (is_alias && *known == FORMAT)
        })?;
        // An adapter uses the namespace `op_plugin::utils`, which also has opgen's own.
        let is_declared = written == function
            || written.contains("::")
            || ["op_plugin::", "opgen::"].iter().any(|used| function.starts_with(used));
        Some(self.asked(function, parameters, arguments, syntax).map(|term| term.compiling_if(is_declared)))
    }

    fn asked(&self, function: &'static str, parameters: &str, arguments: &[Expr], syntax: &Expr) -> Lowered {
        let count = parameters.split_terminator(',').count();
        if arguments.len() != count && !(parameters.ends_with("module") && arguments.len() == 1) {
            return Err(self.wrong_count(short(function), parameters, arguments, syntax));
        }
        let argument = |syntax| match parameters.starts_with("tensor") {
            true => self.typed(syntax, &Ty::Tensor),
            // These take a `std::string`, which a view does not become by itself.
            false => self.typed(syntax, &Ty::Str).map(|text| {
                let is_literal = text.form == Form::Literal;
                text.compiling_if(is_literal)
            }),
        };
        let arguments = arguments.iter().map(argument).collect::<Result<_, _>>()?;
        let is_number = matches!(function, SOC | FORMAT) || function.starts_with("opgen::");
        let ty = if is_number { Ty::Int } else { Ty::Bool };
        let term = self.asking(Term::new(TermKind::Apply(Builtin::Ask(function), arguments), ty), syntax);
        if let Some((kernel, span)) = term
            .kernels_asked()
            .pop()
            .filter(|(name, _)| !name.starts_with("acl") || name.ends_with("GetWorkspaceSize"))
        {
            let message = format!("`{kernel}` is not the name of a kernel, so this is never true");
            return Err(Diagnostic::new(Code::InvalidValue, span, message)
                .help("write it as in `\"aclnnAdd\"`")
                .into());
        }
        Ok(if function == SOC { term.in_form(Form::Scoped) } else { Term { width: Width::Int64, ..term } })
    }

    /// What a bare tensor means under `format`.
    pub fn format_of(&self, tensor: Term, syntax: &Expr) -> Term {
        self.asking(Term::apply(Builtin::Ask(FORMAT), [tensor], Ty::Int), syntax).compiling_if(false)
    }

    fn asking(&self, term: Term, syntax: &Expr) -> Term {
        let width = if term.ty == Ty::Int { Width::Int32 } else { term.width };
        Term { question: Some(self.span(syntax)), non_negative: true, width, ..term }
    }
}
