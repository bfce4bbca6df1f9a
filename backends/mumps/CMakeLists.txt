# The sequential MUMPS defines MPI's names as stubs, and has the same names as the parallel one that
# a caller's PETSc may load. So its archives are linked in and hidden, and Scotch's with them.
set(archives)
foreach(name IN ITEMS dmumps_seq zmumps_seq mumps_common_seq pord_seq mpiseq_seq esmumps scotch
                      scotcherr)
  find_library(MUMPS_${name}_LIBRARY NAMES lib${name}.a ${name} REQUIRED)
  list(APPEND archives ${MUMPS_${name}_LIBRARY})
endforeach()
find_path(SCOTCH_INCLUDE_DIR scotch.h PATH_SUFFIXES scotch REQUIRED)
# The build for OpenMP shares the library's threads, where the others would start their own.
find_library(OPENBLAS_LIBRARY openblas PATH_SUFFIXES openblas-openmp REQUIRED)

add_library(wavelane_mumps MODULE plugin.cpp)
target_include_directories(wavelane_mumps PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_include_directories(wavelane_mumps SYSTEM PRIVATE ${SCOTCH_INCLUDE_DIR})
target_link_libraries(wavelane_mumps PRIVATE wavelane_flags wavelane_mumps_headers ${archives}
                                             ${OPENBLAS_LIBRARY} gfortran OpenMP::OpenMP_CXX)
# In a wheel, the libraries that it needs lie beside it, and DT_RPATH also serves theirs.
target_link_options(wavelane_mumps PRIVATE LINKER:--exclude-libs,ALL LINKER:--gc-sections
                                           LINKER:--no-undefined LINKER:--disable-new-dtags)
set_target_properties(wavelane_mumps PROPERTIES CXX_VISIBILITY_PRESET hidden BUILD_RPATH $ORIGIN)
