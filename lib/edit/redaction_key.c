/* SPDX-License-Identifier: MIT */
/* Finds the secret from which pseudonyms are made. */
#include "edit/pseudonyms.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/input.h"

#define KEY_NAME "pebt/redaction-key"

enum {
	MAX_SECRET_SIZE = 1 << 14
};

int redaction_key_parse(struct pseudonym_key *key, struct word text, struct pebt_error *err)
{
	char secret[MAX_SECRET_SIZE];
	size_t size = 0;

	if (text.size > sizeof(secret))
		return error_set(err, PEBT_ELIMIT, "the secret is longer than %zu bytes",
				 sizeof(secret));
	word_take_prefix(&text, BYTE_ORDER_MARK);
	for (size_t i = 0; i < text.size; i++)
		if (!isspace((unsigned char)text.text[i]))
			secret[size++] = text.text[i];
	return size ? pseudonym_key_from(key, (struct word){ .text = secret, .size = size }, err)
		    : error_set(err, PEBT_EFORMAT, "the secret is empty");
}

int redaction_key_read(struct pseudonym_key *key, const char *path, struct pebt_error *err)
{
	struct cursor bytes;
	struct input input;
	int ret = input_open(&input, path, err);

	if (ret == 0)
		ret = input_peek(&input, MAX_SECRET_SIZE + 1, &bytes, err);
	if (ret == 0 &&
	    (ret = redaction_key_parse(
		     key, (struct word){ .text = (const char *)bytes.data, .size = bytes.size },
		     err)) < 0)
		error_add_context(err, "%s", path);
	input_close(&input);
	return ret;
}

/* As the XDG Base Directory Specification has it. `path` has room for PATH_MAX bytes. */
static bool find_key_file(char *path)
{
	const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");

	errno = ENOENT;
	if (state && *state == '/')
		return snprintf(path, PATH_MAX, "%s/" KEY_NAME, state) < PATH_MAX;
	return home && *home &&
	       snprintf(path, PATH_MAX, "%s/.local/state/" KEY_NAME, home) < PATH_MAX;
}

static void make_folders_above(char *path)
{
	for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(path, S_IRWXU);
		*slash = '/';
	}
}

/* Creates the key file atomically. If two processes do so at once, the first one's file stays. */
static bool keep_secret(char *path, const struct secret_text *secret)
{
	char scratch[PATH_MAX + sizeof(".XXXXXX")];
	int fd, failure = 0;

	make_folders_above(path);
	snprintf(scratch, sizeof(scratch), "%s.XXXXXX", path);
	fd = mkstemp(scratch);
	if (fd < 0)
		return false;
	if (dprintf(fd, "%s\n", secret->text) < 0 || fsync(fd) < 0 || link(scratch, path) < 0)
		failure = errno;
	close(fd);
	unlink(scratch);
	errno = failure;
	return !failure || failure == EEXIST;
}

int redaction_key_of_user(struct pseudonym_key *key, const struct notes *notes,
			  struct pebt_error *err)
{
	struct secret_text secret;
	char path[PATH_MAX] = "$HOME/.local/state/" KEY_NAME;
	bool has_place = find_key_file(path);
	int ret = secret_make(&secret, err);

	if (ret < 0)
		return ret;
	if (has_place && access(path, F_OK) == 0)
		return redaction_key_read(key, path, err);
	if (has_place && keep_secret(path, &secret)) {
		note(notes,
		     "made your secret for pseudonyms, %s; traces match only if they are redacted "
		     "with the same one",
		     path);
		return redaction_key_read(key, path, err);
	}
	note(notes,
	     "%s: cannot keep a secret (%s), so these pseudonyms will match no other trace's; "
	     "--key-file names one",
	     path, strerror(has_place ? errno : ENOENT));
	return pseudonym_key_from(key, word_of(secret.text), err);
}
