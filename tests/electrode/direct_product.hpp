#pragma once

#include "workloads/electrode/direct_sums.hpp"
#include "workloads/electrode/system.hpp"

namespace wavelane::test {

/// The three direct sums of a system in atomic units, with the atoms in their given order.
class DirectProduct {
public:
    DirectProduct(const Device& device, const ElectrodeSystem& system,
                  const EwaldSettings& settings)
        : device_(device::executor_of(device)),
          cell_(cell_of(system)),
          ewald_(device_, cell_, settings, cell_.height, cell_.size()),
          sums_(device_, cell_, ewald_, electrode::divide_evenly({}, cell_, ewald_), {}) {}

    [[nodiscard]] ElectrodeSetup setup() const { return sums_.describe(); }

    /// In the order of plain_sums.
    std::array<std::vector<double>, 3> operator()(const std::vector<double>& charges) {
        const auto x = electrode::upload(device_, charges);
        const electrode::Terms terms = sums_.multiply(x.data(), false);
        const auto fetch = [&](const double* term) {
            return term != nullptr ? device::to_host(device_, term, x.size())
                                   : std::vector<double>(charges.size());
        };
        return {fetch(terms.first), fetch(terms.second), fetch(terms.third)};
    }

private:
    static electrode::Cell cell_of(const ElectrodeSystem& system) {
        electrode::Cell cell{electrode::periods_of(system), system.box[2]};
        for (const ElectrodeAtom& atom : system.atoms) {
            cell.atoms.push_back(
                {atom.position[0], atom.position[1], atom.position[2], 1 / (atom.eta * atom.eta)});
            cell.screening.push_back(0);
        }
        return cell;
    }

    device::Executor& device_;
    electrode::Cell cell_;
    electrode::Ewald ewald_;
    electrode::DirectSums sums_;
};

}  // namespace wavelane::test
