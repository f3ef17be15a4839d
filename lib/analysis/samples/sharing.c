/* SPDX-License-Identifier: MIT */
#include "analysis/samples/sharing.h"

#include "base/error.h"
#include "model/mappings.h"

#define SEVERAL UINT32_MAX

/* What the first reading keeps of every line. */
struct line_use {
	sharers users;
	bool is_written, was_found_modified;
};

struct line_key {
	uint64_t space, address;
};

static sharers unite(sharers a, sharers b)
{
	return !a || a == b ? b : !b ? a : SEVERAL;
}

/* Only a physical address shows that two processes have one line. */
static struct line_key key_of(const struct pebt_sample *sample)
{
	const uint32_t kernel = UINT32_MAX, physical = UINT32_MAX - 1;

	if (sample->physical_address)
		return (struct line_key){ .space = pack_pair(sample->recording, physical),
					  .address =
						  cache_line_at(sample->physical_address).address };
	return (struct line_key){ .space = pack_pair(sample->recording,
						     sample->data_address >= KERNEL_HALF
							     ? kernel
							     : (uint32_t)sample->pid),
				  .address = cache_line_at(sample->data_address).address };
}

/* 0 when memory runs out. */
static sharers sharer_of(struct sharing_report *report, const struct pebt_sample *sample)
{
	/* Every CPU's idle thread has the id 0. */
	const uint64_t key[] = { sample->tid > 0 ? (uint64_t)sample->tid
						 : pack_pair(1, sample->cpu) };

	return key_table_add(&report->sharer_keys, &key) + 1;
}

static bool writes(const struct memory_tally *tally)
{
	return tally->stores || tally->locked.found;
}

static void count_lines(const struct pebt_sample *sample, struct census *census)
{
	const struct line_key key = key_of(sample);

	if (sample->data_address)
		census_add(census, KEY_WORDS(&key));
}

static int survey_sample(void *context, const struct pebt_sample *sample, uint32_t event_kind,
			 struct pebt_error *err)
{
	struct sharing_report *report = context;
	const struct line_key key = key_of(sample);
	struct memory_tally tally;
	struct line_use *use;
	uint32_t line;
	sharers user;

	(void)event_kind;
	if (!sample->data_address)
		return 0;
	if (query_passes_limit(report->query, &report->limit, report->line_keys.count))
		return refuse_memory_rows(err);
	line = key_table_add(&report->line_keys, &key);
	user = sharer_of(report, sample);
	if (line == KEY_NONE || !user || !array_extend(&report->uses, line + 1) ||
	    !loaded_objects_add(&report->loaded, sample))
		return error_no_memory(err);
	tally = memory_tally_of(sample);
	memory_tally_add(&report->total, &tally);
	use = &report->uses.items[line];
	use->users = unite(use->users, user);
	use->is_written |= writes(&tally);
	use->was_found_modified |= tally.modified.found > 0;
	return 0;
}

/* Threads may use a line in turn, with no fight. Only the answers of other caches can tell. */
static bool keep_contended(struct sharing_report *report)
{
	const struct line_key *keys = key_table_keys(&report->line_keys);

	for (size_t line = 0; line < report->uses.count; line++) {
		struct line_use use = report->uses.items[line];

		if ((report->total.modified.known ? use.was_found_modified
						  : use.users == SEVERAL && use.is_written) &&
		    key_table_add(&report->contended, &keys[line]) == KEY_NONE)
			return false;
	}
	key_table_free(&report->line_keys);
	array_free(&report->uses);
	return array_reset(&report->lines, report->contended.count);
}

enum counted_thing {
	THREADS_OF_LINE,
	CPUS_OF_LINE,
	THREADS_OF_ACCESS
};

static bool count_if_new(struct sharing_report *report, enum counted_thing thing, uint32_t owner,
			 uint32_t id, uint32_t *count)
{
	const uint64_t key[] = { pack_pair(thing, owner), id };
	uint32_t known = report->counted.count, number = key_table_add(&report->counted, &key);

	*count += number == known;
	return number != KEY_NONE;
}

static struct line_access *access_of(struct sharing_report *report,
				     const struct pebt_sample *sample, uint32_t line)
{
	struct line_access access = { .line = line,
				      .offset = sample->data_address % CACHE_LINE_SIZE,
				      .ip = KEY_NONE };
	uint64_t key[2] = { pack_pair(line, access.offset) };
	uint32_t number;

	if (sample->has & PEBT_HAS_IP &&
	    (access.ip = sampled_ips_add(&report->ips, sample, 0)) == KEY_NONE)
		return NULL;
	key[1] = access.ip;
	number = key_table_add(&report->access_keys, &key);
	if (number == KEY_NONE ||
	    (number == report->accesses.count &&
	     (!name_data(report->query, &report->loaded, sample, &access.name) ||
	      !array_append(&report->accesses, access))))
		return NULL;
	return &report->accesses.items[number];
}

static bool count_sample(struct sharing_report *report, const struct pebt_sample *sample,
			 uint32_t number)
{
	struct shared_line *line = &report->lines.items[number];
	struct line_access *access = access_of(report, sample, number);
	struct memory_tally tally = memory_tally_of(sample);
	sharers user = sharer_of(report, sample);

	if (!access || !user)
		return false;
	if (!line->tally.tally.count) {
		line->address = cache_line_at(sample->data_address).address;
		line->has_pid = sample->has & PEBT_HAS_THREAD && line->address < KERNEL_HALF;
		line->pid = sample->pid;
	}
	memory_tally_add(&line->tally, &tally);
	memory_tally_add(&access->tally, &tally);
	access->users = unite(access->users, user);
	access->writers = unite(access->writers, writes(&tally) ? user : 0);
	if (sample->has & PEBT_HAS_CPU &&
	    !count_if_new(report, CPUS_OF_LINE, number, sample->cpu, &line->cpus))
		return false;
	return !(sample->has & PEBT_HAS_THREAD) ||
	       (count_if_new(report, THREADS_OF_LINE, number, user, &line->threads) &&
		count_if_new(report, THREADS_OF_ACCESS, (uint32_t)(access - report->accesses.items),
			     user, &access->threads));
}

static int take_sample(void *context, const struct pebt_sample *sample, uint32_t event_kind,
		       struct pebt_error *err)
{
	struct sharing_report *report = context;
	const struct line_key key = key_of(sample);
	uint32_t line = sample->data_address ? key_table_find(&report->contended, &key) : KEY_NONE;

	(void)event_kind;
	return line == KEY_NONE || count_sample(report, sample, line) ? 0 : error_no_memory(err);
}

static enum sharing_kind judge(const struct line_access *first, const struct line_access *end)
{
	sharers users[CACHE_LINE_SIZE] = { 0 }, writers[CACHE_LINE_SIZE] = { 0 };
	sharers all_users = 0, all_writers = 0;
	bool has_common_offset = false;
	unsigned kind = SHARING_UNKNOWN;

	for (const struct line_access *access = first; access < end; access++) {
		users[access->offset] = unite(users[access->offset], access->users);
		writers[access->offset] = unite(writers[access->offset], access->writers);
		all_users = unite(all_users, access->users);
		all_writers = unite(all_writers, access->writers);
		has_common_offset |= users[access->offset] == SEVERAL;
	}
	/* Someone wrote the line. If no two threads use one offset, that cannot be true sharing. */
	if (!all_writers)
		return all_users == SEVERAL && !has_common_offset ? SHARING_FALSE : SHARING_UNKNOWN;
	for (size_t offset = 0; offset < CACHE_LINE_SIZE; offset++) {
		if (users[offset] == SEVERAL && writers[offset])
			kind |= SHARING_TRUE;
		else if (users[offset] && unite(users[offset], all_writers) == SEVERAL)
			kind |= SHARING_FALSE;
	}
	return (enum sharing_kind)kind;
}

static int compare_accesses(const void *first, const void *second)
{
	const struct line_access *a = first, *b = second;
	int by_cost = memory_tally_compare(&a->tally, &b->tally);

	if (a->line != b->line || a->offset != b->offset)
		return compare_u64(pack_pair(a->line, a->offset), pack_pair(b->line, b->offset));
	return by_cost ? by_cost : compare_u64(a->ip, b->ip);
}

static int compare_lines(const void *first, const void *second)
{
	const struct shared_line *a = first, *b = second;
	int by_cost = memory_tally_compare(&a->tally, &b->tally);

	if (by_cost)
		return by_cost;
	return a->address != b->address ? compare_u64(a->address, b->address)
					: compare_u64(a->accesses.first, b->accesses.first);
}

static int has_contended_lines(void *context, struct pebt_error *err)
{
	struct sharing_report *report = context;

	return keep_contended(report) ? report->lines.count > 0 : error_no_memory(err);
}

int sharing_report_join(struct sharing_report *report, struct pebt_query *query,
			struct pebt_error *err)
{
	const struct pebt_analysis survey = { .size = sizeof(survey),
					      .context = report,
					      .take_sample = survey_sample };
	const struct rereader of_lines = { .begin = has_contended_lines,
					   .take_sample = take_sample,
					   .context = report };
	int ret = query_add_summing(query, &survey, err);

	report->query = query;
	report->limit = limit_of_memory_rows(count_lines);
	report->ips.symbolizer = query_symbolizer(query);
	report->ips.identities = query_identities(query);
	return ret < 0 ? ret : query_add_rereader(query, of_lines, err);
}

int sharing_report_finish(struct sharing_report *report, struct pebt_error *err)
{
	int ret = query_reread(report->query, err);

	if (ret < 0)
		return ret;
	array_sort(&report->accesses, compare_accesses);
	for (size_t first = 0, end = 0; first < report->accesses.count; first = end) {
		const struct line_access *accesses = report->accesses.items;
		struct shared_line *line = &report->lines.items[accesses[first].line];

		while (end < report->accesses.count && accesses[end].line == accesses[first].line)
			end++;
		line->accesses = (struct index_range){ .first = first, .end = end };
		line->kind = judge(accesses + first, accesses + end);
	}
	array_sort(&report->lines, compare_lines);
	return sampled_ips_group(&report->ips, CODE_BY_INSTRUCTION) ? 0 : error_no_memory(err);
}

struct code_label sharing_report_code(const struct sharing_report *report,
				      const struct line_access *access)
{
	const struct grouped_ip *ip =
		access->ip == KEY_NONE ? NULL : &report->ips.ips.items[access->ip];

	return ip && !ip->is_hidden ? sampled_ips_label(&report->ips, ip->group)
				    : (struct code_label){ 0 };
}

const char *sharing_kind_name(enum sharing_kind kind)
{
	static const char *const names[] = { [SHARING_UNKNOWN] = "unknown",
					     [SHARING_FALSE] = "false",
					     [SHARING_TRUE] = "true",
					     [SHARING_MIXED] = "mixed" };

	return names[kind];
}

void sharing_report_free(struct sharing_report *report)
{
	array_free(&report->lines);
	array_free(&report->accesses);
	array_free(&report->uses);
	sampled_ips_free(&report->ips);
	loaded_objects_free(&report->loaded);
	key_table_free(&report->line_keys);
	key_table_free(&report->contended);
	key_table_free(&report->access_keys);
	key_table_free(&report->sharer_keys);
	key_table_free(&report->counted);
}
