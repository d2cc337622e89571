//! One line of the ledger.

use std::borrow::Cow;
use std::hash::{BuildHasher, RandomState};

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::tz::Offset;
use serde_json::{Map, Value};

use super::vocabulary::{DECISIONS, OUTCOMES, SEVERITIES};
use crate::source::{secrets, short_hash, words};

pub(super) const FORMAT_VERSION: u64 = 1;
const ID_LEN: usize = 12;

/// A JSON object with a `type` and a `ts`. Credentials in it are masked, since it is committed.
#[derive(Clone, Debug)]
pub(crate) struct Event {
    pub(crate) at: Timestamp,
    fields: Map<String, Value>,
    /// Stands in for an `id` that it lacks.
    digest: String,
}

/// The time of a new event. `today` overrides the clock.
pub(crate) fn now(today: Option<Date>) -> Timestamp {
    let now = Timestamp::now();
    let other_day = today.filter(|day| *day != Offset::UTC.to_datetime(now).date());
    other_day.and_then(|day| Offset::UTC.to_timestamp(day.at(12, 0, 0, 0)).ok()).unwrap_or(now)
}

/// `today`, else the present day in UTC.
pub(crate) fn day(today: Option<Date>) -> Date {
    today.unwrap_or_else(|| Offset::UTC.to_datetime(Timestamp::now()).date())
}

impl Event {
    /// An event of any type, with a fresh id that starts with the type's first letter.
    pub(crate) fn new(kind: &str, at: Timestamp) -> Self {
        let random = format!("{:016x}", RandomState::new().hash_one(at));
        let id = format!("{kind:.1}-{random:.ID_LEN$}");
        Self { at, fields: Map::new(), digest: id.clone() }
            .with("v", FORMAT_VERSION)
            .with("type", kind)
            .with("id", id)
            .with("ts", format!("{at:.6}"))
    }

    /// Sets a field, unless `value` is `None`.
    pub(crate) fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        let mut value = value.into();
        if !value.is_null() {
            mask_as_hashed(&mut value);
            mask(key, &mut value);
            self.fields.insert(key.to_owned(), value);
        }
        self
    }

    /// Says what is wrong with a line that is no event.
    pub(super) fn from_json(mut value: Value) -> Result<Self, String> {
        mask_as_hashed(&mut value);
        let digest = format!("e-{:.ID_LEN$}", digest(&value).as_str());
        let unnamed =
            (value["type"] == "finding" && value.get("id").is_none()).then(|| value.clone());
        mask("", &mut value);
        // Other events name a finding by its digest, which its masked fields would not give again.
        if unnamed.is_some_and(|before| before != value) {
            value["id"] = digest.clone().into();
        }
        let Value::Object(written) = value else { return Err("it is no JSON object".to_owned()) };
        let mut fields = Map::from_iter([("v".to_owned(), FORMAT_VERSION.into())]);
        fields.extend(written);
        let event = Self { at: Timestamp::UNIX_EPOCH, fields, digest };
        let time = event.text("ts").ok_or("it has no `ts`")?;
        let in_utc = || Offset::UTC.to_timestamp(time.parse::<DateTime>().ok()?).ok();
        let at = time.parse().ok().or_else(in_utc).ok_or("its `ts` is no ISO 8601 time")?;
        event.check().map(|()| Self { at, ..event })
    }

    /// A field that signals count must not be misread as absent.
    fn check(&self) -> Result<(), String> {
        let known = ["finding", "outcome", "cost", "run", "proposal", "decision", "retro"];
        let is_meant =
            |kind: &&str| *kind != self.kind() && kind.eq_ignore_ascii_case(self.kind().trim());
        if let Some(kind) = known.into_iter().find(is_meant) {
            return Err(format!("its `type` must be written `{kind}`"));
        }
        let (texts, numbers, choice): (&[&str], &[&str], _) = match self.kind() {
            "" => return Err("it has no `type`".to_owned()),
            "finding" => (&[], &["skill_lines"], Some(("severity", SEVERITIES))),
            "outcome" => (&["finding"], &[], Some(("outcome", OUTCOMES))),
            "cost" => (&["role"], &["rounds", "tokens"], None),
            "proposal" => (&["id", "kind", "target"], &[], None),
            "decision" => (&["proposal"], &[], Some(("decision", DECISIONS))),
            _ => (&[], &[], None),
        };
        if let Some(key) = texts.iter().find(|key| self.text(key).is_none()) {
            return Err(format!("it has no `{key}`"));
        }
        let is_no_number = |key: &&&str| !self.field(key).is_null() && self.number(key).is_none();
        if let Some(key) = numbers.iter().find(is_no_number) {
            return Err(format!("its `{key}` is no whole number"));
        }
        match choice.filter(|(key, values)| !values.contains(&self.text(key).unwrap_or_default())) {
            Some((key, values)) => Err(format!("its `{key}` is none of {}", values.join(", "))),
            None => Ok(()),
        }
    }

    pub(crate) fn kind(&self) -> &str {
        self.text("type").unwrap_or_default()
    }

    pub(crate) fn id(&self) -> &str {
        self.text("id").unwrap_or(&self.digest)
    }

    /// Equal for an event that a merge, an import or a pull has brought twice.
    pub(super) fn identity(&self) -> String {
        match self.kind() {
            "finding" | "proposal" => format!("{} {}", self.kind(), self.id()),
            _ => digest(&Value::Object(self.fields.clone())),
        }
    }

    pub(crate) fn field(&self, key: &str) -> &Value {
        self.fields.get(key).unwrap_or(&Value::Null)
    }

    pub(crate) fn text(&self, key: &str) -> Option<&str> {
        self.field(key).as_str().map(str::trim).filter(|text| !text.is_empty())
    }

    pub(crate) fn number(&self, key: &str) -> Option<u64> {
        self.field(key).as_u64()
    }

    /// The strings of a list.
    pub(crate) fn texts(&self, key: &str) -> impl Iterator<Item = &str> {
        self.field(key).as_array().into_iter().flatten().filter_map(Value::as_str)
    }

    pub(crate) fn day(&self) -> Date {
        Offset::UTC.to_datetime(self.at).date()
    }

    /// What it says, on one line that is safe to print.
    pub(crate) fn gist(&self) -> String {
        let keys: &[&str] = match self.kind() {
            "finding" => &["severity", "category", "found_by", "rule", "artifact", "finding"],
            "outcome" => &["finding", "outcome", "note"],
            "cost" => &["run", "role", "rounds", "tokens"],
            "proposal" => &["kind", "target", "summary"],
            "decision" => &["proposal", "decision", "note"],
            _ => &["run", "role", "rule", "outcome", "status", "summary", "note"],
        };
        let part = |key: &&str| match self.field(key) {
            Value::Number(number) => Some(format!("{key}: {number}")),
            _ => self.text(key).map(str::to_owned),
        };
        let parts: Vec<_> = keys.iter().filter_map(part).collect();
        words::printable_line(&words::one_line(&parts.join(" · "), 160))
    }
}

impl serde::Serialize for Event {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.fields.serialize(out)
    }
}

/// Leaves out the fields that an import adds, and the order of keys.
fn digest(event: &Value) -> String {
    let mut event = event.clone();
    if let Some(fields) = event.as_object_mut() {
        fields.retain(|key, _| key != "v" && key != "origin");
    }
    event.sort_all_objects();
    short_hash(event.to_string(), 64)
}

/// Digests are made of this, so that an event has the same one in its source and in the ledger.
fn mask_as_hashed(value: &mut Value) {
    each_text("", value, &|_, text| secrets::frozen::mask(text));
}

fn mask(key: &str, value: &mut Value) {
    each_text(key, value, &|key, text| match secrets::is_secret_name(key)
        && secrets::holds(&format!("{key}: '{text}'"))
    {
        true => secrets::starred(text, Some(0..text.len())),
        false => secrets::mask(text),
    });
}

/// Rewrites each string in `value`, given the key that it stands under.
fn each_text(
    key: &str,
    value: &mut Value,
    rewrite: &impl for<'a> Fn(&str, &'a str) -> Cow<'a, str>,
) {
    match value {
        Value::String(text) => {
            if let Cow::Owned(new) = rewrite(key, text) {
                *text = new;
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| each_text(key, item, rewrite)),
        Value::Object(fields) => {
            fields.iter_mut().for_each(|(key, item)| each_text(key, item, rewrite))
        }
        _ => {}
    }
}
