//! What makes a finding the same finding after lines move.
//!
//! Baselines store these hashes, so their recipe is part of the stored format.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::Finding;
use crate::source::short_hash;

/// The hash of a finding's text without white space and trailing commas, so that reformatting keeps it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct TextHash(pub(crate) u64);

impl TextHash {
    pub(crate) fn of(text: &str) -> Self {
        let mut dense = String::with_capacity(text.len());
        for c in text.chars().filter(|c| !c.is_whitespace()) {
            if matches!(c, ')' | ']' | '}') && dense.ends_with(',') {
                dense.pop();
            }
            dense.push(c);
        }
        let hash = blake3::hash(dense.as_bytes());
        Self(u64::from_be_bytes(*hash.as_bytes().first_chunk().unwrap_or(&[0; 8])))
    }
}

/// Tells apart findings that differ only in a credential, which their [`TextHash`] leaves out.
///
/// Of a short credential it keeps 12 bits, which a password shares with one guess in 4096.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct CredentialHash(pub(crate) u64);

impl CredentialHash {
    /// Nobody guesses a credential of this many bytes.
    const LONG: usize = 24;

    /// `None` if `masked` hides nothing of `plain`.
    pub(crate) fn of(plain: &str, masked: &str) -> Option<Self> {
        let hidden = plain.bytes().zip(masked.bytes()).filter(|(plain, masked)| plain != masked);
        match hidden.count() {
            0 => None,
            Self::LONG.. => Some(Self(TextHash::of(plain).0)),
            _ => Some(Self(TextHash::of(plain).0 & 0xfff)),
        }
    }
}

/// A finding's identity as it was while that covered chosen passwords. It is never shown or stored,
/// and only recognises what was stored then.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct FormerIdentity {
    pub(crate) text_hash: TextHash,
    pub(crate) credential: Option<CredentialHash>,
    pub(crate) fingerprint: String,
}

impl Finding {
    /// Each fingerprint under which it may have been stored.
    pub(crate) fn fingerprints(&self) -> impl Iterator<Item = &str> {
        let former = self.former.iter().map(|former| former.fingerprint.as_str());
        std::iter::once(self.fingerprint.as_str()).chain(former)
    }

    /// Each hash under which it may have been stored.
    pub(crate) fn text_hashes(&self) -> impl Iterator<Item = TextHash> {
        std::iter::once(self.text_hash).chain(self.former.iter().map(|former| former.text_hash))
    }
}

/// Gives each of the sorted findings its fingerprint: its identity and its occurrence.
pub(crate) fn assign_fingerprints(findings: &mut [Finding]) {
    for same_file in findings.chunk_by_mut(|a, b| a.path == b.path) {
        let mut seen: HashMap<(String, TextHash), u64> = HashMap::new();
        for Finding { rule, path, text_hash, fingerprint, former, .. } in same_file {
            let mut next = |hash: TextHash| {
                let occurrence = seen.entry((rule.clone(), hash)).or_default();
                *occurrence += 1;
                let mut fields = Vec::new();
                for field in [rule.as_bytes(), path.as_bytes()] {
                    fields.extend((field.len() as u64).to_be_bytes());
                    fields.extend(field);
                }
                fields.extend([hash.0, *occurrence].map(u64::to_be_bytes).as_flattened());
                short_hash(fields, 32)
            };
            *fingerprint = next(*text_hash);
            if let Some(former) = former {
                former.fingerprint = next(former.text_hash);
            }
        }
    }
}
