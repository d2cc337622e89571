//! Instructions that describe one day: its deadlines, its counts and its files.

use super::Sentence;
use crate::matcher::Hit;
use crate::prose::{self, Episode};

pub(super) fn judge(sentence: &Sentence<'_>) -> Option<Hit> {
    let (span, episode) =
        prose::episodes(sentence.text).find(|(span, _)| !sentence.illustrates(span))?;
    let message = match episode {
        Episode::Deadline => "This holds for a while only, and nothing will remove it afterwards.",
        Episode::Tally => "This count was true on one day, and the next change makes it wrong.",
        Episode::FailingTest => "This describes one day's results, and will hide later failures.",
        Episode::FileOfSeries => "This names one file of a series. Say what holds for all of them.",
        Episode::Branch => "This names the branch of one piece of work.",
        Episode::TemporaryFolder => "This names the temporary folder of one run.",
        Episode::OwnMachine => "This describes one person's machine.",
    };
    Some(sentence.hit(&span, message.to_owned()))
}
