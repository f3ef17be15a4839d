/* SPDX-License-Identifier: MIT */
/* Parses the arguments of a command, and prints its help. Each command defines its own options. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "base/array.h"
#include "base/compiler.h"
#include "base/words.h"

#define DEFAULT_TRACE "trace.pebt"

struct option_value;
struct pebt_error;
struct request;

struct option_spec {
	const char *name;
	char letter;
	const char *value; /* what its help calls the value; NULL if it takes none, or a choice */
	const char *help;
	const char *heading; /* a help heading for this option and those after it */

	const char *const *choices; /* see CHOICES() */
	size_t choice_count;
	uint64_t least, most;                              /* of a number */
	bool (*parse)(struct word text, uint64_t *number); /* for a number with a unit */
	bool takes_several;  /* it takes several choices, separated by commas */
	bool takes_operands; /* the words after it are more values, as from a shell glob */
	bool names_inputs;   /* its values are input files, which limit the output's permissions */
	/* Optional. If the option is given, they are called before and after the command. */
	bool (*begin)(const struct option_value *value); /* false when memory runs out */
	void (*end)(const struct option_value *value);
};

/* The words for the values of an enum, as in CHOICES([FORMAT_TEXT] = "text", ...). */
#define CHOICES(...)                                                                               \
	.choices = (const char *const[]){ __VA_ARGS__ },                                           \
	.choice_count = sizeof((const char *const[]){ __VA_ARGS__ }) / sizeof(char *)

#define OPTION_LIST(...) ((const struct option_spec *const[]){ __VA_ARGS__, NULL })

struct option_value {
	const struct option_spec *spec;
	bool given;
	uint64_t number; /* for a choice, its enum; for several, a bit for each */
	const char *text;
	ARRAY(const char *) all; /* the text of every occurrence */
};

struct options {
	const char *command;
	bool prints_stream; /* as the command says */
	int (*answer)(const struct request *request, struct pebt_error *err); /* the command's */
	ARRAY(struct option_value) values; /* of all that the command accepts */
	char *const *operands;             /* a NULL follows them */
	size_t operand_count;
	ARRAY(char *) kept_operands;
};

struct command {
	const char *name;
	const char *operands;
	const char *summary;
	const char *example;
	const struct option_spec *const *options; /* besides those of all commands; may be NULL */
	const struct option_spec *const
		*shared_options; /* which its help lists last; may be NULL */
	bool runs_program;       /* so the first operand ends the options */
	bool prints_stream;      /* of any length, so neither it nor its notes are held back */
	int (*run)(const struct options *options);
	/* For answer_query(). Anything but 0 is a failure, which `err` explains. */
	int (*answer)(const struct request *request, struct pebt_error *err);
};

extern const struct option_spec threads_option;

/* Parses the arguments that follow the command's name, and runs it. Gives the exit status. */
int command_main(const struct command *command, int argc, char **argv);

/* An option that the command does not accept counts as not given. */
const struct option_value *option_value(const struct options *options,
					const struct option_spec *spec);

static inline bool option_given(const struct options *options, const struct option_spec *spec)
{
	return option_value(options, spec)->given;
}

static inline uint64_t option_number(const struct options *options, const struct option_spec *spec)
{
	return option_value(options, spec)->number;
}

static inline const char *option_text(const struct options *options, const struct option_spec *spec)
{
	return option_value(options, spec)->text;
}

/*
 * Reports wrong usage, and returns true, if the first option of the list was given with any of the
 * others.
 */
bool options_conflict(const struct options *options, const struct option_spec *const *specs);

/* Prints the problem and where to find help. Gives STATUS_USAGE. */
int usage_error(const char *command, const char *format, ...) PRINTF_LIKE(2);

#endif
