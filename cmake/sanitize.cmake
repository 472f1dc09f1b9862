# The instrumented builds of scripts/test-sanitizers and scripts/fuzz. Optimising doubles the
# time to compile them, so only the library is optimised, and common headers are precompiled.
add_compile_options(-fsanitize=address,undefined -gline-tables-only -fno-omit-frame-pointer)
add_compile_options(-fsanitize-address-use-after-return=never)
add_compile_options(-Wno-deprecated-declarations)  # Raised inside libstdc++ 12.
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_link_options(-fsanitize=address,undefined)

include(CheckCXXSourceRuns)
check_cxx_source_runs("int main() { return !__builtin_cpu_supports(\"avx512vbmi\"); }" HAS_AVX512)
if(NOT HAS_AVX512)
  add_compile_definitions(HWY_BROKEN_TARGETS=HWY_AVX3)
endif()

function(tune_instrumented_targets)
  set(common <algorithm> <array> <cmath> <functional> <map> <memory> <optional> <span> <sstream>
    <string> <variant> <vector>)
  get_property(layers GLOBAL PROPERTY halfpixel_layers)
  foreach(layer ${layers})
    target_precompile_headers(${layer} PRIVATE ${common})
    if(NOT layer MATCHES "_(io|models)$")
      target_compile_options(${layer} PRIVATE -O1)
    endif()
  endforeach()
  target_precompile_headers(halfpixel_app PRIVATE ${common} <filesystem> <fstream> <nlohmann/json.hpp>)

  get_property(kernels GLOBAL PROPERTY halfpixel_vector_sources)
  set_property(SOURCE ${kernels} TARGET_DIRECTORY halfpixel PROPERTY SKIP_PRECOMPILE_HEADERS ON)

  if(HALFPIXEL_FUZZ)
    # The fuzzer follows branches everywhere but in the kernels, which it would only slow down.
    foreach(target ${layers} halfpixel_app)
      target_compile_options(${target} PRIVATE -fsanitize=fuzzer-no-link)
    endforeach()
    set_property(SOURCE ${kernels} TARGET_DIRECTORY halfpixel APPEND PROPERTY COMPILE_OPTIONS
      -fno-sanitize=fuzzer-no-link)
  endif()
endfunction()
cmake_language(DEFER CALL tune_instrumented_targets)
