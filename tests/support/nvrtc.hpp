#pragma once

#include <doctest/doctest.h>
#include <nvrtc.h>

#include <string>

// Returns the PTX for `source`. The include path contains only gridlog's headers.
inline std::string compile_with_nvrtc(const std::string& source) {
  nvrtcProgram program = nullptr;
  REQUIRE(nvrtcCreateProgram(&program, source.c_str(), "kernel.cu", 0, nullptr, nullptr) ==
          NVRTC_SUCCESS);
  const char* const flags[] = {"-std=c++17", "-I" SOURCE_ROOT "/include",
                               "-I" SOURCE_ROOT "/device"};
  const nvrtcResult status = nvrtcCompileProgram(program, 3, flags);
  const auto read_text = [&](auto get_size, auto get_text) {
    std::size_t size = 0;
    get_size(program, &size);
    std::string text(size, '\0');
    get_text(program, text.data());
    return text;
  };
  REQUIRE_MESSAGE(status == NVRTC_SUCCESS, read_text(nvrtcGetProgramLogSize, nvrtcGetProgramLog));
  std::string ptx = read_text(nvrtcGetPTXSize, nvrtcGetPTX);
  nvrtcDestroyProgram(&program);
  return ptx;
}
