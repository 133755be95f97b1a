# `cmake --build build --target tests` builds what CTest runs. A plain build needs none of this.

add_custom_target(tests)

pkg_check_modules(CMOCKA QUIET IMPORTED_TARGET cmocka)
if(CMOCKA_FOUND)
  file(GLOB unit_tests CONFIGURE_DEPENDS tests/unit/test_*.c)
  foreach(source ${unit_tests})
    cmake_path(GET source STEM name)
    add_executable(${name} EXCLUDE_FROM_ALL ${source})
    target_link_libraries(${name} PRIVATE takt_launcher PkgConfig::CMOCKA)
    add_dependencies(tests ${name})
    add_test(NAME ${name} COMMAND ${name})
  endforeach()
  target_link_libraries(test_library PRIVATE libtakt)
else()
  add_custom_command(TARGET tests POST_BUILD VERBATIM
    COMMAND ${CMAKE_COMMAND} -E echo "The unit tests need cmocka: run scripts/test."
    COMMAND ${CMAKE_COMMAND} -E false)
endif()

# Debian's packages serve only Debian's Python, which need not be the first on the PATH.
set(TAKT_PYTHON /usr/bin/python3 CACHE FILEPATH "The Python that runs the whole-program tests")
file(GLOB program_tests CONFIGURE_DEPENDS tests/program/test_*.py)
foreach(source ${program_tests})
  cmake_path(GET source FILENAME name)
  add_test(NAME ${name} COMMAND ${TAKT_PYTHON} -m pytest ${source})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT TAKT=${PROJECT_BINARY_DIR}/takt)
endforeach()

if(TAKT_FUZZ)
  add_custom_target(fuzzers)
  file(GLOB fuzzers CONFIGURE_DEPENDS tests/fuzz/fuzz_*.c)
  foreach(source ${fuzzers})
    cmake_path(GET source STEM name)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE takt_launcher)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzzers ${name})
  endforeach()
endif()
