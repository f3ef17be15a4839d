/* SPDX-License-Identifier: MIT */
/* The distinct IPs of the inputs' samples, and how they group into lines, functions and objects. */
#ifndef ANALYSIS_SAMPLED_IPS_H
#define ANALYSIS_SAMPLED_IPS_H

#include "analysis/identity.h"
#include "analysis/symbolizer.h"
#include "import/inputs.h"

/* In the order of the option's words. */
enum code_grouping {
	CODE_BY_FUNCTION,
	CODE_BY_LINE,
	CODE_BY_INSTRUCTION,
	CODE_BY_OBJECT,
};

struct code_group {
	uint32_t event_kind;
	struct location location; /* the lowest; its offset may be ANYWHERE */
	bool is_line; /* else it stands for the part of its function that has no lines */
};

struct grouped_ip {
	uint32_t group;
	bool is_exact, was_rewound;
	bool is_hidden; /* by the selection, so it has no group */
};

/* Set `symbolizer`, and zero the rest. */
struct sampled_ips {
	struct symbolizer *symbolizer;
	struct identities identities;
	struct key_table keys;
	uint64_t samples;

	enum code_grouping grouping;
	ARRAY(struct grouped_ip) ips; /* by number */
	ARRAY(struct code_group) groups;
};

/* It sees only the newest branch of a stack, unless that holds calls. False when memory runs out.
 */
typedef bool sample_visitor(void *context, const struct pebt_sample *sample, uint32_t event_kind);

/* Reads all of `inputs`, whose task it sets. */
int sampled_ips_read(struct sampled_ips *ips, struct inputs *inputs, sample_visitor *visit,
		     void *context, struct pebt_error *err);

/* For a visitor, and a sample that has an IP. Gives the IP's number, or KEY_NONE without memory. */
uint32_t sampled_ips_add(struct sampled_ips *ips, const struct pebt_sample *sample,
			 uint32_t event_kind);

/* The same for a call that led to a sample. No selection hides it. */
uint32_t sampled_ips_add_caller(struct sampled_ips *ips, struct location call, uint32_t event_kind);

/* Sets `ips` and `groups`. False when memory runs out. */
bool sampled_ips_group(struct sampled_ips *ips, enum code_grouping grouping);

struct code_place {
	struct site site;
	struct source_line line;
	struct instruction_text instruction; /* empty unless the group is a single one */
};

struct code_place sampled_ips_place(const struct sampled_ips *ips, uint32_t group);

void sampled_ips_free(struct sampled_ips *ips);

static inline uint64_t sample_repeats(const struct pebt_sample *sample)
{
	return sample->has & PEBT_HAS_REPEAT ? sample->repeat : 1;
}

/* A sample with no period weighs 1. */
static inline uint64_t sample_weight(const struct pebt_sample *sample)
{
	return saturating_multiply(max_u64(sample->period, 1), sample_repeats(sample));
}

#endif
