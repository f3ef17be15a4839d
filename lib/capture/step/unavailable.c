/* SPDX-License-Identifier: MIT */
/* Stands in for the step source on CPUs other than x86-64, and in a build without Zydis. */
#include "base/error.h"
#include "capture/request/source.h"

bool step_source_is_built(void)
{
	return false;
}

int step_source_open(const struct sampling *sampling, struct child *child, struct ingest *ingest,
		     struct source **source, struct pebt_error *err)
{
	(void)sampling, (void)child, (void)ingest, (void)source;
	return error_set(err, PEBT_EUNSUPPORTED,
			 "this build has no step source, which needs x86-64 and Zydis (the static "
			 "pebt-record never has it)");
}
