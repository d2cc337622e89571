//! Reads one rule file.

use std::sync::Arc;

use super::definition::Definition;
use super::discover::SourceFile;
use super::example;
use super::exemption::read_exemptions;
use super::model::{Owner, RepairSpec, Rule};
use super::scope::Scope;
use crate::finding::{Need, Safety, Severity};
use crate::matcher::{self, Builtins, Captures, Template};
use crate::parse::data::{self, Node};
use crate::parse::embedded::Host;
use crate::parse::fields::{ConfigError, ConfigErrors, Field, Table};
use crate::parse::grammar::Language;
use crate::source::{Source, Span, path};

const FORMAT_VERSION: u64 = 1;
const KEYS: &[&str] = &[
    "version",
    "id",
    "aliases",
    "message",
    "rationale",
    "url",
    "severity",
    "status",
    "files",
    "exclude",
    "layer",
    "allow",
    "team",
    "provenance",
    "repair",
    "examples",
    "exemption",
    "owner",
    "retirement",
];

/// A parsed rule file and the names that it claims. Compiling waits until the rule is selected.
pub(super) struct Parsed {
    pub(super) file: SourceFile,
    definition: Definition,
    pub(super) id: String,
    pub(super) id_span: Span,
    pub(super) aliases: Vec<String>,
}

/// Parses a TOML file, and refuses one written for a later goldsweep.
pub(crate) fn parse_versioned(file: &SourceFile, errors: &ConfigErrors) -> Option<Node> {
    let text = file.source.text();
    let document = data::parse_toml(text).map_err(|error| {
        let line = file.source.slice(file.source.lines_around(error.span.clone()));
        let help = if error.message.contains("escape") {
            "Write regexes in 'single quotes', where a backslash is only a backslash."
        } else if line.contains(['“', '”', '‘', '’']) {
            "Replace the curly quotes with straight ones."
        } else if line.contains('\u{a0}') {
            "Replace the non-breaking space with a plain one."
        } else {
            "Fix the TOML syntax here."
        };
        errors.add(error.span, format!("invalid TOML: {}", error.message), help);
    });
    let document = document.ok()?;
    if let Some(field) = Field::root(&document, errors).get("version") {
        match field.number()? {
            FORMAT_VERSION => {}
            0 => {
                return field.error(
                    "there is no format version 0",
                    "Write `version = 1`, or leave it out.",
                );
            }
            newer => {
                let message = format!(
                    "this file has format version {newer}, and this goldsweep reads up to {FORMAT_VERSION}"
                );
                return field.error(message, "Upgrade goldsweep.");
            }
        }
    }
    Some(document)
}

/// Says why `id` cannot be a rule's id. Ids appear in comments, globs and file names.
pub(crate) fn check_id(id: &str) -> Result<(), String> {
    let is_part = |part: &str| {
        part.starts_with(char::is_alphanumeric)
            && part.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
    };
    if id.split('/').all(is_part) && id.len() <= 200 {
        Ok(())
    } else {
        Err(format!(
            "`{id}` cannot be a rule's id: it may hold only letters, digits, `-`, `_` and `.`, in parts joined by `/`"
        ))
    }
}

/// Compiles rule text that is not in a file yet.
pub(crate) fn check_rule_text(text: &str, builtins: &Builtins) -> Result<Rule, Vec<ConfigError>> {
    let errors = ConfigErrors::default();
    let parsed = Parsed::new(unsaved(text), &errors);
    parsed.and_then(|parsed| parsed.compile(builtins, &errors)).ok_or_else(|| errors.into_vec())
}

fn unsaved(text: &str) -> SourceFile {
    SourceFile {
        name: "rule.toml".to_owned(),
        path: None,
        is_built_in: false,
        source: Arc::new(Source::new(text)),
    }
}

impl Definition {
    /// The rule that this defines. Its file is empty.
    pub(crate) fn compile(&self, builtins: &Builtins) -> Result<Rule, Vec<ConfigError>> {
        let errors = ConfigErrors::default();
        let parsed = Parsed::of(unsaved(""), self.clone(), &errors);
        let rule = parsed.compile(builtins, &errors).ok_or_else(|| errors.into_vec())?;
        Ok(Rule { digest: digest(&rule.id, &self.document().to_json().to_string()), ..rule })
    }
}

/// The sweep's memory holds hashes of this.
fn digest(id: &str, text: &str) -> u128 {
    let mut hasher = blake3::Hasher::new();
    let mut bytes = [0; 16];
    hasher
        .update(id.as_bytes())
        .update(&[0])
        .update(text.as_bytes())
        .finalize_xof()
        .fill(&mut bytes);
    u128::from_be_bytes(bytes)
}

impl Parsed {
    pub(super) fn new(file: SourceFile, errors: &ConfigErrors) -> Option<Self> {
        let definition = Definition::of_document(parse_versioned(&file, errors)?);
        Some(Self::of(file, definition, errors))
    }

    fn of(file: SourceFile, definition: Definition, errors: &ConfigErrors) -> Self {
        let table = Table(Field::root(definition.document(), errors));
        let read_id = |field: Field<'_>| {
            let id = field.string()?;
            check_id(id).map_or_else(
                |cause| field.error(cause, "Write it like \"no-console\"."),
                |()| Some(id.to_owned()),
            )
        };
        let (id, id_span) = match table.get("id") {
            Some(field) => (read_id(field), field.node.span.clone()),
            None => (Some(default_id(&file, errors)), 0..0),
        };
        let aliases = table.read("aliases", |field| field.each(read_id)).unwrap_or_default();
        Self { id: id.unwrap_or_else(|| file.name.clone()), id_span, aliases, file, definition }
    }

    /// `false` for a syntax rule of other languages than `host` and those that it embeds.
    pub(super) fn may_read(&self, host: Language) -> bool {
        let Some(node) =
            self.definition.document().get("syntax").and_then(|table| table.get("language"))
        else {
            return true;
        };
        let fits = |name: &str| {
            name.parse().ok().is_none_or(|language| {
                language == host
                    || host == Language::Html && Host::Html.languages().contains(&language)
                    || (language, host) == (Language::TypeScript, Language::Tsx)
            })
        };
        node.strings().any(|(name, _)| fits(name))
    }

    pub(super) fn compile(&self, builtins: &Builtins, errors: &ConfigErrors) -> Option<Rule> {
        let tables = matcher::table_names();
        let table =
            Field::root(self.definition.document(), errors).table(&[KEYS, &tables].concat())?;
        let matcher_table = table.exactly_one(&tables);
        // Matchers stop early once they see an error, so they must not see those of other keys.
        let matcher_errors = ConfigErrors::default();
        let matcher = matcher_table
            .and_then(|field| matcher::compile(field.with_errors(&matcher_errors), builtins));
        let captures = matcher
            .as_ref()
            .filter(|_| matcher_errors.is_empty())
            .map(|matcher| matcher.check().captures());
        for error in matcher_errors.into_vec() {
            errors.add(error.span, error.message, error.help);
        }
        let template = |field: Field<'_>| match &captures {
            Some(captures) => Template::read(field, captures),
            None => Some(Template::parse(field.string()?, &Captures::default())),
        };
        let text = |key| table.read(key, Field::text).map(|text| text.trim().to_owned());
        let message =
            table.require("message").filter(|field| field.text().is_some()).and_then(template);
        let (rationale, url, team) = (text("rationale"), table.read("url", read_url), text("team"));
        let severity = table.read("severity", Field::variant::<Severity>);
        let status = table.read("status", Field::variant);
        let scope = Scope {
            files: table.read("files", Field::some_globs).unwrap_or_default(),
            exclude: table.read("exclude", Field::globs).into_iter().collect(),
            layer: table.read("layer", Field::variant).unwrap_or_default(),
        };
        let takes_allows = table.read("allow", Field::boolean).unwrap_or(true);
        let provenance = table.read("provenance", Field::strings);
        let repair = table.read("repair", |field| read_repair(field, template));
        let examples =
            table.read("examples", |field| example::read(field, matcher.as_ref(), &scope));
        super::idle::refuse(table);
        let exemptions = read_exemptions(table, &self.file);
        let owners = table.read("owner", |field| field.each(read_owner));
        let retirement = table.read("retirement", super::retirement::read);
        errors.is_empty().then_some(Rule {
            id: self.id.clone(),
            aliases: self.aliases.clone(),
            message: message?,
            rationale,
            url,
            severity: severity.unwrap_or(Severity::Error),
            status: status.unwrap_or_default(),
            scope,
            takes_allows,
            team,
            provenance: provenance.unwrap_or_default(),
            table: matcher_table?.key.to_owned(),
            matcher: matcher?,
            definition: self.definition.clone(),
            repair: repair.unwrap_or_default(),
            examples: examples.unwrap_or_default(),
            exemptions,
            owners: owners.unwrap_or_default(),
            retirement,
            file: self.file.clone(),
            digest: digest(&self.id, self.file.source.text()),
        })
    }
}

fn default_id(file: &SourceFile, errors: &ConfigErrors) -> String {
    let name =
        path::file_name(&file.name).rsplit(std::path::MAIN_SEPARATOR).next().unwrap_or_default();
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    if let Err(cause) = check_id(stem) {
        errors.add(0..0, cause, "Rename the file, or give it an `id`.");
    }
    stem.to_owned()
}

fn read_url(field: Field<'_>) -> Option<String> {
    match field.text()? {
        url if (url.starts_with("https://") || url.starts_with("http://"))
            && url.bytes().all(|byte| byte.is_ascii_graphic()) =>
        {
            Some(url.to_owned())
        }
        _ => field.error(
            "`url` is not a web address",
            "Write it like \"https://example.com/style\", percent-encoded.",
        ),
    }
}

fn read_repair(
    field: Field<'_>,
    template: impl FnOnce(Field<'_>) -> Option<Template>,
) -> Option<RepairSpec> {
    let table = field.table(&["replace", "import", "safety", "guidance"])?;
    let safety = table.read("safety", |field| {
        field.choice(&[("safe", Safety::Safe), ("review", Safety::Review)])
    });
    let replace = table.read("replace", template);
    let text = replace.as_ref().map(Template::summary).unwrap_or_default();
    let imports = table.read("import", |field| field.one_or_more(|item| read_import(item, &text)));
    Some(RepairSpec {
        replace,
        imports: imports.unwrap_or_default().concat(),
        safety: safety.unwrap_or_default(),
        guidance: table.read("guidance", Field::text).map(|text| text.trim().to_owned()),
    })
}

/// One for each of its names. `text` is what the repair writes.
fn read_import(field: Field<'_>, text: &str) -> Option<Vec<Need>> {
    let table = field.table(&["name", "from", "kind"])?;
    let (kind, symbol) = (table.read("kind", Field::variant), matcher::read_symbol(table, &[])?);
    if symbol.names.iter().any(|parts| parts[0] == "default") {
        return field.error(
            "a default export needs the name under which it is to arrive",
            "Write that as `name`, with `kind = \"default\"`.",
        );
    }
    // Of `datetime.utcnow`, the first name is what is imported.
    let need = |parts: &Vec<String>| Need::new(&parts[0], &symbol.from, kind, text);
    Some(symbol.names.iter().map(need).collect())
}

fn read_owner(field: Field<'_>) -> Option<Owner> {
    let table = field.table(&["tool", "check"])?;
    let [tool, check] =
        ["tool", "check"].map(|key| table.require(key).and_then(Field::text).map(str::to_owned));
    Some(Owner { tool: tool?, check: check? })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::{Definition, check_rule_text};

    #[test]
    fn a_built_rule_is_the_one_that_its_text_gives() {
        let definition = Definition::new("a", "text", json!({"regex": "x"})).with("files", "*.py");
        let built = definition.compile(&[]).ok().unwrap();
        let read = check_rule_text(&definition.to_toml(), &[]).ok().unwrap();
        assert_eq!((&built.id, built.version()), (&read.id, read.version()));
        assert!(built.scope.names("a.py") && !built.scope.names("a.rs"));
        // The cache must tell two built rules of one id apart.
        assert_ne!(
            built.digest,
            definition.with("files", "*.rs").compile(&[]).ok().unwrap().digest
        );
    }

    #[test]
    fn a_faulty_definition_says_what_is_wrong() {
        let rule = Definition::new("a", "text", json!({"regex": "x"}));
        for (key, value, cause) in [
            ("text", json!({"regex": "("}), "invalid regex"),
            ("text", json!(null), "needs one of"),
            ("message", json!(null), "needs `message`"),
            ("id", json!("a b"), "cannot be a rule's id"),
            ("colour", json!("red"), "unknown key"),
        ] {
            let errors = rule.with(key, value).compile(&[]).err().unwrap();
            assert!(errors[0].message.contains(cause), "{errors:?}");
        }
    }
}
