//! The order in which a leaf's blocks are written.
//!
//! The edges that are taken most often become fall-throughs first, as in Pettis and Hansen's code positioning (1990). That
//! moves the rare arm of a branch out of the way, and puts the moves of a back edge before the loop's header.

use std::ops::RangeInclusive;

use super::allocate::Allocated;
use super::machine::Code;

/// Falling through spares a plain jump its instruction too, while a branch only loses its bubble.
const JUMP_WEIGHT: f32 = 1.25;
/// The instructions up to a jump through a table that each of its cases may end in a copy of.
const LONGEST_DISPATCH: usize = 20;
/// The share of a loop's iterations from which a block counts as part of its usual path.
const BUSY: f32 = 0.2;

/// Where a jump to each block should go: past it, if it is an edge that needed no moves.
pub fn final_targets(code: &Code, allocated: &Allocated) -> Vec<usize> {
    let mut entries = vec![0; code.blocks.len()];
    code.blocks.iter().flat_map(|block| &block.successors).for_each(|to| entries[*to] += 1);
    let follow = |mut index: usize| {
        while let ([to], 1, []) = (&code.blocks[index].successors[..], entries[index], &allocated.blocks[index][..]) {
            index = *to;
        }
        index
    };
    (0..code.blocks.len()).map(follow).collect()
}

/// The blocks that are their own targets, the entry first and the cold ones last.
pub fn of(code: &Code, targets: &[usize]) -> Vec<usize> {
    let blocks = &code.blocks;
    let written = || (0..blocks.len()).filter(|&index| targets[index] == index);
    let mut edges = Vec::new();
    for from in written().filter(|&from| blocks[from].table.is_none()) {
        for &first in blocks[from].successors.iter().rev() {
            let weight = match blocks[from].condition {
                Some(_) => blocks[first].frequency.min(blocks[from].frequency),
                None => JUMP_WEIGHT * blocks[from].frequency,
            };
            edges.push((weight, from, targets[first]));
        }
    }
    edges.sort_by(|a, b| b.0.total_cmp(&a.0));

    let (mut next, mut is_first) = (vec![None; blocks.len()], vec![true; blocks.len()]);
    // For the first and the last block of a chain, the one at its other end.
    let mut other_end: Vec<usize> = (0..blocks.len()).collect();
    for (_, from, to) in edges {
        if next[from].is_none() && is_first[to] && other_end[from] != to && blocks[from].is_cold == blocks[to].is_cold {
            let (first, last) = (other_end[from], other_end[to]);
            (next[from], is_first[to], other_end[first], other_end[last]) = (Some(to), false, last, first);
        }
    }
    let chain = |first: usize| std::iter::successors(Some(first), |&index| next[index]).collect::<Vec<_>>();
    let mut chains: Vec<Vec<usize>> = written().filter(|&index| is_first[index]).map(chain).collect();
    chains.sort_by_cached_key(|chain| (blocks[chain[0]].is_cold, chain.iter().copied().min()));
    chains.concat()
}

/// The blocks to write again in place of the jump that ends `index`, where they soon jump through a table. Each case of an
/// interpreter then dispatches by itself, which spares a jump, and predicts the next case from this one.
pub fn dispatch_after(
    code: &Code,
    allocated: &Allocated,
    targets: &[usize],
    index: usize,
    next: Option<usize>,
) -> Vec<usize> {
    let (mut trace, mut size, mut last) = (Vec::new(), 0, &code.blocks[index]);
    if last.is_cold || !matches!(last.successors[..], [to] if Some(targets[to]) != next) {
        return trace;
    }
    while let Some(&likeliest) = last.successors.iter().max_by_key(|&&to| code.blocks[to].frequency.to_bits()) {
        let to = targets[likeliest];
        size += allocated.blocks[to].len() + 1;
        if size > LONGEST_DISPATCH || to == index {
            break;
        }
        trace.push(to);
        last = &code.blocks[to];
        if last.table.is_some() {
            // Only from a case: the way into the loop runs once.
            return if trace.iter().any(|&copied| copied < index) { trace } else { Vec::new() };
        }
    }
    Vec::new()
}

/// For each loop without another inside, the places in `order` from the first of its busy blocks to the last. They rise, and
/// do not overlap.
pub fn innermost_loops(code: &Code, order: &[usize]) -> Vec<RangeInclusive<usize>> {
    let mut places = vec![None; code.blocks.len()];
    order.iter().enumerate().for_each(|(place, &index)| places[index] = Some(place));
    // By their headers and last latches, in the order of the code, which keeps each loop together.
    let mut loops: Vec<(usize, usize)> = Vec::new();
    for (index, block) in code.blocks.iter().enumerate() {
        for &header in block.successors.iter().filter(|&&to| to <= index) {
            match loops.last_mut() {
                Some(last) if last.0 == header => last.1 = index,
                Some(last) if last.1 >= header => {}
                _ => loops.push((header, index)),
            }
        }
    }
    let range = |(header, latch): (usize, usize)| {
        let is_busy = |&index: &usize| {
            !code.blocks[index].is_cold && code.blocks[index].frequency >= BUSY * code.blocks[header].frequency
        };
        let busy = || (header..=latch).filter(is_busy).filter_map(|index| places[index]);
        Some(busy().min()?..=busy().max()?)
    };
    let mut ranges: Vec<_> = loops.into_iter().filter_map(range).collect();
    ranges.sort_by_key(|range| *range.start());
    ranges.dedup_by(|later, earlier| later.start() <= earlier.end());
    ranges
}
