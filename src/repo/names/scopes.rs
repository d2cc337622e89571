//! Finds the declarations that a name means at some place in a file.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::declarations::{BlockKind, Reach};
use super::route::{Route, Space, Start};
use crate::repo::imports::Family;
use crate::source::Span;

/// How many declarations one look-up may follow. Aliases can name each other.
const MAX_STEPS: usize = 64;

pub(super) struct Block<'a> {
    pub(super) span: Span,
    pub(super) kind: BlockKind,
    /// That of an inline module.
    pub(super) name: &'a str,
}

/// A path whose first name is looked up at the offset `at`.
#[derive(Clone)]
pub(super) struct Path<'a> {
    pub(super) names: Vec<&'a str>,
    pub(super) at: usize,
}

#[derive(Clone)]
pub(super) enum Meaning<'a> {
    Definition,
    Import(Route),
    /// Another name for a path, as by `use` or by destructuring.
    Alias(Path<'a>),
    /// A variable whose value is a path. That is the use, so only members are followed.
    Copy(Path<'a>),
}

pub(super) struct Declaration<'a> {
    pub(super) name: &'a str,
    pub(super) start: usize,
    pub(super) reach: Reach,
    pub(super) space: Space,
    pub(super) meaning: Meaning<'a>,
    pub(super) is_public: bool,
    /// Python binds the name only once this has been evaluated.
    pub(super) value: Span,
}

impl<'a> Declaration<'a> {
    pub(super) fn new(name: &'a str, start: usize, reach: Reach, space: Space) -> Self {
        let (meaning, value) = (Meaning::Definition, 0..0);
        Self { name, start, reach, space, meaning, is_public: false, value }
    }
}

pub(super) struct Placed<'a> {
    pub(super) declaration: Declaration<'a>,
    region: Span,
    /// The innermost block at its name, and the function, class or module of its region.
    block: usize,
    frame: usize,
    /// The namesake before it whose region holds its own.
    outer: Option<usize>,
}

/// A route, and whether it holds only for the members of the name.
pub(super) type Lead = (Route, bool);

pub(super) struct Scopes<'a> {
    family: Family,
    /// Outer ones first, from the file on.
    blocks: Vec<Block<'a>>,
    parents: Vec<usize>,
    /// For each block, the innermost that is not plain, and the innermost module.
    frames: Vec<usize>,
    modules: Vec<usize>,
    by_name: HashMap<&'a str, Vec<Placed<'a>>>,
    /// By module, each glob's number and its block.
    globs: HashMap<usize, Vec<(usize, usize)>>,
}

impl<'a> Scopes<'a> {
    /// `globs` are the offsets of the imports of everything.
    pub(super) fn new(family: Family, mut blocks: Vec<Block<'a>>, globs: &[usize]) -> Self {
        blocks.push(Block { span: 0..usize::MAX, kind: BlockKind::Module, name: "" });
        blocks.sort_by_key(|block| (block.span.start, Reverse(block.span.end)));
        let (mut parents, mut frames, mut modules) = (vec![0], vec![0], vec![0]);
        for (index, block) in blocks.iter().enumerate().skip(1) {
            let mut parent = index - 1;
            while blocks[parent].span.end < block.span.end {
                parent = parents[parent];
            }
            parents.push(parent);
            frames.push(if block.kind == BlockKind::Plain { frames[parent] } else { index });
            modules.push(if block.kind == BlockKind::Module { index } else { modules[parent] });
        }
        let (by_name, by_module) = (HashMap::new(), HashMap::new());
        let mut scopes =
            Self { family, blocks, parents, frames, modules, by_name, globs: by_module };
        for (number, &at) in globs.iter().enumerate() {
            let block = scopes.block_at(at);
            scopes.globs.entry(scopes.modules[block]).or_default().push((number, block));
        }
        scopes
    }

    pub(super) fn declare(&mut self, declarations: impl IntoIterator<Item = Declaration<'a>>) {
        for declaration in declarations {
            let block = match &declaration.reach {
                Reach::Within(span) => self.block_at(span.start),
                _ => self.block_at(declaration.start),
            };
            let (span, frame) = (&self.blocks[block].span, self.frames[block]);
            let region = match &declaration.reach {
                Reach::Block => span.clone(),
                Reach::After(start) => *start..span.end,
                Reach::Function => self.blocks[frame].span.clone(),
                Reach::Within(span) => span.clone(),
            };
            let placed = Placed { declaration, region, block, frame, outer: None };
            self.by_name.entry(placed.declaration.name).or_default().push(placed);
        }
        for namesakes in self.by_name.values_mut() {
            namesakes.sort_by_key(|placed| {
                (placed.region.start, Reverse(placed.region.end), placed.declaration.start)
            });
            for index in 1..namesakes.len() {
                let mut outer = Some(index - 1);
                while let Some(other) = outer
                    && namesakes[other].region.end < namesakes[index].region.end
                {
                    outer = namesakes[other].outer;
                }
                namesakes[index].outer = outer;
            }
        }
    }

    fn block_at(&self, at: usize) -> usize {
        let mut index = self.blocks.partition_point(|block| block.span.start <= at) - 1;
        while index > 0 && self.blocks[index].span.end <= at {
            index = self.parents[index];
        }
        index
    }

    /// Tells the functions, classes and modules apart.
    pub(super) fn frame_at(&self, at: usize) -> usize {
        self.frames[self.block_at(at)]
    }

    /// The names of the inline modules around `at`.
    pub(super) fn modules_at(&self, at: usize) -> Vec<String> {
        let innermost = self.modules[self.block_at(at)];
        let around = std::iter::successors(Some(innermost), |&module| {
            Some(self.modules[self.parents[module]])
        });
        let around = around.take_while(|&module| module > 0).take(MAX_STEPS);
        let mut names: Vec<_> = around.map(|module| self.blocks[module].name.to_owned()).collect();
        names.reverse();
        names
    }

    /// Whether `at` lies directly in a module.
    pub(super) fn is_top(&self, at: usize) -> bool {
        let block = self.block_at(at);
        let block = if self.family == Family::Python { self.frames[block] } else { block };
        self.blocks[block].kind == BlockKind::Module
    }

    /// The path of a declaration that is in scope in a whole module.
    fn path_of(&self, placed: &Placed<'_>) -> Option<Vec<String>> {
        let frame = &self.blocks[placed.frame];
        (frame.kind == BlockKind::Module && frame.span == placed.region).then(|| {
            let mut path = self.modules_at(placed.declaration.start);
            path.push(placed.declaration.name.to_owned());
            path
        })
    }

    /// What each module is left with, by path.
    pub(super) fn members(&self) -> impl Iterator<Item = (Vec<String>, &Placed<'a>)> {
        let left = self.by_name.iter().flat_map(|(name, namesakes)| match self.family {
            Family::Python => self.visible(name, usize::MAX - 1, Space::Any, None),
            _ => namesakes.iter().collect(),
        });
        left.filter_map(|placed| Some((self.path_of(placed)?, placed)))
    }

    /// Where `name` leads at `at`. Nowhere for a parameter or a local.
    pub(super) fn leads(&self, name: &str, at: usize, space: Space) -> Vec<Lead> {
        self.of_name(name, at, space, None, &mut 0)
    }

    /// Where a path leads, whose last name is in `space`.
    pub(super) fn routes(&self, path: &Path<'_>, space: Space) -> Vec<Route> {
        own_routes(self.of_path(path, space, None, &mut 0))
    }

    pub(super) fn routes_of(&self, placed: &Placed<'_>) -> Vec<Route> {
        own_routes(self.of_declaration(placed, Space::Any, &mut 0))
    }

    /// The space of a path's first name.
    pub(super) fn space_of_first(&self, len: usize, last: Space) -> Space {
        if self.family == Family::Rust && len > 1 { Space::Type } else { last }
    }

    fn of_name(
        &self,
        name: &str,
        at: usize,
        space: Space,
        except: Option<usize>,
        steps: &mut usize,
    ) -> Vec<Lead> {
        if let Some(route) = self.keyword(name, at) {
            return vec![(route, false)];
        }
        let visible = self.visible(name, at, space, except);
        if visible.is_empty() {
            let globs = self.globs.get(&self.modules[self.block_at(at)]).into_iter().flatten();
            let holds = |block: usize| {
                let block = if self.family == Family::Python { self.frames[block] } else { block };
                self.blocks[block].span.contains(&at)
            };
            let globs = globs.filter(|glob| holds(glob.1)).map(|glob| glob.0).collect();
            return vec![(Route { start: Start::Unbound(globs), path: vec![name.into()] }, false)];
        }
        visible.into_iter().flat_map(|placed| self.of_declaration(placed, space, steps)).collect()
    }

    /// Rust's `crate`, `self` and `super`.
    fn keyword(&self, name: &str, at: usize) -> Option<Route> {
        match name {
            _ if self.family != Family::Rust => None,
            "crate" | "$crate" => Some(Route::module("crate")),
            "self" => Some(Route::defined(self.modules_at(at))),
            "super" => Some(Route::defined(self.modules_at(at)).then(&[name])),
            _ => None,
        }
    }

    fn of_declaration(&self, placed: &Placed<'_>, space: Space, steps: &mut usize) -> Vec<Lead> {
        *steps += 1;
        let own = || self.path_of(placed).map(|path| (Route::defined(path), false));
        let except = Some(placed.declaration.start);
        match &placed.declaration.meaning {
            Meaning::Import(route) => vec![(route.clone(), false)],
            Meaning::Alias(path) if *steps < MAX_STEPS => self.of_path(path, space, except, steps),
            Meaning::Copy(path) if *steps < MAX_STEPS => {
                let copied = self.of_path(path, space, except, steps).into_iter();
                copied.map(|(route, _)| (route, true)).chain(own()).collect()
            }
            _ => Vec::from_iter(own()),
        }
    }

    fn of_path(
        &self,
        path: &Path<'_>,
        space: Space,
        except: Option<usize>,
        steps: &mut usize,
    ) -> Vec<Lead> {
        let Some((first, rest)) = path.names.split_first() else { return Vec::new() };
        let space = self.space_of_first(path.names.len(), space);
        let leads = self.of_name(first, path.at, space, except, steps).into_iter();
        leads.map(|(route, is_copy)| (route.then(rest), is_copy && rest.is_empty())).collect()
    }

    /// The declarations in the innermost scope that has `name`, but for the one at `except`.
    pub(super) fn visible(
        &self,
        name: &str,
        at: usize,
        space: Space,
        except: Option<usize>,
    ) -> Vec<&Placed<'a>> {
        let Some(namesakes) = self.by_name.get(name) else { return Vec::new() };
        let last = namesakes.partition_point(|placed| placed.region.start <= at).checked_sub(1);
        let around = std::iter::successors(last, |&index| namesakes[index].outer);
        let module = &self.blocks[self.modules[self.block_at(at)]].span;
        let is_seen = |placed: &&Placed<'_>| {
            let declaration = &placed.declaration;
            // `use log::log` does not change what `log::` means.
            let is_own_crate = space == Space::Type
                && self.family == Family::Rust
                && matches!(&declaration.meaning, Meaning::Alias(path) if path.names.first() == Some(&name));
            placed.region.contains(&at)
                && declaration.space.meets(space)
                && (placed.region.start >= module.start || declaration.space == Space::Macro)
                && Some(declaration.start) != except
                && !is_own_crate
        };
        let mut around = around.map(|index| &namesakes[index]).filter(is_seen).peekable();
        while let Some(region) = around.peek().map(|placed| placed.region.clone()) {
            let same = std::iter::from_fn(|| around.next_if(|placed| placed.region == region));
            let mut found: Vec<_> = same.take(MAX_STEPS).collect();
            if self.family == Family::Python {
                found = self.reaching(found, at);
            } else if space != Space::Any
                && found.iter().any(|placed| placed.declaration.space == space)
            {
                // An import cannot tell its space, and would clash if it shared this one.
                found.retain(|placed| placed.declaration.space == space);
            }
            if !found.is_empty() {
                return found;
            }
        }
        Vec::new()
    }

    /// Those bindings of one Python scope, given last first, that may be in force at `at`.
    fn reaching<'p>(&self, bindings: Vec<&'p Placed<'a>>, at: usize) -> Vec<&'p Placed<'a>> {
        let (Some(first), here) = (bindings.first(), self.frame_at(at)) else { return bindings };
        let (frame, kind) = (first.frame, self.blocks[first.frame].kind);
        if first.region != self.blocks[frame].span {
            // A comprehension's variable is not yet bound in what it runs over.
            let is_bound = |placed: &&Placed<'_>| !placed.declaration.value.contains(&at);
            return bindings.into_iter().filter(is_bound).collect();
        }
        if kind == BlockKind::Class && frame != here {
            return Vec::new();
        }
        let is_deferred = frame != here && self.blocks[here].kind == BlockKind::Function;
        let mut reaching = Vec::new();
        for &placed in &bindings {
            let declaration = &placed.declaration;
            if is_deferred || declaration.value.end.max(declaration.start) <= at {
                reaching.push(placed);
                if self.blocks[placed.block].span.contains(&at) {
                    break;
                }
            }
        }
        // In a function a name is local throughout, and a loop may bring a later binding back.
        if reaching.is_empty() && kind == BlockKind::Function { bindings } else { reaching }
    }
}

fn own_routes(leads: Vec<Lead>) -> Vec<Route> {
    leads.into_iter().filter(|lead| !lead.1).map(|lead| lead.0).collect()
}
