//! Text that belongs to one machine, one day or one piece of work.

use std::sync::LazyLock;

use regex::Regex;

use crate::source::{Span, words};

/// A regex over ASCII that is compiled when first used.
pub(super) struct Shape(LazyLock<Option<Regex>>);

macro_rules! shape {
    ($($part:literal),+ $(,)?) => {
        $crate::health::overfit::tokens::Shape::new(|| regex::Regex::new(concat!("(?-u)", $($part),+)).ok())
    };
}
pub(super) use shape;

impl Shape {
    pub(super) const fn new(compile: fn() -> Option<Regex>) -> Self {
        Self(LazyLock::new(compile))
    }

    pub(super) fn is_in(&self, text: &str) -> bool {
        self.0.as_ref().is_some_and(|regex| regex.is_match(text))
    }

    pub(super) fn all<'a>(&'a self, text: &'a str) -> impl Iterator<Item = regex::Captures<'a>> {
        self.0.iter().flat_map(move |regex| regex.captures_iter(text))
    }
}

static HOME: Shape = shape!(
    r"(?:^|[\s`'\x22(=:\[*])((?:/mnt/[a-z]|[A-Za-z]:)?[/\\]+(?:Users|home)[/\\]+([A-Za-z][\w.-]*))[/\\]"
);
/// Accounts that images and services have everywhere, and names that stand for the reader.
const NOBODY: &str = "admin agent alice app appuser bob circleci claude coder codespace default dev developer docker ec2 \
    example foo git gitpod jane janedoe jdoe jenkins joe john johndoe jovyan linuxbrew me my myname myuser name node nonroot \
    public runner runneradmin sandbox shared someone test testuser ubuntu user username vagrant vscode worker x xxx you your \
    yourname yourusername";

static ROUTE: Shape =
    shape!(r"\b(?:(?i:routes?|urls?|endpoints?|pages?|href|navigate|redirects?)|GET|POST)\b");

/// The start of each path in a person's home folder.
pub(super) fn homes(text: &str) -> impl Iterator<Item = Span> {
    let may_hold = text.contains("Users") || text.contains("home");
    may_hold.then(|| HOME.all(text)).into_iter().flatten().filter_map(|found| {
        // A site has such paths too.
        let line = text[..found.get_match().end()].rsplit('\n').next().unwrap_or_default();
        if ROUTE.is_in(line) {
            return None;
        }
        let account = found[2].to_lowercase();
        let is_nobody = account.split(['-', '_', '.']).any(|word| words::is_among(NOBODY, word));
        (!is_nobody && account.len() > 1).then_some(found.get(1)?.range())
    })
}

static TICKET: Shape =
    shape!(r"(?:^|(?u:[^0-9A-Za-z]))(([A-Z][A-Z0-9]{1,9})-(\d{1,6}))(\.\d|-[A-Z\d]|[A-Za-z\d])?");
/// Standards, algorithms, models and numbered clauses are written like tickets.
const NO_TRACKER: &str = "AC ADR AES AGPL APACHE ARM ASVS BASE BSD BY CC CP CRC CVE CWE ECMA ES FIPS FR GHSA GLM GPL GPT HMAC HTTP \
    ID IEC IEEE ISO JEP JSR KEP LATIN LGPL MD MPL NFR NIST OWASP PEP PKCS REQ RFC RSA SHA SOC SP TLS UCS US UTC UTF WCAG \
    ABC FOO ISSUE JIRA PROJ PROJECT TICKET XXX XYZ";

pub(super) fn tickets(text: &str) -> impl Iterator<Item = Span> {
    TICKET.all(text).filter_map(|found| {
        let is_ticket = found.get(4).is_none()
            && !words::is_among(NO_TRACKER, &found[2])
            && !is_made_up(&found[3]);
        is_ticket.then_some(found.get(1)?.range())
    })
}

/// Such as 1234 and 999.
pub(super) fn is_made_up(digits: &str) -> bool {
    let is_repeated = digits.bytes().all(|digit| digits.starts_with(char::from(digit)));
    digits.len() >= 3
        && (is_repeated || ["1234567890", "456789"].iter().any(|run| run.starts_with(digits)))
}
