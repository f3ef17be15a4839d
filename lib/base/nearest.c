/* SPDX-License-Identifier: MIT */
#include "base/nearest.h"

#include <stdio.h>

#include "base/numbers.h"

enum {
	MAX_LENGTH = 128
};

/* Case and the kind of separator make no difference. */
static int fold(char letter)
{
	return strchr("-_.:", letter) ? '-' : letter | ' ';
}

static size_t edit_distance(struct word a, struct word b)
{
	size_t row[MAX_LENGTH + 1];

	for (size_t j = 0; j <= b.size; j++)
		row[j] = j;
	for (size_t i = 0; i < a.size; i++) {
		size_t diagonal = row[0]++;

		for (size_t j = 0; j < b.size; j++) {
			size_t change = diagonal + (fold(a.text[i]) != fold(b.text[j]));

			diagonal = row[j + 1];
			row[j + 1] = min_u64(change, min_u64(row[j], diagonal) + 1);
		}
	}
	return row[b.size];
}

void nearest_offer(struct nearest *nearest, struct word name)
{
	size_t distance = name.size > MAX_LENGTH ? SIZE_MAX : edit_distance(nearest->wanted, name);

	if (distance > max_u64(name.size, nearest->wanted.size) / 2)
		return;
	for (size_t i = 0; i < NEAREST_COUNT; i++)
		if (nearest->best[i].text && !edit_distance(nearest->best[i], name))
			return;
	for (size_t i = 0; i < NEAREST_COUNT && name.text; i++) {
		struct word displaced = nearest->best[i];
		size_t its_distance = nearest->distances[i];

		if (displaced.text && its_distance <= distance)
			continue;
		nearest->best[i] = name;
		nearest->distances[i] = distance;
		name = displaced;
		distance = its_distance;
	}
}

struct nearest_text nearest_text(const struct nearest *nearest)
{
	const struct word *best = nearest->best;
	struct nearest_text result = { .text = "" };

	if (best[0].text)
		snprintf(result.text, sizeof(result.text), " (the nearest: %.*s%s%.*s%s%.*s)",
			 WORD(best[0]), best[1].text ? ", " : "", WORD(best[1]),
			 best[2].text ? ", " : "", WORD(best[2]));
	return result;
}
