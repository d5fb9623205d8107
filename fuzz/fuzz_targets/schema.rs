//! Any text is either refused with a diagnostic, or is a schema that prints and parses back the same.

#![no_main]

use opgen_fuzz::{as_file, draw};
use opgen_syntax::schema;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (sources, text) = as_file(input);
    match schema::parse(&text) {
        Ok(parsed) => assert_eq!(schema::parse(&parsed.to_string().as_str().into()).unwrap(), parsed),
        Err(fault) => draw(&fault, &sources),
    }
});
