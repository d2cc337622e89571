//! Tries the files that the scope does not have yet, wherever the rule or the tool's settings point.

use std::collections::{BTreeMap, BTreeSet};

use lazy_regex::regex;

use super::answer::Answer;
use super::named::Named;
use super::probe::{Aim, Bench};
use super::relevance::{Standing, judge};
use super::remedy::{Miss, Origins};
use super::tool::NAME;
use super::trial::Trial;
use crate::health::{Context, files_of};
use crate::source::{Globs, path, words};
use crate::tree::Entry;

const MAX_NAMED_PATHS: usize = 400;
/// Tools skip these unasked, so that naming one in the settings changes nothing.
const SKIPPED: &str = "node_modules dist vendor testdata";

/// Each new path. One that settings name counts only if its control, a plain path beside it, is checked.
type Paths = BTreeMap<String, Option<String>>;

impl Trial<'_> {
    /// Returns how many new files were tried.
    pub(super) fn try_new_files(
        &self,
        context: &Context<'_>,
        standings: &BTreeMap<String, Standing>,
    ) -> Result<usize, Answer> {
        let Bench { setup, .. } = self.bench;
        let Some(snippet) = self.bad.iter().find(|snippet| !snippet.is_placed) else {
            return Ok(0);
        };
        if setup.tool.new_files.is_empty() {
            return Ok(0);
        }
        let mut paths = self.in_the_rules_folders(context);
        let mut origins = Origins::new();
        for (file, control) in self.named_in_settings(&paths, &mut origins) {
            paths.entry(file).or_insert(Some(control));
        }
        let possible = self.possible(context, paths.keys());
        paths.retain(|file, _| possible.contains(file));
        let all: BTreeSet<_> =
            paths.keys().chain(paths.values().flatten()).map(String::as_str).collect();
        let reached: Vec<_> =
            all.into_iter().filter(|file| setup.steps_for(file).next().is_some()).collect();
        let probes = self.as_in_ci().try_out(snippet, &reached, Aim::Flagged)?;
        let probes: BTreeMap<_, _> =
            probes.iter().map(|probe| (probe.host.as_str(), probe)).collect();
        let is_failed = |file: &str| {
            probes.get(file).is_some_and(|probe| judge(snippet, probe, standings).is_ok())
        };
        // Without any step, as in the audit of an old record, that alone is what is wrong.
        let has_steps = self.hosts.iter().any(|host| setup.steps_for(host).next().is_some());
        let is_missed = |(file, control): &(&String, &Option<String>)| {
            // The example may not resolve from there, or be no code in that kind of file.
            let was_tried = probes
                .get(file.as_str())
                .map_or(!reached.contains(&file.as_str()), |probe| probe.errors.is_empty());
            has_steps && was_tried && !is_failed(file) && control.as_deref().is_none_or(is_failed)
        };
        let missed: BTreeSet<_> =
            paths.iter().filter(is_missed).map(|pair| pair.0.as_str()).collect();
        if let Some(file) = missed.first() {
            let miss = match probes.get(file) {
                Some(probe) => self.explain(snippet, probe, standings)?,
                None => {
                    let what = setup.gaps(&[*file]).join(" ").trim_end_matches('.').to_owned();
                    Miss { what, cause: None }
                }
            };
            let all: Vec<_> =
                paths.keys().map(String::as_str).chain(self.hosts.iter().copied()).collect();
            let why = miss.tell(&missed, &all, &origins);
            return Err(Answer::Misses(format!(
                "a new file in the rule's scope would go unchecked: {why}"
            )));
        }
        Ok(paths.keys().filter(|file| is_failed(file)).count())
    }

    fn extensions(&self) -> BTreeSet<String> {
        let samples = self.bench.rule.scope.files.samples();
        let files = self.leaders.iter().copied().chain(samples.iter().map(String::as_str));
        let read = files.filter(|file| self.bench.setup.reads(file));
        read.filter_map(path::extension).map(str::to_owned).collect()
    }

    /// Beside today's files, and in and below each folder that the rule names.
    fn in_the_rules_folders(&self, context: &Context<'_>) -> Paths {
        let Bench { rule, setup, .. } = self.bench;
        let mut places = BTreeSet::new();
        for file in &self.leaders {
            let (folder, extension) =
                (path::parent(file), path::extension(file).unwrap_or_default());
            places.insert((folder.to_owned(), extension.to_owned()));
            // At the top of a package, a new folder is no part of what is there.
            if !folder.is_empty() && !context.repo.is_package_root(folder) {
                places.insert((format!("{folder}/{NAME}"), extension.to_owned()));
            }
        }
        let extensions = self.extensions();
        for folder in rule.scope.files.samples().iter().filter_map(|sample| literal_folder(sample))
        {
            // A folder of packages holds no code of its own.
            let is_in_package = |file: &&&str| {
                path::ancestors(file)
                    .take_while(|above| *above != folder)
                    .any(|above| context.repo.is_package_root(above))
            };
            let below: Vec<_> =
                self.hosts.iter().filter(|file| path::is_within(file, &folder)).collect();
            if (below.is_empty() || !below.iter().all(is_in_package))
                && !context.repo.is_package_root(&folder)
            {
                for folder in [format!("{folder}/{NAME}"), folder] {
                    places.extend(
                        extensions.iter().map(|extension| (folder.clone(), extension.clone())),
                    );
                }
            }
        }
        let files = places.iter().flat_map(|(folder, extension)| {
            let names = setup.tool.new_files.iter();
            names.filter_map(move |name| {
                path::join(folder, &name.replace("{name}", NAME).replace("{ext}", extension))
            })
        });
        files.map(|file| (file, None)).collect()
    }

    /// A file for each string of the settings that may be a path, a glob or a regex, with its control.
    /// `origins` gains the globs that hold in any folder.
    fn named_in_settings(&self, plain: &Paths, origins: &mut Origins) -> Vec<(String, String)> {
        let Bench { setup, tree, .. } = self.bench;
        let folders: BTreeSet<_> = plain
            .keys()
            .map(|file| path::parent(file))
            .filter(|folder| !folder.ends_with(NAME))
            .collect();
        let (extensions, mut files) = (self.extensions(), Vec::new());
        let mut named: Vec<_> = self.named.iter().collect();
        named.sort_by_key(|named| !named.text.contains(['/', '*', '\\']));
        for Named { file, text, .. } in named {
            let own = path::parent(file);
            for sample in samples(text) {
                let is_file = setup.reads(&sample);
                let floats = text.trim_start_matches('!').starts_with('*')
                    || is_file && !sample.contains('/');
                let elsewhere =
                    folders.iter().copied().filter(|folder| floats && path::is_within(folder, own));
                for place in [own]
                    .into_iter()
                    .chain(elsewhere.take(4))
                    .filter_map(|folder| path::join(folder, &sample))
                {
                    let known = files.len();
                    if is_file {
                        files.push(place);
                    } else if path::extension(&place).is_none() {
                        files.extend(
                            extensions
                                .iter()
                                .map(|extension| format!("{place}/{NAME}.{extension}")),
                        );
                    }
                    let glob =
                        Some(text.trim_start_matches('!')).filter(|glob| glob.starts_with('*'));
                    origins.extend(
                        files[known..]
                            .iter()
                            .filter_map(|file| Some((file.clone(), glob?.to_owned()))),
                    );
                }
            }
        }
        let control = |file: &str| {
            let folder = path::ancestors(file).find(|folder| !tree.below(folder).is_empty())?;
            let below = if folder == path::parent(file) { "" } else { NAME };
            path::join(folder, &format!("{below}/{NAME}.{}", path::extension(file)?))
        };
        let mut seen = BTreeSet::new();
        files.retain(|file| self.bench.rule.scope.names(file) && seen.insert(file.clone()));
        let pairs = files.into_iter().filter_map(|file| Some((file.clone(), control(&file)?)));
        pairs.filter(|pair| tree.get(&pair.1).is_none()).take(MAX_NAMED_PATHS).collect()
    }

    /// Those of `paths` that someone could commit, and that the rule would then cover.
    fn possible<'p>(
        &self,
        context: &Context<'_>,
        paths: impl Iterator<Item = &'p String>,
    ) -> BTreeSet<String> {
        let Bench { set, rule, setup, tree, .. } = self.bench;
        let is_skipped = |name: &str| {
            words::is_among(SKIPPED, name) || setup.tool.skips.iter().any(|skipped| skipped == name)
        };
        let is_free = |file: &&String| {
            let mut new_folders =
                path::ancestors(file).filter(|folder| tree.below(folder).is_empty());
            tree.get(file).is_none()
                && !new_folders.any(|folder| {
                    tree.get(folder).is_some()
                        || is_skipped(path::file_name(folder))
                        || path::file_name(folder).starts_with('.')
                })
                && setup.reads(file)
                && !setup.tool.leave.is_match(file)
                && !setup.tool.settings.iter().any(|kind| kind.files.is_match(file))
                && !matches!(context.repo.is_ignored(file), Ok(true))
        };
        let entries: Vec<_> =
            paths.filter(is_free).map(|file| Entry::in_memory(file, b"")).collect();
        let larger = tree.overlay(entries);
        let covered = files_of(set, &larger, rule, context.gate.today).into_iter();
        covered.filter(|file| tree.get(file).is_none()).map(str::to_owned).collect()
    }
}

/// The folder that a glob's sample names before its first wildcard.
fn literal_folder(sample: &str) -> Option<String> {
    let names: Vec<_> = sample.split('/').take_while(|name| !name.contains('\u{1}')).collect();
    Some(names.join("/")).filter(|folder| !folder.is_empty() && path::extension(folder).is_none())
}

/// Paths that `text` may stand for, as a glob or as a simple regex.
fn samples(text: &str) -> Vec<String> {
    let text = text.trim_start_matches(['!', '^']).trim_end_matches('$').replace("(^|/)", "");
    let is_regex = text.contains(['\\', '(']);
    let glob = match is_regex {
        true => regex!(r"(\.|\[[^\]]*\])[*+]")
            .replace_all(&text, "*")
            .replace('\\', "")
            .replace('(', "{")
            .replace(')', "}")
            .replace('|', ","),
        false => text,
    };
    let glob = glob.replace("**/", "").replace("/**", "/");
    let samples = Globs::new([format!("/{}", glob.trim_start_matches("./").trim_matches('/'))])
        .unwrap_or_default()
        .samples();
    let tidy = |sample: &String| {
        // A regex such as `_gen\.go` is the end of a name.
        let lead = if is_regex && sample.starts_with(['_', '.']) { NAME } else { "" };
        format!("{lead}{}", sample.replace('\u{1}', NAME))
    };
    samples.iter().map(tidy).filter(|sample| regex!(r"^[\w./-]+$").is_match(sample)).collect()
}
