/* SPDX-License-Identifier: MIT */
/*
 * make-perf-data [pipe] [unfinished] [hostless] [zstd81 | zstd83] < TEXT > FILE
 *
 * Wraps records in perf.data's container. It knows nothing of their layout: perf_data.sh does.
 *
 *     attr SIZE ID VALUE...        an event, padded or cut to SIZE bytes
 *     feature NUMBER VALUE...      in ascending order
 *     record TYPE MISC VALUE...
 *
 * A value is 1:N, 2:N, 4:N or 8:N for a number of that many bytes; x:HEX; s:TEXT for a padded
 * string; or S:TEXT for one with its size before it. As perf does, it names this host, unless TEXT
 * names another or the file is `hostless`.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <zstd.h>

#include "base/buffer.h"
#include "base/numbers.h"
#include "tap.h"

enum {
	HEADER_SIZE = 104,
	MAX_FEATURES = 256,
	FEATURE_HOSTNAME = 3,
	/* So small that most records straddle two pieces. */
	COMPRESSED_PIECE = 50,
};

struct file {
	bool is_piped, is_unfinished, needs_host;
	uint32_t compressed_type;
	size_t attr_size;
	struct buffer attrs, ids, preamble, records, features;
	uint64_t feature_bits[MAX_FEATURES / 64];
	size_t feature_ends[MAX_FEATURES], feature_count;
};

static const char *next_word(void)
{
	return strtok(NULL, " \t\n");
}

static uint64_t number(const char *text)
{
	CHECK(text);
	return strtoull(text, NULL, 0);
}

static void pad(struct buffer *out, size_t count)
{
	while (count--)
		buffer_put_le(out, 0, 1);
}

static void put_text(struct buffer *out, const char *text, bool has_size)
{
	size_t length = strlen(text), padded = (length + 8) / 8 * 8;

	buffer_put_le(out, padded, has_size ? 4 : 0);
	buffer_put(out, text, length);
	pad(out, padded - length);
}

static void put_values(struct buffer *out)
{
	for (const char *word; (word = next_word());) {
		const char *text = word + 2;
		size_t length = strlen(text);

		CHECK(word[1] == ':');
		if (*word == 'x') {
			for (size_t i = 0; i < length; i += 2)
				buffer_put_le(out,
					      strtoul((const char[]){ text[i], text[i + 1], 0 },
						      NULL, 16),
					      1);
		} else if (*word == 's' || *word == 'S') {
			put_text(out, text, *word == 'S');
		} else {
			buffer_put_le(out, number(text), (size_t)(*word - '0'));
		}
	}
}

static void put_record(struct buffer *out, uint64_t type, uint64_t misc, const struct buffer *body)
{
	buffer_put_le(out, type, 4);
	buffer_put_le(out, misc, 2);
	buffer_put_le(out, 8 + body->size, 2);
	buffer_put(out, body->data, body->size);
}

static void add_attr(struct file *file, struct buffer *body)
{
	uint64_t id;

	file->attr_size = number(next_word());
	id = number(next_word());
	put_values(body);
	pad(body, file->attr_size);
	body->size = file->attr_size;
	buffer_put(&file->attrs, body->data, body->size);
	buffer_put_le(&file->attrs, HEADER_SIZE + file->ids.size, 8);
	buffer_put_le(&file->attrs, sizeof(id), 8);
	buffer_put_le(&file->ids, id, 8);
	buffer_put_le(body, id, 8);
	put_record(&file->preamble, 64, 0, body);
}

/* The body starts with the feature's number. */
static void put_feature(struct file *file, uint64_t feature, const struct buffer *body)
{
	put_record(&file->preamble, 80, 0, body);
	buffer_put(&file->features, body->data + 8, body->size - 8);
	file->feature_bits[feature / 64] |= UINT64_C(1) << feature % 64;
	file->feature_ends[file->feature_count++] = file->features.size;
	file->needs_host &= feature != FEATURE_HOSTNAME;
}

static void add_host(struct file *file)
{
	struct buffer body = { 0 };
	struct utsname system;

	CHECK(uname(&system) >= 0);
	buffer_put_le(&body, FEATURE_HOSTNAME, 8);
	put_text(&body, system.nodename, true);
	put_feature(file, FEATURE_HOSTNAME, &body);
	buffer_free(&body);
}

static void add_feature(struct file *file, struct buffer *body)
{
	uint64_t feature = number(next_word());

	CHECK(feature < MAX_FEATURES);
	if (file->needs_host && feature > FEATURE_HOSTNAME)
		add_host(file);
	buffer_put_le(body, feature, 8);
	put_values(body);
	put_feature(file, feature, body);
}

static void add_line(struct file *file, char *line)
{
	const char *kind = strtok(line, " \t\n");
	struct buffer body = { 0 };

	if (kind && strcmp(kind, "attr") == 0) {
		add_attr(file, &body);
	} else if (kind && strcmp(kind, "feature") == 0) {
		add_feature(file, &body);
	} else if (kind) {
		uint64_t type = number(next_word()), misc = number(next_word());

		put_values(&body);
		put_record(&file->records, type, misc, &body);
	}
	buffer_free(&body);
}

static void compress_records(struct file *file)
{
	struct buffer stream = { 0 }, body = { 0 };

	CHECK(buffer_extend(&stream, ZSTD_compressBound(file->records.size)));
	stream.size =
		ZSTD_compress(stream.data, stream.size, file->records.data, file->records.size, 1);
	buffer_clear(&file->records);
	for (size_t done = 0; done < stream.size; done += COMPRESSED_PIECE) {
		size_t size = min_u64(stream.size - done, COMPRESSED_PIECE);

		buffer_clear(&body);
		buffer_put_le(&body, size, file->compressed_type == 83 ? 8 : 0);
		buffer_put(&body, stream.data + done, size);
		pad(&body, file->compressed_type == 83 ? (8 - size % 8) % 8 : 0);
		put_record(&file->records, file->compressed_type, 0, &body);
	}
	buffer_free(&stream);
	buffer_free(&body);
}

static void put_file(const struct file *file, struct buffer *out)
{
	size_t attrs = HEADER_SIZE + file->ids.size, data = attrs + file->attrs.size;
	size_t features = data + file->records.size + 16 * file->feature_count;
	const uint64_t header[] = { HEADER_SIZE, file->attr_size + 16,
				    attrs,       file->attrs.size,
				    data,        file->is_unfinished ? 0 : file->records.size,
				    0,           0 };

	for (size_t i = 0; i < sizeof(header) / sizeof(*header); i++)
		buffer_put_le(out, header[i], 8);
	for (size_t i = 0; i < MAX_FEATURES / 64; i++)
		buffer_put_le(out, file->feature_bits[i], 8);
	buffer_put(out, file->ids.data, file->ids.size);
	buffer_put(out, file->attrs.data, file->attrs.size);
	buffer_put(out, file->records.data, file->records.size);
	if (file->is_unfinished)
		return;
	for (size_t i = 0, start = 0; i < file->feature_count; start = file->feature_ends[i++]) {
		buffer_put_le(out, features + start, 8);
		buffer_put_le(out, file->feature_ends[i] - start, 8);
	}
	buffer_put(out, file->features.data, file->features.size);
}

int main(int argc, char **argv)
{
	static struct file file = { .needs_host = true };
	static struct buffer out;
	char *line = NULL;
	size_t capacity = 0;

	for (int i = 1; i < argc; i++) {
		file.is_piped |= strcmp(argv[i], "pipe") == 0;
		file.is_unfinished |= strcmp(argv[i], "unfinished") == 0;
		file.needs_host &= strcmp(argv[i], "hostless") != 0;
		if (strncmp(argv[i], "zstd", 4) == 0)
			file.compressed_type = (uint32_t)number(argv[i] + 4);
	}
	while (getline(&line, &capacity, stdin) > 0)
		add_line(&file, line);
	free(line);
	if (file.needs_host)
		add_host(&file);
	if (file.compressed_type)
		compress_records(&file);
	buffer_put(&out, "PERFILE2", 8);
	if (file.is_piped) {
		buffer_put_le(&out, 16, 8);
		buffer_put(&out, file.preamble.data, file.preamble.size);
		buffer_put(&out, file.records.data, file.records.size);
	} else {
		put_file(&file, &out);
	}
	return fwrite(out.data, 1, out.size, stdout) == out.size ? EXIT_SUCCESS : EXIT_FAILURE;
}
