#include <utility>

#include "io/entries.hpp"

namespace wavelane::io {
namespace {

struct TravellingEntry {
    GlobalIndex row;
    GlobalIndex column;
    double value;
};

void put_entry(Entries& entries, std::size_t place, const TravellingEntry& entry) {
    entries.rows.set(place, entry.row);
    entries.columns.set(place, entry.column);
    entries.values[place] = entry.value;
}

template <typename Change>
void change_arrays(Entries& entries, Change change) {
    entries.rows.visit(change);
    entries.columns.visit(change);
    change(entries.values);
}

/// Returns what other ranks need. The rest stays where it is, which in a file that is sorted by
/// row is nearly everything.
comm::Mail<TravellingEntry> sort_out(Entries& entries, const comm::Ownership& owners,
                                     const comm::Communicator& comm) {
    const bool mirrored = entries.shape.symmetry != Symmetry::general;
    const auto owner = [&](GlobalIndex row) {
        return entries.window.contains(row) ? comm.rank() : owners.owner(row);
    };
    comm::Mail<TravellingEntry> outgoing(comm.size());
    std::size_t kept = 0;
    const auto hand_to = [&](int rank, const TravellingEntry& entry) {
        if (rank == comm.rank()) {
            put_entry(entries, kept++, entry);
        } else {
            outgoing[rank].push_back(entry);
        }
    };
    for (std::size_t k = 0; k < entries.values.size(); ++k) {
        const TravellingEntry entry{entries.rows[k], entries.columns[k], entries.values[k]};
        const int first = owner(entry.row);
        hand_to(first, entry);
        if (const int second = mirrored ? owner(entry.column) : first; second != first) {
            hand_to(second, entry);
        }
    }
    change_arrays(entries, [kept](auto& array) {
        const bool mostly_gone = kept < array.size() / 2;
        array.resize(kept);
        if (mostly_gone) {
            array.shrink_to_fit();
        }
    });
    return outgoing;
}

/// Puts the entries of the ranks before this one in front of its own, and the others behind.
void take_in(Entries& entries, comm::Mail<TravellingEntry> incoming, int own_rank) {
    const std::size_t own = entries.values.size();
    std::size_t before = 0;
    std::size_t total = own;
    for (int rank = 0; rank < std::ssize(incoming); ++rank) {
        before += rank < own_rank ? incoming[rank].size() : 0;
        total += incoming[rank].size();
    }
    change_arrays(entries, [&](auto& array) {
        resize_large(array, total);
        std::shift_right(array.begin(), array.begin() + before + own, before);
    });
    std::size_t next = 0;
    for (int rank = 0; rank < std::ssize(incoming); ++rank) {
        next += rank == own_rank ? own : 0;
        for (const TravellingEntry& entry : std::exchange(incoming[rank], {})) {
            put_entry(entries, next++, entry);
        }
    }
}

}  // namespace

void Entries::deal(const RowSplit& split, int block_size) {
    const comm::Communicator& comm = split.comm;
    const comm::Ownership owners = split.row_owners(shape.rows, block_size);
    window = split.mine(owners);
    stored = comm.sum(std::ssize(values));
    if (!comm.alone()) {
        take_in(*this, comm.exchange(sort_out(*this, owners, comm)), comm.rank());
    }
}

}  // namespace wavelane::io
