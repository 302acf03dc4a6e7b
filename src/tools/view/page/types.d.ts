// What the server sends. The Rust types of the same names say what each field means.

export type Vec3 = [number, number, number];
export type Source = [line: number, text: string][];
export type Order = string | Record<string, unknown>;
export type Value = number | string;

export interface Material {
  color: number[];
  texture: number | null;
  lit: number | null;
  region: number[][];
  is_plain: boolean;
  alpha: "blend" | { cutoff: number };
  is_two_sided: boolean;
  is_decal: boolean;
  is_draped: boolean;
  finish: {
    normal_map: number | null;
    gloss_map: number | null;
    has_metalness: boolean;
    shininess: number;
  };
}

export interface Manipulator {
  kind: string;
  names: string[];
  tooltip: string;
  cursor: string;
  has_halves: boolean;
  takes_wheel: boolean;
}

export interface Batch {
  buffer: number;
  first: number;
  count: number;
  copies: number;
  shape: "triangles" | "lines" | "lights";
  material: Material;
  lod: [number, number];
  object: number | null;
  is_disabled: boolean;
  is_click_spot: boolean;
  reaches_panel: boolean;
  manipulator: number | null;
  sphere: number[] | null;
}

export interface TextureInfo {
  name: string;
  version: string | null;
}

export interface ObjectInfo {
  name: string;
  is_outside_only: boolean;
}

export interface Seat {
  name: string;
  position: Vec3;
  heading: number;
  pitch: number;
}

export interface Row {
  name: string;
  kind: "number" | "text" | "command" | "output";
  span: [number, number];
  is_integer: boolean;
  details: string[];
  tooltips: string[];
}

export interface Manifest {
  title: string;
  buffers: { key: string; counts: [vertices: number, indices: number] | null }[];
  batches: Batch[];
  textures: TextureInfo[];
  panel_textures: number[] | null;
  undrawn: string[];
  objects: ObjectInfo[];
  manipulators: Manipulator[];
  seats: Seat[];
  liveries: string[];
  clips: string[];
  has_states: boolean;
  has_scripts: boolean;
  is_airport: boolean;
  nearest: number;
  first_view: { angles: [number, number]; bounds: Bounds | null };
}

export interface Place {
  path: string;
  line: number;
}

export interface Explanation {
  object: string;
  line: number;
  type: string;
  tooltip: string;
  names: string[];
  fires_commands: boolean;
  handlers: Place[];
  source: string[];
  values: { name: string; from: number | null; to: Value; by: Place | null }[];
  parts: (Place & { description: string })[];
  displays: { name: string; texts: string[] }[];
  moves: boolean;
  verdict: string;
  reason: string | null;
  errors: { own: string[]; others: string[] };
  is_watching: boolean;
}

export interface ConsoleLine {
  severity: string | null;
  place: string | null;
  text: string;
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
  copy: number;
  title: string;
  facts: string[];
  values: [name: string, value: number][];
  hidden: string | null;
  manipulator: Manipulator | null;
  source: Source;
  chain: Link[];
  joints: [name: string, shares: { layer: string; share: number }[]][];
}

export interface Gauge {
  name: string;
  reading: string;
  level: number;
}

export interface Failure {
  name: string;
  label: string;
  has_failed: boolean;
}

export interface RigState {
  name: string;
  since: number;
  from: string | null;
  reason: string;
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
export interface Findings {
  Ok?: Finding[];
  Err?: string;
}
export interface Status {
  time: number;
  length: number | null;
  choices: Record<"livery" | "state" | "clip", string | null>;
  links: string[];
  notice: string | null;
  is_playing: boolean;
  sweep: string | null;
  trouble: string | null;
  can_accept: boolean;
}
export interface Bounds {
  min: Vec3;
  max: Vec3;
}

export interface DisplayInfo {
  name: string;
  size: [width: number, height: number];
  sent_size: [width: number, height: number];
}

export interface Patch {
  display: number;
  is_glow: boolean;
  rectangle: [left: number, top: number, width: number, height: number];
}

export interface Answer {
  manifest?: Manifest;
  rows?: Row[];
  findings?: Findings;
  status?: Status;
  values: [row: number, value: Value, isHeld: boolean][];
  printed: ConsoleLine[];
  reports?: ConsoleLine[];
  explanation?: Explanation | null;
  steps?: string[];
  moved: number;
  deformed: number[];
  displays?: DisplayInfo[];
  patches: Patch[];
  has_missed: boolean;
  part?: Part | null;
  layers?: Layer[] | null;
  rig_state?: RigState | null;
  gauges?: Gauge[];
  failures?: Failure[];
  highlighted?: number[];
  bounds?: Bounds;
}
