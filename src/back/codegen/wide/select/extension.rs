//! Knows the general registers whose upper bits already extend a narrow integer, so that its cast takes no instruction.
//!
//! A load extends for free. So a loaded value that some cast widens is loaded wide, and a block's parameter that such a
//! value reaches is passed wide. That takes the extension off the chain of `at = next[at]`.

use iced_x86::Mnemonic::{self, *};
use rustc_hash::{FxHashMap, FxHashSet};

use super::value::Value;
use super::{Selector, is_general};
use crate::back::codegen::wide::machine::{Arg, Class, VReg};
use crate::base::semantics::{Op, Scalar};
use crate::ir::linear::{End, Inst, Reg};

/// Virtual registers are known by their numbers.
#[derive(Default)]
pub struct Extensions {
    /// The low bits above which a register holds zeros.
    zeros: FxHashMap<u32, u32>,
    /// The low bits above which it holds copies of their sign.
    signs: FxHashMap<u32, u32>,
    /// The loads and the parameters that are held extended.
    wide: FxHashSet<Reg>,
    /// The parameters of blocks.
    pub params: FxHashSet<u32>,
}

impl Selector<'_> {
    pub fn plan_extensions(&mut self) {
        let function = self.function;
        let blocks = || self.nest.blocks.iter().map(|&id| &function.blocks[id]);
        let (mut loads, mut widened) = (FxHashSet::default(), FxHashSet::default());
        for inst in blocks().flat_map(|block| &block.insts) {
            match inst {
                Inst::Load(result, _) => _ = loads.insert(*result),
                Inst::Op(_, Op::Cast(to), operands) if to.is_integer() => {
                    let from = function.regs[operands[0]];
                    let widens = is_general(from) && from.element.is_integer() && from.element.bits() < to.bits();
                    widened.extend(widens.then_some(operands[0]));
                }
                _ => {}
            }
        }
        let mut wide: FxHashSet<Reg> = loads.intersection(&widened).copied().collect();
        for block in blocks() {
            let End::Jump(jump) = &block.end else { continue };
            for (param, argument) in function.blocks[jump.to].params.iter().zip(&jump.arguments) {
                if widened.contains(param) && loads.contains(argument) {
                    wide.extend([*param, *argument]);
                }
            }
        }
        self.extensions.wide = wide;
    }

    pub fn is_loaded_extended(&self, load: Reg) -> bool {
        self.extensions.wide.contains(&load)
    }

    /// The same value, in a register whose upper bits extend it.
    pub fn extended(&mut self, value: &Value) -> Value {
        let wide = self.to(value, Scalar::I64);
        Value::in_reg(value.ty, self.only_reg(&wide))
    }

    pub fn pass_extended(&mut self, param: Reg, argument: Value) -> Value {
        if self.extensions.wide.contains(&param) { self.extended(&argument) } else { argument }
    }

    pub fn receive_extended(&mut self, param: Reg, reg: VReg) {
        let (element, Extensions { zeros, signs, wide, params }) =
            (self.function.regs[param].element, &mut self.extensions);
        params.insert(reg.number);
        if wide.contains(&param) {
            if element.is_signed() { signs } else { zeros }.insert(reg.number, element.bits());
        }
    }

    pub fn is_extended(&self, reg: VReg, element: Scalar) -> bool {
        let within = |known: &FxHashMap<u32, u32>, bits: u32| known.get(&reg.number).is_some_and(|&own| own <= bits);
        within(&self.extensions.zeros, element.bits() - u32::from(element.is_signed()))
            || element.is_signed() && within(&self.extensions.signs, element.bits())
    }

    /// Learns from an instruction that writes so many bytes of `result`.
    pub fn note_extension(&mut self, mnemonic: Mnemonic, result: VReg, bytes: u8, sources: &[Arg]) {
        match (mnemonic, sources) {
            _ if result.class != Class::General => None,
            (Movzx, &[Arg::Reg(_, from) | Arg::Memory(_, from)]) => {
                self.extensions.zeros.insert(result.number, 8 * u32::from(from))
            }
            (Movsx | Movsxd, &[Arg::Reg(_, from) | Arg::Memory(_, from)]) if bytes == 8 => {
                self.extensions.signs.insert(result.number, 8 * u32::from(from))
            }
            _ if bytes == 4 => self.extensions.zeros.insert(result.number, 32),
            _ => None,
        };
    }

    /// Learns that a register holds 0 or 1.
    pub fn note_truth(&mut self, reg: VReg) {
        self.extensions.zeros.insert(reg.number, 1);
    }

    /// Learns from `result = old op source`.
    pub fn note_bits(&mut self, mnemonic: Mnemonic, result: VReg, old: VReg, source: Arg) {
        let bits_in = |reg: VReg| self.extensions.zeros.get(&reg.number).copied().unwrap_or(64);
        let source = match source {
            Arg::Reg(reg, _) | Arg::Either(reg, _) => bits_in(reg),
            Arg::Immediate(value) => 64 - value.leading_zeros(),
            _ => 64,
        };
        let bits = match mnemonic {
            And => bits_in(old).min(source),
            Or | Xor => bits_in(old).max(source),
            Shr => bits_in(old),
            _ => return,
        };
        self.extensions.zeros.insert(result.number, bits.min(bits_in(result)));
    }
}
