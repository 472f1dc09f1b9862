find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
find_package(TIFF REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(WEBP REQUIRED IMPORTED_TARGET libwebp libwebpmux)
find_path(STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(halfpixel_io STATIC ${sources})
set_target_properties(halfpixel_io PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(halfpixel_io SYSTEM PRIVATE ${STB_INCLUDE_DIR})
target_link_libraries(halfpixel_io PUBLIC halfpixel_internals
  PRIVATE JPEG::JPEG PNG::PNG TIFF::TIFF ZLIB::ZLIB PkgConfig::WEBP)
