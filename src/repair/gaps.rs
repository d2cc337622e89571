//! The white space that deletions leave over: a line with nothing on it, and a doubled gap.

use crate::source::Span;

/// What to take out of `text`, in which something was deleted at each of the ascending `places`. Each
/// comes with whether its line end went too.
pub(super) fn left_over(text: &str, places: &[(usize, bool)]) -> Vec<Span> {
    let line_start = |at: usize| text[..at].rfind('\n').map_or(0, |it| it + 1);
    let line_end = |at: usize| text[at..].find('\n').map_or(text.len(), |it| at + it + 1);
    let is_blank = |span: Span| text[span].trim().is_empty();
    let mut cuts: Vec<Span> = Vec::new();
    for &(at, is_whole) in places.iter().filter(|(at, _)| text.is_char_boundary(*at)) {
        let line = line_start(at)..if is_whole { at } else { line_end(at) };
        // The empty line ends what a backslash continues.
        if !is_blank(line.clone())
            || is_whole && !line.is_empty()
            || text[..line.start].ends_with("\\\n")
        {
            continue;
        }
        match cuts.last_mut().filter(|last| is_blank(last.end.min(line.start)..line.start)) {
            Some(last) => last.end = last.end.max(line.end),
            None => cuts.push(line),
        }
    }
    for cut in &mut cuts {
        let (before, after) = (&text[..cut.start], &text[cut.end..]);
        let above = (before.len() - before.trim_end_matches('\n').len()).saturating_sub(1);
        let below = after.len() - after.trim_start_matches('\n').len();
        if after.trim_start().is_empty() || after.trim_start().starts_with([')', '}']) {
            *cut = cut.start - above..cut.end + below;
        } else if before.is_empty() || before.trim_end().ends_with(['(', '{']) {
            cut.end += below;
        } else {
            // The wider of the two gaps stays.
            cut.end += below.min(above);
        }
    }
    cuts.retain(|cut| !cut.is_empty());
    cuts
}

/// Where `at` is once `cuts` are made.
pub(super) fn moved(cuts: &[Span], at: usize) -> usize {
    at - cuts
        .iter()
        .take_while(|cut| cut.start < at)
        .map(|cut| cut.end.min(at) - cut.start)
        .sum::<usize>()
}
