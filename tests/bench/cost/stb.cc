#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#define STB_TRUETYPE_IMPLEMENTATION
#define STBI_ONLY_JPEG
#define STBI_ONLY_PNG
#include "driver.hh"
#include <vector>

#include <stb/stb_image.h>
#include <stb/stb_image_resize.h>
#include <stb/stb_truetype.h>
#include <stb/stb_vorbis.h>

static long image(const unsigned char *data, int size, bool resize)
{
	int width, height, channels;
	unsigned char *pixels = stbi_load_from_memory(data, size, &width, &height, &channels, 3);
	require(pixels, "an image");
	long result = pixels[width];
	if (resize) {
		std::vector<unsigned char> smaller(1000 * 700 * 3);
		stbir_resize_uint8(pixels, width, height, 0, smaller.data(), 1000, 700, 0, 3);
		result = smaller[1000];
	}
	free(pixels);
	return result;
}

static long vorbis(const unsigned char *data, int size)
{
	int channels, rate;
	short *samples;
	int count = stb_vorbis_decode_memory(data, size, &channels, &rate, &samples);
	require(count > 0, "sound");
	free(samples);
	return count;
}

static long font(const unsigned char *data, int points)
{
	stbtt_fontinfo info;
	require(stbtt_InitFont(&info, data, 0), "a font");
	float scale = stbtt_ScaleForPixelHeight(&info, points);
	long area = 0;
	for (int glyph = 0; glyph < 600; glyph++) {
		int width, height;
		free(stbtt_GetGlyphBitmap(&info, scale, scale, glyph, &width, &height, nullptr,
					  nullptr));
		area += width * height;
	}
	return area;
}

int main(int argc, char **argv)
{
	require(argc == 4, "decode|resize|vorbis|font ROUNDS FILE");
	std::string job = argv[1], file = read_file(argv[3]);
	auto data = reinterpret_cast<const unsigned char *>(file.data());
	long sum = 0;
	for (int round = atoi(argv[2]); round > 0; round--) {
		if (job == "vorbis")
			sum += vorbis(data, file.size());
		else if (job == "font")
			sum += font(data, 8 + round);
		else
			sum += image(data, file.size(), job == "resize");
	}
	return finish(sum);
}
