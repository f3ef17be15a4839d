/* SPDX-License-Identifier: MIT */
#include "capture/selftest/loops.h"

#include <elf.h>
#include <stddef.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/compiler.h"
#include "base/error.h"

enum {
	PAGE = 4096,
	SEGMENT_COUNT = 3,
};

extern const uint8_t loop_code[], loop_code_end[];

struct headers {
	Elf64_Ehdr file;
	Elf64_Phdr segments[SEGMENT_COUNT];
};

/* The headers have the file's first page, and the code follows. */
static struct headers make_headers(enum loop loop, size_t code_size)
{
	return (struct headers){
		.file = {
			.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT },
			.e_type = ET_EXEC,
			.e_machine = EM_X86_64,
			.e_version = EV_CURRENT,
			.e_entry = loop_places[loop].start,
			.e_phoff = offsetof(struct headers, segments),
			.e_ehsize = sizeof(Elf64_Ehdr),
			.e_phentsize = sizeof(Elf64_Phdr),
			.e_phnum = SEGMENT_COUNT,
		},
		.segments = {
			{ .p_type = PT_LOAD, .p_flags = PF_R | PF_X, .p_vaddr = LOOP_CODE_ADDRESS - PAGE,
			  .p_filesz = PAGE + code_size, .p_memsz = PAGE + code_size, .p_align = PAGE },
			{ .p_type = PT_LOAD, .p_flags = PF_R | PF_W, .p_vaddr = LOOP_DATA_PAGE, .p_memsz = PAGE, .p_align = PAGE },
			{ .p_type = PT_GNU_STACK, .p_flags = PF_R | PF_W },
		},
	};
}

/* A file in memory runs even where the folder for temporary files is mounted noexec. */
int loop_program_create(enum loop loop, struct pebt_error *err)
{
	size_t code_size = (uintptr_t)loop_code_end - (uintptr_t)loop_code;
	struct headers headers;
	int fd, ret;

	if (!code_size)
		return error_set(err, PEBT_EUNSUPPORTED, "the known loops are x86-64 code");
	headers = make_headers(loop, code_size);
	fd = memfd_create("pebt-selftest", 0);
	if (fd >= 0 && pwrite(fd, &headers, sizeof(headers), 0) == sizeof(headers) &&
	    pwrite(fd, loop_code, code_size, PAGE) == (ssize_t)code_size)
		return fd;
	ret = error_errno(err, "cannot make the program of a known loop");
	if (fd >= 0)
		close(fd);
	return ret;
}
