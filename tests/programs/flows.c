/* SPDX-License-Identifier: MIT */
/* flows ROUNDS: loops, paths and calls whose counts are known from the source. */
#include <stdlib.h>

/* No constant reaches a weak function. */
#define OPAQUE __attribute__((noinline, weak))

void five(unsigned trips), forty(unsigned trips), three_hundred(unsigned trips),
	two_or_six(unsigned trips);
void nested(unsigned outer, unsigned inner), recursive(unsigned depth, unsigned trips);
void dispatch(const char *code), correlated(unsigned same, unsigned unrelated), often(void),
	seldom(void);

static volatile unsigned sink;

OPAQUE void five(unsigned trips)
{
	for (unsigned i = 0; i < trips; i++)
		sink += i;
}

OPAQUE void forty(unsigned trips)
{
	for (unsigned i = 0; i < trips; i++)
		sink ^= i;
}

OPAQUE void three_hundred(unsigned trips)
{
	for (unsigned i = 0; i < trips; i++)
		sink -= i;
}

OPAQUE void two_or_six(unsigned trips)
{
	for (unsigned i = 0; i < trips; i++)
		sink |= i;
}

OPAQUE void nested(unsigned outer, unsigned inner)
{
	for (unsigned i = 0; i < outer; i++)
		for (unsigned j = 0; j < inner; j++)
			sink += i * j;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
OPAQUE void recursive(unsigned depth, unsigned trips)
{
	for (unsigned i = 0; i < trips; i++)
		if (depth)
			recursive(depth - 1, trips);
		else
			sink++;
}

OPAQUE void dispatch(const char *code)
{
	for (; *code; code++) {
		switch (*code) {
		case 'a':
			sink += 3;
			break;
		case 'b':
			sink ^= 5;
			break;
		case 'c':
			sink *= 7;
			break;
		case 'd':
			sink >>= 1;
			break;
		case 'e':
			sink |= 9;
			break;
		case 'f':
			sink &= 99;
			break;
		default:
			abort();
		}
	}
}

/* One cycle with two ways in. It passes `left` four times in all. */
void tangled(int enters_right);
__asm__(".text\n"
	".type tangled, @function\n"
	"tangled: mov $4, %ecx\n"
	"	test %edi, %edi\n"
	"	jnz .Lright\n"
	".Lleft:	dec %ecx\n"
	"	jz .Lout\n"
	".Lright: nop\n"
	"	jmp .Lleft\n"
	".Lout:	ret\n"
	".size tangled, . - tangled\n");

/* The last test follows from the first, and the middle one from nothing. */
OPAQUE void correlated(unsigned same, unsigned unrelated)
{
	static volatile unsigned flag;

	flag = same;
	if (flag) /* first */
		sink += 1;
	if (unrelated) /* middle */
		sink += 2;
	if (flag) /* last */
		sink += 4;
}

OPAQUE void often(void)
{
	sink++;
}

OPAQUE void seldom(void)
{
	sink--;
}

static unsigned random_bits(void)
{
	static unsigned long long state = 1;

	state = state * 6364136223846793005 + 1442695040888963407;
	return (unsigned)(state >> 40);
}

int main(int argc, char **argv)
{
	static void (*volatile const callees[10])(void) = { often, often, often, often, often,
							    often, often, often, often, seldom };
	long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 0;

	for (long round = 0; round < rounds; round++) {
		unsigned bits = random_bits();

		five(5);
		forty(40);
		three_hundred(300);
		two_or_six(round % 4 ? 2 : 6);
		nested(3, 4);
		recursive(2, 2);
		dispatch("aaaabbcdef");
		tangled(round % 4 == 0);
		correlated(bits & 1, bits & 2);
		callees[round % 10]();
	}
	return 0;
}
