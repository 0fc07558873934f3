import numpy as np
from spacy.util import registry
from thinc.api import Adam


def final_error(optimizer):
    """Least squares on strongly correlated inputs."""
    rng = np.random.default_rng(0)
    rotation, _ = np.linalg.qr(rng.normal(size=(40, 40)))
    inputs = rng.normal(size=(400, 40)) * np.geomspace(10, 0.1, 40) @ rotation
    target, weights = rng.normal(size=(32, 40)) * 0.1, np.zeros((32, 40), dtype="f")
    for _ in range(150):
        gradient = (weights - target) @ inputs.T @ inputs / len(inputs)
        weights, _ = optimizer((0, "W"), weights, gradient.astype("f"))
    return np.abs(weights - target).mean()


def test_correlated_inputs_slow_adam_but_not_rotated_adam():
    rotated = registry.optimizers.get("semicrf.RotatedAdam.v1")(0.01, L2=0.0)
    assert final_error(rotated) < final_error(Adam(0.01, L2=0.0, beta2=0.98, grad_clip=0.0)) / 5
