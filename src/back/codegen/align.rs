//! Moves the short loops of finished x86-64 code so that they touch as few cache lines as they can. A loop of four
//! instructions that straddles two lines can take twice as long, and Cranelift aligns nothing but functions.

use std::ops::Range;

use iced_x86::{Decoder, DecoderOptions, Mnemonic, OpKind};

/// Functions start on one.
pub const LINE: usize = 64;
/// One line more makes no difference to a longer loop.
const LONGEST_LOOP: usize = 6 * LINE;

const NOPS: [&[u8]; 8] = [
    b"\x90",
    b"\x66\x90",
    b"\x0F\x1F\0",
    b"\x0F\x1F\x40\0",
    b"\x0F\x1F\x44\0\0",
    b"\x66\x0F\x1F\x44\0\0",
    b"\x0F\x1F\x80\0\0\0\0",
    b"\x0F\x1F\x84\0\0\0\0\0",
];

pub struct Aligned {
    pub bytes: Vec<u8>,
    /// Rising old offsets, each with how far what stands from there on has moved.
    shifts: Vec<(usize, usize)>,
}

/// A displacement that leads to a place in the same function.
struct Reference {
    field: Range<usize>,
    /// The end of its instruction.
    from: usize,
    to: usize,
}

struct Survey {
    references: Vec<Reference>,
    /// The innermost ones, in order.
    loops: Vec<Range<usize>>,
    /// Constants follow.
    code_end: usize,
}

impl Aligned {
    pub fn unchanged(bytes: &[u8]) -> Aligned {
        Aligned { bytes: bytes.to_vec(), shifts: Vec::new() }
    }

    /// Where the byte at an old offset stands now.
    pub fn moved(&self, offset: usize) -> usize {
        let earlier = &self.shifts[..self.shifts.partition_point(|&(start, _)| start <= offset)];
        offset + earlier.last().map_or(0, |&(_, shift)| shift)
    }
}

/// The instructions end at `code_end`, or at the first constant that they name. The linker fills in the fields that
/// start at `relocated`, in rising order.
pub fn align_loops(bytes: &[u8], code_end: usize, relocated: &[usize]) -> Aligned {
    align(bytes, survey(bytes, code_end, relocated))
}

/// The same for code whose innermost loops are known, as ranges that rise and do not overlap. Its jumps need not show them.
pub fn align_known_loops(bytes: &[u8], code_end: usize, relocated: &[usize], mut loops: Vec<Range<usize>>) -> Aligned {
    loops.retain(|repeated| repeated.len() <= LONGEST_LOOP);
    align(bytes, Survey { loops, ..survey(bytes, code_end, relocated) })
}

fn align(bytes: &[u8], Survey { references, loops, code_end }: Survey) -> Aligned {
    let mut new = Aligned { bytes: Vec::with_capacity(bytes.len()), shifts: Vec::new() };
    let mut copied = 0;
    for repeated in loops {
        let into_line = new.moved(repeated.start) % LINE;
        if (into_line + repeated.len()).div_ceil(LINE) > repeated.len().div_ceil(LINE) {
            new.bytes.extend(&bytes[copied..repeated.start]);
            while let gap @ 1.. = new.bytes.len().next_multiple_of(LINE) - new.bytes.len() {
                new.bytes.extend(NOPS[gap.min(NOPS.len()) - 1]);
            }
            copied = repeated.start;
            new.shifts.push((copied, new.bytes.len() - copied));
        }
    }
    new.bytes.extend(&bytes[copied..code_end]);
    if code_end < bytes.len() {
        let shift = (new.bytes.len() - code_end).next_multiple_of(LINE);
        new.bytes.resize(code_end + shift, 0xCC);
        new.bytes.extend(&bytes[code_end..]);
        new.shifts.push((code_end, shift));
    }
    for Reference { field, from, to } in references {
        let distance = new.moved(to) as i64 - (new.moved(from - 1) + 1) as i64;
        if !matches!(distance >> (8 * field.len() - 1), 0 | -1) {
            return Aligned::unchanged(bytes);
        }
        let start = new.moved(field.start);
        new.bytes[start..start + field.len()].copy_from_slice(&distance.to_le_bytes()[..field.len()]);
    }
    new
}

fn survey(bytes: &[u8], code_end: usize, relocated: &[usize]) -> Survey {
    let mut found = Survey { references: Vec::new(), loops: Vec::new(), code_end };
    let mut decoder = Decoder::new(64, &bytes[..code_end], DecoderOptions::NONE);
    // A jump back over a return comes from cold code, and a loop with a call gains nothing.
    let mut last_departure = 0;
    while decoder.can_decode() {
        let instruction = decoder.decode();
        let (start, from) = (instruction.ip() as usize, instruction.next_ip() as usize);
        // The filling before the constants need not be whole instructions.
        if from > found.code_end {
            break;
        }
        if matches!(instruction.mnemonic(), Mnemonic::Call | Mnemonic::Ret) {
            last_departure = from;
        }
        let is_jump = instruction.op0_kind() == OpKind::NearBranch64;
        let is_relocated = || relocated.get(relocated.partition_point(|&at| at < start)).is_some_and(|&at| at < from);
        if !is_jump && !instruction.is_ip_rel_memory_operand() || is_relocated() {
            continue;
        }
        let fields = decoder.get_constant_offsets(&instruction);
        let (offset, size, to) = match is_jump {
            true => (fields.immediate_offset(), fields.immediate_size(), instruction.near_branch_target() as usize),
            false => (fields.displacement_offset(), 4, instruction.ip_rel_memory_address() as usize),
        };
        found.references.push(Reference { field: start + offset..start + offset + size, from, to });
        if !is_jump {
            found.code_end = found.code_end.min(to);
        } else if (last_departure..=start).contains(&to) && from - to <= LONGEST_LOOP {
            match found.loops.last_mut() {
                Some(last) if last.start == to => last.end = from,
                Some(last) if last.end > to => {}
                _ => found.loops.push(to..from),
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `lead` bytes, a jump into a loop of 14 bytes that reads a constant, a call, and the constant.
    fn function(lead: usize) -> Vec<u8> {
        let mut bytes = vec![0x90; lead];
        bytes.extend([0xE9, 0, 0, 0, 0]);
        let constant = (LINE * 2 - (bytes.len() + 8)) as u8;
        bytes.extend([0xF2, 0x0F, 0x58, 0x05, constant, 0, 0, 0, 0x0F, 0x85, 0xF2, 0xFF, 0xFF, 0xFF]);
        bytes.extend([0xE8, 1, 2, 3, 4, 0xC3]);
        bytes.resize(LINE * 2, 0);
        bytes.extend([0xE9; 8]);
        bytes
    }

    #[test]
    fn a_loop_moves_only_where_it_straddles_and_all_references_follow() {
        for lead in 0..LINE {
            let (old, head) = (function(lead), lead + 5);
            let new = align_loops(&old, old.len(), &[head + 15]);
            let straddles = (LINE - 13..LINE).contains(&head);
            assert_eq!(new.moved(head), if straddles { LINE } else { head });
            let call = new.moved(head + 15);
            assert_eq!(new.bytes[call..call + 4], [1, 2, 3, 4]);
            let after = survey(&new.bytes, new.bytes.len(), &[call]);
            let targets: Vec<usize> = after.references.iter().map(|reference| reference.to).collect();
            assert_eq!(targets, [new.moved(head), after.code_end, new.moved(head)]);
            assert_eq!((after.code_end % LINE, &new.bytes[after.code_end..]), (0, &[0xE9; 8][..]));
        }
    }

    #[test]
    fn nothing_moves_where_a_short_jump_would_not_reach() {
        let mut old = [vec![0xEB, 126], vec![0x90; 126], vec![0xC3]].concat();
        old[LINE - 1..LINE + 1].copy_from_slice(&[0x75, 0xF6]);
        assert_eq!(align_loops(&old, old.len(), &[]).bytes, old);
        old[1] = 100;
        assert_eq!(align_loops(&old, old.len(), &[]).moved(LINE - 9), LINE);
    }
}
