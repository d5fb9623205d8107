//! The canonical spelling of a schema and of its parts.

use std::fmt::{Display, Formatter, Result};

use super::{Alias, Argument, Literal, Return, Schema, Type};

impl Display for Schema {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        if let Some(namespace) = &self.namespace {
            write!(f, "{namespace}::")?;
        }
        write!(f, "{}(", self.name)?;
        let first_keyword = self.arguments.iter().position(|argument| argument.keyword_only);
        for (at, argument) in self.arguments.iter().enumerate() {
            f.write_str(if at > 0 { ", " } else { "" })?;
            f.write_str(if Some(at) == first_keyword { "*, " } else { "" })?;
            argument.fmt(f)?;
        }
        match &self.returns[..] {
            [only] => write!(f, ") -> {only}"),
            several => {
                f.write_str(") -> (")?;
                separated(f, several, ", ")?;
                f.write_str(")")
            }
        }
    }
}

impl Display for Argument {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        annotated(f, &self.ty, self.alias.as_ref())?;
        f.write_str(" ")?;
        f.write_str(&self.name)?;
        self.default.iter().try_for_each(|(default, _)| write!(f, "={default}"))
    }
}

impl Display for Return {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        annotated(f, &self.ty, self.alias.as_ref())?;
        self.name.iter().try_for_each(|name| write!(f, " {name}"))
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        annotated(f, self, None).map(drop)
    }
}

/// Returns how many suffixes it wrote.
fn annotated(
    f: &mut Formatter<'_>,
    ty: &Type,
    alias: Option<&Alias>,
) -> std::result::Result<usize, std::fmt::Error> {
    let suffixes = match ty {
        Type::Base(_) => 0,
        Type::Optional(inner) | Type::List(inner, _) => annotated(f, inner, alias)? + 1,
    };
    match ty {
        Type::Base(base) => f.write_str(base.name())?,
        Type::Optional(_) => f.write_str("?")?,
        Type::List(_, None) => f.write_str("[]")?,
        Type::List(_, Some(size)) => write!(f, "[{size}]")?,
    }
    alias.iter().filter(|alias| alias.position == suffixes).try_for_each(|alias| alias.fmt(f))?;
    Ok(suffixes)
}

impl Display for Alias {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        if self.sets.is_empty() {
            return f.write_str("!");
        }
        f.write_str("(")?;
        separated(f, &self.sets, "|")?;
        f.write_str(if self.writes { "!" } else { "" })?;
        f.write_str(if self.sets_after.is_empty() { "" } else { " -> " })?;
        separated(f, &self.sets_after, "|")?;
        f.write_str(")")
    }
}

impl Display for Literal {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::None => f.write_str("None"),
            Self::Bool(value) => f.write_str(if *value { "True" } else { "False" }),
            Self::Number(written) | Self::Str { written, .. } | Self::Constant(written) => {
                f.write_str(written)
            }
            // torchgen splits arguments at ", ", so a list must have no spaces.
            Self::List(items) => {
                f.write_str("[")?;
                separated(f, items, ",")?;
                f.write_str("]")
            }
        }
    }
}

fn separated(f: &mut Formatter<'_>, items: &[impl Display], separator: &str) -> Result {
    items.iter().enumerate().try_for_each(|(at, item)| {
        f.write_str(if at > 0 { separator } else { "" })?;
        item.fmt(f)
    })
}
