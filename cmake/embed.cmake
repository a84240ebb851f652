# Compiles the files of exporter/page/ into the binary: writes page_files.inc, with one {name, content} each.
# That happens at configure time, so that a tree which is only configured can be linted.
function(embed_page)
  file(GLOB files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/exporter/page/[a-z]*")
  list(FILTER files INCLUDE REGEX "\\.(html|css|js|svg)$")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})

  set(entries "")
  foreach(file IN LISTS files)
    cmake_path(GET file FILENAME name)
    file(SIZE "${file}" size)
    file(READ "${file}" bytes HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
    string(APPEND entries "PageFile{\"${name}\", {\"${bytes}\", ${size}}},\n")
  endforeach()

  # This leaves an unchanged file alone.
  file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/embedded/page_files.inc" CONTENT "@entries@" @ONLY)
  target_include_directories(ibscope_exporter PRIVATE "${PROJECT_BINARY_DIR}/embedded")
endfunction()

embed_page()
