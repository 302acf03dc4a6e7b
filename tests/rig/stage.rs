//! A rig that is being played.

use objanim::glam::Mat4;
use objanim::rig::Rig;
use objanim::scene::{Playback, Scene};

pub struct Stage(pub Playback);

/// Opens a rig of this text, beside the files of `objs/`.
pub fn written(text: &str) -> Result<Scene, objanim::Error> {
    let folder = tempfile::tempdir().unwrap();
    for name in ["crew.glb", "yoke.obj", "windsock.obj"] {
        std::fs::copy(format!("objs/{name}"), folder.path().join(name)).unwrap();
    }
    let model = if text.starts_with("model") { "" } else { "model = 'crew.glb'\n" };
    std::fs::write(folder.path().join("rig.toml"), format!("{model}{}", text.replace("; ", "\n")))
        .unwrap();
    Scene::open(folder.path().join("rig.toml"), &Default::default())
}

impl Stage {
    pub fn open(name: &str) -> Self {
        Self(Playback::new(Scene::open(format!("objs/{name}.toml"), &Default::default()).unwrap()))
    }

    pub fn written(text: &str) -> Self {
        Self(Playback::new(written(text).unwrap()))
    }

    pub fn set(&mut self, name: &str, value: f64) -> &mut Self {
        let registry = self.0.scene_mut().registry_mut();
        let slot = registry.find(name).unwrap();
        registry.set(slot, value);
        self
    }

    pub fn get(&self, name: &str) -> f64 {
        let registry = self.0.scene().registry();
        registry.get(registry.find(name).unwrap())
    }

    pub fn at(&mut self, time: f64) -> &mut Self {
        self.0.step(time).unwrap();
        self
    }

    pub fn rig(&self) -> &Rig {
        self.0.scene().rig().unwrap()
    }

    pub fn index(&self, joint: &str) -> usize {
        self.rig().mixer().skeleton().find(joint).unwrap()
    }

    pub fn joint(&self, joint: &str) -> Mat4 {
        self.rig().matrices().nth(self.index(joint)).unwrap()
    }

    /// Such as `Walk 0.25, Run 0.75`.
    pub fn shares(&self, joint: &str) -> String {
        let shares = self.rig().mixer().shares(self.index(joint)).filter(|share| share.1 > 1e-4);
        let shares = shares.map(|(id, share)| {
            format!("{} {}", self.rig().layer_name(id), (share * 1e3).round() / 1e3)
        });
        shares.collect::<Vec<_>>().join(", ")
    }

    /// The time of an active layer, to a millisecond.
    pub fn time(&self, name: &str) -> f64 {
        let mut layers = self.rig().mixer().layers();
        let layer =
            layers.find(|(id, layer)| layer.is_active() && self.rig().layer_name(*id) == name);
        (layer.unwrap().1.time() * 1e3).round() / 1e3
    }
}
