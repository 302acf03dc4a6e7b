//! The table of directives: each keyword, its arguments and its section stand here once.

use std::sync::LazyLock;

use super::Group;
use crate::base::spelling::Speller;

/// What a directive is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Section {
    /// Applies to the whole object.
    Global,
    /// A row of a vertex or index table.
    Table,
    /// Draws or places something.
    Draw,
    /// Changes one group of attributes from its default.
    Sets(Group),
    /// Returns one group of attributes to its default.
    Resets(Group),
    /// Refines the latest manipulator.
    Modifier,
    /// Blocks, transforms, keys, show and hide.
    Animation,
    /// LODs, conditionals, and state that spans several groups.
    Control,
}

/// What a change to a directive changes, which decides how `diff` compares it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Aspect {
    /// Where things are, or what they do. It is always compared.
    Behaviour,
    /// Only how things look. It is compared under `--appearance`.
    Appearance,
    /// Nothing by itself: it counts, opens, closes or chooses other lines, which are compared.
    Structure,
}

/// What an argument is. The letter follows a colon in the signatures below.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ArgumentKind {
    /// No letter.
    Number,
    /// `i`
    Integer,
    /// `n`: a whole number, 0 or more.
    Count,
    /// `s`: a number, which may end in `cd` for candela.
    Size,
    /// `w`
    Word,
    /// `d`
    Dataref,
    /// `e`: either a number or a dataref.
    NumberOrDataref,
    /// `c`
    Command,
    /// `p`
    Path,
    /// `t`: the rest of the line, `#` included.
    Tooltip,
}

/// One place in a directive's signature.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Parameter {
    pub(crate) name: &'static str,
    pub(crate) kind: ArgumentKind,
    /// The line may end just before it. Written `[`.
    pub(crate) optional: bool,
    /// It takes every remaining word. Written `...`.
    pub(crate) repeats: bool,
}

macro_rules! directives {
    ($($section:expr, $aspect:ident => { $($variant:ident $keyword:literal $signature:literal)* })*) => {
        /// The keyword that starts a line.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Directive {
            $($(#[doc = concat!("`", $keyword, "`")] $variant,)*)*
        }

        const TABLE: &[(Directive, &str, &str, Section, Aspect)] = {
            use Group::*;
            use Section::*;
            &[$($((Directive::$variant, $keyword, $signature, $section, Aspect::$aspect),)*)*]
        };
    };
}

// Dataref and command names are optional to the parser even where a line is useless without them,
// because the official exporter writes an empty field as nothing.
directives! {
    Global, Appearance => {
        Texture "TEXTURE" "[texture:p"
        TextureLit "TEXTURE_LIT" "[texture:p"
        TextureNormal "TEXTURE_NORMAL" "[texture:p"
        TextureMap "TEXTURE_MAP" "use:w texture:p"
        TextureDraped "TEXTURE_DRAPED" "[texture:p"
        TextureDrapedNormal "TEXTURE_DRAPED_NORMAL" "ratio texture:p"
        TextureModulator "TEXTURE_MODULATOR" "texture:p"
        NormalMetalness "NORMAL_METALNESS" ""
        BlendGlass "BLEND_GLASS" ""
        SeparateLit "SEPARATE_LIT" ""
        GlobalSpecular "GLOBAL_specular" "[ratio"
        GlobalShadowBlend "GLOBAL_shadow_blend" "[cutoff"
        GlobalNoBlend "GLOBAL_no_blend" "[cutoff"
        GlobalTint "GLOBAL_tint" "albedo emissive"
        GlobalNoShadow "GLOBAL_no_shadow" ""
        GlobalCockpitLit "GLOBAL_cockpit_lit" ""
        GlobalLuminance "GLOBAL_luminance" "nits"
        BumpLevel "BUMP_LEVEL" "ratio"
        DrapedSpecular "SPECULAR" "ratio"
        DrapedNoBlend "NO_BLEND" "[cutoff"
        DecalLib "DECAL_LIB" "library:p"
        DecalParams "DECAL_PARAMS" "scale dither r g b a m k r2 g2 b2 a2 m2 k2 texture:p"
        DecalParamsProj "DECAL_PARAMS_PROJ" "sx sy dither r g b a m k r2 g2 b2 a2 m2 k2 texture:p"
        NormalDecalParams "NORMAL_DECAL_PARAMS" "scale r g b a m k texture:p [gloss"
        NormalDecalParamsProj "NORMAL_DECAL_PARAMS_PROJ" "sx sy r g b a m k texture:p [gloss"
        LayerGroup "ATTR_layer_group" "layer:w [offset:i"
        LayerGroupDraped "ATTR_layer_group_draped" "layer:w [offset:i"
        Debug "DEBUG" ""
        RainScale "RAIN_scale" "ratio"
        ThermalTexture "THERMAL_texture" "texture:p"
        WiperTexture "WIPER_texture" "texture:p"
        WeatherTransparent "WEATHER_TRANSPARENT" "[argument:w..."
        SnowAlbedoLuma "SNOW_ALBEDO_LUMA" "[argument:w..."
        SuperRoughness "SUPER_ROUGHNESS" "[argument:w..."
        NormalTranslucency "NORMAL_TRANSLUCENCY" "[argument:w..."
        DitherAlpha "DITHER_ALPHA" "[argument:w..."
        // Laminar's shading notes allow these in objects.
        Weather "WEATHER" "[argument:w..."
        TextureControl "TEXTURE_CONTROL" "[argument:w..."
        TextureTerrain "TEXTURE_TERRAIN" "[argument:w..."
        TextureDetail "TEXTURE_DETAIL" "[argument:w..."
        TextureNormalDetail "TEXTURE_NORMAL_DETAIL" "[argument:w..."
        Decal "DECAL" "[argument:w..."
        DecalRgba "DECAL_RGBA" "[argument:w..."
        DecalKeyed "DECAL_KEYED" "[argument:w..."
        NormalDecal "NORMAL_DECAL" "[argument:w..."
        NormalDecalKeyed "NORMAL_DECAL_KEYED" "[argument:w..."
    }
    Global, Behaviour => {
        CockpitRegion "COCKPIT_REGION" "left:i bottom:i right:i top:i"
        LodDraped "ATTR_LOD_draped" "far"
        SlopeLimit "SLOPE_LIMIT" "pitch_min pitch_max roll_min roll_max"
        Tilted "TILTED" ""
        RequireWet "REQUIRE_WET" ""
        RequireDry "REQUIRE_DRY" ""
        SlungLoadWeight "slung_load_weight" "weight"
        Export "EXPORT" "library_path:w file:w"
        LoadCenter "LOAD_CENTER" "latitude longitude size texels"
        ParticleSystem "PARTICLE_SYSTEM" "particles:p"
        ThermalSource "THERMAL_source" "[temperature:d [switch:d"
        ThermalSource2 "THERMAL_source2" "index:n time:e [switch:d"
        WiperParam "WIPER_param" "dataref:d start end width"
        // Shipped files hold these, but their arguments are not documented.
        RainFriction "RAIN_friction" "[argument:e..."
    }
    Global, Structure => {
        PointCounts "POINT_COUNTS" "vertices:n line_vertices:n lights:n indices:n"
    }
    Table, Behaviour => {
        Vt "VT" "x y z nx ny nz s t"
        Vline "VLINE" "x y z r g b"
        Vlight "VLIGHT" "x y z r g b"
        Idx "IDX" "index:n"
        Idx10 "IDX10" "i0:n i1:n i2:n i3:n i4:n i5:n i6:n i7:n i8:n i9:n"
    }
    Draw, Behaviour => {
        Tris "TRIS" "offset:n count:n"
        Lines "LINES" "offset:n count:n"
        Lights "LIGHTS" "offset:n count:n"
        LightNamed "LIGHT_NAMED" "name:w x y z"
        LightParam "LIGHT_PARAM" "name:w x y z [parameter:s..."
        LightCustom "LIGHT_CUSTOM" "x y z r g b a size:s s1 t1 s2 t2 [dataref:d"
        LightSpillCustom "LIGHT_SPILL_CUSTOM" "x y z r g b a size:s dx dy dz semi [dataref:d"
        Emitter "EMITTER" "name:w x y z heading pitch roll [index [max [dataref:d"
        Magnet "MAGNET" "name:w type:w x y z heading pitch roll"
        LandingGear "ATTR_landing_gear" "x y z heading pitch roll gear:n wheel:n"
        SmokeBlack "smoke_black" "x y z size"
        SmokeWhite "smoke_white" "x y z size"
    }
    Resets(Drawing), Behaviour => { DrawEnable "ATTR_draw_enable" "" }
    Sets(Drawing), Behaviour => { DrawDisable "ATTR_draw_disable" "" }
    Resets(Blending), Appearance => { Blend "ATTR_blend" "[cutoff" }
    Sets(Blending), Appearance => {
        NoBlend "ATTR_no_blend" "[cutoff"
        ShadowBlend "ATTR_shadow_blend" "[cutoff"
    }
    Resets(Shadow), Appearance => { Shadow "ATTR_shadow" "" }
    Sets(Shadow), Appearance => { NoShadow "ATTR_no_shadow" "" }
    Resets(Hardness), Behaviour => { NoHard "ATTR_no_hard" "" }
    Sets(Hardness), Behaviour => {
        Hard "ATTR_hard" "[surface:w"
        HardDeck "ATTR_hard_deck" "[surface:w"
    }
    Resets(Camera), Behaviour => { NoSolidCamera "ATTR_no_solid_camera" "" }
    Sets(Camera), Behaviour => { SolidCamera "ATTR_solid_camera" "" }
    Resets(Draping), Behaviour => { NoDraped "ATTR_no_draped" "" }
    Sets(Draping), Behaviour => { Draped "ATTR_draped" "" }
    Resets(Panel), Behaviour => { NoCockpit "ATTR_no_cockpit" "" }
    Sets(Panel), Behaviour => {
        Cockpit "ATTR_cockpit" "[nits"
        UseCockpitRegion "ATTR_cockpit_region" "region:n [nits"
        CockpitLitOnly "ATTR_cockpit_lit_only" "[nits"
        CockpitDevice "ATTR_cockpit_device" "device:w buses:n channel:i auto:i [nits"
        CockpitHud "ATTR_cockpit_hud" ""
    }
    Resets(Hud), Behaviour => { HudReset "ATTR_hud_reset" "" }
    Sets(Hud), Behaviour => { HudGlass "ATTR_hud_glass" "" }
    Resets(LightLevel), Behaviour => { LightLevelReset "ATTR_light_level_reset" "" }
    Sets(LightLevel), Behaviour => { LightLevel "ATTR_light_level" "v1 v2 [dataref:d [nits" }
    Resets(Opacity), Behaviour => { AlbedoOpacityReset "ATTR_albedo_opacity_reset" "" }
    Sets(Opacity), Behaviour => { AlbedoOpacity "ATTR_albedo_opacity" "v1 v2 [dataref:d" }
    Sets(Shininess), Appearance => { ShinyRat "ATTR_shiny_rat" "ratio" }
    Sets(PolygonOffset), Appearance => { PolyOs "ATTR_poly_os" "offset" }
    Resets(Culling), Appearance => { Cull "ATTR_cull" "" }
    Sets(Culling), Appearance => { NoCull "ATTR_no_cull" "" }
    Resets(Depth), Appearance => { Depth "ATTR_depth" "" }
    Sets(Depth), Appearance => { NoDepth "ATTR_no_depth" "" }
    Resets(Shading), Appearance => { ShadeSmooth "ATTR_shade_smooth" "" }
    Sets(Shading), Appearance => { ShadeFlat "ATTR_shade_flat" "" }
    Sets(Ambient), Appearance => { AmbientRgb "ATTR_ambient_rgb" "r g b" }
    Sets(Diffuse), Appearance => { DiffuseRgb "ATTR_diffuse_rgb" "r g b" }
    Sets(Specular), Appearance => { SpecularRgb "ATTR_specular_rgb" "r g b" }
    Sets(Emission), Appearance => { EmissionRgb "ATTR_emission_rgb" "r g b" }
    Resets(Manipulator), Behaviour => { ManipNone "ATTR_manip_none" "" }
    Sets(Manipulator), Behaviour => {
        ManipNoop "ATTR_manip_noop" "[dataref:d [tooltip:t"
        ManipDragAxis "ATTR_manip_drag_axis" "cursor:w dx dy dz v1 v2 [dataref:d [tooltip:t"
        ManipDragXy "ATTR_manip_drag_xy"
            "cursor:w dx dy v1 v2 w1 w2 [dataref:d [dataref2:d [tooltip:t"
        ManipDragAxisPix "ATTR_manip_drag_axis_pix"
            "cursor:w pixels step exponent v1 v2 [dataref:d [tooltip:t"
        ManipDragRotate "ATTR_manip_drag_rotate"
            "cursor:w x y z ax ay az angle1 angle2 lift v1 v2 w1 w2 [dataref:d [dataref2:d \
             [tooltip:t"
        ManipPush "ATTR_manip_push" "cursor:w v1 v2 [dataref:d [tooltip:t"
        ManipRadio "ATTR_manip_radio" "cursor:w v1 [dataref:d [tooltip:t"
        ManipToggle "ATTR_manip_toggle" "cursor:w v1 v2 [dataref:d [tooltip:t"
        ManipDelta "ATTR_manip_delta" "cursor:w click hold v1 v2 [dataref:d [tooltip:t"
        ManipWrap "ATTR_manip_wrap" "cursor:w click hold v1 v2 [dataref:d [tooltip:t"
        ManipAxisKnob "ATTR_manip_axis_knob" "cursor:w v1 v2 click hold [dataref:d [tooltip:t"
        ManipAxisSwitchUpDown "ATTR_manip_axis_switch_up_down"
            "cursor:w v1 v2 click hold [dataref:d [tooltip:t"
        ManipAxisSwitchLeftRight "ATTR_manip_axis_switch_left_right"
            "cursor:w v1 v2 click hold [dataref:d [tooltip:t"
        ManipCommand "ATTR_manip_command" "cursor:w [command:c [tooltip:t"
        ManipCommandAxis "ATTR_manip_command_axis"
            "cursor:w dx dy dz [positive:c [negative:c [tooltip:t"
        ManipCommandKnob "ATTR_manip_command_knob" "cursor:w [positive:c [negative:c [tooltip:t"
        ManipCommandSwitchUpDown "ATTR_manip_command_switch_up_down"
            "cursor:w [positive:c [negative:c [tooltip:t"
        ManipCommandSwitchLeftRight "ATTR_manip_command_switch_left_right"
            "cursor:w [positive:c [negative:c [tooltip:t"
        ManipCommandKnob2 "ATTR_manip_command_knob2" "cursor:w [command:c [tooltip:t"
        ManipCommandSwitchUpDown2 "ATTR_manip_command_switch_up_down2"
            "cursor:w [command:c [tooltip:t"
        ManipCommandSwitchLeftRight2 "ATTR_manip_command_switch_left_right2"
            "cursor:w [command:c [tooltip:t"
        ManipDevice "ATTR_manip_device" "cursor:w device:w [tooltip:t"
    }
    Modifier, Behaviour => {
        ManipWheel "ATTR_manip_wheel" "delta"
        ManipKeyframe "ATTR_manip_keyframe" "value angle"
        AxisDetented "ATTR_axis_detented" "dx dy dz v1 v2 [dataref:d"
        AxisDetentRange "ATTR_axis_detent_range" "start end height"
    }
    Animation, Structure => {
        Begin "ANIM_begin" ""
        End "ANIM_end" ""
    }
    Animation, Behaviour => {
        Trans "ANIM_trans" "x1 y1 z1 x2 y2 z2 [v1 v2 [dataref:d"
        Rotate "ANIM_rotate" "ax ay az angle1 angle2 [v1 v2 [dataref:d"
        Hide "ANIM_hide" "v1 v2 [dataref:d"
        Show "ANIM_show" "v1 v2 [dataref:d"
        TransBegin "ANIM_trans_begin" "[dataref:d"
        TransKey "ANIM_trans_key" "value x y z"
    }
    Animation, Structure => { TransEnd "ANIM_trans_end" "" }
    Animation, Behaviour => {
        RotateBegin "ANIM_rotate_begin" "ax ay az [dataref:d"
        RotateKey "ANIM_rotate_key" "value angle"
    }
    Animation, Structure => { RotateEnd "ANIM_rotate_end" "" }
    Animation, Behaviour => { KeyframeLoop "ANIM_keyframe_loop" "period" }
    Control, Behaviour => { Lod "ATTR_LOD" "near far" }
    Control, Appearance => {
        Reset "ATTR_reset" ""
        TrisBreak "TRIS_break" "[argument:w..."
    }
    Control, Structure => {
        If "IF" "setting:w [setting:w"
        Else "ELSE" "[if:w setting:w [setting:w"
        Endif "ENDIF" ""
    }
}

/// Other spellings that Laminar's own documents, tools or files use.
const ALIASES: &[(&str, Directive)] = &[
    ("GLOBAL_luminence", Directive::GlobalLuminance),
    ("ATTR_difuse_rgb", Directive::DiffuseRgb),
    ("ATTR_diffuse", Directive::DiffuseRgb),
];

/// The table, prepared for the parser.
pub(super) struct Grammar {
    signatures: Vec<Vec<Parameter>>,
    /// Open addressing by [`bucket`]; most buckets are empty, so a miss ends at once.
    keywords: Vec<Option<(&'static str, Directive)>>,
}

const BUCKETS: usize = 1024;

fn bucket(keyword: &[u8]) -> usize {
    // Keywords start alike, so the end and the length tell them apart.
    let end = match keyword.last_chunk() {
        Some(&end) => u64::from_le_bytes(end),
        None => keyword.iter().fold(0, |end, &byte| end << 8 | u64::from(byte)),
    };
    ((end ^ keyword.len() as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 54) as usize % BUCKETS
}

impl Grammar {
    pub(super) fn get() -> &'static Self {
        static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| {
            let mut keywords = vec![None; BUCKETS];
            for entry in TABLE.iter().map(|row| (row.1, row.0)).chain(ALIASES.iter().copied()) {
                let mut at = bucket(entry.0.as_bytes());
                while keywords[at].is_some() {
                    at = (at + 1) % BUCKETS;
                }
                keywords[at] = Some(entry);
            }
            let signatures = TABLE.iter().map(|row| row.2.split_whitespace().map(parameter));
            Grammar { signatures: signatures.map(Iterator::collect).collect(), keywords }
        });
        &GRAMMAR
    }

    #[inline]
    pub(super) fn directive(&self, word: &[u8]) -> Option<Directive> {
        let mut at = bucket(word);
        loop {
            match self.keywords[at]? {
                (keyword, directive) if keyword.as_bytes() == word => return Some(directive),
                _ => at = (at + 1) % BUCKETS,
            }
        }
    }

    #[inline]
    pub(super) fn parameters(&self, directive: Directive) -> &[Parameter] {
        &self.signatures[directive as usize]
    }
}

fn parameter(text: &'static str) -> Parameter {
    let bare = text.trim_start_matches('[').trim_end_matches("...");
    let (name, letter) = bare.split_once(':').unwrap_or((bare, ""));
    let kind = match letter {
        "" => ArgumentKind::Number,
        "i" => ArgumentKind::Integer,
        "n" => ArgumentKind::Count,
        "s" => ArgumentKind::Size,
        "w" => ArgumentKind::Word,
        "d" => ArgumentKind::Dataref,
        "e" => ArgumentKind::NumberOrDataref,
        "c" => ArgumentKind::Command,
        "p" => ArgumentKind::Path,
        "t" => ArgumentKind::Tooltip,
        _ => unreachable!("the table of directives has no kind `{letter}`"),
    };
    Parameter { name, kind, optional: text.starts_with('['), repeats: text.ends_with("...") }
}

impl Directive {
    /// The keyword as a file spells it.
    pub fn keyword(self) -> &'static str {
        TABLE[self as usize].1
    }

    pub(crate) fn section(self) -> Section {
        TABLE[self as usize].3
    }

    pub(crate) fn aspect(self) -> Aspect {
        TABLE[self as usize].4
    }

    pub(crate) fn all() -> impl Iterator<Item = Self> {
        TABLE.iter().map(|row| row.0)
    }

    pub(crate) fn parameters(self) -> &'static [Parameter] {
        Grammar::get().parameters(self)
    }

    /// The line as a manual would write it: `ANIM_hide v1 v2 [dataref]`.
    pub(crate) fn usage(self) -> String {
        let mut usage = self.keyword().to_owned();
        for Parameter { name, optional, repeats, .. } in self.parameters() {
            let open = if *optional { "[" } else { "" };
            let more = if *repeats { "..." } else { "" };
            usage += &format!(" {open}{name}{more}");
        }
        let unclosed = usage.matches('[').count();
        usage + &"]".repeat(unclosed)
    }

    /// The keyword that an unknown word was probably meant to be.
    pub(super) fn suggest(word: &str) -> Option<&'static str> {
        static KEYWORDS: LazyLock<Speller> =
            LazyLock::new(|| TABLE.iter().map(|row| row.1).collect());
        KEYWORDS.suggest(word)
    }

    /// The longest keyword that takes arguments and that `word` starts with.
    pub(super) fn prefix_of(word: &str) -> Option<&'static str> {
        let rows = TABLE.iter().filter(|row| !row.2.is_empty() && word.starts_with(row.1));
        rows.map(|row| row.1).max_by_key(|keyword| keyword.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_keyword_finds_its_own_directive() {
        for &(directive, keyword, ..) in TABLE {
            assert_eq!(Grammar::get().directive(keyword.as_bytes()), Some(directive));
        }
        assert_eq!(Grammar::get().directive(b"anim_begin"), None);
    }

    #[test]
    fn usage_nests_optional_arguments() {
        assert_eq!(
            Directive::Rotate.usage(),
            "ANIM_rotate ax ay az angle1 angle2 [v1 v2 [dataref]]"
        );
    }
}
