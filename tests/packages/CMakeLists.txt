# A user's project, which scripts/test-packages builds outside the checkout.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(halfpixel GIT_REPOSITORY ${REPOSITORY} GIT_TAG ${TAG})
  FetchContent_MakeAvailable(halfpixel)
else()
  find_package(halfpixel 0.1 REQUIRED COMPONENTS files)
  add_executable(file_consumer file_consumer.cpp)
  target_link_libraries(file_consumer PRIVATE halfpixel::files)
  add_custom_command(TARGET file_consumer POST_BUILD COMMAND file_consumer)
endif()

add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE halfpixel::halfpixel)
