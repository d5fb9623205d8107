//! Matches the values under `tiling` with the fields of the kernel's struct.

use opgen_syntax::schema::{BaseType, Type};
use opgen_syntax::{Code, Diagnostic, Diagnostics, Text, every, listed, plural};

use super::arguments::{Matcher, described, mismatch};
use super::types::{Parameter, Takes};
use crate::spec::kernel::FieldValue;
use crate::{Field, Number, NumberKind, Tiling};

/// A field that is not itself a struct, by its path from the top.
struct Leaf<'p> {
    path: String,
    field: &'p Parameter,
    has_default: bool,
}

impl Matcher<'_> {
    pub fn tiling(&self, ty: &str, declared: &[Parameter], report: &mut Diagnostics) -> Option<Tiling> {
        let given = self.keys.tiling.as_ref()?;
        let leaves = leaves(declared, "", false);
        let fields = |(path, value): &(Text, FieldValue)| {
            let Some((field, takes)) = find(declared, path) else {
                let unknown = Diagnostic::new(
                    Code::LaunchMismatch,
                    path.span(),
                    format!("`{ty}` has no field `{path}`"),
                );
                let known = leaves.iter().map(|leaf| (leaf.path.as_str(), leaf.field.span));
                let names = listed(leaves.iter().map(|leaf| match leaf.field.takes {
                    Takes::Array(_, length) => format!("{}[{length}]", leaf.path),
                    _ => leaf.path.clone(),
                }));
                return report
                    .fail(unknown.help(format!("its fields are {names}")).suggest_declared(path, known));
            };
            self.fields(path, value, field, takes, report)
        };
        let fields: Vec<Field> = every(given.value.iter().map(fields))?.into_iter().flatten().collect();
        // The items of an array that are not given are zero.
        let is_given =
            |leaf: &Leaf<'_>| given.value.iter().any(|(path, _)| path.split('[').next() == Some(&leaf.path));
        let absent: Vec<_> = leaves.iter().filter(|leaf| !leaf.has_default && !is_given(leaf)).collect();
        if let Some(first) = absent.first() {
            let message =
                format!("`tiling` gives no value for {}", listed(absent.iter().map(|leaf| &leaf.path)));
            let help = "give each field a value here, or a default in the struct";
            return report.fail(mismatch(given.span, first.field, message).help(help));
        }
        Some(Tiling { ty: ty.to_owned(), fields })
    }

    fn fields(
        &self,
        path: &Text,
        value: &FieldValue,
        field: &Parameter,
        takes: &Takes,
        report: &mut Diagnostics,
    ) -> Option<Vec<Field>> {
        let unfit = |message: String| mismatch(path.span(), field, message);
        let mut one = |path: String, text: &Text, takes: &Takes| match takes {
            Takes::Number(ty, enumeration) => Some(Field {
                path,
                number: self.number(text, field, *ty, enumeration, report)?,
                capacity: None,
            }),
            _ => report.fail(unfit(format!("`{path}` is not a number, and `tiling` gives only numbers"))),
        };
        match (takes, value) {
            (Takes::Array(item, length), FieldValue::Items(items)) if items.len() as u64 <= *length => every(
                items.iter().enumerate().map(|(index, text)| one(format!("{path}[{index}]"), &text.0, item)),
            ),
            (Takes::Array(_, length), FieldValue::Items(items)) => {
                let holds = plural(*length as usize, "item");
                report.fail(unfit(format!("`{path}` holds {holds}, and is given {}", items.len())))
            }
            (Takes::Array(item, length), FieldValue::One(text)) => {
                let number = self.list(&text.0, field, item, report)?;
                Some(vec![Field { path: path.to_string(), number, capacity: Some(*length) }])
            }
            (_, FieldValue::Items(_)) => {
                report.fail(unfit(format!("`{path}` is not an array whose length opgen knows")))
            }
            (_, FieldValue::One(text)) => Some(vec![one(path.to_string(), &text.0, takes)?]),
        }
    }

    /// Reads a list that fills an array.
    fn list(&self, text: &Text, field: &Parameter, item: &Takes, report: &mut Diagnostics) -> Option<Number> {
        let Takes::Number(ty, enumeration) = item else {
            let message = format!("the items of `{}` are not numbers", field.name);
            let help = format!("give each number its own path, as in `{}[0].length`", field.name);
            return report.fail(mismatch(text.span(), field, message).help(help));
        };
        let value = self.read(text, report)?;
        let fits = |given: &Type| match given.element() {
            Some(Type::Base(BaseType::Int | BaseType::Bool)) => !given.is_optional(),
            Some(Type::Base(BaseType::Float)) => matches!(ty.kind, NumberKind::Real | NumberKind::ShortReal),
            _ => false,
        };
        if let Some(given) = self.type_of(&value).filter(|given| !fits(given)) {
            let message = format!(
                "`{}` takes a list of `{}`, but `{text}` is {}",
                field.name,
                ty.name,
                described(&given)
            );
            return report.fail(
                mismatch(text.span(), field, message).help("write one such as `x.sizes()`, or `[1, 2]`"),
            );
        }
        Some(Number { ty: *ty, enumeration: enumeration.clone(), value })
    }
}

/// What a path such as `parts[1].length` leads to, and the last field on the way.
fn find<'p>(fields: &'p [Parameter], path: &str) -> Option<(&'p Parameter, &'p Takes)> {
    let (step, rest) = path.split_once('.').map_or((path, None), |(step, rest)| (step, Some(rest)));
    let mut parts = step.split('[');
    let name = parts.next()?;
    let field = fields.iter().find(|field| field.name == name)?;
    let takes = parts.try_fold(&field.takes, |takes, part| {
        let digits = part.strip_suffix(']')?;
        let index = digits.parse::<u64>().ok().filter(|index| index.to_string() == digits)?;
        if let Takes::Array(item, length) = takes { (index < *length).then_some(&**item) } else { None }
    })?;
    match (rest, takes) {
        (None, _) => Some((field, takes)),
        (Some(rest), Takes::Struct { fields, .. }) => find(fields, rest),
        _ => None,
    }
}

fn leaves<'p>(fields: &'p [Parameter], prefix: &str, has_default: bool) -> Vec<Leaf<'p>> {
    let of = |field: &'p Parameter| {
        let (path, has_default) = (format!("{prefix}{}", field.name), has_default || field.has_default);
        match &field.takes {
            Takes::Struct { fields, .. } => leaves(fields, &format!("{path}."), has_default),
            _ => vec![Leaf { path, field, has_default }],
        }
    };
    fields.iter().flat_map(of).collect()
}
