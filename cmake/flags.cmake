# How all of takt's own code is compiled.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE TAKT_VERSION="${PROJECT_VERSION}")
# Whichever GLib is installed, the calls of 2.72 pass and newer ones draw a warning.
add_compile_definitions(
  GLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_72 GLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_72)
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Werror=implicit-function-declaration)
# A fused multiply-add rounds differently, so draws would differ from host to host.
add_compile_options(-ffp-contract=off)

# The command and libtakt are linked from the same objects.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-fno-semantic-interposition)

if(TAKT_WERROR)
  add_compile_options(-Werror)
endif()

if(TAKT_SANITIZE OR TAKT_FUZZ)
  set(sanitizers -fsanitize=address,undefined)
  add_compile_options(${sanitizers} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_options(-O1 -g -UNDEBUG)
  add_link_options(${sanitizers})
elseif(TAKT_LTO)
  set(CMAKE_INTERPROCEDURAL_OPTIMIZATION_RELEASE ON)
  set(CMAKE_INTERPROCEDURAL_OPTIMIZATION_RELWITHDEBINFO ON)
endif()

if(TAKT_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
