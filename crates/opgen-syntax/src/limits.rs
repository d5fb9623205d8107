//! Bounds on input. They keep every reader's time, memory and stack small whatever it is given,
//! and lie far above real use.

/// Bytes in one spec file. op-plugin's largest has about 350,000.
pub const FILE_BYTES: usize = 32 << 20;

/// Levels of YAML lists and mappings. Real specs have six.
pub const YAML_DEPTH: usize = 64;

/// Bytes that aliases may add to one file once they are expanded.
pub const ALIAS_BYTES: usize = 16 << 20;

/// `?` and `[]` suffixes on one schema type, and levels of brackets in a default.
pub const TYPE_DEPTH: usize = 16;

/// Arguments, or results, of one schema. Real ops have up to about sixty.
pub const ARGUMENTS: usize = 1024;

/// Levels in an expression's tree. Each bracket, call and operator in a chain adds one.
pub const EXPRESSION_DEPTH: usize = 100;

/// Levels of rules that call rules. Near a thousand, neither g++ nor Python follows the calls.
pub const RULE_DEPTH: usize = 256;

/// Entries in `all_version`.
pub const VERSIONS: usize = 128;

/// Places at which the includes of one kernel source are looked for. A template library takes a few thousand.
pub const INCLUDES: usize = 1 << 15;

/// Bytes that one header adds to a kernel source by being read again, as one with no include guard is.
pub const REREAD_BYTES: usize = 1 << 20;
