//! The bans of standing guidance, each with the files that it is for.

use super::area::{self, Area};
use super::packages::Packages;
use crate::guidance::claims::{Passage, Shape};
use crate::guidance::{Document, Kind};
use crate::prose::framing::{self, Frame, Part};
use crate::prose::prohibition::{self, Prohibition};
use crate::prose::{ban, sentence};
use crate::repo::Repo;
use crate::source::{Globs, Span, path, words};

/// A heading with more telling words than this describes an occasion.
const MAX_TOPICS: usize = 3;

pub(super) struct Line<'a> {
    pub(super) document: &'a Document,
    pub(super) passage: Span,
    /// Where it names the first thing that it bans.
    pub(super) name: Span,
    pub(super) ban: Prohibition,
    pub(super) area: Area,
}

/// The first `limit` of them.
pub(super) fn read<'a>(
    repo: &Repo<'_>,
    packages: &Packages,
    document: &'a Document,
    limit: usize,
) -> Vec<Line<'a>> {
    // An editor's rule that is loaded on request is for the occasion that it describes.
    let is_on_request = document.globs().is_empty()
        && document.front_matter.as_ref().is_some_and(|front| {
            front.member("alwaysApply").is_some() && !front.fields.is_true("alwaysApply")
        });
    let reader = Reader { repo, packages, document, passages: &document.claims().passages };
    let indexes = (0..reader.passages.len()).filter(|_| !is_on_request);
    indexes.flat_map(|index| reader.lines(index)).take(limit).collect()
}

struct Reader<'a, 'r> {
    repo: &'r Repo<'r>,
    packages: &'r Packages,
    document: &'a Document,
    passages: &'a [Passage],
}

impl<'a> Reader<'a, '_> {
    fn text(&self, span: &Span) -> &'a str {
        self.document.text().get(span.clone()).unwrap_or_default()
    }

    /// What introduces the passage, nearest first.
    fn above(&self, passage: &'a Passage) -> Vec<&'a Passage> {
        let leads = std::iter::successors(passage.lead, |&lead| {
            self.passages.get(lead)?.lead.filter(|&next| next < lead)
        });
        let indexes = leads.chain(passage.headings.iter().rev().copied());
        indexes.filter_map(|index| self.passages.get(index)).collect()
    }

    fn lines(&self, index: usize) -> Vec<Line<'a>> {
        let passage = &self.passages[index];
        let may_ban = !passage.code.is_empty() || self.text(&passage.span).contains("ock");
        if passage.shape != Shape::Prose || !may_ban {
            return Vec::new();
        }
        let above = self.above(passage);
        let nearest = above.first().and_then(|it| framing::frame(self.text(&it.span), ""));
        let is_under_ban = nearest.is_some_and(|frame| frame.forbids);
        let bans =
            prohibition::read(self.document.text(), &passage.span, &passage.code, is_under_ban);
        let line = |mut ban: Prohibition| {
            let is_whole = |code: &&Span| ban.names.iter().any(|it| it == self.text(code));
            let is_part = |code: &&Span| {
                ban.names
                    .iter()
                    .any(|it| words::of_name(it).all(|word| self.text(code).contains(word)))
            };
            let code = || passage.code.iter();
            let named = code().find(is_whole).or(code().find(is_part));
            let mock = self.text(&passage.span).to_ascii_lowercase().find("mock");
            let name = named
                .cloned()
                .or(mock.map(|at| passage.span.start + at..passage.span.start + at + 4))?;
            self.heed_others(index, &mut ban)?;
            let area = self.area(&ban, &above)?;
            Some(Line { document: self.document, passage: passage.span.clone(), name, ban, area })
        };
        bans.into_iter().filter_map(line).collect()
    }

    /// Takes in what other passages add to the ban. `None` if one confines it, or makes an exception
    /// for more than tests.
    fn heed_others(&self, index: usize, ban: &mut Prohibition) -> Option<()> {
        let (own, has_globs) = (&self.passages[index], !self.document.globs().is_empty());
        let bare = |name: &'_ str| name.trim_end_matches("()").trim_start_matches('.').to_owned();
        let names: Vec<_> = ban.names.iter().map(|name| bare(name)).collect();
        for (at, other) in self.passages.iter().enumerate() {
            if at == index || !matches!(other.shape, Shape::Prose | Shape::Row) {
                continue;
            }
            let text = self.text(&other.span);
            // At the top of a document with globs, such a remark only puts them into words.
            let is_above = at < index
                && own.headings.starts_with(&other.headings)
                && !(has_globs && other.headings.len() <= 1);
            (!is_above || !framing::confines_what_follows(text)).then_some(())?;
            let is_below = other.lead == Some(index);
            let mut remarks = Vec::new();
            if is_below && prohibition::qualifies(text, false)
                || at == index + 1 && prohibition::opens_an_exception(text)
            {
                remarks.push(text);
            } else if is_below && prohibition::announces_advice(self.text(&own.span)) {
                ban.instead.extend(other.code.iter().map(|code| self.text(code).to_owned()));
            }
            let is_named = |code: &Span| names.contains(&bare(self.text(code)));
            if other.code.iter().any(is_named) {
                let starts =
                    [other.span.start].into_iter().chain(other.code.iter().map(|it| it.end));
                let leads = starts.zip(&other.code).map(|(from, to)| self.text(&(from..to.start)));
                for (code, is_forbidden) in other.code.iter().zip(ban::forbidden_code(leads)) {
                    let said =
                        self.text(&sentence::around(self.document.text(), &other.span, code));
                    if is_named(code) && prohibition::qualifies(said, is_forbidden) {
                        remarks.push(said);
                    }
                }
            }
            for remark in remarks {
                ban.spare_tests_by(remark)?;
            }
        }
        Some(())
    }

    /// `None` where the ban's place cannot be told.
    fn area(&self, ban: &Prohibition, above: &[&Passage]) -> Option<Area> {
        let base = self.document.role().base.as_str();
        let own_globs = self.document.globs();
        let mut area = Area {
            folder: base.to_owned(),
            globs: Globs::default(),
            except: Vec::new(),
            part: ban.part,
            family: ban.family,
            is_in_handlers: ban.is_in_handlers,
        };
        for (frame, is_title) in self.frames(ban, above, &mut area)? {
            if frame.is_for_tests && area.part.is_none() && !ban.is_of_mocks {
                area.part = Some(Part::Tests);
            }
            area.family = area.family.or(frame.family);
            // The top of a document that has a place of its own only names that place.
            if !is_title || own_globs.is_empty() && self.document.kind() != Kind::Instructions {
                self.narrow(&mut area, &frame)?;
            }
        }
        if let Some(written) = &ban.within {
            area.folder = self.folder(&area.folder, written)?;
        }
        // It holds for whatever its neighbours speak of only if it is known to be for nothing else.
        for scene in ban.scenes.iter().map(|it| framing::scene(it, &ban.about())) {
            let is_for_tests = area.part == Some(Part::Tests) || ban.is_of_mocks;
            let is_there = scene.areas.iter().all(|word| area.is_called(word));
            (is_there && (is_for_tests || !scene.is_for_tests)).then_some(())?;
            area.family = area.family.or(scene.family);
        }
        for written in &ban.except {
            area.except.push(self.packages.place(self.repo, &area.folder, written)?);
        }
        let from_base = |glob: &str| {
            let (sign, glob) = glob.strip_prefix('!').map_or(("", glob), |glob| ("!", glob));
            let depth = if glob.contains('/') { "" } else { "**/" };
            match base {
                "" => format!("{sign}{glob}"),
                _ => format!(
                    "{sign}{}/{depth}{}",
                    area::glob_of(base),
                    glob.trim_start_matches("./")
                ),
            }
        };
        let globs: Vec<_> = match (own_globs.is_empty(), area.folder.as_str()) {
            (true, "") => Vec::new(),
            (true, folder) => vec![area::glob_of(folder)],
            (false, folder) if folder == base => {
                own_globs.iter().map(|it| from_base(&it.0)).collect()
            }
            (false, _) => return None,
        };
        area.globs = Globs::new(globs).ok()?;
        Some(area)
    }

    /// What labels, leads, headings and the file's name say, nearest first, and whether each is a title.
    fn frames(
        &self,
        ban: &Prohibition,
        above: &[&Passage],
        area: &mut Area,
    ) -> Option<Vec<(Frame, bool)>> {
        let about = ban.about();
        let mut frames = Vec::new();
        for label in &ban.labels {
            let frame = framing::frame(label, &about)?;
            // A topic is as much as to say what the replacement is for.
            let is_replaced = ban.is_of_direct_use || !ban.instead.is_empty();
            (frame.is_general && frame.topics.len() <= 1
                || is_replaced && self.is_subject(&frame, area))
            .then_some(())?;
            frames.push((frame, false));
        }
        for (distance, passage) in above.iter().enumerate() {
            let mut text = self.text(&passage.span).to_owned();
            let is_title = passage.shape == Shape::Heading
                && self.passages.first().is_some_and(|first| first.span == passage.span);
            for code in passage.code.iter().map(|code| self.text(code)) {
                if !is_title && !about.contains(code) {
                    area.folder = self.folder(&area.folder, code)?;
                    text = text.replace(code, "code");
                }
            }
            // "Guidelines for Acme" sets no condition.
            let is_name = is_title && self.document.kind() == Kind::Instructions;
            let frame = framing::frame(&text, &about).or_else(|| is_name.then(Frame::default))?;
            let is_clear = match passage.shape {
                Shape::Heading => {
                    frame.is_general || is_title || distance > 0 || self.is_subject(&frame, area)
                }
                _ => frame.is_general && frame.topics.len() <= MAX_TOPICS,
            };
            is_clear.then_some(())?;
            frames.push((frame, is_title));
        }
        if self.document.kind() != Kind::Instructions {
            let name = path::stem(&self.document.path);
            frames.push((framing::frame(&name.replace('_', " "), &about)?, true));
        }
        Some(frames)
    }

    /// Whether it gives a subject, such as "Transactions", and no file or folder of the code.
    fn is_subject(&self, frame: &Frame, area: &Area) -> bool {
        let is_topic = |name: &str| {
            let name = name.split('.').next().unwrap_or(name).trim_end_matches('s');
            frame.topics.iter().any(|topic| topic.trim_end_matches('s').eq_ignore_ascii_case(name))
        };
        let is_place = |(file, _): &(&str, _)| file[area.folder.len()..].split('/').any(is_topic);
        frame.topics.len() <= MAX_TOPICS && !area.files(self.repo).iter().any(is_place)
    }

    /// The folder that `written` names, if it is `outer` or lies in it.
    fn folder(&self, outer: &str, written: &str) -> Option<String> {
        let folder = self.packages.place(self.repo, outer, written)?;
        let is_inside = path::is_within(&folder, outer);
        (is_inside && !self.repo.tree.below(&folder).is_empty()).then_some(folder)
    }

    /// A word such as "frontend" must be the name of one folder. A package's name may be meant so.
    fn narrow(&self, area: &mut Area, frame: &Frame) -> Option<()> {
        for word in &frame.areas {
            if !area.is_called(word) {
                let find = |name| self.folder(&area.folder, name);
                let mut kin: Vec<_> = framing::kin_of(word).filter_map(find).collect();
                match self.folder(&area.folder, word).or(kin.pop().filter(|_| kin.is_empty())) {
                    Some(folder) => area.folder = folder,
                    // In "Python backend", the language says which part that is.
                    None if frame.family.is_some() && framing::kin_of(word).count() > 0 => {}
                    None => return None,
                }
            }
        }
        let names_a_package = |word: &String| {
            !area.is_called(word) && !self.packages.called(&area.folder, word).is_empty()
        };
        (!frame.topics.iter().any(names_a_package)).then_some(())
    }
}
