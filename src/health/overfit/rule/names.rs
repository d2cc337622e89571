//! The names in a matcher that belong to one piece of code, and not to the API that it is about.

use super::place::{self, Role};
use super::spelling::{Kind, OR};
use super::trial::Trial;
use super::written::{Form, Particular, Written};
use crate::prose::identifiers;
use crate::repo::Answer;
use crate::repo::symbols::Standing;
use crate::source::words;

/// A name that so many files declare is the project's word for one kind of thing.
pub(super) const CONVENTIONAL_FILES: usize = 3;
const MAX_FILES_READ: usize = 8;
pub(super) const LOCAL: &str = "the local name";
pub(super) const FIELD: &str = "the field";
pub(super) const FUNCTION: &str = "the function";

/// How the repository uses a name.
struct Usage {
    /// Where the rule flags it, else wherever it is. `None` if nothing has it.
    standing: Option<Standing>,
    /// Its standing in each of the first files that have it, where that matters.
    files: Vec<Standing>,
    /// The file that has it, if only one does.
    home: Option<String>,
}

impl Usage {
    /// With one of the `settling` standings where the rule flags it, no other file is read.
    fn of(trial: &Trial<'_>, name: &str, settling: &[Standing]) -> Answer<Self> {
        let (repo, rule) = (trial.repo, trial.rule);
        let reads = |file: &str| rule.matcher.check().reads(file);
        let mut standing = None;
        for path in trial.flagged_files().into_iter().take(MAX_FILES_READ) {
            if standing.is_none() {
                standing = repo.standing(path, trial.source(path).text(), name)?;
            }
        }
        let bad = rule.examples.iter().filter(|example| example.is_bad);
        for (path, code) in bad.flat_map(|example| &example.input.files) {
            // A fragment leaves out its imports, and puts its variables at the top.
            let declared = repo.standing(path, code, name)?.filter(|it| *it == Standing::Local);
            standing = standing.or(declared);
        }
        if standing.is_some_and(|standing| settling.contains(&standing)) {
            return Ok(Self { standing, files: Vec::new(), home: None });
        }
        let (samples, mut files) = (repo.code_with_word(name, reads, MAX_FILES_READ), Vec::new());
        for (path, source) in &samples {
            files.extend(repo.standing(path, source.text(), name)?);
        }
        let home = samples.first().filter(|_| samples.len() == 1).map(|it| it.0.to_string());
        Ok(Self { standing: standing.or(files.iter().copied().max()), files, home })
    }

    fn count(&self, standing: Standing) -> usize {
        self.files.iter().filter(|own| **own == standing).count()
    }

    /// Whether it is a variable that no other file means. An exported object may be an API that is
    /// no longer used, unless `is_copied` says that the rule flags its own file for it.
    fn is_local(&self, role: Role, is_copied: bool) -> bool {
        match self.standing {
            Some(Standing::Local) => true,
            Some(Standing::Private) if role == Role::Receiver => self.files.len() == 1,
            // In Go, the other files of the package have it too.
            Some(Standing::Private) => self.count(Standing::Unbound) == 0,
            Some(Standing::Exported) => {
                self.files.len() == 1 && (role != Role::Receiver || is_copied)
            }
            _ => false,
        }
    }
}

pub(super) fn particulars(trial: &Trial<'_>, written: &Written<'_>) -> Answer<Vec<Particular>> {
    let mut found = Vec::new();
    let names = written.tokens.iter().enumerate().filter(|(_, token)| token.kind == Kind::Name);
    for (at, token) in names {
        let is_own_object = words::is_among("self this", &token.text);
        match written.place(at).role {
            Role::Api => {}
            Role::Declared => found.extend(function(trial, written, at)?),
            Role::Receiver if is_own_object => found.extend(field(trial, written, at)),
            _ if identifiers::is_customary(&token.text) => {
                let is_kept = |path: &Particular| {
                    let last = path.name.rsplit('.').next().unwrap_or_default();
                    written.place(at).is_in_call
                        && trial.intent.keeps(&path.name)
                        && !trial.intent.says(last)
                };
                found.extend(whole_path(trial, written, at).filter(is_kept));
            }
            role => {
                let Some(variable) = variable(trial, written, at, role)? else { continue };
                let is_open = variable.what == LOCAL;
                found.extend(whole_path(trial, written, at).filter(|_| is_open));
                found.push(variable);
            }
        }
    }
    Ok(found)
}

fn variable(
    trial: &Trial<'_>,
    written: &Written<'_>,
    at: usize,
    role: Role,
) -> Answer<Option<Particular>> {
    let (token, intent) = (&written.tokens[at], &trial.intent);
    let is_value = matches!(role, Role::Argument | Role::Operand);
    let regex = if role == Role::Argument { r"[^,)\n]+" } else { r"\w+" };
    let opening = written.anything(&token.text, regex);
    let mut particular = Particular::new(token.span.clone(), LOCAL, &token.text, vec![opening]);
    if role == Role::Bound {
        return Ok(Some(particular));
    }
    for name in token.text.split(OR) {
        let (is_compound, is_kept) = (words::is_compound(name), intent.keeps(name));
        // A value that the good examples still pass is not what the rule is against.
        let is_subject = !(is_value && is_kept)
            && (identifiers::is_credential(name)
                || match role {
                    Role::Receiver => words::of_name(name).all(|word| intent.states(word)),
                    _ => intent.says_all(name),
                });
        let may_be_copied = is_compound
            && words::has_word(&intent.principle, name)
            && !identifiers::is_credential(name);
        // Someone who lists plain words has thought of more than one instance.
        if is_subject && !may_be_copied && role != Role::Receiver
            || token.text.contains(OR) && !is_compound
        {
            return Ok(None);
        }
        let usage =
            Usage::of(trial, name, &[Standing::Unbound, Standing::Function, Standing::Shared])?;
        let is_annotation =
            written.tokens.iter().take(2).any(|it| words::is_among("# @", &it.text));
        let is_passed = match written.form {
            Form::Pattern => is_compound || role == Role::Argument,
            _ => is_compound && role == Role::Argument,
        };
        // The fix may have taken the name out of the repository.
        let is_gone = usage.standing.is_none()
            && role != Role::Receiver
            && name.starts_with(|c: char| c.is_lowercase() || c == '$')
            && (is_kept || !is_subject && is_passed)
            && !is_annotation;
        let is_copied = is_compound && !trial.own_findings().is_empty();
        if !usage.is_local(role, is_copied) && !is_gone {
            return Ok(None);
        }
        let is_conventional = role == Role::Receiver
            && !is_compound
            && (usage.count(Standing::Local) >= CONVENTIONAL_FILES
                || trial.flagged_files().len() > 1
                || place::is_before_common_call(&written.tokens, at));
        // A message about the method, whose good example keeps the receiver, names that in passing.
        let method = place::text(&written.tokens, at, 2);
        let is_in_passing = is_kept && !method.is_empty() && intent.says_all(method);
        let is_own = (may_be_copied || is_in_passing) && usage.home.is_some();
        if is_conventional || is_subject && !is_own {
            // Without types, its name is all that tells this receiver from others.
            let spellings = written.only(name, &spellings_of(name));
            let openings = Vec::from_iter(spellings.filter(|_| role == Role::Receiver));
            return Ok(Some(Particular { what: "the spelling", openings, ..particular }));
        }
        particular.home = usage.home.filter(|_| !is_subject);
        particular.is_telling = is_compound && particular.home.is_some();
    }
    Ok(Some(particular))
}

/// A regex for the abbreviations of `name`, and for the longer names that end in it.
fn spellings_of(name: &str) -> String {
    let starts = (3..name.len()).filter_map(|len| name.get(..len));
    let starts: String = starts.map(|start| format!("|{}", regex::escape(start))).collect();
    format!(r"\b(?i:\w*{}{starts})\b", regex::escape(name))
}

/// `order.total` as an argument or a receiver, where the fields are as incidental as the variable.
fn whole_path(trial: &Trial<'_>, written: &Written<'_>, at: usize) -> Option<Particular> {
    let (tokens, end) = (&written.tokens, place::path_end(&written.tokens, at));
    let name: String = tokens[at..=end].iter().map(|token| token.text.as_str()).collect();
    let is_passed = written.place(at).is_in_call
        || place::text(tokens, end, 3) == "("
        || words::is_among(": {", place::text(tokens, at, -1));
    // The field that a result is stored in, if the good examples store theirs there too.
    let is_target = place::text(tokens, end, 1) == "="
        && tokens[end..].iter().any(|token| token.text == "(")
        && trial.intent.keeps(&name);
    let is_subject = tokens[at + 1..=end].iter().any(|token| {
        token.kind == Kind::Name
            && (trial.intent.says_all(&token.text) || identifiers::is_credential(&token.text))
    });
    let is_kept = written.place(at).is_in_call && trial.intent.keeps(&name);
    let (span, opening) =
        (tokens[at].span.start..tokens[end].span.end, written.anything(&name, r"[\w.]+"));
    (end > at && (is_passed || is_target) && (is_kept || !is_subject))
        .then(|| Particular::new(span, "the value", &name, vec![opening]))
}

/// `self.name`, where only one file has that name.
fn field(trial: &Trial<'_>, written: &Written<'_>, at: usize) -> Option<Particular> {
    let whole = whole_path(trial, written, at)?;
    let name = place::text(&written.tokens, at, 2);
    let reads = |file: &str| trial.rule.matcher.check().reads(file);
    let is_meaning =
        words::of_name(name).count() == 1 && place::is_before_common_call(&written.tokens, at + 2);
    (!identifiers::is_customary(name)
        && !is_meaning
        && trial.repo.code_with_word(name, reads, 2).len() == 1)
        .then_some(Particular { what: FIELD, ..whole })
}

/// A function that the match must lie in. One that is defined once is a place, as one file is.
fn function(trial: &Trial<'_>, written: &Written<'_>, at: usize) -> Answer<Option<Particular>> {
    let (token, rest) = (&written.tokens[at], &written.tokens[at + 1..]);
    // Otherwise the definition itself is what the rule is against.
    let asks_more = written.tokens.len() == 1
        || written.is_below("inside")
        || rest.iter().any(|it| it.kind != Kind::Any && !words::is_among("( ) { } :", &it.text));
    let name = &token.text;
    if !asks_more || trial.intent.says_any(name) || identifiers::is_called_by_convention(name) {
        return Ok(None);
    }
    let opening = written.anything(name, r"\w+");
    let particular = Particular::new(token.span.clone(), FUNCTION, name, vec![opening]);
    let usage = Usage::of(trial, name, &[])?;
    let is_one = usage.count(Standing::Function) == 1;
    Ok(is_one.then_some(Particular { home: usage.home, ..particular }))
}
