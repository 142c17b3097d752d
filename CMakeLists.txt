cmake_minimum_required(VERSION 3.22)
project(fleetplan VERSION 0.2.0 LANGUAGES C CXX
  DESCRIPTION "What a compute fleet can really deliver")

option(FLEETPLAN_WERROR "Treat warnings in the library and the program as errors" OFF)
string(COMPARE EQUAL ${CMAKE_SYSTEM_NAME} Linux IS_LINUX)
option(FLEETPLAN_LINUX "Build messaging and cxl probe, and use Linux's own system calls" ${IS_LINUX})

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_STANDARD 11)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET glib-2.0>=2.70 json-c>=0.15 yaml-0.1 zlib
                  cbc clp osi-clp)
# conda-forge's coinutils.pc uses a variable that it does not define, and so names no library.
find_library(COIN_UTILS_LIBRARY CoinUtils REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
find_path(CSV_INCLUDE_DIR csv.h REQUIRED)

# Contracted floating point would let the same seed give other results on other processors.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off)
# For `omp simd` alone, which needs no runtime library.
add_compile_options(-fopenmp-simd)
include(cmake/Sanitize.cmake)
# The solvers' pkg-config files name libraries that only they use.
add_link_options(LINKER:--as-needed)
set(STRICT -Wconversion -Wshadow -Wformat=2 -Wvla
    "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>"
    # Integer constants are enumerators here, and are often multiplied by doubles.
    $<$<COMPILE_LANG_AND_ID:C,Clang>:-Wno-enum-float-conversion>
    $<$<BOOL:${FLEETPLAN_WERROR}>:-Werror>)

file(GLOB_RECURSE LIBRARY_SOURCES CONFIGURE_DEPENDS src/*.c src/*.cpp)
file(GLOB PROGRAM_SOURCES CONFIGURE_DEPENDS src/cli/*.c)
list(REMOVE_ITEM LIBRARY_SOURCES ${PROGRAM_SOURCES})
set(SYMBOL_VERSIONS ${PROJECT_SOURCE_DIR}/cmake/fleetplan.map)
include(cmake/Linux.cmake)
drop_what_needs_linux(LIBRARY_SOURCES)

# The program and the tests use these objects; other users get the shared library's public face.
add_library(objects OBJECT ${LIBRARY_SOURCES})
target_include_directories(objects PUBLIC include src)
target_include_directories(objects SYSTEM PRIVATE ${CSV_INCLUDE_DIR})
target_compile_definitions(objects PUBLIC _GNU_SOURCE PRIVATE FLEETPLAN_VERSION="${PROJECT_VERSION}"
  GLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_70 GLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_70)
target_compile_options(objects PRIVATE ${STRICT})
target_link_libraries(objects PUBLIC PkgConfig::LIBRARIES ${COIN_UTILS_LIBRARY} ${CSV_LIBRARY}
  Threads::Threads m)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
  # A processor without prefetchw passes over it.
  set_source_files_properties(src/shm/channel.c PROPERTIES COMPILE_OPTIONS -mprfchw)
  # It is called only on a processor that has AVX2.
  set_source_files_properties(src/capacity/repair/trade_costs_avx2.c PROPERTIES COMPILE_OPTIONS -mavx2)
endif()
sanitize_cheaply(objects)
include(cmake/Embed.cmake)
embed(objects EMBEDDED_PAGE_CSS src/report/page.css)
embed(objects EMBEDDED_PAGE_JS src/report/page.js)
embed(objects EMBEDDED_COMMON_SH src/capacity/script/common.sh)
embed(objects EMBEDDED_KUBERNETES_SH src/capacity/script/kubernetes.sh)
embed(objects EMBEDDED_SLURM_SH src/capacity/script/slurm.sh)
embed(objects EMBEDDED_STUDY examples/study.yaml)

add_library(libfleetplan SHARED)
target_link_libraries(libfleetplan PRIVATE objects)
target_include_directories(libfleetplan INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_options(libfleetplan PRIVATE LINKER:--version-script=${SYMBOL_VERSIONS})
set_target_properties(libfleetplan PROPERTIES LINK_DEPENDS ${SYMBOL_VERSIONS}
  OUTPUT_NAME fleetplan EXPORT_NAME fleetplan
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

add_executable(fleetplan ${PROGRAM_SOURCES})
target_compile_options(fleetplan PRIVATE ${STRICT})
target_link_libraries(fleetplan PRIVATE objects)

include(cmake/Install.cmake)

enable_testing()
add_subdirectory(tests EXCLUDE_FROM_ALL)

add_custom_target(bench-programs)
foreach(name count messaging one_message)
  add_executable(bench-${name} EXCLUDE_FROM_ALL bench/${name}.c)
  target_link_libraries(bench-${name} PRIVATE objects)
  add_dependencies(bench-programs bench-${name})
endforeach()
