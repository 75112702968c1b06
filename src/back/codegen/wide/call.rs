//! Puts a call of a leaf in the place of its nest.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;

use super::Leaf;
use super::nest::{CONTEXT_OFFSET, FAILED, is_fixed};
use crate::back::codegen::emitter::ACCESS;
use crate::back::codegen::function::Translator;

impl Translator<'_, '_, '_> {
    /// Fills the block of the nest's header, whose parameters have been received.
    pub fn call_leaf(&mut self, Leaf { nest, binary }: &Leaf) {
        let function = self.function;
        let insts = nest.blocks.iter().flat_map(|&id| &function.blocks[id].insts);
        insts.filter(|inst| is_fixed(inst)).for_each(|inst| self.inst(inst));
        let area = self.out.store_words(&[], nest.area_bytes as usize / 8);
        let may_fail = nest.callees.iter().any(|&callee| self.out.unit.graph.nodes[callee].has_context);
        if nest.has_probe || may_fail {
            let context = self.out.context();
            self.out.builder.ins().store(ACCESS, context, area, CONTEXT_OFFSET);
        }
        nest.inputs.iter().for_each(|reg| self.store_at(area, nest.offsets[reg], *reg));

        let id = self.out.unit.define_leaf(function, binary);
        let taken = self.out.call(id, &[area])[0];
        if may_fail {
            let has_failed = self.out.builder.ins().icmp_imm_s(IntCC::Equal, taken, FAILED);
            self.out.fail_if(has_failed);
        }

        // What this exit did not store is garbage, which nothing reads.
        let area = self.out.store_words(&[], 0);
        nest.outputs.iter().for_each(|reg| self.receive_from(area, nest.offsets[reg], *reg));
        let Some((last, others)) = nest.exits.split_last() else {
            // The loop never ends, but a block must.
            let endless = self.out.builder.create_block();
            self.out.builder.ins().jump(endless, &[]);
            self.out.builder.switch_to_block(endless);
            self.out.builder.ins().jump(endless, &[]);
            return;
        };
        for (number, exit) in (0..).zip(others) {
            let ((to, arguments), next) = (self.target(exit.jump), self.out.builder.create_block());
            let is_other = self.out.builder.ins().icmp_imm_s(IntCC::NotEqual, taken, number);
            self.out.builder.ins().brif(is_other, next, &[], to, &arguments);
            self.out.start(next);
        }
        let (to, arguments) = self.target(last.jump);
        self.out.builder.ins().jump(to, &arguments);
    }
}
