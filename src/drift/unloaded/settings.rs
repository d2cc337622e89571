//! Settings that a tool cannot read, and hooks that it never runs.

use crate::drift::check::hit;
use crate::drift::tag::Tag;
use crate::finding::Severity;
use crate::guidance::tools::profile::Settings;
use crate::guidance::{AiLayer, Document, DocumentKind, Kind, Loader};
use crate::matcher::Hit;
use crate::parse::data::{DataError, Member, Node, Value, parse_json_as};
use crate::source::{Span, words};

pub(super) fn check(layer: &AiLayer, document: &Document) -> Vec<Hit> {
    if !document.is(Kind::Settings) || document.text().trim().is_empty() {
        return Vec::new();
    }
    let data = match document.data() {
        Some(Ok(data)) => data,
        Some(Err(error)) if !error.over_limit => return vec![unreadable("No tool can", error)],
        _ => return Vec::new(),
    };
    let of_loader = |loader: &Loader<'_>| {
        let settings = loader.tool.profile().settings.get(loader.place.format())?;
        Some(check_as(loader, settings, document, &data)).filter(|hits| !hits.is_empty())
    };
    layer.loaders(document).iter().find_map(of_loader).unwrap_or_default()
}

fn broken(span: Span, message: String) -> Hit {
    Hit { identity: Tag::BrokenSettings.identity(), ..hit(span, Severity::Error, message) }
}

fn unreadable(subject: &str, error: DataError) -> Hit {
    broken(error.span, format!("{subject} load these settings: {}.", error.message))
}

fn check_as(
    loader: &Loader<'_>,
    settings: &Settings,
    document: &Document,
    data: &Node,
) -> Vec<Hit> {
    let tool = loader.tool.name();
    let mut hits = Vec::new();
    if document.format == DocumentKind::Json
        && let Err(error) = parse_json_as(document.text(), settings.dialect)
    {
        hits.push(unreadable(&format!("{tool} cannot"), error));
    }
    for unread in &settings.unread {
        let is_harmless = unread.unless.as_ref().is_some_and(|right| data.get(right).is_some());
        let mut filled = data.members().iter().filter(|it| !it.node.members().is_empty());
        if let Some(member) = filled.find(|member| member.key == unread.key && !is_harmless) {
            hits.push(broken(member.key_span.clone(), format!("{tool} {}.", unread.says)));
        }
    }
    if settings.has_hooks {
        hits.extend(
            data.members_at(&["hooks"]).iter().flat_map(|event| check_event(loader, event)),
        );
    }
    hits.into_iter().map(|it| Hit { ceiling: it.ceiling.min(Some(loader.ceiling)), ..it }).collect()
}

fn check_event(loader: &Loader<'_>, event: &Member) -> Vec<Hit> {
    let (tool, hooks, key) = (loader.tool.name(), &loader.tool.profile().hooks, &event.key);
    let named = |tag: Tag, span: &Span, severity, message: String| Hit {
        identity: tag.identity_of_field(key),
        ..hit(span.clone(), severity, message)
    };
    // JSON has no comments, so people write keys for them.
    let holds_hooks =
        event.node.items().iter().chain([&event.node]).any(|it| !it.members().is_empty());
    if hooks.other_keys.contains(key) || !key.starts_with(char::is_alphabetic) || !holds_hooks {
        return Vec::new();
    }
    if !hooks.events.contains(key) {
        let is_close =
            |it: &&str| strsim::osa_distance(&it.to_lowercase(), &key.to_lowercase()) < 3;
        let meant = words::closest(key, hooks.events.iter().map(String::as_str)).filter(is_close);
        let may_be_new =
            hooks.second_hand && meant.is_none() && key.chars().all(char::is_alphabetic);
        let severity = if may_be_new { Severity::Note } else { Severity::Warning };
        let advice = meant.map(|meant| format!(" Did you mean `{meant}`?"));
        let message = format!(
            "{tool} has no event `{}`, so it never runs these hooks.{}",
            words::one_line(key, 80),
            advice.unwrap_or_default()
        );
        return vec![named(Tag::UnknownEvent, &event.key_span, severity, message)];
    }
    if !matches!(event.node.value, Value::List(_)) {
        let message = format!("`{key}` must be a list, so {tool} never runs these hooks.");
        return vec![named(Tag::MalformedHook, &event.key_span, Severity::Warning, message)];
    }
    let check_group = |group: &Node| {
        let is_wrong = |it: &&Node| !matches!(it.value, Value::String(_) | Value::Null);
        if let Some(matcher) = group.get("matcher").filter(is_wrong)
            && let Some(effect) = &hooks.wrong_matcher
        {
            let message =
                format!("A matcher must be a string, such as `Edit|Write`, so {tool} {effect}.");
            return Some(named(Tag::MalformedHook, &matcher.span, Severity::Error, message));
        }
        let is_listed = group.get("hooks").is_some_and(|it| matches!(it.value, Value::List(_)));
        let message =
            format!("A hook must stand in a list named `hooks`, so {tool} never runs this one.");
        (!is_listed).then(|| named(Tag::MalformedHook, &group.span, Severity::Warning, message))
    };
    event.node.items().iter().filter(|_| hooks.grouped).filter_map(check_group).collect()
}
