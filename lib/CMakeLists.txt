find_package(hwy REQUIRED)
find_package(OpenMP REQUIRED)
include(${PROJECT_SOURCE_DIR}/cmake/layers.cmake)

add_layer(core OBJECT)
add_layer(recipe OBJECT core)
add_layer(kernels OBJECT recipe)
add_layer(engine OBJECT kernels)
add_layer(pipeline OBJECT core)
add_layer(profiles OBJECT pipeline recipe)
add_layer(plan OBJECT profiles engine)
add_layer(analysis OBJECT plan)
optimise_lightly(halfpixel_pipeline halfpixel_analysis)
target_compile_options(halfpixel_analysis PRIVATE -fopenmp-simd)
target_link_libraries(halfpixel_core PRIVATE OpenMP::OpenMP_CXX)
target_link_libraries(halfpixel_kernels PRIVATE hwy::hwy)
# Without these, each floor and round in a table of taps is a call. They change no value.
foreach(layer recipe profiles)
  target_compile_options(halfpixel_${layer} PRIVATE -fno-trapping-math -fno-math-errno)
endforeach()

file(GLOB kernels CONFIGURE_DEPENDS kernels/vector/*.cpp)
if(CMAKE_UNITY_BUILD)
  # Highway includes a file again for each instruction set, so these need a unit of their own.
  list(FILTER kernels EXCLUDE REGEX "dispatch.cpp$")
  set_source_files_properties(${kernels} PROPERTIES HEADER_FILE_ONLY ON)
  list(TRANSFORM kernels REPLACE "(.+)" "#include \"\\1\"\n")
  list(JOIN kernels "" includes)
  set(kernels ${CMAKE_CURRENT_BINARY_DIR}/vector_kernels.cpp)
  configure_file(kernels/vector/unity.cpp.in ${kernels})
  target_sources(halfpixel_kernels PRIVATE ${kernels})
endif()
set_property(GLOBAL PROPERTY halfpixel_vector_sources ${kernels})
# They are vectorised by hand, and these two GCC passes add copies and spills to their loops.
# So does `const` on a local array of vectors, which GCC 12 then keeps in memory.
set_source_files_properties(${kernels} PROPERTIES COMPILE_OPTIONS
  "$<$<CONFIG:Release>:-O3>;-fno-tree-vectorize;$<$<CXX_COMPILER_ID:GNU>:-fno-tree-pre;-fno-tree-ter>")

get_property(objects GLOBAL PROPERTY halfpixel_layers)
list(TRANSFORM objects REPLACE "(.+)" "$<TARGET_OBJECTS:\\1>")
add_library(halfpixel STATIC ${objects})
add_library(halfpixel::halfpixel ALIAS halfpixel)
target_compile_features(halfpixel PUBLIC cxx_std_20)
target_include_directories(halfpixel PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(halfpixel PRIVATE hwy::hwy OpenMP::OpenMP_CXX)

# What the program and the Python module see of it. io and models add their own headers.
add_library(halfpixel_upper_layers INTERFACE)
target_link_libraries(halfpixel_upper_layers INTERFACE halfpixel
  halfpixel_core_alone halfpixel_pipeline_alone halfpixel_plan_alone halfpixel_analysis_alone)

if(HALFPIXEL_APP OR HALFPIXEL_PYTHON OR HALFPIXEL_ONNX OR HALFPIXEL_FILES OR HALFPIXEL_MODELS)
  add_subdirectory(models)
endif()
if(HALFPIXEL_APP OR HALFPIXEL_PYTHON OR HALFPIXEL_ONNX OR HALFPIXEL_FILES)
  add_subdirectory(io)
endif()
if(HALFPIXEL_APP OR HALFPIXEL_PYTHON OR HALFPIXEL_ONNX)
  add_subdirectory(onnx)
endif()
