"""Requests that use no tools: a structured answer, and the description of a picture."""

from dataclasses import replace
from io import BytesIO

from PIL import Image, ImageOps
from pydantic_ai.messages import (
    BinaryContent,
    InstructionPart,
    ModelMessage,
    ModelRequest,
    UserPromptPart,
)
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.tools import ToolDefinition

from dormouse.lang.translation import _
from dormouse.llm.answers import (
    Malformed,
    parse,
    schema_in_words,
    without_empty_strings,
    without_thinking,
)
from dormouse.llm.errors import CannotSee, CutOff, WrongForm, blind, silence, too_long
from dormouse.llm.fallbacks import Dropped, Rejected
from dormouse.llm.fitting import RESULT_CHARS, arguments_of, message, size_of, text_of
from dormouse.llm.ledger import Allowance
from dormouse.llm.meter import MeteredModel, Shaped
from dormouse.llm.model import Schema, Turn, encodable, prompt
from dormouse.llm.providers import ANSWER_TOKENS
from dormouse.llm.served import ServedModel

# Anthropic's limits, which are the lowest: it scales down to this, and takes 5 MB as base64.
_LONGEST_SIDE = 1568
_MOST_BYTES = 3_750_000
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF")


class ExtractionModel(MeteredModel):
    def extract(self, system: str, text: str, schema: type[Schema]) -> Schema:
        # Streamed, so that a slow model is not taken for a stalled one.
        self.features = ["schema", "stream", "long answers"]
        self._system, self._schema = encodable(system), schema.model_json_schema()
        return self.run(self._extract([Turn("user", encodable(text))], schema))

    async def _extract(self, turns: list[Turn], schema: type[Schema]) -> Schema:
        name = self.served.name
        for _attempt in ("first try", "repair"):
            response = await self.request([*map(message, turns)], None, ModelRequestParameters())
            if response.finish_reason == "length":
                if self.short_of_money:
                    raise self.allowance.refusal()
                fault = _("{model} was cut off before its answer was whole. Try again.")
                raise CutOff(fault.format(model=name))
            calls = response.tool_calls
            answer = arguments_of(calls[0]) if calls else text_of(response)
            try:
                return parse(answer, schema)
            except Malformed as error:
                turns += [
                    Turn("assistant", encodable(without_thinking(answer)[:RESULT_CHARS]) or "…"),
                    Turn("user", prompt("repair", problem=str(error))),
                ]
        fault = _(
            "{model} twice answered in the wrong form. Try again, or set DORMOUSE_DREAM_MODEL "
            "to a stronger model."
        )
        raise WrongForm(fault.format(model=name))

    def shape(
        self, messages: list[ModelMessage], parameters: ModelRequestParameters, dropped: Dropped
    ) -> Shaped:
        """The makers' models answer by calling a tool.

        Other servers are given the schema as a response format, which many enforce while they
        decode, and in words too, because the rest ignore it or refuse it.
        """
        limits, schema, how = self.limits, self._schema, schema_in_words(self._schema)
        if "schema" not in dropped and limits.endpoint.by_maker:
            tool = ToolDefinition(name="answer", parameters_json_schema=schema, kind="output")
            how = prompt("answer_by_tool")
            parameters = ModelRequestParameters(output_mode="tool", output_tools=[tool])
        elif "schema" not in dropped:
            # These two are known to enforce string lengths as well.
            if limits.server.program in ("Ollama", "llama.cpp"):
                schema = without_empty_strings(schema)
            parameters = ModelRequestParameters(
                output_mode="native"
                if self.profile.get("supports_json_schema_output")
                else "prompted",
                output_object=OutputObjectDefinition(schema, name="answer", strict=False),
                prompted_output_template=False,
            )
        system = f"{self._system}\n\n{how}"
        size = size_of(system, messages)
        if limits.exact and limits.tokens - size < ANSWER_TOKENS[self.task].start:
            raise CutOff(too_long(limits.endpoint))
        return messages, replace(parameters, instruction_parts=[InstructionPart(system)]), size


def describe(served: ServedModel, image: bytes, media_type: str, allowance: Allowance) -> str:
    if not served.limits.server.sees:
        raise blind(served.name)
    image, media_type = scaled(image, media_type)
    asking = UserPromptPart([prompt("describe"), BinaryContent(image, media_type=media_type)])
    model = MeteredModel(served, "descriptions", allowance)
    try:
        response = model.run(
            model.request([ModelRequest([asking])], None, ModelRequestParameters())
        )
    except Rejected as error:
        problem = _(
            "{model} rejected the picture{said}. If it cannot see pictures, set DORMOUSE_MODEL "
            "to a model that can."
        )
        raise CannotSee(problem.format(model=served.name, said=error.said)) from None
    if not (description := encodable(without_thinking(text_of(response)))):
        raise silence(served.name, response.finish_reason)
    return description


def scaled(data: bytes, media_type: str) -> tuple[bytes, str]:
    """The picture and its media type. EXIF data, which can hold a location, is left out."""
    try:
        with Image.open(BytesIO(data), formats=_FORMATS) as image:
            small = max(image.size) <= _LONGEST_SIDE and len(data) <= _MOST_BYTES
            if small and image.format in ("JPEG", "PNG") and not image.getexif():
                return data, Image.MIME[image.format]
            image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
            upright = ImageOps.exif_transpose(image).convert("RGBA")
    except (OSError, ValueError, Image.DecompressionBombError):
        if len(data) <= _MOST_BYTES:
            return data, media_type  # the provider's decoder may be more lenient
        raise CannotSee(_("That picture is damaged or too large. Send it as a photo.")) from None
    flat, encoded = Image.new("RGB", upright.size, "white"), BytesIO()
    flat.paste(upright, mask=upright)
    flat.save(encoded, "JPEG", quality=88)
    return encoded.getvalue(), "image/jpeg"
