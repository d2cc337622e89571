//! Writes a retirement into a rule's file, and changes nothing else in it.

use toml_edit::{Key, Value};

use crate::parse::data::{self, Member, Node};
use crate::rule::{Retirement, Rule, Status, Successor};
use crate::source::{Source, Span, secrets, splice};

/// The rule's file, saved as `bytes`, with `status = "retired"` and `record` in place of any other.
pub(crate) fn rewrite(rule: &Rule, record: &Retirement, bytes: &[u8]) -> Option<Vec<u8>> {
    let source = &*rule.file.source;
    let (text, document) = (source.text(), data::parse_toml(source.text()).ok()?);
    let member = |key: &str| document.members().iter().find(|member| member.key == key);
    let mut edits: Vec<(Span, &str)> = Vec::new();
    match member("status") {
        Some(status) => edits.push((status.node.span.clone(), "\"retired\"")),
        None => {
            let above = member("severity").or(member("message"))?;
            let end = source.lines_around(above.node.span.clone()).end;
            edits.push((end..end, "\nstatus = \"retired\""));
        }
    }
    let mut old = Vec::new();
    member("retirement").inspect(|member| lines_of(source, member, &mut old));
    old.sort_by_key(|span| (span.start, std::cmp::Reverse(span.end)));
    old.dedup_by(|inner, outer| inner.start < outer.end);
    edits.extend(old.into_iter().map(|span| (span, "")));
    edits.sort_by_key(|edit| (edit.0.start, edit.0.end));
    let kept = splice(bytes, source, &edits)
        .filter(|_| Source::decode(bytes.to_vec()).is_some_and(|saved| saved.text() == text))?;

    let source = Source::decode(kept.clone())?;
    let end = source.text().trim_end().len();
    let table = format!("\n\n{}", table(record));
    let saved = splice(&kept, &source, &[(end..source.text().len(), &table)])?;
    let new = data::parse_toml(Source::decode(saved.clone())?.text()).ok()?;
    (rest(&new) == rest(&document)).then_some(saved)
}

fn rest(document: &Node) -> Vec<(&str, serde_json::Value)> {
    let members = document
        .members()
        .iter()
        .filter(|member| !["status", "retirement"].contains(&&*member.key));
    members.map(|member| (member.key.as_str(), member.node.to_json())).collect()
}

/// The lines that hold a key, a value or a header; so not the comments between them.
fn lines_of(source: &Source, member: &Member, lines: &mut Vec<Span>) {
    let own =
        source.lines_around(member.key_span.start..member.node.span.end.max(member.key_span.end));
    lines.push(own.start..(own.end + 1).min(source.text().len()));
    member.node.members().iter().for_each(|inner| lines_of(source, inner, lines));
}

fn table(record: &Retirement) -> String {
    let string = |text: &str| Value::from(&*secrets::mask(text)).to_string();
    let list = |items: &[String]| Value::from_iter(items).to_string();
    let mut lines = vec!["[retirement]".to_owned(), format!("date = {}", record.date)];
    lines.push(match &record.successor {
        Successor::Rule(id) => format!("rule = {}", string(id)),
        Successor::Tool { name, checks } => {
            format!("tool = {}\nchecks = {}", string(name), list(checks))
        }
        Successor::Build { tool, symbols } => {
            format!("tool = {}\ndeleted = {}", string(tool), list(symbols))
        }
        Successor::Obsolete(reason) => format!("obsolete = {}", string(reason)),
    });
    lines.extend(record.word.iter().map(|reason| format!("word = {}", string(reason))));
    lines.extend(record.findings.map(|count| format!("findings = {count}")));
    lines.extend((!record.steps.is_empty()).then(|| format!("steps = {}", list(&record.steps))));
    lines.extend((record.was == Status::Trial).then(|| "was = \"trial\"".to_owned()));
    if !record.evidence.is_empty() {
        let items: String =
            record.evidence.iter().map(|remark| format!("  {},\n", string(&remark.text))).collect();
        lines.push(format!("evidence = [\n{items}]"));
    }
    lines.extend((!record.watch.is_empty()).then(|| "\n[retirement.watch]".to_owned()));
    lines.extend(
        record.watch.iter().map(|(key, value)| format!("{} = {}", Key::new(key), string(value))),
    );
    lines.join("\n") + "\n"
}
