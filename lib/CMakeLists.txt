find_package(hwy REQUIRED)
find_package(OpenMP REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS */*.cpp analysis/*/*.cpp)
list(FILTER sources EXCLUDE REGEX "/(io|models)/[^/]*$")
file(GLOB kernels CONFIGURE_DEPENDS kernels/vector/*.cpp)
# They are vectorised by hand, and these two GCC passes add copies and spills to their loops.
# So does `const` on a local array of vectors, which GCC 12 then keeps in memory.
set_source_files_properties(${kernels} PROPERTIES COMPILE_OPTIONS
  "$<$<CONFIG:Release>:-O3>;-fno-tree-vectorize;$<$<CXX_COMPILER_ID:GNU>:-fno-tree-pre;-fno-tree-ter>")
add_library(halfpixel STATIC ${sources} ${kernels})
add_library(halfpixel::halfpixel ALIAS halfpixel)
set_target_properties(halfpixel PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_features(halfpixel PUBLIC cxx_std_20)
target_compile_options(halfpixel PRIVATE -fno-semantic-interposition)
target_include_directories(halfpixel
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(halfpixel PRIVATE hwy::hwy OpenMP::OpenMP_CXX)

# The program and the tests also see the library's own headers.
add_library(halfpixel_internals INTERFACE)
target_include_directories(halfpixel_internals INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(halfpixel_internals INTERFACE halfpixel)

if(HALFPIXEL_APP)
  add_subdirectory(io)
endif()
if(HALFPIXEL_APP OR HALFPIXEL_PYTHON OR HALFPIXEL_MODELS)
  add_subdirectory(models)
endif()
