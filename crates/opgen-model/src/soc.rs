//! The families of Ascend chips, each of which runs one kind of kernel binary. The tables of chips in `runtime/`
//! are generated from this file, by `tests/runtime_tables.rs`.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Soc {
    /// CANN's name for the compute unit.
    pub name: &'static str,
    /// bisheng's `--npu-arch` without `dav-`, if it compiles Ascend C for the family.
    pub arch: Option<u16>,
    /// One of the family's chips. The figures below are those of its file in CANN's `platform_config`.
    pub chip: &'static str,
    pub cores: Cores,
    /// The KiB of a core's unified buffer, L0C and L1.
    pub buffers: [u16; 3],
    pub l2_mib: u8,
    /// What CANN keeps for itself at the start of a kernel's workspace.
    pub system_workspace_mib: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cores {
    /// The numbers of cube cores and of vector cores.
    Split(u8, u8),
    /// The numbers of cores that have both units, and of further vector cores that a kernel has to ask for.
    Coupled(u8, u8),
}

const fn soc(
    name: &'static str,
    arch: Option<u16>,
    chip: &'static str,
    cores: Cores,
    buffers: [u16; 3],
    l2_mib: u8,
    system_workspace_mib: u8,
) -> (&'static str, Soc) {
    (name, Soc { name, arch, chip, cores, buffers, l2_mib, system_workspace_mib })
}

impl Soc {
    pub const NAMED: &[(&str, Self)] = &[
        soc("ascend910b", Some(2201), "Ascend910B1", Cores::Split(24, 48), [192, 128, 512], 192, 16),
        soc("ascend910_93", Some(2201), "Ascend910_9391", Cores::Split(24, 48), [192, 128, 512], 192, 16),
        soc("ascend310p", Some(2002), "Ascend310P3", Cores::Coupled(8, 7), [256, 256, 1024], 16, 2),
        soc("ascend950", Some(3510), "Ascend950PR_9599", Cores::Split(36, 72), [248, 256, 512], 128, 16),
        soc("ascend310b", None, "Ascend310B1", Cores::Coupled(1, 1), [248, 128, 1024], 4, 16),
        soc("ascend910", None, "Ascend910A", Cores::Coupled(32, 0), [256, 256, 1024], 32, 16),
    ];

    /// Atlas A2, for which kernels are built when nothing names a SoC.
    pub const DEFAULT: Self = Self::NAMED[0].1;

    /// torch_npu's `SocVersion`, which numbers the chips of a series on from its first. All 950s share one value.
    pub const SERIES: &[(u16, &[&str])] = &[
        (100, &["910PremiumA", "910ProA", "910A", "910ProB", "910B"]),
        (200, &["310P1", "310P2", "310P3", "310P4", "310P5", "310P7"]),
        (220, &["910B1", "910B2", "910B2C", "910B3", "910B4", "910B4-1"]),
        (240, &["310B1", "310B2", "310B3", "310B4"]),
        (250, &["910_9391", "910_9392", "910_9381", "910_9382", "910_9372", "910_9362", "910_9363"]),
    ];

    pub fn all() -> impl Iterator<Item = Self> {
        Self::NAMED.iter().map(|(_, soc)| *soc)
    }

    /// How the names of the family's chips start, after `Ascend`. The 950 was first called 910_95.
    pub fn prefixes(self) -> Vec<String> {
        let former = (self.name == "ascend950").then(|| "910_95".to_owned());
        [self.name["ascend".len()..].to_uppercase()].into_iter().chain(former).collect()
    }

    /// The family of a chip that CANN names, as in `Ascend910B3`.
    pub fn of_chip(chip: &str) -> Option<Self> {
        let chip = chip.to_uppercase();
        // With no number after it, a 910B is a chip of the first generation.
        let model = if chip == "ASCEND910B" { "910" } else { chip.strip_prefix("ASCEND")? };
        let fit = |soc: &Self| soc.prefixes().iter().find(|start| model.starts_with(*start)).map(String::len);
        Self::all().filter(|soc| fit(soc).is_some()).max_by_key(fit)
    }
}

impl fmt::Display for Soc {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

opgen_syntax::decode_choice!(Soc, Soc::NAMED);

#[cfg(test)]
mod tests {
    use super::Soc;

    #[test]
    fn a_chip_has_its_family() {
        assert!(Soc::NAMED.iter().all(|(_, soc)| Soc::of_chip(soc.chip) == Some(*soc)));
        let families = ["Ascend910B", "Ascend910B4-1", "Ascend910_9599", "Ascend610"]
            .map(|chip| Soc::of_chip(chip).map(|soc| soc.name));
        assert_eq!(families, [Some("ascend910"), Some("ascend910b"), Some("ascend950"), None]);
    }
}
