//! Finds every import that lies on a cycle, with a shortest cycle through it.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet, VecDeque};

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rayon::prelude::*;

use super::Breach;
use super::boundary::{Boundary, Siblings};
use super::graph::{Graph, Link};
use crate::repo::imports::Family;
use crate::source::path;

/// A link between two nodes, which are files or parts.
#[derive(Clone, Copy)]
struct Edge<'g> {
    from: usize,
    to: usize,
    link: Link<'g>,
}

pub(super) fn of_files<'g>(graph: &'g Graph<'_>) -> Vec<Breach<'g>> {
    let edge = |link: Link<'g>| {
        let to = link.to?;
        let counts = match graph.family(link.from)? {
            // The compiler refuses cycles, so an apparent one joins files that are never built together.
            Family::Go => false,
            // A module and its submodules are one unit, and use each other freely.
            Family::Rust => !is_rust_submodule(graph.path(link.from), graph.path(to)),
            Family::JavaScript | Family::Python => true,
        };
        counts.then_some(Edge { from: link.from, to, link })
    };
    let edges: Vec<_> = graph.all_links().filter_map(edge).collect();
    find(graph, graph.entries().len(), &edges, &|file| graph.path(file).to_string())
}

pub(super) fn of_parts<'g>(graph: &'g Graph<'_>, parts: &Siblings<'_>) -> Vec<Breach<'g>> {
    let edge = |link: Link<'g>| {
        let (from, to) = (parts.side(link.from)?, parts.side(link.to?)?);
        (from != to && graph.is_importer(link.from)).then_some(Edge { from, to, link })
    };
    let edges: Vec<_> = graph.all_links().filter_map(edge).collect();
    find(graph, parts.names.len(), &edges, &|part| parts.names[part].to_owned())
}

fn is_rust_submodule(file: &str, of: &str) -> bool {
    let folder = match path::file_name(of) {
        "mod.rs" | "lib.rs" | "main.rs" => path::parent(of),
        _ => of.trim_end_matches(".rs"),
    };
    path::is_within(file, folder)
}

fn find<'g>(
    graph: &Graph<'_>,
    nodes: usize,
    edges: &[Edge<'g>],
    name: &(dyn Fn(usize) -> String + Sync),
) -> Vec<Breach<'g>> {
    let (mut out, mut into) = (vec![Vec::new(); nodes], vec![Vec::new(); nodes]);
    let mut pairs = HashSet::new();
    for &edge in edges {
        out[edge.from].push(edge);
        if pairs.insert((edge.from, edge.to)) {
            into[edge.to].push(edge);
        }
    }
    let components = components(&into);
    let breaches_of = |node: usize| {
        let is_within = |other: usize| components[other] == components[node];
        let cyclic: Vec<_> = out[node]
            .iter()
            .filter(|edge| is_within(edge.to) && graph.is_importer(edge.link.from))
            .collect();
        // For each node of the component, the first edge of a shortest way back.
        let mut back = HashMap::new();
        let mut pending: VecDeque<_> = cyclic.first().map(|_| node).into_iter().collect();
        while let Some(reached) = pending.pop_front() {
            for edge in
                into[reached].iter().filter(|edge| edge.from != node && is_within(edge.from))
            {
                if let Entry::Vacant(slot) = back.entry(edge.from) {
                    slot.insert(edge);
                    pending.push_back(edge.from);
                }
            }
        }
        cyclic.into_iter().map(move |first| {
            let cycle = std::iter::successors(Some(first), |edge| back.get(&edge.to).copied());
            Breach {
                chain: cycle.map(|edge| edge.link).collect(),
                to: graph.destination(&first.link),
                reason: format!("`{}` leads back to `{}`", name(first.to), name(node)),
            }
        })
    };
    (0..nodes).into_par_iter().flat_map_iter(breaches_of).collect()
}

/// Each node's strongly connected component. Unlike `tarjan_scc`, this does not recurse.
fn components(into: &[Vec<Edge<'_>>]) -> Vec<usize> {
    let mut graph = DiGraph::<(), (), usize>::default();
    for _ in into {
        graph.add_node(());
    }
    for edge in into.iter().flatten() {
        graph.add_edge(NodeIndex::new(edge.from), NodeIndex::new(edge.to), ());
    }
    let mut components = vec![0; into.len()];
    for (component, members) in kosaraju_scc(&graph).into_iter().enumerate() {
        members.into_iter().for_each(|node| components[node.index()] = component);
    }
    components
}
