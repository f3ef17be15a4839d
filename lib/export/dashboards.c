/* SPDX-License-Identifier: MIT */
#include "export/dashboards.h"

#include "table/json.h"

static void put_measures(struct json *json, const struct history_point *point)
{
	json_open(json, NULL, '{');
	json_open(json, metric_name(point->metric), '{');
	json_real(json, "value", point->value);
	json_close(json, '}');
	json_close(json, '}');
}

void put_for_bencher(struct buffer *out, const struct history *history, unsigned version)
{
	const char *separator = "";

	put_plain(out, "{");
	array_each (series, &history->series) {
		const struct history_point *point = history_latest(history, series);

		if (!point)
			continue;
		/* The JSON writer takes only pebt's own text for a key. */
		put_plain(out, separator);
		put_json_string(out, series->name);
		put_plain(out, version ? ":[{\"measures\":" : ":");
		put_measures(&(struct json){ .out = out }, point);
		put_plain(out, version ? "}]" : "");
		separator = ",\n";
	}
	put_plain(out, "}\n");
}

void put_for_github_action(struct buffer *out, const struct history *history)
{
	struct json json = { .out = out };

	json_open(&json, NULL, '[');
	array_each (series, &history->series) {
		const struct history_point *point = history_latest(history, series);

		if (!point)
			continue;
		json_break_line(&json);
		json_open(&json, NULL, '{');
		json_string(&json, "name", series->name);
		json_string(&json, "unit", metric_name(point->metric));
		json_real(&json, "value", point->value);
		json_close(&json, '}');
	}
	json_close(&json, ']');
	json_end_line(&json);
}
