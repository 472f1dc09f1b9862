#pragma once

#include <nanobind/nanobind.h>

namespace halfpixel::python {

/// What _pictures.py needs to know of a request, and to change in it; and a file's header.
void define_pictures(nanobind::module_& module);

}  // namespace halfpixel::python
