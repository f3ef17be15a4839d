#!/usr/bin/env bash
# How functions are named in tables, and how a user names them.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"
# shellcheck source=tests/support/perf_data.sh
. "$SOURCE_DIR/tests/support/perf_data.sh"
# shellcheck source=tests/support/programs.sh
. "$SOURCE_DIR/tests/support/programs.sh"
# shellcheck source=tests/support/chains.sh
. "$SOURCE_DIR/tests/support/chains.sh"

readonly CALLS_ONLY=16

# called SYMBOL: in.data has a call from `main` to a function of that name, and a sample in it.
called() {
	local call callee
	needs_zydis
	needs_demangler
	[[ -e plain ]] || build two_functions -o plain -no-pie -Wl,--build-id
	objcopy --redefine-sym "callee=$1" plain program
	callee=$(address_of plain callee)
	call=$(objdump -d plain | awk '/call.*<callee>/ { print "0x" substr($1, 1, length($1) - 1) }')
	{ filter=$CALLS_ONLY event && map_text 1 10 0 program && sample 2 10 "$callee" "$call/$callee"; } | make-perf-data >in.data
}

shown() {
	pebt hot -q in.data "$@" | sed -n '$s/.*  \(.*\) (program)$/\1/p'
}

test_names_are_whole_in_data_and_short_in_text() {
	local symbol whole short
	# shellcheck disable=SC2016 # The dollars are Rust's.
	while IFS='|' read -r symbol whole short; do
		called "$symbol"
		same "$(rows .symbol hot in.data)|$(shown --full-names)|$(shown)" "$whole|$whole|${short:-$whole}"
	done <<-'END'
		_Z3addii|add(int, int)
		_Z3sumIiET_RKSt6vectorIS0_SaIS0_EE|int sum<int>(std::vector<int, std::allocator<int> > const&)|sum<int>(...)
		_ZNSt6vectorISt4pairIiiESaIS1_EEixEm|std::vector<std::pair<int, int>, std::allocator<std::pair<int, int> > >::operator[](unsigned long)|std::vector<...>::operator[](unsigned long)
		_ZltRK5PointS1_|operator<(Point const&, Point const&)|operator<(...)
		_ZN12_GLOBAL__N_14nameB5cxx11Ev|(anonymous namespace)::name[abi:cxx11]()|(anonymous namespace)::name()
		_ZN3app5parse17h0123456789abcdefE|app::parse
		_ZN46_$LT$app..Token$u20$as$u20$core..ops..Drop$GT$4drop17h0123456789abcdefE|<app::Token as core::ops::Drop>::drop
		_RNvNtCs1234_3app5lexer4next|app::lexer::next
		main.(*Parser).next|main.(*Parser).next
	END
}

record_instances() {
	needs_source step
	needs_demangler
	needs_program c++
	cat >instances.cc <<-'END'
		#include <map>
		#include <string>
		#include <vector>
		static volatile long sum;
		#define SPIN(name, ...) __attribute__((noipa)) void name(__VA_ARGS__) { for (int i = 0; i < n; i++) sum = sum + i; }
		template <class T> SPIN(work, const T &, int n)
		SPIN(find, const std::string &, char, int n)
		SPIN(find, const std::string &, long, int n)
		int main(int argc, char **) {
			work(std::vector<int>(), 90000), work(std::vector<long>(), 80000), work(std::map<int, int>(), 70000 * argc);
			work(std::map<int, long>(), 60000), find("", 'a', 50000), find("", 1L, 40000);
		}
	END
	c++ -O1 -g instances.cc -o instances
	pebt record -q --exact ./instances
}

test_instances_and_overloads_read_differently_and_each_label_means_one() {
	local label whole
	record_instances
	pebt hot -q --symbol 'work,find' | sed -n 's/.*[0-9]  \(.*\) (instances).*/\1/p' >labels
	diff labels - <<-'END'
		work<std::vector<int, ...>>(...)
		work<std::vector<long, ...>>(...)
		work<std::map<int, int, ...>>(...)
		work<std::map<int, long, ...>>(...)
		find(..., char, ...)
		find(..., long, ...)
	END
	rows .symbol hot --symbol 'work,find' | paste labels - >pairs
	while IFS=$'\t' read -r label whole; do
		same "$(rows .symbol hot --symbol "$label")" "$whole"
		same "$(rows .symbol loops "$label")" "$whole"
		pebt calls -q main --top 0 | grep -F "$label"
	done <pairs
	same "$(rows .symbol hot --symbol 'work<std::map<int, long, ...>>')" "$(sed -n 4p pairs | cut -f 2)"
	pebt record -q --exact -o new.pebt ./instances twice
	exits 4 pebt diff trace.pebt new.pebt
	grep -F 'work<std::map<int, int, ...>>(...)' out
}

# matches PATTERN: which of the options that take a function found it.
matches() {
	local found=""
	! pebt hot in.data --symbol "$1" &>/dev/null || found+=s
	! pebt blocks in.data --annotate "$1" &>/dev/null || found+=a
	! pebt calls --function "$1" in.data &>/dev/null || found+=c
	echo "$1: $found"
}

test_every_command_takes_a_function_alike() {
	local command way address
	record_instances
	address=$(rows .addr hot --by instruction 'work<std::map<int, long, ...>>' --top 1)
	for command in hot branches blocks mix summary calls loops paths latency; do
		[[ $command != paths ]] || pebt record -q --exact --ordered ./instances
		pebt $command -q 'work<std::map<int, long, ...>>' --format csv | sed 's/,[^,]*pebt .*//' >expected
		holds "$(wc -l <expected) > 1"
		for way in "$address trace.pebt" "trace.pebt $address" "--function $address"; do
			# shellcheck disable=SC2086 # A way is two words.
			pebt $command -q $way --format csv | sed 's/,[^,]*pebt .*//' | cut -d , -f 1-9 | diff <(cut -d , -f 1-9 expected) -
		done
		exits 0 pebt $command find
		said "'find' matches 2 functions, and takes them all: 'find(..., char, ...)', 'find(..., long, ...)'"
	done
	for command in hot branches blocks loops paths calls latency mix summary mem timeline "blocks --annotate" "hot --symbol"; do
		# shellcheck disable=SC2086 # Some have an option.
		exits 1 pebt $command absent
		said "trace.pebt: no function matches 'absent'"
	done
	exits 2 pebt hot find --symbol work
	rm trace.pebt
	exits 1 pebt hot absent
	said "absent: cannot open"
}

test_a_name_without_its_namespace_leads_to_the_whole() {
	called _ZN2ns3addEii
	exits 1 pebt calls add in.data
	said "no function matches 'add'; there is 'ns::add(int, int)'"
}

test_a_function_brings_its_callees_to_a_table_of_children() {
	record_instances
	same "$(pebt hot -q --children main --format csv)" "$(pebt hot -q --children --under main --format csv)"
	rows .symbol hot --children main | grep ^find
}

test_every_option_takes_a_function_alike() {
	local pattern
	called _ZN2ns3sumIiEET_RKSt6vectorIS1_SaIS1_EE.cold
	for pattern in ns::sum 'ns::sum<int>' 'ns::s*' '*::sum' _ZN2ns3sumIiEET_RKSt6vectorIS1_SaIS1_EE.cold "$(shown)"; do
		same "$(matches "$pattern")" "$pattern: sac"
	done
	for pattern in ns::su sum 'ns::sum<long>' int; do
		same "$(matches "$pattern")" "$pattern: "
	done
}

test_a_runtimes_function_is_taken_by_its_own_name() {
	local symbol right wrong pattern
	while IFS='|' read -r symbol right wrong; do
		called "$symbol"
		IFS=';' read -ra right <<<"$right"
		for pattern in "${right[@]}"; do
			same "$(matches "$pattern")" "$pattern: sac"
		done
		same "$(matches "$wrong")" "$wrong: "
	done <<-'END'
		int W.collatz(long)|W.collatz;W.collatz(long);W.*|W.collatz(int)
		java.lang.String[] app.W.<init>(int[], int)|app.W.<init>;*.W.<init>|java.lang.String
		JS:*parse /app/a.js:1:14|parse|pars
		JS:^get size /app/a.js:1:14|get size|get
		JS:~get /app/a.js:1:14|get|JS
		py::Lexer.scan:/app/a.py|Lexer.scan|scan
	END
}

test_a_symbols_version_need_not_be_typed() {
	called copy@@VERSION_2
	same "$(matches copy)" "copy: sac"
}

test_a_symbol_with_no_size_ends_where_the_next_function_starts() {
	local stub hidden
	needs_x86_64
	"$CC" -O1 -shared -fPIC -Wl,--build-id -o library.so -x assembler - <<-'END'
		.globl stub, after
		stub: nop; ret
		hidden: .cfi_startproc; nop; ret; .cfi_endproc
		after: ret
		.section .note.GNU-stack, ""
	END
	stub=$(address_of library.so stub) hidden=$(address_of library.so hidden)
	strip library.so
	record_in library.so $((stub + 1)) "$hidden" $((hidden + 1))
	same "$(rows '"\(.symbol) \(.samples)"' hot in.data | xargs)" "null 2 stub 1"
}

test_a_file_that_is_seen_only_as_a_caller_is_not_said_to_lack_code() {
	needs_x86_64
	build two_functions -o program -no-pie -Wl,--build-id
	{ chain_event && map_text 1 10 0 program && chained 2 1 0x10 $(($(address_of program main) + 2)); } | make-perf-data >in.data
	exits 0 pebt import in.data
	is_empty "$(grep 'found no' err || :)"
	same "$(rows .caller calls)" main
}

run_tests
