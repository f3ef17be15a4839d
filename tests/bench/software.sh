# shellcheck shell=bash
# The parts of the benchmark that record in software.
# shellcheck disable=SC2154 # tests/bench/run sets them.

# against_native NAME TIMES-NATIVE TIMES-WITH-CALLERS COMMAND...: sets `exact`, `no_callers`, `sampled` and `stacks`.
# The second goal is what release 0.2.0 took with no callers.
against_native() {
	local native
	heading "Seconds for $1, in software"
	measure 5 "${@:4}"
	native=$seconds
	measure 3 pebt record --exact --no-callers -o out.pebt -- "${@:4}"
	no_callers=$seconds
	row "--exact --no-callers against native" "$seconds" "$native" "ours <= $2 * peers"
	measure 3 pebt record --source step -o out.pebt -- "${@:4}"
	sampled=$seconds
	row "--source step against that" "$seconds" "$no_callers" "ours <= peers"
	stacks=$(pebt info --format json out.pebt | jq .samples)
	measure 3 pebt record --exact -o out.pebt -- "${@:4}"
	exact=$seconds
	row "--exact against native" "$seconds" "$native" "ours <= $3 * peers"
}

# against_valgrind TIMES-CACHEGRIND TIMES-CALLGRIND NAME TIMES-NATIVE TIMES-WITH-CALLERS COMMAND...
against_valgrind() {
	against_native "${@:3}"
	row "  its bytes" "$(wc -c <out.pebt)" "" "ours < 15000000"
	row "stacks a second of --source step" "$(jq -n "$stacks / $sampled | floor")" "" "ours >= 1000"
	measure 1 valgrind --tool=cachegrind --cache-sim=no --cachegrind-out-file=cachegrind.out "${@:6}"
	row "--exact --no-callers against Cachegrind" "$no_callers" "$seconds" "ours <= peers / $1"
	measure 1 valgrind --tool=callgrind --dump-instr=yes --callgrind-out-file=callgrind.out "${@:6}"
	row "--exact against Callgrind" "$exact" "$seconds" "ours <= peers / $2"
}

# with_model NAME TIMES-CACHEGRIND COMMAND...
with_model() {
	local cachegrind
	measure 1 valgrind --tool=cachegrind --cache-sim=yes --branch-sim=yes --cachegrind-out-file=cachegrind.out "${@:3}"
	cachegrind=$seconds
	measure 1 pebt record --exact --model -o out.pebt -- "${@:3}"
	row "$1" "$seconds" "$cachegrind" "ours <= peers / $2"
}

# cycles_when_linked SORT-OPTION: of the objects of zstd's library, in that order.
cycles_when_linked() {
	find zstd-objects -name '*.o' | sort "$1" | xargs "${CC:-cc}" -O2 -o linked "$SOURCE_DIR/tests/bench/cost/round_trip.c"
	pebt record -q --exact --model -o out.pebt -- ./linked <16-mb
	pebt info --format json out.pebt | jq '.recordings[0].events[] | select(.name == "modelled-cycles").total'
}

part_model() {
	local forward
	heading "Seconds for --exact --model, against Cachegrind's simulations"
	with_model gzip 3 gzip -c 16-mb
	with_model xz 3 xz -1 -c 16-mb
	PYTHONHASHSEED=0 with_model Python 6 "$python" input.py
	with_model cc1 6 "$cc1" -quiet -O2 input.c -o /dev/null
	with_model SQLite 3 sqlite3 :memory: "$SQL"
	heading "Modelled cycles of zstd"
	mkdir -p zstd-objects
	ar x --output zstd-objects "$("${CC:-cc}" -print-file-name=libzstd.a)"
	forward=$(cycles_when_linked -d)
	row "in a second run" "$(cycles_when_linked -d)" "$forward" "ours == peers"
	row "linked in the opposite order" "$(cycles_when_linked -dr)" "$forward" "ours > 0.998 * peers && ours < 1.002 * peers"
}

# judged NAME
judged() {
	awk -F '\t' -v name="$1" '$1 == name { print $2 }' cost/judged
}

part_prices() {
	"$SOURCE_DIR/tests/bench/cost/workloads" cost
	PYTHONDONTWRITEBYTECODE=1 "$SOURCE_DIR/tests/bench/cost/judge.py" cost >cost/judged
	heading "Median error in percent, of a ratio of CPU times"
	row "--exact --model against instructions" "$(judged model)" "$(judged instructions)" "ours <= peers / 2"
	row "  against Cachegrind's usual formula" "$(judged model)" "$(judged cachegrind)" "ours < peers"
	row "--exact against instructions" "$(judged exact)" "$(judged instructions)" 1
	heading "The mean error"
	row "--exact --model against instructions" "$(judged model-mean)" "$(judged instructions-mean)" 1
	row "  against Cachegrind's usual formula" "$(judged model-mean)" "$(judged cachegrind-mean)" 1
	row "--exact against instructions" "$(judged exact-mean)" "$(judged instructions-mean)" 1
	heading "Misses of the first cache, against Cachegrind's"
	row "the median difference in percent" "$(judged l1-median)" "" "ours < 2"
	row "percent of programs that are within 2%" "$(judged l1-close)" "" 1
}

part_software() {
	local runtimes=$SOURCE_DIR/tests/bench/runtimes
	against_valgrind 2 2 gzip 1.3 1.4 gzip -c 16-mb
	against_valgrind 2 2 xz 1.3 1.4 xz -1 -c 16-mb
	PYTHONHASHSEED=0 against_valgrind 2 8 Python 3 4.8 "$python" input.py
	against_valgrind 4 8 cc1 2 3 "$cc1" -quiet -O2 input.c -o /dev/null
	against_valgrind 2 2 SQLite 1.8 2.8 sqlite3 :memory: "$SQL"
	against_native Perl 1.8 2.8 perl "$runtimes/words.pl"
	against_native Node 2.5 5 node "$runtimes/words.mjs"
	javac -d . "$runtimes/Words.java"
	against_native "a JVM" 2.5 8 java -cp . Words
}

# strain WHAT COUNT
strain() {
	local tenth
	measure 3 pebt record --exact --no-callers -o out.pebt -- ./straining "$1" $(($2 / 10))
	tenth=$seconds
	measure 1 pebt record --exact --no-callers -o out.pebt -- ./straining "$1" "$2"
	row "$2 $1 against a tenth of them" "$seconds" "$tenth" "ours <= 12 * peers"
}

part_processes() {
	local compile="gcc -O2 -c '$SOURCE_DIR/testdata/programs/words.c' -o /dev/null"
	against_native "200 runs of true" 5 19 sh -c "for i in \$(seq 200); do /bin/true; done"
	against_native "20 runs of gcc" 5 23 sh -c "for i in \$(seq 20); do $compile; done"
	against_native "the same, 4 at once" 5 23 sh -c "seq 20 | xargs -P 4 -I {} $compile"
	heading "Seconds for programs that strain the engine"
	"${CC:-cc}" -D_GNU_SOURCE -O1 -pthread -o straining "$SOURCE_DIR/tests/bench/straining.c"
	strain mappings 20000
	strain rewrites 200000
	strain threads 8000
}

# walk PROJECT REPOSITORY SLOWER-COMMITS: those were confirmed by reading them.
walk() {
	heading "The gate at 1% on $1"
	"$SOURCE_DIR/tests/bench/walk" commits "$1" "$2" >commits.tsv
	"$SOURCE_DIR/tests/bench/walk" plants "$1" "$2" >plants.tsv
	row "comparisons of consecutive commits" "$(awk '$2 != "-"' commits.tsv | wc -l)" "" "ours >= 30"
	row "  slower commits that fail" "$(awk -v slower="$3" '$2 == 4 && index(slower, $1)' commits.tsv | wc -l)" "$(wc -w <<<"$3")" "ours == peers"
	row "  others that do not pass" "$(awk -v slower="$3" '$2 > 0 && !index(slower, $1)' commits.tsv | wc -l)" "" "ours == 0"
	row "planted slowdowns whose line is in the first finding" "$(grep -cE $'\t(work|edit)$' plants.tsv)" "$(wc -l <plants.tsv)" "ours == peers"
}

part_walk() {
	if [[ ${SNAPPY_DIR:-} && ${FASTJSON_DIR:-} ]]; then
		walk snappy "$SNAPPY_DIR" 6b2eb70
		walk fastjson "$FASTJSON_DIR" 23156b4
	else
		echo "The walks are left out: SNAPPY_DIR and FASTJSON_DIR name no clones of google/snappy and valyala/fastjson"
	fi
}
