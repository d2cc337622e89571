//! Guidance that bans a named thing which nothing enforces.
//!
//! `lines` finds the bans and their `area`s, `meaning` resolves their names to `thing`s (with
//! `fragment` for what is no import), `count` scans for those, and `survey` keeps what has no `enforcers`.

mod area;
mod count;
mod enforcers;
mod fragment;
mod lines;
mod meaning;
mod packages;
mod survey;
mod thing;

pub(crate) use self::enforcers::Linters;
pub(crate) use self::fragment::Form;
use self::survey::survey;
pub(crate) use self::survey::{Ban, Guard, Survey};
pub(crate) use self::thing::{Thing, ThingKind};
use super::context::Context;
use super::review::{Review, RuleHit};
use crate::finding::{Evidence, Severity};
use crate::guidance::{AiLayer, Document};
use crate::matcher::{Hit, Identity};
use crate::repo::role::RoleKind;
use crate::rule::SourceFile;
use crate::source::{Source, words};

pub(crate) const CHECK: &str = "unenforced";

const MAX_SHOWN: usize = 3;

pub(crate) fn review(context: &Context<'_>, linters: &dyn Linters) -> Review {
    with_survey(context, linters, |Survey { bans, problems }| {
        let hits = bans.iter().zip(1..).map(|(ban, rank)| hit_on(context, ban).ranked(rank));
        Review { hits: hits.collect(), problems, ..Review::default() }
    })
}

/// Gives `work` the survey of all standing guidance.
pub(crate) fn with_survey<T>(
    context: &Context<'_>,
    linters: &dyn Linters,
    work: impl FnOnce(Survey<'_>) -> T,
) -> T {
    let (settings, own_layer) = (&context.set.settings, std::cell::OnceCell::new());
    let read = || AiLayer::of(context.tree, &settings.guidance, settings.limits.max_file_size);
    let layer = context.outcome.ai_layer.as_ref().unwrap_or_else(|| own_layer.get_or_init(read));
    work(survey(context, &context.standing_guidance(layer), linters))
}

impl Ban<'_> {
    /// Its counts, as a sentence.
    pub(crate) fn counts(&self) -> String {
        let today = words::count(self.today, "use");
        match &self.written {
            Some((commit, Some(then))) => {
                format!("{today} today, and {then} when the line was written on {}.", commit.day())
            }
            _ => format!("{today} today."),
        }
    }
}

pub(crate) fn line_at(document: &Document, offset: usize) -> usize {
    document.source.as_ref().map_or(1, |source| source.position(offset).line)
}

fn hit_on(context: &Context<'_>, ban: &Ban<'_>) -> RuleHit {
    let names: Vec<_> = ban.names().iter().map(|name| format!("`{name}`")).collect();
    let names = names.join(", ");
    let uses = count::distinct(ban.guards.iter().flat_map(|guard| &guard.uses));
    let mut files: Vec<_> =
        uses.iter().map(|it| (it.path.as_str(), it.location.start.line)).collect();
    let is_test =
        |file: &str| context.repo.role(file).is_ok_and(|role| role.kind == RoleKind::Test);
    let in_tests = count::in_tests(&context.repo, &uses);
    files.dedup_by_key(|place| place.0);
    let mut evidence = Vec::new();
    let scope = ban.guards.first().map(|guard| guard.files.join("`, `")).unwrap_or_default();
    let scope =
        if scope.is_empty() { "the whole repository".to_owned() } else { format!("`{scope}`") };
    evidence.push(Evidence::new(match files.len() {
        0 => format!("Counted in {scope}."),
        count => format!(
            "Counted in {scope}: {}, with {in_tests} of the uses in tests.",
            words::count(count, "file")
        ),
    }));
    let at = |message: &str, file: &str, line| Evidence {
        message: message.to_owned(),
        path: Some(file.to_owned()),
        line,
    };
    let mut left_out: Vec<_> =
        ban.guards.iter().flat_map(|guard| &guard.exclude).map(String::as_str).collect();
    left_out.extend(ban.guards.iter().flat_map(|guard| &guard.exempt).map(String::as_str));
    if !left_out.is_empty() {
        let list = words::one_line(&left_out.join(", "), 200);
        evidence.push(Evidence::new(format!("Not counted: {list}")));
    }
    files.sort_by_key(|(file, _)| is_test(file));
    evidence
        .extend(files.iter().take(MAX_SHOWN).map(|&(file, line)| at("A use.", file, Some(line))));
    if let Some((commit, then)) = &ban.written {
        let gap = if then.is_none() { ", whose code cannot be compared" } else { "" };
        evidence.push(Evidence::new(format!("The line is from commit {:.10}{gap}.", commit.id)));
    }
    for (document, span) in ban.repeats.iter().take(MAX_SHOWN) {
        evidence.push(at(
            "This line says the same.",
            &document.path,
            Some(line_at(document, span.start)),
        ));
    }
    for id in ban.guards.iter().filter_map(|guard| guard.on_trial.as_ref()) {
        evidence.push(Evidence::new(format!(
            "`{id}` finds it, and is on trial: `goldsweep promote {id}`."
        )));
    }
    let hit = Hit {
        message: Some(format!("Nothing enforces this ban on {names}: {}", ban.counts())),
        identity: Identity::Text(names),
        ceiling: (ban.today == 0).then_some(Severity::Note),
        evidence,
        ..Hit::at(ban.line.clone())
    };
    let file = SourceFile {
        name: ban.document.path.to_string(),
        path: Some(ban.document.path.clone()),
        is_built_in: false,
        source: Source::new(ban.document.text()).into(),
    };
    RuleHit::in_file(file, hit)
}
