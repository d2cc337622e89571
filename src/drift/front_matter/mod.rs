//! Front matter against the schema of each tool that reads the file.

mod schema;
mod skill;
mod syntax;

use std::collections::HashSet;

use self::schema::Schema;
use super::check::{self, hit};
use crate::drift::tag::Tag;
use crate::finding::{Safety, Severity};
use crate::guidance::{Document, DocumentKind, Kind, Role, Tool};
use crate::matcher::{Hit, Identity, Matcher};
use crate::parse::data::{Member, Node, Value};
use crate::parse::fields::Field;
use crate::source::words;

pub(super) fn compile(field: Field<'_>) -> Option<Matcher> {
    check::compile(field, |tree_context| check::each_document(tree_context, check_document))
}

fn check_document(document: &Document) -> Vec<Hit> {
    let with_schema = |role| Some(Reading { document, role, schema: schema::of(role)? });
    let readings = document.roles.iter().filter_map(with_schema);
    let mut hits: Vec<_> = readings.flat_map(|reading| reading.hits()).collect();
    // Of the tools that find one error, the strictest speaks.
    hits.sort_by_key(|hit| std::cmp::Reverse(hit.ceiling));
    let mut seen = HashSet::new();
    hits.retain(|hit| match &hit.identity {
        Identity::Text(name) => seen.insert((hit.span.clone(), name.clone())),
        _ => true,
    });
    hits
}

/// Identifies an error by its kind and field, so that rewording the value keeps its baseline entry.
fn named(tag: Tag, key: &str, hit: Hit) -> Hit {
    Hit { identity: tag.identity_of_field(key), ..hit }
}

/// One document as one tool reads it.
struct Reading<'a> {
    document: &'a Document,
    role: &'a Role,
    schema: &'static Schema,
}

impl Reading<'_> {
    fn severity(&self) -> Severity {
        if self.schema.is_firm { Severity::Error } else { Severity::Warning }
    }

    fn hits(&self) -> Vec<Hit> {
        if self.document.format == DocumentKind::Toml {
            return match self.document.data() {
                Some(Ok(fields)) => self.check_fields(&fields),
                Some(Err(error)) if !error.over_limit => {
                    let message = format!("This file is not valid TOML: {}.", error.message);
                    vec![named(Tag::Syntax, "", hit(error.span, self.severity(), message))]
                }
                _ => Vec::new(),
            };
        }
        let Some(front) = &self.document.front_matter else {
            return syntax::without_front_matter(self).into_iter().collect();
        };
        // A skill whose name is still to be filled in is a template for skills.
        if front.text("name").is_some_and(|name| name.contains("{{"))
            || self.document.text()[front.fields.span.clone()].contains("name: {{")
        {
            return Vec::new();
        }
        let mut hits = syntax::errors(self, front);
        let broken = front.errors.iter().filter_map(|invalid| front.member(invalid.key.as_ref()?));
        let unread: Vec<_> = broken
            .filter(|member| member.key != "description")
            .map(|member| &member.node.span)
            .collect();
        let found = self.check_fields(&front.fields).into_iter();
        hits.extend(found.filter(|hit| !unread.contains(&&hit.span)));
        hits
    }

    fn check_fields(&self, fields: &Node) -> Vec<Hit> {
        let mut hits = self.missing_fields(fields);
        let mut unknown = Vec::new();
        for member in fields.members() {
            match self.schema.fields.iter().find(|field| field.0 == member.key) {
                Some((_, shape)) => hits.extend(shape.expected_of(&member.node).map(|expected| {
                    let message =
                        format!("{} wants `{}` to be {expected}.", self.schema.owner, member.key);
                    named(
                        Tag::WrongValue,
                        &member.key,
                        hit(member.node.span.clone(), self.severity(), message),
                    )
                })),
                None => match self.misnamed(member, fields) {
                    Some(hit) => hits.push(hit),
                    None => unknown.push(member),
                },
            }
        }
        match (self.role.kind, self.role.tool) {
            (Kind::Skill, _) => hits.extend(skill::check(self, fields, &unknown)),
            (Kind::Subagent, Some(Tool::Claude)) => hits.extend(self.refused_agent_name(fields)),
            _ => {}
        }
        hits
    }

    fn missing_fields(&self, fields: &Node) -> Vec<Hit> {
        let owner = self.schema.owner;
        let always = self.schema.required.iter().map(|&key| (key, String::new()));
        let sometimes = self
            .schema
            .required_when
            .iter()
            .filter(|(other, value, _)| fields.get(other).and_then(Node::as_str) == Some(value))
            .map(|&(other, value, key)| (key, format!(" with `{other}: {value}`")));
        let missing = |(key, condition): (&str, String)| {
            let (span, state) = match fields.members().iter().rfind(|member| member.key == key) {
                None => (self.first_line(), "missing"),
                Some(member) if is_blank(&member.node) => (member.key_span.clone(), "empty"),
                Some(_) => return None,
            };
            let message = format!("`{key}` is {state}. {owner} requires it{condition}.");
            Some(named(Tag::MissingField, key, hit(span, self.severity(), message)))
        };
        always.chain(sometimes).filter_map(missing).collect()
    }

    /// A key that the tool ignores, where one that it reads was surely meant.
    fn misnamed(&self, member: &Member, fields: &Node) -> Option<Hit> {
        let key = member.key.as_str();
        let friend = self.schema.false_friends.iter().find(|pair| pair.0 == key).map(|pair| pair.1);
        let fold = |name: &str| name.to_lowercase().replace(['_', '-'], "");
        // Short keys differ by a letter without being typos: `mode` and `model`, `agent` and `agents`.
        let is_typo = |known: &&str| {
            let distance = strsim::osa_distance(&fold(known), &fold(key));
            distance == 0
                || (distance == 1 && known.len() > 6)
                || known.strip_suffix('s') == Some(key)
        };
        let known = self.schema.fields.iter().map(|field| field.0);
        let meant = friend.or_else(|| words::closest(key, known).filter(is_typo))?;
        let mut schemas = self.document.roles.iter().filter_map(schema::of);
        let is_read_elsewhere =
            schemas.any(|other| other.fields.iter().any(|field| field.0 == key));
        if is_read_elsewhere || fields.get(meant).is_some() || is_blank(&member.node) {
            return None;
        }
        let message = format!("{} has no field `{key}` here. Write `{meant}`.", self.schema.owner);
        let repair = Some((Safety::Review, vec![(member.key_span.clone(), meant.to_owned())]));
        let found = hit(member.key_span.clone(), Severity::Warning, message);
        Some(named(Tag::UnknownField, key, Hit { repair, ..found }))
    }

    fn refused_agent_name(&self, fields: &Node) -> Option<Hit> {
        let node = fields.get("name").filter(|_| self.schema.is_firm)?;
        node.as_str().filter(|name| name.starts_with('-') || name.contains(':'))?;
        let message = "Claude Code skips a subagent whose name starts with `-` or holds `:`.";
        Some(named(Tag::WrongValue, "name", hit(node.span.clone(), Severity::Error, message)))
    }

    fn first_line(&self) -> crate::source::Span {
        0..self.document.text().lines().next().map_or(0, str::len)
    }
}

fn is_blank(node: &Node) -> bool {
    match &node.value {
        Value::Null => true,
        Value::String(text) => text.trim().is_empty(),
        Value::List(items) => items.is_empty(),
        _ => false,
    }
}
