/* SPDX-License-Identifier: MIT */
#include "in_process.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/output.h"
#include "commands/commands.h"
#include "tap.h"

enum {
	MAX_WORDS = 32
};

static int descriptor_of(enum scratch_file file)
{
	static struct spool spools[SCRATCH_FILE_COUNT];
	struct output output;

	if (!spools[file].is_open) {
		CHECK_EQUAL(spool_append(&spools[file], &output, NULL), 0);
		output_close(&output);
	}
	return spools[file].fd;
}

void scratch_file_write(enum scratch_file file, const void *data, size_t size)
{
	int fd = descriptor_of(file);

	CHECK(ftruncate(fd, 0) == 0 && lseek(fd, 0, SEEK_SET) == 0);
	CHECK(!size || pwrite(fd, data, size, 0) == (ssize_t)size);
}

void scratch_file_read(enum scratch_file file, struct buffer *bytes)
{
	struct stat status;

	buffer_clear(bytes);
	CHECK(fstat(descriptor_of(file), &status) == 0);
	CHECK(buffer_extend(bytes, (size_t)status.st_size + 1));
	CHECK(pread(descriptor_of(file), bytes->data, --bytes->size, 0) == status.st_size);
	bytes->data[bytes->size] = '\0';
}

void scratch_file_open(enum scratch_file file, struct output *output)
{
	scratch_file_write(file, NULL, 0);
	CHECK_EQUAL(output_adopt(output, dup(descriptor_of(file)), "scratch", NULL), 0);
}

void keep_results(void)
{
	struct buffer bytes = { 0 };

	scratch_file_read(FILE_RESULTS, &bytes);
	scratch_file_write(FILE_OUT, bytes.data, bytes.size);
	buffer_free(&bytes);
}

static int run_redirected(int count, char **words)
{
	int results = dup(STDOUT_FILENO), null = open("/dev/null", O_WRONLY), status;
	FILE *messages = stderr;

	CHECK(results >= 0 && null >= 0 && fflush(stdout) == 0);
	scratch_file_write(FILE_RESULTS, NULL, 0);
	CHECK(dup2(descriptor_of(FILE_RESULTS), STDOUT_FILENO) >= 0);
	/* The descriptor stays, since a sanitizer reports to it. */
	stderr = fdopen(null, "w");
	optind = 0;
	status = commands_main(count, words);
	fclose(stderr);
	stderr = messages;
	CHECK(dup2(results, STDOUT_FILENO) >= 0 && close(results) == 0);
	return status;
}

int run_pebt(const char *line)
{
	char text[512], paths[2][32], *words[MAX_WORDS + 1] = { 0 }, *rest = text;
	int count = 0;

	snprintf(text, sizeof(text), "pebt %s --threads 1", line);
	snprintf(paths[FILE_IN], sizeof(*paths), "/dev/fd/%d", descriptor_of(FILE_IN));
	snprintf(paths[FILE_OUT], sizeof(*paths), "/dev/fd/%d", descriptor_of(FILE_OUT));
	while (rest && count < MAX_WORDS) {
		char *word = strsep(&rest, " ");

		words[count++] = strcmp(word, "IN") == 0    ? paths[FILE_IN]
				 : strcmp(word, "OUT") == 0 ? paths[FILE_OUT]
							    : word;
	}
	return run_redirected(count, words);
}
