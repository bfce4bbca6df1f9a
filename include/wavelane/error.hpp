#pragma once

#include <stdexcept>

namespace wavelane {

/// Base of every exception that wavelane throws. Exhausted host memory is std::bad_alloc.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// A file, an array or an option cannot be used. The message names the cause and the remedy.
class InputError : public Error {
public:
    using Error::Error;
};

/// A device is missing, has failed or has run out of memory.
class DeviceError : public Error {
public:
    using Error::Error;
};

/// A result could not be written. A file that was there is left as it was.
class OutputError : public Error {
public:
    using Error::Error;
};

}  // namespace wavelane
