/* SPDX-License-Identifier: MIT */
#include "query/pass/pass.h"

int pass_run(struct inputs *inputs, const struct pass *pass, struct pebt_error *err)
{
	struct scan_item item;
	int ret;

	inputs->settings.decoding = pass->decoding;
	while ((ret = inputs_next(inputs, &item, err)) > 0 &&
	       (ret = pass->take ? pass->take(pass->context, &item, err) : 0) == 0)
		continue;
	inputs_stop(inputs);
	return ret < 0 ? ret : 0;
}

static bool wants_any_recording(const void *context, const uint8_t *id)
{
	(void)context, (void)id;
	return true;
}

static bool keeps_no_sample(const void *context, const struct summary *summary,
			    const struct pebt_recording *recording)
{
	(void)context, (void)summary, (void)recording;
	return false;
}

int pass_outline(struct inputs *inputs, bool with_contents, struct inputs *outline,
		 struct pebt_error *err)
{
	static const struct scan_filter no_samples = { .wants_recording = wants_any_recording,
						       .may_keep = keeps_no_sample };
	int ret = inputs_spool(inputs, err);

	*outline = inputs_again(inputs);
	outline->settings = (struct scan_settings){ .filter = &no_samples,
						    .threads = 1,
						    .skips_contents = !with_contents };
	return ret < 0 ? ret : pass_run(outline, &(struct pass){ 0 }, err);
}
