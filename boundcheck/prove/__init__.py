"""The search for certificates. Nothing here is trusted: `evidence.certificates` checks whatever it finds."""

from boundcheck.prove.primal import fixes_horizon, worst_cases
from boundcheck.prove.search import prove, unchecked_certificates

__all__ = ["fixes_horizon", "prove", "unchecked_certificates", "worst_cases"]
