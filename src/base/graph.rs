//! Strongly connected components of graphs whose nodes are numbers.

use petgraph::adj::UnweightedList;
use petgraph::algo::TarjanScc;

use super::index::Id;

/// The components that `roots` reach among `count` nodes, each after those that it leads to.
pub fn components<I: Id, Successors: IntoIterator<Item = I>>(
    count: usize,
    roots: impl IntoIterator<Item = I>,
    mut successors: impl FnMut(I) -> Successors,
) -> Vec<Vec<I>> {
    // An extra node, which the search visits first, leads to the roots. So it ends the part that they reach.
    let edge = |to: I| (to.index() as u32 + 1, ());
    let mut graph = UnweightedList::<u32>::with_capacity(count + 1);
    graph.add_node_from_edges(roots.into_iter().map(edge));
    for node in 0..count {
        graph.add_node_from_edges(successors(I::new(node)).into_iter().map(edge));
    }
    let (mut found, mut is_done) = (Vec::new(), false);
    TarjanScc::new().run(&graph, |members| {
        is_done |= members == [0];
        if !is_done {
            found.push(members.iter().map(|&member| I::new(member as usize - 1)).collect());
        }
    });
    found
}

/// The components of all nodes, each after those that have an edge to it, and otherwise in the order of the nodes.
pub fn ordered_components(count: usize, has_edge: impl Fn(usize, usize) -> bool) -> Vec<Vec<usize>> {
    let mut left = components(count, 0..count, |to| (0..count).filter(|&from| has_edge(from, to)).collect::<Vec<_>>());
    left.iter_mut().for_each(|members| members.sort_unstable());
    left.sort_unstable();
    let leads_to = |a: &[usize], b: &[usize]| a != b && a.iter().any(|&from| b.iter().any(|&to| has_edge(from, to)));
    let mut ordered = Vec::new();
    while let Some(free) = left.iter().position(|next| !left.iter().any(|other| leads_to(other, next))) {
        ordered.push(left.remove(free));
    }
    ordered
}

#[cfg(test)]
mod tests {
    use super::*;

    const EDGES: [(usize, usize); 5] = [(0, 2), (2, 3), (3, 2), (3, 1), (4, 0)];

    #[test]
    fn components_follow_those_that_they_reach() {
        let successors = |node| EDGES.into_iter().filter(move |edge| edge.0 == node).map(|edge| edge.1);
        let mut found = components(5, [0], successors);
        found.iter_mut().for_each(|members| members.sort_unstable());
        assert_eq!(found, [vec![1], vec![2, 3], vec![0]]);
    }

    #[test]
    fn ordered_components_follow_those_that_reach_them() {
        let found = ordered_components(6, |from, to| EDGES.contains(&(from, to)));
        assert_eq!(found, [vec![4], vec![0], vec![2, 3], vec![1], vec![5]]);
    }
}
