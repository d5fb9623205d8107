//! Finds, by names, the sources that define what some files only declare.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use opgen_scan::{cpp, kernel};

use super::{Included, Tree};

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

    /// Adds to `included` the plain sources that it needs, of those that are `eligible`, and what they need in turn.
    pub(super) fn link<'o>(
        &self,
        included: &mut Included,
        offers: &'o Offers,
        eligible: impl Fn(&str, &Offer) -> bool,
    ) -> Needed<'o> {
        let mut needed = Needed::default();
        loop {
            let wanted = self.undefined(&included.files);
            let is_needed = |(path, offer): &&(String, Offer)| {
                !included.files.contains(path)
                    && eligible(path, offer)
                    && (!offer.names.is_disjoint(&wanted) || self.fills_in(path, offer, included))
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

    /// A source that offers no function is there for its variables, or for what it does as the library loads. It goes
    /// with the code whose header it includes.
    fn fills_in(&self, path: &str, offer: &Offer, included: &Included) -> bool {
        let code = &self.code[path];
        let mut headers = code.includes.iter().filter_map(|it| self.resolve(it, path, &included.folders));
        offer.names.is_empty()
            && !offer.has_kernel
            && !code.names_any(&["PYBIND11_MODULE"])
            && headers.any(|header| included.files.contains(&header))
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

/// A method is wanted wherever its class is.
fn owner(function: &str) -> &str {
    function
        .rsplit("::")
        .nth(1)
        .filter(|scope| scope.starts_with(char::is_uppercase))
        .or(function.rsplit("::").next())
        .unwrap_or(function)
}
