//! The canonical spelling of a schema and of its parts. It is built in a string, which is several
//! times quicker than handing each small piece to a formatter.

use std::fmt::{self, Display, Formatter};

use super::{Alias, Argument, Literal, Return, Schema, Type};

trait Spell {
    fn spell(&self, out: &mut String);
}

macro_rules! display {
    ($($ty:ty),*) => {$(
        impl Display for $ty {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                let mut out = String::with_capacity(256);
                self.spell(&mut out);
                f.write_str(&out)
            }
        }
    )*};
}

display!(Schema, Argument, Return, Type, Alias, Literal);

impl Spell for Schema {
    fn spell(&self, out: &mut String) {
        if let Some(namespace) = &self.namespace {
            out.extend([namespace, "::"]);
        }
        out.extend([&self.name, "("]);
        let first_keyword = self.arguments.iter().position(|argument| argument.keyword_only);
        for (at, argument) in self.arguments.iter().enumerate() {
            out.push_str(if at > 0 { ", " } else { "" });
            out.push_str(if Some(at) == first_keyword { "*, " } else { "" });
            argument.spell(out);
        }
        out.push_str(") -> ");
        match &self.returns[..] {
            [only] => only.spell(out),
            several => enclosed(out, "(", several, ", ", ")"),
        }
    }
}

impl Spell for Argument {
    fn spell(&self, out: &mut String) {
        annotated(out, &self.ty, self.alias.as_ref());
        out.extend([" ", &self.name]);
        if let Some((default, _)) = &self.default {
            out.push('=');
            default.spell(out);
        }
    }
}

impl Spell for Return {
    fn spell(&self, out: &mut String) {
        annotated(out, &self.ty, self.alias.as_ref());
        out.extend(self.name.iter().flat_map(|name| [" ", name]));
    }
}

impl Spell for Type {
    fn spell(&self, out: &mut String) {
        annotated(out, self, None);
    }
}

/// Returns how many suffixes it wrote.
fn annotated(out: &mut String, ty: &Type, alias: Option<&Alias>) -> usize {
    let suffixes = match ty {
        Type::Base(_) => 0,
        Type::Optional(inner) | Type::List(inner, _) => annotated(out, inner, alias) + 1,
    };
    match ty {
        Type::Base(base) => out.push_str(base.name()),
        Type::Optional(_) => out.push('?'),
        Type::List(_, None) => out.push_str("[]"),
        Type::List(_, Some(size)) => out.extend(["[", &size.to_string(), "]"]),
    }
    alias.iter().filter(|alias| alias.position == suffixes).for_each(|alias| alias.spell(out));
    suffixes
}

impl Spell for Alias {
    fn spell(&self, out: &mut String) {
        if self.sets.is_empty() {
            return out.push('!');
        }
        enclosed(out, "(", &self.sets, "|", if self.writes { "!" } else { "" });
        enclosed(out, if self.sets_after.is_empty() { "" } else { " -> " }, &self.sets_after, "|", ")");
    }
}

impl Spell for String {
    fn spell(&self, out: &mut String) {
        out.push_str(self);
    }
}

impl Spell for Literal {
    fn spell(&self, out: &mut String) {
        match self {
            Self::None => out.push_str("None"),
            Self::Bool(value) => out.push_str(if *value { "True" } else { "False" }),
            Self::Number(written) | Self::Str { written, .. } | Self::Constant(written) => {
                out.push_str(written)
            }
            // torchgen splits arguments at ", ", so a list must have no spaces.
            Self::List(items) => enclosed(out, "[", items, ",", "]"),
        }
    }
}

fn enclosed(out: &mut String, open: &str, items: &[impl Spell], separator: &str, close: &str) {
    out.push_str(open);
    for (at, item) in items.iter().enumerate() {
        out.push_str(if at > 0 { separator } else { "" });
        item.spell(out);
    }
    out.push_str(close);
}
