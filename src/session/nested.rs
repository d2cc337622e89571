//! Checks the folders that have a config of their own, each under its own rules and baseline.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::check::CheckRequest;
use super::{Failure, Files, Options, Project, Selection, Session};
use crate::finding::{Evidence, Finding, Problem, ProblemKind};
use crate::repo::Repo;
use crate::repo::role::RoleKind;
use crate::rule::{self, Rule};
use crate::scan::{Outcome, Paths};
use crate::source::{RelPath, path, short_hash};
use crate::tree::{CONFIG_FILE, Tree};

const OWN_CONFIG: &str =
    "This comes from the config of a subfolder. Run `fix`, `baseline` and `explain` there.";

impl Session {
    /// Adds to `outcome` what the same check finds in each root below this one.
    pub(crate) fn check_nested(
        &mut self,
        files: Files<'_>,
        request: CheckRequest<'_>,
        outcome: &mut Outcome,
    ) {
        let (mut folders, samples) = self.nested_roots();
        if let Some(changed) = folders.first().and_then(|_| self.changed_files(request)) {
            folders.retain(|folder| changed.iter().any(|file| path::is_within(file, folder)));
        }
        outcome.summary.extend((samples > 0).then_some(("sample_roots", samples)));
        for folder in folders {
            match self.check_root(&folder, files, request) {
                Ok(Some((rules, found))) => self.adopt(&folder, rules, found, outcome),
                Ok(None) => {}
                Err(failure) => outcome.add_problems([Problem::at(
                    &below(&folder, CONFIG_FILE),
                    ProblemKind::Unreadable,
                    format!(
                        "its rules were not checked: {}. `goldsweep check {folder}` says more.",
                        failure.first_message()
                    ),
                )]),
            }
        }
    }

    /// The outermost ones that the run covers, and the number of those that are left out because
    /// they are test data, examples or vendored.
    fn nested_roots(&self) -> (Vec<String>, usize) {
        let configs = self.tree.entries().iter().filter(|entry| {
            entry.path.strip_suffix(CONFIG_FILE).is_some_and(|folder| folder.ends_with('/'))
                && !self.set.settings.exclude.is_match(&entry.path)
        });
        let all: BTreeSet<_> = configs.map(|entry| path::parent(&entry.path)).collect();
        let repo = Repo::new(&self.tree, &self.cache);
        let (mut folders, mut samples) = (Vec::<String>::new(), 0);
        for folder in all {
            let names = |paths: &Paths| paths.0.iter().any(|it| path::is_within(it, folder));
            let is_covered = self.paths.as_ref().is_none_or(|it| it.covers(folder) || names(it));
            if !is_covered || folders.iter().any(|it| path::is_within(folder, it)) {
                continue;
            }
            let is_sample =
                repo.folder_role(folder).is_ok_and(|role| role.kind != RoleKind::Product);
            if is_sample {
                samples += 1;
            } else {
                folders.push(folder.to_owned());
            }
        }
        (folders, samples)
    }

    /// The files that the change may touch. `None` if there is no change, or git cannot tell.
    fn changed_files(&self, request: CheckRequest<'_>) -> Option<Vec<RelPath>> {
        let (change, git) = (request.change?, self.project.root.git.as_ref()?);
        let base = git.merge_base(change.since.unwrap_or("HEAD")).ok()?;
        let untracked = self.tree.folder().map(|_| git.untracked_files()).transpose().ok()?;
        Some([git.possibly_changed(&base).ok()?, untracked.unwrap_or_default()].concat())
    }

    /// `None` if the config is only in the index.
    fn check_root(
        &self,
        folder: &str,
        files: Files<'_>,
        request: CheckRequest<'_>,
    ) -> Result<Option<(Vec<Rule>, Outcome)>, Failure> {
        let on_disk = self.project.root.folder.join(folder);
        let mut project = Project::at(&on_disk);
        if project.root.folder != on_disk {
            return Ok(None);
        }
        // The outer rules still hold there, so a new config has not moved the root.
        if let Some(git) = &project.root.git {
            project.start = git.top().to_owned();
        }
        let paths = self.paths.as_ref().filter(|paths| !paths.covers(folder)).map(|paths| {
            let inside = paths.0.iter().filter_map(|it| it.strip_prefix(folder)?.strip_prefix('/'));
            Paths(inside.map(str::to_owned).collect())
        });
        // It need not know the rules that `--select` names.
        let options = Options {
            rules: Selection::default(),
            today: Some(self.today),
            no_cache: !self.cache.is_on(),
        };
        let mut session = Self::of(project, paths, &options, |project| files.list(project))?;
        session.collector.runs_commands = self.collector.runs_commands;
        let mut outcome = session.check(request, &|_| {})?;
        session.check_nested(files, request, &mut outcome);
        let mut rules = std::mem::take(&mut session.set.rules);
        if self.has_selection() {
            rules.retain(|rule| rule::is_selected_by(&self.selection.select, rule));
            outcome.findings.retain(|finding| rules.iter().any(|rule| rule.id == finding.rule));
        }
        Ok(Some((rules, outcome)))
    }

    /// Takes what was `found` in `folder` into `outcome`, and the rules that found it into the set.
    fn adopt(&mut self, folder: &str, rules: Vec<Rule>, mut found: Outcome, outcome: &mut Outcome) {
        let mut ids = HashMap::new();
        for mut rule in rules {
            if !found.findings.iter().any(|finding| finding.rule == rule.id) {
                continue;
            }
            let id = rule.id.clone();
            let is_other = |own: &Rule| own.file.source.text() != rule.file.source.text();
            if self.set.get(&id).is_some_and(is_other) {
                rule.id = format!("{folder}/{id}");
            }
            ids.insert(id, rule.id.clone());
            if self.set.get(&rule.id).is_none() {
                self.set.put(rule);
            }
        }
        for finding in &mut found.findings {
            ids.get(&finding.rule).into_iter().for_each(|id| finding.rule.clone_from(id));
            rebase(finding, folder, &self.tree);
        }
        // The outer rules read these files too, and the built-in ones are in both sets.
        let identity = |it: &Finding| {
            (it.rule.clone(), it.path.clone(), it.location.span.clone(), it.text_hash)
        };
        let weight = |it: &Finding| (!it.trial, it.severity);
        let outer: HashMap<_, _> =
            outcome.findings.iter().map(|it| (identity(it), weight(it))).collect();
        found.findings.retain(|it| outer.get(&identity(it)).is_none_or(|&own| own < weight(it)));
        let stricter: HashSet<_> = found.findings.iter().map(identity).collect();
        outcome.findings.retain(|it| !stricter.contains(&identity(it)));
        outcome.add(found.findings);

        let is_idle = |it: &Problem| it.kind == ProblemKind::NothingToCheck && it.path.is_none();
        if found.summary.get("files").is_some_and(|&files| files > 0) {
            outcome.problems.retain(|problem| !is_idle(problem));
        }
        let problems = found.problems.into_iter().filter(|problem| !is_idle(problem));
        outcome.add_problems(problems.map(|problem| Problem {
            path: problem.path.as_ref().map(|path| below(folder, path.as_bytes())),
            ..problem
        }));
        for mut notice in found.notices {
            notice.path = below(folder, notice.path.as_bytes());
            outcome.notices.push(notice);
        }
        outcome.notices.sort();
        outcome.notices.dedup();
        *outcome.summary.entry("nested_roots").or_default() += 1;
        for (name, count) in found.summary {
            match name {
                "baselined" | "existing" | "suppressed" | "nested_roots" | "sample_roots" => {
                    *outcome.summary.entry(name).or_default() += count;
                }
                // Both runs may have read the same file.
                "files" => {
                    let files = outcome.summary.entry(name).or_default();
                    *files = count.max(*files);
                }
                _ => {}
            }
        }
    }
}

fn below(folder: &str, file: impl AsRef<[u8]>) -> RelPath {
    RelPath::from_bytes(&[folder.as_bytes(), b"/", file.as_ref()].concat())
}

/// Makes the paths of a finding in `folder` relative to the root of `tree`.
fn rebase(finding: &mut Finding, folder: &str, tree: &Tree) {
    finding.path = below(folder, finding.path.as_bytes());
    finding.fingerprint = short_hash(format!("{folder}/{}", finding.fingerprint), 32);
    finding.subject = finding.subject.as_ref().map(|subject| below(folder, subject.as_bytes()));
    let mut paths: Vec<_> = finding.evidence.iter_mut().filter_map(|it| it.path.as_mut()).collect();
    paths.extend(finding.twin.as_mut().map(|twin| &mut twin.path));
    if let Some(repair) = &mut finding.repair {
        let mut needs: Vec<_> = repair.needs.iter_mut().collect();
        for change in &mut repair.elsewhere {
            paths.push(&mut change.path);
            needs.extend(&mut change.needs);
        }
        // The others name packages.
        let modules = needs.into_iter().map(|need| &mut need.from);
        paths.extend(modules.filter(|from| tree.get(&format!("{folder}/{from}")).is_some()));
    }
    paths.into_iter().for_each(|path| *path = format!("{folder}/{path}"));
    if !finding.evidence.iter().any(|it| it.message == OWN_CONFIG) {
        let path = Some(format!("{folder}/{CONFIG_FILE}"));
        finding.evidence.push(Evidence { path, line: Some(1), ..Evidence::new(OWN_CONFIG) });
    }
}
