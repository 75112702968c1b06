//! Axioms: their types, and whether they may be used.
//!
//! A false axiom is an error. One that is neither proved nor refuted gets a warning and is not used, unless it is `trusted`.

mod constants;
mod inputs;
mod judge;

use super::expr::common_type;
use super::scope::{Context, Role, Scope};
use super::{Checked, Checker, all};
use crate::base::diagnostic::{Diagnostic, excerpt};
use crate::base::semantics::Scalar;
use crate::front::syntax::ast;
use crate::ir::tree::Axiom;
use judge::Finding;

impl<'a> Checker<'a> {
    pub(super) fn axioms(&mut self, sources: &[(usize, &ast::Axiom<'a>)]) {
        for &(file, source) in sources {
            self.file = file;
            let axiom = self.axiom(source);
            self.program.axioms.extend(axiom.ok());
            self.called_by_axioms.append(&mut self.scope.callees);
        }
        self.finish_functions();
        // The interpreter needs a whole program.
        if sources.is_empty() || !self.errors.is_empty() {
            return;
        }
        for (number, (&(file, source), finding)) in sources.iter().zip(judge::all(&self.program)).enumerate() {
            self.file = file;
            let name = excerpt(source.name.text);
            match finding {
                Finding::False(how) => {
                    let (span, hint) =
                        (source.left.span.to(source.right.span), "correct it, or narrow it with `where`");
                    self.error_with_hint(span, format!("the axiom `{name}` is false{how}"), hint);
                }
                Finding::Open if !source.trusted => {
                    let message = format!("the axiom `{name}` is not used, because it could not be proved");
                    let hint = "if you are sure of it, write `trusted axiom`; a false one gives wrong results";
                    let warning = Diagnostic {
                        file,
                        is_warning: true,
                        ..Diagnostic::new(source.name.span, message).with_hint(hint)
                    };
                    // In whichever file it stands, since it is this program that loses by it.
                    self.program.warnings.push(warning.clone());
                    self.program.axioms[number].doubt = Some(warning);
                }
                Finding::Open | Finding::Proved => {}
            }
        }
    }

    fn axiom(&mut self, source: &ast::Axiom<'a>) -> Checked<Axiom> {
        self.scope = Scope::new(Context::Axiom);
        self.begin_notes();
        self.require_distinct(source.params.iter().map(|&(name, _)| name), "parameters");
        for (name, ty) in &source.params {
            self.scope.declare_variable(name.text, *ty, Role::Parameter);
        }
        let sides = all([&source.left, &source.right].into_iter().map(|side| self.infer(side))).and_then(|sides| {
            let ty = common_type(&sides);
            all(sides.into_iter().map(|side| self.settle(side, ty)))
        });
        let condition = source.condition.as_ref().map(|condition| self.expect(condition, Scalar::Bool)).transpose();
        self.end_notes((0..self.text().len()).into(), &[]);
        let condition = condition?;
        let [left, right] = sides?.try_into().expect("an axiom has two sides");
        Ok(Axiom {
            name: source.name.text.into(),
            position: self.position(source.name.span),
            locals: std::mem::take(&mut self.scope.locals),
            left,
            right,
            both_ways: source.both_ways,
            condition,
            doubt: None,
        })
    }
}
