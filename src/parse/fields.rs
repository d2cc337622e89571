//! Reads settings out of spanned data, collecting every error instead of stopping at the first.
//!
//! A reader that returns `None` has recorded why. Callers read all their keys before using `?`, so
//! that one error hides no other.

use std::cell::RefCell;

use jiff::civil::Date;
use regex::{Regex, RegexBuilder};
use strum::VariantArray;

use super::data::{Member, Node, Value};
use crate::source::{Globs, Span, words};

/// What is wrong at one place, and how to fix it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ConfigError {
    pub(crate) span: Span,
    pub(crate) message: String,
    pub(crate) help: String,
}

#[derive(Debug, Default)]
pub(crate) struct ConfigErrors(RefCell<Vec<ConfigError>>);

impl ConfigErrors {
    pub(crate) fn add(&self, span: Span, message: impl Into<String>, help: impl Into<String>) {
        let error = ConfigError { span, message: message.into(), help: help.into() };
        let mut errors = self.0.borrow_mut();
        if !errors.contains(&error) {
            errors.push(error);
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.borrow().is_empty()
    }

    pub(crate) fn into_vec(self) -> Vec<ConfigError> {
        let mut errors = self.0.into_inner();
        errors.sort_by_key(|error| error.span.start);
        errors
    }
}

/// One value, with the key that it was written under.
#[derive(Clone, Copy)]
pub(crate) struct Field<'a> {
    pub(crate) key: &'a str,
    key_span: &'a Span,
    pub(crate) node: &'a Node,
    pub(crate) errors: &'a ConfigErrors,
}

impl<'a> Field<'a> {
    pub(crate) fn root(node: &'a Node, errors: &'a ConfigErrors) -> Self {
        Self { key: "", key_span: &node.span, node, errors }
    }

    /// The same value, with its errors recorded elsewhere.
    pub(crate) fn with_errors(self, errors: &'a ConfigErrors) -> Self {
        Self { errors, ..self }
    }

    pub(crate) fn key_span(self) -> Span {
        self.key_span.clone()
    }

    fn member(self, member: &'a Member) -> Self {
        Self { key: &member.key, key_span: &member.key_span, node: &member.node, ..self }
    }

    /// Records an error at the value. It returns `None`, so that a reader can end with it.
    pub(crate) fn error<T>(self, message: impl Into<String>, help: impl Into<String>) -> Option<T> {
        self.errors.add(self.node.span.clone(), message, help);
        None
    }

    /// Records an error at the key.
    pub(crate) fn key_error<T>(
        self,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Option<T> {
        self.errors.add(self.key_span.clone(), message, help);
        None
    }

    fn wrong_type<T>(self, expected: &str, sample: &str) -> Option<T> {
        let (key, found) = (self.key, self.node.type_name());
        self.error(
            format!("`{key}` must be {expected}, but it is {found}"),
            format!("Write it like `{key} = {sample}`."),
        )
    }

    pub(crate) fn string(self) -> Option<&'a str> {
        self.node.as_str().or_else(|| self.wrong_type("a string", "\"…\""))
    }

    /// A string with something in it.
    pub(crate) fn text(self) -> Option<&'a str> {
        match self.string()? {
            text if text.trim().is_empty() => {
                self.error(format!("`{}` is empty", self.key), "Fill it in.")
            }
            text => Some(text),
        }
    }

    pub(crate) fn boolean(self) -> Option<bool> {
        match self.node.value {
            Value::Bool(flag) => Some(flag),
            _ => self.wrong_type("true or false", "true"),
        }
    }

    pub(crate) fn number(self) -> Option<u64> {
        match &self.node.value {
            Value::Number(number) if number.is_u64() => number.as_u64(),
            _ => self.wrong_type("a whole number, zero or more", "1"),
        }
    }

    /// A number of bytes, or a string such as `"32 MiB"`.
    pub(crate) fn byte_size(self) -> Option<u64> {
        let Some(text) = self.node.as_str() else { return self.number() };
        let (digits, unit) = text
            .trim()
            .split_at(text.trim().find(|c: char| !c.is_ascii_digit()).unwrap_or(text.trim().len()));
        let factor: Option<u64> = match unit.trim().to_ascii_lowercase().as_str() {
            "" | "b" => Some(1),
            "kb" => Some(1000),
            "mb" => Some(1_000_000),
            "gb" => Some(1_000_000_000),
            "kib" => Some(1 << 10),
            "mib" => Some(1 << 20),
            "gib" => Some(1 << 30),
            _ => None,
        };
        let size =
            factor.zip(digits.parse().ok()).and_then(|(factor, count)| factor.checked_mul(count));
        size.or_else(|| {
            self.error(
                format!("`{text}` is not a size"),
                "Write a number of bytes, or a whole number and a unit, like \"64 MiB\".",
            )
        })
    }

    pub(crate) fn date(self) -> Option<Date> {
        let date = self.node.as_str().and_then(|text| text.parse().ok());
        date.or_else(|| {
            self.error(format!("`{}` is not a date", self.key), "Write it like 2027-06-30.")
        })
    }

    pub(crate) fn choice<T: Copy>(self, options: &[(&str, T)]) -> Option<T> {
        let name = self.string()?;
        let chosen = options.iter().find(|option| option.0 == name).map(|option| option.1);
        chosen.or_else(|| {
            let help = words::suggest(name, options.iter().map(|option| option.0));
            self.error(format!("`{name}` is not a value of `{}`", self.key), help)
        })
    }

    /// [`Field::choice`] among the variants of an enum.
    pub(crate) fn variant<T: VariantArray + Copy + Into<&'static str>>(self) -> Option<T> {
        let options = T::VARIANTS.iter().map(|&variant| (variant.into(), variant));
        self.choice(&options.collect::<Vec<_>>())
    }

    /// The items of a list. Any other value counts as a list of one.
    pub(crate) fn items(self) -> Vec<Self> {
        match &self.node.value {
            Value::List(items) => {
                items.iter().map(|node| Self { node, key_span: &node.span, ..self }).collect()
            }
            _ => vec![self],
        }
    }

    /// Reads every item, even after one has failed.
    pub(crate) fn each<T>(self, read: impl FnMut(Self) -> Option<T>) -> Option<Vec<T>> {
        let results: Vec<_> = self.items().into_iter().map(read).collect();
        results.into_iter().collect()
    }

    /// [`Field::each`], where an empty list would make a rule do nothing.
    pub(crate) fn one_or_more<T>(self, read: impl FnMut(Self) -> Option<T>) -> Option<Vec<T>> {
        match self.each(read)? {
            items if items.is_empty() => self.error(
                format!("`{}` is an empty list", self.key),
                "Add an item, or remove the key.",
            ),
            items => Some(items),
        }
    }

    pub(crate) fn strings(self) -> Option<Vec<String>> {
        self.each(|item| item.text().map(str::to_owned))
    }

    pub(crate) fn globs(self) -> Option<Globs> {
        let patterns = self.each(Self::text)?;
        if patterns.first().is_some_and(|first| first.starts_with('!')) {
            return self.error(
                "a `!` glob only takes back what an earlier glob matched",
                "Put `\"**\"` before it, or use `exclude`.",
            );
        }
        Globs::new(patterns).ok().or_else(|| {
            let culprit = self
                .items()
                .into_iter()
                .find_map(|item| Some((item, Globs::new(item.node.as_str()).err()?)));
            let (item, cause) = culprit
                .map_or((self, "it is too large".to_owned()), |(item, error)| {
                    (item, error.kind().to_string())
                });
            item.error(
                format!("invalid glob: {cause}"),
                "Write it like \"src/**/*.ts\", with `/` between folders.",
            )
        })
    }

    /// At least one glob.
    pub(crate) fn some_globs(self) -> Option<Globs> {
        self.one_or_more(Some).and_then(|_| self.globs())
    }

    /// A regex in which `^` and `$` anchor lines.
    pub(crate) fn regex(self) -> Option<Regex> {
        if self.string()?.contains('\u{8}') {
            return self.error(
                "`\\b` in double quotes is a backspace, not a word boundary",
                "Write the regex in 'single quotes'.",
            );
        }
        let error = match RegexBuilder::new(self.string()?).multi_line(true).build() {
            Ok(regex) => return Some(regex),
            Err(error) => error.to_string(),
        };
        let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
        let help = if cause.contains("limit") || cause.contains("maximum number of nested") {
            "Use smaller counts and fewer groups, or ASCII classes such as `(?-u:\\w)`."
        } else if cause.contains("look-around") || cause.contains("backreference") {
            "Match the simple form, and state the exception with `unless` or `not`."
        } else {
            "Use the syntax of Rust's regex crate, in 'single quotes' so that backslashes stay."
        };
        self.error(format!("invalid regex: {cause}"), help)
    }

    /// A table that may hold only `keys`.
    pub(crate) fn table(self, keys: &[&str]) -> Option<Table<'a>> {
        for field in self.entries()?.into_iter().filter(|field| !keys.contains(&field.key)) {
            let within =
                if self.key.is_empty() { String::new() } else { format!(" in `{}`", self.key) };
            let help = words::suggest(field.key, keys.iter().copied());
            field.key_error::<()>(format!("unknown key `{}`{within}", field.key), help);
        }
        Some(Table(self))
    }

    /// The entries of a table whose keys the user chooses.
    pub(crate) fn entries(self) -> Option<Vec<Self>> {
        match &self.node.value {
            Value::Map(members) => Some(members.iter().map(|member| self.member(member)).collect()),
            _ => self.wrong_type("a table", "{ … }"),
        }
    }

    /// One key of a table whose keys are not yet checked.
    pub(crate) fn get(self, key: &str) -> Option<Self> {
        let member = self.node.members().iter().find(|member| member.key == key)?;
        Some(self.member(member))
    }
}

/// A table whose keys have been checked.
#[derive(Clone, Copy)]
pub(crate) struct Table<'a>(pub(crate) Field<'a>);

impl<'a> Table<'a> {
    pub(crate) fn get(self, key: &str) -> Option<Field<'a>> {
        self.0.get(key)
    }

    /// Reads an optional key. `None` means absent or invalid; an error fails the whole file anyway.
    pub(crate) fn read<T>(self, key: &str, read: impl FnOnce(Field<'a>) -> Option<T>) -> Option<T> {
        self.get(key).and_then(read)
    }

    pub(crate) fn require(self, key: &str) -> Option<Field<'a>> {
        self.get(key).or_else(|| self.lacks(&[key]))
    }

    /// The one of `keys` that the table holds.
    pub(crate) fn exactly_one(self, keys: &[&str]) -> Option<Field<'a>> {
        let present: Vec<_> =
            self.0.entries()?.into_iter().filter(|field| keys.contains(&field.key)).collect();
        match present[..] {
            [] => self.lacks(keys),
            [only] => Some(only),
            [first, second, ..] => {
                let message = format!("`{}` and `{}` cannot stand together", first.key, second.key);
                second.key_error(message, "Keep one, and move the other to a rule of its own.")
            }
        }
    }

    fn lacks<T>(self, keys: &[&str]) -> Option<T> {
        // A misspelling of the key has been reported already, with this key as its fix.
        let mut written = self.0.node.members().iter();
        let reported = |member: &Member| {
            self.0.errors.0.borrow().iter().any(|error| error.span == member.key_span)
        };
        if written.any(|member| {
            reported(member) && words::closest(&member.key, keys.iter().copied()).is_some()
        }) {
            return None;
        }
        let owner =
            if self.0.key.is_empty() { "the file".to_owned() } else { format!("`{}`", self.0.key) };
        let wanted = match keys {
            [key] => format!("`{key}`"),
            _ => format!("one of: {}", keys.join(", ")),
        };
        self.0.key_error(format!("{owner} needs {wanted}"), "Add the missing key.")
    }
}
