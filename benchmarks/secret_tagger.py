"""Fits the networks in dormouse/lang/secrets/tagger.py. Run by benchmarks.secret_models."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from random import Random
from string import digits

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from sklearn.decomposition import PCA
from torch import nn

from benchmarks.secret_values import Filler, other_examples, sections
from dormouse.lang import linear
from dormouse.lang.glossary import ENGLISH, Glossary
from dormouse.lang.secrets.formats import blank_formats
from dormouse.lang.secrets.tagger import word_row
from dormouse.lang.secrets.tokens import REPLY, Token, tokenise

NETWORKS, EPOCHS, BATCH_TOKENS = 4, 4, 1200
DIMENSIONS, UNITS = 64, 48
STEPS = 3  # a vector is stored as whole numbers, this many to a standard deviation
GATES_HALVED = torch.tensor([0.5, 0.5, 1, 0.5]).repeat_interleave(UNITS)
SECRET = re.compile("⟦(.*?)⟧", re.DOTALL)

Labelled = tuple[list[Token], list[bool]]


def lines(name: str) -> list[str]:
    return [line for group in sections(name).values() for line in group]


def vary_values(message: str, filler: Filler) -> str:
    """Other values of the same sort, so that a network learns the wording and not the value."""

    def shuffled(text: str) -> str:
        return re.sub(r"\d", lambda _: filler.choice(digits), text)

    def secret(found: re.Match[str]) -> str:
        value, chance = found[1], filler.random()
        if re.fullmatch(r"\d{4}", value) and chance < 0.3:
            return filler.fill("{CODE}")
        if re.fullmatch(r"(?=.*[a-z]{2})(?=.*\d)\S{6,18}", value) and chance < 0.7:
            return filler.fill("{{MIX}|{STRONG}}")
        if re.fullmatch(r"[a-z]{4,}", value) and chance < 0.7:
            return filler.fill("{LONGWORD}" if len(value) > 10 else "{WORD}")
        if re.fullmatch(r"[a-z]+( [a-z]+){9,}", value) and chance < 0.8:
            return filler.fill("{SEED}")
        if re.fullmatch(r"[a-z]+( [a-z]+){2,}", value) and chance < 0.6 and not spelt(value):
            said = " ".join(re.findall("[a-z]+", filler.choice(filler.chat).lower())[:6])
            return filler.fill(filler.choice(["{PHRASE}", "{SAYING}", f"⟦{said}⟧"]))
        return f"⟦{shuffled(value)}⟧"

    def spelt(value: str) -> bool:
        return all(filler.special.get(word) == "digit" for word in value.split()[-2:])

    if "⟦" in message:
        return SECRET.sub(secret, message)
    return re.sub(r"\d{3,}", lambda n: shuffled(n[0]) if filler.random() < 0.4 else n[0], message)


def examples(messages: list[str], filler: Filler) -> Iterator[str]:
    """The messages and the filled templates, alone and among other text."""
    messages = [message.replace("\\n", "\n") for message in messages]
    ordinary = [m for m in messages if "⟦" not in m and " >> " not in m] + other_examples()
    prose = [message for message in ordinary if len(message) > 200]
    brief = [m for m in messages if len(m) < 80 and " >> " not in m]
    texts = [vary_values(message, filler) for message in messages * 14]
    texts += map(filler.fill, lines("secrets") * 18 + ["{prose}{\\n| | >> }{prose}"] * 500)
    for text in texts + other_examples():
        if " >> " not in text and "\n" not in text:
            other = vary_values(filler.choice(brief), filler)
            chat, joint = filler.choice(ordinary), filler.choice([". ", ". ", ", ", "\n"])
            settings = {
                text: 60,
                f"{filler.fill('{lead}')} {text}": 6,
                f"{text}{joint}{chat[:100]}": 8,
                f"{chat[:100]}{joint}{text}": 6,
                f"{chat} >> {text}": 6,
                f"{other}{joint}{text}": 6,
                f"{SECRET.sub('[secret]', other)} >> {text}": 3,
                f"{filler.choice(prose)} {text}. {chat}": 1,
                f"{text}.": 4,
            }
            (text,) = filler.choices(list(settings), list(settings.values()))
        text = filler.vary(text, filler.choice([0, 0, 0.05, 0.1, 0.2]))
        if filler.random() < 0.07:  # masked text is read again, and must stay as it is
            text = SECRET.sub("[secret]", text)
        yield filler.choice([text, text, text, text, text.lower(), text[:1].upper() + text[1:]])


def label(example: str, known: Glossary = ENGLISH) -> Labelled:
    previous, _, marked = example.rpartition(" >> ")
    parts = re.split("[⟦⟧]", marked)
    hidden = [at % 2 == 1 for at, part in enumerate(parts) for _ in part]
    previous = re.sub("[⟦⟧]", "", previous)[-REPLY:]
    tokens = tokenise(blank_formats("".join(parts))[0], previous, known)
    return tokens, [token.maskable and any(hidden[token.start : token.end]) for token in tokens]


def word_vectors(messages: list[str]) -> tuple[list[str], np.ndarray]:
    """What a sentence encoder makes of each of its words and of ours, in a few dimensions."""
    encoder = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
    ours = Counter(re.findall("[a-z]+", SECRET.sub("", " ".join(messages)).lower()))
    known = {*encoder.tokenizer.get_vocab(), *linear.word_kinds("secret_words")}
    known |= {word for word, count in ours.items() if count > 1}
    words = sorted(word for word in known if re.fullmatch("[a-z]+", word))
    reduced = PCA(DIMENSIONS, whiten=True, random_state=0).fit_transform(
        encoder.encode(words, batch_size=512)
    )
    vectors = np.vstack([np.zeros(DIMENSIONS), reduced])
    return ["", *words], np.round(STEPS * vectors).astype(np.int8)


class Network(nn.Module):
    def __init__(self, traits: int) -> None:
        super().__init__()
        self.meaning = nn.Linear(DIMENSIONS, UNITS, bias=False)
        self.traits = nn.Embedding(traits, UNITS, padding_idx=0)
        self.traits.weight.data *= 0.1
        self.lstm = nn.LSTM(UNITS, UNITS, batch_first=True, bidirectional=True)
        self.hidden, self.output = nn.Linear(3 * UNITS, UNITS), nn.Linear(UNITS, 1)

    @classmethod
    def of(cls, arrays: dict[str, np.ndarray], number: int, traits: int) -> "Network":
        """The reverse of `arrays`, with room for more traits."""
        network = cls(traits)
        own = {name: torch.from_numpy(arrays[name][number]).float() for name in network.arrays()}
        network.meaning.weight.data = own["meaning"].T.contiguous() * STEPS * 2
        network.traits.weight.data[: len(own["traits"])] = own["traits"]
        own["zero"] = torch.zeros_like(own["input_bias"])
        parts = {
            "weight_ih": "input",
            "weight_hh": "recurrent",
            "bias_ih": "input_bias",
            "bias_hh": "zero",
        }
        for part, name in parts.items():
            for way, stored in zip(("", "_reverse"), own[name], strict=True):
                weights = getattr(network.lstm, f"{part}_l0{way}").data
                weights.copy_((stored / GATES_HALVED).T.reshape(weights.shape))
        for name in ("hidden", "output"):
            getattr(network, name).weight.data = own[name].T.contiguous()
            getattr(network, name).bias.data = own[f"{name}_bias"][0]
        return network

    def forward(self, meanings: torch.Tensor, traits: torch.Tensor) -> torch.Tensor:
        # Often hiding the word itself, and sometimes its kind, leaves its meaning to go by.
        hidden_often = torch.tensor([0.3, 0.05, 0, 0.1, 0.1, 0, 0, 0, 0.1, 0.1])
        traits = traits * (torch.rand(traits.shape) > hidden_often)
        meanings = meanings * (torch.rand(*meanings.shape[:2], 1) > 0.07)
        summed = nn.functional.embedding_bag(
            traits.flatten(0, 1), self.traits.weight, mode="sum", padding_idx=0
        )
        inputs = torch.tanh(
            self.meaning(meanings / STEPS / 2) + summed.unflatten(0, traits.shape[:2])
        )
        inputs = inputs * (torch.rand(len(inputs), 1, UNITS) > 0.1) / 0.9
        context = torch.cat([inputs, self.lstm(inputs)[0]], dim=2)
        return self.output(self.hidden(context).relu())[..., 0]

    def arrays(self) -> dict[str, torch.Tensor]:
        """As the tagger multiplies them."""

        def both_ways(name: str) -> torch.Tensor:
            pair = [getattr(self.lstm, f"{name}_l0{way}") for way in ("", "_reverse")]
            return torch.stack(pair).reshape(2, 4 * UNITS, -1).mT * GATES_HALVED

        return {
            "meaning": self.meaning.weight.T / STEPS / 2,
            "traits": self.traits.weight,
            "input": both_ways("weight_ih"),
            "input_bias": both_ways("bias_ih") + both_ways("bias_hh"),
            "recurrent": both_ways("weight_hh"),
            "hidden": self.hidden.weight.T,
            "hidden_bias": self.hidden.bias[None],
            "output": self.output.weight.T,
            "output_bias": self.output.bias[None],
        }


def train(
    seed: int,
    groups: list[list[torch.Tensor]],
    vectors: torch.Tensor,
    network: Network,
    epochs: int,
    rate: float,
) -> Network:
    """A group holds the examples of one length, so that no batch needs padding."""
    torch.manual_seed(seed)
    batches = []
    for _ in range(epochs):
        epoch = [
            (group, rows)
            for group in groups
            for rows in torch.randperm(len(group[0])).split(1 + BATCH_TOKENS // group[0].shape[1])
        ]
        batches += Random(seed).sample(epoch, len(epoch))
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, len(batches), pct_start=0.1)
    for group, rows in batches:
        words, found, secret = (column[rows] for column in group)
        odds = network(vectors[words], found)
        loss = nn.functional.binary_cross_entropy_with_logits(odds, secret, reduction="sum")
        optimiser.zero_grad()
        (loss / BATCH_TOKENS).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 0.25)
        optimiser.step()
        schedule.step()
    return network


def fit_secrets() -> None:
    messages = lines("messages")
    words, vectors = word_vectors(messages)
    labelled = [label(example) for example in examples(messages, Filler(0))]
    counts = Counter(trait for tokens, _ in labelled for token in tokens for trait in token.traits)
    common = (t for t, count in counts.items() if count > (150 if t.startswith("is ") else 20))
    traits = ["", *sorted(trait for trait in common if trait and "\n" not in trait)]
    groups, table = grouped(labelled, words, traits), torch.from_numpy(vectors).float()
    torch.manual_seed(0)
    networks = [
        train(n, groups, table, Network(len(traits)), EPOCHS, 0.012) for n in range(NETWORKS)
    ]
    save("secrets", networks, traits, word_names=joined(words), vectors=vectors)


def grouped(
    labelled: list[Labelled], words: list[str], traits: list[str]
) -> list[list[torch.Tensor]]:
    word_rows, trait_rows = (
        {name: at for at, name in enumerate(names)} for names in (words, traits)
    )
    by_length = defaultdict(list)
    for tokens, secret in labelled:
        found = [[trait_rows.get(trait, 0) for trait in token.traits] for token in tokens]
        rows = [word_row(token.word, word_rows) for token in tokens]
        by_length[len(tokens)].append((rows, found, np.float32(secret)))
    return [
        [torch.from_numpy(np.array(column)) for column in zip(*group, strict=True)]
        for group in by_length.values()
    ]


def joined(names: list[str]) -> np.ndarray:
    return np.frombuffer("\n".join(names).encode(), np.uint8)


def save(name: str, networks: list[Network], traits: list[str], **more: np.ndarray) -> None:
    fitted = [network.arrays() for network in networks]
    for key in fitted[0]:
        more[key] = torch.stack([each[key] for each in fitted]).detach().half().numpy()
    np.savez_compressed(linear.DATA / f"{name}.npz", trait_names=joined(traits), **more)
