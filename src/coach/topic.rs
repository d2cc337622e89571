//! What a finding is about, and when two are the same lesson.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use crate::ledger::Event;
use crate::ledger::vocabulary::{FALSE_ALARM, NO_SKILL};
use crate::prose;
use crate::source::words;

/// Those who see work after every check has passed.
const LATE_FINDERS: &str = "user acceptance incident";
/// A word that starts more groups than this says nothing about which one a finding joins.
const MAX_GROUPS_PER_WORD: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Topic<'a> {
    FalseAlarm {
        rule: &'a str,
    },
    /// The rule should have caught it.
    Missed {
        rule: &'a str,
    },
    /// The skill is `none` when no guidance was named.
    Guidance {
        skill: &'a str,
        category: &'a str,
    },
    /// It names no rule or skill, but this code.
    Code {
        name: &'a str,
    },
    /// Nobody classed it, as with a review comment. Only its words tell.
    Wording,
}

impl<'a> Topic<'a> {
    pub(super) fn of(finding: &'a Event) -> Self {
        if finding.text("rule").or(finding.text("skill")).is_none()
            && let Some(name) = code_of(finding)
        {
            return Self::Code { name };
        }
        match (finding.text("rule"), finding.text("skill"), finding.text("category")) {
            (Some(rule), _, Some(FALSE_ALARM)) => Self::FalseAlarm { rule },
            (Some(rule), ..) => Self::Missed { rule },
            (None, None, None) => Self::Wording,
            (None, skill, category) => Self::Guidance {
                skill: plain_name(skill.unwrap_or(NO_SKILL)),
                category: category.unwrap_or("other"),
            },
        }
    }
}

/// The name with which a finding's first code span starts: `os.getenv` of `os.getenv("A")`.
pub(super) fn code_of(finding: &Event) -> Option<&str> {
    let text = finding.text("finding")?;
    lazy_regex::regex_captures!(r"\A[^`]*`\.?([A-Za-z_](?:\w|\.\w|::\w){2,})[^`]*`", text)
        .map(|found| found.1)
}

/// Orchestra spells a skill in several ways.
pub(super) fn plain_name(name: &str) -> &str {
    let name = name.strip_prefix("orchestra:").unwrap_or(name);
    match name.strip_suffix("/SKILL.md") {
        Some(folder) => crate::source::path::file_name(folder),
        None => name.strip_prefix("skills/").unwrap_or(name),
    }
}

/// A high or medium finding against the work.
pub(super) fn is_serious(finding: &Event) -> bool {
    finding.kind() == "finding"
        && finding.text("severity") != Some("low")
        && finding.text("category") != Some(FALSE_ALARM)
}

pub(super) fn is_escape(finding: &Event) -> bool {
    is_serious(finding)
        && finding.text("found_by").is_some_and(|who| words::is_among(LATE_FINDERS, who))
}

/// An escape counts double.
pub(super) fn weight(findings: &[&Event]) -> usize {
    let of = |finding: &&Event| {
        let severity = match finding.text("severity") {
            Some("high") => 5,
            Some("medium") => 2,
            _ => usize::from(finding.kind() == "finding"),
        };
        severity << usize::from(is_escape(finding))
    };
    findings.iter().map(of).sum()
}

/// A finding without a run belongs to its day.
pub(super) fn run_of(event: &Event) -> String {
    event.text("run").map_or_else(|| event.day().to_string(), str::to_owned)
}

pub(super) fn count_runs(events: &[&Event]) -> usize {
    events.iter().map(|event| run_of(event)).collect::<HashSet<_>>().len()
}

/// `findings` by lesson, each group in the order given.
pub(super) fn groups<'a>(findings: &[&'a Event]) -> Vec<Vec<&'a Event>> {
    let mut by_topic: BTreeMap<_, Vec<_>> = BTreeMap::new();
    findings
        .iter()
        .for_each(|&finding| by_topic.entry(Topic::of(finding)).or_default().push(finding));
    // A comment that alone names its code may still be worded like others.
    by_topic.retain(|topic, group| match topic {
        Topic::Code { .. } => group.len() > 1 || group[0].text("category").is_some(),
        other => *other != Topic::Wording,
    });
    let mut unclassed = findings.to_vec();
    unclassed.retain(|finding| !by_topic.contains_key(&Topic::of(finding)));
    by_topic.into_values().chain(by_wording(&unclassed)).collect()
}

/// A test for more findings of the same lesson as any of `findings`.
pub(super) fn likeness<'a>(findings: &[&'a Event]) -> impl Fn(&Event) -> bool + use<'a> {
    let topics: BTreeSet<_> = findings.iter().map(|&finding| Topic::of(finding)).collect();
    let unclassed = findings.iter().filter(|finding| Topic::of(finding) == Topic::Wording);
    let wordings: Vec<_> = unclassed.map(|finding| telling_words(finding)).collect();
    move |finding| match Topic::of(finding) {
        Topic::Wording => {
            let own = telling_words(finding);
            wordings.iter().any(|theirs| are_alike(&own, theirs))
        }
        topic => topics.iter().any(|known| *known == topic),
    }
}

/// Each finding joins the first group whose first finding it is like, so that groups do not drift.
fn by_wording<'a>(findings: &[&'a Event]) -> Vec<Vec<&'a Event>> {
    let mut groups: Vec<(BTreeSet<String>, Vec<&Event>)> = Vec::new();
    let mut by_word: HashMap<String, Vec<usize>> = HashMap::new();
    for &finding in findings {
        let own = telling_words(finding);
        let lists = own.iter().filter_map(|word| by_word.get(word));
        let (rare, common): (Vec<_>, Vec<_>) =
            lists.partition(|list| list.len() <= MAX_GROUPS_PER_WORD);
        let mut sharing = rare.iter().flat_map(|list| list.iter().copied()).collect::<Vec<_>>();
        sharing.sort_unstable();
        // A group appears once for each rare word that it shares, which rules most out at no cost.
        let may_be_alike = |same: &&[usize]| (same.len() + common.len()) * 2 >= own.len();
        let mut likely = sharing.chunk_by(|a, b| a == b).filter(may_be_alike).map(|same| same[0]);
        match likely.find(|&index| are_alike(&own, &groups[index].0)) {
            Some(index) => groups[index].1.push(finding),
            None => {
                own.iter()
                    .for_each(|word| by_word.entry(word.clone()).or_default().push(groups.len()));
                groups.push((own, vec![finding]));
            }
        }
    }
    groups.into_iter().map(|group| group.1).collect()
}

fn telling_words(finding: &Event) -> BTreeSet<String> {
    prose::topic_words(finding.text("finding").unwrap_or_default())
}

/// At least two words, and half of all that either has, are shared.
fn are_alike(a: &BTreeSet<String>, b: &BTreeSet<String>) -> bool {
    let shared = a.intersection(b).count();
    shared >= 2 && shared * 2 >= a.len() + b.len() - shared
}
