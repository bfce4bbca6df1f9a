find_package(FastFloat REQUIRED)

target_sources(wavelane PRIVATE
  amgx.cpp
  entries.cpp
  fields.cpp
  input_stream.cpp
  matrix_market.cpp
  output_file.cpp
  problem.cpp
  text.cpp)
target_link_libraries(wavelane PRIVATE FastFloat::fast_float ZLIB::ZLIB)
