//! The only HTTP: pull requests and issues on GitHub, Gitea and Forgejo.

mod http;
mod issues;
mod outgoing;
mod people;
mod pulls;
mod review;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use self::http::Client;
pub(crate) use self::issues::FoundIssue;
pub(crate) use self::outgoing::MEMORY_OPENER;
pub(crate) use self::pulls::Title;
pub(crate) use self::review::{Comment, Pull};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Kind {
    /// github.com or GitHub Enterprise
    Github,
    /// Gitea or Forgejo
    #[value(alias = "forgejo")]
    Gitea,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum ForgeError {
    #[error("the forge answered {status} to {message}")]
    Refused { status: u16, message: String },
    /// For longer than a run waits.
    #[error("the forge answered {status} to {message}")]
    RateLimited { status: u16, message: String },
    #[error("{0}")]
    Failed(String),
}

/// A pull request or an issue.
#[derive(Clone, Debug)]
pub(crate) struct Thread {
    pub(crate) number: u64,
    pub(crate) title: String,
    pub(crate) body: String,
    pub(crate) is_open: bool,
    pub(crate) is_merged: bool,
    pub(crate) author: Option<String>,
    is_draft: bool,
    /// Its name in GitHub's GraphQL API.
    node_id: String,
}

impl Thread {
    fn read(value: &Value) -> Option<Self> {
        let text = |key: &str| value[key].as_str().unwrap_or_default().replace("\r\n", "\n");
        Some(Self {
            number: value["number"].as_u64()?,
            title: text("title"),
            body: text("body"),
            is_open: value["state"] == "open",
            is_merged: value["merged_at"].is_string() || value["merged"] == true,
            author: value["user"]["login"].as_str().map(str::to_owned),
            is_draft: value["draft"] == true,
            node_id: text("node_id"),
        })
    }
}

pub(crate) struct Forge {
    pub(crate) kind: Kind,
    client: Client,
    /// `/repos/OWNER/NAME`.
    repository: String,
    pub(crate) git_url: String,
    pub(crate) token: String,
}

impl Forge {
    /// `server` is the address of the web pages, and `api` that of the API if it is not the usual one.
    pub(crate) fn new(
        kind: Kind,
        server: &str,
        api: Option<&str>,
        repository: &str,
        token: String,
    ) -> Result<Self, String> {
        let server = server.trim_end_matches('/');
        let (host, is_local) = check_address(server)?;
        let is_name = |part: &str| {
            !part.trim_matches('.').is_empty()
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        if !repository.split_once('/').is_some_and(|(owner, name)| is_name(owner) && is_name(name))
        {
            return Err(format!("`{repository}` is not OWNER/NAME"));
        }
        let api = match (api, kind) {
            (Some(api), _) => check_address(api).map(|_| api.trim_end_matches('/').to_owned())?,
            (None, Kind::Gitea) => format!("{server}/api/v1"),
            (None, Kind::Github) if host == "github.com" || host.ends_with(".ghe.com") => {
                format!("https://api.{host}")
            }
            (None, Kind::Github) => format!("{server}/api/v3"),
        };
        Ok(Self {
            kind,
            client: Client::new(api, token.clone(), is_local),
            repository: format!("/repos/{repository}"),
            git_url: format!("{server}/{repository}.git"),
            token,
        })
    }

    pub(crate) fn default_branch(&self) -> Result<String, ForgeError> {
        let branch =
            self.client.get(&self.repository)?["default_branch"].as_str().map(str::to_owned);
        branch.ok_or_else(|| ForgeError::Failed("the forge names no default branch".to_owned()))
    }

    /// For plain text that is no title: a commit message, an error, or a part of the memory.
    pub(crate) fn mask(&self, text: &str) -> String {
        outgoing::mask(text, &self.token)
    }

    /// Whether writing `body` would leave the thread as it is.
    pub(crate) fn has_body(&self, thread: &Thread, body: &str) -> bool {
        thread.body.trim() == outgoing::body(body, &self.token).trim()
    }

    fn create(&self, what: &str, fields: Value) -> Result<u64, ForgeError> {
        let created = self.client.write("POST", &format!("{}/{what}", self.repository), fields)?;
        created["number"]
            .as_u64()
            .ok_or_else(|| ForgeError::Failed("the forge gave no number".to_owned()))
    }
}

/// A login, as part of an address.
fn encode(login: &str) -> String {
    const RESERVED: &percent_encoding::AsciiSet =
        &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    utf8_percent_encode(login, RESERVED).to_string()
}

/// The host, and whether it is this machine. The token travels in clear text to no other.
fn check_address(address: &str) -> Result<(String, bool), String> {
    let uri: ureq::http::Uri =
        address.parse().map_err(|_| "the forge's address is not a URL".to_owned())?;
    let host = uri
        .host()
        .filter(|_| !address.contains('@'))
        .ok_or("the forge's address must have a host and no credentials")?;
    let is_local = host == "localhost"
        || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: std::net::IpAddr| ip.is_loopback());
    match uri.scheme_str() {
        Some("https") => Ok((host.to_owned(), is_local)),
        Some("http") if is_local => Ok((host.to_owned(), true)),
        _ => Err(format!(
            "`{address}` must start with https://, so that the token is not sent in clear text"
        )),
    }
}

#[cfg(test)]
mod tests {
    use tiny_http::{Response, Server};

    use super::{Forge, Kind};

    #[test]
    fn only_a_refusal_of_the_token_means_that_there_is_no_answer() {
        for (status, body, has_user) in [
            (200, r#"{"login": "bot"}"#, Some(true)),
            (403, "{}", Some(false)),
            (400, "{}", None),
            (200, "<html>", None),
        ] {
            let server = Server::http("127.0.0.1:0").unwrap();
            let address = format!("http://{}", server.server_addr());
            let forge =
                Forge::new(Kind::Gitea, &address, None, "acme/shop", "token".to_owned()).unwrap();
            let user = std::thread::scope(|scope| {
                let response = Response::from_string(body).with_status_code(status);
                scope.spawn(|| server.recv().unwrap().respond(response).unwrap());
                forge.client.get_if_allowed("/user")
            });
            assert_eq!(user.ok().map(|user| user.is_some()), has_user, "{status} {body}");
        }
    }
}
