# What halfpixel::files links, both in this build and in a project that finds it installed.
find_package(GIF REQUIRED)
find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
find_package(TIFF REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(HALFPIXEL_CODECS REQUIRED IMPORTED_TARGET
  libwebp libwebpmux libwebpdemux libdeflate libisal)

# Debian's package file for nifti_clib names files that it does not ship.
if(NOT TARGET halfpixel::nifti)
  find_path(HALFPIXEL_NIFTI_INCLUDE nifti2_io.h PATH_SUFFIXES nifti REQUIRED)
  add_library(halfpixel::nifti INTERFACE IMPORTED GLOBAL)
  target_include_directories(halfpixel::nifti INTERFACE ${HALFPIXEL_NIFTI_INCLUDE})
  # Each shared library delays a program's start, but the static ones suit only programs.
  foreach(name nifti2 znz)
    find_library(HALFPIXEL_${name}_SHARED ${name} REQUIRED)
    find_library(HALFPIXEL_${name}_STATIC NAMES lib${name}.a ${name} REQUIRED)
    set(is_program $<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>)
    target_link_libraries(halfpixel::nifti INTERFACE
      $<IF:${is_program},${HALFPIXEL_${name}_STATIC},${HALFPIXEL_${name}_SHARED}>)
  endforeach()
  target_link_libraries(halfpixel::nifti INTERFACE ZLIB::ZLIB)
endif()
