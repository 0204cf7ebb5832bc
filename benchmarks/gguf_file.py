"""Converts a SmolLM2 checkpoint to an F16 GGUF file for llama.cpp, without torch.

Only the SmolLM2 layout is handled: Llama blocks, one BF16 safetensors file, byte-level BPE.
"""

import json
import sys
from pathlib import Path

import gguf
import numpy as np
import safetensors
from huggingface_hub import snapshot_download

FILES = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]


def interleave_rope(weight, heads):
    """The checkpoint keeps each head's rotary halves apart; llama.cpp wants them paired."""
    rows, cols = weight.shape
    halves = weight.reshape(heads, 2, rows // heads // 2, cols)
    return halves.transpose(0, 2, 1, 3).reshape(rows, cols)


def convert(source, target):
    folder = Path(snapshot_download(source, allow_patterns=FILES))
    cfg, tok, tok_cfg = (json.loads((folder / n).read_text("utf-8")) for n in FILES[:3])
    if cfg["model_type"] != "llama" or cfg.get("rope_scaling"):
        sys.exit("only plain Llama-layout SmolLM2 checkpoints are supported")
    heads, kv_heads = cfg["num_attention_heads"], cfg["num_key_value_heads"]

    out = gguf.GGUFWriter(target, "llama")
    out.add_file_type(gguf.LlamaFileType.MOSTLY_F16)
    out.add_block_count(cfg["num_hidden_layers"])
    out.add_context_length(cfg["max_position_embeddings"])
    out.add_embedding_length(cfg["hidden_size"])
    out.add_feed_forward_length(cfg["intermediate_size"])
    out.add_head_count(heads)
    out.add_head_count_kv(kv_heads)
    out.add_layer_norm_rms_eps(cfg["rms_norm_eps"])
    out.add_rope_freq_base(float(cfg["rope_theta"]))
    out.add_rope_dimension_count(cfg["hidden_size"] // heads)

    vocab = tok["model"]["vocab"]
    tokens = sorted(vocab, key=vocab.get)
    if len(tokens) != cfg["vocab_size"]:
        sys.exit("tokenizer and model disagree on the vocabulary size")
    special = {t["content"] for t in tok["added_tokens"] if t["special"]}
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("smollm")
    out.add_token_list(tokens)
    out.add_token_types([gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in tokens])
    out.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in tok["model"]["merges"]])
    out.add_bos_token_id(cfg["bos_token_id"])
    out.add_eos_token_id(cfg["eos_token_id"])
    out.add_add_bos_token(False)
    out.add_chat_template(tok_cfg["chat_template"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, cfg["num_hidden_layers"])
    tensors = dict(safetensors.deserialize((folder / FILES[3]).read_bytes()))
    for name in sorted(tensors):
        raw = tensors.pop(name)
        if raw["dtype"] != "BF16":
            sys.exit(f"{name}: expected BF16, found {raw['dtype']}")
        # A BF16 number is the upper half of a float32.
        bits = np.frombuffer(raw["data"], "<u2").astype(np.uint32) << 16
        weight = bits.view(np.float32).reshape(raw["shape"])
        if name.endswith("q_proj.weight"):
            weight = interleave_rope(weight, heads)
        elif name.endswith("k_proj.weight"):
            weight = interleave_rope(weight, kv_heads)
        if weight.ndim == 2:  # norm vectors have to stay float32
            weight = weight.astype(np.float16)
        out.add_tensor(names.get_name(name, try_suffixes=(".weight",)), weight)

    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()
