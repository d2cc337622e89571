//! Where the settings of linters forbid a name. Their text is read, and no tool is asked, so
//! whatever looks like a ban counts as one.

use std::cell::OnceCell;

use lazy_regex::{regex, regex_is_match};

use super::tool::{CheckKind, Tool};
use crate::finding::Finding;
use crate::health::unenforced::{Form, Linters, Thing, ThingKind};
use crate::repo::imports::Family;
use crate::repo::{Answer, Repo};
use crate::rule::RuleSet;
use crate::source::{path, words};
use crate::tree::limits;

pub(crate) struct LintSettings<'a> {
    repo: &'a Repo<'a>,
    tools: Vec<Tool>,
    files: OnceCell<Answer<Vec<File>>>,
}

struct File {
    /// Where it applies.
    folder: String,
    /// `None` for a linter whose every setting is a ban, such as Semgrep.
    tool: Option<usize>,
    /// Without comments, and without the escapes of regexes.
    text: String,
}

impl<'a> LintSettings<'a> {
    pub(crate) fn of(set: &RuleSet, repo: &'a Repo<'a>) -> Self {
        Self { repo, tools: Tool::all(set).collect(), files: OnceCell::new() }
    }
}

impl Linters for LintSettings<'_> {
    fn suppressed(&self, uses: &[Finding]) -> usize {
        let mut open = uses.to_vec();
        let Some(first) = uses.first() else { return 0 };
        for tool in self.tools.iter().filter(|tool| tool.files.is_match(&first.path)) {
            tool.suppression.drop_covered(&mut open, &|_| true, self.repo.tree);
        }
        uses.len() - open.len()
    }

    fn forbidding(&self, thing: &Thing, written: &str) -> Answer<Vec<String>> {
        let sample = match thing.family {
            Family::JavaScript => "a.ts",
            Family::Python => "a.py",
            Family::Go => "a.go",
            Family::Rust => "a.rs",
        };
        let forbids = |file: &&File| match file.tool.map(|index| &self.tools[index]) {
            None => lists(&file.text, thing),
            Some(tool) if !tool.files.is_match(sample) => false,
            Some(tool) => {
                let bans =
                    regex!(r"(?i-u)restricted|banned|disallowed|forbid|depguard").find(&file.text);
                bans.is_some_and(|start| lists(&file.text[start.start()..], thing))
                    || has_check(tool, &file.text, thing, written)
            }
        };
        let files = self
            .files
            .get_or_init(|| files(&self.tools, self.repo))
            .as_ref()
            .map_err(Clone::clone)?;
        Ok(files.iter().filter(forbids).map(|file| file.folder.clone()).collect())
    }
}

fn files(tools: &[Tool], repo: &Repo<'_>) -> Answer<Vec<File>> {
    let mut all = Vec::new();
    for entry in repo.tree.entries().iter().filter(|entry| entry.is_file()) {
        let file = entry.path.as_str();
        let kinds = tools.iter().enumerate().filter_map(|(index, tool)| {
            Some((
                Some(index),
                tool.settings.iter().find(|kind| kind.files.is_match(file))?.is_shared,
            ))
        });
        let is_other = regex_is_match!(
            r"(?:semgrep|ast-grep|sg-rules|lint-rules)[^ ]*\.ya?ml$|\.grit$|(?:^|/)(?:\.pre-commit-config\.yaml|\.importlinter|\.dependency-cruiser\.\w+|deny\.toml)$",
            file
        );
        for (tool, is_shared) in kinds.chain(is_other.then_some((None, true))) {
            if repo.is_fixture_or_vendored(file)? {
                continue;
            }
            let Some(source) = repo.text(file, limits::SETTINGS)? else { continue };
            let lines = source.text().lines().filter(|line| match path::extension(file) {
                Some("rs") => line.starts_with("#![") || line.trim_start().starts_with("clippy::"),
                _ => !line.trim_start().starts_with(['#', '/', '*']),
            });
            let text = lines.collect::<Vec<_>>().join("\n").replace("\\b", " ").replace('\\', "");
            let folder = if is_shared { "" } else { path::parent(file) };
            all.push(File { folder: folder.to_owned(), tool, text });
        }
    }
    Ok(all)
}

/// Whether a list of forbidden names holds the thing, in whichever pieces.
fn lists(text: &str, thing: &Thing) -> bool {
    let is_keyword = thing.fragment.as_ref().is_some_and(|it| it.form == Form::Keywords);
    match thing.kind {
        // A keyword is banned by the name of its node, such as `TSEnumDeclaration`.
        _ if is_keyword => {
            let nodes =
                regex!(r"\b(?:TS)?([A-Z]\w*?)(?:Declaration|Statement|Expression|Keyword)\b");
            let name = thing.name.replace(' ', "");
            nodes.captures_iter(text).any(|it| it[1].eq_ignore_ascii_case(&name))
        }
        ThingKind::Code => {
            let name = thing.name.trim_start_matches(['/', '#', ' ']);
            let mut parts = regex!(r"[\w-]+").find_iter(name);
            parts.all(|part| words::has_word(text, part.as_str()))
        }
        ThingKind::Package => words::has_word(text, thing.from.trim_start_matches("node:")),
        _ => {
            thing.name.split(['.', ':']).all(|part| part.is_empty() || words::has_word(text, part))
        }
    }
}

/// Whether a check against the thing is on: one of the catalogue, or one that is named after it.
fn has_check(tool: &Tool, text: &str, thing: &Thing, written: &str) -> bool {
    let edits = match &thing.fragment {
        // A check for `==` is known by what it asks for.
        Some(it) => vec![format!("{} -> ", it.spelling), format!("{0} $B -> {0}= $B", it.spelling)],
        None => vec![format!("{written}($A) -> "), format!("{written}[$A] -> ")],
    };
    let is_known = tool.checks.iter().any(|check| {
        let CheckKind::Edit(regex) = &check.kind else { return false };
        // A code such as `T201` is also chosen by `T20`, `T` and `ALL`.
        let group = regex!(r"^[A-Z]+\d").find(&check.name).map(|start| start.end() - 1);
        let starts = group.into_iter().flat_map(|from| from..check.name.len());
        let groups = starts.filter_map(|end| check.name.get(..end)).chain(group.map(|_| "ALL"));
        let name = path::file_name(&check.name);
        edits.iter().any(|edit| regex.is_match(edit))
            && match switches(text, name)[..] {
                [] => {
                    let chosen: Vec<_> =
                        groups.flat_map(|group| switches(text, &format!("\"{group}\""))).collect();
                    let has_no_preset = regex_is_match!(
                        r#""recommended"\s*:\s*false|"preset"\s*:\s*"none"|"linter"\s*:\s*\{\s*"enabled"\s*:\s*false"#,
                        text
                    );
                    // A `select` takes the place of the checks that are on by default.
                    let is_replaced =
                        has_no_preset || regex_is_match!(r"(?m)(?:^|\.)select\s*=", text);
                    chosen.contains(&true)
                        || !is_replaced && check.preset.is_match(text)
                }
                ref own => own.contains(&true),
            }
    });
    let wanted: Vec<_> = words::of_name(written).map(str::to_lowercase).collect();
    let is_named_after = |check: &str| {
        let has =
            |wanted: &String| words::of_name(check).any(|word| word.eq_ignore_ascii_case(wanted));
        // `noImplicitAny` is not against `any`.
        let is_filler = |word: &&str| words::is_among("array element", &word.to_lowercase());
        let is_more = thing.fragment.is_some()
            && words::of_name(check).filter(|it| !is_filler(it)).count() > wanted.len() + 1;
        !is_more
            && !wanted.is_empty()
            && wanted.iter().all(has)
            && switches(text, check).contains(&true)
    };
    is_known || regex!(r"\bno[-A-Z][\w-]+").find_iter(text).any(|it| is_named_after(it.as_str()))
}

/// For each place that names the check, whether it switches it on.
fn switches(text: &str, check: &str) -> Vec<bool> {
    let is_edge = |c: char| c.is_alphanumeric() || c == '-' || c == '_';
    let places = text.match_indices(check).map(|(at, _)| (&text[..at], &text[at + check.len()..]));
    let is_on = |(before, after): (&str, &str)| {
        let is_off = regex_is_match!(
            r#"^["']?\s*[:=]\s*(?:\[|\{\s*"?level"?\s*[:=])?\s*["']?(?:off|allow|0|false|abort|unwind)\b"#,
            after
        );
        // The key of the list that it stands in, and for a file's own list the table above.
        let list = regex!(r"(?m)([\w-]+)\s*(?:=\s*\[|\(|:\s*$)|^\[[^\n]*ignores\]")
            .find_iter(before)
            .last();
        !is_off
            && !list
                .is_some_and(|key| regex_is_match!(r"ignore|disable|allow|fixable", key.as_str()))
    };
    places
        .filter(|(before, after)| !before.ends_with(is_edge) && !after.starts_with(is_edge))
        .filter(|&place| is_on(place) || !is_for_a_few_files(place.0))
        .map(is_on)
        .collect()
}

/// Whether the setting after `before` stands in a block for tests, scripts or the like.
fn is_for_a_few_files(before: &str) -> bool {
    let lists = regex!(r#"\b(?:files|includes?)"?\s*:\s*\[\s*["']([^"']*)"#);
    lists.captures_iter(before).last().is_some_and(|list| {
        let rest = &before[list.get(0).map_or(0, |it| it.end())..];
        regex!(r#"\brules"?\s*:"#).find_iter(rest).count() == 1
            && regex_is_match!(
                r"test|spec|stories|scripts|e2e|fixtures|mocks|examples|\.d\.ts",
                &list[1]
            )
    })
}

#[cfg(test)]
mod tests {
    use super::switches;

    #[test]
    fn a_check_that_is_named_may_be_off() {
        for (text, check, expected) in [
            (r#"{"no-console": "error"}"#, "no-console", &[true][..]),
            (r#"{"no-console": ["off"], "no-console-x": 2}"#, "no-console", &[false]),
            ("select = [\"T201\"]\nignore = [\n\"T201\"]", "T201", &[true, false]),
            ("[lint.per-file-ignores]\n\"a/*\" = [\"T201\"]", "T201", &[false]),
            ("dbg_macro = { level = \"allow\" }", "dbg_macro", &[false]),
            ("#![deny(clippy::dbg_macro)]", "dbg_macro", &[true]),
            ("disable:\n  - forbidigo", "forbidigo", &[false]),
        ] {
            assert_eq!(switches(text, check), expected, "{text}");
        }
    }
}
