//! The rule of SSA that each use of a value comes after its definition on every path. IR that breaks it has no meaning.

use petgraph::algo::dominators::simple_fast;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::FxHashMap;

use super::Line;
use super::tokens::Token;

/// The first line that uses a value too early. `labels` has the place of each block.
pub fn early_use<'a>(blocks: &[&'a [Line<'a>]], labels: &FxHashMap<&str, usize>) -> Option<&'a Line<'a>> {
    let lines = || {
        let of_block = |(block, lines): (usize, &&'a [Line<'a>])| {
            lines.iter().enumerate().map(move |(at, line)| (block, at, line))
        };
        blocks.iter().enumerate().flat_map(of_block)
    };
    let (mut graph, mut definitions) = (DiGraphMap::<usize, ()>::new(), FxHashMap::default());
    graph.add_node(0);
    for (block, at, line) in lines() {
        if let [Token::Local(name), Token::Mark('='), ..] = line.tokens[..] {
            definitions.insert(name, (block, at));
        }
        for pair in line.tokens.windows(2) {
            if let [Token::Word("label"), Token::Local(name)] = pair {
                graph.extend(labels.get(name).map(|&to| (block, to)));
            }
        }
    }
    let tree = simple_fast(&graph, 0);
    let is_early = |name: &str, (block, at): (usize, usize)| match (definitions.get(name), tree.dominators(block)) {
        (Some(&(home, defined)), Some(_)) if home == block => defined >= at,
        (Some(&(home, _)), Some(mut above)) => !above.any(|dominator| dominator == home),
        _ => false,
    };
    let breaks_rule = |&(block, at, line): &(usize, usize, &Line)| match line.tokens[..] {
        // A φ uses each value at the end of the block that it comes from.
        [_, Token::Mark('='), Token::Word("phi"), ref rest @ ..] => rest.windows(4).any(|entry| match *entry {
            [Token::Mark('['), Token::Local(name), Token::Mark(','), Token::Local(from)] => {
                labels.get(from).is_some_and(|&from| is_early(name, (from, usize::MAX)))
            }
            _ => false,
        }),
        // Debug information may name any value.
        [Token::Reference(_), ..] => false,
        _ if line.tokens.contains(&Token::Word("metadata")) => false,
        [_, Token::Mark('='), ref used @ ..] | ref used => {
            used.iter().any(|token| matches!(*token, Token::Local(name) if is_early(name, (block, at))))
        }
    };
    lines().find(breaks_rule).map(|(.., line)| line)
}
