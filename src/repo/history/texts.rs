//! Whether a file once declared a name: a script in a manifest, or a symbol in the code.

use std::sync::Arc;

use super::{History, Inquiry, Mention, Removal, remember};
use crate::parse::data::parse_json;
use crate::repo::{scripts, symbols};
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
                let source = inquiry.text(age, path);
                source.is_some_and(|it| scripts::Manifest::read(path, it.text()).declares(script))
            };
            let mut probes = [0, birth.age]
                .into_iter()
                .flat_map(|age| manifests.iter().map(move |it| (age, it)));
            let (age, path) = probes.find(|&(age, path)| declares(age, path))?;
            let (last_seen, removal) =
                inquiry.removal(mention, Some(&birth), (age, path), |age| declares(age, path));
            Some(Removal { moved_to: inquiry.script_name_now(last_seen, path, script), ..removal })
        })
    }

    /// How the code below `folder` lost the symbol, if it defined it when the document first named it.
    pub(crate) fn of_symbol(
        &self,
        cache: &Cache,
        mention: Mention<'_>,
        folder: &str,
    ) -> Option<Removal> {
        self.ask(cache, &("symbol", mention, folder), |inquiry| {
            let birth = inquiry.birth(mention)?;
            let path = inquiry.lost_definition(birth.age, folder, mention.name)?;
            let is_there = |age| {
                inquiry
                    .text(age, &path)
                    .is_some_and(|it| symbols::has_word(it.text(), mention.name))
            };
            Some(inquiry.removal(mention, Some(&birth), (birth.age, &path), is_there).1)
        })
    }
}

impl Inquiry<'_> {
    /// The name under which the next commit has the same command, if it is an npm script.
    fn script_name_now(&self, last_seen: usize, path: &str, script: &str) -> Option<String> {
        let scripts_at =
            |age| Some(parse_json(self.text(age, path)?.text()).ok()?.get("scripts")?.clone());
        let (before, after) = (scripts_at(last_seen)?, scripts_at(last_seen.checked_sub(1)?)?);
        let command = before.get(script)?.as_str();
        let mut added = after.members().iter().filter(|it| before.get(&it.key).is_none());
        added.find(|it| it.node.as_str() == command).map(|it| it.key.clone())
    }

    fn lost_definition(&self, age: usize, folder: &str, name: &str) -> Option<String> {
        let differences = self.differences(age, 0, folder);
        let sources: Vec<_> =
            differences.iter().filter(|it| symbols::is_product_code(&it.0)).collect();
        let wanted = symbols::digest(name.as_bytes());
        let mut absent = 0;
        let found = sources.iter().find(|(_, id, _)| {
            let names = remember(&self.past.definitions, Arc::clone(id), || {
                let bytes = self.past.objects.content(id, limits::CONTEXT)?;
                Ok(symbols::definitions(&bytes.unwrap_or_default()).into())
            });
            absent += usize::from(names.is_err());
            names.is_ok_and(|names| names.binary_search(&wanted).is_ok())
        });
        // A clone that leaves out only its largest files has lost no evidence to speak of.
        if found.is_none() && absent * 10 > sources.len() {
            self.present::<()>(Err(crate::git::Absent));
        }
        found.map(|(path, ..)| path.clone())
    }
}
