/* SPDX-License-Identifier: MIT */
#include "import/script_events.h"

#include "base/error.h"
#include "model/events.h"
#include "model/stored_hash.h"

enum {
	MAX_EVENTS = 1 << 10,
};

static void describe(struct pebt_event *event, struct word name)
{
	struct word modifiers = event_take_modifiers(&name);

	word_take_prefix(&name, "cpu/");
	event->type = PEBT_EVENT_TYPE_UNKNOWN;
	event->config = stored_hash(0, name.text, name.size);
	for (const struct generic_event *generic = generic_events; generic->name; generic++) {
		if (word_is(name, generic->name)) {
			event->type = generic->type;
			event->config = generic->config;
		}
	}
	for (size_t i = 0; i < modifiers.size; i++) {
		event->precision += modifiers.text[i] == 'p';
		event->privilege |= modifiers.text[i] == 'u'   ? PEBT_COUNTS_USER
				    : modifiers.text[i] == 'k' ? PEBT_COUNTS_KERNEL
							       : 0U;
	}
	if (!event->privilege)
		event->privilege = PEBT_COUNTS_USER | PEBT_COUNTS_KERNEL;
}

int script_event_of(struct string_table *names, struct word name, struct description *description,
		    struct pebt_error *err)
{
	char text[SCRIPT_NAME_SIZE];
	struct pebt_event *event;
	uint32_t number;

	word_copy(name, text, sizeof(text));
	number = string_table_add(names, text);
	if (number < description->events.count)
		return (int)number;
	if (number != KEY_NONE && number >= MAX_EVENTS)
		return error_set(err, PEBT_ELIMIT, "there are more than %d events", MAX_EVENTS);
	event = number == KEY_NONE ? NULL : description_add_event(description);
	if (!event)
		return error_no_memory(err);
	event->name = *text ? arena_string(&description->arena, text) : NULL;
	describe(event, word_of(text));
	return (int)number;
}
