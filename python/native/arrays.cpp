#include "analysis/arrays.hpp"

#include <nanobind/ndarray.h>

#include <unordered_map>

#include "native.hpp"

namespace gridlog::python {
namespace {

using detail::site_index;
using named_arrays = nb::typed<nb::dict, nb::str, nb::any>;

// Puts each array in `arrays`, under its name.
detail::array_allocator make_numpy_allocator(nb::dict& arrays) {
  return
      [&arrays, empty = nb::object(nb::module_::import_("numpy").attr("empty"))](
          std::string_view name, std::string_view type_code, std::span<const std::size_t> shape) {
        const nb::object array = empty(std::vector(shape.begin(), shape.end()), type_code);
        arrays[decode_text(name)] = array;
        return nb::cast<nb::ndarray<>>(array, false).data();
      };
}

// Most columns of strings hold a few literals, so equal ones are one object.
class string_cache {
 public:
  nb::object convert_argument(const argument& logged) {
    constexpr std::size_t max_size = 256;
    if (logged.type() != argument_type::string || logged.is_null() || cache_.size() == max_size) {
      return python::convert_argument(logged);
    }
    nb::object& cached = cache_[logged.as_string()];
    if (!cached) cached = python::convert_argument(logged);
    return cached;
  }

 private:
  std::unordered_map<std::string_view, nb::object> cache_;
};

nb::any make_column(const site_index& index, std::size_t site, unsigned argument) {
  nb::dict arrays;
  if (index.fill_argument(site, argument, make_numpy_allocator(arrays)))
    return nb::borrow<nb::any>(arrays[""]);
  nb::list values;
  string_cache strings;
  for (std::size_t row = 0; row < index.get_row_count(site); ++row) {
    values.append(strings.convert_argument(index.get_record(site, row)[argument]));
  }
  return nb::borrow<nb::any>(
      nb::module_::import_("numpy").attr("fromiter")(values, "O", values.size()));
}

named_arrays make_coordinate_arrays(const site_index& index, std::size_t site) {
  nb::dict arrays;
  index.fill_coordinates(site, make_numpy_allocator(arrays));
  return arrays;
}

std::vector<named_arrays> make_tiles(const capture& records) {
  std::vector<named_arrays> result;
  nb::dict arrays;
  detail::fill_tiles(records, make_numpy_allocator(arrays),
                     [&](const detail::tile_summary& summary) {
                       arrays["name"] = decode_text(summary.name);
                       arrays["heading"] = decode_text(summary.heading);
                       arrays["origin"] = nb::make_tuple(summary.first_row, summary.first_column);
                       result.emplace_back(std::exchange(arrays, nb::dict()));
                     });
  return result;
}

}  // namespace

void bind_arrays(nb::module_& module) {
  nb::class_<site_index>(module, "SiteIndex")
      .def(nb::init<const capture&>(), nb::keep_alive<1, 2>(), without_gil())
      .def("sites",
           [](const site_index& self) {
             std::vector<detail::site_summary> result;
             result.reserve(self.get_site_count());
             for (std::size_t i = 0; i < self.get_site_count(); ++i)
               result.push_back(detail::summarize_site(self.get_record(i, 0)));
             return result;
           })
      .def("column", make_column)
      .def("places", make_coordinate_arrays);
  module.def("tiles", make_tiles, nb::call_guard<forwarded_messages>());
}

}  // namespace gridlog::python
