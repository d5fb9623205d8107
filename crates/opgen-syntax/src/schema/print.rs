//! The canonical spelling of a schema and of its parts.

use std::fmt::{self, Display, Formatter};

use super::{Alias, Argument, Literal, Return, Schema, Type};

impl Display for Schema {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if let Some(namespace) = &self.namespace {
            write!(f, "{namespace}::")?;
        }
        write!(f, "{}(", self.name)?;
        let first_keyword = self.arguments.iter().position(|argument| argument.keyword_only);
        for (index, argument) in self.arguments.iter().enumerate() {
            let comma = if index > 0 { ", " } else { "" };
            let star = if Some(index) == first_keyword { "*, " } else { "" };
            write!(f, "{comma}{star}{argument}")?;
        }
        write!(f, ") -> {}", self.results())
    }
}

impl Schema {
    /// Spells what follows the `->`.
    pub fn results(&self) -> String {
        match &self.returns[..] {
            [only] => only.to_string(),
            several => format!("({})", joined(several, ", ")),
        }
    }
}

impl Display for Argument {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        annotated(f, &self.ty, self.alias.as_deref())?;
        write!(f, " {}", self.name)?;
        self.default.iter().try_for_each(|(default, _)| write!(f, "={default}"))
    }
}

impl Display for Return {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        annotated(f, &self.ty, self.alias.as_deref())?;
        self.name.iter().try_for_each(|name| write!(f, " {name}"))
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        annotated(f, self, None).map(drop)
    }
}

/// Returns how many suffixes it wrote.
fn annotated(f: &mut Formatter<'_>, ty: &Type, alias: Option<&Alias>) -> Result<usize, fmt::Error> {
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
    if let Some(alias) = alias.filter(|alias| alias.position == suffixes) {
        alias.fmt(f)?;
    }
    Ok(suffixes)
}

impl Display for Alias {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.sets.is_empty() {
            return f.write_str("!");
        }
        let writes = if self.writes { "!" } else { "" };
        let arrow = if self.sets_after.is_empty() { "" } else { " -> " };
        write!(f, "({}{writes}{arrow}{})", self.sets.join("|"), self.sets_after.join("|"))
    }
}

impl Display for Literal {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => f.write_str("None"),
            Self::Bool(value) => f.write_str(if *value { "True" } else { "False" }),
            Self::Number(written) | Self::Str { written, .. } | Self::Constant(written) => {
                f.write_str(written)
            }
            // torchgen splits arguments at ", ", so a list must have no spaces.
            Self::List(items) => write!(f, "[{}]", joined(items, ",")),
        }
    }
}

fn joined(items: &[impl Display], separator: &str) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(separator)
}
