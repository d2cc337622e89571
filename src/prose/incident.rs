//! Text that belongs to one machine, one day or one piece of work.

use lazy_regex::{Lazy, Regex, lazy_regex};

use crate::source::{Span, words};

static HOME: Lazy<Regex> = lazy_regex!(
    r"(?-u)(?:^|[\s`'\x22(=:\[*])((?:/mnt/[a-z]|[A-Za-z]:)?[/\\]+(?:Users|home)[/\\]+([A-Za-z][\w.-]*))[/\\]"
);
/// Accounts that images and services have everywhere, and names that stand for the reader.
const NOBODY: &str = "admin agent alice app appuser bob circleci claude coder codespace default dev developer docker ec2 \
    example foo git gitpod jane janedoe jdoe jenkins joe john johndoe jovyan linuxbrew me my myname myuser name node nonroot \
    public runner runneradmin sandbox shared someone test testuser ubuntu user username vagrant vscode worker x xxx you your \
    yourname yourusername";
static ROUTE: Lazy<Regex> = lazy_regex!(
    r"(?-u)\b(?:(?i:routes?|urls?|endpoints?|pages?|href|navigate|redirects?)|GET|POST)\b"
);
static TICKET: Lazy<Regex> = lazy_regex!(
    r"(?-u)(?:^|(?u:[^0-9A-Za-z]))(([A-Z][A-Z0-9]{1,9})-(\d{1,6}))(\.\d|-[A-Z\d]|[A-Za-z\d])?"
);
/// Standards, algorithms, models and numbered clauses are written like tickets.
const NO_TRACKER: &str = "AC ADR AES AGPL APACHE ARM ASVS BASE BSD BY CC CP CRC CVE CWE ECMA ES FIPS FR GHSA GLM GPL GPT HMAC HTTP \
    ID IEC IEEE ISO JEP JSR KEP LATIN LGPL MD MPL NFR NIST OWASP PEP PKCS REQ RFC RSA SHA SOC SP TLS UCS US UTC UTF WCAG \
    ABC FOO ISSUE JIRA PROJ PROJECT TICKET XXX XYZ";
static REPORT: Lazy<Regex> = lazy_regex!(
    r"(?i-u)(?:^|[*/_.-])((?:issue|bug|incident|inc|ticket|pr|gh|jira|hotfix|sev)s?[-_/]?#?\d{2,})"
);
static DATE: Lazy<Regex> = lazy_regex!(
    r"(?-u)(?:^|(?u:[^0-9]))(20[1-4]\d[-_/]?(?:0[1-9]|1[0-2])[-_/]?(?:0[1-9]|[12]\d|3[01]))"
);

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub(crate) enum Incident {
    #[strum(to_string = "one person's home folder")]
    Home,
    #[strum(to_string = "one ticket")]
    Ticket,
    #[strum(to_string = "one day")]
    Day,
}

/// What in a glob or a pattern names one incident.
pub(crate) fn incident(text: &str) -> Option<(Span, Incident)> {
    let first = |form: &Regex| Some(form.captures(text)?.get(1)?.range());
    let home = homes(text).next().map(|span| (span, Incident::Home));
    let ticket = || Some((tickets(text).next().or_else(|| first(&REPORT))?, Incident::Ticket));
    home.or_else(ticket).or_else(|| Some((first(&DATE)?, Incident::Day)))
}

/// The start of each path in a person's home folder.
pub(crate) fn homes(text: &str) -> impl Iterator<Item = Span> {
    let may_hold = text.contains("Users") || text.contains("home");
    may_hold.then(|| HOME.captures_iter(text)).into_iter().flatten().filter_map(|found| {
        // A site has such paths too.
        let line = text[..found.get_match().end()].rsplit('\n').next().unwrap_or_default();
        if ROUTE.is_match(line) {
            return None;
        }
        let account = found[2].to_lowercase();
        let is_nobody = account.split(['-', '_', '.']).any(|word| words::is_among(NOBODY, word));
        (!is_nobody && account.len() > 1).then_some(found.get(1)?.range())
    })
}

pub(super) fn tickets(text: &str) -> impl Iterator<Item = Span> {
    TICKET.captures_iter(text).filter_map(|found| {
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

#[cfg(test)]
mod tests {
    use super::Incident::{Day, Home, Ticket};
    use super::*;

    #[test]
    fn what_names_one_incident() {
        for (text, expected) in [
            ("/Users/mika/work/*.py", Some(("/Users/mika", Home))),
            (r"C:\Users\tomas\src", Some((r"C:\Users\tomas", Home))),
            ("tests/PAY-310/**", Some(("PAY-310", Ticket))),
            ("src/issue_4417.rs", Some(("issue_4417", Ticket))),
            ("logs/2025-03-14.txt", Some(("2025-03-14", Day))),
            ("/home/runner/work/", None),
            ("GET /home/settings/profile", None),
            ("SHA-256 and PAY-1234 and PAY-999", None),
            ("v2025-13-40", None),
        ] {
            assert_eq!(incident(text).map(|(span, kind)| (&text[span], kind)), expected, "{text}");
        }
    }
}
