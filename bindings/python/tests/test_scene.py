import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import objanim


def test_a_pose_is_arrays_that_move_the_vertices(lift):
    scene = objanim.open(lift)
    at_rest = scene.pose()
    scene.set("acme/lift", 1.5)
    scene.set("acme/doors[*]", 1)
    pose, door = scene.pose(), scene.draws[1]

    assert (door.line, door.text, door.lod) == (16, "TRIS 0 3", 0)
    assert door.datarefs == ["acme/doors[1]", "acme/doors[1]", "acme/lift"]
    assert door.triangles.tolist() == [[2, 1, 0]]
    assert door.object.uvs[1].tolist() == [0.5, 1]
    corner = door.object.positions[door.triangles[0, 2]]
    assert pose.matrices[1] @ [*corner, 1] == pytest.approx([0, 3, -1, 1])
    assert pose.visible.tolist() == [True, False]
    np.testing.assert_array_equal(pose.light_levels, [np.nan, 0.375])
    np.testing.assert_array_equal(at_rest.matrices, [np.eye(4)] * 2)
    assert pose.joints.shape == (0, 4, 4)
    assert scene.part("acme/doors[1]").turned == pytest.approx(90)


def test_a_mistyped_name_or_control_is_an_error_that_suggests_another(objs):
    scene = objanim.open(objs / "trainer/Trainer.acf", scripts=True)
    with pytest.raises(objanim.Error, match="did you mean `trainer/lights/beacon`"):
        scene.read("trainer/lights/baecon")
    with pytest.raises(objanim.Error, match="did you mean `Beacon`"):
        scene.click("Baecon")
    with pytest.raises(objanim.Error, match="nothing publishes or reads `no/such`"):
        scene.command("no/such")
    with pytest.raises(objanim.Error, match="`state` must be"):
        objanim.open(objs / "trainer/Trainer.acf", state="cruising")


def test_a_command_does_what_its_control_does(objs):
    scene = objanim.open(objs / "trainer/Trainer.acf", scripts=True)
    (switch,) = [control for control in scene.controls if control.tooltip == "Beacon"]
    scene.command(switch.names[0], seconds=0.25)
    assert (scene.read("trainer/switches/beacon"), scene.time) == (1, 0.25)


def test_an_error_has_its_file_and_line(lift):
    lift.write_text(lift.read_text().replace("0 90 0 1", "0 90,5 0 1"))
    with pytest.raises(objanim.Error, match=r"lift.obj:13: `90,5` has a decimal comma") as caught:
        objanim.open(lift)
    assert (caught.value.path, caught.value.line) == (lift, 13)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)
    assert [error.line for error in objanim.open(lift, errors="allow").errors] == [13]
    with pytest.raises(objanim.Error) as caught:
        objanim.open(lift.with_name("gone.obj"))
    assert (caught.value.path.name, caught.value.line) == ("gone.obj", None)


def test_an_error_in_a_script_is_raised_in_its_frame_and_only_once(objs):
    script = objs / "trainer/plugins/xlua/scripts/late/late.lua"
    script.parent.mkdir()
    script.write_text(
        'print("hello")\nframes = 0\n'
        "function after_physics()\n frames = frames + 1\n if frames >= 3 then nothing() end\nend"
    )
    scene = objanim.open(objs / "trainer/Trainer.acf", scripts=True, fps=10)
    with pytest.raises(objanim.ScriptError) as caught:
        scene.run(1)
    assert (caught.value.path, caught.value.line, scene.time) == (script, 5, 0.3)
    scene.run(1)
    assert "late: hello" in scene.take_printed()
    lenient = objanim.open(objs / "trainer/Trainer.acf", scripts=True, errors="allow")
    lenient.run(1)
    assert [error.line for error in lenient.errors] == [5]


def test_a_character_has_joints_that_follow_its_datarefs(objs):
    scene = objanim.open(objs / "crew_walk.toml")
    scene.set("crew/speed", 3)
    places = []
    for _ in range(20):
        scene.run(0.05)
        places.append(scene.pose().joints[scene.joints.index("shin.L"), 2, 3])
    assert np.ptp(places) > 0.2


def test_a_picture_shows_the_scene_as_it_is_now(lift, tmp_path):
    scene, picture = objanim.open(lift), tmp_path / "lift.png"
    assert scene.render(picture, size=(60, 40), view="back") == []
    before = picture.read_bytes()
    assert before[16:24] == bytes([0, 0, 0, 60, 0, 0, 0, 40])
    scene.set("acme/doors[1]", -0.5)
    scene.render(picture, size=(60, 40), view="back")
    assert picture.read_bytes() != before
    assert "the picture is empty" in scene.render(picture, size=(9, 9), view="front")[0]
    with pytest.raises(objanim.Error, match="1 to 8192"):
        scene.render(picture, size=(0, 9))


def test_threads_can_share_a_scene(lift):
    scene = objanim.open(lift)

    def lift_and_look(_):
        scene.set("acme/lift", 1)
        scene.run(frames=5)
        return scene.pose().matrices[0, 1, 3]

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lift_and_look, range(200))) == {2}


def test_a_string_is_not_taken_for_a_number(lift, objs, tmp_path):
    plugins = tmp_path / "xp/Resources/plugins"
    plugins.mkdir(parents=True)
    (plugins / "DataRefs.txt").write_text(
        "2 1200 made for the tests\n\nsim/aircraft/view/acf_tailnum\tbyte[40]\ty\tstring\tText\n"
    )
    scene = objanim.open(lift)
    for change in (scene.write, scene.simulate):
        with pytest.raises(objanim.Error, match="holds a number, not a string"):
            change("acme/lift", "0.5")
    scene = objanim.open(objs / "trainer/Trainer.acf", scripts=True, xplane=tmp_path / "xp")
    scene.simulate("sim/aircraft/view/acf_tailnum", "N1")
    with pytest.raises(objanim.Error, match="holds a string, not a number"):
        scene.simulate("sim/aircraft/view/acf_tailnum", 1)


def test_the_settings_decide_whether_scripts_run(objs):
    aircraft = objs / "trainer" / "Trainer.acf"
    aircraft.with_name("objanim.toml").write_text("scripts = true")
    for scripts, lit in [(None, 1), (False, 0)]:
        trainer = objanim.open(aircraft, scripts=scripts)
        trainer.click("Beacon")
        trainer.run(0.5)
        assert trainer.read("trainer/lights/beacon") == lit


def test_a_timeline_plays_a_scene(lift):
    timeline = lift.with_name("lift.csv")
    timeline.write_text("time,acme/lift\n0,0\n2,1\n")
    scene = objanim.open(lift, timelines=timeline)
    scene.run(0.5)
    assert (scene.time, scene.read("acme/lift")) == (0.5, 0.25)


def test_an_expectation_that_is_not_met_or_proves_nothing_is_an_assertion_error(objs):
    scene = objanim.open(objs / "trainer/Trainer.acf", state="cold")
    volts = "sim/cockpit2/electrical/bus_volts"
    with pytest.raises(AssertionError, match="of at least 20, but got 0"):
        scene.until({volts: {"min": 20}}, timeout=0.5)
    assert scene.time == 0.5
    with pytest.raises(AssertionError, match="proves nothing"):
        scene.expect({"sim/flightmodel/failures/over_g": 0})
    with pytest.raises(AssertionError, match="engage_starter_1"):
        scene.fired("sim/starters/engage_starter_1")
    with pytest.raises(objanim.Error, match="together with `within`"):
        scene.expect({volts: {"near": 20}})


def test_a_key_on_the_panel_changes_its_text_and_its_picture(objs, tmp_path):
    scene = objanim.open(objs / "trainer/Trainer.acf", state="parked", scripts=True)
    scene.run(0.5)
    scene.shows("122.800")
    scene.render(tmp_path / "before.png", panel=True)
    scene.click_panel(970, 32)
    scene.run(0.5)
    scene.shows("122.805")
    with pytest.raises(AssertionError, match="122.805"):
        scene.shows("122.800")
    scene.render(tmp_path / "after.png", panel=True)
    assert (tmp_path / "before.png").read_bytes() != (tmp_path / "after.png").read_bytes()


def test_a_jetway_docks_at_the_one_stand_that_has_an_aircraft(objs):
    airfield = objanim.open(objs / "airfield", park={"Gate 2": objs / "commuter/Commuter.acf"})
    airfield.run(21)
    jetways = [placed for placed in airfield.placements() if placed.object == "objects/jetway.obj"]
    jetways.sort(key=lambda jetway: jetway.longitude)
    assert [jetway.values["sam/jetway/canopy"] for jetway in jetways] == [0, 1]
    assert len(airfield.pose().matrices) == len(airfield.draws)


@pytest.mark.skipif(sys.platform != "linux", reason="the plugin is built for Linux")
def test_a_compiled_plugin_runs_when_asked(objs):
    source = Path(__file__).parents[3] / "tests/cli/native/plugin.c"
    binary = objs / "trainer/plugins/acme.xpl"
    subprocess.run(["cc", "-std=gnu2x", "-shared", "-fPIC", source, "-o", binary], check=True)
    assert "acme/knob" not in objanim.open(objs / "trainer/Trainer.acf", scripts=True).datarefs
    trainer = objanim.open(objs / "trainer/Trainer.acf", native=True)
    trainer.write("acme/knob", 3)
    assert trainer.read("acme/needle") == 6


def test_a_rig_walks_its_path_and_tells_its_state(objs):
    marshaller = objanim.open(objs / "marshaller.toml")
    marshaller.set("marshaller/signal", 2)
    marshaller.run(12)
    assert marshaller.rig_state == "stop"
    assert marshaller.pose().joints[0][[0, 2], 3] == pytest.approx([0, -10], abs=0.1)
