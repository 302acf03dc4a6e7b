use super::*;

rule! {
    /// The skin weights of some vertices do not sum to 1.
    ///
    /// objanim divides them by their sum, but a program that does not will tear the mesh. The
    /// examples have one vertex, with a weight of 0.5 and of 1.
    "skin-weights", Warning,
    bad: "
        TRIS 0 3
        --- point.gltf
        {\"asset\": {\"version\": \"2.0\"},
        \"meshes\": [{\"primitives\": [{\"attributes\": {\"POSITION\": 0, \"JOINTS_0\": 1, \"WEIGHTS_0\": 2}}]}],
        \"accessors\": [{\"type\": \"VEC3\", \"componentType\": 5126, \"count\": 1},
        {\"type\": \"VEC4\", \"componentType\": 5121, \"count\": 1},
        {\"type\": \"VEC4\", \"componentType\": 5126, \"count\": 1, \"bufferView\": 0}],
        \"bufferViews\": [{\"buffer\": 0, \"byteLength\": 16}],
        \"buffers\": [{\"byteLength\": 16, \"uri\": \"data:;base64,AAAAPwAAAAAAAAAAAAAAAA==\"}]}",
    good: "
        --- point.gltf
        {\"asset\": {\"version\": \"2.0\"},
        \"meshes\": [{\"primitives\": [{\"attributes\": {\"POSITION\": 0, \"JOINTS_0\": 1, \"WEIGHTS_0\": 2}}]}],
        \"accessors\": [{\"type\": \"VEC3\", \"componentType\": 5126, \"count\": 1},
        {\"type\": \"VEC4\", \"componentType\": 5121, \"count\": 1},
        {\"type\": \"VEC4\", \"componentType\": 5126, \"count\": 1, \"bufferView\": 0}],
        \"bufferViews\": [{\"buffer\": 0, \"byteLength\": 16}],
        \"buffers\": [{\"byteLength\": 16, \"uri\": \"data:;base64,AACAPwAAAAAAAAAAAAAAAA==\"}]}",
    Character(check),
}

fn check(cx: &CharacterContext<'_>, findings: &mut Findings<'_>) {
    let model = cx.rig.iter().filter(|_| cx.toml.is_none()).find_map(|rig| rig.model());
    if let Some(warning) = model.and_then(|model| model.warning()) {
        findings.add((1, 1), warning.message()).help("normalise the weights before you export");
    }
}
