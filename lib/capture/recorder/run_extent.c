/* SPDX-License-Identifier: MIT */
#include "capture/recorder/run_extent.h"

#include "capture/system/running.h"
#include "model/extent.h"

int run_extent_describe_target(struct target target, struct description *description,
			       struct pebt_error *err)
{
	u32_array online = { 0 }, chosen = { 0 };
	int ret = 0;

	if (!target_is_command(target))
		description_omit(description, EARLIER_WORK, 1);
	if (target.cpus && (ret = target_list_cpus((struct target){ 0 }, NULL, &online, err)) == 0)
		ret = target_list_cpus(target, NULL, &chosen, err);
	if (ret == 0 && chosen.count < online.count) {
		const char *what = arena_printf(&description->arena, OTHER_CPUS "%s", target.cpus);

		if (what)
			description_omit(description, what, online.count - chosen.count);
	}
	array_free(&online);
	array_free(&chosen);
	return ret;
}

/* An exit may have gone unrecorded, so /proc has the last word. */
void run_extent_describe_survivors(struct target target, struct ingest *ingest)
{
	size_t count = 0;
	pid_t first = 0;

	/* What was attached to is meant to live on. */
	if (!target_is_command(target))
		return;
	array_each (process, &ingest->processes.processes)
		if (process->live_threads && process_is_running(process->pid) && !count++)
			first = process->pid;
	if (!count)
		return;
	description_omit(&ingest->description, ESCAPED_PROCESSES, count);
	if (count == 1)
		note(ingest->notes, "process %d has outlived the command, and runs on unrecorded",
		     first);
	else
		note(ingest->notes,
		     "process %d and %zu more have outlived the command, and run on unrecorded",
		     first, count - 1);
}
