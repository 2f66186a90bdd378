"""The network's settings."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, JsonValue, model_validator

from sparring.config.fields import Float, Group, Int, as_list

Width = Annotated[Int, Field(ge=1, le=16_384)]
Filters = Annotated[Int, Field(ge=1, le=1024)]
_MAX_BOTTLENECK = 2048


class ExtraValue(Group):
    terms: Annotated[list[str], BeforeValidator(as_list)] = Field(min_length=1)
    gamma: Float | None = Field(None, ge=0, le=1)
    weight: Float = Field(1.0, ge=0)
    ends_at: Annotated[list[str], BeforeValidator(as_list)] = Field([])


class Net(Group):
    factory: str | None = Field(
        None,
        description="[Your own encoder](extending.md#networks), in place of the built-in ones: "
        "`file.py:name`, `module:name` or an installed name.",
    )
    args: dict[str, JsonValue] = Field({}, description="Keyword arguments for it.")
    hidden: list[Width] = Field(
        [64, 64], max_length=64, description="Widths of the layers that policy and value share."
    )
    activation: Literal["tanh", "relu"] = Field("tanh", description="What follows each of those layers.")
    rms_norm: bool = Field(
        False,
        description="Scale the last of them to a mean square of 1. Without that, `relu` lets values diverge "
        "in some games whose episodes always end at a time limit.",
    )
    torus: list[Filters] = Field(
        [],
        max_length=64,
        description="Filters of 3×3 convolutions that wrap around the edges, for each observation of shape "
        "(rows, columns, channels).",
    )
    conv: list[Annotated[list[Filters], Field(min_length=3, max_length=3)]] = Field(
        [],
        max_length=64,
        description="Plain convolutions for each such observation, as `[filters, kernel, stride]`.",
    )
    board: Literal["resnet", "unet"] = Field(
        "resnet", description="The encoder of each [`Board`](units.md#boards)."
    )
    board_filters: Filters = Field(32, description="Its filters. The U-Net doubles them at each level.")
    board_depth: Int = Field(
        2, ge=1, le=64, description="The ResNet's blocks of two convolutions, or the U-Net's halvings."
    )
    units: list[Width] = Field(
        [32, 32],
        min_length=1,
        max_length=64,
        description="Widths of the layers that encode each unit of a list.",
    )
    transformer: Int = Field(
        0, ge=0, le=64, description="Blocks of [a Transformer](units.md#relations) over each list's units."
    )
    transformer_heads: Int = Field(
        4, ge=1, le=64, description="Its attention heads, which must divide the last of `net.units`."
    )
    pairs: list[Filters] = Field(
        [], max_length=64, description="Filters of convolutions over the grid of each list's pairs of units."
    )
    attention: bool = Field(
        True, description="A pointer scores each unit by its encoding. `false` scores the slots by number."
    )
    masks: bool = Field(
        True,
        description="`false` ignores the legal and the used masks, for ablations. The game must then bear "
        "illegal actions. Pointers still avoid empty slots.",
    )
    core: Literal["none", "lstm", "gru"] = Field(
        "none", description="The memory that follows the shared layers. The heads read both."
    )
    core_size: Width = Field(64, description="Its width.")
    value: Literal["mse", "two_hot", "hl_gauss"] = Field(
        "mse", description="Learn the value by regression, or [by classification](returns.md#classification)."
    )
    value_bins: Int = Field(16, ge=16, le=1024, description="The classes of the latter. More learn slower.")
    value_heads: dict[str, ExtraValue] = Field(
        {},
        max_length=32,
        description="[More value heads](returns.md#several-value-heads) by name, each with its reward "
        "`terms`, and at will its `gamma`, `weight` and `ends_at`.",
    )

    @property
    def state_width(self) -> int:
        return self.core_size * {"none": 0, "gru": 1, "lstm": 2}[self.core]

    def terms_by_head(self, terms: Sequence[str]) -> list[list[bool]]:
        """[value heads, terms]. The first head has those that no other has."""
        others = [[term in head.terms for term in terms] for head in self.value_heads.values()]
        return [[not any(own[number] for own in others) for number in range(len(terms))], *others]

    def gammas_by_head(self, usual: float) -> list[float]:
        return [usual, *(usual if head.gamma is None else head.gamma for head in self.value_heads.values())]

    def endings_by_head(self, terms: Sequence[str]) -> list[list[bool]]:
        """[value heads, terms]: a head's return ends with a step that earns any of these."""
        others = [[term in head.ends_at for term in terms] for head in self.value_heads.values()]
        return [[False] * len(terms), *others]

    @model_validator(mode="after")
    def _whole_attention_heads(self) -> Self:
        if self.transformer and self.units[-1] % self.transformer_heads:
            raise ValueError(
                f"net.transformer_heads is {self.transformer_heads}, and must divide the last of net.units, "
                f"which is {self.units[-1]}"
            )
        return self

    @model_validator(mode="after")
    def _one_kind_of_convolution(self) -> Self:
        if self.torus and self.conv:
            raise ValueError("net.torus and net.conv are for the same observations: set one of them to []")
        return self

    @model_validator(mode="after")
    def _bounded_bottleneck(self) -> Self:
        if self.board == "unet" and (widest := self.board_filters << self.board_depth) > _MAX_BOTTLENECK:
            raise ValueError(
                f"the U-Net would have {widest:,} filters at its lowest level, and may have "
                f"{_MAX_BOTTLENECK:,}: lower net.board_depth or net.board_filters"
            )
        return self
