/* SPDX-License-Identifier: MIT */
/* Numbers distinct objects 1, 2, 3, ... and keeps a copy of each. A zeroed list is empty. */
#ifndef MODEL_OBJECT_LIST_H
#define MODEL_OBJECT_LIST_H

#include <pebt/recording.h>

#include "base/buffer.h"
#include "base/string_table.h"

struct object_list {
	ARRAY(struct pebt_object) objects;
	struct string_table identities;
	struct buffer scratch;
	struct arena arena;
};

struct build_id_text {
	char text[2 * PEBT_MAX_BUILD_ID + 1];
};

/* Gives its number, or 0 when memory runs out. `variant` tells apart files with no build-id. */
uint32_t object_list_add(struct object_list *list, const struct pebt_object *object,
			 uint64_t variant);
void object_list_free(struct object_list *list);

/* Copies all that an object points to. Check the arena afterwards. */
struct pebt_object object_copy(const struct pebt_object *object, struct arena *arena);

/* In hexadecimal. */
struct build_id_text build_id_text(struct pebt_bytes build_id);

/* Ignores trailing zeros, with which perf pads short build-ids. */
bool build_ids_match(struct pebt_bytes a, struct pebt_bytes b);

#endif
