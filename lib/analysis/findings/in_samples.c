/* SPDX-License-Identifier: MIT */
/* The findings that samples give: hot code, slow data, and fights over cache lines. */
#include "analysis/findings/findings.h"
#include "base/error.h"
#include "base/text.h"
#include "model/mappings.h"

/* A part of a function's share that is smaller than this does not tell where to look. */
#define NOTABLE_PART 0.25

struct spot {
	struct symbolized where;
	uint64_t events;
	uint32_t line;
};

/* A function's events by instruction and by line. Inlined code counts for the user's line. */
struct spots {
	struct key_table addresses;
	ARRAY(struct spot) all;
	struct numbering lines;
	u64_array of_lines;
};

static bool add_to_spot(struct spots *spots, struct symbolizer *symbolizer,
			struct location location, uint64_t events)
{
	const struct symbolized where = symbolize(symbolizer, location);
	const uint64_t key[] = { where.address };
	uint32_t number = key_table_add(&spots->addresses, &key);
	struct spot *spot;

	if (number == spots->all.count) {
		struct source_line source = line_to_blame(symbolize_origin(symbolizer, &where));
		uint32_t line = numbering_add(&spots->lines, 0, source.file, source.line);

		if (line == KEY_NONE || !array_extend(&spots->of_lines, line + 1) ||
		    !array_append(&spots->all, ((struct spot){ .where = where, .line = line })))
			return false;
	}
	if (number >= spots->all.count)
		return false;
	spot = &spots->all.items[number];
	spot->events = saturating_add(spot->events, events);
	spots->of_lines.items[spot->line] =
		saturating_add(spots->of_lines.items[spot->line], events);
	return true;
}

/* All the instructions of a block run equally often, so the hotter line decides between them. */
static bool is_hotter(const struct spots *spots, const struct spot *a, const struct spot *b)
{
	const uint64_t *of_lines = spots->of_lines.items;

	if (a->events != b->events)
		return a->events > b->events;
	return of_lines[a->line] != of_lines[b->line] ? of_lines[a->line] > of_lines[b->line]
						      : a->where.address < b->where.address;
}

/* Moves `where` to a function's hottest instruction, and gives the events of that one's line. */
static bool find_hottest(const struct sampled_stacks *stacks, uint32_t group,
			 struct symbolized *where, uint64_t *of_line)
{
	struct spots spots = { 0 };
	const struct spot *hottest = NULL;
	bool ok = true;

	for (size_t stack = 0; ok && stack < stacks->by_stack.count; stack++) {
		const struct grouped_ip *ip = sampled_leaf(stacks, stack);

		if (ip && ip->group == group)
			ok = add_to_spot(&spots, stacks->ips.symbolizer, ip->location,
					 stacks->by_stack.items[stack].events);
	}
	array_each (spot, &spots.all)
		if (!hottest || is_hotter(&spots, spot, hottest))
			hottest = spot;
	if (hottest) {
		*where = hottest->where;
		*of_line = spots.of_lines.items[hottest->line];
	}
	key_table_free(&spots.addresses);
	array_free(&spots.all);
	numbering_free(&spots.lines);
	array_free(&spots.of_lines);
	return ok;
}

/* The line is named, since a finding may have both a library's and its caller's. */
static void put_part(struct buffer *text, uint64_t events, const struct hot_row *row,
		     const char *relation, struct source_line line)
{
	double part = (double)events / (double)max_u64(row->tally.events, 1);

	if (line.file && part >= NOTABLE_PART)
		put_format(text, "; %.0f%% of that %s %s:%u", 100 * part, relation,
			   path_file_name(line.file), line.line);
}

/* Such code may be any number of functions. */
static void put_subject(struct buffer *text, const struct symbolized *where)
{
	if (where->symbol)
		put_plain(text, "The function");
	else if (where->object)
		put_format(text, "The code of %s that is in no known function",
			   path_file_name(where->object));
	else
		put_plain(text, "The code that is in no known mapping");
}

static bool propose_function(struct findings *findings, const struct ranking *ranking,
			     const struct hot_row *row)
{
	struct summary_finding finding = { .kind = SUMMARY_HOT,
					   .event = ranking->event,
					   .count = row->tally.samples,
					   .share = (double)row->tally.events /
						    (double)max_u64(ranking->total.weight, 1) };
	bool is_exact = event_has_every_branch(ranking->event);
	struct buffer *text = &findings->evidence;
	struct symbolizer *symbolizer = query_symbolizer(findings->query);
	uint64_t of_line = 0;

	/* Most waiting is for work, and harms no one. */
	if (event_is_wait(ranking->event) &&
	    !query_selection(findings->query)->criteria[SELECT_EVENT].has_wanted)
		return true;
	/* A model samples only misses, and the findings about memory tell of those. */
	if (ranking->event->model && !is_exact)
		return true;
	if ((!is_exact && finding.count < LEAST_SAMPLES) || finding.share < LEAST_SHARE)
		return true;
	finding.where = symbolize_group(symbolizer,
					findings->hot.stacks.ips.groups.items[row->group].location);
	if (finding.where.symbol &&
	    !find_hottest(&findings->hot.stacks, row->group, &finding.where, &of_line))
		return false;
	if (finding.where.dso)
		finding.origin = symbolize_origin(symbolizer, &finding.where);
	put_subject(text, &finding.where);
	put_format(text, " has %.1f%% of %s", 100 * finding.share, event_label(ranking->event));
	if (!is_exact) {
		put_plain(text, ", in ");
		put_count(text, finding.count, "sample", "samples");
	}
	finding.origin.line = line_to_blame(finding.origin);
	put_part(text, of_line, row, "is at", finding.origin.line);
	if (!finding.origin.own_line.file &&
	    (double)row->own_events >= NOTABLE_PART * (double)row->tally.events) {
		finding.origin.own_line = row->own_line;
		put_part(text, row->own_events, row, "is in calls from", row->own_line);
	}
	put_plain(text, ".");
	put_plain(&findings->command,
		  finding.where.symbol ? "blocks --annotate " : "hot --by instruction");
	if (finding.where.symbol)
		put_function_operand(findings, &finding.where);
	return propose(findings, finding);
}

int propose_hot_code(struct findings *findings, struct pebt_error *err)
{
	struct hot_report *report = &findings->hot;
	int ret;

	report->top = MOST_CANDIDATES;
	ret = hot_report_rank(report, err);
	if (ret == 0 && !hot_report_find_own_lines(report))
		ret = error_no_memory(err);
	array_each (ranking, &report->rankings)
		array_each (row, &ranking->top)
			if (ret == 0 &&
			    !propose_function(findings, ranking, &report->rows.items[*row]))
				ret = error_no_memory(err);
	return ret;
}

static void put_data_name(struct findings *findings, struct data_name name)
{
	struct symbolizer *symbolizer = query_symbolizer(findings->query);

	if (name.field || name.variable)
		put_plain(&findings->evidence,
			  name.field ? name.field->name
				     : symbolizer_demangle(symbolizer, name.variable->name));
	else
		put_format(&findings->evidence, "data in %s",
			   name.object ? symbolizer_path(symbolizer,
							 (struct location){ .object = name.object })
				       : "no known mapping");
}

static bool propose_slow_data(struct findings *findings, const struct ranking *ranking,
			      uint32_t number)
{
	struct memory_row row = memory_report_row(&findings->memory, number);
	const struct tally *tally = &row.tally.tally;
	double share = (double)tally->cycles / (double)max_u64(ranking->total.cycles, 1);

	if (tally->timed < LEAST_SAMPLES)
		return true;
	put_plain(&findings->evidence, "Accesses to ");
	put_data_name(findings, row.data.name);
	put_format(&findings->evidence, " have %.1f%% of the %s latency, at %.0f cycles each in ",
		   100 * share, ranking->event->model ? "modelled" : "sampled",
		   (double)tally->cycles / (double)tally->timed);
	put_count(&findings->evidence, tally->timed, "sample.", "samples.");
	put_plain(&findings->command, "mem --by field");
	return propose(findings, (struct summary_finding){ .kind = SUMMARY_MEMORY,
							   .event = ranking->event,
							   .share = share,
							   .count = tally->timed,
							   .where = row.code.where });
}

static bool propose_line(struct findings *findings, const struct shared_line *line)
{
	static const char *const verdicts[] = { [SHARING_UNKNOWN] = "A fight over",
						[SHARING_FALSE] = "False sharing of",
						[SHARING_TRUE] = "True sharing of",
						[SHARING_MIXED] = "False and true sharing of" };
	const struct sharing_report *report = &findings->sharing;
	const struct line_access *worst = &report->accesses.items[line->accesses.first];
	const struct tally *own = &line->tally.tally, *all = &report->total.tally;
	double share = all->cycles ? (double)own->cycles / (double)all->cycles
				   : (double)own->count / (double)all->count;

	if (line->tally.modified.found < LEAST_SAMPLES)
		return true;
	for (size_t i = line->accesses.first; i < line->accesses.end; i++)
		if (memory_tally_compare(&report->accesses.items[i].tally, &worst->tally) < 0)
			worst = &report->accesses.items[i];
	put_format(&findings->evidence, "%s the cache line of ", verdicts[line->kind]);
	put_data_name(findings, worst->name);
	put_format(&findings->evidence, " has %.1f%% of the %s; ", 100 * share,
		   all->cycles ? "sampled latency" : "memory samples");
	put_grouped(&findings->evidence, line->tally.modified.found);
	put_plain(&findings->evidence, " samples found it modified by another core.");
	put_plain(&findings->command, "mem --by sharing");
	return propose(findings, (struct summary_finding){
					 .kind = SUMMARY_SHARING,
					 .share = share,
					 .count = own->count,
					 .where = sharing_report_code(report, worst).where });
}

int propose_data(struct findings *findings, struct pebt_error *err)
{
	int ret = memory_report_rank(&findings->memory, err);
	bool ok = true;

	if (ret < 0 || (ret = sharing_report_finish(&findings->sharing, err)) < 0)
		return ret;
	array_each (ranking, &findings->memory.rankings)
		array_each (row, &ranking->top)
			ok = ok && propose_slow_data(findings, ranking, *row);
	for (size_t i = 0; ok && i < findings->sharing.lines.count && i < MOST_CANDIDATES; i++)
		ok = propose_line(findings, &findings->sharing.lines.items[i]);
	return ok && !findings->memory.failed ? 0 : error_no_memory(err);
}
