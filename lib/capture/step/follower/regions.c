/* SPDX-License-Identifier: MIT */
#include "capture/step/follower/regions.h"

const char *regions_name(struct regions *regions, const char *name)
{
	pthread_mutex_lock(&regions->lock);
	name = string_table_intern(&regions->names, name);
	pthread_mutex_unlock(&regions->lock);
	return name;
}

bool regions_hold(struct regions *regions, uint32_t region, const char *name)
{
	const struct region_key *keys;

	pthread_mutex_lock(&regions->lock);
	keys = key_table_keys(&regions->keys);
	while (region && keys[region - 1].name != (uintptr_t)name)
		region = (uint32_t)keys[region - 1].parent;
	pthread_mutex_unlock(&regions->lock);
	return region;
}

static void announce(struct regions *regions, uint32_t region, uint32_t parent, const char *name)
{
	outbox_put(&regions->outbox,
		   (struct message){ .kind = MESSAGE_REGION, .region = region, .value = parent },
		   name, name ? strlen(name) + 1 : 0);
	regions->outbox.bytes.failed |= !region;
	outbox_send(&regions->outbox);
}

uint32_t regions_nest(struct regions *regions, uint32_t parent, const char *name)
{
	const struct region_key key = { .parent = parent, .name = (uintptr_t)name };
	uint32_t region;

	if (regions_hold(regions, parent, name))
		return parent;
	pthread_mutex_lock(&regions->lock);
	region = key_table_find(&regions->keys, &key) + 1;
	if (!region) {
		region = key_table_add(&regions->keys, &key) + 1;
		announce(regions, region, parent, name);
	}
	pthread_mutex_unlock(&regions->lock);
	return region;
}

uint32_t regions_open(struct regions *regions)
{
	uint32_t region;

	pthread_mutex_lock(&regions->lock);
	/* No name has so low an address. */
	region = key_table_add(&regions->keys,
			       &((struct region_key){ .name = regions->keys.count })) +
		 1;
	if (!region)
		announce(regions, 0, 0, NULL);
	pthread_mutex_unlock(&regions->lock);
	return region;
}

void regions_close(struct regions *regions, uint32_t region, const char *name)
{
	pthread_mutex_lock(&regions->lock);
	announce(regions, region, 0, name);
	pthread_mutex_unlock(&regions->lock);
}
