//! What a rule's advice tells its reader to do with the flagged thing.

use lazy_regex::{regex, regex_is_match};

/// The verb must open a sentence or an alternative, so that "do not delete it" offers nothing.
pub(crate) fn offers_removal(advice: &str) -> bool {
    regex_is_match!(r"(?i-u)(?:\A|[.;:]\s+|,\s+or\s+)(?:delete|remove)\s", advice.trim_start())
}

/// The names with which the code spans of advice start, if it is one order to use them.
pub(crate) fn prescribed_names(advice: &str) -> Vec<&str> {
    let is_order = regex_is_match!(r"(?i-u)\A\s*(?:use|call) (?:the )?`", advice)
        && !regex_is_match!(r"(?i-u)\b(?:or|if|unless|otherwise|where|when)\b", advice);
    let spans = advice.split('`').skip(1).step_by(2).filter(|_| is_order);
    spans.filter_map(|span| Some(regex!(r"[A-Za-z_]\w*").find(span)?.as_str())).collect()
}

#[cfg(test)]
mod tests {
    use super::{offers_removal, prescribed_names};

    #[test]
    fn only_an_order_without_a_choice_prescribes() {
        for (advice, names) in [
            ("Call `logger.info`.", &["logger"][..]),
            ("Use `Path` from `pathlib`.", &["Path", "pathlib"]),
            ("Use `expect`, or handle the error.", &[]),
            ("Return a `Result`.", &[]),
        ] {
            assert_eq!(prescribed_names(advice), names, "{advice}");
        }
    }

    #[test]
    fn only_an_instruction_offers_it() {
        for (advice, offers) in [
            ("Delete it, or use the logger.", true),
            ("Write the present path, or delete the passage.", true),
            ("This is debug output. Remove it.", true),
            ("Do not delete it.", false),
            ("Never move or remove a migration.", false),
            ("Deleted rows must be logged.", false),
        ] {
            assert_eq!(offers_removal(advice), offers, "{advice}");
        }
    }
}
