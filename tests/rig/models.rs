//! glTF files, whole and broken.

use objanim::glam::{Mat4, Vec3};
use objanim::gltf::Model;
use objanim::skeleton::{Activation, Mixer, Posture};
use serde_json::{Value, json};

fn open(bytes: &[u8], buffer: &[u8]) -> Result<Model, objanim::Error> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a b.bin"), buffer).unwrap();
    std::fs::write(folder.path().join("m.gltf"), bytes).unwrap();
    Model::open(folder.path().join("m.gltf"))
}

/// One vertex with a sparse morph and two sets of weights, on a joint with an integer rotation.
fn sample() -> (Value, Vec<u8>) {
    let floats = [0.0f32, 2.0, 0.0, 1.0, 4.0, 0.0, 0.0].map(f32::to_le_bytes).concat();
    let bytes = [&floats[..], &[0, 0, 0, 0, 1, 0, 0, 0, 51, 0, 0, 0, 0, 0, 90, 90]].concat();
    let accessor = |offset, kind, count, ty: u32| json!({ "bufferView": 0, "byteOffset": offset, "type": kind, "count": count, "componentType": ty });
    let unit = |offset, ty: u32| json!({ "bufferView": 0, "byteOffset": offset, "type": "VEC4", "count": 1, "componentType": ty, "normalized": true });
    let sparse = json!({ "count": 1, "indices": { "bufferView": 0, "byteOffset": 28, "componentType": 5121 }, "values": { "bufferView": 0, "byteOffset": 16 } });
    let attributes =
        json!({ "POSITION": 0, "JOINTS_0": 2, "WEIGHTS_0": 4, "JOINTS_1": 3, "WEIGHTS_1": 4 });
    let json = json!({
        "asset": { "version": "2.0" },
        "buffers": [{ "uri": "a%20b.bin", "byteLength": 44 }],
        "bufferViews": [{ "buffer": 0, "byteLength": 44 }],
        "accessors": [
            { "type": "VEC3", "count": 1, "componentType": 5126 },
            { "type": "VEC3", "count": 1, "componentType": 5126, "sparse": sparse },
            accessor(28, "VEC4", 1, 5121), accessor(32, "VEC4", 1, 5121), unit(36, 5121), unit(40, 5120),
            accessor(0, "SCALAR", 2, 5126), accessor(8, "SCALAR", 2, 5126), accessor(0, "SCALAR", 1, 5126),
        ],
        "meshes": [{ "primitives": [{ "attributes": attributes, "targets": [{ "POSITION": 1 }] }] }],
        "skins": [{ "joints": [1, 2] }],
        "nodes": [{ "mesh": 0, "skin": 0, "translation": [9, 9, 9], "children": [] }, {}, {}],
        "animations": [{
            "samplers": [{ "input": 6, "output": 7 }, { "input": 8, "output": 5 }],
            "channels": [
                { "sampler": 0, "target": { "node": 0, "path": "weights" } },
                { "sampler": 1, "target": { "node": 2, "path": "rotation" } },
                { "sampler": 1, "target": { "path": "rotation" } },
            ],
        }],
    });
    (json, bytes)
}

#[test]
fn a_vertex_is_morphed_and_then_skinned_by_renormalised_weights() {
    let (json, buffer) = sample();
    let model = open(json.to_string().as_bytes(), &buffer).unwrap();
    let mut posture = Posture::new(model.skeleton());
    posture.sample(&model.clips()[0], 1.0);
    // Half of the morph gives 2 along X. One joint leaves it there, and one turns it onto Y.
    let found = model.meshes()[0].positions(&posture).next().unwrap();
    assert!(found.abs_diff_eq(Vec3::new(1.0, 1.0, 0.0), 1e-5), "{found}");
}

#[test]
fn a_broken_or_unsupported_model_names_the_cause() {
    for (pointer, value, says) in [
        ("/nodes/0/children", json!([0]), "circle"),
        ("/nodes/0/mesh", json!(7), "node 0: there is no mesh 7"),
        ("/accessors/6/count", json!(4_000_000_000u64), "far more numbers"),
        ("/accessors/6/byteOffset", json!(41), "past the end"),
        ("/skins/0/joints", json!([1]), "a joint that its skin lacks"),
        ("/buffers/0/uri", json!("lost.bin"), "lost.bin"),
        ("/asset/version", json!("1.0"), "only version 2"),
        (
            "",
            json!({ "extensionsRequired": ["KHR_draco_mesh_compression"] }),
            "`KHR_draco_mesh_compression`",
        ),
    ] {
        let (mut json, buffer) = sample();
        *json.pointer_mut(pointer).unwrap() = value;
        let error = open(json.to_string().as_bytes(), &buffer).unwrap_err().to_string();
        assert!(error.contains("m.gltf") && error.contains(says), "{error}");
    }
}

#[test]
fn no_changed_number_or_cut_causes_a_panic() {
    let ((json, buffer), glb) = (sample(), std::fs::read("objs/crew.glb").unwrap());
    let text = json.to_string();
    let digits = text.match_indices(|letter: char| letter.is_ascii_digit()).map(|(at, _)| at);
    let changed = digits.flat_map(|at| {
        ["3", "99999999"]
            .map(|number| format!("{}{number}{}", &text[..at], &text[at + 1..]).into_bytes())
    });
    let cut = (0..40).chain([9000, glb.len() - 1]).map(|length| glb[..length].to_vec());
    let models: Vec<_> = changed.chain(cut).map(|bytes| open(&bytes, &buffer)).collect();
    for model in models.iter().flatten() {
        let mut posture = Posture::new(model.skeleton());
        model.clips().iter().for_each(|clip| posture.sample(clip, 0.5));
        assert!(
            model
                .meshes()
                .iter()
                .all(|mesh| mesh.positions(&posture).count() == mesh.normals(&posture).count())
        );
    }
    assert!(models.iter().any(Result::is_ok) && models.iter().any(Result::is_err));
}

/// The Fox and its poses from three.js are other people's files, and are kept outside the project.
#[test]
#[ignore = "needs ../shared/gltf"]
fn the_fox_blends_as_in_three_js() {
    let model = Model::open("../shared/gltf/Fox.glb").unwrap();
    let known: Value =
        serde_json::from_slice(&std::fs::read("../shared/gltf/expected/Fox.json").unwrap())
            .unwrap();
    for blend in [&known["blends"][0], &known["blends"][1]] {
        let mut mixer = Mixer::new(model.skeleton());
        for layer in blend["layers"].as_array().unwrap() {
            let id = mixer.add_clip(model.clip(layer["name"].as_str().unwrap()).unwrap()).unwrap();
            let activation = Activation::new().weight(layer["weight"].as_f64().unwrap() as f32);
            mixer.activate(id, activation.offset(layer["time"].as_f64().unwrap())).unwrap();
        }
        mixer.update(0.0);
        for (index, found) in mixer.posture().matrices().iter().enumerate() {
            let expected =
                serde_json::from_value(blend["nodes"][index.to_string()]["world"].clone()).unwrap();
            assert!(found.abs_diff_eq(Mat4::from_cols_array(&expected), 0.15), "node {index}");
        }
        let positions: Vec<_> = model.meshes()[0].positions(mixer.posture()).collect();
        for (index, expected) in blend["skinned"][0]["vertices"].as_object().unwrap() {
            let expected: [f32; 3] = serde_json::from_value(expected.clone()).unwrap();
            assert!(positions[index.parse::<usize>().unwrap()].abs_diff_eq(expected.into(), 0.15));
        }
    }
}

#[test]
fn an_engine_can_skin_a_mesh_from_what_it_gives() {
    let model = Model::parse(&std::fs::read("objs/crew.glb").unwrap(), "crew").unwrap();
    let (mesh, mut posture) = (&model.meshes()[0], Posture::new(model.skeleton()));
    posture.sample(model.clip("Run").unwrap(), 0.2);
    assert_eq!(mesh.joint_weights().len(), mesh.uvs().len());
    for ((weights, &rest), expected) in
        mesh.joint_weights().zip(mesh.rest_positions()).zip(mesh.positions(&posture))
    {
        let pull = |&(place, weight): &(u16, f32)| {
            let (joint, inverse_bind) = mesh.skin()[usize::from(place)];
            (posture.matrices()[joint] * inverse_bind).transform_point3(rest) * weight
        };
        assert!(weights.iter().map(pull).sum::<Vec3>().distance(expected) < 1e-5);
    }
}
