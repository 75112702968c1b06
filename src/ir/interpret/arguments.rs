//! The command line of `main`. Only the runtime knows `--help`, since it writes the usage.

use crate::base::semantics::{Constant, MainParam, Scalar, parse_decimal};

/// The text that is given for each parameter, or the cause of the refusal.
pub fn assign<'a>(params: &[MainParam], arguments: &'a [String]) -> Result<Vec<Option<&'a str>>, String> {
    let mut given: Vec<Option<&str>> = vec![None; params.len()];
    let mut in_order = 0..params.len();
    let mut arguments = arguments.iter().map(String::as_str).peekable();
    while let Some(argument) = arguments.next() {
        let (index, text) = match argument.strip_prefix("--") {
            None => (in_order.next().ok_or_else(|| format!("`{argument}` is one argument too many"))?, argument),
            Some(option) => {
                let (name, text) = option.split_once('=').map_or((option, None), |(name, text)| (name, Some(text)));
                let index = params.iter().position(|param| *param.name == *name);
                let index = index.ok_or_else(|| format!("there is no parameter `{name}`"))?;
                let text = text.or_else(|| match params[index].ty {
                    Scalar::Bool => arguments.next_if(|word| ["true", "false"].contains(word)).or(Some("true")),
                    _ => arguments.next(),
                });
                (index, text.ok_or_else(|| format!("`--{name}` needs a value"))?)
            }
        };
        if given[index].replace(text).is_some() {
            return Err(format!("`{}` is given twice", params[index].name));
        }
    }
    Ok(given)
}

/// The value of each parameter, or the cause of the refusal.
pub fn parse(params: &[MainParam], arguments: &[String]) -> Result<Vec<Constant>, String> {
    let given = assign(params, arguments)?;
    let value = |(param, text): (&MainParam, Option<&str>)| match text {
        Some(text) => {
            value(text, param.ty).ok_or_else(|| format!("`{text}` is no `{}` for `{}`", param.ty, param.name))
        }
        None => param.default.ok_or_else(|| format!("`{}` is missing", param.name)),
    };
    params.iter().zip(given).map(value).collect()
}

fn value(text: &str, ty: Scalar) -> Option<Constant> {
    if ty == Scalar::Bool {
        return text.parse::<bool>().ok().map(Constant::from);
    }
    // Digits that overflow are out of range, while `inf` is a value.
    let overflows = |value: &Constant| value.to_float().is_infinite() && text.contains(|c: char| c.is_ascii_digit());
    let is_digit = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
    if !text.match_indices('_').all(|(at, _)| is_digit(at.wrapping_sub(1)) && is_digit(at + 1)) {
        return None;
    }
    parse_decimal(&text.replace('_', ""), ty).filter(|value| !(ty.is_float() && overflows(value)))
}
