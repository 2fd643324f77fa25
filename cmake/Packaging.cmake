include(GNUInstallDirs)

add_custom_command(TARGET stockbench POST_BUILD
  COMMAND stockbench completion bash > stockbench.bash
  COMMAND stockbench completion fish > stockbench.fish)

# The system's C++ library can be older than the compiler's, as on Debian 12. Then the compiler's is installed too.
find_file(CXX_LIBRARY libstdc++.so.6 PATHS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES} NO_DEFAULT_PATH REQUIRED)
file(REAL_PATH ${CXX_LIBRARY} cxx_library)
if(NOT cxx_library MATCHES "^(/usr)?/lib")
  install(FILES ${cxx_library} DESTINATION lib/stockbench RENAME libstdc++.so.6)
  # Otherwise CMake pads the built program's path with empty entries, which mean the current folder.
  set_target_properties(stockbench PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON
                                              INSTALL_RPATH $ORIGIN/../lib/stockbench)
endif()

install(TARGETS stockbench)
install(FILES ${PROJECT_BINARY_DIR}/stockbench.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME stockbench)
install(FILES ${PROJECT_BINARY_DIR}/stockbench.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The stockbench authors")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# These hold the servers without their system services.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "mariadb-server-core | mysql-server-core-8.0 | mysql-community-server-core, mariadb-client-core | mysql-client-core-8.0 | mysql-community-client-core, redis-tools")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gnuplot-nox | gnuplot, fonts-dejavu-core")
include(CPack)
