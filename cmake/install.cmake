# What `cmake --install` and CPack deliver.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/halfpixel)
install(TARGETS halfpixel EXPORT halfpixel INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
if(TARGET halfpixel_models)
  install(TARGETS halfpixel_models EXPORT halfpixel)
endif()
if(TARGET halfpixel_io)
  # A component, so that a project without it needs no codec.
  install(TARGETS halfpixel_io EXPORT halfpixel-files-targets)
  install(EXPORT halfpixel-files-targets NAMESPACE halfpixel:: DESTINATION ${package_folder})
  install(FILES cmake/halfpixel-codecs.cmake DESTINATION ${package_folder})
endif()
if(TARGET halfpixel_onnx)
  install(TARGETS halfpixel_onnx EXPORT halfpixel-onnx-targets)
  install(EXPORT halfpixel-onnx-targets NAMESPACE halfpixel:: DESTINATION ${package_folder})
  install(FILES cmake/halfpixel-protobuf.cmake DESTINATION ${package_folder})
endif()
install(DIRECTORY lib/include/ TYPE INCLUDE)
install(EXPORT halfpixel NAMESPACE halfpixel:: FILE halfpixel-targets.cmake
  DESTINATION ${package_folder})
write_basic_package_version_file(halfpixel-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/halfpixel-config.cmake ${PROJECT_BINARY_DIR}/halfpixel-config-version.cmake
  DESTINATION ${package_folder})

if(NOT HALFPIXEL_APP)
  return()
endif()

set_target_properties(halfpixel_program PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS halfpixel_program)
# The program looks for these in ../lib and ../share, from its own folder.
if(HALFPIXEL_OPENCV)
  install(TARGETS halfpixel_opencv LIBRARY DESTINATION lib/halfpixel)
endif()
install(DIRECTORY golden DESTINATION share/halfpixel)
install(FILES docs/job.schema.json DESTINATION share/halfpixel)
install(DIRECTORY docs/ examples TYPE DOC)

set(manual ${PROJECT_BINARY_DIR}/manual)
install(FILES ${manual}/halfpixel.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${manual}/halfpixel.bash RENAME halfpixel
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
# zsh searches site-functions under /usr/local, but vendor-completions under Debian's /usr.
foreach(folder site-functions vendor-completions)
  install(FILES ${manual}/halfpixel.zsh RENAME _halfpixel
    DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/${folder})
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "halfpixel maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "resize images and tensors exactly as any framework does")
set(CPACK_PACKAGE_DESCRIPTION "The program, and the C++ library with its CMake package.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS libhwy-dev)
include(CPack)
