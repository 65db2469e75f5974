"""Short cuts change a tire by rounding only. The oracles are the C runtime and the search of all samples."""

import math
from copy import copy
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fmu_components.reading.document import parse
from fmu_components.reading.schema import validated
from fmu_components.reading.shipped import TIRE
from fmu_components.road.building import build_road
from fmu_components.road.description import RoadSpec
from fmu_components.road.surface import road_point_at
from fmu_components.tire.cams import MOST_SAMPLES, CamSamples, rough_patch
from fmu_components.tire.enveloping import effective_plane
from fmu_components.tire.prepare import prepare_tire
from fmu_components.tire.series import exp, power

ROADS = [
    "{roughness: {class: B, start: 30, fade: 0.05}}",
    "{roughness: {class: B, shortest_wave: 0.1, start: 28, fade: 3}}",
    "{roughness: {class: B}, grade: -0.03}",
    "{roughness: {class: C}, centre_line: [[0, 0], [20, 0], [40, 10], [45, 30]]}",
]


@given(x=st.floats(-1, 1))
def test_the_exponential(x):
    assert abs(exp(x) - math.exp(x)) <= 2 * math.ulp(math.exp(x))


@given(base=st.floats(0.1, 6) | st.just(1.0), exponent=st.floats(0.6, 1.4) | st.sampled_from([0.0, -0.4]))
def test_the_power(base, exponent):
    assert power(base, exponent) == pytest.approx(base**exponent, rel=2e-15, abs=0)


@cache
def tire_on(text):
    road = build_road(validated(RoadSpec, parse(text, "test")))[0]
    return prepare_tire(TIRE.find("205_60R15"), road, contact="enveloping_3d")


@pytest.mark.parametrize("text", ROADS)
@given(
    x=st.floats(25, 35) | st.floats(29.9, 30.1),
    y=st.floats(-1, 4),
    heading=st.floats(-4, 4),
    half=st.floats(0.03, 0.08),
)
def test_cams_on_roughness_rest_where_all_samples_would_put_them(text, x, y, heading, half):
    tire = tire_on(text)
    cams, road, few = tire.data.cams, tire.data.road, tire.component.samples
    place = road_point_at(road, x, y, math.cos(heading), math.sin(heading), x)
    every, wary = CamSamples(heights=[0.0] * MOST_SAMPLES), copy(cams)
    wary.meets_steps = True
    assert rough_patch(cams, road, place, few, cams.shift * half, 0.07).is_known
    assert not rough_patch(wary, road, place, every, cams.shift * half, 0.07).is_known
    plane = effective_plane(cams, road, place, few, half, 0.07)
    assert plane == pytest.approx(effective_plane(wary, road, place, every, half, 0.07), abs=1e-12)
