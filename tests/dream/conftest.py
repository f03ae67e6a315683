import pytest

from tests.dream.life import Life
from tests.fakes.provider import Step


@pytest.fixture
def live(open_home, clock):
    """Opens the test's home with some settings changed."""
    return lambda **changed: Life(
        open_home(**{"spacy_model": "blank", "entailment_model": "none", **changed}), clock
    )


@pytest.fixture
def life(live):
    """A home that dreams by rules alone."""
    return live(dream_model="none")


@pytest.fixture
def model_settings(provider):
    provider.default = Step(data={"facts": []})
    where = {"dream_model": "compatible:fake", "model_url": provider.url}
    return {**where, "price_in": 3.0, "price_out": 15.0}


@pytest.fixture
def modelled(live, model_settings):
    """A home whose dream model is `provider`, which finds nothing unless it is told to."""
    return live(**model_settings)
