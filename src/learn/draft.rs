//! The rule file for a candidate, and the proof that it is fit to be tried.

use serde_json::{Value, json};
use toml_edit::{DocumentMut, Item, Table};

use super::candidate::RuleCandidate;
use super::context::Context;

use super::request::Request;
use super::{examples, reason};
use crate::health::overfit;
use crate::retire::KnownCheck;
use crate::rule::{self, Definition, Rule};
use crate::scan::Options;
use crate::source::secrets;
use crate::store::Cache;
use crate::tree::Tree;

/// The keys that decide what the rule finds.
fn core(candidate: &RuleCandidate) -> Value {
    let globs = candidate.files.iter().flatten();
    let (exclude, files): (Vec<_>, Vec<_>) = globs.partition(|glob| glob.starts_with('!'));
    let exclude: Vec<_> = exclude.iter().map(|glob| &glob[1..]).collect();
    json!({
        "id": candidate.id,
        "message": candidate.message.replace('$', "\\$"),
        "rationale": null,
        "status": "trial",
        "files": (!files.is_empty()).then_some(files),
        "exclude": (!exclude.is_empty()).then_some(exclude),
        "provenance": null,
        candidate.table: candidate.matcher,
    })
}

pub(super) fn probe(context: Context<'_>, candidate: &RuleCandidate) -> Option<Rule> {
    context.compile(&core(candidate).into())
}

/// The file's text, or why there can be none.
pub(super) fn draft(
    context: Context<'_>,
    request: &Request<'_>,
    tree: &Tree,
    candidate: &RuleCandidate,
    owner: Option<&KnownCheck>,
) -> Result<String, String> {
    // A masked rule would find something else.
    let written = json!([core(candidate), candidate.replace, candidate.advice]).to_string();
    if secrets::mask_json(&written) != written {
        return Err("its draft would show a credential".to_owned());
    }
    let correction = request.correction;
    let is_its_fix = |fix: &&crate::git::Logged| {
        fix.paths().any(|path| candidate.instances.iter().any(|spot| *spot.path == **path))
    };
    let mut fixes: Vec<_> = correction.fixes.iter().filter(is_its_fix).collect();
    if fixes.is_empty() {
        fixes.extend(&correction.fixes);
    }
    let mut provenance = vec![correction.result.commit.id.clone()];
    provenance.extend(fixes.iter().map(|fix| fix.commit.id.clone()));
    provenance.extend(request.model.map(|model| format!("model: {model}")));
    provenance.extend(request.prompt.map(|prompt| format!("prompt: {prompt}")));

    let mut document = core(candidate);
    document["rationale"] = Some(reason::stated(fixes)).filter(|reason| !reason.is_empty()).into();
    document["provenance"] = provenance.iter().map(|line| secrets::mask(line)).collect();
    if candidate.replace.is_none()
        && let Some(matcher) = document[candidate.table].as_object_mut()
    {
        matcher.shift_remove("transform");
    }
    if candidate.replace.is_some() || candidate.advice.is_some() {
        let import = match &candidate.needs[..] {
            [] => Value::Null,
            [only] => only.clone(),
            several => several.into(),
        };
        document["repair"] =
            json!({"replace": candidate.replace, "import": import, "guidance": candidate.advice});
    }
    let definition = Definition::from(document);
    let examples = examples::passing(context, &definition, &candidate.samples)
        .ok_or("the corrected code gives no example that can stand alone")?;
    let exemption = candidate.exempt.as_ref().map(|file| {
        let reason = "The replacement lives here, and is built on it.";
        json!([{"files": [format!("/{}", globset::escape(file))], "reason": reason}])
    });
    let owner = owner.map(|setting| json!([{"tool": setting.tool, "check": setting.check}]));
    let definition =
        definition.with("examples", examples).with("exemption", exemption).with("owner", owner);
    let text = laid_out(&definition).ok_or("its draft is no TOML")?;
    // The proof is of the very text that is saved.
    let rule = rule::check_rule_text(&text, &context.project.builtins)
        .ok()
        .filter(|rule| examples::passes(context, rule));
    let rule = rule.ok_or("its draft fails its own examples")?;
    let cache = Cache::off();
    match overfit::of_rule(&context.gate(Options::new(&cache)), tree, &rule).hits.first() {
        Some(hit) => Err(format!(
            "its draft is overfitted ({})",
            hit.message.as_deref().unwrap_or_default().trim_end_matches('.')
        )),
        None => Ok(text),
    }
}

/// As `import` lays a rule out, but with a pattern's alternatives in lists and not in tables.
fn laid_out(definition: &Definition) -> Option<String> {
    let mut document: DocumentMut = definition.to_toml().parse().ok()?;
    for key in ["syntax", "repair"] {
        document.get_mut(key).and_then(Item::as_table_mut).into_iter().for_each(fold_lists);
    }
    for key in ["exemption", "owner"] {
        if let Some(item) = document.remove(key) {
            document.insert(key, item.into_array_of_tables().ok()?.into());
        }
    }
    Some(document.to_string())
}

fn fold_lists(table: &mut Table) {
    table.set_implicit(true);
    for (mut key, item) in table.iter_mut() {
        if item.is_array_of_tables() {
            item.make_value();
            key.fmt();
            if let Some(list) = item.as_array_mut() {
                list.iter_mut().for_each(|value| value.decor_mut().set_prefix("\n  "));
                list.set_trailing_comma(true);
                list.set_trailing("\n");
            }
        }
        item.as_table_mut().into_iter().for_each(fold_lists);
    }
}
