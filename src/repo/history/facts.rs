//! Whether a file once said something: that a manifest has a script, or a page a heading.

use serde::Serialize;

use super::{History, Inquiry, Mention, Removal};
use crate::parse::manifest::{Manifest, ManifestFormat};
use crate::store::Cache;

/// How densely the time before a mention is searched.
const DENSITY: usize = 2;

/// Something that one of `files` may have said, and that none says now.
pub(crate) struct Fact<'a, K> {
    /// With the files, all that `holds` depends on.
    pub(crate) key: K,
    pub(crate) files: &'a [String],
    /// Takes a file's path and text.
    pub(crate) holds: &'a dyn Fn(&str, &str) -> bool,
    /// Also look at the time before the text was written.
    pub(crate) or_earlier: bool,
}

impl History {
    /// How the fact ceased to hold, if it ever held.
    pub(crate) fn of_fact(
        &self,
        cache: &Cache,
        mention: Mention<'_>,
        fact: &Fact<'_, impl Serialize>,
    ) -> Option<Removal> {
        let question = ("fact", mention, &fact.key, fact.files, fact.or_earlier);
        self.ask(cache, &question, |inquiry| Some(inquiry.end_of(mention, fact)?.1))
    }

    /// How one of `manifests` lost the script, with its new name if it was renamed.
    pub(crate) fn of_script(
        &self,
        cache: &Cache,
        mention: Mention<'_>,
        script: &str,
        manifests: &[String],
    ) -> Option<Removal> {
        self.ask(cache, &("script", mention, script, manifests), |inquiry| {
            let holds = &|path: &str, text: &str| {
                text.contains(script)
                    && parse(path, text).is_some_and(|manifest| manifest.commands.declares(script))
            };
            let fact = Fact { key: (), files: manifests, holds, or_earlier: true };
            let (last_seen, removal) = inquiry.end_of(mention, &fact)?;
            let (moved_to, is_only) =
                inquiry.script_name_now(last_seen, &removal.path, script).unzip();
            Some(Removal { moved_to, is_plain_rename: is_only == Some(true), ..removal })
        })
    }
}

/// `None` also where an old commit had it broken, since nothing could be run from it then.
fn parse(path: &str, text: &str) -> Option<Manifest> {
    ManifestFormat::of(path)?.parse(path, text).ok()
}

impl Inquiry<'_> {
    fn end_of<K>(&self, mention: Mention<'_>, fact: &Fact<'_, K>) -> Option<(usize, Removal)> {
        let holds = |age, file: &str| {
            self.text(age, file).is_some_and(|source| (fact.holds)(file, source.text()))
        };
        let holder = |age| Some((age, fact.files.iter().find(|file| holds(age, file))?));
        let birth = self.birth(mention);
        let mut ages = [0].into_iter().chain(birth.as_ref().map(|birth| birth.age));
        let (age, file) = ages.find_map(holder).or_else(|| {
            // The commit that wrote the text may be the one that ended the fact.
            let parent = birth.as_ref().map(|birth| birth.age + 1);
            let samples = fact.or_earlier.then(|| self.samples(0, DENSITY))?;
            samples.into_iter().chain(parent).find_map(holder)
        })?;
        Some(self.removal(mention, birth.as_ref(), (age, file), |age| holds(age, file)))
    }

    /// The name under which the next commit has the same command, if it is an npm script, and
    /// whether that is the only one, and still has that command.
    fn script_name_now(
        &self,
        last_seen: usize,
        path: &str,
        script: &str,
    ) -> Option<(String, bool)> {
        let commands = |age| Some(parse(path, self.text(age, path)?.text())?.commands);
        let (before, after) = (commands(last_seen)?, commands(last_seen.checked_sub(1)?)?);
        let command = before.script(script)?;
        let is_successor =
            |name: &&str| !before.declares(name) && after.script(name) == Some(command);
        let mut added = after.names().filter(is_successor);
        let name = added.next()?;
        let still_runs_it = commands(0).is_some_and(|now| now.script(name) == Some(command));
        Some((name.to_owned(), added.next().is_none() && still_runs_it))
    }
}
