#pragma once

#include <nanobind/nanobind.h>

namespace halfpixel::python {

/// Adds diff, identify, probes, translate, audit and frameworks. They return the program's JSON as
/// text.
void define_analysis(nanobind::module_& module);

}  // namespace halfpixel::python
