//! A name that the text of a repair uses, and that its file must import.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Need {
    pub(crate) name: String,
    /// A package or a module as its language spells it, or a root-relative file.
    pub(crate) from: String,
    /// `None` leaves it to the module, the text and the neighbours.
    pub(crate) kind: Option<NeedKind>,
    /// The names that the text writes before it: `json`, for `dumps` in `json.dumps(a)`.
    pub(crate) qualifier: Vec<String>,
    /// The name that the text takes from it: `info`, for `logger` in `logger.info(a)`.
    pub(crate) member: Option<String>,
    pub(crate) is_macro: bool,
    /// The module offers it once the same repair is made, whatever it does now.
    pub(crate) is_vouched: bool,
}

/// What the name stands for in the module.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum NeedKind {
    Member,
    /// JavaScript's default export.
    Default,
    Module,
}

impl Need {
    /// With what `text` shows of how the name is used.
    pub(crate) fn new(name: &str, from: &str, kind: Option<NeedKind>, text: &str) -> Self {
        let paths = lazy_regex::regex!(r"([\w$]+(?:(?:\.|::)[\w$]+)*)(!?)").captures_iter(text);
        let spellings = paths.filter_map(|path| {
            let names: Vec<_> = path[1].split('.').flat_map(|part| part.split("::")).collect();
            let at = names.iter().position(|part| *part == name)?;
            Some(Self {
                qualifier: names[..at].iter().map(|&part| part.to_owned()).collect(),
                member: names.get(at + 1).map(|&member| member.to_owned()),
                is_macro: at + 1 == names.len() && !path[2].is_empty(),
                ..Self::default()
            })
        });
        let spelling = spellings.min_by_key(|spelling| spelling.qualifier.len());
        Self { name: name.to_owned(), from: from.to_owned(), kind, ..spelling.unwrap_or_default() }
    }
}

impl std::fmt::Display for Need {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "`{}` from {}", self.name, self.from)
    }
}

#[cfg(test)]
mod tests {
    use super::Need;

    #[test]
    fn the_text_shows_how_the_name_is_used() {
        for (name, text, qualifier, member, is_macro) in [
            ("logger", "logger.info(…)", "", Some("info"), false),
            ("join", "os.path.join(…)", "os.path", None, false),
            ("join", "a.join(join(…))", "", None, false),
            ("var", "env::var(…)", "env", None, false),
            ("bail", "bail!(…)", "", None, true),
            ("Write", "write!(…)", "", None, false),
            ("log", "catalog.a(logs)", "", None, false),
        ] {
            let need = Need::new(name, "m", None, text);
            let found = (need.qualifier.join("."), need.member.as_deref(), need.is_macro);
            assert_eq!(found, (qualifier.to_owned(), member, is_macro), "{text}");
        }
    }
}
