/* SPDX-License-Identifier: MIT */
#include "capture/step/follower/callers.h"

enum {
	NEAR_IN_STACK = 1 << 16,
	MOST_NESTED_SIGNALS = 64,
	MOST_REFRESHED = 64,
};

static ALWAYS_INLINE bool keeps(const struct callers *callers, const struct context *context)
{
	return callers->keeps_contexts && (context->region || !callers->has_regions);
}

static ALWAYS_INLINE void run_in(struct callers *callers, struct context context, bool is_call)
{
	callers->charge = keeps(callers, &context)
				  ? contexts_begin_charge(&callers->contexts, context, is_call)
				  : &callers->unkept;
}

static ALWAYS_INLINE void run_again_in(struct callers *callers, const struct context *context)
{
	callers->charge = keeps(callers, context)
				  ? contexts_charge_again(&callers->contexts, context->path)
				  : &callers->unkept;
}

static void run_on_top(struct callers *callers)
{
	run_again_in(callers, &shadow_top(callers->shadow)->context);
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
		run_in(callers, fold, false);
	}
}

/* A region that the stack has only borrowed has nothing to do with one that begins on it. */
static uint32_t region_of(struct callers *callers, const struct context *caller, uint32_t function)
{
	const char *name;

	pthread_mutex_lock(&callers->records->lock);
	name = code_records_function(callers->records, function)->region;
	pthread_mutex_unlock(&callers->records->lock);
	return regions_nest(callers->regions, caller->is_borrowed ? 0 : caller->region, name);
}

/* Gives the frame at a depth its context, and runs in that. */
static ALWAYS_INLINE void enter(struct callers *callers, struct frame *frames, size_t depth,
				const struct context *caller, struct transfer transfer)
{
	struct context context = { .parent = is_passed_over(caller) ? caller->parent : caller->path,
				   .site = transfer.site,
				   .function = transfer.function,
				   .region = caller->region,
				   .is_cut = !depth && caller->is_cut,
				   .is_borrowed = caller->is_borrowed };
	bool is_call = transfer.is_to_entry && !(transfer.function & FUNCTION_IS_STUB);

	if (recurs(callers, frames, depth, transfer.function)) {
		place_repeat(callers, caller, &context);
	} else if (UNLIKELY(transfer.function & FUNCTION_HAS_REGION)) {
		context.region = region_of(callers, caller, transfer.function);
		context.parent = caller->region ? context.parent : 0;
		context.is_cut = context.is_borrowed = false;
		callers->has_entered_region |=
			is_call && (context.region != caller->region || caller->is_borrowed);
	}
	context.path = context.parent ? context_path(context.parent, context.site, context.function)
				      : context_path(2 * context.region + context.is_cut, NO_SITE,
						     context.function);
	frames[depth].context = context;
	run_in(callers, context, is_call);
}

static struct transfer transfer_to(const struct frame *frame)
{
	return (struct transfer){ .site = frame->context.site,
				  .function = frame->context.function };
}

static void enter_first(struct callers *callers, struct shadow *shadow, struct transfer transfer)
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
		enter_first(callers, shadow, transfer_to(frames));
	for (size_t i = 1; i < shadow->frames.count; i++)
		enter(callers, frames, i, &frames[i - 1].context, transfer_to(&frames[i]));
	shadow->generation = callers->contexts.generation;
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

/*
 * Another stack may have had the same functions meanwhile. Only the innermost are noted again,
 * since to miss a repeat only folds less.
 */
static void refresh(struct callers *callers)
{
	const struct shadow *shadow = callers->shadow;
	size_t count = shadow->frames.count;

	if (shadow->generation != callers->contexts.generation)
		replay(callers);
	for (size_t depth = count - min_u64(count, MOST_REFRESHED); depth < count; depth++)
		recurs(callers, shadow->frames.items, depth,
		       shadow->frames.items[depth].context.function);
	run_on_top(callers);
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

static ALWAYS_INLINE void call(struct callers *callers, struct transfer transfer, uint32_t esp)
{
	if (UNLIKELY(!is_below(esp, shadow_top(callers->shadow)->esp)))
		shadow_unwind(callers->shadow, esp + 1);
	transfer.is_to_entry = true;
	push(callers, transfer, esp, false, false);
}

/* Goes back to the function if the present call has been in it, as on the way out of a cold part.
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

/*
 * The callee of a stub takes its place. So does each handler of a threaded interpreter take that of
 * the last, or any order of them would be a context.
 */
static void jump(struct callers *callers, const struct transfer *transfer, uint32_t esp)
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
	/* A PLT entry that is not bound yet pushes two words for the loader, which is a stub too.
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
	refresh(callers);
	context = &shadow_top(shadow)->context;
	if (shadow->continues || (context->region && !context->is_borrowed) ||
	    context->region == callers->lent_region)
		return;
	shadow->base.region = callers->lent_region;
	shadow->base.is_borrowed = true;
	replay(callers);
}

/* Gives the thread a stack of its own, whose outermost function is the one that the transfer leads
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
	enter_first(callers, shadow,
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
	/* As from a retpoline or a handler: the function that is returned to takes the callee's
	 * place. */
	if (shadow->frames.count < count)
		onward.site = shadow->frames.items[shadow->frames.count].context.site;
	jump(callers, &onward, esp);
}

static void take_any(struct callers *callers, const struct transfer *transfer, uint32_t esp)
{
	bool settles = callers->is_unsettled && transfer->kind != TRANSFER_JUMP;

	if (settles && !settle(callers, transfer, esp))
		return;
	if (transfer->kind == TRANSFER_INDIRECT_JUMP)
		shadow_unwind(callers->shadow, esp);
	if (transfer->kind == TRANSFER_CALL)
		call(callers, *transfer, esp);
	else if (transfer->kind == TRANSFER_RETURN)
		go_back(callers, transfer, esp, settles);
	else if (!callers->is_unsettled)
		jump(callers, transfer, esp);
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
	run_again_in(callers, &top[-1].context);
	return true;
}

/* The jump of a PLT entry that is bound, where the call of that entry is still the innermost frame.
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
		    const struct timed_transfer *transfers, size_t count)
{
	uint32_t instructions = 0, region = callers_bequest(callers).region;
	bool has_regions = callers->has_regions;

	if (!callers->shadow)
		return count;
	contexts_bound(&callers->contexts);
	if (callers->shadow->generation != callers->contexts.generation)
		replay(callers);
	for (const struct timed_transfer *taken = transfers; taken < transfers + count; taken++) {
		struct transfer transfer = taken->edge->transfer;
		uint32_t esp = entries[taken->entry].detail;

		callers_charge(callers, taken->instructions - instructions);
		instructions = taken->instructions;
		if (leaves_stub(callers->shadow, &transfer, esp)) {
			transfer.kind = TRANSFER_CALL;
			transfer.site =
				callers->shadow->frames.items[--callers->shadow->frames.count]
					.context.site;
		}
		if (transfer.kind == TRANSFER_CALL && !callers->is_unsettled)
			call(callers, transfer, esp);
		else if (transfer.kind != TRANSFER_RETURN ||
			 !try_return(callers, transfer.function, esp))
			take_any(callers, &taken->edge->transfer, esp);
		if (has_regions && (callers->has_entered_region ||
				    shadow_top(callers->shadow)->context.region != region))
			return (size_t)(taken + 1 - transfers);
	}
	return count;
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
	refresh(callers);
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
