//! One file of the AI layer.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use super::claims::Claims;
use super::front_matter::{FrontMatter, split_globs};
use super::pointers::{self, Import};
use super::{Invocation, Kind, Role, invocation, tools};
use crate::parse::data::{self, DataError, Node};
use crate::parse::markdown;
use crate::parse::regions::Dialect;
use crate::repo::{Answer, Unknown};
use crate::source::{RelPath, Source, Span, path};
use crate::tree::{Entry, Tree};

/// Twice what the most generous tool loads.
const MAX_LEN: usize = 8 << 20;
const MAX_CLAIMS: usize = 5_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DocumentKind {
    /// Plain text counts too.
    Markdown,
    Json,
    Toml,
    Yaml,
    /// A script or an asset, which is listed and not read.
    Other,
}

pub(crate) struct Document {
    /// The real path; each role has the name under which its tool finds the file.
    pub(crate) path: RelPath,
    /// Never empty. The most telling one comes first.
    pub(crate) roles: Vec<Role>,
    pub(crate) format: DocumentKind,
    /// `None` for [`DocumentKind::Other`], and for what could not be read as text.
    pub(crate) source: Option<Source>,
    pub(crate) front_matter: Option<FrontMatter>,
    pub(crate) imports: Vec<Import>,
    /// The Markdown files that it links to, or tells the reader to consult.
    pub(crate) links: Vec<RelPath>,
    /// The SKILL.md that bundles it, else the first document that imports it or links to it.
    pub(crate) owner: Option<RelPath>,
    claims: OnceLock<Claims>,
    flaw: OnceLock<Flaw>,
}

/// Why a document was not read in full.
pub(crate) enum Flaw {
    Panicked,
    /// A limit, and what it counts.
    Over(usize, &'static str),
    Data(String),
}

impl Document {
    pub(super) fn read(
        tree: &Tree,
        entry: &Entry,
        mut roles: Vec<Role>,
        owner: Option<RelPath>,
        max_size: u64,
    ) -> Self {
        roles.sort_by_key(|role| role.kind);
        let mut format = format_of(&roles[0]);
        let mut source =
            (format != DocumentKind::Other).then(|| tree.source(entry, max_size).ok()).flatten();
        if source
            .take_if(|it| roles[0].kind == Kind::Imported && it.text().starts_with("#!"))
            .is_some()
        {
            format = DocumentKind::Other;
        }
        let mut document = Self {
            path: entry.path.clone(),
            roles,
            format,
            source: None,
            front_matter: None,
            imports: Vec::new(),
            links: Vec::new(),
            owner,
            claims: OnceLock::new(),
            flaw: OnceLock::new(),
        };
        let text = source.as_ref().map(Source::text);
        if text.is_some_and(|text| text.len() > MAX_LEN) {
            document.note(Flaw::Over(MAX_LEN, "bytes of guidance"));
            return document;
        }
        if let Some(text) = text.filter(|_| format == DocumentKind::Markdown) {
            if markdown::is_too_dense(text) {
                document.note(Flaw::Over(markdown::MAX_MARKS, markdown::MARKS));
                return document;
            }
            let read = document.guarded(|| {
                let is_followed = document.kind() != Kind::Linked;
                let pointers =
                    is_followed.then(|| pointers::find(tree, text, &entry.path, &document.roles));
                (pointers.unwrap_or_default(), FrontMatter::read(text))
            });
            let Some(read) = read else { return document };
            ((document.imports, document.links), document.front_matter) = read;
        }
        if let Some(cause) = document.front_matter.as_ref().and_then(|front| front.limit.clone()) {
            document.note(Flaw::Data(cause));
        }
        Self { source, ..document }
    }

    pub(super) fn with_claims(
        role: Role,
        format: DocumentKind,
        source: Source,
        claims: Claims,
    ) -> Self {
        Self {
            path: role.path.clone(),
            roles: vec![role],
            format,
            source: Some(source),
            front_matter: None,
            imports: Vec::new(),
            links: Vec::new(),
            owner: None,
            claims: claims.into(),
            flaw: OnceLock::new(),
        }
    }

    pub(crate) fn claims(&self) -> &Claims {
        self.claims.get_or_init(|| {
            let mut claims = self.guarded(|| Claims::of(self)).unwrap_or_default();
            self.bound(&mut claims.paths, "paths");
            self.bound(&mut claims.commands, "commands");
            self.bound(&mut claims.symbols, "names of symbols");
            self.bound(&mut claims.references, "references");
            claims
        })
    }

    /// Runs `work` on this document, so that a panic costs no other.
    pub(crate) fn guarded<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
        result.map_err(|_| self.note(Flaw::Panicked)).ok()
    }

    /// Keeps as many claims of one kind as can be judged quickly.
    pub(crate) fn bound<T>(&self, claims: &mut Vec<T>, what: &'static str) {
        if claims.len() > MAX_CLAIMS {
            claims.truncate(MAX_CLAIMS);
            self.note(Flaw::Over(MAX_CLAIMS, what));
        }
    }

    fn note(&self, flaw: Flaw) {
        let _ = self.flaw.set(flaw);
    }

    /// The first one that has been met so far.
    pub(crate) fn flaw(&self) -> Option<&Flaw> {
        self.flaw.get()
    }

    pub(crate) fn role(&self) -> &Role {
        &self.roles[0]
    }

    pub(crate) fn kind(&self) -> Kind {
        self.role().kind
    }

    pub(crate) fn is(&self, kind: Kind) -> bool {
        self.roles.iter().any(|role| role.kind == kind)
    }

    /// Empty when the file was not read.
    pub(crate) fn text(&self) -> &str {
        self.source.as_ref().map_or("", Source::text)
    }

    /// The content of a JSON, TOML or YAML file.
    pub(crate) fn data(&self) -> Option<Result<Node, DataError>> {
        let text = self.source.as_ref()?.text();
        let data = match self.format {
            DocumentKind::Json => Some(data::parse_json(text)),
            DocumentKind::Toml => Some(data::parse_toml(text)),
            DocumentKind::Yaml => {
                data::parse_yaml(text).map(|all| all.into_iter().next()).transpose()
            }
            DocumentKind::Markdown | DocumentKind::Other => None,
        };
        if let Some(Err(DataError { over_limit: true, message, .. })) = &data {
            self.note(Flaw::Data(message.clone()));
        }
        data
    }

    /// The content of a tool's settings. `None` for another document, or one that says nothing.
    pub(crate) fn settings(&self) -> Answer<Option<Node>> {
        if self.kind() != Kind::Settings || self.text().trim().is_empty() {
            return Ok(None);
        }
        match self.data().transpose() {
            // That is named as its flaw.
            Err(error) if error.over_limit => Ok(None),
            read => read.map_err(|error| {
                let cause = format!(
                    "what depends on it was not checked: {}. Fix its syntax.",
                    error.message
                );
                Unknown::at(&self.path, cause)
            }),
        }
    }

    /// The hooks and MCP servers that its settings or its front matter start.
    pub(crate) fn invocations(&self) -> Vec<Invocation> {
        match (&self.front_matter, self.kind()) {
            (Some(front), Kind::Skill | Kind::Command | Kind::Subagent) => {
                invocation::find(&front.fields)
            }
            (_, Kind::Settings) => {
                self.data().and_then(Result::ok).as_ref().map(invocation::find).unwrap_or_default()
            }
            _ => Vec::new(),
        }
    }

    /// The globs of the files for which it is loaded, each with its place.
    pub(crate) fn globs(&self) -> Vec<(String, Span)> {
        let front =
            self.front_matter.as_ref().filter(|_| self.is(Kind::Rule) || self.is(Kind::Skill));
        let Some(fields) = front.map(|front| &front.fields) else { return Vec::new() };
        // A rule that is kept for several tools may be scoped in the words of any.
        let formats = || tools::profiles().flat_map(|(_, profile)| profile.formats.values());
        if formats().flat_map(|format| &format.always).any(|always| always.holds(fields)) {
            return Vec::new();
        }
        let keys: BTreeSet<_> = formats().flat_map(|format| &format.globs).collect();
        let values = keys.into_iter().filter_map(|key| fields.get(key));
        let mut globs = Vec::new();
        for node in values.flat_map(|value| value.items().iter().chain([value])) {
            for glob in split_globs(node.as_str().unwrap_or_default()).take(MAX_CLAIMS + 1) {
                let start =
                    self.text().get(node.span.clone()).and_then(|written| written.find(glob));
                let span = start.map(|at| node.span.start + at..node.span.start + at + glob.len());
                globs.push((glob.to_owned(), span.unwrap_or(node.span.clone())));
            }
        }
        self.bound(&mut globs, "globs");
        globs
    }

    /// Every name by which this skill, command or subagent can be called, without `/` or `$`.
    pub(crate) fn names(&self) -> Vec<String> {
        let is_callable =
            |role: &&Role| matches!(role.kind, Kind::Skill | Kind::Command | Kind::Subagent);
        let mut names: Vec<_> = self.roles.iter().filter(is_callable).flat_map(names_of).collect();
        if !names.is_empty() {
            let declared = self.front_matter.as_ref().and_then(|front| front.text("name"));
            names.extend(declared.map(str::to_owned));
        }
        names.retain(|name| !name.is_empty());
        names.sort();
        names.dedup();
        names
    }
}

fn names_of(role: &Role) -> Vec<String> {
    if role.kind == Kind::Skill {
        return vec![path::file_name(path::parent(&role.path)).to_owned()];
    }
    let local = role.local_path();
    let folders = if local.starts_with('.') { 2 } else { 1 };
    let below = local.splitn(folders + 1, '/').last().unwrap_or(local);
    let place = role.place();
    let mut suffixes = place.and_then(|place| place.suffix()).into_iter().chain([".md", ".toml"]);
    let stem = suffixes.find_map(|suffix| below.strip_suffix(suffix)).unwrap_or(below);
    let mut names = vec![path::file_name(stem).to_owned(), stem.replace('/', ":")];
    if place.is_some_and(|place| place.called_by_file_name) {
        names.push(path::file_name(below).to_owned());
    }
    names
}

/// Whether an imported file without a telling extension is a program's, such as a `Makefile`.
fn is_for_a_program(file: &str) -> bool {
    path::file_name(file).starts_with('.')
        || Dialect::of(file).is_some_and(|it| it != Dialect::PlainText)
}

fn format_of(role: &Role) -> DocumentKind {
    let extension = path::extension(&role.path).map(str::to_ascii_lowercase);
    match (extension.as_deref(), role.kind) {
        (_, Kind::NotAFile) => DocumentKind::Other,
        (Some("md" | "mdc" | "mdx" | "markdown"), _) => DocumentKind::Markdown,
        (_, Kind::SkillFile) => DocumentKind::Other,
        (Some("json" | "jsonc" | "hook"), _) => DocumentKind::Json,
        (Some("toml"), _) => DocumentKind::Toml,
        (Some("yaml" | "yml"), _) => DocumentKind::Yaml,
        (None | Some("txt"), Kind::Instructions | Kind::Rule | Kind::Configured) => {
            DocumentKind::Markdown
        }
        (None | Some("txt"), Kind::Imported) if !is_for_a_program(&role.path) => {
            DocumentKind::Markdown
        }
        _ => DocumentKind::Other,
    }
}
