//! What drives the kernel on each board that FASI knows.

/// What the kernel is attached to, which decides its ports, its packaging and its drivers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Host {
    /// The Cortex-A9 of a Zynq-7000.
    Zynq7000 {
        /// The board in Vivado, as `vendor:board:part0`. Without a `:version` after it, the newest installed is used.
        board_part: String,
    },
    /// The Cortex-A53 of a Zynq UltraScale+.
    ZynqUltraScale {
        /// The board in Vivado, as for [`Host::Zynq7000`].
        board_part: String,
    },
    /// Vivado's hardware manager, through a JTAG-to-AXI master, on a board without a processor. The block design
    /// takes its clock and reset from the board interfaces `default_sysclk_300` and `reset`, as the KCU105 names them.
    JtagToAxi {
        /// The board in Vivado, as for [`Host::Zynq7000`].
        board_part: String,
    },
    /// XRT, on a PCIe card.
    Card {
        /// The Vitis platform that the kernel is linked against.
        platform: String,
    },
    /// Only the part is known: the project has an IP export, a register map and a C driver, but no block design.
    Custom,
}

/// The Kintex UltraScale KCU105.
pub fn kcu105() -> Host {
    Host::JtagToAxi { board_part: "xilinx.com:kcu105:part0".into() }
}

/// The Alveo U250.
pub fn u250() -> Host {
    Host::Card { platform: "xilinx_u250_gen3x16_xdma_4_1_202210_1".into() }
}

/// The Alveo U280.
pub fn u280() -> Host {
    Host::Card { platform: "xilinx_u280_gen3x16_xdma_1_202211_1".into() }
}

/// The Alveo U55C.
pub fn u55c() -> Host {
    Host::Card { platform: "xilinx_u55c_gen3x16_xdma_3_202210_1".into() }
}

/// The Kria KV260.
pub fn kv260() -> Host {
    Host::ZynqUltraScale { board_part: "xilinx.com:kv260_som:part0".into() }
}

/// The ZCU104.
pub fn zcu104() -> Host {
    Host::ZynqUltraScale { board_part: "xilinx.com:zcu104:part0".into() }
}

/// The PYNQ-Z2.
pub fn pynq_z2() -> Host {
    Host::Zynq7000 { board_part: "tul.com.tw:pynq-z2:part0".into() }
}
