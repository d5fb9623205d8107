//! Tells a YAML file's values from its comments, even if it does not parse.

use std::ops::Range;

use granit_parser::{Event, Parser};

/// Finds where the keys and values are written. After a syntax error, each line up to its `#` counts.
pub(crate) fn places(text: &str) -> Vec<Range<usize>> {
    let mut values: Vec<Range<usize>> = Vec::new();
    for event in Parser::new_from_str(text) {
        match event {
            Ok((Event::Scalar { .. }, span)) => {
                values.extend(span.byte_range().filter(|range| text.get(range.clone()).is_some()));
            }
            Ok(_) => {}
            Err(_) => {
                let mut start = values.last().map_or(0, |last| last.end);
                for line in text[start..].split_inclusive(['\n', '\r']) {
                    values.push(start..start + line.find('#').unwrap_or(line.len()));
                    start += line.len();
                }
                break;
            }
        }
    }
    values
}
