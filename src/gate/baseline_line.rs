//! One line of the baseline, as it is stored.

use serde::{Deserialize, Serialize};

use super::site::Site;
use crate::finding::{CredentialHash, Finding, TextHash};
use crate::source::Span;

const FORMAT_VERSION: u64 = 1;
/// A team may have put something of its own under this key, which then stays as it is.
const SITE_KEY: &str = "site";

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Line {
    v: u64,
    pub(super) path: String,
    pub(super) rule: String,
    #[serde(with = "hex")]
    pub(super) hash: TextHash,
    /// What a person or a later release added is written back.
    #[serde(flatten)]
    other: serde_json::Map<String, serde_json::Value>,
    #[serde(skip)]
    pub(super) span: Span,
}

impl Line {
    pub(super) fn new(finding: &Finding, site: Option<Site>) -> Self {
        let mut line = Self {
            v: FORMAT_VERSION,
            path: finding.path.to_string(),
            rule: finding.rule.clone(),
            hash: finding.text_hash,
            other: serde_json::Map::new(),
            span: 0..0,
        };
        line.set_site(site);
        line
    }

    /// The error has a message and its help.
    pub(super) fn read(text: &str, span: Span) -> Result<Self, (String, &'static str)> {
        Ok(Self { span, ..read_line(text)? })
    }

    /// With the identity of `finding`, and its other keys as they are.
    pub(super) fn naming(self, finding: &Finding) -> Self {
        Self {
            path: finding.path.to_string(),
            rule: finding.rule.clone(),
            hash: finding.text_hash,
            ..self
        }
    }

    pub(super) fn site(&self) -> Option<Site> {
        Site::deserialize(self.other.get(SITE_KEY)?).ok()
    }

    pub(super) fn credential(&self) -> Option<CredentialHash> {
        let digits = self.other.get(SITE_KEY)?.get("credential")?.as_str()?;
        u64::from_str_radix(digits, 16).ok().map(CredentialHash)
    }

    pub(super) fn set_site(&mut self, site: Option<Site>) {
        if self.site().is_some() || !self.other.contains_key(SITE_KEY) {
            match site {
                Some(site) => self.other.insert(SITE_KEY.to_owned(), serde_json::json!(site)),
                None => self.other.shift_remove(SITE_KEY),
            };
        }
    }
}

fn read_line(text: &str) -> Result<Line, (String, &'static str)> {
    let newer = |version| {
        let message = format!(
            "this line has format version {version}, and this goldsweep reads up to {FORMAT_VERSION}"
        );
        (message, "Upgrade goldsweep.")
    };
    match serde_json::from_str::<Line>(text) {
        Ok(line) if line.v > FORMAT_VERSION => Err(newer(line.v)),
        Ok(line) => Ok(line),
        Err(_) if ["<<<<<<<", "=======", "|||||||"].iter().any(|mark| text.starts_with(mark)) => {
            Err((
                "the baseline holds an unresolved merge conflict".to_owned(),
                "Delete the markers, keep the lines of both sides, and run `goldsweep baseline --prune`.",
            ))
        }
        Err(error) => {
            let value = serde_json::from_str::<serde_json::Value>(text).unwrap_or_default();
            Err(value["v"].as_u64().filter(|&v| v > FORMAT_VERSION).map(newer).unwrap_or((
                format!("this is no line of a baseline: {error}"),
                "Restore the line from git, or delete it.",
            )))
        }
    }
}

mod hex {
    use serde::{Deserialize, Deserializer, Serializer};

    use crate::finding::TextHash;

    pub(super) fn serialize<S: Serializer>(hash: &TextHash, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(&format!("{:016x}", hash.0))
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<TextHash, D::Error> {
        let hash = u64::from_str_radix(&String::deserialize(from)?, 16);
        hash.map(TextHash).map_err(|_| serde::de::Error::custom("`hash` is not hexadecimal"))
    }
}
