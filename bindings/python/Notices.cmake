# Fills the wheel's licenses/ with the notices of others' code in it, from Debian's packages.
# It runs after Bundle.cmake, which sets `package` and `needed`. `nanobind` is that package's folder.

set(notices ${package}/licenses)
file(MAKE_DIRECTORY ${notices})

# Of the code that is compiled in, a header stands for its package.
set(files Eigen/Core fast_float/fast_float.h dmumps_c.h scotch/scotch.h)
foreach(path IN LISTS needed)
  file(REAL_PATH ${path} path)
  cmake_path(GET path FILENAME name)
  if(NOT name MATCHES "^libwavelane")
    list(APPEND files ${name})
  endif()
endforeach()
list(TRANSFORM files PREPEND "*/" OUTPUT_VARIABLE patterns)
execute_process(COMMAND dpkg-query --search ${patterns} OUTPUT_VARIABLE owners ERROR_QUIET)

set(missing)
foreach(name IN LISTS files)
  string(REGEX REPLACE "([.+])" "[\\1]" pattern ${name})
  string(REGEX MATCH "\n([^:, \n]+)[^\n]*/${pattern}\n" line "\n${owners}")
  set(copyright /usr/share/doc/${CMAKE_MATCH_1}/copyright)
  if(NOT line OR NOT EXISTS ${copyright})
    list(APPEND missing ${name})
    continue()
  endif()
  file(COPY_FILE ${copyright} ${notices}/${CMAKE_MATCH_1}.txt)
  # A notice only names the file of a common licence.
  file(READ ${copyright} text)
  string(REGEX MATCHALL "/usr/share/common-licenses/[A-Za-z0-9.-]*[A-Za-z0-9]" common "${text}")
  foreach(licence IN LISTS common)
    cmake_path(GET licence FILENAME title)
    if(EXISTS ${licence})
      file(COPY_FILE ${licence} ${notices}/${title})
    endif()
  endforeach()
endforeach()

file(GLOB_RECURSE licence ${nanobind}/../nanobind-*.dist-info/LICENSE)
if(licence)
  list(GET licence 0 licence)
  file(COPY_FILE ${licence} ${notices}/nanobind.txt)
  # Its hash map has the licence at the head of each file.
  file(READ ${nanobind}/ext/robin_map/include/tsl/robin_map.h text)
  string(FIND "${text}" "#ifndef" end)
  string(SUBSTRING "${text}" 0 ${end} text)
  file(WRITE ${notices}/robin-map.txt "${text}")
else()
  list(APPEND missing nanobind)
endif()

if(missing)
  list(JOIN missing "\n" missing)
  file(WRITE ${notices}/MISSING.txt
       "Add the notices of these before you pass this wheel on:\n${missing}\n")
endif()
