//! What a fork's own generator does. Forks branch between releases, so a flavor is only a name for
//! one set of these.

use crate::Flavor;

const LIST_REF_OPS: [&str; 2] = ["_scaled_mm_v2", "_scaled_grouped_mm_v2"];
const SHARDS: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Features {
    /// The per-version YAML has an `autograd` section.
    pub autograd_section: bool,
    /// Wrappers refuse `acl_op` on chips that have only aclnn.
    pub aclnn_only: bool,
    pub deprecation: bool,
    /// Wrappers call `OP_EXEC_LOG`.
    pub exec_log: bool,
    /// The per-version YAML says which ops DVM can fuse.
    pub knows_dvm: bool,
    /// Wrappers try DVM first.
    pub dvm: bool,
    /// Ops with `structured_delegate` have no C++ functions.
    pub bare_delegates: bool,
    /// `cat` has its C++ functions even so.
    pub cat_interface: bool,
    /// Ops whose `Tensor[]` is an `ITensorListRef`, though they are not marked as structured.
    pub list_ref_ops: Vec<&'static str>,
    pub shards: usize,
}

impl Features {
    /// The environment variable with which 26.1 turns DVM on.
    pub const DVM_SWITCH: &str = "_TORCH_NPU_ENABLE_DVM";

    pub fn of(flavor: Flavor, dvm_switch: bool) -> Self {
        let is_master = flavor == Flavor::Master;
        Self {
            autograd_section: true,
            aclnn_only: flavor >= Flavor::V7_2,
            deprecation: flavor >= Flavor::V7_2,
            exec_log: flavor >= Flavor::V7_2,
            knows_dvm: flavor >= Flavor::V26_1,
            dvm: is_master || (flavor == Flavor::V26_1 && dvm_switch),
            bare_delegates: flavor >= Flavor::V26_1,
            cat_interface: flavor >= Flavor::V26_1,
            list_ref_ops: if is_master { LIST_REF_OPS.into() } else { Vec::new() },
            shards: if is_master { SHARDS } else { 1 },
        }
    }

    /// Detects the features of a checkout. `read` gives the text of a path from its root, if there is one. The fork's
    /// own generator is the best evidence. Where it is gone, the build files tell the release.
    pub fn detect(read: impl Fn(&str) -> Option<String>, dvm_switch: bool) -> Self {
        let build = read("op_plugin/CMakeLists.txt").unwrap_or_default();
        let has = |path| read(path).is_some();
        let is_sharded = build.contains("Everything");
        let generator_file =
            |name| ["torchnpugen", "codegen"].iter().find_map(|folder| read(&format!("{folder}/{name}")));
        let Some(generator) = generator_file("gen.py") else {
            let flavor = match is_sharded {
                true => Flavor::Master,
                false if has("op_plugin/config/atb_ops.yaml") || build.contains(Self::DVM_SWITCH) => {
                    Flavor::V26_1
                }
                false if has("op_plugin/config/deprecated.yaml") => Flavor::V26_0,
                false => Flavor::V7_1,
            };
            return Self::of(
                flavor,
                dvm_switch || (build.contains("ops/dvm") && !build.contains(Self::DVM_SWITCH)),
            );
        };
        let context = generator_file("context.py").unwrap_or_default();
        let knows_dvm = generator.contains("lazy_fusion");
        Self {
            autograd_section: generator_file("gen_op_plugin_functions.py")
                .is_none_or(|step| step.contains("autograd")),
            aclnn_only: generator.contains("IsAclnnOnly"),
            deprecation: generator.contains("TORCH_WARN_ONCE"),
            exec_log: generator.contains("OP_EXEC_LOG"),
            knows_dvm,
            dvm: knows_dvm && (dvm_switch || !generator.contains(Self::DVM_SWITCH)),
            bare_delegates: generator.contains("structured_delegate"),
            cat_interface: generator.contains("\"cat\""),
            list_ref_ops: LIST_REF_OPS
                .into_iter()
                .filter(|name| context.contains(&format!("\"{name}\"")))
                .collect(),
            shards: if is_sharded { SHARDS } else { 1 },
        }
    }

    /// Returns the release that has exactly these features, if there is one. 7.2 and 7.3 have those of 26.0.
    pub fn flavor(&self) -> Option<Flavor> {
        [Flavor::Master, Flavor::V26_1, Flavor::V26_0, Flavor::V7_1]
            .into_iter()
            .find(|&flavor| Self::of(flavor, self.dvm) == *self)
    }
}
