#include "wavelane/processes.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <array>
#include <cstdlib>
#include <string_view>

#include "comm/communicator.hpp"
#include "device/registry.hpp"
#include "wavelane/error.hpp"

namespace wavelane {
namespace {

const comm::TransportPlugin& mpi_plugin() {
    const std::filesystem::path path = device::plugin_path("mpi");
    // Open MPI's own components look for its symbols among the global ones.
    void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
    const auto* plugin = static_cast<const comm::TransportPlugin*>(
        library != nullptr ? dlsym(library, "wavelane_mpi") : nullptr);
    if (plugin == nullptr || plugin->interface_version != comm::transport_interface_version) {
        throw DeviceError(fmt::format(
            "several ranks need the MPI plugin, which does not load ({}); install MPI and "
            "PT-Scotch, and build again",
            plugin == nullptr ? dlerror() : "it is from another build"));
    }
    return *plugin;
}

/// Open MPI's launcher and PMI give the job's size, and PMIx only a rank.
bool launched_with_others() {
    for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
        if (const char* size = std::getenv(name)) {
            return std::string_view(size) != "1";
        }
    }
    return std::getenv("PMIX_RANK") != nullptr;
}

comm::Communicator communicator_from(comm::Transport* transport, const char* cause) {
    if (transport == nullptr) {
        throw DeviceError(cause);
    }
    return comm::Communicator(std::unique_ptr<comm::Transport>(transport));
}

}  // namespace

const comm::Communicator& comm::communicator_of(const Processes& processes) {
    return *processes.communicator_;
}

Processes::Processes() : Processes(comm::Communicator()) {}

Processes::Processes(comm::Communicator communicator)
    : communicator_(std::make_shared<comm::Communicator>(std::move(communicator))) {}

Processes Processes::of_mpi(int fortran_handle) {
    return Processes(communicator_from(mpi_plugin().duplicate(fortran_handle),
                                       "the communicator cannot be used; call MPI_Init first, and "
                                       "give MPI_Comm_c2f(communicator)"));
}

Processes Processes::launched() {
    if (!launched_with_others()) {
        return {};
    }
    return Processes(communicator_from(mpi_plugin().world(), "MPI could not be started"));
}

int Processes::rank() const {
    return communicator_->rank();
}

int Processes::size() const {
    return communicator_->size();
}

double Processes::largest(double value) const {
    return communicator_->largest(value);
}

Traffic Processes::traffic() const {
    const Traffic mine = communicator_->traffic();
    std::array counts{mine.messages, mine.bytes, mine.collectives};
    communicator_->reduce(counts, comm::Join::largest);
    return {counts[0], counts[1], counts[2], largest(mine.waiting_seconds)};
}

void Processes::together(const std::function<void()>& work) const {
    communicator_->together(work);
}

void Processes::fail(int exit_code, const std::function<void()>& explain) const {
    communicator_->fail(exit_code, explain);
}

}  // namespace wavelane
