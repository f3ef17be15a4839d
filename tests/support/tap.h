/* SPDX-License-Identifier: MIT */
/* Runs a program's tests, and reports them in the Test Anything Protocol. */
#ifndef TESTS_TAP_H
#define TESTS_TAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct test {
	const char *name;
	void (*run)(void);
};

#define TEST(function)                                                                             \
	{                                                                                          \
#function, function                                                                \
	}
#define RUN_TESTS(tests) run_tests(tests, sizeof(tests) / sizeof(*(tests)))

/* A failed check ends the program: later ones would only trip over the same fault. */
#define CHECK(condition) ((condition) ? (void)0 : test_fail(__FILE__, __LINE__, #condition, ""))
#define CHECK_EQUAL(actual, expected)                                                              \
	check_equal(__FILE__, __LINE__, #actual, (uint64_t)(actual), (uint64_t)(expected))
#define CHECK_CONTAINS(text, part) check_contains(__FILE__, __LINE__, text, part)

_Noreturn void test_fail(const char *file, int line, const char *what, const char *detail);
void check_equal(const char *file, int line, const char *what, uint64_t actual, uint64_t expected);
void check_contains(const char *file, int line, const char *text, const char *part);

/* A file that is removed at the end. Every call gives the same one. */
const char *scratch_path(void);

int run_tests(const struct test *tests, size_t count);

#endif
