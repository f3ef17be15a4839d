// What the drivers share.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string>

inline uint32_t next_random()
{
	static uint64_t state = 1;
	state = state * 6364136223846793005 + 1442695040888963407;
	return state >> 33;
}

inline void require(bool condition, const char *what)
{
	if (!condition) {
		fprintf(stderr, "Expected %s\n", what);
		exit(1);
	}
}

inline std::string read_file(const char *path)
{
	std::ifstream file(path, std::ios::binary);
	require(file.good(), path);
	std::ostringstream text;
	text << file.rdbuf();
	return text.str();
}

// Printing the result keeps the compiler from dropping the work.
inline int finish(double result)
{
	printf("%.10g\n", result);
	return 0;
}
