#pragma once

#include <nanobind/nanobind.h>

namespace halfpixel::python {

/// Adds export, which returns the program's JSON as text.
void define_export(nanobind::module_& module);

}  // namespace halfpixel::python
