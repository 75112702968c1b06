//! DWARF for `-g`: each function's name and extent, and the source line of each instruction.

use std::sync::Arc;

use cranelift_codegen::CompiledCode;
use cranelift_module::FuncId;
use cranelift_object::ObjectProduct;
use cranelift_object::object::write::Relocation;
use cranelift_object::object::{RelocationEncoding, RelocationFlags, RelocationKind, SectionKind};
use gimli::write::{
    self, Address, AttributeValue, DwarfUnit, EndianVec, FileId, LineProgram, LineString, Range, RangeList,
    RelocateWriter, RelocationTarget, Sections,
};
use gimli::{Encoding, Format, LineEncoding, LittleEndian};
use rustc_hash::FxHashMap;

use super::align::Aligned;
use crate::base::semantics::FileMap;
use crate::ir::linear::Function;

const ENCODING: Encoding = Encoding { format: Format::Dwarf32, version: 4, address_size: 8 };

/// Where one function's code comes from.
pub struct Origin {
    pub id: FuncId,
    pub name: Arc<str>,
    pub line: u32,
    pub bytes: u32,
    /// Offsets in rising order, each with the line of the code from there on.
    pub lines: Vec<(u32, u32)>,
}

/// A function's code, with the lines that its instructions were given.
pub struct Extent {
    pub id: FuncId,
    pub bytes: u32,
    pub lines: Vec<(u32, u32)>,
}

impl Extent {
    pub fn of(id: FuncId, code: &CompiledCode, aligned: &Aligned) -> Extent {
        let known = code.buffer.get_srclocs_sorted().iter().filter(|range| !range.loc.is_default());
        let known = known.filter(|range| range.loc.bits() != 0);
        let lines = known.map(|range| (aligned.moved(range.start as usize) as u32, range.loc.bits())).collect();
        Extent { id, bytes: aligned.bytes.len() as u32, lines }
    }
}

impl Origin {
    /// The prologue has the function's own line, and other code without a line that of the code before it.
    pub fn of(Extent { id, bytes, lines }: Extent, source: &Function) -> Origin {
        let mut lines: Vec<_> = [(0, source.position.line)].into_iter().chain(lines).collect();
        lines.dedup_by_key(|&mut (_, line)| line);
        Origin { id, name: source.name.clone(), line: source.position.line, bytes, lines }
    }
}

pub fn add_sections(product: &mut ObjectProduct, functions: &[Origin], source_name: &str, files: &FileMap) {
    let mut sections = Sections::new(Section::new());
    describe(functions, source_name, files).write(&mut sections).expect("the description is valid DWARF");
    let mut written = Vec::new();
    _ = sections.for_each(|kind, section| {
        written.extend((!section.bytes.slice().is_empty()).then_some((kind, section)));
        Ok::<_, ()>(())
    });

    let mut ids = FxHashMap::default();
    for (kind, section) in &written {
        let id = product.object.add_section(Vec::new(), kind.name().into(), SectionKind::Debug);
        product.object.set_section_data(id, section.bytes.slice().to_vec(), 1);
        ids.insert(*kind, id);
    }
    for (kind, section) in &written {
        for &write::Relocation { offset, size, target, addend, .. } in &section.relocations {
            let symbol = match target {
                RelocationTarget::Symbol(index) => product.function_symbol(functions[index].id),
                RelocationTarget::Section(other) => product.object.section_symbol(ids[&other]),
            };
            let (absolute, encoding) = (RelocationKind::Absolute, RelocationEncoding::Generic);
            let flags = RelocationFlags::Generic { kind: absolute, encoding, size: 8 * size };
            let relocation = Relocation { offset: offset as u64, symbol, addend, flags };
            product.object.add_relocation(ids[kind], relocation).expect("both targets have absolute relocations");
        }
    }
}

/// The working folder is given as `.`, so that the output does not depend on where it was built.
fn describe(functions: &[Origin], source_name: &str, files: &FileMap) -> DwarfUnit {
    let text = |text: &str| AttributeValue::String(text.into());
    let [folder, source] = [".", source_name].map(|name| LineString::String(name.into()));
    let mut dwarf = DwarfUnit::new(ENCODING);
    let unit = &mut dwarf.unit;
    unit.line_program = LineProgram::new(ENCODING, LineEncoding::default(), folder, None, source, None);
    let locate = |table: &mut LineProgram, line: u32| -> (FileId, u64) {
        let (file, line) = files.locate(line);
        let name = LineString::String(file.unwrap_or(source_name).into());
        (table.add_file(name, table.default_directory(), None), line.into())
    };

    let mut ranges = Vec::new();
    for (index, function) in functions.iter().enumerate() {
        let (begin, length) = (Address::Symbol { symbol: index, addend: 0 }, function.bytes.into());
        ranges.push(Range::StartLength { begin, length });
        let table = &mut unit.line_program;
        table.begin_sequence(Some(begin));
        for &(offset, line) in &function.lines {
            let (file, line) = locate(table, line);
            let row = table.row();
            (row.address_offset, row.file, row.line) = (offset.into(), file, line);
            table.generate_row();
        }
        table.end_sequence(length);

        let (file, line) = locate(table, function.line);
        let entry = unit.add(unit.root(), gimli::DW_TAG_subprogram);
        let entry = unit.get_mut(entry);
        entry.set(gimli::DW_AT_name, text(&function.name));
        entry.set(gimli::DW_AT_decl_file, AttributeValue::FileIndex(Some(file)));
        entry.set(gimli::DW_AT_decl_line, AttributeValue::Udata(line));
        entry.set(gimli::DW_AT_low_pc, AttributeValue::Address(begin));
        entry.set(gimli::DW_AT_high_pc, AttributeValue::Udata(length));
    }

    let ranges = unit.ranges.add(RangeList(ranges));
    let root = unit.get_mut(unit.root());
    root.set(gimli::DW_AT_producer, text(concat!("loopc ", env!("CARGO_PKG_VERSION"))));
    // Debuggers have no closer language.
    root.set(gimli::DW_AT_language, AttributeValue::Language(gimli::DW_LANG_C99));
    root.set(gimli::DW_AT_name, text(source_name));
    root.set(gimli::DW_AT_comp_dir, text("."));
    root.set(gimli::DW_AT_low_pc, AttributeValue::Address(Address::Constant(0)));
    root.set(gimli::DW_AT_ranges, AttributeValue::RangeListRef(ranges));
    dwarf
}

#[derive(Clone)]
pub struct Section {
    pub bytes: EndianVec<LittleEndian>,
    pub relocations: Vec<write::Relocation>,
}

impl Section {
    pub fn new() -> Section {
        Section { bytes: EndianVec::new(LittleEndian), relocations: Vec::new() }
    }
}

impl RelocateWriter for Section {
    type Writer = EndianVec<LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: write::Relocation) {
        self.relocations.push(relocation);
    }
}
