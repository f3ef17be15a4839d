/* SPDX-License-Identifier: MIT */
/* Works on the two sides of a comparison at once, each with half of the threads. */
#include "base/cursor.h"
#include "base/error.h"
#include "base/workers.h"
#include "compare/steps.h"

struct side_work {
	struct comparison *comparison;
	int (*step)(struct comparison *comparison, enum side side, struct pebt_error *err);
	struct buffer notes; /* one string after another */
	struct pebt_error error;
	int result;
};

static void hold_note(void *notes, const char *text)
{
	buffer_put_string(notes, text);
}

static bool work_on(void *sides, size_t side)
{
	struct side_work *work = (struct side_work *)sides + side;

	work->result = work->step(work->comparison, (enum side)side, &work->error);
	return true;
}

static int report(struct side_work *work, const struct notes *notes, struct pebt_error *err)
{
	for (struct cursor texts = cursor_over(work->notes.data, work->notes.size);
	     cursor_left(&texts) && cursor_ok(&texts);)
		note(notes, "%s", cursor_string(&texts, "note"));
	return work->result < 0     ? error_copy(err, &work->error)
	       : work->notes.failed ? error_no_memory(err)
				    : 0;
}

int on_both_sides(struct comparison *comparison,
		  int (*step)(struct comparison *comparison, enum side side,
			      struct pebt_error *err),
		  struct pebt_error *err)
{
	unsigned threads = thread_count(query_threads(comparison->queries[BASE]));
	struct side_work sides[SIDE_COUNT];
	struct notes notes[SIDE_COUNT];
	int ret = 0;

	for (enum side side = BASE; side < SIDE_COUNT; side++) {
		sides[side] = (struct side_work){ .comparison = comparison, .step = step };
		notes[side] = query_replace_notes(
			comparison->queries[side],
			(struct notes){ .show = hold_note, .context = &sides[side].notes });
		query_set_threads(comparison->queries[side], (threads + 1) / SIDE_COUNT);
	}
	run_in_parallel(threads, SIDE_COUNT, work_on, sides);
	for (enum side side = BASE; side < SIDE_COUNT; side++) {
		query_replace_notes(comparison->queries[side], notes[side]);
		query_set_threads(comparison->queries[side], threads);
		ret = ret < 0 ? ret : report(&sides[side], &notes[side], err);
		buffer_free(&sides[side].notes);
	}
	return ret;
}
