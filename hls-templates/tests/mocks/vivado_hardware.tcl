# Vivado's hardware manager, with the register file that tests/project/kernel.rs describes behind it.

namespace eval mock {
    variable polls_left -1

    proc write_register {offset word} {
        variable polls_left
        set index [expr {($offset - $::env(MOCK_ARGUMENTS_AT)) / 4}]
        require {$polls_left < 0} "a write while the kernel runs"
        if {$offset == 0 && $word == 1} {
            set words {}
            for {set index 0} {$index < $::env(MOCK_ARGUMENT_WORDS)} {incr index} {
                lappend words $::mock::arguments($index)
            }
            puts "started $words"
            set polls_left $::env(MOCK_POLLS)
        } else {
            require {0 <= $index && $index < $::env(MOCK_ARGUMENT_WORDS)} "a write outside the arguments"
            set ::mock::arguments($index) $word
        }
    }

    proc read_register {offset} {
        variable polls_left
        if {$offset == 0} {
            if {$polls_left < 0} {
                return 4
            }
            return [expr {[incr polls_left -1] < 0 ? 6 : 1}]
        }
        set word [lindex $::env(MOCK_RESULTS) [expr {($offset - $::env(MOCK_RESULTS_AT)) / 4}]]
        require {$word ne "" && $polls_left < 0} "a read outside the results, or while the kernel runs"
        return $word
    }

    command open_hw_manager {} {} {}
    command connect_hw_server {} {} {open_hw_manager}
    command open_hw_target {} {} {connect_hw_server}
    command close_hw_manager {} {} {open_hw_manager}
    command get_hw_devices {-quiet {}} {pattern} {open_hw_target} {
        if {[string match $pattern xcku040_0]} {
            mock::declare device:xcku040_0 {PROGRAM.FILE {}}
        }
    }
    command current_hw_device {} {device} {open_hw_target} {
        mock::name_of $device device
    }
    command program_hw_devices {} {device} {current_hw_device} {
        mock::require_file [get_property PROGRAM.FILE $device]
        puts programmed
    }
    command refresh_hw_device {} {device} {program_hw_devices} {
        mock::name_of $device device
    }
    command get_hw_axis {-quiet {}} {} {refresh_hw_device} {
        return axi:hw_axi_1
    }
    command reset_hw_axi {} {master} {refresh_hw_device} {
        mock::name_of $master axi
    }
    command create_hw_axi_txn {
        -force {} -type! read|write -address! {[0-9a-f]{8}} -len 1 -data {[0-9a-f]{8}}
    } {name master} {reset_hw_axi} {
        mock::name_of $master axi
        mock::require {[info exists option(-force)] || ![info exists mock::property(txn:$name,TYPE)]} "$name exists"
        mock::require {[info exists option(-data)] == ($option(-type) eq "write")} "only a write has data"
        append option(-data) ""
        mock::declare txn:$name [list TYPE $option(-type) ADDRESS $option(-address) DATA $option(-data)]
    }
    command run_hw_axi {-quiet {}} {transaction} {create_hw_axi_txn} {
        set offset [scan [get_property ADDRESS $transaction] %llx]
        if {[get_property TYPE $transaction] eq "write"} {
            mock::write_register $offset [scan [get_property DATA $transaction] %llx]
        } else {
            set_property DATA [format %08x [mock::read_register $offset]] $transaction
        }
    }
}
