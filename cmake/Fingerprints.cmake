# Writes a digest of each kernel module's code into FINGERPRINT_FOLDER/fingerprints/. The library
# refuses a plugin with other digests, since it would hand that plugin kernels that it reads wrongly.
# No compiler can show the order of two fields of one type, so the digests are of the text.
# As a script: cmake -DSOURCES=src -DFINGERPRINT_FOLDER=FOLDER -P cmake/Fingerprints.cmake
cmake_policy(VERSION 3.22)

# The first 64 bits of the SHA-256 of a header and the kernel headers that it reaches. Comments and
# blanks do not count, because an FPGA image takes hours to build again.
function(fingerprint_of header result)
  set(waiting ${header})
  set(seen)
  set(code)
  while(waiting)
    list(POP_FRONT waiting file)
    if(NOT file IN_LIST seen)
      list(APPEND seen ${file})
      file(READ ${SOURCES}/${file} text)
      string(REGEX MATCHALL "kernels/[a-z0-9_/]+[.]hpp\"" included "${text}")
      list(TRANSFORM included REPLACE "\"" "")
      list(APPEND waiting ${included})
      string(REGEX REPLACE "//[^\n]*|[ \t\r\n]+" "" text "${text}")
      string(APPEND code "${text}")
    endif()
  endwhile()
  if(NOT CMAKE_SCRIPT_MODE_FILE)
    list(TRANSFORM seen PREPEND ${SOURCES}/)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${seen})
  endif()
  string(SHA256 digest "${code}")
  string(SUBSTRING ${digest} 0 16 digest)
  set(${result} 0x${digest}U PARENT_SCOPE)
endfunction()

function(write_fingerprints)
  file(GLOB lists RELATIVE ${SOURCES}/kernels ${SOURCES}/kernels/*/list.hpp)
  list(TRANSFORM lists REPLACE "/.*" "" OUTPUT_VARIABLE modules)
  set(includes)
  foreach(module IN LISTS modules)
    fingerprint_of(kernels/${module}/list.hpp digest)
    string(APPEND includes "#include \"fingerprints/${module}.hpp\"\n")
    file(CONFIGURE OUTPUT ${FINGERPRINT_FOLDER}/fingerprints/${module}.hpp @ONLY CONTENT [[
#pragma once
#include "kernels/module.hpp"
template <>
struct wavelane::kernels::Fingerprint<wavelane::kernels::Module::@module@> {
    static constexpr std::uint64_t value = @digest@;
};
]])
  endforeach()
  fingerprint_of(device/plugin.hpp digest)
  file(CONFIGURE OUTPUT ${FINGERPRINT_FOLDER}/fingerprints/all.hpp @ONLY CONTENT [[
#pragma once
@includes@namespace wavelane::kernels {
inline constexpr std::uint64_t interface_fingerprint = @digest@;
}
]])
endfunction()

write_fingerprints()
