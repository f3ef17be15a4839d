/* SPDX-License-Identifier: MIT */
#include "capture/system/live_objects.h"

#include <inttypes.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <sys/auxv.h>

#include "capture/system/kernel_maps.h"
#include "capture/system/system_files.h"
#include "model/object_list.h"
#include <fcntl.h>
#include <unistd.h>

/* Every process of one word size has the same vdso, so ours will do. */
static void open_own_vdso(struct elf_file *file)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel passes its address as a number. */
	const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);

	if (header)
		elf_file_open_image(file, header,
				    header->e_shoff +
					    (size_t)header->e_shnum * header->e_shentsize);
}

static void read_vdso(const struct pebt_sideband *map, struct elf_file *file)
{
	int fd = open_system_file(O_RDONLY, "/proc/%d/mem", map->tid);
	struct buffer image = { 0 };

	if (fd < 0)
		return;
	if (buffer_extend(&image, map->length) &&
	    pread(fd, image.data, image.size, (off_t)map->start) == (ssize_t)image.size)
		elf_file_adopt_image(file, &image);
	buffer_free(&image);
	close(fd);
}

/* By now another file may have taken the name. */
static bool open_by_name(const struct sideband_draft *map, const char *path, struct elf_file *file)
{
	struct pebt_bytes build_id = map->object.build_id;

	if (elf_file_open(file, path, NULL) == 0 &&
	    !(build_id.size ? build_ids_match(build_id, file->build_id)
			    : file->inode == map->record.inode))
		elf_file_close(file);
	return file->elf;
}

void live_open_mapped(const struct sideband_draft *map, struct elf_file *file)
{
	const struct pebt_sideband *record = &map->record;
	const char *name = map->object.path;
	char path[PATH_MAX + 64];

	if (strcmp(name, VDSO_PATH) == 0 &&
	    (record->start > UINT32_MAX) == (UINTPTR_MAX > UINT32_MAX))
		open_own_vdso(file);
	else if (strcmp(name, VDSO_PATH) == 0)
		read_vdso(record, file);
	if (*name != '/')
		return;
	/*
	 * map_files needs privilege. It and the process's root also need the process to be alive.
	 */
	snprintf(path, sizeof(path), "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, record->tid,
		 record->start, record->start + record->length);
	if (open_by_name(map, path, file))
		return;
	snprintf(path, sizeof(path), "/proc/%d/root%s", record->tid, name);
	if (!open_by_name(map, path, file))
		open_by_name(map, name, file);
}

bool live_find_object(const struct pebt_object *object, struct binary *binary)
{
	if (!object->build_id.size)
		return true;
	if (strcmp(object->path, VDSO_PATH) != 0) {
		binary->is_private = !binary->debug.elf;
		return binary->debug.elf || kernel_maps_read_symbols(object, &binary->contents);
	}
	open_own_vdso(&binary->code);
	if (!build_ids_match(object->build_id, binary->code.build_id))
		elf_file_close(&binary->code);
	return true;
}
