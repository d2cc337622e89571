//! What the words of a name or a path suggest.

use lazy_regex::regex_is_match;

use crate::source::words;

const PLACEHOLDERS: &str = "abc another bar baz foo foobar my myapp myfile mymodule myproject nnn nnnn \
    placeholder qux some something xx xxx xxxx xyz your yyy yyyy 123 1234 12345 123456";
/// As the whole name of a folder or a file.
const RECORDS: &str = "blog blogs changes completed decisions design designs history issues license migrate news posts proposals releases \
    reports research scratch specs thoughts tickets todo updates";
/// As a word of one.
const RECORD_WORDS: &str = "adr adrs analysis archive archived audit changelog changelogs changeset changesets \
    deprecated handoff investigation legacy migrating migration migrations notes plan plans postmortem prd prds proposal prp prps \
    retrospective rfc rfcs roadmap summary upgrade upgrading versioned";

const RECORD_HEAD_LINES: usize = 12;

/// Whether it stands for something that the reader is to fill in.
pub(crate) fn is_placeholder(name: &str) -> bool {
    name.contains(['<', '>', '{', '}', '$', '%', '…'])
        || name.contains("...")
        || name.contains("path/to")
        || words::of_name(name).any(|word| words::is_among(PLACEHOLDERS, word))
}

/// Whether the document records the past, and so is right to name what is gone.
pub(crate) fn is_record_of_the_past(path: &str) -> bool {
    path.split(['/', '.'])
        .any(|word| words::is_among(RECORDS, word) || words::is_among(RECORD_WORDS, word))
        || words::of_name(path).any(|word| words::is_among(RECORD_WORDS, word))
        || regex_is_match!(
            r"(?i-u)20\d\d[-_]?[01]\d[-_]?[0-3]\d|(?:^|/)[a-z]?[ei]p-\d+|whats[-_]?new|(?:^|/)(?:v|version-)?\d+\.[\dx]+[\d.]*(?:/|\.md)|docs/v\d+/",
            path
        )
}

/// Whether a document opens as a design, a review or a report does: with fields that date it.
pub(crate) fn opens_as_a_record(text: &str) -> bool {
    let field = |line: &&str| {
        regex_is_match!(
            r"(?i-u)^[-*>| ]*(?:status|created|date|authors?|pr|pull request|issue|ticket)\** ?[:|]",
            line
        )
    };
    let is_closed = |line: &&str| {
        regex_is_match!(
            r"(?i)status\W+(?:resolved|done|shipped|completed?|implemented|superseded|proposed|draft)\b",
            line
        )
    };
    let fields: Vec<_> = text.lines().take(RECORD_HEAD_LINES).filter(field).collect();
    fields.len() >= 2 || fields.iter().any(is_closed)
}

/// Whether a heading opens such a record.
pub(crate) fn heads_a_record(heading: &str) -> bool {
    regex_is_match!(
        r"(?i-u)\b(?:change ?log|release notes|what's new|breaking changes?|recent (?:changes|updates)|migration (?:guide|notes|from)|(?:migrating|upgrading) (?:from|to)|(?:version|revision|change) history)\b|^[# ]*(?:history\s*$|\[?v?\d+\.\d+\.\d+\]?(?:\s*$| [-(]))|20\d\d-\d\d-\d\d",
        heading
    )
}

/// Whether a variable or a placeholder stands for the top of the project.
pub(crate) fn is_the_root(name: &str) -> bool {
    words::of_name(name)
        .all(|word| words::is_among("repo repository project workspace root dir git", word))
        && words::of_name(name).any(|word| !words::is_among("dir git", word))
}

/// Whether the document is meant to be copied elsewhere.
pub(crate) fn is_template(path: &str) -> bool {
    let path = path.to_lowercase();
    ["template", "assets/", "example", "sample"].iter().any(|word| path.contains(word))
}

/// Whether a folder of this name holds samples.
pub(crate) fn holds_samples(folder: &str) -> bool {
    let list = "demo demos example examples playground sample samples";
    words::of_name(folder).any(|word| words::is_among(list, word))
}

/// Whether any project may have a script of this name.
pub(crate) fn is_customary_script(name: &str) -> bool {
    words::is_among(
        "build check clean deploy dev format lint preview serve start test typecheck",
        name,
    )
}

/// Whether the file was made for one occasion.
pub(crate) fn is_one_off(path: &str) -> bool {
    regex_is_match!(
        "(?i-u)(?:^|[/_.-])(?:hotfix|fix|repro|tmp|temp|workaround|hack|wip|incident|outage)\
         (?:$|[/_.-])",
        path
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn questions_about_a_name() {
        type Question = fn(&str) -> bool;
        let table: [(Question, &[&str], &[&str]); 6] = [
            (
                is_placeholder,
                &["src/<name>.rs", "path/to/a.md", "myHandler", "another-feature.test.ts"],
                &["mysql.rs", "food"],
            ),
            (
                is_record_of_the_past,
                &[
                    "CHANGELOG.md",
                    "docs/adr/1.md",
                    "notes/2025-03-01-api.md",
                    "docs/1.2/a.md",
                    "AUTH_PLAN.md",
                ],
                &["docs/address.md", "docs/planner.md", "api/v1/README.md"],
            ),
            (
                heads_a_record,
                &["## Migrating from v1", "## 1.2.0\n"],
                &["## Database migrations", "## 1.2.3 Setup"],
            ),
            (is_the_root, &["repo-root", "PROJECT_DIR"], &["dir", "package-root", ""]),
            (is_template, &["PR_TEMPLATE.md", "/assets/a.md"], &["references/api.md"]),
            (is_one_off, &["src/hotfix_cart.py", "tmp/a.py"], &["src/prefix.py", "fixes/"]),
        ];
        for (question, yes, no) in table {
            yes.iter().for_each(|name| assert!(question(name), "{name}"));
            no.iter().for_each(|name| assert!(!question(name), "{name}"));
        }
    }
}
