find_package(FastFloat REQUIRED)

target_sources(wavelane PRIVATE
  amgx.cpp
  binary.cpp
  decimal_comma.cpp
  entries.cpp
  fields.cpp
  format.cpp
  fortran_records.cpp
  harwell_boeing.cpp
  input_stream.cpp
  matrix_market.cpp
  muelu.cpp
  npy.cpp
  output_file.cpp
  petsc.cpp
  plain_columns.cpp
  problem.cpp
  text.cpp)
target_link_libraries(wavelane PRIVATE FastFloat::fast_float ZLIB::ZLIB)
