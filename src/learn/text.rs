//! What `learn` and `replay` say to people.

use super::lesson::{FileKind, Home, Lesson, Spot, Study};
use super::mine::Mined;
use super::replay::{Moment, Replay, Violation};
use crate::source::words::{count, printable_line};

const MAX_LISTED: usize = 10;
const MAX_MINED: usize = 20;
const BAR_WIDTH: usize = 30;

fn finish(lines: &[String]) -> String {
    lines.iter().map(|line| printable_line(line.trim_end()) + "\n").collect()
}

fn list<T>(lines: &mut Vec<String>, items: &[T], most: usize, show: impl Fn(&T) -> String) {
    lines.extend(items.iter().take(most).map(|item| format!("    {}", show(item))));
    if items.len() > most {
        lines.push(format!("    and {} more", items.len() - most));
    }
}

pub(crate) fn study(study: &Study) -> String {
    let mut lines = Vec::new();
    for lesson in &study.lessons {
        describe(&mut lines, lesson);
        lines.push(String::new());
    }
    let drafts = study
        .lessons
        .iter()
        .flat_map(|lesson| &lesson.files)
        .filter(|file| file.kind == FileKind::Rule)
        .count();
    let commits = if study.fixes.len() == 1 {
        "1 fix".to_owned()
    } else {
        format!("{} fixes", study.fixes.len())
    };
    lines.push(format!(
        "{} and {} from {commits} to {}.",
        count(study.lessons.len(), "lesson"),
        count(drafts, "draft"),
        count(study.files_compared, "source file")
    ));
    if study.is_feature {
        lines.push("The change mostly adds code, so only what its subject says that it replaces counts as corrected.".to_owned());
    } else if study.lessons.is_empty() {
        lines.push(
            "Nothing changed but formatting, comments or files that are left out.".to_owned(),
        );
    } else if study.other_edits > 0 {
        lines.push(format!("Set aside as incidental: {}.", count(study.other_edits, "edit")));
    }
    finish(&lines)
}

fn describe(lines: &mut Vec<String>, lesson: &Lesson) {
    let spot = |spot: &Spot| format!("{}:{}  {}", spot.path, spot.line, spot.text);
    lines.push(format!("{}: {}", lesson.id, lesson.summary));
    if let Some((before, after)) = lesson.before.as_ref().zip(lesson.after.as_ref()) {
        lines.push(format!("  Pattern: {before}  ->  {after}"));
    }
    lines.push(format!("  Seen in {}:", count(lesson.instances.len(), "place")));
    list(lines, &lesson.instances, 3, spot);
    if !lesson.siblings.is_empty() {
        lines.push(format!(
            "  The fix missed {}:",
            count(lesson.siblings.len(), "other occurrence")
        ));
        let mut by_line = lesson.siblings.clone();
        by_line.dedup_by(|a, b| a.path == b.path && a.line == b.line);
        list(lines, &by_line, MAX_LISTED, spot);
    }
    lines.extend(
        lesson
            .did_not_hold
            .iter()
            .map(|guard| format!("  Did not hold: {}: {}.", guard.source, guard.detail)),
    );
    let target = lesson.target.as_deref().unwrap_or_default();
    let home = match lesson.home {
        Home::Nowhere => "nowhere".to_owned(),
        Home::Rule if target == lesson.id => "in a rule".to_owned(),
        Home::Rule => format!("in the rule {target}"),
        Home::Linter => format!("in a linter's setting, {target}"),
        Home::Skill | Home::Template | Home::Instructions => format!("in guidance, {target}"),
    };
    lines.push(format!("  Belongs {home}. {}", lesson.why));
    if lesson.home != Home::Nowhere {
        lines.push(format!("  It is {}: {}.", lesson.reach, lesson.why_reach));
    }
    lines.extend(lesson.why_no_repair.map(|why| format!("  It has advice and no repair: {why}.")));
    for file in &lesson.files {
        let noun = match file.kind {
            FileKind::Rule => "draft",
            FileKind::Brief => "brief",
            FileKind::RegressionCase => "regression case",
        };
        lines.push(format!("  The {noun}: {}", file.path));
    }
}

pub(crate) fn mined(mined: &Mined) -> String {
    let mut lines = Vec::new();
    for (rank, correction) in (1..).zip(mined.corrections.iter().take(MAX_MINED)) {
        lines.push(format!("{rank:2}. {}", correction.summary));
        lines.push(format!(
            "    {} in {} and {}; {} left today",
            count(correction.edits, "edit"),
            count(correction.commits.len(), "commit"),
            count(correction.files, "file"),
            correction.remaining
        ));
        let latest: Vec<_> = correction
            .commits
            .iter()
            .skip(correction.commits.len().saturating_sub(4))
            .map(|id| format!("{id:.10}"))
            .collect();
        lines.extend(
            latest
                .first()
                .map(|first| format!("    goldsweep learn {first}~1 {}", latest.join(" "))),
        );
    }
    lines.extend((!lines.is_empty()).then(String::new));
    let more =
        if mined.corrections.len() > MAX_MINED { " `--format json` lists them all." } else { "" };
    lines.push(format!(
        "{} in {}.{more}",
        count(mined.corrections.len(), "recurring correction"),
        count(mined.commits_read, "commit")
    ));
    if mined.commits_skipped > 0 {
        lines.push(format!("Left out as too large: {}.", count(mined.commits_skipped, "commit")));
    }
    finish(&lines)
}

pub(crate) fn replay(replay: &Replay) -> String {
    let moment = |moment: &Moment| format!("{:.10} ({})", moment.commit, moment.date);
    let violation = |violation: &Violation| {
        let introduced =
            violation.introduced.as_ref().map_or("there from the start".to_owned(), |at| {
                format!("introduced in {}", moment(at))
            });
        let fixed = violation
            .fixed
            .as_ref()
            .map(|at| format!(", fixed in {}", moment(at)))
            .unwrap_or_default();
        format!("{}:{}  {introduced}{fixed}", violation.path, violation.line)
    };
    let span = if replay.is_whole_history { "all" } else { "the last" };
    let mut lines =
        vec![format!("{}, over {span} {}", replay.rule, count(replay.commits, "commit"))];
    if replay.commits_scanned < replay.commits {
        lines.push(format!(
            "  It spans files, so {} of them were scanned, evenly spaced.",
            replay.commits_scanned
        ));
    }
    lines.push(format!("  Introduced and later fixed (evidence for it): {}", replay.fixed.len()));
    list(&mut lines, &replay.fixed, MAX_LISTED, violation);
    lines
        .push(format!("  Accepted and still there (possible exceptions): {}", replay.stayed.len()));
    list(&mut lines, &replay.stayed, MAX_LISTED, violation);
    if !replay.possible_exceptions.is_empty() && !replay.fixed.is_empty() {
        let mut folders = Vec::from_iter(&replay.possible_exceptions);
        folders.sort_by_key(|(_, number)| std::cmp::Reverse(**number));
        lines.push("  Folders in which none was ever fixed:".to_owned());
        list(&mut lines, &folders, 5, |(folder, number)| format!("{folder}  {number}"));
    }
    if replay.deleted > 0 {
        lines.push(format!("  Gone with their files: {}", replay.deleted));
    }
    let counts: Vec<_> = replay.trend.iter().map(|point| point.violations).collect();
    let (most, last) =
        (counts.iter().copied().max().unwrap_or(0), counts.last().copied().unwrap_or(0));
    lines.push(match counts.first() {
        // Only a count that has lost half of what it gained has turned.
        Some(&first) if last > first && (last - first) * 2 > most - first => {
            format!("  Trend: rising, from {first} to {last}")
        }
        _ if last < most => format!("  Trend: falling, from {most} to {last}"),
        _ => format!("  Trend: level, at {last}"),
    });
    list(&mut lines, &replay.trend, usize::MAX, |point| {
        let bar = "#".repeat((point.violations * BAR_WIDTH).div_ceil(most.max(BAR_WIDTH)));
        format!("{} {:>5} {bar}", moment(&point.at), point.violations)
    });
    finish(&lines)
}
