//! An operator as CANN's own files declare it: msopgen's JSON, or an `OpDef`.

use opgen_syntax::{Code, Diagnostic, Diagnostics, Text, every, plural};

use super::support::MOST_COMBINATIONS;
use super::{AttributeKind, Count, Language, Support, snake_case};
use crate::{SampleValue, Soc};

pub struct Prototype {
    pub op_type: Text,
    pub language: Language,
    pub inputs: Vec<Operand>,
    pub outputs: Vec<Operand>,
    pub attributes: Vec<Attribute>,
    /// It is empty if the file names no SoC.
    pub socs: Vec<Soc>,
    /// The name of the kernel's file without its ending, if that is not the op type's.
    pub kernel_file: Option<Text>,
    /// The highest `Version` of its inputs and attributes, or 0.
    pub version: u32,
}

impl Prototype {
    /// Whether one entry describes both.
    pub fn is_like(&self, other: &Self) -> bool {
        let operands = |prototype: &Self| -> Vec<_> {
            let all = prototype.inputs.iter().chain(&prototype.outputs);
            all.map(|it| (it.count, it.is_strided, it.list, it.fill.clone(), it.support.combinations.clone()))
                .collect()
        };
        operands(self) == operands(other) && self.kernel_stem() == other.kernel_stem()
    }

    /// The name of the kernel's file, without its ending.
    pub fn kernel_stem(&self) -> String {
        self.kernel_file.as_ref().map_or_else(|| snake_case(&self.op_type), |file| file.to_string())
    }
}

pub struct Operand {
    pub name: Text,
    pub count: Count,
    pub support: Support,
    /// The input whose shape this output has.
    pub shape_of: Option<String>,
    /// The number that this output holds before the kernel runs.
    pub fill: Option<String>,
    /// CANN sets this output before the kernel runs, even if opgen cannot tell to what.
    pub has_init_value: bool,
    /// The kernel takes this input with its own strides.
    pub is_strided: bool,
    /// What aclnn takes in place of a tensor, if this is a `ValueDepend` input.
    pub list: Option<AttributeKind>,
    pub size: Option<Inferred>,
    pub dtype: Option<Inferred>,
}

/// An output's `size` or `dtype`, as a project's own function has it.
#[derive(Clone, Debug)]
pub struct Inferred {
    /// `$2$` stands for the third of the inputs and attributes.
    pub(crate) expression: String,
    /// The path from the project's folder.
    pub file: String,
    pub function: String,
}

impl Inferred {
    /// `variables` are an entry's names for the inputs, and then for the attributes and any others that it declares.
    pub fn expression(&self, variables: &[&str]) -> String {
        let mut counter = "i".to_owned();
        while variables.contains(&counter.as_str()) {
            counter.push('_');
        }
        let variable = |mark: &str| {
            mark.parse().ok().and_then(|index: usize| variables.get(index).copied()).unwrap_or(&counter)
        };
        self.expression
            .split('$')
            .enumerate()
            .map(|(at, part)| if at % 2 == 1 { variable(part) } else { part })
            .collect()
    }
}

impl Operand {
    /// Whether an entry has it as a plain `Tensor`.
    pub fn is_one_tensor(&self) -> bool {
        self.count == Count::Required && self.list.is_none()
    }
}

pub struct Attribute {
    pub name: Text,
    pub kind: AttributeKind,
    pub is_required: bool,
    pub default: Option<SampleValue>,
}

/// An operand's dtypes, or its formats.
#[derive(Clone)]
pub enum Choices {
    /// Each goes with the item at the same position in the other columns.
    Column(Vec<Text>),
    /// Each goes with all that the other operands have.
    Any(Vec<Text>),
    /// They are the same as those of the earlier operand of this name.
    Follows(Text),
}

/// Spells out every combination. Each operand is its name, its dtypes and its formats.
pub fn combine(operands: &[(Text, [Choices; 2])], report: &mut Diagnostics) -> Option<Vec<Support>> {
    let all = || operands.iter().flat_map(|(_, sides)| sides);
    let lengths = |is_column: bool| {
        all().filter_map(move |choices| match (choices, is_column) {
            (Choices::Column(items), true) | (Choices::Any(items), false) => Some(items.len().max(1)),
            _ => None,
        })
    };
    let columns = lengths(true).max().unwrap_or(1);
    let total = lengths(false).fold(columns, usize::saturating_mul);
    if total > MOST_COMBINATIONS {
        let message = format!("the operands make more than the limit of {MOST_COMBINATIONS} combinations");
        return report.fail(Diagnostic::new(Code::LimitExceeded, operands.first()?.0.span(), message));
    }
    // The lists advance like the digits of a counter: a later one faster than an earlier one, and the columns fastest.
    let (mut spelt, mut period) = (Vec::<[Vec<Text>; 2]>::new(), total);
    for (name, sides) in operands {
        let invalid = |message: String| Diagnostic::new(Code::InvalidOperator, name.span(), message);
        let mut spell = |side: usize| match &sides[side] {
            Choices::Column(items) if ![0, 1, columns].contains(&items.len()) => Err(invalid(format!(
                "`{name}` lists {}, and another operand {columns}",
                plural(items.len(), "item")
            ))),
            Choices::Column(items) => Ok(items.iter().cycle().take(total).cloned().collect()),
            Choices::Any(items) => {
                period /= items.len().max(1);
                Ok(items
                    .iter()
                    .flat_map(|item| std::iter::repeat_n(item, period))
                    .cycle()
                    .take(total)
                    .cloned()
                    .collect())
            }
            Choices::Follows(leader) => {
                let earlier =
                    operands.iter().zip(&spelt).find(|((other, _), _)| other.as_str() == leader.as_str());
                let absent =
                    || invalid(format!("`{name}` follows `{leader}`, which is not an earlier input"));
                earlier.map(|(_, sides)| sides[side].clone()).ok_or_else(absent)
            }
        };
        let sides = [report.take(spell(0))?, report.take(spell(1))?];
        spelt.push(sides);
    }
    every(
        operands
            .iter()
            .zip(&spelt)
            .map(|((name, _), [dtypes, formats])| Support::read(dtypes, formats, name.span(), report)),
    )
}
