# Writes to OUTPUT a header with one hash of the files in SOURCES.
set(hashes "")
foreach(source IN LISTS SOURCES)
  file(SHA256 ${source} hash)
  string(APPEND hashes ${hash})
endforeach()
string(SHA256 identity "${hashes}")
file(WRITE ${OUTPUT} "#pragma once\ninline constexpr const char* emitter_identity = \"${identity}\";\n")
