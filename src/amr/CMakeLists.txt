target_sources(
  wavelane
  PRIVATE fields.cpp
          mesh.cpp
          objects.cpp
          options.cpp
          output.cpp
          run.cpp
          stepper.cpp)

# The unrolled sweep takes minutes to compile with every check, for every instruction set.
if(WAVELANE_SANITIZE)
  cmake_language(DEFER DIRECTORY ${PROJECT_SOURCE_DIR} CALL set_source_files_properties
                 backends/cpu/tuned/amr.cpp DIRECTORY backends PROPERTIES COMPILE_OPTIONS
                 "-fno-sanitize=undefined$<SEMICOLON>-DHWY_COMPILE_ONLY_STATIC")
endif()
