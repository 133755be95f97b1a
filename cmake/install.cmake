# What `cmake --install` and the Debian package hold.

include(CMakePackageConfigHelpers)
set(share ${CMAKE_INSTALL_DATADIR}/takt)

install(TARGETS takt)
install(TARGETS libtakt EXPORT takt)
install(DIRECTORY actors/include/takt TYPE INCLUDE)
install(DIRECTORY configs DESTINATION ${share} PATTERN *.so EXCLUDE PATTERN *.jsonl EXCLUDE)
install(TARGETS overflow DESTINATION ${share}/configs)
install(DIRECTORY proto/ DESTINATION ${share}/proto FILES_MATCHING PATTERN *.proto)
install(DIRECTORY ${PROJECT_BINARY_DIR}/python DESTINATION ${share}
  USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
install(DIRECTORY docs TYPE DOC)
file(READ LICENSE license)
configure_file(cmake/copyright.in copyright @ONLY)
install(FILES README.md CHANGELOG.md LICENSE ${PROJECT_BINARY_DIR}/copyright TYPE DOC)

# The manual page is made from --help, and the completion reads --help, so neither falls behind.
add_custom_command(OUTPUT takt.1 DEPENDS takt cmake/make-manual VERBATIM
  COMMAND ${PROJECT_SOURCE_DIR}/cmake/make-manual $<TARGET_FILE:takt> takt.1)
add_custom_target(manual ALL DEPENDS takt.1)
install(FILES ${PROJECT_BINARY_DIR}/takt.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES cmake/completion.bash RENAME takt
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

# Both descriptions of libtakt are relative to their own place, so any --prefix will do.
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/takt)
install(EXPORT takt NAMESPACE takt:: FILE takt-config.cmake DESTINATION ${package})
write_basic_package_version_file(takt-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/takt-config-version.cmake DESTINATION ${package})

file(RELATIVE_PATH headers_from_libraries
  ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/takt.pc.in takt.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/takt.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The takt contributors")
set(CPACK_PACKAGE_DESCRIPTION
  "takt simulates a factory as actors that exchange events, in one process, as a
cluster, or with real equipment in the place of an actor. The package has the
command, example models, and libtakt with its headers.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "python3-zmq, python3-protobuf, graphviz")
include(CPack)
