//! `[markdown]`: required headings, their order and their content.

use regex::Regex;

use super::prefilter::Sightings;
use super::{Captures, Check, CheckError, File, FileMatcher, Hit, Identity, Matcher};
use crate::parse::fields::Field;
use crate::parse::markdown;
use crate::parse::outline::{self, Section};

const FLAGS: [&str; 4] = ["title", "ordered", "only", "non_empty"];

struct Markdown {
    headings: Vec<Heading>,
    forbid: Vec<Heading>,
    title: bool,
    ordered: bool,
    only: bool,
    non_empty: bool,
}

struct Heading {
    /// As written, for messages.
    name: String,
    /// `None` compares with `name`.
    regex: Option<Regex>,
    level: Option<u8>,
    optional: bool,
    contains: Vec<Regex>,
}

pub(super) fn compile(field: Field<'_>) -> Option<Matcher> {
    let table = field.table(&[&["headings", "forbid", "level"][..], &FLAGS].concat())?;
    let level = table.read("level", read_level);
    let list = |key, keys: &[&str]| {
        let read = |field: Field<'_>| field.one_or_more(|item| Heading::read(item, keys, level));
        table.read(key, read).unwrap_or_default()
    };
    let headings = list("headings", &["text", "regex", "level", "optional", "contains"]);
    let forbid = list("forbid", &["text", "regex", "level"]);
    let [title, ordered, only, non_empty] =
        FLAGS.map(|key| table.read(key, Field::boolean).unwrap_or(false));
    if table.get("headings").is_none() {
        for flag in FLAGS[1..].iter().filter_map(|key| table.get(key)) {
            flag.key_error::<()>(format!("`{}` needs `headings`", flag.key), "List the headings.");
        }
    }
    if let Some(key) = table.get("ordered").filter(|_| ordered && headings.len() == 1) {
        key.key_error::<()>(
            "`ordered` has no effect on one heading",
            "Remove it, or list the others.",
        );
    }
    let has_headings = table.get("headings").or(table.get("forbid")).is_some();
    if let Some(key) = table.get("level").filter(|_| title && !has_headings) {
        key.key_error::<()>(
            "`level` has no effect on `title`",
            "Remove it. It goes with: headings, forbid.",
        );
    }
    let demands = |heading: &Heading| {
        !heading.optional || !heading.contains.is_empty() || ordered || only || non_empty
    };
    if !title && forbid.is_empty() && !headings.iter().any(demands) && field.errors.is_empty() {
        return field
            .key_error("`markdown` demands nothing", "Add `headings`, `forbid` or `title`.");
    }
    Some(Matcher::PerFile(Box::new(Markdown { headings, forbid, title, ordered, only, non_empty })))
}

fn read_level(field: Field<'_>) -> Option<u8> {
    match field.number()? {
        level @ 1..=6 => u8::try_from(level).ok(),
        _ => field.error("there is no such heading level", "Use 1 to 6."),
    }
}

impl Heading {
    fn read(field: Field<'_>, keys: &[&str], level: Option<u8>) -> Option<Self> {
        if field.node.as_str().is_some() {
            return Self::read_text(field, level);
        }
        let table = field.table(keys)?;
        let name = table.exactly_one(&["text", "regex"])?;
        let heading = match name.key {
            "text" => Self::read_text(name, level)?,
            _ => Self { regex: Some(name.regex()?), ..Self::named(name.text()?, level) },
        };
        Some(Self {
            level: table.read("level", read_level).or(heading.level),
            optional: table.read("optional", Field::boolean).unwrap_or(false),
            contains: table.read("contains", |list| list.each(Field::regex)).unwrap_or_default(),
            ..heading
        })
    }

    /// `## Usage` gives its own level. Markup is dropped here as it is in the document.
    fn read_text(field: Field<'_>, level: Option<u8>) -> Option<Self> {
        let written = field.text()?.trim();
        let own = outline::sections(written).pop();
        let level = own.as_ref().map(|section| section.level).or(level);
        let section = own.or_else(|| outline::sections(&format!("# {written}")).pop());
        match section.filter(|section| !section.title.is_empty()) {
            Some(section) => Some(Self::named(&section.title, level)),
            None => field.error("this heading has no text", "Write it like \"## Usage\"."),
        }
    }

    fn named(name: &str, level: Option<u8>) -> Self {
        Self { name: name.to_owned(), regex: None, level, optional: false, contains: Vec::new() }
    }

    fn is(&self, section: &Section) -> bool {
        let fold = |text: &str| text.trim_end_matches(':').to_lowercase().replace('’', "'");
        self.level.is_none_or(|level| level == section.level)
            && match &self.regex {
                Some(regex) => regex.is_match(&section.title),
                None => fold(&self.name) == fold(&section.title),
            }
    }
}

impl Check for Markdown {
    fn reads(&self, path: &str) -> bool {
        markdown::is_markdown(path)
    }

    fn captures(&self) -> Captures {
        Captures::upper_case(&["HEADING", "REASON"])
    }

    fn example_path(&self) -> Option<String> {
        Some("example.md".to_owned())
    }
}

impl FileMatcher for Markdown {
    fn run(&self, file: &File, _: &Sightings) -> Result<Vec<Hit>, CheckError> {
        let sections = outline::sections(file.markdown()?);
        let mut hits = Vec::new();
        // A banner in HTML may stand above the title.
        let title = sections.iter().position(|section| section.level == 1 || !section.is_html);
        let title = title.filter(|&index| sections[index].level == 1);
        if self.title && title.is_none() {
            hits.push(missing("title"));
        }
        for heading in &self.headings {
            let mut found = sections.iter().filter(|section| heading.is(section)).peekable();
            if found.peek().is_none() && !heading.optional {
                hits.push(missing(&heading.name));
            }
            hits.extend(found.flat_map(|section| self.content_hits(heading, section, file)));
        }
        if self.ordered {
            hits.extend(self.out_of_order(&sections));
        }
        let is_listed = |section: &Section| self.headings.iter().any(|heading| heading.is(section));
        // `only` speaks of the levels that the listed headings are at.
        let found_levels =
            sections.iter().filter(|section| is_listed(section)).map(|section| section.level);
        let levels: Vec<_> =
            self.headings.iter().filter_map(|heading| heading.level).chain(found_levels).collect();
        for (index, section) in sections.iter().enumerate() {
            let is_title = Some(index) == title;
            if self.forbid.iter().any(|heading| heading.is(section)) {
                hits.push(at_heading(section, Reason::Forbidden));
            } else if self.only
                && !is_title
                && levels.contains(&section.level)
                && !is_listed(section)
            {
                hits.push(at_heading(section, Reason::Unlisted));
            }
        }
        Ok(hits)
    }
}

impl Markdown {
    fn content_hits(&self, heading: &Heading, section: &Section, file: &File<'_>) -> Vec<Hit> {
        if self.non_empty && !section.has_content {
            return vec![at_heading(section, Reason::Empty)];
        }
        let body = file.source.slice(section.body.clone());
        let lacking = heading.contains.iter().filter(|regex| !regex.is_match(body));
        lacking.map(|regex| at_heading(section, Reason::Lacks(regex))).collect()
    }

    /// Checks each listed heading where it first occurs.
    fn out_of_order(&self, sections: &[Section]) -> Vec<Hit> {
        let firsts =
            self.headings.iter().filter_map(|heading| sections.iter().find(|one| heading.is(one)));
        let firsts: Vec<_> = firsts.collect();
        let swapped = firsts.windows(2).filter(|two| two[1].heading.start < two[0].heading.start);
        swapped.map(|two| at_heading(two[1], Reason::Before(&two[0].title))).collect()
    }
}

#[derive(Clone, Copy)]
enum Reason<'a> {
    Missing,
    Forbidden,
    Unlisted,
    Empty,
    Lacks(&'a Regex),
    /// It stands before this heading, and should not.
    Before(&'a str),
}

impl Reason<'_> {
    /// Baselines hash this, so it is frozen. Reword [`Reason::message`] instead.
    fn tag(self) -> String {
        match self {
            Self::Missing => "is missing".to_owned(),
            Self::Forbidden => "is forbidden".to_owned(),
            Self::Unlisted => "is not one of the allowed headings".to_owned(),
            Self::Empty => "is empty".to_owned(),
            Self::Lacks(regex) => format!("has nothing that matches `{regex}`"),
            Self::Before(other) => format!("must come after `{other}`"),
        }
    }

    fn message(self) -> String {
        match self {
            Self::Missing => "is missing".to_owned(),
            Self::Forbidden => "is forbidden".to_owned(),
            Self::Unlisted => "is not one of the allowed headings".to_owned(),
            Self::Empty => "is empty".to_owned(),
            Self::Lacks(regex) => format!("has nothing that matches `{regex}`"),
            Self::Before(other) => format!("must come after `{other}`"),
        }
    }
}

fn missing(name: &str) -> Hit {
    hit(Hit::at(0..0), name, Reason::Missing)
}

fn at_heading(section: &Section, reason: Reason<'_>) -> Hit {
    hit(Hit::at(section.heading.clone()), &section.title, reason)
}

fn hit(at: Hit, heading: &str, reason: Reason<'_>) -> Hit {
    let identity = Identity::Text(format!("{heading}\0{}", reason.tag()));
    Hit { identity, ..at }.capturing("HEADING", heading).capturing("REASON", reason.message())
}
