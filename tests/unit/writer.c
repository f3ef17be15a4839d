/* SPDX-License-Identifier: MIT */
/* The writer's side of the public interface: what it refuses, and what it survives. */
#include <pebt/reader.h>
#include <pebt/writer.h>
#include <stdlib.h>
#include <unistd.h>

#include "../support/tap.h"

static const struct pebt_event event = { .size = sizeof(event), .name = "cycles" };
static const struct pebt_event *const events[] = { &event };
static const struct pebt_recording recording = {
	.size = sizeof(recording), .id = { 1 }, .events = events, .event_count = 1
};
static const struct pebt_sample valid = {
	.size = sizeof(valid), .has = PEBT_HAS_TIME, .time = 5, .cgroup = 9
};

static struct pebt_writer *open_writer(void)
{
	struct pebt_writer *writer;

	CHECK_EQUAL(pebt_writer_open(scratch_path(), NULL, &writer, NULL), 0);
	CHECK_EQUAL(pebt_writer_set_recording(writer, &recording, NULL), 0);
	return writer;
}

static int finish_and_count(struct pebt_writer *writer)
{
	const struct pebt_record *record;
	struct pebt_reader *reader;
	int samples = 0, ret;

	CHECK_EQUAL(pebt_writer_finish(writer, NULL), 0);
	pebt_writer_close(writer);
	CHECK_EQUAL(pebt_reader_open(scratch_path(), NULL, &reader, NULL), 0);
	while ((ret = pebt_reader_next(reader, &record, NULL)) > 0) {
		CHECK(!record->sample ||
		      (record->sample->time == valid.time && !record->sample->cgroup));
		samples += record->sample != NULL;
	}
	CHECK_EQUAL(ret, 0);
	pebt_reader_close(reader);
	return samples;
}

static void an_invalid_sample_costs_only_itself(void)
{
	const struct pebt_mapping unknown = { .object = 1 };
	const struct pebt_sample invalid[] = {
		{ .size = 0 },
		{ .size = sizeof(valid), .recording = 1 },
		{ .size = sizeof(valid), .event = 1 },
		{ .size = sizeof(valid), .has = 1U << 31 },
		{ .size = sizeof(valid), .branch_count = 1 },
		{ .size = sizeof(valid), .has = PEBT_HAS_IP, .ip_mapping = &unknown },
	};
	struct pebt_writer *writer = open_writer();

	for (size_t i = 0; i < sizeof(invalid) / sizeof(*invalid); i++)
		CHECK_EQUAL(pebt_writer_add_sample(writer, &invalid[i], NULL), -PEBT_EINVAL);
	CHECK_EQUAL(pebt_writer_add_sample(writer, NULL, NULL), -PEBT_EINVAL);
	CHECK_EQUAL(pebt_writer_add_sideband(writer, NULL, NULL), -PEBT_EINVAL);
	CHECK_EQUAL(pebt_writer_add_sample(writer, &valid, NULL), 0);
	CHECK_EQUAL(finish_and_count(writer), 1);
}

static void a_recording_needs_an_id(void)
{
	const struct pebt_recording nameless = { .size = sizeof(nameless) };
	struct pebt_writer *writer = open_writer();

	CHECK_EQUAL(pebt_writer_set_recording(writer, &nameless, NULL), -PEBT_EINVAL);
	pebt_writer_close(writer);
}

static void a_revision_is_announced_before_the_samples_of_its_new_event(void)
{
	const struct pebt_event *const more[] = { &event, &event };
	struct pebt_writer *writer = open_writer();
	struct pebt_recording revised = recording;
	struct pebt_sample sample = valid;
	const struct pebt_record *record;
	struct pebt_reader *reader;
	uint32_t known_events = 0, announcements = 0;

	for (int i = 0; i < 600000; i++)
		CHECK_EQUAL(pebt_writer_add_sample(writer, &sample, NULL), 0);
	revised.events = more;
	revised.event_count = 2;
	sample.event = 1;
	CHECK_EQUAL(pebt_writer_set_recording(writer, &revised, NULL), 0);
	CHECK_EQUAL(pebt_writer_add_sample(writer, &sample, NULL), 0);
	CHECK_EQUAL(finish_and_count(writer), 600001);
	CHECK_EQUAL(pebt_reader_open(
			    scratch_path(),
			    &(struct pebt_reader_options){ sizeof(struct pebt_reader_options), 1 },
			    &reader, NULL),
		    0);
	while (pebt_reader_next(reader, &record, NULL) > 0) {
		CHECK(record->size == sizeof(*record) && record->recording_number == 0);
		CHECK(!record->sample || record->sample->event < known_events);
		if (record->recording) {
			known_events = record->recording->event_count;
			announcements++;
		}
	}
	CHECK_EQUAL(announcements, 2);
	pebt_reader_close(reader);
}

static void structs_of_other_releases_are_taken_unless_they_say_more(void)
{
	struct {
		struct pebt_sample sample;
		uint64_t later_member;
	} later = { valid, 0 };
	struct pebt_sample earlier = valid;
	struct pebt_writer *writer = open_writer();

	earlier.size = offsetof(struct pebt_sample, cgroup);
	earlier.has |= PEBT_HAS_CGROUP;
	later.sample.size = sizeof(later);
	CHECK_EQUAL(pebt_writer_add_sample(writer, &earlier, NULL), 0);
	CHECK_EQUAL(pebt_writer_add_sample(writer, &later.sample, NULL), 0);
	later.later_member = 1;
	CHECK_EQUAL(pebt_writer_add_sample(writer, &later.sample, NULL), -PEBT_EINVAL);
	CHECK_EQUAL(finish_and_count(writer), 2);
}

static void more_samples_than_a_chunk_holds_all_come_back(void)
{
	struct pebt_writer *writer = open_writer();

	for (int i = 0; i < 600000; i++)
		CHECK_EQUAL(pebt_writer_add_sample(writer, &valid, NULL), 0);
	CHECK_EQUAL(finish_and_count(writer), 600000);
}

static void an_unfinished_trace_never_appears(void)
{
	struct pebt_writer *writer;

	unlink(scratch_path());
	writer = open_writer();
	CHECK_EQUAL(pebt_writer_add_sample(writer, &valid, NULL), 0);
	pebt_writer_close(writer);
	CHECK(access(scratch_path(), F_OK) < 0);
}

int main(void)
{
	static const struct test tests[] = {
		TEST(an_invalid_sample_costs_only_itself),
		TEST(a_recording_needs_an_id),
		TEST(a_revision_is_announced_before_the_samples_of_its_new_event),
		TEST(structs_of_other_releases_are_taken_unless_they_say_more),
		TEST(more_samples_than_a_chunk_holds_all_come_back),
		TEST(an_unfinished_trace_never_appears),
	};

	return RUN_TESTS(tests);
}
