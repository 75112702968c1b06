//! Other places to keep the same values: a scalar, a row, or a second array.

use super::Kinship;
use super::nests::only_loop_in;
use super::survey::{Survey, base_and_offset, distance, is_variable, reads, same_start};
use super::writer::{Copy, Writer};
use crate::ir::tree::{ArrayId, Element, For, Stmt, VarId};

impl<'t> Writer<'t> {
    /// Whether the loop reaches the array only through its elements, and no copy stands for any of them yet.
    fn can_copy(&self, survey: &Survey, array: ArrayId) -> bool {
        !survey.returns && !survey.used_whole.contains(&array) && self.copies.iter().all(|it| it.element.array != array)
    }

    /// A store whose subscripts are the same throughout the loop, but for the last `free` ones.
    fn fixed_store(&mut self, repeat: &'t For, free: usize) -> Option<(&'t Element, usize)> {
        let survey = Survey::of(&repeat.body);
        let (store, fixed) =
            survey.stores.iter().map(|&store| (store, store.indices.len() - free)).find(|(store, fixed)| {
                let is_fixed = |index| self.is_stable(index, &[]);
                *fixed > 0 && store.indices[..*fixed].iter().all(is_fixed) && self.can_copy(&survey, store.array)
            })?;
        // Another access of the array may meet a cell that has moved.
        self.dares(survey.accesses_of(store.array).all(|other| same_start(store, other, fixed)))?;
        self.loosen(Kinship::EqualWithoutTraps);
        Some((store, fixed))
    }

    pub fn with_accumulator(&mut self, repeat: &'t For) -> Option<String> {
        let (element, subscripts) = self.fixed_store(repeat, 0)?;
        let (name, cell) = (self.fresh("sum"), self.element(element));
        self.copies.push(Copy { element, subscripts, name: name.clone() });
        Some(format!("var {name} = {cell};\n{}{cell} = {name};\n", self.for_loop(repeat)))
    }

    pub fn with_row_buffer(&mut self, repeat: &'t For) -> Option<String> {
        let (element, subscripts) = self.fixed_store(repeat, 1)?;
        let (name, column, array) = (self.fresh("buffer"), self.fresh("column"), self.array(element.array));
        let (ty, width) = (self.function.locals.arrays[element.array].element, format!("len({array}, {subscripts})"));
        let cell = format!("{array}[{}, {column}]", self.list(&element.indices[..subscripts]));
        let each = |first, statement| format!("for {column} in {first}..{width} {{\n{statement};\n}}\n");
        let fill = each(self.or_slip(0, 1), format!("{name}[{column}] = {cell}"));
        let drain = each(self.or_slip(0, 1), format!("{cell} = {name}[{column}]"));
        let declaration = self.declare_near(element.array, format!("var {name}: [{width}]{ty};\n"));
        self.copies.push(Copy { element, subscripts, name: name.clone() });
        Some([declaration, fill, self.for_loop(repeat), drain].concat())
    }

    /// The text to put here. Where its sizes are those of a parameter, it may go to the top of the function instead.
    fn declare_near(&mut self, like: ArrayId, declaration: String) -> String {
        if self.is_parameter(like) && self.dice.chance(60) {
            self.written.text += &declaration;
            return String::new();
        }
        declaration
    }

    fn sizes_of(&self, array: ArrayId) -> Vec<String> {
        (0..self.function.locals.arrays[array].rank).map(|k| format!("len({}, {k})", self.array(array))).collect()
    }

    /// A sweep writes to a second array, and another copies that back.
    pub fn with_copy_back(&mut self, repeat: &'t For) -> Option<String> {
        let nest: Vec<&For> = std::iter::successors(Some(repeat), |&outer| only_loop_in(outer)).collect();
        let body = &nest.last()?.body;
        let [Stmt::Store { element, update: None, value }] = &body[..] else { return None };
        let (survey, counters): (_, Vec<VarId>) = (Survey::of(body), nest.iter().map(|it| it.counter).collect());
        let bounds = nest.iter().flat_map(|it| [&it.start, &it.end].into_iter().chain(&it.step));
        let repeats = bounds.chain(&element.indices).all(|expr| self.is_stable(expr, &counters));
        if !repeats || !self.can_copy(&survey, element.array) {
            return None;
        }
        // A sweep that reads its own array would no longer see what it has written.
        self.dares(survey.loads.iter().all(|load| load.array != element.array))?;
        let (name, ty) = (self.fresh("next"), self.function.locals.arrays[element.array].element);
        let sizes = self.sizes_of(element.array).join(", ");
        let declaration = self.declare_near(element.array, format!("var {name}: [{sizes}]{ty};\n"));
        let (open, close) = (nest.iter().map(|it| self.header(it)).collect::<String>(), "}\n".repeat(nest.len()));
        let (cell, next) = (self.element(element), format!("{name}[{}]", self.list(&element.indices)));
        Some(format!("{declaration}{open}{next} = {};\n{close}{open}{cell} = {next};\n{close}", self.expr(value)))
    }

    /// Exchanges the elements. A near miss only copies, which is the same where the next sweep writes all of `b`.
    pub fn swap_by_copies(&mut self, a: ArrayId, b: ArrayId) -> String {
        let sizes = self.sizes_of(a);
        let counters: Vec<_> = sizes.iter().map(|_| self.fresh("place")).collect();
        let open: String =
            counters.iter().zip(&sizes).map(|(at, size)| format!("for {at} in 0..{size} {{\n")).collect();
        let [a, b] = [a, b].map(|array| format!("{}[{}]", self.array(array), counters.join(", ")));
        let body = match (self.dares(false), self.fresh("old")) {
            (Some(()), _) => format!("{a} = {b};\n"),
            (None, old) => format!("let {old} = {a};\n{a} = {b};\n{b} = {old};\n"),
        };
        open + &body + &"}\n".repeat(sizes.len())
    }

    /// Of `a[i - 1]` and `a[i]`, the first is what the second was in the iteration before.
    pub fn with_carried_value(&mut self, repeat: &'t For) -> Option<String> {
        let (range, survey, counter) = (self.forward_range(repeat)?, Survey::of(&repeat.body), repeat.counter);
        let is_one_ahead = |behind: &Element, ahead: &Element| {
            let step = |index| match base_and_offset(index).0 {
                base if is_variable(base, counter) => Some(1),
                _ => (!reads(index, counter) && self.is_stable(index, &[])).then_some(0),
            };
            let steps = behind.indices.iter().map(step).collect::<Option<Vec<i128>>>();
            steps.is_some_and(|steps| steps.contains(&1) && Some(steps) == distance(behind, ahead))
        };
        let mut loads = survey.loads.iter().copied().filter(|load| self.can_copy(&survey, load.array));
        let (behind, ahead) = loads
            .find_map(|behind| Some((behind, survey.accesses_of(behind.array).find(|it| is_one_ahead(behind, it))?)))
            .filter(|_| !survey.breaks)?;
        let subscripts = ahead.indices.len();
        let stores: Vec<_> = survey.stores.iter().filter(|store| store.array == ahead.array).collect();
        let is_apart = |other| distance(ahead, other).is_some_and(|it| it.iter().any(|&offset| offset != 0));
        let is_known = |other| same_start(ahead, other, subscripts) || is_apart(other);
        let writes_only_ahead = stores.iter().all(|store| same_start(ahead, store, subscripts));
        self.dares(stores.is_empty() || writes_only_ahead && survey.accesses_of(ahead.array).all(is_known))?;
        self.loosen(Kinship::EqualWithoutTraps);

        let (previous, current, cell) = (self.fresh("previous"), self.fresh("current"), self.element(ahead));
        let start = self.or_slip(range.first.clone(), format!("({} + 1)", range.first));
        let (initial, header) = (self.at_counter(counter, &start, |this| this.element(behind)), self.header(repeat));
        let store = if stores.is_empty() { String::new() } else { format!("{cell} = {current};\n") };
        self.copies.push(Copy { element: behind, subscripts, name: previous.clone() });
        self.copies.push(Copy { element: ahead, subscripts, name: current.clone() });
        let body = self.iteration(repeat, &format!("{store}{previous} = {current};\n"));
        let text = format!("var {previous} = {initial};\n{header}var {current} = {cell};\n{body}}}\n");
        Some(if self.dice.chance(50) { format!("if {} < {} {{\n{text}}}\n", range.first, range.end) } else { text })
    }
}
