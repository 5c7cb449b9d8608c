#include <nanobind/stl/filesystem.h>

#include <gridlog/compare.hpp>

#include "output.hpp"

namespace gridlog::python {
namespace {

// The capture outlives it, and it outlives each record that it gives.
struct record_iterator {
  capture::iterator next;
  capture::iterator end;
};

void bind_report(nb::module_& module) {
  nb::class_<report>(module, "Report", "What became of the records since the last dump or drain.")
      .def_ro("records", &report::records)
      .def_ro("dropped", &report::dropped)
      .def_ro("over_limit", &report::over_limit)
      .def_ro("damaged", &report::damaged)
      .def_ro("cut_strings", &report::cut_strings)
      .def_ro("at_least", &report::at_least)
      .def_ro("incomplete", &report::incomplete)
      .def_prop_ro("fault", [](const report& self) { return decode_text(self.fault); })
      .def_prop_ro("lost", &report::lost)
      .def_prop_ro("ok", &report::ok)
      .def("__bool__", &report::ok)
      .def("__repr__", [](const report& self) {
        return nb::str("<Report records={} lost={} ok={} fault={!r}>")
            .format(self.records, self.lost(), self.ok(), decode_text(self.fault));
      });
}

void bind_comparison(nb::module_& module) {
  const auto text = [](const comparison& self) { return decode_text(self.text); };
  nb::class_<comparison>(module, "Comparison", "How two captures differ.")
      .def_ro("compared", &comparison::compared)
      .def_ro("different", &comparison::different)
      .def_ro("missing", &comparison::missing)
      .def_ro("extra", &comparison::extra)
      .def_ro("whole", &comparison::whole)
      .def_prop_ro("same", &comparison::same)
      .def_prop_ro("differs", &comparison::differs)
      .def_prop_ro("text", text)
      .def("__repr__", text)
      .def("__bool__", [](const comparison& /*any*/) -> bool {
        throw nb::type_error("a comparison is neither true nor false; use .same or .differs");
      });
}

}  // namespace

void bind_capture(nb::module_& module) {
  bind_report(module);
  bind_comparison(module);
  nb::class_<record_iterator>(module, "RecordIterator")
      .def(
          "__iter__", [](record_iterator& self) -> record_iterator& { return self; },
          nb::rv_policy::reference)
      .def(
          "__next__",
          [](record_iterator& self) {
            if (self.next == self.end) throw nb::stop_iteration();
            return *self.next++;
          },
          nb::keep_alive<0, 1>());
  nb::class_<capture>(module, "Capture")
      .def("size", &capture::size)
      .def("report", &capture::report, nb::rv_policy::copy)
      .def(
          "records", [](const capture& self) { return record_iterator{self.begin(), self.end()}; },
          nb::keep_alive<0, 1>(), without_gil())
      .def("text",
           [](const capture& self) {
             std::string text;
             {
               const gil_released released;
               text = self.text();
             }
             return decode_text(text);
           })
      .def(
          "write",
          [](const capture& self, output& out) {
            out.call_with_sink([&](const sink& target) { self.write(target); });
          },
          without_gil())
      .def(
          "save",
          [](const capture& self, const std::filesystem::path& path) { self.save(path.native()); },
          nb::sig("def save(self, path: str | os.PathLike[str], /) -> None"), without_gil())
      .def(
          "compare",
          [](const capture& self, const capture& other, double absolute, double relative,
             std::uint64_t ulps, bool pointers, bool by_key) {
            return compare(self, other, {absolute, relative, ulps, pointers, by_key});
          },
          without_gil());
  module.def(
      "load", [](const std::filesystem::path& path) { return load(path.native()); },
      nb::sig("def load(path: str | os.PathLike[str], /) -> Capture"), without_gil());
}

}  // namespace gridlog::python
