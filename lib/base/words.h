/* SPDX-License-Identifier: MIT */
/* A word is a slice of text that needs no NUL, for parsing. */
#ifndef BASE_WORDS_H
#define BASE_WORDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* A NULL text is no word at all, which differs from an empty one. */
struct word {
	const char *text;
	size_t size;
};

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* The arguments for "%.*s". */
#define WORD(word) (int)(word).size, (word).text ? (word).text : ""

static inline struct word word_of(const char *text)
{
	return (struct word){ .text = text, .size = text ? strlen(text) : 0 };
}

/* The word without its first `size` bytes. It must have at least that many. */
static inline struct word word_after(struct word word, size_t size)
{
	return size ? (struct word){ .text = word.text + size, .size = word.size - size } : word;
}

bool word_is(struct word word, const char *text);

/* Without the blanks at its ends. */
struct word word_trim(struct word word);

/* How many of its first bytes are among those of `set`. */
size_t word_span(struct word word, const char *set);

/* These remove the text if it is there. */
bool word_take_prefix(struct word *word, const char *prefix);
bool word_take_suffix(struct word *word, const char *suffix);

/*
 * Takes what comes before the first separator. If there is none it takes everything, and `rest`
 * gets a NULL text.
 */
struct word word_split(struct word *rest, char separator);

/* As word_split(), but takes what comes after the last separator. */
struct word word_split_last(struct word *rest, char separator);

/* Takes the next run of bytes that are not blanks. It is empty at the end. */
struct word word_next(struct word *rest);

/* The whole word must be the number: decimal, or hexadecimal after "0x". */
bool word_to_number(struct word word, uint64_t *number);

/* Hexadecimal, with or without "0x". */
bool word_to_hex(struct word word, uint64_t *number);

/* A decimal number, perhaps with a fraction, times `unit`. */
bool word_to_scaled(struct word word, uint64_t unit, uint64_t *number);

/* Seconds, or a number with ns, us, ms, s, m or h. */
bool word_to_duration(struct word word, uint64_t *ns);

/* Bytes, or a number with K, M or G, which are powers of 1024. */
bool word_to_size(struct word word, uint64_t *bytes);

/* Copies as much as fits, and a NUL. */
void word_copy(struct word word, char *text, size_t room);

#endif
