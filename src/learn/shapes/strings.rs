//! The same change inside strings that otherwise differ.

use std::collections::{BTreeMap, BTreeSet};

use lazy_regex::{regex, regex_captures};
use serde_json::{Value, json};

use super::{Cluster, Form, Said, Shape, Site, require};
use crate::learn::pair::Pair;
use crate::learn::remains;
use crate::repo::Repo;
use crate::repo::imports::Family;

/// A pattern for a whole string is the clearer one, if it explains as much.
const ORDER: usize = 90;

/// A string that became another, with the contents of both.
type Changed<'a> = (Site, &'a str, &'a str);

/// Adds the lessons about text to `clusters`.
pub(in crate::learn) fn add(repo: &Repo<'_>, pairs: &[Pair], said: &Said, to: &mut Vec<Cluster>) {
    let content = |text| regex_captures!(r#"(?s)^\w*#*["'`]+(.*?)["'`]+#*$"#, text).map(|it| it.1);
    let mut changed: Vec<Changed<'_>> = Vec::new();
    for (index, pair) in pairs.iter().enumerate() {
        changed.extend(pair.diff.edits.iter().enumerate().filter_map(|(edit, it)| {
            let (old, new) = (it.old.filter(|&id| pair.old.is_literal(id))?, it.new?);
            let site = Site { pair: index, old, new: it.new, edits: vec![edit], ..Site::default() };
            Some((site, content(pair.old.text(old))?, content(pair.new.text(new))?))
        }));
    }
    let family = |it: &Changed<'_>| Family::of(&pairs[it.0.pair].path);
    let first = changed.first().map(family);
    changed.retain(|it| Some(family(it)) == first);
    for cluster in prefixed(repo, pairs, said, &changed) {
        let is_its = |site: &Site| {
            cluster.sites.iter().any(|it| it.pair == site.pair && site.edits == it.edits)
        };
        to.retain(|other| !other.sites.iter().all(is_its));
        to.push(cluster);
    }
    to.extend(pieces(&said.old).filter_map(|piece| replaced(pairs, said, &changed, piece)));
}

/// What a subject puts in quotes.
fn pieces(text: &str) -> impl Iterator<Item = &str> {
    regex!(r#"`([^`]{2,})`|"([^"]{2,})""#).captures_iter(text).map(|it| it.extract::<1>().1[0])
}

fn cluster(pairs: &[Pair], sites: Vec<Site>, shown: &str, mut rule: Value) -> Option<Cluster> {
    let kinds: BTreeSet<_> = sites.iter().map(|site| pairs[site.pair].old[site.old].kind).collect();
    rule["any"] = kinds.iter().map(|kind| json!({"kind": kind})).collect();
    let shape = Shape::new(Form::Text, rule, shown.to_owned(), vec![shown.to_owned()], ORDER);
    let language = pairs[sites.first()?.pair].old.language;
    Some(Cluster { shape: Shape { is_asked_for: true, ..shape }, language, sites })
}

/// The strings that lost a piece which the subject speaks against.
fn replaced(pairs: &[Pair], said: &Said, changed: &[Changed<'_>], piece: &str) -> Option<Cluster> {
    let edge = |c: Option<char>| if c.is_some_and(char::is_alphanumeric) { r"\b" } else { "" };
    let [start, end] = [piece.chars().next(), piece.chars().last()].map(edge);
    let regex = regex::Regex::new(&format!("{start}{}{end}", regex::escape(piece))).ok()?;
    let site = |(site, old, new): &Changed<'_>| {
        let pair = &pairs[site.pair];
        let is_lost = regex.is_match(old) && !regex.is_match(new) && *old != piece;
        let after = pieces(&said.new).find(|it| new.contains(it)).map(str::to_owned);
        (is_lost && !pair.is_in_import(&pair.diff.edits[site.edits[0]]))
            .then(|| Site { after, ..site.clone() })
    };
    cluster(
        pairs,
        changed.iter().filter_map(site).collect(),
        piece,
        json!({"regex": regex.as_str()}),
    )
}

/// Names that gained the prefix which the subject gives. The tree shows which others take it.
fn prefixed(repo: &Repo<'_>, pairs: &[Pair], said: &Said, changed: &[Changed<'_>]) -> Vec<Cluster> {
    let mut groups: BTreeMap<&str, Vec<&Changed<'_>>> = BTreeMap::new();
    for it @ (_, old, new) in changed {
        let Some(prefix) = new.strip_suffix(old) else { continue };
        let word = regex_captures!(r"^\W?(\w+)\W$", prefix);
        if word.is_some_and(|(_, word)| said.mentions(word)) && !old.contains(' ') {
            groups.entry(prefix).or_default().push(it);
        }
    }
    let of_group = |(prefix, group): (&str, Vec<&Changed<'_>>)| {
        let mut names: BTreeSet<_> = group.iter().map(|it| regex::escape(it.1)).collect();
        let file = &pairs[group.first().filter(|_| names.len() > 1)?.0.pair].path;
        let written = format!(r#"["']{}([\w./-]+)["']"#, regex::escape(prefix));
        let others = remains::search(repo, file, false, &written);
        names.extend(others.iter().map(|name| regex::escape(name)));
        let mut places: Vec<Value> = Vec::new();
        for (site, ..) in &group {
            let code = &pairs[site.pair].old;
            let parent = code[site.old].parent?;
            let mut place = json!({"kind": code[parent].kind});
            if let Some(name) = code[parent].parent.and_then(|call| code.called(call)) {
                place["follows"] = json!({"regex": format!(r"\b{}$", regex::escape(name))});
            }
            places.extend((!places.contains(&place)).then_some(place));
        }
        let site = |it: &&Changed<'_>| Site { after: Some(format!("{prefix}…")), ..it.0.clone() };
        let names: Vec<_> =
            names.iter().map(|name| json!({"regex": format!("^.{name}.$")})).collect();
        let mut cluster = cluster(
            pairs,
            group.iter().map(site).collect(),
            "…",
            json!({"all": [{"any": names}]}),
        )?;
        require(&mut cluster.shape.rule, json!({"inside": {"any": places}}));
        Some(cluster)
    };
    groups.into_iter().filter_map(of_group).collect()
}
