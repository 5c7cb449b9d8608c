// Runs the compilers, and checks their diagnostics and generated code.
#include <doctest/doctest.h>

#include <regex>

#include "support/shell.hpp"

#ifdef NVCC_PATH
#include "support/nvrtc.hpp"
#endif

namespace {

namespace fs = std::filesystem;

const fs::path root = SOURCE_ROOT;
const fs::path bad_calls = root / "tests/compile/bad_calls.cu";
const fs::path bad_typed_calls = root / "tests/compile/bad_typed_calls.cu";

shell_result run_compiler(const char* compiler, const std::string& flags, const fs::path& source) {
  return run_shell(
      quote_path(compiler) + " -std=c++17 -I" + quote_path((root / "include").c_str()) + " -I" +
      quote_path((root / "device").c_str()) + " " + flags + " " + quote_path(source.c_str()));
}

shell_result check_with_cxx(const std::string& flags, const fs::path& source) {
  return run_compiler(
      CXX_PATH, "-Wall -Wextra -Wpedantic -Wundef -Werror -fsyntax-only -x c++ " + flags, source);
}

// Searches only after "error" on each line, because the source lines that the compiler echoes
// contain `fragment` even if the diagnostic does not.
bool has_error(const shell_result& result, const std::string& fragment) {
  std::istringstream lines(result.err);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t error = line.find("error");
    if (error != std::string::npos && line.find(fragment, error) != std::string::npos) {
      return result.status != 0;
    }
  }
  return false;
}

template <class Compile>
void check_cases(Compile compile_with, const fs::path& file) {
  const std::string source = read_file(file);
  const std::regex case_pattern(R"(CASE == (\d+)  // (.*))");
  int case_count = 0;
  for (std::sregex_iterator match(source.begin(), source.end(), case_pattern), end; match != end;
       ++match) {
    const shell_result result = compile_with("-DCASE=" + match->str(1), file);
    CHECK_MESSAGE(has_error(result, match->str(2)), result.err);
    ++case_count;
  }
  CHECK(case_count == 18);
  const shell_result valid_result = compile_with("-DVALID", file);
  CHECK_MESSAGE(valid_result.status == 0, valid_result.err);
}

template <class Compile>
void check_bad_calls(Compile compile_with) {
  check_cases(compile_with, bad_calls);
  check_cases(compile_with, bad_typed_calls);
  CHECK(has_error(compile_with("-DCASE=1 -DGRIDLOG_MIN_LEVEL=off", bad_typed_calls), "needs more"));
  CHECK(has_error(compile_with("-DVALID -DGRIDLOG_MIN_LEVEL=3", bad_typed_calls), "must be trace"));
}

}  // namespace

TEST_CASE("an invalid call is a compile error with a specific message") {
  check_bad_calls(check_with_cxx);
  CHECK(has_error(check_with_cxx("-DCASE=3 -DGRIDLOG_DISABLE", bad_calls), "need an integer"));
}

TEST_CASE("each public header is self-contained") {
  int header_count = 0;
  for (const auto& entry : fs::directory_iterator(root / "include/gridlog")) {
    if (!entry.is_regular_file()) continue;
    const shell_result result =
        check_with_cxx(SPDLOG_FLAGS " -include " + quote_path(entry.path().c_str()), "/dev/null");
    CHECK_MESSAGE(result.status == 0, result.err);
    ++header_count;
  }
  CHECK(header_count > 5);
}

#ifdef NVCC_PATH
namespace {

const fs::path codegen_source = root / "tests/compile/codegen.cu";
const std::string drop_in_flag = "--pre-include=gridlog/printf.cuh";

std::string get_kernel_ptx(const std::string& flags) {
  const shell_result result =
      run_compiler(NVCC_PATH, "-ptx -o /dev/stdout " + flags, codegen_source);
  REQUIRE_MESSAGE(result.status == 0, result.err);
  return result.out.substr(result.out.find(".entry"));
}

shell_result assemble_kernels(const std::string& flags) {
  shell_result result =
      run_compiler(NVCC_PATH, "-cubin -o /dev/null -Xptxas -v " + flags, codegen_source);
  REQUIRE_MESSAGE(result.status == 0, result.err);
  return result;
}

int get_register_count(const shell_result& assembled) {
  std::smatch match;
  REQUIRE(std::regex_search(assembled.err, match, std::regex(R"(Used (\d+) registers)")));
  return std::stoi(match[1]);
}

}  // namespace

TEST_CASE("the headers are clean under -Wundef in both of nvcc's passes") {
  // CUDA's headers are not -Wundef clean, so they are marked as system headers, as CMake does.
  const std::string flags =
      "-isystem " + quote_path(CUDA_INCLUDE_PATH) + " -Xcompiler=-Wundef,-Werror ";
  const shell_result result = run_compiler(NVCC_PATH, flags + "-c -o /dev/null " + drop_in_flag,
                                           root / "samples/greet/greet.cu");
  CHECK_MESSAGE(result.status == 0, result.err);
}

TEST_CASE("nvcc reports the same errors for invalid calls as the C++ compiler") {
  const auto compile_with = [](const std::string& flags, const fs::path& file = bad_calls) {
    return run_compiler(NVCC_PATH, "-ptx -o /dev/null -Werror=all-warnings " + flags, file);
  };
  check_bad_calls(compile_with);
  CHECK(compile_with("-DVARIABLE_FORMAT").stderr_contains("needs_a_constant_format"));
  CHECK(has_error(compile_with("-DGROUPS_FIRST"), "before <cooperative_groups.h>"));
  CHECK(compile_with("-DGROUPS_FIRST -DGRIDLOG_TRACK_BARRIERS=0").status == 0);
}

TEST_CASE("a logging call is inlined, and adds no stack frame, shared memory or barrier") {
  for (const std::string architecture : {"-arch=sm_75", "-arch=sm_80", "-arch=sm_90"}) {
    CAPTURE(architecture);
    const std::string ptx = get_kernel_ptx(architecture);
    for (const char* forbidden : {"call.uni", ".local .", ".shared"}) {
      CHECK_MESSAGE(ptx.find(forbidden) == std::string::npos, forbidden);
    }
    CHECK(ptx.find("bar.sync") == ptx.rfind("bar.sync"));
    CHECK(assemble_kernels(architecture).stderr_contains(" 0 bytes stack frame"));
  }
}

TEST_CASE("logging calls fit in 32 registers, and under -G allow a block of 1,024 threads") {
  CHECK(assemble_kernels("-arch=sm_90 -maxrregcount=32").stderr_contains(" 0 bytes spill stores"));
  if (NVCC_MAJOR >= 13) CHECK(get_register_count(assemble_kernels("-arch=sm_90 -G")) <= 64);
}

TEST_CASE("a wgmma loop stays pipelined with gridlog, but not with CUDA's printf") {
  const std::string hopper = "-gencode=arch=compute_90a,code=sm_90a";
  CHECK(assemble_kernels(hopper + " -DWITH_PRINTF").stderr_contains("C7510"));
  const shell_result with_gridlog = assemble_kernels(hopper);
  CHECK(with_gridlog.stderr_contains("run_wgmma_loop"));
  CHECK_MESSAGE(!with_gridlog.stderr_contains("serialized"), with_gridlog.err);
}

TEST_CASE("the drop-in compiles every use of printf, and emits no vprintf call") {
  const shell_result result =
      run_compiler(NVCC_PATH, drop_in_flag + " -Werror=all-warnings -ptx -o /dev/stdout",
                   root / "tests/compile/unchanged.cu");
  REQUIRE_MESSAGE(result.status == 0, result.err);
  CHECK(result.out.find("print_every_form") != std::string::npos);
  CHECK(result.out.find("vprintf") == std::string::npos);
  CHECK(has_error(
      run_compiler(NVCC_PATH, drop_in_flag + " -ptx -o /dev/null -std=c++14", codegen_source),
      "needs C++17"));
}

TEST_CASE("printf under the drop-in meets the same code generation limits as the macro") {
  const std::string flags = drop_in_flag + " -DWITH_PRINTF ";
  const shell_result hopper = assemble_kernels(flags + "-gencode=arch=compute_90a,code=sm_90a");
  CHECK_MESSAGE(!hopper.stderr_contains("serialized"), hopper.err);
  CHECK(get_kernel_ptx(flags).find("call.uni") == std::string::npos);
  CHECK(assemble_kernels(flags + "-arch=sm_90").stderr_contains(" 0 bytes stack frame"));
  if (NVCC_MAJOR >= 13) CHECK(get_register_count(assemble_kernels(flags + "-arch=sm_90 -G")) <= 64);
  CHECK(get_kernel_ptx(flags + "-DGRIDLOG_DISABLE") == get_kernel_ptx("-DWITH_PRINTF"));
}

TEST_CASE("GRIDLOG_DISABLE generates the same PTX as a build without gridlog") {
  CHECK(get_kernel_ptx("-DGRIDLOG_DISABLE") == get_kernel_ptx("-DWITHOUT_GRIDLOG"));
}

TEST_CASE("NVRTC compiles the device headers without any standard header") {
  CHECK(compile_with_nvrtc(read_file(codegen_source)).find(" gridlog_ring[") != std::string::npos);
}
#else
TEST_CASE("the compile tests that require nvcc" * doctest::skip()) {}
#endif
