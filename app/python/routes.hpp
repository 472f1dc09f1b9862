#pragma once

#include <nanobind/nanobind.h>

namespace halfpixel::python {

/// `route`, and the class that _route.py wraps.
void define_routes(nanobind::module_& module);

}  // namespace halfpixel::python
