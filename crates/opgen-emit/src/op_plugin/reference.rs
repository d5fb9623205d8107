//! The paths of the reference generator's output, which opgen replaces.

/// Whether op-plugin's Python generator writes this path, in some release.
pub fn is_reference_output(path: &str) -> bool {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let is_shard_of = |stem: &str| {
        let suffix = path.strip_prefix(stem).and_then(|rest| rest.strip_suffix(".cpp"));
        suffix.is_some_and(|suffix| {
            matches!(suffix, "" | "Everything") || suffix.strip_prefix('_').is_some_and(is_number)
        })
    };
    let is_config = path
        .strip_prefix("op_plugin/config/v")
        .and_then(|rest| rest.split_once('/'))
        .is_some_and(|(version, file)| {
            let is_version =
                version.split_once('r').is_some_and(|(major, minor)| is_number(major) && is_number(minor));
            is_version && [super::config::FUNCTIONS, super::config::DERIVATIVES].contains(&file)
        });
    is_config
        || [super::wrappers::STEM, super::adapters::STEM].into_iter().any(is_shard_of)
        || [super::atb::HEADER, super::atb::SOURCE].contains(&path)
        || super::interface::HEADERS.iter().any(|header| header.path == path)
}
