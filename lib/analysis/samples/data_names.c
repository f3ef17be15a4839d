/* SPDX-License-Identifier: MIT */
#include "analysis/samples/data_names.h"

/* NULL if no file is behind the location. */
static struct dso *dso_of(struct pebt_query *query, struct location location)
{
	if (!location.object || location.is_run_time)
		return NULL;
	location.object = identities_object(query_identities(query), location.object);
	return symbolizer_dso(query_symbolizer(query), location);
}

bool name_data(struct pebt_query *query, struct loaded_objects *loaded,
	       const struct pebt_sample *sample, struct data_name *name)
{
	struct location data, ip = location_of(sample->ip, sample->ip_mapping);
	const struct pebt_event *event =
		catalog_recording(query_catalog(query), sample->recording)->events[sample->event];
	uint64_t address;
	struct dso *dso;

	*name = (struct data_name){ .object = sample->data_mapping ? sample->data_mapping->object
								   : 0 };
	if (!loaded_objects_add(loaded, sample))
		return false;
	data = loaded_objects_locate(loaded, sample);
	dso = dso_of(query, data);
	if (dso && contents_data_address(dso_layout(dso), data.offset, &address))
		name->variable = dso_variable(dso, address, &name->field);
	if (name->variable)
		name->object = data.object;
	if (name->object)
		name->object = identities_object(query_identities(query), name->object);
	/* After skid, the instruction at the IP is another than the one that made the access. */
	dso = !name->field && (sample->exact || event_is_fault(event)) ? dso_of(query, ip) : NULL;
	if (dso && dso_address(dso, ip.offset, &address))
		name->field = dso_accessed_field(dso, address);
	return true;
}
