/* SPDX-License-Identifier: MIT */
/*
 * A file's bytes in memory, each read when it is first wanted. A mapping would do the same, but
 * gives SIGBUS if the file is truncated, and changes under its reader if the file is overwritten.
 */
#ifndef BASE_FILE_IMAGE_H
#define BASE_FILE_IMAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Zeroed, it is empty. With `has_block` NULL, `data` is all there, and is someone else's. */
struct file_image {
	uint8_t *data;
	size_t size;
	bool *has_block;
	int fd; /* stays the caller's */
};

/* False when memory runs out. */
bool file_image_open(struct file_image *image, int fd, size_t size);

/* NULL if those bytes are not all in the file, or no longer. They live as long as the image. */
const uint8_t *file_image_read(const struct file_image *image, uint64_t offset, uint64_t size);

void file_image_close(struct file_image *image);

#endif
