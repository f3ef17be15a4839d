/* SPDX-License-Identifier: MIT */
/* no_table WAY: spins for 50 ms of CPU time in x86-64 code that has no unwind table. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

typedef void loop(long trips);

#define FUNCTION(name, before, after)                                                              \
	extern const char(name)[], name##_end[];                                                   \
	__asm__(".pushsection .text; .type " #name ", @function; " #name ": " before               \
		"; 1: dec %rdi; jnz 1b; " after "; " #name "_end: .size " #name ", . - " #name     \
		"; .popsection")

FUNCTION(keeps_rbp, "", "ret");
FUNCTION(zeroes_rbp, "push %rbp; xor %ebp, %ebp", "pop %rbp; ret");
FUNCTION(aligns_stack, "mov %rsp, %r11; sub $200, %rsp; and $-64, %rsp", "mov %r11, %rsp; ret");
FUNCTION(has_frame, "push %rbp; mov %rsp, %rbp", "pop %rbp; ret");
FUNCTION(jumps_back, "", "pop %rax; jmp *%rax");

static const struct way {
	const char *name, *start, *end; /* with an end, a copy is run */
} ways[] = {
	{ .name = "keeps_rbp", .start = keeps_rbp },
	{ .name = "zeroes_rbp", .start = zeroes_rbp },
	{ .name = "aligns_stack", .start = aligns_stack },
	{ .name = "jumps_back", .start = jumps_back },
	{ .name = "generated_frame", .start = has_frame, .end = has_frame_end },
	{ .name = "generated_leaf", .start = keeps_rbp, .end = keeps_rbp_end },
	{ .name = "generated_scratch", .start = zeroes_rbp, .end = zeroes_rbp_end },
};

/* Nearly no sample falls in a prologue, since each call is long. */
static __attribute__((noinline)) void middle(loop *run)
{
	while (clock() < CLOCKS_PER_SEC / 20)
		run(50000000);
}

static const void *code_of(const struct way *way)
{
	size_t size = way->end ? (size_t)(way->end - way->start) : 0;
	void *copy;

	if (!size)
		return way->start;
	copy = mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1,
		    0);
	if (copy == MAP_FAILED)
		abort();
	return memcpy(copy, way->start, size);
}

int main(int argc, char **argv)
{
	for (size_t i = 0; argc > 1 && i < sizeof(ways) / sizeof(*ways); i++)
		if (strcmp(argv[1], ways[i].name) == 0)
			middle(__extension__(loop *) code_of(&ways[i]));
	return EXIT_SUCCESS;
}
