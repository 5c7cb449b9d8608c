// The macros for kernels and, outside NVRTC, the host API.
#pragma once

#include <gridlog/detail/typed_macros.hpp>
#include <gridlog/device/arguments/typed_argument.hpp>
#include <gridlog/device/writer/typed_site.hpp>
#include <gridlog/device/writer/writer.hpp>

#ifndef __CUDACC_RTC__
#include <gridlog/detail/host_print.hpp>
#include <gridlog/recorder.hpp>
#endif

#if !defined(GRIDLOG_DISABLE) && (defined(__CUDACC__) || defined(GRIDLOG_DETAIL_CPU_KERNELS))
#include <gridlog/detail/kernel_support.cuh>
#endif

namespace gridlog::detail {  // NOLINT(modernize-concat-nested-namespaces): that is C++20
// These have one definition per kind of translation unit, and one program may link all of them.
#if defined(GRIDLOG_DISABLE)
inline namespace disabled {
#elif defined(GRIDLOG_DETAIL_CPU_KERNELS)
inline namespace with_cpu_kernels {
#else
inline namespace enabled {
#endif

template <class Call, class... Arguments>
GRIDLOG_DETAIL_HOST_DEVICE void print(Call /*unused*/, const char* /*format*/,
                                      [[maybe_unused]] Arguments... arguments) {
  using site = call_site<Call, Arguments...>;
  if constexpr (site::is_valid) {
    [[maybe_unused]] const typename make_index_sequence<sizeof...(Arguments)>::type
        argument_indices{};
#if defined(GRIDLOG_DISABLE)
#elif defined(__CUDA_ARCH__)
    write_call<call_hardware, site>(argument_indices, arguments...);
#elif defined(GRIDLOG_DETAIL_CPU_KERNELS)
    if (cpu_hardware::is_in_kernel()) {
      write_call<call_hardware, site>(argument_indices, arguments...);
    } else {
      print_call<site>(argument_indices, arguments...);
    }
#else
    print_call<site>(argument_indices, arguments...);
#endif
  }
}

template <class Call, class... Fields>
GRIDLOG_DETAIL_HOST_DEVICE void log_fields([[maybe_unused]] Fields... fields) {
  using site = typed_site<Call, Fields...>;
  if constexpr (site::is_valid) {
#if defined(GRIDLOG_DISABLE)
#elif defined(__CUDA_ARCH__)
    write_typed<call_hardware, site>(fields...);
#elif defined(GRIDLOG_DETAIL_CPU_KERNELS)
    cpu_hardware::is_in_kernel() ? write_typed<call_hardware, site>(fields...)
                                 : print_typed<site>(fields...);
#else
    print_typed<site>(fields...);
#endif
  }
}

template <class... Parameters>
struct typed_caller {
  template <class Call>
  GRIDLOG_DETAIL_HOST_DEVICE static void log(Call /*unused*/, const char* /*format*/,
                                             Parameters... arguments) {
    log_fields<Call>(typed_field_factory<false>::make_typed_field(arguments)...);
  }

  template <class Call>
  GRIDLOG_DETAIL_HOST_DEVICE static auto make_object(Call /*unused*/, const char* /*format*/,
                                                     Parameters... arguments) {
    return object_field<Call, typename make_index_sequence<sizeof...(Parameters)>::type,
                        decltype(typed_field_factory<true>::make_typed_field(arguments))...>{
        {typed_field_factory<true>::make_typed_field(arguments)}...};
  }
};

// Only for `decltype`. A deduced parameter would either decay an array to a pointer, or take the
// address of a host constant, which a kernel may not do.
template <class... Arguments>
GRIDLOG_DETAIL_HOST_DEVICE typed_caller<parameter_type<Arguments>...> deduce_caller(
    const char* format, const Arguments&...);

}  // inline namespace
}  // namespace gridlog::detail

// GRIDLOG_PRINTF(format, arguments...) is printf with a constant format, checked at compile time.
// In a kernel it logs a record for the recorder; on the host it prints to stdout immediately.
// With GRIDLOG_DISABLE the format is still checked, and the arguments are not evaluated.
#ifdef GRIDLOG_DISABLE
#define GRIDLOG_PRINTF(...) \
  (false ? ::gridlog::detail::print(GRIDLOG_DETAIL_CALL(__VA_ARGS__, ), __VA_ARGS__) : void())
#else
#define GRIDLOG_PRINTF(...) \
  ::gridlog::detail::print(GRIDLOG_DETAIL_CALL(__VA_ARGS__, ), __VA_ARGS__)
#endif
