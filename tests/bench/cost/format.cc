#define FMT_HEADER_ONLY
#include "driver.hh"
#include <iomanip>

#include <fmt/format.h>

int main(int argc, char **argv)
{
	require(argc == 3, "fmt|stream LINES");
	bool with_fmt = std::string(argv[1]) == "fmt";
	std::ostringstream stream;
	stream << std::fixed << std::setprecision(3);
	size_t sum = 0;
	for (int line = atoi(argv[2]); line > 0; line--) {
		uint32_t number = next_random();
		if (with_fmt) {
			sum += fmt::format("{:8} {} {:.3f}\n", line, number, number / 977.0).size();
		} else {
			stream.str("");
			stream << std::setw(8) << line << ' ' << number << ' ' << number / 977.0
			       << '\n';
			sum += stream.str().size();
		}
	}
	return finish(sum);
}
