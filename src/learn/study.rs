//! From a correction to its lessons.

use std::collections::HashSet;

use serde_json::Value;

use super::candidate::{self, RuleCandidate};
use super::context::{self, Context};
use super::correction::{self, Compared, Correction, FileChange};
use super::lesson::{self, FileKind, Home, Lesson, Spot, Study, Written};
use super::origins;
use super::pair::Pair;
use super::placement::{self, Facts};
use super::prior::Prior;
use super::relevance::Relevance;
use super::shapes::{self, Form};
use super::survey::Survey;
use super::tried::Tried;
use super::{brief, choose, companion, dependency, draft, linters, reason, remains, safety, scope};
use crate::prose::{self, commit};

use super::request::Request;
use crate::git::Blobs;
use crate::parse::grammar;
use crate::repo::Repo;
use crate::retire::{Catalogue, KnownCheck};
use crate::scan::Paths;
use crate::session::Failure;
use crate::store::Cache;

use crate::source::words::is_compound;
use crate::tree::Tree;

pub(super) fn study(context: Context<'_>, request: &Request<'_>) -> Result<Study, Failure> {
    let correction = request.correction;
    let start = correction
        .fixes
        .first()
        .and_then(|fix| fix.parent.as_ref())
        .unwrap_or(&correction.result.commit.id);
    let (before, after) = (
        Tree::commit(context.git, start)?,
        Tree::commit(context.git, &correction.last().commit.id)?,
    );
    let blobs = Blobs::new(context.git);
    let cache = Cache::off();
    let repo = Repo::new(&after, &cache);
    let changes = correction::net_changes(&correction.fixes);
    let compared = correction::compare(&blobs, &repo, context.set, &changes);
    let (pairs, relevance) = (&compared.pairs, Relevance::new(&correction.fixes, &compared));
    let stated = reason::stated(&correction.fixes);

    let said = &relevance.said;
    let mut clusters = shapes::clusters(pairs, &changes, said);
    shapes::strings::add(&repo, pairs, said, &mut clusters);
    clusters.iter_mut().for_each(|cluster| relevance.read_message(cluster));
    remains::mark_given_up(&repo, &compared, &mut clusters);
    let (mut chosen, mut problems) = choose::choose(context, pairs, clusters, said);
    for Tried { cluster, .. } in &mut chosen {
        let is_swap = cluster.shape.form != Form::Rename && !cluster.removed_names().is_empty();
        cluster.shape.is_foreign = (is_swap || cluster.shape.form == Form::AddedArgument)
            && origins::is_imported_from_outside(&repo, pairs, cluster);
    }
    problems.extend(compared.problems.iter().cloned());
    let key_of = |tried: &Tried| candidate::digest(&tried.cluster.key());
    let is_one_off_bug = |tried: &Tried| {
        relevance.is_one_off_bug(&tried.cluster, request.one_offs.contains_key(&key_of(tried)))
    };
    let bug_key =
        chosen.first().filter(|tried| chosen.len() == 1 && is_one_off_bug(tried)).map(key_of);
    let kept = relevance.keep(chosen, is_one_off_bug);
    let explained: HashSet<_> = kept.iter().flat_map(Tried::edits).collect();
    let mut candidates: Vec<RuleCandidate> = Vec::new();
    for tried in &kept {
        let (cluster, is_named) = (&tried.cluster, relevance.is_named(&tried.cluster));
        let Some(mut candidate) = RuleCandidate::of_edits(context, pairs, tried, is_named) else {
            continue;
        };
        candidate.is_conditional = commit::is_conditional(&said.subjects);
        candidate.is_spot_fix = tried.files() <= correction.fixes.len();
        let words = format!("{} {} {:?}", said.subjects, candidate.message, candidate.advice);
        candidate.suits_any_code = candidate.is_lead
            && !lazy_regex::regex_is_match!(r"(?i)test|mock|stub|spec\b|\bt\.", &words)
            && !candidate.imports.iter().any(|import| import.is_relative)
            && !cluster.sites.iter().any(|site| site.is_local);
        candidate.is_of_product = cluster.sites.iter().all(|site| {
            let pair = &pairs[site.pair];
            !compared.tests.contains(&pair.path) && !pair.old.is_in_test_module(site.old)
        });
        origins::follow_symbol(&repo, pairs, cluster, &mut candidate);
        origins::import_for_repair(&repo, pairs, cluster, &mut candidate);
        safety::vouch(&repo, pairs, tried, &mut candidate);
        if !candidates.iter_mut().any(|known| known.absorb(&candidate)) {
            candidates.push(candidate);
        }
    }
    let most = candidates.iter().map(|candidate| candidate.instances.len()).max().unwrap_or(0);
    candidates.iter_mut().for_each(|candidate| {
        candidate.is_minor = candidate.instances.len() * 3 <= most && !candidate.is_banned
    });
    let (swaps, unread) = dependency::candidates(&blobs, &repo, &changes, pairs, &relevance);
    candidates.extend(swaps);
    problems.extend(unread);
    if !relevance.is_feature() {
        // Where edits to code teach something, the other source files belong to that.
        let files = pairs.iter().filter(|_| !candidates.is_empty()).map(|pair| pair.path.as_str());
        let files = files
            .chain(
                candidates
                    .iter()
                    .flat_map(|candidate| &candidate.instances)
                    .map(|spot| spot.path.as_str()),
            )
            .collect();
        if !candidates.iter().any(|candidate| candidate.is_stated) {
            candidates
                .extend(companion::candidates(context, correction, &changes, &files, &before)?);
        }
        candidates.extend(
            candidates
                .is_empty()
                .then(|| without_pattern(correction, &compared, &changes, &stated, bug_key))
                .flatten(),
        );
    }
    name_apart(&mut candidates, request);

    let mut lessons = Vec::new();
    if !candidates.is_empty() {
        let paths = Paths(
            candidates
                .iter()
                .flat_map(|candidate| &candidate.instances)
                .map(|spot| spot.path.clone())
                .collect(),
        );
        let prior = Prior::new(context, request, [&before, &after], &paths)?;
        let survey = Survey::take(context, &repo, &compared, &mut candidates, request.progress);
        problems.extend(prior.problems.iter().chain(&survey.problems).cloned());
        let teacher = Teacher { context, request, prior, survey, tree: &after, stated: &stated };
        placement::mark_asides(&mut candidates);
        let catalogue = Catalogue::of(context.set);
        for candidate in candidates {
            let linter =
                linters::check_for(&candidate, &catalogue, &repo).unwrap_or_else(|unknown| {
                    problems.push(unknown.into());
                    None
                });
            let linter = linter.filter(|it| it.ban.is_none() || !candidate.has_setting);
            lessons.push(teacher.lesson(candidate, linter.as_ref()));
        }
    }
    context::tidy(&mut problems);
    Ok(Study {
        version: 1,
        result: correction.result.commit.id.clone(),
        fixes: correction.fixes.iter().map(|fix| fix.commit.id.clone()).collect(),
        model: request.model.map(str::to_owned),
        prompt: request.prompt.map(str::to_owned),
        reason: stated,
        is_feature: relevance.is_feature(),
        files_compared: pairs.len(),
        other_edits: other_edits(pairs, &explained, &lessons),
        lessons,
        problems,
    })
}

/// How many edits no pattern explains, and no lesson shows.
fn other_edits(pairs: &[Pair], explained: &HashSet<(usize, usize)>, lessons: &[Lesson]) -> usize {
    let shown: HashSet<_> = lessons
        .iter()
        .flat_map(|lesson| &lesson.instances)
        .map(|spot| (spot.path.as_str(), spot.line))
        .collect();
    let of_pair = |(index, pair): (usize, &Pair)| {
        let line = |edit| pair.old.source.position(pair.old_span(edit).start).line;
        let edits = pair.diff.edits.iter().enumerate();
        let unexplained = edits.filter(|(edit, _)| !explained.contains(&(index, *edit)));
        unexplained.filter(|(_, edit)| !shown.contains(&(pair.path.as_str(), line(edit)))).count()
    };
    pairs.iter().enumerate().map(of_pair).sum()
}

/// The fix as a whole, when none of its edits makes a pattern. A one-off bug keeps its pattern's key, so
/// that the next one like it counts.
fn without_pattern(
    correction: &Correction,
    compared: &Compared,
    changes: &[FileChange],
    stated: &str,
    bug_key: Option<String>,
) -> Option<RuleCandidate> {
    let is_compared =
        |path: &str| grammar::language_of(path).is_some_and(super::syntax::is_learnable);
    let edited = compared.pairs.iter().find_map(|pair| {
        let edit = pair.diff.edits.iter().min_by_key(|edit| pair.is_in_import(edit))?;
        let spot = Spot::new(&pair.path, &pair.old.source, pair.old_span(edit).clone());
        Some(Spot {
            became: edit.new.map(|id| lesson::excerpt(&pair.new.source, &pair.new[id].span)),
            ..spot
        })
    });
    let other = changes.iter().filter(|change| {
        change.file.old.is_none()
            || change.file.new.is_none()
            || change.file.path().is_some_and(|path| !is_compared(path))
    });
    let spot = edited.or_else(|| {
        other.filter_map(|change| Some(Spot::file(change.file.path()?, String::new()))).next()
    })?;
    let summary = reason::subject(correction.fixes.first()?);
    let terms = prose::key_terms(commit::principle(stated).unwrap_or_default());
    let names =
        stated.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|name| is_compound(name));
    let obstacle = match bug_key {
        Some(_) => "it puts right a name, value or operator that may be right elsewhere",
        None => "no pattern was found that would make a rule",
    };
    Some(RuleCandidate {
        key: bug_key.unwrap_or_else(|| candidate::digest(&stated.to_lowercase())),
        language: grammar::language_of(&spot.path),
        instances: vec![spot],
        siblings: Some(Vec::new()),
        terms: vec![terms.into_iter().collect()],
        names: names.map(str::to_owned).collect(),
        obstacle: Some(obstacle.to_owned()),
        message: summary.clone(),
        ..RuleCandidate::new(Form::Other, "", Value::Null, &summary)
    })
}

fn name_apart(candidates: &mut [RuleCandidate], request: &Request<'_>) {
    let mut used = HashSet::new();
    for candidate in candidates {
        let numbered = (2..).map(|number| format!("{}-{number}", candidate.id));
        let mut ids = std::iter::once(candidate.id.clone()).chain(numbered);
        candidate.id =
            ids.find(|id| !(request.is_taken)(id) && used.insert(id.clone())).unwrap_or_default();
    }
}

struct Teacher<'a> {
    context: Context<'a>,
    request: &'a Request<'a>,
    prior: Prior<'a>,
    survey: Survey,
    tree: &'a Tree,
    stated: &'a str,
}

impl Teacher<'_> {
    fn lesson(&self, mut candidate: RuleCandidate, linter: Option<&KnownCheck>) -> Lesson {
        let siblings = candidate.siblings.take().unwrap_or_default();
        let missed_guards = self.prior.missed_guards(&candidate);
        let place = |candidate: &RuleCandidate| {
            placement::place(&Facts {
                candidate,
                siblings: siblings.len(),
                habit: scope::habit(&siblings, ""),
                missed_guards: &missed_guards,
                linter,
                seen_before: self.request.one_offs.get(&candidate.key).map(String::as_str),
                has_principle: commit::principle(self.stated).is_some(),
                guidance: &self.prior.guidance,
                transcript: self.request.transcript,
            })
        };
        let mut placement = place(&candidate);
        let mut files = Vec::new();
        if placement.wants_draft {
            let owner = linter.filter(|_| placement.home == Home::Linter);
            let draft = |it: &_| draft::draft(self.context, self.request, self.tree, it, owner);
            let mut drafted = draft(&candidate);
            if drafted.is_err() && !candidate.needs.is_empty() {
                candidate.withhold_repair(origins::NO_IMPORT);
                drafted = draft(&candidate);
            }
            match drafted {
                Ok(text) => files.push(Written {
                    kind: FileKind::Rule,
                    path: format!("{}.toml", candidate.id),
                    text,
                }),
                Err(why) => {
                    candidate.obstacle = Some(why);
                    placement = place(&candidate);
                }
            }
        }
        let (reach, why_reach) = placement::reach(&candidate, self.survey.own_name(&candidate));
        let is_guidance = placement.is_guidance();
        let mut lesson = Lesson {
            id: candidate.id.clone(),
            key: candidate.key.clone(),
            form: candidate.form,
            summary: candidate.message.clone(),
            before: Some(candidate.before.clone()).filter(|before| !before.is_empty()),
            after: candidate.after.clone(),
            why_no_repair: candidate.why_no_repair.filter(|_| placement.wants_draft),
            instances: candidate.instances.clone(),
            siblings,
            one_off: placement.is_one_off,
            home: placement.home,
            target: placement.target,
            why: placement.why,
            reach,
            why_reach,
            did_not_hold: missed_guards,
            files,
        };
        if is_guidance {
            let exists =
                lesson.target.as_ref().is_some_and(|target| self.tree.get(target).is_some());
            lesson.files = brief::files(self.request, &candidate, &lesson, self.stated, exists);
        }
        lesson
    }
}
