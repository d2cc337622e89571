//! Short hashes for ids and digests.

use std::hash::{DefaultHasher, Hash, Hasher};

/// For one run, and for the cache. It is not the same in every build, so nothing stores it.
pub(crate) fn quick_hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// The first `len` hex digits, at most 64, of the BLAKE3 hash. Stored files hold these, so a caller
/// never changes its input or its length.
pub(crate) fn short_hash(bytes: impl AsRef<[u8]>, len: usize) -> String {
    format!("{:.len$}", blake3::hash(bytes.as_ref()).to_hex().as_str())
}

#[cfg(test)]
mod tests {
    use super::short_hash;

    #[test]
    fn it_is_a_prefix_of_the_published_hash() {
        for (len, expected) in [(8, "af1349b9"), (12, "af1349b9f5f9"), (0, "")] {
            assert_eq!(short_hash("", len), expected);
        }
    }
}
