/* SPDX-License-Identifier: MIT */
#include "print.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static void print_digits(struct bytes bytes)
{
	static const char digits[] = "0123456789abcdef";

	for (size_t i = 0; i < bytes.size; i++) {
		putchar(digits[bytes.data[i] >> 4]);
		putchar(digits[bytes.data[i] & 0xf]);
	}
}

void print_number(uint64_t number)
{
	printf(" %" PRIx64, number);
}

void print_bytes(struct bytes bytes)
{
	printf(" =");
	print_digits(bytes);
}

void print_text(const char *text)
{
	printf(text ? " =" : " -");
	if (text)
		print_text_digits(text);
}

void print_text_digits(const char *text)
{
	print_digits((struct bytes){ (const uint8_t *)text, strlen(text) });
}
