# The instrumented builds of scripts/test-sanitizers and scripts/fuzz. Optimising doubles the
# time to compile them, so only the library is optimised.
add_compile_options(-fsanitize=address,undefined -gline-tables-only -fno-omit-frame-pointer)
add_compile_options(-fsanitize-address-use-after-return=never)
add_compile_options(-fsanitize-ignorelist=${CMAKE_CURRENT_LIST_DIR}/unsanitized.txt)
add_compile_options(-Wno-deprecated-declarations)  # Raised inside libstdc++ 12.
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_link_options(-fsanitize=address,undefined)

include(CheckCXXSourceRuns)
check_cxx_source_runs("int main() { return !__builtin_cpu_supports(\"avx512vbmi\"); }" HAS_AVX512)
if(NOT HAS_AVX512)
  add_compile_definitions(HWY_BROKEN_TARGETS=HWY_AVX3)
endif()

function(tune_instrumented_targets)
  get_property(layers GLOBAL PROPERTY halfpixel_layers)
  foreach(layer ${layers})
    if(NOT layer MATCHES "_(io|models|onnx)$")
      target_compile_options(${layer} PRIVATE -O1)
    endif()
  endforeach()

  # The linker keeps the first copy of an inline function, such as vector's operator[]. With the
  # unoptimised ones, the library's loops take twice as long.
  set_property(TARGET halfpixel PROPERTY INTERFACE_LINK_OPTIONS
    "LINKER:--whole-archive,$<TARGET_FILE:halfpixel>,--no-whole-archive")

  if(HALFPIXEL_FUZZ)
    # The fuzzer follows branches everywhere but in the kernels, which it would only slow down.
    foreach(target ${layers} halfpixel_app)
      target_compile_options(${target} PRIVATE -fsanitize=fuzzer-no-link)
    endforeach()
    get_property(kernels GLOBAL PROPERTY halfpixel_vector_sources)
    set_property(SOURCE ${kernels} TARGET_DIRECTORY halfpixel APPEND PROPERTY COMPILE_OPTIONS
      -fno-sanitize=fuzzer-no-link)
  endif()
endfunction()
cmake_language(DEFER CALL tune_instrumented_targets)
