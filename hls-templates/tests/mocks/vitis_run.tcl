# Stands in for `vitis-run --mode hls --tcl SCRIPT`. It prints each setting as hls_config.cfg would spell it.

source [file join [file dirname [info script]] checks.tcl]

namespace eval mock {
    command open_project {-reset {}} {name} {} {
        if {[info exists option(-reset)]} {
            file delete -force $name
        }
        set mock::project $name
    }
    command add_files {-tb {} -cflags .+} {path} {open_project} {
        mock::require_file $path
        set kind [expr {[info exists option(-tb)] ? "tb" : "syn"}]
        puts "$kind.file=$path\n$kind.cflags=$option(-cflags)"
    }
    command set_top {} {name} {add_files} {
        mock::require {$name eq "fasi_kernel"} "no function $name"
        puts "syn.top=$name"
    }
    command open_solution {-reset {} -flow_target! vivado|vitis} {name} {set_top} {
        set mock::solution $mock::project/$name
        set mock::flow $option(-flow_target)
        if {[info exists option(-reset)]} {
            file delete -force $mock::solution
        }
        puts "flow_target=$mock::flow"
    }
    command set_part {} {part} {open_solution} {
        puts "part=$part"
    }
    command create_clock {-period! {\d+(\.\d+)?}} {} {open_solution} {
        puts "clock=$option(-period)ns"
    }
    command config_op {-impl! auto|none} {operator} {open_solution} {
        mock::require {$operator in {facc fmacc fmadd}} "config_op cannot turn off $operator"
        mock::require {"csynth_design" ni $mock::called} "config_op after csynth_design"
        puts "syn.op=op:$operator impl:$option(-impl)"
    }
    command csim_design {} {} {open_solution} {
        puts "ran csim"
    }
    command csynth_design {} {} {set_part create_clock} {
        mock::write_file $mock::solution/syn/report/csynth.xml
        puts "ran csynth"
    }
    command cosim_design {} {} {open_solution} {
        mock::require_file $mock::solution/syn/report/csynth.xml
        puts "ran cosim"
    }
    command export_design {-format! ip_catalog|xo -output {.+\.xo}} {} {open_solution} {
        mock::require_file $mock::solution/syn/report/csynth.xml
        mock::require {($option(-format) eq "xo") == ($mock::flow eq "vitis")} "the format does not suit the flow"
        mock::write_file $mock::solution/impl/ip/component.xml
        if {[info exists option(-output)]} {
            mock::write_file $option(-output)
        }
        puts "package.output.format=$option(-format)\nran export"
    }
    command vitis-run {--mode! hls --tcl! .+} {} {} {
        uplevel #0 [list source $option(--tcl)]
        error "the script did not exit"
    }
}

vitis-run {*}$argv
