//! `--since` and `--staged`: the base of a change, and the policy that held there.

use super::{Failure, Session};
use crate::finding::{Problem, ProblemKind};
use crate::gate::{Baseline, Change, Gate, Policy, WEAKENED};
use crate::git::{BaseError, Git, GitError};
use crate::retire::Retirer;
use crate::rule::{self, BASELINE_FILE, Folder, RULE_DIR, Rule, RuleSet};
use crate::scan::Outcome;
use crate::source::{RelPath, path};
use crate::tree::CONFIG_FILE;

#[derive(Clone, Copy)]
pub(crate) struct ChangeRequest<'a> {
    /// The revision that HEAD left. Without it, the change is what is staged.
    pub(crate) since: Option<&'a str>,
    /// A reviewer has agreed to the weakenings.
    pub(crate) accepts_policy_change: bool,
}

/// What the change introduced, and the base's rule that reviewed its policy, if one did.
pub(super) fn check_change(
    session: &Session,
    gate: Gate<'_>,
    baseline: &Baseline,
    request: ChangeRequest<'_>,
) -> Result<(Outcome, Option<Rule>), Failure> {
    let (git, rules) = (session.project.git()?, &session.selection);
    let base = match request.since {
        Some(revision) => Some(git.merge_base(revision).map_err(|error| missing(git, error))?),
        None => git.commit_id("HEAD")?,
    };
    let change = Change::new(git, base.as_deref(), &session.tree)?;
    let project = &session.project;
    let all_rules = rules.configured();
    let stored = Folder::Stored(&change.base);
    let loaded = project
        .load_from(stored, &all_rules)
        .and_then(|set| session.reactivated(set, &change.base));
    let mut outcome = change.introduced(gate, baseline, loaded.as_ref().ok());
    let Some(base) = base.filter(|_| request.since.is_some()) else { return Ok((outcome, None)) };

    let (mut base_set, base_baseline) = match loaded
        .and_then(|set| Ok((set, Baseline::load(stored)?)))
    {
        Ok(loaded) => loaded,
        // The gate fails at such a base anyway, and the change that fixes it must pass.
        Err(failure) => {
            let message = format!(
                "the change was not checked for weakened rules, since those of the base do not load: {}",
                failure.first_message()
            );
            outcome.add_problems([Problem::general(ProblemKind::NoBasePolicy, message)]);
            return Ok((outcome, None));
        }
    };
    let is_asked_for =
        |rule: &&Rule| rules.select.is_empty() || rule::is_selected_by(&rules.select, rule);
    let Some(rule) = base_set.review(WEAKENED).filter(is_asked_for) else {
        return Ok((outcome, None));
    };
    let former_root = former_root(session, git, &base)?;
    let full_set = (!rules.select.is_empty())
        .then(|| session.reactivated(project.load(&all_rules)?, &session.tree))
        .transpose()?;
    let head = Gate { set: full_set.as_ref().unwrap_or(gate.set), reviewed: None, ..gate };
    let nothing = Outcome::default();
    let retirer = Retirer::new(&session.collector, &head, &session.tree, &nothing);
    let policy = Policy {
        change: &change,
        base: &base_set,
        base_baseline: &base_baseline,
        head,
        confirm: &|rule| retirer.confirm(rule),
        head_baseline: &session.baseline()?,
        is_adoption: former_root.is_none() && !has_policy(&base_set, &base_baseline),
        former_root,
    };
    policy.review(rule, request.accepts_policy_change, &mut outcome);
    let id = rule.id.clone();
    Ok((outcome, base_set.rules.extract_if(.., |rule| rule.id == id).next()))
}

fn has_policy(set: &RuleSet, baseline: &Baseline) -> bool {
    set.settings.file.is_some()
        || baseline.exists()
        || set.rules.iter().any(|it| it.file.path.is_some())
}

/// Adding or deleting a config moves the root, and so swaps the whole policy.
fn former_root(session: &Session, git: &Git, base: &str) -> Result<Option<String>, GitError> {
    let start = session.project.start.strip_prefix(git.top()).map(RelPath::from_native);
    let Some(start) = start.ok().filter(|start| !start.is_empty()) else { return Ok(None) };
    let has = |folder: &str, name: &str| -> Result<bool, GitError> {
        let file = path::join(folder, name).unwrap_or_default();
        Ok(git.object_at(base, &file)?.is_some())
    };
    let mut former = "";
    for folder in std::iter::once(start.as_str()).chain(path::ancestors(&start)) {
        if has(folder, CONFIG_FILE)? {
            former = folder;
            break;
        }
    }
    let has_moved = former != git.prefix().trim_end_matches('/')
        && (has(former, CONFIG_FILE)? || has(former, RULE_DIR)? || has(former, BASELINE_FILE)?);
    Ok(has_moved.then(|| if former.is_empty() { "." } else { former }.to_owned()))
}

fn missing(git: &Git, error: BaseError) -> Failure {
    let deepen = if matches!(git.is_shallow(), Ok(true)) { " --unshallow" } else { "" };
    let help = match &error {
        BaseError::Git(error) => error.help().to_owned(),
        BaseError::Unrelated(_) => "Name the branch that this one will be merged into.".to_owned(),
        BaseError::Unknown(name) | BaseError::Shallow(name) => {
            let what = match name.strip_prefix("origin/") {
                Some(branch) => format!(" {branch}:refs/remotes/origin/{branch}"),
                None if matches!(error, BaseError::Shallow(_)) || name.contains(['~', '^']) => {
                    String::new()
                }
                None if name.len() >= 40 => format!(" {name}"),
                None => format!(" {name}:{name}"),
            };
            format!(
                "Run `git fetch{deepen} origin{what}`. In GitHub Actions, check out with `fetch-depth: 0`."
            )
        }
    };
    Failure::new(error.to_string(), help)
}
