#!/usr/bin/env bash
# `pebt timeline`, and the stalls of `pebt summary`, on made-up samples whose truth is known.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"

# make_trace SEED PART...: a sample each ms, or each `period` ms. A part is SAMPLES:CHAIN/CHAIN/..., of which each sample takes one at random.
# A chain is functions from the innermost, each one hex digit, or - for no sample.
make_trace() {
	awk -v seed="$1" -v period="${period:-1}" -v parts="${*:2}" 'BEGIN {
		srand(seed)
		for (part = 1; part <= split(parts, list, " "); part++) {
			split(list[part], halves, ":")
			choices = split(halves[2], chains, "/")
			for (left = halves[1]; left > 0; left--) {
				chain = chains[int(rand() * choices) + 1]
				ms += period
				if (chain == "-") continue
				printf "%s 10/11 %.3f: %d cpu-clock:\n", ENVIRON["comm"] ? ENVIRON["comm"] : "server", 5 + ms / 1000, period * 1000000
				for (i = 1; i <= length(chain); i++)
					printf "\t%s010 f%s+0x10 (/x/prog)\n", substr(chain, i, 1), substr(chain, i, 1)
				print ""
			}
		}
	}' >samples.txt
	pebt import -q samples.txt -o trace.pebt
}

readonly USUAL=31/421/521/621/21

test_a_stall_is_found_with_its_function_and_callers() {
	make_trace 1 "3000:$USUAL" 78:a921/b921/c921 "2000:$USUAL"
	same "$(rows '"\(.time) \(.stall) \(.callers)"' timeline --intervals)" "2.999-3.078s true f9 < f2 < f1"
	same "$(rows '.samples' hot --by thread --time 2.999-3.078s)" 79
	same "$(rows '"\(.kind) \(.symbol) \(.count)"' summary --top 1)" "stall f9 78"
	pebt summary --time 1-4 --top 1 >out
	grep -F 'Thread 11 (server) left its usual work for 78 ms' out
	same "$(sed -n 's/^ *\$ //p' out)" "pebt hot --children --tid 11 --time 2.999-3.078s"
}

test_a_stall_is_found_without_callers_and_on_a_server_that_mostly_sleeps() {
	make_trace 2 3000:3/4/5/6 78:a/a/b/c 2000:3/4/5/6
	same "$(rows '"\(.stall) \(.symbol) \(.ns >= 70e6 and .ns <= 78e6)"' timeline --intervals)" "true fa true"
	make_trace 2 "3000:$USUAL/-/-/-/-/-/-/-/-/-/-/-/-/-/-/-" 78:a921/b921 "2000:$USUAL/-/-/-/-/-/-/-/-/-/-/-/-/-/-/-"
	same "$(rows '"\(.stall) \(.symbol)"' timeline --intervals)" "true f9"
}

test_seven_samples_show_a_stall_at_a_low_rate() {
	period=10 make_trace 8 "1500:$USUAL" 7:a921/b921/c921 "1500:$USUAL"
	same "$(rows '"\(.ns) \(.stall) \(.symbol)"' timeline --intervals)" "70000000 true f9"
}

test_chance_makes_no_interval() {
	local seed
	for seed in $(seeds 6); do
		period=$((seed > 3 ? 10 : 1)) make_trace "$seed" "10000:$USUAL/$USUAL/$USUAL/a1/b1/c1/d1/e1/f1$([[ $seed == [135] ]] || echo /-/-/-/-/-/-/-/-/-/-/-/-/-/-/-/-/-/-/-/-)"
		exits 1 pebt timeline --intervals
		said "no interval differs"
	done
}

test_the_phases_of_a_program_are_no_stalls() {
	make_trace 3 200:a1 "3000:$USUAL" 300:b1 3000:c1/d1 200:e1
	same "$(rows '"\(.stall) \(.symbol)"' timeline --intervals | sort | xargs)" "false fa false fb false fe"
	is_empty "$(rows 'select(.kind == "stall")' summary --top 0)"
}

test_stalls_with_one_cause_are_one_finding() {
	make_trace 4 "1000:$USUAL" 50:a921 "1000:$USUAL" 90:a921 "1000:$USUAL"
	same "$(rows 'select(.kind == "stall").evidence' summary --top 0)" \
		"Thread 11 (server) left its usual work for 90 ms at 2.049 s (the longest of 2 times); 100% of that is in fa < f9 < f2 < f1"
}

test_stalls_that_are_all_the_work_of_an_idle_server_are_found() {
	make_trace 7 "1000:31$(printf '/-%.0s' {1..50})" 50:a921 500:- 90:a921 "1000:31$(printf '/-%.0s' {1..50})"
	same "$(rows '"\(.stall) \(.symbol)"' timeline --intervals | xargs)" "true fa true fa"
}

test_a_recorded_wait_on_a_lock_is_a_stall_at_its_line() {
	same "$(rows '"\(.kind) \(.symbol) \(.line)"' summary --top 1 "$SOURCE_DIR/testdata/golden/waits.pebt")" "stall handle_request 16"
}

test_waits_are_read_only_when_they_are_asked_for() {
	pebt filter -q "$SOURCE_DIR/testdata/golden/waits.pebt" --event off-cpu -o trace.pebt
	exits 1 pebt hot
	said "--event off-cpu shows the waits"
	exits 0 pebt export --to parquet -o tables --event off-cpu
	said "with $(samples .event --event off-cpu | wc -l) samples"
	same "$(pebt timeline --format json | jq 'map(select(.state == "off-cpu").ns) | add')" "$(rows .events hot --by process --event off-cpu)"
}

test_the_cells_add_up_to_the_samples() {
	make_trace 5 "1001:$USUAL/-" 78:a921 "500:$USUAL"
	same "$(pebt timeline --format json --time 1ms- --step 7ms | jq -r 'group_by(.symbol)[] | "\(.[0].symbol) \(map(.ns) | add)"')" \
		"$(rows '"\(.symbol) \(.events)"' hot --time 1ms- | sort)"
	same "$(pebt timeline --format csv | head -n 1)" start,end,recording,pid,tid,comm,state,object,addr,addr_kind,symbol,offset,ns
	exits 1 pebt timeline --step 1us
	said "--time selects a part"
}

test_the_picture_shows_what_ran_when() {
	comm=$'a\eb' make_trace 6 1:31 300:31 200:- 100:a1 400:31
	pebt timeline --step 100ms >out
	same "$(sed -n '/^|/p' out)" '|###  #####| a\x1bb 11
|###   ####|   f3
|     #    |   fa
|     1    |   the intervals above'
}

run_tests
