//! The helpers of `support.txt` that one program needs, and the names that C leaves free for the program.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::semantics::{Math, Scalar};

const HELPERS: &str = include_str!("support.txt");

/// The words of C and the lower-case macros of its headers, and what emitted code names beside the helpers.
const RESERVED: &str = "alignas alignof asm auto bool break case char const constexpr continue default do double \
    else enum extern false float for goto if inline int long nullptr register restrict return short signed sizeof \
    static static_assert struct switch thread_local true typedef typeof typeof_unqual union unsigned void volatile \
    while errno linux unix math_errhandling stdin stdout stderr free printf fabs sqrt floor ceil trunc rint \
    fma fmod fabsf sqrtf floorf ceilf truncf rintf fmaf fmodf fail allocate last_trip unsigned_nan shortest eof read_byte padded binary scientific \
    fprintf fflush memcpy va_arg va_copy va_end va_list va_start";

pub fn c_type(ty: Scalar) -> String {
    match ty {
        Scalar::Bool => "bool".into(),
        Scalar::F32 => "float".into(),
        Scalar::F64 => "double".into(),
        _ => format!("{}int{}_t", if ty.is_signed() { "" } else { "u" }, ty.bits()),
    }
}

#[derive(Default)]
pub struct Support {
    defined: FxHashSet<String>,
    /// Each helper stands after those that it uses.
    pub text: String,
}

impl Support {
    /// Defines a helper, unless that is done. A name such as `add_i64` may come from the template `add_@`.
    pub fn need(&mut self, name: &str) {
        if !self.defined.insert(name.to_string()) {
            return;
        }
        let ty = type_suffix(name);
        let template = ty.map(|ty| name.replace(ty.name(), "@"));
        let sections = HELPERS.split("\n## ").skip(1).filter_map(|section| section.split_once('\n'));
        let (heading, body) = (sections.into_iter())
            .find(|(heading, _)| [Some(name), template.as_deref()].contains(&heading.split(' ').next()))
            .unwrap_or_else(|| panic!("support.txt has no `{name}`"));
        let fill = |text: &str| ty.map_or_else(|| text.to_string(), |ty| instantiate(text, ty));
        fill(heading).split(' ').skip(1).for_each(|other| self.need(other));
        self.text += &format!("{}\n\n", fill(body).trim_end());
    }
}

fn type_suffix(name: &str) -> Option<Scalar> {
    let (_, suffix) = name.rsplit_once('_')?;
    Scalar::ALL.into_iter().find(|ty| ty.name() == suffix)
}

fn is_math(name: &str) -> bool {
    Math::NAMED.iter().any(|function| matches!(name.strip_prefix(function.name()), Some("" | "f")))
}

fn instantiate(template: &str, ty: Scalar) -> String {
    let limit = c_type(ty).trim_end_matches("_t").to_uppercase();
    template
        .replace('@', ty.name())
        .replace("$T", &c_type(ty))
        .replace("$U", if ty.bits() == 64 { "uint64_t" } else { "uint32_t" })
        .replace("$BITS", &ty.bits().to_string())
        .replace("$MIN", &if ty.is_signed() { format!("{limit}_MIN") } else { "0".into() })
        .replace("$MAX", &format!("{limit}_MAX"))
}

/// The names within one function. Each is given out once, so nothing shadows.
#[derive(Default)]
pub struct Names {
    /// With the last number that was tried as a suffix.
    taken: FxHashMap<String, u32>,
}

impl Names {
    pub fn fresh(&mut self, wanted: &str) -> String {
        let like_a_macro = wanted.starts_with('_') || wanted.len() > 2 && wanted.starts_with(char::is_uppercase);
        let base = match wanted {
            "_" => "turn".to_string(),
            _ if like_a_macro || wanted.starts_with("fn_") || wanted.starts_with("table_") => format!("v_{wanted}"),
            _ if wanted.ends_with("_t") || type_suffix(wanted).is_some() => format!("{wanted}_"),
            _ if RESERVED.split(' ').any(|word| word == wanted) || is_math(wanted) => format!("{wanted}_"),
            _ => wanted.to_string(),
        };
        let mut name = base.clone();
        while self.taken.contains_key(&name) {
            let number = self.taken.get_mut(&base).expect("the base is tried first");
            *number += 1;
            name = format!("{base}_{number}");
        }
        self.taken.insert(name.clone(), 1);
        name
    }
}
