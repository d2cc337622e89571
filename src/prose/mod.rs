//! The only code that knows English. It answers questions about a sentence or a word, and never
//! looks at the repository. Its answers may raise a question or lower a guess, and settle nothing.

mod advice;
pub(crate) mod ban;
pub(crate) mod commit;
pub(crate) mod copy;
mod cues;
pub(crate) mod episode;
pub(crate) mod framing;
pub(crate) mod identifiers;
mod incident;
mod keeping;
pub(crate) mod names;
pub(crate) mod principle;
pub(crate) mod prohibition;
pub(crate) mod reference;
pub(crate) mod review;
pub(crate) mod sentence;
mod spelling;
mod terms;
mod text;
mod transcript;
mod vague;
pub(crate) mod version;

pub(crate) use self::advice::{Wishes, offers_removal, prescriptions, recommendations};
pub(crate) use self::ban::instructs;
pub(crate) use self::cues::Cues;
pub(crate) use self::incident::{Incident, homes, incident};
pub(crate) use self::keeping::{says_kept, says_kept_apart};
pub(crate) use self::terms::{are_opposites, key_terms, stem, topic_words};
pub(crate) use self::text::words;
pub(crate) use self::transcript::says_read;
pub(crate) use self::vague::is_vague;
