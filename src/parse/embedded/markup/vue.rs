//! Vue's components, directives, `{{ }}` and `v-bind()`.

use lazy_regex::{regex, regex_is_match};

use super::{Attribute, Reader};
use crate::parse::embedded::braces;
use crate::parse::embedded::part::{Part, TemplateName};
use crate::parse::grammar::Language;
use crate::source::Span;
use crate::source::words::is_listed;

/// The tags of HTML, SVG and Vue itself, which no component of the same name replaces.
const ELEMENTS: &str = "a abbr address animate area article aside audio b base bdi bdo blockquote \
    body br button canvas caption circle cite clipPath code col colgroup component data datalist dd \
    defs del desc details dfn dialog div dl dt ellipse em embed fieldset figcaption figure filter \
    footer foreignObject form g h1 h2 h3 h4 h5 h6 head header hgroup hr html i iframe image img input \
    ins kbd label legend li line linearGradient link main map mark marker mask math menu meta \
    metadata meter nav noscript object ol optgroup option output p param path pattern picture polygon \
    polyline pre progress q radialGradient rect rp rt ruby s samp script search section select set \
    slot small source span stop strong style sub summary sup svg switch symbol table tbody td \
    template text textPath textarea tfoot th thead time title tr track tspan u ul use var video view \
    wbr";

impl Reader<'_> {
    /// Takes the tag at `start` if it may be a component's. `<my-button>` is also `MyButton`.
    pub(super) fn vue_component(&mut self, start: usize, tag: &str) {
        if !is_listed(ELEMENTS, tag) {
            let first = tag.split('.').next().unwrap_or(tag);
            let spellings = vec![camel_case(&format!("-{first}")), camel_case(first)];
            self.layout.names.push(TemplateName { span: start..start + tag.len(), spellings });
        }
    }

    /// Takes the code of an attribute, and says whether its value is any.
    pub(super) fn vue_directive(&mut self, attribute: &Attribute<'_>) -> bool {
        let (name, mut span) = (attribute.name, attribute.value.clone());
        let Some(parts) = regex!(r"\A(?:(v-[\w-]+):?|([:@.#]))(?:\[(.*)\]|([^.]*))").captures(name)
        else {
            return false;
        };
        let place = |index| {
            let part = parts.get(index).filter(|part| !part.is_empty())?;
            Some(attribute.start + part.start()..attribute.start + part.end())
        };
        let kind = parts.get(1).or(parts.get(2)).map_or("", |kind| kind.as_str());
        let is_shorthand = matches!(kind, ":" | "." | "v-bind") && !attribute.has_value;
        let shorthand = place(4).filter(|_| is_shorthand);
        self.layout.shorthands.extend(shorthand.clone());
        // `v-my-focus` is `vMyFocus`.
        for span in place(1).into_iter().chain(shorthand) {
            let spellings = vec![camel_case(&self.text[span.clone()])];
            self.layout.names.push(TemplateName { span, spellings });
        }
        if let Some(argument) = place(3) {
            self.vue_code(argument, false);
        }
        if self.text[span.clone()].trim().is_empty() {
            return false;
        }
        if matches!(kind, "#" | "v-slot") {
            self.pattern(span);
            return true;
        }
        if kind == "v-for"
            && let Some(keyword) = regex!(r"[\s)](?:in|of)\s").find(&self.text[span.clone()])
        {
            self.pattern(span.start..span.start + keyword.start());
            span.start += keyword.end();
        }
        self.vue_code(span, matches!(kind, "@" | "v-on"));
        true
    }

    /// Takes the code of each `v-bind()` in a style, and gives the masks for those in quotes.
    pub(super) fn style_bindings(&mut self, style: &Span) -> Vec<(Span, &'static str)> {
        let (text, mut at, mut masks) = (&self.text[..style.end], style.start, Vec::new());
        let lead = regex!(r"/\*(?s:.*?)(?:\*/|\z)|(?m:^|\s)//.*|\bv-bind\s*\(");
        while let Some(found) = lead.find_at(text, at) {
            at = found.end();
            if !found.as_str().starts_with('v') {
                continue;
            }
            let mut steps = braces::steps(text, at);
            let Some(close) = steps.find(|step| step.byte == b')' && step.is_outermost()) else {
                break;
            };
            let quoted =
                regex!(r#"\A\s*(?:"([^"]*)"|'([^']*)')\s*\z"#).captures(&text[at..close.at]);
            match quoted.and_then(|quoted| quoted.get(1).or(quoted.get(2))) {
                Some(code) => {
                    masks.push((at..close.at, "_"));
                    self.expression(at + code.start()..at + code.end());
                }
                None => self.expression(at..close.at),
            }
            at = close.at;
        }
        masks
    }

    pub(super) fn mustache(&mut self) {
        let start = self.at + 2;
        match self.text[start..].find("}}") {
            Some(len) => {
                self.vue_code(start..start + len, false);
                self.at = start + len + 2;
            }
            None => self.leave_open(),
        }
    }

    fn vue_code(&mut self, span: Span, is_handler: bool) {
        // Vue decodes entities before it parses.
        if regex_is_match!(r"&(?:amp|lt|gt|quot|apos|#\w+);", &self.text[span.clone()]) {
            self.template.unread.push((Language::Html, span));
        } else if is_handler {
            self.template.parts.push(Part::statements(Language::Html, span));
        } else {
            self.expression(span);
        }
    }
}

fn camel_case(name: &str) -> String {
    let mut words = name.split('-');
    let mut joined = words.next().unwrap_or_default().to_owned();
    for mut letters in words.map(str::chars) {
        joined.extend(letters.next().map(|first| first.to_ascii_uppercase()));
        joined.extend(letters);
    }
    joined
}
