/* SPDX-License-Identifier: MIT */
/* repeated [patch]: works in the C library, and exits with what answer() gives. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

int answer(void);
__asm__(".text\n.balign 16\n.type answer, @function\nanswer: mov $3, %eax\nret\n.size answer, 6");

static int compare(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

int main(int argc, char **argv)
{
	uint8_t *code = (uint8_t *)answer, *page = code - (uintptr_t)code % 4096;
	static int numbers[500];
	char text[32];

	(void)argv;
	if (argc > 1) {
		mprotect(page, 4096, PROT_READ | PROT_WRITE | PROT_EXEC);
		code[1] = 4;
		mprotect(page, 4096, PROT_READ | PROT_EXEC);
	}
	for (int i = 0; i < 500; i++) {
		snprintf(text, sizeof(text), "%.1f", i * 7919 % 500 / 3.0);
		numbers[i] = (int)strtod(text, NULL);
	}
	qsort(numbers, 500, sizeof(*numbers), compare);
	return answer();
}
