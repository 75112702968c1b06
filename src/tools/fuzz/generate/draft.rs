//! A program while templates write it.
//!
//! Its symbols become parameters of `main`: the sizes `n`, `m` and `p`, the rounds `t`, an offset `d` (mostly 0 to 3),
//! a step `s`, any integer `x`, and the share `e` of edge values in the data.

use std::fmt;

use super::dice::Dice;
use super::expression::Operand;
use crate::base::semantics::Scalar;

#[derive(Clone)]
pub struct Array {
    pub name: String,
    pub element: Scalar,
    pub sizes: Vec<String>,
    /// Local to the work, and not printed.
    pub temporary: bool,
}

impl Array {
    pub fn at(&self, subscripts: &[String]) -> Operand {
        Operand::new(format!("{self}[{}]", subscripts.join(", ")), self.element)
    }
}

impl fmt::Display for Array {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.name)
    }
}

pub struct Draft {
    pub dice: Dice,
    /// The type of most arrays.
    pub element: Scalar,
    /// Names for three sizes. Where they are all `n`, arrays of different roles can be the same array.
    pub sizes: [&'static str; 3],
    pub arrays: Vec<Array>,
    /// Scalars that all pieces share, and that are printed at the end.
    pub totals: Vec<Operand>,
    /// The text of each outermost statement.
    pub pieces: Vec<String>,
    /// The text of the functions that pieces call.
    pub functions: Vec<String>,
    /// How many long loops the deepest nest has.
    pub depth: usize,
    open_blocks: usize,
    names: usize,
}

impl Draft {
    pub fn new(dice: Dice) -> Draft {
        let element = if dice.chance(25) { Scalar::F64 } else { dice.number_type() };
        let sizes = if dice.chance(40) { ["n"; 3] } else { ["n", "m", "p"] };
        let (arrays, totals, pieces, functions) = Default::default();
        Draft { dice, element, sizes, arrays, totals, pieces, functions, depth: 1, open_blocks: 0, names: 0 }
    }

    /// Adds lines, after `Dice::resolve`. Those of a block stay in one piece.
    pub fn write(&mut self, template: impl AsRef<str>) {
        for line in self.dice.resolve(template.as_ref()).lines().map(str::trim).filter(|line| !line.is_empty()) {
            match self.pieces.last_mut() {
                Some(piece) if self.open_blocks > 0 => *piece += &format!("{line}\n"),
                _ => self.pieces.push(format!("{line}\n")),
            }
            self.open_blocks = self.open_blocks + usize::from(line.ends_with('{')) - usize::from(line.starts_with('}'));
        }
    }

    pub fn close(&mut self, blocks: usize) {
        self.write("}\n".repeat(blocks));
    }

    pub fn reach_depth(&mut self, depth: usize) {
        self.depth = self.depth.max(depth);
    }

    pub fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    pub fn new_array(&mut self, element: Scalar, sizes: &[impl ToString], temporary: bool) -> Array {
        let name = self.name(if temporary { "tmp" } else { "a" });
        let array = Array { name, element, sizes: sizes.iter().map(ToString::to_string).collect(), temporary };
        self.arrays.push(array.clone());
        array
    }

    /// One of the two or three arrays of this shape that statements share.
    pub fn shared(&mut self, element: Scalar, sizes: &[impl ToString]) -> Array {
        let pool = self.pool(element, sizes);
        match pool.get(self.dice.below(3)) {
            Some(array) => array.clone(),
            None => self.new_array(element, sizes, false),
        }
    }

    /// An array of the usual type that is none of `others`, but for a slip.
    pub fn apart(&mut self, sizes: &[impl ToString], others: &[&Array]) -> Array {
        let mut pool = self.pool(self.element, sizes);
        if !self.dice.slips() {
            pool.retain(|array| others.iter().all(|other| other.name != array.name));
        }
        if pool.is_empty() { self.new_array(self.element, sizes, false) } else { self.dice.pick(&pool) }
    }

    fn pool(&self, element: Scalar, sizes: &[impl ToString]) -> Vec<Array> {
        let sizes: Vec<String> = sizes.iter().map(ToString::to_string).collect();
        let fits = |array: &&Array| array.element == element && array.sizes == sizes;
        self.arrays.iter().filter(fits).filter(|array| !array.temporary || self.dice.slips()).cloned().collect()
    }

    pub fn total(&mut self, ty: Scalar) -> Operand {
        if let Some(total) = self.totals.iter().rfind(|total| total.ty == ty && self.dice.chance(40)) {
            return total.clone();
        }
        let total = Operand::new(self.name("total"), ty);
        self.totals.push(total.clone());
        total
    }
}
