find_program(SHAPEJIT_PYTHON3 python3 REQUIRED HINTS /usr/bin)
add_test(NAME api.exports
         COMMAND ${SHAPEJIT_PYTHON3} -B ${CMAKE_CURRENT_SOURCE_DIR}/check_exports.py
                 ${PROJECT_SOURCE_DIR}/include $<TARGET_FILE:shapejit>
                 $<TARGET_FILE:shapejit_for_tests>)
