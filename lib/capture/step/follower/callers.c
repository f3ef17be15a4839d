/* SPDX-License-Identifier: MIT */
#include "capture/step/follower/callers.h"

enum {
	NEAR_IN_STACK = 1 << 16,
	MOST_NESTED_SIGNALS = 64,
};

static uint32_t enter(struct callers *callers, uint32_t parent, const struct frame *frame)
{
	uint32_t site = frame->site & SITE_MASK;

	return contexts_enter(&callers->contexts, parent, site == SITE_MASK ? NO_SITE : site,
			      frame->function);
}

/* Gives each frame its context in the present tree. */
static void replay_on(struct callers *callers, struct shadow *shadow, const struct shadow *below)
{
	struct frame *frames = shadow->frames.items;

	frames->context =
		below ? shadow_top(below)->context
		      : enter(callers, contexts_base(&callers->contexts, shadow->base), frames);
	for (size_t i = 1; i < shadow->frames.count; i++)
		frames[i].context = enter(callers, frames[i - 1].context, &frames[i]);
	shadow->numbering = callers->contexts.numbering;
}

static void replay(struct callers *callers)
{
	struct shadow *nest[MOST_NESTED_SIGNALS], *shadow = callers->shadow;
	size_t count = 0;

	for (; shadow && count < COUNT_OF(nest); shadow = shadow->interrupted)
		nest[count++] = shadow;
	for (size_t i = count; i-- > 0;)
		replay_on(callers, nest[i], i + 1 < count ? nest[i + 1] : NULL);
}

static void count_call(struct callers *callers, uint32_t parent)
{
	const struct frame *top = shadow_top(callers->shadow);
	struct context *context = callers_context(callers);

	if (top->context == parent || top->function & FUNCTION_IS_STUB)
		return;
	context->calls++;
	callers->has_entered_region = context->begins_region;
}

static void push(struct callers *callers, struct frame frame, bool is_call)
{
	uint32_t parent = shadow_top(callers->shadow)->context;

	frame.context = enter(callers, parent, &frame);
	if (!array_append(&callers->shadow->frames, frame))
		callers->contexts.failed = true;
	else if (is_call)
		count_call(callers, parent);
}

static void call(struct callers *callers, const struct edge *edge, uint32_t esp)
{
	shadow_unwind(callers->shadow, esp + 1);
	push(callers, (struct frame){ .esp = esp, .site = edge->site, .function = edge->function },
	     true);
}

/* Goes back to the function if the present call has been in it, as on the way out of a cold part.
 */
static bool jump_back(struct shadow *shadow, uint32_t function)
{
	for (size_t count = shadow->frames.count; count; count--) {
		const struct frame *frame = &shadow->frames.items[count - 1];

		if (are_one_function(frame->function, function)) {
			shadow->frames.count = count;
			return true;
		}
		if (!(frame->site & SITE_IS_JUMP))
			break;
	}
	return false;
}

/*
 * The callee of a stub takes its place. So does each handler of a threaded interpreter take that of
 * the last, or any order of them would be a context.
 */
static void jump(struct callers *callers, const struct edge *edge, uint32_t esp)
{
	struct shadow *shadow = callers->shadow;
	struct frame top = *shadow_top(shadow),
		     next = { .esp = top.esp, .function = edge->function };
	bool is_indirect = edge->transfer != TRANSFER_JUMP,
	     is_from_stub = top.function & FUNCTION_IS_STUB;

	if (jump_back(shadow, edge->function))
		return;
	next.site = edge->site | SITE_IS_JUMP | (is_indirect ? SITE_IS_INDIRECT : 0);
	if (shadow->frames.count > 1 &&
	    (is_from_stub || (is_indirect && top.site & SITE_IS_INDIRECT))) {
		next.site = top.site;
		shadow->frames.count--;
	}
	/* A PLT entry that is not bound yet pushes two words for the loader, which is a stub too.
	 */
	if (is_from_stub && is_indirect && esp == top.esp - 2 * (uint32_t)sizeof(uint64_t))
		next.function |= FUNCTION_IS_STUB;
	push(callers, next, edge->is_to_entry);
}

/* A new shadow for the same function, as it goes on on another stack. NULL on failure. */
static struct shadow *continue_on(struct callers *callers, uint32_t esp)
{
	struct shadow *shadow = shadow_create(*shadow_top(callers->shadow), esp);

	callers->contexts.failed |= !shadow;
	if (!shadow)
		return NULL;
	shadow->base = callers_bequest(callers);
	shadow->base.is_cut = true;
	shadow->numbering = callers->contexts.numbering;
	shadow->continues = true;
	return shadow;
}

void callers_switch(struct callers *callers, uint32_t old_esp, uint32_t new_esp)
{
	struct shadow *old = callers->shadow, *next;
	struct base bequest = callers_bequest(callers);
	bool lends;

	callers->switched_esp = new_esp;
	if (!old || callers->is_unsettled || !(next = continue_on(callers, new_esp)))
		return;
	callers->shadow = next;
	callers->is_unsettled = true;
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
	if (shadow->numbering != callers->contexts.numbering)
		replay(callers);
	context = callers_context(callers);
	if (shadow->continues || (context->region && !context->is_borrowed) ||
	    context->region == callers->lent_region)
		return;
	shadow->base.region = callers->lent_region;
	shadow->base.is_borrowed = true;
	replay(callers);
}

/* Gives the thread a stack of its own, whose outermost function is the one that the edge leads to.
 */
static void begin_stack(struct callers *callers, const struct edge *edge, uint32_t esp,
			struct base base)
{
	struct shadow *shadow = shadow_create((struct frame){ .function = edge->function }, esp);

	callers->contexts.failed |= !shadow;
	if (!shadow)
		return;
	shadow->left = callers->shadow ? callers->shadow->left : (struct suspension){ 0 };
	shadow->base = base;
	shadow_free(callers->shadow);
	callers->shadow = shadow;
	replay(callers);
	if (edge->is_to_entry)
		count_call(callers, contexts_base(&callers->contexts, base));
}

/*
 * Finds out which stack the thread has changed to. A new one that is entered by a call works for
 * the caller, and one that is entered by a jump is a coroutine. Returns false if that has used up
 * the move.
 */
static bool settle(struct callers *callers, const struct edge *edge, uint32_t esp)
{
	const struct arrival arrival = { .switched_esp = callers->switched_esp,
					 .source = callers->shadow->frames.items->function,
					 .esp = esp,
					 .target = edge->function,
					 .is_to_entry = edge->is_to_entry ||
							edge->transfer == TRANSFER_CALL };
	struct shadow *found;

	callers->is_unsettled = false;
	pthread_mutex_lock(&callers->suspended->lock);
	found = shadows_resume(callers->suspended, callers->shadow->left, &arrival);
	if (!shadows_find(callers->suspended, callers->lender))
		callers->lent_region = callers->base.region;
	pthread_mutex_unlock(&callers->suspended->lock);
	if (found)
		take_up(callers, found);
	if (found || edge->transfer == TRANSFER_CALL || arrival.source == arrival.target)
		return true;
	begin_stack(callers, edge, esp,
		    (struct base){ .region = callers->lent_region,
				   .is_borrowed = true,
				   .is_cut = !edge->is_to_entry });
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

static void go_back(struct callers *callers, const struct edge *edge, uint32_t esp, bool is_settled)
{
	struct shadow *shadow = callers->shadow;
	size_t count = shadow->frames.count;
	struct edge onward = *edge;

	if (!is_settled && !returns_within(shadow, esp)) {
		callers_switch(callers, count > 1 ? shadow_top(shadow)->esp : esp, esp);
		if (!callers->is_unsettled || !settle(callers, edge, esp))
			return;
		shadow = callers->shadow;
		count = shadow->frames.count;
	}
	shadow_unwind(shadow, esp);
	/* As from a retpoline or a handler: the function that is returned to takes the callee's
	 * place. */
	if (shadow->frames.count < count)
		onward.site = shadow->frames.items[shadow->frames.count].site & SITE_MASK;
	jump(callers, &onward, esp);
}

void callers_transfer(struct callers *callers, const struct edge *edge, uint32_t esp)
{
	bool settles = callers->is_unsettled && edge->transfer != TRANSFER_JUMP;

	contexts_bound(&callers->contexts);
	if (callers->shadow->numbering != callers->contexts.numbering)
		replay(callers);
	if (settles && !settle(callers, edge, esp))
		return;
	if (edge->transfer == TRANSFER_INDIRECT_JUMP)
		shadow_unwind(callers->shadow, esp);
	if (edge->transfer == TRANSFER_CALL)
		call(callers, edge, esp);
	else if (edge->transfer == TRANSFER_RETURN)
		go_back(callers, edge, esp, settles);
	else if (!callers->is_unsettled)
		jump(callers, edge, esp);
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
	if (callers->shadow->numbering != callers->contexts.numbering)
		replay(callers);
}

/* A handler may change where the thread goes on. Go's makes it call its scheduler. */
void callers_begin(struct callers *callers, const struct edge *edge, uint32_t esp)
{
	struct shadow *shadow = callers->shadow;
	struct edge taken = *edge;
	bool is_after_signal = callers->has_returned_from_signal;

	callers->has_returned_from_signal = false;
	taken.transfer = TRANSFER_INDIRECT_JUMP;
	if (!shadow) {
		begin_stack(callers, edge, esp, callers->base);
		return;
	}
	if (callers->awaits_handler) {
		callers->awaits_handler = false;
		shadow->frames.items->esp = esp + STACK_REACH;
		taken.transfer = TRANSFER_CALL;
		taken.site = shadow->interrupted->stop_site;
	} else if (is_after_signal && !is_near(esp, shadow->suspension.esp)) {
		callers_switch(callers, shadow->suspension.esp, esp);
	} else if (are_one_function(shadow_top(shadow)->function, edge->function)) {
		return;
	} else if (is_after_signal) {
		taken.site = shadow->stop_site;
		taken.transfer =
			is_below(esp, shadow->suspension.esp) ? TRANSFER_CALL : taken.transfer;
	}
	callers_transfer(callers, &taken, esp);
}

struct base callers_bequest(const struct callers *callers)
{
	const struct context *context = callers->shadow ? callers_context(callers) : NULL;

	return context ? (struct base){ .region = context->region,
					.is_borrowed = context->is_borrowed }
		       : callers->base;
}

void callers_copy_stack(struct callers *callers, const struct callers *parent)
{
	const struct shadow *original = parent->shadow;
	struct shadow *copy = original ? calloc(1, sizeof(*copy)) : NULL;

	if (!copy || !array_append_all(&copy->frames, &original->frames)) {
		free(copy);
		return;
	}
	/* A borrowed region is the new thread's to choose. */
	copy->base = parent->base.is_borrowed ? callers->base : original->base;
	copy->base.is_cut = original->base.is_cut;
	callers->shadow = copy;
	replay(callers);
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
	replay(callers);
}

bool callers_list(const struct callers *callers, size_t most, address_list *sites)
{
	struct code_records *records = callers->contexts.records;
	const struct shadow *shadow = callers->shadow;
	bool is_whole = false;

	pthread_mutex_lock(&callers->suspended->lock);
	pthread_mutex_lock(&records->lock);
	for (size_t count = shadow ? shadow->frames.count : 0; shadow && sites->count < most;) {
		uint32_t site = shadow->frames.items[--count].site & SITE_MASK;

		if (site != SITE_MASK &&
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
	contexts_free(&callers->contexts);
}
