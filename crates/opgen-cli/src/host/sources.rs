//! The runtime's sources, embedded so that the binary is all that a user installs.

macro_rules! embed {
    ($($path:literal,)*) => {
        &[$(($path, include_str!(concat!("../../../../templates/host/", $path))),)*]
    };
}

pub const PROBE: &str = include_str!("../../../../templates/host/probe.py");

/// Each file's path and text.
pub const FILES: &[(&str, &str)] = embed![
    "acl/aclop.cpp",
    "acl/device.cpp",
    "acl/errors.cpp",
    "acl/kernels.cpp",
    "acl/memory.cpp",
    "acl/runtime.h",
    "acl/streams.cpp",
    "build.py",
    "nnopbase/handles.cpp",
    "nnopbase/handles.h",
    "opapi/arguments.h",
    "opapi/elementwise.inc",
    "opapi/kernel.h",
    "opapi/layers.inc",
    "opapi/opapi.cpp",
    "opapi/reductions.inc",
    "opapi/tensors.inc",
];
