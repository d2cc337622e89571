//! `URL[@REF]`, from the command line or from a lock file that anyone may have written.
//!
//! No error quotes an address: one that does not parse may hold a credential anywhere.

use std::path::Path;

use lazy_regex::{regex_captures, regex_is_match};
use percent_encoding::percent_decode_str;

use crate::rule::LoadError;
use crate::source::{path, secrets, words};

const FORMS: &str = "Write it like https://host/team/rules.git, git@host:team/rules.git@v1, \
    file:///srv/rules or ../rules.";

pub(crate) struct Address {
    /// Without credentials. A relative path starts at the root.
    pub(crate) url: String,
    /// `None` for the default branch.
    pub(crate) reference: Option<String>,
    /// What stood before the host, and is not kept.
    login: Option<String>,
    is_path: bool,
}

/// The length of the scheme and host of `text`; `None` for a path.
fn host_end(text: &str) -> Option<usize> {
    if let Some((whole, _)) = regex_captures!(r"\A[A-Za-z][A-Za-z0-9+.-]*://([^/]*)", text) {
        return Some(whole.len());
    }
    // As git reads it: a colon before any slash ends a host, unless it follows a drive's letter.
    let (whole, _) = regex_captures!(r"\A((?:[^/\\:\[]|\[[^/\]]*\])*):", text)?;
    (!cfg!(windows) || whole.len() != 2).then_some(whole.len())
}

impl Address {
    /// What was typed in the folder `start`, which is relative to `root`.
    pub(crate) fn typed(text: &str, root: &Path, start: &str) -> Result<Self, LoadError> {
        let from = host_end(text).unwrap_or(0);
        // `@` also stands in paths, as in `node_modules/@acme`, and in tags, as in `rules@1.2.0`.
        let marks = || text.match_indices('@').map(|(at, _)| at).filter(|&at| at > from);
        let is_here = |&end: &usize| {
            let local = text[..end].strip_prefix("file://").or((from == 0).then_some(&text[..end]));
            local.is_some_and(|local| root.join(start).join(local).is_dir())
        };
        let end = marks().chain([text.len()]).rev().find(is_here);
        let end = end.or_else(|| marks().find(|&at| !text[..at].ends_with('/')));
        let (url, reference) = text.split_at(end.unwrap_or(text.len()));
        let mut address = Self::new(url, reference.strip_prefix('@'))?;
        if address.is_path && !Path::new(url).has_root() {
            address.url = from_root(start, &url.replace(std::path::MAIN_SEPARATOR, "/"));
        }
        Ok(address)
    }

    pub(crate) fn new(url: &str, reference: Option<&str>) -> Result<Self, LoadError> {
        let refuse =
            |why: &str| Err(LoadError::general(format!("the pack's address {why}"), FORMS));
        if url.is_empty() || url.starts_with('-') || url.contains(char::is_control) {
            return refuse("is empty, starts with `-`, or holds a control character");
        }
        let (head, rest) = url.split_at(host_end(url).unwrap_or(0));
        let (mut login, mut kept) = (None, url.to_owned());
        if let Some((scheme, authority)) = head.split_once("://") {
            if !["https", "http", "ssh", "git", "file"].contains(&scheme) {
                return refuse("has a scheme other than https, http, ssh, git and file");
            }
            let (user, host) = authority.rsplit_once('@').unwrap_or(("", authority));
            // The user of ssh is part of the address. That of the web is often a token.
            let is_public = user.is_empty() || scheme == "ssh" && !user.contains(':');
            if !is_public {
                (login, kept) = (Some(user.to_owned()), format!("{scheme}://{host}{rest}"));
            }
            if scheme != "file" && (!is_host(host) || is_public && user.starts_with('-')) {
                return refuse("has no valid host. In a password, write `/` as %2F");
            }
            if rest.contains(['?', '#']) {
                return refuse("has a query or a fragment");
            }
        } else if let Some(authority) = head.strip_suffix(':') {
            if rest.starts_with(':') {
                return refuse("names a transport that would run a program");
            }
            if !is_host(authority.rsplit('@').next().unwrap_or_default()) || rest.starts_with('-') {
                return refuse("has no valid host and path");
            }
        }
        if secrets::holds(&kept) {
            return refuse("holds a credential that the lock file would have to keep");
        }
        Self { url: kept, reference: None, login, is_path: head.is_empty() }.at(reference)
    }

    /// This address with another ref, if one is given.
    pub(crate) fn at(self, reference: Option<&str>) -> Result<Self, LoadError> {
        let Some(name) = reference else { return Ok(self) };
        Ok(Self { reference: read_reference(name)?, ..self })
    }

    /// The name of the repository, which is the pack's unless it is given another.
    pub(crate) fn default_name(&self) -> &str {
        let mut parts = self.url.rsplit(['/', '\\', ':']).map(|part| part.trim_end_matches(".git"));
        parts.find(|part| !part.is_empty()).unwrap_or_default()
    }

    pub(crate) fn has_login(&self) -> bool {
        self.login.is_some()
    }

    pub(super) fn has_password(&self) -> bool {
        self.login.as_ref().is_some_and(|login| login.contains(':'))
    }

    /// What git is given.
    pub(super) fn for_git(&self, root: &Path) -> String {
        match &self.login {
            Some(login) => self.url.replacen("://", &format!("://{login}@"), 1),
            None if self.is_path => {
                let path = root.join(&self.url).display().to_string();
                // Git for Windows does not know the long form that a canonical path has.
                path.replacen(r"\\?\UNC\", r"\\", 1).replacen(r"\\?\", "", 1)
            }
            None => self.url.clone(),
        }
    }

    /// What git said, fit to be shown.
    pub(super) fn mask(&self, said: &str) -> String {
        let parts = self.login.iter().flat_map(|login| login.splitn(2, ':'));
        let forms =
            parts.flat_map(|part| [part.into(), percent_decode_str(part).decode_utf8_lossy()]);
        let spans = forms.filter(|form| !form.is_empty()).flat_map(|form| {
            said.match_indices(&*form).map(|(at, it)| at..at + it.len()).collect::<Vec<_>>()
        });
        words::one_line(&secrets::starred(said, spans), 600)
    }
}

fn is_host(host: &str) -> bool {
    regex_is_match!(r"\A(\w[\w.-]*|\[[0-9A-Fa-f:.]+\])(:[0-9]+)?\z", host)
}

/// Git would read some names as an option, a pattern or a second ref.
fn read_reference(name: &str) -> Result<Option<String>, LoadError> {
    let is_plain = regex_is_match!(r"\A[\w@#][\w./@#+=,-]*\z", name) && !name.contains("..");
    if is_plain && !secrets::holds(name) {
        return Ok((name != "HEAD").then(|| name.to_owned()));
    }
    Err(LoadError::general(
        "what follows `@` is not the name of a branch, a tag or a commit",
        "Write it like URL@main, URL@v1.2 or URL@release/2.",
    ))
}

/// The path from the root to what is `relative` to `start`. It cannot be taken for a host.
fn from_root(mut start: &str, mut relative: &str) -> String {
    relative = relative.trim_start_matches("./");
    while let Some(rest) = relative.strip_prefix("../").filter(|_| !start.is_empty()) {
        (start, relative) = (path::parent(start), rest);
    }
    match start {
        "" if relative.starts_with("../") => relative.to_owned(),
        "" => format!("./{relative}"),
        _ => format!("./{start}/{relative}"),
    }
}

#[cfg(test)]
mod tests {
    use super::Address;

    #[test]
    fn an_address_is_split_into_url_ref_and_name() {
        for (typed, start, expected) in [
            ("git@host:a/b.git", "", "git@host:a/b.git - b"),
            ("git@host:a/b.git@v1", "", "git@host:a/b.git v1 b"),
            ("git@host:b@rules@1.2.0", "", "git@host:b rules@1.2.0 b"),
            ("ssh://git@host:22/a/b@release/2", "", "ssh://git@host:22/a/b release/2 b"),
            ("ssh://git@[::1]:22/b", "", "ssh://git@[::1]:22/b - b"),
            ("https://me:p@ss@host/@a/b.git", "", "https://host/@a/b.git - b"),
            ("https://token@host/a/b/", "", "https://host/a/b/ - b"),
            ("https://host/a/b@HEAD", "", "https://host/a/b - b"),
            ("/absent/b/.git@0a1b2c3", "", "/absent/b/.git 0a1b2c3 b"),
            ("../../../b", "x/y", "../b - b"),
            ("../b@v1", "x/y", "./x/b v1 b"),
            ("b", "", "./b - b"),
        ] {
            let address = Address::typed(typed, "/absent".as_ref(), start).unwrap();
            let reference = address.reference.as_deref().unwrap_or("-");
            assert_eq!(format!("{} {reference} {}", address.url, address.default_name()), expected);
        }
    }
}
