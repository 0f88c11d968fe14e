# /// script
# requires-python = ">=3.11"
# dependencies = ["gguf", "numpy", "huggingface_hub"]
# ///
"""Download SmolLM2-135M-Instruct (Apache 2.0) and write it for llama-server: to_gguf.py OUT.gguf"""

import json
import struct
import sys
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import hf_hub_download

Q8 = gguf.GGMLQuantizationType.Q8_0


def download(name: str) -> Path:
    return Path(hf_hub_download("HuggingFaceTB/SmolLM2-135M-Instruct", name))


config = json.loads(download("config.json").read_text())
tokenizer = json.loads(download("tokenizer.json").read_text())
heads, kv_heads = config["num_attention_heads"], config["num_key_value_heads"]

out = gguf.GGUFWriter(sys.argv[1], "llama")
out.add_context_length(config["max_position_embeddings"])
out.add_embedding_length(config["hidden_size"])
out.add_block_count(config["num_hidden_layers"])
out.add_feed_forward_length(config["intermediate_size"])
out.add_head_count(heads)
out.add_head_count_kv(kv_heads)
out.add_rope_freq_base(config["rope_theta"])
out.add_rope_dimension_count(config["hidden_size"] // heads)
out.add_layer_norm_rms_eps(config["rms_norm_eps"])

vocab = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
special = {token["id"] for token in tokenizer["added_tokens"]}
out.add_tokenizer_model("gpt2")
out.add_tokenizer_pre("smollm")
out.add_token_list(vocab)
out.add_token_types([3 if index in special else 1 for index in range(len(vocab))])
out.add_token_merges(
    [m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]]
)
out.add_bos_token_id(config["bos_token_id"])
out.add_eos_token_id(config["eos_token_id"])
out.add_add_bos_token(False)
out.add_chat_template(json.loads(download("tokenizer_config.json").read_text())["chat_template"])

raw = np.memmap(download("model.safetensors"), np.uint8, "r")
start = 8 + struct.unpack("<Q", raw[:8].tobytes())[0]
names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
for key, tensor in json.loads(raw[8:start].tobytes()).items():
    if key == "__metadata__":
        continue
    first, last = tensor["data_offsets"]
    bfloat16 = np.asarray(raw[start + first : start + last]).view(np.uint16)
    weights = (bfloat16.astype(np.uint32) << 16).view(np.float32).reshape(tensor["shape"])
    if rotated := heads if "q_proj" in key else kv_heads if "k_proj" in key else 0:
        weights = (
            weights.reshape(rotated, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        )
    name = names.get_name(key, try_suffixes=(".weight",))
    if weights.ndim == 2:
        out.add_tensor(name, gguf.quantize(weights, Q8), raw_dtype=Q8)
    else:
        out.add_tensor(name, weights)
out.write_header_to_file()
out.write_kv_data_to_file()
out.write_tensors_to_file()
out.close()
