find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_path(RAPIDJSON_INCLUDE_DIR rapidjson/reader.h REQUIRED)
pkg_check_modules(SHA2 REQUIRED IMPORTED_TARGET libmd)

# Everything but main, so that the tests can link it.
file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
list(FILTER sources EXCLUDE REGEX "/cli/main\\.cpp$|/(manual|python)/[^/]*$")
add_library(halfpixel_app STATIC ${sources})
target_include_directories(halfpixel_app PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(halfpixel_app SYSTEM PRIVATE ${RAPIDJSON_INCLUDE_DIR})
target_link_libraries(halfpixel_app PUBLIC
  halfpixel_onnx halfpixel_io halfpixel_models nlohmann_json::nlohmann_json
  PkgConfig::SHA2 ${CMAKE_DL_LIBS})
include(report/templates.cmake)
embed_templates(halfpixel_app)
set_source_files_properties(batch/tasks.cpp PROPERTIES
  COMPILE_DEFINITIONS HALFPIXEL_VERSION="${PROJECT_VERSION}")
set(HALFPIXEL_GOLDEN ${PROJECT_SOURCE_DIR}/golden CACHE PATH "The goldens, until it is installed")
set_source_files_properties(golden/location.cpp PROPERTIES
  COMPILE_DEFINITIONS HALFPIXEL_SOURCE_GOLDEN="${HALFPIXEL_GOLDEN}")

add_executable(halfpixel_program cli/main.cpp)
set_target_properties(halfpixel_program PROPERTIES
  OUTPUT_NAME halfpixel RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_definitions(halfpixel_program PRIVATE HALFPIXEL_VERSION="${PROJECT_VERSION}")
target_link_libraries(halfpixel_program PRIVATE halfpixel_app)
optimise_lightly(halfpixel_app halfpixel_program)

if(HALFPIXEL_OPENCV)
  # Debian keeps OpenCV's CMake files in a package that brings all of its modules.
  find_path(OPENCV_INCLUDE_DIR opencv2/imgproc.hpp PATH_SUFFIXES opencv5 opencv4 REQUIRED)
  find_library(OPENCV_CORE opencv_core REQUIRED)
  find_library(OPENCV_IMGPROC opencv_imgproc REQUIRED)
  add_library(halfpixel_opencv MODULE live/module/opencv.cpp)
  set_target_properties(halfpixel_opencv PROPERTIES PREFIX "" OUTPUT_NAME opencv
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/halfpixel INSTALL_RPATH_USE_LINK_PATH ON)
  target_compile_features(halfpixel_opencv PRIVATE cxx_std_20)
  target_include_directories(halfpixel_opencv PRIVATE . ../lib/include)
  target_include_directories(halfpixel_opencv SYSTEM PRIVATE ${OPENCV_INCLUDE_DIR})
  target_link_libraries(halfpixel_opencv PRIVATE
    halfpixel_analysis_alone ${OPENCV_IMGPROC} ${OPENCV_CORE})
  add_dependencies(halfpixel_program halfpixel_opencv)
endif()

file(GLOB sources CONFIGURE_DEPENDS manual/*.cpp)
add_executable(write_manual ${sources})
target_compile_definitions(write_manual PRIVATE HALFPIXEL_VERSION="${PROJECT_VERSION}")
target_link_libraries(write_manual PRIVATE halfpixel_app)
set(manual ${PROJECT_BINARY_DIR}/manual)
file(MAKE_DIRECTORY ${manual})
add_custom_command(OUTPUT ${manual}/halfpixel.1 ${manual}/halfpixel.bash ${manual}/halfpixel.zsh
  COMMAND write_manual DEPENDS write_manual WORKING_DIRECTORY ${manual})
add_custom_target(manual ALL DEPENDS ${manual}/halfpixel.1)
