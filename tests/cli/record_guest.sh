#!/usr/bin/env bash
# The step source on older kernels, and where a fault of its own could upset one. tests/guest/step.sh has
# the cases that run inside.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE_DIR/tests/support/programs.sh"
# shellcheck source=tests/support/guest.sh
. "$SOURCE_DIR/tests/support/guest.sh"

boots() {
	local program
	needs_zydis
	needs_guest
	for program in behaviours changing_code confined transparency; do
		build "$program" -pthread -o "root/bin/$program"
	done
	run_guest step.sh
}

outside_deny_list() {
	same "$(info '.samples > 0 and .lost == 0')" true
}

outside_uprobe() {
	grep "its code has a uprobe" "$GUEST/uprobe.log"
}

outside_family() {
	same "$(info .lost) $(rows 'select(.to_symbol == "mark" and .kind == "call").count' branches | jq -s add)" "0 154"
}

in_each_guest "the guest runs" boots

run_tests
