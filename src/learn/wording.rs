//! A lesson's id, message and advice, and the terms by which others would speak of it.

use super::shapes::{Cluster, Form};
use super::syntax::imports::Import;
use crate::source::words::has_word;
use crate::source::words::is_compound;

/// A pattern as code: `a` for `$A`, and `…` for any arguments.
fn elided(pattern: &str) -> String {
    let text = pattern
        .replace("$$$ARGS", "…")
        .replace("$$$REST", "…")
        .replace("$$$", "…")
        .replace("$_", "…");
    ('A'..='Z').fold(text, |text, name| {
        text.replace(&format!("${name}"), &name.to_lowercase().to_string())
    })
}

/// What a message may tell others to write. One place's way out of a ban is only an example.
fn recommended(cluster: &Cluster) -> Option<String> {
    let is_local = cluster.sites.iter().any(|site| site.is_local);
    let is_example = matches!(cluster.shape.form, Form::Rewrite | Form::Rename)
        && !cluster.is_established()
        && !cluster.removed_names().is_empty()
        && (is_local || cluster.shape.is_banned);
    cluster.after().filter(|_| !is_example)
}

/// An id and a message.
pub(super) fn describe(cluster: &Cluster) -> (String, String) {
    let shape = &cluster.shape;
    let (before, after) = (elided(&shape.shown), recommended(cluster).map(|after| elided(&after)));
    let (names, added) = (shape.names.join(" "), cluster.added_names());
    let id = match added
        .iter()
        .find(|name| *name != "new")
        .filter(|_| cluster.removed_names().is_empty())
    {
        _ if shape.form == Form::Text => match &after {
            Some(after) => format!("write {after} in strings"),
            None => format!("no {before} in strings"),
        },
        Some(added) if !names.is_empty() => format!("{names} needs {added}"),
        _ if shape.form == Form::Import => format!("no import {names}"),
        Some(_) => format!("use {}", added.join(" ")),
        _ if shape.is_asked_for => {
            let signs = [("!", "not "), ("=", "equals "), ("|", "or ")];
            let named = signs.iter().filter(|(sign, _)| before.contains(sign));
            format!("no loose {}", named.map(|(_, word)| *word).collect::<String>())
        }
        _ if names.is_empty() => {
            format!("no {} {before}", shape.rule["pattern"]["selector"].as_str().unwrap_or("plain"))
        }
        _ if cluster.removed_names().is_empty() => format!("use {names}"),
        _ => format!("no {names}"),
    };
    let message = match (shape.form, after) {
        (Form::Import, Some(after)) => match before.split_once(" from ") {
            Some(_) if after.contains(" from ") => {
                let quoted = |text: &str| text.replacen(" from ", "` from `", 1);
                format!("Import `{}` instead of `{}`.", quoted(&after), quoted(&before))
            }
            Some((items, module)) => {
                format!("Import `{items}` from `{after}`, not from `{module}`.")
            }
            None => format!("Import `{after}` instead of `{before}`."),
        },
        (Form::Text, Some(after)) if before == "…" => {
            format!("Start this string with `{}`.", after.trim_end_matches('…'))
        }
        (Form::Text, Some(after)) => {
            format!("Write `{after}` instead of `{before}` in this string.")
        }
        (Form::Import, None) => format!("Do not import `{before}`."),
        (Form::DeletedCall, _) if !before.contains('…') => format!("Remove `{before}`."),
        (Form::DeletedCall, _) => format!("Remove the call of `{before}`."),
        (Form::DeletedArgument, _) => format!("Leave the argument out of `{before}`."),
        (Form::AddedArgument, _) => format!("Pass `{}` to `{before}`.", added_key(cluster)),
        (Form::AddedStatement, Some(after)) => {
            format!("Follow `{before}` with `{}`.", after.split_once("; ").unwrap_or_default().1)
        }
        (_, Some(after)) => format!("Use `{after}` instead of `{before}`."),
        (_, None) => format!("Do not use `{before}`."),
    };
    let id = if shape.form == Form::AddedArgument {
        format!("{names} needs {}", added_key(cluster))
    } else {
        id
    };
    (id, message)
}

/// The name of an added argument, whose value may differ from place to place.
fn added_key(cluster: &Cluster) -> &str {
    let after =
        cluster.sites.first().and_then(|site| site.after.as_deref()?.split_once("$$$ARGS, "));
    let entry = after.unwrap_or_default().1.trim_start_matches(['{', ' ']);
    let mut words = entry.split(|c: char| !c.is_alphanumeric() && c != '_');
    words.next().unwrap_or_default()
}

pub(super) fn advice(cluster: &Cluster, import: Option<&Import>) -> Option<String> {
    let mut sentences = Vec::new();
    let mut became: Vec<_> =
        cluster.sites.iter().filter_map(|site| site.after.as_deref()).map(elided).collect();
    let all = became.clone();
    let count = |one: &String| all.iter().filter(|it| *it == one).count();
    became.sort_by_cached_key(|one| (std::cmp::Reverse(count(one)), one.clone()));
    became.dedup();
    // Beside a common replacement, a rare one is local, or a slip of the comparison.
    let most = became.first().map_or(0, count);
    became.retain(|one| count(one) * 3 > most);
    became.truncate(3);
    if cluster.shape.form == Form::DeletedCall && !cluster.shape.shown.contains('$') {
        sentences.push("Delete it.".to_owned());
    } else if matches!(cluster.shape.form, Form::DeletedCall | Form::DeletedArgument) {
        sentences
            .push("Delete it, and keep whatever its arguments do that is still needed.".to_owned());
    } else if (recommended(cluster).is_none() || became.len() > 1) && !became.is_empty() {
        sentences.push(format!("It was corrected to `{}`.", became.join("`, or `")));
    }
    sentences.extend(import.map(|import| match &import.item {
        Some((item, _)) if !import.module.starts_with('.') => {
            format!("Import `{item}` from `{}`.", import.module)
        }
        None if !import.module.starts_with('.') => format!("Import `{}`.", import.module),
        _ => format!("Import `{}`.", import.local),
    }));
    (!sentences.is_empty()).then(|| sentences.join(" "))
}

/// The first run of names and dots: `os.getenv` of `os.getenv($A)`.
fn dotted(pattern: &str) -> String {
    let runs = pattern.split(|c: char| !c.is_alphanumeric() && !"_.:/@-$".contains(c));
    let runs = runs.map(|run| {
        if run.starts_with('$') { run.split_once('.').unwrap_or_default().1 } else { run }
    });
    runs.map(|run| run.trim_matches(['.', ':']))
        .find(|run| !run.is_empty() && *run != "new")
        .unwrap_or_default()
        .to_owned()
}

/// The name or callee that the fix did away with.
pub(super) fn subject(cluster: &Cluster) -> Option<String> {
    let name = dotted(&cluster.shape.shown);
    cluster.removed_names().iter().any(|removed| has_word(&name, removed)).then_some(name)
}

pub(super) fn terms(cluster: &Cluster, added: &[String]) -> Vec<Vec<String>> {
    let removed = cluster.removed_names();
    if removed.is_empty() {
        let with_callee = |name: &String| vec![dotted(&cluster.shape.shown), name.clone()];
        return added.iter().take(1).map(with_callee).collect();
    }
    let successor = cluster.after().map(|after| dotted(&after));
    let successor =
        successor.filter(|successor| added.iter().any(|name| has_word(successor, name)));
    let others =
        removed.into_iter().map(str::to_owned).chain(successor).filter(|term| is_compound(term));
    subject(cluster).into_iter().chain(others).map(|term| vec![term]).collect()
}

#[cfg(test)]
mod tests {
    use super::{dotted, elided};

    #[test]
    fn a_pattern_is_shown_as_code_and_known_by_its_first_name() {
        for (pattern, shown, name) in [
            ("os.getenv($A)", "os.getenv(a)", "os.getenv"),
            ("$A.unwrap()", "a.unwrap()", "unwrap"),
            ("new Buffer($$$ARGS)", "new Buffer(…)", "Buffer"),
            ("mem::swap($_, $$$REST)", "mem::swap(…, …)", "mem::swap"),
            ("$A == $B", "a == b", ""),
        ] {
            assert_eq!([elided(pattern), dotted(pattern)], [shown, name]);
        }
    }
}
