//! All that an agent is told of its task.

use crate::finding::Finding;
use crate::parse::markdown;
use crate::repair::sandbox::Failed;
use crate::repair::{self, environment};
use crate::rule::Rule;
use crate::source::words;
use crate::sweep::candidate::Candidate;
use crate::sweep::patcher::Files;
use crate::sweep::plan::Planner;
use crate::sweep::untrusted::{MAX_NEW_LINES, may_remove};

const CONTEXT_LINES: usize = 2;
const MAX_EXCERPT_LINES: usize = 12;
const MAX_LINE_CHARS: usize = 300;
const MAX_PATCH_CHARS: usize = 8000;

const OPENING: &str = "The current folder is a copy of a repository, without git state. Edit its \
files in place, and then exit. Nobody will answer a question. What you leave is checked by a \
program, and then read by the maintainers as a pull request.";

const TERMS: &str = "\
- Repair every finding above in the way that the rule means, and bring in no finding of any rule.
- What the rule bans must be gone from your patch. Another spelling, an alias, a helper around it, a \
near equivalent, the same name from another module, reflection, a comment, a string, or a file that \
the rule does not read is no repair.
- If the rule objects only to where a call stands, or to what it lacks, keep the call as it is \
written: complete it, or move it. Another kind of loop is still a loop.
- Where the rule names what to use, use that. Where it names a file for the flagged code, you may move it there.
- The code must still fail where it failed, and keep its messages and the variables that it used.
- An error that the rule is about must be returned, thrown or reported, or be kept from arising. Do \
not hide it in another way, or go on with a default or a clamped value, unless the rule offers that.
- End the program only in `main`, or in a function that does so already and has no such finding.
- Change only the function or the passage around each finding. In other code, change only imports \
and the functions whose calls must follow your change, and remove only what has lost its last user \
through you. No caller may drop an error that you now return.
- You may add definitions that your repair uses, in a new source file if need be, and new tests. \
Leave no other new file, such as notes or a backup.
- Keep every file and every test, with its title and its assertions, and add no skip, `try` or early \
`return` to a test. Do not rename a file or change its mode, its encoding or its line ends.
- Add no allow, even where the rule offers one, and no directive to any tool. Add an attribute or a \
decorator only if the rule asks for it, or the file has it already and it switches nothing off. Write \
a new comment as a sentence that starts with a capital letter, and do not quote the old code in it.
- Add no code that does nothing or never runs: no empty body, stub or unused variable.
- Leave rules, config, manifests and CI files alone, unless a finding is in one.
";

/// A try that was not accepted.
pub(super) struct Refusal {
    pub(super) failed: Failed,
    pub(super) files: Files,
}

pub(super) fn write(
    planner: &Planner<'_>,
    rule: &Rule,
    task: &Candidate,
    refusal: Option<&Refusal>,
) -> String {
    let (plan, settings) = (&task.execution_plan, &planner.gate.set.settings.sweep);
    let mut brief = format!("# {}\n\n{OPENING}\n\n## The rule\n\n{}\n", task.title, plan.principle);
    brief.extend(plan.rationale.iter().map(|why| format!("\nWhy: {why}\n")));
    brief.extend(plan.guidance.iter().map(|how| format!("\nHow to repair it: {how}\n")));
    // The examples of a built-in check show where it stops, which is no repair.
    let is_built_in = rule.table == "builtin";
    for (is_bad, label) in [(true, "It flags"), (false, "It accepts")] {
        let examples = rule.examples.iter().filter(|it| it.is_bad == is_bad && !is_built_in);
        let mut texts = examples.filter_map(|example| example.input.files.first());
        let code = texts.find(|(_, code)| !code.is_empty());
        brief.extend(code.map(|(_, code)| format!("\n{label}, for example:\n\n{}", fenced(code))));
    }
    brief += "\n## The findings\n";
    brief.extend(task.findings.iter().map(|finding| describe(planner, finding)));

    brief += &format!("\n## What is accepted\n\n{TERMS}");
    brief += match may_remove(rule) {
        true => "- Where the rule says so, you may delete what is flagged, and no more.\n",
        false => "- Deleting the flagged code is no repair. Keep what it does.\n",
    };
    brief += &format!(
        "- Edit at most {}, and write at most {MAX_NEW_LINES} lines.\n",
        words::count(settings.max_files, "file")
    );
    brief.extend(
        settings.verify.iter().map(|line| format!("- `{line}` must pass, as it does now.\n")),
    );
    brief += &format!("- Finish within {} seconds.\n", settings.timeout.as_secs());
    brief += "\nIf the task cannot be done on these terms, change nothing and exit with 0. It is then left to people.\n";
    // The built-in checks may need the history that the copy lacks.
    if !is_built_in {
        let check = fenced(&plan.done_when);
        brief += &format!(
            "\nIf goldsweep is installed, this lists the findings that are left:\n\n{check}"
        );
    }
    brief.extend(refusal.map(|refusal| second_try(planner, refusal)));
    words::printable(&brief).into_owned()
}

fn describe(planner: &Planner<'_>, finding: &Finding) -> String {
    let Finding { path, location, message, .. } = finding;
    let (start, end) = (location.start, location.end);
    let mut text = format!("\n### {path}:{}:{}\n\n{message}\n", start.line, start.column);
    for evidence in &finding.evidence {
        let line = evidence.line.map(|line| format!(":{line}")).unwrap_or_default();
        let place = evidence.path.as_ref().map(|path| format!(" ({path}{line})"));
        text += &format!("- {}{}\n", evidence.message, place.unwrap_or_default());
    }
    let max_size = planner.gate.set.settings.limits.max_file_size;
    let source = planner.repairer.tree.text_of(path, max_size);
    let numbers = start.line.saturating_sub(CONTEXT_LINES).max(1)..=end.line + CONTEXT_LINES;
    let lines = numbers.take(MAX_EXCERPT_LINES).filter_map(|number| {
        let line: String =
            source.shown(source.line(number)?).chars().take(MAX_LINE_CHARS).collect();
        Some(format!("{number:>5} | {}\n", line.trim_end()))
    });
    text + "\n" + &fenced(&lines.collect::<String>())
}

fn second_try(planner: &Planner<'_>, Refusal { failed, files }: &Refusal) -> String {
    let mut text = format!(
        "\n## Your first try was refused\n\nThe reason: {}.\n\n\
         This is a new copy, without those edits. It is the last try.\n",
        failed.reason
    );
    if !failed.output.is_empty() {
        text += &format!("\nThe end of the output:\n\n{}", fenced(&failed.output));
    }
    let is_exposed = files.iter().any(|(path, file)| {
        repair::shows_credential(path, file)
            || environment::gains_secret(&file.old, file.new.as_deref().unwrap_or_default())
    });
    if !files.is_empty() && !is_exposed {
        let patch = planner.patcher.patch(files);
        let patch: String = String::from_utf8_lossy(&patch).chars().take(MAX_PATCH_CHARS).collect();
        text += &format!("\nThe refused edits:\n\n{}", fenced(&patch));
    }
    text
}

fn fenced(code: &str) -> String {
    let fence = markdown::fence_for(code);
    format!("{fence}\n{}\n{fence}\n", code.trim_end())
}
