find_package(GIF REQUIRED)
find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
find_package(TIFF REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(WEBP REQUIRED IMPORTED_TARGET libwebp libwebpmux)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
# Its loops over pixels gain from being unrolled and vectorised.
set_source_files_properties(conversions.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
add_library(halfpixel_io STATIC ${sources})
set_target_properties(halfpixel_io PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(halfpixel_io PUBLIC halfpixel_internals
  PRIVATE GIF::GIF JPEG::JPEG PNG::PNG TIFF::TIFF ZLIB::ZLIB PkgConfig::WEBP)
