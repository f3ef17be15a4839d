/* SPDX-License-Identifier: MIT */
/* The distinct IPs of the inputs' samples, and how they group into lines, functions and objects. */
#ifndef PROGRAM_STACKS_SAMPLED_IPS_H
#define PROGRAM_STACKS_SAMPLED_IPS_H

#include "model/samples.h"
#include "query/naming/source_frames.h"
#include "query/query.h"

enum code_grouping {
	CODE_BY_FUNCTION,
	CODE_BY_LINE,
	CODE_BY_INSTRUCTION,
	CODE_BY_OBJECT,
};

struct code_group {
	uint32_t event_kind;
	struct location location; /* the group's lowest; its offset may be ANYWHERE */
	bool is_line;    /* else it stands for the part of its function that has no lines */
	bool is_context; /* by instruction or by line, those have groups of their own */
};

struct grouped_ip {
	struct location location;
	uint32_t event_kind, group;
	bool is_exact, was_rewound;
	bool is_caller;
	bool is_context; /* it stands for all of its real function, as an exact trace saw it called
			  */
	bool is_hidden;  /* by the selection, so it has no group */
};

/* Set `symbolizer` and `identities`, and zero the rest. */
struct sampled_ips {
	struct symbolizer *symbolizer;
	struct identities *identities;
	struct key_table keys;

	enum code_grouping grouping;
	ARRAY(struct grouped_ip) ips; /* by number */
	ARRAY(struct code_group) groups;
};

/*
 * For a sample that has an IP, or is a context. Gives the IP's number, or KEY_NONE without memory.
 */
uint32_t sampled_ips_add(struct sampled_ips *ips, const struct pebt_sample *sample,
			 uint32_t event_kind);

/* The same for the IP of a plain sample. */
uint32_t sampled_ips_add_plain(struct sampled_ips *ips, struct location ip, uint32_t event_kind,
			       bool is_exact);

/* As sampled_ips_add(), for a call site in a sample's call stack. No selection hides it. */
uint32_t sampled_ips_add_caller(struct sampled_ips *ips, struct location call, uint32_t event_kind);

/* The same for the first frame of a context. */
uint32_t sampled_ips_add_context(struct sampled_ips *ips, struct location entry,
				 uint32_t event_kind);

/*
 * Sets `ips` and `groups`, once the identities are settled. It may be called again. False when
 * memory runs out.
 */
bool sampled_ips_group(struct sampled_ips *ips, enum code_grouping grouping);

/* The frames at an IP or a group. A context has only its real function. */
void sampled_ips_frames(const struct sampled_ips *ips, const struct symbolized *where,
			bool is_context, struct source_frames *frames);

struct code_label {
	struct symbolized where;
	struct source_line line;
	const char *
		inlined; /* the innermost function at a line or an instruction, if it was inlined */
	struct instruction_text instruction; /* empty unless the group is one instruction */
};

struct code_label sampled_ips_label(const struct sampled_ips *ips, uint32_t group);

void sampled_ips_free(struct sampled_ips *ips);

#endif
