//! The FPGA platform with no Vitis and no card: its C++ is compiled for this machine.

mod card;
mod checker;
mod maths;
mod outputs;
mod planner;
mod project;
mod simulated;
