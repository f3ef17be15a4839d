/* SPDX-License-Identifier: MIT */
/*
 * A file's bytes in memory, each block read on first use. mmap() would do the same, but gives
 * SIGBUS if the file is truncated, and changes under its reader if the file is overwritten.
 */
#ifndef BASE_FILE_IMAGE_H
#define BASE_FILE_IMAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Zeroed, it is empty. If `has_block` is NULL, `data` is fully loaded, and is not owned. */
struct file_image {
	uint8_t *data;
	size_t size;
	bool *has_block;
	int fd; /* not owned: the caller closes it */
};

/* False when memory runs out. */
bool file_image_open(struct file_image *image, int fd, size_t size);

/*
 * NULL if the bytes are not all in the file, which may have shrunk. They live as long
 * as the image.
 */
const uint8_t *file_image_read(const struct file_image *image, uint64_t offset, uint64_t size);

void file_image_close(struct file_image *image);

#endif
