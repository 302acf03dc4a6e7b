"""Tests the sample aircraft's cockpit with pytest. Copy it, and name your own `.acf` and controls."""

from pathlib import Path

import pytest

import objanim

AIRCRAFT = Path(__file__).parents[3] / "objs/trainer/Trainer.acf"


@pytest.fixture
def trainer():
    return objanim.open(AIRCRAFT, scripts=True)


def test_the_files_have_no_faults():
    report = objanim.check(AIRCRAFT.parent)
    assert [str(finding) for finding in report.findings if finding.severity != "note"] == []


def test_the_beacon_flashes(trainer):
    trainer.click("Beacon")
    seen = set()
    for _ in range(60):
        trainer.run(frames=1)
        seen.add(trainer.read("trainer/lights/beacon"))
    assert seen == {0, 1}


@pytest.mark.parametrize(("on_ground", "expected"), [(1, 1), (0, 0)])
def test_the_gear_comes_up_only_in_the_air(trainer, on_ground, expected):
    trainer.simulate("sim/flightmodel/failures/onground_any", on_ground)
    trainer.click("Landing gear")
    trainer.run(4)
    assert trainer.read("sim/flightmodel2/gear/deploy_ratio[1]") == pytest.approx(
        expected, abs=1e-4
    )


def test_the_canopy_slides_aft(trainer):
    trainer.click("Canopy")
    trainer.run(2)
    assert trainer.part("trainer/canopy/open_ratio").moved == pytest.approx(
        [0, 0.08, 1.2], abs=1e-3
    )


def test_the_first_notch_of_flaps_is_15_degrees(trainer):
    trainer.click("Flaps", negative=True)
    trainer.run(2)
    flap = trainer.part("sim/flightmodel2/wing/flap1_deg[0]", near=(-0.5, -0.4, 0.5))
    assert flap.turned == pytest.approx(15, abs=0.1)


def test_the_lamp_test_works_only_while_it_is_held(trainer):
    with trainer.holding("Lamp test"):
        trainer.run(0.5)
        assert trainer.read("trainer/lights/canopy") == 1
    trainer.run(frames=1)
    assert trainer.read("trainer/lights/canopy") == 0


def test_the_throttle_takes_a_drag_and_the_wheel(trainer):
    trainer.drag("Throttle", 0.5)
    trainer.wheel("Throttle", -2)
    assert trainer.read("sim/cockpit2/engine/actuators/throttle_ratio_all") == pytest.approx(0.4)


def start_engine(trainer):
    for switch in ["Battery", "Fuel", "Mixture", "Magnetos"]:
        trainer.click(switch)
    with trainer.holding("Starter"):
        trainer.until({"sim/flightmodel/engine/ENGN_running[0]": 1}, timeout=5)


def test_the_generator_comes_on_line_after_a_cold_start():
    trainer = objanim.open(AIRCRAFT, scripts=True, state="cold")
    start_engine(trainer)
    trainer.fired("sim/starters/engage_starter_1")
    trainer.drag("Throttle", 0.2)
    trainer.click("Generator")
    trainer.until({"trainer/gauges/volts": {"min": 27}}, timeout=10)
    trainer.expect({"sim/cockpit2/electrical/bus_volts": [{"near": 28, "within": 0.5}]})
