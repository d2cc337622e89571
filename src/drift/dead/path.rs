//! Paths that lead nowhere.

use super::rename::{self, Rename, Repair};
use super::{Reader, each_reader, path_evidence};
use crate::drift::check::{Hits, hit};
use crate::finding::{Evidence, Severity};
use crate::guidance::claims::{Form, PathClaim};
use crate::guidance::{Kind, Tool};
use crate::matcher::{Hit, Identity, TreeContext};
use crate::repo::history::{Removal, Sought};
use crate::repo::{paths, role};
use crate::source::{path, words};
use crate::tree::Found;

/// Names that stand for a kind of file more often than for one file.
const KINDS_OF_FILE: &str = "AGENTS.md CLAUDE.md GEMINI.md SKILL.md README.md";

pub(in crate::drift) fn run(tree_context: &TreeContext) -> Hits {
    each_reader(tree_context, |reader| {
        reader.name_broken_settings();
        let mut dead: Vec<(&PathClaim, Hit)> = Vec::new();
        for claim in &reader.claims().paths {
            // A diagram's missing folder says it for all below it.
            let is_implied = |(other, _): &(&PathClaim, Hit)| {
                other.at.passage == claim.at.passage && path::is_within(&claim.path, &other.path)
            };
            if claim.form != Form::Diagram || !dead.iter().any(is_implied) {
                dead.extend(Case { reader, claim }.judge().map(|hit| (claim, hit)));
            }
        }
        dead.into_iter()
            .map(|(claim, hit)| Hit { identity: Identity::Text(claim.path.clone()), ..hit })
            .collect()
    })
}

struct Case<'a> {
    reader: &'a Reader<'a>,
    claim: &'a PathClaim,
}

impl Case<'_> {
    fn judge(&self) -> Option<Hit> {
        let Self { reader, claim } = *self;
        let repo = &reader.tree_context.repo;
        let exact = self.targets(&reader.starts())?;
        if exact.iter().any(|target| self.exists(target)) {
            return None;
        }
        let nearby = self.targets(&reader.named_near(&claim.at)).unwrap_or_default();
        let is_made = role::suggests_build_output(&claim.path);
        if (is_made && claim.is_folder)
            || nearby.iter().any(|target| self.exists(target))
            || exact.iter().chain(&nearby).any(|target| reader.may_be_ignored(target))
            || reader.tree_context.known(repo.is_ignored_in_a_package(&claim.path))?
        {
            return None;
        }
        let is_needed = matches!(claim.form, Form::Import | Form::Started);
        let has_namesake = !is_needed && reader.has_namesake(&claim.path);
        let is_any = !is_needed && words::is_among(KINDS_OF_FILE, &claim.path);
        if is_any || (has_namesake && !claim.is_folder && !claim.path.contains('/')) {
            return None;
        }
        if let Some((home, real)) = self.in_other_case().filter(|_| !has_namesake) {
            return self.miscased(home, &real);
        }
        let is_plain =
            || !claim.is_placeholder && reader.cues(&claim.at).are_none() && reader.is_local();
        let or_earlier = is_needed || (!has_namesake && claim.path.contains('/') && is_plain());
        let mention = reader.mention(&claim.at.span);
        let ask = |sought| reader.path_removal(mention, &sought);
        if let Some(removal) = ask(Sought::Exactly { paths: &exact, or_earlier }) {
            return self.removed(&removal, has_namesake, true);
        }
        if has_namesake || is_made {
            return None;
        }
        if is_needed {
            let message = format!("`{}` does not exist.", claim.path);
            let is_sure = claim.form == Form::Import || reader.document.is(Kind::Settings);
            let severity = if is_sure { Severity::Error } else { Severity::Warning };
            return (!claim.is_placeholder && !reader.is_template())
                .then(|| hit(claim.at.span.clone(), severity, message));
        }
        // Documents written for people use bare names mostly as illustrations.
        let may_be_partial = (claim.form != Form::Loose || claim.is_file_name())
            && (claim.path.contains('/') || reader.document.kind() != Kind::Linked);
        let tails = [claim.path.clone()];
        let sought = Sought::Ending { tails: &tails, folder: reader.package_folder() };
        if let Some(removal) =
            (may_be_partial && !claim.is_placeholder).then(|| ask(sought)).flatten()
        {
            return self.removed(&removal, false, false);
        }
        self.never_seen(&exact, or_earlier)
    }

    /// The claim's path from each of `starts`. `None` when it may lie outside the root.
    fn targets(&self, starts: &[&str]) -> Option<Vec<String>> {
        let claim = self.claim;
        // Other tools leave an `@path` to the agent, which also tries it from the root.
        let is_expanded = self.reader.document.role().tool.is_some_and(Tool::expands_imports);
        let starts = if claim.form == Form::Import && is_expanded {
            &starts[..starts.len().min(1)]
        } else {
            starts
        };
        let below = claim.below.as_deref().map(|folder| format!("{folder}/{}", claim.path));
        let is_elsewhere = |folder: &str| {
            self.reader.folder_at(folder).is_none() && folder.starts_with(['~', '/', '$', '<', '.'])
        };
        if claim.form != Form::Diagram && claim.below.as_deref().is_some_and(is_elsewhere) {
            return None;
        }
        let spellings = below.iter().chain([&claim.path]);
        let mut targets: Vec<_> = spellings
            .flat_map(|spelling| starts.iter().filter_map(|start| path::join(start, spelling)))
            .collect();
        targets.dedup();
        (!targets.is_empty()).then_some(targets)
    }

    fn exists(&self, target: &str) -> bool {
        !matches!(self.reader.tree_context.repo.tree.resolve(target), Found::Missing)
            || self
                .reader
                .indexes
                .names
                .like(target)
                .iter()
                .any(|real| paths::is_spelling_of(real, target, true))
    }

    /// The folder from which the path exists in another letter case, and its real name.
    fn in_other_case(&self) -> Option<(&str, String)> {
        let Self { reader, claim } = *self;
        let is_definite =
            claim.is_file_name() && (claim.path.contains('/') || claim.form == Form::Import);
        let found = reader.homes.iter().filter(|_| is_definite).find_map(|home| {
            Some((
                *home,
                paths::in_other_case(
                    reader.tree_context.repo.tree,
                    &path::join(home, &claim.path)?,
                )?,
            ))
        })?;
        (!reader.cues(&claim.at).is_absent).then_some(found)
    }

    fn miscased(&self, home: &str, real: &str) -> Option<Hit> {
        let Self { reader, claim } = *self;
        let new = paths::relative(home, real);
        // A folder in capitals that the text also uses as a word is a name that the text defines.
        let is_variable = |folder: &str| {
            !folder.contains(char::is_lowercase)
                && !real.split('/').any(|part| part == folder)
                && reader
                    .document
                    .text()
                    .split(|c: char| !c.is_alphanumeric() && !"/_".contains(c))
                    .any(|word| word == folder)
        };
        let is_variable = path::parent(&claim.path)
            .split('/')
            .any(|folder| folder.contains(char::is_uppercase) && is_variable(folder));
        if is_variable || rename::is_named_beside(reader.document, &claim.at.span, &new) {
            return None;
        }
        let message = format!("`{}` has the wrong letter case: it is `{real}`.", claim.path);
        let hit = hit(claim.at.span.clone(), Severity::Error, message);
        Some(Hit { repair: self.repair(new, None, false), ..hit })
    }

    fn removed(&self, removal: &Removal, has_namesake: bool, is_exact: bool) -> Option<Hit> {
        let Self { reader, claim } = *self;
        let cues = reader.cues(&claim.at);
        let is_needed = matches!(claim.form, Form::Import | Form::Started);
        // "Do not create `x`" stays right when `x` is gone.
        let is_warned_of = cues.is_absent && cues.is_invented && !removal.line_is_older;
        let is_current =
            removal.was_true && (removal.line_is_older || !cues.is_past) && !is_warned_of;
        // A short, common name may have matched by chance.
        let is_common =
            words::of_name(&claim.path).count() <= 3 && claim.path.matches('/').count() <= 1;
        let is_chance = is_common
            && (!is_exact || has_namesake && !claim.path.contains('/') || !reader.is_local());
        let severity = if is_needed || (is_current && !is_chance && !cues.is_invented) {
            Severity::Error
        } else if (is_current || cues.are_none()) && (!is_chance || reader.is_local()) {
            Severity::Warning
        } else {
            return None;
        };
        let new = removal.moved_to.as_deref().filter(|new| self.exists(new));
        let message = match new {
            Some(new) => format!("`{}` has moved to `{new}`.", claim.path),
            None => format!("`{}` no longer exists.", claim.path),
        };
        // The new path is spelt from the folder that the old one was, if it still lies below it.
        let start =
            removal.path.strip_suffix(claim.path.trim_start_matches("../")).unwrap_or_default();
        let leads_there =
            |from: &&str| path::join(from, &claim.path).as_ref() == Some(&removal.path);
        let spelling =
            new.map(|new| match claim.form == Form::Import || claim.path.starts_with("../") {
                true => {
                    let from = reader.starts().into_iter().find(leads_there);
                    (paths::relative(from.unwrap_or(reader.homes[0]), new), from.is_some())
                }
                false => {
                    (new.strip_prefix(start).unwrap_or(new).to_owned(), new.starts_with(start))
                }
            });
        // Written since the move, and with the new name beside it, it is about the move.
        let names_both = |new: &str| rename::is_named_beside(reader.document, &claim.at.span, new);
        if !is_needed
            && !removal.line_is_older
            && spelling.as_ref().is_some_and(|(new, _)| names_both(new))
        {
            return None;
        }
        let is_exact = severity == Severity::Error
            && is_exact
            && claim.below.is_none()
            && rename::keeps_its_name(removal);
        Some(Hit {
            evidence: vec![path_evidence(removal)],
            repair: spelling.and_then(|(new, has_same_start)| {
                self.repair(new, Some(removal), is_exact && has_same_start)
            }),
            ..hit(claim.at.span.clone(), severity, message)
        })
    }

    /// Without history, only a path whose folder exists is worth a word.
    fn never_seen(&self, exact: &[String], is_plain: bool) -> Option<Hit> {
        let Self { reader, claim } = *self;
        let is_folder = |folder: &str| {
            matches!(reader.tree_context.repo.tree.resolve(folder), Found::Folder(_))
        };
        let target = exact.iter().find(|target| is_folder(path::parent(target)))?;
        let folder = path::parent(target);
        let skill = reader.document.owner.as_ref().unwrap_or(&reader.document.path);
        let is_bundled = skill
            .strip_suffix("/SKILL.md")
            .is_some_and(|home| path::is_within(path::parent(folder), home))
            && claim.path.contains('/')
            && claim.is_file_name()
            && claim.form != Form::Diagram
            && !claim.is_placeholder
            && reader.cues(&claim.at).are_none();
        let is_definite = claim.form != Form::Loose
            && (claim.is_folder || claim.is_file_name() || claim.path.matches('/').count() > 2);
        if !is_definite || !(is_plain || is_bundled) {
            return None;
        }
        let siblings = paths::children(reader.tree_context.repo.tree, folder);
        let close = words::closest(path::file_name(target), siblings);
        let mut evidence = vec![Evidence::new(format!("The folder `{folder}` has no such entry."))];
        evidence.extend(
            close.map(|name| Evidence::new(format!("The closest name there is `{name}`."))),
        );
        let severity =
            if reader.document.kind() == Kind::Linked { Severity::Note } else { Severity::Warning };
        Some(Hit {
            evidence,
            ..hit(claim.at.span.clone(), severity, format!("`{}` does not exist.", claim.path))
        })
    }

    fn repair(&self, new: String, removal: Option<&Removal>, is_exact: bool) -> Option<Repair> {
        let Self { reader, claim } = *self;
        let written = reader.document.text().get(claim.at.span.clone())?;
        let start = claim.at.span.start
            + written.find(&claim.path).filter(|_| claim.form != Form::Diagram)?;
        let is_plain = rename::needs_no_quoting(&claim.path, &new);
        // Only a code span of its own holds any name.
        if !is_plain && (claim.form != Form::Code || new.contains(['`', '|', '\n'])) {
            return None;
        }
        let span = start..start + claim.path.len();
        Rename { span, new, removal, is_exact: is_exact && is_plain }.repair(reader.document)
    }
}
