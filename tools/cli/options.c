/* SPDX-License-Identifier: MIT */
#include "cli/options.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/workers.h"
#include "cli/console.h"

enum {
	MAX_OPTIONS = 64,      /* of one command */
	FIRST_LONG_CODE = 256, /* getopt's codes for long options lie above those for letters */
	OPERAND_CODE = 1,
	HELP_INDENT = 26,
};

const struct option_spec threads_option = {
	.name = "threads",
	.value = "N",
	.help = "threads to use (default: one for each core)",
	.most = MAX_THREADS,
};

static const struct option_spec quiet_option = {
	.name = "quiet",
	.letter = 'q',
	.help = "print no notes",
};

static const struct option_spec help_option = {
	.name = "help",
	.letter = 'h',
	.help = "show this text",
};

/* The options in getopt's terms. */
struct syntax {
	struct option longs[MAX_OPTIONS + 1];
	char letters[sizeof("+:") + MAX_OPTIONS * sizeof("x:")];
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

static bool parse_number(const struct option_spec *spec, const char *text, uint64_t *number)
{
	char *end;

	errno = 0;
	*number = strtoull(text, &end, 10);
	return *text >= '0' && *text <= '9' && !*end && !errno && *number >= spec->least &&
	       *number <= spec->most;
}

const struct option_value *option_value(const struct options *options,
					const struct option_spec *spec)
{
	static const struct option_value absent;

	array_each (value, &options->values)
		if (value->spec == spec)
			return value;
	return &absent;
}

bool options_conflict(const struct options *options, const struct option_spec *const *specs)
{
	for (const struct option_spec *const *other = specs + 1;
	     option_given(options, *specs) && *other; other++)
		if (option_given(options, *other))
			return usage_error(options->command, "--%s does not go with --%s",
					   (*specs)->name, (*other)->name);
	return false;
}

static bool takes_value(const struct option_spec *spec)
{
	return spec->value || spec->choices;
}

/* False when memory runs out. */
static bool accept_options(struct options *options, struct syntax *syntax,
			   const struct option_spec *const *specs)
{
	for (; specs && *specs; specs++) {
		size_t number = options->values.count;
		char *letter = strchr(syntax->letters, '\0');

		if (number == MAX_OPTIONS ||
		    !array_append(&options->values, (struct option_value){ .spec = *specs }))
			return false;
		syntax->longs[number] =
			(struct option){ .name = (*specs)->name,
					 .has_arg = takes_value(*specs) ? required_argument
									: no_argument,
					 .val = FIRST_LONG_CODE + (int)number };
		letter[0] = (*specs)->letter;
		letter[1] = (*specs)->letter && takes_value(*specs) ? ':' : '\0';
	}
	return true;
}

/* Such as "FILE" or "text|csv". */
static void put_value_name(struct buffer *out, const struct option_spec *spec)
{
	const char *separator = "";

	put_plain(out, spec->value ? spec->value : "");
	for (size_t i = 0; spec->choices && i < spec->choice_count; i++) {
		if (!spec->choices[i])
			continue;
		put_format(out, "%s%s", separator, spec->choices[i]);
		separator = spec->takes_several ? "," : "|";
	}
}

static int print_help(const struct command *command, const struct options *options)
{
	struct buffer *out = &results_begin_screen(true).sink->bytes;

	put_format(out, "Usage: pebt %s [OPTIONS] %s\n\n%s.\n\nOptions:\n", command->name,
		   command->operands, command->summary);
	array_each (value, &options->values) {
		const struct option_spec *spec = value->spec;
		size_t start;
		int width;

		if (spec->heading)
			put_format(out, "\n%s:\n", spec->heading);
		start = out->size;
		if (spec->letter)
			put_format(out, "  -%c, ", spec->letter);
		put_format(out, "%s--%s%s", spec->letter ? "" : "      ", spec->name,
			   takes_value(spec) ? " " : "");
		put_value_name(out, spec);
		width = (int)(out->size - start);
		put_format(out, "%s%*s%s\n", width < HELP_INDENT - 1 ? "" : "\n",
			   width < HELP_INDENT - 1 ? HELP_INDENT - width : HELP_INDENT, "",
			   spec->help);
	}
	put_format(out, "\nExample:\n  %s\n", command->example);
	return STATUS_SUCCESS;
}

/* A field's name may be given with underscores. */
static bool find_choice(const struct option_spec *spec, struct word text, uint64_t *number)
{
	for (*number = 0; *number < spec->choice_count; ++*number) {
		const char *choice = spec->choices[*number];
		size_t same = 0;

		while (choice && same < text.size &&
		       (text.text[same] == '_' ? '-' : text.text[same]) == choice[same])
			same++;
		if (choice && same == text.size && !choice[same])
			return true;
	}
	return false;
}

static bool parse_choices(const struct option_spec *spec, const char *text, uint64_t *result)
{
	if (!spec->takes_several)
		return find_choice(spec, word_of(text), result);
	for (struct word rest = word_of(text); rest.text;) {
		uint64_t number;

		if (!find_choice(spec, word_trim(word_split(&rest, ',')), &number))
			return false;
		*result |= UINT64_C(1) << number;
	}
	return true;
}

static int refuse_choice(const char *command, const struct option_spec *spec, const char *text)
{
	struct buffer choices = { 0 };

	put_value_name(&choices, spec);
	usage_error(command, "--%s takes %.*s, not '%s'", spec->name, (int)choices.size,
		    choices.size ? (const char *)choices.data : "", text);
	buffer_free(&choices);
	return STATUS_USAGE;
}

static int set_value(const char *command, struct option_value *value, const char *text)
{
	const struct option_spec *spec = value->spec;

	value->given = true;
	value->text = text;
	if (!takes_value(spec))
		return STATUS_SUCCESS;
	if (spec->most && !parse_number(spec, text, &value->number))
		return usage_error(command,
				   "--%s takes a number from %" PRIu64 " to %" PRIu64 ", not '%s'",
				   spec->name, spec->least, spec->most, text);
	if (spec->parse && (!spec->parse(word_of(text), &value->number) || !value->number))
		return usage_error(command, "--%s takes a %s above 0, not '%s'", spec->name,
				   spec->value, text);
	if (spec->choices && !parse_choices(spec, text, &value->number))
		return refuse_choice(command, spec, text);
	if (!*text)
		return usage_error(command, "--%s was given an empty value", spec->name);
	return array_append(&value->all, text) ? STATUS_SUCCESS : fail_for_memory();
}

/* NULL unless getopt's code is that of an option. */
static struct option_value *value_for(struct options *options, int code)
{
	for (size_t i = 0; i < options->values.count; i++)
		if (code == options->values.items[i].spec->letter ||
		    code == FIRST_LONG_CODE + (int)i)
			return &options->values.items[i];
	return NULL;
}

/* `word` is the last that getopt looked at. */
static int refuse_word(const char *command, int code, const char *word)
{
	if (code == ':')
		return usage_error(command, "%s needs a value", word);
	if (optopt && optopt < FIRST_LONG_CODE)
		return usage_error(command, "%s has no option -%c", command, optopt);
	return usage_error(command, "%s has no option %s", command, word);
}

static int parse(struct options *options, const struct syntax *syntax, int argc, char **argv)
{
	struct option_value *last = NULL;
	int code, status = STATUS_SUCCESS;

	opterr = 0;
	while (!status &&
	       (code = getopt_long(argc, argv, syntax->letters, syntax->longs, NULL)) != -1) {
		if (code != OPERAND_CODE)
			status = (last = value_for(options, code))
					 ? set_value(options->command, last, optarg)
					 : refuse_word(options->command, code, argv[optind - 1]);
		else if (last && last->spec->takes_operands
				 ? !array_append(&last->all, optarg)
				 : !array_append(&options->kept_operands, optarg))
			status = fail_for_memory();
	}
	for (int rest = optind; !status && rest <= argc; rest++)
		if (!array_append(&options->kept_operands, argv[rest]))
			status = fail_for_memory();
	options->operands = options->kept_operands.items;
	options->operand_count = options->kept_operands.count - 1;
	return status;
}

static int run_command(const struct command *command, const struct options *options)
{
	bool ok = true;
	int status;

	array_each (value, &options->values)
		ok = ok && (!value->given || !value->spec->begin || value->spec->begin(value));
	status = ok ? command->run(options) : fail_for_memory();
	array_each (value, &options->values)
		if (value->given && value->spec->end)
			value->spec->end(value);
	return status;
}

int command_main(const struct command *command, int argc, char **argv)
{
	struct syntax syntax = { .letters = { command->runs_program ? '+' : '-', ':' } };
	struct options options = { .command = command->name,
				   .prints_stream = command->prints_stream,
				   .answer = command->answer };
	int status = accept_options(&options, &syntax, command->options) &&
				     accept_options(&options, &syntax,
						    OPTION_LIST(&threads_option, &quiet_option,
								&help_option)) &&
				     accept_options(&options, &syntax, command->shared_options)
			     ? parse(&options, &syntax, argc, argv)
			     : fail_for_memory();

	if (option_given(&options, &quiet_option))
		console_set_quiet();
	if (status == STATUS_SUCCESS)
		status = option_given(&options, &help_option) ? print_help(command, &options)
							      : run_command(command, &options);
	array_each (value, &options.values)
		array_free(&value->all);
	array_free(&options.values);
	array_free(&options.kept_operands);
	return results_finish(status);
}
