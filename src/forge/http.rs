//! Requests to one API, with its token, its paging and its rate limits.

use std::sync::Arc;
use std::time::Duration;

use lazy_regex::regex_is_match;
use serde_json::Value;
use ureq::http::{HeaderMap, Request};
use ureq::tls::{RootCerts, TlsConfig};

use super::{ForgeError, outgoing};
use crate::source::words;

const TIMEOUT: Duration = Duration::from_secs(60);
const MAX_ATTEMPTS: u32 = 5;
const MAX_WAIT_SECONDS: u64 = 15 * 60;
const MAX_ANSWER_BYTES: u64 = 64 << 20;
const MAX_PAGES: usize = 5000;

pub(super) struct Client {
    agent: ureq::Agent,
    api: String,
    token: String,
    /// GitHub asks for a pause between writes.
    write_pause: Duration,
}

impl Client {
    pub(super) fn new(api: String, token: String, is_local: bool) -> Self {
        #[expect(deprecated, reason = "ring builds everywhere with a C compiler alone")]
        let provider = rustls::crypto::ring::default_provider();
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(Arc::new(provider));
        let config = ureq::Agent::config_builder()
            .tls_config(tls.build())
            .timeout_global(Some(TIMEOUT))
            .http_status_as_error(false)
            // A redirect could carry the token to another host.
            .max_redirects(0)
            .proxy(ureq::Proxy::try_from_env().filter(|_| !is_local))
            .user_agent(concat!("goldsweep/", env!("CARGO_PKG_VERSION")));
        let write_pause = Duration::from_secs(u64::from(!is_local));
        Self { agent: config.build().into(), api, token, write_pause }
    }

    pub(super) fn get(&self, path: &str) -> Result<Value, ForgeError> {
        Ok(self.send("GET", &self.api, path, None)?.0)
    }

    /// `None` if the token may not ask this, or there is no such thing.
    pub(super) fn get_if_allowed(&self, path: &str) -> Result<Option<Value>, ForgeError> {
        match self.get(path) {
            Err(ForgeError::Refused { status: 401 | 403 | 404, .. }) => Ok(None),
            answer => answer.map(Some),
        }
    }

    /// A list that comes in one piece.
    pub(super) fn items(&self, path: &str) -> Result<Vec<Value>, ForgeError> {
        into_list(self.get(path)?, path)
    }

    pub(super) fn write(
        &self,
        method: &str,
        path: &str,
        fields: Value,
    ) -> Result<Value, ForgeError> {
        self.write_to(method, &self.api, path, fields)
    }

    /// GraphQL refuses with 200, and with `errors` in place of `data`.
    pub(super) fn graphql(&self, request: Value) -> Result<Value, ForgeError> {
        // On an Enterprise Server, it lies beside the REST API.
        let api = self.api.strip_suffix("/v3").unwrap_or(&self.api);
        let answer = self.write_to("POST", api, "/graphql", request)?;
        if answer["errors"][0]["type"] == "RATE_LIMITED" {
            let message = format!("POST /graphql: {}", self.redact(&answer.to_string()));
            return Err(ForgeError::RateLimited { status: 200, message });
        }
        Ok(answer)
    }

    /// Every request with a body goes through here.
    fn write_to(
        &self,
        method: &str,
        api: &str,
        path: &str,
        fields: Value,
    ) -> Result<Value, ForgeError> {
        std::thread::sleep(self.write_pause);
        Ok(self.send(method, api, path, Some(&outgoing::fields(fields, &self.token)))?.0)
    }

    pub(super) fn list(&self, path: &str) -> Result<Vec<Value>, ForgeError> {
        self.list_while(path, |_| true)
    }

    /// Stops after the first page whose last item is not `wanted`.
    pub(super) fn list_while(
        &self,
        path: &str,
        wanted: impl Fn(&Value) -> bool,
    ) -> Result<Vec<Value>, ForgeError> {
        self.pages(path, |last, headers, _| {
            next_page(header(headers, "link")?).filter(|_| wanted(last))
        })
    }

    pub(super) fn list_to_empty_page(&self, path: &str) -> Result<Vec<Value>, ForgeError> {
        self.pages(path, |_, _, number| Some(format!("page={}", number + 1)))
    }

    /// `next` gives the parameters of the page after one, from its last item, headers and number.
    fn pages(
        &self,
        path: &str,
        next: impl Fn(&Value, &HeaderMap, usize) -> Option<String>,
    ) -> Result<Vec<Value>, ForgeError> {
        let (mut items, mut page) = (Vec::new(), "page=1".to_owned());
        for number in 1..=MAX_PAGES {
            let (found, headers) = self.send("GET", &self.api, &format!("{path}&{page}"), None)?;
            let found = into_list(found, path)?;
            let following = found.last().and_then(|last| next(last, &headers, number));
            items.extend(found);
            match following {
                None => return Ok(items),
                Some(following) if following.is_empty() || following == page => {
                    return Err(ForgeError::Failed(format!(
                        "GET {path} gave no way to its next page"
                    )));
                }
                Some(following) => page = following,
            }
        }
        Err(ForgeError::Failed(format!("GET {path} has more than {MAX_PAGES} pages")))
    }

    fn send(
        &self,
        method: &str,
        api: &str,
        path: &str,
        body: Option<&Value>,
    ) -> Result<(Value, HeaderMap), ForgeError> {
        let mut attempt = 0;
        loop {
            attempt += 1;
            // A creation that failed in transit may have happened; the next run will see it.
            let pause = (method != "POST").then(|| 1 << (attempt - 1));
            let message = |cause: &str| format!("{method} {path}: {}", self.redact(cause));
            let (wait, error) = match self.exchange(method, &format!("{api}{path}"), body) {
                Err(cause) => (pause, ForgeError::Failed(message(&cause))),
                Ok((200..300, headers, text)) => {
                    let no_json = |_| ForgeError::Failed(format!("{method} {path} gave no JSON"));
                    return Ok((serde_json::from_str(&text).map_err(no_json)?, headers));
                }
                Ok((status, headers, text)) => {
                    let message = message(&text);
                    match rate_limit_wait(status, &headers, &text, attempt) {
                        Some(wait) => (Some(wait), ForgeError::RateLimited { status, message }),
                        None => (
                            pause.filter(|_| status >= 500),
                            ForgeError::Refused { status, message },
                        ),
                    }
                }
            };
            match wait.filter(|&seconds| attempt < MAX_ATTEMPTS && seconds <= MAX_WAIT_SECONDS) {
                Some(seconds) => std::thread::sleep(Duration::from_secs(seconds)),
                None => return Err(error),
            }
        }
    }

    fn exchange(
        &self,
        method: &str,
        url: &str,
        body: Option<&Value>,
    ) -> Result<(u16, HeaderMap, String), String> {
        let request = Request::builder()
            .method(method)
            .uri(url)
            .header("Authorization", format!("Bearer {}", self.token))
            .header("Accept", "application/json");
        let answer = match body {
            Some(body) => request
                .header("Content-Type", "application/json")
                .body(body.to_string())
                .map(|request| self.agent.run(request)),
            None => request.body(()).map(|request| self.agent.run(request)),
        };
        let (head, mut body) = answer
            .map_err(|error| error.to_string())?
            .map_err(|error| error.to_string())?
            .into_parts();
        let text = body.with_config().limit(MAX_ANSWER_BYTES).lossy_utf8(true).read_to_string();
        Ok((head.status.as_u16(), head.headers, text.map_err(|error| error.to_string())?))
    }

    fn redact(&self, text: &str) -> String {
        words::one_line(&outgoing::mask(text, &self.token), 300)
    }
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

/// Gitea gives `null` for some empty lists.
fn into_list(answer: Value, path: &str) -> Result<Vec<Value>, ForgeError> {
    match answer {
        Value::Array(items) => Ok(items),
        Value::Null => Ok(Vec::new()),
        _ => Err(ForgeError::Failed(format!("GET {path} gave no list"))),
    }
}

/// The page's number and cursor in a `Link` header's next address. GitHub refuses a deep page
/// without its cursor. The address itself is never followed, since the token would go with it.
fn next_page(link: &str) -> Option<String> {
    let mut links = link.split('<').filter_map(|link| link.split_once('>'));
    let (address, _) = links.find(|(_, about)| about.contains("rel=\"next\""))?;
    let query = address.split_once('?').map_or("", |(_, query)| query);
    let is_position = |pair: &&str| regex_is_match!(r"^(page|after)=[A-Za-z0-9%=+/_.~:-]+$", pair);
    Some(query.split('&').filter(is_position).collect::<Vec<_>>().join("&"))
}

/// The seconds to wait, if this refusal is a rate limit.
fn rate_limit_wait(status: u16, headers: &HeaderMap, text: &str, attempt: u32) -> Option<u64> {
    let number = |name| header(headers, name)?.parse::<u64>().ok();
    let until_reset = || {
        let reset =
            number("x-ratelimit-reset").filter(|_| number("x-ratelimit-remaining") == Some(0))?;
        Some(reset.saturating_sub(jiff::Timestamp::now().as_second().unsigned_abs()) + 1)
    };
    let unspecified = (status == 429 || text.contains("rate limit")).then(|| 60 << (attempt - 1));
    number("retry-after")
        .or_else(until_reset)
        .or(unspecified)
        .filter(|_| matches!(status, 403 | 429))
}

#[cfg(test)]
mod tests {
    use super::{HeaderMap, next_page, rate_limit_wait};

    #[test]
    fn only_the_position_is_taken_from_a_link() {
        for (link, page) in [
            (r#"</a?page=1>; rel="prev", </a?state=all&page=3>; rel="next""#, Some("page=3")),
            (r#"</b?per_page=9&after=Y3V%3D&page=2>; rel="next""#, Some("after=Y3V%3D&page=2")),
            (r#"</a?page=2#x>; rel="next""#, Some("")),
            (r#"</a?page=1>; rel="first""#, None),
        ] {
            assert_eq!(next_page(link).as_deref(), page, "{link}");
        }
    }

    #[test]
    fn only_a_rate_limit_is_waited_for() {
        let (used_up, reset) = (("x-ratelimit-remaining", "0"), ("x-ratelimit-reset", "1"));
        for (status, fields, text, attempt, seconds) in [
            (429, &[("retry-after", "7")][..], "", 1, Some(7)),
            (429, &[], "", 1, Some(60)),
            (403, &[], "a secondary rate limit", 3, Some(240)),
            (403, &[used_up, reset], "", 1, Some(1)),
            (403, &[("x-ratelimit-remaining", "9"), reset], "", 1, None),
            (404, &[("retry-after", "7")], "rate limit", 1, None),
        ] {
            let mut headers = HeaderMap::new();
            for &(name, value) in fields {
                headers.insert(name, value.parse().unwrap());
            }
            assert_eq!(
                rate_limit_wait(status, &headers, text, attempt),
                seconds,
                "{status} {fields:?}"
            );
        }
    }
}
