/* SPDX-License-Identifier: MIT */
#include "capture/event_spec.h"

#include "base/error.h"
#include "model/events.h"

enum {
	MAX_PRECISION = 3,
	MAX_RAW_DIGITS = 16,
};

static bool find_encoding(struct event_spec *spec)
{
	size_t digits = strspn(spec->name + 1, "0123456789abcdefABCDEF");

	for (const struct generic_event *event = generic_events; event->name; event++) {
		if (strcmp(event->name, spec->name) == 0) {
			spec->type = event->type;
			spec->config = event->config;
			return true;
		}
	}
	spec->type = EVENT_TYPE_RAW;
	spec->config = strtoull(spec->name + 1, NULL, 16);
	return spec->name[0] == 'r' && digits && digits <= MAX_RAW_DIGITS &&
	       !spec->name[1 + digits];
}

static bool apply_modifier(struct event_spec *spec, char modifier)
{
	if (modifier == 'u')
		spec->privilege |= PEBT_COUNTS_USER;
	else if (modifier == 'k')
		spec->privilege |= PEBT_COUNTS_KERNEL;
	else if (modifier == 'p')
		spec->precision = spec->precision < 0 ? 1 : spec->precision + 1;
	return strchr("ukpP", modifier) && spec->precision <= MAX_PRECISION;
}

static int parse_one(const char *text, size_t length, struct event_spec *spec,
		     struct pebt_error *err)
{
	size_t name_length = strcspn(text, ":,");

	*spec = (struct event_spec){ .precision = -1 };
	if (name_length < sizeof(spec->name))
		memcpy(spec->name, text, name_length);
	if (!find_encoding(spec))
		return error_set(
			err, PEBT_EINVAL,
			"there is no event '%.*s'; use a generic one such as cycles, instructions, "
			"branches or cpu-clock, or a raw one such as r20c4",
			(int)name_length, text);
	for (size_t i = name_length + 1; i < length; i++)
		if (!apply_modifier(spec, text[i]))
			return error_set(
				err, PEBT_EINVAL,
				"event '%.*s': the modifiers are u, k, P, and p up to three times",
				(int)length, text);
	return 0;
}

int event_specs_parse(event_specs *specs, const char *list, struct pebt_error *err)
{
	for (;; list++) {
		size_t length = strcspn(list, ",");
		struct event_spec spec;
		int ret = parse_one(list, length, &spec, err);

		if (ret < 0)
			return ret;
		if (!array_append(specs, spec))
			return error_no_memory(err);
		list += length;
		if (!*list)
			return 0;
	}
}

bool event_spec_is_clock(const struct event_spec *spec)
{
	return spec->type == EVENT_TYPE_SOFTWARE && spec->config <= EVENT_TASK_CLOCK;
}
