//! Finds, by names, the sources that define what some files only declare.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use opgen_scan::cpp;
use opgen_scan::kernel::{self, Include};

use super::{Included, Tree};

const MODULE_MARKS: [&str; 3] = ["PYBIND11_MODULE", "PyMODINIT_FUNC", "PyModuleDef"];

/// What each source outside the operators' folders has for other files.
pub struct Offers(Vec<(String, Offer)>);

pub(super) struct Offer {
    pub names: HashSet<String>,
    has_kernel: bool,
}

#[derive(Default)]
pub(super) struct Needed<'a> {
    pub plain: Vec<String>,
    /// These are for bisheng.
    pub kernels: BTreeMap<String, &'a Offer>,
}

impl Tree<'_> {
    pub fn offers(&self) -> Offers {
        let is_free = |path: &&String| {
            !self.operators.iter().any(|it| it.is_empty() || path.starts_with(&format!("{it}/")))
        };
        Offers(self.compiled().filter(is_free).map(|path| (path.clone(), self.offer(path))).collect())
    }

    /// Adds to `included` the `eligible` plain sources that it needs or that are `wanted_anyway`, and what they need in turn.
    pub(super) fn link<'o>(
        &self,
        included: &mut Included,
        offers: &'o Offers,
        eligible: impl Fn(&str, &Offer) -> bool,
        wanted_anyway: impl Fn(&str, &Offer, &Included) -> bool,
    ) -> Needed<'o> {
        let mut needed = Needed::default();
        loop {
            let wanted = self.undefined(&included.files);
            let is_needed = |(path, offer): &&(String, Offer)| {
                !included.files.contains(path)
                    && eligible(path, offer)
                    && (!offer.names.is_disjoint(&wanted) || wanted_anyway(path, offer, included))
            };
            let joining = offers.0.iter().filter(is_needed);
            let (launched, plain): (Vec<_>, Vec<_>) = joining.partition(|(_, offer)| offer.has_kernel);
            needed.kernels.extend(launched.into_iter().map(|(path, offer)| (path.clone(), offer)));
            if plain.is_empty() {
                return needed;
            }
            needed.plain.extend(plain.into_iter().map(|(path, _)| path.clone()));
            let all = included.files.iter().chain(&needed.plain).cloned().collect();
            *included = self.included(all, std::mem::take(&mut included.folders));
        }
    }

    /// Nothing has to name a source for it to act: it may register something as the library loads, or override a weak
    /// function. So one goes with the code whose headers or torch it includes, unless it is a program or a module of its
    /// own, or defines again what that code has.
    pub(super) fn may_act(&self, path: &str, offer: &Offer, included: &Included) -> bool {
        let code = &self.code[path];
        let reached = self.included(vec![path.to_owned()], included.folders.clone()).files;
        let is_torchs = |it: &Include| it.name.starts_with("torch/") || it.name.starts_with("ATen/");
        let is_related = !reached.is_disjoint(&included.files) || code.includes.iter().any(is_torchs);
        let is_apart = offer.has_kernel || offer.names.contains("main") || code.names_any(&MODULE_MARKS);
        let twins = included.files.iter().filter(|other| defines_same(self.text(path), self.text(other)));
        let (weak, strong): (Vec<_>, Vec<_>) =
            twins.partition(|other| self.code[*other].names_any(&["weak"]));
        !is_apart && strong.is_empty() && (is_related || !weak.is_empty())
    }

    /// What other files can take from a source.
    fn offer(&self, path: &str) -> Offer {
        let functions = cpp::defined(self.text(path)).into_iter();
        let mut names: HashSet<String> = functions.map(|it| owner(&it.signature.name).to_owned()).collect();
        let has_kernel = self.code[path].names_any(&["__global__"]) || !self.code[path].launches.is_empty();
        if has_kernel {
            let folders = self.included(vec![path.to_owned()], Vec::new()).folders;
            let declarations = kernel::declarations(&self.expanded(path, &folders));
            names.extend(declarations.kernels.iter().map(|kernel| format!("aclrtlaunch_{}", kernel.name)));
        }
        Offer { names, has_kernel }
    }

    /// The functions that some files declare and do not define, their classes, and the kernels that they launch by name.
    fn undefined(&self, paths: &BTreeSet<String>) -> HashSet<String> {
        let texts = || paths.iter().map(|path| self.text(path));
        let defined: HashSet<&str> = texts().flat_map(cpp::defined).map(|function| function.name).collect();
        let declared = texts()
            .flat_map(cpp::declared)
            .map(|function| function.name)
            .filter(|name| !defined.contains(name));
        let classes = texts().flat_map(|text| {
            let tokens = cpp::tokens(text);
            let heads = tokens
                .windows(3)
                .filter(|it| ["class", "struct"].contains(&it[0]) && ["{", ":"].contains(&it[2]));
            heads.map(|it| it[1]).collect::<Vec<_>>()
        });
        let includes = paths.iter().flat_map(|path| &self.code[path].includes);
        let launched = includes.filter_map(|it| Some(format!("aclrtlaunch_{}", it.launched()?)));
        // The header that declares a registered function may lie outside the tree.
        let registered = texts().flat_map(cpp::implementations).flat_map(|it| it.words);
        let registered = registered.filter(|name| !defined.contains(name));
        declared.chain(classes).chain(registered).map(str::to_owned).chain(launched).collect()
    }
}

/// Whether two files define one function that other files can see.
fn defines_same(one: &str, other: &str) -> bool {
    let is_shared =
        |name: &str| cpp::pieces(one).iter().any(|it| !it.is_private && it.defines.contains(&name));
    cpp::defined(one).iter().filter(|it| other.contains(it.name) && is_shared(it.name)).any(|own| {
        let is_same = |it: &cpp::Function<'_>| {
            (it.name, &it.scope, it.parameters.len()) == (own.name, &own.scope, own.parameters.len())
        };
        cpp::defined(other).iter().any(is_same)
    })
}

/// A method is wanted wherever its class is.
fn owner(function: &str) -> &str {
    function
        .rsplit("::")
        .nth(1)
        .filter(|scope| scope.starts_with(char::is_uppercase))
        .or(function.rsplit("::").next())
        .unwrap_or(function)
}
