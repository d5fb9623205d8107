//! An integer that inference computes, as the text of an entry's expression.

use std::fmt;

/// How tightly the outermost operator of some text binds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Sum,
    Product,
    Tight,
}

/// A symbol plus a constant. They are kept apart, so that `rank - 1` is known to be the last dimension.
#[derive(Clone, PartialEq)]
pub(super) struct Number {
    symbol: Option<(String, Binding)>,
    offset: i64,
    /// The symbol is never negative.
    is_natural: bool,
    /// It depends on a tensor's size, and so cannot serve as an index in an entry.
    pub is_size: bool,
    /// The width of its C++ type, if that is unsigned.
    unsigned: Option<u32>,
}

/// Locals that are built from each other could double a text's length at each step.
const LONGEST: usize = 200;

impl Number {
    pub fn constant(offset: i64) -> Self {
        Self { symbol: None, offset, is_natural: true, is_size: false, unsigned: None }
    }

    pub fn signed(text: String) -> Self {
        Self { is_natural: false, ..Self::natural(text) }
    }

    pub fn natural(text: String) -> Self {
        Self { symbol: Some((text, Binding::Tight)), ..Self::constant(0) }
    }

    pub fn size(text: String) -> Self {
        Self { is_size: true, ..Self::natural(text) }
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.symbol.is_none().then_some(self.offset)
    }

    /// Returns `self - other`, if that is a constant.
    pub fn beyond(&self, other: &Self) -> Option<i64> {
        self.offset.checked_sub(other.offset).filter(|_| self.symbol == other.symbol)
    }

    /// The least value that it can have, if there is one.
    fn least(&self) -> Option<i64> {
        self.is_natural.then_some(self.offset)
    }

    fn is_never_negative(&self) -> bool {
        self.least().is_some_and(|least| least >= 0)
    }

    /// Notes that it is not negative.
    pub fn found_natural(self) -> Self {
        Self { is_natural: self.is_natural || self.offset == 0, ..self }
    }

    /// Converts it to an integer type of 32 or 64 bits. A symbol is taken to fit in either.
    pub fn to(&self, bits: u32, is_unsigned: bool) -> Option<Self> {
        let unsigned = is_unsigned.then_some(bits);
        let offset = match (self.as_constant(), bits, is_unsigned) {
            (Some(value), 32, true) => i64::from(value as u32),
            (Some(value), 32, false) => i64::from(value as i32),
            (Some(..0), _, true) => return None,
            _ => self.offset,
        };
        // What has wrapped in 32 bits stays wrapped in 64.
        let stays = self.unsigned.filter(|own| *own < bits && !self.is_never_negative());
        Some(Self { offset, unsigned: stays.or(unsigned), ..self.clone() })
    }

    pub fn type_name(&self) -> &'static str {
        match self.unsigned {
            Some(32) => "uint32_t",
            Some(_) => "uint64_t",
            None => "int64_t",
        }
    }

    /// Whether C++ would read one of the two as a huge number where an entry reads it as negative.
    fn may_wrap(&self, other: &Self) -> bool {
        self.unsigned.or(other.unsigned).is_some() && !(self.is_never_negative() && other.is_never_negative())
    }

    pub fn apply(&self, operator: &str, other: &Self) -> Option<Self> {
        let is_natural = self.is_never_negative() && other.is_never_negative();
        let joined = |left: &Self, right: String, binding: Binding, is_natural: bool| {
            let text = format!("{} {operator} {right}", left.within(binding));
            (text.len() < LONGEST).then(|| Self {
                symbol: Some((text, binding)),
                is_natural,
                ..Self::constant(0)
            })
        };
        let result = match (operator, self.as_constant(), other.as_constant()) {
            ("/" | "%", ..) if self.may_wrap(other) => return None,
            ("+", _, Some(step)) => Self { offset: self.offset.checked_add(step)?, ..self.clone() },
            ("+", Some(step), _) => Self { offset: other.offset.checked_add(step)?, ..other.clone() },
            ("-", _, Some(step)) => Self { offset: self.offset.checked_sub(step)?, ..self.clone() },
            ("*", Some(left), Some(right)) => Self::constant(left.checked_mul(right)?),
            ("/", Some(left), Some(right)) => Self::constant(left.checked_div(right)?),
            ("%", Some(left), Some(right)) => Self::constant(left.checked_rem(right)?),
            ("/" | "%", _, Some(0)) => return None,
            ("*" | "/", _, Some(1)) => self.clone(),
            ("*", Some(1), _) => other.clone(),
            ("+", ..) => joined(self, other.within(Binding::Product), Binding::Sum, is_natural)?,
            ("-", ..) => joined(self, other.within(Binding::Product), Binding::Sum, false)?,
            ("*" | "/" | "%", ..) => {
                joined(self, other.within(Binding::Tight), Binding::Product, is_natural)?
            }
            _ => return None,
        };
        let unsigned = self.unsigned.into_iter().chain(other.unsigned).min();
        let result = Self { unsigned, is_size: self.is_size || other.is_size, ..result };
        (unsigned.is_none() || result.as_constant().is_none_or(|value| u32::try_from(value).is_ok()))
            .then_some(result)
    }

    /// `function` is `std::min` or `std::max`.
    pub fn extreme(&self, function: &str, other: &Self) -> Option<Self> {
        if let Some(excess) = self.beyond(other) {
            return Some(if (excess < 0) == function.ends_with("min") { self } else { other }.clone());
        }
        let text = format!("{function}({self}, {other})");
        (!self.may_wrap(other) && text.len() < LONGEST).then(|| Self {
            is_natural: self.is_never_negative() && other.is_never_negative(),
            is_size: self.is_size || other.is_size,
            unsigned: self.unsigned,
            ..Self::natural(text)
        })
    }

    /// Decides `self == other` or `self < other`. The error is the condition as an entry writes it, if one can.
    pub fn compare(&self, operator: &str, other: &Self) -> Result<bool, Option<String>> {
        let is_equality = operator == "==";
        let is_above = |high: &Self, low: &Self, by: i64| {
            high.least().zip(low.as_constant()).is_some_and(|(least, low)| least >= low.saturating_add(by))
        };
        match self.beyond(other) {
            _ if self.may_wrap(other) => Err(None),
            Some(excess) => Ok(if is_equality { excess == 0 } else { excess < 0 }),
            None if is_above(other, self, 1) => Ok(!is_equality),
            None if is_above(self, other, is_equality.into()) => Ok(false),
            None if is_equality && self.symbol.is_none() => Err(Some(format!("{other} == {self}"))),
            None => Err(Some(format!("{self} {operator} {other}"))),
        }
    }

    fn within(&self, outer: Binding) -> String {
        let own = match &self.symbol {
            Some((_, binding)) if self.offset == 0 => *binding,
            None if self.offset >= 0 => Binding::Tight,
            _ => Binding::Sum,
        };
        if own < outer { format!("({self})") } else { self.to_string() }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.symbol, self.offset) {
            (None, value) => write!(out, "{value}"),
            (Some((text, _)), 0) => out.write_str(text),
            (Some((text, _)), offset) => {
                write!(out, "{text} {} {}", if offset < 0 { '-' } else { '+' }, offset.unsigned_abs())
            }
        }
    }
}
