//! Reads a passage that forbids or replaces something which it names in code.
//!
//! Only known forms are read, each to the last word of its clause. So a condition or a place that
//! is not understood leaves no ban, and neither does an exception elsewhere in the passage.

use lazy_regex::{regex, regex_captures, regex_is_match, regex_replace_all};

use super::ban::{self, Demand};
use super::framing::{self, Part};
use super::spelling;
use super::text::{self, Wording};
use crate::repo::imports::Family;
use crate::source::{Span, words};

/// Stands for a code span, before its number.
const MARK: char = '§';
const MAX_LEN: usize = 1_000;
const MAX_LABEL_WORDS: usize = 4;
const MAX_ADVICE_WORDS: usize = 12;
const PERMISSIONS: &str = "except|exception is|exceptions are|exception for|exception of|an exception|\
    one exception|unless|exempt|okay|ok|fine|acceptable|allowed|permitted|tolerated|apart from|\
    other than|aside from|unavoidable|sparingly|last resort|justified|justification|grandfathered";
/// These limit only what their clause is about.
const LIMITS: &str = "only|but|however|outside|possible|necessary|needed|reserve|reserved|\
    intentional|intentionally|still|otherwise|applies|apply";
const CONDITIONS: &str = "if|when|whenever|where|while|during|until|once|inside|within|here|there";
const PREPOSITIONS: &str = "for|to|in|on|with|without|as|at|of|that|after|before|from|by|across";
/// The passage says that a tool sees to it.
const ENFORCERS: &str = "enforced|enforces|lint|linter|linted|eslint|oxlint|biome|ruff|clippy|\
    golangci|depguard|forbidigo|semgrep|pre commit|in ci|by ci|fail ci|fails ci|ci will|ci fails|\
    ci rejects|ci blocks|ci checks";

/// Code is given as it is written.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Prohibition {
    pub(crate) names: Vec<String>,
    /// It forbids mocks as such, and names nothing.
    pub(crate) is_of_mocks: bool,
    /// The module that the names are not to be taken from.
    pub(crate) module: Option<String>,
    /// It speaks of importing them, or calls them packages.
    pub(crate) is_import: bool,
    pub(crate) is_global: bool,
    pub(crate) part: Option<Part>,
    pub(crate) family: Option<Family>,
    /// It is only for code that handles an exception.
    pub(crate) is_in_handlers: bool,
    /// The folder or the package that it is for.
    pub(crate) within: Option<String>,
    /// The paths that it spares.
    pub(crate) except: Vec<String>,
    /// The code in what the passage recommends.
    pub(crate) instead: Vec<String>,
    /// The words that introduce it, as in "Logging: never …".
    pub(crate) labels: Vec<String>,
    /// What else the passage speaks of. A part of the product that is named there may be all that
    /// the ban is for.
    pub(crate) scenes: Vec<String>,
    /// It is against each use that passes a wrapper by, as in "raw `a`" or "`a` directly".
    pub(crate) is_of_direct_use: bool,
}

struct Clause {
    text: String,
    /// The number of its sentence.
    sentence: usize,
}

/// The bans of the passage at `span`, whose code spans are `code`. `is_under_ban` is for an item of
/// a list of things not to do.
pub(crate) fn read(text: &str, span: &Span, code: &[Span], is_under_ban: bool) -> Vec<Prohibition> {
    let Some(whole) = text.get(span.clone()).filter(|whole| whole.len() <= MAX_LEN) else {
        return Vec::new();
    };
    let is_under_ban = is_under_ban || whole.starts_with(['❌', '🚫', '⛔', '✗']);
    let (clauses, asides) = clauses(&outline(text, span, code));
    let reader = Reader { code: code.iter().filter_map(|it| text.get(it.clone())).collect() };
    let said = |at: usize| clauses.get(at).map_or("", |clause| clause.text.as_str());
    let follows_ban = |at: usize| match at.checked_sub(1) {
        // As in "Casts: `a`, `b`".
        Some(0) if is_under_ban && !said(0).contains(MARK) && said(at).starts_with(MARK) => true,
        Some(before) => framing::forbids(said(before)),
        None => is_under_ban,
    };
    let ban_at = |at: usize| match follows_ban(at) {
        // There, "use `a` instead of `b`" is what is wrong.
        true => ["", "never ", "never use "]
            .iter()
            .find_map(|opener| reader.plain_ban(&format!("{opener}{}", said(at)))),
        false => reader.ban(said(at), said(at + 1)),
    };
    let bans: Vec<_> = (0..clauses.len()).map(ban_at).collect();
    let in_context = |(at, ban): (usize, &Option<Prohibition>)| {
        let mut ban = ban.clone()?;
        // The advice after a ban bears on how the clauses before it are read.
        for other in (at + 1..clauses.len()).chain(0..at) {
            let is_apart = clauses[other].sentence != clauses[at].sentence;
            match &bans[other] {
                // Its place may be meant for both.
                Some(before) if other < at && before.is_placed() && !ban.is_placed() => {
                    return None;
                }
                Some(_) => {}
                None if other < at => reader.lead_in(said(other), is_apart, &mut ban)?,
                None => reader.sequel(said(other), is_apart, &mut ban)?,
            }
        }
        for aside in &asides {
            let is_place = regex_is_match!(r"^(?:in|for|on|at|under|with|without|as) ", aside);
            (!is_place).then_some(())?;
            reader.sequel(aside, false, &mut ban)?;
        }
        let names = ban.names.iter().flat_map(|name| spelling::alternatives(name));
        ban.names = names.map(|name| spelling::without_placeholders(&name, &ban.instead)).collect();
        (!ban.recommends_what_it_bans()).then_some(ban)
    };
    bans.iter().enumerate().filter_map(in_context).collect()
}

/// Whether a passage makes an exception, or sets a condition. One that `forbids` the same thing
/// in some case takes nothing from the ban.
pub(crate) fn qualifies(passage: &str, forbids: bool) -> bool {
    let said = Wording::of(&passage.split('`').step_by(2).collect::<Vec<_>>());
    excepts(&said)
        || regex_is_match!(r"(?:^|[ *(])Exceptions?\b|\bexceptions?\W{0,3}:", passage) && !forbids
        || !forbids && said.has("if|when|may|can use|should use")
}

fn excepts(said: &Wording) -> bool {
    said.has(PERMISSIONS) || said.has(LIMITS)
}

/// Whether the list below this passage is of what to use instead.
pub(crate) fn announces_advice(passage: &str) -> bool {
    regex_is_match!(r"(?i)\b(?:instead|use)\b[^.]*:\W*$", passage)
}

/// Whether a passage opens as an exception to the one before it.
pub(crate) fn opens_an_exception(passage: &str) -> bool {
    regex_is_match!(
        r"(?i-u)^(?:the )?(?:only |one |sole )?(?:except|unless|however|but |allowed|exempt)",
        passage.trim_start_matches(|c: char| !c.is_alphabetic() && c != '`')
    )
}

impl Prohibition {
    /// Leaves tests out, if all that the remark says is that they are free to use it.
    pub(crate) fn spare_tests_by(&mut self, remark: &str) -> Option<()> {
        let plain = remark.split('`').step_by(2).collect::<Vec<_>>();
        let said = Wording::of(&plain);
        let known = "except exception exempt only but however okay ok fine acceptable allowed \
            permitted may can test tests testing code files modules unit in inside for is are it \
            it's they they're use used using be the and or both freely";
        let is_all_known = plain
            .iter()
            .flat_map(|it| text::words(it))
            .all(|word| words::is_among(known, &word) || word.chars().all(|c| c.is_ascii_digit()));
        let allows = excepts(&said) || said.has("may|can|exception");
        (is_all_known && allows && said.has("test|tests")).then_some(())?;
        (*self.part.get_or_insert(Part::NotTests) != Part::Tests).then_some(())
    }

    /// All the code that it speaks of.
    pub(crate) fn about(&self) -> String {
        [&self.names[..], &self.instead, self.module.as_slice()].concat().join(" ")
    }

    fn is_placed(&self) -> bool {
        self.part.is_some() || self.within.is_some() || !self.except.is_empty()
    }

    /// Whether the purpose is just what the names are made for, and so confines nothing.
    fn is_made_for(&self, purpose: &str) -> bool {
        let purpose = regex_replace_all!(
            r"^(?:(?:all|any|every|new|structured|type|file) )+| (?:operations?|handling|manipulation|access|parsing|propagation)$",
            purpose,
            ""
        );
        let mut own = self.names.iter().flat_map(|name| words::of_name(name));
        own.any(|word| word.eq_ignore_ascii_case(purpose.trim_end_matches('s')))
            || regex_is_match!(
                r"^(?:logging|logs|casting|casts|assertions?|imports|error|types|code|env(?:ironment)? var(?:iable)?s|(?:http|network)(?: requests| calls)?|api (?:requests|calls))$",
                &purpose
            )
    }

    /// `None` if the advice has a purpose or a condition, which may be all that the ban is about.
    fn heed_purpose(&mut self, advice: &str) -> Option<()> {
        let (advice, purpose) = advice.split_once(" for ").unwrap_or((advice, "code"));
        let is_confined = |text: &str| {
            let said = Wording::of(&[text]);
            excepts(&said) || said.has(CONDITIONS) || said.has("for|to|in|on|as|at|after|before")
        };
        (!is_confined(advice) && !is_confined(purpose)).then_some(())?;
        if !self.is_made_for(purpose) {
            purpose.starts_with("all ").then_some(())?;
            self.scenes.push(purpose.to_owned());
        }
        Some(())
    }

    /// As in "`now(utc)` instead of `now()`", which is against one way to use the name.
    fn recommends_what_it_bans(&self) -> bool {
        let is_form_of = |good: &str, name: &str| {
            let rest = good.strip_prefix(name.split('(').next().unwrap_or(name));
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['(', '.', '/', ':', '[']))
        };
        self.module.is_none()
            && !self.is_global
            && self.names.iter().any(|name| self.instead.iter().any(|good| is_form_of(good, name)))
    }
}

/// The passage in lower case and without markup, with a mark for each code span.
fn outline(text: &str, span: &Span, code: &[Span]) -> String {
    let plain = |span: Span| {
        let part = text.get(span).unwrap_or_default();
        part.replace([MARK, '`', '*', '_'], "").replace('’', "'").to_lowercase()
    };
    let (mut all, mut done) = (String::new(), span.start);
    for (index, code) in code.iter().enumerate() {
        all += &format!("{}{MARK}{index}", plain(done..code.start));
        done = code.end;
    }
    all += &plain(done..span.end);
    let all = all.split_whitespace().collect::<Vec<_>>().join(" ").replace("built-in", "builtin");
    regex_replace_all!(r"\[[^\]]*\]\([^)]*\)", &all, "link").into_owned()
}

/// Its clauses, and apart from them what stands in brackets.
fn clauses(outline: &str) -> (Vec<Clause>, Vec<String>) {
    // What says that the thing is used for what it is made for confines nothing.
    let text = regex_replace_all!(
        r"(?x)\ to\ (?:suppress|silence|bypass|hide|fix|(?:work|get)\ around)\ (?:(?:type|typescript|lint|compiler|the)\ )*(?:errors|warnings|issues|checks|checking|checker|system)
          ($|[.,;:!]|\ (?:[—–(-]|instead|rather|over|not))",
        outline,
        "$1"
    );
    let text = regex_replace_all!(r"(§\d+) \(((?:or|and|nor) §\d+)\)", &text, "$1 $2");
    let text = regex_replace_all!(
        r"(§\d+[a-z ]*)(?::| [—–-]) (forbidden|banned|prohibited|not allowed)($|[.,;])",
        &text,
        "$1 is $2$3"
    );
    // In "casts (`as`)" the brackets name what the word means.
    let text = regex_replace_all!(
        r"([a-z]) \((?:e\.g\.,? |i\.e\.,? |like |such as )?(§\d+(?:(?:,? or|,? and|,| ?/) ?§\d+)*)(?:, etc\.?)?\)",
        &text,
        "$1 like $2"
    );
    // A ban without a verb belongs to the clause before it.
    let text = regex_replace_all!(r" \(((?:no|avoid) [^()]*§[^()]*)\)($|\.)", &text, "; $1$2");
    let text = regex_replace_all!(r" \((not|never|instead of) ([^()]*)\)", &text, ", $1 $2");
    let text =
        regex_replace_all!(r" ?(?:[—–;]| --?) ?(not|never) ((?:from |raw )?§)", &text, ", $1 $2");
    let text =
        regex_replace_all!(r"(^|[.;(] ?)exceptions?(?:: | ?[—–] ?| - )", &text, "${1}except ");
    let text = regex_replace_all!(r"([a-z]) and ((?:avoid|never use) §)", &text, "$1; $2");
    let aside = regex!(r" ?\(([^()]*)\)");
    let asides = aside.captures_iter(&text).map(|found| found[1].to_owned()).collect();
    let text = aside.replace_all(&text, "");
    let text = regex_replace_all!(
        r", (?:and |but )?((?:always |instead )?(?:use|prefer) |(?:never|do not|don't|avoid) (?:us|call|import)|(?:no|avoid) (?:[a-z-]+ )?§)",
        &text,
        "; $1"
    );
    let text = regex_replace_all!(
        r",(?: and)? (§\d+ (?:instead of|over|not) §)",
        &text,
        |all: &str, next: &str| {
            let is_second = regex_is_match!(r"§\d+ (?:instead of|over|not) §\d+,", &text);
            if is_second { format!("; use {next}") } else { all.to_owned() }
        }
    );
    let text = regex_replace_all!(
        r",? (?:because|since|as it|as they|as this|due to|to prevent|for consistency)\b|, which\b",
        &text,
        "; because"
    );
    let mut all = Vec::new();
    for (sentence, text) in regex!(r"[.!?](?: |$)").split(&text).enumerate() {
        for text in regex!(r"[;:](?: |$)| ?[—–→] ?| --? | -> ").split(text) {
            let text = text.trim_matches(|c: char| !c.is_alphanumeric() && c != MARK);
            // After anything but advice, "never" opens a clause of its own.
            let cut = text.find(", never ").filter(|_| as_contrast(text).is_none());
            let halves = cut.map_or([text, ""], |at| [&text[..at], &text[at + ", ".len()..]]);
            let halves = halves.into_iter().filter(|text| !text.is_empty());
            all.extend(halves.map(|text| Clause { text: text.to_owned(), sentence }));
        }
    }
    (all, asides)
}

/// The verb of "use `b` instead of `a`", what it recommends, and what it bans.
fn as_contrast(clause: &str) -> Option<[String; 3]> {
    // Without a verb, as after a label: "Logging: `b`, not `a`".
    let clause = regex_replace_all!(
        r"^(§\d+(?:(?: from | or | ?/ ?)§\d+)*(?: module)?,? (?:not|never|instead of|over) )",
        clause,
        "use $1"
    );
    let clause =
        regex_replace_all!(r"^(?:this|the) (?:project|repo|codebase) uses ", &clause, "use ");
    let clause = regex_replace_all!(r"^(prefer .*§\d+) to §", &clause, "$1 over §");
    let (_, subject, verb, good, object) = regex_captures!(
        r"(?x)^(?:(?:always|please|you|we|must|should)\ |(?:all\ )?([a-z\ ]+?)\ (?:must|should)\ |all\ ([a-z\ ]+?)\ )*?
          (use|prefer|favou?r|call|import|access|log|propagate|rely\ on|go(?:es)?\ through)\ (.+?)
          ,?\ (?:instead\ of|rather\ than|over|and\ not|and\ never|not|never)\ (.+)$",
        &clause
    )
    .map(|(all, obliged, every, verb, good, object)| {
        (all, if obliged.is_empty() { every } else { obliged }, verb, good, object)
    })?;
    // "Logging must use `b`" is "use `b` for logging".
    let good = if subject.is_empty() { good.to_owned() } else { format!("{good} for {subject}") };
    // Here a purpose at the end is that of the advice. After "never" it would be that of the use.
    let object = regex_replace_all!(
        r",? (?:to (?:avoid|ensure|keep|maintain|improve)|so|for (?:better|clarity|readability|safety|type safety))\b.*",
        object,
        ""
    );
    Some([verb.to_owned(), good, object.into_owned()])
}

fn recommends(clause: &str) -> bool {
    regex_is_match!(
        r"^(?:(?:always|instead|please|you|we|must|should|this project|try to),? )*(?:uses?|prefer|call|import|access|go through|return|propagate|handle|narrow|define|encode|fix|replace|wrap)\b",
        clause
    )
}

/// Whether the clause tells how things are, and not what to do.
fn has_a_subject(clause: &str) -> bool {
    regex_is_match!(
        r"^(?:§|(?:the|this|these|an?|it|its|our|we|each|every|all) )| (?:is|are|has|have) ",
        clause
    )
}

/// What follows an item of a list that is given in a few words, such as "loose casts".
fn after_plain_item(text: &str) -> Option<&str> {
    let is_end = |word: &str| {
        let said = Wording::of(&[word]);
        [PREPOSITIONS, CONDITIONS, PERMISSIONS, LIMITS, "or|and|nor|especially|not|like|such"]
            .iter()
            .any(|it| said.has(it))
    };
    let run = regex!(r"^[a-z-]+(?: [a-z§][a-z\d-]*){0,3}").find(text)?.as_str();
    let item: Vec<_> = run.split(' ').take_while(|word| !is_end(word)).collect();
    (!item.is_empty()).then(|| &text[item.join(" ").len()..])
}

struct Reader<'a> {
    code: Vec<&'a str>,
}

impl Reader<'_> {
    fn code(&self, number: &str) -> Option<String> {
        Some((*self.code.get(number.parse::<usize>().ok()?)?).to_owned())
    }

    fn code_in(&self, clause: &str) -> Vec<String> {
        regex!(r"§(\d+)").captures_iter(clause).filter_map(|found| self.code(&found[1])).collect()
    }

    fn ban(&self, clause: &str, next: &str) -> Option<Prohibition> {
        let replaced = regex_captures!(r"^(?:instead of|rather than) (.+)$", clause)
            .or_else(|| regex_captures!(r"^(.+) (?:is|are) deprecated$", clause));
        match replaced.filter(|_| recommends(next)) {
            Some((_, object)) => self.object(object, Prohibition::default()),
            None => self.plain_ban(clause).or_else(|| self.contrast(clause)),
        }
    }

    /// "Never use `a`", "no `a`", "`a` is banned" and "`b` must not import `a`".
    fn plain_ban(&self, clause: &str) -> Option<Prohibition> {
        let mut ban = Prohibition::default();
        let opener =
            regex!(r"^(?:please |we |absolutely |strictly |try (?:hard |your best )?to )+");
        let clause = &*opener.replace(clause, "");
        if let Some((_, object)) = regex_captures!(
            r"^(?:no|zero|forbidden|banned|there (?:should|must) be no) (.+)$",
            clause
        ) {
            return self.object(object, ban);
        }
        if let Some((_, object, rest)) = regex_captures!(
            r"^(.+?) (?:(?:is|are) (?:strictly )?(?:banned|forbidden|prohibited|disallowed|(?:not|never) (?:allowed|permitted))|(?:must|should) (?:not|never) be used|(?:must|should) be avoided)(.*)$",
            clause
        ) {
            return self.object(&format!("{object}{rest}"), ban);
        }
        let mut order = clause;
        if let Some((_, subject, rest)) =
            regex_captures!(r"^(§\d+|tests|(?:test|production) code) ((?:must|should) .+)$", clause)
        {
            self.place(&format!(" in {subject}"), &mut ban)?;
            order = rest;
        }
        let words: Vec<_> = order.split(' ').map(str::to_owned).collect();
        let (Demand::Ban, act) = ban::demand(&words)? else { return None };
        self.object(&act.join(" "), ban)
    }

    /// "Use `b` instead of `a`".
    fn contrast(&self, clause: &str) -> Option<Prohibition> {
        let [verb, good, mut object] = as_contrast(clause)?;
        let mut ban = Prohibition { is_import: verb == "import", ..Prohibition::default() };
        match regex_captures!(r"^(.+) from ", &good).filter(|_| ban.is_import) {
            // "Import `z` from `b`, not from `a`" is about that one name.
            Some((_, name)) => {
                object = format!("{name} from {}", object.trim_start_matches("from "))
            }
            None => ban.instead = self.code_in(&good),
        }
        let mut ban = self.object(&object, ban)?;
        ban.heed_purpose(&good)?;
        (good.split(' ').count() <= MAX_ADVICE_WORDS).then_some(ban)
    }

    /// An optional verb, a list of names, and then nothing but places.
    fn object(&self, text: &str, mut ban: Prohibition) -> Option<Prohibition> {
        let (whole, verb) = regex_captures!(
            r"^(?:directly )?(?:(us(?:e|ing)|call(?:ing)?|invoke|import(?:ing)?|access(?:ing)?|read(?:ing)?|add(?:ing)?|introduc(?:e|ing)|leav(?:e|ing)|commit|writ(?:e|ing)|reach for|resort to|rely on|depend on|cast(?:ing)?(?: to| with)?|(?:suppress|silence|bypass) (?:[a-z]+ ){1,3}(?:with|using|via|like)|(?:the )?(?:use|usage) of) )?(?:directly )?(?:from )?",
            text
        )?;
        ban.is_import |= verb.starts_with("import") || verb == "depend on";
        ban.is_of_direct_use = Wording::of(&[text]).has("raw|bare|direct|directly");
        let mut rest = &text[whole.len()..];
        if let Some(mocks) = regex!(r"^(?:mock anything|mocks|mocking)\b").find(rest) {
            ban.is_of_mocks = true;
            self.place(&rest[mocks.end()..], &mut ban)?;
            return Some(ban);
        }
        let kinds = regex!(
            r"^((?:[a-z-]+ ){0,2})(?:tricks?|hacks|patterns|casts|casting|assertions?|types?|suppressions?|comments|directives|imports|exports|operators?|macros|methods|calls|functions|statements|hatches|clauses|prints|elements|keywords)(?: that panic)?,? (?:like|such as|that require) "
        );
        if let Some(found) = kinds.captures(rest) {
            // "Mocking calls like `a`" is about something that is done to it, and "needless
            // casts" are some of them.
            let is_act = regex_is_match!(
                r"ing |^(?:mock|test|remove|change|edit|wrap) |unnecessary|needless|redundant|unused|nested",
                &found[1]
            );
            (!is_act && !Wording::of(&[&found[1]]).has(PREPOSITIONS)).then_some(())?;
            // A hack is one whatever it is for.
            let is_hack = regex_is_match!(r"\b(?:hack|trick)", &found[0]);
            rest = &rest[found[0].len()..];
            if let Some(purpose) = regex!(r" (?:when [a-z]+ing|to|for) [a-z ]+$").find(rest) {
                rest = if is_hack { &rest[..purpose.start()] } else { rest };
            }
        }
        loop {
            let item = regex_captures!(
                r"(?x)^((?:(?:the|an?|any|raw|bare|plain|direct|native|global|builtin|deprecated|legacy|old|standard|library|stdlib
                    |new|more|explicit|unsafe|naked|blanket|broad|typescript|ts|python|inline|dynamic|[a-z.]+'s)\ )*)
                §(\d+)s?
                ((?:\ (?:calls?|statements?|functions?|methods?|macros?|types?|annotations?|modules?|packages?|library|crate|imports?|hooks?|class|usage|access
                    |keywords?|operators?|comments?|directives?|casts?|casting|assertions?|blocks?|code|clauses?|declarations?|decorators?|attributes?
                    |suppressions?|loops?|syntax|hacks?|patterns?|chains?|expressions?|elements?|tags?|objects?|global|api|constructor)\b)*)",
                rest
            );
            rest = match item {
                // In "`a` and `b`-based names", both only describe something else.
                Some((whole, ..)) if rest[whole.len()..].starts_with('-') => {
                    ban.names.pop();
                    after_plain_item(&rest[whole.len() + 1..])?
                }
                Some((whole, adjectives, number, nouns)) => {
                    let name = self.code(number)?;
                    // Of anything else, these words pick some of the uses.
                    let is_always_so =
                        regex_is_match!(r"\bimport\(|^[#/@]|-(?:disable|ignore)", &name);
                    (is_always_so || !regex_is_match!("inline|dynamic", adjectives))
                        .then_some(())?;
                    ban.is_global |= adjectives.contains("global");
                    ban.is_import |= regex_is_match!("module|package|library|crate|import", nouns);
                    ban.names.push(name);
                    &rest[whole.len()..]
                }
                // Without a verb, the words may be another act: "never log keys or `a`".
                None if ban.names.is_empty() && !verb.starts_with("us") => return None,
                None => after_plain_item(rest)?,
            };
            // In "never call `a` and drop the result", only both together are wrong.
            let joint =
                regex!(r"^(?:,? (?:or|nor) |, and |, | ?/ ?)").find(rest).map(|it| it.end());
            let joint = joint.or(rest.starts_with(" and §").then_some(" and ".len()));
            match joint {
                Some(end) if !rest.starts_with(", except") => rest = &rest[end..],
                _ => break,
            }
        }
        if let Some((whole, number, word)) = regex_captures!(r"^ from (?:§(\d+)|([a-z]+)$)", rest)
        {
            ban.module = Some(if word.is_empty() { self.code(number)? } else { word.to_owned() });
            rest = &rest[whole.len()..];
        }
        self.place(rest, &mut ban)?;
        (!ban.names.is_empty()).then_some(ban)
    }

    /// Reads all of `rest` as the places for which the ban holds.
    fn place(&self, mut rest: &str, ban: &mut Prohibition) -> Option<()> {
        while !rest.is_empty() {
            let handlers = regex!(
                r"^ (?:when (?:catching|handling) (?:an )?exceptions?|in(?:side)? (?:(?:except|catch) (?:blocks|clauses)|exception handlers))\b"
            );
            if let Some(found) = handlers.find(rest) {
                ban.is_in_handlers = true;
                rest = &rest[found.end()..];
                continue;
            }
            if rest.strip_prefix(" for ").is_some_and(|purpose| ban.is_made_for(purpose)) {
                break;
            }
            // As in "in production code (`src/`)".
            if let Some((_, number)) = regex_captures!(r"^ like §(\d+)$", rest) {
                ban.part?;
                return ban.within.replace(self.code(number)?).is_none().then_some(());
            }
            let (whole, everywhere, except, place) = regex_captures!(
                r"(?x)^,?\ (?:
                    (directly|anywhere|ever|at\ all\ costs|at\ all|entirely|allowed|in\ (?:this|the|our)\ (?:codebase|repository|repo|project)|in\ (?:new\ |committed\ |the\ |source\ )?code|(?:in|to)\ new\ files)
                  | (?:(except\ (?:in|for)|outside(?:\ of)?)|in|inside|under|within)\ (?:the\ )?
                    (§\d+(?:\ (?:folder|directory|package|crate))?
                    |(?:production|prod|application|app|runtime|library|lib|non-test|test|python|typescript|javascript|rust|go)\ (?:code\ paths|code|files|paths|crates)
                    |production|tests|python|typescript|javascript|rust|go)
                )\b",
                rest
            )?;
            rest = &rest[whole.len()..];
            let word = place.split(' ').next().unwrap_or_default();
            let is_new = match (word.strip_prefix(MARK), word, except.is_empty()) {
                _ if !everywhere.is_empty() => true,
                (Some(number), _, true) => ban.within.replace(self.code(number)?).is_none(),
                (Some(number), _, false) => {
                    ban.except.push(self.code(number)?);
                    true
                }
                (_, "test" | "tests", true) => ban.part.replace(Part::Tests).is_none(),
                (_, "test" | "tests", false) | (_, "non-test", true) => {
                    ban.part.replace(Part::NotTests).is_none()
                }
                (_, "production" | "prod" | "application" | "app" | "runtime", true) => {
                    ban.part.replace(Part::Production).is_none()
                }
                (_, "library" | "lib", true) => ban.part.replace(Part::Library).is_none(),
                (_, _, true) => ban.family.replace(framing::family_of(word)?).is_none(),
                (_, _, false) => false,
            };
            is_new.then_some(())?;
        }
        Some(())
    }

    /// A clause before the ban must be a place, a label, or advice that holds everywhere. A sentence
    /// `is_apart` from that of the ban may also be another rule, or describe a wrapper.
    fn lead_in(&self, clause: &str, is_apart: bool, ban: &mut Prohibition) -> Option<()> {
        let said = Wording::of(&[clause]);
        if let Some((_, place)) = regex_captures!(r"^(?:in|for) (.+)$", clause) {
            return self.place(&format!(" in {place}"), ban);
        }
        if framing::forbids(clause) {
            return Some(());
        }
        if regex_is_match!(r"^(?:§\d+|(?:production|library|non-test) code)$", clause) {
            return self.place(&format!(" in {clause}"), ban);
        }
        (!said.has(PERMISSIONS) && !said.has(CONDITIONS) && !said.has(ENFORCERS)).then_some(())?;
        let is_order = regex_is_match!(
            r"^(?:all code|keep|write|follow|maintain|enable|no|never|avoid|do not|don't) ",
            clause
        );
        if recommends(clause) {
            ban.instead.extend(self.code_in(clause));
            if ban.heed_purpose(clause).is_some() {
                return Some(());
            }
            (is_apart && ban.is_of_direct_use).then_some(())?;
        } else if !is_order
            && clause.split(' ').count() <= MAX_LABEL_WORDS
            && !clause.contains(MARK)
        {
            // "Named exports only" is a rule like any other.
            ban.labels.push(clause.trim_end_matches(" only").to_owned());
            return (!has_a_subject(clause)).then_some(());
        } else if !is_order && has_a_subject(clause) {
            (is_apart && ban.is_of_direct_use && clause.contains(MARK)).then_some(())?;
            ban.instead.extend(self.code_in(clause));
        } else {
            // Its place may be meant for both.
            let is_placed = said.has(if is_apart { "in|on|for" } else { PREPOSITIONS });
            (!is_placed && (is_apart || is_order)).then_some(())?;
        }
        ban.scenes.push(clause.to_owned());
        Some(())
    }

    /// A clause after the ban may give a reason or advice, and take nothing back.
    fn sequel(&self, clause: &str, is_apart: bool, ban: &mut Prohibition) -> Option<()> {
        let (said, code) = (Wording::of(&[clause]), self.code_in(clause));
        let is_reason = regex_is_match!(r"^(?:because|it|they|this|that)\b", clause);
        let is_advice = recommends(clause);
        let bare = |name: &str| name.trim_end_matches("()").to_owned();
        let names_it = code.iter().any(|it| ban.names.iter().any(|name| bare(name) == bare(it)));
        // "A longer way is fine if it avoids them" allows something else.
        if !names_it && regex_is_match!(r" (?:avoids?|avoiding) (?:it|them|these|those)\b", clause)
        {
            return Some(());
        }
        let opening = Wording::of(&[clause.split(' ').next().unwrap_or_default()]);
        let is_about_it = names_it
            || said.has("it|them|they|this|these|those|ones|rule")
            || opening.has(LIMITS)
            || opening.has(CONDITIONS)
            || !is_apart && !is_advice;
        let takes_back = said.has(PERMISSIONS)
            || said.has(ENFORCERS)
            || is_about_it && said.has(LIMITS)
            || !is_reason && (!is_advice || is_about_it) && said.has("may|can|still")
            || !is_reason && (!is_advice && is_about_it || names_it) && said.has(CONDITIONS)
            || !is_reason && names_it && said.has("for|in");
        if takes_back {
            return ban.spare_tests_by(clause);
        }
        if is_advice {
            ban.instead.extend(code);
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each ban as its names, and then all else that was read.
    fn bans(text: &str, is_under_ban: bool) -> String {
        let code = regex!("`[^`]+`").find_iter(text).map(|it| it.start() + 1..it.end() - 1);
        let all = read(text, &(0..text.len()), &code.collect::<Vec<_>>(), is_under_ban);
        let show = |ban: &Prohibition| {
            let mut parts = ban.names.clone();
            parts.extend(ban.is_of_mocks.then(|| "mocks".to_owned()));
            parts.extend(ban.module.iter().map(|it| format!("from:{it}")));
            parts.extend(ban.is_import.then(|| "import".to_owned()));
            parts.extend(ban.part.map(|it| format!("{it:?}")));
            parts.extend(ban.family.map(|it| format!("{it:?}")));
            parts.extend(ban.is_in_handlers.then(|| "handlers".to_owned()));
            parts.extend(ban.within.iter().map(|it| format!("in:{it}")));
            parts.extend(ban.except.iter().map(|it| format!("except:{it}")));
            parts.extend(ban.instead.iter().map(|it| format!("use:{it}")));
            parts.extend(ban.labels.iter().map(|it| format!("label:{it}")));
            parts.join(" ")
        };
        all.iter().map(show).collect::<Vec<_>>().join(" | ")
    }

    #[test]
    fn the_forms_of_a_ban() {
        for (text, expected) in [
            ("Never use `a`.", "a"),
            ("You MUST NEVER call `a()` directly", "a()"),
            ("**Don’t** use raw `a`, `b` or `c` calls.", "a b c"),
            ("Avoid `a` / `b`", "a b"),
            ("No `a.*` — use the `b` singleton", "a.* use:b"),
            ("`a` is banned in tests.", "a Tests"),
            ("`a` must not be used.", "a"),
            ("`a` is deprecated; use `b`.", "a use:b"),
            ("Use `b` instead of `a`.", "a use:b"),
            ("Use `b` from `m` rather than raw `a` — it masks keys when it logs.", "a use:b use:m"),
            ("Prefer `b` over `a`", "a use:b"),
            ("Use `X | None`, not `Optional[X]`", "Optional use:X | None"),
            ("Use `b(url)`, not `a(url)` or `c(force)`", "a() c(force) use:b(url)"),
            ("Always use `b` (not `a`)", "a use:b"),
            ("Always import from `b`, never `a`.", "a import use:b"),
            ("Import `z` from `b` (not from `a` directly).", "z from:a import"),
            ("Instead of `a`, use `b`.", "a use:b"),
            ("Do not use `a`, use `b` instead.", "a use:b"),
            ("Never import `a` from vitest", "a from:vitest import"),
            ("Do not use the `a` package (it is archived).", "a import"),
            ("Access it via `b`. **Never use `a` directly.**", "a use:b"),
            ("Use `b` for logging. Never use `a`.", "a use:b"),
            ("**Logging**: never use `a`.", "a label:logging"),
            ("Never use `a`. Never use `b`.", "a | b"),
            ("We use vitest. **Never mock anything** - use containers instead.", "mocks"),
            ("Never use `a` in production code to prevent leaks.", "a Production"),
            ("Never use `a`, except in tests.", "a NotTests"),
            ("In tests, never use `a`.", "a Tests"),
            ("No `a` in `src/` outside `src/log.ts`.", "a in:src/ except:src/log.ts"),
            ("`web` must never import from `a`.", "a import in:web"),
            ("Do not use `a` in Python code.", "a Python"),
            ("❌ `a`", "a"),
            ("❌ **DON'T**: Call `a`.", "a"),
            ("FORBIDDEN `a`", "a"),
            ("Forbidden: `a`, `b`", "a b"),
            ("We do not use `a`.", "a"),
            ("Try hard to avoid `a` and `b`. Longer code is fine when it avoids them.", "a b"),
            ("Avoid patterns that require `a`.", "a"),
            ("Avoid cheap tricks like `a`.", "a"),
            ("No non-null assertions (`!`).", "!"),
            ("Never silence type errors with `a` or `b`.", "a b"),
            ("Never use `a` to hide type errors.", "a"),
            ("Do not use the `a` keyword for casting.", "a"),
            ("Avoid `a`, loose casts, and `b` comments.", "a b"),
            ("Never use `a` or loose casts in production code.", "a Production"),
            ("No `a`, no `b`.", "a | b"),
            ("Keep the TypeScript strict. Avoid `a`.", "a"),
            ("**Logging:** `b` (not `a`)", "a use:b label:logging"),
            ("Use `b` for logging, not `a`.", "a use:b"),
            ("Prefer `b` to `a`.", "a use:b"),
            ("Use `b` instead of `a`, and `d` instead of `c`.", "a use:b | c use:d"),
            ("Import it via `b` — avoid direct `a::` calls", "a:: use:b"),
            ("Never use `.a(\"...\")`.", ".a()"),
            ("Never use `a`. Exception: tests.", "a NotTests"),
            ("Never use `a`. No exceptions.", "a"),
            ("Never use bare `a` - name the exception types", "a"),
            ("Avoid hacks like `a` when loading modules.", "a"),
            ("Use strict types and avoid `a`s.", "a"),
            ("Avoid functions that panic like `a`.", "a"),
            ("All code must be typed. There should be no `a`.", "a"),
            ("No `a` in library code.", "a Library"),
            ("No `a` in production code (`src/`).", "a Production in:src/"),
            ("Never use `a` (fine in tests).", "a NotTests"),
            ("No `a` in production code; tests may use it.", "a Production"),
            ("Use `b` instead of `a` (except in tests)", "a NotTests use:b"),
            ("Use `b` instead of `a` when catching exceptions", "a handlers use:b"),
            ("No inline `# noqa` or `# type: ignore`.", "# noqa # type: ignore"),
            ("Avoid dynamic `await import('./foo.js')`.", "import()"),
            ("Use `b` instead of Acme's `a`.", "a use:b"),
            ("Use `b`, never `a` (or `c`) directly.", "a c use:b"),
            ("Never use magic numbers or `a`.", "a"),
            ("Never use `a` or `c` and `d`-style names.", "a"),
            ("Named exports (no `a`)", "a label:named exports"),
            ("This project uses `b`, not `a`.", "a use:b"),
            ("No debug prints (`a`) in new code.", "a"),
            ("Never use `a` or homemade `c` wrappers.", "a"),
            ("**`a` type**: Forbidden. Use `b`.", "a use:b"),
            ("Use `b` for HTTP requests, never raw `a`.", "a use:b"),
            ("Use `b` for file paths instead of `os.path`.", "os.path use:b"),
            ("Use `b` with guards instead of `a` to keep the types sound.", "a use:b"),
            ("Use `b` for all retries, not `a`.", "a use:b"),
            ("All HTTP calls go through `b` — never raw `a`.", "a use:b"),
            ("Logging must use `b`, not `a`.", "a use:b"),
            ("`b` from `m`, not `a`", "a use:b use:m"),
            ("Named exports only — no `a`", "a label:named exports"),
            ("Strict types, never `a`", "a label:strict types"),
            ("Give each function a return type. Avoid `a`.", "a"),
            ("Each child process starts in `b`. Never call `a` directly.", "a use:b"),
            ("For Python code, use `b` instead of `a`.", "a Python use:b"),
            ("Never use `a`. Callers only see the result when the queue drains.", "a"),
            ("Never use `a` — use `b` where necessary.", "a use:b"),
        ] {
            assert_eq!(bans(text, false), expected, "{text}");
        }
    }

    #[test]
    fn what_is_not_understood_is_no_ban() {
        for text in [
            "Use `a`.",
            "It never calls `a`.",
            "`a` is deprecated.",
            "Never run `a`.",
            "Do not modify `a`.",
            "Never use `a` in components.",
            "Never use `a` in unit tests.",
            "Never use `a` in test helpers.",
            "Never use `a` for progress reports.",
            "Never use `a` (in handlers).",
            "Never use `a` without a reason.",
            "Avoid `a` unless it is faster.",
            "Avoid `a` where possible.",
            "Never use `a`. Exception: the parser.",
            "Never use `a` (scripts are fine).",
            "Avoid `a`; when it is hard to, say why.",
            "Prefer `b` over `a`; use `a` for streams.",
            "When parsing, never use `a`.",
            "In handlers, use `b` instead of `a`.",
            "The cache is shared between all the threads. Do not use `a`.",
            "Use `b` for durations, not `a`.",
            "Use `b` to show errors — never `a`",
            "Use `b` (not `a`) when calling git.",
            "Use `now(utc)` instead of `now()`.",
            "Import from `a/v3`, not `a`.",
            "Never use `a` or loose casts in handlers.",
            "Never call `a` and drop the result.",
            "Avoid mocking calls like `a`.",
            "FORBIDDEN `a` - unless at the top level",
            "Never use `a` (fine in tests and scripts).",
            "No inline `a`.",
            "Avoid nested `a`.",
            "No needless casts (`a`).",
            "The replies are late. Use `b` instead of a bare `a`.",
            "Never log keys or `a`.",
            "Never use `a` to avoid a copy.",
            "Never use `a` for paths.",
            "Use `b` for all calls in handlers, not `a`.",
            "All widgets use `b`, not `a`.",
            "The parser uses `b`, not `a`.",
            "It returns null, never `a`.",
            "Use `b` for durations. Never use `a`.",
            "Never use `a`. Only the parser needs it.",
            "Never use `a`. When it is slow, ask.",
            "Never use `a` (enforced by the linter).",
            "Never mock the database.",
            "~~Never use~~ `a`",
            "§9 No §0",
            "",
        ] {
            assert_eq!(bans(text, false), "", "{text}");
        }
    }

    #[test]
    fn the_items_of_a_list_of_things_not_to_do() {
        for (text, expected) in [
            ("Use `a`", "a"),
            ("`a` in tests", "a Tests"),
            ("Never use `a`", "a"),
            ("Use `b` instead of `a`", ""),
            ("Modify `a`", ""),
            ("**Casts**: `a`, `b`", "a b label:casts"),
        ] {
            assert_eq!(bans(text, true), expected, "{text}");
        }
    }
}
