/* SPDX-License-Identifier: MIT */
/* Where the known loops lie in the program that runs them. Assembly code includes it too. */
#ifndef CAPTURE_SELFTEST_LOOP_LAYOUT_H
#define CAPTURE_SELFTEST_LOOP_LAYOUT_H

#define LOOP_CODE_ADDRESS 0x401000
/* The one place that the loops read and write. It is not at the start of its page. */
#define LOOP_DATA_PAGE 0x600000
#define LOOP_DATA_ADDRESS 0x6001c0

/* Taken branches in one turn of the branching loop. */
#define LOOP_BRANCH_COUNT 5

#endif
