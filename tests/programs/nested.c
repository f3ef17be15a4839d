/* SPDX-License-Identifier: MIT */
/* Functions of known lengths, for regions: inner() runs 1,002 instructions, and the others 3. */
#include <pthread.h>
#include <string.h>
#include <sys/prctl.h>

void inner(void), outer(void), other(void);

#define FUNCTION(name, body)                                                                       \
	".text\n.globl " name "\n.type " name ", @function\n" name ":\n" body "ret\n.size " name   \
	", . - " name "\n"

__asm__(FUNCTION("inner", "mov $500, %ecx\n1: dec %ecx\njnz 1b\n"));
__asm__(FUNCTION("outer", "call inner\ncall inner\n"));
__asm__(FUNCTION("other", "nop\nnop\n"));

static void *help(void *nothing)
{
	prctl(PR_SET_NAME, "helper");
	for (int i = 0; i < 5; i++)
		inner();
	return nothing;
}

int main(int argc, char **argv)
{
	pthread_t helper;

	if (argc != 2 || pthread_create(&helper, NULL, help, NULL) != 0)
		return 1;
	pthread_join(helper, NULL);
	outer();
	outer();
	if (strcmp(argv[1], "all") == 0)
		other();
}
