/* SPDX-License-Identifier: MIT */
/* Reads the work of exact runs in the second pass. Without callers, each IP is a stack of one. */
#include "base/error.h"
#include "compare/steps.h"

struct work_reader {
	const struct comparison *comparison;
	struct work *work;
	ARRAY(const struct run *) runs; /* by recording; NULL for one that is no run */
};

static bool count_sample(struct work *work, const struct pebt_sample *sample, uint32_t event_kind,
			 struct work_count count, double calls)
{
	uint32_t ip = sampled_ips_add(&work->ips, sample, event_kind), number;
	uint64_t key[2];

	count.frame = ip == KEY_NONE
			      ? KEY_NONE
			      : call_tree_add(&work->tree, &work->ips, sample, event_kind, ip);
	key[0] = pack_pair(count.frame, count.region);
	key[1] = count.metric;
	number = count.frame == KEY_NONE ? KEY_NONE : key_table_add(&work->count_keys, &key);
	if (number == KEY_NONE ||
	    (number == work->counts.count && !array_append(&work->counts, count)))
		return false;
	work->counts.items[number].amount += (double)sample_weight(sample);
	work->counts.items[number].calls += calls;
	return true;
}

/* Every event of a context has its calls. Only cycles have all contexts, with the system calls. */
static enum metric metric_of_calls(const struct comparison *comparison)
{
	return comparison->blamed_metric == METRIC_MODELLED_CYCLES ||
			       comparison->evidence_metrics >> METRIC_MODELLED_CYCLES & 1
		       ? METRIC_MODELLED_CYCLES
		       : METRIC_INSTRUCTIONS;
}

static int take_sample(void *context, const struct pebt_sample *sample, uint32_t event_kind,
		       struct pebt_error *err)
{
	const struct work_reader *reader = context;
	const struct comparison *comparison = reader->comparison;
	const struct run *run = reader->runs.items[sample->recording];
	struct work_count count = { .metric = run ? run_metric_of(run, event_kind) : METRIC_COUNT };

	if (count.metric == METRIC_COUNT ||
	    !(comparison->has_callers
		      ? sample_is_context(sample)
		      : sample->has & PEBT_HAS_IP && count.metric == comparison->blamed_metric))
		return 0;
	count.region = run->first_region;
	if (region_numbered(run->recording, sample->region))
		count.region += (uint32_t)sample->region;
	/* The events of a context all share the frames of its instructions. */
	return count_sample(reader->work, sample, run->counted_kind, count,
			    count.metric == metric_of_calls(comparison) ? (double)sample->calls : 0)
		       ? 0
		       : error_no_memory(err);
}

static void free_reader(void *context)
{
	struct work_reader *reader = context;

	array_free(&reader->runs);
	free(reader);
}

int work_join(struct comparison *comparison, enum side side, struct pebt_error *err)
{
	struct pebt_query *query = comparison->queries[side];
	struct work_reader *reader = calloc(1, sizeof(*reader));

	if (!reader || !array_reset(&reader->runs, query_catalog(query)->recordings.count)) {
		free(reader);
		return error_no_memory(err);
	}
	reader->comparison = comparison;
	reader->work = &comparison->work[side];
	reader->work->ips.symbolizer = query_symbolizer(query);
	reader->work->ips.identities = query_identities(query);
	array_each (run, &comparison->runs)
		if (run->side == side)
			reader->runs.items[run->number] = run;
	return query_add_rereader(query,
				  (struct rereader){ .take_sample = take_sample,
						     .context = reader,
						     .free = free_reader },
				  err);
}

/* The first pass has visited every function that ran and is selected. Others have no subject. */
static uint32_t subject_at(struct comparison *comparison, enum side side, struct location location)
{
	struct symbolized where = symbolize(comparison->work[side].ips.symbolizer, location);
	const struct known_function *function = locator_find(&comparison->locators[side], &where);

	/* Such as the mark of a recursion. */
	if (!function || (!location.object && where.symbol))
		return KEY_NONE;
	return code_index_under(&comparison->index, function->last_subject,
				comparison->blamed_event);
}

bool work_name_frames(struct comparison *comparison, enum side side)
{
	struct work *work = &comparison->work[side];
	u32_array subjects = { 0 }; /* by IP */
	bool ok = sampled_ips_group(&work->ips, CODE_BY_OBJECT) &&
		  array_resize(&subjects, work->ips.ips.count) &&
		  array_resize(&work->frames, work->tree.nodes.count);

	key_table_free(&work->count_keys);
	for (size_t i = 0; ok && i < subjects.count; i++)
		subjects.items[i] = subject_at(comparison, side, work->ips.ips.items[i].location);
	for (size_t i = 0; ok && i < work->frames.count; i++) {
		struct call_node node = call_tree_node(&work->tree, i);

		work->frames.items[i] = (struct work_frame){ .subject = subjects.items[node.ip],
							     .caller = (uint32_t)node.caller - 1 };
	}
	array_free(&subjects);
	if (!ok)
		return false;
	/* A frame with no subject stands for merged callees, unless a selection hides it. */
	array_filter(count, &work->counts,
		     work->frames.items[count->frame].subject == KEY_NONE
			     ? !work->ips.ips.items[call_tree_node(&work->tree, count->frame).ip]
					.is_hidden
			     : subject_is_compared(comparison,
						   work->frames.items[count->frame].subject));
	return true;
}
