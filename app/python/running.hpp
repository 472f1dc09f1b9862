#pragma once

#include <nanobind/nanobind.h>

namespace halfpixel::python {

/// `run`, `batch` and `mapping`, each on arrays and files alike.
void define_running(nanobind::module_& module);

}  // namespace halfpixel::python
