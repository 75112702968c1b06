//! Calls of the program's own functions: the types of a generic one, and how arrays are passed.

use rustc_hash::FxHashMap;

use super::expr::Inferred;
use super::hidden::truth;
use super::instances::{Key, Origin};
use super::scope::Owner;
use super::signature::DeclaredId;
use super::specialize::Passed;
use super::view::{Form, Part, array_type};
use super::{Checked, Checker, all};
use crate::base::diagnostic::{Span, counted, excerpt};
use crate::base::semantics::{Position, Scalar};
use crate::front::syntax::ast;
use crate::ir::tree::{Argument, Call, Expr, GenericType, Stmt};

const OVERLAP: &str = "two arguments overlap, and one of them is `mut`";
/// Each pair of them is tested.
const MAX_PARTS_OF_ONE_ARRAY: usize = 64;

enum Given<'a, S> {
    Scalar(S),
    Array(Part<'a>),
}

/// A call whose arguments are checked, while the place of its result may still give a type.
pub struct OpenCall<'a> {
    declared: DeclaredId,
    name: ast::Name<'a>,
    types: Vec<Option<Scalar>>,
    arguments: Vec<(Given<'a, Inferred<'a>>, Span)>,
}

impl<'a> Checker<'a> {
    /// A type parameter gets its type from `::<…>`, else from the first array, else from the first typed scalar.
    pub(super) fn begin_call(&mut self, id: DeclaredId, call: &ast::Call<'a>) -> Checked<OpenCall<'a>> {
        let (source, elements) = (self.declared[id].source, self.declared[id].params.clone());
        self.require_arguments(call, source.params.len())?;
        let mut types = self.written_types(call, source.type_params.len())?;
        let params = source.params.iter().zip(&elements);
        let arguments = all(params.zip(&call.arguments).map(|((param, &element), argument)| {
            let given = match (&param.ty.sizes, element) {
                (Some(sizes), _) => {
                    Given::Array(self.array_argument(argument, param, sizes.len(), element, &mut types)?)
                }
                (None, GenericType::Fixed(ty)) => {
                    Given::Scalar(Inferred::typed(self.expect(argument, ty)?, argument.span))
                }
                (None, GenericType::Param(_)) => Given::Scalar(self.infer(argument)?),
            };
            Ok((given, argument.span))
        }))?;
        for ((given, _), element) in arguments.iter().zip(elements) {
            if let (Given::Scalar(value), GenericType::Param(number)) = (given, element) {
                types[number] = types[number].or(value.own_type());
            }
        }
        Ok(OpenCall { declared: id, name: call.name, types, arguments })
    }

    fn written_types(&mut self, call: &ast::Call<'a>, count: usize) -> Checked<Vec<Option<Scalar>>> {
        if call.types.is_empty() {
            return Ok(vec![None; count]);
        }
        self.require_types(call, count)?;
        all(call.types.iter().map(|&ty| match ty {
            ast::TypeName::Named(name) if name.text == "_" => Ok(None),
            _ => self.scalar_type(ty).map(Some),
        }))
    }

    pub(super) fn require_types(&mut self, call: &ast::Call<'a>, count: usize) -> Checked<()> {
        if call.types.len() == count {
            return Ok(());
        }
        let (name, wanted) = (excerpt(call.name.text), counted(count, "type", "types"));
        Err(self.error(call.name.span, format!("`{name}` takes {wanted}, but has {}", call.types.len())))
    }

    fn array_argument(
        &mut self,
        argument: &ast::Expr<'a>,
        param: &ast::Param<'a>,
        rank: usize,
        element: GenericType,
        types: &mut [Option<Scalar>],
    ) -> Checked<Part<'a>> {
        let wanted = match element {
            GenericType::Fixed(ty) => array_type(rank, ty),
            GenericType::Param(_) => format!("an array with {}", counted(rank, "dimension", "dimensions")),
        };
        let part = self.required_part(argument, &wanted)?;
        let element = match element {
            GenericType::Fixed(ty) => ty,
            GenericType::Param(number) => *types[number].get_or_insert(part.element),
        };
        self.require_shape(&part, rank, element, argument.span)?;
        if param.mutable {
            self.require_mutable(part.name, part.meaning)?;
        }
        Ok(part)
    }

    /// The type of a call's one result, and whether its place may still ask for another.
    pub(super) fn result_type(&self, call: &OpenCall<'a>) -> (Scalar, bool) {
        match self.declared[call.declared].results[0] {
            GenericType::Fixed(ty) => (ty, false),
            GenericType::Param(number) => match call.types[number] {
                Some(ty) => (ty, false),
                None => (self.unasked_type(call, number).unwrap_or(Scalar::F64), true),
            },
        }
    }

    /// What a type parameter is where only numbers without a suffix, or only the results, stand for it.
    fn unasked_type(&self, call: &OpenCall<'a>, number: usize) -> Option<Scalar> {
        let declared = &self.declared[call.declared];
        let own = call.arguments.iter().zip(&declared.params).filter(|&(_, &ty)| ty == GenericType::Param(number));
        let literals = own
            .filter_map(|((given, _), _)| if let Given::Scalar(it) = given { Some(it.default_type()) } else { None });
        let as_result = declared.results.contains(&GenericType::Param(number)).then_some(Scalar::F64);
        let ty = literals.max_by_key(|ty| ty.is_float()).or(as_result)?;
        let allowed = &declared.source.type_params[number].allowed;
        Some([ty, Scalar::F64].into_iter().find(|ty| allowed.contains(ty)).or(allowed.first().copied()).unwrap_or(ty))
    }

    fn final_types(&mut self, call: &OpenCall<'a>, asked: &[Option<Scalar>]) -> Checked<Vec<Scalar>> {
        let types = all((0..call.types.len()).map(|number| {
            let declared = &self.declared[call.declared];
            let mut places = declared.results.iter().zip(asked);
            let by_place = places.find_map(|(&result, ty)| ty.filter(|_| result == GenericType::Param(number)));
            let param = excerpt(declared.source.type_params[number].name.text);
            call.types[number].or(by_place).or_else(|| self.unasked_type(call, number)).ok_or_else(|| {
                let types: Vec<_> = (0..call.types.len()).map(|k| if k == number { "f64" } else { "_" }).collect();
                let hint = format!("name it: `{}::<{}>(…)`", excerpt(call.name.text), types.join(", "));
                self.error_with_hint(call.name.span, format!("nothing in this call tells the type `{param}`"), hint)
            })
        }))?;
        self.require_allowed_types(call.declared, &types, call.name.span).map(|()| types)
    }

    /// Gives the call, which comes after what is added to `body`, and the types of its results.
    pub(super) fn finish_call(
        &mut self,
        call: OpenCall<'a>,
        asked: &[Option<Scalar>],
        body: &mut Vec<Stmt>,
    ) -> Checked<(Call, Vec<Scalar>)> {
        let types = self.final_types(&call, asked)?;
        let OpenCall { declared, name, arguments, .. } = call;
        let elements = self.declared[declared].params.clone();
        let spans: Vec<Span> = arguments.iter().map(|argument| argument.1).collect();
        let given = all(arguments.into_iter().zip(elements).map(|((given, _), element)| match given {
            Given::Scalar(value) => self.settle(value, element.given(&types)).map(Given::Scalar),
            Given::Array(part) => Ok(Given::Array(part)),
        }))?;
        let results = self.declared[declared].results.iter().map(|result| result.given(&types)).collect();
        let origin = Origin::Call { file: self.file, span: name.span, caller: self.instances.current };
        let (key, position) = (Key { declared, types, layout: None }, self.position(name.span));
        let mut function = self.instance(key.clone(), name.span, origin)?;

        let rivals = self.rivals(declared, &given, &spans)?;
        let is_mapped = |given: &Given<_>| matches!(given, Given::Array(Part { form: Form::Mapped(..), .. }));
        if rivals.is_empty() && !given.iter().any(is_mapped) {
            let arguments = given.into_iter().map(|given| match given {
                Given::Scalar(value) => Argument::Scalar(value),
                Given::Array(Part { form: Form::Plain(view), .. }) => Argument::Array(view),
                Given::Array(_) => unreachable!("no argument is mapped"),
            });
            return Ok((Call { function, arguments: arguments.collect(), position }, results));
        }
        let compute = |given| match given {
            Given::Scalar(value) => Passed::Scalar(self.hold("argument", value, position, body)),
            Given::Array(part) => Passed::Window(self.window_of(part.form, body)),
        };
        let passed: Vec<Passed> = given.into_iter().map(compute).collect();
        for pair in rivals {
            body.extend(self.require_apart(pair.map(|k| (&passed[k], spans[k])), position)?);
        }
        let arguments = match passed.iter().map(|passed| passed.plain(position)).collect() {
            Some(arguments) => arguments,
            None => {
                let (layout, arguments) = self.pass_windows(&key, passed, position, body)?;
                function = self.instance(Key { layout: Some(layout), ..key }, name.span, origin)?;
                arguments
            }
        };
        Ok((Call { function, arguments, position }, results))
    }

    /// The pairs of arguments that are parts of one array, of which one may be written.
    fn rivals(&mut self, id: DeclaredId, given: &[Given<'a, Expr>], spans: &[Span]) -> Checked<Vec<[usize; 2]>> {
        let params = &self.declared[id].source.params;
        let (mut pairs, mut seen) = (Vec::new(), FxHashMap::<Owner, (Vec<usize>, bool)>::default());
        for (later, given) in given.iter().enumerate() {
            let Given::Array(part) = given else { continue };
            let (earlier, is_written) = seen.entry(part.owner).or_default();
            *is_written |= params[later].mutable;
            if *is_written && earlier.len() >= MAX_PARTS_OF_ONE_ARRAY {
                let message =
                    format!("a call that may write an array gets at most {MAX_PARTS_OF_ONE_ARRAY} parts of it");
                return Err(self.error(spans[later], message));
            }
            if *is_written {
                pairs.extend(
                    earlier.iter().filter(|&&k| params[k].mutable || params[later].mutable).map(|&k| [k, later]),
                );
            }
            earlier.push(later);
        }
        Ok(pairs)
    }

    /// The check that two arguments do not overlap, unless that is clear already.
    fn require_apart(&mut self, arguments: [(&Passed, Span); 2], position: Position) -> Checked<Option<Stmt>> {
        let [(Passed::Window(first), earlier), (Passed::Window(second), span)] = arguments else {
            unreachable!("only arrays are rivals")
        };
        let condition = self.are_apart([first, second], position);
        let has_whole = [first, second].iter().any(|window| window.layers.iter().all(|layer| layer.is_whole()));
        match truth(&condition) {
            Some(true) if !has_whole => Ok(None),
            None if !has_whole => Ok(Some(Stmt::Require { condition, message: OVERLAP, position })),
            _ => {
                let message = match [earlier, span].map(|span| self.quote(span)) {
                    [first, second] if first == second => format!("`{first}` is passed twice, and may be written"),
                    [first, second] => format!("`{second}` overlaps `{first}`, and one of them may be written"),
                };
                Err(self.error_with_hint(span, message, "a `mut` array overlaps no other; pass a copy"))
            }
        }
    }
}
