set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI COMPONENTS CXX)
# Debian keeps the build with 64-bit numbers in a folder of its own. The archives are linked in and
# hidden, so that they do not meet another PT-Scotch in the caller's program.
find_path(PTSCOTCH_INCLUDE_DIR ptscotch.h PATH_SUFFIXES scotch-int64)
find_library(PTSCOTCH_LIBRARY NAMES libptscotch.a ptscotch PATH_SUFFIXES scotch-int64)
if(NOT (MPI_FOUND AND PTSCOTCH_INCLUDE_DIR AND PTSCOTCH_LIBRARY))
  if(WAVELANE_MPI STREQUAL "REQUIRED")
    message(FATAL_ERROR "MPI or PT-Scotch was not found, and the MPI plugin is required.")
  endif()
  message(NOTICE "MPI or PT-Scotch was not found: building for one process only.")
  return()
endif()
cmake_path(GET PTSCOTCH_LIBRARY PARENT_PATH scotch_folder)
find_library(SCOTCH_LIBRARY NAMES libscotch.a scotch HINTS ${scotch_folder} REQUIRED)
find_library(SCOTCH_ERROR_LIBRARY NAMES libptscotcherr.a ptscotcherr HINTS ${scotch_folder} REQUIRED)

add_library(wavelane_mpi MODULE partition.cpp transport.cpp)
target_include_directories(wavelane_mpi PRIVATE .. ${PROJECT_SOURCE_DIR}/src)
target_include_directories(wavelane_mpi SYSTEM PRIVATE ${PTSCOTCH_INCLUDE_DIR})
target_link_libraries(wavelane_mpi PRIVATE wavelane_flags ${PTSCOTCH_LIBRARY} ${SCOTCH_LIBRARY}
                                           ${SCOTCH_ERROR_LIBRARY} MPI::MPI_CXX ${CMAKE_DL_LIBS})
target_link_options(wavelane_mpi PRIVATE LINKER:--exclude-libs,ALL LINKER:--gc-sections
                                         LINKER:--no-undefined)
set_target_properties(wavelane_mpi PROPERTIES CXX_VISIBILITY_PRESET hidden)
