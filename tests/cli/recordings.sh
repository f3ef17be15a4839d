#!/usr/bin/env bash
# Public recordings of real hardware, against their index and against perf.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE_DIR/tests/support/programs.sh"

readonly FROM_INSTRUCTION_TRACES=(autofdo/perf-kernel.data perf_data_converter/perf.data.branch_stack_hw_index)

perf_data_files() {
	awk -F '\t' 'NR > 1 && $7 !~ /LBR-text/ { print $1, $2, $3 }' "$RECORDINGS/INDEX.tsv"
}

has_indexed_counts() {
	exits 0 pebt import --embed none "$RECORDINGS/$1" -o t.pebt
	same "$(info '"\(.samples) \(.branches) \(.complete)"' t.pebt)" "$2 $3 true"
	same "$(samples '.branches | length' t.pebt | awk '{ n += $1 } END { print NR, n }')" "$2 $3"
	samples '.time // 0' t.pebt | sort -nc
	reference-decoder t.pebt | cmp - <(list-trace t.pebt 2)
	# A pipe gives the header's features last, and must give the same all the same.
	cmp <(pebt dump -q t.pebt | grep -v ^mmap) <(pebt dump -q <(cat "$RECORDINGS/$1") | grep -v ^mmap)
	same "$(info '.objects, .recordings' <(cat "$RECORDINGS/$1"))" "$(info '.objects, .recordings' t.pebt)"
}

# Lines of "pid/tid time ip from/to/prediction/cycles...". jq would round the times.
samples_from_pebt() {
	pebt dump t.pebt | awk '
		function field(name, absent) {
			if (!match($0, " " name "=[^ ]+"))
				return absent
			return substr($0, RSTART + length(name) + 2, RLENGTH - length(name) - 2)
		}
		function flush() {
			for (i = 0; line && (i < counters || !i); i++)
				print line
			line = counters = ""
		}
		/^[a-z]/ { flush() }
		$1 == "sample" { line = field("pid") "/" field("tid") " " field("time") " " field("ip") }
		$1 == "counter" { counters++ }
		$1 == "branch" {
			wrong = field("mispredicted")
			line = line " " field("from") "/" field("to") "/" \
				(wrong == "true" ? "M" : wrong == "false" ? "P" : "-") "/" field("cycles", 0)
		}
		END { flush() }' | sort
}

samples_from_perf() {
	awk '{
		time = $2
		gsub(/[.:]/, "", time)
		sub(/^0+/, "", time)
		line = $1 " " time " 0x" $3
		for (i = 4; i <= NF; i++) {
			split($i, part, "/")
			line = line " " part[1] "/" part[2] "/" substr(part[3], 1, 1) "/" part[6]
		}
		print line
	}' script.txt | sort
}

branches_from_perf() {
	perf script -f -i "$1" -G --no-itrace -F pid,event,ip,brstack --show-mmap-events --show-task-events |
		awk -f "$SOURCE_DIR/tests/support/count_branches.awk" | sort
}

equals_perf() {
	local file=$RECORDINGS/$1 fields=pid,tid,time,ip
	needs_program perf
	(($3 == 0)) || fields+=,brstack
	perf script -f -i "$file" --ns -G --no-itrace -F "$fields" >script.txt 2>err || : >script.txt
	[[ -s script.txt ]] || skip "$(perf version) cannot read it"
	# perf calls every branch of an instruction trace predicted.
	[[ " ${FROM_INSTRUCTION_TRACES[*]} " != *" $1 "* ]] || sed -i 's|/P/|/-/|g' script.txt
	pebt import -q "$file" -o t.pebt
	diff <(samples_from_pebt) <(samples_from_perf)
	(($3 > 0)) || return 0
	diff <(rows '"\(.count) \(.mispredicts // 0) \(.total_cycles // 0)"' branches --raw t.pebt | sort) \
		<(branches_from_perf "$file")
}

test_traces_are_a_quarter_of_zstd_and_below_xz() {
	local file size
	needs_recordings
	needs_program zstd
	needs_program xz
	for file in autofdo/test.lbr autofdo/propeller_sample_1.perfdata1 perf_data_converter/perf.data.branch-3.8; do
		size=$(pebt import -q --embed none "$RECORDINGS/$file" -o - | wc -c)
		holds "$size < $(xz -9 <"$RECORDINGS/$file" | wc -c)"
		[[ $file == *3.8 ]] || holds "4 * $size <= $(zstd -1 <"$RECORDINGS/$file" | wc -c)"
	done
}

test_cpu_header_says_what_is_read_and_what_is_inferred() {
	needs_recordings
	same "$(info '.recordings[0] | "\(.cpu.model) \(.pebs_format) \(.origins.pebs_format) \(.lbr_format)"' \
		"$RECORDINGS/autofdo/test.lbr")" "44 1 inferred null"
	same "$(info '.recordings[0] | "\(.pebs_format) \(.cpu.architecture)"' \
		"$RECORDINGS/perf_data_converter/perf.data.armv7-3.4")" "null armv7l"
	same "$(info '[.recordings[0].events[].core_type] | @csv' \
		"$RECORDINGS/perf_data_converter/perf.data.hybrid_topology")" '"cpu_core","cpu_atom",'
}

test_the_memory_table_agrees_with_perf() {
	local file=$RECORDINGS/perf_data_converter/perf.data.weight_struct
	needs_recordings
	needs_program perf
	diff <(rows '"\(.level) \(.samples) \(.total_latency) \(.tlb_misses) \(.locked) \(.modified)"' mem --by level "$file" | sort) \
		<(perf script -f -i "$file" -F data_src,weight | awk -F '|' '{
			split($3, words, " ")
			level = words[2] ~ /^LFB/ ? "fill buffer" : words[2]
			samples[level]++
			latency[level] += substr($NF, match($NF, /[0-9]+ *$/))
			misses[level] += $5 ~ /miss/
			locked[level] += $6 ~ /Yes/
			modified[level] += $4 ~ /HitM/
		} END {
			for (level in samples)
				print level, samples[level], latency[level], misses[level], locked[level], modified[level]
		}' | sort)
}

test_hot_objects_agree_with_perf() {
	local file=$RECORDINGS/perf_data_converter/perf.data.singleprocess-3.8
	needs_recordings
	needs_program perf
	diff <(rows '"\(.events) \(.samples) (\(.object))"' hot --by object "$file" | sort) \
		<(perf script -f -i "$file" -G -F period,ip,dso | awk '{ events[$3] += $1; samples[$3]++ }
			END { for (dso in events) print events[dso], samples[dso], dso }' | sort)
}

test_the_blocks_of_a_westmere_recording_are_in_the_right_functions() {
	needs_binaries test.binary
	pebt import -q "$RECORDINGS/autofdo/test.lbr" --binary "$PEBT_BINARIES/test.binary"
	same "$(rows .symbol blocks --top 1)" longest_match
	agrees_with_objdump "$PEBT_BINARIES/test.binary" trace.pebt
}

test_no_range_of_a_skylake_recording_comes_from_a_repeated_entry() {
	local file=$RECORDINGS/autofdo/propeller_sample_1.perfdata1
	needs_binaries propeller_sample_1.bin
	cp "$PEBT_BINARIES/propeller_sample_1.bin" propeller_sample_1.bin.gen
	pebt import -q "$file" --binary propeller_sample_1.bin.gen
	same "$(rows '.symbol // empty' blocks | sort -u | xargs)" "compute_flag main"
	agrees_with_objdump propeller_sample_1.bin.gen trace.pebt
	# The program has no loop of one range, so every range from a branch's own target is a repeat.
	is_empty "$(rows 'select(.start == .successors[].addr)' blocks --by range)"
}

test_memory_samples_equal_perfs() {
	local file=$RECORDINGS/perf_data_converter/perf.data.weight_struct
	needs_recordings
	needs_program perf
	diff <(samples '"\(.data_address[2:]) \(.data_source[2:]) \(.latency)"' "$file" | sort) \
		<(perf script -f -i "$file" -F addr,data_src,weight | awk '{ print $1, $2, $NF }' | sort)
}

test_what_is_not_kept_is_named_and_counted() {
	needs_recordings
	exits 0 pebt import "$RECORDINGS/perf_data_converter/perf.data.intel_pt-4.14"
	said "Intel PT"
	exits 0 pebt import "$RECORDINGS/linux-perf-data/sleep.compressed2.pipe.data"
	said "lines of console text"
}

if [[ -f $RECORDINGS/INDEX.tsv ]]; then
	while read -r file count entries; do
		run_case "$file has its counts" has_indexed_counts "$file" "$count" "$entries"
		run_case "$file equals perf script" equals_perf "$file" "$count" "$entries"
	done < <(perf_data_files)
fi

test_the_stacks_of_arm_instruction_traces_give_blocks() {
	local file
	needs_recordings
	for file in "${FROM_INSTRUCTION_TRACES[@]}"; do
		holds "$(rows .count blocks "$RECORDINGS/$file" | wc -l) > 10"
	done
}

run_tests
