//! A ban on one file, where the principle is about all of its kind.

use super::occasion;
use super::trial::{Trial, repaired, said, strings, tied};
use crate::health::overfit::kin;
use crate::matcher::Hit;
use crate::parse::grammar;
use crate::prose::{self, identifiers};
use crate::repo::Answer;
use crate::source::{Span, path, words};

/// Tools read files of these types by their exact names, so a ban on one is a ban on the tool.
const SETTINGS: &str = "cfg conf ini lock lockb toml txt xml";

type Experiment = fn(&Trial<'_>, &str, &Span) -> Answer<Option<Hit>>;

pub(super) fn judge(trial: &Trial<'_>) -> Answer<Option<Hit>> {
    let experiments: [(_, _, Experiment); 4] = [
        ("cochange", "when", trigger),
        ("imports", "ban", imported),
        ("layout", "forbid", stray),
        ("layout", "immutable", frozen),
    ];
    for (table, key, experiment) in experiments {
        for (glob, span) in strings(trial.document.at(&[table, key])) {
            let file = glob.trim_start_matches("**/").trim_start_matches('/');
            if !file.contains(['*', '?', '{', '[', '!'])
                && let Some(hit) = experiment(trial, file, &span)?
            {
                return Ok(Some(hit));
            }
        }
    }
    Ok(None)
}

/// One module of a folder, where the principle names the folder and none of its modules.
fn imported(trial: &Trial<'_>, module: &str, span: &Span) -> Answer<Option<Hit>> {
    let (folder, intent) = (path::parent(module), &trial.intent);
    let mut modules = trial.repo.tree.below(folder).iter().map(|entry| path::stem(&entry.path));
    let is_about_folder = !folder.is_empty()
        && trial.repo.tree.below(module).is_empty()
        && words::of_name(path::file_name(folder)).any(|word| intent.states(word))
        && !words::of_name(path::stem(module)).any(|word| intent.states(word))
        && !modules.any(|name| name != path::file_name(folder) && intent.states(name));
    if !is_about_folder {
        return Ok(None);
    }
    let edits = vec![(span.clone(), folder.into())];
    let mut missed = trial.missed_after(&edits)?;
    missed.retain(|finding| !path::is_within(&finding.path, folder));
    let cause = format!("`{}` bans only `{module}` of its folder", trial.rule.id);
    let hit = || trial.hit(span.clone(), &cause, &format!("`{folder}`"), &missed);
    Ok((!missed.is_empty()).then(|| repaired(hit(), edits)))
}

/// One file whose type, or one word of whose name, is what is wrong with it.
fn stray(trial: &Trial<'_>, file: &str, span: &Span) -> Answer<Option<Hit>> {
    let (intent, name) = (&trial.intent, path::file_name(file));
    // Whoever lists files of several types has not copied one name.
    if strings(trial.key("forbid")).iter().any(|it| path::extension(it.0) != path::extension(file))
    {
        return Ok(None);
    }
    let mut globs = Vec::new();
    let all: Vec<_> = words::of_name(path::stem(file)).collect();
    let (marks, rest): (Vec<&str>, Vec<_>) =
        all.iter().partition(|word| identifiers::marks_a_leftover(word));
    let is_meant = rest.iter().any(|word| intent.states(word)) && prose::incident(file).is_none();
    if let Some(extension) = path::extension(file).filter(|_| !is_meant) {
        if grammar::language_of(file).is_none() && !words::is_among(SETTINGS, extension) {
            globs.push(format!("*.{extension}"));
        }
        for mark in marks.into_iter().filter(|_| !rest.is_empty()) {
            let start = name.find(mark).unwrap_or(0);
            globs.extend(match start.checked_sub(1) {
                Some(gap) => {
                    name.get(gap..start + mark.len()).map(|it| format!("*{it}.{extension}"))
                }
                None => name.get(..=mark.len()).map(|it| format!("{it}*.{extension}")),
            });
        }
    }
    if file.contains('/') && !words::of_name(path::parent(file)).any(|word| intent.says(word)) {
        globs.extend(kin::namesakes(trial.repo.tree, file));
    }
    let cause = format!("`{}` forbids the one file `{file}`", trial.rule.id);
    let mut hits = globs.iter().map(|glob| trial.finds_more(span, glob, &cause));
    hits.find_map(Result::transpose).transpose()
}

/// One file of a series. No scan shows what such a rule misses, since it judges a diff.
fn frozen(trial: &Trial<'_>, file: &str, span: &Span) -> Answer<Option<Hit>> {
    let (others, folder) = (kin::series(trial.repo.tree, file), path::parent(file));
    let mut own_words =
        words::of_name(path::stem(file)).filter(|word| word.contains(char::is_alphabetic));
    let unguarded = others.iter().filter(|other| {
        !strings(trial.key("immutable")).iter().any(|(glob, _)| glob.ends_with(other.as_str()))
    });
    let (count, glob) = (unguarded.count(), format!("{}/", globset::escape(folder)));
    let edits = vec![(span.clone(), glob.as_str().into())];
    if count == 0
        || folder.is_empty()
        || own_words.all(|word| trial.intent.states(word))
        || trial.passing(&trial.edited(&edits)).is_none()
    {
        return Ok(None);
    }
    let (id, count) = (&trial.rule.id, words::count(count, "other file"));
    let cause = format!("`{id}` guards `{file}`, and not the {count} of its series");
    Ok(Some(repaired(trial.hit(span.clone(), &cause, &format!("`{glob}`"), &[]), edits)))
}

/// One of many like files, whose change alone asks for another. Only history can tell.
fn trigger(trial: &Trial<'_>, file: &str, span: &Span) -> Answer<Option<Hit>> {
    let is_one_of_many = kin::is_code(file)
        && strings(trial.key("when")).len() == 1
        && !identifiers::has_a_role(path::file_name(file))
        && !words::of_name(path::stem(file)).any(|word| trial.intent.states(word))
        && !kin::siblings(trial.repo.tree, file).is_empty();
    let message =
        format!("`{}` watches only `{file}`, and not the files beside it.", trial.rule.id);
    let occasion = is_one_of_many.then(|| occasion::of(trial, file)).flatten();
    Ok(occasion.map(|occasion| tied(said(span.clone(), message), occasion)))
}
