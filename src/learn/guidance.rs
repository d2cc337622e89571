//! Drafts trial rules from the bans in guidance that nothing enforces.

use std::collections::HashSet;
use std::path::Path;

use serde::Serialize;
use serde_json::json;

use crate::finding::Problem;
use crate::health::unenforced::{self, Ban, Guard, ThingKind};
use crate::retire::LintSettings;
use crate::rule::{self, DRAFT_DIR, Definition};
use crate::scan::{Outcome, Verdict};
use crate::session::{Failure, Session};
use crate::source::{secrets, words};
use crate::tree::{self, limits};
use crate::{health, repair, store};

#[derive(Serialize)]
pub(crate) struct Drafted {
    version: u64,
    /// The worst first.
    bans: Vec<Source>,
    #[serde(serialize_with = "crate::report::json::write_problems")]
    pub(crate) problems: Vec<Problem>,
}

/// A line of guidance, and what became of it.
#[derive(Serialize)]
struct Source {
    path: String,
    line: usize,
    text: String,
    today: usize,
    then: Option<usize>,
    #[serde(skip)]
    counts: String,
    drafts: Vec<Draft>,
}

#[derive(Serialize)]
struct Draft {
    id: String,
    names: Vec<String>,
    /// `None` if there is no draft.
    file: Option<String>,
    /// Why there is none, or why the file was not written.
    note: Option<String>,
}

/// Writes the drafts to `out`, or else to the project's own folder for them. None is overwritten.
pub(crate) fn from_guidance(session: &Session, out: Option<&Path>) -> Result<Drafted, Failure> {
    let (gate, outcome) = (session.gate(), Outcome::default());
    let context = health::Context::new(&gate, &session.tree, &outcome, true);
    let settings = LintSettings::of(&session.set, &context.repo);
    unenforced::with_survey(&context, &settings, |survey| {
        let mut writer = Writer { session, out, taken: HashSet::new() };
        let bans = survey.bans.iter().map(|ban| writer.source(ban)).collect::<Result<_, _>>()?;
        let problems = [&survey.problems[..], session.tree.problems()].concat();
        Ok(Drafted { version: 1, bans, problems })
    })
}

struct Writer<'a> {
    session: &'a Session,
    out: Option<&'a Path>,
    taken: HashSet<String>,
}

impl Writer<'_> {
    fn source(&mut self, ban: &Ban<'_>) -> Result<Source, Failure> {
        let (path, line) =
            (ban.document.path.to_string(), unenforced::line_at(ban.document, ban.line.start));
        let passage = ban.document.text().get(ban.passage.clone()).unwrap_or_default();
        let text = words::one_line(&passage.replace("**", ""), 500);
        let drafts = ban.guards.iter().map(|guard| self.draft(guard, &path, &text));
        let drafts = drafts.collect::<Result<_, _>>()?;
        Ok(Source {
            path,
            line,
            text,
            today: ban.today,
            then: ban.then(),
            counts: ban.counts(),
            drafts,
        })
    }

    fn draft(&mut self, guard: &Guard, document: &str, text: &str) -> Result<Draft, Failure> {
        let names = guard.names.clone();
        if let Some(id) = &guard.on_trial {
            let note = format!("`{id}` is on trial for it: `goldsweep promote {id}`");
            return Ok(Draft { id: id.clone(), names, file: None, note: Some(note) });
        }
        let id = self.free_id(guard);
        let (file, note) = match self.proved(&definition(&id, guard, document, text)) {
            Ok(rule) => self.save(&id, &rule).map(|(file, note)| (Some(file), note))?,
            Err(why) => (None, Some(why.to_owned())),
        };
        Ok(Draft { id, names, file, note })
    }

    fn free_id(&mut self, guard: &Guard) -> String {
        let thing = &guard.things[0];
        let name = match (thing.kind, &guard.names[0]) {
            (ThingKind::Package, _) => &thing.from,
            (_, statement) if statement.contains(' ') => &thing.name,
            (_, name) => name,
        };
        let parts: Vec<_> = words::of_name(name).take(8).map(str::to_lowercase).collect();
        let stem = match parts.is_empty() {
            true => "no-operator".to_owned(),
            false => format!("no-{}", parts.join("-")),
        };
        let ids =
            (1..).map(|number| if number == 1 { stem.clone() } else { format!("{stem}-{number}") });
        let mut free = ids.filter(|id| !self.session.set.known_ids.contains(id));
        free.find(|id| self.taken.insert(id.clone())).unwrap_or(stem.clone())
    }

    /// The text of the rule's file, if that very text loads and passes its examples.
    fn proved(&self, definition: &Definition) -> Result<String, &'static str> {
        let text = definition.to_toml();
        if secrets::holds(&text) {
            return Err("its draft would show a credential");
        }
        let rule = rule::check_rule_text(&text, &self.session.project.builtins);
        let rule = rule.map_err(|_| "its draft does not load")?;
        let passes =
            |example| repair::run_example(&self.session.set, &rule, example) == Verdict::Pass;
        rule.examples.iter().all(passes).then_some(text).ok_or("its draft fails its own examples")
    }

    /// The path that a person would type, and a note if the file holds something else.
    fn save(&self, id: &str, text: &str) -> Result<(String, Option<String>), Failure> {
        let root = &self.session.project.root.folder;
        let shown = self.out.unwrap_or(Path::new(DRAFT_DIR)).join(format!("{id}.toml"));
        let location = if self.out.is_some() { shown.clone() } else { root.join(&shown) };
        if self.out.is_none() {
            store::ensure_inside(root, &location)?;
        }
        let is_same = match tree::read_file(&location, limits::USER_INPUT) {
            Ok(bytes) => bytes == text.as_bytes(),
            Err(_) => store::create(&location, text.as_bytes()).map(|()| true)?,
        };
        let note = "kept as it is, though it differs from the new draft; delete it to have that";
        Ok((shown.display().to_string(), (!is_same).then(|| note.to_owned())))
    }
}

fn definition(id: &str, guard: &Guard, document: &str, text: &str) -> Definition {
    let names: Vec<_> = guard.names.iter().map(|name| format!("`{name}`")).collect();
    let names = names.join(" or ");
    let verb = if guard.table == "imports" { "import" } else { "use" };
    let message = match &guard.advice {
        Some(advice) => format!("Use `{advice}` instead of {names}."),
        None => format!("Do not {verb} {names}."),
    };
    let (bad, mut good): (Vec<_>, Vec<_>) = guard
        .things
        .iter()
        .map(|thing| thing.examples(guard.is_called, guard.is_in_handlers))
        .unzip();
    good.dedup();
    let repair = guard.successor.as_ref().map(|(name, file)| {
        json!({"replace": name.replace('$', "\\$"), "import": {"name": name.split(['.', ':']).next(), "from": file}})
    });
    let exempt: Vec<_> =
        guard.exempt.iter().map(|file| format!("/{}", globset::escape(file))).collect();
    let reason = "The banned name, or what replaces it, is made here.";
    // `[imports]` tells the language by the path, which must then lie in the rule's scope.
    let place = |code: String| match guard.table == "imports" {
        true => json!({"path": guard.host, "code": code}),
        false => json!(code),
    };
    let [bad, good] = [bad, good].map(|all| all.into_iter().map(place).collect::<Vec<_>>());
    Definition::from(json!({
        "id": id,
        "message": message.replace('$', "\\$"),
        "rationale": text,
        "status": "trial",
        "files": (!guard.files.is_empty()).then_some(&guard.files),
        "exclude": (!guard.exclude.is_empty()).then_some(&guard.exclude),
        "provenance": [document],
        guard.table.as_str(): guard.matcher,
        "repair": repair,
        "examples": {"bad": bad, "good": good},
        "exemption": (!exempt.is_empty()).then(|| json!([{"files": exempt, "reason": reason}])),
    }))
}

pub(crate) fn text(drafted: &Drafted) -> String {
    let mut lines = Vec::new();
    for ban in &drafted.bans {
        lines.push(format!("{}:{}  {}", ban.path, ban.line, words::one_line(&ban.text, 100)));
        lines.push(format!("  {}", ban.counts));
        lines.extend(ban.drafts.iter().map(|draft| match (&draft.file, &draft.note) {
            (Some(file), None) => format!("  Draft: {file}"),
            (Some(file), Some(note)) => format!("  Draft: {file} ({note})"),
            (None, note) => format!("  No draft: {}.", note.as_deref().unwrap_or_default()),
        }));
    }
    let drafts = drafted.bans.iter().flat_map(|ban| &ban.drafts);
    lines.push(match drafts.filter(|draft| draft.file.is_some()).count() {
        _ if drafted.bans.is_empty() => {
            "No unenforced ban was found. Only plain bans of a name in backticks are read, so \
            write the rules for other sentences yourself."
                .to_owned()
        }
        0 => "Nothing was drafted.".to_owned(),
        count => format!("{}. Judge each with `goldsweep try FILE`.", words::count(count, "draft")),
    });
    lines.iter().map(|line| words::printable_line(line) + "\n").collect()
}
