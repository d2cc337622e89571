//! A lesson with its matcher, before it is known where it belongs.

use std::collections::BTreeSet;

use serde_json::Value;

use super::choose;
use super::context::Context;
use super::examples::{self, Sample};
use super::generalise::{self, Trait};
use super::lesson::{self, Spot};
use super::pair::Pair;
use super::shapes::Form;
use super::syntax::imports::Import;
use super::tried::Tried;
use super::usage::Uses;
use super::wording;
use crate::parse::grammar::Language;
use crate::source::{short_hash, words};

const MAX_ID_WORDS: usize = 6;
const EDITS_PER_OVERSIGHT: usize = 5;
pub(super) const LEFT_ALONE: &str = "the fix left other places alone, where it may be wrong";

pub(super) struct RuleCandidate {
    pub(super) form: Form,
    pub(super) language: Option<Language>,
    pub(super) key: String,
    pub(super) id: String,
    pub(super) message: String,
    pub(super) before: String,
    pub(super) after: Option<String>,
    /// The matcher's table, and its content.
    pub(super) table: &'static str,
    pub(super) matcher: Value,
    pub(super) files: Option<Vec<String>>,
    pub(super) replace: Option<String>,
    /// Why the fix's edit is no repair, though a template makes it.
    pub(super) why_no_repair: Option<&'static str>,
    /// No commit made the edit in more than one file, so the authors have not weighed other files.
    pub(super) is_spot_fix: bool,
    /// The ways of using the old form that the fix has shown its repair to be right for.
    pub(super) uses: Option<Uses>,
    /// The subject asks for it only in some places.
    pub(super) is_conditional: bool,
    /// What is true of each of its edits.
    pub(super) traits: Vec<BTreeSet<Trait>>,
    /// It was narrowed, to spare code that the fix left.
    pub(super) is_contested: bool,
    /// The entries of `repair.import`.
    pub(super) needs: Vec<Value>,
    /// The names in the repair that the corrected files neither import nor define.
    pub(super) unbound: Vec<String>,
    /// The repair names something that its package defines for itself.
    pub(super) is_own: bool,
    pub(super) advice: Option<String>,
    /// For each place, the ways to show it, of which the first that passes is taken.
    pub(super) samples: Vec<Vec<Sample>>,
    pub(super) instances: Vec<Spot>,
    /// `None` if a scan finds them.
    pub(super) siblings: Option<Vec<Spot>>,
    /// Guidance about it would mention all the terms of one of these lists.
    pub(super) terms: Vec<Vec<String>>,
    /// What a rule about it would have to name.
    pub(super) subject: Option<String>,
    /// The names that the pattern spells out, and those that its repair brings in.
    pub(super) names: Vec<String>,
    /// The names under which the replacement may be defined.
    pub(super) new_names: Vec<String>,
    /// The file in which the replacement lives, if the pattern matches there.
    pub(super) exempt: Option<String>,
    pub(super) head: Option<String>,
    /// Where the corrected files took the old and the new name from.
    pub(super) imports: Vec<Import>,
    /// The fix changed the definition of the pattern's own name.
    pub(super) changes_definition: bool,
    /// The commit message speaks of it.
    pub(super) is_named: bool,
    /// The commit message gives it as a convention.
    pub(super) is_stated: bool,
    /// The subject speaks against it by name.
    pub(super) is_banned: bool,
    /// It is what the subject is about.
    pub(super) is_lead: bool,
    /// Nothing ties its replacement to tests.
    pub(super) suits_any_code: bool,
    /// None of its edits is in a test.
    pub(super) is_of_product: bool,
    /// It is a mistake only in some surroundings, which a linter's ban would not ask about.
    pub(super) has_setting: bool,
    /// Its pattern would match in any type.
    pub(super) is_vague: bool,
    /// The fix has another lesson with several times as many edits.
    pub(super) is_minor: bool,
    /// It only came along with the lesson that the subject gives.
    pub(super) is_aside: bool,
    pub(super) obstacle: Option<String>,
}

impl RuleCandidate {
    pub(super) fn new(form: Form, table: &'static str, matcher: Value, id: &str) -> Self {
        Self {
            form,
            language: None,
            key: digest(&format!("{table} {matcher}")),
            id: slug(id),
            message: String::new(),
            before: String::new(),
            after: None,
            table,
            matcher,
            files: None,
            replace: None,
            why_no_repair: None,
            is_spot_fix: false,
            uses: None,
            is_conditional: false,
            traits: Vec::new(),
            is_contested: false,
            needs: Vec::new(),
            unbound: Vec::new(),
            is_own: false,
            advice: None,
            samples: Vec::new(),
            instances: Vec::new(),
            siblings: None,
            terms: Vec::new(),
            subject: None,
            names: Vec::new(),
            new_names: Vec::new(),
            exempt: None,
            head: None,
            imports: Vec::new(),
            changes_definition: false,
            is_named: false,
            is_stated: false,
            is_banned: false,
            is_lead: false,
            suits_any_code: false,
            is_of_product: false,
            has_setting: false,
            is_vague: false,
            is_minor: false,
            is_aside: false,
            obstacle: None,
        }
    }

    /// Leaves the advice, for a repair that could break code.
    pub(super) fn withhold_repair(&mut self, why: &'static str) {
        if self.replace.take().is_some() {
            self.why_no_repair = Some(why);
        }
        self.needs.clear();
    }

    /// Notes that the authors keep the old form in some places, for reasons that a rule can only guess.
    pub(super) fn depends_on_context(&mut self) {
        self.is_contested = true;
        self.withhold_repair(LEFT_ALONE);
    }

    /// Whether the fix corrected nearly all that there was.
    pub(super) fn is_complete(&self) -> bool {
        let left = self.siblings.as_ref().map_or(0, Vec::len);
        !self.is_contested && left * EDITS_PER_OVERSIGHT <= self.instances.len()
    }

    /// Ends the message with the words for where the rule looks.
    pub(super) fn add_setting(&mut self, words: &str) {
        self.has_setting = true;
        self.message =
            format!("{} {words}", self.message.trim_end_matches('.')).trim().to_owned() + ".";
    }

    /// Takes in the edits of a lesser candidate, if that is for the same symbol under another spelling.
    pub(super) fn absorb(&mut self, other: &Self) -> bool {
        let is_same = |path: &str| {
            self.matcher.pointer(path).is_some_and(|own| other.matcher.pointer(path) == Some(own))
        };
        if !(is_same("/symbols") && is_same("/rule/pattern") && self.form == other.form)
            || self.obstacle.is_some()
            || other.obstacle.is_some()
        {
            return false;
        }
        let theirs = other.matcher["rule"]["all"].as_array().cloned().unwrap_or_default();
        if let Some(rule) = self.matcher["rule"].as_object_mut()
            && let Some(Value::Array(all)) = rule.get_mut("all")
            && other.instances.len() > 2
        {
            all.retain(|condition| theirs.contains(condition));
            if all.is_empty() {
                rule.shift_remove("all");
            }
        }
        if self.replace != other.replace {
            self.withhold_repair("the fix did not make the same edit everywhere");
        }
        self.instances.extend(other.instances.iter().cloned());
        self.instances.sort_by(|a, b| (&a.path, a.span.start).cmp(&(&b.path, b.span.start)));
        self.is_of_product &= other.is_of_product;
        true
    }

    pub(super) fn of_edits(
        context: Context<'_>,
        pairs: &[Pair],
        tried: &Tried,
        is_named: bool,
    ) -> Option<Self> {
        let (cluster, shape) = (&tried.cluster, &tried.cluster.shape);
        let after = cluster.after();
        let added = cluster.added_names();
        let instance = |site: &super::shapes::Site| {
            let pair = &pairs[site.pair];
            let became = site.new.map(|new| lesson::excerpt(&pair.new.source, &pair.new[new].span));
            Spot {
                became,
                ..Spot::new(&pair.path, &pair.old.source, pair.old[site.old].span.clone())
            }
        };
        let mut instances: Vec<_> = cluster.sites.iter().map(instance).collect();
        instances.sort_by(|a, b| (&a.path, a.span.start).cmp(&(&b.path, b.span.start)));
        let edited = || cluster.sites.iter().map(|site| &pairs[site.pair]);
        let old_imports = edited()
            .flat_map(|pair| &pair.old.imports)
            .filter(|import| Some(&import.local) == shape.head.as_ref());
        let new_imports: Vec<_> = edited()
            .flat_map(|pair| &pair.new.imports)
            .filter(|import| added.contains(&import.local))
            .collect();
        let (id, message) = wording::describe(cluster);
        let traits =
            |site: &super::shapes::Site| generalise::traits_of(&pairs[site.pair].old, site.old);
        let mut candidate = Self {
            traits: cluster.sites.iter().map(traits).collect(),
            language: Some(cluster.language),
            key: digest(&cluster.key()),
            message,
            before: shape.shown.clone(),
            replace: cluster.replace(),
            advice: wording::advice(cluster, new_imports.first().copied()),
            samples: examples::samples(pairs, cluster),
            instances,
            subject: wording::subject(cluster),
            terms: wording::terms(cluster, &added),
            names: [&shape.names[..], &added].concat(),
            new_names: cluster.successors(),
            head: shape.head.clone(),
            imports: old_imports.chain(new_imports).cloned().collect(),
            changes_definition: cluster.changes_definition(pairs),
            is_named,
            is_stated: shape.is_stated,
            is_banned: shape.is_banned,
            is_lead: shape.is_lead(),
            is_vague: shape.is_vague(),
            obstacle: tried.obstacle().map(str::to_owned),
            after,
            ..Self::new(shape.form, "syntax", choose::probe(context, "p", cluster)?.1, &id)
        };
        shape.setting.iter().for_each(|words| candidate.add_setting(words));
        Some(candidate)
    }
}

pub(super) fn digest(text: &str) -> String {
    short_hash(text, 16)
}

/// Words joined by `-`, fit for an id.
pub(super) fn slug(text: &str) -> String {
    let words = words::of_name(text).filter(|word| word.is_ascii() && word.len() < 32);
    let slug = words.take(MAX_ID_WORDS).collect::<Vec<_>>().join("-").to_ascii_lowercase();
    if slug.is_empty() { "lesson".to_owned() } else { slug }
}
