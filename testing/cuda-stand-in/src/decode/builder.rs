//! Walks a kernel's statements, keeping track of what each name means.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use super::reader::{Decoded, Reader};
use super::{SHARED_BYTES, placement, waits};
use crate::fault::LoadError;
use crate::memory::Layout;
use crate::program::{Action, Constants, DecodedEntry, Guard};
use crate::registers::{Special, Uniform};
use crate::syntax::{self, Declaration, Function, Shape, Statement};
use crate::types::{Space, Type};

const PARAMETER_BYTES: usize = 4 << 10;
const LOCAL_BYTES: usize = 512 << 10;
/// Of registers and of instructions. Inlining could otherwise exhaust the host's memory.
const MOST_ITEMS: usize = 1 << 23;

/// What the kernels of a module have in common.
pub struct ModuleScope<'a> {
    pub source: Arc<str>,
    pub target: u32,
    pub constants: Arc<Constants>,
    pub variables: HashMap<&'a str, Variable>,
    /// These take up room only in the kernels that name them.
    pub shared: HashMap<&'a str, &'a Declaration<'a>>,
    pub functions: HashMap<&'a str, &'a Function<'a>>,
}

#[derive(Clone, Copy)]
pub struct Variable {
    pub declared: Space,
    /// Differs from `declared` for the `.param` variables of calls, which live in local memory.
    pub stored: Space,
    pub address: u64,
    pub bytes: usize,
}

impl Variable {
    pub fn new(declaration: &Declaration, stored: Space, address: u64) -> Self {
        Self { declared: declaration.space.unwrap_or(stored), stored, address, bytes: declaration.bytes() }
    }
}

/// A register before placement, by its number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Register(pub usize);

/// Where a register's value comes from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Origin {
    Instructions,
    Uniform(Uniform),
    Special(Special),
}

#[derive(Clone, Copy)]
pub enum Symbol {
    Register(Register),
    Variable(Variable),
    Label(usize),
}

#[derive(Default)]
pub struct Scope<'a> {
    pub names: HashMap<&'a str, Symbol>,
    /// Numbered registers by their stem: the first, and how many.
    numbered: HashMap<&'a str, (Register, usize)>,
}

impl Scope<'_> {
    fn find(&self, name: &str) -> Option<Symbol> {
        let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let numbered = self.numbered.get(stem).and_then(|&(Register(first), count)| {
            let number = name[stem.len()..].parse().ok().filter(|&number: &usize| number < count)?;
            Some(Symbol::Register(Register(first + number)))
        });
        numbered.or_else(|| self.names.get(name).copied())
    }
}

/// An instruction whose registers are not placed yet.
pub struct Draft {
    pub action: Action,
    pub guard: Option<Guard<Register>>,
    pub writes: Vec<Register>,
    pub reads: Vec<Register>,
    pub is_work: bool,
    pub line: u32,
}

pub struct Builder<'a> {
    pub module: &'a ModuleScope<'a>,
    pub registers: Vec<(Type, Origin)>,
    preset: HashMap<(Type, Origin), Register>,
    pub scopes: Vec<Scope<'a>>,
    /// The calls being inlined, outermost first, each with the label that it returns to.
    pub calls: Vec<(&'a str, usize)>,
    pub code: Vec<Draft>,
    /// The instruction that each label stands before.
    pub labels: Vec<usize>,
    pub parameters: Layout,
    pub local: Layout,
    shared: Layout,
    /// By name and line, since a function's shared variable is one variable however often the function is inlined.
    shared_variables: HashMap<(&'a str, u32), Variable>,
}

impl<'a> Builder<'a> {
    pub fn kernel(module: &'a ModuleScope<'a>, entry: &'a Function<'a>) -> Result<DecodedEntry, LoadError> {
        let mut builder = Self {
            module,
            registers: Vec::new(),
            preset: HashMap::new(),
            scopes: vec![Scope::default()],
            calls: Vec::new(),
            code: Vec::new(),
            labels: Vec::new(),
            parameters: Layout::default(),
            local: Layout::default(),
            shared: Layout::default(),
            shared_variables: HashMap::new(),
        };
        for parameter in &entry.parameters {
            if parameter.space.is_none() {
                return Err(LoadError::new(parameter.line, "a kernel's parameters must be in .param space"));
            }
            let address = builder.parameters.add(parameter.bytes(), parameter.align).address;
            let symbol = Symbol::Variable(Variable::new(parameter, Space::Param, address));
            builder.define(parameter.name, symbol, parameter.line)?;
        }
        builder.block(&entry.body)?;
        builder.emit_bare(Action::Exit, None, entry.line);

        let Self { mut code, labels, registers, parameters, shared, local, .. } = builder;
        let limits = [
            (Space::Param, &parameters, PARAMETER_BYTES),
            (Space::Shared, &shared, SHARED_BYTES),
            (Space::Local, &local, LOCAL_BYTES),
        ];
        if let Some((space, _, limit)) = limits.into_iter().find(|&(_, layout, limit)| layout.bytes() > limit) {
            return Err(LoadError::new(entry.line, format!("the kernel uses more than {limit} bytes of .{space}")));
        }
        waits::mark(&mut code, &labels);
        let (code, registers) = placement::place(code, &labels, &registers);
        Ok(DecodedEntry {
            name: entry.name.into(),
            source: Arc::clone(&module.source),
            pauses: code.iter().any(|instruction| matches!(instruction.action, Action::Barrier(_) | Action::Retry(_))),
            liveness: OnceLock::new(),
            code,
            registers,
            parameters,
            shared,
            local,
            constants: Arc::clone(&module.constants),
            largest_block: entry.largest_block,
            required_block: entry.required_block,
        })
    }

    /// Decodes statements in a scope of their own.
    pub fn block(&mut self, statements: &'a [Statement<'a>]) -> Result<(), LoadError> {
        let local_top = self.local.top;
        self.scopes.push(Scope::default());
        for statement in statements {
            if let &Statement::Label { name, line } = statement {
                let label = self.new_label();
                self.define(name, Symbol::Label(label), line)?;
            }
        }
        for statement in statements {
            match statement {
                Statement::Declaration(declaration) => self.declare(declaration)?,
                Statement::Label { name, .. } => {
                    let Ok(Symbol::Label(label)) = self.find(name) else { continue };
                    self.labels[label] = self.code.len();
                }
                Statement::Instruction(call) if matches!(call.opcode, "call" | "call.uni") => self.inline(call)?,
                Statement::Instruction(instruction) => self.instruction(instruction)?,
                Statement::Scope(inner) => self.block(inner)?,
            }
        }
        self.scopes.pop();
        self.local.top = local_top;
        Ok(())
    }

    pub fn instruction(&mut self, instruction: &syntax::Instruction) -> Result<(), LoadError> {
        if self.code.len() > MOST_ITEMS {
            return Err(LoadError::new(instruction.line, "the kernel is too long once its calls are inlined"));
        }
        let draft = Reader::decode(self, instruction).map_err(|message| LoadError::new(instruction.line, message))?;
        self.code.push(draft);
        Ok(())
    }

    /// Adds an instruction that has no operands.
    pub fn emit_bare(&mut self, action: Action, guard: Option<Guard<Register>>, line: u32) {
        self.code.push(Draft { action, guard, writes: Vec::new(), reads: Vec::new(), is_work: false, line });
    }

    pub fn new_label(&mut self) -> usize {
        self.labels.push(0);
        self.labels.len() - 1
    }

    fn declare(&mut self, declaration: &'a Declaration<'a>) -> Result<(), LoadError> {
        let Shape::Numbered(count) = declaration.shape else {
            let symbol = self.allocate(declaration);
            return self.define(declaration.name, symbol, declaration.line);
        };
        let first = self.registers.len();
        if first + count > MOST_ITEMS {
            return Err(LoadError::new(declaration.line, "too many registers"));
        }
        self.registers.resize(first + count, (declaration.ty, Origin::Instructions));
        match self.innermost().numbered.insert(declaration.name, (Register(first), count)) {
            None => Ok(()),
            Some(_) => Err(declared_twice(declaration.name, declaration.line)),
        }
    }

    /// Makes room for one register or variable of a function.
    pub fn allocate(&mut self, declaration: &'a Declaration<'a>) -> Symbol {
        let bytes = declaration.bytes();
        let align = declaration.align;
        match declaration.space {
            None => Symbol::Register(self.new_register(declaration.ty, Origin::Instructions)),
            Some(Space::Shared) => {
                let mut place = || match declaration.shape {
                    Shape::Unsized => self.shared.dynamic_address(),
                    _ => self.shared.add(bytes, align).address,
                };
                let entry = self.shared_variables.entry((declaration.name, declaration.line));
                Symbol::Variable(*entry.or_insert_with(|| Variable::new(declaration, Space::Shared, place())))
            }
            Some(_) => Symbol::Variable(Variable::new(declaration, Space::Local, self.local.add(bytes, align).address)),
        }
    }

    fn define(&mut self, name: &'a str, symbol: Symbol, line: u32) -> Result<(), LoadError> {
        self.innermost().names.insert(name, symbol).map_or(Ok(()), |_| Err(declared_twice(name, line)))
    }

    fn innermost(&mut self) -> &mut Scope<'a> {
        self.scopes.last_mut().expect("a function's parameters are always in scope")
    }

    pub fn find(&mut self, name: &str) -> Decoded<Symbol> {
        if let Some(symbol) = self.scopes.iter().rev().find_map(|scope| scope.find(name)) {
            Ok(symbol)
        } else if let Some(&variable) = self.module.variables.get(name) {
            Ok(Symbol::Variable(variable))
        } else if let Some(declaration) = self.module.shared.get(name) {
            Ok(self.allocate(declaration))
        } else {
            Err(format!("`{name}` is not declared"))
        }
    }

    pub fn new_register(&mut self, ty: Type, origin: Origin) -> Register {
        self.registers.push((ty, origin));
        Register(self.registers.len() - 1)
    }

    /// The register that holds a literal, a parameter or a special value from the start.
    pub fn preset(&mut self, ty: Type, origin: Origin) -> Register {
        let key = (Type::untyped(ty.bits.max(32)), origin);
        if let Some(&register) = self.preset.get(&key) {
            return register;
        }
        let register = self.new_register(key.0, origin);
        self.preset.insert(key, register);
        register
    }

    pub fn type_of(&self, register: Register) -> Type {
        self.registers[register.0].0
    }
}

fn declared_twice(name: &str, line: u32) -> LoadError {
    LoadError::new(line, format!("`{name}` is declared twice"))
}
