/* SPDX-License-Identifier: MIT */
#include "export/dataset/kept_samples.h"

#include "base/error.h"

/* Its number plus 1, or 0 when memory runs out. Most samples have the last one's. */
static uint32_t number_comm(struct kept_samples *samples, const char *comm)
{
	uint32_t last = (uint32_t)samples->spool.last.fields[SPOOLED_COMM];

	return last && strcmp(samples->comms.strings.items[last - 1], comm) == 0
		       ? last
		       : string_table_add(&samples->comms, comm) + 1;
}

/* `period` is 0 if it is not known. */
static int keep(struct kept_samples *samples, const struct pebt_sample *sample, uint32_t event_kind,
		uint64_t period, struct pebt_error *err)
{
	bool has_ip = sample->has & PEBT_HAS_IP;
	uint32_t ip = has_ip && event_kind != KEY_NONE
			      ? sampled_ips_add(&samples->ips, sample, event_kind) + 1
			      : 0;
	uint32_t comm = sample->comm ? number_comm(samples, sample->comm) : 0;
	const struct spooled_sample kept = { .fields = {
						     [SPOOLED_TIME] = sample->time,
						     [SPOOLED_IP] = ip,
						     [SPOOLED_PERIOD] = period,
						     [SPOOLED_CPU] = sample->cpu,
						     [SPOOLED_TID] = (uint64_t)sample->tid,
						     [SPOOLED_PID] = (uint64_t)sample->pid,
						     [SPOOLED_COMM] = comm,
						     [SPOOLED_PRIVILEGE] = sample->privilege,
						     [SPOOLED_EVENT_KIND] = event_kind,
						     [SPOOLED_HAS] = sample->has,
						     [SPOOLED_REPEATS] = sample_repeats(sample),
						     [SPOOLED_DATA_ADDRESS] = sample->data_address,
						     [SPOOLED_DATA_SOURCE] = sample->data_source,
						     [SPOOLED_LATENCY] = sample->latency,
					     } };

	if ((has_ip && !ip) || (sample->comm && !comm))
		return error_no_memory(err);
	return sample_spool_add(&samples->spool, &kept, err);
}

/* Each other event of a group gets a sample too, of what it has counted since the last. */
static int keep_readings(struct kept_samples *samples, const struct pebt_sample *sample,
			 struct pebt_error *err)
{
	struct identities *identities = samples->ips.identities;
	int ret = readings_take(&samples->readings,
				catalog_recording(identities->catalog, sample->recording), sample)
			  ? 0
			  : error_no_memory(err);

	for (uint32_t i = 0; ret == 0 && i < sample->counter_count; i++) {
		uint32_t event = (uint32_t)sample->counters[i].event;

		if (event != sample->event && samples->readings.rises.items[i])
			ret = keep(samples, sample,
				   identities_event_kind(identities, sample->recording, event),
				   samples->readings.rises.items[i], err);
	}
	return ret;
}

static int take_sample(void *context, const struct pebt_sample *sample, uint32_t event_kind,
		       struct pebt_error *err)
{
	struct kept_samples *samples = context;
	bool has_ip = sample->has & PEBT_HAS_IP;
	int ret;

	/* An exact trace counts its branches in samples with no IP. Those have another table. */
	if (!has_ip && event_is_counted(identities_event(samples->ips.identities, event_kind)))
		return 0;
	if (sample->has & PEBT_HAS_TIME) {
		samples->first_time = samples->has_times
					      ? min_u64(samples->first_time, sample->time)
					      : sample->time;
		samples->last_time = max_u64(samples->last_time, sample->time);
		samples->has_times = true;
	}
	ret = keep(samples, sample, event_kind, sample->period ? sample_weight(sample) : 0, err);
	return ret == 0 && has_ip && sample->counter_count ? keep_readings(samples, sample, err)
							   : ret;
}

int kept_samples_join(struct kept_samples *samples, struct pebt_query *query,
		      struct pebt_error *err)
{
	samples->ips = (struct sampled_ips){ .symbolizer = &query->symbolizer,
					     .identities = &query->identities };
	return pebt_query_add(query,
			      &(struct pebt_analysis){ .size = sizeof(struct pebt_analysis),
						       .context = samples,
						       .take_sample = take_sample },
			      err);
}

void kept_samples_free(struct kept_samples *samples)
{
	sample_spool_free(&samples->spool);
	sampled_ips_free(&samples->ips);
	string_table_free(&samples->comms);
	readings_free(&samples->readings);
}
