//! Lists of package names, in which `*` stands for any text.

use std::borrow::Cow;

use regex::RegexSet;
use strum::VariantArray;

use crate::finding::{Problem, ProblemKind};
use crate::matcher::TreeContext;
use crate::matcher::place::Place;
use crate::parse::data::Value;
use crate::parse::fields::Field;
use crate::parse::manifest::Ecosystem;

/// Names as a rule gives them: written out, or to be drawn from files.
pub(super) enum NameList {
    Written(Names),
    Drawn(Place),
}

/// A set for each ecosystem, since each has its own idea of equal names.
#[derive(Clone, Default)]
pub(super) struct Names(Vec<(Ecosystem, Vec<String>, RegexSet)>);

impl NameList {
    pub(super) fn read(field: Field<'_>) -> Option<Self> {
        if matches!(field.node.value, Value::Map(_)) {
            return Place::read(field).map(Self::Drawn);
        }
        let names = Names::new(&field.one_or_more(read_name)?);
        names.map(Self::Written).or_else(|| field.error("this list is too long", "Split the rule."))
    }

    /// `None` when the names could not be drawn, which is now a problem.
    pub(super) fn names(&self, tree_context: &TreeContext<'_>) -> Option<Cow<'_, Names>> {
        match self {
            Self::Written(names) => Some(Cow::Borrowed(names)),
            Self::Drawn(place) => {
                let drawn = place.draw_some(tree_context)?;
                let names: Vec<_> = drawn.iter().map(|one| one.value.as_str()).collect();
                Some(Cow::Owned(Names::new(&names).or_else(|| {
                    let message = format!("`{}` holds too many name patterns", place.name());
                    tree_context.problem(Problem::general(ProblemKind::OverLimit, message));
                    None
                })?))
            }
        }
    }
}

impl Names {
    fn new(names: &[&str]) -> Option<Self> {
        let compile = |&ecosystem: &Ecosystem| {
            let normal = names.iter().map(|name| ecosystem.normalise(name));
            let (patterns, mut plain): (Vec<_>, Vec<_>) =
                normal.partition(|name| name.contains('*'));
            plain.sort();
            let regex = |name: &String| format!("^{}$", regex::escape(name).replace(r"\*", ".*"));
            Some((ecosystem, plain, RegexSet::new(patterns.iter().map(regex)).ok()?))
        };
        Ecosystem::VARIANTS.iter().map(compile).collect::<Option<_>>().map(Self)
    }

    pub(super) fn holds(&self, ecosystem: Ecosystem, name: &str) -> bool {
        let name = ecosystem.normalise(name);
        self.0.iter().any(|(own, plain, patterns)| {
            *own == ecosystem && (plain.binary_search(&name).is_ok() || patterns.is_match(&name))
        })
    }
}

/// Refuses what no package is called, since it would silently match nothing.
pub(super) fn read_name(field: Field<'_>) -> Option<&str> {
    let name = field.text()?;
    let is_plain = |c: char| c.is_alphanumeric() || "-_./*~+".contains(c);
    if name.strip_prefix('@').unwrap_or(name).chars().all(is_plain) {
        Some(name)
    } else {
        field.error(
            format!("`{name}` is not a package name"),
            "Give the name alone, with `*` for any text. Versions go in `version`.",
        )
    }
}
