//! Which rules a run uses.

use globset::{Glob, GlobMatcher};

use super::Settings;
use super::discover::GARBAGE_PACK;
use super::read::Parsed;
use crate::source::words;

/// The packs that a sweep runs unless `select` or `ignore` leaves them out.
pub(crate) const SWEPT_PACKS: &[&str] = &["docs", GARBAGE_PACK];

/// A rule's id or alias, or a glob over ids in which `*` also crosses `/`.
pub(super) struct Selector {
    text: String,
    glob: Option<GlobMatcher>,
}

impl Selector {
    pub(super) fn new(text: &str) -> Self {
        let glob = text.contains(['*', '?', '[', '{']).then(|| Glob::new(text).ok()).flatten();
        Self { text: text.to_owned(), glob: glob.map(|glob| glob.compile_matcher()) }
    }

    pub(super) fn matches(&self, id: &str, aliases: &[String]) -> bool {
        self.names(id, aliases) || self.glob.as_ref().is_some_and(|glob| glob.is_match(id))
    }

    fn names(&self, id: &str, aliases: &[String]) -> bool {
        self.text == id || aliases.contains(&self.text)
    }
}

/// The id, or the glob over a pack, that a name which matches no rule most likely stands for.
pub(super) fn meant<'a>(name: &str, ids: impl Iterator<Item = &'a str> + Clone) -> Option<String> {
    let parts = ids.clone().filter_map(|id| id.rsplit_once('/'));
    let last = name.rsplit('/').next().unwrap_or(name);
    let by_last_part = || {
        let close = words::closest(last, parts.clone().map(|(_, last)| last))?;
        parts.clone().find(|(_, last)| *last == close).map(|(pack, _)| format!("{pack}/{close}"))
    };
    let by_pack = || {
        let packs = parts.clone().map(|(pack, _)| pack);
        Some(format!("{}/*", words::closest(name.trim_end_matches(['/', '*']), packs)?))
    };
    words::closest(name, ids).map(str::to_owned).or_else(by_pack).or_else(by_last_part)
}

/// Whether any of these ids or globs names the rule.
pub(crate) fn is_selected_by(names: &[String], rule: &super::Rule) -> bool {
    names.iter().any(|name| Selector::new(name).matches(&rule.id, &rule.aliases))
}

pub(super) struct Selection<'a> {
    settings: &'a Settings,
    flags: Vec<Selector>,
    select: Option<Vec<Selector>>,
    ignore: Vec<Selector>,
    default_packs: &'a [&'a str],
}

impl<'a> Selection<'a> {
    pub(super) fn new(
        settings: &'a Settings,
        flags: &[String],
        default_packs: &'a [&'a str],
    ) -> Self {
        let compile = |names: &[super::settings::Named]| {
            names.iter().map(|named| Selector::new(&named.name)).collect()
        };
        Self {
            settings,
            flags: flags.iter().map(|flag| Selector::new(flag)).collect(),
            select: settings.select.as_deref().map(compile),
            ignore: compile(&settings.ignore),
            default_packs,
        }
    }

    /// `--select` replaces the config's choice; `ignore` yields only to a rule named there in full.
    pub(super) fn includes(&self, rule: &Parsed) -> bool {
        let any = |selectors: &[Selector]| {
            selectors.iter().any(|selector| selector.matches(&rule.id, &rule.aliases))
        };
        if !self.flags.is_empty() {
            return self.flags.iter().any(|flag| flag.names(&rule.id, &rule.aliases))
                || (any(&self.flags) && !any(&self.ignore));
        }
        let pack = rule.file.pack();
        let in_pack = self.settings.packs.iter().any(|named| Some(named.name.as_str()) == pack);
        let is_default = pack.is_none_or(|pack| self.default_packs.contains(&pack));
        (in_pack || self.select.as_deref().map_or(is_default, any)) && !any(&self.ignore)
    }
}
