proc place {size queens} {
	set row [llength $queens]
	if {$row == $size} {return 1}
	set count 0
	for {set column 0} {$column < $size} {incr column} {
		set distance $row
		foreach queen $queens {
			if {$queen == $column || abs($queen - $column) == $distance} break
			incr distance -1
		}
		if {!$distance} {incr count [place $size [linsert $queens end $column]]}
	}
	return $count
}
foreach size $argv {puts [place $size {}]}
