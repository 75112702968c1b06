//! Encodes an instruction from its mnemonic and operands, in the shortest of the forms that iced-x86 knows.

use std::cell::RefCell;
use std::sync::LazyLock;

use iced_x86::{Code, Encoder, Instruction, Mnemonic, OpKind, Register};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

const EVEX_PREFIX: u8 = 0x62;

static FORMS: LazyLock<Vec<Code>> = LazyLock::new(|| {
    let mut codes: Vec<_> = Code::values().collect();
    codes.sort_by_key(|code| code.mnemonic());
    codes
});

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Register(Register),
    Memory { base: Register, index: Register, shift: u8, offset: i32, bytes: u8, is_broadcast: bool },
    Immediate(i64),
}

impl Operand {
    pub fn at(base: Register, offset: i32, bytes: u8) -> Operand {
        Operand::Memory { base, index: Register::None, shift: 0, offset, bytes, is_broadcast: false }
    }

    /// One operand for all that have the same shortest form.
    fn typical(self) -> Operand {
        use Register::*;
        match self {
            Operand::Register(register) => {
                let firsts = [K0, ZMM0, YMM16, YMM0, XMM16, XMM0, RCX, RAX, ECX, EAX, AX, CL];
                Operand::Register(firsts.into_iter().find(|&first| first <= register).unwrap_or(register))
            }
            Operand::Memory { bytes, is_broadcast, .. } => {
                Operand::Memory { base: RAX, index: None, shift: 0, offset: 0, bytes, is_broadcast }
            }
            // A shift by 1 has a form of its own.
            Operand::Immediate(value) => Operand::Immediate(match value {
                1 => 1,
                -128..0 => -1,
                0..128 => 0,
                128..256 => 128,
                _ if i32::try_from(value).is_ok() => 256,
                _ => i64::MAX,
            }),
        }
    }
}

/// A form, with the kind of its immediate.
type Form = (Code, OpKind);

/// An instruction with typical operands, whether it has a mask, and whether AVX-512 is allowed.
type Request = (Mnemonic, SmallVec<[Operand; 4]>, bool, bool);

thread_local! {
    /// Finding a form takes longer than all else that is done for an instruction, so the leaves share what was found.
    static CHOSEN: RefCell<FxHashMap<Request, Form>> = RefCell::default();
}

pub struct Assembler {
    pub bytes: Vec<u8>,
    has_avx512: bool,
    encoder: Encoder,
}

impl Assembler {
    pub fn new(has_avx512: bool) -> Assembler {
        Assembler { bytes: Vec::new(), has_avx512, encoder: Encoder::new(64) }
    }

    pub fn plain(&mut self, mnemonic: Mnemonic, operands: &[Operand]) {
        self.masked(mnemonic, operands, Register::None);
    }

    pub fn masked(&mut self, mnemonic: Mnemonic, operands: &[Operand], mask: Register) {
        let typical = operands.iter().map(|operand| operand.typical()).collect();
        let request = (mnemonic, typical, mask != Register::None, self.has_avx512);
        let form = CHOSEN.with_borrow_mut(|chosen| {
            *chosen.entry(request).or_insert_with(|| self.shortest(mnemonic, operands, mask))
        });
        let bytes = self.encode(form, operands, mask).expect("the form takes all operands of these kinds");
        self.bytes.extend(bytes);
    }

    /// Where the displacement stands within the last instruction.
    pub fn displacement_offset(&self) -> usize {
        self.encoder.get_constant_offsets().displacement_offset()
    }

    fn shortest(&mut self, mnemonic: Mnemonic, operands: &[Operand], mask: Register) -> Form {
        use OpKind::*;
        let kinds: &[OpKind] = match operands.last() {
            Some(Operand::Immediate(-128..0)) => &[Immediate8to32, Immediate8to64, Immediate32, Immediate32to64],
            Some(Operand::Immediate(0..128)) => {
                &[Immediate8, Immediate8to32, Immediate8to64, Immediate32, Immediate32to64]
            }
            Some(Operand::Immediate(128..256)) => &[Immediate8, Immediate32, Immediate32to64],
            Some(&Operand::Immediate(value)) if i32::try_from(value).is_ok() => &[Immediate32, Immediate32to64],
            _ => &[Immediate64],
        };
        let later = &FORMS[FORMS.partition_point(|code| code.mnemonic() < mnemonic)..];
        let codes = later.iter().take_while(|code| code.mnemonic() == mnemonic);
        // Only Knights Corner runs these forms, though they take the same operands and can be shorter.
        let codes = codes.filter(|code| !format!("{code:?}").contains("_KNC_"));
        let forms = codes.flat_map(|&code| kinds.iter().map(move |&kind| (code, kind)));
        let fitting = forms.filter_map(|form| Some((self.encode(form, operands, mask)?, form)));
        // An EVEX form is shorter only for some offsets, so it is the last choice.
        let best = fitting.min_by_key(|(bytes, _)| (bytes[0] == EVEX_PREFIX, bytes.len()));
        best.unwrap_or_else(|| panic!("no form of {mnemonic:?} takes {operands:?}")).1
    }

    fn encode(&mut self, (code, kind): Form, operands: &[Operand], mask: Register) -> Option<Vec<u8>> {
        let mut instruction = Instruction::with(code);
        if instruction.op_count() as usize != operands.len() {
            return None;
        }
        instruction.set_op_mask(mask);
        for (place, &operand) in (0..).zip(operands) {
            match operand {
                Operand::Register(register) => instruction.set_op_register(place, register),
                Operand::Memory { base, index, shift, offset, bytes, is_broadcast } => {
                    instruction.set_op_kind(place, OpKind::Memory);
                    instruction.set_memory_base(base);
                    instruction.set_memory_index(index);
                    instruction.set_memory_index_scale(1 << shift);
                    instruction.set_memory_displacement64(i64::from(offset) as u64);
                    instruction.set_memory_displ_size((offset != 0 || base == Register::RIP).into());
                    instruction.set_is_broadcast(is_broadcast);
                    if instruction.memory_size().size() != usize::from(bytes) {
                        return None;
                    }
                }
                Operand::Immediate(value) => {
                    instruction.set_op_kind(place, kind);
                    instruction.set_immediate_i64(place, value);
                }
            }
        }
        let outcome = self.encoder.encode(&instruction, 0);
        let bytes = self.encoder.take_buffer();
        outcome.ok()?;
        let needs_evex = mask != Register::None || instruction.is_broadcast();
        (if bytes[0] == EVEX_PREFIX { self.has_avx512 } else { !needs_evex }).then_some(bytes)
    }
}
