target_sources(
  wavelane
  PRIVATE fields.cpp
          mesh.cpp
          objects.cpp
          options.cpp
          output.cpp
          run.cpp
          stepper.cpp)
