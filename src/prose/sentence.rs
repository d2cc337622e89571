//! Where a sentence ends, and what it does with the names in it.

use lazy_regex::{regex, regex_is_match};

use crate::source::{Span, words};

/// How far to each side of a name its sentence is read.
pub(crate) const REACH: usize = 240;
const ABBREVIATIONS: [&str; 4] = ["e.g.", "i.e.", "vs.", "etc."];

/// The sentence of `passage` that holds `span`.
pub(crate) fn around(text: &str, passage: &Span, span: &Span) -> Span {
    let from = text.ceil_char_boundary(span.start.saturating_sub(REACH).max(passage.start));
    let to = text.floor_char_boundary((span.end + REACH).min(passage.end)).max(from);
    let ends = text[from..to].match_indices(['.', '!', '?']).map(|(at, _)| from + at + 1);
    let mut ends = ends.filter(|&end| {
        let is_abbreviation = ABBREVIATIONS.iter().any(|short| text[..end].ends_with(short));
        text[end..].starts_with([' ', '\n']) && !is_abbreviation
    });
    let start = ends.clone().take_while(|&end| end < span.start).last().unwrap_or(from);
    start..ends.find(|&end| end >= span.end).unwrap_or(to)
}

/// Whether a heading, or a line that introduces a list, confines what follows to some case.
pub(crate) fn is_conditional(text: &str) -> bool {
    text.split([' ', '*']).any(|word| words::is_among("if when for in on during only while", word))
}

/// Whether the text announces or marks an example.
pub(crate) fn gives_an_example(text: &str) -> bool {
    regex_is_match!(
        "(?i-u)\\b(?:e\\.g|eg|examples?|such as|like|for instance|say|samples?|format|formatted|\
         style|syntax|template|placeholder|bad|wrong|incorrect|good|becomes|output|prints)\\b|\
         →|->|❌|✅|✗|✓",
        text
    )
}

/// Whether all that stands below this heading, at any depth, is shown as an example.
pub(crate) fn heads_examples(heading: &str) -> bool {
    regex_is_match!(r"(?i-u)\b(?:examples?|samples?|templates?|output|format)\b", heading)
}

/// Whether what comes right after `before` is given as an example.
pub(crate) fn introduces_an_example(before: &str) -> bool {
    regex_is_match!(r"(?i-u)\b(?:e\.g\.,?|examples?[*]*:|for example,?|like)[ *(]*$", before)
}

/// Whether the text is the label of a sample that shows how things used to be done.
pub(crate) fn labels_the_former_way(text: &str) -> bool {
    let label = text.trim_start_matches(|c: char| !c.is_alphabetic()).split([':', '(']).next();
    label.is_some_and(|label| label.trim().eq_ignore_ascii_case("before"))
}

/// The titles that the text gives for sections, as in `the "Setup" section` or `§ Setup`.
pub(crate) fn section_titles(text: &str) -> impl Iterator<Item = Span> {
    let title = regex!(
        r#"["“]([^"”\n]{3,80})["”]|`#{1,6} ([^`\n]{3,80})`|§ ?([A-Z][^.,;:)\n]{2,60})|(?:\*\*?|`|the |\()([A-Z][A-Za-z0-9 &/-]{2,60}?)[*`]* section"#
    );
    title
        .captures_iter(text)
        .filter_map(|found| Some(found.iter().skip(1).flatten().next()?.range()))
}

/// Whether the text between two code spans only joins the items of a list.
pub(crate) fn joins_a_list(between: &str) -> bool {
    let mut plain = between.split('`').skip(1).step_by(2).flat_map(super::text::words);
    plain.all(|word| words::is_among("and or", &word))
}

/// Whether the text speaks of a part of some document.
pub(crate) fn names_a_section(text: &str) -> bool {
    text.contains(" section") || text.contains('§')
}

/// Whether the text makes the file that it goes on to name something to read, and not to edit.
pub(crate) fn tells_to_read(before: &str) -> bool {
    let mut all = before.split(|c: char| !c.is_alphabetic());
    all.any(|word| words::is_among("see read consult refer follow documented", word))
}

/// Whether the code span that opens at the end of `before` is a mention, and no command to run.
pub(crate) fn mentions_in_passing(before: &str) -> bool {
    let before = before.to_lowercase();
    before.ends_with(" `") && !before.ends_with("run `") && !before.ends_with(": `")
}

/// What a sentence of these lower-case words tells the reader to use.
pub(crate) fn things_to_use(words: &[String]) -> impl Iterator<Item = &str> {
    words.windows(2).filter(|pair| pair[0] == "use").map(|pair| pair[1].as_str())
}

/// Whether the text says from which folder other paths are given.
pub(crate) fn sets_a_base_folder(text: &str) -> bool {
    text.contains("relative to")
}

/// Whether the name at `span` has `noun` beside it, as in "the `x` skill" or "the skill `x`".
pub(crate) fn calls_it(text: &str, span: &Span, noun: &str) -> bool {
    let is_markup = |c: char| "`*_ ".contains(c);
    let is_gap = |c: char| !c.is_alphabetic();
    let after = text[span.end..].trim_start_matches(is_markup).split(is_gap).next();
    let before = text[..span.start].trim_end_matches(is_markup).rsplit(is_gap).next();
    [before, after].into_iter().flatten().any(|word| word.eq_ignore_ascii_case(noun))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn span_of(text: &str, name: &str) -> Span {
        let start = text.find(name).unwrap();
        start..start + name.len()
    }

    #[test]
    fn a_sentence_ends_at_a_stop_before_a_space() {
        for (text, expected) in [
            ("One. Two NAME here! Three.", "Two NAME here!"),
            ("Files, e.g. NAME, count. More.", "Files, e.g. NAME, count."),
            ("Edit a.b.NAME first", "Edit a.b.NAME first"),
            ("Ünï?\nNAME é.", "NAME é."),
        ] {
            let found = around(text, &(0..text.len()), &span_of(text, "NAME"));
            assert_eq!(text[found].trim(), expected);
        }
    }

    #[test]
    fn questions_about_a_text() {
        type Question = fn(&str) -> bool;
        let table: [(Question, &[&str], &[&str]); 5] = [
            (is_conditional, &["## When releasing", "**In CI**:"], &["## Testing", "Infra:"]),
            (gives_an_example, &["Names such as", "E.g. ", "a → b"], &["Unlike", "Formatting"]),
            (tells_to_read, &["For more, see ", "Documented in "], &["Update ", "Seed "]),
            (mentions_in_passing, &["Unlike `", "with `"], &["Run `", "Tests: `", "`", "with "]),
            (sets_a_base_folder, &["Paths are relative to `src/`."], &["Use relative imports."]),
        ];
        for (question, yes, no) in table {
            yes.iter().for_each(|text| assert!(question(text), "{text}"));
            no.iter().for_each(|text| assert!(!question(text), "{text}"));
        }
    }

    #[test]
    fn what_is_to_be_used() {
        for (text, expected) in [("use pnpm and use uv", &["pnpm", "uv"][..]), ("pnpm in use", &[])]
        {
            let words: Vec<_> = text.split(' ').map(str::to_owned).collect();
            assert_eq!(things_to_use(&words).collect::<Vec<_>>(), expected);
        }
    }

    #[test]
    fn a_noun_counts_only_beside_the_name() {
        for (text, expected) in [
            ("the `NAME` skill", true),
            ("Skill **`NAME`**.", true),
            ("a skill for `NAME`", false),
            ("`NAME` skills", false),
        ] {
            assert_eq!(calls_it(text, &span_of(text, "NAME"), "skill"), expected, "{text}");
        }
    }
}
