/* SPDX-License-Identifier: MIT */
/* Finds the secret from which pseudonyms are made. */
#ifndef EDIT_REDACTION_KEY_H
#define EDIT_REDACTION_KEY_H

#include "base/notes.h"
#include "edit/pseudonyms.h"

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
