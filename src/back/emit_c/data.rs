//! A `main` whose arrays are data files. It runs under loopc's own runtime, which reads and writes them.

use super::support::c_type;
use crate::back::codegen::describe_main;
use crate::base::semantics::{FunctionId, Scalar};
use crate::ir::tree::{Function, Program};

const RUNTIME: &str = include_str!(concat!(env!("OUT_DIR"), "/runtime.c"));

/// Where this macro is defined, the runtime is left out, and must be linked.
pub const WITHOUT_RUNTIME: &str = "LOOPC_WITHOUT_RUNTIME";

pub fn entry_point(program: &Program, main: FunctionId) -> String {
    let (mut bound, mut scalars, mut arrays) = (Vec::new(), Vec::new(), Vec::new());
    for (k, param) in program.main_params.iter().enumerate() {
        let Some(array) = &param.array else {
            scalars.push(format!("words[{k}].{}_value", param.ty));
            continue;
        };
        bound.extend(array.bound_dimensions().map(|(dimension, excess)| match excess {
            0 => format!("words[{k}].file->sizes[{dimension}]"),
            _ => format!("words[{k}].file->sizes[{dimension}] - {excess}"),
        }));
        arrays.push(format!("words[{k}].file->cells"));
    }
    let known = [bound, scalars].concat();
    let call_size = |function: &Function| format!("fn_{}({}), ", function.name, known.join(", "));
    let sizes: String = program.main_sizes.iter().map(call_size).collect();
    let count = program.main_params.len();
    let keep =
        if program.functions[main].results.is_empty() { String::new() } else { format!("words[{count}].i32_value = ") };
    let arguments = [known, arrays].concat().join(", ");
    let members: String = Scalar::ALL.map(|ty| format!("    {} {ty}_value;\n", c_type(ty))).concat();
    let bytes: Vec<String> = describe_main(&program.main_params, "program").iter().map(u8::to_string).collect();
    let description = super::braced(&bytes, &[bytes.len() as i64], 0);
    format!(
        "
struct context;
struct program;
union word {{
{members}    struct {{ void *cells; int64_t sizes[8]; }} *file;
}};
int loopc_shape_arrays(struct context *context, const int64_t *sizes);
int loopc_main(const struct program *program, int (*entry)(struct context *, uint64_t *), char *const *arguments);

/* The parameters of `main`, as the runtime reads them. */
static const _Alignas(8) unsigned char main_description[] = {description};

static int enter_main(struct context *context, uint64_t *given) {{
    union word *words = (void *)given;
    if (loopc_shape_arrays(context, (const int64_t[]){{{sizes}0}})) return 1;
    {keep}fn_main({arguments});
    if (fflush(stdout)) exit(74);
    return 0;
}}

int main(int argc, char **argv) {{
    (void)argc;
    return loopc_main((const void *)main_description, enter_main, argv);
}}
"
    )
}

/// The runtime's text, with other names for whatever shares one with the `helpers` above it.
pub fn runtime(helpers: &str) -> String {
    let definitions = helpers.lines().filter(|line| line.starts_with("static "));
    let heads = definitions.filter_map(|line| line.split(['(', ';', '=', '[']).next());
    let names = heads.filter_map(|head| head.trim_end().rsplit([' ', '*']).next());
    let renamed: String = names.map(|name| format!("#define {name} runtime_{name}\n")).collect();
    format!("\n#ifndef {WITHOUT_RUNTIME}\n{renamed}{RUNTIME}#endif\n")
}
