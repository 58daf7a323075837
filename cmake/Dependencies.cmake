# A conda environment's compiler has an older C library than the system's libraries may need.
if(DEFINED ENV{CONDA_PREFIX})
  set(conda_prefix $ENV{CONDA_PREFIX})
  cmake_path(IS_PREFIX conda_prefix ${CMAKE_CXX_COMPILER} compiler_is_condas)
  if(compiler_is_condas)
    list(APPEND CMAKE_PREFIX_PATH ${conda_prefix})
  endif()
endif()

find_package(Threads REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(SQLite3 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
# Buffers start on a cache line. Eigen is far too slow to run unoptimized, even in a debug build.
target_compile_definitions(Eigen3::Eigen INTERFACE EIGEN_MAX_ALIGN_BYTES=64 EIGEN_DONT_PARALLELIZE)
target_compile_options(Eigen3::Eigen INTERFACE $<$<CONFIG:Debug>:-O1>)
find_package(fmt REQUIRED)
add_library(shapejit_fmt INTERFACE)
target_link_libraries(shapejit_fmt INTERFACE fmt::fmt$<$<BOOL:${SHAPEJIT_SELF_CONTAINED}>:-header-only>)
if(SHAPEJIT_SELF_CONTAINED)
  add_link_options(-static-libstdc++ -static-libgcc LINKER:--as-needed)
endif()
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# xxHash is used as a header, so there is nothing to link.
find_path(SHAPEJIT_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
add_library(shapejit_xxhash INTERFACE)
target_include_directories(shapejit_xxhash SYSTEM INTERFACE ${SHAPEJIT_XXHASH_INCLUDE_DIR})

find_path(SHAPEJIT_UTF8PROC_INCLUDE_DIR utf8proc.h REQUIRED)
find_library(SHAPEJIT_UTF8PROC_LIBRARY utf8proc REQUIRED)
add_library(shapejit_utf8proc INTERFACE)
target_include_directories(shapejit_utf8proc SYSTEM INTERFACE ${SHAPEJIT_UTF8PROC_INCLUDE_DIR})
target_link_libraries(shapejit_utf8proc INTERFACE ${SHAPEJIT_UTF8PROC_LIBRARY})

# What the readers need. iconv is part of the C library, unless an environment brings its own.
find_package(Iconv REQUIRED)
add_library(shapejit_formats INTERFACE)
target_link_libraries(shapejit_formats INTERFACE Iconv::Iconv)
foreach(name IN ITEMS z zstd lzma sndfile magic)
  find_library(SHAPEJIT_${name}_LIBRARY ${name} REQUIRED)
  target_link_libraries(shapejit_formats INTERFACE ${SHAPEJIT_${name}_LIBRARY})
endforeach()
foreach(header IN ITEMS zlib.h zstd.h lzma.h sndfile.h magic.h fast_float/fast_float.h)
  string(MAKE_C_IDENTIFIER SHAPEJIT_${header}_DIR folder)
  find_path(${folder} ${header} REQUIRED)
  target_include_directories(shapejit_formats SYSTEM INTERFACE ${${folder}})
endforeach()
if(SHAPEJIT_SELF_CONTAINED)
  find_file(SHAPEJIT_MAGIC_DATABASE magic.mgc REQUIRED
            HINTS ${SHAPEJIT_magic_h_DIR}/../share/misc ${SHAPEJIT_magic_h_DIR}/../lib/file)
  target_compile_definitions(shapejit_formats INTERFACE
                             SHAPEJIT_MAGIC_DATABASE="${SHAPEJIT_MAGIC_DATABASE}")
endif()

include(Llvm)
