"""Write models with seeded weights into a folder. A script, so that the tests' process has no torch."""

import json
import string
import sys
from pathlib import Path

import open_clip
import torch
import transformers
from safetensors.torch import save_file
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, processors

from cutline_export.reader.network import Reader

SMALL = {"hidden_size": 64, "intermediate_size": 128, "num_attention_heads": 2, "num_hidden_layers": 2}
LETTERS = string.ascii_letters + string.digits + string.punctuation


def tokenizer(model, pre_tokenizer):
    inner = Tokenizer(model)
    # Like the default models', it reads any run of white space as one space.
    inner.normalizer = normalizers.Sequence([normalizers.NFKC(), normalizers.Replace(Regex(r"\s+"), " ")])
    inner.pre_tokenizer = pre_tokenizer
    inner.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=inner,
        pad_token="[PAD]",
        unk_token="[UNK]",
        cls_token="[CLS]",
        sep_token="[SEP]",
        model_input_names=["input_ids", "attention_mask"],
    )


def main(folder):
    torch.manual_seed(0)
    special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]"]
    pieces = [*special, *LETTERS, *(f"##{letter}" for letter in LETTERS)]
    by_letter = tokenizer(
        models.WordPiece({piece: index for index, piece in enumerate(pieces)}, unk_token="[UNK]"),
        pre_tokenizers.BertPreTokenizer(),
    )
    # Large enough to be served by SentencePiece, as the default models' vocabularies are.
    triples = [a + b + c for a in LETTERS[:26] for b in LETTERS[:26] for c in LETTERS[:26]]
    pieces = [*special, "▁", *LETTERS, *triples, *(f"▁{t}" for t in triples), *(t.title() for t in triples)]
    scores = (-5 - torch.rand(len(pieces))).tolist()
    unigram = tokenizer(models.Unigram(list(zip(pieces, scores, strict=True)), 1), pre_tokenizers.Metaspace())

    bert = transformers.BertConfig(vocab_size=len(by_letter), initializer_range=0.1, **SMALL)
    deberta = transformers.DebertaV2Config(
        vocab_size=len(unigram),
        id2label={0: "contradiction", 1: "entailment", 2: "neutral"},
        label2id={"contradiction": 0, "entailment": 1, "neutral": 2},
        relative_attention=True,
        position_buckets=32,
        share_att_key=True,
        pos_att_type=["p2c", "c2p"],
        norm_rel_ebd="layer_norm",
        pooler_hidden_size=64,
        initializer_range=0.2,
        **SMALL,
    )
    for job, model, words in [
        ("sentences", transformers.BertModel(bert), by_letter),
        ("reader", transformers.DebertaV2ForSequenceClassification(deberta), unigram),
    ]:
        model.save_pretrained(folder / job)
        words.save_pretrained(folder / job)
    Reader(folder / "reader").save_tuning(folder / "reader/tuning.safetensors")

    dinov2 = transformers.Dinov2Config(
        hidden_size=64, num_attention_heads=2, num_hidden_layers=2, mlp_ratio=2
    )
    transformers.Dinov2Model(dinov2).save_pretrained(folder / "candidates")
    (folder / "candidates/preprocessor_config.json").write_text(
        '{"image_processor_type": "BitImageProcessor"}'
    )

    config = {
        "embed_dim": 32,
        "vision_cfg": {"image_size": 64, "layers": 2, "width": 64, "head_width": 32, "patch_size": 16},
        "text_cfg": {"context_length": 77, "vocab_size": 49408, "width": 64, "heads": 2, "layers": 2},
    }
    (folder / "pictures").mkdir()
    (folder / "pictures/open_clip_config.json").write_text(json.dumps({"model_cfg": config}))
    save_file(open_clip.CLIP(**config).state_dict(), folder / "pictures/open_clip_model.safetensors")


def vit_b_32(folder, photos, captions):
    """The paper's model, and what open_clip itself makes of some photos and captions."""
    from PIL import Image

    torch.manual_seed(0)
    model, _, transform = open_clip.create_model_and_transforms("ViT-B-32")
    save_file(model.eval().state_dict(), folder / "weights.safetensors")
    with torch.inference_mode():
        seen = model.encode_image(torch.stack([transform(Image.open(photo)) for photo in photos]), True)
        read = model.encode_text(open_clip.get_tokenizer("ViT-B-32")(captions), True)
    (folder / "expected.json").write_text(json.dumps([seen.tolist(), read.tolist()]))


if __name__ == "__main__":
    if len(sys.argv) > 2:
        vit_b_32(Path(sys.argv[1]), *json.loads(sys.argv[2]))
    else:
        main(Path(sys.argv[1]))
