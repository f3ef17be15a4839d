/* SPDX-License-Identifier: MIT */
/*
 * Finds the object to whose variables a data address may belong. Mappings do not tell, since .bss
 * is anonymous. But an object is loaded in one piece, so its sampled code shows where its data is.
 */
#ifndef MODEL_LOADED_OBJECTS_H
#define MODEL_LOADED_OBJECTS_H

#include "base/key_table.h"
#include "model/location.h"
#include "model/span.h"

struct loaded_object {
	struct span span; /* from where offset 0 would be, if its code's mapping reached that far */
	uint32_t object;
};

typedef ARRAY(struct loaded_object) loaded_object_list;

/* Zeroed, it is empty. */
struct loaded_objects {
	struct key_table processes;
	ARRAY(loaded_object_list) lists; /* by process, and then by base */
};

/* Remembers the object that holds a sample's IP. False when memory runs out. */
bool loaded_objects_add(struct loaded_objects *loaded, const struct pebt_sample *sample);

/* A sample's data address, for contents_data_address(). Its object is 0 if none is near. */
struct location loaded_objects_locate(const struct loaded_objects *loaded,
				      const struct pebt_sample *sample);

void loaded_objects_free(struct loaded_objects *loaded);

#endif
