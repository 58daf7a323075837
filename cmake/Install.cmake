include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/shapejit)

install(TARGETS shapejit_program)
install(TARGETS shapejit EXPORT shapejit)
install(DIRECTORY include/shapejit TYPE INCLUDE)

# Every dependency is private to the shared library, so the exported target is the whole package.
install(EXPORT shapejit NAMESPACE shapejit:: FILE shapejitConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(shapejitConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/shapejitConfigVersion.cmake DESTINATION ${package_folder})
