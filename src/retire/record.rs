//! Writes a retirement into a rule's file, and changes nothing else in it.

use toml_edit::{Key, Value};

use crate::rule::{self, Retirement, Rule, Status, Successor};
use crate::source::{Source, secrets};

/// The rule's file, saved as `bytes`, with `status = "retired"` and `record` in place of any other.
pub(crate) fn rewrite(rule: &Rule, record: &Retirement, bytes: &[u8]) -> Option<Vec<u8>> {
    Source::decode(bytes.to_vec()).filter(|saved| saved.text() == rule.file.source.text())?;
    rule::restate(bytes, Status::Retired.name(), Some(&table(record)))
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
