//! The copy that follows a transformation: it folds what has become constant, and drops what nothing needs.

use rustc_hash::FxHashMap;

use super::{At, Block, Call, Copier, Function, If, Loop, Stmt, Value};

impl Function {
    /// The function without branches on constants, checks that cannot fail, dead loads, empty branches, and finite
    /// loops that have no effect and give no value.
    pub fn cleaned(&self) -> Function {
        self.cleaned_inlining(&mut |_| None)
    }

    /// As `cleaned`, and puts the body of the function that `callee` gives, if any, in the place of a call. The calls
    /// inside that body stay.
    pub fn cleaned_inlining<'a>(&'a self, callee: &mut Callee<'a, '_>) -> Function {
        self.cleaned_with(FxHashMap::default(), callee)
    }

    /// As `cleaned`, with an equal value of this function in the place of each key.
    pub fn replacing(&self, replacements: FxHashMap<Value, Value>) -> Function {
        self.cleaned_with(replacements, &mut |_| None)
    }

    fn cleaned_with<'a>(&'a self, replacements: FxHashMap<Value, Value>, callee: &mut Callee<'a, '_>) -> Function {
        let (mut copier, mut to) = Copier::rebuilding(self);
        copier.replacements = replacements;
        let mut body = Block::new();
        copier.clean_block(&mut to, &self.body, &mut body, callee);
        let mut function = copier.finish(to, body);
        function.sweep();
        function
    }
}

type Callee<'a, 'f> = dyn FnMut(&Call) -> Option<&'a Function> + 'f;

impl<'a> Copier<'a> {
    fn clean_block(&mut self, to: &mut Function, block: &'a [Stmt], out: &mut Block, callee: &mut Callee<'a, '_>) {
        for stmt in block {
            match stmt {
                Stmt::If(branch) => self.clean_if(to, branch, out, callee),
                Stmt::Loop(repeat) => {
                    let (mut head, mut body) = (Block::new(), Block::new());
                    let range = repeat.range.map(|range| self.range(to, range));
                    let parallel = repeat.parallel.map(|work| self.value(to, work));
                    let id = self.begin_loop(to, repeat.id);
                    self.clean_block(to, &repeat.head, &mut head, callee);
                    let exit = self.value(to, repeat.exit);
                    self.clean_block(to, &repeat.body, &mut body, callee);
                    self.end_loop(to, repeat.id);
                    out.push(Stmt::Loop(Loop { id, range, head, exit, body, parallel, ..*repeat }));
                }
                Stmt::Call(call) => match callee(call) {
                    Some(callee) => self.inline(to, call, callee, out),
                    None => out.push(self.stmt(to, stmt)),
                },
                _ => match self.stmt(to, stmt) {
                    Stmt::Check { holds, .. } if to.graph.truth(holds) == Some(true) => {}
                    copy => out.push(copy),
                },
            }
        }
    }

    fn clean_if(&mut self, to: &mut Function, branch: &'a If, out: &mut Block, callee: &mut Callee<'a, '_>) {
        let condition = self.value(to, branch.condition);
        if let Some(known) = to.graph.truth(condition) {
            let (taken, skipped) = branch.arms(known);
            self.skip(to, skipped);
            return self.clean_block(to, taken, out, callee);
        }
        let (mut then, mut otherwise) = (Block::new(), Block::new());
        self.clean_block(to, &branch.then, &mut then, callee);
        self.clean_block(to, &branch.otherwise, &mut otherwise, callee);
        out.push(Stmt::If(If { condition, then, otherwise, guard: branch.guard }));
    }

    fn inline(&mut self, to: &mut Function, call: &Call, callee: &'a Function, out: &mut Block) {
        let mut inside = Copier::new(callee, self.level);
        for (index, &argument) in call.scalars.iter().enumerate() {
            if let Some(param) = callee.graph.find(&super::Node::Param(index as u32)) {
                inside.bind(param, self.value(to, argument));
            }
        }
        for (number, ((param, _), &argument)) in callee.array_params().zip(&call.arrays).enumerate() {
            let mut origin = call.origin(number).cloned();
            origin.iter_mut().flat_map(At::values_mut).for_each(|index| *index = self.value(to, *index));
            let origin = self.within(to, argument, origin);
            inside.bind_argument(param, self.array(to, argument), origin);
        }
        inside.clean_block(to, &callee.body, out, &mut |_| None);
        for (&ours, &its) in call.results.iter().zip(&callee.results) {
            self.bind(ours, inside.value(to, its));
        }
    }
}
