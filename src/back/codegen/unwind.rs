//! The `.eh_frame` section, by which debuggers, profilers and C's `backtrace` find each function's caller.

use cranelift_codegen::CompiledCode;
use cranelift_codegen::isa::TargetIsa;
use cranelift_codegen::isa::unwind::UnwindInst;
use cranelift_module::FuncId;
use cranelift_object::ObjectProduct;
use cranelift_object::object::write::Relocation;
use cranelift_object::object::{RelocationEncoding, RelocationFlags, RelocationKind, SectionKind};
use gimli::write::{
    Address, CallFrameInstruction as Rule, CommonInformationEntry, EhFrame, FrameDescriptionEntry, FrameTable,
    RelocationTarget,
};
use gimli::{AArch64, Register, X86_64};

use super::debug::Section;
use crate::config::target::Arch;

/// Rising offsets into a function, each with what changes from that instruction on.
pub type Rules = Vec<(u32, Rule)>;

pub struct Frame {
    pub id: FuncId,
    pub bytes: u32,
    pub rules: Rules,
}

/// How Cranelift sets up a frame and takes it down.
struct Convention {
    stack_pointer: Register,
    frame_pointer: Register,
    link_register: Option<Register>,
    /// What a call pushes.
    call_bytes: i32,
    /// The instructions that restore the frame pointer.
    frame_exit: &'static [u8],
    ret: &'static [u8],
}

const X86_64_FRAMES: Convention = Convention {
    stack_pointer: X86_64::RSP,
    frame_pointer: X86_64::RBP,
    link_register: None,
    call_bytes: 8,
    frame_exit: &[0x48, 0x89, 0xEC, 0x5D], // mov rsp, rbp; pop rbp
    ret: &[0xC3],
};

const AARCH64_FRAMES: Convention = Convention {
    stack_pointer: AArch64::SP,
    frame_pointer: AArch64::X29,
    link_register: Some(AArch64::X30),
    call_bytes: 0,
    frame_exit: &0xA8C1_7BFD_u32.to_le_bytes(), // ldp x29, x30, [sp], #16
    ret: &0xD65F_03C0_u32.to_le_bytes(),
};

/// The rules for a function of Cranelift's. `bytes` is its code after the padding of loops, which leaves the prologue
/// where it was.
pub fn rules(code: &CompiledCode, bytes: &[u8], arch: Arch, isa: &dyn TargetIsa) -> Rules {
    let convention = if arch == Arch::X86_64 { &X86_64_FRAMES } else { &AARCH64_FRAMES };
    let mut rules = prologue_rules(code, convention, isa);
    // Cranelift describes no epilogue. Once the frame is gone, the `ret` stands as the first instruction did.
    let epilogue = [convention.frame_exit, convention.ret].concat();
    for (start, _) in bytes.windows(epilogue.len()).enumerate().filter(|&(_, window)| window == epilogue) {
        let (ret, end) = ((start + convention.frame_exit.len()) as u32, (start + epilogue.len()) as u32);
        if arch == Arch::Aarch64 && start % 4 != 0 {
            continue;
        }
        rules.push((ret, Rule::RememberState));
        rules.push((ret, Rule::Cfa(convention.stack_pointer, convention.call_bytes)));
        rules.push((ret, Rule::Restore(convention.frame_pointer)));
        rules.extend(convention.link_register.map(|register| (ret, Rule::Restore(register))));
        rules.push((end, Rule::RestoreState));
    }
    rules
}

fn prologue_rules(code: &CompiledCode, convention: &Convention, isa: &dyn TargetIsa) -> Rules {
    let (mut rules, mut saves_below) = (Rules::new(), 0);
    for &(offset, ref step) in &code.buffer.unwind_info {
        match *step {
            UnwindInst::PushFrameRegs { offset_upward_to_caller_sp } => {
                let pushed = offset_upward_to_caller_sp as i32;
                rules.push((offset, Rule::CfaOffset(pushed)));
                rules.push((offset, Rule::Offset(convention.frame_pointer, -pushed)));
                rules.extend(convention.link_register.map(|register| (offset, Rule::Offset(register, 8 - pushed))));
            }
            UnwindInst::DefineNewFrame { offset_upward_to_caller_sp, offset_downward_to_clobbers } => {
                rules.push((offset, Rule::CfaRegister(convention.frame_pointer)));
                saves_below = (offset_upward_to_caller_sp + offset_downward_to_clobbers) as i32;
            }
            UnwindInst::SaveReg { clobber_offset, reg } => {
                let register = isa.map_regalloc_reg_to_dwarf(reg.into()).expect("DWARF numbers each saved register");
                rules.push((offset, Rule::Offset(Register(register), clobber_offset as i32 - saves_below)));
            }
            // The frame pointer does not move with the stack pointer, and the others need settings that are off.
            _ => {}
        }
    }
    rules
}

/// `entry` describes the stack at a function's first instruction.
pub fn table(
    frames: &[Frame],
    entry: CommonInformationEntry,
    address: impl Fn(usize, &Frame) -> Address,
) -> FrameTable {
    let mut table = FrameTable::default();
    let entry = table.add_cie(entry);
    for (index, frame) in frames.iter().enumerate() {
        let mut description = FrameDescriptionEntry::new(address(index, frame), frame.bytes);
        for (offset, rule) in frame.rules.iter().filter(|&&(offset, _)| offset < frame.bytes) {
            description.add_instruction(*offset, rule.clone());
        }
        table.add_fde(entry, description);
    }
    table
}

pub fn add_section(product: &mut ObjectProduct, frames: &[Frame], mut entry: CommonInformationEntry) {
    entry.fde_address_encoding = gimli::DW_EH_PE_pcrel | gimli::DW_EH_PE_sdata4;
    let table = table(frames, entry, |symbol, _| Address::Symbol { symbol, addend: 0 });
    let mut written = EhFrame(Section::new());
    table.write_eh_frame(&mut written).expect("the rules are valid DWARF");
    let Section { bytes, relocations } = written.0;

    let section = product.object.add_section(Vec::new(), b".eh_frame".into(), SectionKind::ReadOnlyData);
    product.object.set_section_data(section, bytes.into_vec(), 8);
    for relocation in relocations {
        let RelocationTarget::Symbol(index) = relocation.target else { unreachable!("it refers only to functions") };
        // By way of its section, since another library could take over the symbol of an export.
        let function = product.function_symbol(frames[index].id);
        let (symbol, start) = product.object.symbol_section_and_offset(function).expect("the function is defined");
        let flags = RelocationFlags::Generic {
            kind: RelocationKind::Relative,
            encoding: RelocationEncoding::Generic,
            size: 32,
        };
        let relocation = Relocation { offset: relocation.offset as u64, symbol, addend: start as i64, flags };
        product.object.add_relocation(section, relocation).expect("both targets have relative relocations");
    }
}
