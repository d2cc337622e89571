//! Scripts, targets, recipes, crates and entry points that do not exist.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::rename::{self, Rename};
use super::{Reader, each_reader, name_evidence};
use crate::drift::check::{Hits, hit};
use crate::finding::{Evidence, Severity};
use crate::guidance::Kind;
use crate::guidance::claims::{Call, Command};
use crate::matcher::{Hit, TreeContext};
use crate::repo::Answer;
use crate::repo::packages::{ManifestFile, Runner};
use crate::source::words::has_word;
use crate::source::{RelPath, path, words};

/// A manifest that cannot be read keeps its place, since its runner would stop there.
type Listed<'a> = (&'a RelPath, Answer<Arc<ManifestFile>>);

pub(in crate::drift) fn run(tree_context: &TreeContext) -> Hits {
    let documents = tree_context.documents();
    let runners_of = |document: &&crate::guidance::Document| -> Vec<_> {
        document
            .claims()
            .commands
            .iter()
            .filter_map(|command| Some(command.call.as_ref()?.runner))
            .collect()
    };
    let runners: HashSet<_> = documents.par_iter().flat_map_iter(runners_of).collect();
    let manifests: HashMap<_, _> = runners
        .into_par_iter()
        .map(|runner| (runner, tree_context.repo.manifests(runner)))
        .collect();
    each_reader(tree_context, |reader| {
        reader.name_broken_settings();
        let judge = |command: &Command| {
            let call = command.call.as_ref()?;
            Case { reader, command, call, all: manifests.get(&call.runner)? }.judge()
        };
        reader.claims().commands.iter().filter_map(judge).collect()
    })
}

struct Case<'a> {
    reader: &'a Reader<'a>,
    command: &'a Command,
    call: &'a Call,
    all: &'a [Listed<'a>],
}

impl<'a> Case<'a> {
    fn judge(&self) -> Option<Hit> {
        let Self { reader, command, call, all } = *self;
        let name = call.name.text.as_str();
        let (own, is_certain) = self.manifests()?;
        let nearby = reader.named_near(&command.at).into_iter().filter(|_| !is_certain);
        let nearby: Vec<_> = nearby.filter_map(|folder| self.nearest(folder)).collect();
        let runs =
            |manifest: &ManifestFile| manifest.commands.is_open || manifest.commands.declares(name);
        if readable(own.iter().chain(&nearby).copied()).any(runs) || self.is_file(&own) {
            return None;
        }
        for (_, manifest) in own.iter().chain(&nearby) {
            reader.tree_context.known(manifest.clone())?;
        }
        let own: Vec<_> = readable(own).collect();
        let first = own.first()?;
        let elsewhere = readable(all).find(|manifest| manifest.commands.declares(name));
        let cues = reader.cues(&command.at);
        let paths: Vec<_> = match call.runner {
            Runner::Cargo => ["crates", "tasks", "tools", ""]
                .iter()
                .filter_map(|folder| path::join(folder, &format!("{name}/Cargo.toml")))
                .collect(),
            _ => own.iter().map(|manifest| manifest.path.to_string()).collect(),
        };
        let mention = reader.mention(&command.at.span);
        let removal =
            reader.history().of_script(reader.tree_context.repo.cache, mention, name, &paths);
        let removal = removal.filter(|removal| removal.line_is_older || !cues.is_absent);
        let is_dependency = readable(all).any(|manifest| {
            has_word(manifest.source.text(), name) && !manifest.commands.declares(name)
        });
        let may_run = match call.runner {
            Runner::Cargo => is_dependency,
            _ => call.may_be_program && !name.contains(':') && (is_dependency || removal.is_none()),
        };
        let is_plain = !cues.is_absent && reader.is_local() && (is_certain || elsewhere.is_none());
        let severity = match &removal {
            _ if may_run => return None,
            Some(_) if elsewhere.is_none() || is_certain => Severity::Error,
            Some(_) => Severity::Warning,
            None if command.is_started => Severity::Error,
            None if is_plain && reader.document.kind() != Kind::Linked => Severity::Warning,
            None => return None,
        };
        let message = match call.runner {
            Runner::Cargo => format!("No crate here is called `{name}`."),
            Runner::Make => format!("`{}` has no target `{name}`.", first.path),
            Runner::Just => format!("`{}` has no recipe `{name}`.", first.path),
            Runner::Node | Runner::Python => format!("`{}` has no script `{name}`.", first.path),
        };
        let mut found = hit(call.name.span.clone(), severity, message);
        found.evidence.extend(removal.as_ref().map(name_evidence));
        found.evidence.extend(
            elsewhere.map(|other| Evidence::new(format!("`{}` has one of that name.", other.path))),
        );
        let known = own.iter().flat_map(|manifest| manifest.commands.names());
        let successor = removal.as_ref().and_then(|removal| removal.moved_to.as_deref());
        let successor = successor.filter(|new| first.commands.declares(new));
        if let Some(new) =
            successor.or_else(|| words::closest(name, known).filter(|_| elsewhere.is_none()))
        {
            found.evidence.push(Evidence::new(format!("It has `{new}`.")));
            let span = call.name.span.clone();
            if reader.document.text().get(span.clone()) == Some(name)
                && rename::needs_no_quoting(name, new)
            {
                let (new, is_exact) =
                    (new.to_owned(), successor.is_some() && severity == Severity::Error);
                found.repair = Rename { span, new, removal: removal.as_ref(), is_exact }
                    .repair(reader.document);
            }
        }
        Some(found)
    }

    /// The manifests that the command may use, and whether the text says which. `None` when it runs
    /// somewhere unknown.
    fn manifests(&self) -> Option<(Vec<&'a Listed<'a>>, bool)> {
        let Self { reader, command, call, all } = *self;
        if call.runner == Runner::Cargo
            || call.package.as_deref().is_some_and(|filter| {
                filter.contains(['*', '{', '[', '<', '!']) || filter.contains("..")
            })
        {
            command
                .folder
                .as_deref()
                .map_or(Some(String::new()), |folder| reader.folder_at(folder))?;
            return Some((all.iter().collect(), false));
        }
        if let Some(package) = &call.package {
            let is_named = |(file, manifest): &&Listed<'_>| {
                let name = manifest.as_ref().ok().and_then(|manifest| manifest.name.as_deref());
                name.is_some_and(|name| path::ends_with(name, package))
                    || path::parent(file) == package.trim_start_matches("./")
            };
            let mut named: Vec<_> = all.iter().filter(is_named).collect();
            if named.is_empty() {
                // It may be one whose name cannot be read.
                named.extend(all.iter().filter(|(_, manifest)| manifest.is_err()));
            }
            return Some((named, true));
        }
        let mut folders: Vec<String> = match &command.folder {
            Some(folder) => vec![reader.folder_at(folder)?],
            None => reader.starts().into_iter().map(str::to_owned).collect(),
        };
        // A block may go back to the root without saying so.
        let is_certain =
            command.is_started || (command.folder.is_some() && self.is_first_after_cd());
        folders.extend((!is_certain).then(String::new));
        let mut own: Vec<_> = folders.iter().filter_map(|folder| self.nearest(folder)).collect();
        own.dedup_by_key(|(file, _)| file);
        Some((own, is_certain))
    }

    fn is_first_after_cd(&self) -> bool {
        let line = self.reader.mention(&self.command.at.span).line;
        self.command.folder.as_deref().is_some_and(|folder| line.contains(folder))
    }

    fn nearest(&self, folder: &str) -> Option<&'a Listed<'a>> {
        let mut folders = std::iter::once(folder).chain(path::ancestors(folder));
        folders.find_map(|folder| self.all.iter().find(|(file, _)| path::parent(file) == folder))
    }

    /// `bun x.ts` runs a file, and `make x` may build one.
    fn is_file(&self, own: &[&Listed<'_>]) -> bool {
        let name = &self.call.name.text;
        let is_beside = |(manifest, _): &&Listed<'_>| {
            path::join(path::parent(manifest), name)
                .is_some_and(|file| self.reader.tree_context.repo.tree.get(&file).is_some())
        };
        name.contains("::")
            || (name.contains('.') && !name.contains(':'))
            || own.iter().any(is_beside)
    }
}

fn readable<'a>(
    manifests: impl IntoIterator<Item = &'a Listed<'a>>,
) -> impl Iterator<Item = &'a ManifestFile> {
    manifests.into_iter().filter_map(|(_, manifest)| manifest.as_deref().ok())
}
