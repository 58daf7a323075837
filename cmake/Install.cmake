include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/shapejit)

file(RELATIVE_PATH library_from_program ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(shapejit_cli PROPERTIES INSTALL_RPATH $ORIGIN/${library_from_program})
install(TARGETS shapejit_cli)
install(TARGETS shapejit EXPORT shapejit)
install(DIRECTORY include/shapejit TYPE INCLUDE)

# Every dependency is private to the shared library, so the exported target is the whole package.
install(EXPORT shapejit NAMESPACE shapejit:: FILE shapejitConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(shapejitConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/shapejitConfigVersion.cmake DESTINATION ${package_folder})
