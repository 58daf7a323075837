# The fault tests drive real processes from Python's unittest. They are left out of sanitizer
# builds, whose run-time library works under neither LD_PRELOAD, strace nor QEMU.
if(SHAPEJIT_SANITIZERS)
  return()
endif()

add_executable(cache_probe probe.cpp)
target_link_libraries(cache_probe PRIVATE shapejit Threads::Threads)
target_compile_options(cache_probe PRIVATE -O0)

add_library(fault_shim MODULE shim.cpp)
target_link_libraries(fault_shim PRIVATE ${CMAKE_DL_LIBS})
target_compile_options(fault_shim PRIVATE -O0 -U_FORTIFY_SOURCE)

foreach(name accounts commands cpus damage deaths file_system forks limits orphans races switch)
  add_test(NAME faults.${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
           COMMAND ${SHAPEJIT_PYTHON3} -B -m unittest -v test_${name})
  set_tests_properties(faults.${name} PROPERTIES
    LABELS faults TIMEOUT 900 ENVIRONMENT SHAPEJIT_BUILD_DIR=${PROJECT_BINARY_DIR}
    SKIP_REGULAR_EXPRESSION "\nOK \\(skipped=")
endforeach()
