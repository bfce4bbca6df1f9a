#include "solver/structure/structure.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "wavelane/error.hpp"

namespace wavelane::solver {
namespace {

/// The numbers that any rank uses, in ascending order.
std::vector<int> distinct_fields(const comm::Communicator& comm, const std::vector<int>& fields,
                                 Index rows) {
    std::set<int> seen;
    const auto check_count = [&seen] {
        if (std::ssize(seen) > linalg::Fields::most) {
            throw InputError(
                fmt::format("there are more than {} different fields; give each unknown "
                            "the number of its physical field, such as 0 or 1",
                            linalg::Fields::most));
        }
    };
    comm.together([&] {
        if (std::ssize(fields) != rows) {
            throw InputError(fmt::format("there are {} fields for {} unknowns; give one for each",
                                         fields.size(), rows));
        }
        for (const int field : fields) {
            seen.insert(field);
            check_count();
        }
    });
    const std::vector<int> all = comm.concatenate<int>(std::vector(seen.begin(), seen.end()));
    seen.insert(all.begin(), all.end());
    check_count();
    return {seen.begin(), seen.end()};
}

}  // namespace

Structure::Structure(const linalg::Context& context, const linalg::SystemMatrix& given,
                     StructureHints hints)
    : context_(context), hints_(std::move(hints)), given_count_(hints_.one_field ? 1 : 0) {
    const std::vector<int> fields = std::exchange(hints_.fields, {});
    if (!context.comm.largest(!fields.empty())) {
        return;
    }
    if (hints_.one_field) {
        throw InputError("both fields and one-field were given; leave one of them out");
    }
    const std::vector<int> numbers = distinct_fields(context.comm, fields, given.rows());
    given_count_ = static_cast<int>(numbers.size());
    given_fields_.reserve(fields.size());
    const auto& renumbering = given.renumbering();
    const auto order = renumbering ? renumbering->order() : std::vector<Index>();
    for (Index row = 0; row < given.rows(); ++row) {
        const int field = fields[order.empty() ? row : order[row]];
        given_fields_.push_back(
            static_cast<Index>(std::ranges::lower_bound(numbers, field) - numbers.begin()));
    }
}

void Structure::find(const linalg::SystemMatrix& given) {
    if (!hints_.searches) {
        return;
    }
    const bool is_first = std::exchange(is_first_, false);
    if (given_count_ != 1) {
        multipliers_ = find_multipliers(context_, given, given_fields_, is_first || multipliers_,
                                        hints_.wanted == Preconditioner::schur);
    }
    // Zeros on the diagonal of a cell's block, as where its equations are in another order than its
    // unknowns, look like an irregular saddle point.
    if (is_first && (!multipliers_ || multipliers_->kind == Multipliers::Kind::irregular ||
                     hints_.wanted == Preconditioner::cpr)) {
        nodes_ = find_nodes(context_, given, hints_);
    }
    if (is_first && !nodes_ && !multipliers_ && given_count_ == 0 && hints_.block_size == 0) {
        species_ = find_species(context_, given);
    }
    if (nodes_ && hints_.wanted != Preconditioner::schur) {
        multipliers_.reset();
    }
}

void Structure::settle(const linalg::SystemMatrix& prepared, const linalg::Scaling& scaling) {
    has_cells_ = nodes() != nullptr && !prepared.symmetric();
    device::Executor& builder = context_.device.builder();
    linalg::Buffer<Index> labels;
    int count = given_count_;
    if (count > 0) {
        labels = {builder, given_fields_};
    } else if (multipliers_) {
        count = 2;
        labels = {builder, prepared.rows()};
        builder.copy(labels.data(), multipliers_->labels.data(), prepared.rows());
    } else if (nodes_ && (has_cells_ || !(nodes_->has_translations || hints_.has_modes))) {
        count = nodes_->block();
        labels = nodes_->components(builder, prepared.rows());
    } else if (species_) {
        count = species_->block();
        labels = species_->components(builder, prepared.rows());
    }
    fields_.reset();
    if (count > 1) {
        fields_.emplace(context_, std::move(labels), count, prepared.for_setup(),
                        scaling.weights.data(), scaling.units.data(), multipliers_.has_value());
    }
}

}  // namespace wavelane::solver
