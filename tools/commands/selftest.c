/* SPDX-License-Identifier: MIT */
#include "capture/selftest/selftest.h"

#include <inttypes.h>

#include "cli/console.h"
#include "commands/commands.h"
#include "table/table.h"

/* It leaves out the host's name, since the text is meant for a bug report. */
static void print_machine(const struct selftest *test)
{
	const struct pebt_cpu *cpu = &test->machine.cpu;
	const char *kernel = test->machine.recording.kernel;
	struct buffer *out = &results()->bytes;

	put_plain(out, "pebt " PACKAGE_VERSION " on Linux ");
	put_shown(out, kernel ? kernel : "of an unknown version");
	put_plain(out, test->is_virtual ? ", in a virtual machine\n" : "\n");
	put_shown(out, cpu->brand ? cpu->brand : "An unknown CPU");
	if (cpu->model.origin)
		put_format(out, ", family %" PRIu64 ", model %" PRIu64 ", stepping %" PRIu64,
			   cpu->family.value, cpu->model.value, cpu->stepping.value);
	put_plain(out, "\n\n");
}

static void print_rows(const struct selftest *test)
{
	static const char *const verdicts[] = { [CHECK_PASSED] = "ok",
						[CHECK_UNAVAILABLE] = "not available",
						[CHECK_WRONG] = "WRONG" };
	const struct document document = results_begin_screen(true);
	struct result_table table;

	table_begin(&table, &document, NULL);
	array_each (row, &test->rows) {
		TEXT_COLUMN(&table, NULL, row->source, SHOWN("source", ESSENTIAL));
		TEXT_COLUMN(&table, NULL, row->core_type, SHOWN_IF_KNOWN("cores", ESSENTIAL));
		TEXT_COLUMN(&table, NULL, row->check, SHOWN("check", ESSENTIAL));
		TEXT_COLUMN(&table, NULL, verdicts[row->result.verdict],
			    SHOWN("result", ESSENTIAL));
		TEXT_COLUMN(&table, NULL, row->result.detail, SHOWN("detail", ESSENTIAL),
			    .is_sentence = true);
		table_end_row(&table);
	}
	table_end(&table);
	put_format(&results()->bytes, "\n%zu ok, %zu not available, %zu wrong\n",
		   selftest_count(test, CHECK_PASSED), selftest_count(test, CHECK_UNAVAILABLE),
		   selftest_count(test, CHECK_WRONG));
}

static int run(const struct options *options)
{
	struct selftest test = { 0 };
	struct pebt_error err;
	int status;

	if (options->operand_count)
		return usage_error("selftest", "selftest takes no operands");
	if (selftest_run(&test, &err) < 0) {
		status = fail_with(&err);
	} else {
		print_machine(&test);
		print_rows(&test);
		status = selftest_count(&test, CHECK_WRONG) ? STATUS_FAILURE : STATUS_SUCCESS;
	}
	selftest_free(&test);
	return status;
}

const struct command selftest_command = {
	.name = "selftest",
	.operands = "",
	.summary = "Record known loops, and check what this machine gives for them",
	.example = "pebt selftest",
	.run = run,
};
