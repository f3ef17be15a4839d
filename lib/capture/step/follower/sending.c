/* SPDX-License-Identifier: MIT */
#include "capture/step/follower/sending.h"

#include <pebt/sample.h>

#include "capture/step/follower/count_report.h"
#include "capture/system/system_files.h"

enum {
	MOST_CALLERS = 512,
	MOST_UNSENT_ACCESSES = 1 << 16,
};

static struct message message_of(const struct follower *follower, enum message_kind kind)
{
	return (struct message){ .kind = kind,
				 .thread = follower->thread,
				 .region = follower->tally->region };
}

static void list_callers(struct follower *follower, address_list *body)
{
	if (follower->following->keeps_callers && follower_mode(follower) == ENGINE_SAMPLE &&
	    !callers_list(&follower->callers, MOST_CALLERS, body) &&
	    !array_append(body, ((struct code_address){ .address = PEBT_CHAIN_CUT })))
		follower_fail(follower);
}

/* In an ordered trace, branches have no times, so they get the time at which they are sent. */
void follower_send_branches(struct follower *follower)
{
	struct code_records *records = follower->following->records;
	bool is_stack = follower_mode(follower) == ENGINE_SAMPLE;
	struct message message = message_of(follower, is_stack ? MESSAGE_STACK : MESSAGE_BRANCHES);
	address_list callers = { 0 };
	struct buffer body = { 0 };

	follower->is_in_sample = false;
	if (!follower->branches.count)
		return;
	list_callers(follower, &callers);
	message.frame_count = (uint32_t)callers.count;
	message.time = is_stack ? follower->time : clock_now(CLOCK_MONOTONIC);
	message.value = follower->period;
	buffer_put(&body, callers.items, callers.count * sizeof(*callers.items));
	pthread_mutex_lock(&records->lock);
	array_each (taken, &follower->branches) {
		uint32_t point = taken->from ? records->fragments.items[taken->from].first_point +
						       taken->exit
					     : 0;
		struct step_branch branch =
			code_records_branch(records, point, taken->to, taken->prediction);

		buffer_put(&body, &branch, sizeof(branch));
	}
	pthread_mutex_unlock(&records->lock);
	if (body.failed)
		follower_fail(follower);
	else
		outbox_put(&follower->outbox, message, body.data, body.size);
	follower->branches.count = 0;
	buffer_free(&body);
	array_free(&callers);
}

static void send_accesses(struct follower *follower)
{
	struct message message = message_of(follower, MESSAGE_ACCESS);

	message.time = follower->time;
	array_each (sample, &follower->meter.samples) {
		message.region = sample->region;
		outbox_put(&follower->outbox, message, sample, sizeof(*sample));
	}
	follower->meter.samples.count = 0;
}

void follower_flush(struct follower *follower)
{
	if (follower_mode(follower) == ENGINE_SAMPLE ||
	    follower->meter.samples.count > MOST_UNSENT_ACCESSES)
		send_accesses(follower);
	if (follower_mode(follower) == ENGINE_ORDER)
		follower_send_branches(follower);
	outbox_send(&follower->outbox);
}

static void send_tally(struct follower *follower, const struct tally *tally)
{
	struct code_records *records = follower->following->records;
	struct message message = { .thread = follower->thread, .region = tally->region };

	pthread_mutex_lock(&records->lock);
	if (follower_mode(follower) != ENGINE_SAMPLE &&
	    !count_report(records, tally, follower->following->settings, &follower->outbox,
			  message))
		follower_fail(follower);
	pthread_mutex_unlock(&records->lock);
	message.kind = MESSAGE_ENTRIES;
	message.value = tally->entries;
	if (tally->entries)
		outbox_put(&follower->outbox, message, NULL, 0);
}

void follower_send_counts(struct follower *follower)
{
	struct message message = { .thread = follower->thread };

	array_each (tally, &follower->tallies) {
		if (*tally && ((*tally)->region || !follower->following->has_regions)) {
			send_tally(follower, *tally);
			message.region = (*tally)->region;
		}
	}
	send_accesses(follower);
	if (follower->callers.keeps_contexts)
		contexts_report(&follower->callers.contexts, follower->following->records,
				&follower->outbox, message);
	outbox_send(&follower->outbox);
}
