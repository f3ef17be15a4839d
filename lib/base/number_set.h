/* SPDX-License-Identifier: MIT */
/* A set of numbers that lie close together, as addresses of code do. Zeroed, it is empty. */
#ifndef BASE_NUMBER_SET_H
#define BASE_NUMBER_SET_H

#include "base/key_table.h"

struct number_set {
	struct key_table runs; /* of numbers that share a cache line of `bits` */
	u64_array bits;
	u64_array members; /* in the order that they were added */
};

/* False when memory runs out. */
bool number_set_add(struct number_set *set, uint64_t number);

void number_set_free(struct number_set *set);

#endif
