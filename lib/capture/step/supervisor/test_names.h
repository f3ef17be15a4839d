/* SPDX-License-Identifier: MIT */
/* Tells which of its tests ctest has started, since it does not say so to the test. */
#ifndef CAPTURE_STEP_SUPERVISOR_TEST_NAMES_H
#define CAPTURE_STEP_SUPERVISOR_TEST_NAMES_H

#include "capture/step/supervisor/family.h"

/* For a program that has not run yet. If it begins a test, the family's inheritance gets that. */
void test_names_find(struct family *family, const struct member *member);

#endif
