const digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

function decodeSegment(segment) {
  const numbers = [];
  let value = 0;
  let shift = 0;
  for (const char of segment) {
    const digit = digits.indexOf(char);
    value |= (digit & 31) << shift;
    shift += 5;
    if (digit < 32) {
      numbers.push(value & 1 ? -(value >>> 1) : value >>> 1);
      value = shift = 0;
    }
  }
  return numbers;
}

/**
 * Reduces a source map to the table that src/internal/stack.ts reads. Each line of the bundle has a
 * [column, file, line] wherever the source's line changes, and none for files that are not to be shown.
 */
export function positionsOf(map, isShown) {
  const files = map.sources.map((source) => decodeURI(source));
  const shown = files.map(isShown);
  let file = 0;
  let line = 1;
  const lines = map.mappings.split(";").map((segments) => {
    const changes = [];
    let column = 0;
    for (const segment of segments.split(",")) {
      const [columnStep = 0, fileStep, lineStep] = decodeSegment(segment);
      column += columnStep;
      if (fileStep === undefined) continue;
      file += fileStep;
      line += lineStep;
      if (shown[file] && (changes.length === 0 || fileStep !== 0 || lineStep !== 0)) changes.push([column, file, line]);
    }
    return changes;
  });
  return { files, lines };
}
