/* SPDX-License-Identifier: MIT */
#include "edit/copy.h"

#include "base/error.h"
#include "format/records.h"

struct copier {
	const struct inputs *inputs;
	struct pebt_writer *writer;
	ARRAY(const struct pebt_recording *)
	written; /* each recording's revision that the writer has */
};

/* The writer is given them in the catalog's order, and all apart, so records keep their numbers. */
static int copy_catalog(struct copier *copier, bool is_final, struct pebt_error *err)
{
	const struct catalog *catalog = &copier->inputs->catalog;
	int ret = array_extend(&copier->written, catalog->recordings.count) ? 0
									    : error_no_memory(err);

	for (uint32_t i = 0; i < catalog->recordings.count && ret >= 0; i++) {
		struct pebt_recording recording = *catalog_recording(catalog, i);
		bool lacks_parts = is_final && copier->inputs->damaged;

		recording.flags |= lacks_parts ? PEBT_RECORDING_PARTIAL : 0;
		if (lacks_parts || copier->written.items[i] != catalog_recording(catalog, i))
			ret = pebt_writer_set_recording(copier->writer, &recording, err);
		copier->written.items[i] = catalog_recording(catalog, i);
	}
	for (uint32_t object = writer_object_count(copier->writer) + 1;
	     object <= catalog->objects.count && ret >= 0; object++)
		ret = writer_add_variant(copier->writer, catalog_object(catalog, object), object,
					 err);
	return ret < 0 ? ret : 0;
}

static int copy_batch(const struct copier *copier, const struct scan_item *item,
		      struct pebt_error *err)
{
	struct pebt_record record;
	int ret = 0;

	records_begin(item->state, item->batch);
	while (ret == 0 && records_next(item->state, &record))
		ret = record.sample
			      ? writer_put_sample(copier->writer, record.sample, err)
			      : pebt_writer_add_sideband(copier->writer, record.sideband, err);
	return ret;
}

static int hand_over_object(const struct copier *copier, uint32_t object, struct embedder *embedder,
			    struct pebt_error *err)
{
	const struct catalog *catalog = &copier->inputs->catalog;
	struct pebt_bytes build_id = catalog_object(catalog, object)->build_id;

	if (!embedder_inherit(embedder, object, catalog_contents(catalog, object)))
		return error_no_memory(err);
	if (build_id.size && !writer_object(copier->writer, object)->build_id.size)
		return writer_set_build_id(copier->writer, object, build_id, err);
	return 0;
}

int copy_inputs(struct inputs *inputs, struct pebt_writer *writer, struct embedder *embedder,
		struct pebt_error *err)
{
	struct copier copier = { inputs, writer };
	struct scan_item item;
	int ret = 0;

	inputs->task = &records_task;
	while (ret == 0 && (ret = inputs_next(inputs, &item, err)) > 0) {
		ret = copy_catalog(&copier, false, err);
		if (ret == 0 && item.batch)
			ret = copy_batch(&copier, &item, err);
	}
	if (ret == 0)
		ret = copy_catalog(&copier, true, err);
	for (uint32_t object = 1; object <= inputs->catalog.objects.count && ret == 0; object++)
		ret = hand_over_object(&copier, object, embedder, err);
	embedder_set_from_elsewhere(embedder, any_host_is_other(&inputs->catalog));
	array_free(&copier.written);
	return ret;
}
