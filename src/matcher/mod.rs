//! One module per matcher table: its TOML, its compiled form and its run.

mod cochange;
mod data;
mod dependency;
mod diff;
mod file;
pub(crate) mod fit;
mod folders;
mod hit;
mod imports;
mod layout;
mod markdown;
mod place;
pub(crate) mod prefilter;
mod symbol;
mod sync;
mod syntax;
mod template;
mod text;
mod tree_context;
mod unless_file;

use std::ops::Range;

pub(crate) use file::{CheckError, File, Limits};
pub(crate) use hit::{Capture, Claim, Hit, Identity, Replacement};
pub(crate) use symbol::read as read_symbol;
pub(crate) use syntax::pattern::{Spec as PatternSpec, leaves};
pub(crate) use template::{Captures, Template};
pub(crate) use text::Text;
pub(crate) use tree_context::{Diff, Remarks, Shared, Since, TreeContext, Used};

use self::prefilter::{Filter, Need, Shape, Sightings};
use crate::parse::fields::Field;
use crate::parse::grammar::Language;
use crate::repo::names::Symbol;
use crate::source::{RelPath, Span, words};

pub(crate) enum Matcher {
    PerFile(Box<dyn FileMatcher>),
    WholeTree(Box<dyn TreeMatcher>),
    /// A check of the rules or of their findings, which a later module runs after the scan.
    Review(Review),
}

/// The name of the check.
pub(crate) struct Review(pub(crate) String);

impl Check for Review {
    fn review(&self) -> Option<&str> {
        Some(&self.0)
    }

    fn reads(&self, _path: &str) -> bool {
        true
    }
}

/// What a matcher's verdict depends on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Needs {
    Files,
    History,
    Diff,
}

/// What rule loading and scope need to know of any matcher.
pub(crate) trait Check: Send + Sync {
    /// Whether the matcher can read a file of this name.
    fn reads(&self, path: &str) -> bool;

    /// Whether it reads code and not bytes: scripts by their shebang too, and of a notebook the cells.
    fn reads_code(&self) -> bool {
        false
    }

    /// The names that a message or a repair may use.
    fn captures(&self) -> Captures {
        Captures::default()
    }

    fn needs(&self) -> Needs {
        Needs::Files
    }

    /// Whether, for a change, it reports only on what that concerns.
    fn follows_change(&self) -> bool {
        false
    }

    /// Whether it would object if the file `from`, which is in its scope, imported the file `to`.
    fn forbids_import(&self, _from: &str, _to: &str) -> bool {
        false
    }

    /// The review that it switches on, which runs after the scan.
    fn review(&self) -> Option<&str> {
        None
    }

    /// A file name for an example that gives none.
    fn example_path(&self) -> Option<String> {
        None
    }

    /// The same, where the example's `code` has a say.
    fn example_path_of(&self, _code: &str) -> Option<String> {
        self.example_path()
    }

    /// The definitions that the claims of its hits are about.
    fn symbols(&self) -> &[Symbol] {
        &[]
    }

    fn form(&self) -> Option<Form<'_>> {
        None
    }
}

/// What a matcher is made of, for comparing it with another.
pub(crate) enum Form<'a> {
    Text(&'a Text),
    Syntax(Variants<'a>),
    /// A rule object with `symbols`, which matches no more than one and no less than the other.
    Narrowed {
        possible: Variants<'a>,
        certain: Variants<'a>,
    },
}

/// For each language, the rule object as ast-grep was given it; `None` for a query.
pub(crate) type Variants<'a> = Vec<(Language, Option<&'a serde_json::Value>)>;

/// A matcher whose hits depend on one file's path and content alone, and so are cached. Only their
/// claims depend on other files.
pub(crate) trait FileMatcher: Check {
    /// What a file must contain for code of this language in it to match.
    fn filter(&self, _language: Option<Language>) -> Filter {
        Filter::default()
    }

    /// The same, given the text that a use of each of its symbols needs.
    fn filter_with(&self, language: Option<Language>, _symbols: &[Need]) -> Filter {
        self.filter(language)
    }

    /// The kinds of node that it needs in code of this language, if it matches nodes.
    fn shape(&self, _language: Language) -> Option<&Shape> {
        None
    }

    fn run(&self, file: &File, sightings: &Sightings) -> Result<Vec<Hit>, CheckError>;

    /// The other ways in which the code of `hit` matches, for when its claims do not hold.
    /// `uses` gives the places in the file that may be uses of some of its symbols.
    fn alternatives(
        &self,
        _file: &File,
        _hit: &Hit,
        _uses: &dyn Fn(&Range<usize>) -> Vec<Span>,
    ) -> Result<Vec<Hit>, CheckError> {
        Ok(Vec::new())
    }

    /// What `template` makes of a hit, or why it makes nothing. `None` leaves that to plain filling in.
    fn replace(
        &self,
        _file: &File,
        _hit: &Hit,
        _template: &Template,
    ) -> Option<Result<Replacement, String>> {
        None
    }
}

/// A matcher whose verdict spans files. It learns of them only through its [`TreeContext`], so its
/// verdict is kept until something that it read has changed.
pub(crate) trait TreeMatcher: Check {
    /// `false` when names alone matter: symlinks and special files are then in scope like any other.
    fn reads_content(&self) -> bool {
        true
    }

    fn run(&self, tree_context: &TreeContext) -> Vec<(RelPath, Hit)>;
}

impl Matcher {
    pub(crate) fn check(&self) -> &dyn Check {
        match self {
            Self::PerFile(matcher) => matcher.as_ref(),
            Self::WholeTree(matcher) => matcher.as_ref(),
            Self::Review(review) => review,
        }
    }

    /// Compiles a `[builtin]` table that names a review.
    pub(crate) fn review(field: Field<'_>) -> Option<Self> {
        Some(Self::Review(Review(field.table(&["check"])?.get("check")?.string()?.to_owned())))
    }
}

/// Compiles one matcher table, recording its errors.
pub(crate) type Compile = fn(Field<'_>) -> Option<Matcher>;

/// The checks behind `[builtin]`, by the name in its `check` key. Later modules provide them.
pub(crate) type Builtins = [(&'static str, Compile)];

const TABLES: &[(&str, Compile)] = &[
    ("text", text::compile),
    ("syntax", syntax::compile),
    ("symbol", symbol::compile),
    ("imports", imports::compile),
    ("layout", layout::compile),
    ("data", data::compile),
    ("dependency", dependency::compile),
    ("sync", sync::compile),
    ("cochange", cochange::compile),
    ("markdown", markdown::compile),
];

pub(crate) fn table_names() -> Vec<&'static str> {
    TABLES.iter().map(|table| table.0).chain(["builtin"]).collect()
}

/// Compiles the matcher table `table`, whose key is one of [`table_names`].
pub(crate) fn compile(table: Field<'_>, builtins: &Builtins) -> Option<Matcher> {
    if let Some((_, compile)) = TABLES.iter().find(|known| known.0 == table.key) {
        return unless_file::wrap(table, compile(table));
    }
    table.entries()?;
    let Some(check) = table.get("check") else {
        return table.key_error(
            "`builtin` needs `check`",
            words::suggest("", builtins.iter().map(|check| check.0)),
        );
    };
    check.choice(builtins)?(table)
}
