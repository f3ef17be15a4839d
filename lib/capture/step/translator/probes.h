/* SPDX-License-Identifier: MIT */
/*
 * A probe is code before or after an instruction that puts some of the program's registers into
 * the trail. It leaves them and the flags as they were, and has its own marks, so a signal may come
 * anywhere in it. R11 must point to the trail, whose next entry has no detail afterwards.
 */
#ifndef CAPTURE_STEP_TRANSLATOR_PROBES_H
#define CAPTURE_STEP_TRANSLATOR_PROBES_H

#include "capture/step/translator/source_fragment.h"

enum probe_side {
	PROBE_BEFORE,
	PROBE_AFTER,
};

/* `number` is the instruction's, in the fragment. */
bool has_probe(const struct settings *settings, const struct source_fragment *source,
	       uint32_t number, enum probe_side side);
void put_probe(struct assembler *as, const struct source_fragment *source, uint32_t number,
	       enum probe_side side);

/* Adds one entry to the trail, which a signal cannot make it do twice. */
void put_entry_once(struct assembler *as, uint32_t what, unsigned detail_register, uint32_t offset);

#endif
