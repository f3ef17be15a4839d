/* SPDX-License-Identifier: MIT */
#include "options.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/words.h"
#include "base/workers.h"
#include "console.h"

enum {
	FIRST_LONG_CODE = 256, /* getopt's codes for long options lie above those for letters */
	OPERAND_CODE = 1,
	HELP_INDENT = 26,
	MAX_LEVEL = 22,
};

struct option_spec {
	const char *name;
	char letter;
	/* NULL for none. Of words between bars it takes one, and of words between commas any. */
	const char *value;
	const char *help;
	uint64_t least, most;                              /* for a number */
	bool (*parse)(struct word text, uint64_t *number); /* for one with a unit */
};

/* Choices are listed in the order of the enums that they stand for. */
static const struct option_spec specs[OPTION_COUNT] = {
	[OPTION_OUTPUT] = { "output", 'o', "FILE",
			    "the trace to write (default " DEFAULT_TRACE
			    "; - is standard output)" },
	[OPTION_NEW_TRACE] = { "output", 'o', "FILE", "the trace to write (- is standard output)" },
	[OPTION_SOURCE] = { "source", 0, "auto|device|perf|step",
			    "where samples come from (default auto)" },
	[OPTION_EVENT] = { "event", 'e', "EVENT",
			   "such as cycles:upp, r20c4 or {cycles,instructions}; repeatable" },
	[OPTION_PERIOD] = { "period", 'c', "N", "take a sample every N events", 1, INT64_MAX },
	[OPTION_FREQUENCY] = { "freq", 'F', "HZ", "take about HZ samples a second", 1, 1000000 },
	[OPTION_PID] = { "pid", 'p', "PID",
			 "record a running process and its descendants, until it or COMMAND ends",
			 1, INT32_MAX },
	[OPTION_ALL_CPUS] = { "all-cpus", 'a', NULL,
			      "record everything that runs, until COMMAND ends or Ctrl-C" },
	[OPTION_CPUS] = { "cpu", 'C', "LIST", "as -a, but on these CPUs only, such as 0,2-3" },
	[OPTION_COUNT_ONLY] = { "count", 0, NULL, "store each CPU's totals, and take no samples" },
	[OPTION_BRANCH_ANY] = { "branch-any", 'b', NULL,
				"record branches: the hardware's, or else software's" },
	[OPTION_BRANCH_FILTER] = { "branch-filter", 'j', "LIST",
				   "keep some branches only, such as any_call,u; stack is "
				   "call-stack mode" },
	[OPTION_DEPTH] = { "depth", 0, "N", "the most branches in a sample", 1, 256 },
	[OPTION_NO_BRANCHES] = { "no-branches", 0, NULL, "record no branch stacks" },
	[OPTION_BTS] = { "bts", 0, NULL, "record every user branch, with Intel's BTS" },
	[OPTION_EXACT] = { "exact", 0, NULL, "count every instruction and branch, in software" },
	[OPTION_ORDERED] = { "ordered", 0, NULL,
			     "with --exact, keep every taken branch in its order" },
	[OPTION_WITHIN] = { "within", 0, "FUNCTION",
			    "in software, record only from its entry to its return" },
	[OPTION_ISA] = { "isa", 0, "native|x86-64-v2|x86-64-v3",
			 "in software, the CPU that the program sees" },
	[OPTION_MEMORY] = { "mem", 0, NULL,
			    "sample loads and stores, with their addresses and latencies" },
	[OPTION_LOAD_LATENCY] = { "ldlat", 0, "CYCLES",
				  "the least latency of a load for --mem (default 30)", 3,
				  UINT16_MAX },
	[OPTION_CALL_CHAINS] = { "call-graph", 'g', NULL, "record call chains, by frame pointers" },
	[OPTION_DURATION] = { "duration", 0, "TIME",
			      "stop after this long, such as 30 or 500ms, and end COMMAND",
			      .parse = word_to_duration },
	[OPTION_MAX_SIZE] = { "max-size", 0, "SIZE",
			      "stop at about this size, such as 100M, and end COMMAND",
			      .parse = word_to_size },
	[OPTION_DATA] = { "data", 'd', NULL,
			  "record the address, source and latency of memory accesses" },
	[OPTION_REGISTERS] = { "regs", 0, NULL, "record the general registers" },
	[OPTION_DEVICE] = { "device", 0, "PATH",
			    "drain this device: pebt's own, or a simple-pebs driver's" },
	[OPTION_DRIVER] = { "driver", 0, "libkperf|kleen",
			    "which simple-pebs driver that is (default libkperf)" },
	[OPTION_FROM] = { "from", 0,
			  "auto|perf|perf-script|pebs|perfmon2|lbr|bts|bts32|libkperf|kleen",
			  "the kind of input (default: tell from its bytes)" },
	[OPTION_PEBS_FORMAT] = { "pebs-format", 0, "0|1|2|3|4|5|6|p4-32|p4-64",
				 "of raw PEBS records; 4 to 6 can do without it" },
	[OPTION_LBR_FORMAT] = { "lbr-format", 0, "0|1|2|3|4|5|6|7|architectural",
				"of raw LBR entries" },
	[OPTION_LBR_DEPTH] = { "lbr-depth", 0, "N", "the entries in each snapshot of --from lbr", 1,
			       64 },
	[OPTION_CORE] = { "core", 0,
			  "nehalem|westmere|sandy-bridge|haswell|skylake|skylake-server|golden-"
			  "cove|sapphire-rapids|gracemont|crestmont|lion-cove",
			  "what wrote the PEBS records, for their data sources and latencies" },
	[OPTION_COUNTERS] = { "counters", 0, "LIST",
			      "the counters that had PEBS on, such as 0,2; fixed ones start at "
			      "32" },
	[OPTION_LOADS] = { "loads", 0, "LIST", "the counters that counted loads" },
	[OPTION_STORES] = { "stores", 0, "LIST", "the counters that counted stores" },
	[OPTION_RAW_PERIOD] = { "period", 'c', "N", "the events that each raw record stands for", 1,
				INT64_MAX },
	[OPTION_LEVEL] = { "level", 0, "N", "compression level, 1 to 22 on zstd's scale", 1,
			   MAX_LEVEL },
	[OPTION_EMBED] = { "embed", 0, "none|symbols|code",
			   "how much of the sampled functions the trace carries (default code)" },
	[OPTION_RECORD_FORMAT] = { "format", 0, "text|json",
				   "the form of the output (default text)" },
	[OPTION_TABLE_FORMAT] = { "format", 0, "text|csv|json",
				  "the form of the table (default text)" },
	[OPTION_TOP] = { "top", 0, "N",
			 "rows to show; 0 is all (default 20 for text and Markdown, 200 in a "
			 "report, else all)",
			 0, UINT32_MAX },
	[OPTION_BRANCH_SORT] = { "sort", 's',
				 "weight|count|mispredicts|mispredict-rate|cycles|total-cycles",
				 "the order of the rows (default weight)" },
	[OPTION_BRANCH_GROUPING] = { "by", 0, "branch|function|object",
				     "what each end of a row stands for (default branch)" },
	[OPTION_RAW] = { "raw", 0, NULL, "count hardware artefacts too, as perf does" },
	[OPTION_ANNOTATE] = { "annotate", 0, "SYMBOL",
			      "disassemble this function, or the one at this 0x address" },
	[OPTION_BLOCK_SORT] = { "sort", 's',
				"weight|count|instructions|mispredicts|cycles|total-cycles",
				"the order of the rows (default weight)" },
	[OPTION_BLOCK_GROUPING] = { "by", 0, "block|range",
				    "a range runs between two taken branches, and is what LBR "
				    "times" },
	[OPTION_BLOCK_FORMAT] = { "format", 0, "text|csv|json|dot",
				  "dot draws the --annotate function, or else the hottest" },
	[OPTION_HOT_SORT] = { "sort", 's', "events|samples",
			      "the order of the rows (default events)" },
	[OPTION_HOT_GROUPING] = { "by", 0, "function|line|instruction|object",
				  "what a row stands for (default function)" },
	[OPTION_MEMORY_SORT] = { "sort", 's',
				 "total-latency|latency|samples|tlb-misses|locked|modified",
				 "the order of the rows (default total-latency)" },
	[OPTION_MEMORY_GROUPING] = { "by", 0, "instruction|function|level|page|cache-line",
				     "what a row stands for (default instruction)" },
	[OPTION_INSTRUCTIONS] = { "insns", 0, NULL,
				  "show the instructions that each sample's stack ran through" },
	[OPTION_BINARY] = { "binary", 0, "FILE",
			    "a recorded binary or its debug file; repeatable" },
	[OPTION_SYSROOT] = { "sysroot", 0, "DIR", "look for the recorded paths under DIR first" },
	[OPTION_INPUT_LIST] = { "files-from", 0, "FILE",
				"read the names of more inputs from FILE, one a line" },
	[OPTION_KEEP] = { "keep", 0,
			  "host,command,comms,directories,files,symbols,code,registers,data",
			  "leave these in" },
	[OPTION_KEY_FILE] = { "key-file", 0, "FILE",
			      "make pseudonyms with this shared secret (default: "
			      "$PEBT_REDACTION_KEY, or else your own)" },
	[OPTION_SALT] = { "salt", 0, "TEXT",
			  "the same secret as a word, which other users can see while pebt runs" },
	[OPTION_TO] = { "to", 0, "bolt|llvm|autofdo|perf-script|perf-data|pprof|folded",
			"the kind of file; the first three describe one --object" },
	[OPTION_EXPORT] = { "output", 'o', "FILE", "the file to write (default: standard output)" },
	[OPTION_TRACE_RECORDS] = { "trace-records", 0, NULL,
				   "for BOLT 21 and later: each range with the branch before it" },
	[OPTION_FILE_OFFSETS] = { "file-offsets", 0, NULL,
				  "the addresses that AutoFDO 0.20 and later want" },
	[OPTION_FIELDS] = { "fields", 0, "comm,pid,cpu,time,period,event,all",
			    "add these to perf-script's lines, which llvm-profgen then refuses" },
	[OPTION_BASE] = { "base", 0, "TRACE...", "the runs to compare with" },
	[OPTION_NEW] = { "new", 0, "TRACE...", "the runs to judge" },
	[OPTION_THRESHOLD] = { "threshold", 0, "PERCENT",
			       "the least change that counts (default 5)" },
	[OPTION_METRIC] = { "metric", 0,
			    "events,share,instructions,taken-branches,mispredict-rate,cycles,"
			    "latency",
			    "what to compare (default: all that the traces give, but share)" },
	[OPTION_RENAME] = { "rename", 0, "OLD=NEW",
			    "take the object with the file name OLD for NEW; repeatable" },
	[OPTION_DIFF_FORMAT] = { "format", 0, "text|json|markdown",
				 "markdown suits a pull-request comment (default text)" },
	[OPTION_PAGE] = { "output", 'o', "FILE",
			  "the page to write (default " DEFAULT_PAGE "; - is standard output)" },
	[OPTION_SELECT_PID] = { "pid", 0, "LIST",
				"only these processes, such as 7,10-19; ! before an item negates "
				"it" },
	[OPTION_SELECT_TID] = { "tid", 0, "LIST", "only these threads" },
	[OPTION_SELECT_CPU] = { "cpu", 'C', "LIST", "only these CPUs" },
	[OPTION_SELECT_TIME] = { "time", 0, "A-B",
				 "from A to before B after the recording began, such as 1.5-2 or "
				 "100ms-" },
	[OPTION_SELECT_LATENCY] = { "latency", 0, "CYCLES",
				    "accesses of at least this latency, or in a range" },
	[OPTION_SELECT_PRIVILEGE] = { "privilege", 0, "LIST", "such as user or kernel" },
	[OPTION_SELECT_COMM] = { "comm", 0, "GLOBS",
				 "threads with these names, such as 'cc1*,!as'" },
	[OPTION_SELECT_EVENT] = { "event", 'e', "GLOBS", "only these events" },
	[OPTION_SELECT_RECORDING] = { "recording", 0, "LIST",
				      "by number from 0, by host, or by the start of an id" },
	[OPTION_SELECT_OBJECT] = { "object", 0, "GLOBS",
				   "samples whose IP or a branch is in a file with this path or "
				   "name" },
	[OPTION_SELECT_SYMBOL] = { "symbol", 0, "GLOBS", "the same for functions" },
	[OPTION_SELECT_ADDRESS] = { "addr", 0, "LIST",
				    "the same for addresses as tables give them, such as "
				    "0x1130-0x1200" },
	[OPTION_MISPREDICTED] = { "mispredicted", 0, NULL,
				  "samples that have a mispredicted branch" },
	[OPTION_ONE_IN] = { "one-in", 0, "N", "one sample in N, with N times its period", 1,
			    UINT32_MAX },
	[OPTION_INVERT] = { "invert", 0, NULL,
			    "the samples that the rest of the selection leaves out" },
	[OPTION_THREADS] = { "threads", 0, "N", "threads to use (default: one for each core)", 0,
			     MAX_THREADS },
	[OPTION_QUIET] = { "quiet", 'q', NULL, "print no notes" },
	[OPTION_HELP] = { "help", 'h', NULL, "show this text" },
};

struct accepted {
	enum option_id ids[OPTION_COUNT];
	size_t count;
	struct option longs[OPTION_COUNT + 1];
	char letters[sizeof("+:") + OPTION_COUNT * sizeof("x:")];
};

struct operands {
	ARRAY(char *) words;
	u32_array lists; /* for each, the option that takes a list and came just before, or 0 */
};

int usage_error(const char *command, const char *format, ...)
{
	char problem[1024];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(problem, sizeof(problem), format, arguments);
	va_end(arguments);
	fail("%s (see `pebt %s%s--help`)", problem, command, *command ? " " : "");
	return STATUS_USAGE;
}

const char *option_name(enum option_id id)
{
	return specs[id].name;
}

bool options_conflict(const struct options *options, const char *command, const enum option_id *ids)
{
	for (const enum option_id *other = ids + 1; options->values[*ids].given && *other; other++)
		if (options->values[*other].given)
			return usage_error(command, "--%s does not go with --%s", specs[*ids].name,
					   specs[*other].name);
	return false;
}

static void accept(struct accepted *accepted, const enum option_id *ids)
{
	for (; *ids; ids++) {
		const struct option_spec *spec = &specs[*ids];
		char *letter = strchr(accepted->letters, '\0');

		accepted->longs[accepted->count] =
			(struct option){ spec->name, spec->value ? required_argument : no_argument,
					 NULL, FIRST_LONG_CODE + (int)*ids };
		accepted->ids[accepted->count++] = *ids;
		letter[0] = spec->letter;
		letter[1] = spec->letter && spec->value ? ':' : '\0';
	}
}

static int print_help(const struct command *command, const struct accepted *accepted)
{
	struct buffer *out = results();

	put_format(out, "Usage: pebt %s [OPTIONS] %s\n\n%s.\n\nOptions:\n", command->name,
		   command->operands, command->summary);
	for (size_t i = 0; i < accepted->count; i++) {
		const struct option_spec *spec = &specs[accepted->ids[i]];
		size_t start;
		int width;

		put_plain(out, accepted->ids[i] == OPTION_SELECT_PID ? "\nSelection:\n" : "");
		start = out->size;

		if (spec->letter)
			put_format(out, "  -%c, ", spec->letter);
		put_format(out, "%s--%s%s%s", spec->letter ? "" : "      ", spec->name,
			   spec->value ? " " : "", spec->value ? spec->value : "");
		width = (int)(out->size - start);
		put_format(out, "%s%*s%s\n", width < HELP_INDENT - 1 ? "" : "\n",
			   width < HELP_INDENT - 1 ? HELP_INDENT - width : HELP_INDENT, "",
			   spec->help);
	}
	put_format(out, "\nExample:\n  %s\n", command->example);
	return STATUS_SUCCESS;
}

static bool parse_number(const struct option_spec *spec, const char *text, uint64_t *number)
{
	char *end;

	errno = 0;
	*number = strtoull(text, &end, 10);
	return *text >= '0' && *text <= '9' && !*end && !errno && *number >= spec->least &&
	       *number <= spec->most;
}

/* A field's name may be given with underscores. */
static bool find_choice(const char *choices, struct word text, uint64_t *number)
{
	for (*number = 0; *choices; ++*number) {
		size_t length = strcspn(choices, "|,"), same = 0;

		while (length == text.size && same < length &&
		       (text.text[same] == '_' ? '-' : text.text[same]) == choices[same])
			same++;
		if (same == length)
			return true;
		choices += length + (choices[length] != '\0');
	}
	return false;
}

static bool find_choices(const char *choices, const char *text, uint64_t *bits)
{
	for (struct word rest = word_of(text); rest.text;) {
		uint64_t number;

		if (!find_choice(choices, word_trim(word_split(&rest, ',')), &number))
			return false;
		*bits |= UINT64_C(1) << number;
	}
	return true;
}

static int set_value(const struct command *command, enum option_id id, const char *text,
		     struct option_value *value)
{
	const struct option_spec *spec = &specs[id];

	value->given = true;
	value->text = text;
	if (!spec->value)
		return STATUS_SUCCESS;
	if (spec->most && !parse_number(spec, text, &value->number))
		return usage_error(command->name,
				   "--%s takes a number from %" PRIu64 " to %" PRIu64 ", not '%s'",
				   spec->name, spec->least, spec->most, text);
	if (spec->parse && (!spec->parse(word_of(text), &value->number) || !value->number))
		return usage_error(command->name, "--%s takes a %s above 0, not '%s'", spec->name,
				   spec->value, text);
	if ((strchr(spec->value, '|') &&
	     !find_choice(spec->value, word_of(text), &value->number)) ||
	    (strchr(spec->value, ',') && !find_choices(spec->value, text, &value->number)))
		return usage_error(command->name, "--%s takes %s, not '%s'", spec->name,
				   spec->value, text);
	if (!*text)
		return usage_error(command->name, "--%s was given an empty value", spec->name);
	return array_append(&value->all, text) ? STATUS_SUCCESS : fail("out of memory");
}

static enum option_id id_of(const struct accepted *accepted, int code)
{
	for (size_t i = 0; i < accepted->count; i++)
		if (code == specs[accepted->ids[i]].letter ||
		    code == FIRST_LONG_CODE + (int)accepted->ids[i])
			return accepted->ids[i];
	return 0;
}

/* A shell makes many words of "--base old-*.pebt --new new-*.pebt", and each belongs to its option.
 */
static bool gather_operands(struct options *options, const struct operands *operands, char **rest)
{
	for (size_t i = 0; i < operands->words.count; i++) {
		uint32_t list = operands->lists.items[i];

		if (list ? !array_append(&options->values[list].all, operands->words.items[i])
			 : !array_append(&options->kept_operands, operands->words.items[i]))
			return false;
	}
	do {
		if (!array_append(&options->kept_operands, *rest))
			return false;
	} while (*rest++);
	options->operands = options->kept_operands.items;
	options->operand_count = options->kept_operands.count - 1;
	return true;
}

static int parse(const struct command *command, const struct accepted *accepted, int argc,
		 char **argv, struct options *options)
{
	struct operands operands = { 0 };
	int code, status = STATUS_SUCCESS;
	enum option_id list = 0;

	opterr = 0;
	while (!status &&
	       (code = getopt_long(argc, argv, accepted->letters, accepted->longs, NULL)) != -1) {
		enum option_id id = id_of(accepted, code);

		if (code != OPERAND_CODE)
			list = id == OPTION_BASE || id == OPTION_NEW ? id : 0;
		if (id)
			status = set_value(command, id, optarg, &options->values[id]);
		else if (code == OPERAND_CODE)
			status = array_append(&operands.words, optarg) &&
						 array_append(&operands.lists, list)
					 ? STATUS_SUCCESS
					 : fail("out of memory");
		else if (code == ':')
			status = usage_error(command->name, "%s needs a value", argv[optind - 1]);
		else if (optopt && optopt < FIRST_LONG_CODE)
			status = usage_error(command->name, "%s has no option -%c", command->name,
					     optopt);
		else
			status = usage_error(command->name, "%s has no option %s", command->name,
					     argv[optind - 1]);
	}
	if (!status && !gather_operands(options, &operands, argv + optind))
		status = fail("out of memory");
	array_free(&operands.words);
	array_free(&operands.lists);
	return status;
}

int command_main(const struct command *command, int argc, char **argv)
{
	static const enum option_id common[] = { OPTION_THREADS, OPTION_QUIET, OPTION_HELP, 0 };
	struct accepted accepted = { .letters = "-:" };
	struct options options = { .command = command->name };
	int status;

	if (command->runs_program)
		memcpy(accepted.letters, "+:", sizeof("+:"));
	accept(&accepted, command->options);
	accept(&accepted, common);
	if (command->selects && !command->has_two_sides)
		accept(&accepted, (const enum option_id[]){ OPTION_INPUT_LIST, 0 });
	for (enum option_id id = OPTION_SELECT_PID; command->selects && id <= OPTION_INVERT; id++)
		accept(&accepted, (const enum option_id[]){ id, 0 });
	status = parse(command, &accepted, argc, argv, &options);
	if (options.values[OPTION_QUIET].given)
		console_set_quiet();
	if (status == STATUS_SUCCESS)
		status = options.values[OPTION_HELP].given ? print_help(command, &accepted)
							   : command->run(&options);
	for (int id = 0; id < OPTION_COUNT; id++)
		array_free(&options.values[id].all);
	array_free(&options.kept_operands);
	return results_finish(status);
}
