/* SPDX-License-Identifier: MIT */
#include "base/file_image.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/numbers.h"

enum {
	BLOCK_SIZE = 1 << 16
};

/* The pages of a large allocation take no memory until they are written. */
bool file_image_open(struct file_image *image, int fd, size_t size)
{
	*image = (struct file_image){ .size = size, .fd = fd };
	image->has_block = calloc(size / BLOCK_SIZE + 1, sizeof(bool));
	image->data = image->has_block ? malloc(size + 1) : NULL;
	return image->data;
}

static bool read_block(const struct file_image *image, size_t block)
{
	size_t start = block * BLOCK_SIZE, size = (size_t)min_u64(BLOCK_SIZE, image->size - start);

	if (!image->has_block[block])
		image->has_block[block] =
			pread(image->fd, image->data + start, size, (off_t)start) == (ssize_t)size;
	return image->has_block[block];
}

const uint8_t *file_image_read(const struct file_image *image, uint64_t offset, uint64_t size)
{
	if (!image->data || offset > image->size || size > image->size - offset)
		return NULL;
	for (size_t block = (size_t)offset / BLOCK_SIZE;
	     image->has_block && block * BLOCK_SIZE < offset + size; block++)
		if (!read_block(image, block))
			return NULL;
	return image->data + offset;
}

void file_image_close(struct file_image *image)
{
	if (image->has_block)
		free(image->data);
	free(image->has_block);
	*image = (struct file_image){ 0 };
}
