//! The repair of a copy: it goes, and its callers call the one that is kept.

use super::outline::Reach;
use super::patch::{Patch, Refusable};
use super::removal::Removal;
use super::survey::{Def, Survey};
use super::tokens::squeezed;
use crate::finding::Repair;
use crate::repo::imports::{Family, FileId};
use crate::repo::mentions;
use crate::source::{Span, path};

/// A shorter name of a file is part of other words by chance.
const MIN_TOPIC_LEN: usize = 4;

impl Survey<'_> {
    pub(super) fn merge(&self, copy: Def, kept: Def) -> Refusable<Repair> {
        let (file, own, is_go) = (copy.0, self.item(copy), self.family(copy.0) == Some(Family::Go));
        let users = self.users(copy).ok_or_else(|| format!("other files may use `{}`", own.name));
        let is_sibling = |user: FileId| {
            is_go
                && self.folder(user) == self.folder(file)
                && !self.index.facts[user].is_generated
                && (own.reach == Reach::Private || !self.is_test(user))
        };
        let users = users.and_then(|users| match users.iter().find(|&&user| !is_sibling(user)) {
            Some(&user) => Err(format!("{} uses this copy", self.path(user))),
            None if self.is_exposed(copy) => {
                Err(format!("code that is not in sight may use `{}`", own.name))
            }
            None => Ok(users),
        });
        self.ensure_name_fits(copy, kept)?;
        // Then its module goes on to export the name, and no importer or mock need change.
        let is_passed_on = users.is_err()
            && own.reach == Reach::Public
            && self.family(file) == Some(Family::JavaScript)
            && file != kept.0;
        let users = if is_passed_on { Vec::new() } else { users? };
        let (mut patch, mut removal, name) =
            (Patch::new(self), Removal::new(self), self.shared_name(kept, file));
        removal.keep(kept);
        removal.take(copy);
        if is_passed_on {
            self.ensure_one_export(copy, kept)?;
            let alias =
                if *name == *own.name { String::new() } else { format!(" as {}", own.name) };
            let end = if self.source(file).text().contains(";\n") { ";" } else { "" };
            removal.fill(copy, format!("export {{ {name}{alias} }}{end}"));
        }
        let mut is_used = false;
        for user in users.into_iter().chain([file]) {
            let (call, needs) = self.call_of(user, kept, &name);
            let uses = self.uses(user, copy, call != *own.name)?;
            if uses.is_empty() && !is_passed_on {
                continue;
            }
            is_used = true;
            self.ensure_same_call(user, copy, kept)?;
            self.ensure_loadable(user, kept)?;
            uses.into_iter()
                .filter(|_| call != *own.name)
                .for_each(|span| patch.replace(user, span, &call));
            patch.need(user, needs);
        }
        if is_used {
            self.export(kept, file, &mut patch)?;
        }
        removal.finish(patch, file)
    }

    /// A private helper that is named after its file or its folder would mislead elsewhere.
    fn ensure_name_fits(&self, copy: Def, kept: Def) -> Refusable<()> {
        let name = &self.item(kept).name;
        let is_its_own = |topic: &&str| {
            let has_it = |text: &str| squeezed(text).contains(&squeezed(topic));
            topic.len() >= MIN_TOPIC_LEN
                && has_it(name)
                && !has_it(&self.item(copy).name)
                && !has_it(self.path(copy.0))
        };
        let topics = [path::stem(self.path(kept.0)), path::file_name(self.folder(kept.0))];
        let is_foreign = self.item(kept).reach == Reach::Private && topics.iter().any(is_its_own);
        match is_foreign {
            true => Err(format!("`{name}` needs a name that fits both uses")),
            false => Ok(()),
        }
    }

    /// A barrel that takes all of both modules would get the name twice.
    fn ensure_one_export(&self, copy: Def, kept: Def) -> Refusable<()> {
        let theirs = self.barrels(kept.0);
        match self.barrels(copy.0).into_iter().find(|barrel| theirs.contains(barrel)) {
            Some(barrel) => Err(format!("{} passes on both copies", self.path(barrel))),
            None => Ok(()),
        }
    }

    /// The name of the kept copy once `file` can see it. Go exports by a capital.
    fn shared_name(&self, kept: Def, file: FileId) -> String {
        let mut name = self.item(kept).name.to_string();
        let is_apart =
            self.family(file) == Some(Family::Go) && self.folder(file) != self.folder(kept.0);
        if let Some(first) = name.get_mut(..1).filter(|_| is_apart) {
            first.make_ascii_uppercase();
        }
        name
    }

    /// Renames it throughout its package, if that is one which `file` may well import.
    fn export_from_go(&self, kept: Def, file: FileId, patch: &mut Patch<'_>) -> Refusable<()> {
        let (item, home, name) = (self.item(kept), kept.0, self.shared_name(kept, file));
        let (source, siblings) = (self.source(home), self.siblings(home));
        let module = format!("\"{}/", self.unit(home).name);
        let is_leaf = || {
            siblings.iter().all(|&it| self.is_test(it) || !self.source(it).text().contains(&module))
        };
        let is_home = (self.depends_on(file, home) || is_leaf()) && !self.is_go_library(home);
        let is_recursive =
            mentions::places(source.slice(item.start..item.span.end), &item.name).count() > 1;
        let users = self.users(kept).unwrap_or_default();
        if !is_home || is_recursive || users.iter().any(|&it| self.index.facts[it].is_generated) {
            return Err(format!(
                "`{}` is private, and needs a home that both can import",
                item.name
            ));
        } else if siblings.iter().any(|&it| self.may_hold(it, &name)) {
            return Err(format!("the name `{name}` is taken in {}", self.folder(home)));
        }
        // Its own name, and that in the comment above it.
        for at in mentions::places(source.slice(item.span.start..item.name_span().end), &item.name)
        {
            patch.replace(home, item.span.start + at..item.span.start + at + name.len(), &name);
        }
        for user in users.into_iter().chain([home]) {
            self.uses(user, kept, true)?
                .into_iter()
                .for_each(|span| patch.replace(user, span, &name));
        }
        Ok(())
    }

    /// Where the code of `file` names `def`. If those are to be `renamed`, each must be a plain use.
    fn uses(&self, file: FileId, def: Def, is_renamed: bool) -> Refusable<Vec<Span>> {
        let (item, source) = (self.item(def), self.source(file));
        let (name, text) = (&*item.name, source.text());
        let unsure = || format!("not every `{name}` in {} is plainly a call", self.path(file));
        let detail = self.detail(file).ok_or_else(unsure)?;
        let has_no_shorthand = matches!(self.family(file), Some(Family::Go | Family::Python));
        let mut uses = Vec::new();
        for at in mentions::places(text, name).filter(|at| file != def.0 || !item.span.contains(at))
        {
            let (before, after) = (text[..at].trim_end(), text[at + name.len()..].trim_start());
            let is_member = before.ends_with('.')
                && !before.ends_with("..")
                && !detail.is_comment(before.len() - 1);
            // In Rust, an attribute's string may name a function.
            let is_text = detail.is_string(at)
                && !(self.family(file) == Some(Family::Rust)
                    && before.ends_with('"')
                    && after.starts_with('"'));
            if is_member || is_text || detail.is_comment(at) {
                continue;
            }
            let is_plain = !before.ends_with(['$', '#'])
                && !before.ends_with("::")
                && (after.starts_with(['(', '<'])
                    || before.ends_with(['(', ',']) && after.starts_with(')')
                    || has_no_shorthand && !after.starts_with([':', '=']));
            if is_renamed && (!is_plain || detail.inner.contains(&mentions::word(name))) {
                return Err(unsure());
            }
            uses.push(at..at + name.len());
        }
        Ok(uses)
    }

    fn ensure_same_call(&self, file: FileId, copy: Def, kept: Def) -> Refusable<()> {
        let parameters = |def: Def| Some(self.detail(def.0)?.bodies.get(def.1)?.parameters.clone());
        let (own, theirs) =
            (parameters(copy).unwrap_or_default(), parameters(kept).unwrap_or_default());
        let source = self.source(file);
        let mut renamed = own.iter().zip(&theirs).filter(|(own, theirs)| own != theirs);
        if let Some((name, _)) =
            renamed.find(|(name, _)| source.text().contains(&format!("{name}=")))
        {
            return Err(format!(
                "a caller may pass `{name}` by a keyword that the other copy lacks"
            ));
        }
        let (name, detail) = (&self.item(kept).name, self.detail(file).unwrap_or_default());
        if *name != self.item(copy).name && detail.inner.contains(&mentions::word(name)) {
            return Err(format!("the name `{name}` is taken in {}", self.path(file)));
        }
        // Until its line has run, a constant is not there.
        let is_hoisted = || {
            !matches!(self.family(file), Some(Family::JavaScript | Family::Python))
                || source
                    .slice(self.item(kept).start..self.item(kept).name_start)
                    .contains("function")
        };
        match kept.0 == file && kept.1 > copy.1 && !is_hoisted() {
            true => Err(format!("`{name}` is defined further down")),
            false => Ok(()),
        }
    }

    /// Lets `file` see the kept copy.
    fn export(&self, kept: Def, file: FileId, patch: &mut Patch<'_>) -> Refusable<()> {
        let (item, home, source) = (self.item(kept), kept.0, self.source(kept.0));
        if item.reach != Reach::Private || home == file {
            return Ok(());
        }
        let is_near = self.unit(file).folder == self.unit(home).folder;
        let is_module = lazy_regex::regex_is_match!(r"(?m)^export\b", source.text());
        let word = match self.family(home) {
            Some(Family::Go) if self.folder(file) == self.folder(home) => return Ok(()),
            Some(Family::Go) if is_near => return self.export_from_go(kept, file, patch),
            Some(Family::Python) if is_near => return Ok(()),
            Some(Family::JavaScript) if is_near && self.is_listed(kept) => {
                return Err(format!("{} exports `{}` by a list", self.path(home), item.name));
            }
            Some(Family::JavaScript) if is_near && is_module && !self.is_open(home) => "export",
            Some(Family::Rust) if is_near => "pub(crate)",
            _ => {
                return Err(format!(
                    "`{}` is private, and needs a home that both can import",
                    item.name
                ));
            }
        };
        // A barrel that takes all of the file may have the name already.
        let holders = self.holders(&item.name, usize::MAX).unwrap_or_default().into_iter();
        let mut namesakes =
            holders.filter(|&it| it != file).filter_map(|it| self.def_named(it, &item.name));
        if !self.barrels(home).is_empty()
            && namesakes.any(|it| self.item(it).reach != Reach::Private)
        {
            return Err(format!("another module exports a `{}` already", item.name));
        }
        let first =
            source.slice(item.start..item.name_start).split_whitespace().next().unwrap_or_default();
        patch.replace(home, item.start..item.start + first.len(), &format!("{word} {first}"));
        Ok(())
    }
}
