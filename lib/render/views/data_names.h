/* SPDX-License-Identifier: MIT */
/* How tables show the names of data. */
#ifndef RENDER_VIEWS_DATA_NAMES_H
#define RENDER_VIEWS_DATA_NAMES_H

#include "analysis/samples/data_names.h"
#include "render/text/table.h"

/* clang-format off */
#define DATA_NAME_COLUMNS \
	{ .name = "variable" }, { .name = "variable_size" }, { .name = "field" }, { .name = "field_offset" }
/* clang-format on */

void table_data_name_fields(struct table_printer *table, struct symbolizer *symbolizer,
			    struct data_name name);

/* The path of its object, or NULL. */
const char *data_object_path(const struct symbolizer *symbolizer, struct data_name name);

#endif
