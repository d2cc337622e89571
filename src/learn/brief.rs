//! For a lesson that belongs in guidance: the evidence, and a regression case.

use std::fmt::Write;

use super::candidate::RuleCandidate;
use super::lesson::{FileKind, Lesson, Written};
use super::reason;
use super::request::Request;
use crate::parse::grammar;
use crate::prose::commit;

const MAX_SYMPTOMS: usize = 5;

/// `text` exactly, in a fence that nothing in it can close.
fn fenced(language: &str, text: &str) -> String {
    let fence = crate::parse::markdown::fence_for(text);
    format!("{fence}{language}\n{text}\n{fence}\n")
}

fn symptom(lesson: &Lesson) -> String {
    let mut lines = Vec::new();
    for spot in lesson.instances.iter().take(MAX_SYMPTOMS) {
        lines.push(format!("@@ {}:{}", spot.path, spot.line));
        lines.extend((!spot.text.is_empty()).then(|| format!("- {}", spot.text)));
        lines.extend(spot.became.iter().map(|became| format!("+ {became}")));
    }
    fenced("diff", &lines.join("\n"))
}

/// `target_exists` tells whether the guidance file is there to be hooked.
pub(super) fn files(
    request: &Request<'_>,
    candidate: &RuleCandidate,
    lesson: &Lesson,
    stated: &str,
    target_exists: bool,
) -> Vec<Written> {
    let implied = commit::principle(stated).unwrap_or(&lesson.summary);
    let target = lesson.target.as_deref().unwrap_or_default();
    let correction = request.correction;

    let mut brief = format!("# Evidence: {}\n\n## Commits\n\n", lesson.summary);
    let _ = writeln!(
        brief,
        "- Result: {} {}",
        correction.result.commit.id,
        reason::subject(&correction.result)
    );
    for fix in &correction.fixes {
        let _ = writeln!(brief, "- Fix: {} {}", fix.commit.id, reason::subject(fix));
    }
    brief.extend(request.model.map(|model| format!("- Model: {model}\n")));
    brief.extend(request.prompt.map(|prompt| format!("\n## Prompt\n\n{}", fenced("text", prompt))));
    let _ = write!(
        brief,
        "\n## Symptom\n\n{}\n## Reason\n\n{stated}\n\n## Implied rule\n\n{implied}\n",
        symptom(lesson)
    );
    let _ = write!(brief, "\n## Where it belongs\n\nIn `{target}`. {}\n", lesson.why);
    if !lesson.did_not_hold.is_empty() {
        brief.push_str("\n## What did not hold\n\n");
        brief.extend(
            lesson
                .did_not_hold
                .iter()
                .map(|guard| format!("- `{}`: {}.\n", guard.source, guard.detail)),
        );
    }

    let task = reason::subject(&correction.result);
    let case = format!(
        "# Regression: {}\n\n## Prompt fragment\n\n{}\n## Expected behavior\n\n\
        - The result must keep to this: {implied}\n\n## Observed failure\n\n{}\n## Framework hook\n\n- `{}{target}`\n",
        implied.trim_end_matches('.'),
        fenced("text", request.prompt.unwrap_or(&task)),
        lesson.instances.first().map_or(String::new(), |spot| fenced(
            "text",
            if spot.text.is_empty() { stated } else { &spot.text }
        )),
        if target_exists { "" } else { "<project-local>/" },
    );
    let domain = candidate.language.map_or("code", grammar::name_of);
    vec![
        Written { kind: FileKind::Brief, path: format!("briefs/{}.md", lesson.id), text: brief },
        Written {
            kind: FileKind::RegressionCase,
            path: format!("regressions/{domain}-{}.md", lesson.id),
            text: case,
        },
    ]
}
