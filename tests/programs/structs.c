/* SPDX-License-Identifier: MIT */
/* Each function makes one kind of access to memory that was never touched, and so takes a fault. */
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

#define OPAQUE __attribute__((noinline, weak))

enum {
	PAGE = 4096
};

struct link {
	struct node *previous, *next;
};

struct node {
	long key;
	struct link link;
	unsigned flag : 1;
	union {
		long whole;
		double real;
	} value;
};

typedef struct {
	int count;
	struct node *first;
	short slots[8];
} table;

struct point {
	int x, y, z;
};

struct counters {
	long by_first_thread, by_second_thread;
} counters __attribute__((aligned(64)));

struct point points[PAGE] __attribute__((aligned(PAGE)));
char bytes[2 * PAGE] __attribute__((aligned(PAGE)));

void set_key(struct node *node), set_next(struct node *node), set_flag(struct node *node),
	set_value(struct node *node);
void set_through(table *owner), set_slot(table *owner, long i),
	set_element(struct point *all, long i);
void set_untyped(void *memory), set_global(long i);

OPAQUE void set_key(struct node *node)
{
	node->key = 1;
}

OPAQUE void set_next(struct node *node)
{
	node->link.next = node;
}

OPAQUE void set_flag(struct node *node)
{
	node->flag = 1;
}

OPAQUE void set_value(struct node *node)
{
	node->value.real = 1;
}

OPAQUE void set_through(table *owner)
{
	owner->first->link.previous = NULL;
}

OPAQUE void set_slot(table *owner, long i)
{
	owner->slots[i] = 1;
}

OPAQUE void set_element(struct point *all, long i)
{
	all[i].z = 1;
}

OPAQUE void set_untyped(void *memory)
{
	((long *)memory)[1] = 1;
}

OPAQUE void set_global(long i)
{
	points[i].y = 1;
}

static void *untouched(void)
{
	return mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

int main(int argc, char **argv)
{
	table owner = { .first = untouched() };

	(void)argv;
	set_key(untouched());
	set_next(untouched());
	set_flag(untouched());
	set_value(untouched());
	set_through(&owner);
	set_slot(untouched(), 3);
	set_element(untouched(), 5);
	set_untyped(untouched());
	set_global(PAGE / 2);
	memset(bytes + PAGE, 1, (size_t)argc);
	return 0;
}
