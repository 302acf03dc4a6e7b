// Arithmetic on points, directions and column-major matrices.

/** @param {number[]} a @param {number[]} b @returns {number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @param {number[]} a @param {number[]} b @param {number} factor @returns {number[]} a + factor × b */
export const add = (a, b, factor = 1) => a.map((value, axis) => value + factor * b[axis]);

/** @param {number[]} a @param {number[]} b @returns {number} */
export const separation = (a, b) =>
  Math.sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 + (a[2] - b[2]) ** 2);

/** @param {number[]} a @returns {number[]} */
export const normalize = (a) => a.map((value) => value / Math.hypot(...a));

/** @param {number} value @param {number} low @param {number} high @returns {number} */
export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/** @param {Float32Array} matrix @param {number[]} point @returns {number[]} */
export function transform(matrix, [x, y, z]) {
  return [0, 1, 2].map(
    (row) => matrix[row] * x + matrix[4 + row] * y + matrix[8 + row] * z + matrix[12 + row],
  );
}

/** @param {Float32Array} matrix @returns {number} The length of its longest axis. */
export function stretch(matrix) {
  return Math.max(...[0, 4, 8].map((at) => Math.hypot(matrix[at], matrix[at + 1], matrix[at + 2])));
}

/** @param {Float32Array} m @returns {boolean} */
export function isMirrored(m) {
  const determinant =
    m[0] * (m[5] * m[10] - m[6] * m[9]) -
    m[1] * (m[4] * m[10] - m[6] * m[8]) +
    m[2] * (m[4] * m[9] - m[5] * m[8]);
  return determinant < 0;
}
