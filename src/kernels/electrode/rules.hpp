#pragma once

// The terms of the direct sums. They run on doubles, and on the symbols from which
// backends/rtl/generator/lanes makes the hardware's lanes.

#include "kernels/electrode/math.hpp"

namespace wavelane::kernels::electrode {

template <class Real, class Narrow>
HOST_DEVICE Real short_range_term(Real square, Real square_cutoff, Real alpha, Real spread,
                                  Real charge, Narrow narrow) {
    const Real share = narrow(screened_potential(square, alpha, spread)) * charge;
    return either(square < square_cutoff, share, 0);
}

template <class Real, class Narrow>
HOST_DEVICE Real zero_wave_term(Real dz, Real alpha, Real factor, Real charge, Narrow narrow) {
    return narrow(factor * smoothed_distance(dz, alpha)) * charge;
}

/// Of a wave number times a site's coordinate.
template <class Real>
struct Phase {
    Real cosine;
    Real sine;
};

template <class Real>
HOST_DEVICE std::array<Real, 8> structure_terms(Phase<Real> x, Phase<Real> y, Phase<Real> z,
                                                Real charge) {
    const Real cos_z = charge * z.cosine;
    const Real sin_z = charge * z.sine;
    const Real cc = x.cosine * y.cosine;
    const Real cs = x.cosine * y.sine;
    const Real sc = x.sine * y.cosine;
    const Real ss = x.sine * y.sine;
    return {cc * cos_z, cc * sin_z, cs * cos_z, cs * sin_z,
            sc * cos_z, sc * sin_z, ss * cos_z, ss * sin_z};
}

/// `a` has a mode's eight amplitudes, in the order of the structure's terms.
template <class Real>
HOST_DEVICE Real wave_potential_term(Phase<Real> x, Phase<Real> y, Phase<Real> z, const Real* a) {
    const Real cc = a[0] * z.cosine + a[1] * z.sine;
    const Real cs = a[2] * z.cosine + a[3] * z.sine;
    const Real sc = a[4] * z.cosine + a[5] * z.sine;
    const Real ss = a[6] * z.cosine + a[7] * z.sine;
    return x.cosine * (cc * y.cosine + cs * y.sine) + x.sine * (sc * y.cosine + ss * y.sine);
}

}  // namespace wavelane::kernels::electrode
