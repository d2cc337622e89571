//! The text without which a rule cannot match.

use regex_syntax::hir::Hir;

use super::{Phrase, Token};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Need {
    Phrase(Phrase),
    Regex(Box<Hir>),
    All(Vec<Need>),
    Any(Vec<Need>),
}

impl Default for Need {
    fn default() -> Self {
        Self::NOTHING
    }
}

impl Need {
    pub(crate) const NOTHING: Self = Self::All(Vec::new());

    pub(crate) fn is_nothing(&self) -> bool {
        *self == Self::NOTHING
    }

    pub(crate) fn phrase(phrase: Phrase) -> Self {
        if phrase.is_selective() { Self::Phrase(phrase) } else { Self::NOTHING }
    }

    pub(crate) fn token(token: Token) -> Self {
        Self::phrase(Phrase::of(token))
    }

    pub(crate) fn all(needs: impl IntoIterator<Item = Self>) -> Self {
        let mut flat = Vec::new();
        for need in needs {
            match need {
                Self::All(inner) => flat.extend(inner),
                other => flat.push(other),
            }
        }
        if flat.len() == 1 { flat.remove(0) } else { Self::All(flat) }
    }

    pub(crate) fn any(needs: impl IntoIterator<Item = Self>) -> Self {
        let mut needs: Vec<_> = needs.into_iter().collect();
        if needs.iter().any(Self::is_nothing) {
            Self::NOTHING
        } else if needs.len() == 1 {
            needs.remove(0)
        } else {
            Self::Any(needs)
        }
    }

    pub(super) fn without_regexes(&self) -> Self {
        match self {
            Self::Phrase(_) => self.clone(),
            Self::Regex(_) => Self::NOTHING,
            Self::All(needs) => Self::all(needs.iter().map(Self::without_regexes)),
            Self::Any(needs) => Self::any(needs.iter().map(Self::without_regexes)),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Filter {
    /// Needed somewhere in the file. It includes `node`.
    pub(crate) file: Need,
    /// Needed inside the matched node.
    pub(crate) node: Need,
}

impl Filter {
    pub(crate) fn in_file(need: Need) -> Self {
        Self { file: need, node: Need::NOTHING }
    }

    pub(crate) fn in_node(need: Need) -> Self {
        Self { node: need.clone(), file: need }
    }

    pub(crate) fn all(filters: impl IntoIterator<Item = Self>) -> Self {
        let (files, nodes): (Vec<_>, Vec<_>) =
            filters.into_iter().map(|filter| (filter.file, filter.node)).unzip();
        Self { file: Need::all(files), node: Need::all(nodes) }
    }

    pub(crate) fn any(filters: impl IntoIterator<Item = Self>) -> Self {
        let (files, nodes): (Vec<_>, Vec<_>) =
            filters.into_iter().map(|filter| (filter.file, filter.node)).unzip();
        Self { file: Need::any(files), node: Need::any(nodes) }
    }
}
