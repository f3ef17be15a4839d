/* SPDX-License-Identifier: MIT */
/*
 * Keyed hashes of names (BLAKE2b, from libsodium). Without the key, nobody can turn one back into
 * its name, or test a guess against it.
 */
#ifndef EDIT_PSEUDONYMS_H
#define EDIT_PSEUDONYMS_H

#include <pebt/error.h>

#include "base/notes.h"
#include "base/words.h"

struct pseudonym_key {
	uint8_t bytes[32];
};

struct secret_text {
	char text[65];
};

/* These two fail in a build without libsodium. */
int pseudonym_key_from(struct pseudonym_key *key, struct word secret, struct pebt_error *err);
int secret_make(struct secret_text *secret, struct pebt_error *err);

uint64_t pseudonym_hash(const struct pseudonym_key *key, const void *data, size_t size);

/* White space and a byte-order mark are no part of a secret, so it survives editors and shells. */
int redaction_key_parse(struct pseudonym_key *key, struct word text, struct pebt_error *err);
int redaction_key_read(struct pseudonym_key *key, const char *path, struct pebt_error *err);

/*
 * The user's own key, which is made on first use. If it cannot be saved, a note says so, and it is
 * used only this once.
 */
int redaction_key_of_user(struct pseudonym_key *key, const struct notes *notes,
			  struct pebt_error *err);

#endif
