//! Plants one fault after another in emitted blocks, and wants each to be found.

use super::super::draft;
use super::super::flow::Draft;
use super::prove;
use crate::base::semantics::Op;
use crate::config::audit::{Cause, Proof, Tally};
use crate::ir::linear::{Block, BlockId, End, Inst};
use crate::ir::peg::testing::{Case, Stage};

const SOURCE: &str = "fn f(a: mut [n]i64, b: [n]i64, k: i64) -> i64 {
    var sum = 0;
    var counts: [100]i64;
    for i in 0..n {
        let old = a[i];
        a[i] = b[i] + k;
        if old > k { counts[old & 63] += 1; println(old); }
        sum += if b[i] < 0 { old } else { old + 3 };
    }
    return sum + counts[k];
}";

fn verdict(plant: impl FnOnce(&mut Draft)) -> Proof {
    let case = Case::new(SOURCE);
    let mut function = case.function(Stage::Lower);
    let mut draft = draft(&mut function, &case.options);
    plant(&mut draft);
    prove(&function, &draft, &mut Tally::default())
}

/// Tries `plant` at each place of each block, one at a time. It says whether it has changed anything there.
fn finds_each(plant: impl Fn(&mut Block, usize) -> bool) -> Vec<Cause> {
    let mut places = Vec::new();
    let unchanged = verdict(|draft| {
        for (id, block) in draft.function.blocks.iter() {
            places.extend((0..=block.insts.len()).filter(|&at| plant(&mut block.clone(), at)).map(|at| (id, at)));
        }
    });
    assert_eq!((unchanged, places.is_empty()), (Ok(()), false));
    let cause = |(id, at)| match verdict(|draft| _ = plant(&mut draft.function.blocks[id], at)) {
        Ok(()) => panic!("a fault at {at} in {id} was not found"),
        Err(unproved) => unproved.cause,
    };
    places.into_iter().map(cause).collect()
}

#[test]
fn finds_a_wrong_operator() {
    let causes = finds_each(|block, at| match block.insts.get_mut(at) {
        Some(Inst::Op(_, op @ Op::Add, _)) => std::mem::replace(op, Op::Sub) == Op::Add,
        _ => false,
    });
    assert!(causes.iter().any(|cause| matches!(cause, Cause::Counterexample(_))), "{causes:?}");
}

#[test]
fn finds_a_wrong_address() {
    finds_each(|block, at| match block.insts.get_mut(at) {
        Some(Inst::Load(_, address) | Inst::Store(address, _)) => {
            address.offset += 8;
            true
        }
        _ => false,
    });
}

#[test]
fn finds_a_missing_effect() {
    finds_each(|block, at| {
        let is_effect =
            matches!(block.insts.get(at), Some(Inst::Store(..) | Inst::PrintScalar(..) | Inst::PrintText(_)));
        if is_effect {
            block.insts.remove(at);
        }
        is_effect
    });
}

#[test]
fn finds_arms_that_are_exchanged() {
    finds_each(|block, at| match (block.insts.get_mut(at), &mut block.end) {
        (Some(Inst::Select(_, [_, then, otherwise])), _) => {
            std::mem::swap(then, otherwise);
            true
        }
        (None, End::Branch { then, otherwise, .. }) => {
            std::mem::swap(then, otherwise);
            true
        }
        _ => false,
    });
}

#[test]
fn finds_a_load_that_has_sunk_past_a_store() {
    finds_each(|block, at| {
        let is_pair =
            matches!(block.insts.get(at..at + 2), Some([Inst::Load(_, from), Inst::Store(to, _)]) if from == to);
        if is_pair {
            block.insts.swap(at, at + 1);
        }
        is_pair
    });
}

#[test]
fn finds_a_wrong_value_from_either_arm() {
    let source = "fn f(k: i64, a: mut [n]i64) -> i64 {
        var x = k + 1;
        if k > n { a[0] = k; x = a[1] * 3; } else { println(k); }
        return x;
    }";
    let case = Case::new(source);
    let mut function = case.function(Stage::Lower);
    let mut draft = draft(&mut function, &case.options);
    assert_eq!(prove(&function, &draft, &mut Tally::default()), Ok(()));
    let (wrong, mut arms) = (draft.function.blocks[BlockId(0)].params[0], 0);
    for id in draft.function.blocks.ids() {
        let right = draft.function.blocks[id].end.clone();
        let End::Jump(jump) = &mut draft.function.blocks[id].end else { continue };
        let [argument] = &mut jump.arguments[..] else { continue };
        *argument = wrong;
        assert!(prove(&function, &draft, &mut Tally::default()).is_err(), "a fault in {id} was not found");
        draft.function.blocks[id].end = right;
        arms += 1;
    }
    assert_eq!(arms, 2);
}
