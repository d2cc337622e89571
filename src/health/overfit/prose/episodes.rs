//! Instructions that describe one day: its deadlines, its counts, its failures and its files.

use super::Sentence;
use crate::health::overfit::tokens::{Shape, shape};
use crate::matcher::Hit;

/// What is marked, what else the sentence must say, and what is wrong with it.
struct Form(Shape, Option<Shape>, &'static str);

const ENDS: &str = "This holds for a while only, and nothing will remove it afterwards.";
const ONE_DAY: &str = "This describes one day's results, and will hide later failures.";

static FORMS: [Form; 11] = [
    Form(
        shape!(
            r"(?i)\b(?:until|till|through) (?:the )?(?:20\d\d-\d\d(?:-\d\d)?|tomorrow|tonight|further notice|(?:next|this) (?:mon|tues|wednes|thurs|fri)day|",
            r"(?:next|end of (?:the |this )?) ?(?:week|month|quarter|sprint)|(?:end of )?Q[1-4]|(?:\d\d? )?(?:january|february|march|april|may \d+|june|july|august|september|october|november|december))\b"
        ),
        None,
        ENDS,
    ),
    Form(
        shape!(
            r"(?i)\b(?:until|till) (?:we (?:finish|complete|migrate|upgrade|ship)\b|(?:the|our|this) (?:[\w.`-]+ ){0,3}",
            r"(?:migration|refactor|rewrite|upgrade|freeze|rollout|cutover|incident|outage|launch|redesign) (?:is (?:over|done|finished|complete)|lands|ships|ends|finishes|lifts))"
        ),
        None,
        ENDS,
    ),
    Form(
        shape!(
            r"(?i)\b(?:today|tonight|tomorrow|yesterday|last night|last week|this week|this morning)(?:'|’)s (?:[\w-]+ ){0,2}",
            r"(?:sprint|release|deploy|deployment|incident|outage|demo|freeze|hackathon|launch|hotfix|failure|crash|bug)\b"
        ),
        None,
        "This names a day, and will be read on every other.",
    ),
    Form(
        shape!(
            r"(?i)\b(?:[2-9]|[1-9][\d,]+) (?:[\w-]+ ){0,2}(?:failures|failing (?:tests|specs|checks)|(?:tests|specs) (?:fail|are failing)|errors|warnings)\b"
        ),
        Some(shape!(
            r"(?i)\b(?:pre-?existing|known|currently|right now|at the moment|as of|unrelated|not (?:from|caused by|yours|related)|(?:ignore|skip) (?:them|these|those|the \d))"
        )),
        ONE_DAY,
    ),
    Form(
        shape!(r"(?i)\b(?:all|exactly|currently|expect) [1-9][\d,]+ (?:[\w-]+ )?(?:tests|specs)\b"),
        Some(shape!(r"(?i)\b(?:pass|passing|green)\b")),
        "This count was true on one day, and the next test makes it wrong.",
    ),
    Form(
        shape!(r"[\w./:-]*(?:\w[._-](?:test|spec)\.\w+|\btest_\w+(?:\.py)?)"),
        Some(shape!(
            r"(?i)\b(?:fail\w*|broken|red)\b(?u:.)*\b(?:pre-?existing|before you|already|unrelated|ignore (?:it|them|these|those))\b|",
            r"\b(?:pre-?existing|already|currently|known to|ignore the) (?:be )?(?:fail\w*|broken)\b|\b(?:flaky|failing|broken|red) (?:since|right now|at the moment|today|lately)\b"
        )),
        ONE_DAY,
    ),
    Form(
        shape!(r"[\w./-]*\b(?:\d{3,}|V\d+_)[_-][A-Za-z][\w-]+\.\w+"),
        Some(shape!(
            r"(?i)\b(?:(?:never|not|don't) (?:touch|edit|modify|change|rerun|re-run|delete|rename|regenerate)|when (?:editing|changing|touching|running)) `?[\w./-]*\d{3}"
        )),
        "This names one file of a series. Say what holds for all of them.",
    ),
    Form(
        shape!(
            r"(?i)(?:^|[,;] |\b(?:for|during) (?:the rest of )?)\s*this (?:sprint|week|quarter|release cycle)(?:,|\.| only\b)|\buntil (?:mon|tues|wednes|thurs|fri)day\b"
        ),
        Some(shape!(r"(?i)^(?:[\s*]*(?:for |during )?this |(?u:[^;])*$)")),
        ENDS,
    ),
    Form(
        shape!(r"\b[Uu]ntil @?[A-Z][a-z]+ (?:is back|returns|gets back|comes back|has time)\b"),
        None,
        ENDS,
    ),
    Form(
        shape!(r"\b(?:fix|feat|feature|bugfix|hotfix|wip)/\w+(?:-\w+)+"),
        Some(shape!(
            r"(?i)\b(?:stay|work|remain|commit only|push only) (?:on|to) (?:the )?(?:branch )?`?(?:fix|feat|feature|bugfix|hotfix|wip)/"
        )),
        "This names the branch of one piece of work.",
    ),
    Form(
        shape!(
            r"/(?:tmp|var/folders)/[\w./-]*[/_-](?:\d[0-9a-f]*[a-f]|[a-f][0-9a-f]*\d)[0-9a-f]{3,}\b"
        ),
        None,
        "This names the temporary folder of one run.",
    ),
];

static OWN_MACHINE: Shape = shape!(
    r"(?i)\b(?:on|from) (?:my|this) (?:laptop|macbook|mac|desktop|workstation|pc)\b|\bmy (?:machine|laptop) (?:is|has|runs|uses)\b"
);

pub(super) fn judge(sentence: &Sentence<'_>) -> Option<Hit> {
    let text = sentence.text;
    let forms = FORMS.iter().map(|Form(marked, also, why)| (marked, also.as_ref(), *why));
    forms.chain([(&OWN_MACHINE, None, "This describes one person's machine.")]).find_map(
        |(marked, also, why)| {
            let span = marked.all(text).next()?.get_match().range();
            let is_meant = also.is_none_or(|it| it.is_in(text)) && !sentence.illustrates(&span);
            is_meant.then(|| sentence.hit(&span, why.to_owned()))
        },
    )
}
