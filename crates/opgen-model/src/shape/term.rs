//! The typed tree. Every conversion that C++ makes silently is a node here, so that a printer for
//! another language has nothing to infer.

use std::fmt;
use std::sync::Arc;

use opgen_syntax::Span;
use opgen_syntax::schema::{BaseType, Type};

use super::{Dtype, Form, Rule};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ty {
    Bool,
    Int,
    Float,
    Str,
    Dtype,
    /// CANN's `aclDataType`, which also names the dtypes that torch lacks.
    AclDtype,
    Tensor,
    Scalar,
    List(Box<Ty>),
    Optional(Box<Ty>),
}

/// Which C++ type an integer has. C++ deduces nothing from a mixture, and compares and divides
/// unsigned numbers by rules of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Width {
    Int32,
    Int64,
    /// It is as wide as `int64_t`, and yet another type.
    LongLong,
    Unsigned,
}

#[derive(Clone, Debug)]
pub struct Term {
    pub kind: TermKind,
    pub ty: Ty,
    /// The text that it came from. A silent conversion has the place of what it converts.
    pub span: Span,
    /// It may be a symbolic size, or a list of them, under `torch.compile`.
    pub symbolic: bool,
    /// It, or each item of it, is known to be zero or more, so every kind of division agrees on it.
    pub non_negative: bool,
    pub width: Width,
    /// Where it asks about the machine, or a tensor's format or values, also through a local or a rule.
    pub question: Option<Span>,
    /// The text that it came from compiles as it stands, given op-plugin's helpers.
    pub(super) compiles: bool,
    pub(super) form: Form,
}

#[derive(Clone, Debug)]
pub enum TermKind {
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(String),
    Dtype(Dtype),
    /// A number of CANN's or torch_npu's, and the C++ that names it.
    Constant(i64, String),
    Variable(String),
    List(Vec<Term>),
    Binary(Operator, Box<[Term; 2]>),
    /// The condition, and the two branches.
    If(Box<[Term; 3]>),
    Apply(Builtin, Vec<Term>),
    Rule(Arc<Rule>, Vec<Term>),
    /// The number that `table` has for a string; for any other, `default`, or else an error that names `what`.
    Lookup {
        key: Box<Term>,
        what: String,
        table: Vec<(String, i64)>,
        default: Option<i64>,
    },
    /// The list of a term's values, for each item of a list under this name. The list comes first.
    Map(String, Box<[Term; 2]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    /// On integers it rounds toward zero.
    Divide,
    /// It has the sign of the dividend.
    Remainder,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
    And,
    Or,
}

/// The operations that each printer has to supply. `docs/expressions.md` has their spellings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    Not,
    Negate,
    Abs,
    Min,
    Max,
    Ceil,
    Floor,
    /// One of `isfinite`, `isinf` and `isnan`.
    Classify(&'static str),
    IntToFloat,
    FloatToInt,
    IntToDtype,
    ScalarToFloat,
    /// Converts a local whose C++ type may be an unusual one, such as `size_t`, to the usual one.
    Plain,

    Sizes,
    Size,
    Stride,
    Dim,
    Numel,
    ScalarType,
    Defined,
    IsContiguous,
    RequiresGrad,
    /// An ATen method, which has this name in C++ and in Python.
    Method(&'static str),
    /// An ATen function, which has this name in C++ and in Python.
    Function(&'static str),
    /// A tensor of a size and a dtype, as Meta allocates one.
    Empty,
    Undefined,

    HasValue,
    Value,

    /// These two change only ASCII letters.
    Upper,
    Lower,

    Length,
    Item,
    LastItem,

    Broadcast,
    Reduce,
    AllDims,
    Concat,
    SliceDims,
    DropDim,
    ReplaceDim,
    InsertDim,
    RepeatDim,
    DivideDim,
    Range,
    Product,
    Sum,

    IsIntegral,
    IsFloating,
    IsComplex,
    ElementSize,
    PromoteTypes,
    ResultType,
    ResultTypeOfList,

    DtypeToInt,
    IntToAcl,
    /// Converts a dtype code as ops take it: a `ScalarType`'s value, or an `aclDataType`'s plus 256.
    AclOfCode,
    AclOfDtype,
    DtypeOfAcl,

    /// A question that this C++ function answers. Only an adapter can ask it.
    Ask(&'static str),
    /// The values of a tensor argument on the CPU, which is given after its name. Only an adapter can read them.
    CpuIntegers,
}

impl Ty {
    pub fn shape() -> Self {
        Self::List(Box::new(Self::Int))
    }

    pub fn tensors() -> Self {
        Self::List(Box::new(Self::Tensor))
    }

    pub fn is_shape(&self) -> bool {
        matches!(self, Self::List(item) if **item == Self::Int)
    }

    /// Returns `None` for the schema types that opgen does not compute with.
    pub fn of(ty: &Type) -> Option<Self> {
        Some(match ty {
            Type::Optional(inner) => Self::Optional(Box::new(Self::of(inner)?)),
            Type::List(item, _) => Self::List(Box::new(Self::of(item)?)),
            Type::Base(BaseType::Tensor) => Self::Tensor,
            Type::Base(BaseType::Int | BaseType::SymInt) => Self::Int,
            Type::Base(BaseType::Float) => Self::Float,
            Type::Base(BaseType::Bool) => Self::Bool,
            Type::Base(BaseType::Str) => Self::Str,
            Type::Base(BaseType::Scalar) => Self::Scalar,
            Type::Base(BaseType::ScalarType) => Self::Dtype,
            Type::Base(_) => return None,
        })
    }

    pub fn to_schema(&self) -> Type {
        Type::Base(match self {
            Self::Optional(inner) => return Type::Optional(Box::new(inner.to_schema())),
            Self::List(item) => return Type::List(Box::new(item.to_schema()), None),
            Self::Tensor => BaseType::Tensor,
            Self::Int | Self::AclDtype => BaseType::Int,
            Self::Float => BaseType::Float,
            Self::Bool => BaseType::Bool,
            Self::Str => BaseType::Str,
            Self::Scalar => BaseType::Scalar,
            Self::Dtype => BaseType::ScalarType,
        })
    }
}

/// A type is shown as a schema would spell it, since that is how users know it.
impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::AclDtype { f.write_str("aclDataType") } else { self.to_schema().fmt(f) }
    }
}

impl Term {
    /// The term is symbolic if it is a number or a list, and one of its children is symbolic.
    pub(crate) fn new(kind: TermKind, ty: Ty) -> Self {
        let is_numeric = matches!(ty, Ty::Int | Ty::Float | Ty::List(_));
        let symbolic = is_numeric && kind.children().iter().any(|child| child.symbolic);
        let compiles = kind.children().iter().all(|child| child.compiles);
        let question = kind.children().iter().find_map(|child| child.question);
        Self {
            question,
            kind,
            ty,
            span: Span::default(),
            symbolic,
            non_negative: false,
            width: Width::Int64,
            compiles,
            form: Form::Usual,
        }
    }

    /// Records that the term comes from the text at `span`.
    pub(crate) fn placed(mut self, span: Span) -> Self {
        self.span = span;
        self.kind.children_mut().iter_mut().for_each(|child| child.fill_place(span));
        self
    }

    /// Gives the term a place within `span`, unless it has one. A silent conversion has none yet.
    pub(super) fn within(mut self, span: Span) -> Self {
        self.fill_place(span);
        self
    }

    /// Gives a place to the terms that no text of their own stands for.
    fn fill_place(&mut self, around: Span) {
        if self.span == Span::default() {
            self.kind.children_mut().iter_mut().for_each(|child| child.fill_place(around));
            self.span = if let [only] = self.kind.children() { only.span } else { around };
        }
    }

    /// Notes that its text compiles only if `condition` holds too.
    pub(super) fn compiling_if(self, condition: bool) -> Self {
        Self { compiles: self.compiles && condition, ..self }
    }

    pub(super) fn in_form(self, form: Form) -> Self {
        Self { form, ..self }
    }

    pub(super) fn int(value: i64) -> Self {
        Self { non_negative: value >= 0, ..Self::new(TermKind::Int(value), Ty::Int) }
    }

    pub(crate) fn apply<const N: usize>(builtin: Builtin, arguments: [Term; N], ty: Ty) -> Self {
        Self::new(TermKind::Apply(builtin, arguments.into()), ty)
    }

    pub(super) fn test(operator: Operator, left: Term, right: Term) -> Self {
        Self::new(TermKind::Binary(operator, Box::new([left, right])), Ty::Bool)
    }

    pub(crate) fn choose(condition: Term, then: Term, otherwise: Term) -> Self {
        let (ty, width) = (then.ty.clone(), then.width.max(otherwise.width));
        let non_negative = then.non_negative && otherwise.non_negative;
        Self { non_negative, width, ..Self::new(TermKind::If(Box::new([condition, then, otherwise])), ty) }
    }

    /// The values of `body`, for each item of `list` under `name`.
    pub(crate) fn map(name: &str, list: Term, body: Term) -> Self {
        let (ty, non_negative) = (Ty::List(Box::new(body.ty.clone())), body.non_negative);
        let map = Self::new(TermKind::Map(name.to_owned(), Box::new([list, body])), ty);
        Self { non_negative, ..map }.compiling_if(false)
    }

    /// Marks a count: of dimensions, items or bytes.
    pub(super) fn counting(self) -> Self {
        Self { symbolic: false, non_negative: true, ..self }
    }

    /// Marks a tensor's size, or a list of them.
    pub(super) fn sized(self) -> Self {
        Self { symbolic: true, non_negative: true, ..self }
    }

    /// Visits this term and all within it, parents first.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Term)) {
        visit(self);
        self.kind.children().iter().for_each(|child| child.walk(visit));
    }

    /// Yields what [`Term::walk`] visits.
    pub(crate) fn parts(&self) -> impl Iterator<Item = &Term> {
        let mut parts = Vec::new();
        self.walk(&mut |part| parts.push(part));
        parts.into_iter()
    }

    /// Whether its text has the C++ type that an argument of its type has.
    pub(crate) fn has_usual_type(&self) -> bool {
        self.form == Form::Usual
    }

    /// Whether its text has an enumeration's type, which only a cast makes a number.
    pub(crate) fn is_scoped(&self) -> bool {
        self.form == Form::Scoped
    }

    /// Prepares a term for a place that takes a number with no cast.
    pub(super) fn unscoped(self) -> Self {
        if self.is_scoped() { self.in_form(Form::Usual).compiling_if(false) } else { self }
    }

    /// Whether it makes a tensor from others.
    pub fn calls_aten(&self) -> bool {
        self.parts()
            .any(|part| matches!(part.kind, TermKind::Apply(Builtin::Method(_) | Builtin::Function(_), _)))
    }

    /// Puts other variables in the place of those for which `renamed` has a name.
    pub fn rename<'n>(&mut self, renamed: &impl Fn(&str) -> Option<&'n String>) {
        if let TermKind::Variable(name) = &mut self.kind
            && let Some(new) = renamed(name)
        {
            name.clone_from(new);
        }
        self.kind.children_mut().iter_mut().for_each(|child| child.rename(renamed));
    }

    /// Whether it is a number other than zero, as written.
    pub fn is_nonzero_constant(&self) -> bool {
        match &self.kind {
            TermKind::Int(value) => *value != 0,
            TermKind::Constant(value, _) => *value != 0,
            TermKind::Float(value) => *value != 0.0,
            _ => false,
        }
    }

    /// The variables that a tensor may be, or be an item or a view of.
    pub fn heads(&self) -> Vec<&str> {
        match &self.kind {
            TermKind::Variable(name) => vec![name],
            TermKind::If(parts) => parts[1..].iter().flat_map(Self::heads).collect(),
            TermKind::Apply(
                Builtin::Item | Builtin::LastItem | Builtin::Value | Builtin::Method(_),
                parts,
            ) => parts.iter().take(1).flat_map(Self::heads).collect(),
            _ => Vec::new(),
        }
    }

    /// The variables whose tensors it is made from. `x.view(y.sizes())` is not made from `y`.
    pub(crate) fn ingredients(&self) -> Vec<&str> {
        match &self.kind {
            _ if !self.ty.to_schema().holds_tensors() => Vec::new(),
            TermKind::Variable(name) => vec![name],
            kind => kind.children().iter().flat_map(Self::ingredients).collect(),
        }
    }

    /// Lists the names that it reads, except those that it binds to a list's items itself.
    pub fn variables(&self) -> Vec<&str> {
        let (mut names, mut items) = (Vec::new(), Vec::new());
        self.walk(&mut |part| match &part.kind {
            TermKind::Variable(name) if !items.contains(&name) => names.push(name.as_str()),
            TermKind::Map(item, _) => items.push(item),
            _ => {}
        });
        names
    }
}

impl TermKind {
    fn children_mut(&mut self) -> &mut [Term] {
        match self {
            Self::Bool(_)
            | Self::Int(_)
            | Self::Float(_)
            | Self::Str(_)
            | Self::Dtype(_)
            | Self::Constant(..)
            | Self::Variable(_) => &mut [],
            Self::List(terms) | Self::Apply(_, terms) | Self::Rule(_, terms) => terms,
            Self::Binary(_, operands) | Self::Map(_, operands) => &mut operands[..],
            Self::If(parts) => &mut parts[..],
            Self::Lookup { key, .. } => std::slice::from_mut(key),
        }
    }

    fn children(&self) -> &[Term] {
        match self {
            Self::Bool(_)
            | Self::Int(_)
            | Self::Float(_)
            | Self::Str(_)
            | Self::Dtype(_)
            | Self::Constant(..)
            | Self::Variable(_) => &[],
            Self::List(terms) | Self::Apply(_, terms) | Self::Rule(_, terms) => terms,
            Self::Binary(_, operands) | Self::Map(_, operands) => &operands[..],
            Self::If(parts) => &parts[..],
            Self::Lookup { key, .. } => std::slice::from_ref(key),
        }
    }
}
