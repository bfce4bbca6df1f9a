#include "precond/schur.hpp"

#include <utility>

#include "precond/block_vectors.hpp"

namespace wavelane::precond {
namespace {

using linalg::Operator;

class BlockPreconditioner final : public Operator {
public:
    BlockPreconditioner(const linalg::Context& context, Index size, BlockFactors factors)
        : Operator(context, size),
          factors_(std::move(factors)),
          first_(context.device, factors_.first.rows),
          second_(context.device, factors_.second.rows) {}

    void apply(const double* in, double* out) override {
        first_.take(in);
        second_.take(in);
        if (factors_.reversed) {
            subtract_product(factors_.back_substitution, first_.in(), second_.in());
            factors_.second.inverse->apply(second_.in(), second_.out());
            subtract_product(factors_.lower, second_.out(), first_.in());
            factors_.first.inverse->apply(first_.in(), first_.out());
        } else {
            factors_.first.inverse->apply(first_.in(), first_.out());
            subtract_product(factors_.lower, first_.out(), second_.in());
            factors_.second.inverse->apply(second_.in(), second_.out());
            subtract_product(factors_.back_substitution, second_.out(), first_.out());
        }
        first_.put(out);
        second_.put(out);
    }

    [[nodiscard]] bool recordable() const override {
        return factors_.first.inverse->recordable() && factors_.second.inverse->recordable();
    }

    [[nodiscard]] std::unique_ptr<Operator> transposed() const override {
        BlockFactors factors{{factors_.first.rows, factors_.first.inverse->transposed()},
                             {factors_.second.rows, factors_.second.inverse->transposed()},
                             transpose_of(factors_.lower),
                             transpose_of(factors_.back_substitution),
                             !factors_.reversed};
        return factors.first.inverse && factors.second.inverse
                   ? make_block_factors(context(), size(), std::move(factors))
                   : nullptr;
    }

private:
    BlockFactors factors_;
    BlockVectors first_;
    BlockVectors second_;
};

class Reordered final : public Operator {
public:
    Reordered(const linalg::Context& context, Index size, Block block)
        : Operator(context, size),
          block_(std::move(block)),
          vectors_(context.device, block_.rows) {}

    void apply(const double* in, double* out) override {
        vectors_.take(in);
        block_.inverse->apply(vectors_.in(), vectors_.out());
        vectors_.put(out);
    }

    [[nodiscard]] bool recordable() const override { return block_.inverse->recordable(); }
    [[nodiscard]] std::unique_ptr<Operator> transposed() const override {
        Block block{block_.rows, block_.inverse->transposed()};
        return block.inverse ? make_reordered(context(), size(), std::move(block)) : nullptr;
    }

private:
    Block block_;
    BlockVectors vectors_;
};

class MatrixOperator final : public Operator {
public:
    explicit MatrixOperator(SharedMatrix matrix)
        : Operator(matrix->context(), matrix->rows()), matrix_(std::move(matrix)) {}

    void apply(const double* in, double* out) override { matrix_->multiply(in, out); }
    [[nodiscard]] std::unique_ptr<Operator> transposed() const override {
        return make_product(matrix_->transposed());
    }

private:
    SharedMatrix matrix_;
};

}  // namespace

std::unique_ptr<Operator> make_block_factors(const linalg::Context& context, Index size,
                                             BlockFactors factors) {
    return std::make_unique<BlockPreconditioner>(context, size, std::move(factors));
}

std::unique_ptr<Operator> make_reordered(const linalg::Context& context, Index size, Block block) {
    return std::make_unique<Reordered>(context, size, std::move(block));
}

std::unique_ptr<Operator> make_product(SharedMatrix matrix) {
    return std::make_unique<MatrixOperator>(std::move(matrix));
}

}  // namespace wavelane::precond
