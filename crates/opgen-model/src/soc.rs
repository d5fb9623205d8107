//! The families of Ascend chips, each of which runs one kind of kernel binary.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Soc {
    /// CANN's name for the compute unit.
    pub name: &'static str,
    /// bisheng's `--npu-arch` without `dav-`, if it compiles Ascend C for the family.
    pub arch: Option<u16>,
    /// One of the family's chips.
    pub chip: &'static str,
}

const fn named(name: &'static str, arch: Option<u16>, chip: &'static str) -> (&'static str, Soc) {
    (name, Soc { name, arch, chip })
}

impl Soc {
    pub const NAMED: &[(&str, Self)] = &[
        named("ascend910b", Some(2201), "Ascend910B1"),
        named("ascend910_93", Some(2201), "Ascend910_9391"),
        named("ascend310p", Some(2002), "Ascend310P3"),
        named("ascend950", Some(3510), "Ascend950PR_9599"),
        named("ascend310b", None, "Ascend310B1"),
        named("ascend910", None, "Ascend910A"),
    ];

    /// Atlas A2, for which kernels are built when nothing names a SoC.
    pub const DEFAULT: Self = Self::NAMED[0].1;

    /// The family of a chip that CANN names, as in `Ascend910B3`.
    pub fn of_chip(chip: &str) -> Option<Self> {
        let chip = match chip.to_lowercase() {
            // With no number after it, this is a chip of the first generation.
            chip if chip == "ascend910b" => "ascend910".to_owned(),
            chip => chip.replace("ascend910_95", "ascend950"),
        };
        let families = Self::NAMED.iter().map(|(_, soc)| *soc);
        families.filter(|soc| chip.starts_with(soc.name)).max_by_key(|soc| soc.name.len())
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
