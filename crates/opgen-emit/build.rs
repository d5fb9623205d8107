//! Cargo has to know of the two embedded folders, or a file that is added to one would be missed.

fn main() {
    println!("cargo::rerun-if-changed=../../runtime");
    println!("cargo::rerun-if-changed=../../templates");
}
