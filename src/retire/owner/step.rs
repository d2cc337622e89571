//! A CI step that runs a tool: whether all of its command line is known, and which files it reaches.

use std::collections::BTreeSet;

use super::ci::Ci;
use super::pattern::Pattern;
use super::tool::Tool;
use crate::repo::ci::{Program, Run, Word};
use crate::repo::{Repo, Unknown};
use crate::retire::watch::digest;
use crate::source::{path, words};

/// They describe the machine that CI runs on, and not the one that the trial does.
const OF_THE_MACHINE: &str = "PATH HOME TMPDIR XDG_CACHE_HOME HTTP_PROXY HTTPS_PROXY";

#[derive(Default)]
pub(super) struct Step {
    pub(super) run: Run,
    /// The same for steps that check the same in the same way. Records store it.
    pub(super) id: String,
    /// Why it may not block, and what to change.
    pub(super) doubt: Option<String>,
    /// The flags that bear on what is reported.
    pub(super) flags: Vec<Word>,
    /// Those, the ones that fix, and the operands.
    pub(super) arguments: Vec<Word>,
    pub(super) variables: Vec<(String, String)>,
    /// Warnings make it fail.
    pub(super) is_strict: bool,
    /// It checks nothing outside these files and folders.
    places: Vec<String>,
    fixes: bool,
}

/// Each step that runs the tool, and what could not be read on the way.
pub(super) fn all(
    tool: &Tool,
    repo: &Repo<'_>,
    is_input: &dyn Fn(&str) -> bool,
    default_branch: Option<&str>,
) -> (Vec<Step>, BTreeSet<Unknown>) {
    let ci = &tool.ci;
    let (command, actions, hooks) = (ci.command.0.as_ref(), &ci.known_actions, &ci.known_hooks);
    let runs = repo.ci_runs(&Program { command, actions, hooks, is_input, default_branch });
    let mut steps: Vec<Step> = Vec::new();
    for run in runs.found {
        let mut step = Step::of(run, tool);
        let same_job = steps.iter().rev().take_while(|earlier| earlier.run.job == step.run.job);
        let overlaps = |earlier: &&Step| {
            let (a, b) = (&earlier.run.folder, &step.run.folder);
            earlier.fixes && (path::is_within(a, b) || path::is_within(b, a))
        };
        let fixed = same_job.filter(overlaps).map(|earlier| {
            format!("before it, {}, which fixes the files. Check first", earlier.describe())
        });
        let fixed = fixed.last();
        step.doubt = step.doubt.or(fixed);
        steps.push(step);
    }
    (steps, runs.unknown)
}

impl Step {
    fn of(run: Run, tool: &Tool) -> Self {
        let (ci, line) = (&tool.ci, line_of(&run.words));
        let mut step = Self { doubt: run.doubt.clone(), ..Self::default() };
        let program = ci.program().and_then(|regex| regex.find(&line));
        if program.is_none() {
            step.suspect(format!(
                "what that makes {0} check is not known. Run {0} itself, with its flags last",
                tool.name
            ));
        }
        let words =
            &run.words[program.map_or(0, |name| name.as_str().split_whitespace().count())..];
        let fails_on_fix =
            run.fails_on_change || words.iter().any(|word| ci.fails_on_fix.contains(&word.text));
        step.read_words(words, &run.folder, ci, fails_on_fix);
        step.places.extend((step.places.is_empty() || run.takes_files).then(|| run.folder.clone()));
        let mut bearing = Vec::new();
        for (name, value) in &run.variables {
            let bears = ci.variables.is_match(name);
            match value {
                _ if ci.harmless.contains(name) || words::is_among(OF_THE_MACHINE, name) => {}
                None if bears => {
                    step.suspect(format!("`{name}` is computed as it runs. Write its value out"))
                }
                None => {}
                Some(value) => {
                    bearing.extend(bears.then(|| format!("{name}={value}")));
                    step.variables.push((name.clone(), value.clone()));
                }
            }
        }
        step.variables.push(("CI".to_owned(), "true".to_owned()));
        step.is_strict =
            ci.strict.is_match(&line) || bearing.iter().any(|text| ci.strict.is_match(text));
        if let Some(gap) = ci.gaps.iter().find(|gap| gap.is_in(&line)) {
            step.suspect(format!("it {}", gap.warning));
        }
        let arguments: Vec<_> = step.arguments.iter().map(|word| &word.text).collect();
        step.id = digest(
            &serde_json::json!([run.folder, arguments, bearing, run.takes_files]).to_string(),
        );
        Self { run, ..step }
    }

    /// `fails_on_fix`: a fix fails the step as a report does, so it is tried without fixing.
    fn read_words(&mut self, mut words: &[Word], folder: &str, ci: &Ci, fails_on_fix: bool) {
        if let Some(word) = words.iter().find(|word| !word.is_known) {
            self.suspect(format!("`{}` is computed as it runs. Write it out", word.text));
        }
        self.arguments
            .extend(ci.no_fix.iter().filter(|_| fails_on_fix).map(|flag| Word::plain(flag)));
        while let Some(first) = words.first() {
            let count = if let Some(count) =
                listed(&ci.harmless, words).or(listed(&ci.fails_on_fix, words))
            {
                count
            } else if let Some(count) = listed(&ci.fixes, words).or(listed(&ci.no_fix, words)) {
                self.fixes |= !fails_on_fix && !ci.no_fix.contains(&first.text);
                self.arguments.extend(words[..count].iter().filter(|_| !fails_on_fix).cloned());
                count
            } else if let Some(count) = listed(&ci.passed, words)
                .or(matched(&ci.flags, words))
                .or(matched(&ci.strict, words))
            {
                self.flags.extend_from_slice(&words[..count]);
                self.arguments.extend_from_slice(&words[..count]);
                count
            } else if first.text.starts_with('-') {
                self.suspect(format!(
                    "`{}` is not known to leave its verdict alone. Remove that flag",
                    first.text
                ));
                1
            } else {
                self.places.extend(place_of(&first.text, folder));
                self.arguments.push(first.clone());
                1
            };
            words = &words[count..];
        }
    }

    fn suspect(&mut self, doubt: String) {
        self.doubt.get_or_insert(doubt);
    }

    pub(super) fn line(&self) -> String {
        line_of(&self.run.words)
    }

    pub(super) fn describe(&self) -> String {
        let Run { file, line, folder, words, .. } = &self.run;
        let place = if folder.is_empty() { String::new() } else { format!(" in {folder}") };
        format!(
            "{file}:{line} runs `{}`{place}",
            words::one_line(&line_of(words).replace('\0', " "), 100)
        )
    }

    /// Why it does not check `file`, as far as its text shows, and what to change.
    pub(super) fn shortfall(&self, file: &str) -> Option<String> {
        if !self.places.iter().any(|place| path::is_within(file, place)) {
            return Some(format!(
                "not on {file}. Have it check that file, or exclude the file from the rule"
            ));
        }
        let filter = self.run.filters.iter().find(|filter| !filter.holds(file))?;
        Some(format!(
            "{} leaves out {file}. Widen that, or exclude the file from the rule",
            filter.name
        ))
    }
}

/// A word's own spaces must not split it.
fn line_of(words: &[Word]) -> String {
    words.iter().map(|word| word.text.replace(' ', "\0")).collect::<Vec<_>>().join(" ")
}

/// How many of `words` make up the flag that opens them, if it is among `flags`.
fn listed(flags: &[String], words: &[Word]) -> Option<usize> {
    let word = words.first()?.text.as_str();
    let has_switch = words.get(1).is_some_and(|next| ["true", "false"].contains(&&*next.text));
    flags.iter().find_map(|flag| match flag.strip_suffix('=') {
        None => (flag == word).then_some(1 + usize::from(has_switch)),
        Some(name) if name == word => Some(words.len().min(2)),
        Some(name) if name.len() == 2 => word.starts_with(name).then_some(1),
        Some(_) => word.starts_with(flag.as_str()).then_some(1),
    })
}

/// The same, for the flags that a regex matches.
fn matched(flags: &Pattern, words: &[Word]) -> Option<usize> {
    let line = line_of(words);
    let found =
        flags.0.as_ref()?.find(&line).filter(|found| found.start() == 0 && !found.is_empty())?;
    let is_whole = line[found.end()..].chars().next().is_none_or(|next| next == ' ');
    Some(found.as_str().split_whitespace().count()).filter(|count| is_whole && *count > 0)
}

/// The file or folder that holds all that an operand names.
fn place_of(operand: &str, folder: &str) -> Option<String> {
    let names = operand
        .split('/')
        .take_while(|name| !name.contains(['*', '?', '{', '[']) && *name != "...");
    let place = path::join(folder, &names.collect::<Vec<_>>().join("/"))?;
    // A project's file stands for its folder.
    Some(if place.ends_with(".json") { path::parent(&place).to_owned() } else { place })
}
