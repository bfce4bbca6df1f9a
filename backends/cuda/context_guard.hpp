#pragma once

#include <cuda.h>
#include <dlfcn.h>

namespace wavelane::cuda {

/// Gives the calling thread its current CUDA context back, and with that its current device.
/// cudaSetDevice could not do so for a thread that had none: it would start a context on card 0.
class ContextGuard {
public:
    ContextGuard() noexcept
        : saved_(driver().get != nullptr && driver().get(&context_) == CUDA_SUCCESS) {}
    ContextGuard(const ContextGuard&) = delete;
    ContextGuard& operator=(const ContextGuard&) = delete;
    ~ContextGuard() {
        if (saved_) {
            driver().set(context_);
        }
    }

private:
    struct Driver {
        decltype(&cuCtxGetCurrent) get;
        decltype(&cuCtxSetCurrent) set;
    };

    /// The plugin must load where there is no driver, so it cannot link one.
    static const Driver& driver() noexcept {
        static void* const library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
        static const Driver functions{
            reinterpret_cast<decltype(Driver::get)>(dlsym(library, "cuCtxGetCurrent")),
            reinterpret_cast<decltype(Driver::set)>(dlsym(library, "cuCtxSetCurrent"))};
        return functions;
    }

    CUcontext context_ = nullptr;
    bool saved_;
};

}  // namespace wavelane::cuda
