#!/usr/bin/env bash
# The kernel module and whole CPUs, in QEMU guests only. tests/guest/module.sh has the cases that run inside.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE_DIR/tests/support/programs.sh"
# shellcheck source=tests/support/guest.sh
. "$SOURCE_DIR/tests/support/guest.sh"

# build_module NAME MAKE-ARGUMENT...
build_module() {
	mkdir "$1"
	cp "$SOURCE_DIR"/kmod/{*.[ch],Kbuild,Makefile} "$1"
	# The newest kernel comes with its own compiler.
	PATH=$PATH:$KERNELS/$SERIES/root/usr/bin MAKEFLAGS='' make -s -j 2 -C "$1" KDIR="$KERNELS/$SERIES/build" W=1 CONFIG_DEBUG_INFO_BTF_MODULES= "${@:2}" 2>warnings
	is_empty "$(<warnings)"
	cp "$1/pebt.ko" "root/$1.ko"
}

build_root() {
	local program flags=(-D_GNU_SOURCE -O1 -I "$SOURCE_DIR/kmod")
	build_module release
	build_module feeding TEST_FEED=1
	for program in device_checks feed simple_pebs_checks; do
		"$CC" "${flags[@]}" -o "root/bin/$program" "$SOURCE_DIR/tests/guest/$program.c"
	done
	"$CC" "${flags[@]}" -shared -fPIC -o root/kleen_mock.so "$SOURCE_DIR/tests/guest/kleen_mock.c"
	build_example
	cp example root/bin/bystander
	cp example root/bin
}

boots() {
	needs_guest
	build_root
	run_guest module.sh
	[[ $(nm root/feeding.ko) == *pebt_test* && $(nm root/release.ko) != *pebt_test* ]]
	[[ $(objdump -d root/release.ko) != *wrmsr* && $(nm root/release.ko) != *write_msr* ]]
}

# These look, out here, at the trace that the case of their name made.

outside_workload() {
	same "$(info '.recordings[0] | "\(.source) \(.cpu.model) \(.pebs_format) \(.events[0].name) \(.lost)"')" \
		"device 94 null cpu-clock 0"
	holds "$(info '.recordings[0].events[0].total') > 0"
	same "$(rows .symbol hot --top 1 --privilege user)" collatz_length
	[[ $(pebt dump) != *bystander* ]]
}

outside_flight() {
	same "$(rows .symbol hot --top 1)" collatz_length
	holds "$(rows .events hot --by process --event off-cpu | sort -n | tail -n 1) >= 950000000"
}

outside_attached() {
	same "$(samples .comm | grep -vx sh | sort -u)" example
	same "$(rows .symbol hot --top 1)" collatz_length
	[[ $(pebt dump) != *bystander* ]]
}

outside_whole_machine() {
	same "$(rows 'select(.symbol == "collatz_length") | .object' hot | wc -l) $(samples .comm | sort -u | grep -cxE 'example|bystander')" "1 2"
}

outside_perf_whole_machine() {
	outside_whole_machine
}

outside_device_one_cpu() {
	same "$(samples .cpu | sort -u) $(rows .symbol hot --top 1)" "1 collatz_length"
}

outside_perf_one_cpu() {
	outside_device_one_cpu
	same "$(samples .comm | grep -c bystander || :)" 0
	same "$(info '.recordings[0].omitted[] | "\(.count) \(.what)"')" "1 starts of processes that were already running
1 CPUs other than 1"
	exits 5 pebt diff "$GUEST/perf_whole_machine.pebt" trace.pebt --rename bystander=example --format json
	jq -r .doubt out | grep "lacks the CPUs other than 1"
}

outside_perf_counts() {
	same "$(pebt dump --format json | jq -r 'select(.type == "total") | "\(.cpu):\(.count >= 5e8)"' | xargs)" "0:true 1:true"
}

# Only the newer kernels let a group that is read be inherited.
outside_perf_group() {
	same "$(samples 'select(.comm == "example" and (.counters | length) == 2).pid' | sort -u | wc -l)" 2
	same "$(rows .symbol hot --top 1 | head -n 1)" collatz_length
	same "$(grep -c '2 new threads were followed' "$GUEST/perf_group.log" || :) $(info '.recordings[0].omitted | length')" \
		"$([[ $SERIES == 6.1 ]] && echo 1 1 || echo 0 0)"
}

outside_perf_lock_limit() {
	same "$(rows .symbol hot --top 1 | head -n 1)" collatz_length
}

outside_full_disk() {
	grep 'No space left on device' "$GUEST/full_disk.log"
	exits 3 pebt info
	holds "$(info .samples || :) > 0"
}

outside_recorded_hotplug() {
	same "$(samples 'select(.object == "/bin/example") | .cpu' | sort -u)" 1
}

outside_stalled_recorder() {
	holds "$(info .lost) > 0 && $(info .lost) + $(fed 0xfeed1 .ip | wc -l) > 4000"
	grep "$(info .lost) records were lost" "$GUEST/stalled_recorder.log"
}

fed() {
	samples "select(.ip == \"$1\") | $2"
}

outside_fed() {
	local i
	same "$(fed 0xfeed1 '[.exact, .data_address, .latency, .data_source, .transaction,
		(.registers[] | select(.name == ("ax", "r15")).value)] | join(" ")')" \
		"true 0x7ffe12345678 321 0x11868100242 0x4200000012 0x1122334455667788 0xf"
	same "$(fed 0xfeed1 '.branches[] | "\(.from) \(.to) \(.flags)"')" "$(for i in {0..31}; do
		printf '0x%x 0x%x 0x%x\n' $((0x1000 + i)) $((0x2000 + i)) $((i ? 0x0101010101010101 * (i * 8 + i % 8) & ~0x201000000 : 0x400071))
	done)"
	# Nothing stale, and no kernel address.
	same "$(fed 0xfeed2 '[.exact, .data_address, .latency, .transaction, (.branches | length)] | join(" ")')" "false 0x0 0 0x0 0"
	same "$(fed 0xfeed3 '[.data_address, .branches[].from] | join(" ")')" "0x0 0x20"
	[[ $(pebt dump) != *=0xffffffff8* && $(pebt dump) != *aaaaaaaa* ]]
	same "$(info '.recordings[0].omitted[] | "\(.count) \(.what)"')" "1 samples that skidded into the kernel"
}

outside_simple_pebs_recorded() {
	same "$(fed 0xfeed1 '"\(.comm) \(.branches | length) \(.branches[0] | "\(.kind) \(.mispredicted) \(.cycles)")"')" \
		"feed 16 call true 7"
	rows .symbol hot | grep -x collatz_length
	[[ $(pebt dump) != *bystander* ]]
}

outside_kleen() {
	same "$(samples '"\(.cpu):\(.ip):\(.pid)"' | sort | xargs)" "0:0x400010:null 0:0x400020:null 1:0x400010:null 1:0x400020:null"
}

in_each_guest "the module builds without warnings, and the guest runs" boots

run_tests
