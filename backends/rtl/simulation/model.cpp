// The build defines MODEL as the class that Verilator made, MODEL_HEADER as its header, and
// MAKE_MODEL as the function that this file defines.

#include "rtl/simulation/model.hpp"

#include <stdexcept>

#include MODEL_HEADER

namespace wavelane::rtl {
namespace {

class CompiledModel final : public Model {
public:
    CompiledModel() {
        context_.fatalOnError(false);
        context_.threads(1);
        // Whatever has no reset starts with arbitrary bits.
        context_.randReset(2);
        context_.randSeed(1);
        Verilated::threadContextp(&context_);
        core_ = std::make_unique<MODEL>(&context_);
        ports = static_cast<int>(core_->arlen.size());
        memory.rdata = reinterpret_cast<std::byte*>(&core_->rdata[0]);
        memory.araddr = &core_->araddr[0];
        memory.arlen = &core_->arlen[0];
        memory.awaddr = &core_->awaddr[0];
        memory.wdata = reinterpret_cast<const std::byte*>(&core_->wdata[0]);
        memory.wstrb = &core_->wstrb[0];
        core_->control_wstrb = 0xF;
        core_->control_bready = core_->control_rready = 1;
    }

    ~CompiledModel() override {
        Verilated::threadContextp(&context_);
        core_->final();
    }

    void settle() override {
        MODEL& core = *core_;
        Verilated::threadContextp(&context_);
        context_.assertOn(!reset);
        core.clock = 0;
        core.reset_n = !reset;
        core.control_awvalid = control.awvalid;
        core.control_wvalid = control.wvalid;
        core.control_arvalid = control.arvalid;
        core.control_awaddr = core.control_araddr = control.address;
        core.control_wdata = control.wdata;
        core.arready = memory.arready;
        core.rvalid = memory.rvalid;
        core.rlast = memory.rlast;
        core.rfailed = memory.rfailed;
        core.awready = memory.awready;
        core.wready = memory.wready;
        core.bvalid = memory.bvalid;
        core.bfailed = memory.bfailed;
        core.eval();
        control.awready = core.control_awready;
        control.wready = core.control_wready;
        control.bvalid = core.control_bvalid;
        control.arready = core.control_arready;
        control.rvalid = core.control_rvalid;
        control.rdata = core.control_rdata;
        memory.arvalid = core.arvalid;
        memory.rready = core.rready;
        memory.awvalid = core.awvalid;
        memory.awlen = core.awlen;
        memory.wvalid = core.wvalid;
        memory.wlast = core.wlast;
    }

    void tick() override {
        core_->clock = 1;
        core_->eval();
        if (context_.gotError()) {
            throw std::runtime_error("an assertion in the simulated design failed");
        }
    }

private:
    VerilatedContext context_;
    std::unique_ptr<MODEL> core_;
};

}  // namespace

std::unique_ptr<Model> MAKE_MODEL() {
    return std::make_unique<CompiledModel>();
}

}  // namespace wavelane::rtl
