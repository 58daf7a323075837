find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)

# The interpreter's own pybind11 comes first: before 2.12 it gives wrong arrays with NumPy 2.
execute_process(COMMAND ${Python_EXECUTABLE} -m pybind11 --cmakedir
                OUTPUT_VARIABLE pybind11_folder OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(pybind11 2.13 CONFIG QUIET HINTS ${pybind11_folder})
if(NOT pybind11_FOUND)
  message(FATAL_ERROR
    "The Python module needs pybind11 2.13 or later. Run: ${Python_EXECUTABLE} -m pip install "
    "pybind11. To build for another interpreter, set Python_EXECUTABLE.")
endif()

pybind11_add_module(shapejit_python MODULE NO_EXTRAS
  native/arrays.cpp native/data.cpp native/deploying.cpp native/distributed.cpp native/explanations.cpp
  native/fitting.cpp native/model.cpp native/module.cpp native/run.cpp
  native/runtime.cpp $<TARGET_OBJECTS:shapejit_cli>)
# It sees only the public headers, and the program that it brings along.
shapejit_use_layers(shapejit_python cli)
# OpenMP is linked only to read the limit that threadpoolctl sets.
target_link_libraries(shapejit_python PRIVATE shapejit_layers OpenMP::OpenMP_CXX)
# Nothing but the module's entry is exported, so its LLVM cannot meet numba's.
target_link_options(shapejit_python PRIVATE
  LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/python_exports.map)
# Each file would spend most of its time on pybind11's headers, and none has a hot loop.
target_compile_options(shapejit_python PRIVATE -O1)
set(package ${PROJECT_BINARY_DIR}/python/shapejit)
set_target_properties(shapejit_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package} UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

if(SKBUILD)
  # The module holds the program too, so the wheel needs nothing else.
  install(TARGETS shapejit_python LIBRARY DESTINATION shapejit)
else()
  # With PYTHONPATH=build/python, the package runs from its sources.
  file(GLOB sources CONFIGURE_DEPENDS shapejit/*.py shapejit/*.pyi shapejit/py.typed
       shapejit/*.jinja shapejit/*.css)
  file(MAKE_DIRECTORY ${package})
  foreach(source IN LISTS sources)
    cmake_path(GET source FILENAME name)
    file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC)
  endforeach()
endif()
