#include "c/boundary.hpp"

#include <array>
#include <cfenv>
#include <cstdio>
#include <new>

#include "wavelane/version.hpp"

namespace wavelane::c {
namespace {

/// Of a fixed size, since it must also tell of exhausted memory.
thread_local std::array<char, 2048> last_error{};

wavelane_status failure(wavelane_status status, const char* message) noexcept {
    std::snprintf(last_error.data(), last_error.size(), "%s", message);
    return status;
}

wavelane_status outcome_of(const std::function<void()>& work) noexcept {
    try {
        work();
        return WAVELANE_OK;
    } catch (const NotConverged& error) {
        return failure(WAVELANE_NOT_CONVERGED, error.what());
    } catch (const InputError& error) {
        return failure(WAVELANE_BAD_INPUT, error.what());
    } catch (const DeviceError& error) {
        return failure(WAVELANE_DEVICE_FAILED, error.what());
    } catch (const std::bad_alloc&) {
        return failure(WAVELANE_OUT_OF_MEMORY, "the host is out of memory");
    } catch (const std::exception& error) {
        return failure(WAVELANE_INTERNAL_ERROR, error.what());
    } catch (...) {
        return failure(WAVELANE_INTERNAL_ERROR, "an unknown exception was thrown");
    }
}

}  // namespace

wavelane_status run_guarded(const std::function<void()>& work) noexcept {
    // Fortran programs often trap on invalid operations, or report their flags when they stop.
    std::fenv_t callers{};
    std::feholdexcept(&callers);
    const wavelane_status status = outcome_of(work);
    std::fesetenv(&callers);
    return status;
}

}  // namespace wavelane::c

const char* wavelane_last_error() {
    return wavelane::c::last_error.data();
}

const char* wavelane_version() {
    return wavelane::version().data();  // It views a literal.
}
