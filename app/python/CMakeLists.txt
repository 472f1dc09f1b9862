find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)
find_package(nlohmann_json REQUIRED)

# The program's JSON, which the diagnosing functions return.
file(GLOB shared CONFIGURE_DEPENDS ../json/*.cpp)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(_core NB_SUPPRESS_WARNINGS ${sources} ${shared})
target_compile_options(nanobind-static PRIVATE -w)
target_include_directories(_core PRIVATE ..)
target_compile_definitions(_core PRIVATE HALFPIXEL_VERSION="${PROJECT_VERSION}")
target_link_libraries(_core PRIVATE halfpixel_io nlohmann_json::nlohmann_json)
# The module exports only its entry point, so that nothing clashes with another wheel's symbols.
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
# Highway and the codecs are found again at run time, even in a conda environment or a private prefix.
set_target_properties(_core PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS _core LIBRARY DESTINATION halfpixel COMPONENT python EXCLUDE_FROM_ALL)

# With PYTHONPATH=build/python, the package runs from the build tree.
set(package ${PROJECT_BINARY_DIR}/python/halfpixel)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS halfpixel/*.py)
foreach(module ${modules})
  cmake_path(GET module FILENAME name)
  file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC)
endforeach()
