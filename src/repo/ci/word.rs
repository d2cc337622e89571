//! The words of a command line, as the shell hands them over.

use lazy_regex::regex;

use crate::source::path;
use crate::source::words::is_listed;

/// Stands for the checkout's own absolute path.
pub(super) const ROOT: &str = "/_checkout_";
/// Stands in shell text for what only the running job knows.
pub(super) const COMPUTED: &str = "${COMPUTED}";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Word {
    pub(crate) text: String,
    /// Nothing in it is computed as the job runs.
    pub(crate) is_known: bool,
    /// The shell may put the names of files in its place.
    pub(crate) is_glob: bool,
}

impl Word {
    pub(crate) fn plain(text: &str) -> Self {
        Self { text: text.to_owned(), is_known: !text.contains(COMPUTED), is_glob: false }
    }

    /// Shell text that gives this word again.
    pub(super) fn spelt(&self) -> String {
        match self {
            Self { is_known: false, .. } => COMPUTED.to_owned(),
            Self { is_glob: true, text, .. } => text.clone(),
            Self { text, .. } => format!("'{}'", text.replace('\'', r"'\''")),
        }
    }
}

/// `words` as shell text, with a space before each.
pub(super) fn spelt(words: &[Word]) -> String {
    words.iter().flat_map(|word| [" ".to_owned(), word.spelt()]).collect()
}

/// What one argument comes to. `value_of` gives a variable: `None` if it is not set here, and
/// `Some(None)` if it is computed.
pub(super) fn expand(raw: &str, value_of: &dyn Fn(&str) -> Option<Option<String>>) -> Vec<Word> {
    let (mut words, mut word) = (Vec::new(), Word::plain(""));
    let (mut rest, mut quote, mut is_quoted) = (raw, None, false);
    while let Some(c) = rest.chars().next() {
        let mut length = c.len_utf8();
        match (quote, c) {
            (None, '"' | '\'') => (quote, is_quoted) = (Some(c), true),
            (Some(open), _) if open == c => quote = None,
            (Some('\''), _) => word.text.push(c),
            (_, '\\') => {
                let next = rest[1..].chars().next();
                let is_literal = quote.is_some() && !next.is_some_and(|c| "$`\"\\\n".contains(c));
                word.text.extend(is_literal.then_some(c));
                word.text.extend(next.filter(|next| *next != '\n'));
                length += next.map_or(0, char::len_utf8);
            }
            (_, '$' | '`') => match substitution(rest, value_of) {
                Some((value, taken)) => {
                    length = taken;
                    for c in value.chars() {
                        if quote.is_none() && c.is_whitespace() {
                            words.push(std::mem::replace(&mut word, Word::plain("")));
                        } else {
                            word.is_glob |= quote.is_none() && "*?".contains(c);
                            word.text.push(c);
                        }
                    }
                }
                None => {
                    word.text.push_str(&rest.replace('"', ""));
                    (word.is_known, length) = (false, rest.len());
                }
            },
            _ => {
                word.is_glob |= quote.is_none() && "*?[{".contains(c);
                word.text.push(c);
            }
        }
        rest = &rest[length..];
    }
    words.push(word);
    words.retain(|word| is_quoted || !word.text.is_empty());
    words
}

/// The value of the substitution that opens `text`, and its length.
fn substitution(
    text: &str,
    value_of: &dyn Fn(&str) -> Option<Option<String>>,
) -> Option<(String, usize)> {
    let own_folder = regex!(
        r#"(?x)^\$\(\s* (cd\ (?:--\ )?"?\$\(\s*)? dirname\ (?:--\ )?"?\$\{?(?:0|BASH_SOURCE(?:\[0\])?)\}?"?\s*\)"#
    );
    if let Some(found) = own_folder.captures(text) {
        let folder = path::parent(&value_of("0")??).to_owned();
        if found.get(1).is_none() {
            return Some((folder, found[0].len()));
        }
        let tail =
            regex!(r#"^"?([/.]*)"? *&& *pwd(?: -P)? *\)"#).captures(&text[found[0].len()..])?;
        return Some((folder + &tail[1], found[0].len() + tail[0].len()));
    }
    if let Some(found) = regex!(r"^\$\(git rev-parse --show-toplevel\)").find(text) {
        return Some((ROOT.to_owned(), found.len()));
    }
    let found = regex!(r"^\$(?:(\w+)|\{(\w+)(?::?-([^}$]*))?\})").captures(text)?;
    let name = found.get(1).or(found.get(2))?.as_str();
    let value = value_of(name).unwrap_or_else(|| Some(found.get(3)?.as_str().to_owned()))?;
    Some((value, found[0].len()))
}

/// A command line, split by the flags that are known to be harmless or are looked at.
#[derive(Default)]
pub(super) struct Options {
    given: Vec<(String, Word)>,
    unknown: Option<String>,
    pub(super) operands: Vec<Word>,
    /// What follows `--`.
    pub(super) passed: Vec<Word>,
}

impl Options {
    /// `flags` lists each flag, with `=` after one that takes a value.
    pub(super) fn of(words: &[Word], flags: &str) -> Self {
        let mut options = Self::default();
        options.read(words, flags, false);
        options
    }

    /// The flags end at the first operand or at `--`, and all the rest are operands.
    pub(super) fn leading(words: &[Word], flags: &str) -> Self {
        let mut options = Self::default();
        options.read(words, flags, true);
        options
    }

    /// Drops the first operand, a subcommand, and reads the flags that follow it.
    pub(super) fn enter(&mut self, flags: &str) {
        let words = std::mem::take(&mut self.operands);
        self.read(words.get(1..).unwrap_or_default(), flags, true);
    }

    fn read(&mut self, words: &[Word], flags: &str, is_leading: bool) {
        let mut words = words.iter();
        while let Some(word) = words.next() {
            if word.text == "--" {
                let rest = if is_leading { &mut self.operands } else { &mut self.passed };
                return rest.extend(words.cloned());
            }
            if !word.text.starts_with('-') {
                self.operands.push(word.clone());
                if is_leading {
                    return self.operands.extend(words.cloned());
                }
                continue;
            }
            let takes_value = |name: &str| is_listed(flags, &format!("{name}="));
            let attached = word.text.split_once('=').filter(|_| word.text.starts_with("--"));
            let (name, value) = match attached.or(word.text.split_at_checked(2)) {
                _ if is_listed(flags, &word.text) => (&*word.text, Word::plain("")),
                _ if takes_value(&word.text) => {
                    (&*word.text, words.next().cloned().unwrap_or(Word::plain("")))
                }
                Some((name, value)) if takes_value(name) => {
                    (name, Word { text: value.to_owned(), ..word.clone() })
                }
                _ => {
                    self.unknown.get_or_insert(word.text.clone());
                    continue;
                }
            };
            self.given.push((name.to_owned(), value));
        }
    }

    /// The value of each flag among `names` that is given.
    pub(super) fn values<'a>(&'a self, names: &'a str) -> impl Iterator<Item = &'a Word> {
        self.given.iter().filter(move |flag| is_listed(names, &flag.0)).map(|flag| &flag.1)
    }

    pub(super) fn has(&self, names: &str) -> bool {
        self.values(names).next().is_some()
    }

    pub(super) fn first(&self) -> &str {
        self.operands.first().map_or("", |word| &word.text)
    }

    pub(super) fn doubt(&self, program: &str) -> Option<String> {
        let flag = self.unknown.as_ref()?;
        Some(format!("what `{flag}` makes {program} do is not known. Remove that flag"))
    }
}
