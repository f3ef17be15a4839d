/* SPDX-License-Identifier: MIT */
/*
 * Imports buffers that the hardware or a small driver wrote. They have no mappings, and mostly no
 * times.
 */
#include "import/importers.h"

#include <inttypes.h>

#include "base/error.h"
#include "decode/branch_records.h"
#include "decode/simple_pebs.h"
#include "model/events.h"

enum {
	PERFMON2_HEADER_SIZE = 128,
	PERFMON2_VERSION = 0x10000,
	MAX_RECORD_SIZE = 1 << 13,
	LIBKPERF_BUFFER_SIZE = 1 << 16,
};

struct perfmon2_header {
	uint64_t count;
	uint32_t version, entry_size;
};

struct importer {
	struct input *input;
	struct raw_options options;
	struct ingest *ingest;
	struct sample_draft *draft;
	struct pebs_importer pebs;
	struct pebs_details details;
	size_t word_size;
	bool marks_predictions;
	uint64_t zeros;             /* bytes passed over since the last record */
	uint64_t records, promised; /* `promised` is UINT64_MAX unless a header gives it */
};

static const char *const kind_names[] = {
	[FROM_PEBS] = "pebs",   [FROM_PERFMON2] = "perfmon2", [FROM_LBR] = "lbr",
	[FROM_BTS] = "bts",     [FROM_BTS32] = "bts32",       [FROM_LIBKPERF] = "libkperf",
	[FROM_KLEEN] = "kleen",
};

static bool is_pebs(enum import_kind kind)
{
	return kind == FROM_PEBS || kind == FROM_PERFMON2;
}

struct raw_options raw_options_default(void)
{
	return (struct raw_options){ .pebs_format = PEBS_ADAPTIVE,
				     .lbr_format = LBR_UNKNOWN,
				     .core = CORE_UNKNOWN };
}

static struct perfmon2_header read_perfmon2_header(struct cursor *bytes)
{
	struct perfmon2_header header;

	cursor_u64(bytes, "overflows");
	header.count = cursor_u64(bytes, "count");
	cursor_items(bytes, 2, sizeof(uint64_t), "buffer sizes");
	header.version = cursor_u32(bytes, "version");
	header.entry_size = cursor_u32(bytes, "entry size");
	cursor_bytes(bytes, PERFMON2_HEADER_SIZE - bytes->position, "the rest of the header");
	return header;
}

/* Returns PEBS_ADAPTIVE if the header matches no format that perfmon2 knew. */
static unsigned perfmon2_format(struct perfmon2_header header)
{
	if (header.version != PERFMON2_VERSION)
		return PEBS_ADAPTIVE;
	return header.entry_size == 40    ? PEBS_PENTIUM4_32
	       : header.entry_size == 144 ? 0
	       : header.entry_size == 176 ? 1
					  : PEBS_ADAPTIVE;
}

enum import_kind raw_kind_of(struct cursor start)
{
	struct cursor as_perfmon2 = start, as_libkperf = start, as_pebs = start;
	struct sample_draft *draft = malloc(sizeof(*draft));
	struct pebs_details details;

	if (!draft)
		return FROM_AUTO;
	sample_draft_start(draft);
	simple_pebs_decode(&as_libkperf, DRIVER_LIBKPERF, draft);
	sample_draft_start(draft);
	pebs_decode(&as_pebs, PEBS_ADAPTIVE, LBR_UNKNOWN, draft, &details);
	free(draft);
	if (perfmon2_format(read_perfmon2_header(&as_perfmon2)) != PEBS_ADAPTIVE)
		return FROM_PERFMON2;
	return cursor_ok(&as_libkperf) ? FROM_LIBKPERF
	       : cursor_ok(&as_pebs)   ? FROM_PEBS
				       : FROM_AUTO;
}

static int open_perfmon2(struct importer *importer, struct cursor *start, struct pebt_error *err)
{
	struct perfmon2_header header = read_perfmon2_header(start);
	unsigned format = perfmon2_format(header), given = importer->options.pebs_format;

	if (!cursor_ok(start) || format == PEBS_ADAPTIVE)
		return error_set(err, PEBT_EFORMAT,
				 "%s: not a perfmon2 buffer: it has no header of version 0x10000 "
				 "with entries of 40, 144 or 176 bytes",
				 importer->input->name);
	/* The size alone does not tell a 64-bit Pentium 4 from a Core 2. */
	if (format == 0 && given == PEBS_PENTIUM4_64)
		format = given;
	if (given != PEBS_ADAPTIVE && given != format)
		return error_set(err, PEBT_EFORMAT, "%s: its header says PEBS format %s, not %s",
				 importer->input->name, pebs_format_name(format),
				 pebs_format_name(given));
	importer->options.pebs_format = format;
	importer->promised = header.count;
	input_consume(importer->input, PERFMON2_HEADER_SIZE);
	return 0;
}

static int open_pebs(struct importer *importer, struct cursor start, struct pebt_error *err)
{
	struct pebt_cpu *cpu = &importer->ingest->description.cpu;
	unsigned format = importer->options.pebs_format;
	unsigned better = importer->options.kind == FROM_PERFMON2
				  ? format
				  : pebs_better_format(start, format, importer->draft);

	if (better != format)
		return error_set(
			err, PEBT_EFORMAT,
			"%s: its records are not of PEBS format %s; they fit --pebs-format %s",
			importer->input->name, pebs_format_name(format), pebs_format_name(better));
	if (format != PEBS_ADAPTIVE)
		cpu->pebs_format =
			fact_read(format >= PEBS_PENTIUM4_32 ? PEBT_FORMAT_PENTIUM4 : format);
	importer->word_size = format == PEBS_PENTIUM4_32 ? sizeof(uint32_t) : sizeof(uint64_t);
	importer->pebs = (struct pebs_importer){ .options = &importer->options,
						 .format = format,
						 .ingest = importer->ingest };
	return 0;
}

static bool add_branch_event(struct importer *importer, uint32_t source)
{
	struct pebt_event *event = description_add_event(&importer->ingest->description);
	bool is_trace = source == PEBT_BRANCHES_TRACE;

	if (is_trace)
		importer->options.period = 1;
	if (event)
		*event = (struct pebt_event){ .size = sizeof(*event),
					      .name = is_trace ? "bts" : "lbr",
					      .type = PEBT_EVENT_TYPE_UNKNOWN,
					      .period = importer->options.period,
					      .privilege = PEBT_COUNTS_USER | PEBT_COUNTS_KERNEL,
					      .branch_source = source,
					      .branch_filter = BRANCH_FILTER_ANY };
	return event;
}

static int open_kind(struct importer *importer, struct cursor start, struct pebt_error *err)
{
	const struct raw_options *options = &importer->options;
	struct description *description = &importer->ingest->description;
	int ret = options->kind == FROM_PERFMON2 ? open_perfmon2(importer, &start, err) : 0;
	bool ok;

	if (ret < 0 || is_pebs(options->kind))
		return ret < 0 ? ret : open_pebs(importer, start, err);
	if (options->kind == FROM_LBR) {
		description->cpu.lbr_depth = fact_read(options->lbr_depth);
		ok = add_branch_event(importer, PEBT_BRANCHES_STACK);
	} else if (options->kind == FROM_BTS || options->kind == FROM_BTS32) {
		importer->word_size =
			options->kind == FROM_BTS32 ? sizeof(uint32_t) : sizeof(uint64_t);
		importer->marks_predictions = bts_marks_predictions(start, importer->word_size);
		ok = add_branch_event(importer, PEBT_BRANCHES_TRACE);
	} else {
		ok = simple_pebs_describe(
			options->kind == FROM_KLEEN ? DRIVER_KLEEN : DRIVER_LIBKPERF, description);
	}
	return ok ? 0 : error_no_memory(err);
}

/* The id covers the options too, since the same bytes mean something else under other options. */
static void derive_id(struct description *description, struct cursor start,
		      const struct raw_options *options)
{
	const uint64_t meaning[] = { options->kind,      options->pebs_format, options->lbr_format,
				     options->lbr_depth, options->core,        options->counters,
				     options->loads,     options->stores,      options->period };
	uint8_t word[sizeof(*meaning)];

	description_add_to_id(description, start.data, start.size);
	for (size_t i = 0; i < COUNT_OF(meaning); i++) {
		store_le(word, meaning[i], sizeof(word));
		description_add_to_id(description, word, sizeof(word));
	}
}

static int begin(struct importer *importer, struct pebt_error *err)
{
	struct description *description = &importer->ingest->description;
	unsigned lbr_format = importer->options.lbr_format;
	struct cursor start;
	int ret = input_peek(importer->input, RAW_PEEK_SIZE, &start, err);

	if (ret < 0)
		return ret;
	start.size = min_u64(start.size, RAW_PEEK_SIZE);
	if (!start.size)
		return error_set(err, PEBT_EFORMAT, "%s: the file is empty", importer->input->name);
	derive_id(description, start, &importer->options);
	description->recording.source = kind_names[importer->options.kind];
	if (lbr_format != LBR_UNKNOWN)
		description->cpu.lbr_format = fact_read(
			lbr_format == LBR_ARCHITECTURAL ? PEBT_FORMAT_ARCHITECTURAL : lbr_format);
	ret = open_kind(importer, start, err);
	description->cpu.architecture = importer->word_size == sizeof(uint32_t) ? "i686" : "x86_64";
	return ret;
}

static void decode(struct importer *importer, struct cursor *bytes)
{
	const struct raw_options *options = &importer->options;
	struct pebt_sample *sample = sample_draft_start(importer->draft);

	sample->period = options->period;
	sample->has = options->period ? PEBT_HAS_PERIOD : 0;
	if (is_pebs(options->kind))
		pebs_decode(bytes, options->pebs_format, options->lbr_format, importer->draft,
			    &importer->details);
	else if (options->kind == FROM_LBR)
		lbr_snapshot_decode(bytes, options->lbr_format, options->lbr_depth,
				    importer->draft);
	else if (options->kind == FROM_BTS || options->kind == FROM_BTS32)
		bts_decode(bytes, importer->word_size, importer->marks_predictions,
			   importer->draft);
	else
		simple_pebs_decode(bytes,
				   options->kind == FROM_KLEEN ? DRIVER_KLEEN : DRIVER_LIBKPERF,
				   importer->draft);
}

/*
 * A buffer that was dumped whole ends in space that was never written. No record starts with 0, but
 * an LBR snapshot's TOS may be.
 */
static size_t unused_bytes(const struct importer *importer, struct cursor bytes)
{
	const struct raw_options *options = &importer->options;
	size_t unused = 0;

	if (importer->records == importer->promised)
		return bytes.size;
	while (importer->promised == UINT64_MAX && cursor_left(&bytes) >= importer->word_size &&
	       !cursor_le(&bytes, importer->word_size, "word"))
		unused = bytes.position;
	if (options->kind == FROM_LBR) {
		size_t size = lbr_snapshot_size(options->lbr_format, options->lbr_depth);

		return unused == bytes.size && unused < size ? unused : unused - unused % size;
	}
	return unused;
}

/* Records after unused space mean damage, except where libkperf's buffers were concatenated. */
static int mind_gap(struct importer *importer, struct pebt_error *err)
{
	const struct input *input = importer->input;
	struct description *description = &importer->ingest->description;
	uint64_t zeros = importer->zeros;
	struct sideband_draft loss;

	importer->zeros = 0;
	if (!zeros || (importer->options.kind == FROM_LIBKPERF &&
		       (zeros < simple_pebs_record_size(DRIVER_LIBKPERF) ||
			input->offset % LIBKPERF_BUFFER_SIZE == 0)))
		return 0;
	if (!(description->recording.flags & PEBT_RECORDING_PARTIAL))
		note(importer->ingest->notes,
		     "%s: offset 0x%" PRIx64 ": %" PRIu64
		     " bytes of zeros lie amid its records, so some may be missing",
		     input->name, input->offset - zeros, zeros);
	description_lose(description, DAMAGED_INPUT);
	sideband_draft_start(&loss, PEBT_LOST);
	return ingest_sideband(importer->ingest, &loss, err);
}

/* Reports a bad record. Returns 0 if the import should keep the records before it. */
static int stop_at_fault(const struct importer *importer, const struct cursor *bytes,
			 struct pebt_error *err)
{
	const struct input *input = importer->input;
	struct pebt_error problem;

	if (cursor_check(bytes, &problem) == 0)
		error_format(&problem, PEBT_ETRUNCATED, "the header promises %" PRIu64 " records",
			     importer->promised);
	error_add_context(&problem, "%s: offset 0x%" PRIx64 ": %s record %" PRIu64 " %s",
			  input->name, input->offset, kind_names[importer->options.kind],
			  importer->records + 1,
			  bytes->failure.problem ? "makes no sense" : "is cut short");
	if (!importer->records)
		return error_set(err, PEBT_EFORMAT,
				 "%s; check --from and the options for its format", problem.text);
	note(importer->ingest->notes, "%s; only those before it are used", problem.text);
	description_lose(&importer->ingest->description, DAMAGED_INPUT);
	return 0;
}

/* Gives 1 if there may be more. */
static int import_next(struct importer *importer, struct pebt_error *err)
{
	struct cursor bytes;
	size_t unused;
	int ret = input_peek(importer->input, MAX_RECORD_SIZE, &bytes, err);

	if (ret < 0 || !bytes.size)
		return ret < 0 || importer->promised == UINT64_MAX ||
				       importer->promised == importer->records
			       ? ret
			       : stop_at_fault(importer, &bytes, err);
	unused = unused_bytes(importer, bytes);
	if (unused) {
		description_omit(&importer->ingest->description, "unused bytes of the buffer",
				 unused);
		input_consume(importer->input, unused);
		importer->zeros += unused;
		return 1;
	}
	ret = mind_gap(importer, err);
	if (ret < 0)
		return ret;
	decode(importer, &bytes);
	if (!cursor_ok(&bytes))
		return stop_at_fault(importer, &bytes, err);
	input_consume(importer->input, bytes.position);
	importer->records++;
	ret = is_pebs(importer->options.kind)
		      ? pebs_importer_add(&importer->pebs, importer->draft, &importer->details, err)
		      : ingest_sample(importer->ingest, importer->draft, err);
	return ret < 0 ? ret : 1;
}

int raw_import(struct input *input, const struct raw_options *options, struct ingest *ingest,
	       struct pebt_error *err)
{
	struct importer importer = { .input = input,
				     .options = *options,
				     .ingest = ingest,
				     .draft = malloc(sizeof(*importer.draft)),
				     .word_size = sizeof(uint64_t),
				     .promised = UINT64_MAX };
	int ret = importer.draft ? begin(&importer, err) : error_no_memory(err);

	for (bool more = ret == 0; more; more = ret > 0)
		ret = import_next(&importer, err);
	if (ret == 0 && importer.pebs.has_undecoded_memory)
		note(ingest->notes,
		     "%s: its data sources are kept raw; --core with --loads or --stores decodes "
		     "them",
		     input->name);
	free(importer.draft);
	return ret < 0 ? ret : ingest_publish(ingest, err);
}
