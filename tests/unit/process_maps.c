/* SPDX-License-Identifier: MIT */
#include "capture/system/process_maps.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../support/tap.h"
#include "capture/system/system_files.h"

enum {
	PAGE = 4096,
	PAIRS = 2000, /* their text takes several readings */
};

static void check_found(int maps, uint64_t address, const struct sideband_draft *listed)
{
	struct buffer storage = { 0 };
	struct sideband_draft found;

	CHECK(process_maps_find(maps, address, &storage, &found));
	CHECK_EQUAL(found.record.start, listed->record.start);
	CHECK_EQUAL(found.record.length, listed->record.length);
	CHECK_EQUAL(found.record.protection, listed->record.protection);
	CHECK_EQUAL(found.record.map_flags, listed->record.map_flags);
	CHECK_EQUAL(found.record.offset, listed->record.offset);
	CHECK_EQUAL(found.record.device_minor, listed->record.device_minor);
	CHECK_EQUAL(found.record.inode, listed->record.inode);
	CHECK(!found.record.length || strcmp(found.object.path, listed->object.path) == 0);
	buffer_free(&storage);
}

/* A copy of the text answers no ioctl, as the file of a kernel before 6.11 does not. */
static void each_mapping_is_found_as_it_is_listed(void)
{
	char *pages =
		mmap(NULL, (size_t)2 * PAIRS * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	int live = open("/proc/self/maps", O_RDONLY), copy = memfd_create("maps", 0);
	struct buffer storage = { 0 };
	struct sideband_draft map;
	size_t count = 0;
	char *text;

	for (size_t i = 0; i < PAIRS; i++)
		CHECK(mprotect(pages + 2 * i * PAGE, PAGE, PROT_READ | PROT_EXEC) == 0);
	CHECK(mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_SHARED, copy, 0) != MAP_FAILED);
	text = reread_system_file(&storage, live);
	CHECK(text && write(copy, text, strlen(text)) > 0);
	while (process_maps_next(&text, &map)) {
		/* Others may grow meanwhile. */
		if (!(map.record.protection & PROTECTION_EXECUTE) ||
		    (!map.record.inode && count++ % 16))
			continue;
		check_found(live, map.record.start, &map);
		check_found(copy, map.record.start + map.record.length - 1, &map);
	}
	CHECK(count >= PAIRS);
	sideband_draft_start(&map, PEBT_MAP);
	check_found(live, 1, &map);
	check_found(copy, UINT64_MAX, &map);
	buffer_free(&storage);
}

int main(void)
{
	static const struct test tests[] = { TEST(each_mapping_is_found_as_it_is_listed) };

	return RUN_TESTS(tests);
}
