//! Where a lesson belongs, and whom it concerns.

use super::Transcript;
use super::idea::RuleCandidate;
use super::lesson::{Cause, Home, MissedGuard, Reach};
use super::linters::Setting;
use super::shapes::Form;
use crate::guidance::{AiLayer, Kind};
use crate::source::{path, words};

/// So many more siblings than corrections are how the repository writes it, unless the fix says not.
const MAX_SIBLINGS_PER_INSTANCE: usize = 50;

/// The same for a side issue of the fix that has no repair, or that the message does not name.
const MAX_SIBLINGS_PER_MINOR_INSTANCE: usize = 5;

/// All that decides a lesson's place.
pub(super) struct Facts<'a> {
    pub(super) idea: &'a RuleCandidate,
    pub(super) siblings: usize,
    pub(super) lapses: &'a [MissedGuard],
    pub(super) setting: Option<&'a Setting>,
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

pub(super) fn place(facts: &Facts<'_>) -> Placement {
    let Facts { idea, siblings, .. } = *facts;
    let instances = idea.instances.len();
    let nowhere = |why: &str| Placement::new(Home::Nowhere, None, why);
    let one_off = |why: &str| Placement { is_one_off: true, ..nowhere(why) };
    if let Some(lapse) = facts.lapses.iter().find(|it| it.cause.is_of_a_rule()) {
        let why = format!("A rule for this exists, so no twin is drafted. {}", advice(lapse.cause));
        return Placement::new(Home::Rule, Some(lapse.source.clone()), why);
    }
    if let Some(obstacle) = &idea.obstacle {
        let recurs = instances > 1 || facts.seen_before.is_some();
        return match recurs || facts.has_principle || !facts.lapses.is_empty() {
            true => in_guidance(facts, &format!("It takes judgement: {obstacle}.")),
            false if idea.form == Form::Other => {
                one_off(&format!("It is a one-off: {obstacle}, so no siblings were looked for."))
            }
            false => one_off(&format!("It was corrected once, and {obstacle}.")),
        };
    }
    if instances + siblings == 1 && facts.seen_before.is_none() {
        return one_off(
            "One instance with no siblings is a one-off. If it comes again, it will count.",
        );
    }
    let is_in_one_file = idea.instances.iter().all(|it| it.path == idea.instances[0].path);
    if idea.changes_definition && idea.form == Form::AddedArgument && !idea.is_named {
        return nowhere(
            "The fix gave the function this parameter, and passed it where it was needed.",
        );
    }
    if idea.changes_definition
        && siblings == 0
        && (is_in_one_file || idea.form == Form::AddedArgument)
    {
        return nowhere(
            "The fix changed a definition along with all its uses, so nothing is left to get wrong.",
        );
    }
    if siblings > MAX_SIBLINGS_PER_INSTANCE * instances && !idea.is_named {
        return nowhere(&format!(
            "The repository accepts this in {siblings} other places, and the commit message does not speak against it."
        ));
    }
    let is_backed = idea.is_named && idea.replace.is_some();
    if idea.is_minor && !is_backed && siblings > MAX_SIBLINGS_PER_MINOR_INSTANCE * instances {
        return nowhere(&format!(
            "It is a side issue of the fix, and the repository accepts it in {siblings} other places."
        ));
    }
    let placement = match facts.setting.filter(|it| it.ban.is_none() || idea.replace.is_none()) {
        Some(Setting { tool, check, file, ban }) => {
            let how = ban.map_or(format!("switch on {check}"), |list| {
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
                .map(|it| format!(" It was a one-off in {it:.10}, and has come again."));
            let places = words::count(instances + siblings, "place");
            let why = format!(
                "A pattern finds it in {places}, and not in the corrected code.{}",
                again.unwrap_or_default()
            );
            Placement::new(Home::Rule, Some(idea.id.clone()), why)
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
    let home_of = |file: &str| match facts.guidance.get(file).map(|it| it.kind()) {
        Some(Kind::Skill | Kind::SkillFile | Kind::Command | Kind::Subagent) => Home::Skill,
        Some(Kind::Template) => Home::Template,
        _ => Home::Instructions,
    };
    let placed = |file: &str, more: &str| {
        Placement::new(home_of(file), Some(file.to_owned()), format!("{why} {more}"))
    };
    if let Some(lapse) = facts.lapses.iter().find(|it| !it.source.ends_with(".toml")) {
        return placed(
            &lapse.source,
            match lapse.cause {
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
    let read = facts.transcript.iter().flat_map(|it| &it.entries).filter(|it| it.is_read);
    if let Some(entry) = read.into_iter().find(|it| home_of(&it.path) != Home::Instructions) {
        return placed(&entry.path, "The agent worked from this file.");
    }
    let instructions = facts.guidance.of_kind(Kind::Instructions);
    let covering = instructions.filter(|(_, role)| {
        facts.idea.instances.iter().all(|it| path::is_within(&it.path, &role.base))
    });
    match covering.max_by_key(|(_, role)| (role.base.len(), role.tool.is_none())) {
        Some((document, _)) => {
            placed(&document.path, "This is the nearest instruction file to the corrected code.")
        }
        None => placed("AGENTS.md", "No instruction file covers the corrected code yet."),
    }
}

/// `defined` is a name of the lesson that the repository defines.
pub(super) fn reach(idea: &RuleCandidate, defined: Option<&str>) -> (Reach, String) {
    let own_module = idea.imports.iter().find(|it| it.is_relative());
    match (idea.form, defined, own_module) {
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
