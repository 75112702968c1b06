//! The place of every value.
//!
//! A plan is a tree of regions, and instances of values in them. A value has one instance where one place can serve
//! all of its uses, and else several. Whatever reads a value does so through a slot, which placement fills.

mod address;
mod choice;
mod place;
mod regions;
mod steps;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::base::index::{IdVec, define_id};
use crate::base::semantics::{Constant, Position, Trap};
use crate::config::machine::Machine;
use crate::config::options::Options;
use crate::ir::peg::{ArrayId, Function, LoopId, Stmt, Value};
pub use regions::{RegionId, Regions};

define_id!(InstanceId, "i");
define_id!(Slot, "s");
define_id!(ForkId, "fork");

#[derive(Default)]
pub struct Plan<'a> {
    pub regions: Regions<'a>,
    pub instances: IdVec<InstanceId, Instance>,
    pub slots: IdVec<Slot, Option<Operand>>,
    pub forks: IdVec<ForkId, Fork>,
    pub loops: FxHashMap<LoopId, LoopPlan>,
    /// The one instance of each parameter, effect, base, θ and eval that is used.
    pub leaves: FxHashMap<Value, InstanceId>,
    pub results: Vec<Slot>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operand {
    /// A constant that an instruction can hold.
    Immediate(Constant),
    Instance(InstanceId),
}

pub struct Instance {
    pub value: Value,
    pub region: RegionId,
    pub kind: Kind,
    pub operands: SmallVec<[Slot; 3]>,
    pub uses: u32,
}

#[derive(Clone, Copy)]
pub enum Kind {
    /// Its statement defines it.
    Leaf,
    Load(Address),
    Pure,
    /// One of its two operands, as the fork's condition says.
    Choice(ForkId),
}

#[derive(Clone, Copy)]
pub struct Address {
    pub base: Slot,
    pub index: Option<(Slot, u8)>,
    pub offset: i32,
    /// An earlier load is sure to have read there, and no other thread can write there.
    pub is_owned: bool,
}

/// An `If` of the skeleton, or some φs on one condition that are computed together.
pub struct Fork {
    pub condition: Slot,
    tested: Value,
    /// Then and else.
    pub arms: [RegionId; 2],
    pub choices: Vec<InstanceId>,
    pub is_statement: bool,
    /// False where both arms are computed and a select picks one. Their stores are then predicated.
    pub branches: bool,
    /// Its one φ is a truth that is computed before any branch on it, since its parts would each be mispredicted.
    pub is_tested_whole: bool,
}

impl Fork {
    /// Whether a branch on its φ should be one branch on its condition, and then one in an arm.
    pub fn may_short_circuit(&self) -> bool {
        self.choices.len() == 1 && !self.is_statement && !self.is_tested_whole
    }
}

pub struct LoopPlan {
    pub head: RegionId,
    pub exit: Slot,
    pub body: RegionId,
    /// On the way out, where the operands of the evals are computed.
    pub after: RegionId,
    pub thetas: Vec<InstanceId>,
    pub evals: Vec<InstanceId>,
}

pub enum Step<'a> {
    Load(ArrayId, Value),
    Store(ArrayId, Address, Slot),
    Check {
        holds: Slot,
        failure: RegionId,
        trap: Trap<Slot>,
        position: Position,
    },
    /// With a slot for each value that it reads, an array's address before its sizes.
    Other(&'a Stmt, Vec<Slot>),
    If(ForkId),
    Loop(LoopId),
}

/// Statements are numbered in their order, and the end of a block has a number too.
type Time = u32;

/// Just before the statement with this number, which stands directly in the region.
#[derive(Clone, Copy)]
struct Point {
    region: RegionId,
    time: Time,
}

#[derive(Clone, Copy)]
struct Use {
    slot: Slot,
    point: Point,
    /// The most φs between here and a statement. φs of one rank cannot depend on each other.
    rank: u32,
}

struct Planner<'a> {
    function: &'a Function,
    machine: Machine,
    /// The constants `false` and `true`.
    truths: [Value; 2],
    plan: Plan<'a>,
    now: Time,
    /// The uses by statements, θs and evals.
    roots: Vec<(Value, Use)>,
    /// The first point at which an effect or a local array's base exists.
    defined: FxHashMap<Value, Point>,
    loads: FxHashMap<Value, Address>,
    /// The region of the last load from each address, unless threads may share an array.
    loaded: Option<FxHashMap<(ArrayId, Value), RegionId>>,
    conditions: choice::Conditions,
}

pub fn plan<'a>(function: &'a Function, truths: [Value; 2], options: &Options) -> Plan<'a> {
    let (plan, roots, defined, loads, conditions) = Default::default();
    let (machine, loaded) = (options.machine(), (!options.parallel).then(FxHashMap::default));
    let mut planner = Planner { function, machine, truths, plan, now: 0, roots, defined, loads, loaded, conditions };
    planner.skeleton();
    planner.place_values();
    planner.choose_branches();
    planner.plan
}
