"""Adam in one pass over the weights."""

from statistics import mode
from typing import Any, Optional

import torch
from allennlp.training.optimizers import Optimizer, make_parameter_groups
from torch.torch_version import TorchVersion

_FUSED: dict[str, Any] = {"fused": True} if TorchVersion(torch.__version__) >= "2.4" else {}


@Optimizer.register("fused_adam")
class FusedAdam(Optimizer, torch.optim.AdamW):
    """Adam with decoupled weight decay (AdamW), on torch's fused kernel where there is one.

    A group with `at_width` has its rate at that width, and a rate in inverse proportion at any
    other, so that one rate suits encoders of every size.
    """

    def __init__(
        self,
        model_parameters: list[tuple[str, torch.nn.Parameter]],
        parameter_groups: Optional[list[tuple[list[str], dict[str, Any]]]] = None,
        lr: float = 0.001,
        betas: tuple[float, float] = (0.9, 0.999),
        weight_decay: float = 0.0,
    ) -> None:
        groups = make_parameter_groups(model_parameters, parameter_groups)
        for group in groups:
            if isinstance(group, dict) and (at_width := group.pop("at_width", None)):
                width = mode([one.shape[-1] for one in group["params"]] or [at_width])
                group["lr"] = group.get("lr", lr) * at_width / width
        super().__init__(params=groups, lr=lr, betas=betas, weight_decay=weight_decay, **_FUSED)
