set(flags -std=f2018 -Wall -Wextra $<$<BOOL:${WAVELANE_WERROR}>:-Werror>
          $<$<BOOL:${WAVELANE_SANITIZE}>:-fsanitize=address$<COMMA>undefined>)
target_compile_options(wavelane_flags INTERFACE "$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:${flags}>")

set(modules ${CMAKE_CURRENT_BINARY_DIR}/modules)
set(installed ${CMAKE_INSTALL_INCLUDEDIR}/wavelane/fortran)
add_library(wavelane_fortran SHARED wavelane.f90)
add_library(wavelane::fortran ALIAS wavelane_fortran)
set_target_properties(
  wavelane_fortran
  PROPERTIES EXPORT_NAME fortran Fortran_MODULE_DIRECTORY ${modules} INSTALL_RPATH $ORIGIN
             VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
# clang-tidy reads those commands, and no Fortran.
set_target_properties(wavelane_fortran PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_include_directories(wavelane_fortran INTERFACE $<BUILD_INTERFACE:${modules}>
                                                      $<INSTALL_INTERFACE:${installed}>)
target_link_libraries(wavelane_fortran PRIVATE wavelane $<BUILD_INTERFACE:wavelane_flags>)

install(TARGETS wavelane_fortran EXPORT wavelane-targets)
# A module file suits only the compiler that wrote it; others compile the source.
install(FILES ${modules}/wavelane.mod wavelane.f90 wavelane_c.inc wavelane_electrodes.inc
              wavelane_complex.inc wavelane_solver.inc DESTINATION ${installed})
