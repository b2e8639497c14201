"""Trains docs/layer.md's Hugging Face model in a `Trainer`, with the layer alone installed."""

import importlib.util
import re
import sys
from pathlib import Path

import torch
import transformers

assert importlib.util.find_spec("allennlp") is None
names: dict = {}
exec(re.findall(r"```python\n(.*?)```", Path(sys.argv[1]).read_text("utf-8"), re.S)[1], names)

torch.manual_seed(0)
sizes = {"hidden_size": 32, "num_attention_heads": 2, "intermediate_size": 32}
encoder = transformers.BertModel(
    transformers.BertConfig(vocab_size=9, num_hidden_layers=1, **sizes)
)
ids = torch.randint(1, 9, (256, 12))
labels = (ids % 3).masked_fill(ids == 8, -100)
rows = [
    {"input_ids": row, "attention_mask": torch.ones_like(row), "labels": gold}
    for row, gold in zip(ids, labels, strict=True)
]
settings = {"num_train_epochs": 4, "learning_rate": 0.01, "use_cpu": True, "disable_tqdm": True}
arguments = transformers.TrainingArguments("run", report_to=[], **settings)
trainer = transformers.Trainer(names["Tagger"](encoder, 3), arguments, train_dataset=rows)
trainer.train()
right = (torch.as_tensor(trainer.predict(rows).predictions) == labels)[labels >= 0].float().mean()
assert right > 0.95, right
print(f"The layer trains under transformers {transformers.__version__}.")
