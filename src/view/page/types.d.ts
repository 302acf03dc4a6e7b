// What the server sends. `catalog.rs`, `inspect.rs` and `client.rs` say what each field means.

export type Vec3 = [number, number, number];
export type Source = [line: number, text: string][];
export type Order = string | Record<string, unknown>;

export interface Paint {
  color: number[];
  texture: number | null;
  lit: number | null;
  is_plain: boolean;
  alpha: "blend" | { cutoff: number };
  is_two_sided: boolean;
  is_decal: boolean;
}

export interface Manipulator {
  kind: string;
  names: string[];
  tooltip: string;
}

export interface Batch {
  sheet: number;
  first: number;
  count: number;
  shape: "triangles" | "lines" | "lights";
  paint: Paint;
  lod: [number, number];
  is_disabled: boolean;
  manipulator: Manipulator | null;
}

export interface TextureInfo {
  name: string;
  version: string | null;
}
export interface Control {
  name: string;
  span: [number, number];
  is_integer: boolean;
  units: string;
  description: string;
}

export interface Catalog {
  title: string;
  sheets: [corners: number, indices: number][];
  batches: Batch[];
  textures: TextureInfo[];
  controls: Control[];
  nearest: number;
  front: number;
}

export interface Link {
  kind: "translate" | "rotate" | "show" | "hide";
  dataref: string | null;
  input: number;
  output: number[];
  curves: [number, number][][];
  pivot: Vec3;
  axis: Vec3 | null;
  source: Source;
}

export interface Part {
  batch: number;
  title: string;
  hidden: string | null;
  manipulator: Manipulator | null;
  source: Source;
  chain: Link[];
  joints: [name: string, shares: { layer: string; share: number }[]][];
}

export interface Layer {
  name: string;
  time: number | null;
  weight: number;
  ease: number;
  share: number;
}
export interface Finding {
  path: string;
  line: number;
  rule: string;
  severity: string;
  message: string;
  help: string | null;
}
export interface Status {
  time: number;
  is_playing: boolean;
  sweep: string | null;
  trouble: string | null;
  can_accept: boolean;
}
export interface Bounds {
  min: Vec3;
  max: Vec3;
}

export interface Answer {
  catalog?: Catalog;
  findings?: Finding[];
  status?: Status;
  values: [control: number, value: number, isGiven: boolean][];
  moved: number;
  deformed: number[];
  part?: Part | null;
  layers?: Layer[] | null;
  traced?: number[];
  bounds?: Bounds;
}
