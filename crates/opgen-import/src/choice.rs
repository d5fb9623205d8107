//! A tree may have an operator or a kernel several times, as for several chips. This picks those that come in.

use opgen_model::{Soc, suits_soc};
use opgen_syntax::listed;

use crate::{OperatorFolder, Package};

impl Package {
    /// Leaves out each operator that a better folder also has, and each source of the binding's that is for another architecture.
    pub fn choose_for(&mut self, socs: &[Soc]) {
        let mut ranked: Vec<&OperatorFolder> = self.operators.iter().collect();
        ranked.sort_by_key(|folder| (folder.socs(socs).is_empty(), folder.path.matches('/').count()));
        let (mut kept, mut passed_over) = (Vec::<&OperatorFolder>::new(), Vec::new());
        for folder in ranked {
            match kept.iter().find(|other| other.replaces(folder, socs)) {
                Some(other) => passed_over.push((folder.path.clone(), other.path.clone())),
                None => kept.push(folder),
            }
        }
        let names = listed(socs.iter().map(|soc| soc.name));
        for (path, other) in passed_over {
            self.operators.retain(|folder| folder.path != path);
            self.aclnn_homes.retain(|(_, folder)| *folder != path);
            self.left_out.insert(path, format!("`{other}` has the same operator, and is used for {names}"));
        }
        let Some(binding) = &mut self.binding else { return };
        let is_foreign = |path: &String| !socs.iter().any(|soc| suits_soc(path, *soc));
        for body in binding.bodies.values_mut() {
            body.kernels.retain(|path| !is_foreign(path));
        }
        for path in binding.kernels.keys().chain(&binding.sources).filter(|path| is_foreign(path)) {
            self.left_out.insert(path.clone(), format!("its folder is not for {names}"));
        }
        binding.sources.retain(|path| !is_foreign(path));
    }
}

impl OperatorFolder {
    /// Those of `wanted` that it has an operator for.
    fn socs(&self, wanted: &[Soc]) -> Vec<Soc> {
        let has = |soc: &Soc| self.prototypes.iter().any(|it| it.socs.is_empty() || it.socs.contains(soc));
        wanted.iter().copied().filter(has).collect()
    }

    fn replaces(&self, other: &Self, wanted: &[Soc]) -> bool {
        let has = |op_type: &str| self.prototypes.iter().any(|it| *it.op_type == *op_type);
        other.prototypes.iter().all(|it| has(&it.op_type))
            && other.socs(wanted).iter().all(|soc| self.socs(wanted).contains(soc))
    }
}
