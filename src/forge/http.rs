//! Requests to one API, with its token, its paging and its rate limits.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use ureq::http::{HeaderMap, Request};
use ureq::tls::{RootCerts, TlsConfig};

use super::ForgeError;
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
        Ok(self.send("GET", path, None)?.0)
    }

    pub(super) fn write(
        &self,
        method: &str,
        path: &str,
        body: &Value,
    ) -> Result<Value, ForgeError> {
        std::thread::sleep(self.write_pause);
        Ok(self.send(method, path, Some(body))?.0)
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
        self.pages(path, |last, headers| {
            wanted(last)
                && header(headers, "link").is_some_and(|link| link.contains("rel=\"next\""))
        })
    }

    pub(super) fn list_to_empty_page(&self, path: &str) -> Result<Vec<Value>, ForgeError> {
        self.pages(path, |_, _| true)
    }

    /// Pages are asked for by number, so that no address from an answer is ever followed.
    fn pages(
        &self,
        path: &str,
        goes_on: impl Fn(&Value, &HeaderMap) -> bool,
    ) -> Result<Vec<Value>, ForgeError> {
        let mut items = Vec::new();
        for page in 1..=MAX_PAGES {
            let (Value::Array(found), headers) =
                self.send("GET", &format!("{path}&page={page}"), None)?
            else {
                return Err(ForgeError::Failed(format!("GET {path} gave no list")));
            };
            let has_more = found.last().is_some_and(|last| goes_on(last, &headers));
            items.extend(found);
            if !has_more {
                return Ok(items);
            }
        }
        Err(ForgeError::Failed(format!("GET {path} has more than {MAX_PAGES} pages")))
    }

    fn send(
        &self,
        method: &str,
        path: &str,
        body: Option<&Value>,
    ) -> Result<(Value, HeaderMap), ForgeError> {
        let mut attempt = 0;
        loop {
            attempt += 1;
            // A creation that failed in transit may have happened; the next run will see it.
            let pause = (method != "POST").then(|| 1 << (attempt - 1));
            let (wait, error) = match self.exchange(method, path, body) {
                Err(cause) => {
                    (pause, ForgeError::Failed(format!("{method} {path}: {}", self.redact(&cause))))
                }
                Ok((200..300, headers, text)) => {
                    let value = serde_json::from_str(&text);
                    return Ok((
                        value.map_err(|_| {
                            ForgeError::Failed(format!("{method} {path} gave no JSON"))
                        })?,
                        headers,
                    ));
                }
                Ok((status, headers, text)) => {
                    let wait = if status >= 500 {
                        pause
                    } else {
                        rate_limit_wait(status, &headers, &text, attempt)
                    };
                    (
                        wait,
                        ForgeError::Refused {
                            status,
                            message: format!("{method} {path}: {}", self.redact(&text)),
                        },
                    )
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
        path: &str,
        body: Option<&Value>,
    ) -> Result<(u16, HeaderMap, String), String> {
        let request = Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.api))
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
        words::one_line(&text.replace(&self.token, "***"), 300)
    }
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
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
    use super::{HeaderMap, rate_limit_wait};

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
