//! Paths that lead nowhere.

mod case;
mod glob;
mod guess;
mod module;
mod package;
mod proof;
mod subpath;

use std::collections::{BTreeSet, HashSet};

use self::case::{Case, Verdict};
use super::reader::Reader;
use super::texts::Texts;
use crate::drift::check::Hits;
use crate::guidance::claims::Form;
use crate::source::path;

pub(in crate::drift) fn run(texts: &Texts<'_>) -> Hits {
    let verdicts = texts.each(verdicts);
    let names: BTreeSet<_> =
        verdicts.iter().filter_map(|(_, verdict)| verdict.unless_spelt.as_deref()).collect();
    let spelt = texts.tree_context.known(texts.tree_context.repo.spelt_in_code(&names));
    let is_made_by_the_code = |name: &str| spelt.as_ref().is_none_or(|spelt| spelt.contains(name));
    let standing = verdicts
        .iter()
        .filter(|(_, verdict)| !verdict.unless_spelt.as_deref().is_some_and(is_made_by_the_code));
    standing.map(|(document, verdict)| (document.clone(), verdict.hit.clone())).collect()
}

fn verdicts(reader: &Reader<'_>) -> Vec<Verdict> {
    reader.name_broken_settings();
    let (mut verdicts, mut dead_folders) = (Vec::new(), HashSet::new());
    for claim in &reader.claims().paths {
        // A diagram's missing folder says it for all below it.
        let whole = claim.below.iter().fold(claim.path.clone(), |it, top| format!("{top}/{it}"));
        let is_dead = |folder: &str| dead_folders.contains(&(claim.at.passage, folder.to_owned()));
        if claim.form == Form::Diagram && path::ancestors(&whole).any(is_dead) {
            continue;
        }
        if let Some(verdict) = (Case { reader, claim }).judge() {
            if claim.form == Form::Diagram && !verdict.needs_company {
                dead_folders.insert((claim.at.passage, whole));
            }
            verdicts.push(verdict);
        }
    }
    let top = |verdict: &Verdict| verdict.lost.as_deref()?.split('/').next().map(str::to_owned);
    let proven: HashSet<_> =
        verdicts.iter().filter(|it| !it.needs_company).filter_map(top).collect();
    verdicts.retain(|it| !it.needs_company || top(it).is_some_and(|top| proven.contains(&top)));
    let of_packages = subpath::unexported(reader).into_iter().chain(package::lost(reader));
    verdicts.extend(of_packages.map(Verdict::of));
    verdicts
}
