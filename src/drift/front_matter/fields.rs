//! Fields that are missing, unknown or misnamed, and what else a tool demands of them.

use super::reading::{Reading, advise, as_note};
use super::values;
use crate::drift::tag::Tag;
use crate::finding::{Safety, Severity};
use crate::guidance::Kind;
use crate::guidance::tools::format::{Demand, Effect, Format, Must, is_blank};
use crate::matcher::Hit;
use crate::parse::data::{Member, Node, Value};
use crate::source::{path, words};

/// `formats` are those of all the tools that read the document.
pub(super) fn check(reading: &Reading<'_>, fields: &Node, formats: &[&Format]) -> Vec<Hit> {
    let demands = reading.format.demands.iter().filter(|demand| {
        demand.when.as_ref().is_none_or(|when| when.holds(fields))
            && !demand.unless.as_ref().is_some_and(|unless| unless.holds(fields))
    });
    let mut hits: Vec<_> = demands.filter_map(|demand| unmet(reading, fields, demand)).collect();
    let mut unknown = Vec::new();
    for member in fields.members() {
        if let Some(field) = reading.format.fields.get(&member.key) {
            hits.extend(values::check(reading, member, field));
        } else if let Some(hit) = misnamed(reading, member, fields, formats) {
            hits.push(hit);
        } else {
            unknown.push(member);
        }
    }
    if let Some((first, effect)) = unknown.first().zip(reading.format.unknown) {
        let keys: Vec<_> = unknown.iter().map(|member| format!("`{}`", member.key)).collect();
        let noun: &str = reading.role.kind.into();
        let fault = format!("A {noun} has no field {}", words::one_line(&keys.join(" or "), 200));
        let mut hit = reading.hit((Tag::UnknownField, ""), first.key_span.clone(), effect, &fault);
        if reading.format.fields.contains_key("metadata") {
            hit = advise(hit, "Put fields of your own under `metadata`.");
        }
        // The tools that it is written for are known, and pass over such fields.
        let is_harmless = reading.tool.is_none() && !formats.is_empty();
        hits.push(if is_harmless { as_note(hit) } else { hit });
    }
    hits
}

/// What there is to say of a file that its tool takes for documentation, if this is one.
pub(super) fn of_documentation(reading: &Reading<'_>, fields: &Node) -> Option<Vec<Hit>> {
    let key = reading.format.documentation_without.as_ref()?;
    if fields.get(key).is_some_and(|node| !is_blank(node)) {
        return None;
    }
    let mut required = reading.format.demands.iter().filter(|it| matches!(it.must, Must::Exist));
    if !required.all(|demand| fields.get(&demand.field).is_some()) {
        return Some(Vec::new());
    }
    // Documentation may have a description, but hardly tools or a model too.
    let is_known = |member: &&Member| reading.format.fields.contains_key(&member.key);
    let is_meant = fields.members().iter().filter(is_known).count() > 1;
    let ceiling = Some(if is_meant { Severity::Warning } else { Severity::Note });
    Some(vec![Hit { ceiling, ..missing(reading, fields, key, "", Effect::Skipped) }])
}

fn missing(reading: &Reading<'_>, fields: &Node, key: &str, when: &str, effect: Effect) -> Hit {
    let (span, state) = match fields.members().iter().rfind(|member| member.key == key) {
        Some(member) => (member.key_span.clone(), "empty"),
        None => (reading.first_line(), "missing"),
    };
    reading.hit((Tag::MissingField, key), span, effect, &format!("`{key}` is {state}{when}"))
}

fn unmet(reading: &Reading<'_>, fields: &Node, demand: &Demand) -> Option<Hit> {
    let (key, effect) = (demand.field.as_str(), demand.effect);
    let Some(node) = fields.get(key).filter(|node| !is_blank(node)) else {
        let when = demand.when.as_ref().map(|when| format!(" beside `{}`", when.0));
        let is_required = matches!(demand.must, Must::Exist);
        return is_required
            .then(|| missing(reading, fields, key, &when.unwrap_or_default(), effect));
    };
    let value = match &node.value {
        Value::String(text) => text.trim(),
        Value::Number(_) => reading.document.text().get(node.span.clone())?,
        _ => return None,
    };
    let hit = |tag, fault: String| reading.hit((tag, key), node.span.clone(), effect, &fault);
    let shown = || words::one_line(value, 80);
    let folder = path::file_name(path::parent(&reading.role.path));
    let fault = match &demand.must {
        Must::Exist => return None,
        Must::Fit(limit) => {
            let length = value.chars().count();
            let fault = format!("`{key}` has {length} characters, which is more than {limit}");
            return (length > *limit).then(|| hit(Tag::LongValue, fault));
        }
        Must::Avoid(avoid) if avoid.is_in(value) => {
            format!("`{key}` {}, and this one is `{}`", avoid.says, shown())
        }
        Must::NameItsFolder if !names_its_folder(reading, value) => {
            format!("The skill is named `{}` and its folder `{folder}`", shown())
        }
        _ => return None,
    };
    let hit = hit(Tag::WrongValue, fault);
    // Most tools call a skill by this name, so a new one is for review, and only where this does harm.
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    let may_rename = (reading.role.kind, key) == (Kind::Skill, "name")
        && hit.ceiling > Some(Severity::Note)
        && !folder.is_empty()
        && folder != value
        && folder.chars().all(is_plain);
    let repair = may_rename.then(|| (Safety::Review, vec![(node.span.clone(), folder.to_owned())]));
    Some(Hit { repair, ..hit })
}

/// A tool sees the folder under which it finds the skill. A validator may be shown any.
fn names_its_folder(reading: &Reading<'_>, name: &str) -> bool {
    let roles = reading.document.roles.iter().filter(|role| role.kind == Kind::Skill);
    let roles = roles.filter(|role| reading.tool.is_none() || *role == reading.role);
    // At the root the folder's name is that of the checkout. Beyond ASCII, two spellings that
    // differ in their bytes may be one name.
    roles.map(|role| path::file_name(path::parent(&role.path))).any(|folder| {
        folder.is_empty() || folder == name || !(folder.is_ascii() || name.is_ascii())
    })
}

/// A key that no tool reads here, where one that this tool reads was surely meant.
fn misnamed(
    reading: &Reading<'_>,
    member: &Member,
    fields: &Node,
    formats: &[&Format],
) -> Option<Hit> {
    let (key, format) = (member.key.as_str(), reading.format);
    let fold = |name: &str| name.to_lowercase().replace(['_', '-'], "");
    // Short keys differ by a letter without being typos: `mode` and `model`, `agent` and `agents`.
    let is_typo = |known: &&str| {
        let distance = strsim::osa_distance(&fold(known), &fold(key));
        distance == 0 || (distance == 1 && known.len() > 6) || known.strip_suffix('s') == Some(key)
    };
    let closest = || words::closest(key, format.fields.keys().map(String::as_str)).filter(is_typo);
    let meant = format.mistaken.get(key).map(String::as_str).or_else(closest)?;
    let is_read_elsewhere = formats.iter().any(|other| other.fields.contains_key(key));
    if is_read_elsewhere || fields.get(meant).is_some() || is_blank(&member.node) {
        return None;
    }
    let (span, effect) = (member.key_span.clone(), format.unknown.unwrap_or(Effect::Ignored));
    let fault = format!("A {} has no field `{key}`", <&str>::from(reading.role.kind));
    let hit = reading.hit((Tag::UnknownField, key), span.clone(), effect, &fault);
    let repair = Some((Safety::Review, vec![(span, meant.to_owned())]));
    Some(advise(Hit { repair, ..hit }, &format!("Write `{meant}`.")))
}
