//! One document as an agent reads it: where its paths start, and what stands around a claim.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use crate::guidance::claims::{At, Claims, Form, Shape};
use crate::guidance::{Document, Kind};
use crate::matcher::TreeContext;
use crate::prose::{self, Cues};
use crate::repo::Repo;
use crate::repo::history::{Fact, Mention, Removal};
use crate::repo::paths::{self, Names};
use crate::source::{Span, path};
use crate::tree::{Entry, Found};

pub(in crate::drift) struct Reader<'a> {
    pub(in crate::drift) tree_context: &'a TreeContext<'a>,
    pub(super) names: &'a Names,
    pub(in crate::drift) document: &'a Document,
    /// Only what history proves is reported.
    pub(super) needs_proof: bool,
    /// The folders that a relative path may start from, the likeliest first.
    pub(super) homes: Vec<&'a str>,
    starts: OnceLock<Vec<String>>,
    /// The folders that the text names, by the headings under which they hold.
    named: OnceLock<BTreeMap<Vec<usize>, BTreeSet<String>>>,
    /// How many of its paths the repository has or had, and how many there are.
    pub(super) known_paths: OnceLock<(usize, usize)>,
}

pub(super) fn mention<'a>(document: &'a Document, span: &Span) -> Mention<'a> {
    let slice = |span: Span| document.text().get(span).unwrap_or_default();
    let line = document.source.as_ref().map(|source| source.lines_around(span.clone()));
    let line = slice(line.unwrap_or(0..0)).trim();
    // A line of any length would make each of its names cost as much.
    let name = slice(span.clone());
    let line = if line.len() > 4 * path::MAX_WRITTEN_LEN { name } else { line };
    Mention { document: &document.path, name, line }
}

/// The nearest folder with a manifest, within which a partial path or a symbol is looked for.
pub(super) fn package_folder<'a>(repo: &Repo<'_>, document: &'a Document) -> &'a str {
    let base = &document.role().base;
    let mut folders = std::iter::once(base.as_str()).chain(path::ancestors(base));
    folders.find(|folder| repo.is_package_root(folder)).unwrap_or_default()
}

impl<'a> Reader<'a> {
    pub(super) fn new(
        tree_context: &'a TreeContext<'a>,
        names: &'a Names,
        document: &'a Document,
        needs_proof: bool,
    ) -> Self {
        let aliases = document.roles.iter().map(|role| &role.path);
        let skill = document.owner.iter().filter(|_| document.is(Kind::SkillFile));
        let files = std::iter::once(&document.path).chain(aliases).chain(skill);
        let bases = document.roles.iter().map(|role| role.base.as_str());
        let mut homes = Vec::new();
        for folder in files.map(|file| path::parent(file)).chain(bases).chain([""]) {
            if !homes.contains(&folder) {
                homes.push(folder);
            }
        }
        Self {
            tree_context,
            names,
            document,
            needs_proof,
            homes,
            starts: OnceLock::new(),
            named: OnceLock::new(),
            known_paths: OnceLock::new(),
        }
    }

    pub(super) fn repo(&self) -> &'a Repo<'a> {
        &self.tree_context.shared.repo
    }

    pub(in crate::drift) fn claims(&self) -> &'a Claims {
        self.document.claims()
    }

    pub(super) fn text(&self, span: &Span) -> &'a str {
        self.document.text().get(span.clone()).unwrap_or_default()
    }

    /// Settings that do not parse make no claims, though they may start a program that is gone.
    pub(super) fn name_broken_settings(&self) {
        self.tree_context.known(self.document.settings());
    }

    pub(in crate::drift) fn cues(&self, at: &At) -> Cues {
        self.claims().cues(self.document.text(), at)
    }

    /// The headings above a claim, outermost first.
    pub(super) fn headings(&self, at: &At) -> impl Iterator<Item = &'a str> {
        let passages = &self.claims().passages;
        let own = at.passage.and_then(|index| passages.get(index));
        own.into_iter().flat_map(|own| &own.headings).map(|&index| self.text(&passages[index].span))
    }

    /// Whether the claim stands in a changelog or the like.
    pub(super) fn is_in_a_record(&self, at: &At) -> bool {
        self.headings(at).any(prose::names::heads_a_record)
    }

    /// Whether the text is right to name what is gone. A line of guidance that stood before the
    /// thing left cannot be about its leaving, while a doc may have told where something came from.
    pub(super) fn tells_of_the_past(&self, at: &At, removal: &Removal) -> bool {
        // Of a line that was edited since, the next sentence may tell.
        let is_said_later = || {
            let passage = at.passage.map(|index| &self.claims().passages[index]);
            let runs = passage
                .iter()
                .filter(|it| matches!(it.shape, Shape::Prose | Shape::Markup))
                .flat_map(|it| &it.plain);
            let runs = runs.filter(|run| run.end > at.span.end).take(16);
            Cues::of(&[], &[], &runs.map(|run| self.text(run)).collect::<Vec<_>>()).is_past
        };
        self.is_in_a_record(at)
            || ((self.needs_proof || !removal.line_is_older) && self.cues(at).is_past)
            || (!removal.line_is_older && is_said_later())
    }

    /// How something that one of `files` said while the text stood has ceased to be so.
    pub(super) fn lapse(
        &self,
        at: &At,
        key: impl serde::Serialize,
        files: &[String],
        holds: &dyn Fn(&str, &str) -> bool,
    ) -> Option<Removal> {
        let (repo, fact) = (self.repo(), Fact { key, files, holds, or_earlier: false });
        let removal = repo.history().of_fact(repo.cache, self.mention(&at.span), &fact)?;
        (removal.was_true && !self.tells_of_the_past(at, &removal)).then_some(removal)
    }

    /// Where that is unknown, the cause is recorded and no verdict is given.
    pub(super) fn may_be_ignored(&self, path: &str) -> bool {
        self.tree_context.known(self.repo().is_ignored(path)).unwrap_or(true)
    }

    pub(super) fn mention(&self, span: &Span) -> Mention<'a> {
        mention(self.document, span)
    }

    /// The homes, the folders between them and the root, and those that its own globs lie in.
    pub(super) fn starts(&self) -> Vec<&str> {
        let starts = self.starts.get_or_init(|| {
            let globs = self.document.globs();
            let fixed =
                globs.iter().filter_map(|(glob, _)| glob.split(['*', '{', '[', '?']).next());
            let scopes: Vec<_> = fixed
                .filter_map(|fixed| path::join(&self.document.role().base, &format!("{fixed}_")))
                .collect();
            let above = scopes.iter().map(String::as_str).chain([self.document.path.as_str()]);
            let mut seen = BTreeSet::new();
            let all = self.homes.iter().copied().chain(above.flat_map(path::ancestors));
            all.filter(|folder| seen.insert(*folder)).take(64).map(str::to_owned).collect()
        });
        starts.iter().map(String::as_str).collect()
    }

    /// The folders that the text gives as the setting of a claim: in its section, in the headings
    /// above it, or before the first section.
    pub(super) fn named_near(&self, at: &At) -> Vec<&str> {
        let passages = &self.claims().passages;
        let own = at
            .passage
            .and_then(|index| passages.get(index))
            .map_or(&[][..], |passage| &passage.headings);
        let named = self.named.get_or_init(|| {
            let mut named: BTreeMap<Vec<usize>, BTreeSet<String>> = BTreeMap::new();
            for claims in self.claims().paths.chunk_by(|a, b| a.at.passage == b.at.passage) {
                let Some(passage) = claims[0].at.passage.map(|index| &passages[index]) else {
                    continue;
                };
                let holds_anywhere = prose::sentence::sets_a_base_folder(self.text(&passage.span));
                let section = if holds_anywhere { &[][..] } else { &passage.headings };
                let folders =
                    claims.iter().filter(|it| it.form != Form::Module && !it.is_file_name());
                named
                    .entry(section.to_vec())
                    .or_default()
                    .extend(folders.filter_map(|claim| self.folder_at(&claim.path)));
            }
            named
        });
        let sections = (0..=own.len()).filter_map(|depth| named.get(&own[..depth]));
        let mut near: Vec<_> = sections.flatten().map(String::as_str).collect();
        near.sort_unstable();
        near.dedup();
        near
    }

    /// The folder that `written` leads to from any start.
    pub(in crate::drift) fn folder_at(&self, written: &str) -> Option<String> {
        self.starts().iter().find_map(|start| {
            match self.repo().tree.resolve(&path::join(start, written)?) {
                Found::Folder(folder) => Some(folder),
                _ => None,
            }
        })
    }

    /// The one file that `written` can mean, with or without its extension.
    pub(super) fn file_at(&self, written: &str) -> Option<&'a Entry> {
        let tree = self.repo().tree;
        let namesakes: Vec<_> = self.namesakes(written).filter_map(|real| tree.get(real)).collect();
        let exact = self.starts().into_iter().find_map(|start| {
            let target = path::join(start, written)?;
            namesakes.iter().find(|real| paths::is_spelling_of(&real.path, &target, true))
        });
        exact
            .or(namesakes.first().filter(|_| namesakes.len() == 1))
            .copied()
            .filter(|it| it.is_file())
    }

    pub(super) fn package_folder(&self) -> &str {
        package_folder(self.repo(), self.document)
    }

    /// The paths that end in `written`, perhaps with an extension.
    pub(super) fn namesakes(&self, written: &str) -> impl Iterator<Item = &'a str> {
        let written = written.trim_start_matches("../");
        let folder = path::parent(written);
        self.names.like(written).iter().map(String::as_str).filter(move |real| {
            paths::is_spelling_of(real, written, false)
                && (folder.is_empty() || path::ends_with(path::parent(real), folder))
        })
    }

    pub(in crate::drift) fn has_namesake(&self, written: &str) -> bool {
        self.namesakes(written).next().is_some()
    }
}
