//! Which joints of a skeleton are a person's hips, spine and limbs: by their names, or else by the skeleton's shape.

use std::collections::HashMap;

use glam::Vec3;

use super::{Posture, Skeleton};

/// What Mixamo, Rigify, Unreal and others call each joint of a limb, without its side. An earlier name is preferred.
const LEG: [&[&str]; 4] = [
    &["thigh", "upleg", "upperleg"],
    &["shin", "calf", "lowerleg", "leg"],
    &["foot", "ankle"],
    &["toebase", "toe", "toes", "ball"],
];
const ARM: [&[&str]; 4] =
    [&["clavicle", "shoulder"], &["upperarm", "arm"], &["forearm", "lowerarm"], &["hand", "wrist"]];
const FINGERS: [&str; 5] = ["thumb", "index", "middle", "ring", "pinky"];

/// In each pair, the left comes first.
#[derive(Debug, Clone, Default)]
pub(crate) struct Humanoid {
    pub(super) hips: usize,
    /// From above the hips to the chest, and from above that to the head.
    pub(super) spine: Vec<usize>,
    pub(super) neck: Vec<usize>,
    /// The thigh, the shin and the foot.
    pub(crate) legs: [[usize; 3]; 2],
    pub(super) toes: [Option<usize>; 2],
    /// The shoulder, the upper arm, the forearm and the hand.
    pub(super) arms: [[Option<usize>; 4]; 2],
    /// Three joints of each finger of each hand.
    pub(super) fingers: Vec<Option<usize>>,
}

/// `mixamorig:LeftUpLeg` gives `upleg` on side 0, and `DEF-f_index.01.R` gives `findex01` on side 1.
fn plain_name(name: &str) -> (String, Option<usize>) {
    let name = name.rsplit([':', '|']).next().unwrap_or(name).to_lowercase();
    let name = name.trim_start_matches("mixamorig").trim_start_matches("def-");
    let mut plain = String::new();
    let mut side = None;
    for mut word in name.split(|letter: char| !letter.is_alphanumeric()) {
        for (number, full) in ["left", "right"].into_iter().enumerate() {
            if let Some(rest) = word.strip_prefix(full).or((word == &full[..1]).then_some("")) {
                (word, side) = (rest, Some(number));
            }
        }
        plain += word;
    }
    (plain, side)
}

impl Humanoid {
    pub(crate) fn find(skeleton: &Skeleton) -> Option<Self> {
        let rest = Posture::new(skeleton);
        Self::by_names(&rest).or_else(|| Self::by_shape(&rest))
    }

    /// The level direction that it faces in a posture.
    pub(crate) fn forward(&self, posture: &Posture) -> Vec3 {
        let [left, right] = self.legs.map(|leg| posture.position(leg[0]));
        (left - right).cross(Vec3::Y).normalize_or(Vec3::Z)
    }

    fn by_names(rest: &Posture) -> Option<Self> {
        let skeleton = &rest.skeleton;
        let joints = rest.skeleton.joints();
        // Beside the bones that deform, Rigify has controls of the same names.
        let has_controls = joints.iter().any(|joint| joint.name.starts_with("DEF-"));
        let mut by_name = HashMap::new();
        for joint in skeleton.parents_first() {
            if !has_controls || joints[joint].name.starts_with("DEF-") {
                by_name.entry(plain_name(&joints[joint].name)).or_insert(joint);
            }
        }
        let find = |names: &[&str], side| {
            names.iter().find_map(|&name| by_name.get(&(name.into(), side)).copied())
        };
        let mut body = Self::default();
        for side in 0..2 {
            let [thigh, shin, foot, toe] = LEG.map(|names| find(names, Some(side)));
            (body.legs[side], body.toes[side]) = ([thigh?, shin?, foot?], toe);
            body.arms[side] = ARM.map(|names| find(names, Some(side)));
            // A hand that does not hang on its forearm is a mesh of that name.
            let [.., forearm, hand] = &mut body.arms[side];
            hand.take_if(|hand| forearm.is_none_or(|forearm| !skeleton.carries(forearm, *hand)));
            for finger in FINGERS {
                for number in 1..=3 {
                    let mixamo = format!("hand{finger}{number}");
                    let unreal = format!("{finger}0{number}");
                    body.fingers.push(find(&[&mixamo, &unreal, &format!("f{unreal}")], Some(side)));
                }
            }
        }
        let ([left, right], head) = (body.legs, find(&["head", "spine006"], None));
        let common = skeleton.common_ancestor([left[0], right[0]].into_iter().chain(head));
        // An export of only the deforming bones may hang the legs on the root.
        let is_near =
            |&joint: &usize| rest.distance(joint, left[0]) < rest.distance(left[0], left[1]);
        body.hips =
            common.filter(is_near).or(find(&["hips", "pelvis", "spine"], None)).or(common)?;
        if let Some(head) = head.filter(|&head| skeleton.carries(body.hips, head)) {
            body.add_trunk(rest, head);
        }
        Some(body)
    }

    fn add_trunk(&mut self, rest: &Posture, head: usize) {
        let skeleton = &rest.skeleton;
        self.spine = skeleton.ancestors(head).take_while(|&joint| joint != self.hips).collect();
        self.spine.reverse();
        let arm = self.arms[0][1].unwrap_or(head);
        let carrying = self.spine.iter().rposition(|&joint| skeleton.carries(joint, arm));
        let below =
            self.spine.iter().rposition(|&joint| rest.position(joint).y < rest.position(arm).y);
        self.neck = self.spine.split_off(carrying.or(below).map_or(0, |chest| chest + 1));
    }

    /// The hips are where two chains go down and one goes up, and the chest is where that one parts into three.
    fn by_shape(rest: &Posture) -> Option<Self> {
        let skeleton = &rest.skeleton;
        let size = |joint: &usize| skeleton.subtree(*joint).count();
        let chain = |first: usize| {
            let next = |&joint: &usize| {
                let is_fork = skeleton.children(joint).count() >= 3;
                skeleton.children(joint).max_by_key(size).filter(|_| !is_fork)
            };
            Vec::from_iter(std::iter::successors(Some(first), next))
        };
        let branches = |joint| skeleton.children(joint).filter(|child| size(child) >= 3);
        let end = |chain: &[usize]| rest.position(chain[chain.len() - 1]);

        let hips = skeleton.parents_first().find(|&joint| branches(joint).count() >= 3)?;
        let mut chains = Vec::from_iter(branches(hips).map(chain));
        chains.sort_by(|a, b| end(a).y.total_cmp(&end(b).y));
        let chest = *chains.last()?.last()?;
        let trunk = rest.position(chest) - rest.position(hips);
        let legs = &mut chains[..2];
        let mut arms = Vec::from_iter(skeleton.children(chest).map(chain));
        let off_centre = |chain: &[usize]| (end(chain) - rest.position(chest)).with_y(0.0).length();
        arms.sort_by(|a, b| off_centre(b).total_cmp(&off_centre(a)));
        let head = *arms.get(2..)?.last()?.last()?;
        let arms = &mut arms[..2];
        if trunk.y < trunk.with_y(0.0).length()
            || legs.iter().chain(&*arms).any(|limb| limb.len() < 3)
        {
            return None;
        }

        let toe = |leg: &Vec<usize>| Some(rest.position(*leg.get(3)?) - rest.position(leg[2]));
        let left = Vec3::Y.cross(legs.iter().map(toe).sum::<Option<Vec3>>().unwrap_or(Vec3::Z));
        for pair in [&mut *legs, &mut *arms] {
            pair.sort_by(|a, b| {
                rest.position(b[1]).dot(left).total_cmp(&rest.position(a[1]).dot(left))
            });
        }
        let mut body = Self { hips, ..Self::default() };
        for (side, (leg, arm)) in legs.iter().zip(arms).enumerate() {
            (body.legs[side], body.toes[side]) = ([leg[0], leg[1], leg[2]], leg.get(3).copied());
            body.arms[side] = match arm[..] {
                [upper, lower, hand] => [None, Some(upper), Some(lower), Some(hand)],
                _ => [0, 1, 2, 3].map(|place| Some(arm[place])),
            };
        }
        body.add_trunk(rest, head);
        Some(body)
    }

    /// Each of its joints, with the joint of `other` that plays the same part.
    pub(super) fn pairs(&self, other: &Self) -> Vec<(usize, usize)> {
        let limbs = |body: &Self| {
            let legs = body.legs.into_iter().flatten().map(Some).chain(body.toes);
            Vec::from_iter(legs.chain(body.arms.into_iter().flatten()).chain(body.fingers.clone()))
        };
        let mut pairs = vec![(self.hips, other.hips)];
        pairs.extend(
            limbs(self).into_iter().zip(limbs(other)).filter_map(|(own, its)| own.zip(its)),
        );
        for (own, its) in [(&self.spine, &other.spine), (&self.neck, &other.neck)] {
            for (place, &joint) in own.iter().enumerate().filter(|_| !its.is_empty()) {
                pairs.push((joint, its[((place + 1) * its.len()).div_ceil(own.len()) - 1]));
            }
        }
        pairs
    }

    /// Each joint of a limb after the joint that it belongs on, whatever the skeleton hangs it on.
    pub(super) fn bones(&self) -> Vec<[usize; 2]> {
        let chest = self.spine.last().unwrap_or(&self.hips);
        let mut bones = Vec::new();
        for side in 0..2 {
            let leg = [&self.hips].into_iter().chain(&self.legs[side]).chain(&self.toes[side]);
            let arm = [chest].into_iter().chain(self.arms[side].iter().flatten());
            for limb in [Vec::from_iter(leg), Vec::from_iter(arm)] {
                bones.extend(limb.windows(2).map(|pair| [*pair[0], *pair[1]]));
            }
        }
        bones
    }
}
