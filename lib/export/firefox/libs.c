/* SPDX-License-Identifier: MIT */
#include "export/firefox/libs.h"

#include "base/text.h"
#include "model/mappings.h"
#include "model/object_list.h"

int32_t firefox_relative_address(const struct dso *dso, uint64_t address)
{
	uint64_t distance;

	if (!dso || dso_address_kind(dso) != ADDRESS_LINK || !dso_layout(dso)->segments.count)
		return -1;
	distance = address - dso_layout(dso)->segments.items->span.address;
	return distance <= INT32_MAX ? (int32_t)distance : -1;
}

/* Breakpad reads a build-id's first 16 bytes as a little-endian GUID, and adds an age of 0. */
static void put_breakpad_id(struct buffer *out, struct pebt_bytes build_id)
{
	static const uint8_t order[] = { 3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15 };

	if (!build_id.size)
		return;
	for (size_t i = 0; i < COUNT_OF(order); i++)
		put_format(out, "%02X", order[i] < build_id.size ? build_id.data[order[i]] : 0);
	put_plain(out, "0");
}

void put_firefox_lib(struct buffer *out, const struct pebt_object *object, const char *architecture)
{
	const char *name = path_file_name(object->path);
	const struct {
		const char *key, *text;
	} texts[] = {
		{ .key = "arch", .text = architecture ? architecture : "" },
		{ .key = "name", .text = name },
		{ .key = "path", .text = object->path },
		{ .key = "debugName", .text = name },
		{ .key = "debugPath", .text = object->path },
	};

	put_plain(out, "{");
	for (size_t i = 0; i < COUNT_OF(texts); i++) {
		put_format(out, "\"%s\":", texts[i].key);
		put_json_string(out, texts[i].text);
		put_plain(out, ",");
	}
	put_plain(out, "\"breakpadId\":\"");
	put_breakpad_id(out, object->build_id);
	if (object->build_id.size)
		put_format(out, "\",\"codeId\":\"%s\"}", build_id_text(object->build_id).text);
	else
		put_plain(out, "\",\"codeId\":null}");
}
