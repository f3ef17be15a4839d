#!/usr/bin/env bash
# The Debian packages, once tests/package/run has installed them. Nothing here uses a build of the checkout.
# shellcheck source=tests/support/harness.sh
. "$SOURCE_DIR/tests/support/harness.sh"

PATH=/usr/sbin:/usr/bin:/sbin:/bin

record_example() {
	cc -O1 -g -o example "$SOURCE_DIR/testdata/programs/example.c"
	pebt record -q -b ./example >/dev/null
}

test_the_packages_have_the_version_of_the_program() {
	same "$(dpkg-query --show --showformat 'pebt ${Version}\n' pebt pebt-dkms libpebt0 libpebt-dev | uniq)" "$(pebt --version | cut -d ' ' -f 1,2)"
}

test_it_records_and_analyses() {
	record_example
	rm example
	same "$(rows '"\(.from_symbol) \(.from_file | sub(".*/"; ""))"' branches --top 1)" "collatz_length example.c"
	pebt-blocks --annotate collatz_length | grep -w test
	pebt report -q
	holds "$(wc -c <report.html) > 10000"
	pebt export -q --to parquet -o data
	same "$(find data -name '*.parquet' | wc -l)" 5
}

test_the_example_builds_against_the_library() {
	record_example
	# shellcheck disable=SC2046 # It is a list of flags.
	cc -o hot "$SOURCE_DIR/examples/hot.c" $(pkg-config --cflags --libs libpebt)
	ldd hot | grep -F /libpebt.so.0
	./hot trace.pebt | grep collatz_length
}

test_the_files_for_a_fleet_are_where_the_manual_says() {
	diff <(cd "$SOURCE_DIR/fleet" && cat ./*.sql ./*.py) <(cd /usr/share/pebt/fleet && cat ./*.sql ./*.py)
}

test_dkms_builds_the_module() {
	local version kernel headers=$PEBT_KERNELS/6.1/build
	[[ -e $headers ]] || skip "there is no $headers (tests/guest/fetch-kernels gets it)"
	version=$(pebt --version | cut -d ' ' -f 2)
	kernel=$(basename "$(realpath "$headers")")
	kernel=${kernel#linux-headers-}
	dkms status "pebt/$version" | grep .
	dkms build "pebt/$version" -k "$kernel" --kernelsourcedir "$headers"
	same "$(modinfo --field vermagic "/var/lib/dkms/pebt/$version/$kernel"/*/module/pebt.ko* | cut -d ' ' -f 1)" "$kernel"
}

run_tests
