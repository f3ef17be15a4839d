/* SPDX-License-Identifier: MIT */
/*
 * hot INPUT: prints "events symbol" for each function of a trace or a perf.data, hottest first.
 * Each event gets its own list. Build it with: cc hot.c $(pkg-config --cflags --libs libpebt)
 */
#include <inttypes.h>
#include <pebt/query.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct row {
	struct pebt_location at;
	uint64_t event, events;
	const char *name;
} * rows;
static size_t count, room;

static int by_location(const void *a, const void *b)
{
	return memcmp(a, b, offsetof(struct row, events));
}

static int by_heat(const void *first, const void *second)
{
	const struct row *a = first, *b = second;

	if (a->event != b->event)
		return a->event < b->event ? -1 : 1;
	return (a->events < b->events) - (a->events > b->events);
}

/* Rows with one location and one event become one. */
static void add_up(void)
{
	size_t kept = 0;

	qsort(rows, count, sizeof(*rows), by_location);
	for (size_t i = 0; i < count; i++) {
		if (kept && by_location(&rows[kept - 1], &rows[i]) == 0)
			rows[kept - 1].events += rows[i].events;
		else
			rows[kept++] = rows[i];
	}
	count = kept;
}

static int take(void *query, const struct pebt_sample *sample, uint32_t event,
		struct pebt_error *err)
{
	uint64_t period = sample->period ? sample->period : 1;
	uint64_t repeat = sample->has & PEBT_HAS_REPEAT ? sample->repeat : 1;
	struct row *more = count < room ? rows : realloc(rows, (room += room + 1) * sizeof(*rows));

	if (!more) {
		*err = (struct pebt_error){ .code = PEBT_ENOMEM, .text = "out of memory" };
		return -PEBT_ENOMEM;
	}
	rows = more;
	if (sample->has & PEBT_HAS_IP)
		rows[count++] = (struct row){ .at = pebt_query_locate_sample(query, sample),
					      .event = event,
					      .events = period * repeat };
	return 0;
}

int main(int argc, char **argv)
{
	const char *path = argc > 1 ? argv[1] : "trace.pebt";
	struct pebt_analysis analysis = { .size = sizeof(analysis), .take_sample = take };
	struct pebt_query *query;
	struct pebt_symbol symbol;
	struct pebt_error err;
	int ret = pebt_query_open(&path, 1, NULL, &query, &err);

	analysis.context = query;
	if (ret == 0 && (ret = pebt_query_add(query, &analysis, &err)) == 0)
		ret = pebt_query_run(query, &err);
	if (ret > 0)
		fprintf(stderr, "%s is damaged, so some samples are missing\n", path);
	for (size_t i = 0; ret >= 0 && i < count; i++) {
		if ((ret = pebt_query_symbol(query, rows[i].at, &symbol, &err)) < 0)
			break;
		rows[i].at = symbol.start;
		rows[i].name = symbol.name ? symbol.name : "[unknown]";
	}
	if (ret < 0) {
		fprintf(stderr, "%s\n", err.text);
	} else if (count) {
		add_up();
		qsort(rows, count, sizeof(*rows), by_heat);
		for (size_t i = 0; i < count; i++)
			printf("%" PRIu64 " %s\n", rows[i].events, rows[i].name);
	}
	pebt_query_close(query);
	free(rows);
	return ret < 0;
}
