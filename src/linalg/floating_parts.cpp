#include "linalg/floating_parts.hpp"

#include <algorithm>
#include <numeric>

#include "linalg/spanning_forest.hpp"

namespace wavelane::linalg {
namespace {

/// The global numbers of the parts in which no tree is anchored, in ascending order.
std::vector<GlobalIndex> parts_that_float(const comm::Communicator& comm,
                                          const SpanningForest& forest,
                                          const std::vector<Index>& anchored) {
    std::vector<GlobalIndex> held;
    for (const auto& [tree, part] : forest.joined) {
        if (anchored[tree] != 0) {
            held.push_back(part);
        }
    }
    held = comm.concatenate<GlobalIndex>(held);
    std::sort(held.begin(), held.end());
    std::vector<GlobalIndex> floating;
    for (Index tree = 0; tree < forest.trees; ++tree) {
        const GlobalIndex number = forest.first_tree + tree;
        if (anchored[tree] == 0 && forest.part_of(tree) == number &&
            !std::ranges::binary_search(held, number)) {
            floating.push_back(number);
        }
    }
    return comm.concatenate<GlobalIndex>(floating);
}

}  // namespace

std::unique_ptr<FloatingParts> FloatingParts::of(const Context& context,
                                                 const SystemMatrix& matrix) {
    device::Executor& builder = context.device.builder();
    const kernels::Csr csr = matrix.for_setup();
    const SpanningForest forest(builder, matrix.map(), {{csr, nullptr, nullptr}});
    const auto marks = Buffer<Index>::zeros(builder, forest.trees);
    builder.launch(csr.rows, kernels::AnchorTrees{csr, forest.tree_of_node.data(), marks.data()});
    const std::vector<GlobalIndex> floating = parts_that_float(
        context.comm, forest, device::to_host(builder, marks.data(), marks.size()));
    if (floating.empty()) {
        return nullptr;
    }

    std::vector<Index> part_of_tree(forest.trees, -1);
    std::vector<bool> begins_here(floating.size());
    for (Index tree = 0; tree < forest.trees; ++tree) {
        const auto found = std::ranges::lower_bound(floating, forest.part_of(tree));
        if (found != floating.end() && *found == forest.part_of(tree)) {
            part_of_tree[tree] = static_cast<Index>(found - floating.begin());
            begins_here[part_of_tree[tree]] = *found >= forest.first_tree;
        }
    }
    FloatingParts parts(context, csr.rows);
    if (context.comm.smallest(std::ranges::count(part_of_tree, 0) == forest.trees)) {
        parts.sizes_ = {static_cast<double>(matrix.total_rows())};
        parts.first_rows_.assign(context.comm.rank() == 0 ? 1 : 0, 0);
        return std::make_unique<FloatingParts>(std::move(parts));
    }
    std::vector<Index> of_row = device::to_host(builder, forest.tree_of_node.data(), csr.rows);
    for (Index& number : of_row) {
        number = part_of_tree[number];
    }
    parts.list_rows(of_row, begins_here);
    return std::make_unique<FloatingParts>(std::move(parts));
}

void FloatingParts::list_rows(const std::vector<Index>& parts,
                              const std::vector<bool>& begins_here) {
    // Long enough that the host has few sums to add, and short enough to fill a GPU.
    constexpr Index chunk_rows = 128;
    const auto count = static_cast<Index>(begins_here.size());
    std::vector<Index> starts(Offset{count} + 1);
    for (const Index part : parts) {
        starts[part + 1] += part >= 0 ? 1 : 0;
    }
    sizes_.assign(starts.begin() + 1, starts.end());
    context_.comm.reduce(sizes_);
    std::partial_sum(starts.begin(), starts.end(), starts.begin());

    std::vector<Index> listed(starts.back());
    std::vector<Index> next = starts;
    for (Index row = 0; row < rows_; ++row) {
        if (parts[row] >= 0) {
            listed[next[parts[row]]++] = row;
        }
    }
    std::vector<Index> chunk_starts;
    for (Index part = 0; part < count; ++part) {
        if (begins_here[part]) {
            first_rows_.push_back(listed[starts[part]]);
        }
        for (Offset start = starts[part]; start < starts[part + 1]; start += chunk_rows) {
            chunk_starts.push_back(static_cast<Index>(start));
            part_of_chunk_.push_back(part);
        }
    }
    chunk_starts.push_back(starts.back());
    part_of_row_ = {context_.device, parts};
    listed_rows_ = {context_.device, listed};
    chunk_starts_ = {context_.device, chunk_starts};
}

Nullspace::Squares FloatingParts::remove_from(double* x) const {
    device::Executor& device = context_.device;
    if (part_of_row_.size() == 0) {
        const double mean = context_.reduce(rows_, kernels::Sum{{}, x}) / sizes_.front();
        return {context_.reduce(rows_, kernels::ScaleAndShift{{}, x, 1, -mean, x}),
                mean * mean * sizes_.front()};
    }
    std::vector<double> means(sizes_.size());
    if (const auto chunks = static_cast<Index>(part_of_chunk_.size()); chunks > 0) {
        const Buffer<double> sums(device, chunks);
        device.launch(chunks,
                      kernels::SumChunks{chunk_starts_.data(), listed_rows_.data(), x, sums.data(),
                                         static_cast<Index>(listed_rows_.size())});
        const std::vector<double> of_chunk = device::to_host(device, sums.data(), chunks);
        for (Index chunk = 0; chunk < chunks; ++chunk) {
            means[part_of_chunk_[chunk]] += of_chunk[chunk];
        }
    }
    context_.comm.reduce(means);
    double removed = 0;
    for (std::size_t part = 0; part < means.size(); ++part) {
        means[part] /= sizes_[part];
        removed += means[part] * means[part] * sizes_[part];
    }
    const Buffer<double> on_device(device, means);
    return {context_.reduce(
                rows_, kernels::SubtractPartMeans{{}, part_of_row_.data(), on_device.data(), x}),
            removed};
}

}  // namespace wavelane::linalg
