#include "linalg/repartition.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "linalg/index_map.hpp"

namespace wavelane::linalg {
namespace {

constexpr GlobalIndex no_cluster = -1;

std::vector<GlobalIndex> copy_of(std::span<const GlobalIndex> columns) {
    std::vector<GlobalIndex> copy;
    reserve_large(copy, columns.size());
    copy.assign(columns.begin(), columns.end());
    return copy;
}

/// A rank's rows with their columns in the local numbering.
struct Pattern {
    Pattern(const comm::Communicator& comm, const LocalRowsView& rows, int node_size)
        : offsets(rows.row_offsets),
          values(rows.values),
          given_columns(rows.columns),
          columns(copy_of(rows.columns)),
          map(comm, comm::Ownership::gathered(comm, rows.rows()), std::span(columns)),
          block(node_size),
          strongest(rows.rows() / block, std::numeric_limits<double>::min()) {
        for (Index row = 0; row < rows.rows(); row += block) {
            double& largest = strongest[row / block];
            for (Offset entry = offsets[row]; entry < offsets[row + block]; ++entry) {
                const bool inside = columns[entry] >= row && columns[entry] < row + block;
                largest = std::max(largest, inside ? 0 : std::fabs(values[entry]));
            }
        }
    }

    /// Calls `visit(column, strength)` for the node that starts at a row, until that returns true.
    /// Its strongest coupling to another node has the strength 1.
    template <class Visit>
    bool any_neighbour(Index row, const Visit& visit) const {
        const double scale = 1 / strongest[row / block];
        for (Offset entry = offsets[row]; entry < offsets[row + block]; ++entry) {
            if (visit(columns[entry], scale * std::fabs(values[entry]))) {
                return true;
            }
        }
        return false;
    }

    std::span<const Offset> offsets;
    std::span<const double> values;
    std::span<const GlobalIndex> given_columns;
    std::vector<GlobalIndex> columns;
    IndexMap map;
    int block;
    std::vector<double> strongest;
};

/// A cluster for each row and ghost, and who owns the clusters.
struct Clusters {
    std::vector<GlobalIndex> of_row;
    comm::Ownership ownership;
};

/// Gives every waiting node the cluster of a strong enough neighbour. Returns how many got one.
GlobalIndex spread(const Pattern& pattern, double least_strength, std::vector<Index>& waiting,
                   std::vector<GlobalIndex>& of_row) {
    pattern.map.extend(of_row);
    std::vector<std::pair<Index, GlobalIndex>> joined;
    std::erase_if(waiting, [&](Index row) {
        return pattern.any_neighbour(row, [&](GlobalIndex column, double strength) {
            const bool joins = strength >= least_strength && of_row[column] != no_cluster;
            if (joins) {
                joined.emplace_back(row, of_row[column]);
            }
            return joins;
        });
    });
    of_row.resize(pattern.map.own());
    for (const auto& [row, cluster] : joined) {
        std::fill_n(of_row.begin() + row, pattern.block, cluster);
    }
    return std::ssize(joined);
}

/// Rows with the same columns are the unknowns of one cell or node, which its preconditioner needs
/// on one rank. So all take the cluster of the first.
void join_twins(const Pattern& pattern, std::vector<GlobalIndex>& of_row) {
    constexpr Index samples = 256;
    const IndexMap& map = pattern.map;
    std::vector<std::uint64_t> hashes(map.own());
    for (Index row = 0; row < map.own(); ++row) {
        for (const GlobalIndex column : pattern.given_columns.subspan(
                 pattern.offsets[row], pattern.offsets[row + 1] - pattern.offsets[row])) {
            hashes[row] += kernels::scramble(column + 1);
        }
    }
    map.extend(hashes);
    const auto first_twin = [&](Index row) {
        GlobalIndex first = row;
        pattern.any_neighbour(row, [&](GlobalIndex column, double /*strength*/) {
            const bool is_twin = hashes[column] == hashes[row];
            first = is_twin && map.global(column) < map.global(first) ? column : first;
            return false;
        });
        return first;
    };
    bool has_twins = false;
    for (Index sample = 0; sample < std::min(samples, map.own()); ++sample) {
        const auto row = static_cast<Index>(kernels::scramble(sample) % map.own());
        has_twins |= first_twin(row) != row;
    }
    if (!map.comm.largest(has_twins)) {
        return;
    }
    map.extend(of_row);
    for (Index row = 0; row < map.own(); ++row) {
        of_row[row] = of_row[first_twin(row)];
    }
    of_row.resize(map.own());
}

/// Grows clusters of about `size` nodes around random seeds, breadth first and along strong
/// couplings where it can. A node with very many neighbours would draw them all into one, so it is
/// dealt out at the end with those not reached.
Clusters grow_clusters(const Pattern& pattern, std::uint32_t size) {
    constexpr int most_rounds = 100;
    const IndexMap& map = pattern.map;
    const Offset hub =
        32 * (std::ssize(pattern.columns) / std::max(map.own(), 1) + 1) * pattern.block;
    std::vector<Index> seeds;
    std::vector<Index> waiting;
    for (Index row = 0; row < map.own(); row += pattern.block) {
        if (pattern.offsets[row + pattern.block] - pattern.offsets[row] <= hub) {
            const bool seed = seeds.empty() || kernels::scramble(map.first() + row) % size == 0;
            (seed ? seeds : waiting).push_back(row);
        }
    }
    Clusters clusters{std::vector(map.own(), no_cluster),
                      comm::Ownership::gathered(map.comm, std::ssize(seeds))};
    const GlobalIndex first = clusters.ownership.first(map.comm.rank());
    for (Index seed = 0; seed < std::ssize(seeds); ++seed) {
        std::fill_n(clusters.of_row.begin() + seeds[seed], pattern.block, first + seed);
    }
    for (const double least_strength : {0.1, 0.0}) {
        for (int round = 0; round < most_rounds; ++round) {
            if (map.comm.sum(spread(pattern, least_strength, waiting, clusters.of_row)) == 0) {
                break;
            }
        }
    }
    for (Index row = 0; row < map.own(); ++row) {
        if (clusters.of_row[row] == no_cluster) {
            clusters.of_row[row] = first + row / pattern.block % std::ssize(seeds);
        }
    }
    if (pattern.block == 1) {
        join_twins(pattern, clusters.of_row);
    }
    map.extend(clusters.of_row);
    return clusters;
}

/// The weighted entries between each own cluster and the others, both ways, and its nodes on the
/// diagonal. One node in `step` stands for the links of all.
std::vector<Entry> count_links(const Pattern& pattern, const std::vector<GlobalIndex>& of_row,
                               const IndexMap& clusters, std::uint32_t step) {
    constexpr std::size_t recent = 8;
    // Aggregates end at a cut, which harms most where it crosses the strong couplings.
    constexpr double strong_weight = 20;
    std::vector<Entry> links(clusters.own() + clusters.ghosts.size());
    for (Index cluster = 0; cluster < std::ssize(links); ++cluster) {
        links[cluster] = {cluster, 0, cluster, 0};
    }
    for (Index row = 0; row < pattern.map.own(); row += pattern.block) {
        const auto own = static_cast<Index>(of_row[row]);
        const std::size_t first = links.size();
        links[own].value += 1;
        if (kernels::scramble(kernels::scramble(row)) % step != 0) {
            continue;
        }
        pattern.any_neighbour(row, [&](GlobalIndex column, double strength) {
            if (const GlobalIndex other = of_row[column]; other != own) {
                const auto known = std::find_if(
                    links.end() - static_cast<Offset>(std::min(recent, links.size() - first)),
                    links.end(), [other](const Entry& link) { return link.column == other; });
                (known != links.end() ? *known : links.emplace_back(Entry{own, 0, other, 0}))
                    .value += 1 + strong_weight * strength;
            }
            return false;
        });
    }
    sort_entries(links);
    for (std::size_t k = 0, count = links.size(); k < count; ++k) {
        links.push_back({static_cast<Index>(links[k].column), 0, links[k].row, links[k].value});
    }
    links = send_to_owners(
        clusters.comm, clusters.ownership, links,
        [&](const Entry& link) { return clusters.global(link.row); },
        [&](const Entry& link) { return clusters.global(link.column); });
    sort_entries(links);
    return links;
}

/// PT-Scotch spends most of its time on the finest graphs, so it is given that of the clusters.
std::vector<int> ranks_of_rows(const Pattern& pattern, int parts) {
    constexpr GlobalIndex largest_cluster = 128;
    constexpr GlobalIndex fewest_to_balance = 200;
    const comm::Communicator& comm = pattern.map.comm;
    const GlobalIndex nodes = pattern.map.ownership.total() / pattern.block;
    constexpr std::uint32_t samples_in_cluster = 8;
    const auto size = static_cast<std::uint32_t>(
        std::clamp<GlobalIndex>(nodes / parts / fewest_to_balance, 1, largest_cluster));
    Clusters clusters = grow_clusters(pattern, size);
    const IndexMap map(comm, clusters.ownership, std::span(clusters.of_row));

    std::vector<GlobalIndex> offsets(map.own() + 1);
    std::vector<GlobalIndex> sizes(map.own());
    std::vector<GlobalIndex> neighbours;
    std::vector<GlobalIndex> weights;
    for (const Entry& link :
         count_links(pattern, clusters.of_row, map, std::max(size / samples_in_cluster, 1U))) {
        if (link.column == map.first() + link.row) {
            sizes[link.row] = std::llround(link.value);
        } else {
            ++offsets[link.row + 1];
            neighbours.push_back(link.column);
            weights.push_back(std::llround(link.value));
        }
    }
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    std::vector<int> of_cluster = comm.partition({offsets, neighbours, sizes, weights}, parts);
    map.extend(of_cluster);
    std::vector<int> ranks(pattern.map.own());
    for (std::size_t row = 0; row < ranks.size(); ++row) {
        ranks[row] = of_cluster[clusters.of_row[row]];
    }
    return ranks;
}

}  // namespace

Cut measure_cut(const comm::Communicator& comm, const LocalRowsView& rows) {
    constexpr Index samples = 4096;
    const GlobalIndex first = comm::Ownership::gathered(comm, rows.rows()).first(comm.rank());
    std::array<double, 4> sums{};
    auto& [cut_entries, entries, cut_strength, sampled] = sums;
    for (Index sample = 0; sample < std::min(samples, rows.rows()); ++sample) {
        const auto row = static_cast<Index>(
            rows.rows() <= samples ? sample : kernels::scramble(sample) % rows.rows());
        double across = 0;
        double couplings = 0;
        for (Offset entry = rows.row_offsets[row]; entry < rows.row_offsets[row + 1]; ++entry) {
            const GlobalIndex column = rows.columns[entry];
            const bool cut = column < first || column >= first + rows.rows();
            cut_entries += cut ? 1 : 0;
            entries += 1;
            across += cut ? std::fabs(rows.values[entry]) : 0;
            couplings += column != first + row ? std::fabs(rows.values[entry]) : 0;
        }
        cut_strength += couplings > 0 ? across / couplings : 0;
        sampled += 1;
    }
    comm.reduce(sums);
    return {cut_entries / std::max(entries, 1.0), cut_strength / sampled};
}

Repartition repartition(const comm::Communicator& comm, const LocalRowsView& rows, int block,
                        int ranks) {
    Pattern pattern(comm, rows, block);
    comm::Migration migration(comm, ranks_of_rows(pattern, ranks));
    std::vector<GlobalIndex> numbers(migration.arrivals());
    std::iota(numbers.begin(), numbers.end(),
              comm::Ownership::gathered(comm, migration.arrivals()).first(comm.rank()));
    numbers = migration.back<GlobalIndex>(numbers);
    pattern.map.extend(numbers);
    for (GlobalIndex& column : pattern.columns) {
        column = numbers[column];
    }
    LocalRows moved =
        migration.forward(LocalRowsView{rows.row_offsets, pattern.columns, rows.values});
    return {std::move(migration), std::move(moved)};
}

}  // namespace wavelane::linalg
