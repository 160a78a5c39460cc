# Vivado's block-design commands, over a catalog of the few IP cores that FASI uses.

namespace eval mock {
    # For each core, its settings and its pins. An `in` or bus pin must be connected and a `spare` one may be. A pin
    # with a setting and a value after it exists only with that value. The UltraScale+ has the ZCU104's presets.
    variable catalog {
        xilinx.com:hls:fasi_kernel:1.0 {{} {{in ap_clk} {in ap_rst_n} {out interrupt} {slave s_axi_control}}}
        xilinx.com:ip:proc_sys_reset {{} {
            {in slowest_sync_clk} {in ext_reset_in} {spare dcm_locked}
            {out interconnect_aresetn} {out peripheral_aresetn}
        }}
        xilinx.com:ip:smartconnect {{NUM_SI 2 NUM_MI 1 NUM_CLKS 1} {
            {in aclk} {in aclk1 NUM_CLKS 2} {in aresetn} {slave S00_AXI} {slave S01_AXI NUM_SI 2} {master M00_AXI}
        }}
        xilinx.com:ip:jtag_axi {{PROTOCOL 0} {{in aclk} {in aresetn} {master M_AXI}}}
        xilinx.com:ip:clk_wiz {{
            USE_BOARD_FLOW false CLK_IN1_BOARD_INTERFACE Custom RESET_BOARD_INTERFACE Custom PRIM_SOURCE {}
            CLKOUT1_REQUESTED_OUT_FREQ 100 CLKOUT2_USED false CLKOUT2_REQUESTED_OUT_FREQ 100
        } {
            {slave CLK_IN1_D PRIM_SOURCE Differential_clock_capable_pin} {in reset}
            {out clk_out1} {out clk_out2 CLKOUT2_USED true} {out locked}
        }}
        xilinx.com:ip:processing_system7 {{PCW_USE_M_AXI_GP0 1 PCW_FPGA0_PERIPHERAL_FREQMHZ 50} {
            {out FCLK_CLK0} {out FCLK_RESET0_N}
            {master M_AXI_GP0 PCW_USE_M_AXI_GP0 1} {in M_AXI_GP0_ACLK PCW_USE_M_AXI_GP0 1}
        }}
        xilinx.com:ip:zynq_ultra_ps_e {{
            PSU__USE__M_AXI_GP0 1 PSU__USE__M_AXI_GP1 1 PSU__USE__M_AXI_GP2 0 PSU__FPGA_PL0_ENABLE 1
            PSU__CRL_APB__PL0_REF_CTRL__SRCSEL RPLL PSU__CRL_APB__PL0_REF_CTRL__FREQMHZ 100
        } {
            {out pl_clk0 PSU__FPGA_PL0_ENABLE 1} {out pl_resetn0}
            {master M_AXI_HPM0_FPD PSU__USE__M_AXI_GP0 1} {in maxihpm0_fpd_aclk PSU__USE__M_AXI_GP0 1}
            {in maxihpm1_fpd_aclk PSU__USE__M_AXI_GP1 1} {in maxihpm0_lpd_aclk PSU__USE__M_AXI_GP2 1}
        }}
    }
    # The setting that gives each clock's rate in MHz.
    variable rates {
        clk_out1 CLKOUT1_REQUESTED_OUT_FREQ clk_out2 CLKOUT2_REQUESTED_OUT_FREQ
        FCLK_CLK0 PCW_FPGA0_PERIPHERAL_FREQMHZ pl_clk0 PSU__CRL_APB__PL0_REF_CTRL__FREQMHZ
    }
    # The addresses at which each master reaches the fabric.
    variable windows {
        xilinx.com:ip:processing_system7 {0x40000000 0x80000000}
        xilinx.com:ip:zynq_ultra_ps_e {0xa0000000 0xb0000000}
        xilinx.com:ip:jtag_axi {0 0x100000000}
    }
    variable cells {}
    variable drivers {}

    # Maps each pin in the design, as now configured, to its direction.
    proc pins {} {
        set pins {}
        dict for {cell core} $::mock::cells {
            foreach pin [lindex [dict get $::mock::catalog $core] 1] {
                lassign $pin direction name setting value
                if {$setting eq "" || [get_property CONFIG.$setting cell:$cell] eq $value} {
                    dict set pins $cell/$name $direction
                }
            }
        }
        return $pins
    }

    proc find_pin {kind path directions} {
        require {[dict exists [pins] $path] && [dict get [pins] $path] in $directions} "no $kind $path"
        return $kind:$path
    }

    proc join_pins {kind driver load output inputs} {
        variable drivers
        if {![string match ${kind}_port:* $driver]} {
            find_pin "$output pin" [name_of $driver $kind] $output
        }
        set path [name_of $load $kind]
        find_pin "input pin" $path $inputs
        require {![dict exists $drivers $path]} "$path has two drivers"
        dict set drivers $path [name_of $driver $kind|${kind}_port]
    }

    command create_bd_design {} {name} {create_project} {
        mock::require {[get_property board_part project:current] in $mock::boards} "the project has no board"
        set mock::design $name
    }
    command create_bd_cell {-type! ip -vlnv! .+} {cell} {create_bd_design update_ip_catalog} {
        mock::require {[dict exists $mock::catalog $option(-vlnv)]} "no IP $option(-vlnv)"
        mock::require {![dict exists $mock::cells $cell]} "two cells are named $cell"
        dict set mock::cells $cell $option(-vlnv)
        dict for {name value} [lindex [dict get $mock::catalog $option(-vlnv)] 0] {
            mock::declare cell:$cell [list CONFIG.$name $value]
        }
    }
    command create_bd_port {-dir! I -type rst} {name} {create_bd_design} {
        mock::declare pin_port:$name {CONFIG.POLARITY ACTIVE_LOW}
    }
    command create_bd_intf_port {-mode! Slave -vlnv! xilinx.com:interface:diff_clock_rtl:1.0} {name} {create_bd_design} {
        mock::declare bus_port:$name {CONFIG.FREQ_HZ 100000000}
    }
    command get_bd_cells {} {cell} {create_bd_design} {
        mock::require {[dict exists $mock::cells $cell]} "no cell $cell"
        return cell:$cell
    }
    command get_bd_pins {} {path} {create_bd_design} {
        mock::find_pin pin $path {in spare out}
    }
    command get_bd_intf_pins {} {path} {create_bd_design} {
        mock::find_pin bus $path {master slave}
    }
    command connect_bd_net {} {driver load} {create_bd_design} {
        mock::join_pins pin $driver $load out {in spare}
    }
    command connect_bd_intf_net {} {master slave} {create_bd_design} {
        mock::join_pins bus $master $slave master slave
    }
    command apply_bd_automation {-rule! .+ -config! .+} {cell} {create_bd_design} {
        set core [dict get $mock::cells [mock::name_of $cell cell]]
        mock::require {$option(-rule) eq [string map {:ip: :bd_rule:} $core]} "$option(-rule) does not suit $core"
        foreach key [dict keys $option(-config)] {
            mock::require {$key in {apply_board_preset make_external Master Slave}} "the rule has no setting $key"
        }
    }
    command get_bd_addr_spaces {} {path} {create_bd_design} {
        mock::require {[file tail $path] eq "Data"} "no address space $path"
        dict get $mock::windows [dict get $mock::cells [file dirname $path]]
    }
    command get_bd_addr_segs {} {path} {create_bd_design} {
        mock::require {[file tail $path] eq "Reg"} "no address segment $path"
        get_bd_intf_pins [file dirname $path]
    }
    command assign_bd_address {-offset! 0x\\w+ -range! 0x\\w+ -target_address_space! .+} {segment} {connect_bd_intf_net} {
        lassign [list $option(-offset) $option(-range) {*}$option(-target_address_space)] offset range first end
        mock::require {($range & ($range - 1)) == 0 && $offset % $range == 0} "the range is not an aligned power of two"
        mock::require {$first <= $offset && $offset + $range <= $end} "the master cannot reach $offset"
        puts "mapped [expr {$range}] bytes"
    }
    command validate_bd_design {} {} {assign_bd_address} {
        dict for {path direction} [mock::pins] {
            mock::require {$direction ni {in slave} || [dict exists $mock::drivers $path]} "$path is not connected"
            mock::require {$direction ne "master" || $path in [dict values $mock::drivers]} "$path is not connected"
        }
        foreach path [dict keys [mock::pins] */ap_clk] {
            lassign [split [dict get $mock::drivers $path] /] cell clock
            set mhz [get_property CONFIG.[dict get $mock::rates $clock] cell:$cell]
            mock::declare pin:$path [list CONFIG.FREQ_HZ [expr {round($mhz * 1e6)}]]
        }
    }
    command save_bd_design {} {} {create_bd_design}
}
