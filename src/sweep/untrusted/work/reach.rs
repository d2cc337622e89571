//! Every change is tied to a finding. All other code stays as it is, token for token.
//!
//! That keeps an agent from whatever `verify` rests on, with no list of such files.

use std::collections::HashSet;

use super::homes;
use super::inert::is_action;
use super::patch::{Edited, Patch, surplus};
use super::suite::{is_assertion, title};
use super::version::{Token, Version};
use crate::parse::regions::Region;
use crate::repo::imports::{Binding, BindingKind};
use crate::repo::symbols::{Definition, DefinitionKind, Scope};
use crate::source::words::{has_word, is_among};
use crate::source::{Span, holds};

/// What exporting a definition takes, and calling one that has changed its signature.
const FITTINGS: &str = "export pub crate super await async unwrap . : ?";

/// The names through which the findings concern other code.
struct Ties<'p> {
    /// Those of flagged definitions and their twins, and what may stand in their place.
    renamed: HashSet<&'p str>,
    /// Those too, and the functions that hold a finding.
    called: HashSet<&'p str>,
    /// The new definitions that the repair uses.
    needed: HashSet<&'p str>,
}

pub(super) fn check(patch: &Patch<'_>) -> Result<(), String> {
    let ties = Ties::of(patch);
    ties.keeps_the_uses(patch)?;
    for file in &patch.files {
        ties.loses_nothing_else(patch, file)?;
        match (file.new.is_code, file.sites.is_empty()) {
            (true, true) => {
                keeps_its_imports(patch, file)?;
                ties.gains_nothing_else(patch, file)?;
            }
            (true, false) => {
                ties.leaves_other_tests(file)?;
                ties.leaves_other_functions(file)?;
            }
            (false, _) => is_edited_in_place(file)?,
        }
    }
    Ok(())
}

impl<'p> Ties<'p> {
    fn of(patch: &'p Patch<'_>) -> Self {
        let (mut renamed, mut called) = (HashSet::new(), HashSet::new());
        for (file, site) in patch.sites() {
            renamed.extend(site.subject.iter().map(|it| it.name.as_str()));
            let around = file.old.definitions.iter().filter(|it| it.span == site.holder);
            called.extend(around.map(|it| it.name.as_str()));
            called.extend(file.imported_at(site));
        }
        let has_subject = !renamed.is_empty();
        for file in patch.files.iter().filter(|_| has_subject) {
            renamed.extend(twins(patch, file).map(|it| it.name.as_str()));
            let is_successor = |it: &&Definition| it.is_item() && it.scope != Scope::Local;
            renamed.extend(file.fresh().filter(is_successor).map(|it| it.name.as_str()));
            // The twin in a file that stays as it is, and the module that it is reached through.
            let [old, new] = [&file.old, &file.new].map(|version| {
                let locals = version.bindings.iter().filter_map(|it| it.local.as_ref());
                locals.map(|it| it.text.as_str()).collect::<HashSet<_>>()
            });
            renamed.extend(old.symmetric_difference(&new));
        }
        called.extend(&renamed);

        let own = patch.files.iter().filter(|file| !file.sites.is_empty());
        let written = own.flat_map(|file| file.hunks.iter().map(move |hunk| (file, hunk)));
        // The old lines name the definitions that have moved out.
        let written =
            written.flat_map(|(file, (from, to))| [file.old.within(from), file.new.within(to)]);
        let mut pending: Vec<_> = written.collect();
        let mut needed = HashSet::new();
        while let Some(code) = pending.pop() {
            for file in &patch.files {
                for fresh in file.fresh() {
                    let is_used = code.iter().any(|it| it.is_name() && it.text == fresh.name);
                    if is_used && needed.insert(fresh.name.as_str()) {
                        pending.push(file.new.within(&fresh.span));
                    }
                }
            }
        }
        Self { renamed, called, needed }
    }

    /// The places in the product's code that name what has changed.
    fn calls(&self, file: &Edited<'_>, version: &Version) -> Vec<Span> {
        let is_namesake = |name: &str| {
            file.sites.is_empty()
                && !self.renamed.contains(name)
                && file
                    .old
                    .definitions
                    .iter()
                    .any(|it| it.name == name && it.scope == Scope::Module)
        };
        let tests: Vec<_> = version.tests.iter().map(|test| test.span.clone()).collect();
        let is_call = |it: &&Token| {
            it.is_name()
                && self.called.contains(it.text.as_str())
                && !is_namesake(&it.text)
                && !it.is_in(&version.links)
                && !(file.is_test && file.sites.is_empty() || it.is_in(&tests))
        };
        version.tokens.iter().filter(is_call).map(|it| it.start..it.start + it.text.len()).collect()
    }

    /// What used a flagged definition still uses it, or its successor.
    fn keeps_the_uses(&self, patch: &Patch<'_>) -> Result<(), String> {
        let subjects: Vec<_> =
            patch.sites().filter_map(|(_, site)| site.subject.as_ref()).collect();
        for file in &patch.files {
            let Edited { old, new, .. } = file;
            let uses = |version: &Version, is_name: &dyn Fn(&str) -> bool, gone: &[Span]| {
                let is_defined = |at| version.definitions.iter().any(|it| it.name_span.start == at);
                let names = version.tokens.iter().filter(|it| it.is_name() && is_name(&it.text));
                names
                    .filter(|it| {
                        !it.is_in(&version.links) && !it.is_in(gone) && !is_defined(it.start)
                    })
                    .count()
            };
            let is_gone = |it: &&Definition| {
                it.is_item() && new.definitions.iter().all(|new| new.name != it.name)
            };
            let gone: Vec<_> =
                old.definitions.iter().filter(is_gone).map(|it| it.span.clone()).collect();
            let before = uses(old, &|name| subjects.iter().any(|it| it.name == name), &gone);
            if uses(new, &|name| self.renamed.contains(name), &[]) < before {
                return Err(format!(
                    "{} has lost a use of the flagged definition. Use its successor there",
                    file.path
                ));
            }
        }
        Ok(())
    }

    fn is_significant(&self, token: &Token) -> bool {
        match token.region {
            Region::Comment => !self.renamed.iter().any(|name| has_word(&token.text, name)),
            _ => !token.is_layout() && !self.renamed.contains(token.text.as_str()),
        }
    }

    fn loses_nothing_else(&self, patch: &Patch<'_>, file: &Edited<'_>) -> Result<(), String> {
        let Edited { old, new, .. } = file;
        let mut free: Vec<_> = file.sites.iter().map(|site| site.zone.clone()).collect();
        free.extend(old.links.iter().cloned());
        let is_gone = |it: &&Definition| is_leftover(patch, file, it) || has_moved(patch, file, it);
        free.extend(old.definitions.iter().filter(is_gone).map(|it| it.span.clone()));
        let mut near: Vec<_> = file.sites.iter().map(|site| site.holder.clone()).collect();
        near.extend(self.calls(file, old).iter().map(|call| old.statement_around(call)));
        near.extend(
            file.callers.iter().filter(|it| !file.is_test && !old.is_in_test(it.start)).cloned(),
        );
        let [free, near] = [free, near].map(|spans| {
            spans
                .iter()
                .filter(|it| !it.is_empty())
                .map(|it| old.with_remarks(it))
                .collect::<Vec<_>>()
        });
        let why = "is changed or gone, though no finding calls for that. Leave it as it is";

        let significant =
            || old.tokens.iter().filter(|it| self.is_significant(it) && !it.is_in(&free));
        let assertions = unflagged_assertions(file);
        let fixed = || significant().filter(|it| !it.is_in(&near) || it.is_in(&assertions));
        let mut rest = new.tokens.iter();
        if let Some(missed) = fixed().find(|old| !rest.any(|new| new.text == old.text)) {
            // A search in order runs past the first loss, which a changed line shows better.
            let is_lost = |it: &&Token| {
                let mut hunks = file.hunks.iter().filter(|(from, _)| from.contains(&it.start));
                hunks.any(|(_, to)| new.within(to).iter().all(|new| new.text != it.text))
            };
            return file.refuse_old(fixed().find(is_lost).unwrap_or(missed).start, why);
        }

        // Around a finding, code may be written otherwise, but not just dropped.
        fn words(version: &Version) -> impl Iterator<Item = &Token> {
            version.tokens.iter().filter(|it| it.is_word() && !it.is_in(&version.links))
        }
        let mut kept: Vec<_> = significant().filter(|it| it.is_word()).collect();
        kept.sort_by_key(|token| file.hunks.iter().any(|(from, _)| from.contains(&token.start)));
        let others = patch.files.iter().filter(|other| other.path != file.path);
        let moved =
            others.flat_map(|other| other.hunks.iter().flat_map(|(_, to)| other.new.within(to)));
        let lost = surplus(
            kept.into_iter().map(|it| (&it.text, it)),
            words(new).chain(moved).map(|it| &it.text),
        );
        let gained = surplus(words(new).map(|it| (&it.text, it)), words(old).map(|it| &it.text));
        // Other code for the same job has other keywords and local variables.
        let is_frame = |it: &&Token| {
            let is_local = |own: &Definition| own.name == it.text && own.is_local_variable();
            old.is_code
                && it.is_name()
                && !is_action(old, it)
                && (old.is_keyword(it) || old.definitions.iter().any(is_local))
        };
        let lost: Vec<_> = lost.into_iter().filter(|it| !is_frame(it)).collect();
        match lost.first().filter(|_| lost.len() > gained.len()) {
            Some(token) => {
                let why = format!(
                    "has lost `{}`, though no finding calls for that. Keep what the code around a \
                     finding does",
                    token.text
                );
                file.refuse_old(token.start, &why)
            }
            None => Ok(()),
        }
    }

    /// For a file without a finding.
    fn gains_nothing_else(&self, patch: &Patch<'_>, file: &Edited<'_>) -> Result<(), String> {
        let Edited { old, new, .. } = file;
        let mut free = new.links.clone();
        free.extend(homes::members(patch, file));
        let is_wanted =
            |it: &&Definition| self.needed.contains(it.name.as_str()) && !it.is_local_variable();
        free.extend(file.fresh().filter(is_wanted).map(|it| new.with_remarks(&it.span)));
        let titles = new.tests.iter().map(|test| (title(new, &test.title), test.span.clone()));
        free.extend(surplus(titles, old.tests.iter().map(|test| title(old, &test.title))));
        free.extend(self.calls(file, new).iter().map(|call| new.holder_of(call)));
        free.extend(file.new_callers());
        // A new module's docstring, and the line that mounts one.
        let is_frame = |span: &&Span| match new.within(span) {
            [.., keyword, name, end] if keyword.text == "mod" && end.text == ";" => {
                new.within(span).len() <= 7 && old.places(&name.text).next().is_none()
            }
            tokens => file.is_new && tokens.iter().all(|it| it.region == Region::String),
        };
        free.extend(new.statements.iter().filter(is_frame).cloned());

        let added: Vec<_> =
            new.tokens.iter().filter(|it| self.is_essential(it) && !it.is_in(&free)).collect();
        let mut rest = old.tokens.iter();
        let Some(extra) = added.iter().find(|new| !rest.any(|old| old.text == new.text)) else {
            return match file.is_new && !file.is_test && file.fresh().all(|it| !is_wanted(&it)) {
                true => Err(format!(
                    "{} is new, and the repair uses nothing that it defines. Leave it out",
                    file.path
                )),
                false => Ok(()),
            };
        };
        let is_written = |it: &&&Token| file.hunks.iter().any(|(_, to)| to.contains(&it.start));
        let first = added.iter().find(is_written).unwrap_or(extra);
        file.refuse_new(
            first.start,
            "is new, and neither uses the repaired code nor is used by it. Leave it out",
        )
    }

    fn is_essential(&self, token: &Token) -> bool {
        !token.is_comment() && self.is_significant(token) && !is_among(FITTINGS, &token.text)
    }

    /// In a file with findings, another function gains only code about the repair's own names.
    fn leaves_other_functions(&self, file: &Edited<'_>) -> Result<(), String> {
        let Edited { old, new, .. } = file;
        let mut near: Vec<_> = file.sites.iter().map(|it| file.counterpart(&it.holder).1).collect();
        let own: HashSet<_> =
            near.iter().flat_map(|it| new.within(it)).map(|it| it.text.as_str()).collect();
        near.extend(file.new_callers().into_iter().chain(new.entry_points()));
        near.extend(self.calls(file, new).iter().map(|call| new.holder_of(call)));
        for (from, to) in &file.hunks {
            let is_inside = old.function_at(&old.holder_of(from)).is_some_and(|it| {
                it.kind == DefinitionKind::Function
                    && it.span.start < from.start
                    && from.end < it.span.end
            });
            let is_name = |it: &&Token| {
                it.is_name() && !new.is_keyword(it) && !is_among("self this", &it.text)
            };
            let written =
                new.within(to).iter().filter(|it| !it.is_in(&new.links) && !it.is_in(&near));
            let names = surplus(
                written.filter(is_name).map(|it| (&it.text, it)),
                old.within(from).iter().map(|it| &it.text),
            );
            let is_tied = |it: &&Token| {
                own.contains(it.text.as_str())
                    || file.fresh().any(|own| own.name == it.text && own.is_item())
            };
            if let Some(first) = names.first().filter(|_| is_inside && !names.iter().any(is_tied)) {
                return file
                    .refuse_new(first.start, "is new, and no part of the repair. Leave it out");
            }
        }
        Ok(())
    }

    /// For a file with findings, in which tests may stand too.
    fn leaves_other_tests(&self, file: &Edited<'_>) -> Result<(), String> {
        let Edited { old, new, .. } = file;
        let code = |version: &Version, span: &Span| -> Vec<String> {
            let tokens = version
                .within(span)
                .iter()
                .filter(|it| self.is_essential(it) && !it.is_in(&version.links));
            tokens.map(|token| token.text.clone()).collect()
        };
        for test in &old.tests {
            let is_suite =
                old.tests.iter().any(|it| it.span != test.span && holds(&test.span, &it.span));
            let is_flagged = file.sites.iter().any(|site| holds(&test.span, &site.span));
            let mut namesakes =
                new.tests.iter().filter(|it| title(new, &it.title) == title(old, &test.title));
            if !is_suite
                && !is_flagged
                && !file.callers.iter().any(|it| holds(&test.span, it))
                && !namesakes.any(|it| code(new, &it.span) == code(old, &test.span))
            {
                return file.refuse_old(
                    test.title.start,
                    "starts a test that is changed, though it has no finding. Leave it as it is",
                );
            }
        }
        Ok(())
    }
}

/// The assertions of tests, apart from those about what flagged code defines, such as a mock.
fn unflagged_assertions(file: &Edited<'_>) -> Vec<Span> {
    let old = &file.old;
    let is_flagged =
        |it: &&Definition| file.sites.iter().any(|site| holds(&site.zone, &it.name_span));
    let flagged: HashSet<_> =
        old.definitions.iter().filter(is_flagged).map(|it| &it.name).collect();
    let is_in_test = |at: usize| file.is_test || old.is_in_test(at);
    let words = old.tokens.iter().filter(|it| is_assertion(it) && is_in_test(it.start));
    let statements = words.map(|it| old.statement_around(&(it.start..it.start + it.text.len())));
    statements.filter(|it| old.within(it).iter().all(|it| !flagged.contains(&it.text))).collect()
}

/// In a file without a finding, an import leads elsewhere only after a definition that has moved,
/// and none comes or goes that is there for its effects.
fn keeps_its_imports(patch: &Patch<'_>, file: &Edited<'_>) -> Result<(), String> {
    fn names(binding: &Binding) -> [Option<&str>; 2] {
        [&binding.imported, &binding.local].map(|name| name.as_ref().map(|it| it.text.as_str()))
    }
    let has_left = |name: &str| {
        patch.files.iter().any(|it| {
            let [old, new] =
                [&it.old, &it.new].map(|it| it.definitions.iter().any(|it| it.name == name));
            old && !new
        })
    };
    for old in &file.old.bindings {
        let mut heirs = file.new.bindings.iter().filter(|new| names(new)[1] == names(old)[1]);
        let is_same = |new: &Binding| new.module == old.module && names(new) == names(old);
        let is_redirected = old.local.is_some() && heirs.clone().next().is_some();
        if (is_redirected || old.kind == BindingKind::SideEffect)
            && !heirs.any(is_same)
            && !names(old).into_iter().flatten().any(has_left)
        {
            return file.refuse_old(
                old.statement.start,
                "no longer imports what it did. Keep that import",
            );
        }
    }
    let is_old = |new: &Binding| file.old.bindings.iter().any(|old| old.module == new.module);
    let mut effects = file.new.bindings.iter().filter(|it| it.kind == BindingKind::SideEffect);
    match effects.find(|it| !is_old(it)) {
        Some(new) => file.refuse_new(
            new.statement.start,
            "imports a module for its effects alone. Leave that out",
        ),
        None => Ok(()),
    }
}

/// The definitions in `file` that flagged ones are copies of.
fn twins<'f>(patch: &'f Patch<'_>, file: &'f Edited<'_>) -> impl Iterator<Item = &'f Definition> {
    file.old.definitions.iter().filter(|it| {
        let mut twins = patch.findings.iter().filter_map(|finding| finding.twin.as_ref());
        let lines = file.old.line(it.span.start)..=file.old.line(it.name_span.start);
        it.is_item()
            && twins.any(|twin| twin.path == file.path.as_str() && lines.contains(&twin.line))
    })
}

/// Whether it had users in the patch's files, and has none there now.
fn is_leftover(patch: &Patch<'_>, file: &Edited<'_>, definition: &Definition) -> bool {
    let Definition { name, span, kind, .. } = definition;
    let is_user = |other: &Edited<'_>| {
        other.old.places(name).any(|at| other.path != file.path || !span.contains(&at))
    };
    *kind != DefinitionKind::Parameter
        && *kind != DefinitionKind::Module
        && file.new.places(name).next().is_none()
        && !file.sites.iter().any(|site| holds(span, &site.span))
        && patch.files.iter().any(is_user)
}

/// Whether another file now has all of its code. Of two copies, it may be that of either.
fn has_moved(patch: &Patch<'_>, file: &Edited<'_>, definition: &Definition) -> bool {
    if !definition.is_item() || file.new.definitions.iter().any(|it| it.name == definition.name) {
        return false;
    }
    let mut originals = vec![(&file.old, definition)];
    if twins(patch, file).any(|twin| twin == definition) {
        originals.extend(
            patch.sites().filter_map(|(home, site)| Some((&home.old, site.subject.as_ref()?))),
        );
    }
    patch.files.iter().any(|other| {
        other.fresh().filter(|it| it.is_item()).any(|fresh| {
            originals.iter().any(|(version, original)| {
                let body = version.within(&(original.name_span.end..original.span.end));
                let mut rest = other.new.within(&fresh.span).iter();
                body.iter()
                    .filter(|it| it.is_word())
                    .all(|old| rest.any(|new| new.text == old.text))
            })
        })
    })
}

/// In prose and data, only the flagged lines change. A finding about a whole text lets it gain more.
fn is_edited_in_place(file: &Edited<'_>) -> Result<(), String> {
    let is_near = |lines: &Span| {
        file.sites.iter().any(|site| match site.zone.is_empty() {
            true => file.is_prose,
            false if file.is_prose => {
                lines.start <= site.zone.end + 2 && site.zone.start <= lines.end + 1
            }
            false => lines.start <= site.zone.end + 1 && site.zone.start <= lines.end,
        })
    };
    let is_idle = |from: &Span, to: &Span| {
        let [old, new] = [file.old.within(from), file.new.within(to)].map(|tokens| {
            tokens.iter().filter(|it| it.is_word()).map(|it| it.text.as_str()).collect::<Vec<_>>()
        });
        old == new && !file.new.text(to).contains(['`', '<', '~'])
    };
    match file.hunks.iter().find(|(from, to)| !is_near(from) && !is_idle(from, to)) {
        Some((_, to)) => {
            file.refuse_new(to.start, "is changed, though no finding is there. Leave it as it is")
        }
        None => Ok(()),
    }
}
