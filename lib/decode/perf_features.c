/* SPDX-License-Identifier: MIT */
#include "decode/perf_features.h"

#include "model/cpu_models.h"
#include "model/draft.h"
#include "model/events.h"
#include "model/object_list.h"
#include "model/span.h"

enum {
	MAX_CORE_TYPES = 16,
	MAX_TEXT_SIZE = 1 << 12,
};

/* A size, and a string padded to it. */
static const char *read_string(struct cursor *bytes)
{
	struct cursor text = cursor_slice(bytes, cursor_u32(bytes, "string size"), "string");

	if (text.size && !memchr(text.data, 0, text.size))
		cursor_reject(bytes, "string", "has no closing NUL byte");
	return cursor_string(&text, "string");
}

static const char *keep(struct perf_features *features, const char *text)
{
	return *text ? arena_copy(&features->description->arena, text, strnlen(text, MAX_TEXT_SIZE))
		     : NULL;
}

/* The kernel calls every vdso the same, but perf lists that of 32-bit processes apart. */
#define NARROW_VDSO_PATH "[vdso32]"

static void add_build_id(struct perf_features *features, const char *path, struct pebt_bytes id)
{
	struct arena *arena = &features->description->arena;
	uint32_t row = string_table_add(&features->build_id_paths, path);

	id.data = arena_copy(arena, id.data, id.size);
	if (row < features->build_ids.count) {
		if (id.data && !build_ids_match(features->build_ids.items[row], id))
			features->build_ids.items[row].size = 0;
	} else if (row == KEY_NONE || !array_append(&features->build_ids, id)) {
		arena->failed = true;
	}
}

static void read_build_id(struct perf_features *features, struct perf_record *record)
{
	unsigned privilege = record->misc & MISC_PRIVILEGE_MASK;
	struct cursor *bytes = &record->bytes;
	struct pebt_bytes id;
	const char *path;

	cursor_u32(bytes, "pid");
	id.data = cursor_bytes(bytes, PERF_BUILD_ID_SIZE, "build-id");
	id.size = cursor_u32(bytes, "build-id size") & 0xff;
	path = cursor_string(bytes, "path");
	if (!(record->misc & MISC_BUILD_ID_SIZE) || id.size > PERF_BUILD_ID_SIZE)
		id.size = PERF_BUILD_ID_SIZE;
	if (!cursor_ok(bytes) || privilege >= PEBT_PRIVILEGE_GUEST_KERNEL)
		return;
	/* Where perf found a vmlinux, it lists the kernel under that path. */
	if (privilege == PEBT_PRIVILEGE_KERNEL && *path != '[' && !strstr(path, ".ko"))
		add_build_id(features, KERNEL_PATH, id);
	add_build_id(features, strcmp(path, "[vdsox32]") == 0 ? NARROW_VDSO_PATH : path, id);
}

static void read_build_ids(struct perf_features *features, struct cursor *bytes)
{
	while (cursor_left(bytes)) {
		struct cursor rest = cursor_over(bytes->data + bytes->position, cursor_left(bytes));
		struct perf_record record = perf_record_at(rest);

		if (record.size < RECORD_HEADER_SIZE)
			cursor_reject(bytes, "entry", "is too small");
		if (cursor_bytes(bytes, record.size, "entry") && cursor_ok(bytes))
			read_build_id(features, &record);
		if (!cursor_ok(&record.bytes))
			cursor_reject(bytes, "entry", "is malformed");
	}
}

static void read_hostname(struct perf_features *features, struct cursor *bytes)
{
	features->description->recording.host = keep(features, read_string(bytes));
}

static void read_os_release(struct perf_features *features, struct cursor *bytes)
{
	features->description->recording.kernel = keep(features, read_string(bytes));
}

static void read_version(struct perf_features *features, struct cursor *bytes)
{
	const char *version = keep(features, read_string(bytes));

	if (version)
		features->description->recording.tool =
			arena_printf(&features->description->arena, "perf %s", version);
}

static void read_architecture(struct perf_features *features, struct cursor *bytes)
{
	features->description->cpu.architecture = keep(features, read_string(bytes));
}

static void read_cpu_count(struct perf_features *features, struct cursor *bytes)
{
	uint32_t available = cursor_u32(bytes, "CPUs available");
	uint32_t online = cursor_u32(bytes, "CPUs online");

	/* Old versions of perf swap the two counts. */
	if (cursor_ok(bytes))
		features->description->cpu.count = fact_read(min_u64(available, online));
}

static void read_cpu_brand(struct perf_features *features, struct cursor *bytes)
{
	features->description->cpu.brand = keep(features, read_string(bytes));
}

static void read_cpu_id(struct perf_features *features, struct cursor *bytes)
{
	description_set_cpu_id(features->description, word_of(read_string(bytes)));
}

static void read_command(struct perf_features *features, struct cursor *bytes)
{
	ARRAY(const char *) words = { 0 };

	for (uint32_t left = cursor_u32(bytes, "word count"); left && cursor_ok(bytes); left--)
		features->description->arena.failed |= !array_append(&words, read_string(bytes));
	if (cursor_ok(bytes))
		description_set_command(features->description, words.items, words.count);
	array_free(&words);
}

static void name_event(struct perf_features *features, uint32_t event, const char *name)
{
	if (event < features->description->events.count && *name)
		features->description->events.items[event]->name = keep(features, name);
}

static void read_event_names(struct perf_features *features, struct cursor *bytes)
{
	uint32_t count = cursor_u32(bytes, "event count");
	uint32_t attr_size = cursor_u32(bytes, "attribute size");

	for (uint32_t i = 0;
	     i < count && cursor_bytes(bytes, attr_size, "attributes") && cursor_ok(bytes); i++) {
		uint64_t id_count = cursor_u32(bytes, "id count");
		const char *name = read_string(bytes);
		struct cursor ids = cursor_slice(bytes, id_count * sizeof(uint64_t), "ids");

		if (cursor_ok(bytes))
			name_event(features,
				   id_count ? perf_events_find(features->events,
							       cursor_u64(&ids, "id"))
					    : i,
				   name);
	}
}

static void read_pmu_names(struct perf_features *features, struct cursor *bytes)
{
	for (uint32_t left = cursor_u32(bytes, "PMU count"); left && cursor_ok(bytes); left--) {
		struct pmu_name pmu = { .type = cursor_u32(bytes, "PMU type") };

		pmu.name = read_string(bytes);
		if (strncmp(pmu.name, "cpu_", strlen("cpu_")) != 0 ||
		    features->pmus.count == MAX_CORE_TYPES)
			continue;
		pmu.name = keep(features, pmu.name);
		features->description->arena.failed |=
			!pmu.name || !array_append(&features->pmus, pmu);
	}
}

static void read_groups(struct perf_features *features, struct cursor *bytes)
{
	for (uint32_t left = cursor_u32(bytes, "group count"); left && cursor_ok(bytes); left--) {
		uint64_t leader, end;

		read_string(bytes);
		leader = cursor_u32(bytes, "leader");
		end = leader + cursor_u32(bytes, "member count");
		if (end > features->description->events.count)
			cursor_reject(bytes, "group", "names no event");
		for (uint64_t event = leader; event < end && cursor_ok(bytes); event++)
			features->description->events.items[event]->group = (uint32_t)leader + 1;
	}
}

static struct pebt_fact read_lbr_depth(struct cursor *bytes)
{
	struct pebt_fact depth = { 0 };

	for (uint32_t left = cursor_u32(bytes, "capability count"); left && cursor_ok(bytes);
	     left--) {
		const char *name = read_string(bytes);
		const char *value = read_string(bytes);

		if (cursor_ok(bytes) && strcmp(name, "branches") == 0)
			depth = fact_read(strtoull(value, NULL, 10));
	}
	return depth;
}

static void read_cpu_capabilities(struct perf_features *features, struct cursor *bytes)
{
	features->description->cpu.lbr_depth = read_lbr_depth(bytes);
}

static void read_clocks(struct perf_features *features, struct cursor *bytes)
{
	cursor_u64(bytes, "version and clock id");
	features->wall_time = cursor_u64(bytes, "wall-clock time");
	features->clock_time = cursor_u64(bytes, "sample-clock time");
}

static struct pebt_core_type *core_type(struct perf_features *features, const char *name)
{
	if (!*name || features->description->core_types.count >= MAX_CORE_TYPES)
		return NULL;
	return description_core_type(features->description, name);
}

static void read_core_types(struct perf_features *features, struct cursor *bytes)
{
	for (uint32_t left = cursor_u32(bytes, "core type count"); left && cursor_ok(bytes);
	     left--) {
		struct pebt_core_type *type = core_type(features, read_string(bytes));
		const char *cpus = read_string(bytes);

		if (type)
			type->cpus = keep(features, cpus);
	}
}

static void read_pmu_capabilities(struct perf_features *features, struct cursor *bytes)
{
	for (uint32_t left = cursor_u32(bytes, "PMU count"); left && cursor_ok(bytes); left--) {
		struct pebt_fact depth = read_lbr_depth(bytes);
		const char *name = read_string(bytes);
		struct pebt_core_type *type = depth.origin ? core_type(features, name) : NULL;

		if (type)
			type->lbr_depth = depth;
	}
}

static void read_cache_line_size(struct perf_features *features, struct cursor *bytes)
{
	uint32_t size = cursor_u32(bytes, "cache line size");

	if (size && size != cache_line_at(0).size)
		description_omit(features->description,
				 "sizes of a cache line other than the 64 bytes that are assumed",
				 1);
}

/* Those that it passes over, up to the last, hold nothing that a trace has a use for. */
static void (*const readers[])(struct perf_features *, struct cursor *) = {
	[FEATURE_BUILD_ID] = read_build_ids,
	[FEATURE_HOSTNAME] = read_hostname,
	[FEATURE_OS_RELEASE] = read_os_release,
	[FEATURE_VERSION] = read_version,
	[FEATURE_ARCHITECTURE] = read_architecture,
	[FEATURE_CPU_COUNT] = read_cpu_count,
	[FEATURE_CPU_BRAND] = read_cpu_brand,
	[FEATURE_CPU_ID] = read_cpu_id,
	[FEATURE_COMMAND] = read_command,
	[FEATURE_EVENT_NAMES] = read_event_names,
	[FEATURE_PMU_NAMES] = read_pmu_names,
	[FEATURE_GROUPS] = read_groups,
	[FEATURE_CPU_CAPABILITIES] = read_cpu_capabilities,
	[FEATURE_CLOCKS] = read_clocks,
	[FEATURE_CORE_TYPES] = read_core_types,
	[FEATURE_PMU_CAPABILITIES] = read_pmu_capabilities,
	[FEATURE_CACHE_LINE_SIZE] = read_cache_line_size,
};

bool perf_feature_is_wanted(struct perf_features *features, uint64_t feature)
{
	if (feature < COUNT_OF(readers))
		return readers[feature];
	description_omit(features->description, "header sections of unknown kinds", 1);
	return false;
}

void perf_feature_decode(struct perf_features *features, uint64_t feature, struct cursor bytes)
{
	/* perf leaves a section empty when it had nothing to put there. */
	if (cursor_left(&bytes))
		readers[feature](features, &bytes);
	if (!cursor_ok(&bytes))
		description_omit(features->description, "malformed header sections", 1);
}

static void read_feature_record(struct perf_features *features, struct cursor *bytes)
{
	uint64_t feature = cursor_u64(bytes, "feature");
	bool ends_header = feature >= FEATURE_END_OF_PIPE_HEADER && !cursor_left(bytes);

	if (cursor_ok(bytes) && !ends_header && perf_feature_is_wanted(features, feature))
		perf_feature_decode(features, feature, *bytes);
}

static void read_event_update(struct perf_features *features, struct cursor *bytes)
{
	uint64_t kind = cursor_u64(bytes, "kind of update");
	uint64_t id = cursor_u64(bytes, "event id");

	if (kind == EVENT_UPDATE_NAME)
		name_event(features, perf_events_find(features->events, id),
			   cursor_string(bytes, "name"));
}

static void read_time_conversion(struct pebt_cpu *cpu, struct cursor *bytes)
{
	uint64_t shift = cursor_u64(bytes, "shift");
	uint64_t multiplier = cursor_u64(bytes, "multiplier");
	uint64_t zero = cursor_u64(bytes, "zero");

	if (!multiplier || !cursor_ok(bytes))
		return;
	cpu->tsc_shift = fact_read(shift);
	cpu->tsc_mult = fact_read(multiplier);
	cpu->tsc_zero = fact_read(zero);
}

void perf_feature_record_decode(struct perf_features *features, struct perf_record *record)
{
	switch (record->type) {
	case RECORD_FEATURE:
		read_feature_record(features, &record->bytes);
		break;
	case RECORD_BUILD_ID:
		read_build_id(features, record);
		break;
	case RECORD_EVENT_UPDATE:
		read_event_update(features, &record->bytes);
		break;
	case RECORD_TIME_CONV:
		read_time_conversion(&features->description->cpu, &record->bytes);
		break;
	default:
		break;
	}
	if (!cursor_ok(&record->bytes))
		description_omit(features->description, "malformed header sections", 1);
}

static struct pebt_bytes listed_build_id(const struct perf_features *features, const char *path)
{
	uint32_t row = string_table_find(&features->build_id_paths, path);

	return row < features->build_ids.count ? features->build_ids.items[row]
					       : (struct pebt_bytes){ 0 };
}

struct pebt_bytes perf_features_build_id(const struct perf_features *features, const char *path)
{
	if (!features->has_narrow_vdso || strcmp(path, VDSO_PATH) != 0)
		return listed_build_id(features, path);
	return features->has_own_vdso ? (struct pebt_bytes){ 0 }
				      : listed_build_id(features, NARROW_VDSO_PATH);
}

struct pebt_bytes perf_features_mapped_build_id(struct perf_features *features, const char *path,
						uint64_t start)
{
	const char *architecture = features->description->cpu.architecture;
	bool is_narrow;

	if (strcmp(path, VDSO_PATH) != 0)
		return listed_build_id(features, path);
	is_narrow = start <= UINT32_MAX && ((architecture && strstr(architecture, "64")) ||
					    listed_build_id(features, NARROW_VDSO_PATH).size);
	features->has_narrow_vdso |= is_narrow;
	features->has_own_vdso |= !is_narrow;
	return listed_build_id(features, is_narrow ? NARROW_VDSO_PATH : path);
}

static const char *core_type_of(const struct perf_features *features,
				const struct pebt_event *event)
{
	bool generic = event->type == EVENT_TYPE_HARDWARE || event->type == EVENT_TYPE_CACHE;
	uint32_t pmu = generic ? (uint32_t)(event->config >> 32) : event->type;

	for (size_t i = 0; i < features->pmus.count; i++)
		if (features->pmus.items[i].type == pmu)
			return features->pmus.items[i].name;
	return NULL;
}

void perf_features_conclude(struct perf_features *features)
{
	struct description *description = features->description;
	struct pebt_recording *recording = &description->recording;

	for (size_t i = 0; i < description->events.count; i++)
		description->events.items[i]->core_type =
			core_type_of(features, description->events.items[i]);
	if (features->clock_time && recording->time_origin)
		recording->start_time =
			features->wall_time + (recording->time_origin - features->clock_time);
	cpu_infer_facts(&description->cpu);
}

void perf_features_free(struct perf_features *features)
{
	string_table_free(&features->build_id_paths);
	array_free(&features->build_ids);
	array_free(&features->pmus);
}
