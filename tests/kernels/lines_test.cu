// Log lines with levels, GRIDLOG_DUMP, checks and the line prefix.
#include <cmath>
#include <vector>

#include "support/stdout_capture.hpp"
#include "support/typed_text.hpp"

#ifdef __clang__  // a check may have no message
#pragma clang diagnostic ignored "-Wgnu-zero-variadic-macro-arguments"
#endif

namespace {

constexpr int host_constant = 16;

__global__ void log_every_level() {
  GRIDLOG_TRACE("t");
  GRIDLOG_DEBUG("d {}", host_constant);
  GRIDLOG_INFO("x = {:.3f}\n", 0.5F);
  GRIDLOG_WARN("{{{}}} 100%", "{} %s {0");
  GRIDLOG_ERROR("{1} {0} {1}", 1, 2);
}

__global__ void log_two_lines() {
  GRIDLOG_INFO("a");
  GRIDLOG_WARN("b");
}
constexpr int line_of_a = __LINE__ - 3;

__global__ void log_dynamic_spec(int width, int precision) {
  GRIDLOG_INFO("{:*^{}.{}f}|", 1.25, width, precision);
}

template <int A, int B>
HOST_DEVICE int sum() {
  return A + B;
}

#define ROW_AND_COL row, col

__global__ void dump_expressions() {
  const int row = 3;
  const int col = 1;
  const float acc = 40;
  const int pair[] = {7, 8};
  GRIDLOG_DUMP(row, col, acc);
  GRIDLOG_DUMP("after, {load}", pair[row % 2], (static_cast<void>(row), col), ',', 1'000);
  // clang-format off
  GRIDLOG_DUMP(row < col, col > row, int{2});
  // clang-format on
  GRIDLOG_DUMP(sum<1, 2>(), row < col, row << 1);
  GRIDLOG_DUMP(ROW_AND_COL);
}

__global__ void log_grid_stride(int count) {
  for (auto i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x); i < count;
       i += static_cast<int>(gridDim.x * blockDim.x)) {
    GRIDLOG_INFO("{}", i * i, gridlog::key(i));
    GRIDLOG_DUMP(i, gridlog::key(i));
    GRIDLOG_CHECK(i != 5, "", gridlog::key(i));
    GRIDLOG_TILE("all", i / 8, i % 8, i, gridlog::key(-1));
  }
}

__global__ void log_shuffled_keys(int count) {
  for (auto i = static_cast<int>(threadIdx.x); i < count; i += static_cast<int>(blockDim.x)) {
    const int key = i * 7919 % count - 1000;
    GRIDLOG_INFO("{}", key, gridlog::key(key));
  }
}

__global__ void run_checks(unsigned count) {
  int evaluation_count = 0;
  const unsigned i = threadIdx.x;
  GRIDLOG_CHECK(i < count, "index {} of {}, {}", i, count, ++evaluation_count);
  GRIDLOG_CHECK(i % 8 != unsigned{3});
  GRIDLOG_ASSERT(evaluation_count == (i < count ? 0 : 1), "message is evaluated only on failure");
}
constexpr int line_of_check = __LINE__ - 4;

__global__ void log_mixed_kinds() {
  GRIDLOG_PRINTF("one ");
  GRIDLOG_PRINTF("line\ntwo\nopen");
  GRIDLOG_WARN("{}", "a\nb");
  GRIDLOG_TILE("t", 0, 0, 5);
  GRIDLOG_PRINTF("end");
}

HOST_DEVICE void log_values(const float* values) {
  GRIDLOG_DEBUG("{} {} {:>3}", gridlog::span(values, 2), "text", true);
  GRIDLOG_DUMP(values[1]);
}

#undef GRIDLOG_MIN_LEVEL
#define GRIDLOG_MIN_LEVEL WARN
__global__ void log_with_min_level() {
  int evaluation_count = 0;
  GRIDLOG_INFO("{}", ++evaluation_count);
  GRIDLOG_DUMP(++evaluation_count);
  GRIDLOG_WARN("{}", evaluation_count);
}

std::string get_prefixed_text(const char* prefix) {
  gridlog::options settings;
  settings.prefix = prefix;
  const std::string text = get_kernel_text(settings, log_two_lines, 2, 34);
  return text.substr(text.rfind('\n', text.rfind('\n', text.size() - 2) - 1) + 1);
}

}  // namespace

TEST_CASE("each level prints one prefixed line, and a string argument is never a format") {
  CHECK(get_kernel_text({}, log_every_level, 1, 1) ==
        "[trace] launch 0 block 0 thread 0: t\n"
        "[debug] launch 0 block 0 thread 0: d 16\n"
        "[info] launch 0 block 0 thread 0: x = 0.500\n"
        "[warn] launch 0 block 0 thread 0: {{} %s {0} 100%\n"
        "[error] launch 0 block 0 thread 0: 2 1 2\n");
}

TEST_CASE("the minimum level can be set at run time and at compile time") {
  gridlog::options settings = make_no_prefix_options();
  settings.level = gridlog::level::warn;
  CHECK(get_kernel_text(settings, log_every_level, 1, 1) == "{{} %s {0} 100%\n2 1 2\n");
  CHECK(get_kernel_text(make_no_prefix_options(), log_with_min_level, 1, 1) == "0\n");
}

TEST_CASE("the fields of the prefix pattern are expanded") {
  CHECK(get_prefixed_text("B{ Block }T{THREAD:0>4} w{warp}.{lane} {level:<5}|") ==
        "B1T0033 w1.1 info | a\nB1T0033 w1.1 warn | b\n");
  CHECK(get_prefixed_text(" '{file}:{line} {{{launch:3}}} ' ") ==
        format_c_style("lines_test.cu:%d {  0} a\nlines_test.cu:%d {  0} b\n", line_of_a,
                       line_of_a + 1));
  CHECK(get_prefixed_text("None") == "a\nb\n");
  CHECK(get_prefixed_text(nullptr) == "a\nb\n");
}

TEST_CASE("width and precision can be arguments, and invalid values are marked") {
  CHECK(get_kernel_text(make_no_prefix_options(), log_dynamic_spec, 1, 1, 7, 1) == "**1.2**|\n");
  CHECK(get_kernel_text(make_no_prefix_options(), log_dynamic_spec, 1, 1, 0, 0) == "1|\n");
  CHECK(get_kernel_text(make_no_prefix_options(), log_dynamic_spec, 1, 1, 1 << 30, -1) ==
        "[gridlog: width 1073741824 is over the limit][gridlog: precision -1 is "
        "negative]1.250000|\n");
}

TEST_CASE("GRIDLOG_DUMP prints the names of its arguments") {
  CHECK(get_kernel_text(make_no_prefix_options(), dump_expressions, 1, 1) ==
        "row=3 col=1 acc=40\n"
        "after, {load} pair[row % 2]=8 (static_cast<void>(row), col)=1 ','=, 1'000=1000\n"
        "row < col=false col > row=false int{2}=2\n"
        "sum<1, 2>()=3 row < col=false row << 1=6\n"
        "#1=3 #2=1\n");
}

TEST_CASE("keyed output is independent of the launch dimensions in every view") {
  for (const int view : {0, 1, 2}) {
    gridlog::options settings;
    settings.table = view == 1;
    settings.collapse = view == 2;
    const std::string text = get_kernel_text(settings, log_grid_stride, 1, 1, 200);
    CHECK(text.find("all: launch 0 key -1, 25 x 8\n") == 0);
    CHECK(text.find("[info] launch 0 key 199: 39601\n") != std::string::npos);
    CHECK(text.find("[error] launch 0 key 5: ") != std::string::npos);
    CHECK(describe_difference(get_kernel_text(settings, log_grid_stride, 3, 40, 200), text) == "");
    CHECK(describe_difference(get_kernel_text(settings, log_grid_stride, 7, 5, 200), text) == "");
  }
}

TEST_CASE("keyed records are in order when several host threads sort them") {
  constexpr int count = 120'000;
  std::string expected;
  for (int key = -1000; key < count - 1000; ++key) expected += format_c_style("%d\n", key);
  gridlog::options settings = make_no_prefix_options();
  settings.host_threads = 3;
  CHECK(describe_difference(get_kernel_text(settings, log_shuffled_keys, 1, 40, count), expected) ==
        "");
}

TEST_CASE("a failed check logs its location and message, continues, and sets check_failed") {
  gridlog::recorder recorder;
  launch(run_checks, 1, 3, 3U);
  CHECK(recorder.drain().empty());
  CHECK(!recorder.check_failed());
  launch(run_checks, 1, 4, 3U);
  wait_for_kernels();
  CHECK(recorder.check_failed());
  CHECK(recorder.drain().text() ==
        format_c_style(
            "[error] launch 0 block 0 thread 3: %s:%d: check failed: i < count: index 3 of 3, 1\n"
            "[error] launch 0 block 0 thread 3: %s:%d: check failed: i %% 8 != unsigned{3}\n",
            __FILE__, line_of_check, __FILE__, line_of_check + 1));
  CHECK(recorder.check_failed());
}

TEST_CASE("check_failed reports a failed check whose record is filtered out") {
  gridlog::options settings;
  settings.filter = "thread 0";
  gridlog::recorder recorder(settings);
  CHECK(!recorder.check_failed());
  launch(run_checks, 1, 4, 3U);
  CHECK(recorder.drain().empty());
  CHECK(recorder.check_failed());
}

TEST_CASE("a line sink receives each line with its level and source file") {
  gridlog::recorder recorder;
  launch(log_mixed_kinds, 1, 1);
  std::string actual;
  recorder.dump([&](const gridlog::text_line& line) {
    CHECK(std::string(line.file) == __FILE__);
    actual +=
        format_c_style("%d<%s>", static_cast<int>(line.level), std::string(line.text).c_str());
  });
  CHECK(actual ==
        "2<one line>2<two>2<open>3<launch 0 block 0 thread 0: a\nb>"
        "2<t: launch 0 block 0 step 0, 1 x 1>2<  | 0>2<0 | 5>2<end>");
}

TEST_CASE("the macros print immediately in host code") {
  const float values[] = {1.5F, 2};
  CHECK(capture_stdout([&] { log_values(values); }) ==
        "[debug] host: [1.5, 2] text true\n[info] host: values[1]=2\n");
  gridlog::options settings = make_no_prefix_options();
  settings.level = gridlog::level::info;
  const gridlog::recorder recorder(settings);
  CHECK(capture_stdout([&] { log_values(values); }) == "values[1]=2\n");
  CHECK(capture_stdout([&] { GRIDLOG_CHECK(values[0] < 0, "no"); }).find("check failed") !=
        std::string::npos);
  CHECK(recorder.check_failed());
}
