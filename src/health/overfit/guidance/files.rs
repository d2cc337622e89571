//! An instruction for one of many like files.

use lazy_regex::regex;

use super::{Sentence, checked};
use crate::finding::Evidence;
use crate::health::overfit::kin;
use crate::matcher::Hit;
use crate::parse::markdown;
use crate::prose::commit::{self, Intent};
use crate::prose::{episode, identifiers};
use crate::source::{Span, path, words};

/// How many others make a file one of many.
const MIN_OTHERS: usize = 2;
const MAX_FILES_READ: usize = 40;

pub(super) fn judge(sentence: &Sentence<'_>) -> Option<Hit> {
    let text = sentence.text;
    if !regex!(r"\w\.[a-z]").is_match(text) {
        return None;
    }
    let mut names = regex!(r"(?-u)[\w@./-]*[\w-]\.[a-z]{1,5}\b").find_iter(text);
    let name = names.find(|name| episode::is_confined_to(text, &name.range()))?;
    let (span, repo) = (name.range(), sentence.repo());
    if markdown::is_markdown(name.as_str()) || sentence.illustrates(&span) {
        return None;
    }
    let file = &sentence.file_named(name.as_str())?.path;
    let series = kin::series(repo.tree, file);
    let is_series = series.len() >= MIN_OTHERS;
    let others = if is_series { series } else { sharing_its_subject(sentence, &span, file) };
    if others.len() < MIN_OTHERS {
        return None;
    }
    let message = format!(
        "This names one of {} like files. Say what holds for all of them.",
        others.len() + 1
    );
    let hit = sentence.note(&span, message);
    // The document may have named the file long before this sentence did.
    let line = sentence.document.source.as_ref()?.lines_around(hit.span.clone());
    let from = line.start.saturating_sub(sentence.start);
    let mention =
        sentence.mention(&(from..(line.end - sentence.start).min(text.len()).max(span.end)));
    let change = repo.history().joint_change(repo.cache, mention, file);
    match change.filter(|change| commit::says(&change.subject, Intent::Bug, usize::MAX)) {
        Some(fix) => {
            let subject = words::one_line(&fix.subject, 80);
            let evidence =
                format!("It came with commit {}, \"{subject}\", to `{file}`.", fix.commit);
            Some(checked(hit, Evidence::new(evidence)))
        }
        None => is_series.then_some(hit),
    }
}

/// The files beside `file` to which the instruction could apply. One that names code which only
/// this file has is about this file.
fn sharing_its_subject(sentence: &Sentence<'_>, span: &Span, file: &str) -> Vec<String> {
    let (tree_context, repo) = (sentence.inquest.tree_context, sentence.repo());
    let rest = [&sentence.text[..span.start], &sentence.text[span.end..]].concat();
    let code = rest.split('`').skip(1).step_by(2).flat_map(|it| regex!(r"\w{3,}").find_iter(it));
    let names: Vec<_> = code.map(|name| name.as_str()).collect();
    if names.is_empty() || identifiers::has_a_role(path::file_name(file)) {
        return Vec::new();
    }
    let read = |file: &str| repo.tree.text_of(file, tree_context.limits.max_file_size);
    let mut others = kin::siblings(repo.tree, file);
    let sources: Vec<_> = others.iter().take(MAX_FILES_READ).map(|other| read(other)).collect();
    let own = read(file);
    let is_shared = |name: &&str| sources.iter().any(|it| words::has_word(it.text(), name));
    let is_its_own = |name: &&str| words::has_word(own.text(), name) && !is_shared(name);
    // What the fix put in is this file's alone, but what it took out must be found elsewhere.
    if !names.iter().any(is_shared) || names.iter().filter(|it| is_its_own(it)).count() > 1 {
        others.clear();
    }
    others
}
