/* SPDX-License-Identifier: MIT */
/* The one way to fail: name the file, the offset and the cause, then exit with status 1. */
#ifndef REFERENCE_FAIL_H
#define REFERENCE_FAIL_H

#include <stdint.h>
#include <stdio.h>

/* Says what later failures are about: @offset is that of the header or chunk being read. */
void fail_set_place(const char *path, uint64_t offset);

/* Takes the arguments of printf, which give the cause, and does not return. */
#define fail(...) (fail_begin(), fprintf(stderr, __VA_ARGS__), fail_end())

void fail_begin(void);
_Noreturn void fail_end(void);

#endif
