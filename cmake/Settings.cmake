if(NOT CMAKE_BUILD_TYPE)
  # For this project's folders alone, so that one which includes it keeps its own flags.
  set(CMAKE_BUILD_TYPE Release)
  if(PROJECT_IS_TOP_LEVEL)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
endif()

include(GNUInstallDirs)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

find_program(WAVELANE_CCACHE_PROGRAM ccache)
if(WAVELANE_CCACHE AND WAVELANE_CCACHE_PROGRAM)
  foreach(language IN ITEMS C CXX CUDA)
    if(NOT DEFINED CMAKE_${language}_COMPILER_LAUNCHER)
      set(CMAKE_${language}_COMPILER_LAUNCHER ${WAVELANE_CCACHE_PROGRAM})
    endif()
  endforeach()
endif()

set(SOURCES ${PROJECT_SOURCE_DIR}/src)
set(FINGERPRINT_FOLDER ${PROJECT_BINARY_DIR}/generated)
include(${CMAKE_CURRENT_LIST_DIR}/Fingerprints.cmake)

# Warnings and sanitizers, for every target of the project.
add_library(wavelane_flags INTERFACE)
set(flags -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
          -fno-semantic-interposition -fno-math-errno)
if(WAVELANE_WERROR)
  list(APPEND flags -Werror)
endif()
if(WAVELANE_SANITIZE)
  # The tests' own code is left as it is: their plain references would take minutes.
  set(checks -fsanitize=address,undefined -fno-sanitize-recover=all -Og -UNDEBUG -Wno-error)
  list(APPEND flags "$<$<NOT:$<BOOL:$<TARGET_PROPERTY:IS_TEST>>>:${checks}>")
  target_link_options(wavelane_flags INTERFACE -fsanitize=address,undefined)
endif()
target_compile_options(wavelane_flags INTERFACE "$<$<COMPILE_LANGUAGE:C,CXX>:${flags}>")

# For code that may see the private headers: the library and its tests.
add_library(wavelane_internal INTERFACE)
target_include_directories(wavelane_internal INTERFACE ${PROJECT_SOURCE_DIR}/include
                                                       ${PROJECT_SOURCE_DIR}/src ${FINGERPRINT_FOLDER})
target_link_libraries(wavelane_internal INTERFACE wavelane_flags fmt::fmt)
