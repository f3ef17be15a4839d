/* SPDX-License-Identifier: MIT */
#include "query/reused_code.h"

#include <sys/stat.h>

#include "base/error.h"
#include "model/mappings.h"
#include "query/merge/copy.h"
#include "query/query.h"
#include "symbols/jit/jit_clock.h"
#include "symbols/jit/jit_formats.h"

/* The generated code of one object. It is empty unless times can tell some of it apart. */
struct generated {
	struct binary binary;
	struct jit_clock clock;
	bool has_placed;
};

struct separation {
	const struct catalog *catalog;
	ARRAY(struct generated) objects;
	u32_array reusing; /* the numbers of those that are not empty */
	uint32_t objects_copied;
	struct key_table mapping_keys;
	ARRAY(const struct pebt_mapping *) mappings;
	struct pebt_sample sample;
	ARRAY(struct pebt_branch) branches;
	ARRAY(struct pebt_frame) frames;
	struct arena arena; /* it stands for all lack of memory */
};

static bool has_generations(const struct jit_code *code)
{
	array_each (load, &code->loads)
		if (jit_load_displacement(load))
			return true;
	return false;
}

static bool read_dumps(struct separation *separation, const struct search_path *search)
{
	const struct catalog *catalog = separation->catalog;
	struct jit_registry registry = { 0 };
	bool ok = array_reset(&separation->objects, catalog->objects.count + 1);

	for (uint32_t number = 1; number <= catalog->objects.count; number++)
		jit_registry_offer(&registry, catalog_object(catalog, number)->path);
	for (uint32_t number = 1; ok && number <= catalog->objects.count; number++) {
		const struct pebt_object *object = catalog_object(catalog, number);
		struct evidence evidence = { .provenance = catalog_provenance(catalog),
					     .jit = jit_registry_files(&registry, object) };
		struct binary *binary = &separation->objects.items[number].binary;

		if (!evidence.jit.dump || !object_is_anonymous(object))
			continue;
		ok = binary_find(binary, object, search, evidence);
		if (ok && has_generations(&binary->jit))
			ok = array_append(&separation->reusing, number);
		else
			binary_close(binary);
	}
	ok = ok && !registry.arena.failed;
	jit_registry_free(&registry);
	return ok;
}

/* The step source has CLOCK_MONOTONIC, and sees a mapping only some time after it was made. */
static void see_recording(void *context, struct pebt_recording *recording)
{
	struct separation *separation = context;

	array_each (object, &separation->objects)
		object->clock.is_shared =
			recording->source && strcmp(recording->source, "step") == 0;
}

/* The embedder keeps only what was sampled. */
static void add_generations(void *context, struct pebt_object *object, struct contents *contents)
{
	struct separation *separation = context;
	struct contents *all =
		&separation->objects.items[++separation->objects_copied].binary.contents;

	(void)object;
	array_filter(symbol, &all->symbols, symbol->span.address >> GENERATION_SHIFT);
	array_filter(line, &all->lines, line->span.address >> GENERATION_SHIFT);
	array_filter(code, &all->code, code->span.address >> GENERATION_SHIFT);
	separation->arena.failed |= all->symbols.count && !contents_absorb(contents, all);
}

static void see_sideband(struct separation *separation, const struct pebt_sideband *record)
{
	int32_t pid =
		record->type == PEBT_MAP && record->has & PEBT_HAS_TIME
			? jitdump_pid(catalog_object(separation->catalog, record->object)->path)
			: 0;

	for (size_t i = 0; pid && i < separation->reusing.count; i++) {
		uint32_t number = separation->reusing.items[i];
		struct generated *object = &separation->objects.items[number];

		if (strtol(catalog_object(separation->catalog, number)->anchor, NULL, 10) == pid)
			jit_clock_see_mapping(&object->clock, &object->binary.jit, record->time);
	}
}

static const struct pebt_mapping *
displaced(struct separation *separation, const struct pebt_mapping *mapping, uint64_t displacement)
{
	struct pebt_mapping copy = *mapping;
	const uint64_t key[] = { mapping->object, mapping->start, mapping->length, displacement };
	uint32_t number = key_table_add(&separation->mapping_keys, &key);

	copy.offset = copy.start + displacement;
	if (number == separation->mappings.count)
		separation->arena.failed |= !array_append(
			&separation->mappings, arena_copy(&separation->arena, &copy, sizeof(copy)));
	separation->arena.failed |= number == KEY_NONE;
	return separation->arena.failed ? mapping : separation->mappings.items[number];
}

static void place(struct separation *separation, uint64_t address,
		  const struct pebt_mapping **mapping)
{
	struct generated *object;
	const struct jit_load *load;

	if (!*mapping || !((*mapping)->flags & PEBT_MAPPING_ANONYMOUS) ||
	    (*mapping)->offset != (*mapping)->start)
		return;
	object = &separation->objects.items[(*mapping)->object];
	load = jit_clock_find(&object->clock, &object->binary.jit, address,
			      separation->sample.time);
	if (!load || !jit_load_displacement(load))
		return;
	object->has_placed = true;
	*mapping = displaced(separation, *mapping, jit_load_displacement(load));
}

static void place_sample(struct separation *separation, struct pebt_sample *sample)
{
	bool is_return_address = false;

	if (sample->has & PEBT_HAS_IP)
		place(separation, sample->ip, &sample->ip_mapping);
	for (uint32_t i = 0; i < sample->branch_count; i++) {
		struct pebt_branch *branch = &separation->branches.items[i];

		*branch = sample->branches[i];
		place(separation, branch->from, &branch->from_mapping);
		place(separation, branch->to, &branch->to_mapping);
	}
	for (uint32_t i = 0; i < sample->frame_count; i++) {
		struct pebt_frame *frame = &separation->frames.items[i];

		*frame = sample->frames[i];
		place(separation, frame->address - is_return_address, &frame->mapping);
		is_return_address = frame->address < FIRST_CONTEXT_MARKER;
	}
	sample->branches = separation->branches.items;
	sample->frames = separation->frames.items;
}

static bool edit_record(void *context, struct pebt_record *record)
{
	struct separation *separation = context;
	const struct pebt_sample *sample = record->sample;

	if (record->sideband)
		see_sideband(separation, record->sideband);
	if (!sample || !(sample->has & PEBT_HAS_TIME))
		return true;
	separation->arena.failed |= !array_extend(&separation->branches, sample->branch_count) ||
				    !array_extend(&separation->frames, sample->frame_count);
	if (separation->arena.failed)
		return true;
	separation->sample = *sample;
	place_sample(separation, &separation->sample);
	record->sample = &separation->sample;
	return true;
}

static bool has_failed(const void *context)
{
	return ((const struct separation *)context)->arena.failed;
}

/* A clock that proves wrong late may have misplaced earlier samples. */
static bool has_placed_soundly(const struct separation *separation)
{
	array_each (object, &separation->objects)
		if (object->clock.is_contradicted && object->has_placed)
			return false;
	return separation->mappings.count;
}

/* Gives 1 if it placed any sample, and has then finished the writer. */
static int copy_separated(struct separation *separation, struct merger *merger,
			  enum embed_level level, struct pebt_writer *writer,
			  struct embed_totals *totals, struct pebt_error *err)
{
	const struct rewriter rewriter = { .recording = see_recording,
					   .object = add_generations,
					   .record = edit_record,
					   .has_failed = has_failed,
					   .context = separation };
	struct embedder *embedder = embedder_create(
		writer, &(struct embed_options){ .level = level, .uses_no_files = true });
	int ret = embedder ? copy_merged(merger, (struct copy_options){ .rewriter = &rewriter },
					 writer, embedder, err)
			   : error_no_memory(err);

	if (ret == 0 && has_placed_soundly(separation))
		ret = embedder_finish(embedder, totals, err);
	embedder_destroy(embedder);
	if (ret == 0 && has_placed_soundly(separation))
		ret = pebt_writer_finish(writer, err);
	return ret < 0 ? ret : has_placed_soundly(separation);
}

static int open_replacement(const char *path, const struct separation *separation,
			    const struct pebt_writer_options *options, struct pebt_writer **writer,
			    struct pebt_error *err)
{
	struct output output;
	bool is_private = false;
	int ret = output_open(&output, path, err);

	if (ret < 0)
		return ret;
	array_each (object, &separation->objects)
		is_private |= binary_is_private(&object->binary);
	if (!is_private)
		output_share(&output, output_mode_allowed_by(&output, path));
	return writer_adopt(&output, options, writer, err);
}

static void separation_free(struct separation *separation)
{
	array_each (object, &separation->objects)
		binary_close(&object->binary);
	array_free(&separation->objects);
	array_free(&separation->reusing);
	key_table_free(&separation->mapping_keys);
	array_free(&separation->mappings);
	array_free(&separation->branches);
	array_free(&separation->frames);
	arena_free(&separation->arena);
}

static bool is_regular_file(const char *path)
{
	struct stat status;

	return strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

void reused_code_separate(const char *path, const struct pebt_writer_options *writer_options,
			  const struct embed_options *embed_options, struct pebt_writer **writer,
			  struct embed_totals *totals)
{
	const struct pebt_query_options options = { .size = sizeof(options),
						    .threads = writer_options->threads };
	struct separation separation = { 0 };
	struct pebt_writer *replacement = NULL;
	struct embed_totals new_totals;
	struct merger merger = { 0 };
	struct pebt_query *query;
	struct pebt_error err;
	int ret;

	if (!totals->has_reused_code || embed_options->uses_no_files || !is_regular_file(path))
		return;
	ret = pebt_query_open(&path, 1, &options, &query, &err);
	if (ret == 0)
		ret = query_open_merger(query, &merger, &err);
	separation.catalog = ret == 0 ? query_catalog(query) : NULL;
	/* In a merge, one pid may be several processes. */
	if (ret == 0 && separation.catalog->recordings.count == 1 &&
	    !read_dumps(&separation, &embed_options->search))
		ret = error_no_memory(&err);
	if (ret == 0 && separation.reusing.count)
		ret = open_replacement(path, &separation, writer_options, &replacement, &err);
	if (ret == 0 && replacement)
		ret = copy_separated(&separation, &merger, embed_options->level, replacement,
				     &new_totals, &err);
	if (ret < 0)
		note(embed_options->notes, "the code in reused memory is not told apart: %s",
		     err.text);
	pebt_writer_close(ret > 0 ? *writer : replacement);
	if (ret > 0) {
		*writer = replacement;
		*totals = new_totals;
	}
	merger_close(&merger);
	pebt_query_close(query);
	separation_free(&separation);
}
