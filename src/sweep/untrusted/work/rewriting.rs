//! One finding in code, with the part of the patch that answers it.

use lazy_regex::regex;

use super::patch::{Edited, Patch, Site, surplus};
use super::version::{Token, Version};
use crate::parse::regions::Region;
use crate::repo::imports::BindingKind;
use crate::source::Span;
use crate::source::words::is_among;

/// The tables of the matchers that spell out what they are about.
const SPELLING_TABLES: &str = "syntax text symbol";

pub(super) struct Rewriting<'p> {
    pub(super) patch: &'p Patch<'p>,
    pub(super) file: &'p Edited<'p>,
    pub(super) site: &'p Site,
    /// The lines of the flagged statement, and those in their place.
    pub(super) from: Span,
    pub(super) to: Span,
    /// The words of the flagged code that the rule spells out.
    pub(super) marks: Vec<Mark<'p>>,
    /// The changes at this finding, and those that are at none.
    hunks: Vec<(&'p Edited<'p>, &'p (Span, Span))>,
}

pub(super) struct Mark<'p> {
    /// As the rule has it. The token may be an alias.
    pub(super) word: &'p str,
    pub(super) token: &'p Token,
    /// It is a name or a value, and no keyword.
    pub(super) is_name: bool,
}

/// A token of the new text.
pub(super) type Written<'p> = (&'p Edited<'p>, &'p Token);

impl<'p> Rewriting<'p> {
    /// None for a rule about files, data or the repository.
    pub(super) fn all(patch: &'p Patch<'p>) -> Vec<Self> {
        let is_due = |(file, site): &(&Edited<'_>, &Site)| {
            is_among(SPELLING_TABLES, &patch.rule.table)
                && file.old.is_code
                && !site.span.is_empty()
        };
        let sites = patch.sites().filter(is_due);
        let sites: Vec<_> =
            sites.map(|(file, site)| (file, site, file.counterpart(&site.zone))).collect();
        let touches = |a: &Span, b: &Span| a.start <= b.end && b.start <= a.end;
        let hunks = patch.files.iter().flat_map(|file| file.hunks.iter().map(move |it| (file, it)));
        let is_loose = |(file, hunk): &(&Edited<'_>, &(Span, Span))| {
            !sites
                .iter()
                .any(|(home, _, lines)| home.path == file.path && touches(&lines.0, &hunk.0))
        };
        let loose: Vec<_> = hunks.filter(is_loose).collect();
        let mut all = Vec::new();
        for (file, site, (from, to)) in sites.iter().cloned() {
            let own = file.hunks.iter().filter(|hunk| touches(&from, &hunk.0));
            let hunks = own.map(|hunk| (file, hunk)).chain(loose.iter().copied()).collect();
            let mut marks = Vec::new();
            for token in file.old.within(&site.span).iter().filter(|it| it.is_word()) {
                let spelt = meanings(patch, &file.old, token)
                    .into_iter()
                    .filter(|it| patch.spelt.contains(*it));
                marks.extend(spelt.map(|word| Mark {
                    word,
                    token,
                    is_name: !file.old.is_keyword(token),
                }));
            }
            // A rule that only names a kind of node bans its keyword.
            let is_banned = |it: &&Token| patch.banned_kind.split('_').any(|word| word == it.text);
            let keyword = file.old.within(&site.span).first().filter(is_banned);
            marks.extend(keyword.map(|token| Mark { word: &token.text, token, is_name: true }));
            all.push(Self { patch, file, site, from, to, marks, hunks });
        }
        all
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &Mark<'p>> {
        self.marks.iter().filter(|mark| mark.is_name)
    }

    pub(super) fn is_marked(&self, token: &Token) -> bool {
        self.marks.iter().any(|mark| mark.token.start == token.start)
    }

    pub(super) fn is_in_test(&self) -> bool {
        self.file.is_test || self.file.old.is_in_test(self.site.span.start)
    }

    /// Whether this place of the new text is its business. New tests of other code are not.
    pub(super) fn owns(&self, file: &Edited<'_>, at: usize) -> bool {
        let is_written =
            self.hunks.iter().any(|(home, (_, to))| home.path == file.path && to.contains(&at));
        file.path == self.file.path && self.to.contains(&at)
            || is_written && (self.is_in_test() || !file.new.is_in_test(at))
    }

    /// The code of the changed lines, without imports.
    pub(super) fn written(&self) -> Vec<Written<'p>> {
        let all = self
            .hunks
            .iter()
            .flat_map(|&(file, (_, to))| file.new.within(to).iter().map(move |it| (file, it)));
        all.filter(|(file, it)| self.counts(&file.new, it)).collect()
    }

    /// The code that those lines had, in the old text.
    pub(super) fn replaced(&self) -> Vec<Written<'p>> {
        let all = self
            .hunks
            .iter()
            .flat_map(|&(file, (from, _))| file.old.within(from).iter().map(move |it| (file, it)));
        all.filter(|(file, it)| self.counts(&file.old, it)).collect()
    }

    /// What answers this finding alone: its new lines, changes at no finding in its function, and
    /// the new definitions that those use.
    pub(super) fn reply(&self) -> Vec<Written<'p>> {
        let holder = self.file.counterpart(&self.site.holder).1;
        let is_near =
            |(file, it): &Written<'_>| file.path == self.file.path && holder.contains(&it.start);
        let (mut near, far): (Vec<_>, Vec<_>) = self.written().into_iter().partition(is_near);
        let is_used = |(file, token): &Written<'_>| {
            let mut around =
                file.fresh().filter(|it| it.is_item() && it.span.contains(&token.start));
            around.any(|helper| near.iter().any(|(_, it)| it.text == helper.name))
        };
        let helpers: Vec<_> = far.into_iter().filter(is_used).collect();
        near.extend(helpers);
        near
    }

    /// The reply, and what is left of the flagged statement.
    pub(super) fn result_here(&self) -> Vec<Written<'p>> {
        let own = self.file.new.within(&self.to).iter().filter(|it| !it.is_comment());
        own.map(|it| (self.file, it)).chain(self.reply()).collect()
    }

    /// The tokens of the reply whose texts it has more often than the old lines had.
    pub(super) fn added(&self) -> Vec<Written<'p>> {
        let (holder, mut reply, mut old) =
            (self.file.counterpart(&self.site.holder).0, self.reply(), self.replaced());
        old.retain(|(file, it)| file.path == self.file.path && holder.contains(&it.start));
        let more = difference(reply.clone(), &old);
        reply.retain(|(_, it)| more.iter().any(|(_, new)| new.text == it.text));
        reply
    }

    /// Whether the flagged code is written again, where the rule has nothing against it.
    pub(super) fn has_moved(&self) -> bool {
        let written = self.written();
        let words = self.file.old.within(&self.site.span).iter().filter(|it| it.is_word());
        let is_housed = written.iter().any(|(file, it)| it.is_in(&file.housed[1]));
        (self.patch.is_about_place || is_housed)
            && words.into_iter().all(|old| written.iter().any(|(_, new)| new.text == old.text))
    }

    /// The changed lines, and what is left of the flagged statement.
    pub(super) fn result(&self) -> Vec<Written<'p>> {
        let own = self.file.new.within(&self.to).iter().filter(|it| !it.is_comment());
        own.map(|it| (self.file, it)).chain(self.written()).collect()
    }

    fn counts(&self, version: &Version, token: &Token) -> bool {
        !token.is_comment()
            && (self.is_import() || !token.is_in(&version.links))
            && (self.is_in_test() || !version.is_in_test(token.start))
    }

    pub(super) fn is_import(&self) -> bool {
        self.file.old.links.iter().any(|link| link.contains(&self.site.span.start))
    }

    /// What there is more of, apart from brackets and such.
    pub(super) fn gained(&self) -> Vec<Written<'p>> {
        difference(self.written(), &self.replaced())
    }

    /// What there is less of, in the old text.
    pub(super) fn lost(&self) -> Vec<Written<'p>> {
        difference(self.replaced(), &self.written())
    }

    pub(super) fn refuse<T>(&self, why: &str) -> Result<T, String> {
        self.file.refuse_old(self.site.span.start, why)
    }
}

fn difference<'p>(these: Vec<Written<'p>>, those: &[Written<'p>]) -> Vec<Written<'p>> {
    let these = these.into_iter().filter(|(_, token)| !token.is_layout());
    surplus(these.map(|it| (it.1.text.as_str(), it)), those.iter().map(|it| it.1.text.as_str()))
}

/// The word of `token` and, if an import binds it, the words that it stands for.
pub(super) fn meanings<'v>(
    patch: &Patch<'_>,
    version: &'v Version,
    token: &'v Token,
) -> Vec<&'v str> {
    let mut words = vec![token.text.as_str()];
    if token.region != Region::Code || version.is_member(token) {
        return words;
    }
    for binding in version.bindings_of(&token.text) {
        let imported = binding.imported.as_ref().map(|it| it.text.as_str());
        words.extend(imported);
        // A module's name says nothing about the other things that it exports.
        let is_its_own = binding.kind != BindingKind::Named
            || imported.is_some_and(|name| patch.spelt.contains(name));
        if is_its_own && !binding.is_relative() {
            words.extend(regex!(r"\w+").find_iter(&binding.module).map(|it| it.as_str()));
        }
    }
    words
}
