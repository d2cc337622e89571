//! What a tool loads for a folder, against that tool's limits.

use super::check::{self, Hits, hit};
use super::tag::Tag;
use crate::finding::{Evidence, Severity};
use crate::guidance::tools::profile::{Limit, Size};
use crate::guidance::{Document, Loader, tools};
use crate::matcher::{Hit, Matcher, TreeContext};
use crate::parse::data::Value;
use crate::parse::fields::Field;

pub(super) fn compile(field: Field<'_>) -> Option<Matcher> {
    check::compile(field, run)
}

fn run(tree_context: &TreeContext) -> Hits {
    check::each_document(tree_context, |document| {
        let mut found = Vec::new();
        for loader in tree_context.ai_layer().loaders(document) {
            let profile = loader.tool.profile();
            // A hearsay limit of a tool that is not in use is not worth a note.
            let counts = |limit: &&Limit| {
                limit.of == loader.role.kind && (loader.is_used() || !profile.second_hand)
            };
            let load = Load { tree_context, document, loader };
            found.extend(profile.limits.iter().filter(counts).filter_map(|it| load.against(it)));
        }
        for limit in tools::shared().limits.iter().filter(|limit| document.is(limit.of)) {
            if let Size::Lines(advised) = limit.size {
                found.extend(too_many_lines(document, advised));
            }
        }
        // Of the tools that have a limit of one kind, the first speaks.
        found.sort_by_key(|(tag, _)| <&str>::from(*tag));
        found.dedup_by_key(|(tag, _)| <&str>::from(*tag));
        // The identity leaves the size out, so that a baselined file may still be edited.
        found.into_iter().map(|(tag, hit)| Hit { identity: tag.identity(), ..hit }).collect()
    })
}

fn at(document: &Document, offset: usize, severity: Severity, message: String) -> Hit {
    let line = document.source.as_ref().map(|source| source.lines_around(offset..offset));
    hit(line.unwrap_or(0..0), severity, message)
}

fn too_many_lines(document: &Document, advised: usize) -> Option<(Tag, Hit)> {
    let lines = document.text().lines().count();
    let message =
        format!("This has {lines} lines, and {advised} are advised. All of it is loaded at once.");
    (lines > advised).then(|| (Tag::Lines, at(document, 0, Severity::Note, message)))
}

/// One document as one tool loads it.
struct Load<'a> {
    tree_context: &'a TreeContext<'a>,
    document: &'a Document,
    loader: Loader<'a>,
}

impl Load<'_> {
    fn against(&self, limit: &Limit) -> Option<(Tag, Hit)> {
        let max = |usual| self.configured(limit, usual);
        match limit.size {
            Size::Bytes(usual) => Some((Tag::Bytes, self.bytes(max(usual)?)?)),
            Size::ChainBytes(usual) => Some((Tag::ChainBytes, self.chain_bytes(max(usual)?)?)),
            Size::Characters(usual) => Some((Tag::Characters, self.characters(max(usual)?)?)),
            Size::Lines(usual) => too_many_lines(self.document, max(usual)?),
            Size::LinesWithImports(usual) => {
                Some((Tag::LinesWithImports, self.lines_with_imports(max(usual)?)?))
            }
        }
    }

    /// `None` if the settings that may hold another limit cannot be read.
    fn configured(&self, limit: &Limit, usual: usize) -> Option<usize> {
        let Some(setting) = &limit.setting else { return Some(usual) };
        let file = self.tree_context.ai_layer().get(&setting.file);
        let settings = self.tree_context.known(file.map_or(Ok(None), Document::settings))?;
        let given = settings.and_then(|settings| match &settings.at(&setting.keys())?.value {
            Value::Number(number) => usize::try_from(number.as_u64()?).ok(),
            _ => None,
        });
        Some(given.unwrap_or(usual))
    }

    fn bytes(&self, max: usize) -> Option<Hit> {
        let (tool, size) = (self.loader.tool.name(), self.document.text().len());
        let message = format!("{tool} skips a file of more than {max} bytes, and this has {size}.");
        (size > max).then(|| at(self.document, 0, self.loader.ceiling, message))
    }

    /// Reported on the file in which the cut falls.
    fn chain_bytes(&self, max: usize) -> Option<Hit> {
        let Loader { tool, role, ceiling, .. } = self.loader;
        let chain = self.tree_context.ai_layer().chain(tool, &role.base);
        let ((_, last), above) = chain.split_last()?;
        let before: usize = above.iter().map(|(outer, _)| outer.text().len()).sum();
        let total = before + self.document.text().len();
        if *last != role || before > max || total <= max {
            return None;
        }
        // Most sessions start at the root.
        let (place, ceiling) = match role.base.is_empty() {
            true => ("", ceiling),
            false => ("started here, ", ceiling.min(Severity::Warning)),
        };
        let message = format!(
            "{} reads {max} bytes of instructions, and this folder has {total}: {place}it never sees the text from this line on.",
            tool.name()
        );
        let size = |(outer, _): &(&Document, _)| {
            Evidence::new(format!("`{}` takes {} bytes first.", outer.path, outer.text().len()))
        };
        let evidence = above.iter().map(size).collect();
        Some(Hit { evidence, ..at(self.document, max - before, ceiling, message) })
    }

    fn characters(&self, max: usize) -> Option<Hit> {
        let start = self.document.front_matter.as_ref().map_or(0, |front| front.body_start);
        let body = &self.document.text()[start..];
        let (cut, _) = body.char_indices().nth(max)?;
        let (tool, count) = (self.loader.tool.name(), body.chars().count());
        let message =
            format!("{tool} takes at most {max} characters of this file, which has {count}.");
        Some(at(self.document, start + cut, self.loader.ceiling, message))
    }

    fn lines_with_imports(&self, advised: usize) -> Option<Hit> {
        let (layer, Loader { tool, role, .. }) = (self.tree_context.ai_layer(), self.loader);
        let lines_of = |roots: Vec<&Document>| -> usize {
            layer.with_imports(roots).values().map(|(it, _)| it.text().lines().count()).sum()
        };
        let own = lines_of(vec![self.document]);
        if own <= advised || self.is_skipped() {
            return None;
        }
        let all = lines_of(layer.chain(tool, &role.base).into_iter().map(|it| it.0).collect());
        let message = format!(
            "With its imports this has {own} lines, and {} advises {advised}. It loads {all} for this folder.",
            tool.name()
        );
        Some(at(self.document, 0, Severity::Note, message))
    }

    fn is_skipped(&self) -> bool {
        let size = self.document.text().len();
        let mut limits = self.loader.tool.profile().limits.iter();
        limits.any(|limit| matches!(limit.size, Size::Bytes(max) if size > max))
    }
}
