//! The `opgen` binary as users meet it: files in a folder, a command, and what comes back.

mod adopt;
mod alternatives;
mod amendments;
mod baseline;
mod checkout;
mod diff;
mod drift;
mod extension;
mod fixes;
mod fork_writes;
mod formulas;
mod generate;
mod growth;
mod import;
mod import_kernel;
#[cfg(unix)]
mod interruptions;
mod kernel_sources;
mod kernels;
mod layers;
mod mutations;
mod names;
mod newcomers;
mod operands;
mod operator_projects;
mod operators;
mod ownership;
mod reference_bugs;
mod released;
mod reports;
mod saved_files;
mod show;
mod slips;
mod support;
mod tags;
mod versions;
