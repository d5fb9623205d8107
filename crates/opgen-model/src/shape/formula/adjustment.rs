//! What has to stand around a part of a formula, so that it means the same wherever it is compiled.

use std::ops::Range;

use crate::shape::Cpp;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Adjustment {
    /// A tensor becomes an optional, which is absent if the tensor is undefined.
    IfDefined,
    /// A saved `Tensor[]?` becomes an optional.
    IfGiven,
    /// A list with items of this C++ type becomes an `ArrayRef`, whatever container it was saved in.
    View(&'static str),
    /// An optional list becomes an optional `ArrayRef`.
    OptionalView(&'static str),
    /// A list of tensors, which may be a view, becomes a vector.
    Copied,
    /// An optional raises if it is absent.
    Present,
    /// An item of a list raises if its index is out of range.
    Item,
    /// An integer raises if it is zero.
    Divisor,
    /// A division or remainder raises for a zero, if its operands turn out to be integers.
    UnknownDivision,
    /// A list raises if it is empty.
    Nonempty,
    /// A sum, difference, product or negation raises if its operands are integers, and it overflows.
    Arithmetic,
    /// A value raises while the graph of a second derivative is being built.
    FirstOrder,
}

/// A formula or a condition that is well typed.
#[derive(Clone, Debug)]
pub struct TypedFormula {
    pub cpp: Cpp,
    /// Each comes with the range of the part that it is for. Of those for one part, the outermost comes last.
    pub(super) adjustments: Vec<(Range<usize>, Adjustment)>,
}

impl TypedFormula {
    /// Adds an adjustment inside the others of its part.
    pub(crate) fn adjust(&mut self, part: Range<usize>, adjustment: Adjustment) {
        self.adjustments.insert(0, (part, adjustment));
    }

    /// Yields the adjustments for the part with this range, the outermost first.
    pub fn adjustments(&self, part: &Range<usize>) -> impl Iterator<Item = Adjustment> {
        self.adjustments
            .iter()
            .rev()
            .filter(move |(range, _)| range == part)
            .map(|(_, adjustment)| *adjustment)
    }
}
