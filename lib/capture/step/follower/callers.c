/* SPDX-License-Identifier: MIT */
#include "capture/step/follower/callers.h"

enum {
	NEAR_IN_STACK = 1 << 16,
};

/* A new shadow for the same function, as it goes on on another stack. NULL on failure. */
static struct shadow *continue_on(struct callers *callers, uint32_t esp)
{
	struct shadow *shadow = shadow_create(*shadow_top(callers->shadow), esp);

	callers->contexts.failed |= !shadow;
	if (!shadow)
		return NULL;
	shadow->base = callers_bequest(callers);
	shadow->base.is_cut = true;
	shadow->generation = callers->contexts.generation;
	shadow->continues = true;
	return shadow;
}

void callers_switch(struct callers *callers, uint32_t old_esp, uint32_t new_esp, uint32_t goroutine)
{
	struct shadow *old = callers->shadow, *next;
	struct base bequest = callers_bequest(callers);
	bool lends;

	callers->switched_esp = new_esp;
	if (!old || callers->is_unsettled || !(next = continue_on(callers, new_esp)))
		return;
	callers->shadow = next;
	callers->is_unsettled = true;
	next->goroutine =
		next->frames.items->context.function & FUNCTION_RESUMES_GOROUTINE ? goroutine : 0;
	if (old->continues && old->frames.count == 1 && !old->interrupted) {
		next->left = old->left;
		shadow_free(old);
		return;
	}
	lends = !old->continues && !bequest.is_borrowed;
	pthread_mutex_lock(&callers->suspended->lock);
	next->left = shadows_suspend(callers->suspended, old, old_esp);
	pthread_mutex_unlock(&callers->suspended->lock);
	if (lends) {
		callers->lender = next->left;
		callers->lent_region = bequest.region;
	}
}

static void take_up(struct callers *callers, struct shadow *shadow)
{
	const struct context *context;

	shadow_free(callers->shadow);
	callers->shadow = shadow;
	frames_refresh(callers);
	context = &shadow_top(shadow)->context;
	if (shadow->continues || (context->region && !context->is_borrowed) ||
	    context->region == callers->lent_region)
		return;
	shadow->base.region = callers->lent_region;
	shadow->base.is_borrowed = true;
	frames_replay(callers);
}

/*
 * Gives the thread a stack of its own, whose outermost function is the one that the transfer leads
 * to.
 */
static void begin_stack(struct callers *callers, const struct transfer *transfer, uint32_t esp,
			struct base base)
{
	struct shadow *shadow = shadow_create((struct frame){ 0 }, esp);

	callers->contexts.failed |= !shadow;
	if (!shadow)
		return;
	if (callers->shadow) {
		shadow->left = callers->shadow->left;
		shadow->goroutine = callers->shadow->goroutine;
	}
	shadow->base = base;
	shadow_free(callers->shadow);
	callers->shadow = shadow;
	frames_enter_first(callers, shadow,
			   (struct transfer){ .site = NO_SITE,
					      .function = transfer->function,
					      .is_to_entry = transfer->is_to_entry });
}

/*
 * Finds out which stack the thread has changed to. A new one that is entered by a call works for
 * the caller, and one that is entered by a jump is a coroutine. Returns false if that has used up
 * the move.
 */
static bool settle(struct callers *callers, const struct transfer *transfer, uint32_t esp)
{
	const struct arrival arrival = { .switched_esp = callers->switched_esp,
					 .source = callers->shadow->frames.items->context.function,
					 .esp = esp,
					 .target = transfer->function,
					 .goroutine = callers->shadow->goroutine,
					 .is_to_entry = transfer->is_to_entry ||
							transfer->kind == TRANSFER_CALL };
	struct shadow *found;

	callers->is_unsettled = false;
	pthread_mutex_lock(&callers->suspended->lock);
	found = shadows_resume(callers->suspended, callers->shadow->left, &arrival);
	if (!shadows_find(callers->suspended, callers->lender))
		callers->lent_region = callers->base.region;
	pthread_mutex_unlock(&callers->suspended->lock);
	if (found)
		take_up(callers, found);
	if (found || transfer->kind == TRANSFER_CALL || arrival.source == arrival.target)
		return true;
	begin_stack(callers, transfer, esp,
		    (struct base){ .region = callers->lent_region,
				   .is_borrowed = true,
				   .is_cut = !transfer->is_to_entry });
	return false;
}

static bool is_near(uint32_t esp, uint32_t other)
{
	return esp - other + NEAR_IN_STACK < 2 * NEAR_IN_STACK;
}

/* Whether a return to `esp` stays on this stack: it uses some frame's slot, or is a mere jump. */
static bool returns_within(const struct shadow *shadow, uint32_t esp)
{
	for (size_t i = shadow->frames.count; --i;) {
		uint32_t slot = shadow->frames.items[i].esp;

		if (!is_below(slot + (uint32_t)sizeof(uint64_t), esp))
			return is_near(slot, esp);
	}
	return shadow->frames.count > 1 && is_near(shadow->frames.items[1].esp, esp);
}

static void go_back(struct callers *callers, const struct transfer *transfer, uint32_t esp,
		    bool is_settled)
{
	struct shadow *shadow = callers->shadow;
	size_t count = shadow->frames.count;
	struct transfer onward = *transfer;

	if (!is_settled && !returns_within(shadow, esp)) {
		callers_switch(callers, count > 1 ? shadow_top(shadow)->esp : esp, esp, 0);
		if (!callers->is_unsettled || !settle(callers, transfer, esp))
			return;
		shadow = callers->shadow;
		count = shadow->frames.count;
	}
	shadow_unwind(shadow, esp);
	/*
	 * As from a retpoline or a handler: the function that is returned to takes the callee's
	 * place.
	 */
	if (shadow->frames.count < count)
		onward.site = shadow->frames.items[shadow->frames.count].context.site;
	frames_jump(callers, &onward, esp);
}

static void take_any(struct callers *callers, const struct transfer *transfer, uint32_t esp)
{
	bool settles = callers->is_unsettled && transfer->kind != TRANSFER_JUMP;

	if (settles && !settle(callers, transfer, esp))
		return;
	if (transfer->kind == TRANSFER_INDIRECT_JUMP)
		shadow_unwind(callers->shadow, esp);
	if (transfer->kind == TRANSFER_CALL)
		frames_call(callers, *transfer, esp);
	else if (transfer->kind == TRANSFER_RETURN)
		go_back(callers, transfer, esp, settles);
	else if (!callers->is_unsettled)
		frames_jump(callers, transfer, esp);
}

/* By the slot of the innermost call, and to its caller. Returns false for any other return. */
static ALWAYS_INLINE bool try_return(struct callers *callers, uint32_t function, uint32_t esp)
{
	struct shadow *shadow = callers->shadow;
	const struct frame *top = shadow_top(shadow);

	while (UNLIKELY(top->is_jump))
		top--;
	if (top->esp + (uint32_t)sizeof(uint64_t) != esp || top == shadow->frames.items ||
	    !are_one_function(top[-1].context.function, function))
		return false;
	shadow->frames.count = (size_t)(top - shadow->frames.items);
	run_in(callers, &top[-1].context, false);
	return true;
}

/*
 * The jump of a PLT entry that is bound, where the call of that entry is still the innermost frame.
 */
static ALWAYS_INLINE bool leaves_stub(const struct shadow *shadow, const struct transfer *transfer,
				      uint32_t esp)
{
	const struct frame *top = shadow_top(shadow);

	return transfer->kind == TRANSFER_INDIRECT_JUMP &&
	       top->context.function & FUNCTION_IS_STUB && top->esp == esp && !top->is_jump &&
	       shadow->frames.count > 1;
}

size_t callers_take(struct callers *callers, const struct trail_entry *entries,
		    struct timed_transfer *transfers, size_t count)
{
	uint32_t region = callers_bequest(callers).region;
	struct fixed_costs charged = { 0 };
	bool has_regions = callers->has_regions;

	for (size_t i = 0; !callers->shadow && i < count; i++)
		transfers[i].path = 0;
	if (!callers->shadow)
		return count;
	contexts_bound(&callers->contexts);
	if (callers->shadow->generation != callers->contexts.generation)
		frames_replay(callers);
	for (struct timed_transfer *taken = transfers; taken < transfers + count; taken++) {
		struct transfer transfer = taken->edge->transfer;
		uint32_t esp = entries[taken->entry].detail;

		callers_charge(callers, costs_since(taken->costs, charged), 1);
		charged = taken->costs;
		taken->path = callers_path(callers);
		if (leaves_stub(callers->shadow, &transfer, esp)) {
			transfer.kind = TRANSFER_CALL;
			transfer.site =
				callers->shadow->frames.items[--callers->shadow->frames.count]
					.context.site;
		}
		if (transfer.kind == TRANSFER_CALL && !callers->is_unsettled)
			frames_call(callers, transfer, esp);
		else if (transfer.kind != TRANSFER_RETURN ||
			 !try_return(callers, transfer.function, esp))
			take_any(callers, &taken->edge->transfer, esp);
		if (has_regions && (callers->has_entered_region ||
				    shadow_top(callers->shadow)->context.region != region))
			return (size_t)(taken + 1 - transfers);
	}
	return count;
}

void callers_charge_callee(struct callers *callers, struct transfer transfer, enum work work,
			   uint64_t count)
{
	struct shadow *shadow = callers->shadow;
	size_t depth = shadow->frames.count;

	push(callers, transfer, shadow_top(shadow)->esp, true, false);
	contexts_add_work(&callers->contexts, callers_path(callers), work, count);
	shadow->frames.count = depth;
	run_in(callers, &shadow_top(shadow)->context, false);
}

void callers_take_signal(struct callers *callers, uint32_t site, uint32_t esp)
{
	struct shadow *handler = callers->shadow ? continue_on(callers, esp) : NULL;

	if (!handler)
		return;
	handler->interrupted = callers->shadow;
	handler->interrupted->suspension = (struct suspension){ .esp = esp };
	handler->interrupted->stop_site = site;
	handler->interrupted->was_unsettled = callers->is_unsettled;
	callers->shadow = handler;
	callers->is_unsettled = false;
	callers->awaits_handler = true;
}

void callers_return_from_signal(struct callers *callers)
{
	struct shadow *handler = callers->shadow;

	if (!handler || !handler->interrupted)
		return;
	callers->shadow = handler->interrupted;
	callers->is_unsettled = callers->shadow->was_unsettled;
	callers->switched_esp = callers->shadow->suspension.esp;
	callers->has_returned_from_signal = true;
	handler->interrupted = NULL;
	shadow_free(handler);
	frames_refresh(callers);
}

/* A handler may change where the thread goes on. Go's makes it call its scheduler. */
void callers_begin(struct callers *callers, struct transfer transfer, uint32_t esp)
{
	struct shadow *shadow = callers->shadow;
	bool is_after_signal = callers->has_returned_from_signal;

	callers->has_returned_from_signal = false;
	transfer.kind = TRANSFER_INDIRECT_JUMP;
	if (!shadow) {
		begin_stack(callers, &transfer, esp, callers->base);
		return;
	}
	if (callers->awaits_handler) {
		callers->awaits_handler = false;
		shadow->frames.items->esp = esp + STACK_REACH;
		transfer.kind = TRANSFER_CALL;
		transfer.site = shadow->interrupted->stop_site;
	} else if (is_after_signal && !is_near(esp, shadow->suspension.esp)) {
		callers_switch(callers, shadow->suspension.esp, esp, 0);
	} else if (are_one_function(shadow_top(shadow)->context.function, transfer.function)) {
		return;
	} else if (is_after_signal) {
		transfer.site = shadow->stop_site;
		transfer.kind =
			is_below(esp, shadow->suspension.esp) ? TRANSFER_CALL : transfer.kind;
	}
	take_any(callers, &transfer, esp);
}

struct base callers_bequest(const struct callers *callers)
{
	const struct context *context =
		callers->shadow ? &shadow_top(callers->shadow)->context : NULL;

	return context ? (struct base){ .region = context->region,
					.is_borrowed = context->is_borrowed }
		       : callers->base;
}

void callers_copy_stack(struct callers *callers, const struct callers *parent)
{
	const struct shadow *original = parent->shadow;
	struct shadow *copy = original ? shadow_create(*original->frames.items, 0) : NULL;

	if (!copy || !array_resize(&copy->frames, original->frames.count)) {
		callers->contexts.failed |= original != NULL;
		shadow_free(copy);
		return;
	}
	memcpy(copy->frames.items, original->frames.items,
	       copy->frames.count * sizeof(struct frame));
	/* A borrowed region is the new thread's to choose. */
	copy->base = parent->base.is_borrowed ? callers->base : original->base;
	copy->base.is_cut = original->base.is_cut;
	callers->shadow = copy;
	frames_replay(callers);
}

void callers_rebase(struct callers *callers, struct base base)
{
	callers->base = base;
	callers->lent_region = base.region;
	callers->lender = (struct suspension){ 0 };
	for (struct shadow *shadow = callers->shadow; shadow; shadow = shadow->interrupted) {
		shadow->base.region = base.region;
		shadow->base.is_borrowed = base.is_borrowed;
	}
	frames_replay(callers);
}

bool callers_list(const struct callers *callers, size_t most, address_list *sites)
{
	struct code_records *records = callers->records;
	const struct shadow *shadow = callers->shadow;
	bool is_whole = false;

	pthread_mutex_lock(&callers->suspended->lock);
	pthread_mutex_lock(&records->lock);
	for (size_t count = shadow ? shadow->frames.count : 0; shadow && sites->count < most;) {
		uint32_t site = shadow->frames.items[--count].context.site;

		if (count && site != NO_SITE &&
		    !array_append(sites, ((const struct code_address *)key_table_keys(
						 &records->sites))[site]))
			break;
		if (count)
			continue;
		is_whole = !shadow->base.is_cut;
		shadow = !shadow->continues    ? NULL
			 : shadow->interrupted ? shadow->interrupted
					       : shadows_find(callers->suspended, shadow->left);
		count = shadow ? shadow->frames.count : 0;
	}
	pthread_mutex_unlock(&records->lock);
	pthread_mutex_unlock(&callers->suspended->lock);
	return is_whole;
}

void callers_free(struct callers *callers)
{
	shadow_free(callers->shadow);
	array_free(&callers->depths);
	contexts_free(&callers->contexts);
}
