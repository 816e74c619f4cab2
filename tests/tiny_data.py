"""A data folder and an encoder small enough to train on in seconds."""

import json
import lzma
import string

import torch
from making import ASPIRIN, IBUPROFEN
from transformers import BertConfig, BertModel, BertTokenizerFast

from chemner.training.scibert.merge import merge

CHEMICALS = ["urea", "toluene", "glycine"]


def write(folder):
    for name in ("text/chemdner", "text/matscholar", "text/unlabelled", "molecules", "encoder"):
        (folder / name).mkdir(parents=True)
    for part in ("training", "development", "evaluation"):
        names = dict(enumerate(CHEMICALS * 10))
        abstracts = (f"{n}\tA study\tWe gave {name} to rats.\n" for n, name in names.items())
        mentions = (f"{n}\tA\t8\t{8 + len(name)}\t{name}\tTRIVIAL\n" for n, name in names.items())
        (folder / f"text/chemdner/{part}.abstracts.txt").write_text("".join(abstracts))
        (folder / f"text/chemdner/{part}.annotations.txt").write_text("".join(mentions))
    sentence = "They O\nheated B-SMT\n{} B-MAT\nto O\n<nUm> O\nK O\n. O\n\n"
    for part in ("train", "dev", "test"):
        sentences = map(sentence.format, ["O2Ti", "O2Ti", "Urea"] * 4)
        (folder / f"text/matscholar/{part}.txt").write_text("".join(sentences))
    list(merge(folder))
    unlabelled = json.dumps({"text": "We gave urea to mice."})
    (folder / "text/unlabelled/notes.jsonl.xz").write_bytes(lzma.compress(unlabelled.encode()))
    (folder / "molecules/few.smi.xz").write_bytes(
        lzma.compress(f"C\n{ASPIRIN}\n{IBUPROFEN}\n".encode())
    )
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", "1", "##2", *string.ascii_letters]
    pieces += [f"##{letter}" for letter in string.ascii_letters] + CHEMICALS
    (folder / "encoder/vocab.txt").write_text("\n".join(pieces))
    BertTokenizerFast.from_pretrained(folder / "encoder").save_pretrained(folder / "encoder")
    torch.manual_seed(0)
    sizes = {
        "hidden_size": 32,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
        "intermediate_size": 32,
    }
    BertModel(BertConfig(vocab_size=len(pieces), **sizes)).save_pretrained(folder / "encoder")
    return folder
