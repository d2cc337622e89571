//! Scripts, targets, recipes, crates and entry points that do not exist.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::evidence::name_evidence;
use super::reader::Reader;
use super::rename::{self, Rename};
use super::task;
use super::texts::Texts;
use crate::drift::check::{Hits, hit};
use crate::finding::{Evidence, Severity};
use crate::guidance::claims::{At, Call, Command};
use crate::guidance::{Document, Kind};
use crate::matcher::Hit;
use crate::parse::manifest::{Dependency, ManifestFormat};
use crate::prose::names::is_customary_script;
use crate::repo::Answer;
use crate::repo::history::Removal;
use crate::repo::packages::{ManifestFile, Runner};
use crate::source::words::has_word;
use crate::source::{RelPath, path, words};

/// A manifest that cannot be read keeps its place, since its runner would stop there.
type Listed<'a> = (&'a RelPath, Answer<Arc<ManifestFile>>);

pub(in crate::drift) fn run(texts: &Texts<'_>) -> Hits {
    let (tree_context, documents) = (texts.tree_context, &texts.documents);
    let runners_of = |document: &&Document| -> Vec<_> {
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
    texts.each(|reader| {
        reader.name_broken_settings();
        let judge = |command: &Command| {
            let call = command.call.as_ref()?;
            Case { reader, command, call, all: manifests.get(&call.runner)? }.judge()
        };
        let tasks = reader.claims().tasks.iter().filter_map(|task| task::judge(reader, task));
        reader.claims().commands.iter().filter_map(judge).chain(tasks).collect()
    })
}

struct Case<'a> {
    reader: &'a Reader<'a>,
    command: &'a Command,
    call: &'a Call,
    all: &'a [Listed<'a>],
}

/// The manifests that a command may use.
struct Place<'a> {
    own: Vec<&'a Listed<'a>>,
    /// The folders in which one that is gone may have been.
    folders: Vec<String>,
    /// The text says which.
    is_certain: bool,
    /// It runs in a folder that is not here, such as the clone's own.
    is_assumed: bool,
}

impl<'a> Case<'a> {
    fn judge(&self) -> Option<Hit> {
        let Self { reader, command, call, all } = *self;
        let (name, place) = (call.name.text.as_str(), self.place()?);
        let runs =
            |manifest: &ManifestFile| manifest.commands.is_open || manifest.commands.declares(name);
        if readable(place.own.iter().copied()).any(runs) || self.is_file(&place.own) {
            return None;
        }
        let nearby = reader.named_near(&command.at).into_iter().filter(|_| !place.is_certain);
        let nearby: Vec<_> = nearby.filter_map(|folder| self.nearest(folder)).collect();
        if readable(nearby.iter().copied()).any(runs) {
            return None;
        }
        for (_, manifest) in place.own.iter().chain(&nearby) {
            reader.tree_context.known(manifest.clone())?;
        }
        let own: Vec<_> = readable(place.own.iter().copied()).collect();
        if own.is_empty() && call.package.is_some() && call.runner == Runner::Node {
            return self.lost_package();
        }
        let is_dependency = readable(all).any(|manifest| {
            let is_listed =
                |it: &Dependency| it.name == name || it.name.ends_with(&format!("/{name}"));
            manifest.dependencies.iter().any(is_listed)
                || (has_word(manifest.source.text(), name) && call.runner == Runner::Cargo)
        });
        let may_be_program = call.may_be_program && !name.contains(':');
        if is_dependency && (may_be_program || call.runner == Runner::Cargo) {
            return None;
        }
        let elsewhere = readable(all).find(|manifest| manifest.commands.declares(name));
        let removal = self.removal(&place);
        let severity = match &removal {
            Some(removal) => self.weigh(removal, &place, elsewhere.is_some())?,
            None if may_be_program || reader.needs_proof || place.is_assumed || own.is_empty() => {
                return None;
            }
            None if command.is_started => Severity::Error,
            None => {
                let is_plain = self.is_plain(&place, elsewhere.is_some()) && reader.is_local();
                (is_plain && reader.document.kind() != Kind::Linked).then_some(Severity::Warning)?
            }
        };
        let first = own.first().map(|manifest| manifest.path.as_str());
        let message = match (call.runner, first) {
            (Runner::Cargo, _) => format!("No crate here is called `{name}`."),
            (_, None) => format!("`{}`, which had `{name}`, is gone.", removal.as_ref()?.path),
            (Runner::Make, Some(file)) => format!("`{file}` has no target `{name}`."),
            (Runner::Just, Some(file)) => format!("`{file}` has no recipe `{name}`."),
            (_, Some(file)) => format!("`{file}` has no script `{name}`."),
        };
        let mut found = hit(call.name.span.clone(), severity, message);
        found.evidence.extend(removal.as_ref().map(name_evidence));
        found.evidence.extend(
            elsewhere.map(|other| Evidence::new(format!("`{}` has one of that name.", other.path))),
        );
        let known = own.iter().flat_map(|manifest| manifest.commands.names());
        let successor = removal.as_ref().and_then(|removal| removal.moved_to.as_deref());
        let successor =
            successor.filter(|new| own.first().is_some_and(|it| it.commands.declares(new)));
        if let Some(new) =
            successor.or_else(|| words::closest(name, known).filter(|_| elsewhere.is_none()))
        {
            found.evidence.push(Evidence::new(format!("It has `{new}`.")));
            let span = call.name.span.clone();
            if reader.text(&span) == name && rename::needs_no_quoting(name, new) {
                let is_exact = successor.is_some()
                    && severity == Severity::Error
                    && (place.is_certain || elsewhere.is_none());
                found.repair =
                    Rename { span, new: new.to_owned(), removal: removal.as_ref(), is_exact }
                        .repair(reader.document);
            }
        }
        Some(found)
    }

    /// The name with the word before it, since the name alone may stand anywhere in the text.
    fn named_at(&self) -> At {
        let Self { reader, command, call, .. } = *self;
        let before = reader.text(&(command.at.span.start..call.name.span.start)).trim_end();
        let start = command.at.span.start + before.rfind(' ').map_or(0, |at| at + 1);
        let start = if command.is_started { call.name.span.start } else { start };
        At { span: start..call.name.span.end, passage: command.at.passage }
    }

    /// The manifests of the runner that are gone, and lay in a folder that passes `test`.
    fn lost_manifests(&self, test: impl Fn(&str) -> bool) -> Vec<String> {
        let lost = self.reader.repo().lost_paths();
        let names = ManifestFormat::file_names(|format| format.runner == Some(self.call.runner));
        let files = names
            .flat_map(|name| lost.like(name).iter().filter(move |it| path::file_name(it) == name));
        files.filter(|file| test(path::parent(file))).cloned().collect()
    }

    fn removal(&self, place: &Place<'_>) -> Option<Removal> {
        let (repo, name) = (self.reader.repo(), self.call.name.text.as_str());
        if self.call.runner == Runner::Cargo {
            return self.package_removal(&self.named_at(), name);
        }
        let mut files: Vec<_> = place.own.iter().map(|(file, _)| file.to_string()).collect();
        files.extend(self.lost_manifests(|folder| place.folders.iter().any(|it| it == folder)));
        let mention = self.reader.mention(&self.named_at().span);
        (!files.is_empty()).then(|| repo.history().of_script(repo.cache, mention, name, &files))?
    }

    fn package_removal(&self, at: &At, name: &str) -> Option<Removal> {
        let mut files = self.lost_manifests(|_| true);
        files.extend(self.all.iter().map(|(file, _)| file.to_string()));
        self.reader.lapse(at, ("package", name), &files, &|file, text| {
            let manifest = ManifestFormat::of(file).filter(|_| text.contains(name));
            let own = manifest.and_then(|format| format.parse(file, text).ok()?.name);
            own.is_some_and(|own| path::ends_with(&own, name))
        })
    }

    /// A filter that selects no package.
    fn lost_package(&self) -> Option<Hit> {
        let Self { reader, command, call, .. } = *self;
        let name = call.package.as_deref()?;
        let start = command.at.span.start + reader.text(&command.at.span).find(name)?;
        let at = At { span: start..start + name.len(), passage: command.at.passage };
        let evidence = vec![name_evidence(&self.package_removal(&at, name)?)];
        let message = format!("No package here is called `{name}`.");
        Some(Hit { evidence, ..hit(at.span, Severity::Warning, message) })
    }

    fn weigh(&self, removal: &Removal, place: &Place<'_>, is_elsewhere: bool) -> Option<Severity> {
        let Self { reader, command, call, .. } = *self;
        if command.is_started {
            return Some(Severity::Error);
        }
        // Any project has a `build` or a `dev`, and a doc may be about the reader's.
        let is_beside = path::parent(&removal.path) == path::parent(&reader.document.path);
        let is_chance = call.runner == Runner::Node
            && is_customary_script(&call.name.text)
            && !(place.is_certain || is_beside || reader.is_local());
        let is_sure = place.is_certain || !is_elsewhere || removal.moved_to.is_some();
        if is_chance || reader.tells_of_the_past(&command.at, removal) {
            None
        } else if !removal.was_true {
            let is_plain = self.is_plain(place, is_elsewhere) && !reader.is_foreign();
            (is_plain && (!reader.needs_proof || is_beside)).then_some(Severity::Warning)
        } else if is_sure {
            Some(Severity::Error)
        } else {
            (is_beside || !reader.needs_proof).then_some(Severity::Warning)
        }
    }

    fn is_plain(&self, place: &Place<'_>, is_elsewhere: bool) -> bool {
        let at = &self.command.at;
        (place.is_certain || !is_elsewhere)
            && !self.reader.cues(at).is_absent
            && !self.reader.is_in_a_record(at)
    }

    /// `None` when it runs somewhere unknown.
    fn place(&self) -> Option<Place<'a>> {
        let Self { reader, command, call, all } = *self;
        let written = command.folder.as_deref();
        let folder = written.and_then(|written| {
            let inside =
                written.split_once('/').filter(|_| !written.starts_with(['~', '/', '$', '.']));
            reader.folder_at(written).or_else(|| reader.folder_at(inside?.1))
        });
        let is_assumed = written.is_some() && folder.is_none();
        if is_assumed
            && written.is_some_and(|it| it.starts_with(['~', '$', '.']) || it.contains('/'))
        {
            return None;
        }
        let place = |own, is_certain| Place { own, folders: Vec::new(), is_certain, is_assumed };
        let is_pattern =
            |it: &str| it.contains(['*', '{', '[', '<', '!', '$']) || it.contains("..");
        if call.runner == Runner::Cargo || call.package.as_deref().is_some_and(is_pattern) {
            return Some(place(all.iter().collect(), false)).filter(|it| !it.own.is_empty());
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
            return Some(place(named, true));
        }
        // A block may go back to the root without saying so.
        let is_certain = command.is_started || (folder.is_some() && self.is_first_after_cd());
        let starts = || reader.starts().into_iter().map(str::to_owned).collect();
        let mut folders: Vec<String> = folder.map_or_else(starts, |folder| vec![folder]);
        folders.extend((!is_certain).then(String::new));
        let mut own: Vec<_> = folders.iter().filter_map(|folder| self.nearest(folder)).collect();
        own.dedup_by_key(|(file, _)| file);
        Some(Place { folders, ..place(own, is_certain) })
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
        // Without a script of that name, npm starts this file.
        let file =
            if name == "start" && self.call.runner == Runner::Node { "server.js" } else { name };
        let is_beside = |(manifest, _): &&Listed<'_>| {
            path::join(path::parent(manifest), file)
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
