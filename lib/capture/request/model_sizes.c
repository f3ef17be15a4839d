/* SPDX-License-Identifier: MIT */
#include "capture/request/model_sizes.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/words.h"

enum {
	LEAST_SIZE = 1 << 10,
	MOST_SIZE = 1 << 28,
};

static const char *const names[MODEL_SIZE_COUNT] = { "l1", "l2", "l3", "predictor" };

static int parse_item(struct word item, struct model_sizes *sizes, struct pebt_error *err)
{
	struct word value = item, name = word_trim(word_split(&value, '='));
	size_t part = 0;
	uint64_t size;

	while (part < MODEL_SIZE_COUNT && !word_is(name, names[part]))
		part++;
	if (part == MODEL_SIZE_COUNT || !value.text)
		return error_set(err, PEBT_EINVAL,
				 "'%.*s' is not l1=, l2=, l3= or predictor= with a size",
				 WORD(item));
	if (!word_to_size(word_trim(value), &size) || size & (size - 1) || size < LEAST_SIZE ||
	    size > MOST_SIZE)
		return error_set(err, PEBT_EINVAL,
				 "'%.*s': the size must be a power of two, from 1K to 256M",
				 WORD(item));
	sizes->of[part] = size;
	return 0;
}

int model_sizes_parse(const char *list, struct model_sizes *sizes, struct pebt_error *err)
{
	int ret = 0;

	*sizes = (struct model_sizes){ .of = { 32 << 10, 1 << 20, 16 << 20, 64 << 10 } };
	for (struct word rest = word_of(list); ret == 0 && list && rest.text;)
		ret = parse_item(word_split(&rest, ','), sizes, err);
	return ret;
}

const char *model_sizes_text(const struct model_sizes *sizes, struct arena *arena)
{
	const char *text = "";

	for (size_t part = 0; text && part < MODEL_SIZE_COUNT; part++) {
		uint64_t kib = sizes->of[part] >> 10;

		text = arena_printf(arena, "%s%s%s=%" PRIu64 "%c", text, part ? "," : "",
				    names[part], kib >> 10 ? kib >> 10 : kib,
				    kib >> 10 ? 'M' : 'K');
	}
	return text;
}
