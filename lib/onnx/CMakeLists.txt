include(${PROJECT_SOURCE_DIR}/cmake/halfpixel-protobuf.cmake)
find_program(PROTOC protoc REQUIRED)
find_path(FLATBUFFERS_HEADERS flatbuffers/flatbuffers.h REQUIRED)

add_layer(onnx STATIC io analysis)
optimise_lightly(halfpixel_onnx)
add_library(halfpixel::onnx ALIAS halfpixel_onnx)
set_target_properties(halfpixel_onnx PROPERTIES EXPORT_NAME onnx)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
set(messages ${generated}/onnx/file/messages.pb)
file(MAKE_DIRECTORY ${generated})
add_custom_command(OUTPUT ${messages}.cc ${messages}.h DEPENDS file/messages.proto
  COMMAND ${PROTOC} --cpp_out=${generated} onnx/file/messages.proto
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/lib)
target_sources(halfpixel_onnx PRIVATE ${messages}.cc)
set_source_files_properties(${messages}.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -w)
target_include_directories(halfpixel_onnx_headers SYSTEM INTERFACE ${generated})
target_include_directories(halfpixel_onnx SYSTEM PRIVATE ${FLATBUFFERS_HEADERS})

# One more shared library would slow the start of every command, so a program takes the archive
# where there is one. Debian's cannot go into the Python module.
find_library(PROTOBUF_ARCHIVE libprotobuf-lite.a HINTS ${HALFPIXEL_PROTOBUF_LIBRARY_DIRS})
if(PROTOBUF_ARCHIVE)
  target_link_libraries(halfpixel_onnx INTERFACE
    $<BUILD_INTERFACE:$<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:${PROTOBUF_ARCHIVE}>>)
  target_link_options(halfpixel_onnx INTERFACE $<BUILD_INTERFACE:LINKER:--as-needed>)
endif()
target_link_libraries(halfpixel_onnx INTERFACE halfpixel_io $<BUILD_INTERFACE:halfpixel_onnx_alone>
  PRIVATE PkgConfig::HALFPIXEL_PROTOBUF)
