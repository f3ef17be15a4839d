/* SPDX-License-Identifier: MIT */
#include "import_options.h"

#include "console.h"

#define KIND(name) (1U << FROM_##name)
#define PEBS_KINDS (KIND(PEBS) | KIND(PERFMON2))

static bool parse_counters(const struct option_value *value, uint64_t *mask)
{
	for (size_t i = 0; i < value->all.count; i++) {
		for (const char *text = value->all.items[i];; text++) {
			char *end;
			unsigned long counter = strtoul(text, &end, 10);

			if (*text < '0' || *text > '9' || counter >= 64 || (*end && *end != ','))
				return false;
			*mask |= UINT64_C(1) << counter;
			text = end;
			if (!*text)
				break;
		}
	}
	return true;
}

/* An option that would be passed over in silence is more likely a mistake. */
static const char *needless_option(const struct option_value *values, enum import_kind kind)
{
	static const struct {
		const char *name;
		enum option_id id;
		unsigned kinds;
	} uses[] = {
		{ "pebs-format", OPTION_PEBS_FORMAT, PEBS_KINDS },
		{ "core", OPTION_CORE, PEBS_KINDS },
		{ "counters", OPTION_COUNTERS, PEBS_KINDS },
		{ "loads", OPTION_LOADS, PEBS_KINDS },
		{ "stores", OPTION_STORES, PEBS_KINDS },
		{ "period", OPTION_RAW_PERIOD, PEBS_KINDS | KIND(LBR) },
		{ "lbr-format", OPTION_LBR_FORMAT, KIND(PEBS) | KIND(LBR) },
		{ "lbr-depth", OPTION_LBR_DEPTH, KIND(LBR) },
	};

	for (size_t i = 0; i < COUNT_OF(uses); i++)
		if (values[uses[i].id].given && !(uses[i].kinds >> kind & 1))
			return uses[i].name;
	return NULL;
}

static const char *problem_with(const struct option_value *values, const struct raw_options *raw)
{
	if (raw->kind == FROM_LBR && !(values[OPTION_LBR_FORMAT].given && raw->lbr_depth))
		return "--from lbr needs --lbr-format and --lbr-depth";
	if (raw->kind == FROM_PEBS && raw->lbr_format != 5 && raw->lbr_format < 7)
		return "PEBS records hold LBR format 5, 7 or architectural only";
	if (raw->loads | raw->stores && raw->core == CORE_UNKNOWN)
		return "--loads and --stores need --core";
	if (raw->loads & raw->stores)
		return "one counter cannot be in both --loads and --stores";
	if (raw->stores && raw->core < CORE_SANDY_BRIDGE)
		return "that core has no precise stores";
	return NULL;
}

int raw_options_from(const struct options *options, struct raw_options *raw)
{
	const struct option_value *values = options->values;

	*raw = raw_options_default();
	raw->kind = (enum import_kind)values[OPTION_FROM].number;
	raw->lbr_depth = (unsigned)values[OPTION_LBR_DEPTH].number;
	raw->period = values[OPTION_RAW_PERIOD].number;
	if (values[OPTION_PEBS_FORMAT].given)
		raw->pebs_format = (unsigned)values[OPTION_PEBS_FORMAT].number;
	if (values[OPTION_LBR_FORMAT].given)
		raw->lbr_format = (unsigned)values[OPTION_LBR_FORMAT].number;
	if (values[OPTION_CORE].given)
		raw->core = (enum core_kind)values[OPTION_CORE].number;
	if (needless_option(values, raw->kind))
		return usage_error("import", "--%s needs a --from that it applies to",
				   needless_option(values, raw->kind));
	if (!parse_counters(&values[OPTION_COUNTERS], &raw->counters) ||
	    !parse_counters(&values[OPTION_LOADS], &raw->loads) ||
	    !parse_counters(&values[OPTION_STORES], &raw->stores))
		return usage_error("import",
				   "counters are numbers from 0 to 63, with commas between them");
	return problem_with(values, raw) ? usage_error("import", "%s", problem_with(values, raw))
					 : STATUS_SUCCESS;
}
