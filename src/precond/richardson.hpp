#pragma once

#include "precond/smoother.hpp"

namespace wavelane::precond {

/// Builds an approximate inverse B of a matrix, or returns null if it cannot.
using InverseFactory = std::function<std::unique_ptr<Operator>(linalg::Operand&)>;

/// A step of Richardson's, x += B (b − A x), which makes any preconditioner or solver a smoother.
/// Null if B is.
template <class T>
std::unique_ptr<Smoother<T>> make_richardson(const SmootherSource<T>& source,
                                             const InverseFactory& make_inverse);

}  // namespace wavelane::precond
