include(${PROJECT_SOURCE_DIR}/cmake/halfpixel-codecs.cmake)

add_layer(io STATIC models)
add_library(halfpixel::files ALIAS halfpixel_io)
set_target_properties(halfpixel_io PROPERTIES EXPORT_NAME files)
# Their loops over pixels gain from being unrolled and vectorised.
set_source_files_properties(bytes.cpp conversions.cpp formats/nifti.cpp formats/png_filters.cpp
  PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
target_link_libraries(halfpixel_io INTERFACE halfpixel_models $<BUILD_INTERFACE:halfpixel_io_alone>
  PRIVATE GIF::GIF JPEG::JPEG PNG::PNG TIFF::TIFF ZLIB::ZLIB PkgConfig::HALFPIXEL_CODECS
  halfpixel::nifti)
