#include "config/settings.hpp"

#include <doctest/doctest.h>

#include <cstdlib>
#include <gridlog/error.hpp>
#include <string>

#include "base/diagnostic_buffer.hpp"
#include "config/misspelling.hpp"

namespace {

gridlog::detail::configuration resolve_with_variable(const char* name, const std::string& text) {
  struct variable_guard {
    const char* variable;
    ~variable_guard() { unsetenv(variable); }
  } const cleanup{name};
  setenv(name, text.c_str(), 1);
  gridlog::options base_options;
  base_options.ring_size = 1 << 20;
  return gridlog::detail::resolve_settings(base_options);
}

}  // namespace

TEST_CASE("sizes are read as people type them, and override the code") {
  for (const std::string text : {"67108864", "64M", "64 MiB", "64mb", " 64MB\r", "\"64m\"",
                                 "65536k", "64\u00a0MB", "0.06GiB", "50M", "67108864 bytes"}) {
    CAPTURE(text);
    CHECK(resolve_with_variable("GRIDLOG_RING_SIZE", text).ring_size == 64 << 20);
  }
  CHECK(resolve_with_variable("GRIDLOG_MEMORY_LIMIT", "1.5G").memory_limit == 3U << 29);
  CHECK(resolve_with_variable("GRIDLOG_RING_SIZE", " ").ring_size == 1 << 20);
}

TEST_CASE("a size that is malformed, ambiguous or out of range is rejected") {
  for (const std::string text : {"64", "-1M", "1,5G", "1.024M", "5G", "M", "64X", "64M 1", "0",
                                 "99999999999999999999999", "999999999999999T"}) {
    CAPTURE(text);
    CHECK_THROWS_AS(resolve_with_variable("GRIDLOG_RING_SIZE", text), gridlog::option_error);
  }
  CHECK_THROWS_AS(resolve_with_variable("GRIDLOG_RING_SIZE", std::string(100000, ' ') + "x"),
                  gridlog::option_error);
}

TEST_CASE("choices ignore case, and an error shows them") {
  CHECK(resolve_with_variable("GRIDLOG_PLACEMENT", "Device ").placement ==
        gridlog::ring_placement::device);
  CHECK(resolve_with_variable("GRIDLOG_WHEN_FULL", "DROP").when_full == gridlog::full_policy::drop);
  CHECK(resolve_with_variable("GRIDLOG_HOST_THREADS", "3").host_threads == 3);
  CHECK_THROWS_WITH(resolve_with_variable("GRIDLOG_WHEN_FULL", "block"),
                    "GRIDLOG_WHEN_FULL is \"block\", but must be wait or drop");
  CHECK_THROWS_AS(resolve_with_variable("GRIDLOG_HOST_THREADS", "-1"), gridlog::option_error);
}

TEST_CASE("a bad field is rejected by name") {
  gridlog::options settings;
  settings.ring_size = 100;
  CHECK_THROWS_WITH(gridlog::detail::resolve_settings(settings),
                    "options::ring_size must be a size from 512KiB to 4GiB, such as 64MiB");
}

namespace {

bool is_same_filter(const std::string& first_text, const std::string& second_text) {
  const auto first = resolve_with_variable("GRIDLOG_FILTER", first_text).parsed_filter;
  const auto second = resolve_with_variable("GRIDLOG_FILTER", second_text).parsed_filter;
  return std::memcmp(&first.summary, &second.summary, sizeof first.summary) == 0 &&
         std::memcmp(&first.table, &second.table, sizeof first.table) == 0;
}

void check_rejection(const char* name, const std::string& text, const char* cause) {
  CAPTURE(text);
  std::string message;
  try {
    resolve_with_variable(name, text);
  } catch (const gridlog::option_error& error) {
    message = error.what();
  }
  CHECK_MESSAGE(message.find(cause) != std::string::npos, message);
  CHECK(message.find("such as \"") != std::string::npos);
}

}  // namespace

TEST_CASE("filters are read as people type them") {
  const std::string clean = "block 0,4-7 thread 0-31 file block.cu:40-60";
  for (const char* text :
       {"BLOCKS=0, 4 - 7; Threads = 0..31; File: Block.CU : 40-60\r",
        "'block0,4-7,thread0-31,file=src/block.cu:40-60'",
        "file \"block.cu\" line 40 to 60 and warp == 0 && block 0 4\u20137",
        "lane * block 0 block 4-7\u00a0thread 0-15,16-31 file block.cu lines 40-60"}) {
    CHECK_MESSAGE(is_same_filter(text, clean), text);
  }
  CHECK(!is_same_filter("block 0,4-7 thread 0-30 file block.cu:40-60", clean));
  CHECK(is_same_filter("All", ""));
}

TEST_CASE("coordinates are read as people type them") {
  const std::string clean = "blockIdx.x=1 blockIdx.y=2 blockIdx.z=0 threadIdx.y 0-3 file a.cu";
  for (const char* text : {"block (1,2,0) threadIdx.y < 4 file a.cu",
                           "file a.cu threadIdx.y<=3 && blockIdx == ( 1, 2 )",
                           "block: [1,2,0], thread: [*,0-3,*], file: a.cu",
                           "file a.cu block.x 1 Block Y 2 block_z=0 and thread.y 0..3"}) {
    CHECK_MESSAGE(is_same_filter(text, clean), text);
  }
  CHECK(!is_same_filter("block (2,1,0) threadIdx.y 0-3 file a.cu", clean));
  CHECK(is_same_filter("threadIdx.x >= 2 && threadIdx.x < 4", "threadIdx.x 2-3"));
  CHECK(is_same_filter("thread > 31", "thread 32-"));
}

TEST_CASE("an ascending list that could be coordinates stays a list, with a warning") {
  std::string warnings;
  const gridlog::detail::diagnostic_buffer capture_warnings(warnings);
  for (const char* text :
       {"block 0,4-7", "block 1 2 3", "thread 32,128", "lane 0,31", "line 40,120"}) {
    resolve_with_variable("GRIDLOG_FILTER", text);
  }
  CHECK(warnings == "");
  CHECK(is_same_filter("block 1,2,3", "block 1 2 3"));
  CHECK(warnings.contains("read as a list of linear indices; write \"block (1,2,3)\""));
}

TEST_CASE("a bad filter, rule or pattern is rejected with its cause and an example") {
  const char* const filter = "GRIDLOG_FILTER";
  check_rejection(filter, "blok 0", "\"blok 0\" does not start with block");
  check_rejection(filter, "0-31", "does not start with block");
  check_rejection(filter, "warp (1,2)", "warp needs numbers or ranges");
  check_rejection(filter, "thread -1", "thread needs numbers or ranges");
  check_rejection(filter, "thread 7-3", "7-3 is descending");
  check_rejection(filter, "thread 0:32", "first-last");
  check_rejection(filter, "block 1,024", R"(write "1024" for one number)");
  check_rejection(filter, "block 10,240", R"(write "10240" for one number, or "10 240" for two)");
  check_rejection(filter, "block 0-10,240", "is ambiguous");
  check_rejection(filter, "block 1,0,0", "write \"block (1,0,0)\" for coordinates");
  check_rejection(filter, "block 1,2,1", R"(or "block 1 2" for linear indices)");
  check_rejection(filter, "thread [0,31]", "ambiguous unless it has x, y and z");
  check_rejection(filter, "block (1,2,3,4)", "written (x,y) or (x,y,z)");
  check_rejection(filter, "block (1,2", "written (x,y) or (x,y,z)");
  check_rejection(filter, "threadIdx.z 64", "there is no threadIdx.z 64; the last is 63");
  check_rejection(filter, "threadIdx.x < 0", "no threadIdx.x is below 0");
  check_rejection(filter, "blockIdx.x 1 blockIdx.x 2", "blockIdx.x appears twice");
  check_rejection(filter, "block (1,2) blockIdx.y 3", "no thread has all of its coordinates");
  check_rejection(filter, "blockIdx.x 1 3 5 7 9 blockIdx.y 1 3 5 7 threadIdx.x 1 3 5 7",
                  "more than 64");
  check_rejection(filter, "block 0 thread 0; block 1 thread 3", "block appears twice");
  check_rejection(filter, "file a.cu:6 line 7", "line would do nothing");
  check_rejection("GRIDLOG_KEEP", "first 2 threads", "first 3 per thread");
  check_rejection(filter, "lane 32", "no lane 32; the last is 31");
  check_rejection(filter, "warp 1 thread 0", "no thread is in all");
  check_rejection(filter, "block 99999999999999999999", "too large");
  check_rejection(filter, "file", "needs a name");
  check_rejection(filter, "file *.cu", "no wildcard");
  std::string long_filter = "block 0";
  for (int i = 1; i <= 32; ++i) long_filter.append(",").append(std::to_string(2 * i));
  check_rejection(filter, long_filter, "more than 32 block ranges");
  check_rejection(filter, std::string(100'000, '1'), "exceeds the limit of 1000 bytes");
  check_rejection("GRIDLOG_KEEP", "first 3", "is missing");
  check_rejection("GRIDLOG_KEEP", "last 0 per site", "the count is 0");
  check_rejection("GRIDLOG_PREFIX", "{time}", "{time} is not one of level, where");
  check_rejection("GRIDLOG_PREFIX", "{level", "unmatched {");
  check_rejection("GRIDLOG_PREFIX", "[%l]", "%l is not a field");
  check_rejection("GRIDLOG_PREFIX", "{thread:x}", "may have only a fill");
  check_rejection("GRIDLOG_PREFIX", "{thread:99999999999}", "may have only a fill");
}

TEST_CASE("rules, levels and switches are read as people type them") {
  for (const char* text : {"last 3 per site", "LAST=3/Site", " last3 records for each site "}) {
    CHECK(resolve_with_variable("GRIDLOG_KEEP", text).parsed_keep ==
          gridlog::detail::keep_rule{3, true, true});
  }
  CHECK(resolve_with_variable("GRIDLOG_LEVEL", " Warning").level == gridlog::level::warn);
  CHECK_THROWS_AS(resolve_with_variable("GRIDLOG_LEVEL", "3"), gridlog::option_error);
  CHECK(resolve_with_variable("GRIDLOG_COLLAPSE", "Yes").collapse);
  CHECK(!resolve_with_variable("GRIDLOG_TABLE", "0").table);
  CHECK(resolve_with_variable("GRIDLOG_PREFIX", "").parsed_prefix.empty());
}

TEST_CASE("a misspelled setting is distinguished from an unrelated variable") {
  using gridlog::detail::is_misspelling;
  for (const std::string& name : std::vector<std::string>{
           "GRIDLOG_RINGSIZE", "gridlog_ring_size", "GRID_LOG_RING_SIZE", "GRIDLOG_RING",
           "GRIDLGO_RING_SIZE", "GRIDLOG_RING_SZE", "GRIDLOG_RING_SIZE_MB"}) {
    CAPTURE(name);
    CHECK(is_misspelling(name, "GRIDLOG_RING_SIZE"));
  }
  CHECK(is_misspelling("GRIDLOG_LOG_LEVEL", "GRIDLOG_LEVEL"));
  for (const std::string& name :
       std::vector<std::string>{"GRIDLOG_LEVEL", "GRIDLOG_ROOT", "GRIDLOG_DIR", "GRIDLOG",
                                "LOG_LEVEL", "GLOG_LEVEL", "GRID_LEVEL", "LEVEL", ""}) {
    CAPTURE(name);
    CHECK_FALSE(is_misspelling(name, "GRIDLOG_LEVEL"));
  }
}
