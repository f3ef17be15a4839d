/* SPDX-License-Identifier: MIT */
#include "query/merge/copy.h"

#include "base/error.h"
#include "query/merge/merger.h"

enum {
	MAX_NEW_OMISSIONS = 3
};

struct copier {
	const struct merger *merger;
	const struct catalog *catalog;
	struct copy_options options;
	struct pebt_writer *writer;
	bool has_gained; /* the embedder added names or code from files */
	struct arena arena;
};

static void add_omission(struct copier *copier, const struct pebt_omission **list, uint32_t *count,
			 const char *what, uint64_t amount)
{
	const struct pebt_omission omission = { .size = sizeof(omission),
						.what = what,
						.count = amount };

	if (amount && (list[*count] = arena_copy(&copier->arena, &omission, sizeof(omission))))
		++*count;
}

static void describe_losses(struct copier *copier, struct pebt_recording *recording)
{
	const struct scan_tally *tally = &copier->merger->inputs->tally;
	const struct pebt_omission **list = arena_alloc(
		&copier->arena, (recording->omission_count + MAX_NEW_OMISSIONS) * sizeof(void *));

	if (!list)
		return;
	for (size_t i = 0; i < recording->omission_count; i++)
		list[i] = recording->omissions[i];
	add_omission(copier, list, &recording->omission_count, "samples lost to damage",
		     tally->lost_samples);
	add_omission(copier, list, &recording->omission_count, "damaged bytes", tally->lost_bytes);
	add_omission(copier, list, &recording->omission_count, "ends that were cut off",
		     tally->is_cut);
	recording->omissions = list;
}

/*
 * The first damaged recording, to which all losses are attributed. Returns the number of recordings
 * if none is damaged.
 */
static uint32_t first_damaged(const struct merge_plan *plan)
{
	uint32_t number = 0;

	while (number < plan->is_damaged.count && !plan->is_damaged.items[number])
		number++;
	return number;
}

static int write_recording(struct copier *copier, uint32_t number, struct pebt_error *err)
{
	const struct merge_plan *plan = &copier->merger->plan;
	const struct rewriter *rewriter = copier->options.rewriter;
	struct pebt_recording recording = *catalog_recording(copier->catalog, number);
	int ret;

	recording.flags |= plan->is_damaged.items[number] ? PEBT_RECORDING_PARTIAL : 0U;
	if (copier->options.accepts_losses && recording.flags & PEBT_RECORDING_PARTIAL)
		recording.flags = (recording.flags & ~(uint32_t)PEBT_RECORDING_PARTIAL) |
				  PEBT_RECORDING_RECOVERED;
	if (number == first_damaged(plan))
		describe_losses(copier, &recording);
	recording_set_cut(&recording, merger_cut(copier->merger, number), &copier->arena);
	if (copier->has_gained || copier->catalog->has_unredacted)
		recording.flags &= ~(uint32_t)PEBT_RECORDING_REDACTED;
	if (rewriter) {
		rewriter->recording(rewriter->context, &recording);
		copier->arena.failed |= rewriter->has_failed(rewriter->context);
	}
	ret = copier->arena.failed ? error_no_memory(err)
				   : writer_put_recording(copier->writer, &recording, err);
	return ret < 0 ? ret : 0;
}

/*
 * Writes the recordings and objects in the catalog's order, and merges none of them, so that the
 * numbers in the records stay valid.
 */
static int write_catalog(struct copier *copier, struct embedder *embedder, struct pebt_error *err)
{
	const struct catalog *catalog = copier->catalog;
	const struct rewriter *rewriter = copier->options.rewriter;
	int ret = 0;

	for (uint32_t number = 0; number < catalog->recordings.count && ret == 0; number++)
		ret = write_recording(copier, number, err);
	for (uint32_t number = 1; number <= catalog->objects.count && ret >= 0; number++) {
		struct pebt_object object = *catalog_object(catalog, number);
		struct contents *contents = catalog_contents(catalog, number);

		jit_registry_offer(embedder_jit_registry(embedder), object.path);
		if (rewriter)
			rewriter->object(rewriter->context, &object, contents);
		ret = embedder_inherit(embedder, number, contents)
			      ? writer_add_variant(copier->writer, &object, number, err)
			      : error_no_memory(err);
	}
	return ret < 0 ? ret : 0;
}

/* Writes the losses last, since some damage and all overlap show only once a chunk is decoded. */
static int write_losses(struct copier *copier, struct pebt_error *err)
{
	const struct merge_plan *plan = &copier->merger->plan;
	const struct pebt_sideband loss = { .size = sizeof(loss),
					    .recording = first_damaged(plan),
					    .type = PEBT_LOST,
					    .count = copier->merger->inputs->tally.lost_samples };
	int ret = loss.count && loss.recording < plan->is_damaged.count
			  ? pebt_writer_add_sideband(copier->writer, &loss, err)
			  : 0;

	for (uint32_t number = 0; number < plan->is_damaged.count && ret == 0; number++)
		if (plan->is_damaged.items[number] || plan->samples.items[number].repeated)
			ret = write_recording(copier, number, err);
	return ret;
}

static void note_other_keys(const struct catalog *catalog, const struct notes *notes)
{
	uint64_t first = 0;

	for (uint32_t number = 0; number < catalog->recordings.count; number++) {
		uint64_t key_id = catalog_recording(catalog, number)->key_id;

		if (first && key_id && key_id != first) {
			note(notes, "the inputs were redacted under different keys, so one name "
				    "has several pseudonyms");
			return;
		}
		first = first ? first : key_id;
	}
}

int copy_merged(struct merger *merger, struct copy_options options, struct pebt_writer *writer,
		struct embedder *embedder, struct pebt_error *err)
{
	struct copier copier = { .merger = merger,
				 .catalog = &merger->inputs->catalog,
				 .options = options,
				 .writer = writer };
	const struct rewriter *rewriter = options.rewriter;
	int ret = write_catalog(&copier, embedder, err);
	struct pebt_record record;

	/* What recovers a trace must decode all of it, to find what is damaged. */
	merger->chunk_taker =
		rewriter || options.recompresses || options.accepts_losses ? NULL : writer;
	while (ret == 0 && (ret = merger_next(merger, &record, err)) > 0)
		ret = !rewriter || rewriter->record(rewriter->context, &record)
			      ? writer_put_record(writer, &record, err)
			      : 0;
	if (ret == 0)
		ret = write_losses(&copier, err);
	if (ret == 0 && rewriter && rewriter->has_failed(rewriter->context))
		ret = error_no_memory(err);
	note_other_keys(copier.catalog, merger->inputs->notes);
	embedder_set_provenance(embedder, catalog_provenance(copier.catalog));
	arena_free(&copier.arena);
	return ret;
}

int copy_revise(const struct merger *merger, struct copy_options options,
		struct pebt_writer *writer, const struct embedder *embedder, struct pebt_error *err)
{
	struct copier copier = { .merger = merger,
				 .catalog = &merger->inputs->catalog,
				 .options = options,
				 .writer = writer,
				 .has_gained = embedder_has_added(embedder) };
	int ret = 0;

	for (uint32_t number = 0; number < copier.catalog->recordings.count && ret == 0; number++)
		if (copier.has_gained &&
		    catalog_recording(copier.catalog, number)->flags & PEBT_RECORDING_REDACTED)
			ret = write_recording(&copier, number, err);
	arena_free(&copier.arena);
	return ret;
}

static int copy_whole(struct merger *merger, struct pebt_writer *writer, struct pebt_error *err)
{
	const struct embed_options options = { .level = EMBED_CODE, .uses_no_files = true };
	struct embedder *embedder = embedder_create(writer, &options);
	struct embed_totals embedded;
	int ret = embedder ? copy_merged(merger, (struct copy_options){ 0 }, writer, embedder, err)
			   : error_no_memory(err);

	if (ret == 0)
		ret = embedder_finish(embedder, &embedded, err);
	embedder_destroy(embedder);
	return ret < 0 ? ret : pebt_writer_finish(writer, err);
}

int copy_into_inputs(struct merger *merger, struct inputs *made, struct pebt_error *err)
{
	const struct pebt_writer_options options = { .size = sizeof(options),
						     .threads = made->settings.threads };
	struct pebt_writer *writer = NULL;
	struct output output;
	int ret = merger_open(merger, err);

	if (ret == 0)
		ret = inputs_begin_made(made, &output, err);
	if (ret == 0)
		ret = writer_adopt(&output, &options, &writer, err);
	if (ret == 0)
		ret = copy_whole(merger, writer, err);
	pebt_writer_close(writer);
	return ret;
}
