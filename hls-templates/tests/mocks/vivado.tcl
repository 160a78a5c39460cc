# Stands in for `vivado -mode batch -source SCRIPT -tclargs ...`.

foreach part {checks vivado_project vivado_design vivado_hardware} {
    source [file join [file dirname [info script]] $part.tcl]
}

# An object is `kind:name`. These are the properties that it has, whether or not they have been given a value.
proc mock::declare {object properties} {
    dict for {name value} $properties {
        set ::mock::property($object,$name) $value
    }
    return $object
}

proc mock::name_of {object kinds} {
    require {[regexp "^(?:$kinds):(.+)" $object -> name]} "'$object' is not a $kinds"
    return $name
}

proc set_property {name value object} {
    dict for {name value} [expr {$name eq "-dict" ? $value : [list $name $value]}] {
        get_property $name $object
        set mock::property($object,$name) $value
    }
}

proc get_property {name object} {
    mock::require {[info exists mock::property($object,$name)]} "$object has no property $name"
    return $mock::property($object,$name)
}

mock::command vivado {-mode! batch -source! .+ -log .+ -nojournal {} -notrace {}} {} {} {
    uplevel #0 [list source $option(-source)]
}

set mock::split [lsearch [linsert $argv end -tclargs] -tclargs]
set mock::options [lrange $argv 0 $mock::split-1]
set argv [lrange $argv $mock::split+1 end]
vivado {*}$mock::options
