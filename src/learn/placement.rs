//! Where a lesson belongs, and whom it concerns.

use super::candidate::RuleCandidate;
use super::lesson::{Cause, Home, MissedGuard, Reach};

use super::shapes::Form;
use super::transcript::Transcript;
use crate::guidance::{AiLayer, Kind};
use crate::retire::KnownCheck;
use crate::source::{path, words};

/// So many more siblings than corrections are how the repository writes it, unless the fix says not.
const MAX_SIBLINGS_PER_INSTANCE: usize = 50;

/// The same for a side issue of the fix that has no repair, or that the message does not name.
const MAX_SIBLINGS_PER_MINOR_INSTANCE: usize = 5;

/// All that decides a lesson's place.
pub(super) struct Facts<'a> {
    pub(super) candidate: &'a RuleCandidate,
    pub(super) siblings: usize,
    /// The same, with only a few of each file.
    pub(super) habit: usize,
    pub(super) missed_guards: &'a [MissedGuard],
    pub(super) linter: Option<&'a KnownCheck>,
    /// The fix commit of a one-off like it, from the ledger.
    pub(super) seen_before: Option<&'a str>,
    /// The commit message speaks of more than this case.
    pub(super) has_principle: bool,
    pub(super) guidance: &'a AiLayer,
    pub(super) transcript: Option<&'a Transcript>,
}

pub(super) struct Placement {
    pub(super) home: Home,
    pub(super) target: Option<String>,
    pub(super) why: String,
    pub(super) is_one_off: bool,
    pub(super) wants_draft: bool,
}

impl Placement {
    fn new(home: Home, target: Option<String>, why: impl Into<String>) -> Self {
        Self { home, target, why: why.into(), is_one_off: false, wants_draft: false }
    }

    pub(super) fn is_guidance(&self) -> bool {
        matches!(self.home, Home::Skill | Home::Template | Home::Instructions)
    }
}

/// Beside a migration that the subject gives and the fix completes, a lesser one left unfinished is no
/// convention. Nor is what a swapped dependency forced.
pub(super) fn mark_asides(candidates: &mut [RuleCandidate]) {
    let leads = || candidates.iter().filter(|it| it.is_lead && it.obstacle.is_none());
    let done = leads().filter(|it| it.is_complete() && it.form != Form::Dependency);
    let done = done.map(|it| it.instances.len()).max().unwrap_or(0);
    let has_swap = leads().any(|it| it.form == Form::Dependency);
    for it in candidates.iter_mut().filter(|it| !it.is_banned && it.form != Form::Dependency) {
        let left = it.siblings.as_ref().map_or(0, Vec::len);
        let is_unfinished =
            it.is_contested || left > (it.instances.len() / 2).max(it.is_lead.into());
        it.is_aside =
            is_unfinished && it.instances.len() <= done || has_swap && !it.is_lead && left == 0;
    }
}

pub(super) fn place(facts: &Facts<'_>) -> Placement {
    let Facts { candidate, siblings, .. } = *facts;
    let instances = candidate.instances.len();
    let nowhere = |why: &str| Placement::new(Home::Nowhere, None, why);
    let one_off = |why: &str| Placement { is_one_off: true, ..nowhere(why) };
    if let Some(missed) = facts.missed_guards.iter().find(|guard| guard.cause.is_of_a_rule()) {
        let why =
            format!("A rule for this exists, so no twin is drafted. {}", advice(missed.cause));
        return Placement::new(Home::Rule, Some(missed.source.clone()), why);
    }
    if candidate.is_aside {
        return nowhere("It only came along with what the subject asks for.");
    }
    if let Some(obstacle) = &candidate.obstacle {
        let recurs = instances > 1 || facts.seen_before.is_some();
        return match recurs || facts.has_principle || !facts.missed_guards.is_empty() {
            true => in_guidance(facts, &format!("It takes judgement: {obstacle}.")),
            false if candidate.form == Form::Other => one_off(&format!(
                "It is a one-off: {obstacle}, so no other occurrences were looked for."
            )),
            false => one_off(&format!("It was corrected once, and {obstacle}.")),
        };
    }
    // A scope may hide the other occurrences of what the message names.
    let is_general = candidate.is_stated || candidate.is_named && candidate.files.is_some();
    if instances + siblings == 1 && facts.seen_before.is_none() && !is_general {
        return one_off(
            "One instance with no other occurrence is a one-off. If it comes again, it will count.",
        );
    }
    let is_in_one_file =
        candidate.instances.iter().all(|spot| spot.path == candidate.instances[0].path);
    if candidate.changes_definition && candidate.form == Form::AddedArgument && !candidate.is_named
    {
        return nowhere(
            "The fix gave the function this parameter, and passed it where it was needed.",
        );
    }
    if candidate.changes_definition
        && siblings == 0
        && (is_in_one_file || candidate.form == Form::AddedArgument || candidate.is_minor)
    {
        return nowhere(
            "The fix changed a definition along with all its uses, so nothing is left to get wrong.",
        );
    }
    if siblings > MAX_SIBLINGS_PER_INSTANCE * instances && !candidate.is_named {
        return nowhere(&format!(
            "The repository accepts this in {siblings} other places, and the commit message does not speak against it."
        ));
    }
    if candidate.is_vague
        && !candidate.is_banned
        && facts.habit > MAX_SIBLINGS_PER_MINOR_INSTANCE * (instances + 1)
    {
        return nowhere(&format!(
            "Without types its pattern cannot tell this from {siblings} other places, which the repository accepts."
        ));
    }
    let is_backed = candidate.is_named && candidate.replace.is_some()
        || candidate.is_stated && candidate.form == Form::Rewrite && candidate.subject.is_some();
    if candidate.is_minor && !is_backed && siblings > MAX_SIBLINGS_PER_MINOR_INSTANCE * instances {
        return nowhere(&format!(
            "It is a side issue of the fix, and the repository accepts it in {siblings} other places."
        ));
    }
    let placement = match facts
        .linter
        .filter(|known| known.ban.is_none() || candidate.replace.is_none())
    {
        Some(KnownCheck { tool, check, file, ban }) => {
            let how = ban.as_ref().map_or(format!("switch on {check}"), |list| {
                format!("switch on {check} and add the name to `{list}`")
            });
            let why = format!(
                "{tool} is set up here and can check this: {how} in {file}. The draft serves until then, and names it as its owner."
            );
            Placement::new(Home::Linter, Some(format!("{tool} {check}")), why)
        }
        None => {
            let again = facts
                .seen_before
                .map(|fix| format!(" It was a one-off in {fix:.10}, and has come again."));
            let places = words::count(instances + siblings, "place");
            let why = format!(
                "A pattern finds it in {places}, and not in the corrected code.{}",
                again.unwrap_or_default()
            );
            Placement::new(Home::Rule, Some(candidate.id.clone()), why)
        }
    };
    Placement { wants_draft: true, ..placement }
}

fn advice(cause: Cause) -> &'static str {
    match cause {
        Cause::OutOfScope => "Widen its scope.",
        Cause::OnlyAWarning => "Make it an error.",
        Cause::OnTrial => "Promote it.",
        Cause::Suppressed => "Review what suppressed it.",
        Cause::Baselined => "Sweep its baseline.",
        Cause::SwitchedOff => "Switch it on again.",
        Cause::TooNarrow => "Widen its matcher, and add this case to its examples.",
        Cause::NotEnforced => "Make `goldsweep check` a required step.",
        _ => "It guards this from now on.",
    }
}

/// The guidance that speaks of it already, else a skill or template that the agent worked from,
/// else the nearest instructions.
fn in_guidance(facts: &Facts<'_>, why: &str) -> Placement {
    let home_of = |file: &str| match facts.guidance.get(file).map(|document| document.kind()) {
        Some(Kind::Skill | Kind::SkillFile | Kind::Command | Kind::Subagent) => Home::Skill,
        Some(Kind::Template) => Home::Template,
        _ => Home::Instructions,
    };
    let placed = |file: &str, more: &str| {
        Placement::new(home_of(file), Some(file.to_owned()), format!("{why} {more}"))
    };
    if let Some(missed) = facts.missed_guards.iter().find(|guard| !guard.source.ends_with(".toml"))
    {
        return placed(
            &missed.source,
            match missed.cause {
                Cause::NeverRead => {
                    "The guidance exists: point to it from what the agent does read, and add no more."
                }
                Cause::Removed => "Restore what was removed.",
                _ => {
                    "The guidance exists: reword it, or make it a step that is checked, and add no twin."
                }
            },
        );
    }
    let read = facts
        .transcript
        .iter()
        .flat_map(|transcript| &transcript.entries)
        .filter(|entry| entry.is_read);
    if let Some(entry) = read.into_iter().find(|entry| home_of(&entry.path) != Home::Instructions) {
        return placed(&entry.path, "The agent worked from this file.");
    }
    let instructions = facts.guidance.of_kind(Kind::Instructions);
    let covering = instructions.filter(|(_, role)| {
        facts.candidate.instances.iter().all(|spot| path::is_within(&spot.path, &role.base))
    });
    match covering.max_by_key(|(_, role)| (role.base.len(), role.tool.is_none())) {
        Some((document, _)) => {
            placed(&document.path, "This is the nearest instruction file to the corrected code.")
        }
        None => placed("AGENTS.md", "No instruction file covers the corrected code yet."),
    }
}

/// `defined` is a name of the lesson that the repository defines.
pub(super) fn reach(candidate: &RuleCandidate, defined: Option<&str>) -> (Reach, String) {
    let own_module = candidate.imports.iter().find(|import| import.is_relative);
    match (candidate.form, defined, own_module) {
        (Form::Companion, ..) => (Reach::Local, "it rests on this repository's layout".to_owned()),
        (_, Some(name), _) => (Reach::Local, format!("`{name}` is defined in this project")),
        (_, _, Some(import)) => {
            (Reach::Local, format!("`{}` comes from a module of this project", import.local))
        }
        (Form::Other, ..) => {
            (Reach::Shared, "its reason names nothing that this project defines".to_owned())
        }
        _ => (
            Reach::Shared,
            "it names nothing that this project defines, so other projects can use it".to_owned(),
        ),
    }
}
