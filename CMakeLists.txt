cmake_minimum_required(VERSION 3.20)
project(takt VERSION 0.1.0 LANGUAGES C
  DESCRIPTION "Factory simulator that gives the same results wherever its actors run")

option(TAKT_LTO "Optimise at link time: a faster takt, but slower rebuilds" ON)
option(TAKT_WERROR "Treat warnings as errors" OFF)
option(TAKT_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(TAKT_FUZZ "Build the libFuzzer targets in tests/fuzz; needs Clang" OFF)

include(GNUInstallDirs)
include(cmake/flags.cmake)
include(cmake/generate.cmake)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(ACTOR_LIBS REQUIRED IMPORTED_TARGET glib-2.0>=2.72 lua5.4)
pkg_check_modules(PROTO_LIBS REQUIRED IMPORTED_TARGET libprotobuf-c)
pkg_check_modules(LAUNCHER_LIBS REQUIRED IMPORTED_TARGET
  libzmq yaml-0.1 jansson libmodbus libmosquitto)
find_library(CSV_LIBRARY csv REQUIRED)

# Three layers. Each sees its own headers and those below it, so an include the wrong way fails.

file(GLOB_RECURSE actor_sources CONFIGURE_DEPENDS actors/*.c)
add_library(takt_actors STATIC ${actor_sources})
target_include_directories(takt_actors PUBLIC actors actors/include)
target_link_libraries(takt_actors PUBLIC PkgConfig::ACTOR_LIBS m ${CMAKE_DL_LIBS})
# Neighbouring stores that are packed into one vector stall the loads of the next event.
target_compile_options(takt_actors PRIVATE -fno-tree-vectorize)

file(GLOB proto_sources CONFIGURE_DEPENDS proto/*.c)
add_library(takt_proto STATIC ${proto_sources})
target_include_directories(takt_proto PUBLIC proto)
target_link_libraries(takt_proto PUBLIC takt_actors PkgConfig::PROTO_LIBS)
takt_compile_schemas(takt_proto proto)

file(GLOB_RECURSE launcher_sources CONFIGURE_DEPENDS launcher/*.c)
list(FILTER launcher_sources EXCLUDE REGEX "/launcher/(main|library)\\.c$")
add_library(takt_launcher STATIC ${launcher_sources})
target_include_directories(takt_launcher PUBLIC launcher)
target_link_libraries(takt_launcher
  PUBLIC takt_proto PkgConfig::LAUNCHER_LIBS ${CSV_LIBRARY} Threads::Threads)
takt_embed_folder(takt_launcher launcher)

# The report works offline, so it carries its libraries.
find_file(TAKT_CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED)
find_file(TAKT_DAGRE_JS dagre.min.js
  PATHS /usr/lib/python3/dist-packages/xstatic/pkg/dagre/data REQUIRED)
takt_embed(takt_launcher chart_min_js ${TAKT_CHART_JS})
takt_embed(takt_launcher dagre_min_js ${TAKT_DAGRE_JS})

# Two ways into the same code.

add_executable(takt launcher/main.c)
target_link_libraries(takt PRIVATE takt_launcher)

add_library(libtakt SHARED launcher/library.c)
target_link_libraries(libtakt PRIVATE takt_launcher)
target_include_directories(libtakt INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_options(libtakt PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map
  INTERFACE ${sanitizers})
set_target_properties(libtakt PROPERTIES OUTPUT_NAME takt EXPORT_NAME takt
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
  LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/exports.map)

# The example of a custom actor in C.
add_library(overflow MODULE configs/overflow.c)
target_include_directories(overflow PRIVATE actors/include)
set_target_properties(overflow PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY configs)

takt_gather_python(launcher/equipment/python ${PROJECT_SOURCE_DIR}/proto/equipment.proto)

enable_testing()
include(cmake/tests.cmake)
include(cmake/install.cmake)
