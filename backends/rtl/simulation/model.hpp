#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace wavelane::rtl {

/// The design's AXI4-Lite port.
struct ControlPins {
    // In.
    bool awvalid = false, wvalid = false, arvalid = false;
    std::uint32_t address = 0, wdata = 0;
    // Out. Responses are always accepted.
    bool awready = false, wready = false, bvalid = false, arready = false, rvalid = false;
    std::uint32_t rdata = 0;
};

/// Its AXI4 ports. A flag has a bit for each port, and the arrays are the design's own.
struct MemoryPins {
    // In.
    std::uint32_t arready = 0, rvalid = 0, rlast = 0, rfailed = 0;
    std::uint32_t awready = 0, wready = 0, bvalid = 0, bfailed = 0;
    std::byte* rdata = nullptr;
    // Out.
    std::uint32_t arvalid = 0, rready = 0, awvalid = 0, wvalid = 0;
    std::uint8_t awlen = 0;
    bool wlast = false;
    const std::uint64_t* araddr = nullptr;
    const std::uint8_t* arlen = nullptr;
    const std::uint64_t* awaddr = nullptr;
    const std::byte* wdata = nullptr;
    const std::uint64_t* wstrb = nullptr;
};

/// The design as Verilator has compiled it.
class Model {
public:
    Model() = default;
    Model(const Model&) = delete;
    Model& operator=(const Model&) = delete;
    virtual ~Model() = default;

    /// Takes the inputs, and sets the outputs, with the clock low.
    virtual void settle() = 0;
    /// Raises the clock. Throws std::runtime_error if an assertion fails.
    virtual void tick() = 0;

    int ports = 0;
    bool reset = false;
    ControlPins control;
    MemoryPins memory;
};

// Each is model.cpp, compiled for one build of the design. The small ones, which only the tests
// have, reach their limits on small inputs. All but the exact ones have stand-ins for arithmetic.
std::unique_ptr<Model> make_solver_model();
std::unique_ptr<Model> make_amr_model();
std::unique_ptr<Model> make_electrode64_model();
std::unique_ptr<Model> make_electrode40_model();
std::unique_ptr<Model> make_electrode32_model();
std::unique_ptr<Model> make_small_quick_model();
std::unique_ptr<Model> make_small_exact_model();
std::unique_ptr<Model> make_small_quick_amr_model();
std::unique_ptr<Model> make_small_exact_amr_model();
std::unique_ptr<Model> make_small_quick_electrode_model();
std::unique_ptr<Model> make_small_exact_electrode_model();

}  // namespace wavelane::rtl
