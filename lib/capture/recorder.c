/* SPDX-License-Identifier: MIT */
#include "capture/recorder.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/numbers.h"
#include "capture/live_objects.h"
#include "capture/machine.h"
#include "capture/running.h"
#include "capture/system_files.h"
#include "model/events.h"

/* A recorder that is killed loses this much. */
#define FLUSH_INTERVAL_NS NS_PER_SECOND

struct session {
	struct recorder *recorder;
	struct child child;
	struct ingest ingest;
	struct source *source;
};

/* Each try starts from a fresh description, so that a failed one leaves nothing behind. */
static bool try_source(struct session *session, source_opener *open,
		       const struct sampling *sampling, struct pebt_error *why_not)
{
	struct description *description = &session->ingest.description;
	char *const *argv = session->recorder->argv;
	size_t words = 0;

	ingest_free(&session->ingest);
	ingest_init(&session->ingest, NULL, session->recorder->notes);
	while (argv[words])
		words++;
	if (words)
		description_set_command(description, (const char *const *)argv, words);
	description->recording.tool = "pebt " PACKAGE_VERSION;
	machine_describe(description);
	return open(sampling, &session->child, &session->ingest, &session->source, why_not) == 0;
}

static const char *first_event_name(const struct session *session)
{
	const char *name = session->ingest.description.events.items[0]->name;

	return name ? name : "";
}

static bool try_with_branches(struct session *session, source_opener *open,
			      struct pebt_error *why_not)
{
	const struct description *description = &session->ingest.description;

	if (!try_source(session, open, &session->recorder->sampling, why_not))
		return false;
	note(session->recorder->notes, "source %s: it gives %s %s branch stacks",
	     description->recording.source, first_event_name(session),
	     description->events.items[0]->branch_source ? "with" : "without");
	return true;
}

/* `why` says what is wrong with everything better. */
static bool try_without_branches(struct session *session, source_opener *open, const char *why,
				 struct pebt_error *why_not)
{
	static const struct event_spec clock = { "cpu-clock", EVENT_TYPE_SOFTWARE, 0, 0, -1 };
	struct sampling sampling = session->recorder->sampling;
	bool opened;

	sampling.branches = false;
	opened = try_source(session, open, &sampling, why_not);
	if (!opened && !sampling.event_count && why_not->code == PEBT_EUNSUPPORTED) {
		sampling.events = &clock;
		sampling.event_count = 1;
		opened = try_source(session, open, &sampling, why_not);
	}
	if (opened)
		note(session->recorder->notes, "source %s, sampling %s without branches: %s",
		     session->ingest.description.recording.source, first_event_name(session), why);
	return opened;
}

static bool wants_only_time(const struct sampling *sampling)
{
	return !sampling->event_count ||
	       (sampling->event_count == 1 && event_spec_is_clock(sampling->events));
}

/* A period of some other event means nothing as a time, but a rate carries over. */
static bool try_step_instead(struct session *session, const char *why, struct pebt_error *why_not)
{
	struct sampling sampling = session->recorder->sampling;
	bool drops_options =
		!wants_only_time(&sampling) || (!sampling.event_count && sampling.period);

	if (drops_options)
		sampling.period = sampling.event_count = 0;
	if (!try_source(session, step_source_open, &sampling, why_not))
		return false;
	note(session->recorder->notes,
	     "source step (software-made branches, sampled by CPU time%s): %s",
	     drops_options ? "; -e and -c do not apply" : "", why);
	return true;
}

static int choose_automatically(struct session *session, struct pebt_error *err)
{
	struct pebt_error no_branches, no_step, other, neither;

	if (try_with_branches(session, perf_source_open, &no_branches) ||
	    try_with_branches(session, device_source_open, &other))
		return 0;
	/* An event that was asked for by name matters more than branches. */
	if (!wants_only_time(&session->recorder->sampling) &&
	    try_without_branches(session, perf_source_open, no_branches.text, &other))
		return 0;
	if (try_step_instead(session, no_branches.text, &no_step))
		return 0;
	error_format(&neither, PEBT_EUNSUPPORTED, "%s, and %s", no_branches.text, no_step.text);
	if (try_without_branches(session, perf_source_open, neither.text, &other))
		return 0;
	return error_set(err, PEBT_EUNSUPPORTED, "nothing can be recorded: %s", neither.text);
}

static int choose_source(struct session *session, struct pebt_error *err)
{
	const struct recorder *recorder = session->recorder;
	source_opener *open =
		recorder->choice == SOURCE_DEVICE ? device_source_open : perf_source_open;
	struct pebt_error no_branches, failure;
	bool opened;

	if (recorder->sampling.target.pid && !process_is_running(recorder->sampling.target.pid))
		return error_set(err, PEBT_EINVAL, "there is no process %d",
				 recorder->sampling.target.pid);
	if (recorder->choice == SOURCE_AUTO)
		return choose_automatically(session, err);
	if (recorder->choice == SOURCE_STEP)
		opened = try_source(session, step_source_open, &recorder->sampling, &failure);
	else
		opened = try_with_branches(session, open, &no_branches) ||
			 try_without_branches(session, open, no_branches.text, &failure);
	return opened ? 0 : error_copy(err, &failure);
}

static int open_trace(struct session *session, struct pebt_error *err)
{
	struct recorder *recorder = session->recorder;
	struct output output;
	int ret = output_open_in_place(&output, recorder->path, err);

	if (ret == 0)
		ret = writer_adopt(&output, &recorder->writer_options, &recorder->writer, err);
	if (ret < 0)
		return ret;
	session->ingest.writer = recorder->writer;
	session->ingest.open_mapped = live_open_mapped;
	session->ingest.embedder = embedder_create(recorder->writer, &recorder->embed_options);
	return session->ingest.embedder ? ingest_publish(&session->ingest, err)
					: error_no_memory(err);
}

static int capture(struct session *session, struct pebt_error *err)
{
	struct source *source = session->source;
	/* A run of no length lets the source prepare before the command starts. */
	int ret = source->run(source, 0, err);

	if (ret < 0)
		return ret;
	session->ingest.description.recording.start_time = clock_now(CLOCK_REALTIME);
	child_release(&session->child);
	while (ret == 0 && !session->child.ended) {
		ret = writer_flush(session->ingest.writer, err);
		if (ret == 0)
			ret = embedder_update(session->ingest.embedder, err);
		if (ret == 0)
			ret = source->run(source, FLUSH_INTERVAL_NS, err);
	}
	if (ret == 0)
		ret = source->finish(source, err);
	if (ret == 0)
		ret = ingest_publish(&session->ingest, err);
	if (ret == 0)
		ret = embedder_finish(session->ingest.embedder, &session->recorder->embedded, err);
	return ret < 0 ? ret : pebt_writer_finish(session->ingest.writer, err);
}

int recorder_run(struct recorder *recorder, struct pebt_error *err)
{
	struct session session = { .recorder = recorder };
	int ret = *recorder->argv ? child_fork(&session.child, recorder->argv,
					       strcmp(recorder->path, "-") == 0, err)
				  : child_watch(&session.child, recorder->sampling.target.pid, err);
	int exec_result;

	if (ret < 0)
		return ret;
	ret = choose_source(&session, err);
	if (ret == 0)
		ret = open_trace(&session, err);
	if (ret == 0)
		ret = capture(&session, err);
	if (session.source)
		session.source->close(session.source);
	exec_result = child_close(&session.child, ret < 0 ? NULL : err);
	recorder->wait_status = session.child.status;
	if (session.ingest.lost)
		note(recorder->notes,
		     "%" PRIu64 " records were lost; a lower rate would avoid that",
		     session.ingest.lost);
	embedder_destroy(session.ingest.embedder);
	ingest_free(&session.ingest);
	return ret < 0 ? ret : exec_result;
}
