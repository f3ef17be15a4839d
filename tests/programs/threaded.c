/* SPDX-License-Identifier: MIT */
/* An interpreter whose operations jump straight to each other. One has a loop of seven trips. */
static volatile unsigned sink, trips = 7;

static unsigned next_operation(unsigned *state)
{
	*state = *state * 1103515245 + 12345;
	return (*state >> 16) % 5;
}

#define NEXT_OPERATION (operations[--left ? next_operation(&state) : 5])

__attribute__((noinline)) static void interpret(unsigned state, unsigned left)
{
	static const void *const operations[] = {
		&&add, &&flip, &&scale, &&halve, &&repeat, &&stop
	};

	goto *NEXT_OPERATION;
add:
	sink += 3;
	goto *NEXT_OPERATION;
flip:
	sink ^= 5;
	goto *NEXT_OPERATION;
scale:
	sink *= 7;
	goto *NEXT_OPERATION;
halve:
	sink >>= 1;
	goto *NEXT_OPERATION;
repeat:
	for (unsigned trip = 0; trip < trips; trip++)
		sink += trip;
	goto *NEXT_OPERATION;
stop:
	sink = 0;
}

int main(void)
{
	for (unsigned seed = 0; seed < 100; seed++)
		interpret(seed, 200 + sink);
	return 0;
}
