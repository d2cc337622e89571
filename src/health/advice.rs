//! Rules whose message, advice or import names something that is gone.

use super::context::Context;
use super::review::{Review, RuleHit};
use crate::drift;
use crate::guidance::Document;
use crate::guidance::claims::Passage;
use crate::matcher::{Diff, Shared, TreeContext};
use crate::parse::data::Node;
use crate::rule::Rule;
use crate::source::words::has_word;
use crate::source::{Source, Span};
use crate::tree::CONFIG_FILE;

pub(crate) const CHECK: &str = "stale-advice";

pub(crate) fn review(context: &Context<'_>) -> Review {
    let rules = context.written_rules().filter(|rule| context.is_wanted(rule));
    let (rules, documents): (Vec<_>, Vec<_>) =
        rules.filter_map(|rule| Some((rule, advice_of(rule)?))).unzip();
    let settings = &context.set.settings;
    let shared = Shared::new(
        context.tree,
        context.repo.cache,
        settings.limits,
        Diff::default(),
        &settings.guidance,
    );
    let tree_context = TreeContext {
        files: Vec::new(),
        anchor: CONFIG_FILE.into(),
        scope: &|_| true,
        forbids: &|_, _| false,
        wanted: &|_| true,
        shared: &shared,
    };
    let mut hits = Vec::new();
    for (path, hit) in drift::proved_dead(&tree_context, &documents) {
        let Some(rule) = rules.iter().find(|rule| rule.file.path.as_ref() == Some(&path)) else {
            continue;
        };
        if !forbids(rule, rule.file.source.slice(hit.span.clone())) {
            hits.push(RuleHit::on(rule, hit));
        }
    }
    Review { problems: shared.finish().0.problems, ..hits.into() }
}

fn advice_of(rule: &Rule) -> Option<Document> {
    let (keys, text) = (rule.definition.document(), rule.file.source.text());
    let inner = |node: &Node| -> Option<Span> {
        let written = text.get(node.span.clone()).filter(|_| node.as_str().is_some())?;
        let start = node.span.end - written.trim_start_matches(['"', '\'']).len();
        Some(start..start + written.trim_matches(['"', '\'']).len())
    };
    let prose = [keys.get("message"), keys.at(&["repair", "guidance"])].into_iter().flatten();
    let mut passages: Vec<_> =
        prose.filter_map(inner).map(|it| Passage::unmarked(text, it)).collect();
    let imports = keys.at(&["repair", "import"]).into_iter();
    for import in imports.flat_map(|list| list.items().iter().chain([list])) {
        if let [Some(name), Some(from)] =
            ["name", "from"].map(|key| import.get(key).and_then(inner))
        {
            let span = name.start.min(from.start)..name.end.max(from.end);
            let blank = Passage::unmarked(text, span);
            passages.push(Passage { code: vec![name, from], plain: Vec::new(), ..blank });
        }
    }
    Some(Document::of_passages(rule.file.path.as_ref()?, Source::new(text), passages))
}

/// A rule is right to name what it keeps from coming back.
fn forbids(rule: &Rule, name: &str) -> bool {
    let matcher = rule.definition.matcher().to_string().replace('\\', "");
    has_word(&matcher, name.trim_end_matches('/'))
}
