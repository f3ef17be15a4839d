#include "driver.hh"

#include <nlohmann/json.hpp>
#include <rapidjson/document.h>
#include <rapidjson/writer.h>

static size_t with_rapidjson(const std::string &text)
{
	rapidjson::Document document;
	require(!document.Parse(text.c_str()).HasParseError(), "JSON");
	rapidjson::StringBuffer buffer;
	rapidjson::Writer<rapidjson::StringBuffer> writer(buffer);
	document.Accept(writer);
	return buffer.GetSize();
}

int main(int argc, char **argv)
{
	require(argc == 4, "nlohmann|rapidjson ROUNDS FILE");
	std::string library = argv[1], text = read_file(argv[3]);
	size_t sum = 0;
	for (int round = atoi(argv[2]); round > 0; round--)
		sum += library == "nlohmann" ? nlohmann::json::parse(text).dump().size()
					     : with_rapidjson(text);
	return finish(sum);
}
