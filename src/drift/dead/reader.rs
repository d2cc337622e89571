//! One document as an agent reads it: where its paths start, and whether it is about this repository.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use crate::guidance::claims::{At, Claims, Form};
use crate::guidance::{Document, Kind};
use crate::matcher::TreeContext;
use crate::prose::{self, Cues};
use crate::repo::history::{History, Mention, Removal, Sought};

use crate::repo::paths::{self, Names};
use crate::source::{Span, path};
use crate::tree::{Found, Tree};

/// What the checks of one scan share.
pub(in crate::drift) struct Indexes {
    pub(super) names: Names,
    history: OnceLock<Arc<History>>,
}

impl Indexes {
    pub(super) fn of(tree: &Tree) -> Self {
        Self { names: Names::of(tree), history: OnceLock::new() }
    }

    pub(super) fn history_limit(&self) -> Option<&'static str> {
        self.history.get()?.limit()
    }
}

pub(in crate::drift) struct Reader<'a> {
    pub(in crate::drift) tree_context: &'a TreeContext<'a>,
    pub(super) indexes: &'a Indexes,
    pub(in crate::drift) document: &'a Document,
    /// The folders that a relative path may start from, the likeliest first.
    pub(in crate::drift) homes: Vec<&'a str>,
    /// The folders that the text names, by the headings under which they hold.
    named: OnceLock<BTreeMap<Vec<usize>, BTreeSet<String>>>,
    is_local: OnceLock<bool>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(
        tree_context: &'a TreeContext<'a>,
        indexes: &'a Indexes,
        document: &'a Document,
    ) -> Self {
        let names = document.roles.iter().map(|role| &role.path);
        let skill = document.owner.iter().filter(|_| document.is(Kind::SkillFile));
        let files = std::iter::once(&document.path).chain(names).chain(skill);
        let bases = document.roles.iter().map(|role| role.base.as_str());
        let mut homes = Vec::new();
        for folder in files.map(|file| path::parent(file)).chain(bases).chain([""]) {
            if !homes.contains(&folder) {
                homes.push(folder);
            }
        }
        Self {
            tree_context,
            indexes,
            document,
            homes,
            named: OnceLock::new(),
            is_local: OnceLock::new(),
        }
    }

    pub(in crate::drift) fn claims(&self) -> &'a Claims {
        self.document.claims()
    }

    /// Settings that do not parse make no claims, though they may start a program that is gone.
    pub(super) fn name_broken_settings(&self) {
        self.tree_context.known(self.document.settings());
    }

    pub(in crate::drift) fn cues(&self, at: &At) -> Cues {
        self.claims().cues(self.document.text(), at)
    }

    /// Asking for it is what makes a shallow history worth a word.
    pub(super) fn history(&self) -> &History {
        self.indexes.history.get_or_init(|| self.tree_context.repo.history())
    }

    pub(super) fn path_removal(
        &self,
        mention: Mention<'_>,
        sought: &Sought<'_>,
    ) -> Option<Removal> {
        self.history();
        self.tree_context.repo.path_removal(mention, sought)
    }

    pub(super) fn symbol_removal(&self, mention: Mention<'_>) -> Option<Removal> {
        self.history();
        self.tree_context.repo.symbol_removal(mention, self.package_folder())
    }

    /// Where that is unknown, the cause is recorded and no verdict is given.
    pub(super) fn may_be_ignored(&self, path: &str) -> bool {
        self.tree_context.known(self.tree_context.repo.is_ignored(path)).unwrap_or(true)
    }

    pub(super) fn mention(&self, span: &Span) -> Mention<'a> {
        let slice = |span: Span| self.document.text().get(span).unwrap_or_default();
        let line = self.document.source.as_ref().map(|source| source.lines_around(span.clone()));
        Mention {
            document: &self.document.path,
            name: slice(span.clone()),
            line: slice(line.unwrap_or(0..0)).trim(),
        }
    }

    /// The homes, and the folders between them and the root.
    pub(super) fn starts(&self) -> Vec<&'a str> {
        let mut starts = self.homes.clone();
        starts.extend(
            path::ancestors(&self.document.path).filter(|folder| !self.homes.contains(folder)),
        );
        starts
    }

    /// The folders that the text gives as the setting of a claim: in its section, in the headings
    /// above it, or before the first section.
    pub(in crate::drift) fn named_near(&self, at: &At) -> Vec<&str> {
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
                let holds_anywhere = prose::sentence::sets_a_base_folder(
                    &self.document.text()[passage.span.clone()],
                );
                let section = if holds_anywhere { &[][..] } else { &passage.headings };
                named
                    .entry(section.to_vec())
                    .or_default()
                    .extend(claims.iter().filter_map(|claim| self.folder_at(&claim.path)));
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
            match self.tree_context.repo.tree.resolve(&path::join(start, written)?) {
                Found::Folder(folder) => Some(folder),
                _ => None,
            }
        })
    }

    /// The nearest folder with a manifest, within which a partial path or a symbol is looked for.
    pub(super) fn package_folder(&self) -> &str {
        let base = &self.document.role().base;
        std::iter::once(base.as_str())
            .chain(path::ancestors(base))
            .find(|folder| self.tree_context.repo.is_package_root(folder))
            .unwrap_or_default()
    }

    /// Whether the path exists below some other folder, perhaps with names left out.
    pub(in crate::drift) fn has_namesake(&self, written: &str) -> bool {
        let written = written.trim_start_matches("../");
        self.indexes.names.like(written).iter().any(|real| {
            let mut folders = path::parent(real).split('/');
            paths::is_spelling_of(real, written, false)
                && path::parent(written)
                    .split('/')
                    .all(|part| part.is_empty() || folders.any(|folder| folder == part))
        })
    }

    /// Whether the text is meant to be copied elsewhere, where its paths will hold.
    pub(super) fn is_template(&self) -> bool {
        let document = self.document;
        let skill = document.owner.as_deref().filter(|_| document.is(Kind::SkillFile));
        let inside = skill.and_then(|skill| document.path.strip_prefix(path::parent(skill)));
        let inside = inside.unwrap_or(path::file_name(&document.path));
        document.is(Kind::Template) || prose::names::is_template(inside)
    }

    /// Whether it speaks of this repository. Many skills teach a library or a method, and name the
    /// files of an imagined project; most of the paths in a local one exist.
    pub(in crate::drift) fn is_local(&self) -> bool {
        *self.is_local.get_or_init(|| {
            let document = self.document;
            let is_standing = document.is_standing()
                || matches!(document.kind(), Kind::Review | Kind::Settings | Kind::Configured);
            let skill = document.owner.as_ref().unwrap_or(&document.path).strip_suffix("/SKILL.md");
            let starts = self.starts();
            let (mut alive, mut all) = (0, 0);
            for claim in self.claims().paths.iter().filter(|claim| claim.path.contains('/')) {
                if claim.form == Form::Loose
                    || claim.is_placeholder
                    || !(claim.is_folder || claim.is_file_name())
                {
                    continue;
                }
                // Any large repository has some `src/index.ts`.
                let may_be_partial = is_standing || claim.path.matches('/').count() > 1;
                let found = self.indexes.names.like(&claim.path).iter().find(|real| {
                    (may_be_partial && path::ends_with(real, &claim.path))
                        || starts
                            .iter()
                            .any(|start| path::join(start, &claim.path).as_ref() == Some(real))
                });
                if !found
                    .zip(skill)
                    .is_some_and(|(found, skill)| path::is_within(found, path::parent(skill)))
                {
                    (alive, all) = (alive + usize::from(found.is_some()), all + 1);
                }
            }
            let is_convincing = if is_standing {
                all < 8 || alive * 3 >= all
            } else {
                alive >= 2 && alive * 5 >= all * 3
            };
            is_convincing && !self.is_template()
        })
    }
}
