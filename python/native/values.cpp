// Records, and what they hold, as Python values.
#include <nanobind/stl/complex.h>

#include "analysis/arrays.hpp"
#include "native.hpp"

namespace gridlog::python {
namespace {

using detail::site_summary;
using any_tuple = nb::typed<nb::tuple, nb::any, nb::ellipsis>;

// Of a record, or of an argument that has parts.
template <class Holder>
any_tuple convert_parts(const Holder& holder) {
  nb::list values;
  for (std::size_t i = 0; i < holder.size(); ++i) values.append(convert_argument(holder[i]));
  return nb::tuple(values);
}

void bind_site(nb::module_& module) {
  using site = site_summary;
  nb::class_<site>(module, "Site", "A call in the source.")
      .def_prop_ro("format", [](const site& self) { return decode_text(self.format); })
      .def_prop_ro("file", [](const site& self) { return decode_text(self.file); })
      .def_ro("line", &site::line)
      .def_prop_ro("level", [](const site& self) { return detail::get_level_name(self.level); })
      .def_prop_ro(
          "names",
          [](const site& self) {
            std::vector<nb::str> names;
            names.reserve(self.names.size());
            for (const std::string& name : self.names) names.push_back(decode_text(name));
            return names;
          },
          "Of its arguments: a dump's own, or else value1, value2 and so on.")
      .def("__hash__", [](const site& self) { return self.id; })
      .def("__eq__",
           [](const site& self, nb::handle other) {
             return nb::isinstance<site>(other) && nb::cast<const site&>(other).id == self.id;
           })
      .def("__repr__", [](const site& self) {
        return nb::str("<Site {}:{} {!r}>")
            .format(decode_text(self.file), self.line, decode_text(self.format));
      });
}

void bind_record(nb::module_& module) {
  nb::class_<record>(module, "Record", "One call by one thread.")
      .def_prop_ro("device", &record::device)
      .def_prop_ro("launch", &record::launch)
      .def_prop_ro("block", &record::block)
      .def_prop_ro("thread", &record::thread)
      .def_prop_ro("sequence", &record::sequence)
      .def_prop_ro("site", &detail::summarize_site)
      .def_prop_ro("args", &convert_parts<record>)
      .def_prop_ro("key", [](const record& self) { return nb::int_(convert_argument(self.key())); })
      .def_prop_ro("text", [](const record& self) { return decode_text(self.text()); })
      .def_prop_ro(
          "message", [](const record& self) { return decode_text(self.message()); },
          "The text without a typed line's prefix and newline.")
      .def("__repr__", [](const record& self) {
        return nb::str("<Record launch {} block {} thread {}: {!r}>")
            .format(self.launch(), self.block(), self.thread(), decode_text(self.message()));
      });
}

}  // namespace

nb::str decode_text(std::string_view text, Py_ssize_t* consumed_bytes) {
  PyObject* const decoded = PyUnicode_DecodeUTF8Stateful(
      text.data(), static_cast<Py_ssize_t>(text.size()), "backslashreplace", consumed_bytes);
  if (decoded == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(decoded);
}

nb::object convert_argument(const argument& logged) {
  using type_tag = argument_type;
  const type_tag type = logged.type();
  if (type != type_tag::pointer && logged.is_null()) return nb::none();
  if (type == type_tag::uint64 || type == type_tag::pointer) return nb::int_(logged.as_uint());
  if (detail::is_integer(type)) return nb::int_(logged.as_int());
  if (detail::is_floating(type)) return nb::float_(logged.as_double());
  if (detail::is_128_bit(type)) return nb::int_(decode_text(logged.text()));
  if (type == type_tag::boolean) return nb::bool_(logged.as_int() != 0);
  if (type == type_tag::string) return decode_text(logged.as_string());
  if (type == type_tag::complex && detail::is_floating(logged[0].type())) {
    return nb::cast(std::complex(logged[0].as_double(), logged[1].as_double()));
  }
  if (detail::is_composite(type)) return convert_parts(logged);
  return decode_text(logged.text());
}

void bind_values(nb::module_& module) {
  bind_site(module);
  bind_record(module);
}

}  // namespace gridlog::python
