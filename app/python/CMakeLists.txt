find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module
  ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)
find_package(nlohmann_json REQUIRED)

# The program's JSON, which the diagnosing functions return, and its pairing of files.
file(GLOB shared CONFIGURE_DEPENDS ../json/*.cpp ../pairs/*.cpp ../files/names.cpp ../files/walk.cpp)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
# A wheel that Python 3.12 or later builds has the stable ABI, and serves all of those.
nanobind_add_module(_core STABLE_ABI NB_SUPPRESS_WARNINGS ${sources} ${shared})
foreach(library nanobind-static nanobind-static-abi3)
  if(TARGET ${library})
    target_compile_options(${library} PRIVATE -w)
  endif()
endforeach()
target_include_directories(_core PRIVATE ..)
target_compile_definitions(_core PRIVATE HALFPIXEL_VERSION="${PROJECT_VERSION}")
target_link_libraries(_core PRIVATE halfpixel_onnx halfpixel_io nlohmann_json::nlohmann_json)
# Keeps the library's symbols from clashing with another wheel's.
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
# Highway and the codecs are found again at run time, even in a conda environment or a private prefix.
set_target_properties(_core PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS _core LIBRARY DESTINATION halfpixel COMPONENT python EXCLUDE_FROM_ALL)
if(HALFPIXEL_APP)
  # For scripts/wheel, which moves it once auditwheel has seen what it links.
  install(TARGETS halfpixel_program RUNTIME DESTINATION halfpixel COMPONENT python EXCLUDE_FROM_ALL)
endif()

# With PYTHONPATH=build/python, the package runs from the build tree.
set(package ${PROJECT_BINARY_DIR}/python/halfpixel)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS halfpixel/*.py)
foreach(module ${modules})
  cmake_path(GET module FILENAME name)
  file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC)
endforeach()
