/* SPDX-License-Identifier: MIT */
/* The played machines. Each runs Linux 6.1, for root; change a copy for another. */
#ifndef TESTS_MACHINES_H
#define TESTS_MACHINES_H

#include "machine.h"

extern const struct played_machine no_pmu, nehalem, skylake, ice_lake, sapphire_rapids, alder_lake,
	zen_2, zen_4, big_little;

#endif
