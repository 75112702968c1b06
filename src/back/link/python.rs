//! The Python module of a library: runtime/module.py, then a typed function for each export.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use rustc_hash::FxHashSet;

use super::is_among;
use crate::base::semantics::Scalar;
use crate::config::target::Target;
use crate::ir::linear::{Export, ExportParam};

const SUPPORT: &str = include_str!("../../../runtime/module.py");
const CHECKS: &str = include_str!("../../../python/loopc/_arguments.py");

const KEYWORDS: &str = "False None True and as assert async await break class continue def del elif else except \
    finally for from global if import in is lambda nonlocal not or pass raise return try while with yield";

/// The global names that the module reads, apart from those that start with `_`.
const USED_NAMES: &str = "OverflowError RuntimeError Trap TypeError ValueError bool dict float int isinstance len list \
    staticmethod str tuple zip";

/// Every module starts with this.
pub const MODULE_MARK: &str = "\"\"\"Functions compiled by loopc.";

/// The module, and its library. A symbol whose name is a hash of both ties them together.
pub fn python_library(object: &[u8], exports: &[Export], target: &Target) -> Result<(String, Vec<u8>), String> {
    let mut hasher = DefaultHasher::new();
    (object, super::RUNTIME_SOURCE, module(exports, 0)).hash(&mut hasher);
    let stamp = hasher.finish();
    let define_stamp = format!("-Wl,--defsym={}=loopc_last_error", stamp_symbol(stamp));
    Ok((module(exports, stamp), super::link_shared(object, &[&define_stamp], target)?))
}

/// runtime/module.py, with the package's checks in place of its import of them.
fn support() -> String {
    let [(head, body), (checks_head, checks)] =
        [SUPPORT, CHECKS].map(|text| text.split_once("\n\n\n").expect("two blank lines follow the imports"));
    let imports = head.lines().chain(checks_head.lines()).filter(|line| line.starts_with("import "));
    let (numpy, standard): (BTreeSet<_>, BTreeSet<_>) = imports.partition(|line| line.contains("numpy"));
    let [numpy, standard] = [numpy, standard].map(|lines| Vec::from_iter(lines).join("\n"));
    let docstring = head.split_once("import ").expect("it has imports").0;
    format!("{docstring}{standard}\n\n{numpy}\n\n\n{checks}\n\n{body}")
}

fn stamp_symbol(stamp: u64) -> String {
    format!("loopc_build_{stamp:016x}")
}

fn module(exports: &[Export], stamp: u64) -> String {
    let (library, table) = (format!("_LIBRARY_{stamp:016x}"), format!("_FUNCTIONS_{stamp:016x}"));
    let mut generics: Vec<&str> = exports.iter().filter_map(generic_of).collect();
    generics.sort_unstable();
    generics.dedup();
    let names = python_names(exports.iter().map(|export| &*export.name).chain(generics.iter().copied()));
    let mut functions: String =
        exports.iter().zip(&names).map(|(export, name)| function(export, name, &library, &table)).collect();
    for (&generic, name) in generics.iter().zip(&names[exports.len()..]) {
        let instances: Vec<_> = exports.iter().filter(|export| generic_of(export) == Some(generic)).collect();
        functions += &dispatcher(&instances, name, &table);
    }
    format!(
        "{}{library} = _load(\"{}\")\n{table}: dict[str, _Function] = {{}}\n{functions}",
        support(),
        stamp_symbol(stamp)
    )
}

fn generic_of(export: &Export) -> Option<&str> {
    export.instance.as_ref().map(|instance| &*instance.generic)
}

fn tuple(items: impl Iterator<Item = String>) -> String {
    let items: Vec<String> = items.collect();
    format!("({}{})", items.join(", "), if items.len() == 1 { "," } else { "" })
}

/// The function with a generic's own name, which calls the instance that fits its arguments.
fn dispatcher(instances: &[&Export], name: &str, table: &str) -> String {
    let params = &instances[0].params[instances[0].bound_sizes..];
    let names = python_names(params.iter().map(|param| &*param.name));
    let annotation = |param: &ExportParam| if param.is_array() { "_npt.NDArray[_typing.Any]" } else { "_typing.Any" };
    let declared: String =
        params.iter().zip(&names).map(|(param, name)| format!("    {name}: {},\n", annotation(param))).collect();
    let symbols: Vec<&str> = instances.iter().map(|export| &*export.name).collect();
    let choices = tuple(symbols.iter().map(|symbol| format!("{table}[\"{symbol}\"]")));
    format!(
        "\n\ndef {name}(\n{declared}) -> _typing.Any:\n    \"\"\"Calls the one of these that fits the types: {}\"\"\"\n    \
         return _dispatch({choices}, {})\n",
        symbols.join(", "),
        tuple(names.into_iter())
    )
}

/// A name that Python or the module needs gets an underscore, and so do those that it would then meet.
fn python_names<'a>(names: impl Iterator<Item = &'a str> + Clone) -> Vec<String> {
    let mut taken: FxHashSet<String> = names.clone().map(String::from).collect();
    let rename = |name: &str| {
        if !name.starts_with('_') && !is_among(KEYWORDS, name) && !is_among(USED_NAMES, name) {
            return name.to_string();
        }
        let mut name = format!("{}{name}_", if name.starts_with("__") { "the" } else { "" });
        while !taken.insert(name.clone()) {
            name.push('_');
        }
        name
    };
    names.map(rename).collect()
}

fn function(export: &Export, name: &str, library: &str, table: &str) -> String {
    let (bound, params) = export.params.split_at(export.bound_sizes);
    let names = python_names(params.iter().map(|param| &*param.name));
    let bound = tuple(bound.iter().zip(&export.bindings).map(|(size, binding)| {
        let earlier: usize = export.params[..binding.param].iter().map(|param| param.sizes.len()).sum();
        format!("(\"{}\", {}, {})", size.name, earlier + binding.dimension, binding.excess)
    }));
    let described: String = params.iter().map(|param| format!("    {},\n", description(param))).collect();
    let declared: String =
        params.iter().zip(&names).map(|(param, name)| format!("    {name}: {},\n", annotation(param))).collect();
    let signature: Vec<_> = params.iter().map(ExportParam::to_string).collect();

    let own = &export.name;
    let call = format!("{table}[\"{own}\"]({})", names.join(", "));
    let listed =
        |text: fn(Scalar) -> &'static str| export.results.iter().map(|&ty| text(ty)).collect::<Vec<_>>().join(", ");
    let (types, python_types) = (listed(Scalar::name), listed(python_type));
    let (arrow, body, returns) = match export.results.len() {
        0 => (String::new(), call, "None".into()),
        1 => (format!(" -> {types}"), format!("return {python_types}({call})"), python_types),
        _ => {
            let returns = format!("tuple[{python_types}]");
            (format!(" -> ({types})"), format!("return _typing.cast({returns}, {call})"), returns)
        }
    };
    let result = tuple(export.results.iter().map(|&ty| dtype(ty)));
    format!(
        "\n\n{table}[\"{own}\"] = _Function(\n    {library},\n    \"{own}\",\n    {bound},\n    {result},\n{described})\n\n\n\
         def {name}(\n{declared}) -> {returns}:\n    \"\"\"fn {own}({}){arrow}\"\"\"\n    {body}\n",
        signature.join(", ")
    )
}

fn description(param: &ExportParam) -> String {
    let sizes: String = param.sizes.iter().map(|size| format!(", \"{size}\"")).collect();
    let mutable = if param.mutable { ", mut=True" } else { "" };
    format!("_Param(\"{}\", {}{sizes}{mutable})", param.name, dtype(param.element))
}

fn annotation(param: &ExportParam) -> String {
    if param.is_array() { format!("_npt.NDArray[{}]", dtype(param.element)) } else { python_type(param.element).into() }
}

fn python_type(ty: Scalar) -> &'static str {
    match ty {
        Scalar::Bool => "bool",
        Scalar::F32 | Scalar::F64 => "float",
        _ => "int",
    }
}

fn dtype(ty: Scalar) -> String {
    match ty {
        Scalar::Bool => "_np.bool_".into(),
        Scalar::F32 | Scalar::F64 => format!("_np.float{}", ty.bits()),
        _ => format!("_np.{}int{}", if ty.is_signed() { "" } else { "u" }, ty.bits()),
    }
}
