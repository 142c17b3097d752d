include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# The program describes itself, so none of these can fall behind its flags.
set(DESCRIBED ${PROJECT_BINARY_DIR}/described)
add_custom_command(TARGET fleetplan POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink fleetplan kubectl-fleetplan
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${DESCRIBED}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${DESCRIBED}/man1
  COMMAND fleetplan manual ${DESCRIBED}/man1
  COMMAND gzip -9nr ${DESCRIBED}/man1
  COMMAND fleetplan completion bash > ${DESCRIBED}/fleetplan
  COMMAND fleetplan completion zsh > ${DESCRIBED}/_fleetplan)

set(ZSH_COMPLETIONS ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
if(CMAKE_INSTALL_PREFIX STREQUAL /usr AND EXISTS /etc/debian_version)
  set(ZSH_COMPLETIONS ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
endif()

install(TARGETS fleetplan)
install(PROGRAMS ${PROJECT_BINARY_DIR}/kubectl-fleetplan TYPE BIN)
install(DIRECTORY ${DESCRIBED}/man1 TYPE MAN)
install(FILES ${DESCRIBED}/fleetplan DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${DESCRIBED}/_fleetplan DESTINATION ${ZSH_COMPLETIONS})
install(FILES README.md LICENSE TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs examples deploy TYPE DOC)

set(PACKAGE_DIR ${CMAKE_INSTALL_LIBDIR}/cmake/fleetplan)
install(TARGETS libfleetplan EXPORT fleetplan INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/fleetplan TYPE INCLUDE)
install(EXPORT fleetplan NAMESPACE fleetplan:: FILE fleetplan-config.cmake DESTINATION ${PACKAGE_DIR})
write_basic_package_version_file(fleetplan-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/fleetplan-config-version.cmake DESTINATION ${PACKAGE_DIR})

file(RELATIVE_PATH INCLUDES_FROM_PKGCONFIG
  ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/fleetplan.pc.in fleetplan.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/fleetplan.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The fleetplan authors" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION "How many more of each workload fit and what to buy, a training job's goodput
under failures, and whether CXL memory pooling pays. A program and a C library.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "kubernetes-client, slurm-client")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
include(CPack)
