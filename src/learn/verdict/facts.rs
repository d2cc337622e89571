//! What `test`, `check`, `replay` and `audit` would say of a draft.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::finding::{Evidence, Finding, Problem, ProblemKind};
use crate::health::inclusion::Profile;
use crate::health::overfit;
use crate::health::redundant::by_rule;
use crate::health::redundant::observed::Sightings;
use crate::learn::{Context, replay};
use crate::matcher::Needs;
use crate::repair;
use crate::repo::Repo;
use crate::repo::role::RoleKind;
use crate::rule::Rule;
use crate::scan::{self, Options, Paths};
use crate::session::{Failure, Session};
use crate::source::words;
use crate::tree::limits;

const SAMPLE: usize = 5;
const MAX_CODE_CHARS: usize = 100;
/// How far back history goes, unless more is asked for.
const COMMITS: usize = 200;
/// How many of those are scanned for a rule that spans files.
const WHOLE_SCANS: usize = 3;

/// The first that applies.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Verdict {
    Failing,
    Overfitted,
    /// Some of its files could not be checked.
    Unchecked,
    Untested,
    /// It reads no file here.
    Idle,
    Redundant,
    #[default]
    Ready,
}

#[derive(Default, Serialize)]
pub(crate) struct Judged {
    version: u64,
    pub(super) rule: String,
    pub(super) file: String,
    pub(crate) verdict: Verdict,
    pub(super) examples: Examples,
    pub(super) matches: Matches,
    /// `None` where there are no commits.
    pub(super) history: Option<History>,
    pub(super) overfit: Vec<Overfit>,
    pub(super) overlap: Vec<Overlap>,
    /// It judges changes, and so reads no file by itself.
    #[serde(skip)]
    pub(super) is_for_diffs: bool,
    /// What to do, the most pressing first.
    pub(super) next: Vec<String>,
    #[serde(serialize_with = "crate::report::json::write_problems")]
    pub(crate) problems: Vec<Problem>,
}

#[derive(Default, Serialize)]
pub(super) struct Examples {
    pub(super) bad: usize,
    pub(super) good: usize,
    pub(super) failures: Vec<FailedExample>,
}

#[derive(Serialize)]
pub(super) struct FailedExample {
    pub(super) line: usize,
    pub(super) verdict: &'static str,
    pub(super) message: String,
    pub(super) code: String,
    pub(super) help: &'static str,
}

#[derive(Default, Serialize)]
pub(super) struct Matches {
    pub(super) count: usize,
    pub(super) files: usize,
    pub(super) files_read: usize,
    pub(super) in_tests: usize,
    /// In fixtures, vendored code and generated files.
    pub(super) in_foreign_code: usize,
    pub(super) repairable: usize,
    /// Why the first match that the rule's repair does not fit has none.
    pub(super) declined_repair: Option<String>,
    pub(super) sample: Vec<Match>,
}

#[derive(Serialize)]
pub(super) struct Match {
    pub(super) path: String,
    pub(super) line: usize,
    pub(super) code: String,
}

#[derive(Serialize)]
pub(super) struct History {
    pub(super) commits: usize,
    pub(super) commits_scanned: usize,
    pub(super) introduced: usize,
    pub(super) fixed: usize,
    pub(super) stayed: usize,
    /// The folders in which violations stay, though they were fixed elsewhere.
    pub(super) possible_exceptions: BTreeMap<String, usize>,
}

#[derive(Serialize)]
pub(super) struct Overfit {
    pub(super) line: usize,
    pub(super) message: String,
    pub(super) is_guess: bool,
    pub(super) evidence: Vec<Evidence>,
}

#[derive(Serialize)]
pub(super) struct Overlap {
    pub(super) rule: String,
    pub(super) relation: Relation,
    /// How many of the draft's matches the other rule reports too.
    pub(super) shared: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Relation {
    /// Proved: the other rule reports wherever the draft does.
    CoveredBy,
    /// Proved the other way round.
    Covers,
    /// Observed in today's matches.
    Shares,
}

pub(super) fn gather(
    session: &Session,
    rule: &Rule,
    since: Option<&str>,
    progress: &(dyn Fn(usize) + Sync),
) -> Result<Judged, Failure> {
    let gate = session.gate();
    let mut outcome = gate.findings_with(&session.tree, &[rule]);
    session.complete_repairs(&mut outcome, false);
    let files_read = outcome.summary.get("files").copied().unwrap_or(0);
    let judgement = overfit::of_rule(&gate, &session.tree, rule);
    let overfit = judgement.hits.into_iter().map(|hit| Overfit {
        line: rule.file.source.position(hit.span.start).line,
        message: hit.message.unwrap_or_default(),
        is_guess: hit.ceiling.is_some(),
        evidence: hit.evidence.into_iter().take(SAMPLE).collect(),
    });
    outcome.add_problems(judgement.problems);
    let history = history(session, rule, since, progress, &mut outcome.problems)?;
    Ok(Judged {
        version: 1,
        rule: rule.id.clone(),
        examples: examples(session, rule),
        matches: Matches { files_read, ..matches(session, &outcome.findings) },
        history,
        overfit: overfit.collect(),
        overlap: overlap(session, rule, &outcome.findings),
        is_for_diffs: rule.matcher.check().needs() == Needs::Diff,
        problems: outcome.problems,
        ..Judged::default()
    })
}

fn examples(session: &Session, rule: &Rule) -> Examples {
    let failures = rule.examples.iter().filter_map(|example| {
        let (verdict, message, help) =
            repair::run_example(&session.set, rule, example).failure()?;
        let code = example.input.files.first().map_or("", |file| &file.1);
        let line = rule.file.source.position(example.span.start).line;
        Some(FailedExample {
            line,
            verdict,
            message,
            code: words::one_line(code, MAX_CODE_CHARS),
            help,
        })
    });
    let bad = rule.examples.iter().filter(|example| example.is_bad).count();
    Examples { bad, good: rule.examples.len() - bad, failures: failures.collect() }
}

fn matches(session: &Session, findings: &[Finding]) -> Matches {
    let repo = Repo::new(&session.tree, &session.cache);
    let by_file: Vec<_> = findings.chunk_by(|a, b| a.path == b.path).collect();
    let count_in = |holds: &dyn Fn(&str) -> bool| {
        by_file.iter().filter(|same| holds(&same[0].path)).map(|same| same.len()).sum()
    };
    // From files all over the repository, and only then more from the same.
    let spread = by_file.iter().step_by(by_file.len().div_ceil(SAMPLE).max(1)).map(|same| &same[0]);
    let more = by_file.iter().flat_map(|same| &same[1..]);
    let mut sample: Vec<_> = spread.chain(more).take(SAMPLE).collect();
    sample.sort_by_key(|finding| (&finding.path, finding.location.start));
    let shown = |finding: &Finding| {
        let source = session.tree.text_of(&finding.path, limits::CHECKED_FILE);
        let span = &finding.location.span;
        let code = (*span != (0..0)).then(|| source.shown(source.lines_around(span.clone())));
        Match {
            path: finding.path.to_string(),
            line: finding.location.start.line,
            code: words::one_line(code.as_deref().unwrap_or(&finding.message), MAX_CODE_CHARS),
        }
    };
    Matches {
        count: findings.len(),
        files: by_file.len(),
        files_read: 0,
        in_tests: count_in(&|file| repo.role(file).is_ok_and(|role| role.kind == RoleKind::Test)),
        in_foreign_code: count_in(&|file| {
            repo.is_fixture_or_vendored(file) == Ok(true) || repo.is_generated(file) == Ok(true)
        }),
        repairable: findings.iter().filter(|finding| finding.repair.is_some()).count(),
        declined_repair: findings.iter().find_map(|finding| finding.declined_repair.clone()),
        sample: sample.into_iter().map(shown).collect(),
    }
}

fn history(
    session: &Session,
    rule: &Rule,
    since: Option<&str>,
    progress: &(dyn Fn(usize) + Sync),
    problems: &mut Vec<Problem>,
) -> Result<Option<History>, Failure> {
    if since.is_none() && session.project.root.git.is_none() {
        return Ok(None);
    }
    let (git, recent) = (session.project.git()?, format!("HEAD~{COMMITS}"));
    if since.is_none() && git.commit_id("HEAD")?.is_none() {
        return Ok(None);
    }
    let context = Context::new(&session.project, &session.set, Some(session.today))?;
    let replay = match since {
        Some(_) => replay::replay(context, rule, since, progress)?,
        None => {
            let since = git.commit_id(&recent)?;
            replay::sampled(context, rule, since.as_deref(), WHOLE_SCANS, progress)?
        }
    };
    // A gap in the past hides nothing of today.
    if let Some(first) = replay
        .problems
        .iter()
        .find(|it| it.kind != ProblemKind::MissingSymbol && it.kind.fails_run())
    {
        let message = format!("its history is incomplete: {}", first.message);
        problems.push(Problem {
            kind: ProblemKind::LimitedHistory,
            message,
            path: first.path.clone(),
        });
    }
    let all = replay.fixed.iter().chain(&replay.stayed);
    Ok(Some(History {
        commits: replay.commits,
        commits_scanned: replay.commits_scanned,
        introduced: all.filter(|violation| violation.introduced.is_some()).count(),
        fixed: replay.fixed.len(),
        stayed: replay.stayed.len(),
        possible_exceptions: if replay.fixed.is_empty() {
            BTreeMap::new()
        } else {
            replay.possible_exceptions
        },
    }))
}

fn overlap(session: &Session, rule: &Rule, findings: &[Finding]) -> Vec<Overlap> {
    let mut others = by_rule::in_force(&session.set);
    others.retain(|other| other.id != rule.id && other.table != "builtin");
    // A finding about a whole file shows nothing about what a rule saw in it.
    let is_placed = |finding: &&Finding| finding.location.span != (0..0);
    let paths = Paths(findings.iter().filter(is_placed).map(|it| it.path.to_string()).collect());
    let options = Options { paths: Some(&paths), ..Options::new(&session.cache) };
    let theirs = match paths.0.is_empty() || others.is_empty() {
        true => Vec::new(),
        false => scan::scan_with(&session.tree, &session.set, &others, options).findings,
    };
    let own = Profile::of(rule, session.today);
    let compare = |other: &&Rule| {
        let seen = Sightings::of(theirs.iter().filter(is_placed).filter(|it| it.rule == other.id));
        let shared =
            findings.iter().filter(is_placed).filter(|&it| seen.misses(&[it]).is_none()).count();
        let profile = (other.table == rule.table).then(|| Profile::of(other, session.today));
        let relation = match profile {
            Some(wide) if own.is_within(&wide).is_ok() => Relation::CoveredBy,
            Some(narrow) if narrow.is_within(&own).is_ok() => Relation::Covers,
            _ if shared > 0 => Relation::Shares,
            _ => return None,
        };
        Some(Overlap { rule: other.id.clone(), relation, shared })
    };
    let mut all: Vec<_> = others.iter().filter_map(compare).collect();
    all.sort_by_key(|overlap| (overlap.relation, std::cmp::Reverse(overlap.shared)));
    all
}
