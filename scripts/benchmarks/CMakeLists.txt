# Built only by scripts/bench, which installs zimg.
find_package(OpenMP REQUIRED)
add_library(bench_shim MODULE shim.cpp)
set_target_properties(bench_shim PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(bench_shim PRIVATE halfpixel_upper_layers zimg OpenMP::OpenMP_CXX)
