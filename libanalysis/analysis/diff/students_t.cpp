#include "analysis/diff/students_t.h"

#include <boost/math/distributions/students_t.hpp>

namespace proflens {
namespace {

// Long double is several times slower, and no p-value needs it.
using InDouble = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
using StudentsT = boost::math::students_t_distribution<double, InDouble>;

}  // namespace

double chance_beyond(double t, int degrees) { return 2 * cdf(complement(StudentsT(degrees), t)); }

double critical_value(double chance, int degrees) { return quantile(complement(StudentsT(degrees), chance / 2)); }

}  // namespace proflens
