find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(SHA2 REQUIRED IMPORTED_TARGET libmd)
# Debian keeps OpenCV's CMake files in a package that brings all of its modules.
find_path(OPENCV_INCLUDE_DIR opencv2/imgproc.hpp PATH_SUFFIXES opencv5 opencv4 REQUIRED)
find_library(OPENCV_CORE opencv_core REQUIRED)
find_library(OPENCV_IMGPROC opencv_imgproc REQUIRED)

# Everything but main, so that the tests can link it.
file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
list(FILTER sources EXCLUDE REGEX "/cli/main\\.cpp$|/(manual|python)/[^/]*$")
add_library(halfpixel_app STATIC ${sources})
target_include_directories(halfpixel_app PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(halfpixel_app SYSTEM PRIVATE ${OPENCV_INCLUDE_DIR})
target_link_libraries(halfpixel_app PUBLIC
  halfpixel_io halfpixel_models nlohmann_json::nlohmann_json
  PkgConfig::SHA2 ${OPENCV_IMGPROC} ${OPENCV_CORE})
include(report/templates.cmake)
embed_templates(halfpixel_app)
set_source_files_properties(batch/tasks.cpp PROPERTIES
  COMPILE_DEFINITIONS HALFPIXEL_VERSION="${PROJECT_VERSION}")
set_source_files_properties(golden/golden.cpp PROPERTIES
  COMPILE_DEFINITIONS HALFPIXEL_SOURCE_GOLDEN="${PROJECT_SOURCE_DIR}/golden")

add_executable(halfpixel_program cli/main.cpp)
set_target_properties(halfpixel_program PROPERTIES
  OUTPUT_NAME halfpixel RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_definitions(halfpixel_program PRIVATE HALFPIXEL_VERSION="${PROJECT_VERSION}")
target_link_libraries(halfpixel_program PRIVATE halfpixel_app)

file(GLOB sources CONFIGURE_DEPENDS manual/*.cpp)
add_executable(write_manual ${sources})
target_compile_definitions(write_manual PRIVATE HALFPIXEL_VERSION="${PROJECT_VERSION}")
target_link_libraries(write_manual PRIVATE halfpixel_app)
set(manual ${PROJECT_BINARY_DIR}/manual)
file(MAKE_DIRECTORY ${manual})
add_custom_command(OUTPUT ${manual}/halfpixel.1 ${manual}/halfpixel.bash ${manual}/halfpixel.zsh
  COMMAND write_manual DEPENDS write_manual WORKING_DIRECTORY ${manual})
add_custom_target(manual ALL DEPENDS ${manual}/halfpixel.1)
