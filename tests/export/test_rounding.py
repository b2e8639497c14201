import numpy as np
import onnxruntime

from elcrf_allennlp.export.encoder_graph import empty_net
from elcrf_allennlp.export.rounding import in_8_bits


def test_a_product_in_8_bits_cannot_overflow_without_vnni():
    """The largest inputs meet neighbouring weights that are all near the largest, and of one sign."""
    rng = np.random.default_rng(0)
    weights = (rng.uniform(0.9, 1, (64, 32)) * rng.choice([-1, 1], 32)).astype(np.float32)
    net = empty_net()
    net("MatMul", net("Cast", "pieces", to=1), weights, output="vectors")
    rounded = in_8_bits(net, {weights[:, 0].tobytes(): np.full(64, 255.0)})
    levels = next(one for one in rounded.weights.values() if one.dtype == np.int8).astype(int)
    assert np.abs(levels[::2] + levels[1::2]).max() * 255 < 1 << 15
    pieces = rng.integers(240, 256, (2, 64))
    (found,) = onnxruntime.InferenceSession(rounded.serialized()).run(None, {"pieces": pieces})
    np.testing.assert_allclose(found, pieces @ weights, rtol=0.01)
