#include <gridlog/error.hpp>

#include "backend/cuda/recorder_calls.hpp"
#include "output.hpp"

namespace gridlog::python {
namespace {

void translate_exception(const std::exception_ptr& thrown, void* /*unused*/) {
  const auto set_python_error = [](const char* name, const error& failure) {
    const nb::object type = nb::module_::import_("gridlog._errors").attr(name);
    PyErr_SetObject(type.ptr(), decode_text(failure.what()).ptr());
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const option_error& failure) {
    set_python_error("OptionError", failure);
  } catch (const cuda_error& failure) {
    set_python_error("CudaError", failure);
  } catch (const file_error& failure) {
    set_python_error("FileError", failure);
  } catch (const error& failure) {
    set_python_error("Error", failure);
  }
}

}  // namespace

NB_MODULE(_native, module) {  // NOLINT(performance-unnecessary-value-param): nanobind's signature
  nb::set_leak_warnings(false);  // a recorder outlives the interpreter if its kernel does
  nb::register_exception_translator(translate_exception);
  module.attr("version") = GRIDLOG_VERSION;
  module.attr("library") = GRIDLOG_LIBRARY;
  module.attr("hook_flags") = GRIDLOG_HOOK_FLAGS;
  nb::class_<output>(module, "Output").def(nb::init<nb::object, bool>());
  bind_values(module);
  bind_capture(module);
  bind_arrays(module);
  bind_recorder(module);

  detail::mark_captures();  // PyTorch replays a graph in its own library
}

}  // namespace gridlog::python
