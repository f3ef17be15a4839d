/* SPDX-License-Identifier: MIT */
#include "capture/step/supervisor/injector.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <unistd.h>

#include "base/numbers.h"
#include "capture/step/supervisor/remote_calls.h"
#include "capture/system/process_maps.h"
#include "capture/system/running.h"
#include "capture/system/system_files.h"
#include "model/object_list.h"

extern const char runtime_image[], runtime_image_end[];

/*
 * Linux loads a position-independent program from here up, and puts other mappings far above it.
 * The addresses just below are free, and the sanitizers count them as the program's.
 */
#define PROGRAM_BASE UINT64_C(0x555555554000)
#define ZONE_START UINT64_C(0x550000000000)
#define ZONE_END (PROGRAM_BASE + (UINT64_C(1) << 44))

enum {
	ANNEX_ALIGNMENT = 1 << 21,
	ANNEX_CHOICES = 1 << 8,
};

struct injection {
	struct family *family;
	struct member *member;
	struct remote_calls calls;
	uint64_t annex, vdso_end;
	uint32_t area_count;
	bool has_image;
	enum loss loss;
};

/*
 * The annex's spans grow in place, so it must lie where nothing else will be put. Below such a
 * program it is also near enough to address the program's data relative to RIP.
 */
static void choose_annex(struct injection *injection)
{
	struct buffer storage = { 0 };
	char *text = reread_system_file(&storage, injection->member->maps);
	uint64_t ceiling = 0;
	uint32_t choice[2] = { 0 };

	for (struct sideband_draft map; process_maps_next(&text, &map);) {
		if (!ceiling && map.record.start >= ZONE_START && map.record.start < ZONE_END)
			ceiling = map.record.start;
		if (strcmp(map.object.path, VDSO_PATH) == 0)
			injection->vdso_end = map.record.start + map.record.length;
	}
	buffer_free(&storage);
	/* Writable code should be no easier to find than the program's own. */
	if (getrandom(choice, sizeof(choice), GRND_NONBLOCK) > 0 && !ceiling)
		ceiling = PROGRAM_BASE - 32 * (uint64_t)choice[0];
	injection->annex = ((ceiling ? ceiling : PROGRAM_BASE) - ANNEX_SIZE) / ANNEX_ALIGNMENT *
				   ANNEX_ALIGNMENT -
			   (uint64_t)(choice[1] % ANNEX_CHOICES) * ANNEX_ALIGNMENT;
}

static bool fail(struct injection *injection, enum loss loss)
{
	injection->loss = loss;
	return false;
}

static bool write_memory(struct injection *injection, uint64_t address, const void *bytes,
			 size_t size)
{
	return pwrite(injection->member->memory, bytes, size, (off_t)address) == (ssize_t)size ||
	       fail(injection, LOSS_UNREACHABLE);
}

static bool map_private(struct injection *injection, uint64_t start, uint64_t size,
			uint64_t protection)
{
	int64_t address = remote_call(&injection->calls, mmap, start, size, protection,
				      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, UINT64_MAX);

	if (address >= 0 && (uint64_t)address != start)
		remote_call(&injection->calls, munmap, (uint64_t)address, size);
	return (uint64_t)address == start ||
	       fail(injection,
		    address == -EACCES || address == -EPERM ? LOSS_WRITABLE_CODE : LOSS_MEMORY);
}

/* The process makes the file, since it might not be allowed to open one of ours. */
static bool map_control(struct injection *injection)
{
	const struct remote_calls *calls = &injection->calls;
	int64_t remote_file = remote_call(calls, memfd_create,
					  injection->annex + PROCESS_PLACE +
						  offsetof(struct process, settings.name),
					  MFD_CLOEXEC);
	int file;
	bool ok;

	if (remote_file < 0)
		return fail(injection, LOSS_FILES);
	file = open_system_file(O_RDWR, "/proc/%d/fd/%d", calls->caller.tid, (int)remote_file);
	if (file < 0)
		ok = fail(injection, errno == EMFILE ? LOSS_FILES : LOSS_UNREACHABLE);
	else
		ok = (family_open(injection->family, file) &&
		      remote_call(calls, mmap, injection->annex + CONTROL_PLACE, PAGE_BYTES,
				  PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
				  (uint64_t)remote_file) >= 0) ||
		     fail(injection, LOSS_MEMORY);
	remote_call(calls, close, (uint64_t)remote_file);
	return ok;
}

static void *remote_pointer(uint64_t address)
{
	return (void *)address; /* NOLINT(performance-no-int-to-ptr): it is another process's. */
}

static bool set_up_annex(struct injection *injection, uint32_t thread_count, uint64_t earlier_annex)
{
	uint64_t annex = injection->annex;
	struct process process = {
		.extent = ANNEX_SIZE,
		.settings = injection->family->orders->settings,
		.threads = remote_pointer(thread_address(annex, thread_count - 1)),
		.thread_count = thread_count,
		.area_count = thread_count,
	};

	strcpy(process.settings.name, RUNTIME_NAME);
	process.settings.supervisor = getpid();
	process.settings.earlier_annex = earlier_annex;
	injection->family->annex = annex;
	injection->has_image = map_private(injection, annex, CONTROL_PLACE + PAGE_BYTES,
					   PROT_READ | PROT_WRITE | PROT_EXEC);
	return injection->has_image &&
	       write_memory(injection, annex, runtime_image,
			    (size_t)(runtime_image_end - runtime_image)) &&
	       write_memory(injection, annex + PROCESS_PLACE, &process, sizeof(process)) &&
	       map_control(injection);
}

static struct span private_span(const struct injection *injection, uint32_t area)
{
	return (struct span){ .address = thread_address(injection->annex, area) - THREAD_STACK_SIZE,
			      .size = THREAD_STACK_SIZE + THREAD_SIZE };
}

static bool set_up_thread(struct injection *injection, const struct tracee *tracee, bool is_foreign)
{
	const struct user_regs_struct *r = &tracee->registers;
	uint32_t area = injection->area_count;
	uint64_t self = thread_address(injection->annex, area),
		 field = tracee_sequence_field(tracee);
	const struct thread thread = {
		.registers = { r->rax, r->rcx, r->rdx, r->rbx, r->rsp, r->rbp, r->rsi, r->rdi,
			       r->r8, r->r9, r->r10, r->r11, r->r12, r->r13, r->r14, r->r15 },
		.flags = r->eflags,
		.resume = r->rip,
		.self = remote_pointer(self),
		.held = ~tracee->signal_mask,
		.sequence_field =
			remote_pointer(field ? field : self + offsetof(struct thread, no_sequence)),
		.spans[SPAN_PRIVATE] = private_span(injection, area),
		.pid = injection->member->leader.pid,
		.tid = tracee->tid,
		.share = family_add_seat(injection->family, injection->member),
		.is_foreign = is_foreign,
		.is_in_use = true,
		.next = remote_pointer(area ? thread_address(injection->annex, area - 1) : 0),
		.handlers = remote_pointer(injection->annex + PROCESS_PLACE + PROCESS_HANDLERS),
	};

	if (thread.share == KEY_NONE)
		return fail(injection, LOSS_MEMORY);
	if (!map_private(injection, thread.spans[SPAN_PRIVATE].address,
			 thread.spans[SPAN_PRIVATE].size, PROT_READ | PROT_WRITE))
		return false;
	injection->area_count++;
	return write_memory(injection, self, &thread, offsetof(struct thread, landings));
}

static void undo(const struct injection *injection)
{
	if (injection->has_image)
		remote_call(&injection->calls, munmap, injection->annex,
			    CONTROL_PLACE + PAGE_BYTES);
	for (uint32_t area = 0; area < injection->area_count; area++)
		remote_call(&injection->calls, munmap, private_span(injection, area).address,
			    private_span(injection, area).size);
}

enum loss inject(struct family *family, struct member *member, const tracee_list *threads,
		 uint64_t earlier_annex)
{
	struct injection injection = { .family = family, .member = member };
	bool is_foreign = thread_status(threads->items->tid).is_foreign, ok;

	if (threads->items->registers.cs != CODE_SEGMENT_64)
		return LOSS_32_BIT;
	choose_annex(&injection);
	if (!injection.vdso_end ||
	    !remote_calls_begin(&injection.calls, threads->items, injection.vdso_end))
		return LOSS_UNREACHABLE;
	ok = set_up_annex(&injection, (uint32_t)threads->count, earlier_annex);
	for (size_t i = 0; ok && i < threads->count; i++)
		ok = set_up_thread(&injection, &threads->items[i], is_foreign);
	if (!ok)
		undo(&injection);
	remote_calls_end(&injection.calls);
	for (uint32_t i = 0; ok && i < threads->count; i++) {
		threads->items[i].registers.gs_base = thread_address(injection.annex, i);
		threads->items[i].registers.rip = injection.annex + ENTRY_THREAD;
		threads->items[i].signal_mask = UINT64_MAX;
	}
	return injection.loss;
}
