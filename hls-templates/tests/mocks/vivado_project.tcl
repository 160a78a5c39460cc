# Vivado's project and run commands. MOCK_BOARDS, MOCK_PROGRESS and MOCK_SLACK stage failures.

namespace eval mock {
    variable boards [setting MOCK_BOARDS {
        tul.com.tw:pynq-z2:part0:1.0 xilinx.com:kcu105:part0:1.10 xilinx.com:kcu105:part0:1.7
        xilinx.com:kv260_som:part0:1.4 xilinx.com:zcu104:part0:1.1
    }]

    command create_project {-force {} -part! {xc[\w-]+}} {name folder} {} {
        file delete -force $folder
        set mock::project $folder/$name
        mock::declare project:current {board_part {} ip_repo_paths {}}
    }
    command current_project {} {} {create_project} {
        return project:current
    }
    command get_board_parts {-quiet {}} {pattern} {} {
        lsearch -all -inline $mock::boards $pattern
    }
    command update_ip_catalog {} {} {create_project} {
        mock::require_file [lindex [get_property ip_repo_paths project:current] 0]/component.xml
    }
    command get_files {} {name} {create_bd_design} {
        mock::require {$name eq "$mock::design.bd"} "no such file: $name"
        return file:$name
    }
    command make_wrapper {-top! {} -files! file:.+} {} {validate_bd_design save_bd_design} {
        set wrapper $mock::project.gen/sources_1/bd/$mock::design/hdl/${mock::design}_wrapper.v
        mock::write_file $wrapper
        return $wrapper
    }
    command add_files {-norecurse {}} {path} {create_project} {
        mock::require_file $path
        mock::declare fileset:sources_1 {top {}}
    }
    command current_fileset {} {} {create_project} {
        return fileset:sources_1
    }
    command launch_runs {-to_step! write_bitstream -jobs {\d+}} {run} {make_wrapper add_files} {
        mock::require {$run eq "impl_1"} "no run $run"
        mock::require {[get_property top fileset:sources_1] eq "${mock::design}_wrapper"} "the top is not the wrapper"
        mock::declare run:$run {PROGRESS 0%}
    }
    command wait_on_run {} {run} {launch_runs} {
        set_property PROGRESS [mock::setting MOCK_PROGRESS 100%] run:$run
        mock::declare run:$run [list STATS.WNS [mock::setting MOCK_SLACK 0.2] STATS.WHS 0.01]
        mock::write_file $mock::project.runs/$run/${mock::design}_wrapper.bit
        mock::write_file $mock::project.gen/sources_1/bd/$mock::design/hw_handoff/$mock::design.hwh
    }
    command get_runs {} {run} {create_project} {
        return run:$run
    }
}
