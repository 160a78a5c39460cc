//! Branches, barriers and the instructions by which lanes cooperate.

use super::builder::Symbol;
use super::reader::{Decoded, Reader};
use crate::memory::Atomic;
use crate::program::{Action, Barrier, Collective, Shuffle, Vote};
use crate::syntax::{Literal, Operand};
use crate::types::Type;

/// `bra`, `ret`, `exit` and `trap`.
pub fn transfer(name: &str, reader: &mut Reader) -> Decoded<Action> {
    match name {
        "bra" => {
            let Operand::Name(target) = reader.operand()? else { return Err("expected a label".into()) };
            let Symbol::Label(label) = reader.builder.find(target)? else { return Err("expected a label".into()) };
            reader.take("uni");
            Ok(Action::Branch(label))
        }
        "ret" => {
            reader.take("uni");
            Ok(reader.builder.calls.last().map_or(Action::Exit, |&(_, returned)| Action::Branch(returned)))
        }
        "exit" => Ok(Action::Exit),
        _ => Ok(Action::Trap),
    }
}

/// `bar` and `barrier`.
pub fn barrier(name: &str, reader: &mut Reader) -> Decoded<Action> {
    reader.require("sync")?;
    if name == "bar" && reader.take("warp") {
        return collective(Collective::Sync, reader);
    }
    reader.take("cta");
    let aligned = name == "bar" || reader.take("aligned");
    match *reader.operand()? {
        Operand::Literal(Literal::Integer(id @ 0..16)) => Ok(Action::Barrier(Barrier { id: id as u8, aligned })),
        _ => Err("a barrier's number must be a constant below 16".into()),
    }
}

/// `membar` and `fence`.
pub fn fence(name: &str, reader: &mut Reader) -> Decoded<Action> {
    if name == "fence" {
        reader.require_target(70)?;
        reader.allow(&["sc", "acq_rel"]);
    }
    let scopes = [("cta", false), (if name == "fence" { "gpu" } else { "gl" }, true), ("sys", true)];
    Ok(Action::Fence { spans_grid: reader.choice(&scopes)? })
}

pub fn shuffle(reader: &mut Reader) -> Decoded<Action> {
    reader.require("sync")?;
    let modes = [("up", Shuffle::Up), ("down", Shuffle::Down), ("bfly", Shuffle::Butterfly), ("idx", Shuffle::Index)];
    let mode = reader.choice(&modes)?;
    let ty = reader.ty(|ty| ty == Type::B32)?;
    if !reader.destination_pair(ty)? {
        reader.discard(Type::PREDICATE);
    }
    reader.sources(&[ty; 3])?;
    collective(Collective::Shuffle(mode), reader)
}

pub fn vote(reader: &mut Reader) -> Decoded<Action> {
    reader.require("sync")?;
    let modes = [("all", Vote::All), ("any", Vote::Any), ("uni", Vote::Uniform), ("ballot", Vote::Ballot)];
    let mode = reader.choice(&modes)?;
    let ty = reader.ty(|ty| ty == if mode == Vote::Ballot { Type::B32 } else { Type::PREDICATE })?;
    reader.signature(ty, &[])?;
    let negated = reader.negatable_predicate()?;
    collective(Collective::Vote { mode, negated }, reader)
}

/// `redux`.
pub fn reduce(reader: &mut Reader) -> Decoded<Action> {
    reader.require_target(80)?;
    reader.require("sync")?;
    let ty = reader.ty(|ty| ty.bits == 32 && !ty.is_float())?;
    let operation = reader.choice(&if ty.is_integer() {
        [("add", Atomic::Add), ("min", Atomic::Min), ("max", Atomic::Max)]
    } else {
        [("and", Atomic::And), ("or", Atomic::Or), ("xor", Atomic::Xor)]
    })?;
    reader.signature(ty, &[ty])?;
    collective(Collective::Reduce(operation, ty), reader)
}

/// Takes the member mask, which is written last but read first.
fn collective(collective: Collective, reader: &mut Reader) -> Decoded<Action> {
    reader.sources(&[Type::B32])?;
    reader.reads.rotate_right(1);
    Ok(Action::Collective(collective))
}
