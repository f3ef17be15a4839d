/* SPDX-License-Identifier: MIT */
#include "capture/step/system_call_object.h"

#include <inttypes.h>

#include "base/error.h"
#include "model/mappings.h"

int system_call_object_use(struct system_call_object *object, struct ingest *ingest,
			   uint64_t address, struct pebt_error *err)
{
	const struct pebt_object described = { .size = sizeof(described),
					       .path = SYSTEM_CALLS_PATH,
					       .anchor = TEXT_ANCHOR };
	int number = object->mapping.object
			     ? (int)object->mapping.object
			     : writer_add_variant(ingest->writer, &described, 0, err);

	if (number < 0)
		return number;
	object->mapping = (struct pebt_mapping){ .length = system_call_address(SYSTEM_CALL_COUNT),
						 .object = (uint32_t)number,
						 .flags = PEBT_MAPPING_ANONYMOUS };
	object->is_called[(address / SYSTEM_CALL_SIZE - 1) % SYSTEM_CALL_COUNT] = true;
	return 0;
}

int system_call_object_finish(const struct system_call_object *object, struct ingest *ingest,
			      struct pebt_error *err)
{
	struct contents contents = { 0 };
	bool ok = true;
	int ret;

	if (!object->mapping.object)
		return 0;
	for (uint32_t number = 0; ok && number < SYSTEM_CALL_COUNT; number++) {
		struct symbol symbol = { .span = { .address = system_call_address(number),
						   .size = SYSTEM_CALL_SIZE },
					 .name = system_call_name(number) };

		if (!object->is_called[number])
			continue;
		if (!symbol.name)
			symbol.name = arena_printf(&contents.arena, "sys_%" PRIu32, number);
		ok = symbol.name && array_append(&contents.symbols, symbol);
	}
	ret = ok ? ingest_contents(ingest, object->mapping.object, &contents, err)
		 : error_no_memory(err);
	contents_free(&contents);
	return ret;
}
