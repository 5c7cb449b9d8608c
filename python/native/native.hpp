// What the files of the extension share. The package's classes are built on it.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <gridlog/capture.hpp>

#include "gil.hpp"

namespace gridlog::python {

namespace nb = nanobind;

// A byte that is not UTF-8 becomes an escape, as in \xff. With `consumed_bytes`, an
// incomplete character at the end is omitted, and the number of bytes before it is stored there.
nb::str decode_text(std::string_view text, Py_ssize_t* consumed_bytes = nullptr);

nb::object convert_argument(const argument& logged);

// Throws what a signal's handler raises, such as KeyboardInterrupt.
inline void check_signals() {
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

void bind_arrays(nb::module_& module);
void bind_capture(nb::module_& module);
void bind_recorder(nb::module_& module);
void bind_values(nb::module_& module);

}  // namespace gridlog::python
