//! What a crate's build script does with its `kernels/`: translates them, and generates their handles.

use super::{Declarations, HandleNumbers, Space, Template};
use crate::front::{Role, Source, Translated};
use crate::ir::Type;
use quote::ToTokens;
use std::error::Error;
use std::fmt::Write;
use std::fs;
use std::path::PathBuf;

const HANDLE: &str = "::fasi_lang::group::handle";

/// A constant of group code that names something which the host provides.
struct Named {
    /// The constant's own name, which its handle takes.
    constant: String,
    /// The name that it declares.
    name: String,
    /// Its type, or that of a memory's elements, as the host's code writes it.
    ty: String,
}

/// All such constants of a crate. A handle's number is its place in one of these lists.
#[derive(Default)]
struct Interface {
    buffers: Vec<Named>,
    scalars: Vec<Named>,
    code: Vec<Named>,
}

/// Translates each `pub fn` in `kernels/` for each of `reals`, and writes `kernels.rs` in `OUT_DIR` for a module to include.
///
/// The files share one namespace with each other and with `generated`, which is more group code.
pub fn build_kernels(reals: &[Type], generated: &str) -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=kernels");
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    let mut paths = fs::read_dir("kernels")?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.sort();
    let mut files = paths.iter().map(fs::read_to_string).collect::<Result<Vec<_>, _>>()?;
    files.push(generated.to_owned());

    let interface = Interface::of(&files)?;
    let mut entries = Vec::new();
    for &real in reals {
        for template in translate(&files, real, &interface)? {
            fs::write(out.join(file_name(&template.name, real)), postcard::to_allocvec(&template)?)?;
            entries.push(template.name);
        }
    }
    entries.sort();
    entries.dedup();
    Ok(fs::write(out.join("kernels.rs"), interface.handles()? + &entry_handles(&entries, reals)?)?)
}

fn file_name(entry: &str, real: Type) -> String {
    format!("{entry}.{}", real.name())
}

fn located(error: syn::Error) -> String {
    format!("line {}: {error}", error.span().start().line)
}

fn translate(files: &[String], real: Type, interface: &Interface) -> Result<Vec<Template>, String> {
    let source = Source::group(files, real).map_err(located)?;
    let mut templates = Vec::new();
    for entry in source.functions() {
        if let syn::Visibility::Public(_) = entry.function.vis {
            let name = entry.function.sig.ident.to_string();
            let Translated { kernel, declared, .. } =
                source.translate(&entry, Role::Group).map_err(|error| format!("in `{name}`, {}", located(error)))?;
            templates.push(Template { name, kernel, handles: interface.numbers(&declared)?, declared });
        }
    }
    Ok(templates)
}

impl Interface {
    fn of(files: &[String]) -> Result<Interface, String> {
        let mut interface = Interface::default();
        for file in files {
            for item in syn::parse_file(file).map_err(located)?.items {
                if let syn::Item::Const(item) = item {
                    interface.add(&item)?;
                }
            }
        }
        Ok(interface)
    }

    /// Notes a constant, if it is one that names something.
    fn add(&mut self, item: &syn::ItemConst) -> Result<(), String> {
        let syn::Expr::Call(call) = &*item.expr else { return Ok(()) };
        let Some(syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(name), .. })) = call.args.first() else {
            return Ok(());
        };
        let list = match text(&call.func).as_str() {
            "Memory::global" => &mut self.buffers,
            "argument" => &mut self.scalars,
            "Code::named" => &mut self.code,
            _ => return Ok(()),
        };
        let name = name.value();
        if list.iter().any(|known| known.name == name) {
            return Err(format!("`{name}` is declared twice"));
        }
        let ty = match text(&item.ty).trim_start_matches("Memory<").trim_end_matches('>') {
            "Real" => format!("{HANDLE}::Real"),
            other => other.to_owned(),
        };
        list.push(Named { constant: item.ident.to_string(), name, ty });
        Ok(())
    }

    fn numbers(&self, declared: &Declarations) -> Result<HandleNumbers, String> {
        let number = |list: &[Named], name: &String| {
            let position = list.iter().position(|known| known.name == *name);
            position
                .ok_or_else(|| format!("declare `{name}` in a `const` outside any function, so that it has a handle"))
        };
        let memories = declared
            .memories
            .iter()
            .map(|memory| (memory.space == Space::Global).then(|| number(&self.buffers, &memory.name)).transpose());
        let arguments = declared.arguments.iter().map(|argument| number(&self.scalars, &argument.name));
        let code = declared.code.iter().map(|name| number(&self.code, name));
        Ok(HandleNumbers {
            memories: memories.collect::<Result<_, _>>()?,
            arguments: arguments.collect::<Result<_, _>>()?,
            code: code.collect::<Result<_, _>>()?,
        })
    }

    fn handles(&self) -> Result<String, std::fmt::Error> {
        let mut out = String::new();
        for (number, Named { constant, name, ty }) in self.buffers.iter().enumerate() {
            writeln!(out, "pub const {constant}: {HANDLE}::Buffer<{ty}> = {HANDLE}::Buffer::new({number}, {name:?});")?;
        }
        for (number, Named { constant, ty, .. }) in self.scalars.iter().enumerate() {
            writeln!(out, "pub const {constant}: {HANDLE}::Scalar<{ty}> = {HANDLE}::Scalar::new({number});")?;
        }
        for (number, Named { constant, .. }) in self.code.iter().enumerate() {
            writeln!(out, "pub const {constant}: {HANDLE}::Code = {HANDLE}::Code({number});")?;
        }
        Ok(out)
    }
}

/// The kernels have a module of their own, since a function may share its name with a constant.
fn entry_handles(entries: &[String], reals: &[Type]) -> Result<String, std::fmt::Error> {
    let mut out = "pub mod entry {\n".to_owned();
    for entry in entries {
        writeln!(out, "    pub const {}: {HANDLE}::Entry = {HANDLE}::Entry(&[", entry.to_uppercase())?;
        for &real in reals {
            writeln!(out, "        (::fasi_lang::ir::Type::{real:?}, include_bytes!({:?})),", file_name(entry, real))?;
        }
        writeln!(out, "    ]);")?;
    }
    Ok(out + "}\n")
}

fn text(tokens: &impl ToTokens) -> String {
    tokens.to_token_stream().to_string().replace(' ', "")
}
