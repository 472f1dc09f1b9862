find_package(GIF REQUIRED)
find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
find_package(TIFF REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(WEBP REQUIRED IMPORTED_TARGET libwebp libwebpmux)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(halfpixel_io STATIC ${sources})
set_target_properties(halfpixel_io PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(halfpixel_io PUBLIC halfpixel_internals
  PRIVATE GIF::GIF JPEG::JPEG PNG::PNG TIFF::TIFF ZLIB::ZLIB PkgConfig::WEBP)
