//! What a file or folder may be called.

use regex::Regex;

use crate::parse::fields::Field;

const CASES: &[(&str, Case)] = &[
    ("kebab", Case::Kebab),
    ("snake", Case::Snake),
    ("camel", Case::Camel),
    ("pascal", Case::Pascal),
    ("upper-snake", Case::UpperSnake),
];

pub(super) enum Naming {
    Regex(Regex),
    /// Any one will do.
    Cases(Vec<Case>),
}

#[derive(Clone, Copy)]
pub(super) enum Case {
    Kebab,
    Snake,
    Camel,
    Pascal,
    UpperSnake,
}

impl Naming {
    pub(super) fn read_cases(field: Field<'_>) -> Option<Self> {
        field.one_or_more(|item| item.choice(CASES)).map(Self::Cases)
    }

    pub(super) fn accepts(&self, name: &str) -> bool {
        match self {
            Self::Regex(regex) => regex.is_match(name),
            Self::Cases(cases) => {
                // Tools give meaning to `.env`, `__init__.py` and `a.test.ts`; none of it is case.
                let stem = name.trim_start_matches('.').split('.').next().unwrap_or_default();
                cases.iter().any(|case| case.fits(stem.trim_matches('_')))
            }
        }
    }
}

impl Case {
    fn fits(self, word: &str) -> bool {
        let is_made_of = |joiner: Option<char>, is_barred: fn(char) -> bool| {
            word.chars().all(|c| Some(c) == joiner || (c.is_alphanumeric() && !is_barred(c)))
        };
        match self {
            Self::Kebab => is_made_of(Some('-'), char::is_uppercase),
            Self::Snake => is_made_of(Some('_'), char::is_uppercase),
            Self::UpperSnake => is_made_of(Some('_'), char::is_lowercase),
            Self::Camel => is_made_of(None, |_| false) && !word.starts_with(char::is_uppercase),
            Self::Pascal => is_made_of(None, |_| false) && !word.starts_with(char::is_lowercase),
        }
    }
}
