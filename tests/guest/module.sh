# shellcheck shell=sh disable=SC2154 # init sets `name`.
# The cases of tests/cli/module.sh that run inside the guest.

# At the default rate, an emulated CPU would do little but take interrupts.
clock=cpu-clock/freq=300/

record() {
	pebt record --embed symbols -o "$name.pebt" "$@"
}

record_beside_bystander() {
	bystander 1000000000 &
	status=0
	record "$@" || status=$?
	kill $!
	return "$status"
}

attach() {
	sh -c 'example 1000000000 & echo $! >child; wait' &
	tree=$!
	until [ -s child ]; do sleep 0.1; done
	record_beside_bystander --source device -e ${clock}u -p "$tree" sleep 1
	kill "$(cat child)"
}

record_through_hotplug() {
	echo 0 >/sys/devices/system/cpu/cpu1/online
	record --source device -e ${clock}u sh -c 'echo 1 >/sys/devices/system/cpu/cpu1/online; taskset 2 example 100000'
}

# It feeds nearly twice what one CPU's ring holds. How many ticks a timer gives depends on the host.
stall_the_recorder() {
	# shellcheck disable=SC2016 # It is the inner shell's parent that is meant.
	record --source device -e cycles:u --data --regs sh -c 'kill -STOP $PPID; taskset 1 feed 4000; kill -CONT $PPID'
}

second_recorder() {
	record --source device -e ${clock}u sh -c '! pebt record --source device -e cpu-clock:u -o /dev/null true 2>second'
	grep 'in use by another recorder' second
}

stays_loaded_while_open() {
	exec 3<>/dev/pebt
	if rmmod pebt; then false; fi
}

load_and_unload() {
	for _ in $(seq 50); do
		insmod /release.ko simple_pebs=1
		device_checks killed_reader
		rmmod pebt
	done
	insmod /release.ko
	[ ! -e /dev/simple-pebs ]
	rmmod pebt
}

kleen() {
	printf '\020\0\100\0\0\0\0\0\040\0\100\0\0\0\0\0' >/ips
	truncate -s 65536 /ips
	LD_PRELOAD=/kleen_mock.so record --device /ips --driver kleen -a true
	if pebt record --device /dev/simple-pebs --driver kleen -o /dev/null true 2>refusal; then false; fi
	grep 'only with -a' refusal
}

on_one_cpu() {
	taskset 1 bystander 1000000000 &
	record --source perf -e ${clock}u -C 1 taskset 2 example 200000
	kill $!
}

# With CPU 1 offline, a user may lock one ring of the usual size. On Linux 6.1, a group also needs
# an event for side-band, which is opened on offline CPUs too.
as_user_with_one_cpu() {
	mkdir -p /etc
	echo user:x:1000:1000::/:/bin/sh >/etc/passwd
	echo 2 >/proc/sys/kernel/perf_event_paranoid
	echo 0 >/sys/devices/system/cpu/cpu1/online
	status=0
	su user -c "ulimit -l 0; pebt record --embed symbols --source perf -e '{$clock,page-faults}:u' -o - example 100000" \
		>"$name.pebt" || status=$?
	echo 1 >/sys/devices/system/cpu/cpu1/online
	return "$status"
}

full_disk() {
	mkdir /small
	mount -t tmpfs -o size=16k tmpfs /small
	status=0
	pebt record --source perf -e cpu-clock:u -F 100 --regs --embed none -o /small/t.pebt \
		sh -c 'until grep -q stopped full_disk.log; do example 50000 >/dev/null; done' || status=$?
	cp /small/t.pebt full_disk.pebt
	[ $status = 125 ]
}

# The test build takes any event and samples a timer instead, so its branch stacks are empty.
selftest_finds_empty_stacks() {
	status=0
	TMPDIR=/ pebt selftest >selftest.txt || status=$?
	cat selftest.txt
	grep -E '^device +timer samples +ok' selftest.txt
	grep -E '^device +LBR stacks +WRONG +0 of .* are empty' selftest.txt
	grep -E '^perf +LBR stacks +not available' selftest.txt
	[ $status = 1 ]
}

check perf_whole_machine record_beside_bystander --source perf -e ${clock}u -a example 200000
check perf_one_cpu on_one_cpu
check perf_counts record --count -a -e cpu-clock --duration 0.5
check perf_group record -e "{$clock,page-faults}:u" sh -c 'example 200000; example 200000; :'
check perf_lock_limit as_user_with_one_cpu
check full_disk full_disk
check loads insmod /release.ko simple_pebs=1
chmod 666 /dev/pebt /dev/simple-pebs
for each in query stalled_reader waking_reader hostile_reader pid_namespace hotplug killed_reader bad_configs \
	bad_requests restart unprivileged; do
	check "$each" device_checks "$each"
done
check workload record_beside_bystander --source device -e cpu-clock -F 300 sh -c 'example 200000; :'
check flight record --source device -e ${clock}u --keep-last 100 sh -c 'sleep 1; example 100000'
check attached attach
check whole_machine record_beside_bystander --source device -e ${clock}u -a example 200000
check device_one_cpu record_beside_bystander --source device -e ${clock}u -C 1 taskset 2 example 100000
check lists sh -c 'pebt list | grep "device *usable"'
check recorded_hotplug record_through_hotplug
check second_recorder second_recorder
check stays_loaded_while_open stays_loaded_while_open
check unloads rmmod pebt
check fifty_loads load_and_unload

check test_build_loads insmod /feeding.ko simple_pebs=1 lbr_depth=16
check fed record --source device -e cycles:u --data --regs feed
check stalled_recorder stall_the_recorder
for each in libkperf_loop states bad_requests; do
	check "simple_pebs_$each" simple_pebs_checks "$each"
done
check simple_pebs_recorded record_beside_bystander --device /dev/simple-pebs sh -c 'feed; example 100000'
check kleen kleen
check selftest selftest_finds_empty_stacks
check test_build_unloads rmmod pebt
