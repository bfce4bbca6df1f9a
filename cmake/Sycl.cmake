# Builds backends/sycl with DPC++, and puts its plugins beside the library.

set(user_cache $ENV{XDG_CACHE_HOME})
if(NOT user_cache)
  set(user_cache $ENV{HOME}/.cache)
endif()
set(WAVELANE_DPCPP ${user_cache}/wavelane/dpcpp CACHE PATH "The folder that holds bin/icpx")
cmake_path(ABSOLUTE_PATH WAVELANE_DPCPP BASE_DIRECTORY ${PROJECT_SOURCE_DIR} NORMALIZE)
include(backends/sycl/fpga/Options.cmake)

if(NOT WAVELANE_SYCL)
  return()
endif()
set(icpx ${WAVELANE_DPCPP}/bin/icpx)
if(NOT EXISTS ${icpx})
  if(WAVELANE_SYCL STREQUAL "REQUIRED")
    message(FATAL_ERROR "${icpx} was not found, and the SYCL and FPGA plugins are required.")
  endif()
  message(STATUS "${icpx} was not found: building without the SYCL and FPGA plugins")
  return()
endif()

# What activating a conda environment would do: use its own C++ headers, which suit this compiler.
set(conda_flags ${WAVELANE_DPCPP}/bin/x86_64-conda-linux-gnu-icpx.cfg)
set(flags)
if(EXISTS ${conda_flags})
  file(STRINGS ${conda_flags} flags)
  list(JOIN flags " " flags)
endif()

set(sycl_settings -DCMAKE_CXX_COMPILER=${icpx} "-DCMAKE_CXX_FLAGS=${flags}"
                  -DWAVELANE_DPCPP=${WAVELANE_DPCPP} -DWAVELANE_WERROR=${WAVELANE_WERROR}
                  -DFINGERPRINT_FOLDER=${FINGERPRINT_FOLDER})
get_cmake_property(fpga_options CACHE_VARIABLES)
list(FILTER fpga_options INCLUDE REGEX "^WAVELANE_FPGA_")
list(TRANSFORM fpga_options REPLACE "(.+)" "-D\\1=\${\\1}")
string(CONFIGURE "${fpga_options}" fpga_options)

# The compiler looks for its helpers on the PATH.
set(sycl_folder ${PROJECT_BINARY_DIR}/sycl)
set(build_sycl ${CMAKE_COMMAND} -E env PATH=$ENV{PATH}:${WAVELANE_DPCPP}/bin
               ${CMAKE_COMMAND} --build ${sycl_folder})

include(ExternalProject)
ExternalProject_Add(sycl
  SOURCE_DIR ${PROJECT_SOURCE_DIR}/backends/sycl
  PREFIX ${sycl_folder}/steps
  BINARY_DIR ${sycl_folder}
  CMAKE_ARGS ${sycl_settings} ${fpga_options} -DCMAKE_BUILD_TYPE=Release
             -DCMAKE_LIBRARY_OUTPUT_DIRECTORY=${CMAKE_LIBRARY_OUTPUT_DIRECTORY}
  BUILD_COMMAND ${build_sycl}
  BUILD_ALWAYS ON
  INSTALL_COMMAND ""
  STEP_TARGETS configure)

foreach(target fpga-emu fpga-report fpga-simulator fpga-board)
  add_custom_target(${target} COMMAND ${build_sycl} --target ${target} USES_TERMINAL VERBATIM)
  add_dependencies(${target} sycl-configure)
endforeach()
