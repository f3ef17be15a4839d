/* SPDX-License-Identifier: MIT */
/*
 * Pushes frames on the shadow that a thread runs on, and gives each its context and its region.
 *
 * Recursion is folded. A function that is on the stack already still gets a context, but a run of
 * such calls does not nest: they and their callees all go under the last new function, with a fold
 * in between. So a context's path has just the functions that the real stack has, and inclusive
 * costs are true.
 */
#ifndef CAPTURE_STEP_FOLLOWER_FRAMES_H
#define CAPTURE_STEP_FOLLOWER_FRAMES_H

#include "capture/step/follower/edges.h"
#include "capture/step/follower/regions.h"
#include "capture/step/follower/shadows.h"

/*
 * Set the members up to `base`, zero the rest, point `running` at `contexts.unkept`, and clear the
 * contexts. Failures set `contexts.failed`.
 */
struct callers {
	struct code_records *records;
	struct regions *regions;
	struct suspended_shadows *suspended;
	bool has_regions; /* so nothing is kept outside of them */
	bool keeps_contexts;
	struct base base; /* of the thread's first stack */

	struct shadow *shadow; /* NULL until the thread begins */
	u32_array depths;      /* by function: where on the stack it may be */
	/*
	 * The stack has changed, and the next transfer will tell to which. The shadow is a new one.
	 */
	bool is_unsettled;
	uint32_t switched_esp;
	bool awaits_handler, has_returned_from_signal;

	/* A thread stays in a region while the stack that has it is suspended. */
	uint32_t lent_region;
	struct suspension lender;
	bool has_entered_region; /* by the last transfer */

	struct contexts contexts;
	struct context_slot *running;
};

/* For a context whose function has a region. */
void frames_enter_region(struct callers *callers, const struct context *caller,
			 struct context *context, bool is_call);

void frames_enter_first(struct callers *callers, struct shadow *shadow, struct transfer transfer);

void frames_replay(struct callers *callers);

/*
 * Another stack may have had the same functions meanwhile. Only the innermost are noted again,
 * since to miss a repeat only folds less.
 */
void frames_refresh(struct callers *callers);

/*
 * The callee of a stub takes its place. So does each handler of a threaded interpreter take that of
 * the last, or any order of them would be a context.
 */
void frames_jump(struct callers *callers, const struct transfer *transfer, uint32_t esp);

/* The rest is inline, since every call of the program comes through it. */

static ALWAYS_INLINE bool keeps(const struct callers *callers, const struct context *context)
{
	return callers->keeps_contexts && (context->region || !callers->has_regions);
}

static ALWAYS_INLINE void run_in(struct callers *callers, const struct context *context,
				 bool is_call)
{
	callers->running = keeps(callers, context)
				   ? contexts_enter(&callers->contexts, context, is_call)
				   : &callers->contexts.unkept;
}

/* Tells whether a function is further out on the stack, and else notes that it is at this depth. */
static ALWAYS_INLINE bool recurs(struct callers *callers, const struct frame *frames, size_t depth,
				 uint32_t function)
{
	uint32_t number = function & FUNCTION_NUMBER_MASK, known;

	if (UNLIKELY(number >= callers->depths.count) &&
	    !array_extend(&callers->depths, number + 1)) {
		callers->contexts.failed = true;
		return false;
	}
	known = callers->depths.items[number];
	if (known < depth && frames[known].context.function == function &&
	    keeps(callers, &frames[known].context))
		return true;
	callers->depths.items[number] = (uint32_t)depth;
	return false;
}

/* Its callees go beside it. Their sites still name its function. */
static ALWAYS_INLINE bool is_passed_over(const struct context *context)
{
	return context->recurrence == RECURS_UNDER_ITSELF ||
	       context->recurrence == RECURS_UNDER_FOLD;
}

/* For a function that recurs. The second such call in a row begins a fold. */
static ALWAYS_INLINE void place_repeat(struct callers *callers, const struct context *caller,
				       struct context *context)
{
	context->recurrence = caller->recurrence >= RECURS_UNDER_OTHER ? RECURS_UNDER_FOLD
			      : caller->function == context->function  ? RECURS_UNDER_ITSELF
								       : RECURS_UNDER_OTHER;
	if (caller->recurrence == RECURS_UNDER_OTHER) {
		const struct context fold = { .path = context_path(caller->parent, caller->site,
								   FOLD),
					      .parent = caller->parent,
					      .site = caller->site,
					      .function = FOLD,
					      .region = caller->region };

		context->parent = fold.path;
		run_in(callers, &fold, false);
	}
}

/* Gives the frame at a depth its context, and runs in that. */
static ALWAYS_INLINE void enter(struct callers *callers, struct frame *frames, size_t depth,
				const struct context *caller, struct transfer transfer)
{
	struct context *context = &frames[depth].context;
	bool is_call = transfer.is_to_entry && !(transfer.function & FUNCTION_IS_STUB);

	/* It is made in its place, since copying what was just stored in parts is slow. */
	context->parent = is_passed_over(caller) ? caller->parent : caller->path;
	context->site = transfer.site;
	context->function = transfer.function;
	context->region = caller->region;
	context->is_cut = !depth && caller->is_cut;
	context->is_borrowed = caller->is_borrowed;
	context->recurrence = RECURS_NOT;
	if (recurs(callers, frames, depth, transfer.function))
		place_repeat(callers, caller, context);
	else if (UNLIKELY(transfer.function & FUNCTION_HAS_REGION))
		frames_enter_region(callers, caller, context, is_call);
	context->path = context->parent
				? context_path(context->parent, transfer.site, transfer.function)
				: context_path(2 * context->region + context->is_cut, NO_SITE,
					       transfer.function);
	run_in(callers, context, is_call);
}

static ALWAYS_INLINE void push(struct callers *callers, struct transfer transfer, uint32_t esp,
			       bool is_jump, bool is_indirect)
{
	struct shadow *shadow = callers->shadow;
	size_t depth = shadow->frames.count;
	struct frame *frames;

	if (!array_resize(&shadow->frames, depth + 1)) {
		callers->contexts.failed = true;
		return;
	}
	frames = shadow->frames.items;
	frames[depth].esp = esp;
	frames[depth].is_jump = is_jump;
	frames[depth].is_indirect = is_indirect;
	enter(callers, frames, depth, &frames[depth - 1].context, transfer);
}

static ALWAYS_INLINE void frames_call(struct callers *callers, struct transfer transfer,
				      uint32_t esp)
{
	if (UNLIKELY(!is_below(esp, shadow_top(callers->shadow)->esp)))
		shadow_unwind(callers->shadow, esp + 1);
	transfer.is_to_entry = true;
	push(callers, transfer, esp, false, false);
}

#endif
