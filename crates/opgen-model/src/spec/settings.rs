//! `opgen.yaml`.

use itertools::Itertools;
use opgen_derive::Decode;
use opgen_scan::kernel::plain_path;
use opgen_syntax::decode::{Decode, Entries, Given, OneOrMany, Shape, mismatch};
use opgen_syntax::yaml::Node;
use opgen_syntax::{Code, Diagnostic, Diagnostics, Span, Text};

use super::Versions;
use super::binding::BindingKeys;
use super::compiler::{Defines, Flags};
use crate::{Soc, Version};

/// Settings. A flag beats a setting, and paths start at the spec folder.
#[derive(Clone, Debug, Decode, Default)]
#[key(table = "`opgen.yaml`")]
pub struct Settings {
    /// What to generate for.
    pub target: Option<Given<TargetKind>>,
    /// An extension's own namespace in `torch.ops` and in C++. An extension needs it.
    pub namespace: Option<Text>,
    /// An extension's Python package, if it is not named after the namespace.
    pub package: Option<Text>,
    /// The version of an extension's wheel, if it is not `0.1.0`.
    pub version: Option<Text>,
    /// The SoCs to build kernels for. An extension gets a wheel for each.
    pub soc: Option<OneOrMany<Soc>>,
    /// Folders in which every kernel's headers are looked for, before `kernels/`.
    pub kernel_includes: Option<OneOrMany<Text>>,
    /// Macros for every kernel, each `NAME` or `NAME=VALUE`.
    #[key(default)]
    pub kernel_defines: Defines,
    /// Flags for the compiler of every kernel.
    #[key(default)]
    pub kernel_flags: Flags,
    /// An extension's own `TORCH_LIBRARY` code, which has the bodies of ops with `from_binding`.
    pub binding: Option<BindingKeys>,
    /// The torch version to generate for, as in `"2.7"`.
    pub torch: Option<Given<Version>>,
    /// The op-plugin release line whose generator opgen stands in for.
    pub flavor: Option<Flavor>,
    /// The output folder.
    pub out: Option<Text>,
    /// A folder for [API pages](pages.md), from the output folder.
    pub api_pages: Option<Text>,
    /// How many files the wrappers, and the adapters, are spread over: 1 to 1024.
    pub shards: Option<Shards>,
    /// A folder of templates that replace the built-in ones of the same names.
    pub templates: Option<Text>,
    /// The torch versions that you build, as in `[v2.7, newest]`. A warning only about others is left out.
    pub warn_for: Option<Versions>,
    /// Warnings to silence. Each item is a code, or a code with a list of ops.
    #[key(default)]
    pub allow: Selectors,
    /// Warnings to treat as errors, in the same form. An item that names the op beats one that does not.
    #[key(default)]
    pub deny: Selectors,
}

impl Settings {
    pub fn target_kind(&self) -> TargetKind {
        self.target.as_ref().map_or(TargetKind::OpPlugin, |target| target.value)
    }

    /// The `soc` setting, in order and without repeats.
    pub fn socs(&self) -> Vec<Soc> {
        self.soc.iter().flat_map(|listed| &listed.0).copied().unique().collect()
    }

    /// `api_pages`, unless it leads out of the output folder or is that folder.
    pub fn pages_folder(&self) -> Option<String> {
        let is_within = |path: &String| !["", ".."].contains(&path.split('/').next().unwrap_or_default());
        self.api_pages.as_deref().map(plain_path).filter(is_within)
    }

    /// The SoCs that an op with no list of its own is built for.
    pub fn built_socs(&self) -> Vec<Soc> {
        Some(self.socs()).filter(|socs| !socs.is_empty()).unwrap_or(vec![Soc::DEFAULT])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TargetKind {
    OpPlugin,
    Extension,
}

impl TargetKind {
    pub const NAMED: &[(&str, Self)] = &[("op-plugin", Self::OpPlugin), ("extension", Self::Extension)];
}

opgen_syntax::decode_choice!(TargetKind, TargetKind::NAMED);

/// A release line of op-plugin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Flavor {
    V7_1,
    V7_2,
    V7_3,
    V26_0,
    V26_1,
    Master,
}

impl Flavor {
    pub const NAMED: &[(&str, Self)] = &[
        ("7.1", Self::V7_1),
        ("7.2", Self::V7_2),
        ("7.3", Self::V7_3),
        ("26.0", Self::V26_0),
        ("26.1", Self::V26_1),
        ("master", Self::Master),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize].0
    }
}

opgen_syntax::decode_choice!(Flavor, Flavor::NAMED);

impl Decode for Version {
    fn decode(node: &Node, report: &mut Diagnostics) -> Option<Self> {
        node.as_text()
            .and_then(|text| Self::parse(text))
            .or_else(|| report.fail(mismatch(node, "a torch version, such as `\"2.7\"`")))
    }

    fn shape() -> Shape {
        Shape::Text("version")
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Shards(pub usize);

impl Decode for Shards {
    fn decode(node: &Node, report: &mut Diagnostics) -> Option<Self> {
        match i64::decode(node, report)? {
            count @ 1..=1024 => Some(Self(count as usize)),
            _ => report.fail(Diagnostic::new(
                Code::InvalidValue,
                node.span,
                "`shards` is a number from 1 to 1024",
            )),
        }
    }

    fn shape() -> Shape {
        Shape::Integer
    }
}

/// A kind of warning, everywhere or for some ops.
#[derive(Clone, Debug)]
pub struct Selector {
    pub code: Code,
    pub span: Span,
    /// A name without an overload stands for all its overloads.
    pub ops: Option<Vec<Text>>,
}

#[derive(Clone, Debug, Default)]
pub struct Selectors(pub Vec<Selector>);

impl Decode for Selectors {
    fn decode(node: &Node, report: &mut Diagnostics) -> Option<Self> {
        let mut named = Vec::new();
        for item in node.as_list().unwrap_or(std::slice::from_ref(node)) {
            match item.as_text() {
                Some(_) if item.is_null() => {}
                Some(codes) => named.extend(codes.split_commas().into_iter().map(|code| (code, None))),
                None => named.extend(
                    Entries::<OneOrMany<Text>>::decode(item, report)?
                        .0
                        .into_iter()
                        .map(|(code, ops)| (code, Some(ops.0))),
                ),
            }
        }
        let selector = |(name, ops): (Text, _)| match Code::from_name(&name) {
            Some(code) => Some(Selector { code, span: name.span(), ops }),
            None => report.fail(
                Diagnostic::new(
                    Code::InvalidValue,
                    name.span(),
                    format!("`{name}` is not a diagnostic code"),
                )
                .help("`opgen explain` lists the codes")
                .suggest(&name, Code::ALL.iter().map(|code| code.name())),
            ),
        };
        Some(Self(named.into_iter().filter_map(selector).collect()))
    }

    fn shape() -> Shape {
        Shape::List(Box::new(Shape::OneOf(vec![Shape::Text("code"), Entries::<OneOrMany<Text>>::shape()])))
    }
}
