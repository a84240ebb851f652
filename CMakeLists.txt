cmake_minimum_required(VERSION 3.22)
project(ibscope VERSION 0.2.0 LANGUAGES C CXX)

option(IBSCOPE_TESTS "Build the lab's programs, and the tests if GoogleTest is installed" ON)
option(IBSCOPE_FUZZERS "Build the libFuzzer targets (needs clang)" OFF)
set(IBSCOPE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
# This halves the time of a build. CI checks no other way, and so cannot see an include that one file alone lacks.
option(CMAKE_UNITY_BUILD "Compile the sources in groups" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 24 CACHE STRING "Sources in each group")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # GCC 12 reports overlaps inside std::string that do not exist, and takes grouped sources for headers.
  add_compile_options(-Wno-restrict $<$<COMPILE_LANGUAGE:CXX>:-Wno-subobject-linkage>)
endif()
if(IBSCOPE_SANITIZE)
  add_compile_options(-fsanitize=${IBSCOPE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${IBSCOPE_SANITIZE})
endif()
if(IBSCOPE_FUZZERS)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(UMAD REQUIRED IMPORTED_TARGET libibumad)
pkg_check_modules(NETDISC REQUIRED IMPORTED_TARGET libibnetdisc libibmad)
pkg_check_modules(UTF8PROC REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(PROMETHEUS REQUIRED IMPORTED_TARGET prometheus-cpp-core)
pkg_check_modules(DEFLATE REQUIRED IMPORTED_TARGET libisal zlib)
pkg_check_modules(CURL REQUIRED IMPORTED_TARGET libcurl)
pkg_check_modules(OPENSSL REQUIRED IMPORTED_TARGET openssl>=3)
pkg_check_modules(WEB_CONFIG REQUIRED IMPORTED_TARGET yaml-cpp libcrypt)
find_path(CLI11_INCLUDE_DIR CLI/App.hpp REQUIRED)
include(cmake/civetweb.cmake)

include(cmake/layers.cmake)
add_layer(support USES fmt::fmt Threads::Threads PRIVATE PkgConfig::UTF8PROC)
include(cmake/monotonic_waits.cmake)
if(fmt_VERSION VERSION_LESS 9)
  # fmt 8 refuses format.h once core.h has formatted a string.
  target_compile_options(ibscope_support PUBLIC "$<$<COMPILE_LANGUAGE:CXX>:SHELL:-include fmt/format.h>")
endif()
add_layer(metrics USES ibscope_support PRIVATE PkgConfig::DEFLATE)
add_layer(fabric USES ibscope_support
  PRIVATE PkgConfig::UMAD PkgConfig::NETDISC PkgConfig::DEFLATE nlohmann_json::nlohmann_json)
add_layer(collectors USES ibscope_fabric ibscope_metrics)
add_layer(health USES ibscope_fabric)
add_layer(exporter USES ibscope_collectors ibscope_health
  PRIVATE PkgConfig::PROMETHEUS civetweb PkgConfig::OPENSSL PkgConfig::WEB_CONFIG PkgConfig::CURL
    PkgConfig::UTF8PROC nlohmann_json::nlohmann_json)
target_include_directories(ibscope_exporter SYSTEM PRIVATE ${CLI11_INCLUDE_DIR})
# Parsing flags takes no time, and optimising the parser does.
set_source_files_properties(exporter/runtime/command_line.cpp PROPERTIES COMPILE_OPTIONS -O0)
include(cmake/embed.cmake)

include(cmake/revision.cmake)
set_source_files_properties(exporter/runtime/version.cpp PROPERTIES
  COMPILE_DEFINITIONS "IBSCOPE_VERSION=\"${PROJECT_VERSION}\";IBSCOPE_REVISION=\"${IBSCOPE_REVISION}\"")

add_executable(ibscope exporter/main.cpp)
target_link_libraries(ibscope PRIVATE ibscope_exporter)

if(CIVETWEB_LIBRARY)
  # For the tests of what a build without CivetWeb's source does.
  add_executable(ibscope_system_civetweb EXCLUDE_FROM_ALL $<TARGET_OBJECTS:ibscope>)
  set_target_properties(ibscope_system_civetweb PROPERTIES USES_SYSTEM_CIVETWEB ON LINKER_LANGUAGE CXX)
  target_link_libraries(ibscope_system_civetweb PRIVATE ibscope_exporter)
endif()

if(IBSCOPE_TESTS)
  add_subdirectory(lab)
  find_package(GTest)
  if(GTest_FOUND)
    enable_testing()
    add_subdirectory(tests)
  endif()
endif()

include(cmake/install.cmake)
