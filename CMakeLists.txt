cmake_minimum_required(VERSION 3.22)
project(halfpixel VERSION 0.1.0 LANGUAGES CXX)

option(HALFPIXEL_APP "Build the program, which needs the codecs" ${PROJECT_IS_TOP_LEVEL})
option(HALFPIXEL_OPENCV "Let the program's compare run a real OpenCV" ON)
option(HALFPIXEL_MODELS "Without the program too, build halfpixel::models; needs nlohmann_json" OFF)
option(HALFPIXEL_FILES "Without the program too, build halfpixel::files; needs the codecs" OFF)
option(HALFPIXEL_ONNX "Without the program too, build halfpixel::onnx; needs protobuf and FlatBuffers too" OFF)
option(HALFPIXEL_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(HALFPIXEL_INSTALL "Add the rules for installing and packaging" ${PROJECT_IS_TOP_LEVEL})
option(HALFPIXEL_PYTHON "Build the Python module, which needs nanobind and the codecs" OFF)
option(HALFPIXEL_SANITIZE "Build with sanitizers; needs Clang" OFF)
option(HALFPIXEL_FUZZ "With HALFPIXEL_SANITIZE, add the fuzzer" OFF)
option(HALFPIXEL_WERROR "Make compiler warnings errors" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)

# Most of a file's time goes to templates that its neighbours instantiate too, so each target
# compiles as one unit. -DCMAKE_UNITY_BUILD=OFF makes a rebuild after one edit quicker.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

# Exact results need every float operation rounded as written, so no contraction into fma.
# Only the kernels gain from -O3; -O2 builds the rest much sooner.
add_compile_options(
  -ffp-contract=off -Wall -Wextra -Wshadow -Wno-missing-field-initializers
  $<$<CONFIG:Release>:-O2>
  $<$<BOOL:${HALFPIXEL_WERROR}>:-Werror>)

# For the targets that resize nothing themselves. GCC then takes a third less time, and diff,
# compare and identify about 5% more.
function(optimise_lightly)
  set(flags -O1 -fstrict-aliasing -fipa-sra -ftree-vectorize -fvect-cost-model=very-cheap)
  foreach(target ${ARGN})
    target_compile_options(${target} PRIVATE
      "$<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU>>:${flags}>")
  endforeach()
endfunction()

if(HALFPIXEL_SANITIZE)
  include(cmake/sanitize.cmake)
endif()

add_subdirectory(lib)
if(HALFPIXEL_APP)
  add_subdirectory(app)
endif()
if(HALFPIXEL_PYTHON)
  add_subdirectory(app/python)
endif()
if(PROJECT_IS_TOP_LEVEL AND HALFPIXEL_APP)
  add_subdirectory(scripts/benchmarks EXCLUDE_FROM_ALL)
endif()
if(HALFPIXEL_INSTALL)
  include(cmake/install.cmake)
endif()
if(HALFPIXEL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
