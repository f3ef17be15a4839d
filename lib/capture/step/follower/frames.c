/* SPDX-License-Identifier: MIT */
#include "capture/step/follower/frames.h"

enum {
	MOST_NESTED_SIGNALS = 64,
	MOST_REFRESHED = 64,
};

static void run_on_top(struct callers *callers)
{
	run_in(callers, &shadow_top(callers->shadow)->context, false);
}

/* A region that the stack has only borrowed has nothing to do with one that begins on it. */
void frames_enter_region(struct callers *callers, const struct context *caller,
			 struct context *context, bool is_call)
{
	const char *name;

	pthread_mutex_lock(&callers->records->lock);
	name = code_records_function(callers->records, context->function)->region;
	pthread_mutex_unlock(&callers->records->lock);
	context->region =
		regions_nest(callers->regions, caller->is_borrowed ? 0 : caller->region, name);
	context->parent = caller->region ? context->parent : 0;
	context->is_cut = context->is_borrowed = false;
	callers->has_entered_region |=
		is_call && (context->region != caller->region || caller->is_borrowed);
}

static struct transfer transfer_to(const struct frame *frame)
{
	return (struct transfer){ .site = frame->context.site,
				  .function = frame->context.function };
}

void frames_enter_first(struct callers *callers, struct shadow *shadow, struct transfer transfer)
{
	const struct context base = { .region = shadow->base.region,
				      .is_cut = shadow->base.is_cut,
				      .is_borrowed =
					      shadow->base.is_borrowed && shadow->base.region };

	enter(callers, shadow->frames.items, 0, &base, transfer);
	shadow->generation = callers->contexts.generation;
}

/* Works out each frame's context anew, and puts it into the tree. */
static void replay_on(struct callers *callers, struct shadow *shadow, const struct shadow *below)
{
	struct frame *frames = shadow->frames.items;

	if (below)
		frames->context = shadow_top(below)->context;
	else
		frames_enter_first(callers, shadow, transfer_to(frames));
	for (size_t i = 1; i < shadow->frames.count; i++)
		enter(callers, frames, i, &frames[i - 1].context, transfer_to(&frames[i]));
	shadow->generation = callers->contexts.generation;
}

void frames_replay(struct callers *callers)
{
	struct shadow *nest[MOST_NESTED_SIGNALS], *shadow = callers->shadow;
	size_t count = 0;

	for (; shadow && count < COUNT_OF(nest); shadow = shadow->interrupted)
		nest[count++] = shadow;
	for (size_t i = count; i-- > 0;)
		replay_on(callers, nest[i], i + 1 < count ? nest[i + 1] : NULL);
}

void frames_refresh(struct callers *callers)
{
	const struct shadow *shadow = callers->shadow;
	size_t count = shadow->frames.count;

	if (shadow->generation != callers->contexts.generation)
		frames_replay(callers);
	for (size_t depth = count - min_u64(count, MOST_REFRESHED); depth < count; depth++)
		recurs(callers, shadow->frames.items, depth,
		       shadow->frames.items[depth].context.function);
	run_on_top(callers);
}

/*
 * Goes back to the function if the present call has been in it, as on the way out of a cold part.
 */
static bool jump_back(struct shadow *shadow, uint32_t function)
{
	for (size_t count = shadow->frames.count; count; count--) {
		const struct frame *frame = &shadow->frames.items[count - 1];

		if (are_one_function(frame->context.function, function)) {
			shadow->frames.count = count;
			return true;
		}
		if (!frame->is_jump)
			break;
	}
	return false;
}

void frames_jump(struct callers *callers, const struct transfer *transfer, uint32_t esp)
{
	struct shadow *shadow = callers->shadow;
	const struct frame *top = shadow_top(shadow);
	struct transfer next = *transfer;
	bool is_indirect = transfer->kind != TRANSFER_JUMP,
	     is_from_stub = top->context.function & FUNCTION_IS_STUB;

	if (jump_back(shadow, transfer->function)) {
		run_on_top(callers);
		return;
	}
	/*
	 * A PLT entry that is not bound yet pushes two words for the loader, which is a stub too.
	 */
	if (is_from_stub && is_indirect && esp == top->esp - 2 * (uint32_t)sizeof(uint64_t))
		next.function |= FUNCTION_IS_STUB;
	if (shadow->frames.count > 1 && (is_from_stub || (is_indirect && top->is_indirect))) {
		next.site = top->context.site;
		shadow->frames.count--;
		push(callers, next, top->esp, top->is_jump, top->is_indirect);
	} else {
		push(callers, next, top->esp, true, is_indirect);
	}
}
