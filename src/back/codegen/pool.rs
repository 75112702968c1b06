//! The constant data that the runtime reads: `struct program` of runtime/runtime.h, and the texts, trap sites and
//! parameters behind it. Generated code names each by its offset, so none needs a relocation or a register.

use rustc_hash::FxHashMap;

use crate::base::semantics::{DataArray, FileMap, MainParam, Position};
use crate::config::target::Cpu;

const HEAD_BYTES: usize = 24;

/// The runtime's `enum trap`.
#[derive(Clone, Copy)]
pub enum Message<'a> {
    Text(&'a str),
    Index,
    UnsignedIndex,
    SizeMismatch,
    NegativeSize,
    Step,
    Slice,
}

pub struct Pool {
    bytes: Vec<u8>,
    texts: FxHashMap<Box<str>, u32>,
}

impl Pool {
    pub fn new() -> Pool {
        Pool { bytes: vec![0; HEAD_BYTES], texts: FxHashMap::default() }
    }

    fn push(&mut self, fields: &[u32], alignment: usize) -> u32 {
        let offset = self.bytes.len().next_multiple_of(alignment);
        self.bytes.resize(offset, 0);
        self.bytes.extend(fields.iter().flat_map(|field| field.to_le_bytes()));
        u32::try_from(offset).expect("the limit on source size keeps the pool below 4 GB")
    }

    pub fn text(&mut self, text: &str) -> u32 {
        if let Some(&offset) = self.texts.get(text) {
            return offset;
        }
        let offset = self.push(&[text.len() as u32], 4);
        self.bytes.extend(text.bytes().chain([0]));
        self.texts.insert(text.into(), offset);
        offset
    }

    pub fn site(&mut self, message: Message, position: Position, files: &FileMap) -> u32 {
        let (trap, text) = match message {
            Message::Text(text) => (0, self.text(text)),
            Message::Index => (1, 0),
            Message::UnsignedIndex => (2, 0),
            Message::SizeMismatch => (3, 0),
            Message::NegativeSize => (4, 0),
            Message::Step => (5, 0),
            Message::Slice => (6, 0),
        };
        let (file, line) = files.locate(position.line);
        let file = file.map_or(0, |name| self.text(name));
        self.push(&[line, position.column, trap, text, file], 4)
    }

    fn array(&mut self, array: &DataArray) -> u32 {
        let binds = array.bound_dimensions().map(|(dimension, _)| 1 << dimension).sum();
        let declared = self.text(&array.declared);
        self.push(&[array.element as u32, array.binds.len() as u32, binds, array.mutable.into(), declared], 4)
    }

    pub fn finish(mut self, source_name: &str, params: &[MainParam], cpu: Cpu, stack_need: u64) -> Vec<u8> {
        let halves = |word: u64| [word as u32, (word >> 32) as u32];
        let mut fields = Vec::new();
        for param in params {
            fields.extend(halves(param.default.map_or(0, |value| value.bits())));
            let array = param.array.as_ref().map_or(0, |array| self.array(array));
            fields.extend([self.text(&param.name), param.ty as u32, param.default.is_some().into(), array]);
        }
        let [need_low, need_high] = halves(stack_need);
        let (name, params_offset) = (self.text(source_name), self.push(&fields, 8));
        let head = [need_low, need_high, cpu as u32 + 1, name, params.len() as u32, params_offset];
        self.bytes.splice(..HEAD_BYTES, head.into_iter().flat_map(u32::to_le_bytes));
        self.bytes
    }
}
