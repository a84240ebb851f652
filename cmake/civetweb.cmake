# Makes the target `civetweb`: compiled from source if there is one, and otherwise the system's library.
#
# Debian 12's library has no IPv6 and its TLS does not work, so ./run fetches the source with
# scripts/civetweb.sh. Nothing is downloaded here.
set(IBSCOPE_CIVETWEB_SOURCE "" CACHE PATH "Source of CivetWeb 1.15 or later [build-civetweb, if it exists]")

set(civetweb_source "${IBSCOPE_CIVETWEB_SOURCE}")
if(NOT civetweb_source)
  set(civetweb_source "$ENV{IBSCOPE_CIVETWEB_SOURCE}")
endif()
if(NOT civetweb_source AND EXISTS "${PROJECT_SOURCE_DIR}/build-civetweb/src/civetweb.c")
  set(civetweb_source "${PROJECT_SOURCE_DIR}/build-civetweb")
endif()

# Its CMake package wants the civetweb program too, which is packaged apart.
find_library(CIVETWEB_LIBRARY civetweb)
add_library(civetweb INTERFACE)

if(NOT civetweb_source)
  if(NOT CIVETWEB_LIBRARY)
    message(FATAL_ERROR "CivetWeb is missing: run scripts/civetweb.sh, or set IBSCOPE_CIVETWEB_SOURCE")
  endif()
  message(NOTICE "Using the system's CivetWeb, which may lack TLS and IPv6. For both, run scripts/civetweb.sh "
    "and configure again.")
  target_link_libraries(civetweb INTERFACE "${CIVETWEB_LIBRARY}")
  return()
endif()

if(NOT EXISTS "${civetweb_source}/src/civetweb.c")
  message(FATAL_ERROR "IBSCOPE_CIVETWEB_SOURCE: there is no src/civetweb.c in ${civetweb_source}")
endif()

# CivetWeb's interface has no way to end another thread's connection, so one accessor is added to it.
file(CONFIGURE OUTPUT civetweb_with_socket.c CONTENT [[
#include "civetweb.c"
int ibscope_socket_of(const struct mg_connection *connection) { return connection->client.sock; }
]])
add_library(civetweb_from_source STATIC "${PROJECT_BINARY_DIR}/civetweb_with_socket.c")
target_include_directories(civetweb_from_source PRIVATE "${civetweb_source}/src" "${civetweb_source}/include")
# Lua and websockets are off unless they are asked for.
target_compile_definitions(civetweb_from_source PRIVATE
  NO_CGI NO_FILES NO_CACHING REENTRANT_TIME NO_SSL_DL OPENSSL_API_3_0 USE_IPV6 USE_STACK_SIZE=1048576 NDEBUG)
target_link_libraries(civetweb_from_source PRIVATE PkgConfig::OPENSSL Threads::Threads)
# Our warnings, sanitizers and linters are for our own code.
set_target_properties(civetweb_from_source PROPERTIES
  COMPILE_OPTIONS -w COMPILE_WARNING_AS_ERROR OFF EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD OFF)

target_include_directories(civetweb SYSTEM INTERFACE "${civetweb_source}/include")
# A program with the property USES_SYSTEM_CIVETWEB gets the system's library all the same.
set(uses_system "$<BOOL:$<TARGET_PROPERTY:USES_SYSTEM_CIVETWEB>>")
target_link_libraries(civetweb INTERFACE "$<IF:${uses_system},${CIVETWEB_LIBRARY},civetweb_from_source>")
