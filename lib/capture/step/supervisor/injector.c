/* SPDX-License-Identifier: MIT */
#include "capture/step/supervisor/injector.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/numbers.h"
#include "capture/system/process_maps.h"
#include "capture/system/system_files.h"

extern const char runtime_image[], runtime_image_end[];

enum {
	SEARCH_SIZE = 1 << 14,
};

struct injection {
	struct family *family;
	struct member *member;
	const struct tracee *caller;
	uint64_t syscall_code;
};

#define remote_call(injection, name, ...)                                                          \
	tracee_system_call((injection)->caller, (injection)->syscall_code, SYS_##name,             \
			   (const uint64_t[6]){ __VA_ARGS__ })

/* Finds a SYSCALL instruction. The vdso has one, so none of the program's code is overwritten. */
static uint64_t find_syscall_code(const struct member *member)
{
	struct buffer storage = { 0 };
	char *text = reread_system_file(&storage, member->maps), bytes[SEARCH_SIZE];
	struct sideband_draft map;
	uint64_t address = 0;

	while (!address && process_maps_next(&text, &map)) {
		ssize_t size = map.record.protection & PROTECTION_EXECUTE
				       ? pread(member->memory, bytes,
					       min_u64(sizeof(bytes), map.record.length),
					       (off_t)map.record.start)
				       : 0;
		const char *found =
			size > 0 ? memmem(bytes, (size_t)size, "\x0f\x05", SYSCALL_SIZE) : NULL;

		address = found ? map.record.start + (uint64_t)(found - bytes) : 0;
	}
	buffer_free(&storage);
	return address;
}

static bool write_memory(const struct injection *injection, uint64_t address, const void *bytes,
			 size_t size)
{
	return pwrite(injection->member->memory, bytes, size, (off_t)address) == (ssize_t)size;
}

/* Gives 0 on failure. */
static uint64_t map_private(const struct injection *injection, uint64_t size, uint64_t protection)
{
	int64_t address = remote_call(injection, mmap, 0, size, protection,
				      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, UINT64_MAX);

	return address < 0 ? 0 : (uint64_t)address;
}

/*
 * The process makes the file, since it might not be allowed to open one of ours. Gives 0 on
 * failure.
 */
static uint64_t map_control(const struct injection *injection, uint64_t name)
{
	int64_t remote_file = remote_call(injection, memfd_create, name, MFD_CLOEXEC), control = -1;
	int file = remote_file < 0 ? -1
				   : open_system_file(O_RDWR, "/proc/%d/fd/%d",
						      injection->caller->tid, (int)remote_file);

	if (file >= 0 && family_open(injection->family, file))
		control = remote_call(injection, mmap, 0, CONTROL_SIZE, PROT_READ | PROT_WRITE,
				      MAP_SHARED, (uint64_t)remote_file);
	if (remote_file >= 0)
		remote_call(injection, close, (uint64_t)remote_file);
	return control < 0 ? 0 : (uint64_t)control;
}

static bool set_up_region(const struct injection *injection, struct settings settings)
{
	uint64_t region = map_private(injection, REGION_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC);
	uint64_t place = region + PROCESS_PLACE + offsetof(struct process, settings), control;

	injection->family->region = region;
	if (!region ||
	    !write_memory(injection, region, runtime_image,
			  (size_t)(runtime_image_end - runtime_image)) ||
	    !write_memory(injection, place, &settings, sizeof(settings)))
		return false;
	control = map_control(injection, place + offsetof(struct settings, name));
	return control && write_memory(injection, place + offsetof(struct settings, control),
				       &control, sizeof(control));
}

/* Gives the address of its struct thread, or 0. */
static uint64_t set_up_thread(const struct injection *injection, const struct tracee *tracee)
{
	const struct user_regs_struct *r = &tracee->registers;
	const struct thread thread = {
		.registers = { r->rax, r->rcx, r->rdx, r->rbx, r->rsp, r->rbp, r->rsi, r->rdi,
			       r->r8, r->r9, r->r10, r->r11, r->r12, r->r13, r->r14, r->r15 },
		.flags = r->eflags,
		.resume = r->rip,
		.held = ~tracee->signal_mask,
		.share = family_add_seat(injection->family, injection->member),
	};
	uint64_t area = thread.share == KEY_NONE
				? 0
				: map_private(injection, THREAD_AREA_SIZE, PROT_READ | PROT_WRITE);
	uint64_t self = area + THREAD_STACK_SIZE;

	return area && write_memory(injection, self, &thread, offsetof(struct thread, landings)) &&
			       write_memory(injection, self + offsetof(struct thread, self), &self,
					    sizeof(self))
		       ? self
		       : 0;
}

enum loss inject(struct family *family, struct member *member, struct tracee *threads, size_t count,
		 uint64_t earlier_region)
{
	struct injection injection = { .family = family,
				       .member = member,
				       .caller = threads,
				       .syscall_code = find_syscall_code(member) };
	struct settings settings = family->orders->settings;
	u64_array areas = { 0 };
	bool ok;

	if (threads->registers.cs != CODE_SEGMENT_64)
		return LOSS_32_BIT;
	if (!injection.syscall_code)
		return LOSS_UNREACHABLE;
	strcpy(settings.name, RUNTIME_NAME);
	settings.supervisor = getpid();
	settings.thread_count = (uint32_t)count;
	settings.earlier_region = earlier_region;
	ok = array_resize(&areas, count) && set_up_region(&injection, settings);
	for (size_t i = 0; ok && i < count; i++)
		ok = (areas.items[i] = set_up_thread(&injection, &threads[i]));
	for (size_t i = 0; ok && i < count; i++) {
		threads[i].registers.gs_base = areas.items[i];
		threads[i].registers.rip = family->region + ENTRY_THREAD;
		threads[i].signal_mask = UINT64_MAX;
	}
	if (!ok && family->region)
		remote_call(&injection, munmap, family->region, REGION_SIZE);
	array_free(&areas);
	return ok ? LOSS_NONE : LOSS_MEMORY;
}
