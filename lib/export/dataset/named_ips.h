/* SPDX-License-Identifier: MIT */
/* Names the IPs of samples as they come, each once, and where `pebt hot` puts them. */
#ifndef EXPORT_DATASET_NAMED_IPS_H
#define EXPORT_DATASET_NAMED_IPS_H

#include "export/dataset/tables.h"
#include "program/stacks/sampled_ips.h"

struct named_ip {
	struct place place;
	bool is_exact;
	bool is_hidden; /* by the selection */
};

/* Set `source`, and zero the rest. */
struct named_ips {
	const struct row_source *source;
	ARRAY(struct named_ip) names;
	struct sampled_ips all, newest;
};

/* For a sample that has an IP. The result lives until the next call; NULL on failure. */
const struct named_ip *named_ips_find(struct named_ips *ips, const struct pebt_sample *sample,
				      struct pebt_error *err);

void named_ips_free(struct named_ips *ips);

#endif
