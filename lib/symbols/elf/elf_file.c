/* SPDX-License-Identifier: MIT */
#include "symbols/elf/elf_file.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/numbers.h"
#include "model/stored_hash.h"

static struct pebt_bytes build_id_in(Elf_Data *notes)
{
	size_t offset = 0, name_offset, value_offset;
	GElf_Nhdr note;

	while (notes &&
	       (offset = gelf_getnote(notes, offset, &note, &name_offset, &value_offset))) {
		const uint8_t *bytes = notes->d_buf;

		if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof(ELF_NOTE_GNU) &&
		    memcmp(bytes + name_offset, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU)) == 0 &&
		    note.n_descsz <= PEBT_MAX_BUILD_ID)
			return (struct pebt_bytes){ .data = bytes + value_offset,
						    .size = note.n_descsz };
	}
	return (struct pebt_bytes){ 0 };
}

/* Debug files and modules have note sections only, and some stripped files note segments only. */
static struct pebt_bytes find_build_id(Elf *elf)
{
	struct pebt_bytes id = { 0 };
	GElf_Phdr segment;
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; !id.size && (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_NOTE)
			id = build_id_in(elf_getdata(section, NULL));
	for (int i = 0; !id.size && gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_NOTE)
			id = build_id_in(elf_getdata_rawchunk(
				elf, (int64_t)segment.p_offset, segment.p_filesz,
				segment.p_align == 8 ? ELF_T_NHDR8 : ELF_T_NHDR));
	return id;
}

/* Without a descriptor, libelf holds all of the file. */
static bool open_image(struct elf_file *file, size_t size)
{
	if (file->has_fd)
		return file_image_open(&file->image, file->fd, size);
	file->image.data = (uint8_t *)elf_rawfile(file->elf, &file->image.size);
	return file->image.data;
}

static bool read_header(struct elf_file *file, size_t size)
{
	GElf_Ehdr header;

	if (!file->elf || !open_image(file, size) || !gelf_getehdr(file->elf, &header))
		return false;
	file->machine = header.e_machine;
	file->is_relocatable = header.e_type == ET_REL;
	file->build_id = find_build_id(file->elf);
	return true;
}

static uint64_t stamp_of(const struct stat *status)
{
	const uint64_t facts[] = { status->st_dev, status->st_ino, (uint64_t)status->st_size,
				   (uint64_t)status->st_mtim.tv_sec,
				   (uint64_t)status->st_mtim.tv_nsec };

	return stored_hash(0, facts, sizeof(facts));
}

int elf_file_open(struct elf_file *file, const char *path, struct pebt_error *err)
{
	struct stat status;
	bool ok;
	int fd;

	*file = (struct elf_file){ 0 };
	/*
	 * Merely opening a device can have effects, and the path may come from a stranger's trace.
	 */
	if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
		return error_set(err, PEBT_EFORMAT, "%s: not a regular file", path);
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	if (fd < 0)
		return error_errno(err, "%s: cannot open", path);
	elf_version(EV_CURRENT);
	file->fd = fd;
	file->has_fd = fd < sysconf(_SC_OPEN_MAX) / 2;
	/* Not ELF_C_READ_MMAP: see file_image.h. */
	file->elf = elf_begin(fd, ELF_C_READ, NULL);
	ok = fstat(fd, &status) == 0 && read_header(file, (size_t)status.st_size);
	if (!file->has_fd) {
		elf_cntl(file->elf, ELF_C_FDDONE);
		close(fd);
	}
	if (!ok) {
		elf_file_close(file);
		return error_set(err, PEBT_EFORMAT, "%s: not an ELF file", path);
	}
	file->is_private = !(status.st_mode & S_IROTH);
	file->inode = status.st_ino;
	file->time = ns_of(status.st_mtim);
	file->stamp = stamp_of(&status);
	return 0;
}

bool elf_file_open_image(struct elf_file *file, const void *image, size_t size)
{
	elf_version(EV_CURRENT);
	/* libelf does not write to an image in the machine's own byte order. */
	*file = (struct elf_file){ .elf = elf_memory((char *)image, size), .is_borrowed = true };
	if (!read_header(file, size))
		elf_file_close(file);
	return file->elf;
}

bool elf_file_adopt_image(struct elf_file *file, struct buffer *image)
{
	if (!elf_file_open_image(file, image->data, image->size))
		return false;
	file->adopted = image->data;
	*image = (struct buffer){ 0 };
	return true;
}

bool elf_file_was_overwritten(const struct elf_file *file)
{
	struct stat status;

	return file->has_fd && fstat(file->fd, &status) == 0 && stamp_of(&status) != file->stamp;
}

uint64_t elf_file_hash(const struct elf_file *file)
{
	struct file_image scratch = { 0 };
	const uint8_t *bytes;
	uint64_t hash;

	/* Read into a scratch image, since the file's own would keep it all in memory. */
	if (file->has_fd)
		file_image_open(&scratch, file->fd, file->image.size);
	bytes = file_image_read(file->has_fd ? &scratch : &file->image, 0, file->image.size);
	hash = bytes ? stored_file_hash(bytes, file->image.size) : file->stamp;
	file_image_close(&scratch);
	return hash | 1;
}

Elf_Scn *elf_file_section(const struct elf_file *file, const char *name)
{
	GElf_Shdr header;
	size_t names;

	if (!file->elf || elf_getshdrstrndx(file->elf, &names) < 0)
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		const char *found = gelf_getshdr(section, &header)
					    ? elf_strptr(file->elf, names, header.sh_name)
					    : NULL;

		if (found && strcmp(found, name) == 0)
			return section;
	}
	return NULL;
}

static bool find_header(const struct elf_file *file, const char *name, GElf_Shdr *header)
{
	Elf_Scn *section = elf_file_section(file, name);

	return section && gelf_getshdr(section, header);
}

bool elf_file_has_code(const struct elf_file *file)
{
	GElf_Shdr text;

	return file->elf && !(find_header(file, ".text", &text) && text.sh_type == SHT_NOBITS);
}

bool elf_file_has_full_symbols(const struct elf_file *file)
{
	GElf_Shdr symbols;

	return find_header(file, ".symtab", &symbols) && symbols.sh_type == SHT_SYMTAB;
}

bool elf_file_has_lines(const struct elf_file *file)
{
	return elf_file_section(file, ".debug_line") || elf_file_section(file, ".zdebug_line");
}

struct elf_section elf_file_section_data(const struct elf_file *file, const char *name)
{
	const uint8_t *bytes = NULL;
	GElf_Shdr header;

	if (find_header(file, name, &header) && header.sh_type != SHT_NOBITS)
		bytes = file_image_read(&file->image, header.sh_offset, header.sh_size);
	if (!bytes)
		return (struct elf_section){ .bytes = cursor_over(NULL, 0) };
	return (struct elf_section){ .bytes = cursor_over(bytes, header.sh_size),
				     .address = header.sh_addr,
				     .entry_size = header.sh_entsize };
}

const char *elf_file_debug_link(const struct elf_file *file)
{
	struct cursor bytes = elf_file_section_data(file, ".gnu_debuglink").bytes;
	const char *name = cursor_string(&bytes, "debug link");

	return *name && !strchr(name, '/') ? name : NULL;
}

bool elf_file_is_shared_object(const struct elf_file *file)
{
	GElf_Phdr segment;
	GElf_Ehdr header;

	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++)
		if (segment.p_type == PT_INTERP)
			return false;
	return gelf_getehdr(file->elf, &header) && header.e_type == ET_DYN;
}

/* Gives false past the last one. Program headers of other types give an empty segment. */
static bool get_segment(const struct elf_file *file, int index, struct segment *segment)
{
	GElf_Phdr header;
	GElf_Shdr text;

	*segment = (struct segment){ 0 };
	if (file->is_relocatable) {
		if (index > 0 || !find_header(file, ".text", &text))
			return false;
		*segment = (struct segment){ .span = { .address = 0, .size = text.sh_size },
					     .offset = text.sh_offset,
					     .executable = true };
		return true;
	}
	if (!file->elf || !gelf_getphdr(file->elf, index, &header))
		return false;
	if (header.p_type == PT_LOAD)
		*segment = (struct segment){ .span = { .address = header.p_vaddr,
						       .size = header.p_filesz },
					     .offset = header.p_offset,
					     .executable = header.p_flags & PF_X };
	return true;
}

bool elf_file_read_segments(const struct elf_file *file, struct contents *contents)
{
	struct segment segment;

	for (int i = 0; get_segment(file, i, &segment); i++) {
		/* The kernel maps a module from the start of its text. */
		if (file->is_relocatable)
			segment.offset = 0;
		if (segment.span.size && !array_append(&contents->segments, segment))
			return false;
	}
	return true;
}

struct pebt_bytes elf_file_code(const struct elf_file *file, struct span span)
{
	struct segment segment;

	for (int i = 0; get_segment(file, i, &segment); i++) {
		uint64_t skipped = span.address - segment.span.address;
		uint64_t size = min_u64(span.size, segment.span.size - skipped);
		const uint8_t *code;

		if (!segment.executable || !span_holds(segment.span, span.address))
			continue;
		code = file_image_read(&file->image, saturating_add(segment.offset, skipped), size);
		if (code)
			return (struct pebt_bytes){ .data = code, .size = size };
	}
	return (struct pebt_bytes){ 0 };
}

struct instruction elf_file_instruction(const struct elf_file *file, uint64_t address)
{
	const struct span longest = { .address = address, .size = MAX_INSTRUCTION_LENGTH };

	return isa_decode(file->machine, elf_file_code(file, longest), address);
}

enum branch_type elf_file_call_before(const struct elf_file *file, uint64_t address)
{
	const unsigned shortest_call = 2, longest_call = 8;
	enum branch_type type = BRANCH_UNKNOWN;

	/* The end of a direct call's distance may look like a whole indirect call, or the reverse.
	 */
	for (unsigned length = shortest_call;
	     length <= longest_call && type != BRANCH_INDIRECT_CALL; length++) {
		struct instruction call = elf_file_instruction(file, address - length);

		if (call.length == length && branch_type_is_call(call.type))
			type = call.type;
	}
	return type;
}

void elf_file_close(struct elf_file *file)
{
	file_image_close(&file->image);
	elf_end(file->elf);
	free(file->adopted);
	if (file->has_fd)
		close(file->fd);
	*file = (struct elf_file){ 0 };
}

bool elf_file_open_again(struct elf_file *second, const struct elf_file *file)
{
	char path[sizeof("/proc/self/fd/2147483647")];

	if (!file->has_fd) {
		bool ok = elf_file_open_image(second, file->image.data, file->image.size);

		second->is_private = file->is_private;
		return ok;
	}
	snprintf(path, sizeof(path), "/proc/self/fd/%d", file->fd);
	return !elf_file_was_overwritten(file) && elf_file_open(second, path, NULL) == 0;
}
