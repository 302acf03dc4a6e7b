// The one program that draws everything. Its diffuse light is that of `objanim render`.

const VERTEX = `#version 300 es
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 3) in mat4 instanceMatrix;
uniform mat4 onlyMatrix, view, projection;
uniform bool isInstanced;
uniform float pointSize;
uniform vec4 region;
out vec3 ownColor, facing, seen;
flat out vec3 zenith;
out vec2 place;

void main() {
  mat4 model = isInstanced ? instanceMatrix : onlyMatrix;
  ownColor = normal;
  // A placement only turns its object.
  facing = mat3(view) * (isInstanced ? mat3(model) : transpose(inverse(mat3(model)))) * normal;
  place = region.xy + region.zw * uv;
  zenith = view[1].xyz;
  seen = (view * (model * vec4(position, 1))).xyz;
  // A light is drawn a little in front of the lamp that it sits in.
  gl_Position = projection * vec4(seen * (pointSize > 0.0 ? 0.997 : 1.0), 1);
  gl_PointSize = pointSize;
}`;

const FRAGMENT = `#version 300 es
precision highp float;
precision highp int;
in vec3 ownColor, facing, seen;
flat in vec3 zenith;
in vec2 place;
uniform sampler2D day, lit, normalMap, glossMap;
uniform vec4 color, tint, solid;
uniform vec2 alphas;
uniform float daylight, glow, pointSize, shininess;
uniform bool isShaded, isBlended, hasNormalMap, hasGlossMap, hasMetalness, writesDepth;
out vec4 result;

const vec3 LAMP = vec3(-0.36, 0.66, 0.66);

// Objects have no tangents, so they come from how the texture runs across the screen.
vec3 bend(vec3 n, vec2 slope) {
  vec3 byX = cross(dFdy(seen), n), byY = cross(n, dFdx(seen));
  vec3 right = byX * dFdx(place.x) + byY * dFdy(place.x);
  vec3 down = byX * dFdx(place.y) + byY * dFdy(place.y);
  if (min(dot(right, right), dot(down, down)) < 1e-30) return n;
  return normalize(normalize(right) * slope.x - normalize(down) * slope.y + n * sqrt(max(1.0 - dot(slope, slope), 0.01)));
}

// What a surface mirrors: a bright sky over dull ground, and the lamp. Less gloss blurs both.
vec3 surroundings(vec3 ray, float gloss) {
  float blur = 1.05 - gloss;
  vec3 sky = mix(vec3(0.42, 0.41, 0.38), vec3(0.88, 0.93, 1.0), smoothstep(-blur, blur, dot(ray, zenith)));
  return sky + 7.0 * gloss * gloss * pow(max(dot(ray, LAMP), 0.0), 4.0 + 120.0 * gloss * gloss);
}

void main() {
  vec4 albedo = texture(day, place) * color;
  vec3 n = normalize(gl_FrontFacing ? facing : -facing);
  float gloss = 1.0, metal = 0.0;
  if (hasNormalMap) {
    vec4 texel = texture(normalMap, place);
    n = bend(n, texel.rg * 2.0 - 1.0);
    gloss = texel.a;
    metal = hasMetalness && !hasGlossMap ? texel.b : 0.0;
  }
  if (hasGlossMap) {
    vec4 texel = texture(glossMap, place);
    gloss = hasMetalness ? texel.g : texel.r;
    metal = hasMetalness ? texel.r : 0.0;
  }
  vec3 shine = glow > 0.0 ? texture(lit, place).rgb * glow : vec3(0);
  float rim = pointSize > 0.0 ? length(gl_PointCoord - 0.5) : 0.0;
  if (albedo.a < alphas.x || albedo.a >= alphas.y || rim > 0.5) discard;

  float light = 0.42 + 0.08 * n.y + 0.14 * abs(n.z) + 0.46 * max(dot(n, LAMP), 0.0);
  vec3 surface = albedo.rgb * light;
  gloss *= shininess;
  if (gloss + metal > 0.0) {
    vec3 ray = normalize(seen);
    vec3 mirrored = surroundings(reflect(ray, n), gloss);
    float fresnel = gloss * (0.04 + 0.4 * gloss * pow(1.0 - min(abs(dot(ray, n)), 1.0), 5.0));
    surface = mix(mix(surface, albedo.rgb * min(mirrored, 1.5), 0.7 * metal), mirrored, fresnel);
  }
  vec3 shade = isShaded ? surface * daylight + shine : ownColor * (rim > 0.36 ? 0.35 : 1.0);
  result = solid.a > 0.0 ? solid : vec4(mix(shade, tint.rgb * light, tint.a), isBlended ? albedo.a : 1.0);
  if (writesDepth) result = vec4(uvec4(floatBitsToUint(-seen.z)) >> uvec4(0, 8, 16, 24) & 255u) / 255.0;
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
