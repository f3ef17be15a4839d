/* SPDX-License-Identifier: MIT */
#include "edit/pseudonyms.h"

#include "base/error.h"

#ifdef HAVE_LIBSODIUM

#include <sodium.h>

#include "base/numbers.h"

/* Changing these would change every pseudonym. */
enum {
	ARGON2_PASSES = 2,
	ARGON2_MEMORY = 19 << 20,
};

static int start_library(struct pebt_error *err)
{
	return sodium_init() < 0 ? error_set(err, PEBT_EIO, "libsodium cannot start") : 0;
}

/*
 * Every trace has one guessable name, `main`, against which a typed secret could be tested. A slow
 * hash makes that costly.
 */
int pseudonym_key_from(struct pseudonym_key *key, struct word secret, struct pebt_error *err)
{
	static const unsigned char salt[crypto_pwhash_argon2id_SALTBYTES] = "pebt pseudonyms";
	int ret = start_library(err);

	if (ret == 0 && crypto_pwhash_argon2id(key->bytes, sizeof(key->bytes), secret.text,
					       secret.size, salt, ARGON2_PASSES, ARGON2_MEMORY,
					       crypto_pwhash_argon2id_ALG_ARGON2ID13) < 0)
		return error_no_memory(err);
	return ret;
}

int secret_make(struct secret_text *secret, struct pebt_error *err)
{
	unsigned char bytes[sizeof(secret->text) / 2];
	int ret = start_library(err);

	if (ret < 0)
		return ret;
	randombytes_buf(bytes, sizeof(bytes));
	sodium_bin2hex(secret->text, sizeof(secret->text), bytes, sizeof(bytes));
	return 0;
}

uint64_t pseudonym_hash(const struct pseudonym_key *key, const void *data, size_t size)
{
	unsigned char hash[crypto_generichash_blake2b_BYTES_MIN];

	crypto_generichash_blake2b(hash, sizeof(hash), data, size, key->bytes, sizeof(key->bytes));
	return load_le(hash, sizeof(uint64_t));
}

#else

int pseudonym_key_from(struct pseudonym_key *key, struct word secret, struct pebt_error *err)
{
	(void)key, (void)secret;
	return secret_make(NULL, err);
}

int secret_make(struct secret_text *secret, struct pebt_error *err)
{
	(void)secret;
	return error_set(err, PEBT_EUNSUPPORTED,
			 "this pebt was built without libsodium, which redaction needs");
}

uint64_t pseudonym_hash(const struct pseudonym_key *key, const void *data, size_t size)
{
	(void)key, (void)data, (void)size;
	return 0;
}

#endif
