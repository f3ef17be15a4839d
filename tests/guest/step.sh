# shellcheck shell=sh disable=SC2154 # init sets `name`.
# The cases of tests/cli/record_guest.sh that run inside the guest.

record() {
	pebt record --source step --embed symbols -o "$name.pebt" "$@"
}

# attach_to CASE COMMAND...: the program must end well, whatever the command does to it.
attach_to() {
	rm -f started stop
	confined "$1" &
	target=$!
	until [ -e started ]; do sleep 0.1; done
	shift
	"$@"
	: >stop
	wait "$target"
}

# On a busy host, the guest may not get as far as a sample in a short time.
is_recorded() {
	for duration in 0.3 2 20; do
		record -p "$target" --duration "$duration"
		if pebt hot "$name.pebt"; then return; fi
	done
	false
}

is_refused() {
	if record -p "$target" --duration 0.3 2>refusal; then false; fi
	grep "$1" refusal
}

# Without CAP_SYS_ADMIN a filter cannot be read.
is_refused_unread() {
	if confined no-perf-events pebt record --source step -o /dev/null -p "$target" 2>refusal; then false; fi
	grep "only root, outside any filter" refusal
}

check allow_list attach_to waits-with-allow-list is_refused "its seccomp filter forbids"
check unreadable_filter attach_to waits-with-allow-list is_refused_unread
check deny_list attach_to waits-with-deny-list is_recorded
check io_uring attach_to waits-with-io-uring is_recorded
check filter_for_all_threads record --exact confined filters-all-threads
check uprobe record --exact confined probes-itself confined probed
check family record --exact sh -c 'behaviours one-of-each; changing_code straddling; transparency faults; :'
