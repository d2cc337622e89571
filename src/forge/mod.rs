//! The only HTTP: pull requests and issues on GitHub, Gitea and Forgejo.

mod http;
mod review;

use serde_json::{Value, json};

use self::http::Client;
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

    fn list(&self, what: &str, state: &str) -> Result<Vec<Value>, ForgeError> {
        let size = if self.kind == Kind::Github { "per_page=100" } else { "limit=50" };
        self.client.list(&format!("{}/{what}?state={state}&{size}", self.repository))
    }

    /// Those from branches of the repository itself, which only people with write access can make.
    pub(crate) fn pulls(&self) -> Result<Vec<Thread>, ForgeError> {
        let all = self.list("pulls", "all")?;
        let own =
            all.iter().filter(|pull| pull["head"]["repo"]["id"] == pull["base"]["repo"]["id"]);
        Ok(own.filter_map(Thread::read).collect())
    }

    /// The oldest issue that `is_wanted` and that no outsider wrote; an open one before a closed one.
    pub(crate) fn find_issue(
        &self,
        is_wanted: impl Fn(&Thread) -> bool,
    ) -> Result<Option<Thread>, ForgeError> {
        let own_login = self.own_login()?;
        let is_trusted = |issue: &&Value| match (&own_login, issue["author_association"].as_str()) {
            (Some(user), _) => issue["user"]["login"] == user["login"],
            (None, Some(association)) => {
                issue["user"]["type"] == "Bot"
                    || ["OWNER", "MEMBER", "COLLABORATOR"].contains(&association)
            }
            (None, None) => true,
        };
        for state in ["open", "closed"] {
            let all = self.list("issues", state)?;
            let issues =
                all.iter().filter(|issue| issue["pull_request"].is_null()).filter(is_trusted);
            if let Some(found) =
                issues.filter_map(Thread::read).filter(&is_wanted).min_by_key(|issue| issue.number)
            {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// The token's user, on Gitea. The token of a workflow has none.
    fn own_login(&self) -> Result<Option<Value>, ForgeError> {
        match (self.kind == Kind::Gitea).then(|| self.client.get("/user")).transpose() {
            Err(ForgeError::Refused { status: 401 | 403 | 404, .. }) => Ok(None),
            user => user,
        }
    }

    /// Gitea, and GitHub where a plan has no drafts, mark a draft by its title.
    fn draft_title(title: &str) -> String {
        format!("WIP: {title}")
    }

    pub(crate) fn title(&self, title: &str, is_draft: bool) -> String {
        if is_draft && self.kind == Kind::Gitea {
            Self::draft_title(title)
        } else {
            title.to_owned()
        }
    }

    pub(crate) fn open_pull(
        &self,
        [head, base]: [&str; 2],
        title: &str,
        body: &str,
        is_draft: bool,
    ) -> Result<u64, ForgeError> {
        let mut fields =
            json!({"title": self.title(title, is_draft), "head": head, "base": base, "body": body});
        if self.kind == Kind::Github {
            fields["draft"] = is_draft.into();
        }
        match self.create("pulls", &fields) {
            Err(ForgeError::Refused { status: 422, message }) if is_draft && message.contains("Draft") => {
                self.create("pulls", &json!({"title": Self::draft_title(title), "head": head, "base": base, "body": body}))
            }
            result => result,
        }
    }

    pub(crate) fn edit_pull(
        &self,
        number: u64,
        title: &str,
        body: &str,
        closes: bool,
    ) -> Result<(), ForgeError> {
        let mut fields = json!({"title": title, "body": body});
        if closes {
            fields["state"] = "closed".into();
        }
        self.client
            .write("PATCH", &format!("{}/pulls/{number}", self.repository), &fields)
            .map(drop)
    }

    pub(crate) fn open_issue(&self, title: &str, body: &str) -> Result<u64, ForgeError> {
        self.create("issues", &json!({"title": title, "body": body}))
    }

    pub(crate) fn edit_issue(&self, number: u64, body: &str) -> Result<(), ForgeError> {
        self.client
            .write("PATCH", &format!("{}/issues/{number}", self.repository), &json!({"body": body}))
            .map(drop)
    }

    fn create(&self, what: &str, fields: &Value) -> Result<u64, ForgeError> {
        let created = self.client.write("POST", &format!("{}/{what}", self.repository), fields)?;
        created["number"]
            .as_u64()
            .ok_or_else(|| ForgeError::Failed("the forge gave no number".to_owned()))
    }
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
    fn only_a_refusal_of_the_token_means_that_it_has_no_user() {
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
                forge.own_login()
            });
            assert_eq!(user.ok().map(|user| user.is_some()), has_user, "{status} {body}");
        }
    }
}
