/* SPDX-License-Identifier: MIT */
/* Takes a demangled name apart. Only this folder uses it. */
#ifndef SYMBOLS_NAMES_NAME_TOKENS_H
#define SYMBOLS_NAMES_NAME_TOKENS_H

#include "base/words.h"

enum {
	LONGEST_LIST_SHOWN = 18
};

enum token_kind {
	TOKEN_TEXT,
	TOKEN_ARGUMENTS, /* of a template, with the brackets */
	TOKEN_PARAMETERS,
	TOKEN_ABI_TAG,
};

struct token {
	enum token_kind kind;
	struct word word;
};

/* The token after the last is empty. */
struct token first_token(const char *name);
struct token next_token(struct token last);

/* How many of the brackets that are part of a name are open after a token. */
size_t depth_after(struct token token, size_t depth);

/* Only a template's name has one. */
const char *without_return_type(const char *name);

/* The size of a word, or of an operator's name, whose brackets open no list. Else 1. */
size_t text_size(const char *text);

/* The size of the list that `text` starts with, or 0 if it never closes. */
size_t list_size(const char *text);

/* Within a list: the size of the inner list or the word that comes next. 0 at the name's end. */
size_t piece_size(const char *text);

/* 0 unless `text` starts with one, such as "[abi:cxx11]". */
size_t abi_tag_size(const char *text);

#endif
