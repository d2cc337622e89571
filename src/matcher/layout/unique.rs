//! A part of a name that no two files or folders may share.

use std::collections::BTreeMap;

use regex::Regex;

use super::subject::{Subject, named_files, path_captures};
use crate::matcher::folders::Folders;
use crate::matcher::{Captures, Check, Hit, Identity, Matcher, Template, TreeContext, TreeMatcher};
use crate::parse::fields::Field;
use crate::source::{RelPath, path};

struct Unique {
    value: Template,
    pattern: Option<Regex>,
    /// Each of these folders is checked alone.
    folders: Option<Folders>,
}

pub(super) fn compile(
    field: Field<'_>,
    pattern: Option<Regex>,
    folders: Option<Folders>,
) -> Option<Matcher> {
    let value = Template::read(field, &path_captures(pattern.as_ref()))?;
    let help = "Name a capture, like \"$STEM\", or a group of `match`, like \"$number\".";
    if value.captures().next().is_none() {
        return field.error("`unique` names no capture", help);
    }
    let is_group =
        |name| pattern.iter().flat_map(Regex::capture_names).any(|group| group == Some(name));
    if value.captures().any(|(name, _)| name == "PATH") && !is_group("PATH") {
        return field.error("no two files have the same `$PATH`, so this checks nothing", help);
    }
    Some(Matcher::WholeTree(Box::new(Unique { value, pattern, folders })))
}

impl Check for Unique {
    fn reads(&self, path: &str) -> bool {
        self.pattern.as_ref().is_none_or(|pattern| pattern.is_match(path))
            && self.folders.as_ref().is_none_or(|folders| folders.around(path).is_some())
    }

    fn captures(&self) -> Captures {
        let mut captures = path_captures(self.pattern.as_ref());
        captures.names.insert("OTHER".to_owned());
        captures
    }
}

/// For each file or folder that has one value: whether the diff adds all of it, and its first file.
type Holders<'a> = BTreeMap<&'a str, (bool, &'a RelPath)>;

impl TreeMatcher for Unique {
    fn reads_content(&self) -> bool {
        false
    }

    fn run(&self, tree_context: &TreeContext) -> Vec<(RelPath, Hit)> {
        let mut values: BTreeMap<_, Holders<'_>> = BTreeMap::new();
        for file in named_files(tree_context).into_iter().map(|entry| &entry.path) {
            let subject = self.subject(file);
            let Some(value) = self.value_of(&subject) else { continue };
            let folder = self.folders.as_ref().and_then(|folders| folders.around(file));
            let own = (tree_context.added().binary_search(file).is_ok(), file);
            let holders = values.entry((folder, value)).or_default();
            let first = holders.entry(self.holder(&subject)).or_insert(own);
            *first = own.min(*first);
        }
        let captures = path_captures(self.pattern.as_ref());
        let mut hits = Vec::new();
        for ((_, value), holders) in values.into_iter().filter(|clash| clash.1.len() > 1) {
            let mut holders = Vec::from_iter(holders);
            holders.sort_by_key(|(_, (is_new, _))| *is_new);
            // What was there before is not to blame for a newcomer.
            let first_blamed = holders.iter().position(|(_, (is_new, _))| *is_new).unwrap_or(0);
            for (index, &(_, (_, file))) in holders.iter().enumerate().skip(first_blamed) {
                let other = holders[usize::from(index == 0)].0;
                let hit = self.subject(file).hit(&captures).capturing("OTHER", other);
                hits.push((file.clone(), Hit { identity: Identity::Text(value.clone()), ..hit }));
            }
        }
        hits
    }
}

impl Unique {
    fn subject<'a>(&'a self, path: &'a str) -> Subject<'a> {
        Subject { path, groups: self.pattern.as_ref().and_then(|pattern| pattern.captures(path)) }
    }

    /// `None` if nothing was captured. Tools read `7` and `007` as one number.
    fn value_of(&self, subject: &Subject<'_>) -> Option<String> {
        let has_text = self.value.captures().any(|(name, _)| !subject.capture(name).is_empty());
        let spell = |name: &str| {
            let text = subject.capture(name);
            let number = subject.group(name).and_then(|_| text.parse::<u128>().ok());
            // The end mark keeps `1` and `12` apart from `11` and `2`.
            format!("{}\0", number.map_or(text.to_owned(), |number| number.to_string()))
        };
        has_text.then(|| self.value.render("", spell))
    }

    /// The file, or the folder in whose name the value ends: the files in that share it by right.
    fn holder<'a>(&self, subject: &Subject<'a>) -> &'a str {
        let path = subject.path;
        let end = |(name, _)| match (subject.group(name), name) {
            (Some(group), _) => group.end(),
            (None, "FOLDER") => path::parent(path).len(),
            (None, "NAME" | "STEM") => path.len(),
            (None, _) => 0,
        };
        let end = self.value.captures().map(end).max().unwrap_or(path.len());
        &path[..path[end..].find('/').map_or(path.len(), |slash| end + slash)]
    }
}
