//! The types of methods in a formula.

use opgen_syntax::expr::{Expr, ExprKind};
use opgen_syntax::{Code, Diagnostic, Span};

use super::calls::is_unjudged;
use super::signatures::{self, Signature};
use super::types::CppType::{self, *};
use super::types::template;
use super::{Adjustment, Typing, item_in_cpp};

const OF_OPTIONALS: [&str; 3] = ["has_value", "value", "value_or"];
const OF_LISTS: [&str; 8] = ["size", "empty", "front", "back", "at", "begin", "end", "data"];
/// The methods that an `ArrayRef` has, and a vector lacks.
const OF_VIEWS: [&str; 3] = ["vec", "slice", "equals"];

impl Typing<'_> {
    /// `arguments` is `None` for a member that is not called.
    pub fn member(&mut self, member: &Expr, arguments: Option<&[Expr]>) -> CppType {
        let ExprKind::Member { object, name, range, arrow } = &member.kind else { return Unknown };
        let ((name, template), span) = (template(name), self.text.span_of(range.clone()));
        let mut found = self.operand(object);
        if *arrow && found != Unknown {
            found = self.dereference(object, &found);
        }
        // An optional list is read as a view, which checks for itself.
        if matches!(name, "front" | "back") && !*arrow {
            self.adjust(object, Adjustment::Nonempty);
        }
        let given = self.all(arguments.unwrap_or_default());
        let overloads = self.methods(object, &found, name);
        if overloads.is_empty() {
            let is_open = match found.plain() {
                Unknown | SymFloat | Generator | Dimname => true,
                Device => name.starts_with("is_") || ["type", "index", "has_index", "str"].contains(&name),
                Options => name.starts_with("has_") && name != "has_value" || name.ends_with("_opt"),
                Tensor => is_unjudged(name),
                // This is how torch_npu's build keeps an optional list.
                Optional(held) => name == "list" && matches!(**held, List(_)) && self.scope.is_in_fork(),
                _ => false,
            };
            return if is_open { Unknown } else { self.no_method(object, &found, name, span) };
        }
        let Some(arguments) = arguments else {
            let uncalled = Diagnostic::new(Code::TypeMismatch, span, format!("`{name}` is a method"));
            return self.fail(uncalled.did_you_mean(name, &format!("{name}()")));
        };
        if name == "value_or" && matches!(given[..], [Braces(_)]) {
            return self.operand(&arguments[0]);
        }
        let owner = owner(&found);
        let result = self.resolve(name, span, &overloads, (arguments, &given), Some(&owner));
        match (name, template) {
            ("item" | "to", Some(ty)) => CppType::from_cpp(ty),
            ("item", None) if result != Unknown || given.is_empty() => Scalar,
            _ => result,
        }
    }

    fn methods(&mut self, object: &Expr, found: &CppType, name: &str) -> Vec<Signature> {
        let method = |parameters, result| vec![Signature::new(parameters, result)];
        if OF_OPTIONALS.contains(&name)
            && let Some(held) = self.held(object, found)
        {
            return match name {
                "has_value" => method(vec![], Bool),
                "value" => method(vec![], held),
                _ => method(vec![held.clone()], held),
            };
        }
        let list = found.plain().clone();
        let item = match &list {
            List(item) => (**item).clone(),
            Mask(_) => Bool,
            _ => return signatures::overloads(&owner(found), name),
        };
        // A `Tensor?[]` is a `c10::List`.
        let is_boxed = matches!(item, Optional(_));
        if OF_VIEWS.contains(&name) {
            match item_in_cpp(&item) {
                Some(item) => self.adjust(object, Adjustment::View(item)),
                None if matches!(list, Mask(_)) || (is_boxed && name != "vec") => return Vec::new(),
                None => {}
            }
        }
        match name {
            "size" => method(vec![], Unsigned),
            "empty" => method(vec![], Bool),
            "get" if is_boxed => method(vec![Int], item),
            "vec" if is_boxed => method(vec![], Unknown),
            "front" | "back" if !is_boxed => method(vec![], item),
            "at" if !is_boxed => method(vec![Int], item),
            "begin" | "end" | "rbegin" | "rend" | "cbegin" | "cend" | "data" => method(vec![], Unknown),
            "vec" => method(vec![], list),
            "slice" => vec![Signature { required: 1, ..Signature::new(vec![Int, Int], list) }],
            "equals" if item != Tensor => method(vec![list], Bool),
            _ => Vec::new(),
        }
    }

    fn no_method(&mut self, object: &Expr, found: &CppType, name: &str, span: Span) -> CppType {
        let written = self.written(object);
        let message = format!("`{written}` has the type `{found}`, which has no `{name}`");
        let owner = owner(found);
        let mut known: Vec<&str> = signatures::names(&owner).collect();
        if matches!(found, Optional(_) | Saved(_)) {
            known.extend(OF_OPTIONALS);
        }
        if matches!(found.plain(), List(_)) {
            known.extend(OF_LISTS.into_iter().chain(OF_VIEWS));
        }
        known.retain(|known| *known != name);
        let absent = |code| Diagnostic::new(code, span, &message);
        let is_function = *found.plain() == Tensor && !signatures::overloads("", name).is_empty();
        let fault = match (found.plain(), name) {
            (Tensor, "shape") => absent(Code::UnknownName).help("did you mean `sym_sizes()`?"),
            (Tensor, "ndim") => absent(Code::UnknownName).help("did you mean `dim()`?"),
            (Tensor, "has_value") => absent(Code::TypeMismatch).help(format!("test `{written}.defined()`")),
            _ if is_function => absent(Code::UnknownName).help(format!("call `at::{name}({written}, ...)`")),
            (Optional(_), _) => absent(Code::TypeMismatch)
                .help(format!("test `{written}.has_value()`, and then use `{written}->{name}`"))
                .suggest(name, known),
            (Tensor, _) => absent(Code::UnknownName).suggest(name, known),
            _ => absent(Code::TypeMismatch).suggest(name, known),
        };
        self.fail(fault)
    }
}

/// What stands before the names of its methods in the tables.
fn owner(ty: &CppType) -> String {
    if *ty.plain() == Tensor { ".".to_owned() } else { format!("{ty}.") }
}
