//! Cuts text into words, and looks for phrases among them.

/// In lower case. An identifier such as `to_v2` is one word.
pub(crate) fn words(text: &str) -> impl Iterator<Item = String> {
    let all = text.split(|c: char| !c.is_alphanumeric() && !"_'’".contains(c));
    all.map(|word| word.replace('’', "'").trim_matches(['\'', '_']).to_lowercase())
        .filter(|word| !word.is_empty())
}

/// The runs of letters in some text, in lower case and with a space around each.
#[derive(Clone)]
pub(super) struct Wording(String);

impl Wording {
    pub(super) fn of(parts: &[&str]) -> Self {
        Self(" ".to_owned()).followed_by(parts)
    }

    pub(super) fn followed_by(mut self, parts: &[&str]) -> Self {
        let is_gap = |c: char| !c.is_alphabetic() && !"'’".contains(c);
        let words = parts.iter().flat_map(|part| part.split(is_gap));
        for word in words.filter(|word| !word.is_empty()) {
            self.0.extend([&word.to_lowercase().replace('’', "'"), " "]);
        }
        self
    }

    /// Whether it holds one of `phrases`, which are in lower case and separated by `|`.
    pub(super) fn has(&self, phrases: &str) -> bool {
        phrases.split('|').any(|phrase| self.0.contains(&format!(" {phrase} ")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_lose_their_case_and_markup() {
        for (text, expected) in
            [("_Don’t_ call `to_v2()`!", "don't call to_v2"), ("'é' -- __", "é")]
        {
            assert_eq!(words(text).collect::<Vec<_>>().join(" "), expected);
        }
    }

    #[test]
    fn phrases_match_whole_words() {
        for (parts, phrases, expected) in [
            (&["It is NO longer here"][..], "gone|no longer", true),
            (&["there’s no", "file"], "there's no file", true),
            (&["e.g., this"], "e g", true),
            (&["a folder"], "old", false),
            (&[], "old", false),
        ] {
            assert_eq!(Wording::of(parts).has(phrases), expected, "{parts:?}");
        }
    }
}
