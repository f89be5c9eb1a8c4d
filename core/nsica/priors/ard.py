"""Automatic relevance determination: column a_m ~ N(0, (alpha_m H_m)^-1), equation (14).

The paper gives the product alpha H one Wishart posterior, whose diagonal shows a column's angle
and not its length. Here alpha is a Gamma variable that starts afresh in every frame and takes the
loudness, and the Wishart H takes the shape and is handed on. M counts sources and N sensors.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import digamma, gammaln

from nsica.aliases import Array
from nsica.inspection import Factor
from nsica.priors.gamma import Gamma

ARD_FACTOR = Factor(
    "Relevance (ARD)",
    ("alpha", "H"),
    (
        r"\langle\alpha_m\rangle = \frac{u_\alpha + N/2}"
        r"{\omega_\alpha + \mathrm{Tr}[\langle H_m\rangle\langle a_m a_m^T\rangle]/2}",
        r"\rho_m^{(l)} = \rho_m^{(l-1)} + 1",
        r"V_m^{(l)} = (\langle\alpha_m\rangle\langle a_m a_m^T\rangle + (V_m^{(l-1)})^{-1})^{-1}",
    ),
    "(26)-(27)",
    "A short column gets a large precision α, which marks its source as silent. "
    "H learns which sensors the source reaches.",
)


@dataclass(frozen=True)
class Ard:
    """q(alpha) q(H) of all sources. Per frame: `prior = last.predict()`, then `prior.update`."""

    alpha: Gamma  # (M,)
    dof: float  # rho
    scatter: Array  # (M, N, N), the inverse of V
    origin: tuple[Gamma, float]  # alpha and dof before any frame, which forgetting returns to
    compensate: bool  # False holds H at the identity, as in (13)

    @classmethod
    def initial(
        cls,
        outputs: int,
        sensors: int,
        compensate: bool = True,
        shape: float = 1e-3,
        rate: float = 1e-12,
        spare_dof: float = 1.0,
    ) -> "Ard":
        """A vague Gamma(shape, rate), and a Wishart of mean I with rho = N + `spare_dof`."""
        alpha, dof = Gamma(np.full(outputs, shape), np.full(outputs, rate)), sensors + spare_dof
        return cls(
            alpha, dof, np.tile(dof * np.eye(sensors), (outputs, 1, 1)), (alpha, dof), compensate
        )

    @cached_property
    def shape_matrix(self) -> Array:
        """(M, N, N) E[H]"""
        return self.dof * np.linalg.inv(self.scatter)

    @property
    def precision(self) -> Array:
        """(M, N, N) E[alpha] E[H]"""
        return self.alpha.mean[:, None, None] * self.shape_matrix

    @property
    def diagonals(self) -> Array:
        """(M, N), for `FrameRecord.ard`."""
        return self.alpha.mean[:, None] * np.einsum("mnn->mn", self.shape_matrix)

    def predict(self, keep: float = 0.7, roundness: float = 1.0) -> "Ard":
        """The next frame's prior: alpha is vague again, and H keeps this share of what it knew.

        What is forgotten is replaced by the identity, times `roundness`. Less of it lets H narrow
        further onto its column.
        """
        alpha, first_dof = self.origin
        sensors = self.scatter.shape[1]
        dof = keep * self.dof + (1 - keep) * first_dof
        scatter = keep * self.scatter + (1 - keep) * roundness * first_dof * np.eye(sensors)
        # Only the product alpha H is identified. Unless H's size is pinned, the two drift apart.
        scatter *= (dof * sensors / np.einsum("mnn->m", scatter))[:, None, None]
        return replace(self, alpha=alpha, dof=dof, scatter=scatter)

    def turn(self, old: Array, new: Array) -> "Ard":
        """Carry each H along as its column turns between these (N, M) unit directions."""
        halfway = old + np.copysign(1, (old * new).sum(axis=0)) * new
        rotation = _mirrors(halfway) @ _mirrors(old)
        return replace(self, scatter=rotation @ self.scatter @ rotation.transpose(0, 2, 1))

    def update(self, moments: Array, current: "Ard | None" = None) -> "Ard":
        """The posterior under this prior, given (M, N, N) E[a a'] of columns that carry loudness.

        Alpha is updated against the H of `current` (an earlier sweep's posterior), and then H.
        """
        squares = np.einsum("mij,mij->m", (current or self).shape_matrix, moments)
        alpha = self.alpha.observe(moments.shape[1], squares)
        if not self.compensate:
            return Ard(alpha, self.dof, self.scatter, self.origin, False)
        scatter = self.scatter + alpha.mean[:, None, None] * moments
        return Ard(alpha, self.dof + 1, scatter, self.origin, True)

    def expected_log_prior(self, moments: Array) -> float:
        """E[log p(A | alpha, H)] in nats, given (M, N, N) E[a a']."""
        sensors = moments.shape[1]
        log_det = sensors * (self.alpha.mean_log - np.log(2 * np.pi))
        if self.compensate:
            log_det += digamma(self._halves).sum() + sensors * np.log(2) - self._log_det
        return 0.5 * float(log_det.sum() - np.vdot(self.precision, moments))

    def divergence(self, prior: "Ard") -> float:
        """KL(self || prior) of alpha and H, in nats. The bound subtracts it."""
        total = self.alpha.divergence(prior.alpha)
        if not self.compensate:
            return total
        outputs, sensors, _ = self.scatter.shape
        each = (
            0.5 * (self.dof - prior.dof) * digamma(self._halves).sum()
            + (gammaln(prior._halves) - gammaln(self._halves)).sum()
            - 0.5 * self.dof * sensors
        )
        log_ratio = (self._log_det - prior._log_det).sum()
        trace = np.vdot(prior.scatter, self.shape_matrix)
        return total + float(outputs * each + 0.5 * (prior.dof * log_ratio + trace))

    @property
    def _halves(self) -> Array:
        """The arguments of the multivariate Gamma function."""
        return 0.5 * (self.dof - np.arange(self.scatter.shape[1]))

    @cached_property
    def _log_det(self) -> Array:
        return np.linalg.slogdet(self.scatter)[1]


def _mirrors(normals: Array) -> Array:
    """(M, N, N) reflections along (N, M) `normals`."""
    scaled = (normals * np.sqrt(2 / (normals**2).sum(axis=0))).T
    return np.eye(len(normals)) - scaled[:, :, None] * scaled[:, None, :]
