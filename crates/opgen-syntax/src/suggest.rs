//! The wording that diagnostics share: "did you mean", lists and counts.

use std::fmt::Display;

/// No name is this long; comparing longer text would only cost time.
const LONGEST_NAME: usize = 128;
const BETWEEN_WORDS: [char; 4] = ['_', '-', '.', ':'];

/// The candidate that `written` is most likely a slip for, if any is near enough.
pub fn closest<'a>(written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let most = (written.len() / 3).clamp(1, 3);
    let near =
        candidates.into_iter().filter_map(|candidate| Some((slips(written, candidate, most)?, candidate)));
    near.min().map(|(_, candidate)| candidate)
}

/// The end of an error message that names what was probably meant. It is empty if nothing was found.
pub fn did_you_mean(meant: Option<impl Display>) -> String {
    meant.map(|meant| format!("; did you mean `{meant}`?")).unwrap_or_default()
}

/// A stricter test than [`closest`], for where `written` may well be a sound name that opgen has
/// never heard of.
pub fn is_typo_of(written: &str, known: &str) -> bool {
    known.len() > 3 && slips(written, known, if known.len() > 12 { 2 } else { 1 }).is_some()
}

/// Whether two names have the same digits. `pad1d` and `pad2d` are two helpers, and neither is a misspelling.
pub fn has_same_digits(one: &str, other: &str) -> bool {
    one.bytes().filter(u8::is_ascii_digit).eq(other.bytes().filter(u8::is_ascii_digit))
}

/// Whether one edit, or a change of case, turns `written` into `known`, however short they are.
pub fn is_one_slip(written: &str, known: &str) -> bool {
    slips(written, known, 1).is_some()
}

/// Whether `written` can only be a slip for `meant`, and not a name of its own. Names in one op often
/// differ by a digit, a one-letter word, a first letter or a last `_`: `x2`, `grad_y`, `dgamma`, `add_`. A digit
/// ends a word and a capital may be one, as in `ascend310b` and `NHWC`.
pub fn is_clear_slip(written: &str, meant: &str) -> bool {
    let [ours, theirs] = [written, meant].map(str::to_ascii_lowercase);
    let outline = |name: &str| {
        (name.starts_with('_'), name.ends_with('_'), name.replace(|c: char| !c.is_ascii_digit(), ""))
    };
    if !written.is_ascii() || !meant.is_ascii() || outline(written) != outline(meant) {
        return false;
    }
    if ours.replace(BETWEEN_WORDS, "") == theirs.replace(BETWEEN_WORDS, "") {
        return true;
    }
    let shared = ours.bytes().zip(theirs.bytes()).take_while(|(ours, theirs)| ours == theirs).count();
    let ends_word = |c: char| BETWEEN_WORDS.contains(&c) || c.is_ascii_digit();
    let start = theirs[..shared].rfind(ends_word).map_or(0, |between| between + 1);
    let word = theirs[start..].split(ends_word).next().unwrap_or_default();
    let is_at_capital = [written, meant].iter().all(|name| name[shared..].starts_with(char::is_uppercase));
    let is_swap = ours.len() == theirs.len() && ours.get(shared + 1..) != theirs.get(shared + 1..);
    is_one_slip(written, meant) && word.len() >= 3 && (shared > start || is_swap) && !is_at_capital
}

/// Whether the two differ only in the order of their letters, in case, or in the marks between words. Adding or
/// changing a letter can make another real word, as with `cos` and `cosh`.
pub fn has_same_letters(written: &str, meant: &str) -> bool {
    let letters = |name: &str| {
        let mut letters = name.to_ascii_lowercase().replace(BETWEEN_WORDS, "").into_bytes();
        letters.sort_unstable();
        letters
    };
    letters(written) == letters(meant)
}

/// Counts the edits between two different names, if there are at most `most`. A change of case is free.
fn slips(written: &str, candidate: &str, most: usize) -> Option<usize> {
    if written == candidate || written.len() > LONGEST_NAME || written.len().abs_diff(candidate.len()) > most
    {
        return None;
    }
    // Each edit leaves at most two letters without a partner. This spares nearly every full comparison.
    let mut surplus = [0i16; 32];
    written.bytes().for_each(|byte| surplus[usize::from(byte % 32)] += 1);
    candidate.bytes().for_each(|byte| surplus[usize::from(byte % 32)] -= 1);
    let unmatched: u16 = surplus.iter().map(|count| count.unsigned_abs()).sum();
    if usize::from(unmatched) > 2 * most {
        return None;
    }
    let [ours, theirs] = [written, candidate].map(str::to_ascii_lowercase);
    let edits = strsim::osa_distance(&ours, &theirs);
    (edits <= most && edits < written.len()).then_some(edits)
}

/// Lists names as in `` `a`, `b` and `c` ``, cut short when there are too many to read.
pub fn listed<T: Display>(names: impl IntoIterator<Item = T>) -> String {
    const MOST: usize = 16;
    let mut names: Vec<String> = names.into_iter().map(|name| format!("`{name}`")).collect();
    if names.len() > MOST {
        let more = names.drain(MOST - 1..).count();
        names.push(format!("{more} more"));
    }
    match names.split_last() {
        None => "none".to_owned(),
        Some((only, [])) => only.clone(),
        Some((last, rest)) => format!("{} and {last}", rest.join(", ")),
    }
}

/// Counts something, as in `1 op` and `2 ops`.
pub fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggests_only_what_is_near() {
        assert_eq!(closest("bais", ["x", "bias", "factor"]), Some("bias"));
        assert_eq!(closest("TENSOR", ["Tensor", "int"]), Some("Tensor"));
        assert_eq!(closest("y", ["x"]), None);
        assert_eq!(closest("weight", ["x", "bias"]), None);
    }

    #[test]
    fn a_name_of_its_own_is_no_clear_slip() {
        for pair in ["bais bias", "grads grad", "ibas bias", "op-api op_api", "X x", "abs.ot abs.out"] {
            let (written, meant) = pair.split_once(' ').unwrap();
            assert!(is_clear_slip(written, meant), "{pair}");
        }
        for pair in [
            "scale2 scale1",
            "scale1 scale",
            "grad_y grad_x",
            "dgamma gamma",
            "uint16 int16",
            "seq_qlen seq_klen",
            "dim_min dim_max",
            "add_ add",
            "xs x",
            "ascend310b ascend310p",
            "ascend910 ascend910b",
            "NHCW NHWC",
        ] {
            let (written, meant) = pair.split_once(' ').unwrap();
            assert!(!is_clear_slip(written, meant), "{pair}");
        }
    }

    #[test]
    fn every_kind_of_edit_is_found_up_to_the_limit() {
        for slip in ["npu_rms_nrom", "npu_rmss_norm", "npu_rm_norm", "NPU_rms_nora", "xpu_rys_norz"] {
            assert_eq!(closest(slip, ["npu_rms_norm"]), Some("npu_rms_norm"), "{slip}");
        }
        assert_eq!(closest("xpq_rys_norz", ["npu_rms_norm"]), None);
        assert_eq!(closest("mron_smr_upn", ["npu_rms_norm"]), None);
    }
}
