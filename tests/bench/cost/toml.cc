#define TOML_ENABLE_FORMATTERS 0
#include "driver.hh"

#include <toml++/toml.h>

int main(int argc, char **argv)
{
	require(argc == 3, "ROUNDS FILE");
	std::string text = read_file(argv[2]);
	size_t sum = 0;
	for (int round = atoi(argv[1]); round > 0; round--)
		sum += toml::parse(text).size();
	return finish(sum);
}
