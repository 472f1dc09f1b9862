find_package(GIF REQUIRED)
find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
find_package(TIFF REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(WEBP REQUIRED IMPORTED_TARGET libwebp libwebpmux)

add_layer(io STATIC plan)
# Its loops over pixels gain from being unrolled and vectorised.
set_source_files_properties(conversions.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
target_link_libraries(halfpixel_io INTERFACE halfpixel_io_alone halfpixel_upper_layers
  PRIVATE GIF::GIF JPEG::JPEG PNG::PNG TIFF::TIFF ZLIB::ZLIB PkgConfig::WEBP)
