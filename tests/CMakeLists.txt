find_package(Catch2 REQUIRED)

# Test code is compiled once and run briefly, so optimising it would cost more than it saves.
add_compile_options(-O0)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support})
# `digests` has a main of its own.
set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC halfpixel halfpixel_analysis_headers)
if(Catch2_VERSION VERSION_LESS 3)
  target_link_libraries(test_support PUBLIC Catch2::Catch2)
else()
  target_link_libraries(test_support PUBLIC Catch2::Catch2WithMain)
endif()

if(HALFPIXEL_SANITIZE)
  set(catch_filter "~[lengthy]")
  set(pytest_filter -m "not lengthy")
endif()

# Each folder becomes one test program, FOLDER_tests.
function(add_test_folder folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(sources)
    string(REPLACE "/" "_" name ${folder})
    add_executable(${name}_tests ${sources})
    target_link_libraries(${name}_tests PRIVATE test_support ${ARGN})
    add_test(NAME ${name} COMMAND ${name}_tests ${catch_filter}
      WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  endif()
endfunction()

foreach(folder core plan profiles kernels engine analysis)
  add_test_folder(${folder})
endforeach()

# For scripts/test-arm: the goldens without the program's dependencies.
find_package(nlohmann_json QUIET)
if(nlohmann_json_FOUND)
  file(GLOB golden CONFIGURE_DEPENDS ../app/golden/*.cpp)
  add_executable(digests EXCLUDE_FROM_ALL emulated/digests.cpp ../app/files/walk.cpp ${golden})
  target_include_directories(digests PRIVATE ../app)
  target_compile_definitions(digests PRIVATE HALFPIXEL_SOURCE_GOLDEN="golden")
  target_link_libraries(digests PRIVATE test_support halfpixel_models nlohmann_json::nlohmann_json)
endif()

if(HALFPIXEL_APP)
  add_test_folder(io halfpixel_io)
  add_test_folder(models halfpixel_models nlohmann_json::nlohmann_json)
  add_test_folder(golden halfpixel_app)
  if(HALFPIXEL_OPENCV)
    add_test_folder(live halfpixel_app ${OPENCV_IMGPROC} ${OPENCV_CORE})
    target_include_directories(live_tests SYSTEM PRIVATE ${OPENCV_INCLUDE_DIR})
    # Beside the program, it finds the same module.
    set_target_properties(live_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
    add_dependencies(live_tests halfpixel_opencv)
  endif()

  file(GLOB sources CONFIGURE_DEPENDS fuzz/*.cpp)
  if(HALFPIXEL_FUZZ)
    add_executable(fuzzer ${sources})
    target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
  else()
    # Listed so that the linter has its flags.
    add_library(fuzzer OBJECT EXCLUDE_FROM_ALL ${sources})
  endif()
  target_link_libraries(fuzzer PRIVATE halfpixel_app halfpixel_onnx_headers)

  # These use the built program as a user would. Each file is a test, so that they run side by side.
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  file(GLOB files CONFIGURE_DEPENDS cli/test_*.py)
  foreach(file ${files})
    string(REGEX REPLACE ".*/test_(.+)\\.py" "cli_\\1" name ${file})
    add_test(NAME ${name} COMMAND Python3::Interpreter -m pytest -q -p no:cacheprovider ${file}
      ${pytest_filter} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT HALFPIXEL=$<TARGET_FILE:halfpixel_program>)
    if(pytest_filter)
      # pytest's status for a file whose tests are all lengthy.
      set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 5)
    endif()
  endforeach()
endif()

if(HALFPIXEL_PYTHON)
  find_package(Python REQUIRED COMPONENTS Interpreter)
  add_test(NAME python COMMAND Python::Interpreter -m pytest -q -p no:cacheprovider tests/python
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(python PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
  if(HALFPIXEL_APP)
    set_property(TEST python APPEND PROPERTY ENVIRONMENT HALFPIXEL=$<TARGET_FILE:halfpixel_program>)
  endif()
endif()

if(HALFPIXEL_APP AND HALFPIXEL_OPENCV)
  include(docs/examples.cmake)
endif()
if(HALFPIXEL_APP AND HALFPIXEL_PYTHON)
  add_test(NAME docs COMMAND Python::Interpreter -m pytest -q -p no:cacheprovider tests/docs
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(docs PROPERTIES ENVIRONMENT
    "HALFPIXEL=$<TARGET_FILE:halfpixel_program>;PYTHONPATH=${PROJECT_BINARY_DIR}/python")
endif()
