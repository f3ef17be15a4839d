/* SPDX-License-Identifier: MIT */
/* Takes apart one line of what `perf script` prints, whichever fields it was asked for. */
#ifndef DECODE_SCRIPT_LINE_H
#define DECODE_SCRIPT_LINE_H

#include "base/words.h"
#include "model/description.h"
#include "model/draft.h"
#include "model/events.h"

extern const char *const script_type_names[BRANCH_TYPE_COUNT];
extern const char *const script_speculation_names[SPECULATION_COUNT];

enum line_kind {
	LINE_BLANK,
	LINE_COMMENT,
	LINE_OTHER, /* such as a banner */
	/* The rest hold data. */
	LINE_RECORD,   /* side-band: `body` starts after PERF_RECORD_ */
	LINE_REPEAT,   /* llvm-profgen's count for the next sample: `period` */
	LINE_ADDRESS,  /* alone: a frame of a call chain, or else a sample */
	LINE_BRANCHES, /* alone: `body` has them */
	LINE_SAMPLE,   /* `body` has its branches, if it has any */
	LINE_UNREADABLE,
};

struct script_line {
	enum line_kind kind;
	const char *problem; /* if it is unreadable */
	uint32_t has;        /* PEBT_HAS_* */
	int32_t pid, tid;
	uint32_t cpu;
	uint64_t time, period, ip, data_address;
	struct word comm, event, symbol, object, body;
	uint64_t symbol_offset;
	bool is_inlined; /* which perf prints in place of the object */
	bool is_indented, starts_with_tab, has_other_fields;
};

/* The line must have no line end. The result points into it. */
struct script_line script_line_parse(struct word text);

/* The same for a line that may continue a call chain, and is then a frame if it is indented. */
struct script_line script_line_parse_in_chain(struct word text);

/*
 * Appends the entries of a stack to the draft's. Returns NULL, or what is wrong with them. An entry
 * with fewer flag fields than `*parts` counts as cut short. `*parts` is updated from each entry.
 */
const char *script_branches_parse(struct word text, size_t *parts, struct sample_draft *draft);

/* "12/34", or "34" for both. */
bool script_ids_parse(struct word text, int32_t *pid, int32_t *tid);

/*
 * For a line of side-band. The draft's type is 0 for a kind that is not kept. Its strings are put
 * in the arena. False if the line cannot be read.
 */
bool script_record_parse(const struct script_line *line, struct sideband_draft *draft,
			 struct arena *arena);

/* Takes what a comment such as "# hostname : a" says of the machine. */
void script_comment_parse(struct word text, struct description *description);

#endif
