//! Which words a change swapped for which, going by its text alone. This decides what is worth parsing.

use lazy_regex::{regex, regex_captures, regex_is_match};
use similar::{Algorithm, DiffOp};

use crate::repo::mentions::is_comment;

/// A longer run of changed lines is a rewrite.
const MAX_HUNK_LINES: usize = 8;
/// So is a line that loses or gains more words than this.
const MAX_WORDS: usize = 3;
/// Nobody edits a longer file by hand, and its lines are slow to compare.
const MAX_FILE_LINES: usize = 20_000;

/// One word that gave way to another. A word is a dotted name, a short string, a long number, or an
/// option with its value. `lost` is empty where an option was only added.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Swap {
    pub(super) lost: String,
    pub(super) gained: String,
}

#[derive(Default)]
pub(super) struct Changed {
    pub(super) swaps: Vec<Swap>,
    /// The names whose definitions start on a line that was changed or deleted.
    pub(super) redefined: Vec<String>,
}

impl Swap {
    /// The same for the same method on any receiver.
    pub(super) fn key(&self) -> Self {
        let ((old_owner, old), (new_owner, new)) = (split(&self.lost), split(&self.gained));
        match old_owner == new_owner {
            true => Self { lost: old.to_owned(), gained: new.to_owned() },
            false => self.clone(),
        }
    }

    pub(super) fn reversed(&self) -> Self {
        Self { lost: self.gained.clone(), gained: self.lost.clone() }
    }
}

pub(super) fn is_literal(word: &str) -> bool {
    word.starts_with(|c: char| c == '"' || c == '\'' || c.is_ascii_digit())
}

/// A dotted name's owner, and its last part.
pub(super) fn split(word: &str) -> (&str, &str) {
    let at = word.rfind(['.', ':']).filter(|_| !is_literal(word) && !is_option(word));
    at.map_or(("", word), |at| (word[..at].trim_end_matches(':'), &word[at + 1..]))
}

fn is_option(word: &str) -> bool {
    word.ends_with('=')
}

/// Visits the words of a line of code, each with whether it is called or otherwise applied.
pub(super) fn each_word<'a>(line: &'a str, mut visit: impl FnMut(&'a str, bool)) {
    if is_comment(line.as_bytes()) {
        return;
    }
    let words =
        regex!(r#"(?-u)"[^"\n]*"|'[^'\n ]*'|//|[A-Za-z_]\w*(?:(?:\.|::)[A-Za-z_]\w*)*|\d\w{2,}"#B);
    for word in words.find_iter(line.as_bytes()).take_while(|word| word.as_bytes() != b"//") {
        let (Some(text), Some(rest)) = (line.get(word.range()), line.get(word.end()..)) else {
            continue;
        };
        if !is_literal(text) || (text.len() <= 60 && !text.contains(' ')) {
            visit(text, rest.starts_with(['(', '!', '{', '<', '[']));
        }
    }
}

pub(super) fn between(old: &str, new: &str) -> Changed {
    let [old, new] = [old, new].map(|text| text.lines().collect::<Vec<_>>());
    let mut changed = Changed::default();
    if old.len().max(new.len()) > MAX_FILE_LINES {
        return changed;
    }
    for op in similar::capture_diff_slices(Algorithm::Myers, &old, &new) {
        let (Some(lost), Some(gained)) = (old.get(op.old_range()), new.get(op.new_range())) else {
            continue;
        };
        if matches!(op, DiffOp::Equal { .. }) {
            continue;
        }
        let defined = lost.iter().filter_map(|line| {
            regex_captures!(
                r"\b(?:fn|def|func(?: \([^)]*\))?|function|class|struct|enum|interface|type) (\w+)",
                line
            )
        });
        changed.redefined.extend(defined.map(|(_, name)| name.to_owned()));
        if lost.len() == gained.len() {
            let lines = lost.chunks(1).zip(gained.chunks(1));
            changed.swaps.extend(lines.flat_map(|(lost, gained)| of_lines(lost, gained)));
        } else if lost.len().max(gained.len()) <= MAX_HUNK_LINES {
            changed.swaps.extend(of_lines(lost, gained));
        }
    }
    changed
}

fn of_lines(old: &[&str], new: &[&str]) -> Vec<Swap> {
    let [mut lost, mut gained] = [old, new].map(|lines| {
        let mut words = Vec::new();
        lines
            .iter()
            .for_each(|line| each_word(line, |word, is_applied| words.push((word, is_applied))));
        words
    });
    lost.retain(|(word, _)| {
        gained.iter().position(|it| it.0 == *word).map(|at| gained.remove(at)).is_none()
    });
    if lost.len().max(gained.len()) > MAX_WORDS {
        return Vec::new();
    }
    let swap = |lost: &str, gained: &str| Swap { lost: lost.to_owned(), gained: gained.to_owned() };
    if lost.is_empty() {
        let options = new.iter().flat_map(|line| {
            regex!(r#"(\w+)(?:=|: )(?:[Tt]rue|[Ff]alse|\d+|["'][\w-]+["'])\s*(?:[,)}]|$)"#)
                .captures_iter(line)
        });
        let options = options.filter(|option| gained.iter().any(|it| it.0 == &option[1]));
        return options.map(|option| swap("", &format!("{}=", &option[1]))).collect();
    }
    let is_import = old.iter().any(|line| regex_is_match!(r"^\s*(import|from|use) ", line));
    let mut swaps = Vec::new();
    for &(old, is_applied) in &lost {
        for &(new, _) in &gained {
            // The rest are variables and fields, whose names are no convention.
            let is_telling = match is_literal(old) {
                true if is_import => !old.contains("./"),
                true => !is_literal(new) && new.contains(char::is_uppercase),
                false => {
                    let owner = split(old).0;
                    let is_qualified =
                        old.contains("::") || !owner.is_empty() && owner != split(new).0;
                    !is_literal(new) && (is_applied || is_qualified || is_import)
                }
            };
            swaps.extend(is_telling.then(|| swap(old, new)));
        }
    }
    swaps
}

#[cfg(test)]
mod tests {
    #[test]
    fn calls_literals_and_options_are_swaps_and_variables_and_comments_are_not() {
        for (old, new, expected) in [
            ("a = json.dumps(b)", "a = to_json(b)", "json.dumps>to_json"),
            ("row.dict()", "row.model_dump()", "dict>model_dump"),
            ("f(a, 'ok')", "f(a, Status.OK)", "'ok'>Status.OK"),
            ("open(a)", "open(a, encoding='utf-8')", ">encoding="),
            ("run({\n})", "run({\n  hide: true,\n})", ">hide="),
            ("f(total)", "f(amount)", ""),
            ("f(a.total)", "f(a.amount)", ""),
            ("// old()\né = 1 // a()", "// new()\né = 1 // b()", ""),
        ] {
            let swaps = super::between(old, new).swaps;
            let keys =
                swaps.iter().map(|swap| format!("{}>{}", swap.key().lost, swap.key().gained));
            assert_eq!(keys.collect::<Vec<_>>().join(" "), expected, "{old}");
        }
    }
}
