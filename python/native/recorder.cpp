#include <nanobind/stl/map.h>

#include <bit>
#include <future>
#include <optional>
#include <thread>

#include "backend/cuda/recorder_calls.hpp"
#include "output.hpp"
#include "session/recorder_impl.hpp"

namespace gridlog::python {
namespace {

using namespace std::chrono_literals;
using detail::recorder_impl;

constexpr std::chrono::duration<double> interrupt_timeout = 300ms;

thread_local bool is_interrupt_thread = false;

// An extension that waits for its kernel often keeps the GIL.
bool can_acquire_gil() {
  std::packaged_task<void()> probe([] { run_with_gil([] {}); });
  const std::future<void> probed = probe.get_future();
  std::thread(std::move(probe)).detach();
  return probed.wait_for(1s) == std::future_status::ready;
}

// The main thread may be stuck in another library's wait, where Python never sees the signal.
void handle_interrupt(recorder_impl& recorder, const nb::object& interrupt_callback) noexcept {
  is_interrupt_thread = true;
  try {
    if (recorder.synchronize([] {}, interrupt_timeout)) return;
    if (!can_acquire_gil()) return recorder.dump_collected(stdout);
    run_with_gil([&] {
      try {
        interrupt_callback();
      } catch (nb::python_error& failure) {
        failure.discard_as_unraisable(interrupt_callback);
      }
    });
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "gridlog: error: %s\n", failure.what());
  }
}

// Its callback is dropped only under the GIL.
struct recorder {
  recorder(const std::map<std::string, nb::bytes>& settings, nb::object callback)
      : interrupt_callback(std::move(callback)) {
    std::map<std::string, std::string> text_settings;
    for (const auto& [field, text] : settings)
      text_settings[field].assign(text.c_str(), text.size());
    const gil_released released;
    impl.emplace(options{}, text_settings,
                 [this](recorder_impl& self) { handle_interrupt(self, interrupt_callback); });
  }

  nb::object interrupt_callback;
  std::optional<recorder_impl> impl;
};

bool synchronize(recorder& self, double seconds) {
  return self.impl->synchronize([] { run_with_gil(check_signals); },
                                std::chrono::duration<double>(seconds));
}

template <auto Method>
auto call_method(recorder& self) {
  return (*self.impl.*Method)();
}

report dump(recorder& self, output& out) {
  report result;
  out.call_with_sink([&](const sink& target) { result = self.impl->dump(target); });
  return result;
}

void dump_collected(recorder& self, output& out) {
  out.call_with_sink([&](const sink& target) { self.impl->dump_collected(target); });
}

template <auto Call, class Handle, class... Rest>
void call_with_handle(recorder& self, std::uintptr_t handle, Rest... rest) {
  self.impl->require_open();
  Call(std::bit_cast<Handle*>(handle), rest...);
}

}  // namespace

void bind_recorder(nb::module_& module) {
  module.attr("view_symbol") = detail::view_symbol;
  module.attr("interrupt_timeout") = interrupt_timeout.count();
  module.def("is_interrupt_thread", [] { return is_interrupt_thread; });
  nb::class_<recorder>(module, "Recorder")
      .def(nb::init<const std::map<std::string, nb::bytes>&, nb::object>())
      .def("wait", synchronize, without_gil())
      .def("dump", dump, without_gil())
      .def("dump_collected", dump_collected, without_gil())
      .def("drain", call_method<&recorder_impl::drain>, without_gil())
      .def("snapshot", call_method<&recorder_impl::snapshot>, without_gil())
      .def("check_failed", call_method<&recorder_impl::check_failed>, without_gil())
      .def("close", call_method<&recorder_impl::close>, without_gil())
      .def("abandon", call_method<&recorder_impl::abandon>, without_gil())
      .def("attach_module", call_with_handle<detail::attach_module, CUmod_st>, without_gil())
      .def("attach_library", call_with_handle<detail::attach_library, CUlib_st>, without_gil())
      .def("attach_view", call_with_handle<detail::attach_view, void, std::size_t>, without_gil())
      .def("mark", call_with_handle<detail::queue_mark, CUstream_st, std::string_view>,
           without_gil());
}

}  // namespace gridlog::python
