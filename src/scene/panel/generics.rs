//! How each type of generic instrument uses its pictures.

use glam::{Affine2, Vec2};

use super::FoundPicture;
use super::instrument::{PanelState, axis, clockwise, pair};
use super::list::{Area, DrawCommand, Figure, Glow, PanelPicture};
use crate::dataref::split_index;
use crate::formats::acf::PanelItem;

/// The cells of a `gen_text`'s strip, in order.
const LETTERS: &str = " 0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ%()-_+=|:<.>,/`*";
/// Those of a `gen_LED`'s. `z` stands for a leading zero.
const LED_CELLS: &str = "0123456789._-:z|";
const MOST_DIGITS: f64 = 32.0;
const LONGEST_TEXT: usize = 256;

/// Draws one instrument, in pixels from its centre.
pub(super) struct Painter<'a> {
    state: PanelState<'a>,
    item: &'a PanelItem,
    transform: Affine2,
    colour: [u8; 4],
    glow: Glow,
    pub(super) commands: Vec<DrawCommand>,
}

impl<'a> Painter<'a> {
    pub(super) fn new(
        state: PanelState<'a>,
        item: &'a PanelItem,
        transform: Affine2,
        colour: [u8; 4],
        glow: Glow,
    ) -> Self {
        Self { state, item, transform, colour, glow, commands: Vec::new() }
    }

    fn picture(&self, layer: &str) -> Option<FoundPicture> {
        let night = if self.glow == Glow::AtNight { "_LIT" } else { "" };
        self.state.panel.picture(self.item, &[night, layer].concat())
    }

    fn add(&mut self, figure: Figure, transform: Affine2) {
        self.commands.push(DrawCommand {
            figure,
            transform: self.transform * transform,
            colour: self.colour,
            glow: self.glow,
        });
    }

    /// Draws a part of a picture at its own size, with its centre at the origin of `motion`.
    fn part(&mut self, (path, _): &FoundPicture, part: Area, motion: Affine2) {
        let place = Area::centred(Vec2::ZERO, part.size).transform();
        self.add(Figure::Picture(PanelPicture::File(path.clone()), part), motion * place);
    }

    pub(super) fn whole(&mut self, layer: &str, motion: Affine2) {
        if let Some(picture) = self.picture(layer) {
            self.part(&picture, picture.1, motion);
        }
    }

    /// One of the cells that lie side by side in the first layer.
    fn cell(&mut self, count: f64, index: f64) {
        if let Some(picture) = self.picture("-1") {
            self.part(
                &picture,
                picture.1.cell([count as f32, 1.0], [index as f32, 0.0]),
                Affine2::IDENTITY,
            );
        }
    }

    /// Confines all that has been drawn to a polygon.
    fn confine(&mut self, corners: Vec<Vec2>) {
        let mask = DrawCommand::plain(Figure::Polygon(corners), self.transform);
        self.commands =
            vec![DrawCommand::masked(vec![mask], false, std::mem::take(&mut self.commands))];
    }

    fn caption(&mut self, text: String) {
        let is_blank = self.state.panel.lacks_pictures(self.item) && !self.item.has_stock_picture();
        if self.glow != Glow::AtNight && !is_blank {
            self.add(Figure::Caption(text), Affine2::IDENTITY);
        }
    }

    fn digits(&self, key: &str, default: f64) -> usize {
        self.item.number(key, default).clamp(0.0, MOST_DIGITS) as usize
    }

    pub(super) fn paint(mut self) -> Vec<DrawCommand> {
        let item = self.item;
        let output = self.state.output(self.item);
        let offset = item.number("OFFSET", 0.0) as f32;
        let shift = Affine2::from_translation;
        match item.generic().unwrap_or_default() {
            "needle" | "rheostat" => self.whole(
                "-1",
                shift(pair(item, "NEEDLE_OFFSET")) * clockwise(output) * shift(Vec2::Y * offset),
            ),
            "pointer" | "handle" => self
                .whole("-1", shift(axis(item) * output as f32 + (Vec2::ONE - axis(item)) * offset)),
            "rotary" if output >= 0.0 => {
                let count = item.number("DIGITS", 1.0).max(1.0).floor();
                self.cell(count, (output + 1e-4).floor() % count);
            }
            "annun" => self.cell(2.0, self.state.is_shown(item).into()),
            "trigger" => self.cell(
                2.0,
                self.state.read(&format!("CMND={}", item.text("COMMAND"))).clamp(0.0, 1.0).round(),
            ),
            "LED" => self.led(output, self.digits("DIGITS", 1.0), self.digits("DECIMALS", 0.0)),
            "radiofreq" => self.led(output / 100.0, 5, 2),
            "text" => self.text(),
            "tape" => self.tape(output as f32),
            "pie" => self.pie(output),
            "rolling" => self.rolling(output.abs()),
            _ => {}
        }
        if item.key("CLIP").is_some()
            && let Some((_, base)) = self.state.panel.picture(item, "")
        {
            self.confine(Area::centred(Vec2::ZERO, base.size).corners());
        }
        self.commands
    }

    /// The rows of the strip are for the digits from the right. Those that do not fit are dropped.
    fn led(&mut self, value: f64, digits: usize, decimals: usize) {
        let width = digits + usize::from(decimals > 0);
        let padded = format!("{:0width$.decimals$}", value.abs().min(1e30));
        let mut cells = Vec::from_iter(padded[padded.len() - width.min(padded.len())..].chars());
        let units = width.saturating_sub(decimals + usize::from(decimals > 0) + 1);
        let leading = cells.iter().take(units).take_while(|&&digit| digit == '0').count();
        cells[..leading].fill('z');
        if value < 0.0 && leading > 0 && cells.iter().any(|digit| ('1'..='9').contains(digit)) {
            cells[leading - 1] = '-';
        }
        if let Some(strip) = self.picture("-4") {
            let rows = Some(self.digits("LED_ROWS", 0.0)).filter(|&rows| rows > 0).unwrap_or(6);
            let cell_width = strip.1.size.x / 16.0;
            let point_width =
                Some(self.item.number("PERIOD_WIDTH", 0.0) as f32).filter(|&width| width > 0.0);
            let mut left = -cell_width * digits as f32 / 2.0;
            let mut remaining = digits;
            for &cell in &cells {
                remaining -= usize::from(cell != '.').min(remaining);
                let place = [LED_CELLS.find(cell).unwrap_or(0), remaining.min(rows - 1)]
                    .map(|at| at as f32);
                let advance = point_width.filter(|_| cell == '.').unwrap_or(cell_width);
                let centre = Affine2::from_translation(Vec2::X * (left + advance / 2.0));
                self.part(&strip, strip.1.cell([16.0, rows as f32], place), centre);
                left += advance;
            }
        }
        self.caption(cells.into_iter().filter(|&cell| cell != 'z').collect());
    }

    fn text(&mut self) {
        let name = self.item.dataref().unwrap_or_default();
        let bytes = self.state.registry.bytes(split_index(name).0).unwrap_or_default();
        let letters = bytes.iter().take(LONGEST_TEXT).take_while(|&&byte| byte != 0);
        let text = String::from_iter(letters.map(|&byte| char::from(byte.to_ascii_uppercase())));
        if let Some(strip) = self.picture("-4") {
            for (place, letter) in text.chars().enumerate() {
                let cell = strip.1.cell(
                    [LETTERS.len() as f32, 1.0],
                    [LETTERS.find(letter).unwrap_or(0) as f32, 0.0],
                );
                let centre =
                    pair(self.item, "OFFSET") + cell.size * Vec2::new(place as f32 + 0.5, 0.5);
                self.part(&strip, cell, Affine2::from_translation(centre));
            }
        }
        self.caption(text);
    }

    /// The bar rises from the bottom to `top`.
    fn tape(&mut self, top: f32) {
        if let Some(bar) = self.picture("-1") {
            let whole = bar.1.size;
            let height = (top + bar.1.size.y / 2.0).clamp(0.0, bar.1.size.y);
            self.part(
                &bar,
                Area::new([0.0, 0.0, whole.x, height]),
                Affine2::from_translation(Vec2::Y * (height - whole.y) / 2.0),
            );
        }
        self.whole("-2", Affine2::IDENTITY);
    }

    /// A sector from the first key frame's angle. The picture has its colours: green, yellow and red.
    fn pie(&mut self, degrees: f64) {
        let Some(colours) = self.picture("-2") else { return };
        let item = self.item;
        let input = item.dataref().map_or(0.0, |name| self.state.read(name));
        let is_outside = |band: &str| {
            let [low, high] = ["LO", "HI"].map(|end| item.number(&format!("{end}_{band}"), 0.0));
            low < high && !(low..=high).contains(&input)
        };
        let band = if is_outside("RED") { 2.0 } else { f32::from(is_outside("YELLOW")) };
        let radius = item.number("CLICK_RADIUS", 10.0) as f32;
        let patch = colours.1.cell([3.0, 1.0], [band, 0.0]);
        let figure = Figure::Picture(
            PanelPicture::File(colours.0),
            Area::centred(patch.corner + patch.size / 2.0, Vec2::ONE),
        );
        self.add(figure, Area::centred(Vec2::ZERO, Vec2::splat(2.0 * radius)).transform());
        let start = item.key_frames().next().map_or(0.0, |frame| frame[1]);
        let sweep = (degrees - start).clamp(-360.0, 360.0);
        let rim = (0..=32).map(|step| {
            clockwise(start + sweep * f64::from(step) / 32.0).transform_point2(Vec2::Y * radius)
        });
        self.confine(rim.chain([Vec2::ZERO]).collect());
    }

    /// Each drum has 14 rows, and 0 is the second from the bottom. It rolls while all to its right pass from 9 to 0.
    fn rolling(&mut self, value: f64) {
        let digits = self.digits("DIGITS", 1.0).max(1);
        if let Some(drums) = self.picture("-1") {
            let cell = drums.1.size / Vec2::new(digits as f32, 14.0);
            let height =
                self.picture("-3").map_or(cell.y, |(_, window)| window.size.y.min(3.0 * cell.y));
            for column in 0..digits {
                let unit = 10_f64.powi((digits - 1 - column) as i32);
                let turned = (value / unit).floor() % 10.0 + (value % unit - (unit - 1.0)).max(0.0);
                let middle = cell * Vec2::new(column as f32 + 0.5, turned as f32 + 1.5);
                let place = Affine2::from_translation(Vec2::X * (middle.x - drums.1.size.x / 2.0));
                self.part(&drums, Area::centred(middle, Vec2::new(cell.x, height)), place);
            }
        }
        self.whole("-3", Affine2::IDENTITY);
        self.caption(format!("{:0digits$}", value.floor() % 10_f64.powi(digits as i32)));
    }
}
