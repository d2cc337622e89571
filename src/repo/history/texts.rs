//! Whether a file once declared a name: a script in a manifest, or a symbol in the code.

use std::sync::Arc;

use super::{History, Inquiry, Mention, Removal, remember};
use crate::parse::manifest::{Manifest, ManifestFormat};
use crate::repo::symbols::{DefinitionKind, WordFilter};
use crate::repo::{Repo, role};
use crate::source::Source;
use crate::source::words::has_word;
use crate::store::Cache;
use crate::tree::limits;

impl History {
    /// How one of `manifests` lost the script, if it had it when the document first named it.
    pub(crate) fn of_script(
        &self,
        cache: &Cache,
        mention: Mention<'_>,
        script: &str,
        manifests: &[String],
    ) -> Option<Removal> {
        self.ask(cache, &("script", mention, script, manifests), |inquiry| {
            let birth = inquiry.birth(mention)?;
            let declares = |age, path: &str| {
                inquiry
                    .manifest(age, path)
                    .is_some_and(|manifest| manifest.commands.declares(script))
            };
            let mut probes = [0, birth.age]
                .into_iter()
                .flat_map(|age| manifests.iter().map(move |path| (age, path)));
            let (age, path) = probes.find(|&(age, path)| declares(age, path))?;
            let (last_seen, removal) =
                inquiry.removal(mention, Some(&birth), (age, path), |age| declares(age, path));
            let (moved_to, is_only) = inquiry.script_name_now(last_seen, path, script).unzip();
            Some(Removal { moved_to, is_plain_rename: is_only == Some(true), ..removal })
        })
    }

    fn symbol_removal(
        &self,
        repo: &Repo<'_>,
        mention: Mention<'_>,
        folder: &str,
    ) -> Option<Removal> {
        let homes = self.ask(repo.cache, &("definitions", mention, folder), |inquiry| {
            Some(inquiry.lost_definitions(repo, inquiry.birth(mention)?.age, folder, mention.name))
        })?;
        let path = self.first(homes, |path| repo.holds_own_names(path))?;
        self.ask(repo.cache, &("symbol", mention, &path), |inquiry| {
            let birth = inquiry.birth(mention)?;
            let is_there = |age| {
                inquiry.text(age, &path).is_some_and(|source| has_word(source.text(), mention.name))
            };
            Some(inquiry.removal(mention, Some(&birth), (birth.age, &path), is_there).1)
        })
    }
}

impl Repo<'_> {
    /// How the code below `folder` lost the symbol, if it defined it when the document first named it.
    pub(crate) fn symbol_removal(&self, mention: Mention<'_>, folder: &str) -> Option<Removal> {
        self.history().symbol_removal(self, mention, folder)
    }
}

impl Inquiry<'_> {
    /// `None` also where an old commit had it broken, since nothing could be run from it then.
    fn manifest(&self, age: usize, path: &str) -> Option<Manifest> {
        ManifestFormat::of(path)?.parse(path, self.text(age, path)?.text()).ok()
    }

    /// The name under which the next commit has the same command, if it is an npm script, and
    /// whether that is the only one.
    fn script_name_now(
        &self,
        last_seen: usize,
        path: &str,
        script: &str,
    ) -> Option<(String, bool)> {
        let before = self.manifest(last_seen, path)?.commands;
        let after = self.manifest(last_seen.checked_sub(1)?, path)?.commands;
        let command = before.script(script)?;
        let is_successor =
            |name: &&str| !before.declares(name) && after.script(name) == Some(command);
        let mut added = after.names().filter(is_successor);
        Some((added.next()?.to_owned(), added.next().is_none()))
    }

    /// The files that defined `name` at `age`, and have changed since.
    fn lost_definitions(
        &self,
        repo: &Repo<'_>,
        age: usize,
        folder: &str,
        name: &str,
    ) -> Vec<String> {
        let differences = self.differences(age, 0, folder);
        let sources: Vec<_> =
            differences.iter().filter(|(path, ..)| role::may_hold_own_names(path)).collect();
        let (mut found, mut absent) = (Vec::new(), 0);
        for (path, id, _) in &sources {
            // The texts are too many to keep, and most lack the name.
            let words = remember(&self.past.words, Arc::clone(id), || {
                let source =
                    self.past.objects.content(id, limits::CONTEXT)?.and_then(Source::decode);
                Ok(Arc::new(WordFilter::of(source.unwrap_or_default().text())))
            });
            absent += usize::from(words.is_err());
            if words.is_ok_and(|words| words.may_hold(name))
                && let Some(source) = self.text_of(id)
                && let Some(definitions) =
                    self.known(repo.definitions_named(path, source.text(), name))
                && definitions.iter().any(|found| found.kind != DefinitionKind::Parameter)
            {
                found.push(path.clone());
            }
        }
        // A clone that leaves out only its largest files has lost no evidence to speak of.
        if found.is_empty() && absent * 10 > sources.len() {
            self.present::<()>(Err(crate::git::Absent));
        }
        found
    }
}
