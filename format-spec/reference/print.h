/* SPDX-License-Identifier: MIT */
/* The words of the listing. Each starts with a space, since a keyword starts every line. */
#ifndef REFERENCE_PRINT_H
#define REFERENCE_PRINT_H

#include "cursor.h"

/* Lower-case hex, with no prefix. */
void print_number(uint64_t number);

/* "=", then two hex digits for each byte. */
void print_bytes(struct bytes bytes);

/* Its bytes without the NUL, or "-" for NULL. */
void print_text(const char *text);

/* The digits alone, for use inside a word. */
void print_text_digits(const char *text);

#endif
