#include "solver/call_relay.hpp"

#include <utility>

namespace wavelane::solver {

CallRelay::Call CallRelay::agree(Call call) const {
    return static_cast<Call>(comm_.largest(static_cast<int>(call)));
}

MatrixFunction::Product CallRelay::announce(Call call, const MatrixFunction::Product& product) {
    if (!product) {
        return {};
    }
    return [this, call, &product](std::span<const double> x, std::span<double> y) {
        static_cast<void>(agree(call));
        in_call_ = true;
        product(x, y);
        in_call_ = false;
    };
}

MatrixFunction CallRelay::announcing() {
    return {function_.rows, announce(Call::multiply, function_.multiply),
            announce(Call::multiply_transposed, function_.multiply_transposed),
            function_.on_device};
}

void CallRelay::run(const std::function<void()>& work) {
    try {
        work();
    } catch (...) {
        // A function that throws has ended the others' service too.
        if (!std::exchange(in_call_, false)) {
            static_cast<void>(agree(Call::end));
        }
        throw;
    }
    static_cast<void>(agree(Call::end));
}

void CallRelay::serve() const {
    for (Call call = agree(Call::end); call != Call::end; call = agree(Call::end)) {
        (call == Call::multiply ? function_.multiply : function_.multiply_transposed)({}, {});
    }
}

}  // namespace wavelane::solver
