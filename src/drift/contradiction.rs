//! Guidance against other guidance, and against the tools that the repository uses.

use std::collections::HashMap;

use super::check::{self, Hits, evidence, hit};
use super::dead::{Reader, each_reader};
use crate::finding::{Evidence, Severity};
use crate::guidance::claims::{At, Passage};
use crate::guidance::{Document, Kind};
use crate::matcher::{Hit, Matcher, TreeContext};
use crate::parse::fields::Field;
use crate::prose::ban::{self, Demand};
use crate::prose::sentence;
use crate::repo::packages::toolchain::{self, Toolchain};
use crate::source::words;
use crate::source::words::has_word;

pub(super) fn compile(field: Field<'_>) -> Option<Matcher> {
    check::compile(field, |tree_context| {
        let toolchain = Toolchain::of(&tree_context.repo);
        let mut hits = each_reader(tree_context, |reader| wrong_tools(reader, &toolchain));
        hits.extend(opposed_demands(tree_context));
        hits
    })
}

fn opposed_demands(tree_context: &TreeContext) -> Hits {
    let mut documents: Vec<_> = tree_context.ai_layer().documents().iter().collect();
    documents.retain(|document| document.is_standing() || document.kind() == Kind::Skill);
    documents.sort_by_key(|document| (document.role().base.len(), document.kind()));
    let mut demands: HashMap<_, Vec<(&Document, usize, usize)>> = HashMap::new();
    let mut hits = Vec::new();
    for document in documents {
        let claims = document.claims();
        for statement in claims.statements(document.text()) {
            let Some((demand, act)) =
                ban::demand(&statement.words).filter(|(_, act)| act.len() > 1)
            else {
                continue;
            };
            let act = act.join(" ");
            let passage = &claims.passages[statement.passage];
            let mut opposed = demands.get(&(demand.opposite(), act.clone())).into_iter().flatten();
            if let Some(&(other, offset, index)) = opposed
                .find(|earlier| earlier.0.path == document.path || earlier.0.overlaps(document))
                && tree_context.covers(&document.path)
            {
                // Two sections of one file may each have a condition of their own.
                let theirs = &other.claims().passages[index];
                let is_apart = other.path == document.path
                    && (theirs.lead != passage.lead || theirs.headings != passage.headings);
                let has_condition = |owner: &Document, passage: &Passage| {
                    let mut setting = passage.lead.iter().chain(passage.headings.last());
                    let spans = &owner.claims().passages;
                    setting
                        .any(|&at| sentence::is_conditional(&owner.text()[spans[at].span.clone()]))
                };
                let layer = tree_context.ai_layer();
                let may_not_meet = other.path != document.path
                    && [(document, passage), (other, theirs)].iter().any(|&(owner, passage)| {
                        has_condition(owner, passage) || !layer.is_loaded_unasked(owner)
                    });
                let severity =
                    if is_apart || may_not_meet { Severity::Note } else { Severity::Warning };
                let verb = if demand == Demand::Order { "forbidden" } else { "required" };
                let message =
                    format!("To {} is {verb} in `{}`.", words::one_line(&act, 80), other.path);
                let found = hit(statement.span.clone(), severity, message);
                hits.push((
                    document.path.clone(),
                    Hit {
                        evidence: vec![evidence(other, offset, "It says the opposite here.")],
                        ..found
                    },
                ));
            }
            demands.entry((demand, act)).or_default().push((
                document,
                statement.span.start,
                statement.passage,
            ));
        }
    }
    hits
}

fn wrong_tools(reader: &Reader<'_>, toolchain: &Toolchain) -> Vec<Hit> {
    let (document, claims) = (reader.document, reader.claims());
    let commands = claims.commands.iter().filter_map(|command| {
        Some((command.at.clone(), toolchain::tool_of(&command.words)?, command.folder.as_deref()))
    });
    let statements =
        if document.is_standing() { claims.statements(document.text()) } else { Vec::new() };
    let told = statements.iter().filter_map(|statement| {
        let tool =
            sentence::things_to_use(&statement.words).find(|word| toolchain::is_tool(word))?;
        Some((At { span: statement.span.clone(), passage: Some(statement.passage) }, tool, None))
    });
    let mut hits: Vec<Hit> = Vec::new();
    let mut reported = Vec::new();
    let mut named: Vec<_> = commands.chain(told).collect();
    document.bound(&mut named, "names of tools");
    for (at, tool, folder) in named {
        if reported.contains(&tool) {
            continue;
        }
        let folder =
            folder.map_or(Some(document.role().base.clone()), |written| reader.folder_at(written));
        let rival = folder.map_or(Ok(None), |folder| toolchain.rival_of(tool, &folder));
        if matches!(rival, Ok(None))
            || document.kind() == Kind::Linked
            || reader.cues(&at).is_absent
            || !reader.is_local()
        {
            continue;
        }
        let Some((used, witness)) = reader.tree_context.known(rival).flatten() else { continue };
        // A passage that names both is comparing them.
        let passage =
            at.passage.map(|index| claims.passages[index].span.clone()).unwrap_or(at.span.clone());
        // In a file that knows the right tool, a mention in passing is about something else.
        let lead = &document.text()[passage.start.min(at.span.start)..at.span.start];
        let is_in_passing = sentence::mentions_in_passing(lead);
        if (is_in_passing && has_word(document.text(), used))
            || has_word(&document.text()[passage].to_lowercase(), used)
        {
            continue;
        }
        reported.push(tool);
        let evidence = vec![Evidence {
            message: format!("This shows {used}."),
            path: Some(witness),
            line: None,
        }];
        let severity = if document.is_standing() { Severity::Warning } else { Severity::Note };
        hits.push(Hit {
            evidence,
            ..hit(at.span, severity, format!("This says {tool}, but the repository uses {used}."))
        });
    }
    hits
}
