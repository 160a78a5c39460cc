//! Folds values into `hash`, so that one wrong bit anywhere changes the result.

use super::types::Ty;

/// Every program starts with these. Rust leaves the bits of a NaN open, so `tame` replaces it.
pub const HELPERS: &str = "\
fn mix(hash: u32, word: u32) -> u32 { (hash ^ word).wrapping_mul(0x9e37_79b1).rotate_left(13) }
fn halve(word: u64) -> u32 { (word as u32).wrapping_mul(31).wrapping_add((word >> 32) as u32) }
fn tame_f32(value: f32) -> f32 { if value.is_nan() { 0.123 } else { value } }
fn tame_f64(value: f64) -> f64 { if value.is_nan() { 0.123 } else { value } }
";

/// Statements that fold in the whole of a place.
pub fn fold(place: &str, ty: &Ty) -> String {
    let word = match ty {
        Ty::Int("i64" | "u64" | "isize" | "usize") => format!("halve({place} as u64)"),
        Ty::Bool | Ty::Int(_) => format!("{place} as u32"),
        Ty::Float(32) => format!("tame_f32({place}).to_bits()"),
        Ty::Float(_) => format!("halve(tame_f64({place}).to_bits())"),
        Ty::Array(item, _) | Ty::Vec(item) => {
            return format!("for &item in {place}.iter() {{\n{}}}\n", fold("item", item));
        }
        Ty::Option(payload) => return format!("if let Some(item) = {place} {{\n{}}}\n", fold("item", payload)),
        Ty::Pair(_) | Ty::Struct(..) => {
            return ty.fields().iter().map(|(name, ty)| fold(&format!("{place}.{name}"), ty)).collect();
        }
    };
    format!("hash = mix(hash, {word});\n")
}
