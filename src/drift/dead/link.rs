//! Links that lead nowhere, and symlinks that do.

use percent_encoding::{AsciiSet, CONTROLS, percent_encode};

use super::anchor::Anchors;
use super::evidence::path_evidence;
use super::reader::Reader;
use super::rename::{self, Rename, Repair};
use super::section;
use super::site;
use super::texts::Texts;
use crate::drift::check::Hits;
use crate::finding::{Evidence, Severity};
use crate::guidance;
use crate::guidance::DocumentKind;
use crate::guidance::claims::{self, Link};
use crate::matcher::{Hit, Identity, TreeContext};
use crate::prose::sentence;
use crate::repo::history::Removal;
use crate::repo::paths;
use crate::source::{RelPath, path};
use crate::tree::{Entry, Found, Kind};

/// What would end a link's target, or change its meaning.
const ESCAPED: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'#')
    .add(b'%')
    .add(b'&')
    .add(b'\'')
    .add(b'(')
    .add(b')')
    .add(b':')
    .add(b'<')
    .add(b'>')
    .add(b'?')
    .add(b'\\')
    .add(b'`')
    .add(b'|');

pub(in crate::drift) fn run(texts: &Texts<'_>) -> Hits {
    let mut hits = texts.each(|reader| {
        let document = reader.document;
        let mut links = claims::links(document.text(), document.format == DocumentKind::Markdown);
        if !reader.needs_proof {
            document.bound(&mut links, "links");
        }
        let mut anchors = Anchors::default();
        let judge = |link| Case { reader, link }.judge(&mut anchors);
        let mut hits: Vec<_> = links.iter().filter_map(judge).collect();
        hits.extend(section::lost_sections(reader, &links));
        hits
    });
    let entries = texts.tree_context.files.iter().filter(|_| !texts.needs_proof);
    hits.extend(entries.filter_map(|entry| broken_symlink(texts.tree_context, entry)));
    hits
}

fn broken_symlink(tree_context: &TreeContext, entry: &Entry) -> Option<(RelPath, Hit)> {
    let Kind::Link(target) = &entry.kind else { return None };
    let wanted = path::join(path::parent(&entry.path), target)?;
    if !matches!(tree_context.repo.tree.resolve(&entry.path), Found::Missing)
        || tree_context.known(tree_context.repo.is_ignored(&wanted))?
    {
        return None;
    }
    let other_case = paths::in_other_case(tree_context.repo.tree, &wanted);
    let evidence =
        other_case.map(|real| Evidence::new(format!("`{real}` differs in letter case.")));
    let hit = Hit {
        message: Some(format!("This symlink points to `{target}`, which leads to no file.")),
        identity: Identity::Text(target.clone()),
        evidence: evidence.into_iter().collect(),
        ..Hit::default()
    };
    Some((entry.path.clone(), hit))
}

#[derive(Clone, Copy)]
struct Case<'a> {
    reader: &'a Reader<'a>,
    link: &'a Link,
}

/// A path that the link may mean, with the folder from which it does.
type Target<'a> = (&'a str, String);

impl<'a> Case<'a> {
    fn judge(self, anchors: &mut Anchors) -> Option<Hit> {
        let Self { reader, link } = self;
        let (repo, document) = (reader.repo(), &reader.document.path);
        if link.path.is_empty() {
            return anchors.check(reader, link, repo.tree.get(document)?);
        }
        let targets = self.targets()?;
        let is_own = || link.repository.as_deref().is_none_or(|it| site::is_own(reader, it, link));
        for (_, target) in &targets {
            match repo.tree.resolve(target) {
                Found::Missing => {}
                Found::Entry(_) if link.fragment.is_none() || !is_own() => return None,
                Found::Entry(entry) => return anchors.check(reader, link, entry),
                _ => {
                    return site::page(reader, target)
                        .and_then(|it| anchors.check(reader, link, it));
                }
            }
        }
        let mut pages = targets.iter().filter(|_| link.repository.is_none());
        if let Some(page) = pages.find_map(|(_, target)| site::page(reader, target)) {
            return anchors.check(reader, link, page);
        }
        let hit =
            self.miscased(&targets).or_else(|| self.lost(&targets)).or_else(|| self.left_behind());
        let hit = hit.or_else(|| {
            Some(Hit { ceiling: Some(self.ceiling_without_history()?), ..self.hit() })
        })?;
        let is_ignored = |(_, target): &Target<'_>| {
            reader.tree_context.known(repo.is_ignored_apart_from(target, document)).unwrap_or(true)
        };
        let is_a_record = || reader.is_in_a_record(&reader.claims().at(&link.span));
        (is_own() && !targets.iter().any(is_ignored) && !is_a_record()).then_some(hit)
    }

    /// `None` if it climbs out of the root, and so may be meant for the forge, as `../../issues` is.
    fn targets(self) -> Option<Vec<Target<'a>>> {
        let Self { reader, link } = self;
        let document = &reader.document.path;
        let folders: Vec<&str> = if link.repository.is_some() {
            vec![""]
        } else if link.path.starts_with('/') {
            // The root of a documentation site may be any folder above.
            [""].into_iter().chain(path::ancestors(document)).collect()
        } else if site::is_route(&link.path) {
            // A site may serve `a.md` as `a/`.
            reader.homes.iter().copied().chain(document.rsplit_once('.').map(|it| it.0)).collect()
        } else {
            reader.homes.clone()
        };
        path::join(folders[0], &link.path)?;
        let target = |folder| Some((folder, path::join(folder, &link.path)?));
        Some(folders.into_iter().filter_map(target).collect())
    }

    fn miscased(self, targets: &[Target<'_>]) -> Option<Hit> {
        let Self { reader, link } = self;
        let mut targets =
            targets.iter().filter(|_| !reader.needs_proof && link.repository.is_none());
        let (folder, real) = targets.find_map(|(folder, target)| {
            Some((folder, paths::in_other_case(reader.repo().tree, target)?))
        })?;
        let message = Some(format!("`{}` has the wrong letter case: it is `{real}`.", link.path));
        let repair = self.repair(&paths::relative(folder, &real), None, false);
        Some(Hit { message, repair, ..self.hit() })
    }

    /// The link led to a file, or to a site's page, that has moved or is gone.
    fn lost(self, targets: &[Target<'_>]) -> Option<Hit> {
        let Self { reader, link } = self;
        let repo = reader.repo();
        let files: Vec<_> = (targets.iter())
            .flat_map(|(folder, target)| site::files_of(target).map(move |file| (*folder, file)))
            .collect();
        let paths: Vec<_> = files.iter().map(|(_, file)| file).collect();
        let removal = repo.path_removal(reader.mention(&link.span), &paths)?;
        let new = removal.moved_to.as_deref();
        let new = new.filter(|new| !matches!(repo.tree.resolve(new), Found::Missing));
        let is_as_written = targets.iter().any(|(_, target)| *target == removal.path);
        let is_served = link.repository.is_none() && (!is_as_written || link.path.starts_with('/'));
        if (is_served && site::may_still_serve(reader, &link.path, new))
            || (!removal.was_true && reader.is_template())
        {
            return None;
        }
        let start = files.iter().find(|(_, file)| *file == removal.path)?.0;
        // No reader of a skill's file starts a link above the skill, so that is spelt anew.
        let skill = reader.document.owner.as_deref().map(path::parent);
        let is_astray = reader.document.is(guidance::Kind::SkillFile)
            && is_as_written
            && link.repository.is_none()
            && !link.path.starts_with('/')
            && skill.is_some_and(|skill| !path::is_within(start, skill));
        let start = if is_astray { reader.homes[0] } else { start };
        let repair = new.and_then(|new| {
            let new = paths::relative(start, new);
            let new = if is_as_written { &new } else { site::route_like(&link.path, &new)? };
            let is_reached = !new.starts_with("../") || !link.path.starts_with('/');
            is_reached.then(|| self.repair(new, Some(&removal), is_as_written && !is_astray))?
        });
        let ceiling = (!is_as_written).then_some(Severity::Warning);
        Some(Hit { repair, ceiling, evidence: vec![path_evidence(&removal)], ..self.hit() })
    }

    /// The link was right until the text that holds it moved to another folder.
    fn left_behind(self) -> Option<Hit> {
        let Self { reader, link } = self;
        if link.path.starts_with('/')
            || link.repository.is_some()
            || link.path.contains(['{', '<', '$'])
        {
            return None;
        }
        let (repo, mention) = (reader.repo(), reader.mention(&link.span));
        let homes = repo.history().former_homes(repo.cache, mention);
        homes.iter().find_map(|home| {
            let target = path::join(path::parent(home), &link.path)?;
            let is_there = !matches!(repo.tree.resolve(&target), Found::Missing);
            let removal = (!is_there).then(|| repo.path_removal(mention, &[&target])).flatten();
            let new = match &removal {
                None => Some(is_there.then_some(&target)?),
                Some(removal) => removal.moved_to.as_ref(),
            };
            let moved = Evidence::new(format!("It was written in `{home}`."));
            Some(Hit {
                evidence: [moved].into_iter().chain(removal.as_ref().map(path_evidence)).collect(),
                repair: new.and_then(|new| {
                    self.repair(&paths::relative(reader.homes[0], new), None, false)
                }),
                ..self.hit()
            })
        })
    }

    fn ceiling_without_history(self) -> Option<Severity> {
        let Self { reader, link } = self;
        let line = reader.mention(&link.span).line;
        let before = line.find(reader.text(&link.span)).and_then(|at| line[..at].rsplit_once('['));
        if reader.needs_proof || link.is_doubtful || reader.is_template() {
            None
        } else if before.is_some_and(|(before, _)| sentence::introduces_an_example(before)) {
            Some(Severity::Note)
        } else if link.path.starts_with('/') {
            link.path.ends_with(".md").then_some(Severity::Warning)
        } else if site::is_route(&link.path) {
            link.path.contains('/').then_some(Severity::Warning)
        } else {
            Some(Severity::Error)
        }
    }

    fn hit(self) -> Hit {
        let message = Some(format!("The link to `{}` leads to no file.", self.link.path));
        Hit { message, ..Hit::at(self.link.span.clone()) }
    }

    fn repair(self, new: &str, removal: Option<&Removal>, is_exact: bool) -> Option<Repair> {
        let (document, link) = (self.reader.document, self.link);
        let span = link.span.start..link.span.start + link.path.len();
        let lead = ["./", "/"].into_iter().find(|lead| link.path.starts_with(lead));
        let lead = lead.filter(|_| !new.starts_with("../")).unwrap_or_default();
        let tail = if link.path.ends_with('/') { "/" } else { "" };
        let escape = |c: char| match c.is_ascii() {
            true => percent_encode(&[c as u8], ESCAPED).to_string(),
            false => c.to_string(),
        };
        let new = format!("{lead}{}{tail}", new.chars().map(escape).collect::<String>());
        document.text().get(span.clone()).filter(|written| *written == link.path)?;
        let is_exact =
            is_exact && removal.is_some_and(|it| it.was_true && rename::keeps_its_name(it));
        let before = document.text().get(..span.start)?;
        let label = before.strip_suffix("](").map(|label| label.trim_end_matches('`'));
        let label = label.filter(|label| {
            label
                .strip_suffix(&link.path)
                .is_some_and(|start| start.trim_end_matches('`').ends_with('['))
        });
        let label = label.map(|label| (label.len() - link.path.len()..label.len(), new.clone()));
        let (safety, edits) = Rename { span, new, removal, is_exact }.repair(document)?;
        Some((safety, label.into_iter().chain(edits).collect()))
    }
}
