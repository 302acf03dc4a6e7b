// The one program that draws everything. Its light is that of `objanim render`.

const VERTEX = `#version 300 es
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
uniform mat4 model, view, projection;
uniform float pointSize;
out vec3 ownColor, facing;
out vec2 place;

void main() {
  ownColor = normal;
  facing = mat3(view) * transpose(inverse(mat3(model))) * normal;
  place = uv;
  vec4 seen = view * (model * vec4(position, 1));
  // A light is drawn a little in front of the lamp that it sits in.
  gl_Position = projection * vec4(seen.xyz * (pointSize > 0.0 ? 0.997 : 1.0), 1);
  gl_PointSize = pointSize;
}`;

const FRAGMENT = `#version 300 es
precision highp float;
in vec3 ownColor, facing;
in vec2 place;
uniform sampler2D day, lit;
uniform vec4 color, tint, solid;
uniform vec2 alphas;
uniform float daylight, glow, pointSize;
uniform bool isShaded, isBlended;
out vec4 result;

void main() {
  vec4 albedo = texture(day, place) * color;
  vec3 shine = texture(lit, place).rgb * glow;
  float rim = pointSize > 0.0 ? length(gl_PointCoord - 0.5) : 0.0;
  if (albedo.a < alphas.x || albedo.a >= alphas.y || rim > 0.5) discard;
  vec3 n = normalize(gl_FrontFacing ? facing : -facing);
  float light = 0.42 + 0.08 * n.y + 0.14 * abs(n.z) + 0.46 * max(dot(n, vec3(-0.36, 0.66, 0.66)), 0.0);
  vec3 shade = isShaded ? albedo.rgb * light * daylight + shine : ownColor * (rim > 0.36 ? 0.35 : 1.0);
  result = solid.a > 0.0 ? solid : vec4(mix(shade, tint.rgb * light, tint.a), isBlended ? albedo.a : 1.0);
}`;

/**
 * Makes the program the current one.
 * @param {WebGL2RenderingContext} gl
 * @returns {Record<string, WebGLUniformLocation | null>} Its uniforms by name.
 */
export function useProgram(gl) {
  const program = gl.createProgram();
  for (const [kind, source] of /** @type {const} */ ([
    [gl.VERTEX_SHADER, VERTEX],
    [gl.FRAGMENT_SHADER, FRAGMENT],
  ])) {
    const shader = /** @type {WebGLShader} */ (gl.createShader(kind));
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS))
    throw new Error(`${gl.getProgramInfoLog(program)}`);
  gl.useProgram(program);
  const count = gl.getProgramParameter(program, gl.ACTIVE_UNIFORMS);
  const names = Array.from(
    { length: count },
    (_, index) => gl.getActiveUniform(program, index)?.name ?? "",
  );
  return Object.fromEntries(names.map((name) => [name, gl.getUniformLocation(program, name)]));
}
