# What the stand-ins for Vitis and Vivado share: commands that check their own arguments and order.

namespace eval mock {
    variable called {}
}

proc mock::require {condition message} {
    if {![uplevel 1 [list expr $condition]]} {
        error $message
    }
}

proc mock::require_file {path} {
    require {[file isfile $path]} "no such file: $path"
}

proc mock::write_file {path} {
    file mkdir [file dirname $path]
    close [open $path w]
}

# Defines a command. `options` maps each option to a pattern for its value, or to {} for a flag; a trailing ! on its
# name makes it required. `earlier` lists the commands that must have run. The body sees each option as `option(-name)`.
proc mock::command {name options operands earlier {body {}}} {
    set parse [list mock::parse $name $options $operands $earlier]
    proc ::$name args "$parse \$args\n$body"
}

proc mock::parse {name options operands earlier words} {
    variable called
    upvar 1 option option
    foreach command $earlier {
        require {$command in $called} "$name before $command"
    }
    set patterns {}
    dict for {key pattern} $options {
        dict set patterns [string trimright $key !] $pattern
    }
    set values {}
    while {[llength $words]} {
        set words [lassign $words word]
        if {![string match -* $word]} {
            lappend values $word
            continue
        }
        require {[dict exists $patterns $word]} "$name has no option $word"
        set pattern [dict get $patterns $word]
        set option($word) {}
        if {$pattern ne ""} {
            require {[llength $words]} "$name $word needs a value"
            set words [lassign $words option($word)]
            require {[regexp "^(?:$pattern)\$" $option($word)]} "$name $word does not take '$option($word)'"
        }
    }
    foreach key [dict keys $options *!] {
        require {[info exists option([string trimright $key !])]} "$name needs [string trimright $key !]"
    }
    require {[llength $values] == [llength $operands]} "$name takes [llength $operands] operands, not '$values'"
    foreach operand $operands value $values {
        uplevel 1 [list set $operand $value]
    }
    lappend called $name
}

# Lets a test choose how the stand-in behaves.
proc mock::setting {name default} {
    if {[info exists ::env($name)]} {
        return $::env($name)
    }
    return $default
}
