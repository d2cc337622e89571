//! Every pattern that could describe an edit, from the changed name out to the call around it.
//!
//! Like edits propose the same pattern, which is how they are clustered.

mod calls;
mod imports;
mod names;
mod rewrite;
mod sequences;
mod sides;
mod spell;
mod spellings;
mod statements;
pub(super) mod strings;

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Value, json};

pub(super) use self::imports::is_file_of;
pub(super) use self::names::LOCAL_ORDER;
pub(super) use self::rewrite::EXPRESSION_ORDER;
use super::correction::FileChange;
use super::pair::Pair;
use super::syntax::Id;
use crate::parse::grammar::{self, Language};
use crate::source::words::{has_word, is_among, is_compound};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Form {
    Rename,
    Rewrite,
    AddedArgument,
    DeletedArgument,
    DeletedCall,
    /// Several statements that became one call.
    Statements,
    AddedStatement,
    /// A part of a string.
    Text,
    Import,
    Dependency,
    Companion,
    /// A change that no pattern describes.
    Other,
}

/// What a rule would match.
#[derive(Clone, Debug)]
pub(super) struct Shape {
    pub(super) form: Form,
    /// An ast-grep rule object.
    pub(super) rule: Value,
    pub(super) transform: Option<Value>,
    /// The pattern as people read it.
    pub(super) shown: String,
    /// The names that it spells out.
    pub(super) names: Vec<String>,
    /// The name among them that a file has to import or define, such as `os` in `os.getenv($A)`.
    pub(super) head: Option<String>,
    /// Among shapes that explain the same edits, the lowest is what a person would write.
    pub(super) order: usize,
    /// It has no name, but the subject asks for this very edit.
    pub(super) is_asked_for: bool,
    /// A subject says that one way of writing gives way to another, and the message names this one.
    pub(super) is_stated: bool,
    /// The subject itself names it.
    pub(super) is_in_subject: bool,
    /// The subject speaks against it by name.
    pub(super) is_banned: bool,
    /// The subject names all that it became.
    pub(super) is_prescribed: bool,
    /// It matches a name however that is used, and hardly any code has the name now.
    pub(super) is_given_up: bool,
    /// It is about something that the language or another package provides.
    pub(super) is_foreign: bool,
    /// It spells out an operand or a sentence that the fix dropped, which may belong to these places alone.
    pub(super) is_particular: bool,
    /// Where the rule looks for it, in words that end a sentence.
    pub(super) setting: Option<String>,
    /// The function whose test stood around each edit, and went with it.
    pub(super) guard: Option<String>,
    /// It spells out a value, which is part of the mistake only if several edits share it.
    has_value: bool,
}

/// What a commit's subject says of the old way of writing something, and of the new.
#[derive(Default)]
pub(super) struct Said {
    pub(super) old: String,
    pub(super) new: String,
    pub(super) subjects: String,
}

impl Said {
    /// Whether the subjects have this name, in any case or as several words, or a word's plural.
    pub(super) fn mentions(&self, name: &str) -> bool {
        let plain = |text: &str| text.replace('_', "").to_lowercase();
        let words = self.subjects.split(|c: char| !c.is_alphanumeric() && c != '_');
        let words: Vec<_> = words.map(plain).filter(|word| !word.is_empty()).collect();
        let is_it = |run: &[String]| run.concat() == plain(name) || run == [format!("{name}s")];
        name.len() > 1 && (1..=3).any(|count| words.windows(count).any(is_it))
    }

    /// Whether they speak against a name that the pattern lost, and not only against another member of it.
    pub(super) fn bans(&self, cluster: &Cluster) -> bool {
        let ends = lazy_regex::regex!(r"\w+(?:\.|::)(\w)").replace_all(&self.old, "$1");
        let has_member = cluster.shape.names.last().is_some_and(|name| has_word(&ends, name));
        let old: &str = if has_member { &self.old } else { &ends };
        cluster.removed_names().iter().any(|name| has_word(old, name))
    }
}

/// One place that a shape describes, and what the fix made of it.
#[derive(Clone, Debug, Default)]
pub(super) struct Site {
    /// An index into the pairs.
    pub(super) pair: usize,
    pub(super) old: Id,
    pub(super) new: Option<Id>,
    /// The pair's edits that the shape explains.
    pub(super) edits: Vec<usize>,
    /// What it became, with the shape's metavariables.
    pub(super) after: Option<String>,
    /// A template that makes the edit, if one can.
    pub(super) replace: Option<String>,
    /// The hash of the code that each metavariable stands for, from `$A` on.
    pub(super) holes: Vec<u64>,
    /// The fix changed more of the expression than `replace` would.
    pub(super) is_partial: bool,
    /// What it became names a variable of this place.
    pub(super) is_local: bool,
    /// The pattern as this place spells it, if the shape's is plainer.
    pub(super) spelling: Option<String>,
    /// The last old and the last new statement, if the lesson is about several.
    pub(super) through: Option<[Id; 2]>,
}

#[derive(Clone)]
pub(super) struct Cluster {
    pub(super) shape: Shape,
    pub(super) language: Language,
    pub(super) sites: Vec<Site>,
}

type Proposal = (Shape, Site);

impl Shape {
    /// Whether nothing says what it is about, as with `$A + $B`.
    pub(super) fn is_nameless(&self) -> bool {
        self.names.is_empty() && !self.is_asked_for
    }

    /// Whether it is what the subject is about.
    pub(super) fn is_lead(&self) -> bool {
        self.is_stated && self.is_in_subject
    }

    /// Whether it would match every `get` of every type, as `$A.get($$$ARGS)` does.
    pub(super) fn is_vague(&self) -> bool {
        !matches!(self.form, Form::Import | Form::Text)
            && self.head.is_none()
            && !self.shown.contains(['"', '\''])
            && !self.names.iter().any(|name| is_compound(name))
    }

    fn new(form: Form, rule: Value, shown: String, names: Vec<String>, order: usize) -> Self {
        Self {
            form,
            rule,
            transform: None,
            shown,
            names,
            head: None,
            order,
            is_asked_for: false,
            is_stated: false,
            is_in_subject: false,
            is_banned: false,
            is_prescribed: false,
            is_given_up: false,
            is_foreign: false,
            is_particular: false,
            setting: None,
            guard: None,
            has_value: false,
        }
    }
}

impl Cluster {
    /// The same for the same pattern in any commit.
    pub(super) fn key(&self) -> String {
        key(self.language, &self.shape)
    }

    /// What at least `percent` of `voters` sites have in common.
    fn agreed(
        &self,
        percent: usize,
        voters: usize,
        of: fn(&Site) -> &Option<String>,
    ) -> Option<String> {
        let mut votes: BTreeMap<&str, usize> = BTreeMap::new();
        self.sites.iter().flat_map(of).for_each(|text| *votes.entry(text).or_default() += 1);
        let (text, count) = votes.into_iter().max_by_key(|vote| vote.1)?;
        (count * 100 >= voters * percent).then(|| text.to_owned())
    }

    /// What most of the sites became. Some may have been rewritten beyond telling.
    pub(super) fn after(&self) -> Option<String> {
        let telling = self.sites.iter().filter(|site| site.after.is_some()).count();
        let percent = if self.shape.is_lead() { 55 } else { 75 };
        self.agreed(percent, telling.max(self.sites.len() / 4), |site| &site.after)
    }

    /// The percentage of the sites that counts as nearly all.
    fn quorum(&self) -> usize {
        if self.shape.is_stated { 80 } else { 90 }
    }

    /// Whether the fix made the same of nearly every site.
    pub(super) fn is_uniform(&self) -> bool {
        self.agreed(self.quorum(), self.sites.len(), |site| &site.after).is_some()
            && !self.is_partial()
    }

    /// Whether what it became is more than one place's way out: the subject gives it, or it recurs.
    pub(super) fn is_established(&self) -> bool {
        let after = self.after();
        let alike = self.sites.iter().filter(|site| after.is_some() && site.after == after);
        let files: Vec<_> = alike.map(|site| site.pair).collect();
        self.shape.is_prescribed || files.len() >= 3 && files.iter().any(|&it| it != files[0])
    }

    /// The names that it gained, without constants, and without qualifiers if there are others.
    pub(super) fn chief_added_names(&self) -> Vec<String> {
        let (after, mut names) = (self.after().unwrap_or_default(), self.added_names());
        names.retain(|name| !is_among("new nil null none true false", name));
        let qualifies =
            |name: &String| [".", "::"].iter().any(|it| after.contains(&[name, *it].concat()));
        let (qualifiers, others): (Vec<_>, Vec<_>) = names.into_iter().partition(qualifies);
        [others, qualifiers]
            .into_iter()
            .find(|it| !it.is_empty())
            .unwrap_or_else(|| self.new_names())
    }

    fn is_partial(&self) -> bool {
        self.sites.iter().filter(|site| site.is_partial).count() * 2 > self.sites.len()
    }

    pub(super) fn replace(&self) -> Option<String> {
        self.agreed(self.quorum(), self.sites.len(), |site| &site.replace)
            .filter(|_| !self.is_partial())
    }

    /// Whether the fix changed the name or the parameters in the definition of the pattern's own name.
    pub(super) fn changes_definition(&self, pairs: &[Pair]) -> bool {
        let Some(name) = self.shape.names.last().filter(|_| self.shape.form != Form::Import) else {
            return false;
        };
        pairs.iter().any(|pair| {
            let parameters =
                |id| pair.old[id].parent.and_then(|parent| pair.old.child(parent, "parameters"));
            let has_changed = |id| !pair.edits_at(id).is_empty();
            pair.old
                .definitions_of(name)
                .any(|id| has_changed(id) || parameters(id).is_some_and(has_changed))
        })
    }

    /// Whether what the fix did away with is a literal, such as `"done"` or 404.
    pub(super) fn is_about_a_literal(&self) -> bool {
        let shown = self.shape.shown.replace('\'', "\"");
        self.removed_names().iter().any(|name| {
            name.starts_with(|c: char| c.is_ascii_digit()) || shown.contains(&format!("\"{name}\""))
        })
    }

    /// The names in what the pattern became, outside strings.
    fn new_names(&self) -> Vec<String> {
        let after = self.after().unwrap_or_default();
        let code = after.split(['"', '\'', '`']).step_by(2);
        let words =
            code.flat_map(|part| part.split(|c: char| !c.is_alphanumeric() && !"_$".contains(c)));
        words
            .filter(|word| word.starts_with(|c: char| c.is_alphabetic() || c == '_'))
            .map(str::to_owned)
            .collect()
    }

    /// The names under which the replacement may be defined.
    pub(super) fn successors(&self) -> Vec<String> {
        let names =
            if self.removed_names().is_empty() { self.added_names() } else { self.new_names() };
        // Every type has one of those.
        names.into_iter().filter(|name| name != "new").collect()
    }

    pub(super) fn added_names(&self) -> Vec<String> {
        self.new_names().into_iter().filter(|name| !has_word(&self.shape.shown, name)).collect()
    }

    /// The names of the pattern that the fix did away with.
    pub(super) fn removed_names(&self) -> Vec<&str> {
        let is_kept = |name: &str| {
            let keeps =
                |site: &Site| site.after.as_ref().is_some_and(|after| has_word(after, name));
            self.sites.iter().filter(|site| keeps(site)).count() * 2 > self.sites.len()
        };
        self.shape.names.iter().map(String::as_str).filter(|name| !is_kept(name)).collect()
    }
}

fn key(language: Language, shape: &Shape) -> String {
    let family = match language {
        Language::JavaScript | Language::Tsx => Language::TypeScript,
        other => other,
    };
    format!("{} {}", grammar::name_of(family), shape.rule)
}

/// Sorted by key. `changes` are all of the correction's, which may show that a module is gone.
pub(super) fn clusters(pairs: &[Pair], changes: &[FileChange], said: &Said) -> Vec<Cluster> {
    let of_pair = |(index, pair): (usize, &Pair)| {
        let mut proposals = rewrite::propose(pair, said);
        names::add_import_sites(pair, &mut proposals);
        proposals.iter_mut().for_each(|(_, site)| site.pair = index);
        proposals
    };
    let mut proposals: Vec<_> = pairs.par_iter().enumerate().flat_map_iter(of_pair).collect();
    proposals.extend(imports::propose(pairs, changes));
    let mut clusters: BTreeMap<String, Cluster> = BTreeMap::new();
    proposals.iter_mut().for_each(spellings::make_plain);
    for (shape, site) in proposals {
        let language = pairs[site.pair].old.language;
        let key = key(language, &shape);
        let start = || Cluster { shape: shape.clone(), language, sites: Vec::new() };
        let cluster = clusters.entry(key).or_insert_with(start);
        // A call that was replaced here and deleted there has a replacement.
        let rank = |shape: &Shape| (shape.form == Form::DeletedCall, shape.order);
        if rank(&shape) < rank(&cluster.shape) {
            cluster.shape = shape;
        }
        let mut of_this_pair =
            cluster.sites.iter().rev().take_while(|known| known.pair == site.pair);
        if !of_this_pair.any(|known| known.old == site.old) {
            cluster.sites.push(site);
        }
    }
    clusters.retain(|_, cluster| !cluster.shape.has_value || cluster.sites.len() > 1);
    clusters.values_mut().for_each(spellings::unite);
    clusters.into_values().collect()
}

/// A regex for exactly this text.
pub(super) fn exactly(text: &str) -> String {
    format!("^{}$", regex::escape(text))
}

/// A rule for the nodes that lie exactly `depth` levels below one that `outer` matches.
fn below(outer: Value, depth: usize) -> Value {
    (0..depth).fold(outer, |rule, _| json!({"inside": rule}))
}

/// Adds a condition without which `rule` does not match.
pub(super) fn require(rule: &mut Value, condition: Value) {
    match rule.get_mut("all").and_then(Value::as_array_mut) {
        Some(all) => all.push(condition),
        None => rule["all"] = json!([condition]),
    }
}

/// Adds a condition under which `rule` does not match.
pub(super) fn exclude(rule: &mut Value, condition: Value) {
    match rule.get_mut("not") {
        None => rule["not"] = condition,
        Some(not) => match not.get_mut("any").and_then(Value::as_array_mut) {
            Some(any) => any.push(condition),
            None => *not = json!({"any": [not.take(), condition]}),
        },
    }
}
