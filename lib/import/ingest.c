/* SPDX-License-Identifier: MIT */
#include "import/ingest.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/error.h"
#include "base/numbers.h"
#include "model/mappings.h"
#include "model/samples.h"
#include "symbols/jit/jit_formats.h"
#include "symbols/unwind/unwind.h"

/* Caches the last mapping found, since most of a sample's addresses lie in the same one. */
struct resolver {
	const struct address_space *process, *kernel;
	uint64_t time;
	uint64_t low, size;
	const struct pebt_mapping *mapping;
};

void ingest_init(struct ingest *ingest, struct pebt_writer *writer, const struct notes *notes)
{
	*ingest = (struct ingest){ .writer = writer, .notes = notes };
	description_init(&ingest->description);
}

int ingest_publish(struct ingest *ingest, struct pebt_error *err)
{
	const struct pebt_recording *recording = description_view(&ingest->description);
	int ret = recording ? writer_put_recording(ingest->writer, recording, err)
			    : error_no_memory(err);

	if (ret < 0)
		return ret;
	ingest->started = true;
	ingest->recording = (uint32_t)ret;
	ingest->published_events = recording->event_count;
	ingest->published_regions = recording->region_count;
	return 0;
}

/* `time` is 0 for a record that has none. */
static int prepare(struct ingest *ingest, uint64_t time, struct pebt_error *err)
{
	struct pebt_recording *recording = &ingest->description.recording;
	bool sets_origin = time && !recording->time_origin && !ingest->is_fork;

	ingest->latest_time = max_u64(ingest->latest_time, time);
	if (sets_origin)
		recording->time_origin = time;
	if (sets_origin || !ingest->started ||
	    ingest->published_events != ingest->description.events.count ||
	    ingest->published_regions != ingest->description.regions.count)
		return ingest_publish(ingest, err);
	return 0;
}

static const struct piece *find_piece(const struct address_space *process,
				      const struct address_space *kernel, uint64_t address,
				      uint64_t time)
{
	const struct piece *piece =
		process && address ? address_space_find(process, address, time) : NULL;

	return piece || !kernel || !address ? piece : address_space_find(kernel, address, time);
}

static ALWAYS_INLINE const struct pebt_mapping *resolve(struct resolver *resolver, uint64_t address)
{
	if (UNLIKELY(address - resolver->low >= resolver->size)) {
		const struct piece *piece =
			find_piece(resolver->process, resolver->kernel, address, resolver->time);

		if (!piece)
			return NULL;
		resolver->low = max_u64(piece->low, 1);
		resolver->size = piece->high - resolver->low;
		resolver->mapping = &piece->mapping;
	}
	return resolver->mapping;
}

/* NULL if the program took it. */
static const char *kind_of_untaken(uint64_t flags)
{
	if ((flags >> SPECULATION_SHIFT) % SPECULATION_COUNT == SPECULATION_WRONG_PATH)
		return "branch entries that the CPU ran speculatively, on a wrong path";
	return flags & BRANCH_NOT_TAKEN ? "entries of branches that were not taken" : NULL;
}

/* The program ran straight on past such an entry, so its cycles belong to the next newer one. */
static void drop_untaken_branches(struct ingest *ingest, struct sample_draft *draft)
{
	struct pebt_branch *branches = draft->branches;
	uint64_t all_flags = 0;
	uint32_t kept = 0;

	for (uint32_t i = 0; i < draft->sample.branch_count; i++)
		all_flags |= branches[i].flags;
	if (!(all_flags & (BRANCH_NOT_TAKEN | SPECULATION_WRONG_PATH << SPECULATION_SHIFT)))
		return;
	for (uint32_t i = 0; i < draft->sample.branch_count; i++) {
		const char *kind = kind_of_untaken(branches[i].flags);
		uint64_t cycles = kept ? PEBT_BRANCH_CYCLES(branches[kept - 1].flags) : 0;

		if (!kind) {
			branches[kept++] = branches[i];
			continue;
		}
		description_omit(&ingest->description, kind, 1);
		if (cycles)
			branches[kept - 1].flags +=
				min_u64(PEBT_BRANCH_CYCLES(branches[i].flags), UINT16_MAX - cycles)
				<< PEBT_BRANCH_CYCLES_SHIFT;
	}
	draft->sample.branch_count = kept;
}

static void resolve_sample(const struct ingest *ingest, struct sample_draft *draft)
{
	const struct processes *processes = &ingest->processes;
	struct pebt_sample *sample = &draft->sample;
	struct resolver resolver = { .time = sample->has & PEBT_HAS_TIME ? sample->time
									 : UINT64_MAX };

	if (sample->has & PEBT_HAS_THREAD)
		sample->comm = processes_comm(processes, sample->tid, resolver.time);
	/* A guest's addresses mean nothing in the host's mappings. */
	if (sample->privilege < PEBT_PRIVILEGE_GUEST_KERNEL) {
		resolver.process = sample->has & PEBT_HAS_THREAD
					   ? processes_space(processes, sample->pid)
					   : NULL;
		if (!resolver.process && ingest->has_common_mappings)
			resolver.process = processes_space(processes, 0);
		resolver.kernel = &processes->kernel;
	}
	sample->ip_mapping = resolve(&resolver, sample->ip);
	for (struct pebt_branch *branch = draft->branches, *end = branch + sample->branch_count;
	     branch < end; branch++) {
		branch->to_mapping = resolve(&resolver, branch->to);
		branch->from_mapping = resolve(&resolver, branch->from);
	}
	for (struct pebt_frame *frame = draft->frames, *end = frame + sample->frame_count;
	     frame < end; frame++)
		frame->mapping = frame_is_placeless(frame->address)
					 ? NULL
					 : resolve(&resolver, frame->address);
	if (sample->has & PEBT_HAS_DATA_ADDRESS)
		sample->data_mapping = resolve(&resolver, sample->data_address);
}

void ingest_resolve(struct ingest *ingest, struct sample_draft *draft)
{
	drop_untaken_branches(ingest, draft);
	resolve_sample(ingest, draft);
}

int ingest_expect_sample(struct ingest *ingest, uint64_t time, struct pebt_error *err)
{
	ingest->latest_sample_time = max_u64(ingest->latest_sample_time, time);
	return prepare(ingest, time, err);
}

int ingest_resolved_sample(struct ingest *ingest, struct pebt_sample *sample,
			   struct pebt_error *err)
{
	int ret = ingest_expect_sample(ingest, sample->time, err);

	if (ret < 0)
		return ret;
	sample->recording = ingest->recording;
	return writer_put_sample(ingest->writer, sample, err);
}

static bool unwind_sample(struct ingest *ingest, struct sample_draft *draft)
{
	const struct pebt_sample *sample = &draft->sample;
	struct frame_rules *rules = &ingest->frame_rules;

	rules->writer = ingest->writer;
	if (!ingest->chain_gaps.chains)
		provenance_add(&rules->provenance, &ingest->description.recording, sample->time,
			       ingest->file_time);
	return unwind(rules, processes_space(&ingest->processes, sample->pid), draft,
		      &ingest->chain_gaps);
}

int ingest_sample(struct ingest *ingest, struct sample_draft *draft, struct pebt_error *err)
{
	if (ingest->depth && draft->sample.branch_count > ingest->depth)
		draft->sample.branch_count = ingest->depth;
	if (draft->user_stack.data && !unwind_sample(ingest, draft))
		return error_no_memory(err);
	drop_untaken_branches(ingest, draft);
	if (draft->sample.branch_count && writer_keeping(ingest->writer) == KEEP_NEWEST_BRANCHES &&
	    !(ingest->description.events.items[draft->sample.event]->branch_filter &
	      BRANCH_FILTER_CALL_STACK))
		draft->sample.branch_count = 1;
	resolve_sample(ingest, draft);
	return ingest_resolved_sample(ingest, &draft->sample, err);
}

static bool follow_mapping(struct ingest *ingest, const struct sideband_draft *draft, uint64_t time)
{
	struct pebt_mapping mapping = mapping_from_draft(draft);
	bool is_executable = draft->record.protection & PROTECTION_EXECUTE;
	bool had_attributed = ingest->processes.has_attributed;

	if (!processes_map(&ingest->processes, draft->record.pid, &mapping, is_executable, time) ||
	    (ingest->has_common_mappings && is_executable &&
	     !processes_map(&ingest->processes, 0, &mapping, true, time)))
		return false;
	if (!had_attributed && ingest->processes.has_attributed)
		note(ingest->notes,
		     "process %d has anonymous huge pages amid a file's text; they are attributed "
		     "to that file",
		     draft->record.pid);
	return true;
}

static bool follow_jit(const struct ingest *ingest, const struct sideband_draft *map)
{
	struct jit_registry *registry = embedder_jit_registry(ingest->embedder);
	struct jit_files *files = jitdump_pid(map->object.path)
					  ? jit_registry_entry(registry, map->record.pid)
					  : NULL;

	if (files)
		files->dump = arena_string(&registry->arena, map->object.path);
	if (ingest->hold_jit_files && (files || map->object.anchor))
		ingest->hold_jit_files(map, registry);
	return !registry->arena.failed;
}

/* The embedder reads its file on another thread, so unwinding needs one of its own. */
static int hold_file(struct ingest *ingest, const struct sideband_draft *map, uint32_t object,
		     struct elf_file *file, struct pebt_error *err)
{
	struct elf_file second = { 0 };

	if (ingest->expects_stacks && frame_rules_lack_file(&ingest->frame_rules, object))
		ingest->open_mapped(map, &second);
	ingest->frame_rules.search = embedder_search_path(ingest->embedder);
	if (second.elf && !frame_rules_hold(&ingest->frame_rules, object, &second))
		return error_no_memory(err);
	return embedder_hold(ingest->embedder, object, file, err);
}

/* Gives the number of a mapping's object, and sets its anchor if it is generated code. */
static int add_object(struct ingest *ingest, struct sideband_draft *map, struct pebt_error *err)
{
	bool is_user_code = map->record.protection & PROTECTION_EXECUTE &&
			    !(map->record.flags & (PEBT_SIDEBAND_KERNEL | PEBT_SIDEBAND_GUEST));
	struct pebt_object object = map->object;
	struct elf_file file = { 0 };
	int number, ret = 0;

	if (is_user_code && ingest->open_mapped && !path_is_anonymous(object.path))
		ingest->open_mapped(map, &file);
	if (!object.build_id.size)
		object.build_id = file.build_id;
	/* Two processes may generate different code at one address. */
	if (is_user_code &&
	    (path_is_anonymous(object.path) ||
	     (path_is_shared_memory(object.path) && !file.elf && !object.build_id.size))) {
		snprintf(ingest->anchor, sizeof(ingest->anchor), "%" PRId32, map->record.pid);
		object.anchor = map->object.anchor = ingest->anchor;
	}
	number = writer_add_variant(ingest->writer, &object, object.build_id.size ? 0 : file.stamp,
				    err);
	if (number > 0 && file.elf)
		ret = hold_file(ingest, map, (uint32_t)number, &file, err);
	else if (is_user_code && ingest->embedder && !follow_jit(ingest, map))
		ret = error_no_memory(err);
	elf_file_close(&file);
	return ret < 0 ? ret : number;
}

int ingest_numbered_sideband(struct ingest *ingest, const struct sideband_draft *draft,
			     uint64_t time, struct pebt_error *err)
{
	const struct pebt_sideband *record = &draft->record;

	if (!(record->flags & PEBT_SIDEBAND_GUEST) &&
	    !(record->type == PEBT_MAP ? follow_mapping(ingest, draft, time)
				       : processes_follow(&ingest->processes, record, time)))
		return error_no_memory(err);
	return ingest->divert_sideband ? ingest->divert_sideband(ingest->context, draft, time, err)
				       : pebt_writer_add_sideband(ingest->writer, record, err);
}

int ingest_sideband(struct ingest *ingest, struct sideband_draft *draft, struct pebt_error *err)
{
	struct pebt_sideband *record = &draft->record;
	uint64_t time = record->has & PEBT_HAS_TIME ? record->time : 0;
	int ret = prepare(ingest, time, err);

	if (ret == 0 && record->type == PEBT_MAP)
		ret = add_object(ingest, draft, err);
	if (ret < 0)
		return ret;
	record->object = (uint32_t)ret;
	record->recording = ingest->recording;
	if (record->type == PEBT_LOST)
		ingest->lost = saturating_add(ingest->lost, record->count);
	if (record->type == PEBT_LOST_SAMPLES)
		ingest->undelivered = saturating_add(ingest->undelivered, record->count);
	ingest->throttles += record->type == PEBT_THROTTLE;
	return ingest_numbered_sideband(ingest, draft, time ? time : ingest->latest_time, err);
}

int ingest_contents(struct ingest *ingest, uint32_t object, const struct contents *contents,
		    struct pebt_error *err)
{
	struct contents copy = { 0 };
	bool ok;

	if (!ingest->embedder)
		return writer_add_contents(ingest->writer, object, contents, err);
	ok = contents_copy(&copy, contents) && embedder_inherit(ingest->embedder, object, &copy);
	contents_free(&copy);
	return ok ? 0 : error_no_memory(err);
}

struct ingest ingest_fork(const struct ingest *whole, struct pebt_writer *writer,
			  struct processes *processes)
{
	const struct ingest fork = { .writer = writer,
				     .description = description_borrow(&whole->description),
				     .processes = *processes,
				     .is_fork = true,
				     .started = true,
				     .recording = whole->recording,
				     .published_events = whole->description.events.count };

	*processes = (struct processes){ 0 };
	return fork;
}

void ingest_end_fork(struct ingest *fork, struct description *omissions)
{
	description_take_omissions(omissions, &fork->description);
	fork->description = (struct description){ 0 };
	ingest_free(fork);
}

void ingest_free(struct ingest *ingest)
{
	frame_rules_free(&ingest->frame_rules);
	chain_gaps_free(&ingest->chain_gaps);
	description_free(&ingest->description);
	processes_free(&ingest->processes);
}
