//! The paths that history had. What is left to doubt is whether the text meant them.

use super::case::{Case, Targets, Verdict};
use crate::drift::dead::evidence::path_evidence;
use crate::drift::dead::rename;
use crate::finding::Severity;
use crate::guidance::Kind;
use crate::guidance::claims::{Form, Shape};
use crate::matcher::Hit;
use crate::prose::names;
use crate::repo::history::{LostPaths, Removal};
use crate::repo::{paths, role};
use crate::source::{path, words};

/// Names that stand for a kind of file more often than for one file.
const KINDS_OF_FILE: &str = "AGENTS.md CLAUDE.md GEMINI.md SKILL.md README.md";
/// A path that ends this many others is a convention, and means no one of them.
const MANY_NAMESAKES: usize = 3;

/// Where a claim must start to reach a lost path, the likeliest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Start {
    Exact,
    Nearby,
    Anywhere,
}

impl Case<'_> {
    /// Whether the lost path ends in the claim's. A code span may leave out the extension.
    pub(super) fn may_mean(self, all: &LostPaths, lost: &str) -> bool {
        let claim = self.claim;
        let written = claim.path.trim_start_matches("../");
        if path::ends_with(lost, written) {
            return !claim.is_folder || all.has_folder(lost);
        }
        claim.form == Form::Code && !claim.is_folder && is_module(lost, written)
    }

    /// `None` if history has nothing to say, and `Some(None)` if what it says is no drift.
    pub(super) fn proven(self, targets: &Targets, lost: &[&String]) -> Option<Option<Verdict>> {
        let Self { reader, claim } = self;
        if !self.is_needed() && words::is_among(KINDS_OF_FILE, &claim.path) {
            return Some(None);
        }
        let namesakes = if self.is_needed() { Vec::new() } else { self.namesakes() };
        let start_of = |lost: &str| {
            let is_among =
                |all: &[String]| all.iter().any(|it| paths::is_spelling_of(lost, it, true));
            let starts = [(Start::Exact, &targets.exact), (Start::Nearby, &targets.nearby)];
            starts.into_iter().find(|(_, all)| is_among(all)).map_or(Start::Anywhere, |it| it.0)
        };
        let mut meanings: Vec<_> =
            lost.iter().map(|lost| (start_of(lost), lost.as_str())).collect();
        meanings.retain(|&(start, lost)| self.is_likely(start, lost, &namesakes));
        meanings.sort_by_key(|(start, _)| *start);
        let meanings: Vec<_> = meanings.into_iter().map(|(_, lost)| lost).collect();
        let removal = reader.repo().path_removal(reader.mention(&claim.at.span), &meanings)?;
        Some(self.weigh(&removal, start_of(&removal.path), &namesakes))
    }

    /// Whether the claim says from where it starts, so that no namesake can stand in for it.
    fn is_pinned(self, lost: &str) -> bool {
        let Self { reader, claim } = self;
        let is_below = |folder: &String| {
            path::join(folder, &claim.path)
                .is_some_and(|it| it != claim.path && path::ends_with(lost, &it))
        };
        claim.below.as_ref().is_some_and(is_below)
            || (claim.form == Form::Run && claim.is_file_name())
            || (reader.text(&claim.at.span).starts_with("./") && claim.form != Form::Loose)
            || self.stands_among_its_neighbours(lost)
    }

    /// Whether it is a folder that is listed with another, which lies where this one did.
    fn stands_among_its_neighbours(self, lost: &str) -> bool {
        let Self { reader, claim } = self;
        let (all, start) = (&reader.claims().paths, claim.at.span.start);
        let before = &reader.document.text()[..start];
        let is_listed = claim.glob.is_some() || before.ends_with("- `") || before.ends_with(">/");
        let place = all.partition_point(|other| other.at.passage < claim.at.passage);
        let around = all[place.saturating_sub(4)..].iter().take(10);
        let mut tops = around
            .filter(|it| it.at.span.start != start)
            .filter_map(|it| it.path.split('/').next());
        let is_beside = |top: &str| {
            path::join(path::parent(lost), top)
                .is_some_and(|it| !reader.repo().tree.below(&it).is_empty())
        };
        claim.is_folder && !claim.path.contains('/') && is_listed && tops.any(is_beside)
    }

    fn is_beside(self, lost: &str) -> bool {
        path::parent(lost) == path::parent(&self.reader.document.path)
    }

    fn is_likely(self, start: Start, lost: &str, namesakes: &[&str]) -> bool {
        let Self { reader, claim } = self;
        let is_told_apart = namesakes.is_empty() || claim.path.contains('/');
        match start {
            Start::Exact => {
                is_told_apart || claim.is_folder || self.is_beside(lost) || self.is_pinned(lost)
            }
            Start::Nearby => is_told_apart || self.is_pinned(lost),
            Start::Anywhere => {
                let package = reader.package_folder();
                let is_only_one = namesakes.is_empty()
                    || (claim.path.contains('/')
                        && path::is_within(lost, package)
                        && !namesakes.iter().any(|real| path::is_within(real, package)));
                (is_only_one || self.is_pinned(lost) && claim.below.is_some())
                    && !self.is_needed()
                    && !claim.is_placeholder
                    && !claim.path.starts_with("../")
                    && (claim.form != Form::Loose || claim.is_file_name())
                    && !role::suggests_build_output(&claim.path)
                    && !(reader.needs_proof && reader.is_apart_from(lost))
                    && reader.tree_context.known(reader.repo().is_fixture_or_vendored(lost))
                        == Some(false)
            }
        }
    }

    fn weigh(self, removal: &Removal, start: Start, namesakes: &[&str]) -> Option<Verdict> {
        let Self { reader, claim } = self;
        let new = removal.moved_to.as_deref().filter(|new| self.exists(new));
        let spelling = new.and_then(|new| self.respell(removal, new));
        let is_pinned = self.is_pinned(&removal.path);
        let (mut severity, mut needs_company) = (Severity::Error, false);
        if !self.is_needed() {
            // Written since the move, and with the new name beside it, it is about the move.
            // A link beside it may only have been repaired first.
            let is_linked =
                |new: &str| reader.mention(&claim.at.span).line.contains(&format!("{new})"));
            let names_both = !removal.line_is_older
                && (spelling.iter())
                    .filter(|(new, _)| !(removal.was_there_first && is_linked(new)))
                    .any(|(new, _)| rename::is_named_beside(reader.document, &claim.at.span, new));
            let has_gone_deeper = new.is_some_and(|new| namesakes.contains(&new));
            if names_both
                || reader.tells_of_the_past(&claim.at, removal)
                || (namesakes.len() >= MANY_NAMESAKES && !has_gone_deeper && !is_pinned)
            {
                return None;
            }
            severity = self.severity(removal, start, is_pinned)?;
            // A name alone still finds a file that has only moved, and a folder's may mean any.
            let is_vague = !namesakes.is_empty() && !is_pinned && !claim.path.contains('/');
            needs_company = is_vague && claim.is_folder;
            let is_another =
                !(removal.was_true || has_gone_deeper || is_pinned || namesakes.is_empty());
            if is_another || (is_vague && !claim.is_folder && has_gone_deeper) {
                return None;
            }
        }
        let message = match new {
            Some(new) => format!("`{}` has moved to `{new}`.", claim.path),
            None => format!("`{}` no longer exists.", claim.path),
        };
        let is_exact = severity == Severity::Error
            && start == Start::Exact
            && claim.below.is_none()
            && claim.form != Form::Loose
            && !reader.cues(&claim.at).is_elsewhere
            && rename::keeps_its_name(removal);
        let repair = spelling.and_then(|(new, has_same_start)| {
            self.repair(new, Some(removal), is_exact && has_same_start)
        });
        Some(Verdict {
            hit: Hit {
                evidence: vec![path_evidence(removal)],
                repair,
                ..self.hit(severity, message)
            },
            lost: Some(removal.path.clone()),
            needs_company,
            unless_spelt: self.runtime_name(new.is_some()).filter(|_| !needs_company),
        })
    }

    /// Wording counts only as far as the match may be one of chance.
    fn severity(self, removal: &Removal, start: Start, is_pinned: bool) -> Option<Severity> {
        let Self { reader, claim } = self;
        let (cues, is_bare) = (reader.cues(&claim.at), !claim.path.contains('/'));
        let is_common = is_common(&claim.path);
        // A command is written for this repository, while a skill may have been installed.
        let is_its_own = self.is_beside(&removal.path)
            || (reader.document.kind() == Kind::Command && removal.was_there_first);
        let is_local = reader.is_local() || (is_its_own && !reader.is_foreign());
        // "Do not add files like `x`" was written, or kept, when `x` went.
        if cues.is_absent && cues.is_example && !removal.line_is_older {
            return None;
        }
        // Any repository has hidden settings, and a doc may tell its reader to write them.
        let is_the_reader_s = cues.is_made
            || cues.is_example
            || names::holds_samples(path::parent(&reader.document.path));
        if reader.needs_proof
            && claim.path.starts_with('.')
            && !claim.path.starts_with("..")
            && is_the_reader_s
        {
            return None;
        }
        // A sample of settings or of output has the reader's paths.
        let passage = claim.at.passage.map(|index| &reader.claims().passages[index]);
        let is_sample = claim.form == Form::Loose
            && passage.is_some_and(|it| matches!(it.shape, Shape::Code(_)));
        if reader.needs_proof
            && is_sample
            && (claim.path.starts_with('.') || (is_common && !self.namesakes().is_empty()))
        {
            return None;
        }
        let is_chance = match start {
            Start::Anywhere
                if is_common && !path::is_within(&removal.path, reader.package_folder()) =>
            {
                return None;
            }
            Start::Anywhere => (is_common && !is_pinned) || reader.is_foreign(),
            _ => is_common && ((is_bare && !is_pinned && !is_local) || reader.is_foreign()),
        };
        let is_to_be_made = cues.is_made && !claim.is_folder;
        if removal.was_true && !is_chance && (removal.was_there_first || !is_to_be_made) {
            // "Do not create `x`" stays right when `x` is gone, and so may "write it to `x`".
            return Some(if is_to_be_made && removal.moved_to.is_none() {
                Severity::Note
            } else if cues.is_example || (is_common && is_bare) {
                Severity::Warning
            } else {
                Severity::Error
            });
        }
        let is_plain = if is_chance || (is_common && is_bare && !is_pinned) {
            cues.are_none() && is_local
        } else {
            !cues.is_denied && !cues.is_made && !reader.is_foreign()
        };
        let is_anyone_s =
            is_common && (start == Start::Anywhere || is_bare && claim.is_folder && !is_pinned);
        let is_path = claim.form != Form::Loose
            || (start == Start::Exact && !is_bare && !claim.path.starts_with('.'));
        let is_worth_a_word = removal.was_true
            || (is_path && !(reader.needs_proof || claim.is_placeholder || is_anyone_s));
        (is_plain && is_worth_a_word).then_some(Severity::Warning)
    }

    /// The new path as the text would give it, and whether it starts where the old one did.
    fn respell(self, removal: &Removal, new: &str) -> Option<(String, bool)> {
        let Self { reader, claim } = self;
        let start = removal.path.strip_suffix(claim.path.trim_start_matches("../"))?;
        if claim.form != Form::Import && !claim.path.starts_with("../") {
            return Some((
                new.strip_prefix(start).unwrap_or(new).to_owned(),
                new.starts_with(start),
            ));
        }
        let leads_there =
            |from: &&str| path::join(from, &claim.path).as_ref() == Some(&removal.path);
        let from = reader.starts().into_iter().find(leads_there);
        Some((paths::relative(from.unwrap_or(reader.homes[0]), new), from.is_some()))
    }
}

/// A short name of few words, such as `src/index.ts`, may be that of any project's file.
pub(super) fn is_common(written: &str) -> bool {
    words::of_name(written).count() <= 3 && written.matches('/').count() <= 1
}

/// Whether `file` is source code that `written` names without its extension.
pub(super) fn is_module(file: &str, written: &str) -> bool {
    role::is_source_code(file)
        && file.rsplit_once('.').is_some_and(|(stem, _)| path::ends_with(stem, written))
}
