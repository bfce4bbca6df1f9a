# A project of its own, because it has its own compiler. cmake/Sycl.cmake runs it.
cmake_minimum_required(VERSION 3.22)
project(wavelane_sycl LANGUAGES CXX)

set(modules solve hpcg ceilings)
set(forms parallel-for single-task)
include(fpga/Options.cmake)

cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../..)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
include_directories(. ${root}/include ${root}/src ${FINGERPRINT_FOLDER})
# Fast math, this compiler's default, would undo compensated sums and the tests for NaN.
add_compile_options(-fp-model=precise -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                    $<$<BOOL:${WAVELANE_WERROR}>:-Werror>)
# DT_RPATH also serves the libraries that the runtime loads in turn.
add_link_options(-fp-model=precise LINKER:--disable-new-dtags)
# The plugins reach it through a link beside them, which an installation replaces.
set(CMAKE_BUILD_RPATH $ORIGIN/wavelane-dpcpp/lib)
if(CMAKE_LIBRARY_OUTPUT_DIRECTORY)
  file(MAKE_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
  file(CREATE_LINK ${WAVELANE_DPCPP} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/wavelane-dpcpp SYMBOLIC)
endif()

add_library(wavelane_sycl MODULE plugin.cpp)
list(JOIN modules "\",\"" module_names)
target_compile_definitions(wavelane_sycl PRIVATE WAVELANE_MODULES="${module_names}")
# It has no device code, so plain C++ with SYCL's headers saves a pass of the compiler.
target_include_directories(wavelane_sycl SYSTEM PRIVATE ${WAVELANE_DPCPP}/include/sycl
                                                        ${WAVELANE_DPCPP}/include)
target_compile_definitions(wavelane_sycl PRIVATE SYCL_DISABLE_FSYCL_SYCLHPP_WARNING)
target_compile_options(wavelane_sycl PRIVATE -O1)
target_link_options(wavelane_sycl PRIVATE -fsycl)
target_link_libraries(wavelane_sycl PRIVATE ${CMAKE_DL_LIBS})

# Adds the target `family`: an image for each module and launch form. In LINK, <image> stands for
# the file that is being made. A module may borrow another's `<module>_inventory`, and with
# `<module>_on_request` its images are built only by name. NO_CHIP says that kernels take no area,
# so that an image may hold more of them.
function(add_images family)
  cmake_parse_arguments(PARSE_ARGV 1 arg "NO_CHIP" "MEMORY;FOLDER" "COMPILE;LINK")
  add_custom_target(${family})
  if(arg_NO_CHIP)
    list(REMOVE_ITEM modules ceilings)
  endif()
  foreach(module IN LISTS modules)
    if(NOT ${module}_inventory)
      set(${module}_inventory ${module})
    endif()
    foreach(form IN LISTS forms)
      set(image wavelane_${family}_${module}_${form})
      string(MAKE_C_IDENTIFIER ${family}_${module}_${form} identifier)
      add_library(${image} MODULE EXCLUDE_FROM_ALL image.cpp)
      target_compile_definitions(${image} PRIVATE
        WAVELANE_IMAGE=${identifier}
        WAVELANE_INVENTORY="modules/${${module}_inventory}.hpp"
        ${${module}_definitions}
        WAVELANE_MEMORY=${arg_MEMORY}
        WAVELANE_SHARES_CHIP=$<NOT:$<BOOL:${arg_NO_CHIP}>>
        $<$<STREQUAL:${form},single-task>:WAVELANE_SINGLE_TASK>
        WAVELANE_VECTOR_UNROLL=${WAVELANE_FPGA_VECTOR_UNROLL}
        WAVELANE_MATRIX_UNROLL=${WAVELANE_FPGA_MATRIX_UNROLL}
        WAVELANE_ACCUMULATOR_DEPTH=${WAVELANE_FPGA_ACCUMULATOR_DEPTH}
        WAVELANE_CACHED_LOADS=$<BOOL:${WAVELANE_FPGA_CACHED_LOADS}>)
      # The host's half only submits kernels, and takes long to optimise.
      target_compile_options(${image} PRIVATE -fsycl -O2 "SHELL:-Xarch_host -O0" ${arg_COMPILE})
      string(REPLACE <image> $<TARGET_FILE:${image}> link "${arg_LINK}")
      target_link_options(${image} PRIVATE -fsycl -O2 -fsycl-device-code-split=off ${link})
      if(arg_FOLDER)
        set_target_properties(${image} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${arg_FOLDER})
      endif()
      if(NOT ${module}_on_request)
        add_dependencies(${family} ${image})
      endif()
    endforeach()
  endforeach()
  add_dependencies(${family} wavelane_sycl)
endfunction()

# Machine code for this CPU, which saves seconds at every start, and SPIR-V for any GPU.
set(targets -fsycl-targets=spir64_x86_64,spir64)
# The warning is about wide vectors in the host's copy of kernels, which never runs.
add_images(sycl NO_CHIP MEMORY device COMPILE ${targets} -Wno-psabi LINK ${targets})
include(fpga/Targets.cmake)
add_custom_target(plugins ALL)
add_dependencies(plugins sycl fpga-emu)
