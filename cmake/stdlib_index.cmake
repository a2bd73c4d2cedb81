# Writes OUTPUT, the C tables that hold the text of SOURCES and say which file defines each function.
# A public function is one whose definition starts a line with a single word of type, and so not with `static`.
set(start 0)
set(index 0)
foreach(source ${SOURCES})
  cmake_path(GET source FILENAME name)
  file(SIZE ${source} size)
  file(READ ${source} digits HEX)
  string(REGEX REPLACE ".." "0x\\0," bytes ${digits})
  string(APPEND text "${bytes}\n")
  string(APPEND files "{\"stdlib/${name}\", ${start}, ${size}},\n")

  file(READ ${source} contents)
  string(REGEX MATCHALL "\n[A-Za-z0-9]+ \\**[A-Za-z0-9]+\\((Element )?" heads "${contents}")
  foreach(head ${heads})
    string(REGEX MATCH "([A-Za-z0-9]+)\\(" function ${head})
    set(function ${CMAKE_MATCH_1})
    set(kind PLAIN)
    if(head MATCHES "\\(Element")
      set(kind GENERIC)
    endif()
    string(APPEND entries "{\"${function}\", ${index}, LIBRARY_${kind}},\n")
  endforeach()
  math(EXPR start "${start} + ${size}")
  math(EXPR index "${index} + 1")
endforeach()

file(WRITE ${OUTPUT}
  "static const uint8_t library_text[] = {\n${text}};\n"
  "static const LibraryFile library_files[] = {\n${files}};\n"
  "static const LibraryEntry library_entries[] = {\n${entries}};\n")
