/* SPDX-License-Identifier: MIT */
#include "render/views/data_names.h"

void table_data_name_fields(struct table_printer *table, struct symbolizer *symbolizer,
			    struct data_name name)
{
	table_text(table,
		   symbolizer_demangle(symbolizer, name.variable ? name.variable->name : NULL));
	table_number(table, name.variable, name.variable ? name.variable->span.size : 0);
	table_text(table, name.field ? name.field->name : NULL);
	table_number(table, name.field, name.field ? name.field->offset : 0);
}

const char *data_object_path(const struct symbolizer *symbolizer, struct data_name name)
{
	return name.object ? catalog_object(symbolizer->catalog, name.object)->path : NULL;
}
