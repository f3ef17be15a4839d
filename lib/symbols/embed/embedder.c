/* SPDX-License-Identifier: MIT */
#include "symbols/embed/embedder.h"

#include "base/error.h"
#include "base/key_table.h"
#include "base/numbers.h"
#include "base/workers.h"
#include "model/loaded_objects.h"
#include "model/mappings.h"

enum {
	MISSING_OBJECTS_NAMED = 3,
	WORD_BITS = 64,
	RUN_WORDS = 8,
};

/* A set of offsets. They lie close together, so each has a bit. */
struct sampled_offsets {
	struct key_table runs; /* of offsets that share a cache line of `bits` */
	u64_array bits;
	uint64_t last_key, last_run;
	u64_array members;  /* in the order that they were added */
	size_t handed_over; /* how many were given to a round of gathering */
};

struct entry {
	struct job reading_ahead;
	const struct embedder *embedder;
	uint32_t number;
	struct sampled_offsets sampled[OFFSET_KIND_COUNT];
	known_branch_list known_branches; /* fixed from its first round on */
	bool was_in_round, was_read_ahead, is_held, has_layout, has_functions, has_code;
	struct contents bequeathed; /* what it inherits at its next round */

	/*
	 * While it is read ahead, or a round of gathering runs, only that thread may touch these.
	 */
	struct pebt_object object;
	struct jit_files jit;
	u64_array wanted[OFFSET_KIND_COUNT];
	bool searched, remarked, has_failed;
	bool has_added; /* something beyond what it inherited */
	struct binary binary;
	struct excerpt excerpt;
	struct contents inherited;
	uint64_t file_hash;
};

struct embedder {
	struct job job;
	struct pebt_writer *writer;
	struct embed_options options;
	struct location_watcher watcher;
	struct workers *workers, *readers;
	ARRAY(struct entry *) entries; /* by object; NULL for one that was never met */
	ARRAY(struct entry *) round;
	struct jit_registry jit_registry;
	struct loaded_objects loaded;
	struct embed_totals totals;
	struct provenance provenance;
	bool has_private, has_added, is_finishing;
	bool failed, round_failed; /* for lack of memory */
};

/* False when memory runs out. */
static bool add_offset(struct sampled_offsets *set, uint64_t number)
{
	uint64_t key[1] = { number / WORD_BITS / RUN_WORDS }, bit = UINT64_C(1)
								    << number % WORD_BITS;
	uint64_t *word;

	if (!set->bits.count || set->last_key != *key) {
		size_t run = key_table_add(&set->runs, &key);

		if (run == KEY_NONE || !array_extend(&set->bits, (run + 1) * RUN_WORDS))
			return false;
		set->last_key = *key;
		set->last_run = run;
	}
	word = &set->bits.items[set->last_run * RUN_WORDS + number / WORD_BITS % RUN_WORDS];
	if (*word & bit)
		return true;
	*word |= bit;
	return array_append(&set->members, number);
}

static struct entry *entry_of(struct embedder *embedder, uint32_t object)
{
	struct entry **entry = array_extend(&embedder->entries, object + 1)
				       ? &embedder->entries.items[object]
				       : NULL;

	if (entry && !*entry && (*entry = calloc(1, sizeof(**entry)))) {
		(*entry)->number = object;
		(*entry)->embedder = embedder;
		(*entry)->excerpt = (struct excerpt){ .binary = &(*entry)->binary,
						      .level = embedder->options.level };
	}
	embedder->failed |= !entry || !*entry;
	return entry ? *entry : NULL;
}

static void see(struct embedder *embedder, struct location location, enum offset_kind kind)
{
	struct entry *entry = location.object ? entry_of(embedder, location.object) : NULL;

	if (entry && !add_offset(&entry->sampled[kind], location.offset))
		embedder->failed = true;
}

static void see_address(void *embedder, struct location location)
{
	see(embedder, location, OFFSETS_OF_INSTRUCTIONS);
}

static void see_call(void *embedder, struct location location)
{
	see(embedder, location, OFFSETS_WITHIN_CALLS);
}

static void see_branch(void *context, struct location from, struct location to)
{
	struct embedder *embedder = context;
	struct entry *entry = from.object && to.object ? entry_of(embedder, from.object) : NULL;

	see_address(embedder, from);
	see_address(embedder, to);
	if (entry && !entry->was_in_round && !known_branches_are_enough(&entry->known_branches))
		embedder->failed |=
			!known_branches_offer(&entry->known_branches, from, to,
					      writer_object(embedder->writer, to.object));
}

static void see_access(void *context, const struct pebt_sample *sample)
{
	struct embedder *embedder = context;
	struct location data;

	if (!sample->data_address)
		return;
	embedder->failed |= !loaded_objects_add(&embedder->loaded, sample);
	data = loaded_objects_locate(&embedder->loaded, sample);
	data.offset = cache_line_at(data.offset).address;
	see(embedder, data, OFFSETS_OF_CACHE_LINES);
	see(embedder, location_of(sample->ip, sample->ip_mapping), OFFSETS_OF_ACCESSES);
}

static bool find_files(const struct embedder *embedder, struct entry *entry,
		       const known_branch_list *known_branches)
{
	struct provenance provenance = embedder->provenance;
	struct binary *binary = &entry->binary;
	bool ok;

	/* The process may have ended since, so its start time can no longer date its JIT map. */
	if (entry->has_added)
		provenance.began = 0;
	entry->searched = true;
	if (!entry->file_hash)
		entry->file_hash = entry->inherited.file_hash;
	ok = binary_find(binary, &entry->object, &embedder->options.search,
			 (struct evidence){ .file_hash = entry->file_hash,
					    .known_branches = known_branches,
					    .provenance = provenance,
					    .jit = entry->jit }) &&
	     binary_read(binary, &entry->object, &entry->inherited);
	if (binary->code.elf && !entry->object.build_id.size && !entry->file_hash)
		entry->file_hash = elf_file_hash(&binary->code);
	return ok;
}

static bool keep_wanted_inheritance(struct entry *entry)
{
	u64_array all = { 0 };
	bool ok = contents_sort(&entry->inherited);

	for (enum offset_kind kind = 0;
	     kind <= OFFSETS_WITHIN_CALLS && entry->inherited.symbols.count; kind++)
		ok = ok && array_append_all(&all, &entry->wanted[kind]);
	ok = ok && contents_keep_around(&entry->inherited, all.items, all.count) &&
	     contents_keep_data(&entry->inherited, &entry->wanted[OFFSETS_OF_CACHE_LINES],
				&entry->wanted[OFFSETS_OF_ACCESSES]);
	array_free(&all);
	return ok;
}

static bool has_names(const struct contents *contents)
{
	return contents->symbols.count || contents->variables.count || contents->fields.count;
}

static bool gather(const struct embedder *embedder, struct entry *entry)
{
	struct binary *binary = &entry->binary;
	struct contents *contents = &entry->excerpt.contents;
	bool is_jit = object_is_anonymous(&entry->object);
	/* Keep inherited JIT names: the map on disk may belong to another process by now. */
	bool is_settled =
		(is_jit && entry->inherited.symbols.count) || embedder->options.uses_no_files;
	bool ok;

	/* Later code may yet take the place of what was sampled, so until the end it only dates the
	 * files. */
	if (is_jit && !is_settled && !embedder->is_finishing) {
		ok = entry->has_added || find_files(embedder, entry, &entry->known_branches);
		entry->has_added |= has_names(&binary->contents);
		binary_close(binary);
		return ok;
	}
	if (is_jit || binary_was_overwritten(binary)) {
		binary_close(binary);
		entry->searched = false;
	}
	ok = keep_wanted_inheritance(entry) &&
	     (is_settled || entry->searched || find_files(embedder, entry, &entry->known_branches));
	for (enum offset_kind kind = 0; kind < OFFSET_KIND_COUNT; kind++) {
		ok = ok &&
		     (is_settled || excerpt_extend(&entry->excerpt, &entry->wanted[kind], kind));
		if (!is_jit)
			entry->wanted[kind].count = 0;
	}
	if (binary_was_overwritten(binary))
		contents_free(contents);
	entry->has_added |= has_names(contents);
	/* Each chunk repeats the segments, so that it is of use without the others. */
	contents->machine = binary->contents.machine;
	contents->file_hash = entry->file_hash;
	return ok && array_append_all(&contents->segments, &binary->contents.segments) &&
	       contents_absorb(contents, &entry->inherited) && contents_sort(contents);
}

static void run_round(struct job *job)
{
	struct embedder *embedder = (struct embedder *)job;

	for (size_t i = 0; i < embedder->round.count; i++)
		embedder->round_failed |= !gather(embedder, embedder->round.items[i]);
}

/* Gives whether the entry has anything to gather. */
static bool hand_over(struct embedder *embedder, struct entry *entry)
{
	size_t wanted = 0;

	for (enum offset_kind kind = 0; kind < OFFSET_KIND_COUNT; kind++) {
		struct sampled_offsets *sampled = &entry->sampled[kind];

		for (; sampled->handed_over < sampled->members.count; sampled->handed_over++)
			embedder->failed |= !array_append(
				&entry->wanted[kind], sampled->members.items[sampled->handed_over]);
		wanted += entry->wanted[kind].count;
	}
	embedder->failed |= !contents_absorb(&entry->inherited, &entry->bequeathed);
	entry->was_in_round |= wanted > 0;
	entry->object = *writer_object(embedder->writer, entry->number);
	entry->jit = jit_registry_files(&embedder->jit_registry, &entry->object);
	return wanted;
}

static void prepare_round(struct embedder *embedder)
{
	for (uint32_t object = 1; object < embedder->entries.count && !embedder->failed; object++) {
		struct entry *entry = embedder->entries.items[object];

		if (entry && hand_over(embedder, entry))
			embedder->failed |= !array_append(&embedder->round, entry);
	}
}

static int write_gathered(struct embedder *embedder, struct entry *entry, struct pebt_error *err)
{
	struct contents *contents = &entry->excerpt.contents;
	int ret = 0;

	if (entry->binary.remark && !entry->remarked) {
		note(embedder->options.notes, "%s", entry->binary.remark);
		entry->remarked = true;
	}
	if (has_names(contents) || (contents->segments.count && !entry->has_functions))
		ret = writer_add_contents(embedder->writer, entry->number, contents, err);
	entry->has_layout |= contents->segments.count > 0;
	entry->has_functions |= contents->symbols.count > 0;
	entry->has_code |= contents->code.count > 0;
	embedder->has_added |= entry->has_added;
	embedder->has_private |= entry->has_added && binary_is_private(&entry->binary);
	array_each (symbol, &contents->symbols)
		embedder->totals.has_reused_code |= jit_code_is_reused(&entry->binary.jit, symbol);
	embed_totals_add(&embedder->totals, contents);
	contents_free(contents);
	return ret;
}

static int write_round(struct embedder *embedder, struct pebt_error *err)
{
	int ret = embedder->failed || embedder->round_failed ? error_no_memory(err) : 0;

	for (size_t i = 0; i < embedder->round.count && ret == 0; i++)
		ret = write_gathered(embedder, embedder->round.items[i], err);
	embedder->round.count = 0;
	return ret;
}

struct embedder *embedder_create(struct pebt_writer *writer, const struct embed_options *options)
{
	struct embedder *embedder = calloc(1, sizeof(*embedder));
	struct timespec now;

	if (!embedder)
		return NULL;
	clock_gettime(CLOCK_REALTIME, &now);
	*embedder = (struct embedder){ .job.run = run_round,
				       .writer = writer,
				       .options = *options,
				       .provenance = { .began = ns_of(now), .ended = UINT64_MAX },
				       .watcher = { .see_address = see_address,
						    .see_call = see_call,
						    .see_branch = see_branch,
						    .see_access = see_access,
						    .context = embedder },
				       .workers = workers_create(1),
				       .readers = workers_create(1) };
	if (!embedder->workers || !embedder->readers) {
		workers_destroy(embedder->workers);
		workers_destroy(embedder->readers);
		free(embedder);
		return NULL;
	}
	if (options->level != EMBED_NONE)
		writer_watch(writer, &embedder->watcher);
	return embedder;
}

int embedder_hold(struct embedder *embedder, uint32_t object, struct elf_file *file,
		  struct pebt_error *err)
{
	struct entry *entry =
		embedder->options.level == EMBED_NONE ? NULL : entry_of(embedder, object);
	const struct pebt_object *named = writer_object(embedder->writer, object);
	struct contents layout = { .machine = file->machine };
	int ret;

	if (!entry || entry->is_held || entry->was_in_round) {
		elf_file_close(file);
		return 0;
	}
	entry->is_held = true;
	entry->binary = (struct binary){ .code = *file, .path = named->path };
	*file = (struct elf_file){ 0 };
	if (!named->build_id.size)
		layout.file_hash = entry->file_hash = elf_file_hash(&entry->binary.code);
	ret = elf_file_read_segments(&entry->binary.code, &layout)
		      ? writer_add_contents(embedder->writer, object, &layout, err)
		      : error_no_memory(err);
	contents_free(&layout);
	return ret;
}

int embedder_borrow(struct embedder *embedder, const struct embedder *lender,
		    struct pebt_error *err)
{
	size_t count = min_u64(embedder->entries.count, lender->entries.count);
	int ret = jit_registry_borrow(&embedder->jit_registry, &lender->jit_registry)
			  ? 0
			  : error_no_memory(err);

	embedder->provenance = lender->provenance;
	for (uint32_t object = 1; object < count && ret == 0; object++) {
		const struct entry *lent = lender->entries.items[object];
		struct elf_file file;

		if (embedder->entries.items[object] && lent && lent->is_held &&
		    elf_file_open_again(&file, &lent->binary.code))
			ret = embedder_hold(embedder, object, &file, err);
	}
	return ret;
}

/* The file is held, so no branch need vouch for it.  */
static void read_ahead(struct job *job)
{
	struct entry *entry = (struct entry *)job;

	if (!find_files(entry->embedder, entry, &(known_branch_list){ 0 }) ||
	    !binary_open_lines(&entry->binary))
		entry->has_failed = true;
}

void embedder_read_ahead(struct embedder *embedder, uint32_t object)
{
	struct entry *entry =
		object < embedder->entries.count ? embedder->entries.items[object] : NULL;

	if (!entry || !entry->is_held || entry->was_in_round || entry->was_read_ahead)
		return;
	entry->was_read_ahead = true;
	entry->object = *writer_object(embedder->writer, object);
	entry->reading_ahead.run = read_ahead;
	workers_submit(embedder->readers, &entry->reading_ahead);
}

/* Gives whether all reading ahead is over. */
static bool collect_readers(struct embedder *embedder, bool wait)
{
	for (struct job *job; (job = workers_collect(embedder->readers, wait));)
		embedder->failed |= ((struct entry *)job)->has_failed;
	return !workers_pending(embedder->readers);
}

const struct search_path *embedder_search_path(const struct embedder *embedder)
{
	return &embedder->options.search;
}

struct jit_registry *embedder_jit_registry(struct embedder *embedder)
{
	return &embedder->jit_registry;
}

bool embedder_inherit(struct embedder *embedder, uint32_t object, struct contents *contents)
{
	struct entry *entry = entry_of(embedder, object);

	if (embedder->options.level != EMBED_CODE)
		contents->code.count = 0;
	return entry && contents_absorb(&entry->bequeathed, contents);
}

void embedder_set_provenance(struct embedder *embedder, struct provenance provenance)
{
	embedder->provenance = provenance;
}

bool embedder_has_private(const struct embedder *embedder)
{
	return embedder->has_private;
}

bool embedder_has_added(const struct embedder *embedder)
{
	return embedder->has_added;
}

int embedder_update(struct embedder *embedder, struct pebt_error *err)
{
	int ret;

	if (!collect_readers(embedder, false) ||
	    (workers_pending(embedder->workers) && !workers_collect(embedder->workers, false)))
		return 0;
	ret = write_round(embedder, err);
	if (ret == 0)
		prepare_round(embedder);
	if (embedder->round.count)
		workers_submit(embedder->workers, &embedder->job);
	return ret;
}

static bool was_seen_with(const struct entry *entry, enum offset_kind kind)
{
	return entry->sampled[kind].members.count;
}

/* Of a file whose data alone was sampled, no function is wanted. */
static bool lacks_symbols(const struct entry *entry)
{
	return !entry->has_functions && !object_is_anonymous(&entry->object) &&
	       (!entry->has_layout || was_seen_with(entry, OFFSETS_OF_INSTRUCTIONS) ||
		was_seen_with(entry, OFFSETS_WITHIN_CALLS));
}

/* A mere caller's code is not wanted. Kernels and JIT compilers name theirs, but seldom give it. */
static bool lacks_code(const struct entry *entry)
{
	return entry->has_functions && !entry->has_code &&
	       was_seen_with(entry, OFFSETS_OF_INSTRUCTIONS) && !entry->object.anchor &&
	       *entry->object.path != '[';
}

static void note_missing(const struct embedder *embedder, bool (*lacks)(const struct entry *),
			 const char *what)
{
	struct arena arena = { 0 };
	const char *names = "";
	size_t missing = 0;

	for (uint32_t object = 1; object < embedder->entries.count && names; object++) {
		const struct entry *entry = embedder->entries.items[object];

		if (entry && entry->was_in_round && lacks(entry) &&
		    missing++ < MISSING_OBJECTS_NAMED)
			names = arena_printf(&arena, "%s%s%s", names, *names ? ", " : "",
					     path_file_name(entry->object.path));
	}
	if (names && missing > MISSING_OBJECTS_NAMED)
		names = arena_printf(&arena, "%s and %zu more", names,
				     missing - MISSING_OBJECTS_NAMED);
	if (names && missing)
		note(embedder->options.notes,
		     "found no %s for %s; `pebt embed --binary FILE` can add to the trace later",
		     what, names);
	arena_free(&arena);
}

int embedder_finish(struct embedder *embedder, struct embed_totals *totals, struct pebt_error *err)
{
	int ret = writer_end_records(embedder->writer, err);

	collect_readers(embedder, true);
	workers_collect(embedder->workers, true);
	if (ret == 0)
		ret = write_round(embedder, err);
	if (ret < 0)
		return ret;
	embedder->is_finishing = true;
	prepare_round(embedder);
	run_round(&embedder->job);
	ret = write_round(embedder, err);
	if (ret == 0 && !embedder->options.uses_no_files)
		note_missing(embedder, lacks_symbols, "symbols");
	if (ret == 0 && !embedder->options.uses_no_files && embedder->options.level == EMBED_CODE)
		note_missing(embedder, lacks_code, "code");
	*totals = embedder->totals;
	return ret;
}

void embedder_destroy(struct embedder *embedder)
{
	if (!embedder)
		return;
	collect_readers(embedder, true);
	workers_collect(embedder->workers, true);
	workers_destroy(embedder->readers);
	workers_destroy(embedder->workers);
	writer_watch(embedder->writer, NULL);
	for (size_t i = 0; i < embedder->entries.count; i++) {
		struct entry *entry = embedder->entries.items[i];

		if (!entry)
			continue;
		for (enum offset_kind kind = 0; kind < OFFSET_KIND_COUNT; kind++) {
			key_table_free(&entry->sampled[kind].runs);
			array_free(&entry->sampled[kind].bits);
			array_free(&entry->sampled[kind].members);
			array_free(&entry->wanted[kind]);
		}
		array_free(&entry->known_branches);
		excerpt_free(&entry->excerpt);
		contents_free(&entry->inherited);
		contents_free(&entry->bequeathed);
		binary_close(&entry->binary);
		free(entry);
	}
	array_free(&embedder->entries);
	array_free(&embedder->round);
	jit_registry_free(&embedder->jit_registry);
	loaded_objects_free(&embedder->loaded);
	free(embedder);
}
